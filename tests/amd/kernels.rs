//! The emulator runs code that we did not emit: `kernels.cl` as clang compiles it, against the host's results.

use amd::isa::WaveSize;
use amd_emulator::{Denormals, Error, LoadedProgram, Memory, Workgroup, WorkgroupResources};
use half::f16;

use crate::llvm::{self, Kernel, Object};
use crate::{Generation, RDNA2, RDNA3, RDNA4, model};

const INVOCATIONS: usize = 128;

fn pair(low: u32, high: u32) -> u64 {
    u64::from(high) << 32 | u64::from(low)
}

fn float(word: u32) -> f32 {
    f32::from_bits(word)
}

fn moderate(word: u32) -> f32 {
    word as i32 as f32 / 16_777_216.0
}

fn halves(word: u32) -> [f16; 2] {
    [word, word >> 16].map(|bits| f16::from_bits(bits as u16))
}

fn float_bits(value: f32) -> u32 {
    if value.is_nan() { 1 } else { value.to_bits() }
}

fn half_bits(value: f16) -> u32 {
    if value.is_nan() { 1 } else { value.to_bits().into() }
}

fn double_bits(value: f64) -> u64 {
    if value.is_nan() { 1 } else { value.to_bits() }
}

fn each_short(short: impl Fn(u32) -> u32) -> u32 {
    short(0) & 0xffff | short(16) << 16
}

fn sum(words: &[u32]) -> u64 {
    words.iter().copied().map(u64::from).sum()
}

type Function = fn(u32, u32, u32) -> u64;

const INTEGER_FUNCTIONS: &[(&str, Function)] = &[
    ("add_and_multiply", |a, b, c| pair(a.wrapping_add(b).wrapping_add(c), a.wrapping_mul(b).wrapping_sub(c))),
    ("logic", |a, b, c| pair(a & b | !a & c, (!(a ^ b)).wrapping_add(b | !c))),
    ("shifts", |a, b, c| {
        pair(a.wrapping_shl(b).wrapping_add(a.wrapping_shr(c)), (a as i32).wrapping_shr(b) as u32 ^ a.rotate_right(c))
    }),
    ("bit_fields", |a, b, c| {
        pair((a >> 5 & 0x3ff).wrapping_add_signed((b << 7) as i32 >> 20), (c as i8 as i32 + a as i16 as i32) as u32)
    }),
    ("bit_counts", |a, b, c| {
        pair(a.count_ones() | b.leading_zeros() << 8 | c.trailing_zeros() << 16, a.reverse_bits() ^ b.swap_bytes())
    }),
    ("extremes", |a, b, c| pair(a.min(b).min(c) ^ a.max(c), (a as i32).min(b as i32).max(c as i32) as u32)),
    ("saturate", |a, b, c| {
        let signed = (a as i32).saturating_add(c as i32) ^ (a as i32).saturating_sub(b as i32);
        pair(a.saturating_add(b) ^ b.saturating_sub(c), signed as u32)
    }),
    ("multiply_24", |a, b, c| {
        (i64::from(a >> 8) * i64::from(b >> 8) + i64::from(a as i32 >> 8) * i64::from(c as i32 >> 8)) as u64
    }),
    ("multiply_wide", |a, b, c| (a as u64 * b as u64 + c as u64) ^ (a as i32 as i64 * c as i32 as i64) as u64),
    ("divide_unsigned", |a, b, c| pair(a / (b | 1), a % (c >> 20 | 1))),
    ("divide_signed", |a, b, c| pair(((a as i32 >> 1) / (b as i32 >> 12 | 1)) as u32, (c as i32 % 7) as u32)),
    ("long_arithmetic", |a, b, c| pair(a, b).wrapping_mul(pair(b, c)).wrapping_sub(pair(c, a))),
    ("long_shifts", |a, b, c| {
        pair(a, b).wrapping_shl(c) ^ pair(b, c).wrapping_shr(a) ^ (pair(c, a) as i64).wrapping_shr(b) as u64
    }),
    ("long_compare", |a, b, c| {
        pair(a, b).min(pair(c, b)).wrapping_add_signed((pair(a, c) as i64).max(pair(b, a) as i64))
    }),
    ("long_divide", |a, b, c| pair(a, b) / (pair(c, a).wrapping_shr(b) | 1)),
    ("short_arithmetic", |a, b, c| {
        let x = a as i16;
        let y = (b >> 16) as i16;
        let z = c as i16;
        pair(x.wrapping_mul(y).wrapping_add(z) as u16 as u32, x.min(y) as u16 as u32 | ((z >> (x & 15)) as u32) << 16)
    }),
    ("packed_shorts", |a, b, c| {
        let shifted = |at| ((a >> at) as u16 >> (c >> at & 15)) as i16;
        pair(
            each_short(|at| (a >> at).wrapping_mul(b >> at).wrapping_add(c >> (16 - at))),
            each_short(|at| ((a >> at) as i16).max((b >> at) as i16).wrapping_sub(shifted(at)) as u32),
        )
    }),
    ("bytes", |a, b, c| {
        let sums = [0, 1, 2, 3].map(|byte| a.to_le_bytes()[byte].wrapping_add(b.to_be_bytes()[byte]));
        pair(u32::from_le_bytes(sums), u32::from_le_bytes([2, 0, 3, 1].map(|byte| c.to_le_bytes()[byte])))
    }),
];

