//! Built-in functions, variables and constants: GLSL 4.60 chapters 7 and 8.
//!
//! They are rows of tables, read only when a shader names one. Nothing is parsed or built ahead of that.

mod functions;
mod math;
mod memory;
mod pattern;
mod texture;
pub mod variables;

use std::ops::Index;

use smallvec::SmallVec;

use self::functions::FUNCTIONS;
pub use self::math::{Comparison, by_class, compare};
use self::texture::TEXTURE_FUNCTIONS;
use super::dialect::{Dialect, Gate};
use super::emit::Rvalue;
use super::tree::{Passing, Signature, Traits};
use crate::ir::{Builder, Scalar, Type, TypeId, Types, Value};

/// A row of one of the two tables of functions.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Builtin {
    Function(u16),
    Texture(u8),
}

pub struct Overload {
    pub builtin: Builtin,
    pub signature: Signature,
    pub gate: Gate,
}

/// The rows of this name, whatever dialects have them.
pub fn rows_named(name: &str) -> SmallVec<[Builtin; 4]> {
    let functions = (0..).zip(FUNCTIONS).filter(|(_, row)| row.name == name).map(|(row, _)| Builtin::Function(row));
    let textures =
        (0..).zip(TEXTURE_FUNCTIONS).filter(|(_, row)| row.name == name).map(|(row, _)| Builtin::Texture(row));
    functions.chain(textures).collect()
}

pub fn function_names(dialect: &Dialect) -> impl Iterator<Item = &'static str> {
    let textures = TEXTURE_FUNCTIONS.iter().map(|row| (row.name, row.gate));
    let all = FUNCTIONS.iter().map(|row| (row.name, row.gate)).chain(textures);
    all.filter(|&(_, gate)| dialect.allows(gate)).map(|(name, _)| name)
}

impl Builtin {
    pub fn gate(self) -> Gate {
        match self {
            Self::Function(row) => FUNCTIONS[usize::from(row)].gate,
            Self::Texture(row) => TEXTURE_FUNCTIONS[usize::from(row)].gate,
        }
    }

    pub fn traits(self) -> Traits {
        match self {
            Self::Function(row) => FUNCTIONS[usize::from(row)].traits,
            Self::Texture(_) => Traits::PURE,
        }
    }

    /// Adds the row's overloads, over the types that `dialect` has. `first` is the type of the first argument.
    pub fn overloads(self, first: Type, dialect: &Dialect, types: &mut Types, overloads: &mut Vec<Overload>) {
        let mut add = |signature, gate| overloads.push(Overload { builtin: self, signature, gate });
        match (self, first) {
            (Self::Function(row), _) => {
                let row = &FUNCTIONS[usize::from(row)];
                pattern::expand(row, first, dialect, types, &mut |signature| add(signature, row.gate));
            }
            (Self::Texture(row), Type::Image(image)) => {
                TEXTURE_FUNCTIONS[usize::from(row)].overloads(image, dialect, types, &mut add);
            }
            (Self::Texture(_), _) => {}
        }
    }

    pub fn passing(self, position: usize) -> Passing {
        match self {
            Self::Function(row) => pattern::passing(&FUNCTIONS[usize::from(row)], position),
            Self::Texture(_) => Passing::In,
        }
    }

    /// The type of an `out` parameter, in the overload that takes `first`.
    pub fn output_type(self, position: usize, first: Type, types: &mut Types) -> TypeId {
        let Self::Function(row) = self else { unreachable!("texture functions have no outputs") };
        pattern::output_type(&FUNCTIONS[usize::from(row)], position, first, types)
    }

    /// Builds a call. With `out` parameters, what comes back is the result followed by their values.
    pub fn emit(self, b: &mut Builder, arguments: &Arguments) -> Rvalue {
        match self {
            Self::Function(row) => (FUNCTIONS[usize::from(row)].emit)(b, arguments),
            Self::Texture(row) => TEXTURE_FUNCTIONS[usize::from(row)].emit(b, arguments).into(),
        }
    }
}

/// The arguments of a built-in, without the `out` ones. Indexing gives a scalar, a vector or a deref.
pub struct Arguments<'a> {
    values: &'a [Rvalue],
    first: Type,
    /// The component type of the first argument.
    scalar: Scalar,
}

impl<'a> Arguments<'a> {
    pub fn new(values: &'a [Rvalue], first: Type) -> Self {
        let scalar = match first {
            Type::Image(image) => image.texel,
            other => other.scalar().unwrap_or(Scalar::U32),
        };
        Self { values, first, scalar }
    }

    fn leaves(&self) -> SmallVec<[Value; 4]> {
        self.values.iter().map(Rvalue::leaf).collect()
    }

    fn columns(&self, position: usize) -> SmallVec<[Value; 4]> {
        self.values[position].leaves()
    }

    /// An argument that had to be a constant expression.
    fn constant(&self, b: &Builder, position: usize) -> u32 {
        b.function().scalar_constant(self[position]).unwrap_or(0) as u32
    }
}

impl Index<usize> for Arguments<'_> {
    type Output = Value;

    fn index(&self, position: usize) -> &Value {
        match &self.values[position] {
            Rvalue::Leaf(value) => value,
            _ => unreachable!("the signature lets only a scalar or vector stand here"),
        }
    }
}
