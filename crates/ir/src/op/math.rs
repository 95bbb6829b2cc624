//! Arithmetic too long for a row of the op table.

use std::ops::RangeInclusive;

use half::f16;

use super::sign_extend;

/// IEEE's `minNum`, with -0 below +0 so that the result does not depend on the order of the operands.
pub(super) fn minimum(a: f64, b: f64) -> f64 {
    if a < b || b.is_nan() || (a == b && a.is_sign_negative()) { a } else { b }
}

pub(super) fn maximum(a: f64, b: f64) -> f64 {
    -minimum(-a, -b)
}

pub(super) fn fused(a: f64, b: f64, c: f64, width: u8) -> f64 {
    if width == 32 { libm::fmaf(a as f32, b as f32, c as f32).into() } else { libm::fma(a, b, c) }
}

/// Rounds an intermediate result to `width` bits.
pub(super) fn round(value: f64, width: u8) -> f64 {
    super::float_value(super::float_bits(value, width), width)
}

/// `x - floor(x)` rounds up to 1 for a tiny negative `x`; like the hardware, this stays just below.
pub(super) fn fraction(value: f64, width: u8) -> f64 {
    let below_one = super::float_value(super::float_bits(1.0, width) - 1, width);
    let fraction = value - libm::floor(value);
    if fraction > below_one { below_one } else { fraction }
}

/// Goes straight to `f32` where that is the result, since rounding to `f64` first could round twice.
pub(super) fn integer_to_float(value: i128, width: u8) -> f64 {
    if width == 32 { (value as f32).into() } else { value as f64 }
}

pub(super) fn signed_range(width: u8) -> RangeInclusive<i128> {
    -(1 << (width - 1))..=(1 << (width - 1)) - 1
}

pub(super) fn unsigned_range(width: u8) -> RangeInclusive<i128> {
    0..=(1 << width) - 1
}

/// Truncates, if the result is within `range`.
pub(super) fn float_to_integer(value: f64, range: RangeInclusive<i128>) -> Option<i128> {
    let integer = value as i128;
    (!value.is_nan() && range.contains(&integer)).then_some(integer)
}

pub(super) fn saturate_signed(value: i128, width: u8) -> i64 {
    let range = signed_range(width);
    value.clamp(*range.start(), *range.end()) as i64
}

/// Whether a signed division is defined: not by zero, and without overflow.
pub(super) fn divides(a: i64, b: i64, width: u8) -> bool {
    b != 0 && (b != -1 || i128::from(a) != *signed_range(width).start())
}

/// The mask of a bit field, if it lies within 32 bits.
pub(super) fn field_mask(offset: i64, bits: i64) -> Option<u64> {
    (offset >= 0 && bits >= 0 && offset + bits <= 32).then(|| ((1 << bits) - 1) << offset)
}

pub(super) fn signed_field(base: i64, offset: i64, bits: i64) -> Option<i64> {
    field_mask(offset, bits).map(|_| if bits == 0 { 0 } else { sign_extend((base >> offset) as u64, bits as u8) })
}

pub(super) fn highest_bit(value: u64) -> i64 {
    63 - i64::from(value.leading_zeros())
}

pub(super) fn to_half(value: f64) -> u64 {
    f16::from_f32(value as f32).to_bits().into()
}

/// `ARB_gpu_shader5` has `ldexp` flush what underflows, even in a constant.
pub(super) fn scale(value: f64, exponent: i64, width: u8) -> f64 {
    let scaled = libm::scalbn(value, exponent as i32);
    if width == 32 && (scaled as f32).is_subnormal() { 0f64.copysign(scaled) } else { scaled }
}

pub(super) fn signed_bytes(word: u64) -> [i64; 4] {
    (word as u32).to_le_bytes().map(|byte| i64::from(byte as i8))
}

pub(super) fn unsigned_bytes(word: u64) -> [i64; 4] {
    (word as u32).to_le_bytes().map(i64::from)
}

pub(super) fn dot(a: [i64; 4], b: [i64; 4]) -> i64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}
