//! The words of a line, and the numbers that they spell.

use ir::{Scalar, float_bits, truncate};

use crate::{Fault, Outcome};

/// Brackets, commas and semicolons only separate words, and `#` starts a comment.
pub fn split(line: &str) -> Vec<&str> {
    let code = line.split_once('#').map_or(line, |(code, _)| code);
    code.split([' ', '\t', '\r', '(', ')', ',', ';']).filter(|word| !word.is_empty()).collect()
}

fn integer(word: &str) -> Option<i128> {
    let (sign, digits) = word.strip_prefix('-').map_or((1, word), |digits| (-1, digits));
    let magnitude = match digits.strip_prefix("0x") {
        Some(hexadecimal) => i128::from_str_radix(hexadecimal, 16),
        None => digits.trim_end_matches('u').parse(),
    };
    Some(sign * magnitude.ok()?)
}

/// Integers wrap, and a float in hexadecimal is its bits.
pub fn bits(word: &str, scalar: Scalar) -> Outcome<u64> {
    let bits = if scalar.is_float() && !word.starts_with("0x") {
        word.parse().or_else(|_| word.trim_end_matches('f').parse()).ok().map(|float| float_bits(float, scalar.bits()))
    } else {
        integer(word).map(|integer| truncate(integer as u64, scalar.bits()))
    };
    bits.ok_or_else(|| Fault::Failed(format!("`{word}` is no {}", scalar.spelling().0)))
}

pub fn count(word: &str) -> Outcome<u32> {
    Ok(bits(word, Scalar::U32)? as u32)
}

pub fn float(word: &str) -> Outcome<f32> {
    Ok(f32::from_bits(bits(word, Scalar::F32)? as u32))
}

pub fn counts<const N: usize>(words: &[&str]) -> Outcome<[u32; N]> {
    first(words, count)
}

pub fn floats<const N: usize>(words: &[&str]) -> Outcome<[f32; N]> {
    first(words, float)
}

fn first<T, const N: usize>(words: &[&str], read: fn(&str) -> Outcome<T>) -> Outcome<[T; N]> {
    let numbers: Vec<T> = words.iter().take(N).map(|word| read(word)).collect::<Outcome<_>>()?;
    numbers.try_into().map_err(|_| format!("expected {N} numbers, not `{}`", words.join(" ")).into())
}

/// The scalar, columns and rows of a type such as `uvec3` or `dmat2x4`.
pub fn numeric_type(name: &str) -> Option<(Scalar, usize, usize)> {
    <Scalar as strum::VariantArray>::VARIANTS.iter().find_map(|&scalar| {
        let (alone, prefix) = scalar.spelling();
        if name == alone {
            return Some((scalar, 1, 1));
        }
        let shape = name.strip_prefix(prefix)?;
        if let Some(rows) = shape.strip_prefix("vec") {
            return Some((scalar, 1, rows.parse().ok()?));
        }
        let size = shape.strip_prefix("mat")?;
        let (columns, rows) = size.split_once('x').unwrap_or((size, size));
        Some((scalar, columns.parse().ok()?, rows.parse().ok()?))
    })
}
