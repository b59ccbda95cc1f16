//! The demo town shows everything, and stands where its made-up ground suits it.

use facett::Scene;
use facett::city::{AreaKind, LineKind};
use facett::world::{Class, World};

use super::map::building;
use super::measure::{faces_are_true, is_closed, mesh_of};

#[test]
fn the_demo_has_every_roof_and_kind_of_ground_and_no_building_in_the_water() {
    let world = World::load(&Scene::demo().world, 1 << 28).unwrap();
    let city = world.city();
    let solids: Vec<_> = city.buildings.iter().flat_map(|building| &building.solids).collect();
    assert!(super::roofs::SHAPES.iter().all(|&shape| solids.iter().any(|solid| solid.roof.shape == shape)));
    assert!(solids.iter().map(|solid| mesh_of(solid, 0.0)).all(|mesh| is_closed(&mesh) && faces_are_true(&mesh)));
    for kind in [
        AreaKind::Lake,
        AreaKind::River,
        AreaKind::Pier,
        AreaKind::Park,
        AreaKind::Farmland,
        AreaKind::Forest,
        AreaKind::Sand,
    ] {
        assert!(city.areas.iter().any(|area| area.kind == kind), "{kind:?}");
    }
    for kind in [LineKind::MainRoad, LineKind::Crossing, LineKind::Rail, LineKind::TreeRow, LineKind::Pier] {
        assert!(city.lines.iter().any(|line| line.kind == kind), "{kind:?}");
    }
    assert!(city.lines.iter().any(|line| line.bridge) && city.coastlines.len() == 1);
    assert!(world.warnings().is_empty() && city.credits.is_empty());
    for corner in city.buildings.iter().map(|building| building.outline.outer[0]) {
        assert!(world.class_at(corner) != Class::Water && (0.0..90.0).contains(&world.ground_m(corner)), "{corner}");
    }
    for (source, name) in [("way/1", "St Brendan"), ("way/12", "Town Hall"), ("way/27", "Harbour Tower")] {
        assert_eq!(building(city, source).name.as_deref(), Some(name));
    }
}
