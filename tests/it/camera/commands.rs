//! `render`, `fly`, `drive`, `schema` and `completions`, as processes.

use std::fs;
use std::process::Output;

use serde_json::{Value, json};

use super::site::*;

const ORBIT: &str = "fps = 5\n[[step]]\nseconds = 1\norbit = { degrees = 50 }\nsky = { hour = 17, weather = 0.4 }";

fn town() -> Site {
    let site = Site::flat(&[Block([-20.0, -20.0], [20.0, 20.0], [0.0, 30.0])]);
    site.scene(&format!("look_at = {}\ndistance_m = 150\n[output]\nsize = '96x64'", place(0.0, 0.0)));
    site.write("orbit.toml", ORBIT);
    site
}

fn run(site: &Site, arguments: &str, stdin: &str) -> Output {
    let mut command = assert_cmd::Command::new(env!("CARGO_BIN_EXE_facett"));
    command.current_dir(site.folder.path()).args(arguments.split(' ')).write_stdin(stdin).output().unwrap()
}

#[track_caller]
fn succeeds(site: &Site, arguments: &str) -> Vec<u8> {
    let output = run(site, arguments, "");
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    output.stdout
}

fn read(site: &Site, name: &str) -> Vec<u8> {
    fs::read(site.folder.path().join(name)).unwrap()
}

fn lines(bytes: &[u8]) -> Vec<Value> {
    std::str::from_utf8(bytes).unwrap().lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

fn pixels(png: &[u8]) -> Vec<u8> {
    let mut reader = png::Decoder::new(std::io::Cursor::new(png)).read_info().unwrap();
    let mut rgb = vec![0; reader.output_buffer_size().unwrap()];
    reader.next_frame(&mut rgb).unwrap();
    rgb
}

#[test]
fn render_writes_a_picture_and_its_pose_under_the_inputs_name() {
    let site = town();
    for (arguments, stem, width) in
        [("scene.toml", "scene", 96), ("town.geojson --size 50x40", "town", 50), ("--size 64x36", "demo", 64)]
    {
        let report = &lines(&succeeds(&site, &format!("render {arguments} --json")))[0];
        let pose: Value = serde_json::from_slice(&read(&site, &format!("{stem}.json"))).unwrap();
        assert!(pose["camera"]["width"] == width && pose["map"]["buildings"].as_u64() > Some(0), "{pose}");
        assert!(report.to_string().contains(&pose.to_string()));
        assert_eq!(
            pixels(&read(&site, &format!("{stem}.png"))).len() as u64,
            3 * width * pose["camera"]["height"].as_u64().unwrap()
        );
    }
}

#[test]
fn a_refused_command_exits_2_and_leaves_every_file_alone() {
    let site = town();
    site.write("notes.json", "mine");
    site.write("town.json", &String::from_utf8(read(&site, "town.geojson")).unwrap());
    site.write(
        "bad.toml",
        "[[step]]\nseconds = 1\n[[step]]\nseconds = 1\nsky = { date = 2026-03-29, hour = 2.5, zone = 'CET' }",
    );
    let listing = || {
        let entries = fs::read_dir(site.folder.path()).unwrap().map(|entry| entry.unwrap().path());
        entries.map(|path| (fs::read(&path).ok(), path)).collect::<std::collections::BTreeSet<_>>()
    };
    let before = listing();
    for (arguments, cause) in [
        ("render scene.toml -o notes.png", "did not write"),
        ("render town.json", "an input"),
        ("render scene.toml -o a.jpg", "unknown kind"),
        ("render missing.toml", "missing.toml"),
        ("render missing.osm.pbf", "missing.osm.pbf"),
        ("render scene.toml town.geojson", "scene.toml"),
        ("fly scene.toml --script bad.toml", "bad.toml:5"),
        ("fly scene.toml --script orbit.toml --frames 6..9", "6"),
        ("fly scene.toml --script orbit.toml -o a.avi", "unknown kind"),
    ] {
        let output = run(&site, arguments, "");
        let stderr = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.code() == Some(2) && stderr.contains(cause), "{arguments}: {stderr}");
        assert!(listing() == before, "{arguments}");
    }
}

