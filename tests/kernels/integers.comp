#version 450
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_EXT_integer_dot_product : require
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer In { uvec4 inputs[]; };
layout(binding = 1) buffer Out { uint outputs[]; };

void main() {
    uint at = 24 * gl_GlobalInvocationID.x;
    uvec4 v = inputs[gl_GlobalInvocationID.x];
    uint a = v.x, b = v.y, c = v.z, unused, carry;
    int signedHigh, signedLow;
    outputs[at++] = a * b + c;
    umulExtended(a, b, outputs[at++], unused);
    imulExtended(int(a), int(b), signedHigh, signedLow);
    outputs[at++] = signedHigh;
    outputs[at++] = a / (b | 1u);
    outputs[at++] = int(a) / 7;
    outputs[at++] = a + b - c;
    uaddCarry(a, b, carry);
    outputs[at++] = carry;
    outputs[at++] = (a & b) | (~a & c);
    outputs[at++] = (a << (b & 31)) ^ (a >> (c & 31)) ^ uint(int(b) >> (a & 31));
    outputs[at++] = a << 7 | a >> 25;
    outputs[at++] = bitfieldExtract(a, int(b & 15), int(c & 15));
    outputs[at++] = bitfieldExtract(int(a), int(b & 15), int(c & 15));
    outputs[at++] = bitfieldInsert(a, v.w, int(b & 15), int(c & 15));
    outputs[at++] = bitfieldReverse(a) + bitCount(b);
    outputs[at++] = findLSB(a);
    outputs[at++] = findMSB(a);
    outputs[at++] = findMSB(int(a));
    outputs[at++] = min(a, b) - max(int(a), int(c));
    outputs[at++] = abs(int(a)) + sign(int(b));
    outputs[at++] = int(a) < int(b) ? c : v.w;
    outputs[at++] = uint((pack64(v.xy) * pack64(v.zw) + pack64(v.yz)) >> 20);
    outputs[at++] = int(int16_t(a) * int16_t(b) + int16_t(int8_t(c)));
    outputs[at++] = dotPacked4x8EXT(int(a), int(b));
    outputs[at++] = dotPacked4x8AccSatEXT(a, b, c);
}
