//! Expressions. Where WGSL defines a result that the IR leaves open, the operands are made safe first.

use front::class;
use front::math::{Comparison, compare, convert, linear_product};
use front::rvalue::Rvalue;
use ir::*;
use naga::common::wgsl::TryToWgsl;
use naga::{
    BinaryOperator, DerivativeAxis, DerivativeControl, Expression, Handle, RelationalFunction, TypeInner, UnaryOperator,
};

use super::memory::Pointer;
use super::types::{literal, scalar};
use super::{Expr, Global, Result, Translator};

impl Translator<'_> {
    /// Computes an expression at the point that naga gives for it.
    pub(super) fn compute(&mut self, expr: Expr) -> Result<()> {
        self.at(self.scope.expressions.get_span(expr));
        let value = self.nested(|this| this.expression(expr))?;
        self.name_value(expr, &value);
        self.scope.values.insert(expr, value);
        Ok(())
    }

    /// Constants and the addresses of variables are made at each use.
    pub(super) fn value(&mut self, expr: Expr) -> Result<Rvalue> {
        match self.scope.values.get(&expr) {
            Some(computed) => Ok(computed.clone()),
            None => self.nested(|this| this.expression(expr)),
        }
    }

    pub(super) fn leaf(&mut self, expr: Expr) -> Result<Value> {
        Ok(self.value(expr)?.leaf())
    }

    fn compose(&mut self, ty: Handle<naga::Type>, components: &[Expr]) -> Result<Rvalue> {
        let parts: Rvalue = components.iter().map(|&component| self.value(component)).collect::<Result<_>>()?;
        if !matches!(self.module.types[ty].inner, TypeInner::Vector { .. }) {
            return Ok(parts);
        }
        let mut scalars = Vec::new();
        for piece in parts.leaves() {
            scalars.extend(self.b.channels(piece));
        }
        Ok(self.b.vec(&scalars).into())
    }

    fn expression(&mut self, expr: Expr) -> Result<Rvalue> {
        let expression = &self.scope.expressions[expr];
        let leaf = match *expression {
            Expression::Literal(value) => literal(&mut self.b, value),
            Expression::Constant(constant) => return self.constant(self.module.constants[constant].init),
            Expression::Override(handle) => self.override_value(handle)?,
            Expression::ZeroValue(ty) => {
                let ty = self.ty(ty)?;
                return self.zero(ty);
            }
            Expression::Splat { size, value } => {
                let scalar = self.leaf(value)?;
                self.b.splat(scalar, size.into())
            }
            Expression::Compose { ty, ref components } => return self.compose(ty, components),
            Expression::FunctionArgument(position) => return Ok(self.scope.arguments[position as usize].clone()),
            Expression::LocalVariable(local) => self.b.deref_var(self.scope.locals[local.index()]),
            Expression::GlobalVariable(global) => self.global_pointer(global),
            Expression::Load { pointer } => return self.read(pointer),
            Expression::Access { base, index } => {
                let index = self.leaf(index)?;
                return self.access(base, index);
            }
            Expression::AccessIndex { base, index } => {
                let index = self.b.word(index);
                return self.access(base, index);
            }
            Expression::Swizzle { size, vector, pattern } => {
                let vector = self.leaf(vector)?;
                self.b.swizzle(vector, &pattern.map(|pick| pick as u8)[..size as usize])
            }
            Expression::Unary { op, expr } => {
                let negation = class::NEGATE.pick(self.scalar_of(expr));
                let op = if op == UnaryOperator::Negate { negation } else { Op::inot };
                return Ok(self.value(expr)?.map(|leaf| self.b.alu(op, &[leaf])));
            }
            Expression::Binary { op, left, right } => return self.binary(op, left, right),
            Expression::Select { condition, accept, reject } => {
                let operands = [self.leaf(condition)?, self.leaf(accept)?, self.leaf(reject)?];
                self.b.alu(Op::bcsel, &operands)
            }
            Expression::Derivative { axis, ctrl, expr } => {
                let operand = self.leaf(expr)?;
                derivative(&mut self.b, axis, ctrl, operand)
            }
            Expression::Relational { fun: fun @ (RelationalFunction::All | RelationalFunction::Any), argument } => {
                let vector = self.leaf(argument)?;
                self.b.fold_channels(if fun == RelationalFunction::All { Op::iand } else { Op::ior }, vector)
            }
            Expression::Math { fun, arg, arg1, arg2, arg3 } => return self.math(fun, arg, [arg1, arg2, arg3]),
            Expression::As { expr, target } => {
                let from = self.inner(expr).scalar().unwrap_or(target);
                return Ok(self.value(expr)?.map(|leaf| saturating_convert(&mut self.b, leaf, from, target)));
            }
            Expression::Bitcast { expr, ty } => {
                let bits = 8 * self.module.types[ty].inner.scalar_width().unwrap_or(4);
                let operand = self.leaf(expr)?;
                reinterpret(&mut self.b, operand, bits)
            }
            Expression::ArrayLength(array) => {
                let array = self.leaf(array)?;
                self.b.emit(Op::deref_buffer_array_length, Shape::WORD, Imm::None, &[array])
            }
            Expression::ImageSample { .. } | Expression::ImageLoad { .. } | Expression::ImageQuery { .. } => {
                self.image(expression)?
            }
            _ => return self.unsupported("this expression"),
        };
        Ok(leaf.into())
    }

    fn math(&mut self, function: naga::MathFunction, first: Expr, others: [Option<Expr>; 3]) -> Result<Rvalue> {
        let mut arguments = vec![self.value(first)?];
        for other in others.into_iter().flatten() {
            arguments.push(self.value(other)?);
        }
        let first_type = self.inner(first);
        match super::builtins::call(&mut self.b, function, first_type, &arguments) {
            Some(result) => Ok(result),
            None => self.unsupported(&format!("`{}` of this type", function.try_to_wgsl().unwrap_or("this function"))),
        }
    }

    fn global_pointer(&mut self, global: Handle<naga::GlobalVariable>) -> Value {
        let Global { variable, is_wrapped } = self.globals[&global];
        let deref = self.b.deref_var(variable);
        if is_wrapped { self.b.deref_struct(deref, 0) } else { deref }
    }

    /// A member, element or component of a value, or a pointer to that of what a pointer points at.
    fn access(&mut self, base: Expr, index: Value) -> Result<Rvalue> {
        let whole = self.value(base)?;
        let index = self.b.u2u(index, 32);
        let index = self.clamp_index(base, &whole, index);
        let known = self.b.function().scalar_constant(index).map(|index| index as usize);
        if self.inner(base).pointer_space().is_some() {
            let ty = self.b.shader.pointee(whole.leaf()).ty;
            return Ok(match (self.b.shader.types[ty], known) {
                (Type::Struct(_), Some(member)) => self.b.deref_struct(whole.leaf(), self.members[&ty][member]).into(),
                (Type::Vector(..), _) => Pointer::component(whole.leaf(), index),
                _ => self.b.deref_array(whole.leaf(), index).into(),
            });
        }
        match (&whole, known) {
            (&Rvalue::Leaf(vector), _) => Ok(self.b.dynamic_channel(vector, index).into()),
            (_, Some(index)) => Ok(whole.parts()[index].clone()),
            _ => {
                let ty = self.type_of(base)?;
                self.pick(&whole, ty, index)
            }
        }
    }

    fn binary(&mut self, op: BinaryOperator, left: Expr, right: Expr) -> Result<Rvalue> {
        let scalar = self.scalar_of(left);
        let left = self.value(left)?;
        let right = self.value(right)?;
        let b = &mut self.b;
        if op == BinaryOperator::Multiply
            && let Some(product) = linear_product(b, &left, &right)
        {
            return Ok(product);
        }
        Ok(left.zip_with(&right, |x, y| operate(b, op, scalar, x, y)))
    }
}

