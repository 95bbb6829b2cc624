// A vertex and a fragment shader in one file, with every kind of texture access.

struct Camera {
    projection: mat4x4f,
    spin: mat2x2f,
    exposure: f32,
}

struct Varyings {
    @builtin(position) position: vec4f,
    @location(0) uv: vec2f,
    @location(1) @interpolate(flat) layer: u32,
    @location(3) @interpolate(linear, centroid) color: vec3f,
}

struct Targets {
    @location(0) color: vec4f,
    @location(1) sizes: vec4u,
    @builtin(frag_depth) depth: f32,
}

@group(0) @binding(0) var<uniform> camera: Camera;
@group(0) @binding(1) var<uniform> tints: array<vec4f, 4>;
@group(1) @binding(0) var smooth_sampler: sampler;
@group(1) @binding(1) var comparer: sampler_comparison;
@group(1) @binding(2) var albedo: texture_2d<f32>;
@group(1) @binding(3) var layers: texture_2d_array<f32>;
@group(1) @binding(4) var sky: texture_cube<f32>;
@group(1) @binding(5) var shadow: texture_depth_2d;
@group(1) @binding(6) var labels: texture_3d<u32>;

@vertex
fn place(@location(0) corner: vec3f, @location(2) color: vec3f, @builtin(vertex_index) vertex: u32) -> Varyings {
    let uv = camera.spin * corner.xy;
    let height = textureSampleLevel(albedo, smooth_sampler, uv, 1.0).x;
    return Varyings(camera.projection * vec4(corner.xy, height, 1.0), uv, vertex % 2, color * tints[vertex % 4].rgb);
}

fn light(in: Varyings) -> f32 {
    let near = textureGatherCompare(shadow, comparer, in.uv, 0.4);
    return textureSampleCompare(shadow, comparer, in.uv, 0.5) + near.y + textureLoad(shadow, vec2(1, 2), 0);
}

@fragment
fn shade(in: Varyings, @builtin(front_facing) is_front: bool) -> Targets {
    var color = textureSample(albedo, smooth_sampler, in.uv, vec2(1, -1)) * light(in);
    color += textureSampleBias(layers, smooth_sampler, in.uv, in.layer, 0.5);
    color += textureSampleGrad(albedo, smooth_sampler, in.uv, dpdx(in.uv), dpdyFine(in.uv));
    color += textureSample(sky, smooth_sampler, in.color) + textureGather(2, albedo, smooth_sampler, in.uv);
    color += textureSampleBaseClampToEdge(albedo, smooth_sampler, in.uv) + fwidth(in.uv.x);
    if in.position.x > 6.0 || !is_front {
        discard;
    }
    let label = textureLoad(labels, vec3(vec2u(in.position.xy) % 4, 1), 0).x;
    let sizes = vec4(textureDimensions(layers).x, textureNumLayers(layers), textureNumLevels(albedo), label);
    return Targets(color * camera.exposure, sizes, in.position.z * 0.5);
}
