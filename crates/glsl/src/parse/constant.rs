//! Constant expressions: GLSL 4.60 section 4.3.3. The emitter computes their values.

use ir::{Type, sign_extend};

use super::Parser;
use crate::emit;
use crate::report::{Reported, Result};
use crate::signature::ExprFlags;
use crate::tree::{Expr, ExprId, ExprKind};

impl Parser<'_> {
    pub(super) fn is_constant(&self, id: ExprId) -> bool {
        self.tree.exprs[id].flags.contains(ExprFlags::CONSTANT)
    }

    /// Whether no specialisation constant has a part in the value.
    pub(super) fn is_fixed(&self, id: ExprId) -> bool {
        self.tree.exprs[id].flags.contains(ExprFlags::FIXED)
    }

    /// The scalars of `what`, which must be a constant expression.
    pub(super) fn evaluate(&mut self, id: ExprId, what: &str) -> Result<Vec<u64>> {
        if !self.is_constant(id) {
            return Err(self.refuse_as_constant(id, what));
        }
        match self.expr(id).kind {
            ExprKind::Literal(bits) => Ok(vec![bits]),
            ExprKind::Variable(variable) => Ok(self.tree.variables[variable].value.clone()),
            _ => emit::evaluate(self.tree, id, self.shader, self.names, self.report),
        }
    }

    /// The value of `what`, which must be a constant integer.
    pub(super) fn integer(&mut self, id: ExprId, what: &str) -> Result<i64> {
        let Expr { ty, span, kind, .. } = self.expr(id);
        let scalar = match self.types()[ty] {
            Type::Vector(scalar, 1) if scalar.is_integer() => scalar,
            _ => return self.fail(span, format!("{what} must be an integer, not `{}`", self.type_name(ty))),
        };
        let bits = if let ExprKind::Literal(bits) = kind { bits } else { self.evaluate(id, what)?[0] };
        Ok(if scalar.is_signed() { sign_extend(bits, scalar.bits()) } else { bits.min(i64::MAX as u64) as i64 })
    }

    #[cold]
    fn refuse_as_constant(&mut self, id: ExprId, what: &str) -> Reported {
        let span = self.expr(id).span;
        // The parts of an expression are the last that were added.
        let mut parts = self.tree.exprs.values().rev().take_while(|part| part.span.start >= span.start);
        let calls_builtin = parts.any(|part| matches!(part.kind, ExprKind::Builtin(..)));
        let is_too_old = calls_builtin && !self.reaches(120, 100);
        let hint = is_too_old.then(|| "a built-in function in a constant needs `#version 120`".into());
        self.report.error_with_hint(span, format!("{what} must be a constant expression"), hint)
    }
}
