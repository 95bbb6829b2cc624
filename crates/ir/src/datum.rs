//! Scalars as JSON and JavaScript hold them.

use serde::{Deserialize, Serialize};

use super::{Scalar, float_value, sign_extend};

/// A JavaScript number holds integers up to this size exactly.
const EXACT: i128 = 1 << 53;

/// A scalar of any type. What a JSON number cannot hold is text: `"NaN"`, `"inf"`, `"18446744073709551615"`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(untagged)]
#[non_exhaustive]
pub enum Datum {
    Bool(bool),
    Integer(i64),
    Float(f64),
    Text(String),
}

impl Datum {
    pub fn new(bits: u64, scalar: Scalar) -> Self {
        let integer = if scalar.is_signed() { i128::from(sign_extend(bits, scalar.bits())) } else { bits.into() };
        match scalar {
            Scalar::Bool => Self::Bool(bits != 0),
            _ if scalar.is_float() => match float_value(bits, scalar.bits()) {
                float if float.is_finite() => Self::Float(float),
                other => Self::Text(other.to_string()),
            },
            _ if integer.abs() <= EXACT => Self::Integer(integer as i64),
            _ => Self::Text(integer.to_string()),
        }
    }

    /// An integer of either sign is taken for either type, if it has no more bits.
    pub fn bits(&self, scalar: Scalar) -> Result<u64, String> {
        let (float, integer): (Option<f64>, Option<i128>) = match *self {
            Self::Bool(truth) => (Some(truth.into()), Some(truth.into())),
            Self::Integer(integer) => (Some(integer as f64), Some(integer.into())),
            Self::Float(float) => (Some(float), (float.fract() == 0.0).then_some(float as i128)),
            Self::Text(ref text) => (text.parse().ok(), text.parse().ok()),
        };
        let width = scalar.bits();
        let bits = match scalar {
            Scalar::Bool => float.map(|float| u64::from(float != 0.0)),
            _ if scalar.is_float() => float.map(|float| super::float_bits(float, width)),
            _ => integer
                .filter(|integer| (-1 << (width - 1)..1 << width).contains(integer))
                .map(|integer| super::truncate(integer as u64, width)),
        };
        bits.ok_or_else(|| format!("`{self}` is no {}", scalar.spelling().0))
    }
}

impl std::fmt::Display for Datum {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Self::Bool(truth) => truth.fmt(f),
            Self::Integer(integer) => integer.fmt(f),
            Self::Float(float) => float.fmt(f),
            Self::Text(text) => text.fmt(f),
        }
    }
}
