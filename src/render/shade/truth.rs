//! The data passes: depth, id and normal at a pixel's centre.

use super::Shader;

use super::resolve::Fragment;
use crate::lanes::{F, Lanes, U, V3, mergeable, when};
use crate::render::layout::class;
use crate::world::World;

mergeable! {
    struct Identity {
        id: U<L>,
        normal: V3<L>,
    }
}

impl<L: Lanes> Shader<'_, L> {
    /// The bits of the depth in metres, the id, and the normal in the render frame at a byte an axis.
    #[inline(always)]
    pub fn truth(self, fragment: Fragment<L>, corner_px: [F<L>; 2]) -> [U<L>; 3] {
        let point = self.locate(fragment, corner_px);
        let (class, record) = (fragment.surface >> class::SHIFT, fragment.record());
        let mut seen = Identity { id: self.l.u(0), normal: point.up };
        seen = when!(class.equals(class::GROUND), seen, {
            let page = self.on_page(&point, record);
            Identity { id: self.ground_id(&page), normal: self.ground_normal(&point, &page, self.layer(&page, 1)) }
        });
        seen = when!(class.equals(class::WALL) | class.equals(class::ROOF), seen, {
            let face = self.face(&point, record);
            Identity { id: face.id, normal: face.normal }
        });
        seen = when!(class.equals(class::TREE), seen, {
            let natural = self.is_boulder(record).select_word(World::GROUND_ID, World::TREE_ID);
            let id = Self::is_post(record).select_word(World::ROAD_ID, natural);
            Identity { id, normal: self.instance(&point, record).normal }
        });
        let bytes = seen.normal * 127.0 + self.l.v3([128.5; 3]);
        let normal = bytes.x.truncate() | bytes.y.truncate() << 8 | bytes.z.truncate() << 16;
        let depth = class.equals(class::SKY).select_word(f32::INFINITY.to_bits(), self.depth_m(fragment).bits());
        [depth, seen.id, normal]
    }
}
