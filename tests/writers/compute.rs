//! Compute shaders whose results are worked out in Rust. Invocation `i` makes a word `r` from the words `a` and `b`.

use ash::vk::DescriptorType;
use shaderlens::{BlockKind, Layout, Source, Stage};

use crate::vulkan::{Binding, lavapipe};
use crate::{through_glslang, variants, written};

const EDGES: [u32; 8] = [0, 1, 7, 0xffff, 0x7fff_ffff, 0x8000_0000, 0x9e37_79b9, u32::MAX];
const COUNT: u32 = 64;

fn inputs(i: u32) -> (u32, u32) {
    (EDGES[i as usize / 8], EDGES[i as usize % 8])
}

fn source(declarations: &str, body: &str) -> Source {
    let text = format!(
        "#version 450
        #extension GL_INTEL_shader_integer_functions2 : enable
        #extension GL_ARB_gpu_shader_int64 : enable
        {declarations}
        layout(local_size_x = {COUNT}) in;
        layout(std430, binding = 0) buffer Data {{ uvec2 pairs[{COUNT}]; uint results[]; }};
        void main() {{
            uint i = gl_LocalInvocationIndex, a = pairs[i].x, b = pairs[i].y, r = 0u;
            {body}
            results[i] = r;
        }}"
    );
    Source::new("a.comp", text)
}

/// `Data` comes first. Other buffers hold 0, 1, 2 and so on, as the push constants do, so a word tells where it was
/// read. The texels of an image descriptor start from 1000 times its number.
fn bindings(layout: &Layout) -> Vec<Binding> {
    let buffer = |number, kind| Binding { number, kind, words: Vec::from_iter(0..256) };
    let mut blocks = Vec::from_iter(&layout.blocks);
    blocks.sort_by_key(|block| block.name != "Data");
    let blocks = blocks.into_iter().filter_map(|block| match block.kind {
        BlockKind::Storage => Some(buffer(block.slot?.descriptor, DescriptorType::STORAGE_BUFFER)),
        _ => Some(buffer(block.slot?.descriptor, DescriptorType::UNIFORM_BUFFER)),
    });
    let opaque = layout.opaque.iter().map(|opaque| {
        let number = opaque.slot.descriptor;
        let kind = match &opaque.glsl_type {
            name if name.starts_with("atomic_uint") => return buffer(number, DescriptorType::STORAGE_BUFFER),
            name if name.starts_with("uimage") => DescriptorType::STORAGE_IMAGE,
            _ => DescriptorType::COMBINED_IMAGE_SAMPLER,
        };
        Binding { number, kind, words: (1000 * number..).take(6 * 16).collect() }
    });
    blocks.chain(opaque).collect()
}

#[track_caller]
fn check_module(code: &[u32], mut bindings: Vec<Binding>, expected: &[u32], glsl: &str) {
    let Some(device) = lavapipe() else { return };
    let pairs = (0..COUNT).flat_map(|i| <[u32; 2]>::from(inputs(i)));
    bindings[0].words = pairs.chain([0; COUNT as usize]).collect();
    let buffers = device.dispatch(code, &bindings, &Vec::from_iter(0..32));
    assert_eq!(&buffers[0][2 * COUNT as usize..], expected, "{glsl}");
}

#[track_caller]
fn check(env: shaderlens::Env, declarations: &str, body: &str, model: impl Fn(u32, u32, u32) -> u32) {
    let expected: Vec<_> = (0..COUNT).map(|i| model(i, inputs(i).0, inputs(i).1)).collect();
    for mut request in variants(&[source(declarations, body)]) {
        request.env = Some(env);
        let compiled = written(&request);
        let layout = compiled.layout.unwrap();
        let stage = &compiled.stages[0];
        let bindings = bindings(&layout);
        let glsl = stage.glsl.as_ref().unwrap();
        check_module(stage.spirv.as_ref().unwrap(), bindings.clone(), &expected, glsl);
        if env == shaderlens::Env::Vulkan
            && let Some(code) = through_glslang(Stage::Compute, glsl)
        {
            check_module(&code, bindings, &expected, glsl);
        }
    }
}

