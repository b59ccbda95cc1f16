//! Folders of frames, and several scenes in one command.

use std::fs;
use std::path::Path;
use std::process::Stdio;
use std::time::{Duration, Instant};

use super::{FLY, town};
use crate::support::*;

/// Replaces the logs of a run's parts with the whole log.
fn join_logs(folder: &Path) {
    let mut whole = Vec::new();
    for name in contents(folder).into_keys().filter(|name| name.starts_with("poses.")) {
        whole.extend(fs::read(folder.join(&name)).unwrap());
        fs::remove_file(folder.join(name)).unwrap();
    }
    fs::write(folder.join("poses.jsonl"), whole).unwrap();
}

#[test]
fn shards_that_run_at_once_join_to_the_single_run() {
    let (site, fly) = (town(), format!("{FLY} --passes id,depth --transforms --quiet"));
    says(&site.folder, &format!("{fly} -o whole"), 0, "");
    for parts in [3, 25] {
        let start = |part| {
            facett(&site.folder, &format!("{fly} -o {parts} --shard {part}/{parts} --threads 1")).spawn().unwrap()
        };
        let shards: Vec<_> = (0..parts).map(start).collect();
        assert!(shards.into_iter().all(|mut shard| shard.wait().unwrap().success()));
        let folder = site.folder.path().join(parts.to_string());
        join_logs(&folder);
        assert_eq!(contents(folder), contents(site.folder.path().join("whole")));
    }
}

#[test]
fn a_run_killed_at_twenty_moments_and_resumed_equals_an_unbroken_one() {
    let (site, fly) = (town(), format!("{FLY} --passes normal,depth"));
    site.write("orbit.toml", "[[step]]\nseconds = 4\norbit = { degrees = 50 }");
    says(&site.folder, &format!("{fly} -o whole"), 0, "121 frames");
    let folder = site.folder.path().join("broken");
    for round in 0..20_u64 {
        let mut run = facett(&site.folder, &format!("{fly} -o broken --resume")).stdout(Stdio::null()).spawn().unwrap();
        let (frame, since) = (folder.join(format!("frame_{:07}.png", round * 5)), Instant::now());
        while !frame.exists() {
            assert!(since.elapsed() < Duration::from_secs(120));
            std::thread::sleep(Duration::from_micros(500));
        }
        std::thread::sleep(Duration::from_micros(round * 7919 % 3000));
        run.kill().and_then(|()| run.wait()).unwrap();
    }
    assert!(report(&site.folder, &format!("{fly} -o broken --resume"), 0)["kept"].as_u64() >= Some(95));
    assert_eq!(contents(&folder), contents(site.folder.path().join("whole")));
}

#[test]
fn resuming_draws_only_what_is_missing_or_damaged() {
    let (site, fly) = (town(), format!("{FLY} --passes depth"));
    says(&site.folder, &fly, 0, "");
    let folder = site.folder.path().join("frames");
    let (whole, frame) = (contents(&folder), fs::read(folder.join("frame_0000003.png")).unwrap());
    fs::write(folder.join("frame_0000003.png"), &frame[..frame.len() - 30]).unwrap();
    fs::write(folder.join("frame_0000004.png"), "").unwrap();
    ["frame_0000009.depth.tif", "frame_0000020.png"]
        .iter()
        .for_each(|name| fs::remove_file(folder.join(name)).unwrap());
    assert_eq!(report(&site.folder, &format!("{fly} --resume --threads 1 --cache-mb 9"), 0)["kept"], 17);
    assert_eq!(contents(&folder), whole);
}

#[test]
fn another_runs_folder_is_refused_and_overwriting_spares_what_is_not_facetts() {
    let site = town();
    says(&site.folder, &format!("{FLY} --passes id --transforms"), 0, "");
    site.write("frames/notes.txt", "mine");
    let folder = site.folder.path().join("frames");
    let first = contents(&folder);
    says(&site.folder, &format!("{FLY} --passes id --size 32x32"), 2, "size \"96x64\" where this has \"32x32\"");
    says(&site.folder, &format!("{FLY} --passes id --set sky.weather=1 --resume"), 2, "--overwrite");
    site.write("orbit.toml", "fps = 1\n[[step]]\nseconds = 1");
    says(&site.folder, &format!("{FLY} --passes id --resume"), 2, "an input other than this \"orbit.toml\"");
    assert_eq!(contents(&folder), first);

    says(&site.folder, &format!("{FLY} --overwrite"), 0, "2 frames");
    let names: Vec<String> = contents(&folder).into_keys().collect();
    assert_eq!(names, ["frame_0000000.png", "frame_0000001.png", "manifest.json", "notes.txt", "poses.jsonl"]);

    for name in ["frame_0000001.png", "manifest.json", "poses.jsonl"] {
        let theirs = site.folder.path().join(name.replace('.', "_"));
        fs::create_dir(&theirs).and_then(|()| fs::write(theirs.join(name), "{}")).unwrap();
        says(&site.folder, &format!("{FLY} --overwrite -o {}", name.replace('.', "_")), 2, "facett did not write");
        assert_eq!(contents(&theirs).into_values().collect::<Vec<_>>(), [blake3::hash(b"{}")]);
    }
}

#[test]
fn options_that_cannot_work_are_refused_before_any_file_is_made() {
    let site = town();
    let before = contents(&site.folder);
    for (options, words) in [
        ("--shard 3/3", "I from 0 to N - 1"),
        ("--shard 0/2 --frames 0..2", "cannot be used with"),
        ("-o a.avi", "unknown kind of output"),
        ("-o a.mp4 --resume", "--resume needs a folder"),
        ("-o - --passes depth", "--passes needs a folder"),
        ("--passes colour", "expected depth, id or normal"),
    ] {
        says(&site.folder, &format!("{FLY} {options}"), 2, words);
    }
    assert!(contents(&site.folder) == before && !site.folder.path().join("frames").exists());
}

#[test]
fn several_scenes_give_what_each_gives_alone_and_a_bad_one_stops_no_other() {
    let site = town();
    let scene = fs::read_to_string(site.folder.path().join("scene.toml")).unwrap();
    site.write("near.toml", &scene.replace("150", "90").replace("lon = 7.5", "lon = 7.5001"));
    site.write("bad.toml", "[camera]\npich_deg = 3");
    for (name, lon) in [("east", 20), ("west", -20)] {
        site.write(
            &format!("{name}.toml"),
            &format!("[camera]\nlook_at = {{ lon = {lon}, lat = 0 }}\n[output]\nsize = '32x32'"),
        );
    }
    let all = "render scene.toml east.toml bad.toml orbit.toml west.toml near.toml -o all";
    says(&site.folder, all, 2, "failed: bad.toml");
    for name in ["scene", "east", "west", "near"] {
        says(&site.folder, &format!("render {name}.toml -o alone/{name}.png"), 0, "");
    }
    assert_eq!(contents(site.folder.path().join("all")), contents(site.folder.path().join("alone")));
    says(&site.folder, "render scene.toml ./scene.toml -o twice", 2, "two outputs would have this name");
    says(&site.folder, "render scene.toml near.toml -o one.png", 2, "name a folder");
    says(&site.folder, "render scene.toml east.toml --passes id -o ids", 0, "whose ids are in");
    assert!(site.folder.path().join("ids/east.ids.json").exists());
}