#[test]
fn a_frame_is_the_same_alone_in_sequence_on_stdout_replayed_and_at_any_thread_count() {
    let site = town();
    let fly = |options: &str| succeeds(&site, &format!("fly scene.toml --script orbit.toml {options}"));
    let frame = |folder: &str, frame: u32| read(&site, &format!("{folder}/frame_{frame:07}.png"));
    fly("--threads 1");
    fly("-o again --threads 7 --cache-mb 1");
    fly("-o alone --frames 4..5");
    succeeds(&site, "fly scene.toml --script frames/poses.jsonl -o replay");
    let log = read(&site, "frames/poses.jsonl");
    assert!(log == read(&site, "again/poses.jsonl") && lines(&log).len() == 6);
    assert_eq!(lines(&read(&site, "alone/poses.0000004-0000005.jsonl")), lines(&log)[4..5]);
    assert!(frame("alone", 4) == frame("frames", 4) && frame("frames", 4) != frame("frames", 3));
    assert!(
        (0..6).all(|index| ["again", "replay"].iter().all(|folder| frame(folder, index) == frame("frames", index)))
    );
    assert!(fly("-o -") == (0..6).flat_map(|index| pixels(&frame("frames", index))).collect::<Vec<_>>());

    fly("-o poses --no-images");
    let mut expected = lines(&log);
    expected.iter_mut().for_each(|pose| drop(pose.as_object_mut().unwrap().remove("map")));
    assert_eq!(lines(&read(&site, "poses/poses.jsonl")), expected);
    assert!(!site.folder.path().join("poses/frame_0000000.png").exists());
}

#[test]
fn each_listed_view_changes_the_scene_and_not_the_view_before() {
    let site = town();
    site.write("views.jsonl", "{\"bearing_deg\": 90, \"sky\": {\"hour\": 8}}\r\n\r\n{\"distance_m\": \"300\"}\r\n");
    succeeds(&site, "fly scene.toml --script views.jsonl --no-images");
    let summary = |pose: &Value| json!([pose["frame"], pose["bearing_deg"], pose["orbit"]["distance_m"], pose["hour"]]);
    let poses = lines(&read(&site, "frames/poses.jsonl"));
    assert_eq!(
        poses.iter().map(summary).collect::<Vec<_>>(),
        [json!([0, 90.0, 150.0, 8.0]), json!([1, 0.0, 300.0, 15.0])]
    );
}

