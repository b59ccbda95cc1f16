//! Load, step, render: four pictures around a scene, or around the demo town.
//!
//!     cargo run --release --example orbit [SCENE]

use facett::{Result, Scene, Step, Viewer};

fn main() -> Result<()> {
    let scene = std::env::args_os().nth(1).map_or_else(|| Ok(Scene::demo()), Scene::load)?;
    let mut viewer = Viewer::new(&scene)?;
    let quarter_turn = Step::from_json(r#"{"seconds": 1, "orbit": {"degrees": 90}}"#)?;
    for index in 0..4 {
        let name = format!("orbit-{index}.png");
        let pose = viewer.save_png(&name)?;
        let middle = viewer.pick(scene.size.width / 2, scene.size.height / 2)?;
        println!("{name}: bearing {:.0}°, looking at {:?}", pose.bearing_deg, middle.map(|pick| pick.class));
        viewer.step(&quarter_turn)?;
    }
    Ok(())
}
