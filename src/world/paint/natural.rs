//! Cover where the map is silent: from slope, altitude and latitude in the wild, and from the buildings in towns.

use glam::DVec2;

use super::areas::{crowned, farness};
use super::canvas::{Pigment, enlarged};
use super::{Detail, Ink, palette, patchwork};
use crate::world::ground::{Ground, Land, Survey};
use crate::world::raster::{Field, Grid, Mask, Mix, Octaves, Region, ramp, rounded, smooth, vectorized};

/// Nothing here has detail under 2 m.
const FINEST_SHIFT: i32 = 1;

/// Where woods stand.
const PATCHES: Octaves =
    Octaves { seed: 2, finest_shift: 2, amplitudes: &[0.04, 0.07, 0.12, 0.2, 0.32, 0.5, 0.7, 0.75, 0.6, 0.4] };

/// Over these cell sizes, the woods and fields of a plain merge.
const FAR_PLAINS_CELL_M: [f32; 2] = [70.0, 250.0];

/// How dry and stony the soil is.
const SOIL: Octaves =
    Octaves { seed: 3, finest_shift: 2, amplitudes: &[0.4, 0.5, 0.55, 0.55, 0.55, 0.5, 0.5, 0.45, 0.45, 0.4] };

/// Where bare ground is loose, and where things grow on it.
const STONES: Octaves = Octaves { seed: 14, finest_shift: 0, amplitudes: &[0.3, 0.4, 0.5, 0.5, 0.45, 0.4, 0.3] };

/// What makes the made-up city's outline ragged.
const RIM: Octaves = Octaves { seed: 17, finest_shift: 8, amplitudes: &[0.45, 0.6, 0.5] };

/// The upper limit of trees by latitude, after Körner's "Alpine Treelines".
const TREELINE_M: [(f64, f32); 7] =
    [(0.0, 3800.0), (30.0, 3700.0), (42.0, 2300.0), (47.0, 2050.0), (60.0, 950.0), (69.0, 400.0), (90.0, -1500.0)];

const SNOW_ABOVE_TREES_M: f32 = 900.0;

/// Between these shares of a whole region under roofs, its unmapped land turns from country to suburb.
const SPRAWL: [f32; 2] = [0.012, 0.05];

/// What the latitude decides.
#[derive(Clone, Copy)]
struct Climate {
    treeline_m: f32,
    /// From 0 to 1, highest under the subtropical highs.
    aridity: f32,
    /// 1 where north faces are the shaded ones, -1 where south faces are.
    poleward: f32,
}

impl Climate {
    fn at(land: &Land, northing_m: f64) -> Self {
        let lat = (land.frame.origin().lat + northing_m / 111_200.0).clamp(-90.0, 90.0);
        let band = TREELINE_M.partition_point(|&(limit, _)| limit < lat.abs()).max(1);
        let ((from, low_m), (to, high_m)) = (TREELINE_M[band - 1], TREELINE_M[band]);
        let lat = lat as f32;
        Self {
            treeline_m: low_m.mix(high_m, ramp(from as f32, to as f32, lat.abs())),
            aridity: ramp(46.0, 30.0, lat.abs()) * ramp(10.0, 20.0, lat.abs()),
            poleward: (lat / 20.0).clamp(-1.0, 1.0),
        }
    }

    #[inline(always)]
    fn conifer_share(self, altitude_m: f32) -> f32 {
        ramp(-1350.0, -550.0, altitude_m - self.treeline_m)
    }
}

/// How many of a wood's trees are conifers, about one place.
#[derive(Clone, Copy)]
pub struct Conifers {
    climate: Climate,
    true_scale: f32,
}

impl Conifers {
    pub fn at(land: &Land, point: DVec2) -> Self {
        Self { climate: Climate::at(land, point.y), true_scale: land.true_scale() }
    }

    /// From 1 where any tree can grow to 0 where none can.
    pub fn below_treeline(self, altitude_m: f32) -> f32 {
        ramp(0.0, -500.0, altitude_m * self.true_scale - self.climate.treeline_m)
    }

    pub fn share(self, altitude_m: f32) -> f32 {
        self.climate.conifer_share(altitude_m * self.true_scale)
    }
}

