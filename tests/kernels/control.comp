#version 450
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer In { uvec4 inputs[]; };
layout(binding = 1) buffer Out { uint outputs[]; };

void main() {
    uvec4 v = inputs[gl_GlobalInvocationID.x];
    uint sum = 0;
    for (uint n = v.x % 40 + 1; n != 1; n = n % 2 == 0 ? n / 2 : 3 * n + 1) {
        if (n % 5 == v.y % 5) continue;
        for (uint i = 0; i < n % 7; i++) {
            if (i == v.z % 8) break;
            if ((i + n) % 3 == 0) {
                sum += inputs[(i + n) % 64].w;
            } else {
                sum ^= inputs[i].x;
            }
        }
        if (n == v.w % 64) {
            outputs[gl_GlobalInvocationID.x] = ~sum;
            return;
        }
    }
    outputs[gl_GlobalInvocationID.x] = sum;
}
