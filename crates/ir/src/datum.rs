//! Scalars as JSON and JavaScript hold them.

use serde::{Deserialize, Serialize};

use super::{Scalar, float_bits, float_value, sign_extend, truncate};

/// A JavaScript number holds integers up to this size exactly.
const MAX_EXACT_INTEGER: i128 = 1 << 53;

/// A scalar of any type. What a JSON number cannot hold is text: `"NaN"`, `"inf"`, `"18446744073709551615"`.
#[derive(Clone, Debug, PartialEq, Serialize)]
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
            _ if integer.abs() <= MAX_EXACT_INTEGER => Self::Integer(integer as i64),
            _ => Self::Text(integer.to_string()),
        }
    }

    /// An integer of either sign is taken for either type, if it has no more bits.
    pub fn bits(&self, scalar: Scalar) -> Result<u64, String> {
        let width = scalar.bits();
        let bits = if scalar == Scalar::Bool {
            self.as_float().map(|float| u64::from(float != 0.0))
        } else if scalar.is_float() {
            self.as_float().map(|float| float_bits(float, width))
        } else {
            let range = (-1 << (width - 1))..(1 << width);
            self.as_integer().filter(|integer| range.contains(integer)).map(|integer| truncate(integer as u64, width))
        };
        bits.ok_or_else(|| format!("`{self}` is no {}", scalar.name()))
    }

    fn as_float(&self) -> Option<f64> {
        match *self {
            Self::Bool(truth) => Some(truth.into()),
            Self::Integer(integer) => Some(integer as f64),
            Self::Float(float) => Some(float),
            Self::Text(ref text) => text.parse().ok(),
        }
    }

    fn as_integer(&self) -> Option<i128> {
        match *self {
            Self::Bool(truth) => Some(truth.into()),
            Self::Integer(integer) => Some(integer.into()),
            Self::Float(float) => (float.fract() == 0.0).then_some(float as i128),
            Self::Text(ref text) => text.parse().ok(),
        }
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

/// The derived code would try each variant in turn, and in WebAssembly each miss makes a JavaScript error.
impl<'de> Deserialize<'de> for Datum {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(DatumVisitor)
    }
}

struct DatumVisitor;

impl serde::de::Visitor<'_> for DatumVisitor {
    type Value = Datum;

    fn expecting(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str("a number, a boolean or a string")
    }

    fn visit_bool<E>(self, truth: bool) -> Result<Datum, E> {
        Ok(Datum::Bool(truth))
    }

    fn visit_i64<E>(self, integer: i64) -> Result<Datum, E> {
        Ok(Datum::Integer(integer))
    }

    fn visit_u64<E>(self, integer: u64) -> Result<Datum, E> {
        Ok(i64::try_from(integer).map_or(Datum::Float(integer as f64), Datum::Integer))
    }

    fn visit_f64<E>(self, float: f64) -> Result<Datum, E> {
        Ok(Datum::Float(float))
    }

    fn visit_str<E>(self, text: &str) -> Result<Datum, E> {
        Ok(Datum::Text(text.into()))
    }
}
