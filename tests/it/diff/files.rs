//! Pictures in every encoding, pose logs, folders, and the reports.

use std::fs::{self, File};
use std::path::Path;

use png::{BitDepth, ColorType};
use serde_json::json;
use tempfile::tempdir;

use crate::support::*;

/// Four pixels in a row. An indexed picture has black, grey and white.
fn save(folder: impl AsRef<Path>, name: &str, color: ColorType, depth: BitDepth, bytes: &[u8]) {
    let path = folder.as_ref().join(name);
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    let mut encoder = png::Encoder::new(File::create(path).unwrap(), 4, 1);
    encoder.set_color(color);
    encoder.set_depth(depth);
    if color == ColorType::Indexed {
        encoder.set_palette(vec![0, 0, 0, 85, 85, 85, 255, 255, 255]);
    }
    encoder.write_header().unwrap().write_image_data(bytes).unwrap();
}

fn save_greys(folder: impl AsRef<Path>, name: &str, greys: [u8; 4]) {
    save(folder, name, ColorType::Rgb, BitDepth::Eight, greys.map(|grey| [grey; 3]).as_flattened());
}

const GREYS: [u8; 4] = [0, 85, 255, 255];

#[test]
fn equal_pixels_are_equal_in_every_encoding_and_no_others_are() {
    use {BitDepth::*, ColorType::*};
    let folder = tempdir().unwrap();
    save_greys(&folder, "a.png", GREYS);
    for (color, depth, bytes, differing) in [
        (Grayscale, Eight, &GREYS[..], 0),
        (Grayscale, Two, &[0b0001_1111], 0),
        (Indexed, Four, &[0x01, 0x22], 0),
        (Grayscale, Sixteen, &[0, 0, 85, 85, 255, 255, 255, 255], 0),
        (Rgba, Eight, GREYS.map(|grey| [grey, grey, grey, 255]).as_flattened(), 0),
        (Grayscale, Sixteen, &[0, 0, 85, 84, 255, 255, 255, 255], 1),
        (GrayscaleAlpha, Eight, &[0, 0, 85, 255, 255, 0, 255, 254], 3),
    ] {
        save(&folder, "b.png", color, depth, bytes);
        assert_eq!(report(&folder, "diff a.png b.png", differing.min(1))["differing_pixels"], differing, "{color:?}");
    }
    save(&folder, "a.png", GrayscaleAlpha, Eight, &[9, 0, 85, 255, 77, 0, 255, 254]);
    says(&folder, "diff a.png b.png", 0, "same");
}

#[test]
fn figures_and_the_heat_map_are_those_worked_by_hand() {
    let folder = tempdir().unwrap();
    save_greys(&folder, "a.png", GREYS);
    save_greys(&folder, "b.png", [0, 95, 255, 255]);
    let found = report(&folder, "diff a.png b.png -o d.png", 1);
    assert_eq!(
        [&found["same"], &found["differing_pixels"], &found["max_difference"]],
        [&json!(false), &json!(1), &json!(10)]
    );
    // The mean square is 25, and 20 log10(255 / 5) is 34.151.
    assert!((found["psnr_db"].as_f64().unwrap() - 34.151).abs() < 1e-3);
    let is_grey =
        read_png(folder.path().join("d.png")).1.chunks(3).map(|pixel| pixel[0] == pixel[2]).collect::<Vec<_>>();
    assert_eq!(is_grey, [true, false, true, true]);
    says(&folder, "diff a.png b.png --tolerance 10", 0, "1 pixels differ");
    says(&folder, "diff a.png b.png --tolerance 9", 1, "by up to 10/255");
    facett::output::png::write(&folder.path().join("c.png"), 2, 2, &[0; 12], "").unwrap();
    says(&folder, "diff a.png c.png -o d.png", 1, "expected 4x1, actual 2x2");
}

#[test]
fn what_is_no_whole_png_is_an_error() {
    let folder = tempdir().unwrap();
    save_greys(&folder, "a.png", GREYS);
    let good = fs::read(folder.path().join("a.png")).unwrap();
    let declaring = |side: u32| {
        let mut bytes = Vec::new();
        let mut writer = png::Encoder::new(&mut bytes, side, side).write_header().unwrap();
        writer.write_chunk(png::chunk::IDAT, &[0; 20]).unwrap();
        drop(writer);
        bytes
    };
    for (bytes, words) in [
        (b"version https://git-lfs.github.com/spec/v1".to_vec(), "not a readable PNG"),
        (Vec::new(), "cut short"),
        (good[..good.len() - 20].to_vec(), "cut short"),
        (good[..good.len() - 5].to_vec(), "cut short"),
        (declaring(20_000), "cut short"),
        (declaring(1 << 30), "past the limit"),
    ] {
        fs::write(folder.path().join("b.png"), bytes).unwrap();
        says(&folder, "diff a.png b.png", 2, words);
    }
    says(&folder, "diff a.png none.png", 2, "none.png");
    says(&folder, "diff a.png a.png -o a.png", 2, "this is an input");
}

