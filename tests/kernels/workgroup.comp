#version 450
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer In { uvec4 inputs[]; };
layout(binding = 1) buffer Out { uint outputs[]; };

shared uint sums[64];
shared uint greatest;

void main() {
    uint own = gl_LocalInvocationID.x;
    uvec4 v = inputs[gl_GlobalInvocationID.x];
    sums[own] = v.x;
    greatest = 0;
    barrier();
    atomicMax(greatest, v.y);
    for (uint step = 1; step < 64; step *= 2) {
        uint before = own >= step ? sums[own - step] : 0;
        barrier();
        sums[own] += before;
        barrier();
    }
    outputs[2 * gl_GlobalInvocationID.x] = sums[own] ^ greatest;
    atomicAdd(outputs[2 * (gl_GlobalInvocationID.x ^ 37) + 1], v.z);
}
