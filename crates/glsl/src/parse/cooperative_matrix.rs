//! The type, the operators and the functions of `GL_KHR_cooperative_matrix`.

use ir::{MatrixRole, MatrixType, Mode, Op, Scalar, Type, TypeId};
use source::Span;

use super::Parser;
use crate::features::COOPERATIVE_MATRICES;
use crate::report::Result;
use crate::signature::ExprFlags;
use crate::token::{BinaryOp, Kind, Punct};
use crate::tree::{ExprId, ExprKind};

/// The values of `gl_ScopeSubgroup` and `gl_MatrixOperandsSaturatingAccumulation`.
const SUBGROUP_SCOPE: i64 = 3;
const SATURATING: i64 = 0x10;

impl Parser<'_> {
    /// `coopmat<T, scope, rows, columns, use>`.
    pub(super) fn matrix_type_specifier(&mut self) -> Result<TypeId> {
        let start = self.cursor.bump().span;
        self.expect(Punct::Binary(BinaryOp::Less))?;
        let element = self.nested(Self::type_name_specifier)?;
        let scope = self.type_parameter("a scope")?;
        let rows = self.type_parameter("a number of rows")?;
        let columns = self.type_parameter("a number of columns")?;
        let role = self.type_parameter("a use")?;
        self.expect(Punct::Binary(BinaryOp::Greater))?;

        let span = self.cursor.since(start);
        if scope != SUBGROUP_SCOPE {
            return self.fail(span, "cooperative matrices of any scope but `gl_ScopeSubgroup` are not offered");
        }
        let Some(&role) = usize::try_from(role).ok().and_then(|role| MatrixRole::ALL.get(role)) else {
            return self.fail(span, "the use must be `gl_MatrixUseA`, `gl_MatrixUseB` or `gl_MatrixUseAccumulator`");
        };
        if let Type::Vector(scalar, 1) = self.types()[element]
            && let Some(matrix) = MatrixType::new(scalar, rows as u64, columns as u64, role)
        {
            return Ok(self.shader.types.intern(Type::CooperativeMatrix(matrix)));
        }
        let most = MatrixType::MAX_EXTENT;
        self.fail(span, format!("a cooperative matrix holds numbers, in 1 to {most} rows and columns"))
    }

    fn type_parameter(&mut self, what: &str) -> Result<i64> {
        self.expect(Punct::Comma)?;
        let parameter = self.nested(Self::shift_expression)?;
        self.integer(parameter, what)
    }

    /// How far ahead the token after the `>` of the `coopmat` at the cursor is.
    pub(super) fn past_matrix_type(&self) -> usize {
        let mut depth = 0;
        let mut distance = 0;
        loop {
            match self.cursor.ahead(distance).kind {
                Kind::Punct(Punct::LeftParen) => depth += 1,
                Kind::Punct(Punct::RightParen) => depth -= 1,
                Kind::Punct(Punct::Binary(BinaryOp::Greater)) if depth == 0 => return distance + 1,
                Kind::End | Kind::Punct(Punct::Semicolon) => return distance,
                _ => {}
            }
            distance += 1;
        }
    }

    fn matrix_of(&self, id: ExprId) -> Option<MatrixType> {
        if let Type::CooperativeMatrix(matrix) = self.type_of(id) { Some(matrix) } else { None }
    }

    /// Whether the arguments are one number, or one matrix that differs only in the type of its elements.
    pub(super) fn makes_matrix(&self, matrix: MatrixType, arguments: &[ExprId]) -> bool {
        let &[argument] = arguments else { return false };
        match self.type_of(argument) {
            Type::Vector(_, 1) => true,
            Type::CooperativeMatrix(other) => matrix.is_shaped_like(other),
            _ => false,
        }
    }

    /// The two operands of an arithmetic operator on matrices, and its type. A scalar factor is converted.
    pub(super) fn matrix_operands(
        &mut self,
        op: BinaryOp,
        left: ExprId,
        right: ExprId,
    ) -> Option<([ExprId; 2], TypeId)> {
        let mut operands = [left, right];
        let position = operands.iter().position(|&operand| self.matrix_of(operand).is_some())?;
        let ty = self.expr(operands[position]).ty;
        let element = TypeId::vector(self.matrix_of(operands[position])?.scalar, 1);
        let other = &mut operands[1 - position];
        match op {
            BinaryOp::Add | BinaryOp::Sub | BinaryOp::Mul | BinaryOp::Div if self.expr(*other).ty == ty => {}
            BinaryOp::Mul if self.converts(self.expr(*other).ty, element) => *other = self.convert(*other, element),
            _ => return None,
        }
        Some((operands, ty))
    }

    pub(super) fn matrix_load(&mut self, start: Span) -> Result<ExprId> {
        self.matrix_transfer(Op::cmat_load, start)
    }

    pub(super) fn matrix_store(&mut self, start: Span) -> Result<ExprId> {
        self.matrix_transfer(Op::cmat_store, start)
    }

    fn matrix_transfer(&mut self, op: Op, start: Span) -> Result<ExprId> {
        self.require(COOPERATIVE_MATRICES, start, "this function");
        let arguments = self.arguments()?;
        let span = self.cursor.since(start);
        let (matrix, array, first, stride, layout) = match arguments[..] {
            [matrix, array, first, stride, layout] if self.matrix_of(matrix).is_some() => {
                (matrix, array, first, stride, layout)
            }
            _ => return self.fail(span, "this takes a cooperative matrix, an array, an index, a stride and a layout"),
        };
        let is_memory =
            self.root(array).is_some_and(|root| matches!(root.mode, Mode::Ssbo | Mode::Global | Mode::Shared));
        let holds_numbers = matches!(self.type_of(array), Type::Array { element, .. }
            if matches!(self.types()[element], Type::Vector(scalar, _) if scalar != Scalar::Bool));
        if !is_memory || !holds_numbers {
            return self.fail(self.expr(array).span, "this must be a `buffer` or `shared` array of scalars or vectors");
        }
        let first = self.coerce(first, TypeId::UINT, "the index")?;
        let element = self.index(array, first)?;
        let stride = self.coerce(stride, TypeId::UINT, "the stride")?;
        let layout_number = self.integer(layout, "the layout")?;
        if !matches!(layout_number, 0 | 1) {
            return self.fail(self.expr(layout).span, "layouts other than row-major and column-major are not offered");
        }
        let [source, target] = if op == Op::cmat_load { [element, matrix] } else { [matrix, element] };
        self.read(source)?;
        self.write(target)?;
        let list = self.tree.add_list(&[matrix, element, stride]);
        Ok(self.add(ExprKind::MatrixCall(op, layout_number == 1, list), TypeId::VOID, span, ExprFlags::empty()))
    }

    pub(super) fn matrix_multiply_add(&mut self, start: Span) -> Result<ExprId> {
        self.require(COOPERATIVE_MATRICES, start, "this function");
        let arguments = self.arguments()?;
        let span = self.cursor.since(start);
        let matrix = |position: usize| self.matrix_of(*arguments.get(position)?);
        let fit = matches!((matrix(0), matrix(1), matrix(2)), (Some(a), Some(b), Some(c)) if c.accumulates(a, b));
        if !fit || arguments.len() > 4 {
            return self.fail(span, "this takes an M by K matrix A, a K by N matrix B and an M by N accumulator");
        }
        let options = arguments.get(3).map_or(Ok(0), |&options| self.integer(options, "the last argument"))?;
        let list = self.tree.add_list(&arguments[..3]);
        let call = ExprKind::MatrixCall(Op::cmat_muladd, options & SATURATING != 0, list);
        Ok(self.add(call, self.expr(arguments[2]).ty, span, ExprFlags::empty()))
    }
}
