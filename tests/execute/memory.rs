use serde_json::json;

use crate::harness::{LANES, compute, compute_with, expect, operands, source};

#[test]
fn indexed_arrays_in_registers_and_in_scratch() {
    for length in [6, 200] {
        let statements = format!(
            "uint list[{length}]; for (uint k = 0u; k < {length}u; k++) list[k] = k * k + b;
            list[a % {length}u] = 9u; r = list[b % {length}u] + list[n];"
        );
        compute(&statements, |a, b| {
            let element = |k: u32| if k == a % length { 9 } else { b.wrapping_add(k * k) };
            element(b % length).wrapping_add(element(5))
        });
    }
}

#[test]
fn a_constant_table() {
    let table: Vec<_> = (0..100u32).map(|k| format!("{}u", k * k * k)).collect();
    let declaration = format!("const uint cubes[] = uint[]({});", table.join(", "));
    compute_with(&declaration, "r = cubes[a % 100u] + cubes[n];", |a, _, _, _| (a % 100).pow(3) + 125);
}

#[test]
fn shared_memory_across_waves() {
    let declarations = format!("shared uvec3 slots[{LANES}]; shared uint largest;");
    let statements = format!(
        "if (i == 0u) largest = 0u; slots[i] = uvec3(a, b, i); barrier(); atomicMax(largest, b >> 3); barrier();
        uvec3 other = slots[{LANES}u - 1u - i]; r = other.x ^ other.y + other.z ^ largest;"
    );
    compute_with(&declarations, &statements, |_, _, i, _| {
        let [a, b] = operands()[(LANES - 1 - i) as usize];
        a ^ b.wrapping_add(LANES - 1 - i) ^ u32::MAX >> 3
    });
}

#[test]
fn atomics_over_several_workgroups() {
    let text = "layout(local_size_x = 5, local_size_y = 3) in;
        layout(std430) buffer Data { uint sum; uint winners; uint lock; uint length; uint rest[]; };
        layout(binding = 1, offset = 4) uniform atomic_uint count;
        void main() {
            atomicAdd(sum, gl_GlobalInvocationID.x * gl_GlobalInvocationID.y);
            if (atomicCompSwap(lock, 0u, 7u) == 0u) atomicAdd(winners, 1u);
            atomicCounterIncrement(count);
            length = uint(rest.length());
        }";
    let job = json!({"groups": [2, 2, 1], "buffers": {"Data": {"words": [0, 0, 0, 0, 1, 2]}}});
    let buffers = json!({"Data": {"words": [45 * 15, 1, 7, 2, 1, 2]}, "atomic_counters[1]": {"words": [0, 60]}});
    expect(source("a.comp", text), job, json!({"buffers": buffers}));
}

#[test]
fn block_layouts_and_push_constants() {
    let text = "layout(local_size_x = 2) in;
        layout(push_constant) uniform Push { uint pick; float scale[2]; };
        layout(set = 1, binding = 3, std140, row_major) uniform Matrices { mat2x3 m[2]; };
        layout(set = 0, binding = 0) buffer Out { uint results[]; };
        void main() { uint i = gl_LocalInvocationID.x; results[i] = uint(m[pick][i].z * scale[i]); }";
    let rows: Vec<_> = (0..24).map(|word| (word as f32).to_bits()).collect();
    let job = json!({"uniforms": {"pick": [1], "scale": [2, 3]}, "buffers": {"Matrices": {"words": rows}, "Out": {"words": [0, 0]}}});
    expect(source("a.comp", text), job, json!({"buffers": {"Out": {"words": [40, 63]}}}));
}

#[test]
fn more_live_values_than_registers() {
    let count = 300u32;
    let each = |line: &dyn Fn(u32) -> String| (0..count).map(line).collect::<String>();
    let statements = format!(
        "{} for (uint k = 0u; k < n; k++) {{ {} }} {}",
        each(&|k| format!("uint v{k} = a + {k}u, s{k} = n * {k}u;")),
        each(&|k| format!("s{k} += s{}; v{k} = v{k} * 3u + s{k};", (k + 1) % count)),
        each(&|k| format!("r ^= v{k};")),
    );
    compute(&statements, |a, _| {
        let (mut v, mut s): (Vec<_>, Vec<_>) = (0..count).map(|k| (a.wrapping_add(k), 5 * k)).unzip();
        for k in (0..5).flat_map(|_| 0..count as usize) {
            s[k] += s[(k + 1) % count as usize];
            v[k] = v[k].wrapping_mul(3).wrapping_add(s[k]);
        }
        v.into_iter().fold(0, |r, v| r ^ v)
    });
}

