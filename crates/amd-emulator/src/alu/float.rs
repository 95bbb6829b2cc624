//! Floating-point operations and conversions.
//!
//! Values of every width are widened to doubles and the result is rounded once more. A double has over twice the
//! precision of a float, so that second rounding is harmless, except for a float's fused multiply-add.

use std::f64::consts::TAU;

use amd::isa::{Opcode, Opcode::*, Type};
use half::f16;
use run::texture::cube;

use super::bits::{self, sign_extend};
use super::{Operand, Operands, Value};

pub fn from_bits(bits: u64, ty: Type) -> f64 {
    match ty {
        Type::F16 => f16::from_bits(bits as u16).to_f64(),
        Type::F64 => f64::from_bits(bits),
        _ => f32::from_bits(bits as u32).into(),
    }
}

/// Rounds to nearest even. Every NaN becomes the same one, since hosts disagree about payloads.
pub fn to_bits(value: f64, ty: Type) -> u64 {
    match ty {
        Type::F16 if value.is_nan() => 0x7e00,
        Type::F16 => {
            // `half` ignores the low dword of a double, so keep a trace of it in the high one to break ties.
            let sticky = u64::from(value.to_bits() as u32 != 0) << 32;
            f16::from_f64(f64::from_bits(value.to_bits() | sticky)).to_bits().into()
        }
        Type::F64 if value.is_nan() => 0x7ff8 << 48,
        Type::F64 => value.to_bits(),
        _ if value.is_nan() => 0x7fc0_0000,
        _ => (value as f32).to_bits().into(),
    }
}

pub fn min_normal(ty: Type) -> f64 {
    match ty {
        Type::F16 => f16::MIN_POSITIVE.to_f64(),
        Type::F64 => f64::MIN_POSITIVE,
        _ => f32::MIN_POSITIVE.into(),
    }
}

pub fn sign_bit(ty: Type) -> u64 {
    1 << (bits::width(ty) - 1)
}

pub fn flush_denormal(bits: u64, ty: Type) -> u64 {
    if from_bits(bits, ty).abs() < min_normal(ty) { bits & sign_bit(ty) } else { bits }
}

/// Clamps to [0, 1], taking NaN to zero.
pub fn saturate(value: f64) -> f64 {
    if value > 0.0 { value.min(1.0) } else { 0.0 }
}

/// Prefers a number to a NaN, and −0 to +0.
pub fn min(a: f64, b: f64) -> f64 {
    if a < b || b.is_nan() || (a == b && a.is_sign_negative()) { a } else { b }
}

pub fn max(a: f64, b: f64) -> f64 {
    -min(-a, -b)
}

pub fn arithmetic(opcode: Opcode, operands: &Operands) -> Option<f64> {
    let ty = operands[0].ty;
    if !ty.is_float() {
        return None;
    }
    let [a, b, c, _] = operands.map(Operand::float);
    let fma_f32 = || libm::fmaf(a as f32, b as f32, c as f32).into();
    Some(match opcode {
        v_add_f16 | v_add_f32 | v_add_f64 => a + b,
        v_sub_f16 | v_sub_f32 => a - b,
        v_subrev_f16 | v_subrev_f32 => b - a,
        v_mul_dx9_zero_f32 if a == 0.0 || b == 0.0 => 0.0,
        v_fma_dx9_zero_f32 if a == 0.0 || b == 0.0 => c,
        v_mul_f16 | v_mul_f32 | v_mul_f64 | v_mul_dx9_zero_f32 => a * b,
        v_fma_f16 | v_fmac_f16 | v_fmaak_f16 | v_fmamk_f16 | v_fma_f64 => libm::fma(a, b, c),
        v_fma_f32 | v_fmac_f32 | v_fmaak_f32 | v_fmamk_f32 | v_fma_dx9_zero_f32 => fma_f32(),
        v_fma_mix_f32 | v_fma_mixlo_f16 | v_fma_mixhi_f16 => fma_f32(),
        v_interp_p10_f32 | v_interp_p2_f32 | v_interp_p10_f16_f32 | v_interp_p2_f16_f32 => fma_f32(),
        v_dot2_f32_f16 | v_dot2acc_f32_f16 => {
            let product = |shift| {
                from_bits(operands[0].bits >> shift, Type::F16) * from_bits(operands[1].bits >> shift, Type::F16)
            };
            product(0) + product(16) + c
        }
        v_min_f16 | v_min_f32 | v_min_f64 => min(a, b),
        v_max_f16 | v_max_f32 | v_max_f64 => max(a, b),
        v_min3_f16 | v_min3_f32 => min(min(a, b), c),
        v_max3_f16 | v_max3_f32 => max(max(a, b), c),
        v_med3_f16 | v_med3_f32 if a.is_nan() || b.is_nan() || c.is_nan() => min(min(a, b), c),
        v_med3_f16 | v_med3_f32 => max(min(a, b), min(max(a, b), c)),
        v_minmax_f16 | v_minmax_f32 => max(min(a, b), c),
        v_maxmin_f16 | v_maxmin_f32 => min(max(a, b), c),
        v_ldexp_f16 | v_ldexp_f32 | v_ldexp_f64 => libm::ldexp(a, operands[1].signed() as i32),
        v_cubeid_f32 | v_cubesc_f32 | v_cubetc_f32 | v_cubema_f32 => cube_coordinate(opcode, [a, b, c]).into(),
        _ => return unary(opcode, a, ty),
    })
}

