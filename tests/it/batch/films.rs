//! Films, decoded again by ffmpeg, and the recipes for schedulers.

use std::fs;

use serde_json::{Value, json};

use super::{FLY, town};
use crate::support::*;

#[test]
#[ignore = "needs ffmpeg"]
fn a_film_lasts_as_long_as_its_script_and_keeps_its_colours() {
    let site = town();
    let red = "--set city.edit=[{source=['way/0'],color='red'}] --size 191x127 --quality draft";
    says(&site.folder, &format!("{FLY} {red} --frames 0..1"), 0, "");
    let expected = read_png(site.folder.path().join("frames/frame_0000000.png")).1;
    for name in ["-a.mp4", "b.WEBM"] {
        says(&site.folder, &format!("{FLY} {red} --output={name}"), 0, "20 frames");
        let probe = tool(&site.folder, &format!("ffprobe -count_frames -show_streams -show_format -of json ./{name}"));
        let probe: Value = serde_json::from_slice(&probe).unwrap();
        let facts =
            ["width", "height", "nb_read_frames", "pix_fmt", "color_space", "color_primaries", "color_transfer"];
        assert_eq!(
            json!(facts.map(|key| &probe["streams"][0][key])),
            json!([192, 128, "20", "yuv420p", "bt709", "bt709", "bt709"])
        );
        assert_eq!(probe["format"]["duration"], "2.000000");
        let log = site.folder.path().join(name).with_extension("poses.jsonl");
        assert_eq!(fs::read_to_string(log).unwrap().lines().count(), 20);

        let decode =
            "-frames:v 1 -vf scale=flags=accurate_rnd+full_chroma_int,format=rgb24,crop=191:127:0:0 -f rawvideo -";
        let actual = tool(&site.folder, &format!("ffmpeg -i ./{name} {decode}"));
        // Strong colours are where a wrong matrix shows, and flat ones are where 4:2:0 loses nothing.
        let is_flat = |at: usize| {
            [at - 3, at + 3, at - 573, at + 573].iter().all(|&near| expected[near].abs_diff(expected[at]) < 9)
        };
        let reds: Vec<usize> = (1..191 * 127)
            .map(|pixel| 3 * pixel)
            .filter(|&at| expected[at] / 2 > expected[at + 1] && is_flat(at))
            .collect();
        assert!(reds.len() > 200);
        for channel in 0..3 {
            let shift: f64 =
                reds.iter().map(|at| f64::from(actual[at + channel]) - f64::from(expected[at + channel])).sum();
            assert!((shift / reds.len() as f64).abs() < 4.0, "{name}: {}", shift / reds.len() as f64);
        }
    }
}

/// Runs a recipe with facett on the PATH, and compares its frames and their joined log with a single run's.
#[cfg(unix)]
fn check_recipe(command_line: &str) {
    let site = town();
    let bin = std::path::Path::new(env!("CARGO_BIN_EXE_facett")).parent().unwrap();
    let script =
        format!("export PATH=\"$1:$PATH\"; {command_line} scene.toml --script orbit.toml; $0/join.sh frames 10 a.mp4");
    let mut shell = std::process::Command::new("sh");
    exits(
        0,
        shell
            .args(["-ec", &script, concat!(env!("CARGO_MANIFEST_DIR"), "/docs/recipes")])
            .arg(bin)
            .current_dir(&site.folder),
    );
    says(&site.folder, &format!("{FLY} -o whole"), 0, "");
    let mut joined = contents(site.folder.path().join("frames"));
    joined.retain(|name, _| !name.starts_with("poses.0"));
    assert_eq!(joined, contents(site.folder.path().join("whole")));
    assert_eq!(tool(&site.folder, "ffprobe -show_entries format=duration -of csv=p=0 a.mp4"), b"2.000000\n");
}

#[test]
#[cfg(unix)]
#[ignore = "needs GNU parallel and ffmpeg"]
fn the_recipe_for_gnu_parallel_gives_the_single_run() {
    check_recipe("$0/parallel.sh 4");
}

#[test]
#[cfg(target_os = "linux")]
#[ignore = "needs slurm-wlm, munge and ffmpeg"]
fn the_recipe_for_slurm_gives_the_single_run() {
    check_recipe("$0/with-local-slurm.sh sbatch --wait --array=0-2 --cpus-per-task=1 --mem=0 $0/frames.sbatch");
}
