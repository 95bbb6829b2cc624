use serde_json::{Value, json};

use crate::harness::{expect, expect_when_written_too, refusal, source};

fn shader(types: [&str; 3], statements: &str) -> Value {
    shaped([16; 3], types, statements)
}

/// `A`, `B` and `C` are the types of the matrices of a product, and `a`, `b` and `c` are buffers of their elements.
fn shaped([rows, columns, depth]: [usize; 3], [a, b, c]: [&str; 3], statements: &str) -> Value {
    let text = format!(
        "#extension GL_KHR_cooperative_matrix : require
        #extension GL_KHR_memory_scope_semantics : require
        #extension GL_KHR_shader_subgroup_basic : require
        #extension GL_EXT_shader_explicit_arithmetic_types : require
        #define A coopmat<{a}, gl_ScopeSubgroup, {rows}, {depth}, gl_MatrixUseA>
        #define B coopmat<{b}, gl_ScopeSubgroup, {depth}, {columns}, gl_MatrixUseB>
        #define C coopmat<{c}, gl_ScopeSubgroup, {rows}, {columns}, gl_MatrixUseAccumulator>
        #define ROWS gl_CooperativeMatrixLayoutRowMajor
        #define COLUMNS gl_CooperativeMatrixLayoutColumnMajor
        layout(local_size_x = 64) in;
        layout(set = 0, binding = 0) readonly buffer Left {{ {a} a[]; }};
        layout(set = 0, binding = 1) readonly buffer Right {{ {b} b[]; }};
        layout(set = 0, binding = 2) buffer Sum {{ {c} c[]; }};
        shared {c} staged[256];
        void main() {{ if (gl_SubgroupID == 0u) {{ {statements} }} }}"
    );
    source("a.comp", &text)
}

/// Seeded elements.
fn elements(count: usize, range: std::ops::Range<i32>) -> Vec<i32> {
    let mut random = fastrand::Rng::with_seed(count as u64 + range.end as u64);
    (0..count).map(|_| random.i32(range.clone())).collect()
}

/// A buffer of elements with so many bits.
fn buffer(bits: usize, elements: impl IntoIterator<Item = u32>) -> Value {
    let elements: Vec<u32> = elements.into_iter().map(|element| element & u32::MAX >> (32 - bits)).collect();
    let word = |parts: &[u32]| parts.iter().enumerate().map(|(place, part)| part << (place * bits)).sum::<u32>();
    json!({"words": elements.chunks(32 / bits).map(word).collect::<Vec<_>>()})
}

fn halves(elements: &[i32]) -> Value {
    buffer(16, elements.iter().map(|&element| half::f16::from_f32(element as f32).to_bits().into()))
}

fn floats(elements: &[i32]) -> Value {
    buffer(32, elements.iter().map(|&element| (element as f32).to_bits()))
}

fn integers(bits: usize, elements: &[i32]) -> Value {
    buffer(bits, elements.iter().map(|&element| element as u32))
}

/// Row by row.
fn matrix(element: impl Fn(usize, usize) -> i32) -> Vec<i32> {
    (0..256).map(|index| element(index / 16, index % 16)).collect()
}

#[test]
fn a_loop_sums_the_products_of_halves_in_floats() {
    // 16 by 48, row by row, and 48 by 16, column by column.
    let a = elements(768, -8..8);
    let b = elements(768, -9..9);
    let c = elements(256, -100..100);
    let statements = "C sum; coopMatLoad(sum, c, 0, 16, ROWS);
        for (uint k = 0u; k < 48u; k += 16u) {
            A left; coopMatLoad(left, a, k, 48, ROWS);
            B right; coopMatLoad(right, b, k, 48, COLUMNS);
            sum = coopMatMulAdd(left, right, sum);
        }
        coopMatStore(sum * 2.0 - C(1.0), c, 0, 16, ROWS);";
    let dot = |row: usize, column: usize| (0..48).map(|k| a[48 * row + k] * b[48 * column + k]).sum::<i32>();
    let sums = matrix(|row, column| 2 * (dot(row, column) + c[16 * row + column]) - 1);
    let job = json!({"buffers": {"Left": halves(&a), "Right": halves(&b), "Sum": floats(&c)}});
    expect_when_written_too(
        shader(["float16_t", "float16_t", "float"], statements),
        job,
        json!({"buffers": {"Sum": floats(&sums)}}),
    );
}

