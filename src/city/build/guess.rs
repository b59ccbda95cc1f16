//! A plausible use, height and roof for buildings that state none.

use super::parts::Footprint;
use super::surroundings::Surroundings;
use crate::city::dice::Dice;
use crate::city::tags::{BuildingTags, Kind};
use crate::city::{Polygon, RoofShape};
use crate::geo::LonLat;

/// Building traditions, as far as a place on the globe tells them.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Region {
    /// Steep roofs of tile and slate.
    Northern,
    /// Pale render under shallow terracotta.
    Southern,
    /// Brick, with flat roofs on all but houses.
    American,
}

/// What each layer of raised tracks adds to a station, which they would otherwise cut through.
const TRACK_LAYER_M: f64 = 6.0;

impl Region {
    pub fn at(place: LonLat) -> Self {
        match place {
            LonLat { lon: -170.0..-50.0, lat: 30.0.. } => Self::American,
            LonLat { lat: -45.5..45.5, .. } => Self::Southern,
            _ => Self::Northern,
        }
    }
}

/// What is known or guessed of a whole building.
#[derive(Debug, Clone, Copy)]
pub struct Character {
    pub region: Region,
    /// Never `Unknown`.
    pub kind: Kind,
    /// From 0 in the country to 1 in a dense centre.
    pub urban: f64,
    /// To the eaves.
    pub walls_m: f64,
    pub roof_shape: RoofShape,
}

impl Character {
    /// `body_m` is the stated height of its tallest broad part.
    pub fn of(outline: &Footprint, body_m: Option<f64>, around: Surroundings, region: Region, dice: &mut Dice) -> Self {
        let (area_m2, width_m) = (outline.area_m2, width_m(&outline.plan));
        let urban = ((around.cover - 0.13) / 0.17).clamp(0.0, 1.0);
        let stated_m = outline.tags.stated_height_m();
        let kind = match (outline.tags.kind, stated_m) {
            (Kind::Unknown, Some(height_m)) if height_m > 4.0 * width_m && area_m2 < 50.0 => Kind::Structure,
            (Kind::Unknown, Some(45.0..)) if dice.chance(0.6) => Kind::Office,
            (Kind::Unknown, Some(11.5..)) if width_m > 32.0 => Kind::Office,
            (Kind::Unknown, Some(11.5..)) => Kind::Flats,
            (Kind::Unknown, None) if body_m > Some(80.0) => Kind::Office,
            (Kind::Unknown, _) if area_m2 < 32.0 || width_m < 4.0 => Kind::Shed,
            (Kind::Unknown, _) if area_m2 < 260.0 - 190.0 * urban => Kind::House,
            (Kind::Unknown, _) if width_m > 26.0 + 40.0 * urban => Kind::Works,
            (Kind::Unknown, _) if width_m > 30.0 => Kind::Office,
            (Kind::Unknown, _) => Kind::Flats,
            (kind, _) => kind,
        };
        let mut character = Self { region, kind, urban, walls_m: 0.0, roof_shape: RoofShape::Flat };
        let guessed_m = character.guess_walls_m(area_m2, width_m, around, dice)
            + f64::from(outline.tags.track_layers) * TRACK_LAYER_M;
        character.walls_m = stated_m.unwrap_or(guessed_m);
        character.roof_shape = character.guess_roof(&outline.tags, width_m, dice);
        character
    }

    fn guess_walls_m(&self, area_m2: f64, width_m: f64, around: Surroundings, dice: &mut Dice) -> f64 {
        let between = |country: f64, town: f64| country + (town - country) * self.urban;
        let bulk = (area_m2 / 500.0).min(1.0);
        let storeys = match self.kind {
            Kind::Shed => return dice.between(2.5, 3.3),
            Kind::Canopy => return if area_m2 < 50.0 { 3.0 } else { 5.0 },
            Kind::Greenhouse => return 3.0,
            Kind::Barn => return dice.between(3.5, 5.5),
            Kind::Works => {
                return dice.between(0.85, 1.2) * (4.0 + area_m2.sqrt() / 12.0).min(11.0) * between(1.0, 1.3);
            }
            Kind::Church => return (width_m * 0.8).clamp(5.0, 22.0),
            Kind::Structure => return (width_m * 3.5).clamp(6.0, 24.0).min(900.0 / width_m).max(6.0),
            Kind::House => between(1.2 + 2.0 * bulk, 2.8),
            Kind::Shop => between(1.4, 3.5),
            Kind::Civic => between(2.0 + bulk, 4.8),
            Kind::Unknown | Kind::Flats | Kind::Office => between(1.6 + 2.8 * bulk, 4.2 + 2.4 * bulk),
        };
        let mut storeys = storeys;
        if around.examples > 0.0 && matches!(self.kind, Kind::Flats | Kind::Office | Kind::Civic) {
            let trust = 0.8 * around.examples / (around.examples + 1.5);
            storeys += (around.example_heights_m / around.examples / BuildingTags::STOREY_M - storeys) * trust;
        }
        // Whole storeys, on a plinth that keeps neighbours' eaves from lining up exactly.
        (storeys * dice.between(0.86, 1.14)).round().max(1.0) * BuildingTags::STOREY_M + dice.between(0.2, 1.2)
    }

