#version 450

// Two waves sum 64 numbers through shared memory. Each round
// adds the value from twice as far back.

layout(local_size_x = 64) in;

layout(std430, binding = 0) buffer Numbers {
    uint numbers[];
};

shared uint sums[64];

void main() {
    uint i = gl_LocalInvocationIndex;
    uint sum = numbers[i];
    for (uint back = 1u; back < 64u; back *= 2u) {
        sums[i] = sum;
        barrier();
        if (i >= back)
            sum += sums[i - back];
        barrier();
    }
    numbers[i] = sum;
}
