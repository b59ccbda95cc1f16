//! The coarse picture of mirror images that `shade::water` reads. Sums are whole numbers, so their order changes nothing.

use glam::{DMat2, DVec2, IVec2, Vec3, Vec4};

use crate::render::layout::{REFLECTION_CELL_PX, REFLECTION_STEPS, REFLECTION_SWAY_PX, Rect};

/// A soft parallelogram, in cells.
pub struct Streak {
    /// The middle of the edge where it starts, and from there to that of the edge where it has faded out.
    pub foot: DVec2,
    pub along: DVec2,
    /// To where it has faded out on one side.
    pub across: DVec2,
    /// The shares of its length over which it fades in, and fades out.
    pub fades: [f32; 2],
    /// Its light, and how much of the sky it hides.
    pub light: Vec4,
}

/// Appends the cells that a region may read, with four values of 16 bits in each. Returns the first cell's column and
/// row, and the last one's from there.
pub fn draw(streaks: &[Streak], region: Rect, frame: &mut Vec<u32>) -> Option<[Vec3; 2]> {
    let cell = |x_px: u32, y_px: u32, margin_px: f64| {
        ((DVec2::new(x_px.into(), y_px.into()) + margin_px) / REFLECTION_CELL_PX.as_dvec2()).floor().as_ivec2()
    };
    let margin_px = f64::from(REFLECTION_SWAY_PX + 2.0 * REFLECTION_CELL_PX.max_element());
    let (near, far) = (cell(region.left, region.top, -margin_px), cell(region.right, region.bottom, margin_px));
    let spans: Vec<_> = streaks.iter().filter_map(|streak| Some((streak.span(near, far)?, streak))).collect();
    let [first, last] = spans.iter().map(|seen| seen.0).reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])])?;

    // Reads take a further row and column.
    let (start, size) = (frame.len(), last - first + 2);
    frame.resize(start + 2 * size.element_product() as usize, 0);
    let cells: &mut [[u16; 4]] = bytemuck::cast_slice_mut(&mut frame[start..]);
    for (span, streak) in spans {
        streak.visit(span, |at, share| {
            let cell = &mut cells[((at.y - first.y) * size.x + at.x - first.x) as usize];
            let steps = (streak.light * (share * REFLECTION_STEPS)).to_array();
            *cell = std::array::from_fn(|channel| cell[channel].saturating_add(steps[channel] as u16));
        });
    }
    Some([first, last - first].map(|cell| cell.as_vec2().extend(0.0)))
}

impl Streak {
    /// Its first and last cells between two, with dark ones all round, which are what a clamped read finds.
    fn span(&self, near: IVec2, far: IVec2) -> Option<[IVec2; 2]> {
        let (end, reach) = (self.foot + self.along, self.across.abs() + 2.0);
        let (first, last) = ((self.foot.min(end) - reach).as_ivec2(), (self.foot.max(end) + reach).as_ivec2());
        let (first, last) = (first.max(near), last.min(far));
        (first.cmplt(last).all() && self.along.perp_dot(self.across).abs() > 1e-3).then_some([first, last])
    }

    /// Each cell of the span that it covers, with its share of the light.
    fn visit(&self, [first, last]: [IVec2; 2], mut visit: impl FnMut(IVec2, f32)) {
        let own = DMat2::from_cols(self.along, self.across).inverse();
        let [per_rise, per_fall] = self.fades.map(f32::recip);
        for y in first.y..=last.y {
            let at_zero = own * (DVec2::new(0.0, y.into()) - self.foot);
            let [left, right] = [-1.0, 1.0].map(|side| (side - at_zero.y) / own.x_axis.y);
            for x in (left.min(right) as i32).max(first.x)..=(left.max(right) as i32).min(last.x) {
                let [way, aside] = (at_zero + own.x_axis * f64::from(x)).as_vec2().to_array();
                let fade = (way * per_rise).min((1.0 - way) * per_fall).clamp(0.0, 1.0);
                visit(IVec2::new(x, y), fade * fade * (1.0 - aside.abs()).max(0.0));
            }
        }
    }
}
