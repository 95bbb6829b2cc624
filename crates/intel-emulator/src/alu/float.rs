//! Floating-point operations.
//!
//! Values are widened to doubles, and the result is rounded once more. A double has over twice the precision of a float,
//! so that second rounding is harmless, except for a float's fused multiply-add. The functions of `math` are correctly
//! rounded here, where the chip's are a few units off.

use half::f16;
use intel_isa::{Instruction, Opcode, Type};

use crate::Fault;

/// What `cr0` says.
#[derive(Clone, Copy)]
pub(super) struct Mode {
    rounds_to_zero: bool,
    /// Those of half floats are always kept.
    keeps_denormals: bool,
}

const ROUNDING_SHIFT: u32 = 4;
const TO_NEAREST_EVEN: u32 = 0;
const TO_ZERO: u32 = 3;
const KEEPS_FLOAT_DENORMALS: u32 = 1 << 7;

impl Mode {
    pub fn of(control: u32, instruction: &Instruction) -> Result<Self, Fault> {
        let rounding = control >> ROUNDING_SHIFT & 3;
        let is_conversion_to_zero = rounding == TO_ZERO && instruction.opcode == Opcode::Mov;
        if rounding != TO_NEAREST_EVEN && !is_conversion_to_zero && instruction.destination.ty.is_float() {
            return Err(Fault::Unsupported("this rounding mode"));
        }
        Ok(Self { rounds_to_zero: is_conversion_to_zero, keeps_denormals: control & KEEPS_FLOAT_DENORMALS != 0 })
    }

    pub fn widen(self, bits: u32, ty: Type) -> f64 {
        match ty {
            Type::HF => f16::from_bits(bits as u16).to_f64(),
            Type::VF => restricted_float(bits),
            _ => f32::from_bits(self.flushed(bits)).into(),
        }
    }

    /// Every NaN becomes the same one, since hosts disagree about payloads.
    pub fn narrow(self, value: f64, ty: Type) -> u32 {
        let nearest = match ty {
            Type::HF if value.is_nan() => 0x7e00,
            Type::HF => {
                // `half` ignores the low dword of a double, so keep a trace of it in the high one to break ties.
                let sticky = u64::from(value.to_bits() as u32 != 0) << 32;
                f16::from_f64(f64::from_bits(value.to_bits() | sticky)).to_bits().into()
            }
            _ if value.is_nan() => 0x7fc0_0000,
            _ => self.flushed((value as f32).to_bits()),
        };
        let has_grown = self.rounds_to_zero && self.widen(nearest, ty).abs() > value.abs();
        nearest - u32::from(has_grown)
    }

    fn flushed(self, bits: u32) -> u32 {
        if f32::from_bits(bits).is_subnormal() && !self.keeps_denormals { bits & 1 << 31 } else { bits }
    }
}

/// An element of a `vf` immediate: a sign, three bits of exponent with a bias of 3, and four of fraction.
fn restricted_float(bits: u32) -> f64 {
    let exponent = (bits >> 4 & 7) as i32 - 3;
    let magnitude = if bits & 0x7f == 0 { 0.0 } else { libm::ldexp(1.0 + f64::from(bits & 0xf) / 16.0, exponent) };
    if bits & 0x80 != 0 { -magnitude } else { magnitude }
}

/// Clamps to [0, 1], taking NaN to zero.
pub(super) fn saturate(value: f64) -> f64 {
    if value > 0.0 { value.min(1.0) } else { 0.0 }
}

pub(super) fn compute(opcode: Opcode, [a, b, c]: [f64; 3], ty: Type) -> f64 {
    match opcode {
        Opcode::Add => a + b,
        Opcode::Mul => a * b,
        Opcode::Mad if ty == Type::F => libm::fmaf(b as f32, c as f32, a as f32).into(),
        Opcode::Mad => libm::fma(b, c, a),
        Opcode::Frc => a - a.floor(),
        Opcode::Rndu => a.ceil(),
        Opcode::Rndd => a.floor(),
        Opcode::Rnde => a.round_ties_even(),
        Opcode::Rndz => a.trunc(),
        Opcode::MathInv => 1.0 / a,
        Opcode::MathLog => libm::log2(a),
        Opcode::MathExp => libm::exp2(a),
        Opcode::MathSqrt => a.sqrt(),
        Opcode::MathRsqrt => 1.0 / a.sqrt(),
        Opcode::MathSin => libm::sin(a),
        Opcode::MathCos => libm::cos(a),
        _ => unreachable!("the rules refuse {opcode:?} on floats"),
    }
}
