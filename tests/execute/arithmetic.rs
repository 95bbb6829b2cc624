use crate::harness::{compute, compute_with};

fn wide(high: u32, low: u32) -> u64 {
    u64::from(high) << 32 | u64::from(low)
}

fn fold(value: u64) -> u32 {
    (value >> 32) as u32 ^ (value as u32).wrapping_mul(3)
}

const FOLD: &str = "uint fold(uint64_t v) { return uint(v >> 32) ^ uint(v) * 3u; }
    uint64_t wide(uint high, uint low) { return uint64_t(high) << 32 | uint64_t(low); }";

#[test]
fn averages() {
    compute("r = average(a, b);", |a, b| ((u64::from(a) + u64::from(b)) / 2) as u32);
    compute("r = averageRounded(a, b);", |a, b| (u64::from(a) + u64::from(b)).div_ceil(2) as u32);
    let signed = |a: u32, b: u32| i64::from(a as i32) + i64::from(b as i32);
    compute("r = uint(average(int(a), int(b)));", |a, b| (signed(a, b) >> 1) as u32);
    compute("r = uint(averageRounded(int(a), int(b)));", |a, b| ((signed(a, b) + 1) >> 1) as u32);
}

#[test]
fn widening_multiplies() {
    compute("uint h, l; umulExtended(a, b, h, l); r = h ^ l * 3u;", |a, b| fold(u64::from(a) * u64::from(b)));
    compute("int h, l; imulExtended(int(a), int(b), h, l); r = uint(h ^ l * 3);", |a, b| {
        fold((i64::from(a as i32) * i64::from(b as i32)) as u64)
    });
    compute("uint h, l; umulExtended(n, 0xf0000001u, h, l); r = h ^ l * 3u;", |_, _| fold(5 * 0xf000_0001));
}

#[test]
fn saturation() {
    compute("r = addSaturate(a, b) ^ subtractSaturate(a, b);", |a, b| a.saturating_add(b) ^ a.saturating_sub(b));
    compute("r = uint(addSaturate(int(a), int(b)) ^ subtractSaturate(int(a), int(b)));", |a, b| {
        ((a as i32).saturating_add(b as i32) ^ (a as i32).saturating_sub(b as i32)) as u32
    });
    compute("r = addSaturate(n, 0xfffffffeu) - subtractSaturate(n, 9u);", |_, _| u32::MAX);
}

#[test]
fn division() {
    compute("r = a / max(b, 1u) + a % (b | 1u) + a / 7u + b % 10u;", |a, b| {
        (a / b.max(1)).wrapping_add(a % (b | 1)).wrapping_add(a / 7).wrapping_add(b % 10)
    });
    compute("r = uint(int(a) / (int(b >> 1) | 1) + int(a) / -3 + 1000 / int(n));", |a, b| {
        (a as i32 / ((b >> 1) as i32 | 1)).wrapping_add(a as i32 / -3).wrapping_add(200) as u32
    });
}

#[test]
fn bit_fields() {
    let mask = |bits: u32| ((1u64 << bits) - 1) as u32;
    compute("r = bitfieldExtract(a, 0, int(b % 33u)) + bitfieldExtract(a, int(n), 9);", |a, b| {
        (a & mask(b % 33)).wrapping_add(a >> 5 & 511)
    });
    compute("r = bitfieldInsert(a, b, int(a & 15u), int(b % 17u));", |a, b| {
        let field = mask(b % 17) << (a & 15);
        a & !field | b << (a & 15) & field
    });
    compute("r = uint(findMSB(a) + 64 * findLSB(b) + 4096 * bitCount(a)) ^ bitfieldReverse(b);", |a, b| {
        let lowest = if b == 0 { -1 } else { b.trailing_zeros() as i32 };
        (31 - a.leading_zeros() as i32 + 64 * lowest + 4096 * a.count_ones() as i32) as u32 ^ b.reverse_bits()
    });
}

#[test]
fn sixty_four_bit_integers() {
    compute_with(
        FOLD,
        "uint64_t x = wide(a, b), y = wide(b, a); r = fold(x * y - (x >> (a & 63u)) + min(x, y));",
        |a, b, _, _| {
            let x = wide(a, b);
            let y = wide(b, a);
            fold(x.wrapping_mul(y).wrapping_sub(x >> (a & 63)).wrapping_add(x.min(y)))
        },
    );
    compute_with(FOLD, "r = fold(wide(a, b) / wide(b >> 20, a | 1u) + (wide(n, n) << n));", |a, b, _, _| {
        fold((wide(a, b) / wide(b >> 20, a | 1)).wrapping_add(wide(5, 5) << 5))
    });
}

#[test]
fn narrow_integers() {
    compute("r = uint(uint8_t(a) * uint8_t(b)) + uint(int16_t(a) >> 3) + uint(max(int8_t(a), int8_t(b)));", |a, b| {
        let terms = [(a as u8).wrapping_mul(b as u8).into(), (a as i16 >> 3) as u32, (a as i8).max(b as i8) as u32];
        terms.into_iter().fold(0, u32::wrapping_add)
    });
}

#[test]
fn half_and_double_floats() {
    compute("r = uint(abs(float16_t(a & 31u) * float16_t(b & 15u) - 100.0hf));", |a, b| {
        ((a & 31) * (b & 15)).abs_diff(100)
    });
    compute("r = packHalf2x16(unpackHalf2x16(a & 0x3fff3fffu).yx);", |a, _| (a & 0x3fff_3fff).rotate_left(16));
    compute("r = uint(sqrt(double(a) * double(a)) / 3.0lf + 0.1lf);", |a, _| a / 3);
}

#[test]
fn float_modifiers_and_clamps() {
    let statements = "float x = float(a & 255u) / 64.0, y = float(b & 255u) / 128.0;
        r = uint(1024.0 * (clamp(y - abs(x - 1.0), 0.0, 1.0) + clamp(-x, -3.0, -0.5) + max(max(x, y), 1.5) + 3.0));";
    compute(statements, |a, b| {
        let x = (a & 255) as f32 / 64.0;
        let y = (b & 255) as f32 / 128.0;
        (1024.0 * ((y - (x - 1.0).abs()).clamp(0.0, 1.0) + (-x).clamp(-3.0, -0.5) + x.max(y).max(1.5) + 3.0)) as u32
    });
}

#[test]
fn integer_dot_products() {
    let dot = |a: u32, b: u32, is_signed: [bool; 2]| -> i32 {
        let widen = |byte: u8, is_signed| if is_signed { i32::from(byte as i8) } else { byte.into() };
        std::iter::zip(a.to_le_bytes(), b.to_le_bytes())
            .map(|(x, y)| widen(x, is_signed[0]) * widen(y, is_signed[1]))
            .sum()
    };
    compute("r = dotPacked4x8EXT(a, b) + a;", |a, b| a.wrapping_add_signed(dot(a, b, [false; 2])));
    compute("r = dotEXT(unpack8(int(a)), unpack8(int(b)));", |a, b| dot(a, b, [true; 2]) as u32);
    compute("r = dotPacked4x8AccSatEXT(a, int(b), int(a));", |a, b| {
        dot(a, b, [false, true]).saturating_add(a as i32) as u32
    });
    compute("r = dotEXT(unpack16(int(a)), u16vec2(3, 40000));", |a, _| {
        (i32::from(a as i16) * 3).wrapping_add((a as i32 >> 16) * 40000) as u32
    });
}
