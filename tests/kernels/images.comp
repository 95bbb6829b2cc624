#version 450
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer In { uvec4 inputs[]; };
layout(binding = 1) buffer Out { uint outputs[]; };
// Each has 8 by 8 texels. The first has three layers, and two levels.
layout(binding = 2) uniform usampler2DArray layers;
layout(binding = 3, r32ui) uniform uimage2D storage;

void main() {
    uint at = 6 * gl_GlobalInvocationID.x;
    ivec4 v = ivec4(inputs[gl_GlobalInvocationID.x] % uvec4(4, 4, 3, 2));
    vec3 centre = vec3((v.xy + 0.5) / (8 >> v.w), v.z);
    outputs[at++] = texelFetch(layers, v.xyz, v.w).y;
    outputs[at++] = textureLodOffset(layers, centre, v.w, ivec2(1, -2)).z;
    outputs[at++] = textureGather(layers, vec3((v.xy + 1.0) / 8, v.z), 3).x;
    outputs[at++] = textureSize(layers, v.w).y + 100 * textureSize(layers, 0).z + 10000 * textureQueryLevels(layers);

    ivec2 own = ivec2(gl_LocalInvocationID.x % 8, gl_LocalInvocationID.x / 8);
    imageStore(storage, own, uvec4(at));
    outputs[at++] = imageAtomicAdd(storage, own, v.x);
    outputs[at++] = imageLoad(storage, own).x;
}
