//! The words of a line, and the numbers and types that they spell.

use ir::{Scalar, float_bits, truncate};
use strum::VariantArray;

use crate::fault::{Fault, Outcome};

/// Brackets, commas and semicolons only separate words, and `#` starts a comment.
pub fn split(line: &str) -> Vec<&str> {
    let code = line.split_once('#').map_or(line, |(code, _)| code);
    code.split([' ', '\t', '\r', '(', ')', ',', ';']).filter(|word| !word.is_empty()).collect()
}

/// The bits of a number of the given type. Integers wrap, and a float in hexadecimal is its bits.
pub fn bits(word: &str, scalar: Scalar) -> Outcome<u64> {
    let bits = if scalar.is_float() && !word.starts_with("0x") {
        parse_float(word).map(|float| float_bits(float, scalar.bits()))
    } else {
        parse_integer(word).map(|integer| truncate(integer as u64, scalar.bits()))
    };
    bits.ok_or_else(|| Fault::Failed(format!("`{word}` is no {}", scalar_name(scalar))))
}

fn parse_float(word: &str) -> Option<f64> {
    // The whole word is tried first, because `inf` ends in `f` too.
    word.parse().or_else(|_| word.trim_end_matches('f').parse()).ok()
}

fn parse_integer(word: &str) -> Option<i128> {
    match word.strip_prefix('-') {
        Some(digits) => Some(-parse_magnitude(digits)?),
        None => parse_magnitude(word),
    }
}

fn parse_magnitude(digits: &str) -> Option<i128> {
    match digits.strip_prefix("0x") {
        Some(hexadecimal) => i128::from_str_radix(hexadecimal, 16).ok(),
        None => digits.trim_end_matches('u').parse().ok(),
    }
}

pub fn uint(word: &str) -> Outcome<u32> {
    Ok(bits(word, Scalar::U32)? as u32)
}

pub fn float(word: &str) -> Outcome<f32> {
    Ok(f32::from_bits(bits(word, Scalar::F32)? as u32))
}

/// Reads the first `N` words, and ignores any others.
pub fn uints<const N: usize>(words: &[&str]) -> Outcome<[u32; N]> {
    read_first(words, uint)
}

/// Reads the first `N` words, and ignores any others.
pub fn floats<const N: usize>(words: &[&str]) -> Outcome<[f32; N]> {
    read_first(words, float)
}

fn read_first<T, const N: usize>(words: &[&str], read: fn(&str) -> Outcome<T>) -> Outcome<[T; N]> {
    let numbers: Vec<T> = words.iter().take(N).map(|word| read(word)).collect::<Outcome<_>>()?;
    numbers.try_into().map_err(|_| format!("expected {N} numbers, not `{}`", words.join(" ")).into())
}

/// As GLSL spells it.
pub fn scalar_name(scalar: Scalar) -> &'static str {
    let (name, _prefix) = scalar.spelling();
    name
}

/// A scalar, vector or matrix type. A vector has one column.
pub struct NumericType {
    pub scalar: Scalar,
    pub columns: usize,
    pub rows: usize,
}

impl NumericType {
    /// Takes a name such as `float`, `uvec3` or `dmat2x4`.
    pub fn parse(name: &str) -> Option<Self> {
        Scalar::VARIANTS.iter().find_map(|&scalar| Self::parse_with_scalar(name, scalar))
    }

    fn parse_with_scalar(name: &str, scalar: Scalar) -> Option<Self> {
        let (scalar_name, prefix) = scalar.spelling();
        if name == scalar_name {
            return Some(Self { scalar, columns: 1, rows: 1 });
        }
        let shape = name.strip_prefix(prefix)?;
        if let Some(rows) = shape.strip_prefix("vec") {
            return Some(Self { scalar, columns: 1, rows: rows.parse().ok()? });
        }
        let size = shape.strip_prefix("mat")?;
        let (columns, rows) = size.split_once('x').unwrap_or((size, size));
        Some(Self { scalar, columns: columns.parse().ok()?, rows: rows.parse().ok()? })
    }
}
