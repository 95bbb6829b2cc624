//! What the kernels in this folder compute, worked out on the host. Other compilers' code for them checks the emulators.
//!
//! Each function gives an invocation's outputs from its number, everyone's inputs, and the size of a subgroup.

use std::array::from_fn;

use run::memory::Memory;
use run::resources::Image;
use run::texture::{Layout, Shape};

pub const GROUPS: usize = 2;
pub const GROUP_SIZE: usize = 64;
pub const INVOCATIONS: usize = GROUPS * GROUP_SIZE;

pub type Inputs = [[u32; 4]; INVOCATIONS];
pub type Expected = fn(usize, &Inputs, usize) -> Vec<u32>;

pub fn inputs() -> Inputs {
    let edges = [0, 1, 7, 31, 0xffff, 0x8000, 0x7fff_ffff, 0x8000_0000, u32::MAX];
    let mut random = fastrand::Rng::with_seed(2);
    from_fn(|_| from_fn(|_| if random.u8(..4) == 0 { edges[random.usize(..edges.len())] } else { random.u32(..) }))
}

/// One of the two that `images.comp` has. Each dword holds its own number.
pub fn image(memory: &mut Memory, is_array: bool) -> Image {
    let flat = Layout { is_integer: true, ..Layout::new(Shape::D2, [8, 8, 1]) };
    let layout = if is_array { Layout { layers: 3, levels: 2, ..flat } } else { flat };
    Image { address: memory.allocate_dwords(&Vec::from_iter(0..layout.bytes() as u32 / 4)), layout }
}

/// `name` starts with the kernel's.
pub fn check(name: &str, outputs: &[u32], expected: Expected, lanes: usize) {
    let inputs = inputs();
    let has_floats = name.starts_with("floats");
    for (own, actual) in outputs.chunks(outputs.len() / INVOCATIONS).enumerate() {
        for (index, (&actual, expected)) in actual.iter().zip(expected(own, &inputs, lanes)).enumerate() {
            // Three results of `floats` are sums of rounded functions.
            let slack = if has_floats && (9..12).contains(&index) { 8 } else { 0 };
            let is_zero = has_floats && (actual | expected) << 1 == 0;
            assert!(
                actual.abs_diff(expected) <= slack || is_zero,
                "{name}, output {index} of {:x?}: {actual:#x}, not {expected:#x}",
                inputs[own]
            );
        }
    }
}

pub fn integers(own: usize, inputs: &Inputs, _: usize) -> Vec<u32> {
    let [a, b, c, d] = inputs[own];
    let [signed_a, signed_b, signed_c] = [a, b, c].map(|word| word as i32);
    let pack = |low: u32, high: u32| u64::from(high) << 32 | u64::from(low);
    let offset = b & 15;
    let width = c & 15;
    let mask = (1 << width) - 1;
    let field = a >> offset & mask;
    let sign_of_field = (mask >> 1) + 1;
    let highest = |word: u32| 31u32.wrapping_sub(word.leading_zeros());
    let bytes = a.to_le_bytes().into_iter().zip(b.to_le_bytes());
    vec![
        a.wrapping_mul(b).wrapping_add(c),
        ((u64::from(a) * u64::from(b)) >> 32) as u32,
        ((i64::from(signed_a) * i64::from(signed_b)) >> 32) as u32,
        a / (b | 1),
        (signed_a / 7) as u32,
        a.wrapping_add(b).wrapping_sub(c),
        a.overflowing_add(b).1.into(),
        a & b | !a & c,
        a << (b & 31) ^ a >> (c & 31) ^ (signed_b >> (a & 31)) as u32,
        a.rotate_left(7),
        field,
        (field ^ sign_of_field).wrapping_sub(sign_of_field),
        a & !(mask << offset) | (d & mask) << offset,
        a.reverse_bits().wrapping_add(b.count_ones()),
        if a == 0 { u32::MAX } else { a.trailing_zeros() },
        highest(a),
        highest(if signed_a < 0 { !a } else { a }),
        a.min(b).wrapping_sub(signed_a.max(signed_c) as u32),
        signed_a.wrapping_abs().wrapping_add(signed_b.signum()) as u32,
        if signed_a < signed_b { c } else { d },
        (pack(a, b).wrapping_mul(pack(c, d)).wrapping_add(pack(b, c)) >> 20) as u32,
        (a as i16).wrapping_mul(b as i16).wrapping_add((c as i8).into()) as u32,
        bytes.clone().map(|(x, y)| i32::from(x as i8) * i32::from(y as i8)).sum::<i32>() as u32,
        bytes.map(|(x, y)| u32::from(x) * u32::from(y)).sum::<u32>().saturating_add(c),
    ]
}

