//! The renderer's stages on the demo town, at every instruction set, and the cost of each effect.

use criterion::{Criterion, criterion_group, criterion_main};
use facett::lanes::InstructionSet;
use facett::render::{Backend, Effect, Renderer, Shot, Stages};
use facett::sky::Atmosphere;
use facett::sky::daylight::{Conditions, Daylight};
use facett::{Scene, Viewer};

fn demo(keys: &str, simd: InstructionSet) -> (Renderer, Shot) {
    let camera = "{ look_at = { lon = -7.2285, lat = 46.0425 }, distance_m = 520, bearing_deg = 338, pitch_deg = -16 }";
    let scene = Scene::from_toml(&format!("city.demo = true\ncamera = {camera}\n{keys}")).expect("the scene is valid");
    load(&scene, simd)
}

fn golden(name: &str) -> (Renderer, Shot) {
    let path = format!("{}/golden/{name}.toml", env!("CARGO_MANIFEST_DIR"));
    load(&Scene::open(&[path.into()], &["output.size='1920x1080'".into()]).expect("the scene is valid"), widest())
}

fn load(scene: &Scene, simd: InstructionSet) -> (Renderer, Shot) {
    let viewer = Viewer::new(scene).expect("the scene loads");
    let renderer = Renderer::with_instruction_set(viewer.world().clone(), Backend::Cpu, 1 << 29, simd);
    (renderer.expect("the CPU is there"), viewer.shot())
}

fn widest() -> InstructionSet {
    InstructionSet::from_env().expect("FACETT_SIMD is valid")
}

/// On one thread, but for the plan.
fn stages(criterion: &mut Criterion) {
    for (name, simd) in InstructionSet::available() {
        let (mut renderer, shot) = demo("", simd);
        let mut stages = Stages::new(&mut renderer, shot);
        criterion.bench_function(&format!("rasterise/{name}"), |bench| bench.iter(|| stages.rasterise()));
        criterion.bench_function(&format!("shade/{name}"), |bench| bench.iter(|| stages.shade()));
    }
    let (mut renderer, shot) = demo("", widest());
    let mut stages = Stages::new(&mut renderer, shot);
    criterion.bench_function("plan", |bench| bench.iter(|| stages.plan()));
    criterion.bench_function("sky/atmosphere", |bench| bench.iter(|| Atmosphere::new(60.0)));
    let conditions = Conditions {
        sun_sin_elevation: 0.3,
        cloudiness: 0.0,
        eye_altitude_m: 300.0,
        ground_altitude_m: 0.0,
        town: 0.0,
    };
    let atmosphere = Atmosphere::new(60.0);
    criterion.bench_function("sky/daylight", |bench| bench.iter(|| Daylight::new(&atmosphere, &conditions)));
}

/// Shading on one thread with an effect taken away or added.
fn effects(criterion: &mut Criterion) {
    let cases = [
        ("as it is", "", None),
        ("without shadows", "", Some(Effect::Shadows)),
        ("without materials", "", Some(Effect::Materials)),
        ("without reflections", "", Some(Effect::Reflections)),
        ("with clouds", "sky.weather = 'cloudy'", None),
        ("at night", "sky.hour = 23", None),
    ];
    let mut time = |name: &str, (mut renderer, shot): (Renderer, Shot), without: Option<Effect>| {
        let mut stages = Stages::new(&mut renderer, shot);
        without.into_iter().for_each(|effect| stages.turn_off(effect));
        criterion.bench_function(&format!("effect/{name}"), |bench| bench.iter(|| stages.shade()));
    };
    cases.into_iter().for_each(|(name, keys, without)| time(name, demo(keys, widest()), without));
    // The demo's own view has no outskirts, no DEM, and no near glass or lamps.
    let others = [
        ("outskirts", Effect::Outskirts),
        ("rim", Effect::Mist),
        ("curtain", Effect::Mirrors),
        ("lamps", Effect::Halos),
    ];
    for (name, effect) in others {
        time(&format!("{name} as it is"), golden(name), None);
        time(&format!("{name} plain"), golden(name), Some(effect));
    }
}

/// Whole 1080p frames on every thread.
fn frames(criterion: &mut Criterion) {
    for quality in ["draft", "standard", "high"] {
        let (mut renderer, shot) = demo(&format!("output.quality = '{quality}'"), widest());
        criterion.bench_function(&format!("frame/{quality}"), |bench| bench.iter(|| renderer.render(&shot)));
    }
    let (mut renderer, shot) = demo("sky.hour = 23", widest());
    criterion.bench_function("frame/night", |bench| bench.iter(|| renderer.render(&shot)));
    let (mut renderer, shot) = golden("crags");
    criterion.bench_function("frame/rocks", |bench| bench.iter(|| renderer.render(&shot)));
    let (mut renderer, mut shot) = demo("", widest());
    criterion.bench_function("frame/moving sun", |bench| {
        bench.iter(|| {
            shot.sky.sun = (shot.sky.sun + glam::DVec3::X * 1e-4).normalize();
            renderer.render(&shot)
        });
    });
}

criterion_group! {
    name = benches;
    config = Criterion::default().sample_size(10);
    targets = stages, effects, frames
}
criterion_main!(benches);