#[test]
fn pose_logs_name_the_first_frame_and_field_that_differ() {
    let folder = tempdir().unwrap();
    let line =
        |frame: u32, x: &str| format!(r#"{{"frame":{frame},"hour":15.0,"camera":{{"m":[[1,{x}]]}},"map":{frame}}}"#);
    let log = |xs: &[&str]| (7..).zip(xs).map(|(frame, x)| line(frame, x) + "\n").collect::<String>();
    let original = log(&["2", "2", "2"]);
    fs::write(folder.path().join("a.jsonl"), &original).unwrap();
    for (text, status, words) in [
        (
            format!("\u{feff}{}", original.replace('\n', "\r\n").replace("15.0", "15").replace("map\":", "map\":1")),
            0,
            "same",
        ),
        (log(&["2", "2.000000001", "3"]), 1, "frame 8: camera.m[0][1]: expected 2, actual 2.000000001"),
        (log(&["2", "2"]), 1, "expected 3 poses, actual 2"),
        (original.replace("hour", "day"), 1, "frame 7: hour: expected 15.0, actual nothing"),
        (original[..original.len() - 9].into(), 2, "line 3"),
    ] {
        fs::write(folder.path().join("b.jsonl"), text).unwrap();
        says(&folder, "diff a.jsonl b.jsonl", status, words);
    }
}

/// Windows allows few of the characters that mean something in HTML.
const AWKWARD: &str = if cfg!(windows) { "&lt;'.png" } else { "<img src=x>&lt;\"'.png" };

fn two_folders() -> tempfile::TempDir {
    let folder = tempdir().unwrap();
    for (name, grey) in [("deep/mild.png", 1), ("same.png", 0), (AWKWARD, 200)] {
        save_greys(folder.path().join("a"), name, GREYS);
        save_greys(folder.path().join("b"), name, [grey, 85, 255, 255]);
    }
    save_greys(&folder, "b/new.png", GREYS);
    folder
}

#[test]
fn folders_give_a_page_worst_first_and_junit_with_names_as_text() {
    let folder = two_folders();
    says(&folder, "diff a b -o r.html --junit r.xml", 1, "new.png: only on one side");
    let page = fs::read_to_string(folder.path().join("r.html")).unwrap();
    let titles =
        page.split("<h2>").skip(1).map(|rest| quick_xml::escape::unescape(rest.split('<').next().unwrap()).unwrap());
    assert_eq!(titles.collect::<Vec<_>>(), ["new.png", AWKWARD, "deep/mild.png"]);
    let xml = fs::read_to_string(folder.path().join("r.xml")).unwrap();
    let mut reader = quick_xml::Reader::from_str(&xml);
    let events = std::iter::from_fn(|| {
        Some(reader.read_event().unwrap()).filter(|event| *event != quick_xml::events::Event::Eof)
    });
    assert_eq!(events.filter(|event| matches!(event, quick_xml::events::Event::Start(_))).count(), 2 + 4 + 3);
    assert!(xml.contains(r#"tests="4" failures="3""#));
    says(&folder, "diff a a", 0, "all 3 match");
    says(&folder, "diff a b -o d.png", 2, "name an .html report");
    says(&folder, "diff a b/new.png", 2, "a file and a folder");
    fs::create_dir(folder.path().join("empty")).unwrap();
    says(&folder, "diff empty empty", 2, "hold no PNG");
}

#[test]
#[ignore = "needs Chromium"]
fn the_page_shows_its_pictures_and_wipes_in_a_browser() {
    let folder = two_folders();
    says(&folder, "diff a b -o r.html", 1, "3 of 4 differ");
    let probe = r#"<script>addEventListener("load", () => {
        const slider = document.querySelector(".wipe input");
        slider.value = 20;
        slider.dispatchEvent(new Event("input", { bubbles: true }));
        const shown = [...document.images].filter((image) => image.naturalWidth == 4).length;
        const clip = getComputedStyle(document.querySelector(".wipe .actual")).clipPath;
        document.title = `${shown} of ${document.images.length}, ${clip}`;
    })</script>"#;
    let page = folder.path().join("r.html");
    fs::write(&page, fs::read_to_string(&page).unwrap() + probe).unwrap();
    let mut browser = std::process::Command::new("chromium");
    browser.args([
        "--headless",
        "--no-sandbox",
        "--disable-background-networking",
        "--host-resolver-rules=MAP * ~NOTFOUND",
    ]);
    let dom = exits(
        0,
        browser.args(["--no-proxy-server", "--user-data-dir=profile", "--dump-dom", "r.html"]).current_dir(&folder),
    );
    assert!(dom.contains("<title>10 of 10, inset(0px 0px 0px 20%)</title>"), "{dom}");
}
