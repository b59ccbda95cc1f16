//! Runs the examples in the manual and in `scenes/`.

use std::fs;
use std::path::Path;

use facett::{Scene, Script, Viewer};

/// Each fenced block of a page, with its language.
fn blocks(page: &str) -> impl Iterator<Item = (&str, &str)> {
    page.split("```").skip(1).step_by(2).filter_map(|block| block.split_once('\n'))
}

/// A `toml` block that starts with `# NAME` is saved under that name, and each `sh` block then runs beside them.
#[cfg(unix)]
fn run_examples(page: &str) {
    run_examples_in(page, &tempfile::tempdir().unwrap());
}

#[cfg(unix)]
fn run_examples_in(page: &str, folder: &tempfile::TempDir) {
    let text = fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join("docs").join(page)).unwrap();
    std::os::unix::fs::symlink(Path::new(env!("CARGO_MANIFEST_DIR")).join("scenes"), folder.path().join("scenes"))
        .unwrap();
    let mut commands = 0;
    for (language, body) in blocks(&text) {
        if let Some((name, _)) =
            body.strip_prefix("# ").and_then(|rest| rest.split_once('\n')).filter(|_| language == "toml")
        {
            fs::write(folder.path().join(name), body).unwrap();
        } else if language == "sh" {
            let mut shell = std::process::Command::new("sh");
            shell.arg("-ec").arg(format!("facett() {{ \"$FACETT\" \"$@\"; }}\n{body}"));
            let output = shell.env("FACETT", env!("CARGO_BIN_EXE_facett")).current_dir(folder).output().unwrap();
            let said = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
            assert!(
                output.status.success() && !said.contains("{\"error\"") && !said.contains("warning:"),
                "{body}\n{said}"
            );
            commands += 1;
        }
    }
    assert!(commands > 0);
}

#[test]
#[cfg(unix)]
fn the_pages_on_scenes_scripts_and_outputs_run() {
    ["scenes.md", "scripts.md", "outputs.md", "golden-tests.md", "batch.md"].into_iter().for_each(run_examples);
}

#[test]
#[cfg(unix)]
fn the_page_on_meshing_runs() {
    use crate::terrain::files::{hills, write_hgt};
    let folder = tempfile::tempdir().unwrap();
    write_hgt(folder.path(), "N42E001.hgt", hills);
    write_hgt(folder.path(), "N41E001.hgt", |x, y| hills(x, y + 1200));
    run_examples_in("meshing.md", &folder);
}

#[test]
#[cfg(unix)]
fn the_pages_on_data_and_cities_run() {
    ["data.md", "city.md"].into_iter().for_each(run_examples);
}

#[test]
fn every_command_has_examples_and_the_manual_names_all_its_options() {
    let help = |command: &str| {
        let arguments = ["help"].into_iter().chain(command.split_whitespace());
        let output = std::process::Command::new(env!("CARGO_BIN_EXE_facett")).args(arguments).output().unwrap();
        String::from_utf8(output.stdout).unwrap()
    };
    let page = include_str!("../../docs/commands.md");
    let overview = help("");
    let listed = overview.split("Commands:\n").nth(1).unwrap().lines().take_while(|line| !line.is_empty());
    let commands: Vec<_> =
        listed.filter_map(|line| line[2..].split(' ').next()).filter(|name| !["", "help"].contains(name)).collect();
    assert_eq!(commands.len(), 11);
    for command in commands {
        let text = help(command);
        assert!(text.contains("Example") && page.contains(&format!("`facett {command}")), "{command}");
        for option in text.split(|c: char| !c.is_ascii_lowercase() && c != '-').filter(|word| word.starts_with("--")) {
            assert!(page.contains(&format!("`{option}")), "{command} {option}");
        }
    }
}

#[test]
#[cfg(unix)]
fn the_guides_run() {
    ["guides/route-film.md", "guides/shadow-study.md"].into_iter().for_each(run_examples);
}

#[test]
fn the_manual_names_every_key_of_the_schemas_and_the_pose() {
    fn keys(value: &serde_json::Value, found: &mut Vec<String>) {
        found.extend(value["properties"].as_object().into_iter().flat_map(|table| table.keys().cloned()));
        value.as_object().into_iter().flat_map(|table| table.values()).for_each(|inner| keys(inner, found));
    }
    let pose = serde_json::json!({ "properties": Viewer::new(&Scene::demo()).unwrap().pose() });
    let scenes = include_str!("../../docs/scenes.md");
    for (schema, page) in [
        (facett::scene::scene_schema().to_value(), scenes.into()),
        (facett::scene::script_schema().to_value(), [scenes, include_str!("../../docs/scripts.md")].concat()),
        (pose, include_str!("../../docs/outputs.md").into()),
    ] {
        let mut found = Vec::new();
        keys(&schema, &mut found);
        assert!(found.len() > 15);
        found.retain(|key| !page.contains(key));
        assert_eq!(found, [""; 0]);
    }
}

#[test]
fn the_example_scripts_run_with_no_warning() {
    let mut scripts = 0;
    for entry in fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("scenes")).unwrap() {
        let path = entry.unwrap().path();
        if facett::scene::is_script(&path) {
            let script = Script::load(&path).unwrap();
            let mut viewer = Viewer::new(&Scene::open(script.scene.as_slice(), &[]).unwrap()).unwrap();
            viewer.play(&script, |_| Ok(())).unwrap();
            assert_eq!((viewer.take_warnings(), viewer.pose().frame + 1), (vec![], script.frame_count()), "{path:?}");
            scripts += 1;
        }
    }
    assert!(scripts >= 10);
}
