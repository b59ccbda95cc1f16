//! Building a world and each of its layers, on the demo town and, if `FACETT_SHARED` names them, on real places.

use std::hint::black_box;
use std::path::Path;

use criterion::{BatchSize, Criterion, Throughput, criterion_group, criterion_main};
use facett::Scene;
use facett::terrain::Terrain;
use facett::world::{PageKey, World};

const CACHE_BYTES: usize = 1 << 30;

/// Pages with cells of 6 cm, 1 m and 8 m.
const LEVELS: [u8; 3] = [3, 7, 10];

/// Pages are timed this many across, so that they share what they would in a picture.
const PAGES_ACROSS: i32 = 4;

type Job = fn(&World, PageKey);

const JOBS: [(&str, Job); 4] = [
    ("ground", |world, key| drop(black_box(world.ground_page(key)))),
    ("cover", |world, key| drop(black_box(world.cover(key, 128)))),
    ("shape", |world, key| drop(black_box(world.shape(key, 128)))),
    ("town", |world, key| drop(black_box(world.town(key, 128, true)))),
];

fn world(criterion: &mut Criterion) {
    let mut scenes = vec![("demo", Scene::open(&[], &[]).unwrap())];
    if let Some(shared) = std::env::var_os("FACETT_SHARED") {
        let load = |name| (name, Scene::load(Path::new(&shared).join(format!("scenes/{name}.toml"))).unwrap());
        scenes.extend(["manhattan", "berlin", "andorra", "pyrenees", "berlin-all"].map(load));
    }
    for (name, scene) in scenes {
        let spec = &scene.world;
        let loaded = World::load(spec, CACHE_BYTES).unwrap();
        let centre = loaded.frame().to_world(spec.focus.unwrap_or(loaded.frame().origin()));
        let parts = || {
            let terrain = Terrain::open(&spec.terrain, CACHE_BYTES).unwrap();
            terrain.elevation_at(loaded.frame().origin());
            (terrain, loaded.city().clone())
        };
        let build = |(terrain, city)| World::new(*loaded.frame(), terrain, city, spec.bare_earth, CACHE_BYTES);
        let mut group = criterion.benchmark_group(format!("world/{name}"));
        group.sample_size(10);
        group.bench_function("build", |bencher| bencher.iter_batched(parts, build, BatchSize::PerIteration));

        // Each starts from empty caches, as a first picture does.
        let mut cold = |name: String, count: usize, job: &dyn Fn(&mut World)| {
            group.throughput(Throughput::Elements(count as u64));
            group.bench_function(name, |bencher| {
                bencher.iter_batched_ref(|| build(parts()), job, BatchSize::PerIteration)
            });
        };
        let pages = |level| {
            let first = PageKey::containing(centre, level);
            let page = |index| PageKey { level, x: first.x + index % PAGES_ACROSS, y: first.y + index / PAGES_ACROSS };
            (0..PAGES_ACROSS * PAGES_ACROSS).map(page).collect::<Vec<_>>()
        };
        for (level, (layer, job)) in LEVELS.into_iter().flat_map(|level| JOBS.map(|job| (level, job))) {
            let keys = pages(level);
            cold(format!("{layer}/level {level}"), keys.len(), &|world| keys.iter().for_each(|&key| job(world, key)));
        }
        let keys = pages(7);
        cold("trees".into(), keys.len(), &|world| keys.iter().for_each(|&key| drop(black_box(world.trees(key)))));
        let is_near = |&chunk: &usize| loaded.chunks()[chunk].min.truncate().distance(centre) < 600.0;
        let chunks: Vec<_> = (0..loaded.chunks().len()).filter(is_near).collect();
        if !chunks.is_empty() {
            cold("chunks".into(), chunks.len(), &|world| {
                chunks.iter().for_each(|&chunk| drop(black_box(world.chunk(chunk, 0.2))))
            });
        }
    }
}

criterion_group! {
    name = benches;
    // Setting up takes far longer than what is timed.
    config = Criterion::default().warm_up_time(std::time::Duration::from_millis(50)).measurement_time(std::time::Duration::from_millis(200));
    targets = world
}
criterion_main!(benches);
