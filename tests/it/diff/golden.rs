//! Golden cases through their life: missing, stored, changed and left behind.

use std::fs;

use crate::batch::town;
use crate::support::*;

#[test]
fn a_case_fails_until_it_is_stored_and_again_when_it_changes() {
    let site = town();
    let (folder, scene) = (site.folder.path(), fs::read_to_string(site.folder.path().join("scene.toml")).unwrap());
    site.write("film.toml", &scene.replace("[camera]", "[camera]\nscript = 'orbit.toml'"));
    says(folder, "golden check .", 1, "scene.png: there is no golden: make it with `facett golden update .`");
    assert!(folder.join("golden-report/scene.actual.png").exists());
    let written =
        |expected: &[&str]| assert_eq!(report(folder, "golden update .", 0)["written"], serde_json::json!(expected));
    written(&["film.png", "film.poses.jsonl", "scene.png", "scene.json"]);
    says(folder, "golden check . --junit out.xml", 0, "all 4 match");
    assert!(contents(folder.join("golden-report")).is_empty());
    written(&[]);

    says(folder, "render scene.toml -o .own/scene.png", 0, "");
    says(folder, "fly film.toml -o .own/film", 0, "");
    for pair in ["scene.png .own/scene.png", "scene.json .own/scene.json", "film.png .own/film/frame_0000020.png"] {
        says(folder, &format!("diff {pair}"), 0, "same");
    }

    site.write("scene.toml", &format!("{scene}\n[sky]\nweather = 0.5"));
    let before = contents(folder);
    says(folder, "golden check .", 1, "scene.json: frame 0: cloudiness: expected 0.0, actual 0.5");
    assert_eq!(contents(folder), before);
    let kept: Vec<String> = contents(folder.join("golden-report")).into_keys().collect();
    assert_eq!(kept, ["index.html", "scene.actual.png", "scene.diff.png", "scene.expected.png"]);
    written(&["scene.png", "scene.json"]);

    fs::remove_file(folder.join("film.toml")).unwrap();
    says(folder, "golden check .", 1, "film.poses.jsonl: no scene makes this golden");
}

#[test]
fn update_refuses_options_that_change_pixels_and_files_that_are_not_its_own() {
    let site = town();
    for option in ["--backend gpu", "--size 8x8", "--quality draft", "--set sky.hour=9"] {
        says(&site.folder, &format!("golden update . {option}"), 2, "`golden update` takes no");
    }
    site.write("scene.json", "{\"mine\": true}");
    let before = contents(&site.folder);
    says(&site.folder, "golden update .", 2, "which it did not write");
    assert_eq!(contents(&site.folder), before);
    let empty = tempfile::tempdir().unwrap();
    says(empty.path(), "golden check .", 2, "there is no golden case");
}
