//! Implicit conversions: GLSL 4.60 section 4.1.10, and `GL_EXT_shader_explicit_arithmetic_types`.

use std::cmp::Ordering;

use ir::{Scalar, Type, TypeId, Types};
use source::Span;

use super::Parser;
use crate::features::{EXPLICIT_TYPES, IMPLICIT_CONVERSIONS, RANKED_CONVERSIONS};
use crate::report::{Reported, Result};
use crate::tree::{Expr, ExprId, ExprKind};

/// `ty`, with components of another type.
pub(super) fn with_scalar(ty: Type, scalar: Scalar) -> Type {
    match ty {
        Type::Vector(_, components) => Type::Vector(scalar, components),
        Type::Matrix { columns, rows, .. } => Type::Matrix { scalar, columns, rows },
        other => other,
    }
}

/// What passing an argument does to it, for ranking overloads by GLSL 4.60 section 6.1.
#[derive(Clone, Copy)]
pub(super) enum Conversion {
    Exact,
    /// To a float of twice the width, or to a 32-bit integer of the same sign.
    Promotion,
    /// Any other, with the scalar that it leads to.
    To(Scalar),
}

impl Conversion {
    pub fn between(types: &Types, from: TypeId, to: TypeId) -> Self {
        let (Some(from), Some(to)) = (types[from].scalar(), types[to].scalar()) else { return Self::Exact };
        let is_promotion = if from.is_float() {
            to.bits() == 2 * from.bits()
        } else {
            to.bits() == 32 && to.is_integer() && to.is_signed() == from.is_signed()
        };
        if from == to {
            Self::Exact
        } else if is_promotion {
            Self::Promotion
        } else {
            Self::To(to)
        }
    }

    /// The closer conversion is the lesser. Two that cannot be ranked are equal.
    pub fn compare(self, other: Self) -> Ordering {
        let (Self::To(one), Self::To(other)) = (self, other) else { return self.rank().cmp(&other.rank()) };
        if one.is_float() == other.is_float() {
            one.bits().cmp(&other.bits())
        } else if one.bits() == 64 || other.bits() == 64 {
            // The narrower wins, and at one width the integer.
            one.bits().cmp(&other.bits()).then(one.is_float().cmp(&other.is_float()))
        } else {
            Ordering::Equal
        }
    }

    fn rank(self) -> u8 {
        match self {
            Self::Exact => 0,
            Self::Promotion => 1,
            Self::To(_) => 2,
        }
    }
}

impl Parser<'_> {
    fn scalar_converts(&self, from: Scalar, to: Scalar) -> bool {
        let widens = match (from, to) {
            (Scalar::Bool, _) | (_, Scalar::Bool) => false,
            (Scalar::I32, Scalar::U32) => self.allows(RANKED_CONVERSIONS) || self.allows(EXPLICIT_TYPES),
            (Scalar::U32, Scalar::I64) => self.allows(EXPLICIT_TYPES),
            _ if from.is_float() => to.is_float() && to.bits() > from.bits(),
            _ => to.bits() > from.bits() || (to.bits() == from.bits() && !to.is_signed()),
        };
        widens && (self.allows(IMPLICIT_CONVERSIONS) || self.allows(EXPLICIT_TYPES))
    }

    #[inline]
    pub(super) fn converts(&self, from: TypeId, to: TypeId) -> bool {
        if from == to {
            return true;
        }
        let from = self.types()[from];
        let to = self.types()[to];
        if let (Type::Handle(one), Type::Image(other)) | (Type::Image(one), Type::Handle(other)) = (from, to) {
            return one == other;
        }
        let (Some(own), Some(wanted)) = (from.scalar(), to.scalar()) else { return false };
        with_scalar(from, wanted) == to && self.scalar_converts(own, wanted)
    }

    /// Makes a conversion that is known to be allowed.
    pub(super) fn convert(&mut self, id: ExprId, to: TypeId) -> ExprId {
        let Expr { ty, span, flags, .. } = self.expr(id);
        if ty == to {
            return id;
        }
        let list = self.tree.add_list(&[id]);
        self.add(ExprKind::Construct(list), to, span, flags)
    }

    /// Reads a value that must have the type `to`, which is that of `what`.
    pub(super) fn coerce(&mut self, id: ExprId, to: TypeId, what: &str) -> Result<ExprId> {
        self.read(id)?;
        let Expr { ty, span, .. } = self.expr(id);
        if self.converts(ty, to) { Ok(self.convert(id, to)) } else { Err(self.mismatch(span, ty, to, what)) }
    }

    #[cold]
    fn mismatch(&mut self, span: Span, from: TypeId, to: TypeId, what: &str) -> Reported {
        let own = self.type_name(from);
        let wanted = self.type_name(to);
        let hint = match (self.types()[from], self.types()[to]) {
            (Type::Vector(_, has), Type::Vector(_, needs)) if has == needs || has == 1 => {
                self.conversion_hint(from, to).or(Some(format!("convert it with `{wanted}(…)`")))
            }
            (Type::Vector(one, has), Type::Vector(other, needs)) if one == other && has > needs => {
                Some(format!("pick components with `.{}`", &"xyzw"[..needs.into()]))
            }
            _ => None,
        };
        self.report.error_with_hint(span, format!("{what} is `{wanted}`, but this is `{own}`"), hint)
    }

    /// Explains a clash between integers and floats, in a dialect that converts nothing by itself.
    pub(super) fn conversion_hint(&self, one: TypeId, other: TypeId) -> Option<String> {
        let scalars = [one, other].map(|ty| self.types()[ty].scalar());
        let is_mixed = scalars.contains(&Some(Scalar::I32)) && scalars.contains(&Some(Scalar::F32));
        if !is_mixed || self.allows(IMPLICIT_CONVERSIONS) {
            return None;
        }
        let version = self.dialect.version;
        Some(format!("{version} does not turn `int` into `float`: write `1.0` for `1`, or `float(i)`"))
    }

    /// Gives two operands the same type of component, if one converts to the other's.
    pub(super) fn unify(&mut self, left: ExprId, right: ExprId) -> [ExprId; 2] {
        let Some(scalar) = self.common_scalar(self.type_of(left), self.type_of(right)) else { return [left, right] };
        [left, right].map(|operand| {
            let ty = self.shader.types.intern(with_scalar(self.type_of(operand), scalar));
            self.convert(operand, ty)
        })
    }

    /// The scalar that two different component types both convert to.
    fn common_scalar(&self, one: Type, other: Type) -> Option<Scalar> {
        let one = one.scalar()?;
        let other = other.scalar()?;
        if one == other {
            None
        } else if self.scalar_converts(other, one) {
            Some(one)
        } else if self.scalar_converts(one, other) {
            Some(other)
        } else if one.is_float() != other.is_float() && self.allows(EXPLICIT_TYPES) {
            // An `int` with a `float16_t`, or an `int64_t` with a `float`, meet in a wider float.
            let holds_both = |&wide: &Scalar| self.scalar_converts(one, wide) && self.scalar_converts(other, wide);
            [Scalar::F32, Scalar::F64].into_iter().find(holds_both)
        } else {
            None
        }
    }
}
