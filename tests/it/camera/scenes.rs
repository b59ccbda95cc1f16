//! Scene and script files: what they resolve to, and what their errors say.

use facett::{Quality, Scene, Script, Size, Viewer};

use super::site::*;

const PLACE: &str = "{ lon = 7.5, lat = 43.5 }";

#[track_caller]
fn assert_says(error: &facett::Error, words: &[&str]) {
    assert!(words.iter().all(|word| error.to_string().contains(word)), "{error}");
}

#[test]
fn a_fault_in_a_scene_is_located_and_explained() {
    for (text, words) in [
        ("[camera]\npich_deg = 3", &["scene:2:1", "did you mean `pitch_deg`"][..]),
        ("[skye]", &["scene:1:2", "did you mean `sky`"]),
        ("[sky]\n\nhour = nan", &["scene:3:8", "an hour"]),
        ("[sky]\nhour = '19:75'", &["scene:2:8"]),
        ("[sky]\nweather = 'clowdy'", &["scene:2:11", "did you mean `cloudy`"]),
        ("[sky]\ndate = 2026-06-21T19:30:00", &["scene:2:8", "`hour`"]),
        ("[sky]\nzone = 'Europe/Monako'", &["scene:2:8", "unknown zone"]),
        ("[camera]\nlook_at = { lon = 35, lat = 139 }", &["scene:2:11", "swapped"]),
        ("[camera]\nlook_at = [7, 43]", &["scene:2:11", "expected a place such as { lon"]),
        ("[camera]\nlook_at = { lon = 7 }", &["scene:2:11", "missing key `lat`"]),
        ("[camera]\nlook_at = { lon = 7, lat = 4, height_m = 1, altitude_m = 2 }", &["not both"]),
        (&format!("[camera]\nposition = {PLACE}\ndistance_m = 5"), &["scene:3:14", "cannot go with"]),
        (&format!("[camera]\nposition = {PLACE}\nlook_at = {PLACE}\npitch_deg = 5"), &["scene:4:13"]),
        ("[camera]\nfov_deg = 180", &["from 0.01 to 150"]),
        ("[output]\nsize = '100000x10'", &["scene:2:8", "limits"]),
        ("[output]\nsize = '0x10'", &["limits"]),
        ("[terrain]\ndem = ['.', 'nowhere.hgt']", &["scene:2:13", "nowhere.hgt"]),
        ("[terrain]\ndem = \"C:\\Users\\a.hgt\"", &["scene:2:", "backslash"]),
        ("[terrain]\ndem = \"data\\new.hgt\"", &["scene:2:7", "backslash"]),
        ("[terrain]\ncrs = 'EPSG:1'", &["scene:2:7"]),
        ("[city]\nbbox = [7, 44, 8, 43]", &["scene:2:8", "west, south, east, north"]),
        ("[[city.edit]]\nsource = 'way/1'\ncolor = 'rouge'", &["scene:3:9", "colour"]),
        ("[[step]]\nseconds = 1", &["a script, not a scene"]),
        (&format!("a = {}", "[".repeat(100_000)), &["not valid TOML"]),
    ] {
        assert_says(&Scene::from_toml(text).unwrap_err(), words);
    }
}

#[test]
fn a_fault_in_a_script_is_located_and_explained() {
    let site = Site::flat(&[]);
    site.write("empty.gpx", "<gpx><trk><trkseg/></trk></gpx>");
    for (step, words) in [
        ("seconds = 1\nwalk = {}\nfly = {}", &["a.toml:3:8", "one action"][..]),
        ("seconds = -1", &["a.toml:2:11", "from 0"]),
        ("seconds = 1\nfly = { up_mps = nan }", &["a.toml:3:18"]),
        ("orbit = { degrees = 5 }", &["a.toml:1:1", "needs `seconds`"]),
        ("seconds = 1\ncut = {}", &["a.toml:2:11", "no time"]),
        ("seconds = 1\norbit = { degree = 5 }", &["a.toml:3:11", "did you mean `degrees`"]),
        ("follow = { gpx = 'empty.gpx' }", &["a.toml:2:18", "empty.gpx"]),
        ("seconds = 1\npath = []", &["a.toml:3:8"]),
        ("seconds = 5\npath = [{ at_s = 2 }, { at_s = 1 }]", &["a.toml:3:32", "must rise"]),
        ("seconds = 900000", &["limits"]),
    ] {
        assert_says(&Script::load(site.write("a.toml", &format!("[[step]]\n{step}"))).unwrap_err(), words);
    }
    assert_says(&Script::load(site.write("a.jsonl", "{}\n\n{\"fov\": 3}")).unwrap_err(), &["a.jsonl:3", "`fov_deg`"]);
    let line = r#"{"seconds": 1, "fly": {"up_mps": "n/a"}}"#;
    assert_says(&facett::Step::from_json(line).unwrap_err(), &["`fly.up_mps`: expected a number"]);
}

