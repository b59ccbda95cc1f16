//! Reading and meshing cities: the demo town and, if `FACETT_SHARED` names them, real maps.

use std::path::Path;

use criterion::{Criterion, Throughput, criterion_group, criterion_main};
use facett::city::{self, CitySpec, Mesh, Seat};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

const MAPS: [&str; 4] = [
    "osm/manhattan-midtown.osm.pbf",
    "osm/berlin-all.osm.pbf",
    "osm/stockholm-city.osm",
    "vector/osmnx_france.geojson",
];

fn city(criterion: &mut Criterion) {
    let mut specs = vec![("demo", CitySpec { demo: true, ..CitySpec::default() })];
    if let Some(shared) = std::env::var_os("FACETT_SHARED") {
        let spec =
            |name| CitySpec { footprints: vec![Path::new(&shared).join("data").join(name)], ..CitySpec::default() };
        specs.extend(MAPS.map(|name| (name, spec(name))));
    }
    for (name, spec) in specs {
        let (_, city) = city::load(&spec).unwrap().unwrap();
        let mut group = criterion.benchmark_group(format!("city/{name}"));
        group.sample_size(10).throughput(Throughput::Elements(city.buildings.len() as u64));
        group.bench_function("load", |bencher| bencher.iter_with_large_drop(|| city::load(&spec)));
        for tolerance_m in [0.0, 2.0, 8.0] {
            let mesh_all = || {
                for buildings in city.buildings.chunks(100) {
                    let mut mesh = Mesh::default();
                    for solid in buildings.iter().flat_map(|building| &building.solids) {
                        solid.add_to(&mut mesh, Seat { ground_m: 0.0, floor_m: solid.min_height_m }, tolerance_m);
                    }
                    std::hint::black_box(mesh);
                }
            };
            group.bench_function(format!("mesh within {tolerance_m} m"), |bencher| bencher.iter(mesh_all));
        }
    }
}

criterion_group!(benches, city);
criterion_main!(benches);
