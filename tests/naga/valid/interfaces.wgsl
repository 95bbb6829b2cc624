// Each `//#` begins a module of its own. See `harness.wgsl`.

//# textures and samplers as parameters
@group(0) @binding(0) var picture: texture_2d<f32>;
@group(0) @binding(1) var linear: sampler;
fn look(t: texture_2d<f32>, s: sampler, at: vec2f) -> vec4f { return textureSample(t, s, at); }
@fragment fn main(@location(0) at: vec2f) -> @location(0) vec4f { return look(picture, linear, at); }

//# textures and samplers in lets
requires texture_and_sampler_let;
@group(0) @binding(0) var picture: texture_2d<f32>;
@group(0) @binding(1) var linear: sampler;
@fragment fn main(@location(0) at: vec2f) -> @location(0) vec4f { let t = picture; let s = linear; return textureSample(t, s, at); }

//# every way to sample
@group(0) @binding(0) var s: sampler;
@group(0) @binding(1) var t1: texture_1d<f32>;
@group(0) @binding(2) var t2: texture_2d<f32>;
@group(0) @binding(3) var layers: texture_2d_array<f32>;
@group(0) @binding(4) var t3: texture_3d<f32>;
@group(0) @binding(5) var cube: texture_cube<f32>;
@group(0) @binding(6) var cubes: texture_cube_array<f32>;
@group(0) @binding(7) var words: texture_2d<u32>;
const OFFSET = vec2(1, -1);
@fragment fn main(@location(0) p: vec3f) -> @location(0) vec4f {
    return textureSample(t1, s, 0.5) + textureSample(t2, s, vec2(0, 1), OFFSET) + textureSample(layers, s, p.xy, 1u, vec2i())
        + textureSampleBias(t3, s, p, 1, vec3(1)) + textureSampleLevel(cubes, s, p, 1, 2) + textureSampleGrad(cube, s, p, vec3(0), vec3(1))
        + textureSampleLevel(t1, s, p.x, 0) + textureSampleBaseClampToEdge(t2, s, p.xy) + textureGather(1u, t2, s, p.xy, OFFSET * 2)
        + vec4f(textureGather(2, words, s, p.xy)) + textureSampleGrad(layers, s, p.xy, 0, p.xy, p.yz, bitcast<vec2i>(vec2u(1)));
}

//# every way to read depth
@group(0) @binding(0) var s: sampler;
@group(0) @binding(1) var c: sampler_comparison;
@group(0) @binding(2) var d: texture_depth_2d;
@group(0) @binding(3) var layers: texture_depth_2d_array;
@group(0) @binding(4) var cube: texture_depth_cube;
@group(0) @binding(5) var cubes: texture_depth_cube_array;
@group(0) @binding(6) var many: texture_depth_multisampled_2d;
@fragment fn main(@location(0) p: vec3f) -> @location(0) vec4f {
    let x = textureSample(d, s, p.xy) + textureSampleLevel(layers, s, p.xy, 1, 2u) + textureSampleLevel(cube, s, p, 1) + textureSampleCompare(cubes, c, p, 1, 1)
        + textureSampleCompareLevel(d, c, p.xy, 0.5, vec2(1)) + textureLoad(d, vec2(1), 0) + textureLoad(many, vec2u(p.xy), 1u);
    return x + textureGather(d, s, p.xy) + textureGatherCompare(layers, c, p.xy, 1u, 0) + textureGather(cubes, s, p, 1);
}

//# loads, stores and queries with either sign
@group(0) @binding(0) var t1: texture_1d<i32>;
@group(0) @binding(1) var layers: texture_2d_array<f32>;
@group(0) @binding(2) var many: texture_multisampled_2d<f32>;
@group(0) @binding(3) var cubes: texture_cube_array<f32>;
@group(0) @binding(4) var out1: texture_storage_1d<rgba32float, write>;
@group(0) @binding(5) var both: texture_storage_2d_array<r32uint, read_write>;
@group(0) @binding(6) var in3: texture_storage_3d<rgba8snorm, read>;
@compute @workgroup_size(1) fn main(@builtin(global_invocation_id) id: vec3u) {
    let n = textureNumLayers(cubes) + textureNumLevels(t1) + textureNumSamples(many) + textureDimensions(layers, 1u).x + textureDimensions(in3).z
        + textureDimensions(t1, 0) + textureNumLayers(both) + textureDimensions(many).y + textureDimensions(cubes, 1).y;
    textureStore(both, id.xy, 1i, textureLoad(both, vec2(1), 0u) + n);
    textureBarrier();
    textureStore(both, vec2(0), 1u, vec4(1));
    textureStore(out1, 1, textureLoad(layers, vec2i(id.xy), 1u, 0i) + textureLoad(many, id.xy, 1) + textureLoad(in3, id) + vec4f(textureLoad(t1, 1u, 0u)));
    textureStore(out1, id.x, vec4(1, 2, 3, 4));
}

//# pointers to uniform and read-only memory
struct Lights { count: u32, list: array<vec4f> }
@group(0) @binding(0) var<uniform> camera: mat4x4f;
@group(0) @binding(1) var<storage> lights: Lights;
fn column(p: ptr<uniform, vec4f>) -> vec4f { return *p; }
fn last(p: ptr<storage, Lights>) -> vec4f { return p.list[arrayLength(&p.list) - 1]; }
fn first(p: ptr<storage, array<vec4f>, read>) -> vec4f { return p[0]; }
@vertex fn main() -> @builtin(position) vec4f { return column(&camera[1]) + last(&lights) + first(&lights.list); }

