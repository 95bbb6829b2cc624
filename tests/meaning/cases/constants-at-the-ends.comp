#version 450
#extension GL_EXT_shader_explicit_arithmetic_types_float16 : require
// in: 1.0e-30 -60000.0 3.0e38 0 0 0 0
// out: _ _ _ 1.0e30 60000.0 3.0e-22 2.0
// routes: ir machine
layout(local_size_x = 1) in;
layout(std430, binding = 0) buffer Data { float v[]; };
void main() {
    v[3] = v[0] * 1e30 * 1e30;
    v[4] = float(float16_t(v[1]) + 60000.0hf + 60000.0hf);
    v[5] = v[2] * 1e-30 * 1e-30;
    v[6] = v[2] / 1.5e38;
}
