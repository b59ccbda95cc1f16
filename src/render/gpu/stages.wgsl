// Bindings and entry points. Every function that they call is traced from the Rust shading code.

@group(0) @binding(0) var<storage> frame: array<u32>;
@group(0) @binding(1) var<storage> shapes: array<u32>;
@group(0) @binding(2) var<storage> maps: array<u32>;
@group(0) @binding(3) var<storage> shadows: array<u32>;

struct Item {
    anchor: array<f32, 3>,
    shape: array<f32, 3>,
    offset: u32,
    vertices: u32,
    triangles: u32,
    surface: u32,
}

struct Region {
    // The top left corner, from the picture's and from the principal point.
    corner_px: vec2f,
    from_centre_px: vec2f,
    size_px: vec2u,
    items: array<Item>,
}

@group(0) @binding(4) var<storage> region: Region;

@group(1) @binding(0) var surfaces: SURFACE_TEXTURE;
@group(1) @binding(1) var depths: DEPTH_TEXTURE;
@group(1) @binding(2) var<storage, read_write> pixels: array<u32>;

struct Corner {
    @builtin(position) position: vec4f,
    @location(0) @interpolate(flat) surface: u32,
}

@vertex
fn vertex(@builtin(vertex_index) index: u32, @builtin(instance_index) instance: u32) -> Corner {
    let item = region.items[instance];
    if index / 3 >= item.triangles {
        return Corner(vec4f(2, 2, 2, 1), 0);
    }
    let triangle = shapes[item.offset + 4 * item.vertices + index / 3];
    let at = item.offset + ((triangle >> (7 * (index % 3))) & 127);
    let step = item.vertices;
    let point = bitcast<vec4f>(vec4u(shapes[at], shapes[at + step], shapes[at + 2 * step], shapes[at + 3 * step]));
    let anchor = vec3f(item.anchor[0], item.anchor[1], item.anchor[2]);
    let shape = vec3f(item.shape[0], item.shape[1], item.shape[2]);
    var clip: vec4f;
    switch item.surface >> CLASS_SHIFT {
        case GROUND: { clip = place_ground(anchor, shape, point); }
        case TREE: { clip = place_tree(anchor, shape, point); }
        default: { clip = place_solid(anchor, shape, point); }
    }
    let unit = (clip.xy - region.from_centre_px * clip.w) * 2 / vec2f(region.size_px) - clip.w;
    let surface = item.surface + (triangle >> 22) + (((triangle >> 21) & 1) << CLASS_SHIFT);
    return Corner(vec4f(unit.x, -unit.y, clip.zw), surface);
}

// Four bytes, since a 32-bit integer target need not support multisampling.
@fragment
fn fragment(corner: Corner) -> @location(0) vec4u {
    return (vec4u(corner.surface) >> vec4u(0, 8, 16, 24)) & vec4u(255);
}

fn surface_at(pixel: vec2u, sample: i32) -> u32 {
    let bytes = textureLoad(surfaces, pixel, sample) << vec4u(0, 8, 16, 24);
    return bytes.x | bytes.y | bytes.z | bytes.w;
}

fn depth_at(pixel: vec2u, sample: i32) -> f32 {
    return textureLoad(depths, pixel, sample);
}

// Shading runs in compute, which data-centre GPUs are far quicker at than fragment shaders.
@compute @workgroup_size(8, 8)
fn shade(@builtin(global_invocation_id) id: vec3u) {
    if all(id.xy < region.size_px) {
        finish(id.xy, id.y * region.size_px.x + id.x, region.corner_px + vec2f(id.xy));
    }
}
