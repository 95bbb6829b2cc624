#version 450
// in: 2 0
// out: _ 4
// The conditions come from memory that WGSL distrusts, and one of them skips the barriers by returning.
layout(local_size_x = 4) in;
layout(std430, binding = 0) coherent buffer Data { uint mode, total; };
shared uint sum;
const uint rounds[3] = uint[](5u, 3u, 1u);
void main() {
    if (mode == 0u) return;
    if (gl_LocalInvocationIndex == 0u) { sum = 0u; memoryBarrierShared(); }
    barrier();
    for (uint k = 0u; k < rounds[mode]; k++) { atomicAdd(sum, 1u); barrier(); }
    if (gl_LocalInvocationIndex == 0u) total = sum;
}