macro_rules! cases {
    ($env:ident; $($name:ident: $([$declarations:literal])? $body:literal => $model:expr;)+) => {$(
        #[test]
        fn $name() {
            check(shaderlens::Env::$env, concat!($($declarations)?), $body, $model);
        }
    )+};
}

fn wide(low: u32, high: u32) -> u64 {
    u64::from(high) << 32 | u64::from(low)
}

fn signed(word: u32) -> i64 {
    (word as i32).into()
}

fn highest(word: u32) -> u32 {
    word.checked_ilog2().unwrap_or(u32::MAX)
}

cases! {
    Vulkan;

    wrapping_arithmetic: "r = a * b - (a + -b) * 3u;"
        => |_, a, b| a.wrapping_mul(b).wrapping_sub(a.wrapping_sub(b).wrapping_mul(3));
    division: "r = a / (b | 1u) + a % (b | 2u) + uint(int(a) / int(b % 9u + 2u));"
        => |_, a, b| (a / (b | 1)).wrapping_add(a % (b | 2)).wrapping_add((a as i32 / (b % 9 + 2) as i32) as u32);
    shifts: "r = (a << (b & 31u)) ^ (a >> i / 2u) ^ uint(int(a) >> 5);"
        => |i, a, b| a << (b & 31) ^ a >> (i / 2) ^ (a as i32 >> 5) as u32;
    signed_and_unsigned_order: "r = uint(a < b) + 2u * uint(int(a) < int(b)) + (min(a, b) ^ uint(max(int(a), int(b))));"
        => |_, a, b| {
            let orders = u32::from(a < b) + 2 * u32::from(signed(a) < signed(b));
            orders.wrapping_add(a.min(b) ^ signed(a).max(signed(b)) as u32)
        };
    averages: "r = average(a, b) ^ uint(averageRounded(int(a), int(b)));"
        => |_, a, b| a.midpoint(b) ^ ((signed(a) + signed(b) + 1) >> 1) as u32;
    saturation: "r = addSaturate(a, b) ^ uint(subtractSaturate(int(a), int(b)));"
        => |_, a, b| a.saturating_add(b) ^ (a as i32).saturating_sub(b as i32) as u32;
    distances: "r = absoluteDifference(a, b) + absoluteDifference(int(a), int(b)) + countLeadingZeros(a);"
        => |_, a, b| a.abs_diff(b).wrapping_add((a as i32).abs_diff(b as i32)).wrapping_add(a.leading_zeros());
    short_multiplies: "uvec2 u = multiply32x16(uvec2(a, b), uvec2(b, a));
        r = u.x ^ u.y ^ multiply32x16(int(a), int(b)) * 3;"
        => |_, a, b| a.wrapping_mul(b & 0xffff) ^ b.wrapping_mul(a & 0xffff)
            ^ (signed(a) * i64::from(b as i16) * 3) as u32;
    extended_multiplies: "uint h, l; int sh, sl; umulExtended(a, b, h, l); imulExtended(int(a), int(b), sh, sl);
        r = h ^ l ^ uint(sh) * 5u;"
        => |_, a, b| {
            let unsigned = u64::from(a) * u64::from(b);
            let signed = signed(a) * signed(b);
            (unsigned >> 32 ^ unsigned) as u32 ^ ((signed >> 32) as u32).wrapping_mul(5)
        };
    carries: "uint c, d; r = uaddCarry(a, b, c) ^ usubBorrow(a, b, d); r += c + 2u * d;"
        => |_, a, b| {
            let (sum, carry) = a.overflowing_add(b);
            let (difference, borrow) = a.overflowing_sub(b);
            (sum ^ difference).wrapping_add(u32::from(carry) + 2 * u32::from(borrow))
        };
    bit_counting: "r = bitfieldReverse(a) ^ uint(bitCount(a) + 64 * findMSB(b) + 4096 * findLSB(b | 256u));"
        => |_, a, b| {
            let counts = highest(b).wrapping_mul(64).wrapping_add(a.count_ones() + 4096 * (b | 256).trailing_zeros());
            a.reverse_bits() ^ counts
        };
    bit_fields: "uvec2 f = bitfieldExtract(uvec2(a, b), int(i % 16u), 9);
        r = bitfieldInsert(f.x, f.y, 12, int(i % 8u));"
        => |i, a, b| (a >> (i % 16) & 511) | (b >> (i % 16) & ((1 << (i % 8)) - 1)) << 12;
    wide_integers: "uint64_t x = packUint2x32(uvec2(a, b)); x = x * 0x100000007ul + (x >> i);
        uvec2 h = unpackUint2x32(x);
        r = h.x ^ h.y;"
        => |i, a, b| {
            let x = wide(a, b).wrapping_mul(0x1_0000_0007).wrapping_add(wide(a, b) >> i);
            (x ^ x >> 32) as u32
        };
    signed_halves: "int64_t x = packInt2x32(ivec2(a, b)); r = uint(unpackInt2x32(x >> 7).y + int(x < 0l));"
        => |_, _, b| ((signed(b) >> 7) + i64::from(signed(b) < 0)) as u32;
    narrow_integers: ["#extension GL_EXT_shader_explicit_arithmetic_types : require"]
        "u8vec4 p = unpack8(a); r = pack32(p.wzyx + uint8_t(b)) ^ uint(int(int16_t(b) * int16_t(-3)));"
        => |_, a, b| {
            let bytes = a.to_be_bytes().map(|byte| byte.wrapping_add(b as u8));
            u32::from_le_bytes(bytes) ^ (b as i16).wrapping_mul(-3) as u32
        };
    exact_floats: "precise float x = float(a >> 8) * 0.3 + float(int(b)); r = floatBitsToUint(x);"
        => |_, a, b| ((a >> 8) as f32 * 0.3 + b as i32 as f32).to_bits();
    rounding: "float x = float(i) * 0.25 - 8.0; r = uint(int(floor(x) + 32.0 * ceil(x) + 1024.0 * roundEven(x)));"
        => |i, _, _| {
            let x = i as f32 * 0.25 - 8.0;
            (x.floor() + 32.0 * x.ceil() + 1024.0 * x.round_ties_even()) as i32 as u32
        };
    special_floats: "float x = uintBitsToFloat(a & 0xffc00000u);
        r = uint(isnan(x)) + 2u * uint(isinf(uintBitsToFloat(b << 23)));"
        => |_, a, b| u32::from(f32::from_bits(a & 0xffc0_0000).is_nan()) + 2 * u32::from(b & 255 == 255);
    exponents: "int e; float m = frexp(float(i + 1u), e); r = uint(ldexp(m, 10)) + 4096u * uint(e);"
        => |i, _, _| ((i + 1) << (9 - highest(i + 1))) + 4096 * (highest(i + 1) + 1);
    doubles: "uvec2 h = unpackDouble2x32(double(a) * 0.5lf - double(int(b))); r = h.x ^ h.y;"
        => |_, a, b| {
            let bits = (f64::from(a) * 0.5 - f64::from(b as i32)).to_bits();
            (bits ^ bits >> 32) as u32
        };
    halves: "vec2 h = unpackHalf2x16(packHalf2x16(vec2(i, 0.5))); r = uint(h.x * 4.0 + h.y * 2.0);"
        => |i, _, _| 4 * i + 1;
    matrices: "vec2 v = mat2(1, 2, 3, i) * vec2(i, 5); r = uint(dot(v, vec2(1, 100)));" => |i, _, _| i + 15 + 700 * i;
    vector_selects: "bvec2 c = lessThan(uvec2(a, b), uvec2(7, 8)); uvec2 v = mix(uvec2(1, 2), uvec2(4, 8), not(c));
        r = v.x + v.y + 16u * uint(all(c)) + 32u * uint(c.x ^^ c.y);"
        => |_, a, b| [[12, 6 + 32], [9 + 32, 3 + 16]][usize::from(a < 7)][usize::from(b < 8)];
    loop_that_swaps: "for (uint k = 0u; k < i; k++) { uint t = a; a = b; b = t; } r = a - 2u * b;"
        => |i, a, b| if i % 2 == 0 { a.wrapping_sub(b.wrapping_mul(2)) } else { b.wrapping_sub(a.wrapping_mul(2)) };
    loop_that_rotates: "uvec3 v = uvec3(0, 1, 2); for (uint k = 0u; k < i; k++) v = uvec3(v.yz, v.x + v.y); r = v.x;"
        => |i, _, _| (0..i).fold([0, 1, 2], |[x, y, z], _| [y, z, x + y])[0];
    break_and_continue: "for (uint k = 0u; ; k++) { if (k >= i) break; if (k % 3u == 0u) continue;
        for (uint m = 0u; m < k; m++) { if (m == 5u) break; r += m + k; } }"
        => |i, _, _| (0..i).filter(|k| k % 3 != 0).flat_map(|k| (0..k.min(5)).map(move |m| m + k)).sum();
    early_returns: ["uint root(uint n) { for (uint k = 0u; k < 99u; k++) { if (k * k > n) return k - 1u;
        } return 7u; }"]
        "r = root(i); if (i > 60u) return;" => |i, _, _| if i > 60 { 0 } else { i.isqrt() };
    switch_falls_through: "switch (i % 5u) { case 0u: r = 1u; case 1u: r += 2u; break; default: r = 8u;
        case 4u: r += 16u; }"
        => |i, _, _| [3, 2, 24, 24, 16][i as usize % 5];
    indexed_locals: "uvec2 t[4]; for (int k = 0; k < 4; k++) t[k] = uvec2(k); t[i % 4u][i / 4u % 2u] = 9u; r = t[2].y;"
        => |i, _, _| if i % 8 == 6 { 9 } else { 2 };
    constant_tables: ["struct E { bool on; ivec2 v; }; const E table[3] = E[](E(true, ivec2(1, -2)), E(false, ivec2(3)),
        E(true, ivec2(5, 6)));"] "r = table[i % 3u].on ? uint(table[i % 3u].v.y) : 40u;"
        => |i, _, _| [-2i32 as u32, 40, 6][i as usize % 3];
    shared_memory: ["shared uint cells[64];"] "cells[i] = a ^ b; barrier(); r = cells[63u - i];"
        => |i, _, _| inputs(63 - i).0 ^ inputs(63 - i).1;
    atomics: ["shared uint total; shared int least;"] "if (i == 0u) { total = 0u; least = 0; } barrier();
        atomicAdd(total, i); atomicMin(least, 5 - int(i)); atomicCompSwap(pairs[i].x, a, 77u); barrier();
        r = total + uint(least) + pairs[i].x;" => |_, _, _| 2016 - 58 + 77;
    run_time_length: "r = uint(results.length());" => |_, _, _| COUNT;
    partial_stores: "pairs[i].y = 3u; r = pairs[i].x ^ pairs[i].y;" => |_, a, _| a ^ 3;
    reading_what_is_write_only: ["layout(binding = 1) writeonly buffer W { uint w[]; };"] "r = w[i] += 2u;"
        => |i, _, _| i + 2;
    std140_layout: ["struct S { bool on; uvec3 v; uint t[2]; }; layout(std140, binding = 1) uniform U { uint x;
        S s[2]; };"]
        "r = s[i % 2u].v.z + 256u * s[1].t[i / 32u] + uint(s[0].on);"
        => |i, _, _| (10 + 16 * (i % 2)) + 256 * (28 + 4 * (i / 32)) + 1;
    row_major_matrix: ["layout(std430, binding = 1) buffer M { layout(row_major) mat3x2 m[2]; };"]
        "r = floatBitsToUint(m[1][i % 3u][1]);" => |i, _, _| 12 + i % 3;
    scalar_layout: ["#extension GL_EXT_scalar_block_layout : require
        layout(scalar, binding = 1) buffer V { uvec3 v[]; };"]
        "r = v[i].y;" => |i, _, _| 3 * i + 1;
    push_constants: ["layout(push_constant) uniform P { uint x; layout(offset = 32) uvec2 v[4];
        } p;"] "r = p.v[i % 4u].y;"
        => |i, _, _| 9 + 2 * (i % 4);
    subgroups: ["#extension GL_KHR_shader_subgroup_arithmetic : require
        #extension GL_KHR_shader_subgroup_ballot : require"]
        "uint lane = gl_SubgroupInvocationID;
        r = subgroupExclusiveAdd(2u) - 2u * lane + (i - subgroupBroadcastFirst(i) - lane)
        + subgroupBallotBitCount(subgroupBallot(lane < 3u));" => |_, _, _| 3;
    texture_offsets: ["layout(binding = 1) uniform usampler2D map;"]
        "vec2 at = vec2(i % 4u, 0) / 4.0 + 0.125; r = textureLodOffset(map, at, 0.0, ivec2(0, 2)).x
        + texelFetchOffset(map, ivec2(1), 0, ivec2(2, 0)).x + textureGrad(map, at.yx, vec2(0), vec2(0)).x;"
        => |i, _, _| 3000 + (8 + i % 4) + 7 + 4 * (i % 4);
    projection_and_gather: ["layout(binding = 1) uniform usampler2D map;"]
        "r = textureProj(map, vec4(i % 4u * 2u + 1u, 3, 0, 8)).x + textureGather(map, vec2(0.5), 0).y
        + textureGather(map, vec2(0.5), 3).x + uint(textureSize(map, 0).y);" => |i, _, _| 2000 + (4 + i % 4) + 10 + 1 + 4;
    storage_images: ["layout(binding = 1, r32ui) coherent uniform uimage2D image;"]
        "if (i == 0u) imageStore(image, ivec2(1, 2), uvec4(5)); imageAtomicAdd(image, ivec2(3, 0), 2u);
        imageAtomicCompSwap(image, ivec2(0), 1000u, 7u); memoryBarrierImage(); barrier();
        r = imageLoad(image, ivec2(i % 4u, i / 16u)).x;"
        => |i, _, _| match i % 4 + 4 * (i / 16) { 0 => 7, 3 => 1003 + 128, 9 => 5, texel => 1000 + texel };
    uniforms_that_hide_functions: ["layout(binding = 1) uniform U { uint min, t1, findMSB; };"]
        "r = clamp(i, t1, 9u) + min + findMSB;" => |i, _, _| i.clamp(1, 9) + 2;
}

cases! {
    Gl;

    loose_uniforms: ["uniform uint x; uniform uvec3 v[2]; struct S { bool on; uint n; }; uniform S s;"]
        "r = v[i % 2u].z + (s.on ? s.n : 0u) + x;" => |i, _, _| 6 + 4 * (i % 2) + 13;
    samplers_in_structs: ["struct S { usampler2D first; uint n; usampler2D more[3]; }; uniform S s[2];"]
        "r = texelFetch(s[1].more[1], ivec2(0), 0).x + texelFetch(s[1].first, ivec2(1, 0), 0).x + s[1].n;"
        => |_, _, _| (1000 + 4 * 16) + (16 + 1) + 4;
    rectangle_textures: ["uniform usampler2DRect screen;"]
        "r = texture(screen, vec2(i % 4u, 2) + 0.5).x + 16u * texelFetch(screen, textureSize(screen) - 1).x;"
        => |i, _, _| 8 + i % 4 + 16 * 15;
    atomic_counters: ["layout(binding = 0, offset = 8) uniform atomic_uint c[2][2];"]
        "atomicCounterIncrement(c[1][0]); atomicCounterDecrement(c[1][1]); memoryBarrier(); barrier();
        r = atomicCounter(c[1][0]) ^ atomicCounter(c[1][1]);" => |_, _, _| (4 + 64) ^ 5u32.wrapping_sub(64);
    subroutines: ["subroutine uint F(uint); subroutine(F) uint twice(uint x) { return 2u * x; }
        subroutine(F) uint square(uint x) { return x * x; } uniform uint first; subroutine uniform F f;"]
        "r = f(i);" => |i, _, _| i * i;
}
