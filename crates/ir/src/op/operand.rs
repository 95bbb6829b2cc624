//! How ALU ops read and write bits. Floats are computed as `f64` and rounded once to their own width, which for the
//! basic operations gives the correctly rounded result.

use half::f16;

use super::Op;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Class {
    Bool,
    Int,
    Uint,
    Float,
    /// Bits that the op only moves or masks. They may be booleans.
    Any,
}

/// An operand or result of an ALU op.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct AluType {
    pub class: Class,
    /// Zero where any width will do. All such operands of an instruction agree, and so does such a result, unless
    /// the op is a conversion.
    pub bits: u8,
}

impl AluType {
    pub const fn bits_or(self, width: u8) -> u8 {
        if self.bits == 0 { width } else { self.bits }
    }
}

pub const fn truncate(bits: u64, width: u8) -> u64 {
    bits & (u64::MAX >> (64 - width))
}

pub const fn sign_extend(bits: u64, width: u8) -> i64 {
    (bits as i64) << (64 - width) >> (64 - width)
}

pub fn float_value(bits: u64, width: u8) -> f64 {
    match width {
        16 => f16::from_bits(bits as u16).to_f64(),
        32 => f32::from_bits(bits as u32).into(),
        _ => f64::from_bits(bits),
    }
}

/// The least positive float of this width that is no denormal.
pub fn least_normal(width: u8) -> f64 {
    match width {
        16 => f16::MIN_POSITIVE.to_f64(),
        32 => f32::MIN_POSITIVE.into(),
        _ => f64::MIN_POSITIVE,
    }
}

/// Rounds to `width` bits. Every NaN becomes the same one, so that no host's payload rules show in the output.
pub fn float_bits(value: f64, width: u8) -> u64 {
    match (width, value.is_nan()) {
        (16, true) => 0x7e00,
        (32, true) => 0x7fc0_0000,
        (_, true) => 0x7ff8 << 48,
        // The conversion looks at the high word alone, whose last bit must therefore say if the low one has any set.
        (16, _) => {
            let high = value.to_bits() >> 32;
            let low = value.to_bits() as u32;
            f16::from_f64(f64::from_bits((high | u64::from(low != 0)) << 32)).to_bits().into()
        }
        (32, _) => (value as f32).to_bits().into(),
        _ => value.to_bits(),
    }
}

/// Ties a name in the op table to the Rust type that its expressions compute with.
pub(super) trait Operand {
    const TYPE: AluType;
    type Host;
    fn read(bits: u64, width: u8) -> Self::Host;
    fn write(value: Self::Host, width: u8) -> u64;
}

macro_rules! operands {
    ($($class:ident as $host:ty: $read:expr, $write:expr, { $($name:ident = $bits:literal),+ })+) => {$($(
        pub(super) struct $name;

        impl Operand for $name {
            const TYPE: AluType = AluType { class: Class::$class, bits: $bits };
            type Host = $host;

            fn read(bits: u64, width: u8) -> $host {
                $read(bits, Self::TYPE.bits_or(width))
            }

            fn write(value: $host, width: u8) -> u64 {
                $write(value, Self::TYPE.bits_or(width))
            }
        }
    )+)+};
}

operands! {
    Float as f64: float_value, float_bits, { F = 0, F32 = 32 }
    Int as i64: sign_extend, |value, width| truncate(value as u64, width), { I = 0, I32 = 32, I64 = 64 }
    Uint as u64: truncate, truncate, { U = 0, U16 = 16, U32 = 32, U64 = 64 }
    Any as u64: truncate, truncate, { X = 0 }
    Bool as bool: |bits, _| bits != 0, |value, _| u64::from(value), { B = 1 }
}

/// What a reduction gives for no values.
pub fn reduction_identity(op: Op, bits: u8) -> u64 {
    match op {
        Op::imul => 1,
        Op::fmul => float_bits(1.0, bits),
        Op::fmin => float_bits(f64::INFINITY, bits),
        Op::fmax => float_bits(f64::NEG_INFINITY, bits),
        Op::iand | Op::umin => truncate(u64::MAX, bits),
        Op::imin => (1 << (bits - 1)) - 1,
        Op::imax => 1 << (bits - 1),
        _ => 0,
    }
}
