//! A picture is a pure function of its world and its shot.

use std::sync::Arc;

use facett::lanes::InstructionSet;
use facett::render::{Backend, Renderer, Shot, View};
use facett::world::World;
use facett::{Options, Scene, Viewer};

fn demo(keys: &str) -> (Arc<World>, Shot) {
    let scene = Scene::from_toml(&format!("city.demo = true\noutput.size = '400x225'\n{keys}")).unwrap();
    let viewer = Viewer::new(&scene).unwrap();
    (viewer.world().clone(), viewer.shot())
}

/// Between them they take every way through the shader.
const VIEWS: [&str; 5] = [
    "sky.hour = 19.5\ncamera = { look_at = { lon = -7.224383, lat = 46.042448, height_m = 22 }, distance_m = 20, bearing_deg = 35, pitch_deg = -10 }",
    "sky.hour = 21",
    "sky = { hour = 18.5, weather = 'cloudy' }",
    "sky.hour = 23\ncamera = { position = { lon = -7.2297, lat = 46.04154 }, bearing_deg = 0, pitch_deg = 10, fov_deg = 65 }",
    "output.quality = 'high'\ncamera = { look_at = { lon = -7.2297, lat = 46.042 }, distance_m = 500, bearing_deg = 30, pitch_deg = -50, ortho_height_m = 120 }",
];

fn renderer(world: &Arc<World>) -> Renderer {
    Renderer::new(world.clone(), Backend::Cpu, Options::default().cache_bytes).unwrap()
}

#[test]
fn threads_instruction_sets_regions_and_caches_change_no_pixel() {
    for keys in VIEWS {
        let (world, shot) = demo(keys);
        let draw = |mut renderer: Renderer| (renderer.render(&shot).unwrap().rgb, renderer.passes(&shot).unwrap());
        let expected = draw(renderer(&world));
        for threads in [1, 2, 7] {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
            assert!(pool.install(|| draw(renderer(&world))) == expected, "{threads} threads: {keys}");
        }
        for (name, simd) in InstructionSet::available() {
            assert!(
                draw(Renderer::with_instruction_set(world.clone(), Backend::Cpu, 1 << 28, simd).unwrap()) == expected,
                "{name}: {keys}"
            );
        }
        assert!(draw(renderer(&world).with_region_tiles([1, 1])) == expected, "in rectangles: {keys}");
        for cache_bytes in [0, 1 << 28] {
            let mut used = Renderer::new(world.clone(), Backend::Cpu, cache_bytes).unwrap();
            used.render(&Shot { view: View { eye: shot.view.eye + shot.view.up * 40.0, ..shot.view }, ..shot })
                .unwrap();
            assert!(draw(used) == expected, "after another frame, with {cache_bytes} bytes: {keys}");
        }
    }
}

#[test]
#[ignore = "needs a GPU adapter"]
fn the_gpu_gives_the_same_passes_and_the_same_picture_in_rectangles() {
    for keys in VIEWS {
        let (world, shot) = demo(keys);
        let mut gpu = Renderer::new(world.clone(), Backend::Gpu, 1 << 28).unwrap().with_region_tiles([2, 2]);
        let (expected, actual) = (renderer(&world).passes(&shot).unwrap(), gpu.passes(&shot).unwrap());
        let same_depth = |index: usize| {
            expected.depth_m[index] == actual.depth_m[index]
                || (expected.depth_m[index] / actual.depth_m[index] - 1.0).abs() < 1e-3
        };
        let differing = (0..expected.id.len())
            .filter(|&index| expected.id[index] != actual.id[index] || !same_depth(index))
            .count();
        assert!(differing * 500 < expected.id.len(), "{differing} pixels: {keys}");
        let (expected, actual) = (renderer(&world).render(&shot).unwrap().rgb, gpu.render(&shot).unwrap().rgb);
        let differing = expected.iter().zip(&actual).filter(|(a, b)| a.abs_diff(**b) > 2).count();
        assert!(differing * 500 < expected.len(), "{differing} values: {keys}");
    }
}

#[test]
fn hiding_a_building_changes_no_other() {
    let view = "camera = { look_at = { lon = -7.2259, lat = 46.0423, height_m = 20 }, distance_m = 160, bearing_deg = 60, pitch_deg = -35 }";
    let [before, after] = ["", "city.edit = [{ source = ['way/1'], hide = true }]"].map(|edit| {
        let (world, shot) = demo(&format!("{view}\n{edit}"));
        renderer(&world).render(&shot).unwrap().rgb
    });
    // The church is out of sight, and only the order of coplanar walls may follow from it.
    let changed = before.iter().zip(&after).filter(|(a, b)| a.abs_diff(**b) > 8).count();
    assert!(changed * 500 < before.len(), "{changed} values");
}
