//! Colours and patterns of walls and roofs: from tags, toned to real materials, or by the building's character.

use super::guess::{Character, Region};
use crate::city::dice::Dice;
use crate::city::tags::{BuildingTags, Kind, Material};
use crate::city::{Color, Courses, Finish, Pattern, RoofShape};

const NORTHERN_RENDER: &[u32] =
    &[0xddd5c4, 0xe2ddd0, 0xd8c9a8, 0xcfc6b6, 0xd9bf92, 0xc9c7c0, 0xd4b49a, 0xe0d6b8, 0xbfc2b8, 0xc9a07c, 0xe4e0d8];
const SOUTHERN_RENDER: &[u32] =
    &[0xe6dcc6, 0xe8e2d4, 0xe3cfa6, 0xe0c09c, 0xdcb28e, 0xe7d8b4, 0xd9cdb8, 0xdeb9a2, 0xe9e4da, 0xd8b67c];
const BRICK: &[u32] = &[0x9c6650, 0xa87458, 0x8e5c4a, 0xb08a68, 0x96705c, 0xbfa27e, 0x84594a];
const STONE: &[u32] = &[0xcfc3aa, 0xc4b89f, 0xd6ccb8, 0xb8b0a0, 0xc9b896, 0xbdb4a8];
const CONCRETE: &[u32] = &[0xbdbbb4, 0xaaa9a4, 0xcac7be, 0xb6b1a6, 0xd2d0ca];
const WOOD: &[u32] = &[0x8a6c50, 0x76604c, 0x9a8468, 0x8c5444];
const GLASS: &[u32] = &[0x7d96a6, 0x6f8c94, 0x8aa0b0, 0x62798c, 0x86a09e, 0x94a2aa, 0x566a78];
const METAL: &[u32] = &[0x9aa0a4, 0x858d92, 0xb0b4b4, 0x747c82, 0xa6a8a2];
const COPPER: &[u32] = &[0x74a08e, 0x82a896];
const NORTHERN_TILE: &[u32] = &[0x965a46, 0x885242, 0xa0644c, 0x7e5244, 0x90604e, 0x72524a];
const SOUTHERN_TILE: &[u32] = &[0xac7054, 0xb47e60, 0xa06850, 0xb88a6c, 0xa8765c, 0x9a6652];
const SLATE: &[u32] = &[0x5c6066, 0x52565c, 0x6a6c6e, 0x625e5c];
const FELT: &[u32] = &[0x747472, 0x686a6c, 0x82807a, 0x7a746e];
const BALLAST: &[u32] = &[0x9c9a94, 0xaaa69c, 0x8e8e8c, 0xb8b6b0, 0xa49c90, 0xc4c2bc];

/// A pointed roof that reaches this high is a landmark, and so is a blank part that reaches the second.
const CROWN_M: f64 = 90.0;
const SPIRE_M: f64 = 330.0;

/// `dice` are the building's, so that its parts match.
pub fn wall(tags: &BuildingTags, character: &Character, plain: bool, mut dice: Dice) -> Finish {
    use Material::*;
    let tall = character.walls_m > 40.0;
    let usual: &[Material] = match (character.kind, character.region) {
        (Kind::Greenhouse, _) => &[Glass],
        (Kind::Church | Kind::Structure, Region::Southern) => &[Stone],
        (Kind::Church | Kind::Structure, _) => &[Stone, Stone, Brick],
        (Kind::Barn, _) => &[Wood, Wood, Stone],
        (Kind::Works, Region::Southern) => &[Concrete, Render],
        (Kind::Works | Kind::Canopy, _) => &[Concrete, Concrete, Metal, Render],
        (Kind::Shed, _) => &[Render, Concrete, Wood],
        (Kind::Office, _) if tall => &[Glass, Glass, Glass, Stone, Stone, Concrete],
        (Kind::Office, Region::American) => &[Stone, Stone, Stone, Brick, Concrete, Glass],
        (Kind::Office, _) => &[Stone, Stone, Render, Render, Concrete, Glass],
        (Kind::House, Region::American) => &[Brick, Render],
        (_, Region::American) if tall => &[Brick, Stone, Stone, Stone, Concrete, Glass],
        (_, Region::American) => &[Brick, Brick, Brick, Stone, Stone],
        (Kind::Civic, _) => &[Stone, Render, Brick],
        (_, Region::Northern) => &[Render, Render, Render, Render, Render, Render, Stone, Brick],
        (_, Region::Southern) => &[Render],
    };
    let usual = dice.pick(usual);
    // A tagged colour is a wall's unless it is a cold one, which only glass has.
    let usual = if usual == Glass && tags.wall_color.is_some_and(|[red, _, blue]| red > blue) { Stone } else { usual };
    let material = tags.wall_material.unwrap_or(usual);
    let pattern = match character.kind {
        _ if plain && material == Glass => Pattern::Lantern,
        Kind::Structure if tags.is_plant => Pattern::Plain,
        Kind::Structure => Pattern::Monument,
        Kind::Barn => Pattern::Unlit,
        _ if plain && (character.kind == Kind::Church || tags.height_m.is_some_and(|top_m| top_m > SPIRE_M)) => {
            Pattern::Monument
        }
        _ if plain || matches!(material, Gold | Copper) => Pattern::Plain,
        _ if material == Glass => Pattern::Glass,
        Kind::Shed | Kind::Canopy => Pattern::Plain,
        Kind::Works | Kind::Church | Kind::Greenhouse => Pattern::Hall,
        Kind::Office | Kind::Civic => Pattern::Office,
        Kind::House => Pattern::House,
        Kind::Flats | Kind::Shop | Kind::Unknown => Pattern::Flats,
    };
    // Mappers write `grey` for concrete and stone, which are far lighter.
    let tagged =
        tags.wall_color.map(|color| if color == [128; 3] && tags.exported.is_none() { rgb(0xb4b2ac) } else { color });
    let courses = match material {
        Brick => Courses::Bricks,
        Stone | Concrete => Courses::Blocks,
        Wood => Courses::Boards,
        _ => Courses::None,
    };
    Finish { color: color(tags, tagged, material, character.region, dice), pattern, courses }
}

