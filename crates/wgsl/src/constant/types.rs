//! The types of values and of plain memory. Pointers, textures and arrays sized by an override have none here.

use std::fmt;
use std::rc::Rc;

use super::Kind;
use crate::syntax::swizzle;

/// How deep arrays and structs may nest. Chromium allows 255.
const NESTING: u32 = 256;

#[derive(Clone, PartialEq)]
pub enum Type {
    Scalar(Kind),
    Vector(usize, Kind),
    Matrix {
        columns: usize,
        rows: usize,
        kind: Kind,
    },
    /// Of length 0 if that is known only at run time.
    Array(Rc<Type>, usize),
    Struct(Rc<Structure>),
    Atomic(Kind),
}

pub struct Structure {
    /// For the result of `modf` or `frexp`, the function's name.
    pub name: String,
    pub is_declared: bool,
    pub members: Vec<Member>,
    scalar_count: usize,
    nesting: u32,
}

#[derive(PartialEq)]
pub struct Member {
    pub name: String,
    pub ty: Type,
}

impl PartialEq for Structure {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name && (self.is_declared || self.members == other.members)
    }
}

impl Structure {
    /// `None` if it has no members, or nests too deep.
    pub fn declared(name: String, members: Vec<Member>) -> Option<Self> {
        let scalar_count = members.iter().map(|member| member.ty.scalar_count()).fold(0, usize::saturating_add);
        let nesting = 1 + members.iter().map(|member| member.ty.nesting()).max()?;
        (nesting <= NESTING).then_some(Self { name, is_declared: true, members, scalar_count, nesting })
    }
}

impl Type {
    /// One component makes a scalar.
    pub fn vector(components: usize, kind: Kind) -> Self {
        if components == 1 { Self::Scalar(kind) } else { Self::Vector(components, kind) }
    }

    pub fn array(element: Self, length: usize) -> Option<Self> {
        (element.nesting() < NESTING).then(|| Self::Array(Rc::new(element), length))
    }

    fn nesting(&self) -> u32 {
        match self {
            Self::Array(element, _) => 1 + element.nesting(),
            Self::Struct(structure) => structure.nesting,
            _ => 0,
        }
    }

    /// How many scalars a value has, or `usize::MAX` if that is more.
    pub fn scalar_count(&self) -> usize {
        match *self {
            Self::Scalar(_) | Self::Atomic(_) => 1,
            Self::Vector(components, _) => components,
            Self::Matrix { columns, rows, .. } => columns * rows,
            Self::Array(ref element, length) => element.scalar_count().saturating_mul(length),
            Self::Struct(ref structure) => structure.scalar_count,
        }
    }

    /// How many components a scalar or vector has.
    pub fn components(&self) -> Option<usize> {
        matches!(self, Self::Scalar(_) | Self::Vector(..)).then(|| self.scalar_count())
    }

    /// A scalar, vector or matrix.
    pub fn is_basic(&self) -> bool {
        matches!(self, Self::Scalar(_) | Self::Vector(..) | Self::Matrix { .. })
    }

    /// The kind of all the scalars inside. A struct has none.
    pub fn kind(&self) -> Option<Kind> {
        match *self {
            Self::Scalar(kind) | Self::Vector(_, kind) | Self::Matrix { kind, .. } => Some(kind),
            Self::Array(ref element, _) => element.kind(),
            Self::Struct(_) | Self::Atomic(_) => None,
        }
    }

    pub fn with_kind(&self, kind: Kind) -> Option<Self> {
        match *self {
            Self::Scalar(_) => Some(Self::Scalar(kind)),
            Self::Vector(components, _) => Some(Self::Vector(components, kind)),
            Self::Matrix { columns, rows, .. } => kind.is_float().then_some(Self::Matrix { columns, rows, kind }),
            Self::Array(ref element, length) => Self::array(element.with_kind(kind)?, length),
            Self::Struct(_) | Self::Atomic(_) => None,
        }
    }

    pub fn concrete(&self) -> Self {
        self.kind().and_then(|kind| self.with_kind(kind.concrete())).unwrap_or_else(|| self.clone())
    }

    /// What an index picks.
    pub fn element(&self) -> Option<Self> {
        match *self {
            Self::Vector(_, kind) => Some(Self::Scalar(kind)),
            Self::Matrix { rows, kind, .. } => Some(Self::Vector(rows, kind)),
            Self::Array(ref element, _) => Some(Self::clone(element)),
            _ => None,
        }
    }

    pub fn member(&self, name: &str) -> Option<Self> {
        match self {
            Self::Vector(_, kind) => Some(Self::vector(swizzle(name)?.len(), *kind)),
            Self::Struct(structure) => {
                structure.members.iter().find(|member| member.name == name).map(|member| member.ty.clone())
            }
            _ => None,
        }
    }

    /// Whether WGSL has a way to write it.
    pub fn has_name(&self) -> bool {
        match self {
            Self::Array(element, _) => element.has_name(),
            Self::Struct(structure) => structure.is_declared,
            _ => !self.kind().is_some_and(Kind::is_abstract),
        }
    }
}

/// As WGSL writes it. For an abstract type, that is the constructor which infers it.
impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Scalar(kind) => return write!(f, "{kind}"),
            Self::Struct(structure) => return write!(f, "{}", structure.name),
            Self::Atomic(kind) => return write!(f, "atomic<{kind}>"),
            Self::Vector(components, _) => write!(f, "vec{components}")?,
            Self::Matrix { columns, rows, .. } => write!(f, "mat{columns}x{rows}")?,
            Self::Array(..) => write!(f, "array")?,
        }
        match self {
            _ if !self.has_name() => Ok(()),
            Self::Array(element, 0) => write!(f, "<{element}>"),
            Self::Array(element, length) => write!(f, "<{element}, {length}>"),
            Self::Vector(_, kind) | Self::Matrix { kind, .. } => write!(f, "<{kind}>"),
            _ => Ok(()),
        }
    }
}
