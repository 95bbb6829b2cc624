//! Expressions. Where WGSL defines a result that the IR leaves open, the operands are made safe first.

use front::math::{Comparison, by_class, compare, convert, linear_product};
use front::rvalue::Rvalue;
use ir::*;
use naga::common::wgsl::TryToWgsl;
use naga::{
    BinaryOperator, DerivativeAxis, DerivativeControl, Expression, Handle, RelationalFunction, TypeInner, UnaryOperator,
};

use super::translator::{Expr, Result, Translator};
use super::types::{literal, scalar};

impl Translator<'_> {
    /// Computes an expression at the point that naga gives for it.
    pub fn compute(&mut self, expr: Expr) -> Result<()> {
        self.at(self.frame.expressions.get_span(expr));
        let value = self.nested(|this| this.expression(expr))?;
        self.frame.values.insert(expr, value);
        Ok(())
    }

    /// Constants and the addresses of variables are made at each use.
    pub fn value(&mut self, expr: Expr) -> Result<Rvalue> {
        self.frame.values.get(&expr).cloned().map_or_else(|| self.nested(|this| this.expression(expr)), Ok)
    }

    pub fn leaf(&mut self, expr: Expr) -> Result<Value> {
        Ok(self.value(expr)?.leaf())
    }

    fn compose(&mut self, ty: Handle<naga::Type>, components: &[Expr]) -> Result<Rvalue> {
        let parts: Rvalue = components.iter().map(|&component| self.value(component)).collect::<Result<_>>()?;
        if !matches!(self.module.types[ty].inner, TypeInner::Vector { .. }) {
            return Ok(parts);
        }
        let scalars = Vec::from_iter(parts.leaves().into_iter().flat_map(|piece| self.b.channels(piece)));
        Ok(self.b.vec(&scalars).into())
    }

    fn expression(&mut self, expr: Expr) -> Result<Rvalue> {
        let expression = &self.frame.expressions[expr];
        let leaf = match *expression {
            Expression::Literal(value) => literal(&mut self.b, value),
            Expression::Constant(constant) => return self.constant(self.module.constants[constant].init),
            Expression::Override(handle) => self.override_value(handle)?,
            Expression::ZeroValue(ty) => return self.ty(ty).and_then(|ty| self.zero(ty)),
            Expression::Splat { size, value } => self.leaf(value).map(|value| self.b.splat(value, size.into()))?,
            Expression::Compose { ty, ref components } => return self.compose(ty, components),
            Expression::FunctionArgument(position) => return Ok(self.frame.arguments[position as usize].clone()),
            Expression::LocalVariable(local) => self.b.deref_var(self.frame.locals[local.index()]),
            Expression::GlobalVariable(global) => self.global_pointer(global),
            Expression::Load { pointer } => return self.read(pointer),
            Expression::Access { base, index } => return self.leaf(index).and_then(|index| self.access(base, index)),
            Expression::AccessIndex { base, index } => {
                let index = self.b.word(index);
                return self.access(base, index);
            }
            Expression::Swizzle { size, vector, pattern } => {
                let vector = self.leaf(vector)?;
                self.b.swizzle(vector, &pattern.map(|pick| pick as u8)[..size as usize])
            }
            Expression::Unary { op, expr } => {
                let negation = by_class(self.scalar_of(expr), [Op::fneg, Op::ineg, Op::ineg]);
                let op = if op == UnaryOperator::Negate { negation } else { Op::inot };
                return Ok(self.value(expr)?.map(|leaf| self.b.alu(op, &[leaf])));
            }
            Expression::Binary { op, left, right } => return self.binary(op, left, right),
            Expression::Select { condition, accept, reject } => {
                let operands = [self.leaf(condition)?, self.leaf(accept)?, self.leaf(reject)?];
                self.b.alu(Op::bcsel, &operands)
            }
            Expression::Derivative { axis, ctrl, expr } => {
                self.leaf(expr).map(|x| derivative(&mut self.b, axis, ctrl, x))?
            }
            Expression::Relational { fun: fun @ (RelationalFunction::All | RelationalFunction::Any), argument } => {
                let vector = self.leaf(argument)?;
                self.b.fold_channels(if fun == RelationalFunction::All { Op::iand } else { Op::ior }, vector)
            }
            Expression::Math { fun, arg, arg1, arg2, arg3 } => {
                let args = [Some(arg), arg1, arg2, arg3].into_iter().flatten().map(|arg| self.value(arg));
                let args = args.collect::<Result<Vec<_>>>()?;
                let first = self.inner(arg);
                let name = fun.try_to_wgsl().unwrap_or("this function");
                let result = super::builtins::call(&mut self.b, fun, first, &args);
                return result.map_or_else(|| self.unsupported(&format!("`{name}` of this type")), Ok);
            }
            Expression::As { expr, target } => {
                let from = self.inner(expr).scalar().unwrap_or(target);
                return Ok(self.value(expr)?.map(|leaf| saturating_convert(&mut self.b, leaf, from, target)));
            }
            Expression::Bitcast { expr, ty } => {
                let bits = 8 * self.module.types[ty].inner.scalar_width().unwrap_or(4);
                self.leaf(expr).map(|value| reinterpret(&mut self.b, value, bits))?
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

    fn global_pointer(&mut self, global: Handle<naga::GlobalVariable>) -> Value {
        let (variable, is_wrapped) = self.globals[&global];
        let deref = self.b.deref_var(variable);
        if is_wrapped { self.b.deref_struct(deref, 0) } else { deref }
    }

    fn access(&mut self, base: Expr, index: Value) -> Result<Rvalue> {
        let whole = self.value(base)?;
        let index = self.b.u2u(index, 32);
        let index = self.clamp_index(base, &whole, index);
        let known = self.b.function().scalar_constant(index).map(|index| index as usize);
        if self.inner(base).pointer_space().is_some() {
            let ty = self.b.shader.pointee(whole.leaf()).ty;
            return Ok(match (self.b.shader.types[ty], known) {
                (Type::Struct(_), Some(member)) => self.b.deref_struct(whole.leaf(), self.members[&ty][member]).into(),
                (Type::Vector(..), _) => Rvalue::from_iter([whole.leaf(), index]),
                _ => self.b.deref_array(whole.leaf(), index).into(),
            });
        }
        match (&whole, known) {
            (&Rvalue::Leaf(vector), _) => Ok(self.b.dynamic_channel(vector, index).into()),
            (_, Some(index)) => Ok(whole.parts()[index].clone()),
            _ => self.type_of(base).and_then(|ty| self.pick(&whole, ty, index)),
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
        Ok(match (&left, &right) {
            (_, &Rvalue::Leaf(y)) => left.map(|x| operate(b, op, scalar, x, y)),
            (&Rvalue::Leaf(x), _) => right.map(|y| operate(b, op, scalar, x, y)),
            _ => left.leaves().into_iter().zip(right.leaves()).map(|(x, y)| operate(b, op, scalar, x, y)).collect(),
        })
    }
}

fn operate(b: &mut Builder, op: BinaryOperator, scalar: Scalar, x: Value, mut y: Value) -> Value {
    use {BinaryOperator::*, Op::*};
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
        Add => [fadd, iadd, iadd],
        Subtract => [fsub, isub, isub],
        Multiply => [fmul, imul, imul],
        Divide => [fdiv, idiv, udiv],
        Modulo => [irem, irem, umod],
        And | LogicalAnd => [iand; 3],
        InclusiveOr | LogicalOr => [ior; 3],
        ExclusiveOr => [ixor; 3],
        ShiftLeft => [ishl; 3],
        ShiftRight => [ishr, ishr, ushr],
    };
    b.alu(by_class(scalar, ops), &[x, y])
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

fn reinterpret(b: &mut Builder, value: Value, bits: u8) -> Value {
    let from = b.shape(value).bits;
    let parts = b.channels(value);
    let parts: Vec<_> = match from.cmp(&bits) {
        std::cmp::Ordering::Equal => return value,
        std::cmp::Ordering::Less => Vec::from_iter(parts.chunks(usize::from(bits / from)).map(|chunk| {
            let chunk = b.vec(chunk);
            b.pack(chunk)
        })),
        std::cmp::Ordering::Greater => Vec::from_iter(parts.into_iter().flat_map(|part| {
            let pieces = b.unpack(part, bits);
            b.channels(pieces)
        })),
    };
    b.vec(&parts)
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
