#version 450
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer In { uvec4 inputs[]; };
layout(binding = 1) buffer Out { uint outputs[]; };

void main() {
    uvec4 v = inputs[gl_GlobalInvocationID.x];
    uint table[256];
    for (uint i = 0; i < 256; i++) table[(i + v.x) % 256] = i ^ v.y;
    outputs[gl_GlobalInvocationID.x] = table[v.z % 256] + table[v.w % 256];
}