fn operate(b: &mut Builder, op: BinaryOperator, scalar: Scalar, x: Value, mut y: Value) -> Value {
    use BinaryOperator::*;
    if matches!(op, Divide | Modulo) && scalar.is_integer() {
        y = safe_divisor(b, scalar, x, y);
    }
    let ops = match op {
        Equal => return compare(b, Comparison::Equal, scalar, x, y),
        NotEqual => return compare(b, Comparison::NotEqual, scalar, x, y),
        Less => return compare(b, Comparison::Less, scalar, x, y),
        LessEqual => return compare(b, Comparison::LessEqual, scalar, x, y),
        Greater => return compare(b, Comparison::Greater, scalar, x, y),
        GreaterEqual => return compare(b, Comparison::GreaterEqual, scalar, x, y),
        Modulo if scalar.is_float() => return expr!(b, (fsub x (fmul y (ftrunc (fdiv x y))))),
        Add => class::ADD,
        Subtract => class::SUB,
        Multiply => class::MUL,
        Divide => class::DIV,
        Modulo => class::REM,
        And | LogicalAnd => class::AND,
        InclusiveOr | LogicalOr => class::OR,
        ExclusiveOr => class::XOR,
        ShiftLeft => class::SHIFT_LEFT,
        ShiftRight => class::SHIFT_RIGHT,
    };
    b.alu(ops.pick(scalar), &[x, y])
}