/// One node's circumstances.
struct Site {
    altitude_m: f32,
    /// Rise over run.
    slope: f32,
    /// How steeply it faces away from the sun.
    shade: f32,
    /// Positive in hollows and negative on ridges, about ±1.
    hollow: f32,
    patch: f32,
    soil: f32,
    crop: f32,
}

/// It is worked out on cells twice as large as the grid's, or four times if only its classes matter.
pub fn cover(ground: &Ground, grid: Grid, detail: Detail) -> Field<Ink> {
    let land = &ground.land;
    let coarse = grid.coarsened_to(FINEST_SHIFT.max(grid.shift + if detail == Detail::Classes { 2 } else { 1 }));
    let soil = SOIL.on(coarse);
    let town = land.survey(coarse).map(|surveys| [surveys.map(settlement), surveys.map(|survey| survey.built)]);
    let all_town = town.as_ref().is_some_and(|[settled, _]| settled.values.iter().all(|&settled| settled >= 1.0));
    let mut inks = match land.detail_shift(grid.bounds()).filter(|_| !all_town) {
        Some(shift) => wild(land, coarse, shift, &soil),
        // With no terrain there is nothing to say where woods would be.
        None => {
            let (mut inks, remoteness) = (Field::filled(coarse, palette::MEADOW.wooded(0)), remoteness(coarse));
            inks.update(
                &soil,
                #[inline(always)]
                |ink, soil| {
                    ink.mix(palette::DRY_GRASS.wooded(0), ramp(-0.4, 1.8, soil)).mix(palette::FAR_PLAIN, remoteness)
                },
            );
            inks
        }
    };
    let town = town.map(|fields| fields.map(|field| field.resampled(coarse)));
    let [gardens, yards] = [palette::GARDENS, palette::YARDS].map(|ink| crowned(ink, farness(grid)));
    if let Some([settled, _]) = &town {
        inks.update(
            settled,
            #[inline(always)]
            |ink, settled| {
                let cleared = ink.mix(palette::MEADOW.wooded(0), ramp(0.0, 0.5, settled) * ramp(0.0, 0.1, ink.trees()));
                cleared.mix(gardens, ramp(0.5, 1.0, settled))
            },
        );
    }
    let sprawl = sprawl(land, coarse);
    if let Some(sprawl) = &sprawl {
        let mut leafiness = sprawl.clone();
        leafiness.update(
            &soil,
            #[inline(always)]
            |sprawl, soil| sprawl * (1.3 + soil * 1.1),
        );
        inks.update(
            &leafiness,
            #[inline(always)]
            |ink, sprawl| {
                let leafy = ink.mix(gardens.wooded(8), ramp(0.0, 0.7, sprawl) * (1.0 - ink.trees()));
                leafy.mix(yards.wooded(2), ramp(0.7, 2.0, sprawl) * 0.75)
            },
        );
    }
    if let Some([_, built]) = town {
        inks.update(
            &built.zip(&soil, |built, soil| (built, soil)),
            #[inline(always)]
            |ink, (built, soil)| {
                // Where little is left between the buildings, it runs on from the pavement.
                let paving = yards.mix(palette::FORECOURTS, ramp(0.33, 0.45, built));
                ink.mix(paving, ramp(0.17, 0.25, built * (1.0 + soil * 0.6) + ramp(0.35, 0.5, built)))
            },
        );
    }
    let mut inks = enlarged(inks, grid);
    // Roofs have sharp edges, so they go on the finer cells.
    let opacity = if detail == Detail::Picture { patchwork::block_opacity(grid) } else { 1.0 };
    if let Some(shares) = sprawl.filter(|_| opacity > 0.0).and_then(|sprawl| unmapped_city(land, sprawl)) {
        let made_up = match detail {
            Detail::Areas | Detail::Classes => Field::filled(grid, yards.wooded(0).roofed()),
            Detail::Picture => {
                patchwork::blocks(land.sprawl.character.streets, &evenness(land, coarse).resampled(grid))
            }
        };
        inks.update(
            &made_up.zip(&shares.resampled(grid), |ink, share| (ink, share * opacity)),
            #[inline(always)]
            |ink, (made_up, share)| ink.mix(made_up, share),
        );
    }
    inks
}

