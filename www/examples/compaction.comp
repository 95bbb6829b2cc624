#version 450
#extension GL_KHR_shader_subgroup_ballot : require
#extension GL_KHR_shader_subgroup_vote : require

// Moves the odd numbers to the front, in order. A ballot tells
// each lane how many lanes before it keep theirs.

layout(local_size_x = 32) in;

layout(std430, binding = 0) buffer Numbers {
    uint given[32];
    uint kept[32];
};

void main() {
    uint number = given[gl_LocalInvocationIndex];
    bool keep = (number & 1u) != 0u;
    if (!subgroupAny(keep))
        return;
    uint place = subgroupBallotExclusiveBitCount(subgroupBallot(keep));
    if (keep)
        kept[place] = number;
}