//# uniform buffers with the layout of storage
requires uniform_buffer_standard_layout;
struct Inner { a: f32 }
struct Settings { inner: Inner, b: f32, weights: array<f32, 4>, m: mat3x2f }
@group(0) @binding(0) var<uniform> settings: Settings;
@fragment fn main(@location(0) @interpolate(flat) n: u32) -> @location(0) f32 { return settings.weights[n] + settings.b + settings.m[n].y; }

//# interpolation and outputs
enable f16, clip_distances;
const FIRST = 1;
struct Out {
    @builtin(position) @invariant p: vec4f, @location(FIRST) @interpolate(flat, either) a: u32, @location(FIRST + 1u) @interpolate(linear, centroid,) b: f16,
    @location(3) @interpolate(perspective, sample) c: vec2f, @location(4) @interpolate(flat, first) d: vec2i, @builtin(clip_distances) clip: array<f32, 2>,
}
@vertex fn main(@location(0) @interpolate(flat) a: u32, @location(1) b: vec2i, @location(2) h: vec4h) -> Out { var o: Out; o.a = a; o.d = b; o.b = h.x; return o; }

//# the built-ins of a fragment shader
enable primitive_index, subgroups;
struct Out { @builtin(frag_depth, less) depth: f32, @builtin(sample_mask) mask: u32, @location(0) color: vec4u }
@fragment fn main(@builtin(position) @invariant p: vec4f, @builtin(front_facing) front: bool, @builtin(sample_index) n: u32, @builtin(sample_mask) mask: u32,
    @builtin(primitive_index) primitive: u32, @builtin(subgroup_size) size: u32, @builtin(subgroup_invocation_id) lane: u32) -> Out {
    if !front { discard; }
    return Out(fwidth(p.x) + dpdx(1.0) + dpdyFine(vec2(1, 2)).x, mask, vec4(n, primitive, size, quadSwapY(lane)));
}

//# a function that ends in discard and return
fn gone() -> f32 { discard; return 0; }
fn also() { discard; }
@fragment fn main() -> @location(0) f32 { also(); loop { continuing { also(); break if true; } } return gone(); }

//# discard in a continuing block
@fragment fn main(@location(0) x: f32) { loop { continuing { if x > 0 { discard; } break if true; } } }

//# subgroup built-ins in a workgroup of several dimensions
enable subgroups;
requires subgroup_id, subgroup_uniformity;
@group(0) @binding(0) var<storage, read_write> out: array<u32>;
@compute @workgroup_size(8, 8) fn main(@builtin(subgroup_invocation_id) lane: u32, @builtin(subgroup_id) id: u32, @builtin(num_subgroups) count: u32) { out[lane] = id + count; }

//# immediate data
requires immediate_address_space;
struct Push { scale: f32, offset: vec4f }
var<immediate> push: Push;
fn read(p: ptr<immediate, f32>) -> f32 { return *p; }
@vertex fn main() -> @builtin(position) vec4f { return push.offset * read(&push.scale); }

//# two sources of blending
enable dual_source_blending;
struct Out { @location(0) @blend_src(0) a: vec4f, @location(0) @blend_src(1) b: vec4f }
@fragment fn main() -> Out { return Out(vec4(1), vec4(0.5)); }

//# a workgroup size from overrides and constants
override width = 4u;
@id(7) override height: u32 = width / 2;
@compute @workgroup_size(width * 2, height, u32(mix(1.0, 3.0, 0.5))) fn main() {}

//# resources that share a binding, or have no use
@group(0) @binding(0) var<uniform> a: f32;
@group(0) @binding(0) var<storage> b: f32;
@group(0) @binding(1) var video: texture_external;
@group(0) @binding(2) var screen: texture_storage_2d<bgra8unorm, write>;
@group(0) @binding(3) var picture: texture_2d<f32>;
@fragment fn main() -> @location(0) f32 { _ = picture; return a; }

//# attributes on a struct that is no interface
struct S { @location(0) a: u32, @builtin(position) p: vec4f, @size(32) @align(32) b: bool }
@must_use fn make() -> S { return S(); }
@fragment fn main() -> @location(0) u32 { return make().a; }

//# more formats of texels
requires texture_formats_tier1;
@group(0) @binding(0) var a: texture_storage_2d<r8unorm, write>;
@group(0) @binding(1) var b: texture_storage_2d<rgb10a2uint, write>;
@group(0) @binding(2) var c: texture_storage_2d<rg11b10ufloat, write>;
@compute @workgroup_size(1) fn main() { textureStore(a, vec2(0), vec4(1)); textureStore(b, vec2(0), vec4(1)); textureStore(c, vec2(0), vec4(1)); }

//# atomics in a buffer of a fragment shader
struct Histogram { total: atomic<u32>, bins: array<atomic<i32>> }
@group(0) @binding(0) var<storage, read_write> h: Histogram;
fn bump(p: ptr<storage, atomic<i32>, read_write>) { atomicAdd(p, 1); }
@fragment fn main(@builtin(position) p: vec4f) { bump(&h.bins[u32(p.x)]); atomicStore(&h.total, arrayLength(&h.bins)); }
