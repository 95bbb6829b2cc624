//! Trigonometric, exponential and hyperbolic functions, from the IR's `fsin`, `fcos`, `fexp2` and `flog2`.

use std::f64::consts::{FRAC_PI_2, LN_2, LOG2_E, PI};

use ir::{Builder, Op, Value};

use super::{float_with, polynomial, with_float};

/// `constant - x` where `condition` holds, else `x`.
fn reflect_if(b: &mut Builder, condition: Value, constant: f64, x: Value) -> Value {
    let reflected = float_with(b, constant, Op::fsub, x);
    b.bcsel(condition, reflected, x)
}

/// `-x` where `sign` is negative, else `x`.
fn with_sign_of(b: &mut Builder, x: Value, sign: Value) -> Value {
    let is_negative = with_float(b, Op::flt, sign, 0.0);
    let negated = b.fneg(x);
    b.bcsel(is_negative, negated, x)
}

pub fn tan(b: &mut Builder, x: Value) -> Value {
    let sin = b.fsin(x);
    let cos = b.fcos(x);
    b.fdiv(sin, cos)
}

/// Whichever of asin |x| and acos |x| can be found accurately.
struct SmallArc {
    /// Whether |x| > 1/2.
    is_large: Value,
    /// acos |x| if `is_large`, and asin |x| otherwise.
    arc: Value,
}

/// Since acos |x| = 2 asin √((1 - |x|) / 2), both arcs come from one polynomial on 0..1/2, which interpolates
/// (asin(s) / s - 1) / s² at the Chebyshev nodes of s².
fn small_arc(b: &mut Builder, x: Value) -> SmallArc {
    let magnitude = b.fabs(x);
    let is_large = float_with(b, 0.5, Op::flt, magnitude);
    let folded = polynomial(b, magnitude, &[0.5, -0.5]);
    let plain = b.fmul(x, x);
    let square = b.bcsel(is_large, folded, plain);
    let root = b.fsqrt(square);
    let doubled = b.fadd(root, root);
    let factor = b.bcsel(is_large, doubled, magnitude);
    let ratio = polynomial(b, square, &[1.0, 0.16666562, 0.07513281, 0.04207487, 0.04546545]);
    SmallArc { is_large, arc: b.fmul(factor, ratio) }
}

pub fn asin(b: &mut Builder, x: Value) -> Value {
    let SmallArc { is_large, arc } = small_arc(b, x);
    let magnitude = reflect_if(b, is_large, FRAC_PI_2, arc);
    with_sign_of(b, magnitude, x)
}

pub fn acos(b: &mut Builder, x: Value) -> Value {
    let SmallArc { is_large, arc } = small_arc(b, x);
    let is_small = b.inot(is_large);
    let is_negative = with_float(b, Op::flt, x, 0.0);
    let of_magnitude = reflect_if(b, is_small, FRAC_PI_2, arc);
    reflect_if(b, is_negative, PI, of_magnitude)
}

/// The angle of a point in the first quadrant. The ratio is kept within 0..1, where Hastings's polynomial is good to
/// 2e-6; the floor under the divisor makes the origin give 0 rather than NaN.
fn quadrant_angle(b: &mut Builder, y: Value, x: Value) -> Value {
    let low = b.fmin(x, y);
    let high = b.fmax(x, y);
    let tiny = if b.shape(x).bits == 16 { half::f16::MIN_POSITIVE.to_f64() } else { f32::MIN_POSITIVE.into() };
    let high = with_float(b, Op::fmax, high, tiny);
    let ratio = b.fdiv(low, high);
    let square = b.fmul(ratio, ratio);
    let series = polynomial(b, square, &[0.99997726, -0.33262347, 0.19354346, -0.11643287, 0.05265332, -0.01172120]);
    let angle = b.fmul(series, ratio);
    let is_steep = b.flt(x, y);
    reflect_if(b, is_steep, FRAC_PI_2, angle)
}

pub fn atan(b: &mut Builder, x: Value) -> Value {
    let magnitude = b.fabs(x);
    let one = b.float_like(x, 1.0);
    let angle = quadrant_angle(b, magnitude, one);
    with_sign_of(b, angle, x)
}

pub fn atan2(b: &mut Builder, y: Value, x: Value) -> Value {
    let rise = b.fabs(y);
    let run = b.fabs(x);
    let angle = quadrant_angle(b, rise, run);
    let is_left = with_float(b, Op::flt, x, 0.0);
    let angle = reflect_if(b, is_left, PI, angle);
    with_sign_of(b, angle, y)
}

pub fn exp(b: &mut Builder, x: Value) -> Value {
    let scaled = with_float(b, Op::fmul, x, LOG2_E);
    b.fexp2(scaled)
}

pub fn log(b: &mut Builder, x: Value) -> Value {
    let log2 = b.flog2(x);
    with_float(b, Op::fmul, log2, LN_2)
}

pub fn sinh(b: &mut Builder, x: Value) -> Value {
    hyperbolic(b, Op::fsub, x)
}

pub fn cosh(b: &mut Builder, x: Value) -> Value {
    hyperbolic(b, Op::fadd, x)
}

/// (eˣ op e⁻ˣ) / 2.
fn hyperbolic(b: &mut Builder, op: Op, x: Value) -> Value {
    let negated = b.fneg(x);
    let terms = [exp(b, x), exp(b, negated)];
    let combined = b.alu(op, &terms);
    with_float(b, Op::fmul, combined, 0.5)
}

/// Beyond the clamp the result has rounded to 1, and e²ˣ would soon overflow.
pub fn tanh(b: &mut Builder, x: Value) -> Value {
    let limit = if b.shape(x).bits == 16 { 5.0 } else { 10.0 };
    let clamped = with_float(b, Op::fmin, x, limit);
    let scaled = with_float(b, Op::fmul, clamped, 2.0 * LOG2_E);
    let power = b.fexp2(scaled);
    let above = with_float(b, Op::fadd, power, -1.0);
    let below = with_float(b, Op::fadd, power, 1.0);
    b.fdiv(above, below)
}

/// log(x + √(x² + offset)).
fn inverse_hyperbolic(b: &mut Builder, x: Value, offset: f64) -> Value {
    let square = b.fmul(x, x);
    let radicand = with_float(b, Op::fadd, square, offset);
    let root = b.fsqrt(radicand);
    let sum = b.fadd(x, root);
    log(b, sum)
}

pub fn asinh(b: &mut Builder, x: Value) -> Value {
    let magnitude = b.fabs(x);
    let result = inverse_hyperbolic(b, magnitude, 1.0);
    with_sign_of(b, result, x)
}

pub fn acosh(b: &mut Builder, x: Value) -> Value {
    inverse_hyperbolic(b, x, -1.0)
}

pub fn atanh(b: &mut Builder, x: Value) -> Value {
    let above = with_float(b, Op::fadd, x, 1.0);
    let below = float_with(b, 1.0, Op::fsub, x);
    let ratio = b.fdiv(above, below);
    let log2 = b.flog2(ratio);
    with_float(b, Op::fmul, log2, LN_2 / 2.0)
}
