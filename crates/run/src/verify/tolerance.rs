//! How far apart two results are, and how far they may be. Integers must be equal.

use ir::{Scalar, float_bits, float_value, least_normal};

/// Infinite for integers that differ, and where only one side is a number.
pub fn distance(scalar: Scalar, expected: u64, actual: Option<u64>) -> f64 {
    match actual {
        Some(actual) if actual == expected => 0.0,
        Some(actual) if scalar.is_float() => {
            let [expected, actual] = [expected, actual].map(|bits| float_value(bits, scalar.bits()));
            match (expected.is_nan(), actual.is_nan()) {
                (false, false) => (expected - actual).abs(),
                // Each chip has its own bits for it.
                (true, true) => 0.0,
                _ => f64::INFINITY,
            }
        }
        _ => f64::INFINITY,
    }
}

/// Whether a NaN has other bits than the one that arithmetic makes. It may be an integer that was stored as a float.
pub fn is_nan_with_payload(scalar: Scalar, bits: u64) -> bool {
    let width = scalar.bits();
    let magnitude = |bits: u64| bits & !(1 << (width - 1));
    scalar.is_float() && float_value(bits, width).is_nan() && magnitude(bits) != magnitude(float_bits(f64::NAN, width))
}

/// What the rounding of a few hundred operations accounts for, in a result of this size.
pub fn of_rounding(scalar: Scalar, expected: u64) -> f64 {
    // Below the smallest normal number, the spacing of floats stops shrinking.
    relative(scalar, expected, least_normal(scalar.bits()))
}

/// A small difference of terms near 1 has their errors. That is too common to call a shader ill-conditioned for it,
/// but it is allowed only where rounding is seen to be the cause.
pub fn of_cancellation(scalar: Scalar, expected: u64) -> f64 {
    relative(scalar, expected, 1.0)
}

fn relative(scalar: Scalar, expected: u64, least_size: f64) -> f64 {
    let share = match scalar {
        Scalar::F16 => 4e-3,
        Scalar::F32 => 2e-5,
        Scalar::F64 => 1e-12,
        _ => return 0.0,
    };
    let size = float_value(expected, scalar.bits()).abs();
    if size.is_finite() { share * size.max(least_size) } else { 0.0 }
}