/// Seen edge on, a far plain's small woods would be streaks like waves, so they merge with its fields.
fn remoteness(grid: Grid) -> f32 {
    ramp(FAR_PLAINS_CELL_M[0], FAR_PLAINS_CELL_M[1], grid.cell_m() as f32)
}

/// From 0 in the country to 1 within a few kilometres of a dense city. `None` if it is all country.
pub fn sprawl(land: &Land, grid: Grid) -> Option<Field<f32>> {
    let built = land.sprawl.around(grid).filter(|built| built.values.iter().any(|&built| built > SPRAWL[0]))?;
    Some(built.map(|built| ramp(SPRAWL[0], SPRAWL[1], built)).resampled(grid))
}

/// How surely a place is city that the data leaves out: in its [`sprawl`], far from any building, and on no hillside.
pub fn unmapped_city(land: &Land, mut sprawl: Field<f32>) -> Option<Field<f32>> {
    let grid = sprawl.grid;
    let mapped = land.survey(grid).map(|surveys| surveys.map(|survey| survey.presence));
    if mapped.as_ref().is_some_and(|mapped| mapped.values.iter().all(|&presence| presence >= 1.0)) {
        return None;
    }
    let mapped = mapped.map_or_else(|| Field::filled(grid, 0.0), |mapped| mapped.resampled(grid));
    let rim = RIM.on(Grid::covering(grid.bounds(), grid.shift.max(5))).resampled(grid);
    sprawl.update(
        &mapped.zip(&rim, |mapped, rim| (mapped, rim)),
        #[inline(always)]
        |sprawl, (mapped, rim)| ramp(0.25, 0.7, sprawl * (1.35 + rim)) * (1.0 - mapped),
    );
    let gentle =
        slopes(land.gradients(Grid::covering(grid.bounds(), grid.shift.max(9)))).map(|slope| ramp(0.16, 0.09, slope));
    Some(sprawl.zip(&gentle.resampled(grid), |share, gentle| share * gentle))
}

/// 0 where straight streets would wave, as they do over the bumps that a radar saw of towers.
fn evenness(land: &Land, grid: Grid) -> Field<f32> {
    let slopes = slopes(land.gradients(Grid::covering(grid.bounds(), grid.shift.max(6)).padded(4)));
    slopes.blurred(2).blurred(2).map(|slope| ramp(0.075, 0.03, slope)).resampled(grid)
}

/// Rise over run, from gradients.
pub fn slopes([east, north]: [Field<f32>; 2]) -> Field<f32> {
    east.zip(&north, |east, north| (east * east + north * north).sqrt())
}

/// A closed wood everywhere, of the trees that the altitude favours.
pub fn woods(land: &Land, grid: Grid) -> Field<Ink> {
    let coarse = grid.coarsened_to((grid.shift + 2).max(5));
    let altitudes_m =
        land.relief(coarse.coarsened_to(8)).map(|sample| sample.height_m * land.true_scale()).resampled(coarse);
    let soil = SOIL.on(coarse);
    let mut inks = Field::filled(coarse, palette::BROADLEAF);
    for row in 0..coarse.height {
        let climate = Climate::at(land, coarse.position(0, row).y);
        for (ink, (altitude_m, soil)) in
            inks.row_mut(row).iter_mut().zip(altitudes_m.row(row).iter().zip(soil.row(row)))
        {
            *ink = ink.mix(palette::CONIFER, climate.conifer_share(altitude_m + soil * 260.0));
        }
    }
    enlarged(inks, grid)
}

/// Bare rock, with fans of scree and tufts of scrub.
pub fn rocks(grid: Grid) -> Field<Ink> {
    let coarse = grid.coarsened_to(0);
    let mut inks = Field::filled(coarse, palette::ROCK);
    inks.update(
        &STONES.on(coarse),
        #[inline(always)]
        |rock, stones| rock.mix(palette::SCREE, ramp(0.0, 0.5, stones)).mix(palette::SCRUB, ramp(-0.25, -0.6, stones)),
    );
    enlarged(inks, grid)
}