pub fn floats(own: usize, inputs: &Inputs, _: usize) -> Vec<u32> {
    let [x, y, z, _] = inputs[own].map(|word| ((word & 63) as f32 - 32.0) / 4.0);
    let results = [
        x * y - z.abs(),
        (x + y).clamp(0.0, 1.0),
        x.min(-y) + 16.0 * y.max(z),
        x.floor() + 32.0 * y.ceil() + 1024.0 * z.trunc(),
        x.round_ties_even() + (y - y.floor()),
        if x > 0.0 { y } else { z },
        if x <= y && y != z { 1.0 } else { 2.0 },
        (x * 3.0).trunc() + y.abs().trunc(),
        inputs[own][3] as f32,
        x.abs().sqrt() + 1.0 / (1.0 + y.abs()).sqrt() + 1.0 / (9.0 + z),
        x.exp2() + (9.0 + y).log2(),
        4.0 + x.sin() + y.cos(),
        y,
        x * y + z,
    ];
    results.map(f32::to_bits).into()
}

pub fn control(own: usize, inputs: &Inputs, _: usize) -> Vec<u32> {
    let [x, y, z, w] = inputs[own];
    let collatz = |&n: &u32| Some(if n % 2 == 0 { n / 2 } else { 3 * n + 1 });
    let mut sum = 0u32;
    for n in std::iter::successors(Some(x % 40 + 1), collatz).take_while(|&n| n != 1).filter(|n| n % 5 != y % 5) {
        for i in 0..(n % 7).min(z % 8) {
            sum = match (i + n) % 3 {
                0 => sum.wrapping_add(inputs[(i + n) as usize % 64][3]),
                _ => sum ^ inputs[i as usize][0],
            };
        }
        if n == w % 64 {
            return vec![!sum];
        }
    }
    vec![sum]
}

pub fn workgroup(own: usize, inputs: &Inputs, _: usize) -> Vec<u32> {
    let first = own - own % GROUP_SIZE;
    let sum = inputs[first..=own].iter().fold(0u32, |sum, input| sum.wrapping_add(input[0]));
    let greatest = inputs[first..][..GROUP_SIZE].iter().map(|input| input[1]).max().unwrap();
    vec![sum ^ greatest, inputs[own ^ 37][2]]
}

pub fn subgroup(own: usize, inputs: &Inputs, lanes: usize) -> Vec<u32> {
    let first = own - own % lanes;
    let mut results = vec![inputs[first + inputs[own][1] as usize % lanes][0], inputs[own ^ 2][0]];
    let active = (first..first + lanes).filter(|&other| !inputs[other][2].is_multiple_of(3));
    if active.clone().any(|other| other == own) {
        results.extend([
            active.clone().map(|other| u32::from(inputs[other][0] < inputs[other][1]) << (other - first)).sum(),
            inputs[active.clone().next().unwrap()][3],
            active.clone().filter(|&other| other <= own).fold(0u32, |sum, other| sum.wrapping_add(inputs[other][0])),
            active.clone().map(|other| inputs[other][1]).min().unwrap(),
            if active.clone().any(|other| inputs[other][3].is_multiple_of(16)) { 1 } else { 2 },
        ]);
    }
    results.resize(7, 0);
    results
}

pub fn scratch(own: usize, inputs: &Inputs, _: usize) -> Vec<u32> {
    let [x, y, z, w] = inputs[own];
    let entry = |index: u32| (index.wrapping_sub(x) % 256) ^ y;
    vec![entry(z).wrapping_add(entry(w))]
}

pub fn images(own: usize, inputs: &Inputs, _: usize) -> Vec<u32> {
    let [x, y, layer, level] = from_fn(|axis| inputs[own][axis] % [4, 4, 3, 2][axis]);
    let texel = |x: u32, y: u32, level: u32| {
        let size = 8 >> level;
        4 * (level * 3 * 64 + (layer * size + y % size) * size + x % size)
    };
    let stored = 6 * own as u32 + 4;
    vec![
        texel(x, y, level) + 1,
        texel(x + 1, y + 6, level) + 2,
        texel(x, y + 1, 0) + 3,
        (8 >> level) + 20300,
        stored,
        stored + x,
    ]
}

pub fn matrices(own: usize, inputs: &Inputs, _: usize) -> Vec<u32> {
    let group = &inputs[own / GROUP_SIZE * GROUP_SIZE..][..GROUP_SIZE];
    let halves: Vec<u32> =
        group.iter().flat_map(|words| &words[..3]).flat_map(|word| [word & 15, word >> 28]).collect();
    let bytes: Vec<i32> =
        inputs.as_flattened().iter().flat_map(|word| word.to_le_bytes()).map(|byte| (byte as i8).into()).collect();
    let half = |value: u32| u32::from(half::f16::from_f32(value as f32).to_bits());
    let of_halves = |at: usize| (0..16).map(|k| halves[at / 8 * 16 + k] * halves[256 + at % 8 * 16 + k]).sum::<u32>();
    let of_bytes = |at: usize| (0..32).map(|k| bytes[at / 8 * 32 + k] * bytes[512 + at % 8 * 32 + k]).sum::<i32>();
    let output = |at: usize| match at {
        ..192 => half(halves[2 * at + 1]) << 16 | half(halves[2 * at]),
        192..320 => (of_halves(at - 192) as f32 + 0.5).to_bits(),
        320..448 => (of_bytes(at - 320) + 3) as u32,
        _ => 0,
    };
    (0..8).map(|index| output(own % GROUP_SIZE * 8 + index)).collect()
}
