//! Reads numeric literals: GLSL 4.60 sections 4.1.3 and 4.1.4, with the suffixes of the explicit types.

use ir::{Scalar, float_bits, truncate};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Number {
    pub scalar: Scalar,
    /// An integer is not yet cut to its type's width.
    pub bits: u64,
    pub has_suffix: bool,
}

pub fn parse(text: &str) -> Option<Number> {
    let hex = text.strip_prefix("0x").or_else(|| text.strip_prefix("0X"));
    let is_float = hex.is_none() && text.bytes().any(|byte| matches!(byte, b'.' | b'e' | b'E' | b'f' | b'F'));
    let body = hex.unwrap_or(text);
    let is_suffix = |letter: char| letter.is_ascii_alphabetic() && !(hex.is_some() && letter.is_ascii_hexdigit());
    let digits = body.trim_end_matches(is_suffix);
    let suffix = &body[digits.len()..];
    let scalar = match (is_float, suffix) {
        (true, "" | "f" | "F") => Scalar::F32,
        (true, "lf" | "LF") => Scalar::F64,
        (true, "hf" | "HF") => Scalar::F16,
        (false, "") => Scalar::I32,
        (false, "u" | "U") => Scalar::U32,
        (false, "l" | "L") => Scalar::I64,
        (false, "ul" | "UL") => Scalar::U64,
        (false, "s" | "S") => Scalar::I16,
        (false, "us" | "US") => Scalar::U16,
        _ => return None,
    };
    let bits = match scalar {
        // A float needs a point or an exponent, so `1f` is none.
        _ if is_float && digits.bytes().all(|byte| byte.is_ascii_digit()) => return None,
        // Going through `f64` would round twice.
        Scalar::F32 => digits.parse::<f32>().ok()?.to_bits().into(),
        _ if is_float => float_bits(digits.parse().ok()?, scalar.bits()),
        _ if hex.is_some() => u64::from_str_radix(digits, 16).ok()?,
        _ => u64::from_str_radix(digits, if digits.starts_with('0') { 8 } else { 10 }).ok()?,
    };
    Some(Number { scalar, bits, has_suffix: !suffix.is_empty() })
}

/// The bits of a value given outside the source, such as `-3`, `0.5` or `true`, if it fits `scalar`.
pub fn parse_as(text: &str, scalar: Scalar) -> Option<u64> {
    match (scalar, text) {
        (Scalar::Bool, "true" | "1") => Some(1),
        (Scalar::Bool, "false" | "0") => Some(0),
        (Scalar::Bool, _) => None,
        _ if scalar.is_float() => Some(float_bits(text.trim_end_matches(['f', 'F']).parse().ok()?, scalar.bits())),
        _ => parse_integer_as(text, scalar),
    }
}

fn parse_integer_as(text: &str, scalar: Scalar) -> Option<u64> {
    let magnitude = |digits| {
        let number = parse(digits).filter(|number| number.scalar.is_integer())?;
        Some(i128::from(number.bits))
    };
    let value = match text.strip_prefix('-') {
        Some(digits) => -magnitude(digits)?,
        None => magnitude(text)?,
    };
    let half = 1 << (scalar.bits() - 1);
    let range = if scalar.is_signed() { -half..half } else { 0..2 * half };
    range.contains(&value).then_some(truncate(value as u64, scalar.bits()))
}
