//! The WGSL of one kind of output: the hand-written stages, and the shading traced from Rust.

use super::region::BIN_PX;
use crate::lanes::Tracer;
use crate::render::canvas::TRUTH_WORDS;
use crate::render::layout::{Banks, CLUSTER_SIZE, ProjectionLanes, class};
use crate::render::plan::Output;
use crate::render::raster::SUBPIXELS;
use crate::render::shade::resolve::{self, CENTRE_EIGHTHS, Fragment, SAMPLE_EIGHTHS, Samples};
use crate::render::shade::{Shader, Work, vertex};

/// Entries are dispatched in rows this long, since one row may hold only 65,535.
pub const ENTRY_COLUMNS: u32 = 256;

/// Fragments travel between functions as (surface, the bits of the depth, spot).
const MULTISAMPLED: &str = "
    let fragments = split(seen.surfaces, seen.depths);
    var sum = 0u;
    for (var which = 0u; which <= fragments[2].x; which++) {
        sum += color(select(fragments[0], fragments[1], which == 1), corner_px);
    }
    pixels[index] = sum;";
const SINGLE: &str = "pixels[index] = color(whole(seen.surfaces.x, seen.depths.x), corner_px);";
const TRUTH: &str = "
    let words = truth(whole(seen.surfaces.x, seen.depths.x), corner_px);
    for (var word = 0u; word < 3; word++) {
        pixels[index * TRUTH_WORDS + word] = words[word];
    }";

pub fn wgsl(output: Output) -> String {
    let banks = Banks::new([&[]; 4]);
    let (finish, samples) = match output {
        Output::Color { multisampled: true } => (MULTISAMPLED, SAMPLE_EIGHTHS),
        Output::Color { multisampled: false } => (SINGLE, [CENTRE_EIGHTHS; 4]),
        Output::Truth => (TRUTH, [CENTRE_EIGHTHS; 4]),
    };
    let mut text = format!(
        "{}\nfn finish(seen: Samples, index: u32, corner_px: vec2f) {{{finish}\n}}\n",
        include_str!("stages.wgsl")
    );
    for (name, value) in [
        ("CLASS_SHIFT", class::SHIFT),
        ("GROUND", class::GROUND),
        ("TREE", class::TREE),
        ("CLUSTER_SIZE", CLUSTER_SIZE as u32),
        ("TRUTH_WORDS", TRUTH_WORDS as u32),
        ("BIN_PX", BIN_PX),
        ("ENTRY_COLUMNS", ENTRY_COLUMNS),
    ] {
        text += &format!("const {name} = {value}u;\n");
    }
    text += &format!("const SUBPIXELS = {SUBPIXELS}f;\n");
    for (axis, name) in ["SAMPLE_XS", "SAMPLE_YS"].into_iter().enumerate() {
        let [a, b, c, d] = samples.map(|eighths| eighths[axis]);
        text += &format!("const {name} = vec4f({a}, {b}, {c}, {d}) / 8;\n");
    }
    for (name, class) in [("ground", class::GROUND), ("tree", class::TREE), ("solid", class::WALL)] {
        text += &Tracer::function(&format!("place_{name}(anchor: vec3f, shape: vec3f, point: vec4f) -> vec4f"), |t| {
            let lens = ProjectionLanes(t, banks.frame);
            let (anchor, shape) = (lens.relative(t.vector_input("anchor")), t.vector_input("shape"));
            let clip = vertex::place(lens, class, anchor, shape, t.vector_input("point"), t.float_input("point.w"));
            format!("vec4f({}, {}, {}, {})", clip.x.1, clip.y.1, clip.depth.1, clip.w.1)
        });
    }
    text += &Tracer::function("whole(surface: u32, depth: f32) -> vec3u", |t| {
        returned(resolve::whole(t.word_input("surface"), t.float_input("depth")))
    });
    text += &Tracer::function("split(surface: vec4u, depth: vec4f) -> array<vec3u, 3>", |t| {
        let surfaces = [0, 1, 2, 3].map(|sample| t.word_input(&format!("surface[{sample}]")));
        let samples = Samples::new(surfaces, [0, 1, 2, 3].map(|sample| t.float_input(&format!("depth[{sample}]"))));
        let [first, second] = samples.split().map(returned);
        format!("array({first}, {second}, vec3u(u32({})))", samples.on_edge().1)
    });
    let signature = if output == Output::Truth {
        "truth(seen: vec3u, corner_px: vec2f) -> vec3u"
    } else {
        "color(seen: vec3u, corner_px: vec2f) -> u32"
    };
    text + &Tracer::function(signature, |t| {
        let fragment = Fragment {
            surface: t.word_input("seen.x"),
            depth: t.word_input("seen.y").reinterpret(),
            spot: t.word_input("seen.z"),
        };
        let (shader, corner_px) =
            (Shader::new(t, banks, banks.frame), [t.float_input("corner_px.x"), t.float_input("corner_px.y")]);
        if output == Output::Truth {
            let [depth, id, normal] = shader.truth(fragment, corner_px);
            format!("vec3u({}, {}, {})", depth.1, id.1, normal.1)
        } else {
            let mut batch = [Work::new(fragment)];
            shader.color::<false>(&mut batch, class::SKY, [true; 2], corner_px);
            batch[0].color.1.to_string()
        }
    })
}

fn returned(fragment: Fragment<Tracer>) -> String {
    format!("vec3u({}, {}, {})", fragment.surface.1, fragment.depth.bits().1, fragment.spot.1)
}
