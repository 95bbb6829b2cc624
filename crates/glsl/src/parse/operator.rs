//! The types of operators: GLSL 4.60 sections 5.7 to 5.10.

use ir::{Scalar, StructId, Type, TypeId, float_bits};
use source::Span;

use super::Parser;
use crate::dialect::with;
use crate::extensions::Extension::EXT_buffer_reference2;
use crate::features::{V120, V130};
use crate::report::{Reported, Result};
use crate::signature::ExprFlags;
use crate::token::{BinaryOp, Punct};
use crate::tree::{Expr, ExprId, ExprKind};

#[derive(Clone, Copy)]
pub(super) enum Fixity {
    Prefix,
    Postfix,
}

/// A checked binary operator: its type, and its operands converted to what it takes.
struct Operands {
    result: TypeId,
    left: ExprId,
    right: ExprId,
}

/// The type of `+`, `-`, `*`, `/`, `%` or a bitwise operator, on operands of one component type.
fn arithmetic_type(op: BinaryOp, left: Type, right: Type) -> Option<Type> {
    use Type::{Matrix, Vector};
    match (left, right) {
        (Vector(_, 1), other) | (other, Vector(_, 1)) => Some(other),
        (Vector(..), Vector(..)) => (left == right).then_some(left),
        _ if op != BinaryOp::Mul => (left == right).then_some(left),
        (Vector(scalar, size), Matrix { columns, rows, .. }) => (size == rows).then_some(Vector(scalar, columns)),
        (Matrix { columns, rows, .. }, Vector(scalar, size)) => (size == columns).then_some(Vector(scalar, rows)),
        (Matrix { scalar, columns: inner, rows }, Matrix { columns, rows: size, .. }) => {
            (inner == size).then_some(Matrix { scalar, columns, rows })
        }
        _ => None,
    }
}