    fn guess_roof(&self, tags: &BuildingTags, width_m: f64, dice: &mut Dice) -> RoofShape {
        use RoofShape::*;
        let by_region = |northern, southern, american| match self.region {
            Region::Northern => northern,
            Region::Southern => southern,
            Region::American => american,
        };
        let pitched_share = match self.kind {
            _ if tags.roof_height_m.is_some() => f64::from(tags.roof_height_m > Some(0.0)),
            // A measured height with no word of a roof is drawn as just that.
            kind if tags.height_m.is_some() && !matches!(tags.kind, Kind::House | Kind::Barn)
                || kind == Kind::Canopy =>
            {
                0.0
            }
            _ if tags.min_height_m > Some(0.0) => 0.0,
            Kind::Church | Kind::Barn | Kind::Greenhouse => 1.0,
            _ if self.walls_m > 25.0 || width_m > 24.0 => 0.0,
            Kind::House => by_region(0.94, 0.88, 0.9 - 0.8 * self.urban),
            Kind::Flats | Kind::Civic => by_region(0.45 + 0.25 * self.urban, 0.6, 0.0),
            Kind::Shed => 0.3 * (1.0 - self.urban),
            Kind::Works => 0.3,
            _ => 0.0,
        };
        let shapes: &[RoofShape] = match (self.kind, self.region) {
            (Kind::House | Kind::Flats | Kind::Civic, Region::Southern) => &[Hipped, Hipped, Gabled],
            (Kind::House, _) => &[Gabled, Gabled, Gabled, Gabled, Hipped, Hipped, HalfHipped],
            (Kind::Flats, _) if self.urban > 0.6 => &[Gabled, Gabled, Gabled, Mansard],
            (Kind::Flats | Kind::Civic, _) => &[Hipped, Gabled],
            _ => &[Gabled],
        };
        if dice.chance(pitched_share) { dice.pick(shapes) } else { Flat }
    }

    /// The usual rise of such a roof over a plan this wide.
    pub fn roof_height_m(&self, shape: RoofShape, angle_deg: Option<f64>, width_m: f64) -> f64 {
        let run_m = if shape == RoofShape::Skillion { width_m } else { width_m / 2.0 };
        if let Some(angle_deg) = angle_deg {
            return (run_m * libm::tan(angle_deg.to_radians())).min(100.0);
        }
        let (slope, highest_m) = match (shape, self.kind) {
            (RoofShape::Flat, _) => (0.0, 0.0),
            (RoofShape::Dome, _) => (1.0, 40.0),
            (RoofShape::Onion, _) => (2.4, 30.0),
            (RoofShape::Round, _) => (0.6, 15.0),
            (RoofShape::Skillion, _) => (0.2, 3.0),
            (RoofShape::Cone | RoofShape::Pyramidal, Kind::Church | Kind::Structure) => (2.0, 20.0),
            (RoofShape::Mansard | RoofShape::Gambrel, _) => (0.9, 4.5),
            (_, Kind::Church) => (0.95, 12.0),
            (_, Kind::Works | Kind::Shed | Kind::Greenhouse | Kind::Canopy) => (0.3, 3.5),
            _ if self.region == Region::Southern => (0.42, 3.2),
            _ => (0.75, 4.6),
        };
        (run_m * slope).min(highest_m)
    }
}

/// The short side of the rectangle with this area and perimeter: for an L or a courtyard, the depth of its wings.
pub fn width_m(plan: &Polygon) -> f64 {
    let (area_m2, mean_side_m) = (plan.area_m2(), plan.perimeter_m() / 4.0);
    let spread_m2 = mean_side_m * mean_side_m - area_m2;
    // Plans rounder than a square have no such rectangle; this is then their diameter.
    if spread_m2 > 0.0 { mean_side_m - spread_m2.sqrt() } else { area_m2 / mean_side_m }
}
