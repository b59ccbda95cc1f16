//! Boxes on plain ground, and cameras to look at them with.

use std::sync::Arc;

use facett::city::{Building, City};
use facett::geo::{Frame, LonLat};
use facett::render::{Backend, Lens, Picture, Quality, Renderer, Shot, View};
use facett::sky::Sky;
use facett::terrain::{Procedural, Terrain, TerrainSpec};
use facett::world::World;
use glam::{DVec2, DVec3};

/// The id of the first box.
pub const FIRST_ID: u32 = World::TREE_ID + 1;

pub const HILLS: Procedural = Procedural { base_m: 3600.0, amplitude_m: 600.0, wavelength_m: 2500.0 };

pub struct Studio {
    pub world: Arc<World>,
    pub renderer: Renderer,
    pub sky: Sky,
}

impl Studio {
    pub fn new(origin: LonLat, procedural: Option<Procedural>, buildings: Vec<Building>) -> Self {
        Self::of(origin, procedural, City { buildings, ..City::default() })
    }

    pub fn of(origin: LonLat, procedural: Option<Procedural>, city: City) -> Self {
        Self::on(origin, &TerrainSpec { dem: Vec::new(), crs: None, exaggeration: 1.0, procedural }, city)
    }

    pub fn on(origin: LonLat, terrain: &TerrainSpec, city: City) -> Self {
        let terrain = Terrain::open(terrain, 1 << 26).unwrap();
        let world = Arc::new(World::new(Frame::new(origin), terrain, city, false, 1 << 26));
        let renderer = Renderer::new(world.clone(), Backend::Cpu, 1 << 28).unwrap();
        let mut studio =
            Self { world, renderer, sky: Sky { sun: DVec3::Y, cloudiness: 0.0, visibility_km: 60.0, time_s: 0.0 } };
        studio.set_sun(200.0, 40.0);
        studio
    }

    pub fn flat(buildings: Vec<Building>) -> Self {
        Self::new(LonLat::new(10.0, 45.0), None, buildings)
    }

    pub fn set_sun(&mut self, azimuth_deg: f64, elevation_deg: f64) {
        self.sky.sun = self.world.frame().axes(DVec2::ZERO).direction(azimuth_deg, elevation_deg);
    }

    pub fn shot(&self, eye: DVec3, [bearing_deg, pitch_deg]: [f64; 2], lens: Lens, [width, height]: [u32; 2]) -> Shot {
        let axes = self.world.frame().axes(eye.truncate());
        let (forward, right) = (axes.direction(bearing_deg, pitch_deg), axes.direction(bearing_deg + 90.0, 0.0));
        let view = View {
            eye: self.world.frame().to_render(eye),
            right,
            up: right.cross(forward),
            forward,
            lens,
            width,
            height,
        };
        Shot { view, sky: self.sky, quality: Quality::Standard }
    }

    /// Straight down with north up, at this many metres a pixel.
    pub fn plan(&mut self, at: DVec2, pixel_m: f64, size: [u32; 2]) -> Picture {
        let eye = at.extend(self.world.ground_m(at) + 300.0);
        let shot = self.shot(eye, [0.0, -90.0], Lens::Parallel { height_m: pixel_m * f64::from(size[1]) }, size);
        self.renderer.render(&shot).unwrap()
    }
}

/// From 0 to 1.
pub fn luminance(pixel: &[u8]) -> f64 {
    (0.2126 * f64::from(pixel[0]) + 0.7152 * f64::from(pixel[1]) + 0.0722 * f64::from(pixel[2])) / 255.0
}

pub fn mean(values: impl IntoIterator<Item = f64>) -> f64 {
    let (sum, count) = values.into_iter().fold((0.0, 0.0), |(sum, count), value| (sum + value, count + 1.0));
    sum / count
}

pub fn mean_luminance(picture: &Picture) -> f64 {
    mean(picture.rgb.chunks(3).map(luminance))
}
