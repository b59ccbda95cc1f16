//! The WGSL of one kind of output: the hand-written stages, and the shading traced from Rust.

use crate::lanes::Tracer;
use crate::render::canvas::TRUTH_WORDS;
use crate::render::layout::{Banks, ProjectionLanes, class};
use crate::render::plan::Output;
use crate::render::shade::resolve::{self, Fragment, Samples};
use crate::render::shade::{Shader, Work, vertex};

/// Fragments travel between functions as (surface, the bits of the depth, spot).
const MULTISAMPLED: &str = "
    let fragments = split(
        vec4u(surface_at(pixel, 0), surface_at(pixel, 1), surface_at(pixel, 2), surface_at(pixel, 3)),
        vec4f(depth_at(pixel, 0), depth_at(pixel, 1), depth_at(pixel, 2), depth_at(pixel, 3)));
    var sum = 0u;
    for (var which = 0u; which <= fragments[2].x; which++) {
        sum += color(select(fragments[0], fragments[1], which == 1), corner_px);
    }
    pixels[index] = sum;";
const SINGLE: &str = "pixels[index] = color(whole(surface_at(pixel, 0), depth_at(pixel, 0)), corner_px);";
const TRUTH: &str = "
    let words = truth(whole(surface_at(pixel, 0), depth_at(pixel, 0)), corner_px);
    for (var word = 0u; word < 3; word++) {
        pixels[index * TRUTH_WORDS + word] = words[word];
    }";

pub fn wgsl(output: Output) -> String {
    let banks = Banks::new([&[]; 4]);
    let (finish, textures) = match output {
        Output::Color { multisampled: true } => (MULTISAMPLED, "multisampled_2d"),
        Output::Color { multisampled: false } => (SINGLE, "2d"),
        Output::Truth => (TRUTH, "2d"),
    };
    let mut text = format!(
        "alias SURFACE_TEXTURE = texture_{textures}<u32>;\nalias DEPTH_TEXTURE = texture_depth_{textures};\n\
         const CLASS_SHIFT = {}u;\nconst GROUND = {}u;\nconst TREE = {}u;\nconst TRUTH_WORDS = {TRUTH_WORDS}u;\n\
         {}\nfn finish(pixel: vec2u, index: u32, corner_px: vec2f) {{{finish}\n}}\n",
        class::SHIFT,
        class::GROUND,
        class::TREE,
        include_str!("stages.wgsl"),
    );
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
        let (shader, corner_px) = (Shader::new(t, banks), [t.float_input("corner_px.x"), t.float_input("corner_px.y")]);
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
