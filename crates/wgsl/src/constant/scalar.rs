//! Scalars, and the conversions between them.

use std::fmt;

use ir::{float_bits, float_value};

/// The largest `f32`s that an `i32` and a `u32` can hold.
const LARGEST_F32_IN_I32: i128 = 2_147_483_520;
const LARGEST_F32_IN_U32: i128 = 4_294_967_040;

/// The type of a scalar.
#[derive(Clone, Copy, PartialEq, Eq, strum::EnumString, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum Kind {
    Bool,
    I32,
    U32,
    F32,
    F16,
    #[strum(serialize = "abstract-int")]
    AbstractInt,
    #[strum(serialize = "abstract-float")]
    AbstractFloat,
}

impl Kind {
    pub fn is_float(self) -> bool {
        matches!(self, Self::F32 | Self::F16 | Self::AbstractFloat)
    }

    pub fn is_integer(self) -> bool {
        matches!(self, Self::I32 | Self::U32 | Self::AbstractInt)
    }

    pub fn is_abstract(self) -> bool {
        matches!(self, Self::AbstractInt | Self::AbstractFloat)
    }

    pub fn concrete(self) -> Self {
        match self {
            Self::AbstractInt => Self::I32,
            Self::AbstractFloat => Self::F32,
            concrete => concrete,
        }
    }

    /// The kind that an operation on floats takes this one as.
    pub fn as_float(self) -> Option<Self> {
        if self == Self::AbstractInt { Some(Self::AbstractFloat) } else { self.is_float().then_some(self) }
    }

    fn coerces_to(self, other: Self) -> bool {
        match self {
            Self::AbstractInt => other != Self::Bool,
            Self::AbstractFloat => other.is_float(),
            _ => self == other,
        }
    }

    /// The one of these kinds that all the others convert to automatically.
    pub fn common(kinds: impl IntoIterator<Item = Option<Self>>) -> Option<Self> {
        let wider = |a: Option<Self>, b: Option<Self>| match (a?, b?) {
            (a, b) if a.coerces_to(b) => Some(b),
            (a, b) => b.coerces_to(a).then_some(a),
        };
        kinds.into_iter().reduce(wider)?
    }

    pub fn bits(self) -> u8 {
        match self {
            Self::Bool => 1,
            Self::F16 => 16,
            Self::I32 | Self::U32 | Self::F32 => 32,
            Self::AbstractInt | Self::AbstractFloat => 64,
        }
    }
}

/// The number is always one that its kind can hold, and so never infinite or NaN.
#[derive(Clone, Copy, PartialEq)]
pub enum Scalar {
    Bool(bool),
    Integer(Kind, i64),
    Float(Kind, f64),
}

impl Scalar {
    /// A concrete integer wraps around, and an abstract one must fit.
    pub fn integer(kind: Kind, value: i128) -> Option<Self> {
        let value = match kind {
            Kind::I32 => (value as i32).into(),
            Kind::U32 => (value as u32).into(),
            Kind::AbstractInt => value.try_into().ok()?,
            _ => return None,
        };
        Some(Self::Integer(kind, value))
    }

    /// The nearest float of a kind.
    pub fn float(kind: Kind, value: f64) -> Option<Self> {
        if !kind.is_float() {
            return None;
        }
        let rounded = float_value(float_bits(value, kind.bits()), kind.bits());
        rounded.is_finite().then_some(Self::Float(kind, rounded))
    }

    pub fn zero(kind: Kind) -> Self {
        match kind {
            Kind::Bool => Self::Bool(false),
            _ if kind.is_float() => Self::Float(kind, 0.0),
            _ => Self::Integer(kind, 0),
        }
    }

    pub fn from_bits(kind: Kind, bits: u64) -> Option<Self> {
        if kind.is_float() {
            Self::float(kind, float_value(bits, kind.bits()))
        } else {
            Self::integer(kind, bits.into())
        }
    }

    pub fn kind(self) -> Kind {
        match self {
            Self::Bool(_) => Kind::Bool,
            Self::Integer(kind, _) | Self::Float(kind, _) => kind,
        }
    }

    pub fn to_bits(self) -> u64 {
        match self {
            Self::Bool(value) => value.into(),
            Self::Integer(kind, value) => ir::truncate(value as u64, kind.bits()),
            Self::Float(kind, value) => float_bits(value, kind.bits()),
        }
    }

    pub fn as_bool(self) -> Option<bool> {
        if let Self::Bool(value) = self { Some(value) } else { None }
    }

    pub fn as_integer(self) -> Option<i64> {
        if let Self::Integer(_, value) = self { Some(value) } else { None }
    }

    pub fn as_float(self) -> Option<f64> {
        if let Self::Float(_, value) = self { Some(value) } else { None }
    }

    /// The automatic conversion.
    pub fn coerce(self, kind: Kind) -> Option<Self> {
        if self.kind().coerces_to(kind) { self.convert(kind) } else { None }
    }

    /// What a constructor such as `u32(x)` gives.
    pub fn convert(self, kind: Kind) -> Option<Self> {
        match self {
            _ if kind == Kind::Bool => Some(Self::Bool(self != Self::zero(self.kind()))),
            Self::Bool(value) => Self::Integer(Kind::U32, value.into()).convert(kind),
            Self::Integer(_, value) if kind == Kind::F32 => Self::float(kind, (value as f32).into()),
            Self::Integer(_, value) if kind.is_float() => Self::float(kind, value as f64),
            Self::Integer(from, value) => {
                let converted = Self::integer(kind, value.into())?;
                (from != Kind::AbstractInt || converted.as_integer() == Some(value)).then_some(converted)
            }
            Self::Float(_, value) if kind.is_float() => Self::float(kind, value),
            Self::Float(from, value) => {
                // Out of range, it is the nearest integer that the float's type has too.
                let (least, most) = match (kind, from) {
                    (Kind::I32, Kind::F32) => (i32::MIN.into(), LARGEST_F32_IN_I32),
                    (Kind::U32, Kind::F32) => (0, LARGEST_F32_IN_U32),
                    (Kind::I32, _) => (i32::MIN.into(), i32::MAX.into()),
                    _ => (0, u32::MAX.into()),
                };
                Self::integer(kind, (value as i128).clamp(least, most))
            }
        }
    }
}

/// As a WGSL expression that can stand as any operand.
impl fmt::Display for Scalar {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let suffix = match self.kind() {
            Kind::I32 => "i",
            Kind::U32 => "u",
            Kind::F32 => "f",
            Kind::F16 => "h",
            _ => "",
        };
        match *self {
            Self::Bool(value) => write!(f, "{value}"),
            Self::Integer(_, value @ 0..) => write!(f, "{value}{suffix}"),
            // A literal has no sign, and the least integer has no positive counterpart.
            Self::Integer(_, value) => write!(f, "(~{}{suffix})", !value),
            Self::Float(_, value) if value.is_sign_negative() => write!(f, "({value:e}{suffix})"),
            Self::Float(_, value) => write!(f, "{value:e}{suffix}"),
        }
    }
}
