//! Failures from outside: each ends the run with status 2 and its cause, and leaves no damaged file.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use super::{FLY, town};
use crate::support::*;

#[test]
fn a_write_that_fails_midway_leaves_only_whole_files() {
    let site = town();
    // A limit on the size of files fails a write as a full disk does.
    for (blocks, arguments) in [(4, FLY), (12, FLY), (4, "render scene.toml -o frames/a.png")] {
        let script = format!("trap '' XFSZ; ulimit -f {blocks}; exec \"$0\" {arguments}");
        let said = exits(
            2,
            Command::new("bash").args(["-c", &script, env!("CARGO_BIN_EXE_facett")]).current_dir(&site.folder),
        );
        assert!(said.contains("cannot write: File too large"), "{said}");
        for name in contents(site.folder.path().join("frames")).into_keys().filter(|name| name != "manifest.json") {
            assert_eq!(read_png(site.folder.path().join("frames").join(name)).0, 96);
        }
    }
    says(&site.folder, &format!("{FLY} -o scene.toml/frames"), 2, "scene.toml/frames: cannot write");
}

#[test]
fn a_closed_pipe_ends_the_run() {
    let site = town();
    let mut run =
        facett(&site.folder, &format!("{FLY} -o -")).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    drop(run.stdout.take());
    let output = run.wait_with_output().unwrap();
    assert_eq!(output.status.code(), Some(2));
    assert!(String::from_utf8_lossy(&output.stderr).contains("Broken pipe"));
}

#[test]
fn a_missing_or_dying_ffmpeg_is_reported_and_spares_the_old_film() {
    let site = town();
    site.write("a.mp4", "old");
    let bin = site.folder.path().join("bin");
    fs::create_dir(&bin).unwrap();
    let before = contents(&site.folder);
    for (script, words) in [
        (None, "install ffmpeg"),
        (Some("read line; echo 'Unknown encoder' >&2; exit 1"), "Unknown encoder"),
        (Some("read line; kill -9 $$"), "signal: 9"),
        (Some("exit 0"), "stopped before the last frame"),
        (Some("command -p cat > /dev/null; echo 'No space left on device' >&2"), "No space left on device"),
    ] {
        if let Some(script) = script {
            let stand_in = site.write("bin/ffmpeg", &format!("#!/bin/sh\n{script}\n"));
            fs::set_permissions(stand_in, fs::Permissions::from_mode(0o755)).unwrap();
        }
        let said = exits(2, facett(&site.folder, &format!("{FLY} -o a.mp4")).env("PATH", &bin));
        assert!(said.contains(words), "{said}");
        assert_eq!(contents(&site.folder), before);
    }
}

#[test]
fn an_interrupt_leaves_nothing_half_written() {
    let site = town();
    site.write("orbit.toml", "[[step]]\nseconds = 600\norbit = { degrees = 50 }");
    let run = facett(&site.folder, FLY).stderr(Stdio::piped()).spawn().unwrap();
    let (folder, since) = (site.folder.path().join("frames"), Instant::now());
    while !folder.join("frame_0000005.png").exists() && since.elapsed() < Duration::from_secs(120) {
        std::thread::sleep(Duration::from_millis(2));
    }
    exits(0, Command::new("sh").args(["-c", &format!("kill -TERM {}", run.id())]));
    let output = run.wait_with_output().unwrap();
    assert!(output.status.code() == Some(2) && String::from_utf8_lossy(&output.stderr).contains("--resume"));
    assert!(contents(&folder).into_keys().all(|name| name == "manifest.json" || read_png(folder.join(name)).0 == 96));
}
