//! Expressions, evaluated from left to right.

use front::inline::{Inliner, temporary};
use front::rvalue::Rvalue;
use ir::{Flags, Imm, MatrixOp, Op, Scalar, Shape, Type, TypeId, Value};
use smallvec::SmallVec;

use super::arithmetic::Typed;
use super::place::{Operand, Place};
use super::{Emitter, arithmetic};
use crate::report::Result;
use crate::signature::ExprFlags;
use crate::token::BinaryOp;
use crate::tree::{Expr, ExprId, ExprKind, List};

impl Emitter<'_> {
    pub(super) fn value(&mut self, id: ExprId) -> Result<Rvalue> {
        self.nested(self.tree.exprs[id].span, |this| this.evaluate(id))
    }

    pub(super) fn leaf(&mut self, id: ExprId) -> Result<Value> {
        Ok(self.value(id)?.leaf())
    }

    pub(super) fn values(&mut self, list: List) -> Result<SmallVec<[Rvalue; 4]>> {
        self.tree.list(list).iter().map(|&item| self.value(item)).collect()
    }

    /// The component type of an expression that has one. A buffer reference counts as a 64-bit address.
    pub(super) fn scalar(&self, id: ExprId) -> Scalar {
        self.b.shader.types[self.tree.exprs[id].ty].scalar().unwrap_or(Scalar::U64)
    }

    fn evaluate(&mut self, id: ExprId) -> Result<Rvalue> {
        let expr = &self.tree.exprs[id];
        match expr.kind {
            ExprKind::Literal(bits) => {
                self.at(expr.span);
                Ok(self.b.constant(self.scalar(id).bits(), &[bits]).into())
            }
            ExprKind::Variable(_) | ExprKind::Member(..) | ExprKind::Index(..) | ExprKind::Swizzle(..) => {
                let operand = self.operand(id)?;
                self.read(operand)
            }
            ExprKind::Length(array) => self.length(array),
            ExprKind::Construct(args) => self.construct(expr, args),
            ExprKind::Negate(operand) | ExprKind::Not(operand) => self.unary(expr, operand),
            ExprKind::Binary(..) => self.binary_chain(id),
            ExprKind::Assign(op, target, source) => self.assign(expr, op, target, source),
            ExprKind::Postfix(op, target, one) => self.assign(expr, Some(op), target, one),
            ExprKind::Select(..) => self.select(id),
            ExprKind::Sequence(items) => Ok(self.values(items)?.pop().unwrap_or(Rvalue::Void)),
            ExprKind::Call(function, args) => self.call(expr.span, function, None, args),
            ExprKind::Dispatch(selector, prototype, args) => self.call(expr.span, prototype, Some(selector), args),
            ExprKind::Builtin(builtin, args) => self.call_builtin(expr, builtin, args),
            ExprKind::Print(format, args) => self.print(expr, format, args),
            ExprKind::MatrixCall(op, flag, args) => self.matrix_call(expr, op, flag, args),
        }
    }

    #[inline(never)]
    fn print(&mut self, expr: &Expr, format: u32, args: List) -> Result<Rvalue> {
        let args: Vec<_> = self.values(args)?.iter().map(Rvalue::leaf).collect();
        self.at(expr.span);
        self.b.emit(Op::printf, Shape::NONE, Imm::Index(format), &args);
        Ok(Rvalue::Void)
    }

    #[inline(never)]
    fn length(&mut self, array: ExprId) -> Result<Rvalue> {
        let length = match self.operand(array)? {
            Operand::Value(Rvalue::Leaf(deref)) | Operand::Place(Place { deref, .. })
                if self.b.shader.matrix_at(deref).is_some() =>
            {
                return Ok(self.b.emit(Op::cmat_length, Shape::WORD, Imm::None, &[deref]).into());
            }
            Operand::Value(value) => value.parts().len() as u32,
            Operand::Place(place) => match self.b.shader.types[self.b.shader.pointee(place.deref).ty] {
                Type::Array { length: length @ 1.., .. } => length,
                _ => {
                    let length = self.b.emit(Op::deref_buffer_array_length, Shape::WORD, Imm::None, &[place.deref]);
                    return Ok(length.into());
                }
            },
        };
        Ok(self.b.word(length).into())
    }

    #[inline(never)]
    fn construct(&mut self, expr: &Expr, args: List) -> Result<Rvalue> {
        let values = self.values(args)?;
        self.at(expr.span);
        let types = self.tree.list(args).iter().map(|&arg| self.tree.exprs[arg].ty);
        let mut args: SmallVec<[_; 4]> = values.into_iter().zip(types).map(|(value, ty)| Typed { value, ty }).collect();
        if let Type::Image(image) = self.b.shader.types[args[0].ty]
            && self.b.shader.types.shape(expr.ty).is_some()
        {
            let handle = self.handle_of(args[0].value.leaf(), expr)?;
            args[0] = Typed { value: handle.into(), ty: self.b.shader.types.intern(Type::Handle(image)) };
        }
        Ok(arithmetic::construct(&mut self.b, expr.ty, &args))
    }

    /// The handle that a texture or image was made from, as one is when it is passed to a function.
    fn handle_of(&mut self, image: Value, conversion: &Expr) -> Result<Value> {
        if self.b.function()[image].op == Op::deref_cast {
            return Ok(self.b.function().args(image)[0]);
        }
        let hint = "declare the uniform with `layout(bindless_sampler)` or `layout(bindless_image)`".to_owned();
        Err(self.report.error_with_hint(conversion.span, "the handle of a bound uniform is not offered", Some(hint)))
    }

    fn unary(&mut self, expr: &Expr, operand: ExprId) -> Result<Rvalue> {
        let value = self.value(operand)?;
        self.at(expr.span);
        if let Type::CooperativeMatrix(matrix) = self.b.shader.types[expr.ty] {
            return Ok(self.b.matrix_result(Op::cmat_negate, matrix, MatrixOp::default(), &[value.leaf()]).into());
        }
        let op = match expr.kind {
            ExprKind::Not(_) => Op::inot,
            _ if self.scalar(operand).is_float() => Op::fneg,
            _ => Op::ineg,
        };
        Ok(value.map(|leaf| self.b.alu(op, &[leaf])))
    }

    /// Walks down the left operands in a loop, so that a sum of thousands of terms takes no stack.
    #[inline(never)]
    fn binary_chain(&mut self, mut id: ExprId) -> Result<Rvalue> {
        let mut chain = SmallVec::<[_; 8]>::new();
        while let ExprKind::Binary(op, left, right) = self.tree.exprs[id].kind {
            chain.push((id, op, right));
            id = left;
        }
        let mut left = self.value(id)?;
        for &(whole, op, right) in chain.iter().rev() {
            let span = self.tree.exprs[whole].span;
            left = if matches!(op, BinaryOp::And | BinaryOp::Or) && !self.is_eager(right) {
                self.at(span);
                self.short_circuit(op, left.leaf(), right)?
            } else {
                let right = self.value(right)?;
                self.at(span);
                arithmetic::binary(&mut self.b, op, self.tree.exprs[id].ty, &left, &right)
            };
            id = whole;
        }
        Ok(left)
    }

    /// Whether an expression may be evaluated even where the source would skip it.
    pub(super) fn is_eager(&self, id: ExprId) -> bool {
        let flags = self.tree.exprs[id].flags;
        flags.contains(ExprFlags::CONSTANT) || (flags.contains(ExprFlags::EAGER) && !self.b.shader.keeps_values())
    }

    /// `&&` or `||`, with the right side in a branch.
    #[inline(never)]
    fn short_circuit(&mut self, op: BinaryOp, left: Value, right: ExprId) -> Result<Rvalue> {
        let undecided = if op == BinaryOp::And { left } else { self.b.inot(left) };
        match self.b.function().scalar_constant(undecided) {
            Some(0) => return Ok(left.into()),
            Some(_) => return self.value(right),
            None => {}
        }
        let result = temporary(&mut self.b, if op == BinaryOp::And { "and" } else { "or" }, TypeId::BOOL);
        let decided = self.b.bool(op == BinaryOp::Or);
        self.store_variable(result, &decided.into());
        self.begin_if(undecided, Flags::empty())?;
        let right = self.value(right)?;
        self.store_variable(result, &right);
        self.b.end_if();
        self.load_variable(result)
    }

    fn assign(&mut self, expr: &Expr, op: Option<BinaryOp>, target: ExprId, source: ExprId) -> Result<Rvalue> {
        let place = self.place(target)?;
        let source = self.value(source)?;
        self.at(expr.span);
        let Some(op) = op else {
            self.store(place, &source);
            return Ok(source);
        };
        let old = self.read(Operand::Place(place))?;
        let new = arithmetic::binary(&mut self.b, op, expr.ty, &old, &source);
        self.store(place, &new);
        Ok(if matches!(expr.kind, ExprKind::Postfix(..)) { old } else { new })
    }
}
