//! Arithmetic, vectors and derivatives.

use ir::*;
use naga::{
    BinaryOperator, DerivativeAxis, DerivativeControl, Expression, MathFunction, SwizzleComponent, UnaryOperator,
};

use super::types::vector_size;
use super::{Expr, Language, Result, Typed, Writer};

fn operator(op: Op, operands: Scalar) -> Option<BinaryOperator> {
    use {BinaryOperator::*, Op::*};
    Some(match op {
        fadd | iadd => Add,
        fsub | isub => Subtract,
        fmul | imul => Multiply,
        fdiv | idiv | udiv => Divide,
        irem | umod => Modulo,
        flt | ilt | ult => Less,
        fge | ige | uge => GreaterEqual,
        feq | ieq => Equal,
        fneu | ine => NotEqual,
        ixor if operands == Scalar::Bool => NotEqual,
        ixor => ExclusiveOr,
        iand => And,
        ior => InclusiveOr,
        ishl => ShiftLeft,
        ishr | ushr => ShiftRight,
        _ => return None,
    })
}

fn function(op: Op) -> Option<MathFunction> {
    use {MathFunction::*, Op::*};
    Some(match op {
        fabs | iabs => Abs,
        fsat => Saturate,
        fsign | isign => Sign,
        ffloor => Floor,
        fceil => Ceil,
        ftrunc => Trunc,
        fround_even => Round,
        ffract => Fract,
        fsqrt => Sqrt,
        frsq => InverseSqrt,
        fexp2 => Exp2,
        flog2 => Log2,
        fsin => Sin,
        fcos => Cos,
        fpow => Pow,
        fmin | imin | umin => Min,
        fmax | imax | umax => Max,
        ffma => Fma,
        flrp => Mix,
        ldexp => Ldexp,
        bit_count => CountOneBits,
        bitfield_reverse => ReverseBits,
        find_lsb => FirstTrailingBit,
        ufind_msb | ifind_msb => FirstLeadingBit,
        ubitfield_extract | ibitfield_extract => ExtractBits,
        bitfield_insert => InsertBits,
        _ => return None,
    })
}

