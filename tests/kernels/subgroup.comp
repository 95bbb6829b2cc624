#version 450
#extension GL_KHR_shader_subgroup_arithmetic : require
#extension GL_KHR_shader_subgroup_ballot : require
#extension GL_KHR_shader_subgroup_quad : require
#extension GL_KHR_shader_subgroup_shuffle : require
#extension GL_KHR_shader_subgroup_vote : require
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer In { uvec4 inputs[]; };
layout(binding = 1) buffer Out { uint outputs[]; };

void main() {
    uint at = 7 * gl_GlobalInvocationID.x;
    uvec4 v = inputs[gl_GlobalInvocationID.x];
    outputs[at++] = subgroupShuffle(v.x, v.y % gl_SubgroupSize);
    outputs[at++] = subgroupQuadSwapVertical(v.x);
    if (v.z % 3 == 0) return;
    outputs[at++] = subgroupBallot(v.x < v.y).x;
    outputs[at++] = subgroupBroadcastFirst(v.w);
    outputs[at++] = subgroupInclusiveAdd(v.x);
    outputs[at++] = subgroupMin(v.y);
    outputs[at++] = subgroupAny(v.w % 16 == 0) ? 1 : 2;
}
