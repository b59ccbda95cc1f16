//! Biquadratic stand-ins for a frame's conversions over one square, with no trigonometry for each point.
//!
//! The error grows with the cube of the side: micrometres over 1 km, about a metre over 100 km.

use glam::{DVec2, DVec3};

use super::{Frame, LonLat, wrap_deg};

#[derive(Debug, Clone)]
pub struct Patch {
    centre: DVec2,
    half_side_m: f64,
    sea_level: Biquadratic,
    up: Biquadratic,
    lonlat: Biquadratic,
}

impl Patch {
    pub(super) fn new(frame: &Frame, centre: DVec2, half_side_m: f64) -> Self {
        let nodes =
            [-1.0, 0.0, 1.0].map(|y| [-1.0, 0.0, 1.0].map(|x| frame.angles(centre + DVec2::new(x, y) * half_side_m)));
        let fit = |value: &dyn Fn((f64, f64)) -> DVec3| Biquadratic::through(nodes.map(|row| row.map(value)));
        let centre_lon = frame.lonlat_at(nodes[1][1]).lon;
        let unwrapped = |node| {
            let place = frame.lonlat_at(node);
            DVec3::new(centre_lon + wrap_deg(place.lon - centre_lon), place.lat, 0.0)
        };
        Self {
            centre,
            half_side_m,
            sea_level: fit(&|node| frame.render_at(node, 0.0)),
            up: fit(&|node| frame.axes_at(node).up),
            lonlat: fit(&unwrapped),
        }
    }

    pub fn to_render(&self, world: DVec3) -> DVec3 {
        let at = self.unit(world.truncate());
        self.sea_level.at(at) + self.up.at(at) * world.z
    }

    #[inline]
    pub fn to_lonlat(&self, world: DVec2) -> LonLat {
        let place = self.lonlat.at(self.unit(world));
        LonLat::new(wrap_deg(place.x), place.y.clamp(-90.0, 90.0))
    }

    /// The render-frame steps that a metre of world x, y and z make at the centre.
    pub fn basis(&self) -> [DVec3; 3] {
        let [[_, along_x, _], [along_y, ..], _] = self.sea_level.0;
        [along_x / self.half_side_m, along_y / self.half_side_m, self.up.0[0][0]]
    }

    fn unit(&self, world: DVec2) -> DVec2 {
        (world - self.centre) / self.half_side_m
    }
}

/// Coefficients by power of y, then of x, on [-1, 1]².
#[derive(Debug, Clone)]
pub struct Biquadratic([[DVec3; 3]; 3]);

impl Biquadratic {
    pub fn through(rows: [[DVec3; 3]; 3]) -> Self {
        let parabola = |[low, mid, high]: [DVec3; 3]| [mid, (high - low) / 2.0, (high + low) / 2.0 - mid];
        let rows = rows.map(parabola);
        let columns = [0, 1, 2].map(|power| parabola(rows.map(|row| row[power])));
        Self([0, 1, 2].map(|power| columns.map(|column| column[power])))
    }

    #[inline]
    pub fn at(&self, at: DVec2) -> DVec3 {
        let row = |[a, b, c]: &[DVec3; 3]| a + (b + c * at.x) * at.x;
        row(&self.0[0]) + (row(&self.0[1]) + row(&self.0[2]) * at.y) * at.y
    }
}
