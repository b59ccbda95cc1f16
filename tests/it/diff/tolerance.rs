//! What the `gpu` tolerance lets through and what it catches, on the demo town at the size of a golden.

use std::collections::BTreeSet;

use facett::diff::{Outcome, Tolerance};
use facett::{Class, Pick, Picture, Scene, Step, Viewer};

fn viewer(overrides: &[String]) -> Viewer {
    Viewer::new(&Scene::open(&[], &[overrides, &["output.size=320x180".into()]].concat()).unwrap()).unwrap()
}

fn passes(expected: &Picture, actual: Picture) -> bool {
    Outcome::of_images("", expected.clone().into(), actual.into(), Tolerance::Gpu).same
}

/// The picture with every channel of each pixel moved by so many levels.
fn moved(picture: &Picture, levels: impl Fn(i32, i32) -> i8) -> Picture {
    let rgb =
        picture.rgb.iter().zip(0..).map(|(value, at)| value.saturating_add_signed(levels(at / 3 % 320, at / 3 / 320)));
    Picture { rgb: rgb.collect(), ..picture.clone() }
}

#[test]
fn scattered_pixels_and_last_bits_pass_and_nothing_compact_or_systematic_does() {
    let town = viewer(&[]).render().unwrap();
    let scatter = |x: i32, y: i32| {
        let hash = blake3::hash(&(y * 320 + x).to_le_bytes());
        u16::from_le_bytes([hash.as_bytes()[0], hash.as_bytes()[1]]) % 1000
    };
    assert!(passes(&town, moved(&town, |x, y| if scatter(x, y) < 3 { 60 } else { 0 })));
    assert!(passes(&town, moved(&town, |x, y| [1, -1].get(scatter(x, y) as usize / 25).copied().unwrap_or(0))));
    for darker in [1, 4, 20] {
        assert!(!passes(&town, moved(&town, |_, _| -darker)));
        assert!(!passes(&town, moved(&town, |x, _| if x < 160 { -darker } else { darker })));
    }
    for start in 100..108 {
        let is_on_seam = |x: i32, y: i32| (start..start + 16).contains(&x) && y == x - 10;
        assert!(!passes(&town, moved(&town, |x, y| if is_on_seam(x, y) { -4 } else { 0 })));
    }
}

#[test]
fn a_degree_of_sun_a_house_and_a_pixel_of_camera_are_caught() {
    let mut original = viewer(&[]);
    let town = original.render().unwrap();
    // The sun moves a degree in four minutes.
    assert!(!passes(&town, viewer(&[format!("sky.hour={}", original.pose().hour + 4.0 / 60.0)]).render().unwrap()));

    // The buildings under a coarse grid of pixels, which are those large enough to see.
    let pick = |at: u32| original.pick(at % 8 * 40 + 20, at / 8 * 10 + 80).unwrap();
    let is_building = |pick: &Pick| pick.class == Class::Building;
    let houses: BTreeSet<String> =
        (0..48).filter_map(pick).filter(is_building).filter_map(|pick| pick.source).collect();
    assert!(houses.len() >= 3);
    for source in houses {
        let hidden = format!("city.edit=[{{source=['{source}'], hide=true}}]");
        assert!(!passes(&town, viewer(&[hidden]).render().unwrap()), "{source}");
    }

    let turn_deg = (1.0 / original.pose().camera.fx).to_degrees();
    original
        .step(&Step::from_json(&format!(r#"{{"seconds": 1, "fly": {{"turn_dps": {turn_deg}}}}}"#)).unwrap())
        .unwrap();
    assert!(!passes(&town, original.render().unwrap()));
}
