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

/// Which of two conversions is the closer, by GLSL 4.60 section 6.1. Each is from one type to another.
pub(super) fn compare(types: &Types, one: [TypeId; 2], other: [TypeId; 2]) -> Ordering {
    let describe = |[from, to]: [TypeId; 2]| match (types[from].scalar(), types[to].scalar()) {
        (Some(from), Some(to)) if from != to => {
            let is_promotion = match from.is_float() {
                true => to.bits() == 2 * from.bits(),
                false => to.bits() == 32 && to.is_integer() && to.is_signed() == from.is_signed(),
            };
            (if is_promotion { 1 } else { 2 }, Some(to))
        }
        _ => (0, None),
    };
    match (describe(one), describe(other)) {
        ((2, Some(one)), (2, Some(other))) if one.is_float() == other.is_float() => one.bits().cmp(&other.bits()),
        ((2, Some(one)), (2, Some(other))) if one.bits() == 64 || other.bits() == 64 => {
            (one.bits(), one.is_float()).cmp(&(other.bits(), other.is_float()))
        }
        ((one, _), (other, _)) => one.cmp(&other),
    }
}

impl Parser<'_> {
    fn scalar_converts(&self, from: Scalar, to: Scalar) -> bool {
        let widens = match (from, to) {
            (Scalar::Bool, _) | (_, Scalar::Bool) => false,
            (Scalar::I32, Scalar::U32) => self.allows(RANKED_CONVERSIONS) || self.allows(EXPLICIT_TYPES),
            (Scalar::U32, Scalar::I64) => self.allows(EXPLICIT_TYPES),
            _ if from.is_float() => to.is_float() && to.bits() > from.bits(),
            _ => to.bits() > from.bits() || to.bits() == from.bits() && !to.is_signed(),
        };
        widens && (self.allows(IMPLICIT_CONVERSIONS) || self.allows(EXPLICIT_TYPES))
    }

    #[inline]
    pub(super) fn converts(&self, from: TypeId, to: TypeId) -> bool {
        from == to || {
            let from = self.types()[from];
            let to = self.types()[to];
            let scalars = from.scalar().zip(to.scalar());
            scalars.is_some_and(|(own, wanted)| with_scalar(from, wanted) == to && self.scalar_converts(own, wanted))
        }
    }

    /// Makes a conversion that is known to be allowed.
    pub(super) fn convert(&mut self, id: ExprId, to: TypeId) -> ExprId {
        let Expr { ty, span, traits, .. } = self.expr(id);
        if ty == to {
            return id;
        }
        let list = self.tree.add_list(&[id]);
        self.add(ExprKind::Construct(list), to, span, traits)
    }

    /// Reads a value that must have the type `to`, which is that of `what`.
    pub(super) fn coerce(&mut self, id: ExprId, to: TypeId, what: &str) -> Result<ExprId> {
        let _ = self.read(id)?;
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
        (is_mixed && !self.allows(IMPLICIT_CONVERSIONS)).then(|| {
            format!("{} does not turn `int` into `float`: write `1.0` for `1`, or `float(i)`", self.dialect.version)
        })
    }

    /// Gives two operands the same type of component, if one converts to the other's.
    pub(super) fn unify(&mut self, left: ExprId, right: ExprId) -> [ExprId; 2] {
        let (Some(one), Some(other)) = (self.type_of(left).scalar(), self.type_of(right).scalar()) else {
            return [left, right];
        };
        let scalar = match () {
            () if one == other => return [left, right],
            () if self.scalar_converts(other, one) => one,
            () if self.scalar_converts(one, other) => other,
            // An `int` with a `float16_t`, or an `int64_t` with a `float`, meet in a wider float.
            () => match [Scalar::F32, Scalar::F64].into_iter().find(|&wide| {
                one.is_float() != other.is_float()
                    && self.allows(EXPLICIT_TYPES)
                    && [one, other].iter().all(|&own| self.scalar_converts(own, wide))
            }) {
                Some(wide) => wide,
                None => return [left, right],
            },
        };
        [left, right].map(|operand| {
            let ty = self.shader.types.intern(with_scalar(self.type_of(operand), scalar));
            self.convert(operand, ty)
        })
    }
}
