//! Passes the source's names on to the profiler and the debugger.

use front::rvalue::Rvalue;
use ir::{TypeId, VarId};
use naga::{Expression, TypeInner};

use super::types::identifier;
use super::{Expr, Translator};
use crate::restate::{is_made_up, source_name};

impl Translator<'_> {
    /// A `var` of the restated text.
    pub(super) fn local(&mut self, name: &str, ty: TypeId) -> VarId {
        if is_made_up(name) {
            self.temporary(name, ty)
        } else {
            front::inline::local(&mut self.b, identifier(source_name(name)), ty)
        }
    }

    pub(super) fn name_arguments(&mut self, function: &naga::Function) {
        if !self.b.shader.has_debug_info() {
            return;
        }
        let origin = self.b.origin;
        for &expr in function.named_expressions.keys() {
            if let Expression::FunctionArgument(position) = function.expressions[expr] {
                self.at(function.expressions.get_span(expr));
                self.name_value(expr, &self.scope.arguments[position as usize].clone());
            }
        }
        self.b.origin = origin;
    }

    /// Does nothing unless the expression is an argument, or the value of a `let`.
    pub(super) fn name_value(&mut self, expr: Expr, value: &Rvalue) {
        if !self.b.shader.has_debug_info() {
            return;
        }
        let name = self.scope.function.and_then(|function| function.named_expressions.get(&expr));
        let Some(name) = name.filter(|name| !is_made_up(name)) else { return };
        let is_data = matches!(
            self.inner(expr),
            TypeInner::Scalar(_)
                | TypeInner::Vector { .. }
                | TypeInner::Matrix { .. }
                | TypeInner::Array { .. }
                | TypeInner::Struct { .. }
        );
        if is_data
            && let Ok(ty) = self.type_of(expr)
            && let Some(variable) = front::debug::name_value(&mut self.b, source_name(name), ty, value)
        {
            self.initialize(variable, Some(value));
        }
    }
}
