#version 450
#extension GL_INTEL_shader_integer_functions2 : require

// One step of a particle, captured by transform feedback.
// Flip the options above to see IR and assembly change.

layout(location = 0) in vec3 position;
layout(location = 1) in uvec2 heat; // now, and at rest
layout(location = 2) in uint seed;

layout(xfb_buffer = 0, xfb_stride = 32) out;
layout(xfb_offset = 0) out vec3 nextPosition;
layout(xfb_offset = 16) flat out uvec2 nextHeat;
layout(xfb_buffer = 1, xfb_offset = 0) flat out uint nextSeed;

uniform float timeStep;

void main() {
    // lower_hadd: an average that cannot overflow.
    nextHeat = uvec2(average(heat.x, heat.y), heat.y);

    // lower_mul_2x32_64: both halves of a 64-bit product.
    uint high, low;
    umulExtended(seed, 0x9E3779B9u, high, low);
    nextSeed = high ^ low;

    float lift = float(nextSeed >> 8) / 16777216.0;
    nextPosition = position + vec3(0.0, lift * timeStep, 0.0);
    gl_Position = vec4(nextPosition, 1.0);
}
