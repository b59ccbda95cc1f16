//! Gives outlines and parts their heights, roofs and finishes, and decides what is left of an outline with parts.

use rayon::prelude::*;

use super::guess::{Character, Region, width_m};
use super::palette;
use super::parts::{Footprint, Group, boxes, envelope};
use super::surroundings::Survey;
use crate::city::dice::Dice;
use crate::city::tags::{BuildingTags, Kind, Material, Role};
use crate::city::{Building, Polygon, Roof, RoofShape, Solid, rings};
use crate::geo::LonLat;

const CANOPY_THICKNESS_M: f64 = 0.3;

/// Parts that cover this much of an outline replace it.
const FILLED_SHARE: f64 = 0.9;

/// A part that covers less of it is a spire or a turret.
const BROAD_SHARE: f64 = 0.05;

pub fn raise(groups: Vec<Group>, origin: LonLat, default_height_m: Option<f64>) -> Vec<Building> {
    let survey = Survey::of(groups.iter().map(|group| &group.outline));
    let region = Region::at(origin);
    let building = |Group { mut outline, parts, mapped }| {
        let mut dice = Dice(outline.source.seed());
        let [body_m, spire_m] = tallest_parts_m(&outline, &parts);
        let character = Character::of(&outline, body_m, survey.around(outline.plan.outer[0]), region, &mut dice);
        let maker = Maker { character, dice, default_height_m };
        let whole = maker.solid(&outline, character.roof_shape);
        let source = whole.source.clone();
        // An outline's height may be its spire's, which a part with none must not take. A low podium is no guide.
        if let (Some(top_m), Some(body_m)) = (outline.tags.height_m, body_m)
            && spire_m > Some(top_m - 1.0)
            && (top_m / 2.0..top_m).contains(&body_m)
        {
            outline.tags.height_m = Some(body_m);
        }
        let mut solids: Vec<Solid> = parts.into_iter().map(|part| maker.part(part, &outline.tags)).collect();
        if mapped && (solids.is_empty() || outline.tags.role == Role::Both) {
            solids.reserve_exact(1);
            solids.insert(0, whole);
        } else if mapped {
            solids.splice(..0, remainder(whole, &solids));
        }
        Building { source, name: outline.tags.name.take(), outline: outline.plan, solids }
    };
    groups.into_par_iter().map(building).collect()
}

/// The stated heights of the tallest broad part, and of the tallest slender one.
fn tallest_parts_m(outline: &Footprint, parts: &[Footprint]) -> [Option<f64>; 2] {
    [true, false].map(|broad| {
        let of_size = parts.iter().filter(|part| (part.area_m2 > outline.area_m2 * BROAD_SHARE) == broad);
        of_size.filter_map(|part| part.tags.stated_height_m()).reduce(f64::max)
    })
}

struct Maker {
    character: Character,
    dice: Dice,
    default_height_m: Option<f64>,
}

impl Maker {
    /// A part takes what it does not state from its outline.
    fn part(&self, mut part: Footprint, outline: &BuildingTags) -> Solid {
        let tags = &mut part.tags;
        if tags.stated_height_m().is_none() {
            (tags.height_m, tags.levels) = (outline.height_m.filter(|&m| Some(m) > tags.min_height_m), outline.levels);
        }
        tags.wall_color = tags.wall_color.or(outline.wall_color.filter(|_| tags.wall_material.is_none()));
        tags.roof_color = tags.roof_color.or(outline.roof_color.filter(|_| tags.roof_material.is_none()));
        tags.wall_material = tags.wall_material.or(outline.wall_material);
        tags.roof_material = tags.roof_material.or(outline.roof_material);
        self.solid(&part, RoofShape::Flat)
    }

