#version 450
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer In { uvec4 inputs[]; };
layout(binding = 1) buffer Out { uint outputs[]; };

uint at = 14 * gl_GlobalInvocationID.x;
void put(float value) { outputs[at++] = floatBitsToUint(value); }

void main() {
    uvec4 v = inputs[gl_GlobalInvocationID.x];
    // Small multiples of a quarter, on which most arithmetic is exact.
    vec3 f = vec3(ivec3(v.xyz & 63) - 32) / 4;
    put(f.x * f.y - abs(f.z));
    put(clamp(f.x + f.y, 0, 1));
    put(min(f.x, -f.y) + 16 * max(f.y, f.z));
    put(floor(f.x) + 32 * ceil(f.y) + 1024 * trunc(f.z));
    put(roundEven(f.x) + fract(f.y));
    put(f.x > 0 ? f.y : f.z);
    put(f.x <= f.y && f.y != f.z ? 1 : 2);
    put(float(int(f.x * 3)) + float(uint(abs(f.y))));
    put(float(v.w));
    put(sqrt(abs(f.x)) + inversesqrt(1 + abs(f.y)) + 1 / (9 + f.z));
    put(exp2(f.x) + log2(9 + f.y));
    put(4 + sin(f.x) + cos(f.y));
    put(unpackHalf2x16(packHalf2x16(f.xy)).y);
    put(float(float16_t(f.x) * float16_t(f.y) + float16_t(f.z)));
}
