//! Cooperative matrices. The value of one is a deref of a local that nothing changes afterwards.

use front::class;
use front::math::convert;
use front::rvalue::Rvalue;
use ir::{Builder, MatrixOp, MatrixType, Op, Type, Value};

use super::Emitter;
use crate::report::Result;
use crate::token::BinaryOp;
use crate::tree::{Expr, List};

/// The value that the matrix at `deref` has now.
pub(super) fn read(b: &mut Builder, deref: Value) -> Value {
    b.matrix_result(Op::cmat_copy, b.shader.matrix_type(deref), MatrixOp::default(), &[deref])
}

/// From a scalar or another matrix, of the type `given`.
pub(super) fn construct(b: &mut Builder, matrix: MatrixType, given: Type, argument: Value) -> Value {
    let Some(scalar) = given.scalar() else {
        return b.matrix_result(Op::cmat_copy, matrix, MatrixOp::default(), &[argument]);
    };
    let element = convert(b, argument, scalar, matrix.scalar);
    b.matrix_result(Op::cmat_construct, matrix, MatrixOp::default(), &[element])
}

/// `None` unless an operand is a cooperative matrix.
pub(super) fn binary(b: &mut Builder, op: BinaryOp, left: &Rvalue, right: &Rvalue) -> Option<Value> {
    let (&Rvalue::Leaf(left), &Rvalue::Leaf(right)) = (left, right) else { return None };
    let (matrix, operands) = match (b.shader.matrix_at(left), b.shader.matrix_at(right)) {
        (None, None) => return None,
        (Some(matrix), None) => (matrix, [left, right]),
        (None, Some(matrix)) => (matrix, [right, left]),
        (Some(matrix), Some(_)) => {
            let ops = match op {
                BinaryOp::Add => class::ADD,
                BinaryOp::Sub => class::SUB,
                BinaryOp::Mul => class::MUL,
                _ => class::DIV,
            };
            let details = MatrixOp { op: Some(ops.pick(matrix.scalar)), ..MatrixOp::default() };
            return Some(b.matrix_result(Op::cmat_binary_op, matrix, details, &[left, right]));
        }
    };
    Some(b.matrix_result(Op::cmat_scale, matrix, MatrixOp::default(), &operands))
}

impl Emitter<'_> {
    #[inline(never)]
    pub(super) fn matrix_call(&mut self, expr: &Expr, op: Op, flag: bool, args: List) -> Result<Rvalue> {
        if op == Op::cmat_muladd {
            let operands: Vec<_> = self.values(args)?.iter().map(Rvalue::leaf).collect();
            self.at(expr.span);
            let sum = self.b.shader.matrix_type(operands[2]);
            let details = MatrixOp { saturate: flag && sum.scalar.is_integer(), ..MatrixOp::default() };
            return Ok(self.b.matrix_result(op, sum, details, &operands).into());
        }
        let args = self.tree.list(args);
        let matrix = if op == Op::cmat_load { self.place(args[0])?.deref } else { self.leaf(args[0])? };
        let element = self.place(args[1])?.deref;
        let stride = self.leaf(args[2])?;
        self.at(expr.span);
        self.b.matrix_effect(op, MatrixOp { column_major: flag, ..MatrixOp::default() }, &[matrix, element, stride]);
        Ok(Rvalue::Void)
    }
}
