// naga reads WGSL. From there on it takes the same road as GLSL.

@group(0) @binding(0) var<uniform> gain: f32;
@group(0) @binding(1) var<storage, read> source: array<f32>;
@group(0) @binding(2) var<storage, read_write> sums: array<f32>;

@compute @workgroup_size(32)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if id.x < arrayLength(&sums) {
        sums[id.x] += gain * source[id.x];
    }
}
