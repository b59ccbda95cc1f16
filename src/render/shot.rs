//! What a frame is asked to show, and what comes back.

use glam::DVec3;

use crate::sky::Sky;

/// What draws the picture.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub enum Backend {
    /// The reference: the same pixels on every machine.
    #[default]
    Cpu,
    /// Through wgpu, within the `gpu` tolerance of the reference.
    Gpu,
}

/// How much work goes into a picture.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub enum Quality {
    /// One sample a pixel; no shadows, facades, trees or clouds.
    Draft,
    /// Everything, with four samples a pixel.
    #[default]
    Standard,
    /// Sixteen samples a pixel, and twice the detail.
    High,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Lens {
    /// The angle is vertical.
    Perspective { fov_deg: f64 },
    /// Shows what lies ahead of the plane through the eye.
    Parallel { height_m: f64 },
}

/// A camera in the render frame. The principal point is the middle of the picture, and pixels are square.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct View {
    pub eye: DVec3,
    pub right: DVec3,
    pub up: DVec3,
    pub forward: DVec3,
    pub lens: Lens,
    pub width: u32,
    pub height: u32,
}

impl View {
    /// Nothing nearer than this along the view axis is drawn.
    pub const NEAR_M: f64 = 0.02;

    /// Pixels for each unit of tangent, or for each metre in a parallel view.
    pub fn focal_px(&self) -> f64 {
        f64::from(self.height)
            / match self.lens {
                Lens::Perspective { fov_deg } => 2.0 * libm::tan(fov_deg.to_radians() / 2.0),
                Lens::Parallel { height_m } => height_m,
            }
    }

    /// The origin and direction of the ray through a point of the picture, whose top left corner is 0, 0.
    /// The direction advances one metre along the view axis.
    pub fn ray(&self, x_px: f64, y_px: f64) -> (DVec3, DVec3) {
        let (right_px, up_px) = (x_px - f64::from(self.width) / 2.0, f64::from(self.height) / 2.0 - y_px);
        let across = (self.right * right_px + self.up * up_px) / self.focal_px();
        match self.lens {
            Lens::Perspective { .. } => (self.eye, self.forward + across),
            Lens::Parallel { .. } => (self.eye + across, self.forward),
        }
    }
}

/// A picture is a pure function of the world and this.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Shot {
    pub view: View,
    pub sky: Sky,
    pub quality: Quality,
}

/// How much geometry was submitted for a picture.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default, serde::Serialize, serde::Deserialize)]
pub struct MapCounts {
    /// Of ground, buildings and trees.
    pub vertices: u64,
    /// Of ground, buildings and trees.
    pub triangles: u64,
    /// In the chunks that the view touches.
    pub buildings: u64,
}

/// A finished picture.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Picture {
    /// In pixels.
    pub width: u32,
    /// In pixels.
    pub height: u32,
    /// sRGB, three bytes a pixel, in rows from the top.
    pub rgb: Vec<u8>,
    /// What was drawn for it.
    pub map: MapCounts,
}

/// Ground truth at pixel centres, in rows from the top.
#[derive(Debug, Clone, PartialEq)]
pub struct Passes {
    /// Along the view axis; infinity for sky.
    pub depth_m: Vec<f32>,
    /// 0 for sky.
    pub id: Vec<u32>,
    /// East, north and up at the origin, each from -1 to 1 as 0 to 255; black for sky.
    pub normal_rgb: Vec<u8>,
}
