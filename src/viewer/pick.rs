//! What a pixel shows, named for the user.

use serde::Serialize;

use super::{Position, Viewer};
use crate::error::{Error, Result};
use crate::render::{Lens, POSTS_FADE_M, Quality, ROCKS_FADE, TREES_FADE_M};
use crate::world::query::Sight;
use crate::world::{Class, World};

/// The thing at a pixel.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Pick {
    /// What kind of thing it is.
    pub class: Class,
    /// Its name in the data, such as `way/123`.
    pub source: Option<String>,
    /// The building's name.
    pub name: Option<String>,
    /// The building's height, roof included.
    pub height_m: Option<f64>,
    /// The point that was hit.
    #[serde(flatten)]
    pub point: Position,
    /// How far that is along the view axis, as in the depth pass.
    pub depth_m: f64,
}

impl Viewer {
    /// What the picture shows at the middle of a pixel, counted from its top left corner. `None` is the sky.
    pub fn pick(&self, x: u32, y: u32) -> Result<Option<Pick>> {
        let (world, size) = (self.world(), self.stage.size);
        if x >= size.width || y >= size.height {
            return Err(Error::new(format_args!("pixel {x},{y} is outside the picture, which is {size}")));
        }
        let view = self.stage.shot(&self.now).view;
        let (origin, direction) = view.ray(f64::from(x) + 0.5, f64::from(y) + 0.5);
        // Where pixels are larger than these, woods and rocks are painted on the ground and lamps have no posts.
        let drawn_within_m = |[whole_m, gone_m]: [f32; 2]| {
            let largest_pixel_m = f64::from(whole_m.midpoint(gone_m));
            match view.lens {
                _ if self.stage.quality == Quality::Draft => 0.0,
                Lens::Perspective { .. } => largest_pixel_m * view.focal_px() * direction.length(),
                Lens::Parallel { .. } if largest_pixel_m * view.focal_px() < 1.0 => 0.0,
                Lens::Parallel { .. } => f64::INFINITY,
            }
        };
        let sight = Sight {
            trees_m: drawn_within_m(TREES_FADE_M),
            posts_m: drawn_within_m(POSTS_FADE_M),
            rocks_m: &|radius_m| drawn_within_m(ROCKS_FADE.map(|share| share * radius_m as f32)),
        };
        let hit = self.stage.space.cast(origin, direction, &sight);
        world.terrain().check()?;
        let Some(hit) = hit else { return Ok(None) };
        let index = hit.id.and_then(|id| id.checked_sub(World::FIRST_BUILDING_ID));
        let building = index.and_then(|index| world.city().buildings.get(index as usize));
        let (class, source) = match (building, hit.id) {
            (Some(building), _) => (Class::Building, Some(&*building.source)),
            (None, Some(World::TREE_ID)) => (Class::Tree, None),
            (None, Some(id)) => world.ids()[id as usize - 1],
            (None, None) => (world.class_at(hit.point.truncate()), None),
        };
        Ok(Some(Pick {
            class,
            source: source.map(String::from),
            name: building.and_then(|building| building.name.clone()),
            height_m: building.and_then(|building| building.solids.iter().map(|solid| solid.height_m).reduce(f64::max)),
            point: Position::of(hit.point, world.frame()),
            depth_m: (world.frame().to_render(hit.point) - view.eye).dot(view.forward),
        }))
    }
}
