//! The three instructions around the Newton–Raphson iteration of a correctly rounded division.
//!
//! `v_div_scale_*` moves the operands away from the ends of the exponent range, and flags the lanes where that
//! changes the quotient. `v_div_fmas_*` makes the last correction and undoes the change. `v_div_fixup_*` supplies
//! the special cases.

use amd::isa::{Opcode, Opcode::*, Type};

use super::float::min_normal;
use super::{Operand, Operands, Value};

/// In powers of two.
struct Limits {
    scale: i32,
    /// A quotient this large could overflow during the iteration.
    huge_quotient: i32,
    /// Below this, the remainder could underflow.
    tiny_numerator: i32,
    /// A quotient below this rounds to zero.
    underflow: i32,
}

const F32: Limits = Limits { scale: 64, huge_quotient: 96, tiny_numerator: -103, underflow: -150 };
const F64: Limits = Limits { scale: 128, huge_quotient: 768, tiny_numerator: -969, underflow: -1075 };

pub fn evaluate(opcode: Opcode, operands: &Operands) -> Option<Value> {
    let ty = operands[0].ty;
    let limits = if ty == Type::F64 { &F64 } else { &F32 };
    let [a, b, c, _] = operands.map(Operand::float);
    Some(match opcode {
        v_div_scale_f32 | v_div_scale_f64 => scale(a, b, c, limits, min_normal(ty)),
        v_div_fmas_f32 if operands[3].bits == 0 => Value::Float(libm::fmaf(a as f32, b as f32, c as f32).into()),
        v_div_fmas_f32 | v_div_fmas_f64 => {
            let undo = if c.abs() >= 1.0 { limits.scale } else { -limits.scale };
            Value::Float(libm::ldexp(libm::fma(a, b, c), if operands[3].bits != 0 { undo } else { 0 }))
        }
        v_div_fixup_f32 | v_div_fixup_f64 => Value::Float(fix_up(a, b, c, limits)),
        _ => return None,
    })
}

fn exponent_gap(numerator: f64, denominator: f64) -> i32 {
    libm::frexp(numerator).1 - libm::frexp(denominator).1
}

/// `value` is the denominator or the numerator, whichever is to be scaled.
fn scale(value: f64, denominator: f64, numerator: f64, limits: &Limits, min_normal: f64) -> Value {
    if numerator == 0.0 || denominator == 0.0 {
        return Value::Flagged(f64::NAN, false);
    }
    let is_tiny = |value: f64| value.abs() < min_normal;
    let (denominator_steps, numerator_steps) = match (is_tiny(1.0 / denominator), is_tiny(numerator / denominator)) {
        _ if exponent_gap(numerator, denominator) >= limits.huge_quotient => (1, 0),
        _ if is_tiny(denominator) => (1, 1),
        (true, true) => (-1, 0),
        (true, false) => (-1, -1),
        (false, true) => (0, 1),
        _ if libm::frexp(numerator).1 <= limits.tiny_numerator => (1, 1),
        _ => (0, 0),
    };
    let steps = if value == denominator { denominator_steps } else { numerator_steps };
    Value::Flagged(libm::ldexp(value, steps * limits.scale), denominator_steps != numerator_steps)
}

fn fix_up(quotient: f64, denominator: f64, numerator: f64, limits: &Limits) -> f64 {
    let exact = numerator / denominator;
    let is_special = |value: f64| value == 0.0 || !value.is_finite();
    if is_special(numerator) || is_special(denominator) {
        exact
    } else if exponent_gap(numerator, denominator) < limits.underflow {
        0f64.copysign(exact)
    } else if quotient.is_nan() {
        f64::INFINITY.copysign(exact)
    } else {
        quotient.copysign(exact)
    }
}
