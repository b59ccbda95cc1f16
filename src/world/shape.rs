//! The ground's normals, how much sky it sees, and its canopy.

use std::f32::consts::SQRT_2;

use super::crags::{CRAGGY, add_crags, add_gullies};
use super::ground::{GROUND_SHIFT, Land, Surface};
use super::paint::{Detail, Ink, VERGE_M, block_opacity, farness};
use super::raster::{Cap, Field, Grid, Mask, ramp, smooth};
use super::{Layer, PageKey, ShapeTexel, World, skyline};

/// Occlusion is smooth enough for 32 cells a page.
const OCCLUSION_HALVINGS: i32 = 5;

/// Valleys are measured on cells of at least 128 m.
const VALLEY_SHIFT: i32 = 7;

/// Where streets are not resolved: buildings of this mean height over the land hide half of the sky.
const HALF_HIDDEN_M: f32 = 11.0;

/// Woods are mirrored from cells of 16 m.
const BANKS_SHIFT: i32 = 4;

/// From cells of 16 m, crags and gullies are all the fine detail that the ground has, so they take every texel.
const FAR_SHIFT: i32 = 4;

impl World {
    /// It has as many cells as the DEM's detail needs, up to those asked for.
    pub fn shape(&self, key: PageKey, cells: usize) -> Layer<ShapeTexel> {
        let (land, asked) = (&self.ground.land, Grid::of_page(key, cells));
        let level = i32::from(key.level);
        let coarse = asked.coarsened_to((level - OCCLUSION_HALVINGS).max(asked.shift + 1).max(0).min(level));
        let detail_shift = land.detail_shift(asked.bounds());
        let smooth_grid = asked.coarsened_to(detail_shift.map_or(coarse.shift, |shift| shift.min(coarse.shift)));
        let mut slopes = self.gradients(smooth_grid, detail_shift);
        // Steep ground is rougher than a coarse DEM knows.
        let far_shift = i32::from(asked.shift >= FAR_SHIFT);
        let crag_grid = asked.coarsened_to((asked.shift + 1 - far_shift).max(-1).min(coarse.shift));
        let is_craggy = detail_shift.is_some_and(|shift| shift + far_shift > crag_grid.shift.max(2))
            && steepest(&slopes) > CRAGGY[0] / SQRT_2;
        let grid = if is_craggy && crag_grid.shift < smooth_grid.shift { crag_grid } else { smooth_grid };

        let inks = self.painter.inks(&self.ground, coarse, Detail::Areas);
        let (mut crags, mut gullies) = (Field::filled(grid, 0.0), None);
        if is_craggy {
            let mut roughness = inks.map(Ink::roughness);
            if coarse.shift <= GROUND_SHIFT + 1 && land.atlas.lines.any(coarse.bounds().padded(VERGE_M)) {
                let classes = self.painter.inks(&self.ground, coarse, Detail::Classes);
                // Just above 0, so that a road is smooth but may still turn to rock on a steep bank.
                roughness = roughness.zip(&classes, |roughness, ink| if ink.is_road() { 1e-3 } else { roughness });
            }
            slopes = slopes.map(|field| field.resampled(grid));
            gullies = detail_shift.and_then(|shift| add_gullies(&mut slopes, shift));
            crags = add_crags(&mut slopes, roughness.resampled(grid));
        }
        let mut open = self.openness(coarse);
        if coarse.shift <= BANKS_SHIFT && inks.values.iter().any(|ink| ink.water() > 0.0) {
            open.update(&self.woods_about(coarse).zip(&inks, |woods, ink| woods * ink.water()), |open, woods| {
                open * (1.0 - (woods * 1.5).min(0.3))
            });
        }
        // Where their trees are too far off to be drawn, parks take the crowns of a wood.
        let far = farness(asked);
        let mut around = open.zip(&inks, |open, ink| {
            // Under made-up blocks, the DEM's bumps are roofs too.
            [
                open,
                ink.canopy().max(ramp(0.15, 0.3, ink.trees()) * far),
                (1.0 - ink.water()) * (1.0 - 0.95 * ink.roofs() * block_opacity(asked)),
            ]
        });
        if let Some(detail_shift) = detail_shift.filter(|_| land.is_measured()) {
            around = around.zip(&valleys(land, coarse, detail_shift), |[open, canopy, sloping], valley| {
                [open * valley, canopy, sloping]
            });
        }
        let mut around = if grid == coarse { around } else { around.resampled(grid) };
        if let Some(gullies) = gullies {
            around.update(&gullies, |[open, canopy, sloping], relief| {
                [open * (1.0 + (relief * 0.38).min(0.05)), canopy, sloping]
            });
        }
        let [east, north] = slopes;
        let texel = |((&east, &north), ([openness, canopy, sloping], crags)): ((&f32, &f32), ([f32; 3], f32))| {
            let scale = -sloping / (1.0 + east * east + north * north).sqrt();
            ShapeTexel { normal: [east * scale, north * scale], openness, canopy, crags: crags * (1.0 - canopy) }
        };
        Layer {
            cells: grid.width - 1,
            texels: east
                .values
                .iter()
                .zip(&north.values)
                .zip(around.values.into_iter().zip(crags.values))
                .map(texel)
                .collect(),
        }
    }

