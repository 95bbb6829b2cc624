#version 450
// Results that do not depend on the size of a subgroup, as long as it is at least 4.
#extension GL_KHR_shader_subgroup_arithmetic : require
#extension GL_KHR_shader_subgroup_ballot : require
#extension GL_KHR_shader_subgroup_quad : require
#extension GL_KHR_shader_subgroup_shuffle : require
#extension GL_KHR_shader_subgroup_vote : require

layout(local_size_x = 4) in;

layout(binding = 0) buffer Data {
    uvec4 words[];
};

void main() {
    if (gl_WorkGroupID.x > 0) return;
    uint i = gl_SubgroupInvocationID;
    uint x = words[i].x;
    words[4 + i] = uvec4(subgroupAdd(x), subgroupExclusiveAdd(x), subgroupMin(int(x)), subgroupShuffleXor(x, 1));
    words[8 + i] = uvec4(subgroupElect(), subgroupAny(x % 3 == 0), subgroupQuadSwapDiagonal(x), subgroupBroadcast(x, 2));
    words[12 + i].x = subgroupBallotExclusiveBitCount(subgroupBallot(x % 2 == 0));
}