#[test]
fn halves_are_transposed_through_shared_memory() {
    let a = elements(256, -4..4);
    let b = elements(256, -5..5);
    let statements = "A left; coopMatLoad(left, a, 0, 16, COLUMNS);
        B right; coopMatLoad(right, b, 0, 16, ROWS);
        C sum = coopMatMulAdd(-left, right, C(3.0));
        for (int k = 0; k < sum.length(); k++) sum[k] = max(sum[k], 0.0hf);
        coopMatStore(sum, staged, 0, 16, COLUMNS);
        subgroupBarrier();
        coopMatLoad(sum, staged, 0, 16, ROWS);
        coopMatStore(sum, c, 0, 16, ROWS);";
    let sums = matrix(|column, row| (3 - (0..16).map(|k| a[16 * k + row] * b[16 * k + column]).sum::<i32>()).max(0));
    let job = json!({"buffers": {"Left": halves(&a), "Right": halves(&b), "Sum": halves(&[0; 256])}});
    expect_when_written_too(shader(["float16_t"; 3], statements), job, json!({"buffers": {"Sum": halves(&sums)}}));
}

#[test]
fn signed_and_unsigned_bytes_saturate() {
    let a = elements(256, -128..128);
    let b = elements(256, 0..256);
    let start = i32::MAX - 1000;
    let statements = format!(
        "A left; coopMatLoad(left, a, 0, 16, ROWS);
        B right; coopMatLoad(right, b, 0, 16, ROWS);
        coopMatStore(coopMatMulAdd(left, right, C({start}), gl_MatrixOperandsSaturatingAccumulation), c, 0, 16, ROWS);"
    );
    let sums = matrix(|row, column| start.saturating_add((0..16).map(|k| a[16 * row + k] * b[16 * k + column]).sum()));
    let job = json!({"buffers": {"Left": integers(8, &a), "Right": integers(8, &b), "Sum": integers(32, &[0; 256])}});
    expect(shader(["int8_t", "uint8_t", "int"], &statements), job, json!({"buffers": {"Sum": integers(32, &sums)}}));
}

#[test]
fn other_shapes_are_made_of_tiles() {
    for shape @ [rows, columns, depth] in [[16, 8, 16], [16, 16, 32], [32, 24, 48], [16, 8, 8], [8, 8, 32]] {
        let a = elements(rows * depth, -8..8);
        let b = elements(depth * columns, -9..9);
        let c = elements(rows * columns, -100..100);
        let dot =
            |row: usize, column: usize| (0..depth).map(|k| a[depth * row + k] * b[columns * k + column]).sum::<i32>();
        let sums: Vec<i32> = (0..rows * columns).map(|at| c[at] + dot(at / columns, at % columns)).collect();
        let statements = format!(
            "A left; coopMatLoad(left, a, 0, {depth}, ROWS);
            B right; coopMatLoad(right, b, 0, {columns}, ROWS);
            C sum; coopMatLoad(sum, c, 0, {columns}, ROWS);
            coopMatStore(coopMatMulAdd(left, right, sum), c, 0, {columns}, ROWS);"
        );
        let job = json!({"buffers": {"Left": halves(&a), "Right": halves(&b), "Sum": floats(&c)}});
        let request = shaped(shape, ["float16_t", "float16_t", "float"], &statements);
        expect(request, job, json!({"buffers": {"Sum": floats(&sums)}}));
        if depth > 8 {
            let job = json!({"buffers": {"Left": integers(8, &a), "Right": integers(8, &b), "Sum": integers(32, &c)}});
            let request = shaped(shape, ["int8_t", "int8_t", "int"], &statements);
            expect(request, job, json!({"buffers": {"Sum": integers(32, &sums)}}));
        }
    }
}

#[test]
fn what_the_chip_cannot_multiply_is_not_offered() {
    let product = "coopMatStore(coopMatMulAdd(A(1.0), B(1.0), C(0.0)), c, 0, 16, ROWS);";
    assert!(
        refusal(shader(["float"; 3], product)).contains("matrices of float and float with an accumulator of float")
    );
    let small = "coopMatStore(coopmat<float, gl_ScopeSubgroup, 8, 8, gl_MatrixUseA>(1.0), c, 0, 8, ROWS);";
    assert!(refusal(shader(["float"; 3], small)).contains("8 by 8"));
}
