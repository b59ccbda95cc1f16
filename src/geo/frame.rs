//! The world and render frames about one origin.

use glam::{DMat3, DVec2, DVec3};
use libm::{atan2, sincos};

use super::mercator::{self, ECCENTRICITY_SQ, SEMI_MAJOR_M};
use super::{LonLat, Patch, wrap_deg};

/// The one axis swap. (east, up, north) would be a mirror image.
pub fn render_from_enu(enu: DVec3) -> DVec3 {
    DVec3::new(enu.x, enu.z, -enu.y)
}

/// The inverse of [`render_from_enu`].
pub fn enu_from_render(render: DVec3) -> DVec3 {
    DVec3::new(render.x, -render.z, render.y)
}

/// True east, north and up at a place, as unit vectors of the render frame.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Axes {
    pub east: DVec3,
    pub north: DVec3,
    pub up: DVec3,
}

impl Axes {
    /// The unit vector at a compass bearing and an angle above the horizontal.
    pub fn direction(&self, bearing_deg: f64, elevation_deg: f64) -> DVec3 {
        let (east, north) = sincos(bearing_deg.to_radians());
        let (rise, run) = sincos(elevation_deg.to_radians());
        (self.east * east + self.north * north) * run + self.up * rise
    }
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Frame {
    origin: LonLat,
    origin_northing_m: f64,
    /// Earth-centred coordinates here have their x axis through the origin's meridian.
    origin_centred_m: DVec3,
    enu_from_centred: DMat3,
}

impl Frame {
    pub fn new(origin: LonLat) -> Self {
        let lat_rad = origin.lat.to_radians();
        Self {
            origin,
            origin_northing_m: mercator::forward(0.0, lat_rad).y,
            origin_centred_m: centred(0.0, lat_rad, 0.0),
            enu_from_centred: centred_from_enu(0.0, lat_rad).transpose(),
        }
    }

    pub fn origin(&self) -> LonLat {
        self.origin
    }

    pub fn to_world(&self, place: LonLat) -> DVec2 {
        let lon_rad = wrap_deg(place.lon - self.origin.lon).to_radians();
        mercator::forward(lon_rad, place.lat.to_radians()) - DVec2::Y * self.origin_northing_m
    }

    pub fn to_lonlat(&self, world: DVec2) -> LonLat {
        self.lonlat_at(self.angles(world))
    }

    pub(super) fn lonlat_at(&self, (lon_rad, lat_rad): (f64, f64)) -> LonLat {
        LonLat::new(wrap_deg(self.origin.lon + lon_rad.to_degrees()), lat_rad.to_degrees())
    }

    pub fn to_render(&self, world: DVec3) -> DVec3 {
        self.render_at(self.angles(world.truncate()), world.z)
    }

    pub(super) fn render_at(&self, (lon_rad, lat_rad): (f64, f64), altitude_m: f64) -> DVec3 {
        render_from_enu(self.enu_from_centred * (centred(lon_rad, lat_rad, altitude_m) - self.origin_centred_m))
    }

    /// The inverse of [`Frame::to_render`].
    pub fn from_render(&self, render: DVec3) -> DVec3 {
        let point = self.origin_centred_m + self.enu_from_centred.transpose() * enu_from_render(render);
        let off_axis_m = point.truncate().length();
        let mut rise_m = point.z / (1.0 - ECCENTRICITY_SQ);
        for _ in 0..5 {
            let sin_lat = rise_m / (rise_m * rise_m + off_axis_m * off_axis_m).sqrt();
            rise_m = point.z + ECCENTRICITY_SQ * prime_vertical_m(sin_lat) * sin_lat;
        }
        let along_normal_m = (rise_m * rise_m + off_axis_m * off_axis_m).sqrt();
        let altitude_m = along_normal_m - prime_vertical_m(rise_m / along_normal_m);
        let plane = mercator::forward(atan2(point.y, point.x), atan2(rise_m, off_axis_m));
        DVec3::new(plane.x, plane.y - self.origin_northing_m, altitude_m)
    }

    pub fn axes(&self, world: DVec2) -> Axes {
        self.axes_at(self.angles(world))
    }

    pub(super) fn axes_at(&self, (lon_rad, lat_rad): (f64, f64)) -> Axes {
        let local = self.enu_from_centred * centred_from_enu(lon_rad, lat_rad);
        let [east, north, up] = [local.x_axis, local.y_axis, local.z_axis].map(render_from_enu);
        Axes { east, north, up }
    }

    /// The world-frame step that one true metre due north makes here.
    /// Its direction is the grid's convergence and its length the grid's scale; east is a right turn from it.
    pub fn true_north(&self, world: DVec2) -> DVec2 {
        const REACH_M: f64 = 50.0;
        let across = |offset_m: f64| self.to_render((world + DVec2::Y * offset_m).extend(0.0));
        let grid_north = (across(REACH_M) - across(-REACH_M)) / (2.0 * REACH_M);
        let axes = self.axes(world);
        DVec2::new(-grid_north.dot(axes.east), grid_north.dot(axes.north)) / grid_north.length_squared()
    }

    /// Quick conversions for the many points in a square.
    pub fn patch(&self, centre: DVec2, half_side_m: f64) -> Patch {
        Patch::new(self, centre, half_side_m)
    }

    pub(super) fn angles(&self, world: DVec2) -> (f64, f64) {
        mercator::inverse(world + DVec2::Y * self.origin_northing_m)
    }
}

fn prime_vertical_m(sin_lat: f64) -> f64 {
    SEMI_MAJOR_M / (1.0 - ECCENTRICITY_SQ * sin_lat * sin_lat).sqrt()
}

fn centred(lon_rad: f64, lat_rad: f64, altitude_m: f64) -> DVec3 {
    let ((sin_lon, cos_lon), (sin_lat, cos_lat)) = (sincos(lon_rad), sincos(lat_rad));
    let radius_m = prime_vertical_m(sin_lat);
    let off_axis_m = (radius_m + altitude_m) * cos_lat;
    DVec3::new(off_axis_m * cos_lon, off_axis_m * sin_lon, (radius_m * (1.0 - ECCENTRICITY_SQ) + altitude_m) * sin_lat)
}

fn centred_from_enu(lon_rad: f64, lat_rad: f64) -> DMat3 {
    let ((sin_lon, cos_lon), (sin_lat, cos_lat)) = (sincos(lon_rad), sincos(lat_rad));
    DMat3::from_cols(
        DVec3::new(-sin_lon, cos_lon, 0.0),
        DVec3::new(-sin_lat * cos_lon, -sin_lat * sin_lon, cos_lat),
        DVec3::new(cos_lat * cos_lon, cos_lat * sin_lon, sin_lat),
    )
}