/// Rock with scrub growing in from the edge of its region, since no scree ends along a mapper's line.
/// `None` where cells are too large to show it.
pub fn frayed(rocks: &Field<Ink>, region: &Region) -> Option<Field<Ink>> {
    let coarse = rocks.grid.coarsened_to((rocks.grid.shift + 1).max(2));
    if coarse.shift > 3 {
        return None;
    }
    let reach = 8 >> coarse.shift;
    let mut mask = Mask::new(coarse.padded(reach));
    mask.region(region);
    let inside = mask.coverage().blurred(reach).resampled(rocks.grid);
    let overgrown = inside.zip(&STONES.on(rocks.grid), |inside, stones| ramp(0.62, 0.48, inside + stones * 0.4));
    Some(rocks.zip(&overgrown, |rock, share| rock.mix(palette::SCRUB, share)))
}

/// Lets woods and their clearings reach into each other, as trees do that are drawn one by one.
pub fn fray_woods(inks: &mut Field<Ink>) {
    const REACH_CELLS: f32 = 3.0;
    let (grid, mapped) = (inks.grid, inks.clone());
    let [east, north] =
        [19, 20].map(|seed| Octaves { seed, finest_shift: grid.shift, amplitudes: &[0.45, 0.6, 0.5] }.on(grid));
    // Nothing is read from past the page, and its edges stay as its neighbours have them.
    let moved = |index: usize, count: usize, noise: f32| {
        index.saturating_add_signed(rounded(noise * REACH_CELLS) as isize).min(count - 1)
    };
    for row in 1..grid.height - 1 {
        for (column, ink) in inks.row_mut(row).iter_mut().enumerate().take(grid.width - 1).skip(1) {
            let other = mapped
                .get(moved(column, grid.width, east.get(column, row)), moved(row, grid.height, north.get(column, row)));
            if (other.trees() - ink.trees()).abs() > 0.3 {
                *ink = ink.mix(other, 0.8);
            }
        }
    }
}

/// Gives each node a tone of its own, above all where a wood thins out.
pub fn add_speckle(noise: &mut Field<f32>, inks: &Field<Ink>) {
    let mut speckle = Octaves { seed: 22, finest_shift: noise.grid.shift, amplitudes: &[1.0] }.on(noise.grid);
    speckle.update(
        inks,
        #[inline(always)]
        |speckle, ink| speckle * (0.35 + 7.0 * ink.trees() * (1.0 - ink.trees())),
    );
    noise.update(
        &speckle,
        #[inline(always)]
        |noise, speckle| noise + speckle,
    );
}

/// How settled a place is: up to 0.5 beside a lone house, and 1 or more in a village.
fn settlement(survey: Survey) -> f32 {
    (survey.presence * 0.5).max(survey.built * 16.0)
}

fn wild(land: &Land, grid: Grid, detail_shift: i32, soil: &Field<f32>) -> Field<Ink> {
    let [altitudes_m, east, north, hollows] = smooth(grid, detail_shift, |grid| {
        let wide = land.relief(grid.padded(1)).map(|sample| sample.height_m * land.true_scale());
        let (heights_m, scale) = (wide.cropped(grid), 9.0 / grid.cell_m() as f32);
        let hollows = wide.blurred(1).zip(&heights_m, |around_m, here_m| (around_m - here_m) * scale);
        [heights_m, wide.gradient(0), wide.gradient(1), hollows]
    });
    let (patches, crops) = (PATCHES.on(grid), patchwork::fields(grid));
    // A coarse cell holds both sides of an edge, and its slope understates the slopes within it.
    let blur = (0.03 + grid.cell_m() as f32 / 700.0).min(0.6);
    let steepening = 1.0 + (grid.cell_m() as f32 / 900.0).min(1.5);
    let (mut inks, remoteness) = (Field::filled(grid, Ink::default()), remoteness(grid));
    for row in 0..grid.height {
        let (climate, inks) = (Climate::at(land, grid.position(0, row).y), inks.row_mut(row));
        let [altitudes_m, east, north, hollows, patches, soil, crops] =
            [&altitudes_m, &east, &north, &hollows, &patches, soil, &crops].map(|field| field.row(row));
        vectorized(
            #[inline(always)]
            || {
                let rows = altitudes_m
                    .iter()
                    .zip(east.iter().zip(north))
                    .zip(hollows.iter().zip(patches.iter().zip(soil.iter().zip(crops))));
                for (ink, ((&altitude_m, (&east, &north)), (&hollow, (&patch, (&soil, &crop))))) in
                    inks.iter_mut().zip(rows)
                {
                    let (slope, shade) = ((east * east + north * north).sqrt() * steepening, north * -climate.poleward);
                    let site = Site {
                        altitude_m,
                        slope,
                        shade,
                        hollow: ramp(-1.0, 1.0, hollow) * 2.0 - 1.0,
                        patch,
                        soil,
                        crop,
                    };
                    *ink = Ink::from_pigment(site.pigment(climate, blur).mix(
                        const { palette::FAR_PLAIN.pigment() },
                        remoteness * ramp(0.12, 0.02, slope) * ramp(-600.0, -900.0, altitude_m - climate.treeline_m),
                    ));
                }
            },
        );
    }
    inks
}

