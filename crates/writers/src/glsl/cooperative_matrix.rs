//! Cooperative matrices.

use ir::*;

use super::Writer;
use super::expression::Expr;

impl Writer<'_> {
    /// The assignment or the call that an op without a result is, or the value of any other.
    pub(super) fn cooperative_matrix(&mut self, value: Value) -> Expr {
        let Inst { op, shape, imm, .. } = self.function[value];
        let args = self.function.args(value);
        let details = if let Imm::Matrix(details) = imm { details } else { MatrixOp::default() };
        if matches!(op, Op::cmat_load | Op::cmat_store) {
            return self.matrix_transfer(value, details);
        }
        let operands: Vec<_> = self.operands(value).into_iter().map(|operand| operand.text).collect();
        let matrix = &operands[0];
        let ty = self.shader.pointee(args[0]).ty;
        let text = match op {
            Op::cmat_length => format!("{matrix}.length()"),
            Op::cmat_extract => format!("{matrix}[{}]", operands[1]),
            Op::cmat_insert => format!("{matrix}[{}] = {}", operands[1], operands[2]),
            Op::cmat_copy if self.shader.pointee(args[1]).ty == ty => format!("{matrix} = {}", operands[1]),
            Op::cmat_copy | Op::cmat_construct => format!("{matrix} = {}({})", self.type_name(ty), operands[1]),
            Op::cmat_negate => format!("{matrix} = -{}", operands[1]),
            Op::cmat_scale => format!("{matrix} = {} * ({})", operands[1], operands[2]),
            Op::cmat_muladd => {
                let options = if details.saturate { ", gl_MatrixOperandsSaturatingAccumulation" } else { "" };
                format!("{matrix} = coopMatMulAdd({}{options})", operands[1..].join(", "))
            }
            _ => {
                let operator = match details.op {
                    Some(Op::fadd | Op::iadd) => '+',
                    Some(Op::fsub | Op::isub) => '-',
                    Some(Op::fmul | Op::imul) => '*',
                    _ => '/',
                };
                format!("{matrix} = {} {operator} {}", operands[1], operands[2])
            }
        };
        Expr::postfix(text, if shape == Shape::NONE { TypeId::VOID } else { self.typing.ty(value) })
    }

    fn matrix_transfer(&mut self, value: Value, details: MatrixOp) -> Expr {
        let args = self.function.args(value);
        let function = if self.function[value].op == Op::cmat_load { "coopMatLoad" } else { "coopMatStore" };
        let layout = if details.column_major { "ColumnMajor" } else { "RowMajor" };
        let matrix = self.path(args[0]).text;
        let array = self.path(self.function.args(args[1])[0]).text;
        let first = self.operand(args[1], 1).text;
        let stride = self.operand(value, 2).text;
        let text =
            format!("{function}({matrix}, {array}, uint({first}), {stride}, gl_CooperativeMatrixLayout{layout})");
        Expr::postfix(text, TypeId::VOID)
    }
}
