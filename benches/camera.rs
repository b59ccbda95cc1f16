//! Ticks a second with collision, poses included, on the demo town and, if `FACETT_SHARED` names it, on Manhattan.

use std::path::Path;

use criterion::{Criterion, Throughput, criterion_group, criterion_main};
use facett::camera::TICKS_PER_S;
use facett::{Options, Scene, Script, Viewer};

const SECONDS: f64 = 20.0;

/// Each keeps to the streets, where collision has most to do.
const ACTIONS: [(&str, &str); 5] = [
    ("walk", "walk = { speed_mps = 5, turn_dps = 9 }"),
    ("fly 30 m/s", "fly = { forward_mps = 30, up_mps = -8, turn_dps = 20 }"),
    ("fly 300 m/s", "fly = { forward_mps = 300, up_mps = -80, turn_dps = 60 }"),
    ("orbit", "orbit = { degrees = 360, distance_m = 120, pitch_deg = -8 }"),
    ("tour", "tour = {}"),
];

fn camera(criterion: &mut Criterion) {
    let mut scenes = vec![("demo", Scene::open(&[], &["camera.distance_m=60".into()]).unwrap())];
    if let Some(shared) = std::env::var_os("FACETT_SHARED") {
        scenes.push(("manhattan", Scene::load(Path::new(&shared).join("scenes/fifth-avenue.toml")).unwrap()));
    }
    for (name, scene) in scenes {
        let world = Options::default().load_world(&scene).unwrap();
        let start = || Viewer::with_world(world.clone(), &scene, Options::default()).unwrap();
        let mut group = criterion.benchmark_group(format!("camera/{name}"));
        group.throughput(Throughput::Elements((SECONDS * TICKS_PER_S) as u64));
        for (action, keys) in ACTIONS {
            let script = Script::from_toml(&format!("[[step]]\nseconds = {SECONDS}\n{keys}")).unwrap();
            let log = |viewer: &mut Viewer| {
                std::hint::black_box(viewer.pose().to_json());
                Ok(())
            };
            group.bench_function(action, |bencher| bencher.iter(|| start().play(&script, log).unwrap()));
        }
        let viewer = start();
        group.throughput(Throughput::Elements(1));
        group.bench_function("pick", |bencher| bencher.iter(|| viewer.pick(900, 700).unwrap()));
    }
}

criterion_group!(benches, camera);
criterion_main!(benches);