    fn solid(&self, footprint: &Footprint, usual_shape: RoofShape) -> Solid {
        let (tags, character) = (&*footprint.tags, &self.character);
        let width_m = width_m(&footprint.plan);
        let mut min_height_m = tags.min_height_m.unwrap_or(0.0);
        let mut shape = tags.roof_shape.unwrap_or(usual_shape);
        let mut roof_m =
            tags.roof_height_m.unwrap_or_else(|| character.roof_height_m(shape, tags.roof_angle_deg, width_m));
        let default_m = self.default_height_m.filter(|&height_m| tags.levels.is_none() && height_m > min_height_m);
        let height_m = match (tags.height_m.or(default_m), tags.stated_height_m()) {
            (Some(height_m), _) => {
                // A raised dome or spire is often all roof; anything else keeps some wall.
                let share = if tags.roof_height_m.is_some() || min_height_m > 0.0 { 1.0 } else { 0.45 };
                roof_m = roof_m.min((height_m - min_height_m) * share);
                height_m
            }
            (None, Some(walls_m)) if walls_m + roof_m > min_height_m => walls_m.max(min_height_m) + roof_m,
            _ if tags.kind == Kind::Canopy => {
                character.walls_m.min(5.0).max(min_height_m + CANOPY_THICKNESS_M) + roof_m
            }
            _ => character.walls_m.max(min_height_m + BuildingTags::STOREY_M) + roof_m,
        };
        if shape == RoofShape::Flat || roof_m <= 0.0 {
            (shape, roof_m) = (RoofShape::Flat, 0.0);
        }
        if tags.kind == Kind::Canopy && tags.min_height_m.is_none() {
            min_height_m = (height_m - roof_m - CANOPY_THICKNESS_M).max(0.0);
        }
        // Mappers model a tower's glass strips and cladding as thin parts.
        let is_facing = tags.role == Role::Part
            && height_m - min_height_m > 20.0
            && (tags.wall_material == Some(Material::Glass) || footprint.plan.perimeter_m() > 24.0);
        let is_slight = width_m < 2.5 || (tags.role == Role::Part && footprint.area_m2 < 30.0);
        let plain = (is_slight && !is_facing)
            || (height_m - roof_m - min_height_m < 2.0 && (shape != RoofShape::Skillion || roof_m < 20.0))
            || matches!(tags.kind, Kind::Canopy | Kind::Structure);
        Solid {
            source: footprint.source.to_string(),
            plan: footprint.plan.clone(),
            min_height_m,
            height_m,
            height_guessed: tags
                .exported
                .as_ref()
                .map_or(tags.stated_height_m().is_none(), |solid| solid.height_guessed),
            roof: Roof {
                shape,
                height_m: roof_m,
                direction_deg: tags.roof_direction_deg,
                across: tags.roof_across,
                finish: palette::roof(tags, character, shape, self.dice),
            },
            wall: palette::wall(tags, character, plain, self.dice),
        }
    }
}

/// What is drawn of an outline beside its parts.
fn remainder(mut whole: Solid, parts: &[Solid]) -> Vec<Solid> {
    let uncovered = rings::difference(&whole.plan, parts.iter().map(|part| &part.plan));
    let covered_share = 1.0 - uncovered.iter().map(Polygon::area_m2).sum::<f64>() / whole.plan.area_m2();
    let lowest = |height_m: fn(&Solid) -> f64| parts.iter().map(height_m).fold(f64::INFINITY, f64::min);
    let flattened = |solid: &Solid, height_m: f64| {
        let roof = Roof { shape: RoofShape::Flat, height_m: 0.0, ..solid.roof };
        Solid { height_m, roof, ..solid.clone() }
    };
    if covered_share >= FILLED_SHARE {
        // Where only the roofs were mapped as parts, the outline holds them up. Steps beneath it do not.
        let above = parts.iter().filter(|part| part.height_m > whole.min_height_m + 0.1);
        let underside_m = above.map(|part| part.min_height_m).reduce(f64::min).unwrap_or(whole.height_m);
        return Vec::from_iter((underside_m > whole.min_height_m + 0.5).then(|| flattened(&whole, underside_m)));
    }
    // An outline's height is that of its tallest part, which says little about the gaps between many parts.
    let lowest_top_m = lowest(|part| part.height_m);
    if covered_share > 0.5 && lowest_top_m < whole.height_m && lowest_top_m > whole.min_height_m {
        whole = flattened(&whole, lowest_top_m);
    }
    let buried = |part: &&Solid| part.height_m < whole.height_m && part.min_height_m <= whole.min_height_m;
    let left_out = Vec::from_iter(parts.iter().filter(buried).chain(on_piers(parts, whole.min_height_m)));
    if left_out.is_empty() {
        return vec![whole];
    }
    let pieces = rings::difference(&whole.plan, left_out.into_iter().map(|part| &part.plan));
    pieces.into_iter().filter(|plan| width_m(plan) > 0.3).map(|plan| Solid { plan, ..whole.clone() }).collect()
}

/// The raised parts that rest on two others or more, as a gate's lintel does. The space between those is open.
fn on_piers(parts: &[Solid], base_m: f64) -> impl Iterator<Item = &Solid> {
    let piers = parts.iter().enumerate().filter(|(_, part)| part.min_height_m <= base_m);
    let piers = boxes(piers.map(|(index, part)| (index, &part.plan)));
    parts.iter().filter(move |lintel| {
        let holds = |pier: &&Solid| {
            (pier.height_m - lintel.min_height_m).abs() < 0.5 && lintel.plan.contains(pier.plan.interior_point())
        };
        let near = piers.locate_in_envelope_intersecting(envelope(&lintel.plan)).map(|found| &parts[found.data]);
        lintel.min_height_m > base_m && near.filter(holds).nth(1).is_some()
    })
}