const FLOAT_FUNCTIONS: &[(&str, Function)] = &[
    ("float_arithmetic", |a, b, c| {
        pair(float_bits(float(a) * float(b) - float(c).abs()), float_bits((-float(a)).mul_add(float(b), float(c))))
    }),
    ("float_divide", |a, b, c| pair(float_bits(float(a) / float(b)), float_bits(moderate(b) / moderate(c)))),
    ("float_root", |a, _, _| float_bits(float(a).sqrt()).into()),
    ("float_round", |a, b, _| {
        let x = moderate(a);
        let y = moderate(b);
        pair((x.floor() + 3.0 * y.ceil()).to_bits(), (x.trunc() * y.round_ties_even()).to_bits())
    }),
    ("float_compare", |a, b, _| {
        let x = float(a);
        let y = float(b);
        let facts = [x < y, x == y, x < y || x.is_nan() || y.is_nan(), x.is_infinite(), y.is_normal()];
        (0..).zip(facts).map(|(bit, fact)| u64::from(fact) << bit).sum()
    }),
    ("float_clamp", |a, b, c| pair(moderate(a).clamp(0.0, 1.0).to_bits(), moderate(b).max(moderate(c)).to_bits())),
    ("float_convert", |a, b, c| {
        pair(((b as f32 * 0.25) as u32).wrapping_add_signed(moderate(a) as i32), f32::from((c >> 8) as u8).to_bits())
    }),
    ("float_exponent", |a, b, _| {
        let (mantissa, exponent) = libm::frexpf(moderate(a));
        pair(libm::ldexpf(mantissa, b as i32 >> 24).to_bits(), exponent as u32)
    }),
    ("transcendentals", |a, _, _| {
        let x = f64::from(a & 255) / 64.0 + 0.5;
        let (sin, cos) = (x * std::f64::consts::TAU).sin_cos();
        (64.0 * (x.exp2() + x.log2() + 1.0 / x.sqrt() + sin + 2.0 * cos) + 0.3) as i64 as u64
    }),
    ("double_arithmetic", |a, b, c| {
        double_bits((f64::from(a as i32) * 0.1).mul_add(f64::from_bits(pair(b, c)), 3.0) + f64::from(b))
    }),
    ("double_divide", |a, b, c| double_bits(f64::from_bits(pair(a, b)) / f64::from_bits(pair(b, c)))),
    ("double_convert", |a, b, c| {
        pair((a as i32).div_euclid(3) as u32, float_bits((f64::from(b) * f64::from(c)) as f32))
    }),
    ("half_arithmetic", |a, b, c| {
        pair(half_bits(halves(a)[0] * halves(b)[1] + halves(a)[1]), half_bits(f16::from_f32(moderate(c))))
    }),
    ("packed_halves", |a, b, c| {
        let [low, high] = [0, 1].map(|half| half_bits(halves(a)[half] * halves(b)[1 - half] - halves(c)[half]));
        pair(low, high)
    }),
    ("mixed_precision", |a, b, c| float_bits(halves(a)[1].to_f32().mul_add(moderate(b), halves(c)[0].to_f32())).into()),
];