pub fn roof(tags: &BuildingTags, character: &Character, shape: RoofShape, mut dice: Dice) -> Finish {
    use Material::*;
    dice.roll();
    let usual: &[Material] = match (shape, character.kind, character.region) {
        (_, Kind::Greenhouse, _) => &[Glass],
        (RoofShape::Flat, _, Region::Southern) => &[Concrete, Concrete, Concrete, Concrete, Felt],
        (RoofShape::Flat, ..) => &[Concrete, Concrete, Felt],
        (RoofShape::Dome, ..) if tags.height_m.is_some_and(|top_m| top_m > 2.0 * CROWN_M) => &[Metal],
        (RoofShape::Dome | RoofShape::Onion | RoofShape::Cone, ..) => &[Copper, Copper, Metal],
        (RoofShape::Round | RoofShape::Skillion, ..) | (_, Kind::Works | Kind::Canopy | Kind::Office, _) => &[Metal],
        _ if character.walls_m > 40.0 => &[Metal, Copper],
        (RoofShape::Mansard, ..) => &[Slate, Slate, Tile],
        (_, Kind::Church | Kind::Structure, Region::Northern) => &[Copper, Slate, Tile],
        (.., Region::Northern) => &[Tile, Tile, Slate],
        (.., Region::Southern) => &[Tile],
        (.., Region::American) => &[Slate, Felt],
    };
    let material = tags.roof_material.unwrap_or(dice.pick(usual));
    let is_pointed = matches!(shape, RoofShape::Pyramidal | RoofShape::Cone | RoofShape::Dome | RoofShape::Onion);
    let pattern = match material {
        Glass => Pattern::Lantern,
        Gold => Pattern::Monument,
        _ if is_pointed && tags.height_m.is_some_and(|top_m| top_m > CROWN_M) => Pattern::Monument,
        Plants => Pattern::Plain,
        Metal | Copper => Pattern::Metal,
        _ if shape == RoofShape::Flat => Pattern::Gravel,
        Tile | Slate | Wood | Felt => Pattern::Tiles,
        _ => Pattern::Plain,
    };
    let color = match material {
        Concrete if tags.roof_color.is_none() => shade(dice.pick(BALLAST), dice),
        _ => color(tags, tags.roof_color, material, character.region, dice),
    };
    Finish { color, pattern, courses: Courses::None }
}

fn color(tags: &BuildingTags, tagged: Option<Color>, material: Material, region: Region, mut dice: Dice) -> Color {
    if let Some(color) = tagged {
        return if tags.exported.is_some() { color } else { toned(color) };
    }
    let southern = region == Region::Southern;
    let choices = match material {
        Material::Render if southern => SOUTHERN_RENDER,
        Material::Render => NORTHERN_RENDER,
        Material::Brick => BRICK,
        Material::Stone => STONE,
        Material::Concrete => CONCRETE,
        Material::Wood => WOOD,
        Material::Glass => GLASS,
        Material::Metal => METAL,
        Material::Copper => COPPER,
        Material::Gold => &[0xd4aa4c],
        Material::Tile if southern => SOUTHERN_TILE,
        Material::Tile => NORTHERN_TILE,
        Material::Slate => SLATE,
        Material::Felt => FELT,
        Material::Plants => &[0x748452],
    };
    shade(dice.pick(choices), dice)
}

/// A little lighter or darker, as weather leaves it.
fn shade(hex: u32, mut dice: Dice) -> Color {
    let gain = dice.between(0.94, 1.04);
    rgb(hex).map(|channel| (f64::from(channel) * gain) as u8)
}

fn rgb(hex: u32) -> Color {
    let [_, red, green, blue] = hex.to_be_bytes();
    [red, green, blue]
}

/// Mappers write `red` for brick and `white` for render. Colours that a building could have are kept.
fn toned(color: Color) -> Color {
    const NATURAL_CHROMA: f64 = 56.0;
    match color {
        [255, 0, 0] => return rgb(0x9a5a48),
        [165, 42, 42] => return rgb(0x86644e),
        [255, 255, 0] => return rgb(0xe0c88a),
        [0, 128, 0] | [0, 255, 0] => return rgb(0x6e9682),
        [0, 0, 255] => return rgb(0x6884a4),
        [255, 215, 0] => return rgb(0xd4aa4c),
        [255, 255, 255] => return rgb(0xe4e1d9),
        _ => {}
    }
    let [red, green, blue] = color.map(f64::from);
    let luma = 0.3 * red + 0.59 * green + 0.11 * blue;
    let chroma = red.max(green).max(blue) - red.min(green).min(blue);
    let kept = if chroma > NATURAL_CHROMA { (NATURAL_CHROMA + (chroma - NATURAL_CHROMA) * 0.25) / chroma } else { 1.0 };
    // Soot is not black, nor whitewash white.
    let level = luma.min(222.0).max(62.0 + luma * 0.35);
    [red, green, blue].map(|channel| (level + (channel - luma) * kept).round() as u8)
}