fn unary(opcode: Opcode, a: f64, ty: Type) -> Option<f64> {
    Some(match opcode {
        v_cvt_f16_f32 | v_cvt_f32_f16 | v_cvt_f32_f64 | v_cvt_f64_f32 => a,
        v_trunc_f16 | v_trunc_f32 | v_trunc_f64 => a.trunc(),
        v_floor_f16 | v_floor_f32 | v_floor_f64 => a.floor(),
        v_ceil_f16 | v_ceil_f32 | v_ceil_f64 => a.ceil(),
        v_rndne_f16 | v_rndne_f32 | v_rndne_f64 => a.round_ties_even(),
        v_fract_f16 | v_fract_f32 | v_fract_f64 => {
            // A tiny negative number must not round up to one.
            let below_one = from_bits(to_bits(1.0, ty) - 1, ty);
            (a - a.floor()).clamp(0.0, below_one)
        }
        v_frexp_mant_f16 | v_frexp_mant_f32 | v_frexp_mant_f64 => libm::frexp(a).0,
        v_rcp_f16 | v_rcp_f32 | v_rcp_iflag_f32 | v_rcp_f64 => 1.0 / a,
        v_sqrt_f16 | v_sqrt_f32 | v_sqrt_f64 => a.sqrt(),
        v_rsq_f16 | v_rsq_f32 | v_rsq_f64 => 1.0 / a.sqrt(),
        v_exp_f16 | v_exp_f32 => libm::exp2(a),
        v_log_f16 | v_log_f32 => libm::log2(a),
        v_sin_f16 | v_sin_f32 => sine_of_turns(a),
        v_cos_f16 | v_cos_f32 => sine_of_turns(0.25 - (a - a.round()).abs()),
        _ => return None,
    })
}

/// Folds the angle into a quarter turn either side of zero first, so that the zeros are exact.
fn sine_of_turns(turns: f64) -> f64 {
    let reduced = if turns == 0.0 { turns } else { turns - turns.round() };
    let folded = if reduced.abs() > 0.25 { 0.5f64.copysign(reduced) - reduced } else { reduced };
    libm::sin(TAU * folded)
}

fn cube_coordinate(opcode: Opcode, direction: [f64; 3]) -> f32 {
    let direction = direction.map(|component| component as f32);
    let face = cube::face(direction);
    match opcode {
        v_cubeid_f32 => face as f32,
        v_cubesc_f32 => cube::to_face_frame(direction, face)[0],
        v_cubetc_f32 => cube::to_face_frame(direction, face)[1],
        _ => 2.0 * direction[face as usize / 2],
    }
}

/// Conversions to and from integers. Like Rust's casts, the hardware's saturate and take NaN to zero.
pub fn convert(opcode: Opcode, operands: &Operands) -> Option<Value> {
    let [first, second, third, _] = *operands;
    let a = first.float();
    let b = second.float();
    let byte = |index: u32| Value::Float(((first.bits >> (8 * index)) as u8).into());
    let pack = |narrow: fn(f64) -> u64| Value::Bits(bits::pack(narrow(a), narrow(b)));
    Some(match opcode {
        v_cvt_f16_i16 | v_cvt_f32_i32 | v_cvt_f64_i32 => Value::Float(first.signed() as f64),
        v_cvt_f16_u16 | v_cvt_f32_u32 | v_cvt_f64_u32 => Value::Float(first.unsigned() as f64),
        v_cvt_f32_ubyte0 => byte(0),
        v_cvt_f32_ubyte1 => byte(1),
        v_cvt_f32_ubyte2 => byte(2),
        v_cvt_f32_ubyte3 => byte(3),
        v_cvt_off_f32_i4 => Value::Float(sign_extend(first.bits, 4) as f64 / 16.0),
        v_cvt_i16_f16 => Value::Signed((a as i16).into()),
        v_cvt_u16_f16 => Value::Unsigned((a as u16).into()),
        v_cvt_i32_f32 | v_cvt_i32_f64 => Value::Signed((a as i32).into()),
        v_cvt_u32_f32 | v_cvt_u32_f64 => Value::Unsigned((a as u32).into()),
        v_cvt_floor_i32_f32 => Value::Signed((a.floor() as i32).into()),
        v_cvt_nearest_i32_f32 => Value::Signed(((a + 0.5).floor() as i32).into()),
        v_frexp_exp_i16_f16 | v_frexp_exp_i32_f32 | v_frexp_exp_i32_f64 => Value::Signed(libm::frexp(a).1.into()),
        v_cvt_pk_rtz_f16_f32 => pack(half_toward_zero),
        v_cvt_pk_norm_i16_f32 => pack(|value| (value.clamp(-1.0, 1.0) * 32767.0).round_ties_even() as i16 as u64),
        v_cvt_pk_norm_u16_f32 => pack(|value| (saturate(value) * 65535.0).round_ties_even() as u64),
        v_cvt_pk_u8_f32 => {
            let shift = second.bits % 4 * 8;
            Value::Bits(third.bits & !(0xff << shift) | u64::from(a.round_ties_even() as u8) << shift)
        }
        _ => return None,
    })
}

fn half_toward_zero(value: f64) -> u64 {
    let nearest = to_bits(value, Type::F16);
    let was_rounded_away = from_bits(nearest, Type::F16).abs() > value.abs();
    if was_rounded_away { nearest - 1 } else { nearest }
}