#[test]
fn empty_initializers_give_zeros() {
    let declarations = "struct S { uint count; mat2 m; bool flags[3]; }; shared uint big[200] = {}; shared S one = {};";
    let statements = "S s = {}; r = big[a % 200u] + one.count + uint(s.m[1].y) + uint(s.flags[b % 3u]) + a;";
    compute_with(declarations, statements, |a, _, _, _| a);
}

#[test]
fn atomics_on_floats_and_on_64_bits() {
    let text = "#extension GL_EXT_shader_atomic_float : require
        #extension GL_EXT_shader_atomic_int64 : require
        #extension GL_ARB_gpu_shader_int64 : require
        layout(local_size_x = 40) in;
        layout(std430) buffer Data { uint64_t sum; int64_t least; uint64_t lock; float total; float copy; };
        shared float partial; shared uint64_t largest;
        void main() {
            uint i = gl_LocalInvocationIndex;
            if (i == 0u) { partial = 0.0; largest = 0ul; }
            barrier();
            atomicAdd(partial, 0.5); atomicMax(largest, uint64_t(i) << 32 | 5ul);
            atomicAdd(sum, 0x80000000ul); atomicMin(least, -int64_t(i)); atomicAdd(total, float(i));
            barrier();
            if (i == 0u) { atomicCompSwap(lock, 0x200000001ul, largest); atomicExchange(copy, partial); }
        }";
    let words = json!([0, 20, -39i32 as u32, u32::MAX, 5, 39, 780f32.to_bits(), 20f32.to_bits()]);
    let job = json!({"buffers": {"Data": {"words": [0, 0, 0, 0, 1, 2, 0, 0]}}});
    expect(source("a.comp", text), job, json!({"buffers": {"Data": {"words": words}}}));
}

#[test]
fn references_move_in_steps_of_their_aligned_block() {
    let text = "#extension GL_EXT_buffer_reference2 : require
        #extension GL_EXT_buffer_reference_uvec2 : require
        layout(buffer_reference, buffer_reference_align = 8) buffer Three { uint x, y, z, w, v; };
        layout(buffer_reference) buffer One { uint x; };
        layout(set = 0, binding = 0) buffer Data { uvec2 start; int steps; uvec2 moved, indexed; int distance; };
        void main() {
            restrict Three three = Three(start);
            three += steps;
            moved = uvec2(1 + three);
            indexed = uvec2(One(start)[2]);
            distance = int(three - Three(start));
        }";
    let back = -3i32 as u32;
    let job = |words| json!({"buffers": {"Data": {"words": words}}});
    let moved = [8, 1, back, 0, -40i32 as u32, 0, 40, 1, back];
    expect(source("a.comp", text), job([8, 1, back, 0, 0, 0, 0, 0, 0]), job(moved));
}

#[test]
fn a_table_filled_from_a_few_vectors() {
    let rows: Vec<_> = (0..30).map(|row| ["p", "q", "p.zyx"][row % 3]).collect();
    let statements = format!(
        "uvec3 p = uvec3(a, b, 7), q = uvec3(b, 1, a); uvec3 table[] = {{ {} }}; r = table[a % 30u][b % 3u];",
        rows.join(", ")
    );
    compute(&statements, |a, b| [[a, b, 7], [b, 1, a], [7, b, a]][a as usize % 3][b as usize % 3]);
}

#[test]
fn a_store_that_changes_nothing_is_dropped() {
    compute(
        "results[i] = a; uint old = results[i]; if (b > 9u) results[i] = b; results[i] = old; r = results[i];",
        |a, _| a,
    );
    let text = "layout(local_size_x = 4) in; layout(constant_id = 0) const float scale = 1.0;
        layout(set = 0, binding = 0) buffer Data { float items[]; };
        void main() { float unset; items[gl_LocalInvocationIndex] *= scale; items[7] = unset; }";
    let compiled = shaderlens::compile(&serde_json::from_value(source("a.comp", text)).unwrap());
    assert_eq!(compiled.stages[0].stats.as_ref().unwrap().units.vmem, 0);
}