impl Site {
    #[inline(always)]
    fn pigment(&self, climate: Climate, blur: f32) -> Pigment {
        use palette::*;
        let Self { altitude_m, slope, shade, hollow, patch, soil, crop } = *self;
        let above_m = altitude_m - climate.treeline_m;
        let farmed = ramp(0.12, 0.04, slope) * ramp(-600.0, -900.0, above_m);
        let dryness = soil * 0.45 + (crop * 0.8 - soil * 0.25) * farmed - shade * 0.7 - hollow * 0.35 + climate.aridity;
        let grass = const { MEADOW.pigment() }.mix(const { DRY_GRASS.pigment() }, ramp(-0.4, 1.1, dryness));
        let grass = grass.mix(const { STEPPE.pigment() }, ramp(0.9, 1.7, dryness));
        let open = grass.mix(const { ALPINE_GRASS.pigment() }, ramp(-500.0, 100.0, above_m + soil * 150.0) * 0.7);

        // People clear level ground; woods keep the slopes, above all the shaded ones, and give out with height.
        let cold = ramp(-420.0, 260.0, above_m) * 2.4;
        let growth =
            patch * 0.8 + ramp(0.0, 0.4, slope) + shade * 0.8 + hollow * 0.2 - 0.42 - climate.aridity * 0.7 - cold;
        let reach = growth + soil * 0.3;
        let scrub = open.mix(const { SCRUB.pigment() }, ramp(-0.9, 0.0, reach) * ramp(0.03, 0.25, slope) * 0.85);
        let conifers = climate.conifer_share(altitude_m + soil * 260.0 + shade * 300.0);
        // Woods thin out at their edges. From afar they do so more widely, or the land would look like camouflage.
        let far = ramp(0.053, 0.095, blur);
        let scattered =
            ramp(0.0, 1.0, (reach - 0.1) / (0.5 + far * 0.9) + 1.0) * ramp(0.05, 0.25, slope) * (0.33 + far * 0.17);
        let wood = const { BROADLEAF.pigment() }.mix(const { CONIFER.pigment() }, conifers);
        let green = scrub.mix(wood, scattered.mix(1.0, ramp(-blur, blur, growth)));

        // Scrub clings to the ledges of even the steepest face.
        let bareness = ramp(0.0, 1.05, slope) * 1.05 + soil * 0.42 - patch * 0.08 - hollow * 0.1
            + ramp(-350.0, 650.0, above_m) * 0.78
            + far * ramp(-500.0, 0.0, above_m) * 0.18;
        let stone = const { SCREE.pigment() }
            .mix(const { ROCK.pigment() }, ramp(0.25, 0.65, slope - hollow * 0.25 + patch * 0.15));
        let bare = green.mix(stone, ramp(-1.0, 1.0, (bareness - 0.95) / (0.02 + blur * 0.5)));
        // Far ridges are paler than their hollows, which shows them with the sun at one's back.
        let bare =
            bare.mix(const { SHADE.pigment() }, far * ramp(-900.0, -200.0, above_m) * (hollow + 0.4).max(0.0) * 0.28);
        let lying_m = above_m + shade * 330.0 + hollow * 190.0 + soil * 70.0 - ramp(0.6, 1.3, slope) * 500.0;
        let snow = ramp(-blur, blur, (lying_m - SNOW_ABOVE_TREES_M) * (1.0 / 350.0)) * ramp(200.0, 300.0, above_m);
        bare.mix(const { SNOW.pigment() }, snow)
    }
}
