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

    /// Whether WGSL would check a constant operand when it compiles, and might reject it.
    fn is_suspect(&self, value: Value, position: usize) -> bool {
        use Op::*;
        let op = self.function[value].op;
        let args = self.function.args(value);
        let constant = |arg| {
            self.function.constant(arg).unwrap_or_default().into_iter().take(self.function.shape(arg).components.into())
        };
        let is_last = position + 1 == args.len();
        let are_known = |args: &[Value]| args.iter().all(|&arg| self.is_constant(arg));
        is_last
            && (are_known(args)
                || match op {
                    idiv | irem | udiv | umod => are_known(&args[1..]) && constant(args[1]).any(|divisor| divisor == 0),
                    fdiv | fmod => {
                        are_known(&args[1..])
                            && constant(args[1]).any(|bits| float_value(bits, self.function.shape(value).bits) == 0.0)
                    }
                    ldexp => are_known(&args[1..]) && constant(args[1]).any(|exponent| exponent as i32 > 15),
                    ubitfield_extract | ibitfield_extract | bitfield_insert => {
                        args[position - 1..].iter().flat_map(|&arg| constant(arg)).sum::<u64>() > 32
                    }
                    _ => false,
                })
    }

    fn alu_operands(&mut self, value: Value) -> Result<Vec<Expr>> {
        use Op::*;
        let op = self.function[value].op;
        let args = self.function.args(value);
        let operand = |(position, &arg): (usize, &Value)| {
            let scalar = match (op, position) {
                (ishl | ishr | ushr, 1) | (ubitfield_extract | ibitfield_extract, 1..) | (bitfield_insert, 2..) => {
                    Scalar::U32
                }
                _ => self.typing.operand(value, position),
            };
            let operand = self.value(arg, scalar)?;
            if self.is_suspect(value, position) {
                self.hide(operand, scalar, self.function.shape(arg).components)
            } else {
                Ok(operand)
            }
        };
        args.iter().enumerate().map(operand).collect()
    }

    pub(super) fn alu(&mut self, value: Value) -> Result<Typed> {
        use Op::*;
        let Inst { op, shape, .. } = self.function[value];
        let args = self.alu_operands(value)?;
        let taken = self.typing.operand(value, op.sizing_operand());
        let own = self.typing.scalar(value);
        if let Some(fun) = function(op) {
            return Ok(Typed(self.math(fun, &args), taken));
        }
        // Chromium's `!=` is false for NaN.
        if op == fneu && self.language == Language::Wgsl {
            let expr = self.binary(BinaryOperator::Equal, args[0], args[1]);
            return Ok(Typed(self.emit(Expression::Unary { op: UnaryOperator::LogicalNot, expr }), own));
        }
        if let Some(operator) = operator(op, taken) {
            return Ok(Typed(self.binary(operator, args[0], args[1]), if shape.bits == 1 { own } else { taken }));
        }
        let x = args[0];
        let components = usize::from(shape.components);
        let unary = |this: &mut Self, op| this.emit(Expression::Unary { op, expr: x });
        let result = match op {
            _ if op.is_conversion() => self.emit(Expression::As { expr: x, target: self.scalar(own)? }),
            ineg if taken.is_unsigned() => {
                let zero = self.constant(taken, &[0; 4][..components])?;
                self.binary(BinaryOperator::Subtract, zero, x)
            }
            fneg | ineg => unary(self, UnaryOperator::Negate),
            inot if taken == Scalar::Bool => unary(self, UnaryOperator::LogicalNot),
            inot => unary(self, UnaryOperator::BitwiseNot),
            frcp => {
                let one = self.constant(taken, &[float_bits(1.0, shape.bits); 4][..components])?;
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
                let scalar = self.scalar(taken)?;
                self.module.generate_predeclared_type(naga::PredeclaredType::FrexpResult { size, scalar });
                let both = self.math(MathFunction::Frexp, &args);
                self.component(both, u32::from(op == frexp_exp))
            }
            pack_half_2x16_split => {
                let pair = self.compose(Scalar::F32, args)?;
                self.math(MathFunction::Pack2x16float, &[pair])
            }
            unpack_half_2x16_split_x | unpack_half_2x16_split_y => {
                let pair = self.math(MathFunction::Unpack2x16float, &args);
                self.component(pair, u32::from(op == unpack_half_2x16_split_y))
            }
            _ => return self.refuse_op(value),
        };
        Ok(Typed(result, own))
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
            let from = self.values[args[0]].map_or(self.typing.operand(value, 0), |Typed(_, scalar)| scalar);
            let expr = self.value(args[0], from)?;
            let ty = self.vector_type(own, shape.components)?;
            return Ok(Typed(self.emit(Expression::Bitcast { expr, ty }), own));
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
        Ok(Typed(result, own))
    }

    /// Those of half floats are taken at 32 bits.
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
        Ok(Typed(convert(self, change, naga::Scalar::F16), own))
    }
}
