//! Calls, with help for the built-in functions that naga lacks or types wrongly.

use source::{Diagnostic, Span};

use super::{Restater, Result};
use crate::constant::{Constant, Kind, Type};
use crate::syntax::{ExprId, ExprKind, Expression};

/// Calls of `subgroupElect` go to a function of this name, which the translator knows.
pub const ELECT: &str = "sl_0";

fn takes_an_invocation(function: &str) -> bool {
    function.starts_with("subgroupShuffle") || matches!(function, "subgroupBroadcast" | "quadBroadcast")
}

fn is_derivative(function: &str) -> bool {
    function.starts_with("dpd") || function.starts_with("fwidth")
}

impl Restater<'_> {
    pub(super) fn call_of(&mut self, callee: ExprId, arguments: &[ExprId], span: Span) -> Result<()> {
        let Expression { kind: ExprKind::Name { name, ref template }, span: callee_span, .. } =
            self.file.expressions[callee]
        else {
            unreachable!("only a name is called")
        };
        let built_in = if self.scopes.find(name.text).is_none() { name.text } else { "" };
        match (built_in, arguments) {
            ("subgroupElect", _) => {
                // The body gives it the stages that subgroup functions have.
                self.declare_once(format!("fn {ELECT}() -> bool {{ return subgroupBallot().x != 0; }}"), span);
                self.put(ELECT, callee_span);
            }
            ("frexp", &[operand]) if let Some(ty) = self.infer(operand) => self.frexp_of(&ty, callee_span),
            _ => self.mention(name, template, callee_span)?,
        }
        self.put("(", span);
        match *arguments {
            // naga takes only an unsigned number.
            [value, invocation] if takes_an_invocation(built_in) => {
                self.expression(value)?;
                self.put(", u32(", span);
                self.expression(invocation)?;
                self.put(")", span);
            }
            // naga would make an abstract integer an `i32`.
            [operand]
                if is_derivative(built_in)
                    && let Some(value) = self.evaluate(operand).ok().and_then(|value| value.coerce_kind(Kind::F32)) =>
            {
                self.constant(&value, span)?;
            }
            _ => self.list(arguments)?,
        }
        self.put(")", span);
        Ok(())
    }

    /// A result of `modf` or `frexp` has no constructor, so it is written as the call that gives it.
    pub(super) fn constant_split(&mut self, function: &str, result: &Constant, span: Span) -> Result<()> {
        let Some(operand) = result.unsplit() else {
            return Err(Diagnostic::error(span, "this constant does not fit a concrete type"));
        };
        if function == "frexp" {
            self.frexp_of(&operand.ty, span);
        } else {
            self.put(function, span);
        }
        self.put("(", span);
        self.constant(&operand, span)?;
        if !self.scopes.is_in_function() {
            // There naga leaves a call to us only if it depends on an override.
            let one = self.make_up_name();
            self.appendix.put(&format!("override {one}: {} = 1;", operand.scalars[0].kind()), span);
            self.put(&format!("* {one}"), span);
        }
        self.put(")", span);
        Ok(())
    }

    /// Writes the name of the function. For halves, naga's own has a 16-bit exponent.
    fn frexp_of(&mut self, operand: &Type, span: Span) {
        let (Some(length), Some(Kind::F16)) = (operand.components(), operand.kind()) else {
            self.put("frexp", span);
            return;
        };
        let singles = Type::vector(length, Kind::F32);
        let exponents = Type::vector(length, Kind::I32);
        let function = format!("sl_0frexp{length}");
        let result = format!("{function}_result");
        let declarations = format!(
            "struct {result} {{ fract: {operand}, exp: {exponents} }}
            fn {function}(x: {operand}) -> {result} {{
                let wide = frexp({singles}(x));
                return {result}({operand}(wide.fract), wide.exp);
            }}"
        );
        self.declare_once(declarations, span);
        self.put(&function, span);
    }

    fn declare_once(&mut self, declaration: String, span: Span) {
        if !self.helpers.contains(&declaration) {
            self.appendix.put(&declaration, span);
            self.helpers.push(declaration);
        }
    }
}