const CONTROL_FUNCTIONS: &[(&str, Function)] = &[
    ("collatz", |a, _, _| {
        let next = |&n: &u32| (n != 1).then_some(if n & 1 == 1 { 3 * n + 1 } else { n / 2 });
        std::iter::successors(Some((a & 15) + 1), next).count() as u64 - 1
    }),
    ("nested_loops", |a, b, mut c| {
        for i in (0..a & 3).filter(|i| b >> i & 1 == 0) {
            for j in 0..b >> 8 & 7 {
                c = c.wrapping_mul(5).wrapping_add(j);
                if c % 8 == 0 {
                    return pair(c, i);
                }
            }
        }
        c.into()
    }),
    ("cases", |a, b, c| match a & 7 {
        0 => (b / (c | 1)).into(),
        1 => (b ^ c).wrapping_mul(3).into(),
        2 => b.wrapping_mul(3).into(),
        5 => pair(c, b),
        _ => 7,
    }),
    ("indexed_vector", |a, b, c| {
        let element = |index: u32| if index == b & 15 { c } else { a.wrapping_mul(index) };
        pair(element(c & 15), element(b >> 1 & 15))
    }),
    ("scratch_array", |a, b, c| {
        let element = |index: u32| if index == b & 7 { c } else { a >> index };
        pair(element(c & 7) & 0xffff, element(a & 7) as i16 as u32)
    }),
];

/// An invocation's result, from all the input words and its number.
type Cooperative = fn(&[u32], usize) -> u64;

const COOPERATIVE_KERNELS: &[(&str, Cooperative)] = &[
    ("narrow_loads", |words, id| {
        let byte = |at: usize| words[at / 4].to_le_bytes()[at % 4] as i8 as u32;
        let short = words[(id + 3) / 2] >> ((id + 3) % 2 * 16) & 0xffff;
        pair(byte(5 * id).wrapping_add(short), byte(id) & 0xffff | words[id] >> 16 << 24)
    }),
    ("wide_loads", |words, id| {
        let [x, y, z, w] = words.as_chunks().0[id / 2];
        pair(x.wrapping_add(w), y ^ z)
    }),
    ("buffer_loads", |words, id| {
        let word = |at| words[..100].get(at).copied().unwrap_or(0);
        pair(word(id), word(id + 1))
    }),
    ("global_atomics", |words, id| match id {
        0..4 => words[id..INVOCATIONS].iter().step_by(4).map(|&word| pair(word, 1)).sum(),
        4 => words[..INVOCATIONS].iter().fold(0, |max, &word| max.max(word as i32)) as u64,
        5..8 => 0,
        _ => pair(words[id] ^ id as u32, words[id]),
    }),
    ("lds_neighbours", |words, id| {
        pair(words[INVOCATIONS - 1 - id], words[id].wrapping_sub(*words[..INVOCATIONS].get(id + 2).unwrap_or(&0)))
    }),
    ("lds_reduction", |words, _| sum(&words[..INVOCATIONS])),
    ("lds_histogram", |words, id| {
        words[..INVOCATIONS].iter().filter(|&&word| word as usize % 16 == id % 16).count() as u64
    }),
    ("ballot", |words, id| {
        let votes = (0..32).map(|lane| (words[id & !31 | lane] & 1) << lane).sum();
        pair(votes, if id % 64 < 32 { (id as u32 % 32).div_ceil(2) } else { 0 })
    }),
    ("lane_permutes", |words, id| pair(words[id ^ 5].wrapping_sub(words[id ^ 3]), words[id ^ 16])),
    ("row_scan", |words, id| pair(sum(&words[id & !15..=id]) as u32, if id & 4 == 0 { words[id ^ 3] } else { 9 })),
];

