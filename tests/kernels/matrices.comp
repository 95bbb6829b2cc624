#version 450
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_KHR_cooperative_matrix : require
#extension GL_KHR_memory_scope_semantics : require
#extension GL_KHR_shader_subgroup_basic : require
// ANV offers only matrices of 8 rows, and NVK those of 16.
#ifndef ROWS
#define ROWS 16
#endif
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer In { uvec4 inputs[]; };
layout(binding = 1) coherent buffer Out { uint outputs[]; };

const int BY_ROW = gl_CooperativeMatrixLayoutRowMajor;
const int BY_COLUMN = gl_CooperativeMatrixLayoutColumnMajor;

// A workgroup's 512 outputs are a 16 by 16 and a 16 by 8 matrix of halves, their product, and that of two matrices of bytes.
void main() {
    uint start = 512 * gl_WorkGroupID.x;
    uvec4 own = inputs[gl_GlobalInvocationID.x];
    for (uint k = 0; k < 3; k++) {
        outputs[start + 3 * gl_LocalInvocationIndex + k] = packHalf2x16(vec2(own[k] & 15u, own[k] >> 28));
    }
    memoryBarrierBuffer();
    barrier();
    if (gl_SubgroupID != 0) return;

    for (uint row = 0; row < 16; row += ROWS) {
        coopmat<float16_t, gl_ScopeSubgroup, ROWS, 16, gl_MatrixUseA> a;
        coopmat<float16_t, gl_ScopeSubgroup, 16, 8, gl_MatrixUseB> b;
        coopMatLoad(a, outputs, start + 8 * row, 8, BY_ROW);
        coopMatLoad(b, outputs, start + 128, 8, BY_COLUMN);
        coopmat<float, gl_ScopeSubgroup, ROWS, 8, gl_MatrixUseAccumulator> c = coopMatMulAdd(a, b,
            coopmat<float, gl_ScopeSubgroup, ROWS, 8, gl_MatrixUseAccumulator>(0.5));
        coopMatStore(c, outputs, start + 192 + 8 * row, 8, BY_ROW);

        coopmat<int8_t, gl_ScopeSubgroup, ROWS, 32, gl_MatrixUseA> d;
        coopmat<int8_t, gl_ScopeSubgroup, 32, 8, gl_MatrixUseB> e;
        coopMatLoad(d, inputs, 2 * row, 2, BY_ROW);
        coopMatLoad(e, inputs, 32, 2, BY_COLUMN);
        coopmat<int, gl_ScopeSubgroup, ROWS, 8, gl_MatrixUseAccumulator> f = coopMatMulAdd(d, e,
            coopmat<int, gl_ScopeSubgroup, ROWS, 8, gl_MatrixUseAccumulator>(3));
        coopMatStore(f, outputs, start + 320 + 8 * row, 8, BY_ROW);
    }
}
