//! The values of literals.

use super::{Kind, Scalar};

pub fn literal(text: &str) -> Option<Scalar> {
    if let Ok(value) = text.parse() {
        return Some(Scalar::Bool(value));
    }
    let hexadecimal = text.strip_prefix("0x").or(text.strip_prefix("0X"));
    let body = hexadecimal.unwrap_or(text);
    let has_exponent = body.contains(if hexadecimal.is_some() { ['p', 'P'] } else { ['e', 'E'] });
    let is_float = has_exponent || body.contains('.');
    // In hexadecimal, `f` is a digit unless an exponent comes before it.
    let can_have_float_suffix = hexadecimal.is_none() || has_exponent;
    let kind = match body.bytes().last()? {
        b'i' if !is_float => Kind::I32,
        b'u' if !is_float => Kind::U32,
        b'f' if can_have_float_suffix => Kind::F32,
        b'h' if can_have_float_suffix => Kind::F16,
        _ if is_float => Kind::AbstractFloat,
        _ => Kind::AbstractInt,
    };
    let digits = if kind.is_abstract() { body } else { &body[..body.len() - 1] };
    if hexadecimal.is_none() && !is_float && digits.len() > 1 && digits.starts_with('0') {
        return None;
    }
    match kind {
        _ if kind.is_integer() => {
            let value = i64::from_str_radix(digits, if hexadecimal.is_some() { 16 } else { 10 }).ok()?;
            Scalar::Integer(Kind::AbstractInt, value).convert(kind)
        }
        _ if hexadecimal.is_some() => Scalar::float(kind, hexadecimal_float(digits)?),
        // By way of a double, it could be rounded twice.
        Kind::F32 => Scalar::float(kind, digits.parse::<f32>().ok()?.into()),
        _ => Scalar::float(kind, digits.parse().ok()?),
    }
}

fn hexadecimal_float(text: &str) -> Option<f64> {
    let (significand, exponent) = text.split_once(['p', 'P']).unwrap_or((text, "0"));
    let (whole, fraction) = significand.split_once('.').unwrap_or((significand, ""));
    if whole.is_empty() && fraction.is_empty() {
        return None;
    }
    let mut exponent = i64::from(exponent.parse::<i32>().ok()?) - 4 * fraction.len() as i64;
    let mut value = 0u64;
    for digit in whole.chars().chain(fraction.chars()) {
        let digit = u64::from(digit.to_digit(16)?);
        if value >> 60 == 0 {
            value = value << 4 | digit;
        } else {
            // A digit beyond a double's precision can only break a tie.
            value |= u64::from(digit != 0);
            exponent += 4;
        }
    }
    Some(libm::scalbn(value as f64, exponent.try_into().ok()?))
}