impl Writer<'_> {
    pub(super) fn binary(&mut self, op: BinaryOperator, left: Expr, right: Expr) -> Expr {
        self.emit(Expression::Binary { op, left, right })
    }

    pub(super) fn math(&mut self, fun: MathFunction, args: &[Expr]) -> Expr {
        let [arg1, arg2, arg3] = [1, 2, 3].map(|position| args.get(position).copied());
        self.emit(Expression::Math { fun, arg: args[0], arg1, arg2, arg3 })
    }

    /// Whether WGSL would check the last operand when it compiles, because it is constant, and might reject it.
    fn may_be_rejected(&self, value: Value) -> bool {
        use Op::*;
        let Inst { op, shape, .. } = self.function[value];
        let args = self.function.args(value);
        if args.iter().all(|&arg| self.is_constant(arg)) {
            return true;
        }
        let components = |arg| {
            let count = self.function.shape(arg).components.into();
            self.function.constant(arg).unwrap_or_default().into_iter().take(count)
        };
        let last = args[args.len() - 1];
        let last_has = |test: &dyn Fn(u64) -> bool| self.is_constant(last) && components(last).any(test);
        match op {
            idiv | irem | udiv | umod => last_has(&|divisor| divisor == 0),
            fdiv | fmod => last_has(&|divisor| float_value(divisor, shape.bits) == 0.0),
            ldexp => last_has(&|exponent| exponent as i32 > 15),
            ubitfield_extract | ibitfield_extract | bitfield_insert => {
                let offset = args[args.len() - 2];
                components(offset).chain(components(last)).sum::<u64>() > 32
            }
            _ => false,
        }
    }

    fn alu_operands(&mut self, value: Value) -> Result<Vec<Expr>> {
        use Op::*;
        let op = self.function[value].op;
        let args = self.function.args(value);
        let mut operands = Vec::with_capacity(args.len());
        for (position, &arg) in args.iter().enumerate() {
            let scalar = match (op, position) {
                (ishl | ishr | ushr, 1) | (ubitfield_extract | ibitfield_extract, 1..) | (bitfield_insert, 2..) => {
                    Scalar::U32
                }
                _ => self.typing.operand(value, position),
            };
            let mut operand = self.value(arg, scalar)?;
            if position + 1 == args.len() && self.may_be_rejected(value) {
                operand = self.hide(operand, scalar, self.function.shape(arg).components)?;
            }
            operands.push(operand);
        }
        Ok(operands)
    }

    pub(super) fn alu(&mut self, value: Value) -> Result<Typed> {
        use Op::*;
        let Inst { op, shape, .. } = self.function[value];
        let args = self.alu_operands(value)?;
        let operand_type = self.typing.operand(value, op.sizing_operand());
        let own = self.typing.scalar(value);
        if let Some(fun) = function(op) {
            return Ok(Typed::new(self.math(fun, &args), operand_type));
        }
        // Chromium's `!=` is false for NaN.
        if op == fneu && self.language == Language::Wgsl {
            let expr = self.binary(BinaryOperator::Equal, args[0], args[1]);
            return Ok(Typed::new(self.emit(Expression::Unary { op: UnaryOperator::LogicalNot, expr }), own));
        }
        if let Some(operator) = operator(op, operand_type) {
            let result = self.binary(operator, args[0], args[1]);
            return Ok(Typed::new(result, if shape.bits == 1 { own } else { operand_type }));
        }
        let x = args[0];
        let components = usize::from(shape.components);
        let unary = |this: &mut Self, op| this.emit(Expression::Unary { op, expr: x });
        let result = match op {
            _ if op.is_conversion() => self.emit(Expression::As { expr: x, target: self.scalar(own)? }),
            ineg if operand_type.is_unsigned() => {
                let zero = self.constant(operand_type, &[0; 4][..components])?;
                self.binary(BinaryOperator::Subtract, zero, x)
            }
            fneg | ineg => unary(self, UnaryOperator::Negate),
            inot if operand_type == Scalar::Bool => unary(self, UnaryOperator::LogicalNot),
            inot => unary(self, UnaryOperator::BitwiseNot),
            frcp => {
                let one = self.constant(operand_type, &[float_bits(1.0, shape.bits); 4][..components])?;
                self.binary(BinaryOperator::Divide, one, x)
            }
            fmod => {
                let quotient = self.binary(BinaryOperator::Divide, x, args[1]);
                let whole = self.math(MathFunction::Floor, &[quotient]);
                let multiple = self.binary(BinaryOperator::Multiply, args[1], whole);
                self.binary(BinaryOperator::Subtract, x, multiple)
            }
            bcsel => self.emit(Expression::Select { condition: x, accept: args[1], reject: args[2] }),
            frexp_sig | frexp_exp => {
                let size = (shape.components > 1).then(|| vector_size(shape.components));
                let scalar = self.scalar(operand_type)?;
                self.module.generate_predeclared_type(naga::PredeclaredType::FrexpResult { size, scalar });
                let both = self.math(MathFunction::Frexp, &args);
                self.component(both, if op == frexp_sig { 0 } else { 1 })
            }
            pack_half_2x16_split => {
                let pair = self.compose(Scalar::F32, args)?;
                self.math(MathFunction::Pack2x16float, &[pair])
            }
            unpack_half_2x16_split_x | unpack_half_2x16_split_y => {
                let pair = self.math(MathFunction::Unpack2x16float, &args);
                self.component(pair, if op == unpack_half_2x16_split_x { 0 } else { 1 })
            }
            _ => return self.refuse_op(value),
        };
        Ok(Typed::new(result, own))
    }

    pub(super) fn swizzle(&mut self, vector: Expr, picks: &[u8]) -> Expr {
        if let [only] = *picks {
            return self.component(vector, only.into());
        }
        let pattern = std::array::from_fn(|index| SwizzleComponent::from_index(picks[index % picks.len()].into()));
        self.emit(Expression::Swizzle { size: vector_size(picks.len() as u8), vector, pattern })
    }

    pub(super) fn vector_op(&mut self, value: Value) -> Result<Typed> {
        let Inst { op, shape, imm, .. } = self.function[value];
        let args = self.function.args(value);
        let own = self.typing.scalar(value);
        if matches!(op, Op::pack | Op::unpack) {
            let from = self.values[args[0]].map_or(self.typing.operand(value, 0), |computed| computed.scalar);
            let expr = self.value(args[0], from)?;
            let ty = self.vector_type(own, shape.components)?;
            return Ok(Typed::new(self.emit(Expression::Bitcast { expr, ty }), own));
        }
        let operands = (0..args.len()).map(|position| self.operand(value, position)).collect::<Result<Vec<_>>>()?;
        let result = match imm {
            Imm::Swizzle(_) if self.function.shape(args[0]).components == 1 => {
                self.compose(own, operands.repeat(shape.components.into()))?
            }
            Imm::Swizzle(picks) => self.swizzle(operands[0], &picks[..shape.components.into()]),
            _ if op == Op::vec => self.compose(own, operands)?,
            _ if self.function.shape(args[0]).components == 1 => {
                self.binary(BinaryOperator::Multiply, operands[0], operands[1])
            }
            _ => self.math(MathFunction::Dot, &operands),
        };
        Ok(Typed::new(result, own))
    }

    /// Those of half floats are operand_type at 32 bits.
    pub(super) fn derivative(&mut self, value: Value) -> Result<Typed> {
        use Op::*;
        let op = self.function[value].op;
        let own = self.typing.scalar(value);
        let axis = if matches!(op, ddx | ddx_fine | ddx_coarse) { DerivativeAxis::X } else { DerivativeAxis::Y };
        let ctrl = match op {
            ddx_fine | ddy_fine => DerivativeControl::Fine,
            ddx_coarse | ddy_coarse => DerivativeControl::Coarse,
            _ => DerivativeControl::None,
        };
        if self.shader.stage != Stage::Fragment {
            return self.refuse("derivatives outside fragment shaders");
        }
        let convert = |this: &mut Self, expr, target| {
            if own == Scalar::F32 { expr } else { this.emit(Expression::As { expr, target }) }
        };
        let operand = self.operand(value, 0)?;
        let expr = convert(self, operand, naga::Scalar::F32);
        let change = self.emit(Expression::Derivative { axis, ctrl, expr });
        Ok(Typed::new(convert(self, change, naga::Scalar::F16), own))
    }
}
