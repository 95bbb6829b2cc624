//! Rounds once, to any width and in any direction.
//!
//! Arithmetic on halves and floats is done in doubles. Where even that is inexact, the double's last bit is made odd,
//! which is enough for the rounding to a narrower type to come out as if from the exact value.

use std::cmp::Ordering;

use half::f16;
use nvidia_isa::{Rounding, Type};

/// The NaN that the hardware makes.
const HALF_NAN: u64 = 0x7fff;
const FLOAT_NAN: u64 = 0x7fff_ffff;

/// `exact` tells how the exact value lies to `nearest`.
fn to_odd(nearest: f64, exact: Ordering) -> f64 {
    match exact {
        _ if nearest.to_bits() & 1 == 1 => nearest,
        Ordering::Less => nearest.next_down(),
        Ordering::Equal => nearest,
        Ordering::Greater => nearest.next_up(),
    }
}

/// A sum that can be rounded to a half or a float.
pub(super) fn sum(a: f64, b: f64, rounding: Rounding) -> f64 {
    let nearest = a + b;
    if nearest == 0.0 && rounding == Rounding::Down {
        return -(-a - b);
    }
    // Knuth's two-sum. It is a NaN if the sum is not finite.
    let b_part = nearest - a;
    let error = (a - (nearest - b_part)) + (b - b_part);
    to_odd(nearest, error.partial_cmp(&0.0).unwrap_or(Ordering::Equal))
}

pub(super) fn from_integer(integer: i128, ty: Type, rounding: Rounding) -> u64 {
    let nearest = integer as f64;
    let exact = integer.cmp(&(nearest as i128));
    if ty != Type::F64 {
        return to_bits(to_odd(nearest, exact), ty, rounding);
    }
    let rounded = match (exact, direction(rounding, nearest)) {
        (Ordering::Less, Rounding::Down) => nearest.next_down(),
        (Ordering::Greater, Rounding::Up) => nearest.next_up(),
        _ => nearest,
    };
    rounded.to_bits()
}

/// Towards zero is up or down, by the sign.
fn direction(rounding: Rounding, value: f64) -> Rounding {
    match rounding {
        Rounding::Zero if value < 0.0 => Rounding::Up,
        Rounding::Zero => Rounding::Down,
        other => other,
    }
}

pub(super) fn to_whole(value: f64, rounding: Rounding) -> f64 {
    match rounding {
        Rounding::Nearest => value.round_ties_even(),
        Rounding::Down => value.floor(),
        Rounding::Up => value.ceil(),
        Rounding::Zero => value.trunc(),
    }
}

/// The bits of a value as a half, a float or a double.
pub(super) fn to_bits(value: f64, ty: Type, rounding: Rounding) -> u64 {
    match ty {
        Type::F64 => value.to_bits(),
        Type::F16 if value.is_nan() => HALF_NAN,
        Type::F16 => {
            let rounded = to_precision(value, f16::MANTISSA_DIGITS, f16::MIN_EXP, f16::MAX.into(), rounding);
            f16::from_f64(rounded).to_bits().into()
        }
        _ if value.is_nan() => FLOAT_NAN,
        _ if rounding == Rounding::Nearest => (value as f32).to_bits().into(),
        _ => {
            (to_precision(value, f32::MANTISSA_DIGITS, f32::MIN_EXP, f32::MAX.into(), rounding) as f32).to_bits().into()
        }
    }
}

fn to_precision(value: f64, digits: u32, least_exponent: i32, greatest: f64, rounding: Rounding) -> f64 {
    if value.is_infinite() {
        return value;
    }
    let (_, exponent) = libm::frexp(value);
    let last_place = libm::ldexp(1.0, exponent.max(least_exponent) - digits as i32);
    let rounded = to_whole(value / last_place, rounding) * last_place;
    match direction(rounding, value) {
        Rounding::Down => rounded.min(greatest),
        Rounding::Up => rounded.max(-greatest),
        _ => rounded,
    }
}
