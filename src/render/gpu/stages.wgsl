// Bindings, entry points and visibility. Every other function that they call is traced from the Rust shading code.
//
// Visibility runs in compute, since data-centre GPUs have next to no raster hardware. One pass projects each cluster
// and notes where its triangles fall. In the next, each pixel tries the triangles over it, front to back, and shades.

@group(0) @binding(0) var<storage> frame: array<u32>;
@group(0) @binding(1) var<storage> shapes: array<u32>;
@group(0) @binding(2) var<storage> maps: array<u32>;
@group(0) @binding(3) var<storage> shadows: array<u32>;

// As in `region.rs`.
struct Entry {
    anchor: array<f32, 3>,
    shape: array<f32, 3>,
    offset: u32,
    vertices: u32,
    triangles: u32,
    surface: u32,
    bounds: vec2u,
    nearest_depth: f32,
    scratch: u32,
}

struct Region {
    corner_px: vec2f,
    from_centre_px: vec2f,
    size_px: vec2u,
    count: u32,
    nearest_depth: f32,
    entries: array<Entry>,
}

@group(0) @binding(4) var<storage> region: Region;
@group(0) @binding(5) var<storage> bins: array<u32>;
// For each entry: a bit for each triangle that may show, each triangle's bounds, and each vertex in two halves.
@group(0) @binding(6) var<storage, read_write> scratch: array<vec2u>;
@group(0) @binding(7) var<storage, read_write> pixels: array<u32>;

// Bounds are the first and last pixels, from the region's corner, at 16 bits an axis.
fn holds(bounds: vec2u, pixel: vec2u) -> bool {
    return all(pixel >= vec2u(bounds.x & 0xffff, bounds.x >> 16)) & all(pixel <= vec2u(bounds.y & 0xffff, bounds.y >> 16));
}

fn corner_numbers(triangle: u32) -> vec3u {
    return (vec3u(triangle) >> vec3u(0, 7, 14)) & vec3u(127);
}

// Subpixels from the region's corner, and depth, all times w. Beyond the near plane it is snapped, and w is 1.
fn vertex(entry: Entry, number: u32) -> vec4f {
    let at = entry.offset + number;
    let step = entry.vertices;
    let point = bitcast<vec4f>(vec4u(shapes[at], shapes[at + step], shapes[at + 2 * step], shapes[at + 3 * step]));
    let anchor = vec3f(entry.anchor[0], entry.anchor[1], entry.anchor[2]);
    let shape = vec3f(entry.shape[0], entry.shape[1], entry.shape[2]);
    var clip: vec4f;
    switch entry.surface >> CLASS_SHIFT {
        case GROUND: { clip = place_ground(anchor, shape, point); }
        case TREE: { clip = place_tree(anchor, shape, point); }
        default: { clip = place_solid(anchor, shape, point); }
    }
    if clip.z < clip.w * region.nearest_depth {
        let seen = clip.xyz / clip.w;
        return vec4f(floor(seen.xy * SUBPIXELS + 0.5) - region.from_centre_px * SUBPIXELS, seen.z, 1);
    }
    return vec4f((clip.xy - region.from_centre_px * clip.w) * SUBPIXELS, clip.zw);
}

var<workgroup> corners: array<vec4f, CLUSTER_SIZE>;
var<workgroup> showing: array<atomic<u32>, 4>;

@compute @workgroup_size(64)
fn project(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    let index = group.y * ENTRY_COLUMNS + group.x;
    if index >= region.count {
        return;
    }
    let entry = region.entries[index];
    for (var number = lane; number < entry.vertices; number += 64) {
        let corner = vertex(entry, number);
        corners[number] = corner;
        scratch[entry.scratch + 2 + entry.triangles + 2 * number] = bitcast<vec2u>(corner.xy);
        scratch[entry.scratch + 3 + entry.triangles + 2 * number] = bitcast<vec2u>(corner.zw);
    }
    workgroupBarrier();
    for (var number = lane; number < entry.triangles; number += 64) {
        let numbers = corner_numbers(shapes[entry.offset + 4 * entry.vertices + number]);
        let a = corners[numbers.x];
        let b = corners[numbers.y];
        let c = corners[numbers.z];
        // No sample lies within an eighth of its pixel's edge.
        let first = max(ceil(min(min(a.xy, b.xy), c.xy) / SUBPIXELS - 0.875), vec2f(0));
        let last = min(floor(max(max(a.xy, b.xy), c.xy) / SUBPIXELS - 0.125), vec2f(region.size_px - 1));
        var shows = all(first <= last) & ((b.x - a.x) * (c.y - a.y) <= (b.y - a.y) * (c.x - a.x));
        var bounds = vec2u(u32(first.x) | (u32(first.y) << 16), u32(last.x) | (u32(last.y) << 16));
        if any(vec3f(a.w, b.w, c.w) != vec3f(1)) {
            shows = max(max(a.w, b.w), c.w) > 0;
            bounds = entry.bounds;
        }
        if shows {
            scratch[entry.scratch + 2 + number] = bounds;
            atomicOr(&showing[number / 32], 1u << (number % 32));
        }
    }
    workgroupBarrier();
    if lane < 2 {
        scratch[entry.scratch + lane] = vec2u(atomicLoad(&showing[2 * lane]), atomicLoad(&showing[2 * lane + 1]));
    }
}