#[test]
fn what_needs_the_world_is_checked_before_the_first_frame() {
    let mut viewer = Site::flat(&[]).viewer(&format!("position = {PLACE}\n[sky]\nzone = 'Europe/Paris'"));
    for (keys, words) in [
        ("sky = { date = 2026-03-29, hour = 2.5 }", ["script:5:", "the clocks go forward"]),
        ("fly_to = { position = { lon = 43.5, lat = 7.5 } }", ["script:5:", "swapped"]),
    ] {
        let script = Script::from_toml(&format!("[[step]]\nseconds = 1\n[[step]]\nseconds = 1\n{keys}")).unwrap();
        assert_says(&viewer.play(&script, |_| panic!("a frame came first")).unwrap_err(), &words);
    }
}

#[test]
fn a_scene_as_people_save_it_gives_the_clean_files_pose() {
    let site = Site::flat(&[]);
    let pose = |name: &str, text: &str| Viewer::new(&Scene::load(site.write(name, text)).unwrap()).unwrap().pose();
    let clean =
        pose("a.toml", &format!("[camera]\nposition = {PLACE}\n[sky]\ndate = 2026-06-21\nhour = 19.5\nweather = 0.5"));
    for hour in ["'19:30'", "19:30:00", "'19.5'"] {
        let sky = format!("[sky]\r\ndate = '2026-06-21'\r\nhour = {hour}\r\nweather = 'Cloudy'\r\n");
        assert_eq!(
            pose(
                "vue d'été.TOML",
                &format!("\u{feff}[camera]\r\nposition = {{ lon = '7.5', lat = ' 43.5' }}\r\n{sky}")
            ),
            clean
        );
    }
}

#[test]
fn overrides_replace_keys_and_drop_those_that_conflict() {
    let site = Site::flat(&[]);
    let orbit = format!("look_at = {PLACE}\ndistance_m = 90\nbearing_deg = 5\nfov_deg = 30");
    let aimed = format!("look_at = {PLACE}\nposition = {{ lon = 7.4, lat = 43.5, height_m = 9 }}");
    let open = |camera: &str, overrides: &[&str]| {
        Scene::open(&[site.scene(camera)], &overrides.iter().map(ToString::to_string).collect::<Vec<_>>())
    };
    let scene = open(&orbit, &["output.size=16384x9216", "output.quality = high", "sky.hour=18:30", "sky.zone=+02:00"])
        .unwrap();
    assert_eq!(
        (scene.size, scene.quality, scene.sky.hour),
        (Size { width: 16384, height: 9216 }, Quality::High, Some(18.5))
    );
    let position = "camera.position={ lon = 7.4, lat = 43.4 }";
    for (camera, overrides, kept) in [
        (&orbit, &[position][..], [true, true, false, false, true]),
        (&orbit, &["camera.bearing_deg=9", position], [true, false, false, true, true]),
        (&orbit, &["camera.ortho_height_m=400"], [false, true, true, true, false]),
        (&aimed, &["camera.distance_m=50"], [false, true, true, false, false]),
        (&aimed, &["camera.position.altitude_m=50"], [true, true, false, false, false]),
    ] {
        let view = open(camera, overrides).unwrap().view;
        let numbers = [view.distance_m, view.bearing_deg, view.fov_deg].map(|number| number.is_some());
        assert_eq!(
            [view.position.is_some(), view.look_at.is_some(), numbers[0], numbers[1], numbers[2]],
            kept,
            "{overrides:?}"
        );
    }
    assert_eq!(open(&orbit, &["terrain.dem=src"]).unwrap().world.terrain.dem, [std::path::Path::new("src")]);
    assert_says(&open(&orbit, &["sky.hor=3"]).unwrap_err(), &["--set", "did you mean `hour`"]);
    assert_says(&open(&orbit, &["sky.hour"]).unwrap_err(), &["KEY=VALUE"]);
    assert_says(&open(&orbit, &[position, "camera.distance_m=5"]).unwrap_err(), &["cannot go with"]);
}

#[test]
fn bare_data_is_framed_on_the_thick_of_the_buildings_and_not_on_strays() {
    let house = |x: f64, y: f64| Block([x, y], [x + 20.0, y + 20.0], [0.0, 12.0]);
    let town = (0..100).map(|index| house(f64::from(index % 10) * 30.0, f64::from(index / 10) * 30.0));
    let site = Site::flat(&town.chain([house(-40_000.0, 9000.0), house(-41_000.0, 9000.0)]).collect::<Vec<_>>());
    let pose = Viewer::new(&Scene::open(&[site.folder.path().join("town.geojson")], &[]).unwrap()).unwrap().pose();
    let orbit = pose.orbit.unwrap();
    assert!(point(orbit.target.lon, orbit.target.lat, 0.0).distance(glam::dvec3(145.0, 145.0, 0.0)) < 5.0);
    assert!((200.0..500.0).contains(&orbit.distance_m), "{orbit:?}");
}

#[test]
fn a_bare_dem_is_framed_on_its_high_ground() {
    let peak = glam::dvec2(-15_000.0, 20_000.0);
    let site = Site::flat(&[]).with_ground(|at| 2000.0 - at.distance(peak) / 5.0);
    let pose = Viewer::new(&Scene::open(&[site.folder.path().join("N43E007.hgt")], &[]).unwrap()).unwrap().pose();
    let target = pose.orbit.unwrap().target;
    assert!(point(target.lon, target.lat, 0.0).truncate().distance(peak) < 1500.0 && !pose.collided, "{pose:?}");
}
