//! 32-bit integer division, for chips without it: by a constant with a multiplication, otherwise from a float
//! reciprocal. Takes scalars.

use ir::*;

/// Lowers every 32-bit scalar division and remainder.
pub fn idiv(shader: &mut Shader) -> bool {
    rewrite_divisions(shader, |b, op, n, d| {
        Some(by_constant(b, op, n, d).unwrap_or_else(|| by_variable(b, op, n, d, unsigned)))
    })
}

pub fn idiv_by_constants(shader: &mut Shader) -> bool {
    rewrite_divisions(shader, by_constant)
}

/// `lower` gets the op, the numerator and the divisor.
fn rewrite_divisions(shader: &mut Shader, lower: fn(&mut Builder, Op, Value, Value) -> Option<Value>) -> bool {
    let is_division = |inst: &Inst| Op::INTEGER_DIVISIONS.contains(&inst.op) && inst.shape == Shape::WORD;
    rewrite_where(shader, is_division, |b, value| {
        let inst = b.function()[value];
        match *b.function().args(value) {
            [n, d] if is_division(&inst) => lower(b, inst.op, n, d).into(),
            _ => Action::Keep,
        }
    })
}

fn by_constant(b: &mut Builder, op: Op, n: Value, d: Value) -> Option<Value> {
    let constant = b.function().scalar_constant(d).filter(|&d| d != 0)? as u32;
    let quotient = match op {
        Op::udiv | Op::umod => unsigned_by_constant(b, n, constant),
        _ => signed_by_constant(b, n, constant as i32),
    };
    Some(if matches!(op, Op::udiv | Op::idiv) { quotient } else { expr!(b, (isub n (imul quotient d))) })
}

pub(super) struct Division {
    quotient: Value,
    remainder: Value,
}

/// Any of the four ops, from a function that divides unsigned integers.
pub(super) fn by_variable(
    b: &mut Builder,
    op: Op,
    n: Value,
    d: Value,
    unsigned: fn(&mut Builder, Value, Value) -> Division,
) -> Value {
    match op {
        Op::udiv => return unsigned(b, n, d).quotient,
        Op::umod => return unsigned(b, n, d).remainder,
        _ => {}
    }
    let n_magnitude = b.iabs(n);
    let d_magnitude = b.iabs(d);
    let division = unsigned(b, n_magnitude, d_magnitude);
    let magnitude = if op == Op::idiv { division.quotient } else { division.remainder };
    let signed_like = if op == Op::idiv { b.ixor(n, d) } else { n };
    // Shifts count modulo the width, so this spreads the sign at any width.
    let sign = expr!(b, (ishr signed_like {-1}));
    expr!(b, (isub (ixor magnitude sign) sign))
}

/// After Rodeheffer, "Software Integer Division" (2008). The scale is just under 2^32, so that the estimate of
/// 2^32 / d is never too large. One Newton step then leaves a quotient that is short by at most two.
fn unsigned(b: &mut Builder, n: Value, d: Value) -> Division {
    let estimate = b.exactly(|b| expr!(b, (f2u (fmul (frcp (u2f d 32)) 4_294_966_784.0) 32)));
    from_estimate(b, n, d, estimate, 1)
}

/// The quotient and the remainder, from an estimate of 2^width / d that `newton_steps` bring close enough for the
/// quotient to be short by at most two.
pub(super) fn from_estimate(b: &mut Builder, n: Value, d: Value, estimate: Value, newton_steps: u32) -> Division {
    let mut reciprocal = estimate;
    for _ in 0..newton_steps {
        reciprocal = expr!(b, (iadd reciprocal (umul_high reciprocal (imul reciprocal (ineg d)))));
    }
    let mut quotient = b.umul_high(n, reciprocal);
    let mut remainder = expr!(b, (isub n (imul quotient d)));
    for _ in 0..2 {
        let is_short = b.uge(remainder, d);
        quotient = expr!(b, (iadd quotient (b2i is_short {b.shape(n).bits})));
        remainder = expr!(b, (bcsel is_short (isub remainder d) remainder));
    }
    Division { quotient, remainder }
}

/// The least shift at which 2^(32 + shift) / d, rounded up, is close enough for every numerator below 2^`bits`
/// (Granlund and Montgomery, "Division by Invariant Integers using Multiplication", theorem 4.2).
fn multiplier(d: u32, bits: u32) -> (u64, u32) {
    let attempt = |shift: u32| {
        let power = 1u128 << (32 + shift);
        let multiplier = power.div_ceil(d.into());
        (multiplier * u128::from(d) - power <= power >> bits).then_some((multiplier as u64, shift))
    };
    (0..=32).find_map(attempt).expect("the shift ceil(log2(d)) always serves")
}

fn unsigned_by_constant(b: &mut Builder, n: Value, d: u32) -> Value {
    let zeros = d.trailing_zeros();
    match multiplier(d, 32) {
        _ if d.is_power_of_two() => expr!(b, (ushr n zeros)),
        (factor, shift) if factor >> 32 == 0 => expr!(b, (ushr (umul_high n {factor as u32}) shift)),
        // A shorter numerator needs a shorter multiplier.
        _ if zeros > 0 => {
            let (factor, shift) = multiplier(d >> zeros, 32 - zeros);
            expr!(b, (ushr (umul_high (ushr n zeros) {factor as u32}) shift))
        }
        // The 33rd bit of the multiplier adds n, which an average does without overflow.
        (factor, shift) => {
            let high = expr!(b, (umul_high n {factor as u32}));
            expr!(b, (ushr (iadd (ushr (isub n high) 1) high) {shift - 1}))
        }
    }
}

fn signed_by_constant(b: &mut Builder, n: Value, d: i32) -> Value {
    let magnitude = d.unsigned_abs();
    let quotient = if magnitude == 1 {
        n
    } else if magnitude.is_power_of_two() {
        let shift = magnitude.ilog2();
        expr!(b, (ishr (iadd n (ushr (ishr n 31) {32 - shift})) shift))
    } else {
        let (factor, shift) = multiplier(magnitude, 31);
        let high = expr!(b, (imul_high n {factor as u32}));
        let high = if factor >> 31 == 0 { high } else { b.iadd(high, n) };
        expr!(b, (iadd (ishr high shift) (ushr n 31)))
    };
    if d < 0 { b.ineg(quotient) } else { quotient }
}
