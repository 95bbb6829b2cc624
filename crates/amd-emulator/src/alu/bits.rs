//! Bit manipulation at any width up to 64, for both ALUs.

use amd::isa::Type;

/// What the counting instructions give when there is no bit to find.
const NOT_FOUND: u64 = u32::MAX as u64;

pub fn width(ty: Type) -> u32 {
    match ty {
        Type::B16 | Type::F16 => 16,
        Type::B64 | Type::F64 => 64,
        _ => 32,
    }
}

pub fn truncate(value: u64, width: u32) -> u64 {
    value & !u64::MAX.unbounded_shl(width)
}

/// Zero for a width of zero.
pub fn sign_extend(value: u64, width: u32) -> i64 {
    let unused = 64u32.saturating_sub(width);
    (value.unbounded_shl(unused) as i64).unbounded_shr(unused)
}

/// The low 16 bits of each.
pub fn pack(low: u64, high: u64) -> u64 {
    truncate(low, 16) | truncate(high, 16) << 16
}

pub fn trailing_zeros(value: u64) -> u64 {
    if value == 0 { NOT_FOUND } else { value.trailing_zeros().into() }
}

pub fn leading_zeros(value: u64, width: u32) -> u64 {
    if value == 0 { NOT_FOUND } else { (value.leading_zeros() - (64 - width)).into() }
}

pub fn leading_sign_bits(value: u64, width: u32) -> u64 {
    let signed = sign_extend(value, width);
    leading_zeros((signed ^ signed >> 63) as u64, width)
}