    /// The land's slope, smoothed so that a coarse DEM shows no facets, and then what roads and banks do to it.
    pub(super) fn gradients(&self, grid: Grid, detail_shift: Option<i32>) -> [Field<f32>; 2] {
        let (ground, land) = (&self.ground, &self.ground.land);
        let natural = match detail_shift {
            Some(shift) => smooth(grid, shift, |grid| land.gradients(grid)),
            None => [0, 1].map(|_| Field::filled(grid, 0.0)),
        };
        if !ground.is_reshaped(grid, steepest(&natural)) {
            return natural;
        }
        let relief = land.relief(grid.coarsened_to(GROUND_SHIFT).padded(1));
        let shaped_m = ground.reshape(&relief, Surface::QuayTop);
        let changes_m = shaped_m.zip(&relief, |shaped_m, sample| shaped_m - sample.height_m);
        [0, 1].map(|axis| natural[axis].zip(&changes_m.gradient(axis).resampled(grid), |slope, change| slope + change))
    }

    /// How much of the land within some tens of metres is wood, which darkens the water that mirrors it.
    fn woods_about(&self, grid: Grid) -> Field<f32> {
        let inks = self.painter.inks(&self.ground, grid.coarsened_to(BANKS_SHIFT).padded(2), Detail::Areas);
        inks.map(Ink::canopy).blurred(2).resampled(grid)
    }

    fn openness(&self, grid: Grid) -> Field<f32> {
        let land = &self.ground.land;
        if grid.shift > skyline::SHIFTS[1] {
            let open = land
                .survey(grid)
                .map(|surveys| surveys.map(|survey| 1.0 / (1.0 + survey.mean_height_m / HALF_HIDDEN_M)));
            return open.map_or_else(|| Field::filled(grid, 1.0), |open| open.resampled(grid));
        }
        let [open] = smooth(grid, skyline::SHIFTS[0], |grid| {
            let hidden = self.skyline.hidden(&land.atlas, grid, |bounds| self.trees_near(bounds));
            [hidden.map_or_else(|| Field::filled(grid, 1.0), |hidden| hidden.map(|hidden| 1.0 - hidden))]
        });
        match under_bridges(land, grid) {
            Some(under) => open.zip(&under, |open, under| open * (1.0 - under * 0.6)),
            None => open,
        }
    }
}

/// 1 below a broad deck, and fading over some metres from its sides.
fn under_bridges(land: &Land, grid: Grid) -> Option<Field<f32>> {
    let mut mask = Mask::new(grid.coarsened_to(2).padded(1));
    let lines = land.atlas.lines.touching(mask.grid().bounds().padded(VERGE_M)).into_iter();
    for line in lines.map(|line| &land.atlas.city.lines[line]).filter(|line| line.bridge) {
        mask.stroke(&line.points, line.width_m + 2.0 * VERGE_M, Cap::Butt);
    }
    (!mask.is_empty()).then(|| mask.coverage().blurred(1).resampled(grid))
}

/// The greatest slope east or north.
fn steepest(slopes: &[Field<f32>; 2]) -> f32 {
    slopes.iter().flat_map(|field| &field.values).fold(0.0, |most, slope| most.max(slope.abs()))
}

/// The sky that hills leave. Opposite sides are averaged, since a plain slope is already in the normal.
fn valleys(land: &Land, grid: Grid, detail_shift: i32) -> Field<f32> {
    const STEPS: [usize; 3] = [1, 3, 6];
    const MARGIN: usize = STEPS[2];
    let [open] = smooth(grid, VALLEY_SHIFT.max(detail_shift), |grid| {
        let heights_m = land.relief(grid.padded(MARGIN)).map(|sample| sample.height_m);
        let (width, cell_m) = (heights_m.grid.width, grid.cell_m() as f32);
        let lines = [(1, 1.0), (width, 1.0), (width + 1, SQRT_2), (width - 1, SQRT_2)];
        // All rows as one, from the grid's first node to its last. What lies between the rows is dropped.
        let (first, count) = (MARGIN * width + MARGIN, (grid.height - 1) * width + grid.width);
        let (mut open, mut tangents) = (vec![0.0; count], vec![0.0_f32; count]);
        for (stride, length) in lines {
            tangents.fill(0.0);
            for step in STEPS {
                let [behind, here, ahead] = [first - stride * step, first, first + stride * step]
                    .map(|start| &heights_m.values[start..][..count]);
                let per_m = 1.0 / (step as f32 * length * cell_m);
                for (node, most) in tangents.iter_mut().enumerate() {
                    let tangent = ((behind[node] + ahead[node]) * 0.5 - here[node]) * per_m;
                    *most = if tangent > *most { tangent } else { *most };
                }
            }
            open.iter_mut()
                .zip(&tangents)
                .for_each(|(open, tangent)| *open += 0.25 / (1.0 + tangent * (0.5 + tangent)));
        }
        [Field::from_fn(grid, |column, row| open[row * width + column])]
    });
    open
}
