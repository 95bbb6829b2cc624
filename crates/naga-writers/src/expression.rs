//! Adds expressions and statements to the entry point: constants, casts, and operands in the type that is wanted.

use ir::*;
use naga::{Expression, Literal, Statement};

use super::{Expr, Result, Typed, Writer, types};

impl Writer<'_> {
    pub(super) fn name(&mut self, expr: Expr, name: &str) {
        if !self.main.expressions[expr].needs_pre_emit() {
            self.main.named_expressions.entry(expr).or_insert_with(|| name.into());
        }
    }

    pub(super) fn naga_span(&self) -> naga::Span {
        self.span.map_or(naga::Span::UNDEFINED, |span| naga::Span::new(span.start, span.end))
    }

    pub(super) fn statement(&mut self, statement: Statement) {
        self.block.push(statement, self.naga_span());
    }

    /// An expression that a statement will give its value.
    pub(super) fn declare(&mut self, expression: Expression) -> Expr {
        let span = self.naga_span();
        self.main.expressions.append(expression, span)
    }

    /// An expression that is computed here.
    pub(super) fn emit(&mut self, expression: Expression) -> Expr {
        let is_computed = !expression.needs_pre_emit();
        let expr = self.declare(expression);
        if is_computed {
            self.statement(Statement::Emit(naga::Range::new_from_bounds(expr, expr)));
        }
        expr
    }

    pub(super) fn component(&mut self, base: Expr, index: u32) -> Expr {
        self.emit(Expression::AccessIndex { base, index })
    }

    /// Gathers scalars.
    pub(super) fn compose(&mut self, scalar: Scalar, components: Vec<Expr>) -> Result<Expr> {
        if let [only] = components[..] {
            return Ok(only);
        }
        let ty = self.vector_type(scalar, components.len() as u8)?;
        Ok(self.emit(Expression::Compose { ty, components }))
    }

    pub(super) fn word(&mut self, word: u32) -> Expr {
        self.emit(Expression::Literal(Literal::U32(word)))
    }

    pub(super) fn constant(&mut self, scalar: Scalar, components: &[u64]) -> Result<Expr> {
        let components = components.iter().map(|&bits| self.scalar_constant(scalar, bits)).collect::<Result<_>>()?;
        self.compose(scalar, components)
    }

    /// A float that has no literal is made from its bits, at run time.
    fn scalar_constant(&mut self, scalar: Scalar, bits: u64) -> Result<Expr> {
        if let Some(literal) = types::literal(scalar, bits) {
            return Ok(self.emit(Expression::Literal(literal)));
        }
        if scalar == Scalar::F16 {
            let mut wide = self.scalar_constant(Scalar::F32, float_bits(float_value(bits, 16), 32))?;
            if self.main.expressions[wide].needs_pre_emit() {
                wide = self.hide(wide, Scalar::F32, 1)?;
            }
            return Ok(self.emit(Expression::As { expr: wide, target: naga::Scalar::F16 }));
        }
        // This refuses the types that naga lacks.
        self.scalar(scalar)?;
        let word = self.word(bits as u32);
        let word = self.hide(word, Scalar::U32, 1)?;
        self.cast(Typed::new(word, Scalar::U32), scalar, 1)
    }

    /// Passes a constant through a variable. In WGSL it is an error for a constant expression to be infinite or to
    /// have no defined value, even where it is never run.
    pub(super) fn hide(&mut self, constant: Expr, scalar: Scalar, components: u8) -> Result<Expr> {
        let ty = self.vector_type(scalar, components)?;
        let pointer = self.local("constant", ty);
        self.statement(Statement::Store { pointer, value: constant });
        Ok(self.emit(Expression::Load { pointer }))
    }

    pub(super) fn is_constant(&self, value: Value) -> bool {
        match self.function[value].op {
            Op::load_const | Op::undef => true,
            Op::vec | Op::mov => self.function.args(value).iter().all(|&arg| self.is_constant(arg)),
            _ => false,
        }
    }

    pub(super) fn cast(&mut self, Typed { expr, scalar: from }: Typed, to: Scalar, components: u8) -> Result<Expr> {
        if from == to {
            return Ok(expr);
        }
        let ty = self.vector_type(to, components)?;
        Ok(self.emit(if from.is_integer() && to.is_integer() {
            Expression::As { expr, target: self.scalar(to)? }
        } else {
            Expression::Bitcast { expr, ty }
        }))
    }

    /// A value's bits, as components of type `scalar`.
    pub(super) fn value(&mut self, value: Value, scalar: Scalar) -> Result<Expr> {
        let components = self.function.shape(value).components;
        match self.values[value] {
            Some(computed) => self.cast(computed, scalar, components),
            None => self.constant(scalar, &self.function.constant(value).unwrap_or_default()[..components.into()]),
        }
    }

    /// An operand, in the type that its instruction takes it in.
    pub(super) fn operand(&mut self, value: Value, position: usize) -> Result<Expr> {
        self.value(self.function.args(value)[position], self.typing.operand(value, position))
    }
}
