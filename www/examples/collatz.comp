#version 450

// Each lane counts the steps from its number down to 1.
// Press Step, and watch lanes leave exec as they finish.

layout(local_size_x = 8) in;

layout(std430, binding = 0) buffer Numbers {
    uint numbers[];
};

void main() {
    uint n = numbers[gl_LocalInvocationIndex];
    uint steps = 0u;
    for (; n > 1u && steps < 200u; steps++)
        n = (n & 1u) == 0u ? n / 2u : 3u * n + 1u;
    numbers[gl_LocalInvocationIndex] = steps;
}