/// Random words, a third of them edge cases as integers or as floats of some width.
fn inputs() -> Vec<u32> {
    let edges =
        [0, 1, 31, 0x7fff_ffff, 0x8000_0000, u32::MAX, 0x3f80_0000, 0x7f80_0000, 0x7f7f_ffff, 0x7ff0_0000, 0x7c00_0001];
    let mut rng = fastrand::Rng::with_seed(22);
    (0..3 * INVOCATIONS).map(|_| edges.get(rng.usize(..3 * edges.len())).copied().unwrap_or(rng.u32(..))).collect()
}

/// Launches one workgroup by the HSA ABI.
fn launch(kernel: &Kernel, generation: &Generation, wave_size: WaveSize, inputs: &[u32]) -> Result<Vec<u64>, Error> {
    let mut memory = Memory::default();
    let program = LoadedProgram::load(&kernel.code, model(generation), wave_size, &mut memory);
    let input = memory.allocate_dwords(inputs);
    let output = memory.allocate(vec![0; 8 * INVOCATIONS]);
    let arguments = memory.allocate([input, output].map(u64::to_le_bytes).concat());
    let waves = INVOCATIONS / wave_size.lanes();
    let mut group = Workgroup::new(&program, WorkgroupResources { waves, ..kernel.resources });
    for (index, wave) in group.waves.iter_mut().enumerate() {
        wave.denormals = Denormals::KEEP;
        wave.set_sgprs(kernel.arguments_sgpr, &[arguments as u32, (arguments >> 32) as u32]);
        wave.set_vgpr(0, |lane| (index * wave_size.lanes() + lane) as u32);
    }
    group.run(&mut memory, 1_000_000)?;
    let results = memory.dwords(output, 2 * INVOCATIONS).unwrap();
    Ok(results.as_chunks().0.iter().map(|&[low, high]| pair(low, high)).collect())
}

fn failure(
    object: &Object,
    name: &str,
    generation: &Generation,
    wave_size: WaveSize,
    expected: &dyn Fn(&[u32], usize) -> u64,
) -> Option<String> {
    let inputs = inputs();
    let results = match launch(&object.kernel(name), generation, wave_size, &inputs) {
        Ok(results) => results,
        Err(error) => return Some(format!("{name}: {error}")),
    };
    let id = (0..INVOCATIONS).find(|&id| results[id] != expected(&inputs, id))?;
    Some(format!("{name}: invocation {id} gave {:#x}, not {:#x}", results[id], expected(&inputs, id)))
}

fn check_all(generation: &Generation, wave_size: WaveSize) {
    let Some(object) = llvm::compile_opencl(include_str!("kernels.cl"), generation, wave_size) else { return };
    let mut failures = Vec::new();
    for (name, function) in [INTEGER_FUNCTIONS, FLOAT_FUNCTIONS, CONTROL_FUNCTIONS].concat() {
        let expected = |words: &[u32], id: usize| function(words[3 * id], words[3 * id + 1], words[3 * id + 2]);
        failures.extend(failure(&object, name, generation, wave_size, &expected));
        failures.extend(failure(&object, &format!("{name}_uniform"), generation, wave_size, &expected));
    }
    for (name, expected) in COOPERATIVE_KERNELS {
        failures.extend(failure(&object, name, generation, wave_size, expected));
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

#[test]
fn clang_kernels_match_the_host_in_wave32() {
    check_all(&RDNA3, WaveSize::Wave32);
}

#[test]
fn clang_kernels_match_the_host_in_wave64() {
    check_all(&RDNA3, WaveSize::Wave64);
}

#[test]
fn clang_kernels_match_the_host_on_rdna2() {
    check_all(&RDNA2, WaveSize::Wave32);
}

#[test]
fn clang_kernels_match_the_host_on_rdna4() {
    check_all(&RDNA4, WaveSize::Wave32);
}
