//! The values of const-expressions, abstract ones included.
//!
//! Every function here gives `None` for an operation that WGSL does not define, whether for its types or for its
//! values. The expression is then passed on as it was written, and naga says what is wrong with it.

mod constructors;
mod functions;
mod literal;
mod operators;
mod packing;
mod scalar;
mod types;

use std::rc::Rc;

pub use self::constructors::{Constructor, construct};
pub use self::functions::{call, is_componentwise};
pub use self::literal::literal;
pub use self::operators::{binary, binary_type, unary};
pub use self::packing::bitcast;
pub use self::scalar::{Kind, Scalar};
pub use self::types::{Member, Structure, Type};

/// The most scalars in one value. Chromium allows a table of 32,767 vectors.
pub const MOST_SCALARS: usize = 1 << 17;

#[derive(Clone)]
pub struct Constant {
    pub ty: Type,
    /// Those of each component, column, element or member in turn.
    pub scalars: Rc<[Scalar]>,
}

impl From<Scalar> for Constant {
    fn from(scalar: Scalar) -> Self {
        Self { ty: Type::Scalar(scalar.kind()), scalars: [scalar].into() }
    }
}

impl Constant {
    /// A scalar or vector of these components.
    fn vector(components: impl IntoIterator<Item = Option<Scalar>>) -> Option<Self> {
        let scalars: Rc<[Scalar]> = components.into_iter().collect::<Option<_>>()?;
        Some(Self { ty: Type::vector(scalars.len(), scalars.first()?.kind()), scalars })
    }

    pub fn as_scalar(&self) -> Option<Scalar> {
        matches!(self.ty, Type::Scalar(_)).then(|| self.scalars[0])
    }

    /// The components of a scalar or vector.
    fn components(&self) -> Option<&[Scalar]> {
        self.ty.components().map(|_| &self.scalars[..])
    }

    /// The same shape, with scalars of one kind that may be another.
    fn map(&self, change: impl FnMut(Scalar) -> Option<Scalar>) -> Option<Self> {
        let scalars: Rc<[Scalar]> = self.scalars.iter().copied().map(change).collect::<Option<_>>()?;
        Some(Self { ty: self.ty.with_kind(scalars.first()?.kind())?, scalars })
    }

    /// WGSL's automatic conversion, which only an abstract value has.
    pub fn coerce_kind(&self, kind: Kind) -> Option<Self> {
        if self.ty.kind()? == kind { Some(self.clone()) } else { self.map(|scalar| scalar.coerce(kind)) }
    }

    pub fn coerce(&self, ty: &Type) -> Option<Self> {
        if self.ty == *ty {
            return Some(self.clone());
        }
        self.coerce_kind(ty.kind()?).filter(|coerced| coerced.ty == *ty)
    }

    pub fn concretize(&self) -> Option<Self> {
        self.coerce(&self.ty.concrete())
    }

    /// A component, column or element.
    pub fn element(&self, index: usize) -> Option<Self> {
        let ty = self.ty.element()?;
        let size = ty.scalar_count();
        Some(Self { ty, scalars: self.scalars.chunks(size).nth(index)?.into() })
    }

    /// A member of a struct, or a swizzle.
    pub fn member(&self, name: &str) -> Option<Self> {
        let ty = self.ty.member(name)?;
        let Type::Struct(structure) = &self.ty else {
            let picks = super::syntax::swizzle(name)?;
            return Self::vector(picks.into_iter().map(|pick| self.scalars.get(pick).copied()));
        };
        let earlier = structure.members.iter().take_while(|member| member.name != name);
        let start: usize = earlier.map(|member| member.ty.scalar_count()).sum();
        Some(Self { scalars: self.scalars[start..][..ty.scalar_count()].into(), ty })
    }
}

/// Converts values to the one kind that they can all have.
fn unify(values: &[Constant]) -> Option<Vec<Constant>> {
    let kind = Kind::common(values.iter().map(|value| value.ty.kind()))?;
    values.iter().map(|value| value.coerce_kind(kind)).collect()
}