fn projected(first: u32, number: u32) -> vec4f {
    return bitcast<vec4f>(vec4u(scratch[first + 2 * number], scratch[first + 2 * number + 1]));
}

// Four samples' shares of the corner that is opposite an edge, or -1 outside it. Two triangles that share the edge
// compare the same two products, so no sample falls between them (Woop, Benthin and Wald 2013).
fn shares(start: vec4f, end: vec4f, xs: vec4f, ys: vec4f) -> vec4f {
    let inner = (start.y - ys * start.w) * (end.x - xs * end.w);
    let outer = (start.x - xs * start.w) * (end.y - ys * end.w);
    let along = end.xy * start.w - start.xy * end.w;
    let top_left = (along.y > 0) | ((along.y == 0) & (along.x <= 0));
    return select(vec4f(-1), max(inner - outer, vec4f(0)), (inner > outer) | ((inner == outer) & vec4(top_left)));
}

struct Samples {
    surfaces: vec4u,
    depths: vec4f,
}

fn look(pixel: vec2u) -> Samples {
    var seen = Samples();
    let xs = (f32(pixel.x) + SAMPLE_XS) * SUBPIXELS;
    let ys = (f32(pixel.y) + SAMPLE_YS) * SUBPIXELS;
    let bin = pixel.y / BIN_PX * ((region.size_px.x + BIN_PX - 1) / BIN_PX) + pixel.x / BIN_PX;
    let end = bins[bin + 1];
    for (var place = bins[bin]; place < end; place++) {
        let entry = &region.entries[bins[place]];
        // Entries come nearest first, so none of the rest can show either.
        if all(seen.depths >= vec4f(entry.nearest_depth)) {
            break;
        }
        if !holds(entry.bounds, pixel) {
            continue;
        }
        let first = entry.scratch;
        for (var word = 0u; 32 * word < entry.triangles; word++) {
            for (var bits = scratch[first + word / 2][word % 2]; bits != 0; bits &= bits - 1) {
                let number = 32 * word + firstTrailingBit(bits);
                if !holds(scratch[first + 2 + number], pixel) {
                    continue;
                }
                let triangle = shapes[entry.offset + 4 * entry.vertices + number];
                let numbers = corner_numbers(triangle);
                let a = projected(first + 2 + entry.triangles, numbers.x);
                let b = projected(first + 2 + entry.triangles, numbers.y);
                let c = projected(first + 2 + entry.triangles, numbers.z);
                let of_a = shares(b, c, xs, ys);
                let of_b = shares(c, a, xs, ys);
                let of_c = shares(a, b, xs, ys);
                let ws = of_a * a.w + of_b * b.w + of_c * c.w;
                let depths = (of_a * a.z + of_b * b.z + of_c * c.z) / ws;
                let inside = (min(min(of_a, of_b), of_c) >= vec4f(0)) & (ws > vec4f(0));
                let wins = inside & (depths > seen.depths) & (depths <= vec4f(region.nearest_depth));
                let surface = entry.surface + (triangle >> 22) + (((triangle >> 21) & 1) << CLASS_SHIFT);
                seen = Samples(select(seen.surfaces, vec4u(surface), wins), select(seen.depths, depths, wins));
            }
        }
    }
    return seen;
}

@compute @workgroup_size(8, 8)
fn shade(@builtin(global_invocation_id) id: vec3u) {
    if all(id.xy < region.size_px) {
        finish(look(id.xy), id.y * region.size_px.x + id.x, region.corner_px + vec2f(id.xy));
    }
}