/// A quotient that does not exist or fit is the dividend, and its remainder is zero: as if the divisor were 1.
fn safe_divisor(b: &mut Builder, scalar: Scalar, x: Value, y: Value) -> Value {
    let mut is_unsafe = expr!(b, (ieq y 0));
    if scalar.is_signed() {
        is_unsafe = expr!(b, (ior is_unsafe (iand (ieq y {-1}) (ieq x {-1i64 << (scalar.bits() - 1)}))));
    }
    expr!(b, (bcsel is_unsafe 1 y))
}

/// A float that is out of an integer's range gives the nearest value that both types have.
fn saturating_convert(b: &mut Builder, mut value: Value, from: naga::Scalar, to: naga::Scalar) -> Value {
    if scalar(from).is_float() && scalar(to).is_integer() {
        let (least, most) = naga::proc::min_max_float_representable_by(from, to);
        value = expr!(b, (fmin (fmax value {literal(b, least)}) {literal(b, most)}));
    }
    convert(b, value, scalar(from), scalar(to))
}

/// `bitcast`: the same bits, as components of another width.
fn reinterpret(b: &mut Builder, value: Value, bits: u8) -> Value {
    let from = b.shape(value).bits;
    let parts = b.channels(value);
    if from == bits {
        return value;
    }
    let mut components = Vec::new();
    if from < bits {
        for chunk in parts.chunks(usize::from(bits / from)) {
            let chunk = b.vec(chunk);
            components.push(b.pack(chunk));
        }
    } else {
        for part in parts {
            let pieces = b.unpack(part, bits);
            components.extend(b.channels(pieces));
        }
    }
    b.vec(&components)
}

fn derivative(b: &mut Builder, axis: DerivativeAxis, control: DerivativeControl, x: Value) -> Value {
    let [across, down] = match control {
        DerivativeControl::None => [Op::ddx, Op::ddy],
        DerivativeControl::Fine => [Op::ddx_fine, Op::ddy_fine],
        DerivativeControl::Coarse => [Op::ddx_coarse, Op::ddy_coarse],
    };
    let change = |b: &mut Builder, op| b.emit(op, b.shape(x), Imm::None, &[x]);
    match axis {
        DerivativeAxis::X => change(b, across),
        DerivativeAxis::Y => change(b, down),
        DerivativeAxis::Width => expr!(b, (fadd (fabs {change(b, across)}) (fabs {change(b, down)}))),
    }
}
