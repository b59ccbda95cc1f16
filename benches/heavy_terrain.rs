//! Reading, sampling and meshing a 3601² tile. `FACETT_GRID_SIDE` sets the side of the uniform mesh.

use criterion::{Criterion, criterion_group, criterion_main};
use facett::geo::LonLat;
use facett::terrain::{Coordinates, Detail, Procedural, Terrain, TerrainSpec};

const SIDE: u32 = 3601;
const MOUNTAINS: Procedural = Procedural { base_m: 1500.0, amplitude_m: 1200.0, wavelength_m: 9000.0 };

fn places(side: u32) -> Vec<LonLat> {
    let share = |index: u32| f64::from(index) / f64::from(side - 1);
    (0..side * side).map(|index| LonLat::new(17.0 + share(index % side), 60.0 - share(index / side))).collect()
}

fn terrain(criterion: &mut Criterion) {
    let open = |spec: &TerrainSpec| Terrain::open(spec, 256 << 20).unwrap();
    let made_up = open(&TerrainSpec { procedural: Some(MOUNTAINS), ..TerrainSpec::default() });
    let folder = tempfile::tempdir().unwrap();
    let spec = TerrainSpec { dem: vec![folder.path().join("N59E017.hgt")], ..TerrainSpec::default() };
    let heights =
        made_up.sample(&places(SIDE), 0.0).into_iter().flat_map(|sample| (sample.height_m as i16).to_be_bytes());
    std::fs::write(&spec.dem[0], heights.collect::<Vec<u8>>()).unwrap();
    let (tile, million) = (open(&spec), places(1000));
    let side =
        std::env::var("FACETT_GRID_SIDE").map_or(1024, |side| side.parse().expect("FACETT_GRID_SIDE is a number"));

    let mut group = criterion.benchmark_group("terrain");
    group.sample_size(10);
    group.bench_function("read a tile", |bench| bench.iter(|| open(&spec).elevation_at(million[0])));
    group.bench_function("a million bilinear samples", |bench| bench.iter(|| tile.sample(&million, 0.0)));
    group.bench_function("a million procedural samples", |bench| bench.iter(|| made_up.sample(&million, 0.0)));
    for (name, detail) in
        [(format!("grid of {side}"), Detail::Grid(side)), ("adaptive mesh".into(), Detail::MaxErrorM(None))]
    {
        group.bench_function(name, |bench| bench.iter(|| tile.mesh(None, detail, Coordinates::Local(None)).unwrap()));
    }
}

criterion_group!(benches, terrain);
criterion_main!(benches);
