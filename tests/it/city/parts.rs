//! Parts, their outlines, and copies of one footprint.

use std::assert_matches;

use facett::city::Pattern;

use super::map::*;

/// Each solid of the one building: its source, area, bottom and top, in whole metres.
fn solids(outline_tags: &str, parts: &[(&str, Ring)]) -> Vec<(String, [f64; 3])> {
    let map = Map::default().area(outline_tags, &rectangle(0.0, 0.0, 20.0, 10.0));
    let city = parts.iter().fold(map, |map, (tags, ring)| map.area(&format!("building:part=yes|{tags}"), ring)).city();
    assert_eq!(city.buildings.len(), 1);
    let solids = city.buildings[0].solids.iter();
    solids
        .map(|solid| (solid.source.clone(), [solid.plan.area_m2(), solid.min_height_m, solid.height_m].map(f64::round)))
        .collect()
}

fn way(id: u32, area_m2: f64, min_height_m: f64, height_m: f64) -> (String, [f64; 3]) {
    (format!("way/{id}"), [area_m2, min_height_m, height_m])
}

#[test]
fn parts_replace_an_outline_that_they_fill() {
    let halves = [("height=40", rectangle(0.0, 0.0, 10.0, 10.0)), ("height=10", rectangle(10.0, 0.0, 20.0, 10.0))];
    assert_eq!(solids("building=yes|height=40", &halves), [way(2, 100.0, 0.0, 40.0), way(3, 100.0, 0.0, 10.0)]);
    let arch = [("", halves[0].1.clone()), ("min_height=6", halves[1].1.clone())];
    assert_eq!(solids("building=yes|height=20", &arch), [way(2, 100.0, 0.0, 20.0), way(3, 100.0, 6.0, 20.0)]);
}

#[test]
fn a_raised_outline_is_the_pedestal_between_its_steps_and_its_column() {
    let steps = ("height=2", rectangle(0.0, 0.0, 20.0, 10.0));
    let column = ("min_height=9|height=50", rectangle(8.0, 3.0, 12.0, 7.0));
    assert_eq!(
        solids("building=yes|min_height=2|height=9", &[steps, column]),
        [way(1, 200.0, 2.0, 9.0), way(2, 200.0, 0.0, 2.0), way(3, 16.0, 9.0, 50.0)]
    );
}

#[test]
fn the_rest_of_an_outline_is_drawn_round_small_parts() {
    let corner = rectangle(0.0, 0.0, 4.0, 5.0);
    assert_eq!(
        solids("building=yes|height=12", &[("height=30", corner.clone())]),
        [way(1, 200.0, 0.0, 12.0), way(2, 20.0, 0.0, 30.0)]
    );
    assert_eq!(
        solids("building=yes|height=12", &[("height=3", corner)]),
        [way(1, 180.0, 0.0, 12.0), way(2, 20.0, 0.0, 3.0)]
    );
}

#[test]
fn the_space_under_a_lintel_is_open_where_its_piers_are_mapped() {
    let lintel = ("min_height=15|height=21", rectangle(0.0, 0.0, 12.0, 10.0));
    let [west, east] = [0.0, 10.0].map(|x_m| ("height=15", rectangle(x_m, 0.0, x_m + 2.0, 10.0)));
    let gate = solids("building=yes|height=12", &[lintel.clone(), west.clone(), east]);
    assert_eq!(gate[0], way(1, 80.0, 0.0, 12.0));
    // One pier could not hold it up, so the rest of the building does.
    assert_eq!(solids("building=yes|height=15", &[lintel, west])[0], way(1, 200.0, 0.0, 15.0));
}

#[test]
fn a_part_with_no_height_does_not_take_that_of_a_spire() {
    let [body, wing] = [("height=240", rectangle(0.0, 0.0, 10.0, 10.0)), ("", rectangle(10.0, 0.0, 20.0, 10.0))];
    let spire = ("height=366", rectangle(4.0, 4.0, 6.0, 6.0));
    let tower = "building=yes|height=366";
    assert_eq!(solids(tower, &[wing.clone(), body.clone(), spire])[0], way(2, 100.0, 0.0, 240.0));
    assert_eq!(solids(tower, &[wing, body])[0], way(2, 100.0, 0.0, 366.0));
}

#[test]
fn a_broad_outline_round_a_skyscrapers_parts_is_no_hall() {
    let plan = rectangle(0.0, 0.0, 80.0, 80.0);
    let city = Map::default()
        .area("building=yes", &plan)
        .area("building:part=yes|height=220|building:material=metal", &plan)
        .city();
    assert_eq!(city.buildings[0].solids[0].wall.pattern, Pattern::Office);
}

#[test]
fn a_station_on_a_higher_layer_is_guessed_tall_enough_for_its_tracks() {
    let plan = rectangle(0.0, 0.0, 160.0, 70.0);
    let city = Map::default().area("building=train_station|layer=2", &plan).city();
    // Tracks one layer higher still run at 17.4 m.
    assert!(city.buildings[0].solids[0].height_m > 20.0);
}

#[test]
fn an_outline_holds_up_parts_that_are_all_raised() {
    let dome = [("min_height=9|height=15|roof:shape=dome", rectangle(0.0, 0.0, 20.0, 10.0))];
    assert_eq!(solids("building=yes|height=15", &dome), [way(1, 200.0, 0.0, 9.0), way(2, 200.0, 9.0, 15.0)]);
}

#[test]
fn stacked_parts_with_no_outline_share_a_base() {
    let plan = rectangle(0.0, 0.0, 20.0, 10.0);
    let upper = [("min_height=5|height=9", plan), ("min_height=9|height=12", rectangle(2.0, 2.0, 6.0, 7.0))];
    assert_eq!(
        solids("building:part=yes|height=5", &upper),
        [way(1, 200.0, 0.0, 5.0), way(2, 200.0, 5.0, 9.0), way(3, 20.0, 9.0, 12.0)]
    );
}

#[test]
fn a_part_belongs_to_the_outline_that_contains_it_not_one_that_surrounds_it() {
    let city = village()
        .area("building=yes", &rectangle(45.0, 15.0, 55.0, 25.0))
        .area("building:part=yes|height=50", &rectangle(46.0, 16.0, 49.0, 19.0))
        .city();
    assert_eq!([building(&city, "way/8").solids.len(), building(&city, "relation/1").solids.len()], [2, 1]);
}

#[test]
fn only_the_last_copy_of_a_footprint_is_drawn() {
    let ring = rectangle(0.0, 0.0, 20.0, 10.0);
    let turned = [ring[2], ring[1], ring[0], ring[3]];
    let city = Map::default().area("building=yes|height=9", &ring).area("building=yes|height=14", &turned).city();
    assert_matches!(&city.buildings[..], [only] if only.source == "way/2" && only.solids[0].height_m == 14.0);
}

#[test]
fn a_towers_strips_of_glass_have_panes_and_its_piers_do_not() {
    let map = Map::default()
        .area("building=office|height=90", &rectangle(0.0, 0.0, 20.0, 10.0))
        .area("building:part=yes|height=90|building:material=glass", &rectangle(1.0, 0.0, 4.0, 1.0))
        .area("building:part=yes|height=90|building:material=brick", &rectangle(4.0, 0.0, 6.0, 1.0));
    let patterns = Vec::from_iter(map.city().buildings[0].solids.iter().map(|solid| solid.wall.pattern));
    assert_eq!(patterns[patterns.len() - 2..], [Pattern::Glass, Pattern::Plain]);
}
