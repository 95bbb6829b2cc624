//! The types of generated programs.

use std::fmt;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Scalar {
    Bool,
    Uint(u32),
    Int(u32),
    Float(u32),
}

impl Scalar {
    pub fn times(self, count: usize) -> Vector {
        Vector { scalar: self, count }
    }
}

pub const UINT: Vector = Vector { scalar: Scalar::Uint(32), count: 1 };
pub const BOOL: Vector = Vector { scalar: Scalar::Bool, count: 1 };

/// A scalar is a vector of one.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Vector {
    pub scalar: Scalar,
    pub count: usize,
}

impl Vector {
    pub fn of(self, scalar: Scalar) -> Self {
        Self { scalar, ..self }
    }
}

impl fmt::Display for Vector {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let (name, bits) = match (self.scalar, self.count) {
            (Scalar::Bool, 1) => return f.write_str("bool"),
            (Scalar::Bool, count) => return write!(f, "bvec{count}"),
            (Scalar::Uint(bits), _) => ("uint", bits),
            (Scalar::Int(bits), _) => ("int", bits),
            (Scalar::Float(bits), _) => ("float", bits),
        };
        match self.count {
            1 if bits == 32 => f.write_str(name),
            1 => write!(f, "{name}{bits}_t"),
            count if bits == 32 => write!(f, "{}vec{count}", name[..1].trim_start_matches('f')),
            count => write!(f, "{}{bits}vec{count}", &name[..1]),
        }
    }
}

#[derive(Clone, PartialEq, Eq)]
pub enum Type {
    Vector(Vector),
    Array(Box<Type>, usize),
    /// Its number, and its members, which are `m0`, `m1` and so on.
    Struct(usize, Vec<Type>),
}

impl Type {
    pub fn holds(&self, scalar: Scalar) -> bool {
        match self {
            Self::Vector(vector) => vector.scalar == scalar,
            Self::Array(element, _) => element.holds(scalar),
            Self::Struct(_, members) => members.iter().any(|member| member.holds(scalar)),
        }
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Vector(vector) => vector.fmt(f),
            Self::Array(element, length) => write!(f, "{element}[{length}]"),
            Self::Struct(number, _) => write!(f, "S{number}"),
        }
    }
}