impl Parser<'_> {
    pub(super) fn condition(&mut self, id: ExprId) -> Result<ExprId> {
        self.coerce(id, TypeId::BOOL, "a condition")
    }

    pub(super) fn unary(&mut self, op: Punct, operand: ExprId, span: Span) -> Result<ExprId> {
        self.read(operand)?;
        let Expr { ty, flags, .. } = self.expr(operand);
        let is_matrix = matches!(self.types()[ty], Type::CooperativeMatrix(_));
        let kind = match (op, self.types()[ty].scalar()) {
            (Punct::Binary(BinaryOp::Sub), _) if is_matrix => ExprKind::Negate(operand),
            (Punct::Bang, _) if ty == TypeId::BOOL => ExprKind::Not(operand),
            (Punct::Tilde, Some(scalar)) if scalar.is_integer() => {
                self.require(V130, span, "the operator `~`");
                ExprKind::Not(operand)
            }
            (Punct::Binary(BinaryOp::Sub), Some(scalar)) if scalar != Scalar::Bool => ExprKind::Negate(operand),
            // `+x` has the value of `x`, but cannot be assigned to.
            (Punct::Binary(_), Some(scalar)) if scalar != Scalar::Bool => {
                ExprKind::Sequence(self.tree.add_list(&[operand]))
            }
            (_, scalar) => {
                let hint =
                    (op == Punct::Bang && scalar == Some(Scalar::Bool)).then(|| "use `not(…)` on a vector".into());
                let message = format!("`{}` cannot be applied to `{}`", op.text(), self.type_name(ty));
                return Err(self.report.error_with_hint(span, message, hint));
            }
        };
        Ok(self.add(kind, ty, span, flags))
    }

    /// `++` or `--`.
    pub(super) fn increment(&mut self, op: Punct, target: ExprId, span: Span, fixity: Fixity) -> Result<ExprId> {
        let ty = self.expr(target).ty;
        let Some(scalar) = self.types()[ty].scalar().filter(|&scalar| scalar != Scalar::Bool) else {
            return self.fail(span, format!("`{}` cannot be applied to `{}`", op.text(), self.type_name(ty)));
        };
        self.read(target)?;
        self.write(target)?;
        let bits = if scalar.is_float() { float_bits(1.0, scalar.bits()) } else { 1 };
        let one = self.literal(bits, TypeId::vector(scalar, 1), span);
        let op = if op == Punct::Increment { BinaryOp::Add } else { BinaryOp::Sub };
        let kind = match fixity {
            Fixity::Prefix => ExprKind::Assign(Some(op), target, one),
            Fixity::Postfix => ExprKind::Postfix(op, target, one),
        };
        Ok(self.add(kind, ty, span, ExprFlags::empty()))
    }

    pub(super) fn binary(&mut self, op: BinaryOp, left: ExprId, right: ExprId) -> Result<ExprId> {
        let span = self.expr(left).span.to(self.expr(right).span);
        let Operands { result: ty, left, right } = self.operands(op, left, right, span)?;
        // The distance between two references counts blocks.
        if let (BinaryOp::Sub, Type::Reference(block)) = (op, self.type_of(right)) {
            let bytes = self.add(ExprKind::Binary(op, left, right), ty, span, ExprFlags::empty());
            let stride = self.reference_stride(block, ty, span);
            return self.binary(BinaryOp::Div, bytes, stride);
        }
        let mut flags = self.common_flags(&[left, right]);
        // The condition that guards a division is often there to keep its divisor from zero.
        if matches!(op, BinaryOp::Div | BinaryOp::Rem) && !self.is_constant(right) {
            flags -= ExprFlags::EAGER;
        }
        Ok(self.add(ExprKind::Binary(op, left, right), ty, span, flags))
    }

    fn operands(&mut self, op: BinaryOp, left: ExprId, right: ExprId, span: Span) -> Result<Operands> {
        use BinaryOp::*;
        self.read(left)?;
        self.read(right)?;
        if let Some(found) = self.reference_operands(op, left, right, span) {
            return Ok(found);
        }
        if let Some(([left, right], result)) = self.matrix_operands(op, left, right) {
            return Ok(Operands { result, left, right });
        }
        let [new_left, new_right] = if matches!(op, Shl | Shr) { [left, right] } else { self.unify(left, right) };
        let one = self.type_of(new_left);
        let other = self.type_of(new_right);
        let common = one.scalar().filter(|&scalar| other.scalar() == Some(scalar) && scalar != Scalar::Bool);
        let boolean = Type::Vector(Scalar::Bool, 1);
        if matches!(op, Rem | Shl | Shr | BitAnd | BitOr | BitXor) {
            self.require(V130, span, format_args!("the operator `{}`", op.text()));
        }
        let ty = match op {
            Add | Sub | Mul | Div => common.and_then(|_| arithmetic_type(op, one, other)),
            Rem | BitAnd | BitOr | BitXor => {
                common.filter(|scalar| scalar.is_integer()).and_then(|_| arithmetic_type(op, one, other))
            }
            Shl | Shr => match (one, other) {
                (Type::Vector(value, size), Type::Vector(count, counts)) => {
                    (value.is_integer() && count.is_integer() && (counts == 1 || counts == size)).then_some(one)
                }
                _ => None,
            },
            Less | Greater | LessEqual | GreaterEqual => {
                (common.is_some() && one == other && matches!(one, Type::Vector(_, 1))).then_some(boolean)
            }
            Equal | NotEqual => {
                let ty = self.expr(new_left).ty;
                self.require_whole_arrays(ty, span, "comparing");
                let is_comparable = !self.is_opaque(ty) && !self.types().contains_cooperative_matrix(ty);
                (one == other && one != Type::Void && is_comparable).then_some(boolean)
            }
            And | Or | Xor => (one == boolean && other == boolean).then_some(boolean),
        };
        match ty {
            Some(ty) => Ok(Operands { result: self.shader.types.intern(ty), left: new_left, right: new_right }),
            None => Err(self.wrong_operands(op, self.expr(left).ty, self.expr(right).ty, span)),
        }
    }

    /// Under `GL_EXT_buffer_reference2` a reference moves in steps of its block, and two have a distance.
    fn reference_operands(&mut self, op: BinaryOp, left: ExprId, right: ExprId, span: Span) -> Option<Operands> {
        let operands = match (op, self.type_of(left), self.type_of(right)) {
            (BinaryOp::Sub, Type::Reference(one), Type::Reference(other)) if one == other => {
                Operands { result: TypeId::vector(Scalar::I64, 1), left, right }
            }
            (BinaryOp::Add | BinaryOp::Sub, Type::Reference(block), Type::Vector(scalar, 1)) if scalar.is_integer() => {
                Operands { result: self.expr(left).ty, left, right: self.bytes_in_blocks(right, block, span)? }
            }
            (BinaryOp::Add, Type::Vector(scalar, 1), Type::Reference(block)) if scalar.is_integer() => {
                Operands { result: self.expr(right).ty, left: self.bytes_in_blocks(left, block, span)?, right }
            }
            _ => return None,
        };
        self.require(with(&[EXT_buffer_reference2]), span, "arithmetic on references");
        Some(operands)
    }

    /// The size of `count` blocks, as a 64-bit integer.
    fn bytes_in_blocks(&mut self, count: ExprId, block: StructId, span: Span) -> Option<ExprId> {
        let wide = TypeId::vector(Scalar::I64, 1);
        let count = self.convert(count, wide);
        let stride = self.reference_stride(block, wide, span);
        self.binary(BinaryOp::Mul, count, stride).ok()
    }

    fn reference_stride(&mut self, block: StructId, ty: TypeId, span: Span) -> ExprId {
        let whole = self.shader.types.intern(Type::Struct(block));
        let last = self.types()[block].fields.last();
        let is_open = last.is_none_or(|last| self.is_unsized(last.ty));
        self.error_if(is_open, span, "arithmetic on references needs a block of known size");
        let places = self.types().block_rules(whole).map(|rules| self.types().place_fields(whole, rules));
        let end = places.into_iter().flatten().map(|(offset, extent)| u64::from(offset) + u64::from(extent.size)).max();
        let align = self.type_table.reference_align(block);
        self.literal(end.unwrap_or(1).next_multiple_of(align.into()), ty, span)
    }

    #[cold]
    fn wrong_operands(&mut self, op: BinaryOp, left: TypeId, right: TypeId, span: Span) -> Reported {
        let is_float = self.types()[left].scalar().is_some_and(Scalar::is_float);
        let hint = match op {
            BinaryOp::Rem if is_float => Some("use `mod(x, y)` for floats".into()),
            BinaryOp::BitXor if is_float => Some("use `pow(x, y)` for a power".into()),
            BinaryOp::Less | BinaryOp::Greater | BinaryOp::LessEqual | BinaryOp::GreaterEqual
                if matches!(self.types()[left], Type::Vector(_, 2..)) =>
            {
                Some("compare vectors with `lessThan`, `greaterThan` and their kin".into())
            }
            _ => self.conversion_hint(left, right),
        };
        let message =
            format!("`{}` cannot be applied to `{}` and `{}`", op.text(), self.type_name(left), self.type_name(right));
        self.report.error_with_hint(span, message, hint)
    }

    /// The first versions of GLSL handle arrays only an element at a time.
    fn require_whole_arrays(&mut self, ty: TypeId, span: Span, doing: &str) {
        if self.allows(V120) {
            return;
        }
        if self.is_array(ty) || (self.is_es() && self.types().has_array(ty)) {
            self.refuse(V120, span, &format_args!("{doing} whole arrays"));
        }
    }

    pub(super) fn assign(&mut self, op: Option<BinaryOp>, target: ExprId, source: ExprId) -> Result<ExprId> {
        let ty = self.expr(target).ty;
        let span = self.expr(target).span.to(self.expr(source).span);
        self.write(target)?;
        let source = match op {
            None => {
                self.require_whole_arrays(ty, span, "assigning");
                self.coerce(source, ty, "the target")?
            }
            Some(op) => match self.operands(op, target, source, span)? {
                Operands { result, right, .. } if result == ty => right,
                Operands { result, .. } => {
                    let result = self.type_name(result);
                    let target = self.type_name(ty);
                    let message = format!("`{}` gives `{result}` here, but the target is `{target}`", op.text());
                    return self.fail(span, message);
                }
            },
        };
        Ok(self.add(ExprKind::Assign(op, target, source), ty, span, ExprFlags::empty()))
    }

    pub(super) fn select(&mut self, condition: ExprId, then: ExprId, otherwise: ExprId) -> Result<ExprId> {
        let span = self.expr(condition).span.to(self.expr(otherwise).span);
        let condition = self.condition(condition)?;
        let otherwise = self.read(otherwise)?;
        let [then, otherwise] = self.unify(then, otherwise);
        let ty = self.expr(then).ty;
        let other = self.expr(otherwise).ty;
        if ty != other {
            let message = format!("the two sides of `?:` are `{}` and `{}`", self.type_name(ty), self.type_name(other));
            return Err(self.report.error_with_hint(span, message, self.conversion_hint(ty, other)));
        }
        if self.is_opaque(ty) {
            return self.fail(span, format!("`?:` cannot choose between values of `{}`", self.type_name(ty)));
        }
        self.require_whole_arrays(ty, span, "choosing between");
        let flags = self.common_flags(&[condition, then, otherwise]);
        Ok(self.add(ExprKind::Select(condition, then, otherwise), ty, span, flags))
    }
}
