//! Lights along the shore as water mirrors them: streaks that run towards the eye, drawn into a coarse picture that
//! `shade::water` reads.

use glam::{DVec2, DVec3, IVec2, Vec3};

use super::camera::Camera;
use crate::render::layout::{REFLECTION_CELL_PX, REFLECTION_STEPS, REFLECTION_SWAY_PX, Rect};
use crate::world::{ShoreLight, World};

/// How far ripples draw a mirror image out, in radians.
const SPREAD_RAD: f64 = 0.065;
const HALF_WIDTH_M: f64 = 2.8;

struct Light {
    /// On the water, in the render frame.
    foot: DVec3,
    waterward: DVec3,
    source: ShoreLight,
}

/// A light's image, from the shore outwards, in cells of the picture.
struct Streak {
    ends: [DVec2; 2],
    half_width: f64,
    light: [f32; 2],
}

pub struct Reflections(Vec<Light>);

impl Reflections {
    pub fn new(world: &World) -> Self {
        let light = |source: ShoreLight| {
            let foot = world.frame().to_render(source.foot);
            Light {
                foot,
                waterward: world.frame().to_render(source.foot + source.waterward.extend(0.0)) - foot,
                source,
            }
        };
        Self(world.shore_lights().into_iter().map(light).collect())
    }

    /// Appends the cells that the region may read, each with two colours of lamp at 16 bits. Returns the first one's
    /// column and row, and the last one's from there.
    pub fn draw(&self, camera: &Camera, region: Rect, frame: &mut Vec<u32>) -> Option<[Vec3; 2]> {
        let cell = |x_px: u32, y_px: u32, margin_px: f64| {
            ((DVec2::new(x_px.into(), y_px.into()) + margin_px) / REFLECTION_CELL_PX.as_dvec2()).floor().as_ivec2()
        };
        let margin_px = f64::from(REFLECTION_SWAY_PX + 2.0 * REFLECTION_CELL_PX.max_element());
        let (near, far) = (cell(region.left, region.top, -margin_px), cell(region.right, region.bottom, margin_px));
        let span = |streak: &Streak| {
            let [a, b] = streak.ends;
            // Dark cells all round, which is what a clamped read finds.
            let reach = DVec2::new(streak.half_width + 2.0, 2.0);
            let (first, last) = ((a.min(b) - reach).as_ivec2().max(near), (a.max(b) + reach).as_ivec2().min(far));
            first.cmplt(last).all().then_some([first, last])
        };
        let streaks = self.0.iter().filter_map(|light| light.streak(camera));
        let streaks: Vec<_> = streaks.filter_map(|streak| Some((span(&streak)?, streak))).collect();
        let [first, last] = streaks.iter().map(|seen| seen.0).reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])])?;

        // Reads take a further row and column, four words at a time.
        let (start, size) = (frame.len(), last - first + 2);
        frame.resize(start + size.element_product() as usize + 4, 0);
        let cells: &mut [[u16; 2]] = bytemuck::cast_slice_mut(&mut frame[start..]);
        for (span, streak) in &streaks {
            streak.visit(*span, |at, share| {
                let cell = &mut cells[((at.y - first.y) * size.x + at.x - first.x) as usize];
                for (sum, light) in cell.iter_mut().zip(streak.light) {
                    *sum = sum.saturating_add((light * share * REFLECTION_STEPS) as u16);
                }
            });
        }
        Some([first, last - first].map(|cell| cell.as_vec2().extend(0.0)))
    }
}

impl Light {
    fn streak(&self, camera: &Camera) -> Option<Streak> {
        let (view, up) = (&camera.view, camera.projection.zenith.as_dvec3());
        let height_m = (view.eye - self.foot).dot(up);
        let level = view.eye - self.foot - up * height_m;
        let distance_m = level.length();
        // From the land's side, the image would fall on the land.
        let facing = self.waterward.dot(level) / distance_m;
        if !(facing > 0.0 && height_m > 0.0 && camera.projection.perspective > 0.0) {
            return None;
        }
        let steepest = (height_m + self.source.height_m) / distance_m + SPREAD_RAD;
        let length_m = (distance_m - height_m / steepest).min(self.source.open_water_m / facing);
        let on_screen = |point: DVec3| {
            let offset = point - view.eye;
            let depth_m = Some(offset.dot(view.forward)).filter(|&depth_m| depth_m > 1.0)?;
            let across_px = DVec2::new(offset.dot(view.right), -offset.dot(view.up)) / camera.pixel_m(depth_m);
            Some((across_px + DVec2::new(view.width.into(), view.height.into()) / 2.0) / REFLECTION_CELL_PX.as_dvec2())
        };
        let ends = [on_screen(self.foot)?, on_screen(self.foot + level * (length_m / distance_m))?];
        let half_width = HALF_WIDTH_M / camera.pixel_m(view.eye.distance(self.foot)) / f64::from(REFLECTION_CELL_PX.x);
        // A streak too thin for the cells is fainter instead.
        let strength = ((facing * 5.0).min(1.0) * (half_width / 1.5).min(1.0)) as f32;
        Some(Streak { ends, half_width: half_width.max(1.5), light: self.source.light.map(|light| light * strength) })
    }
}

impl Streak {
    /// Each lit cell from `first` to `last`, with its share of the light.
    fn visit(&self, [first, last]: [IVec2; 2], mut visit: impl FnMut(IVec2, f32)) {
        let [from, to] = self.ends;
        let along = (to - from) / from.distance_squared(to).max(1e-9);
        let across = along.perp().normalize_or_zero() / self.half_width;
        for y in first.y..=last.y {
            // A streak that is not level crosses only a short stretch of each row.
            let middle = from.x - (f64::from(y) - from.y) * across.y / across.x;
            let [left, right] = match 1.0 / across.x.abs() {
                reach if reach < 1e3 => [((middle - reach) as i32).max(first.x), ((middle + reach) as i32).min(last.x)],
                _ => [first.x, last.x],
            };
            for at in (left..=right).map(|x| IVec2::new(x, y)) {
                let offset = at.as_dvec2() - from;
                let (way, aside) = (offset.dot(along), offset.dot(across).abs());
                if (0.0..1.0).contains(&way) && aside < 1.0 {
                    visit(
                        at,
                        ((way * 9.0).min(1.0) * (1.0 - way) * (1.0 - way) * (1.0 - aside) * (1.0 - aside)) as f32,
                    );
                }
            }
        }
    }
}
