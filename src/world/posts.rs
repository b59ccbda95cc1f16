//! The posts of street lamps. Like trees, they are seen and picked, and stop no camera.

use glam::DVec2;

use super::ground::Surface;
use super::paint::{Lamp, visit_lamps};
use super::{PageKey, Post, World};

impl World {
    /// The posts whose feet are on a page. A lamp over a junction or a bridge has none. Never uses rayon.
    pub fn posts(&self, key: PageKey) -> Vec<Post> {
        let (ground, mut lamps) = (&self.ground, Vec::new());
        visit_lamps(&self.painter, &ground.land, key.bounds(), |lamp| {
            let is_on_page = PageKey::containing(lamp.foot, key.level) == key;
            if is_on_page && ground.land.atlas.is_clear(lamp.foot) && !ground.waters.contains(&ground.land, lamp.foot) {
                lamps.push(lamp);
            }
        });
        let feet: Vec<DVec2> = lamps.iter().map(|lamp| lamp.foot).collect();
        let posts = lamps.iter().zip(ground.at_points(&feet, Surface::QuayTop));
        let post = |(lamp, altitude_m): (&Lamp, f64)| Post {
            foot: lamp.foot.extend(altitude_m),
            arm_m: lamp.head - lamp.foot,
            height_m: lamp.height_m,
            light: lamp.light,
        };
        posts.map(post).collect()
    }
}
