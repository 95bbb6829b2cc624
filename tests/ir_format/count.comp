#version 450
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_KHR_shader_subgroup_arithmetic : require
layout(local_size_x = 8) in;
layout(std430, binding = 0) coherent buffer Data { uint total; uint words[8]; };
shared uint partial[8];
void main() {
    uint i = gl_LocalInvocationIndex, history[2] = uint[](words[i], 7u);
    partial[i] = subgroupInclusiveAdd(history[i & 1u]) + uint(uint8_t(i * 77u));
    barrier();
    atomicAdd(total, uint(uint64_t(partial[7u - i]) * 0x100000001ul >> 20));
}