#[test]
fn drive_answers_each_line_and_a_bad_one_changes_nothing() {
    let site = town();
    let turn = r#""seconds": 1, "orbit": {"degrees": 50}, "sky": {"hour": 17, "weather": 0.4}"#;
    let bad = [
        "walk".into(),
        r#"{"seconds": 1, "wlak": {}}"#.into(),
        format!(r#"{{{turn}, "pick": [96, 0]}}"#),
        format!(r#"{{{turn}, "capture": "scene.toml"}}"#),
        format!(r#"{{{turn}, "capture": "scene.toml/a.png"}}"#),
    ];
    let input =
        format!("{}\n{{{turn}, \"capture\": \"a.png\", \"pick\": [48, 28]}}\n{{\"pick\": [0, 0]}}", bad.join("\n"));
    let output = run(&site, "drive scene.toml", &input);
    let answers = lines(&output.stdout);
    assert!(
        output.status.success() && answers.len() == 7 && answers[..5].iter().all(|answer| answer["error"].is_string())
    );
    assert!(answers[1]["error"].as_str().unwrap().starts_with("stdin:2: unknown key `wlak`"));
    assert_eq!((&answers[5]["pick"]["source"], &answers[5]["pick"]["name"]), (&json!("way/0"), &json!("Block 0")));
    assert_eq!((&answers[6]["time_s"], &answers[6]["lon"]), (&json!(1.0), &answers[5]["lon"]));
    succeeds(&site, "fly scene.toml --script orbit.toml --frames 5..6");
    assert!(read(&site, "a.png") == read(&site, "frames/frame_0000005.png"));
}

#[test]
fn drive_answers_before_its_input_ends() {
    use std::io::{BufRead, BufReader, Write};
    use std::process::{Command, Stdio};
    let site = town();
    let mut command = Command::new(env!("CARGO_BIN_EXE_facett"));
    command.args(["drive", "scene.toml"]).current_dir(site.folder.path()).stdin(Stdio::piped()).stdout(Stdio::piped());
    let mut child = command.spawn().unwrap();
    let mut answers = BufReader::new(child.stdout.take().unwrap()).lines();
    for time_s in [1.0, 2.0] {
        writeln!(child.stdin.as_mut().unwrap(), r#"{{"seconds": 1}}"#).unwrap();
        assert_eq!(lines(answers.next().unwrap().unwrap().as_bytes())[0]["time_s"], time_s);
    }
    assert!(child.wait().unwrap().success());
}

#[test]
fn the_credit_is_drawn_in_the_corner_unless_it_is_turned_off_and_is_always_in_the_metadata() {
    let site = town();
    let nodes = [(1, 0.0, 0.0), (2, 20.0, 0.0), (3, 20.0, 20.0)].map(|(id, x, y)| {
        let [lon, lat] = lonlat(x, y);
        format!("<node id='{id}' lon='{lon}' lat='{lat}'/>")
    });
    let way = "<way id='1'><nd ref='1'/><nd ref='2'/><nd ref='3'/><nd ref='1'/><tag k='building' v='yes'/></way>";
    site.write("a.osm", &format!("<osm version='0.6'>{}{way}</osm>", nodes.concat()));
    let [with, without] = [true, false].map(|shown| {
        succeeds(&site, &format!("render a.osm --size 320x180 --set output.attribution={shown}"));
        let png = read(&site, "a.png");
        assert!(String::from_utf8_lossy(&png).contains("© OpenStreetMap contributors"));
        pixels(&png)
    });
    let changed: Vec<_> = (0..320 * 180).filter(|pixel| with[3 * pixel..][..3] != without[3 * pixel..][..3]).collect();
    assert!(changed.len() > 1000 && changed.iter().all(|pixel| pixel % 320 > 160 && pixel / 320 > 160));
}

#[test]
#[ignore = "needs GDAL"]
fn gdal_places_a_plan_view_on_its_footprints() {
    let site = town();
    succeeds(&site, "render scene.toml --set camera.ortho_height_m=64 --size 256x128");
    for (x, y, pixel) in [(0.25, 0.25, "(128P,63L)"), (20.25, -20.25, "(168P,104L)"), (-59.75, 30.25, "(8P,3L)")] {
        let mut command = std::process::Command::new("gdallocationinfo");
        command
            .current_dir(site.folder.path())
            .args(["-wgs84", "scene.png"])
            .args(lonlat(x, y).map(|deg| deg.to_string()));
        let report = String::from_utf8(command.output().unwrap().stdout).unwrap();
        assert!(report.contains(pixel), "{report}");
    }
    succeeds(&site, "render scene.toml");
    assert!(!site.folder.path().join("scene.pgw").exists());
}

#[test]
fn schemas_and_completions_know_the_keys_and_the_commands() {
    let site = Site::flat(&[]);
    for (arguments, word) in
        [("schema scene", "ortho_height_m"), ("schema script", "behind_m"), ("completions bash", "--no-images")]
    {
        assert!(String::from_utf8(succeeds(&site, arguments)).unwrap().contains(word));
    }
    assert_eq!(lines(&succeeds(&site, "schema scene --json"))[0]["additionalProperties"], false);
}
