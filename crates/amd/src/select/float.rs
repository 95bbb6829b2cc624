//! Floating-point arithmetic and conversions, with negation, magnitude, scaling and clamping as modifiers.

use arrayvec::ArrayVec;
use ir::{Flags, Op, Value, float_value};

use super::emit::{Input, Words};
use super::{InstPlace, Selector};
use crate::isa::Opcode::{self, *};
use crate::isa::{Format, Omod, Type};
use crate::mir::{Inst, Operand};

/// A value, and what is done to its sign: first `abs`, and then `neg`.
#[derive(Clone, Copy)]
pub struct Signed {
    pub value: Value,
    pub neg: bool,
    pub abs: bool,
}

/// Picks among forms for 16, 32 and 64 bits.
pub fn by_width<T: Copy>(bits: u8, forms: &[T]) -> Option<T> {
    let index = match bits {
        16 => 0,
        32 => 1,
        64 => 2,
        _ => return None,
    };
    forms.get(index).copied()
}

fn opcodes(op: Op) -> &'static [Opcode] {
    match op {
        Op::ffloor => &[v_floor_f16, v_floor_f32, v_floor_f64],
        Op::fceil => &[v_ceil_f16, v_ceil_f32, v_ceil_f64],
        Op::ftrunc => &[v_trunc_f16, v_trunc_f32, v_trunc_f64],
        Op::fround_even => &[v_rndne_f16, v_rndne_f32, v_rndne_f64],
        Op::ffract => &[v_fract_f16, v_fract_f32, v_fract_f64],
        Op::frcp => &[v_rcp_f16, v_rcp_f32, v_rcp_f64],
        Op::fsqrt => &[v_sqrt_f16, v_sqrt_f32, v_sqrt_f64],
        Op::frsq => &[v_rsq_f16, v_rsq_f32, v_rsq_f64],
        Op::fexp2 => &[v_exp_f16, v_exp_f32],
        Op::flog2 => &[v_log_f16, v_log_f32],
        Op::fmul => &[v_mul_f16, v_mul_f32, v_mul_f64],
        Op::fmin => &[v_min_f16, v_min_f32, v_min_f64],
        Op::fmax => &[v_max_f16, v_max_f32, v_max_f64],
        Op::ffma => &[v_fma_f16, v_fma_f32, v_fma_f64],
        Op::ldexp => &[v_ldexp_f16, v_ldexp_f32, v_ldexp_f64],
        Op::frexp_sig => &[v_frexp_mant_f16, v_frexp_mant_f32, v_frexp_mant_f64],
        Op::frexp_exp => &[v_frexp_exp_i16_f16, v_frexp_exp_i32_f32, v_frexp_exp_i32_f64],
        Op::f2i => &[v_cvt_i16_f16, v_cvt_i32_f32, v_cvt_i32_f64],
        Op::f2u => &[v_cvt_u16_f16, v_cvt_u32_f32, v_cvt_u32_f64],
        _ => &[],
    }
}

impl Selector<'_> {
    pub fn float(&mut self, value: Value) -> Option<Operand> {
        let op = self.op(value);
        let args = self.args(value);
        let bits = self.bits(args[0]);
        let result_bits = self.bits(value);
        let (opcode, args) = match op {
            Op::fneg | Op::fabs => return Some(self.change_sign(value)),
            Op::fsat => return self.saturate(args[0]),
            Op::fmul if let Some(scaled) = self.scale(value) => return Some(scaled),
            Op::fmul | Op::fadd | Op::ffma if let Some(mixed) = self.mixed(value, value) => return Some(mixed),
            Op::fadd | Op::fsub => return self.add(value),
            Op::fmin | Op::fmax if let Some((opcode, operands)) = self.three_way(value) => {
                return Some(self.float_instruction(value, opcode, &operands));
            }
            Op::f2f if bits == result_bits => return Some(self.get(args[0])),
            Op::f2f if let Some(converted) = self.convert_by_mixing(value) => return Some(converted),
            Op::f2f | Op::i2f | Op::u2f => return self.convert(value),
            Op::pack_half_2x16_split => {
                let low = self.valu(v_cvt_f16_f32, [self.signed_input(args[0])]);
                let high = self.valu(v_cvt_f16_f32, [self.signed_input(args[1])]);
                return Some(self.valu(v_pack_b32_f16, [low, high]));
            }
            Op::unpack_half_2x16_split_x => return Some(self.valu(v_cvt_f32_f16, [self.get(args[0])])),
            Op::unpack_half_2x16_split_y => return Some(self.widen_high_half(value, args[0])),
            Op::f2i
                if bits == 32
                    && let Some(inner) = self.absorb(args[0], Op::ffloor) =>
            {
                (v_cvt_floor_i32_f32, inner)
            }
            _ => (by_width(bits, opcodes(op))?, args),
        };
        Some(self.float_instruction(value, opcode, args))
    }

    pub fn float_instruction(&mut self, value: Value, opcode: Opcode, args: &[Value]) -> Operand {
        let inputs: ArrayVec<Input, 3> =
            args.iter().enumerate().map(|(index, &arg)| self.input(opcode, index, arg)).collect();
        self.produce(value, opcode, &inputs)
    }

    /// Emits the instruction that makes `value`, and remembers it for a later output modifier.
    pub fn produce(&mut self, value: Value, opcode: Opcode, inputs: &[Input]) -> Operand {
        let result = self.valu(opcode, inputs.iter().copied());
        if matches!(opcode.info().defs[0], Type::F16 | Type::PkF16 | Type::F32 | Type::F64) {
            let index = self.code.blocks[self.block].insts.len() as u32 - 1;
            self.producers[value] = Some(InstPlace { block: self.block, index });
        }
        result
    }

    /// The instruction that made a value, if nothing else would see a change to its result.
    pub fn sole_producer(&mut self, value: Value) -> Option<&mut Inst> {
        let InstPlace { block, index } = self.producers[value]?;
        (self.facts[value].uses == 1).then(|| &mut self.code.blocks[block].insts[index as usize])
    }

    pub fn input(&self, opcode: Opcode, index: usize, value: Value) -> Input {
        let takes_signs = opcode.takes_sign_modifiers(index) && opcode.format() != Format::Vinterp;
        if takes_signs { self.float_input(value) } else { self.get(value).into() }
    }

    /// Looks through `fneg` and `fabs`, and reads a half float where it is in its word, if any instruction can.
    fn float_input(&self, value: Value) -> Input {
        let Signed { value, neg, abs } = self.signed(value);
        if self.bits(value) != 16 {
            return Input { neg, abs, ..self.get(value).into() };
        }
        let half = self.half(value);
        let is_nameable = self.isa.names_halves && self.is_vector(half.operand);
        Input { neg, abs, ..if is_nameable { half } else { self.get(value).into() } }
    }

    /// Looks through `fneg` and `fabs`.
    pub fn signed_input(&self, value: Value) -> Input {
        let Signed { value, neg, abs } = self.signed(value);
        Input { neg, abs, ..self.get(value).into() }
    }

    pub fn signed(&self, mut value: Value) -> Signed {
        let mut neg = false;
        let mut abs = false;
        loop {
            match self.op(value) {
                // Inside an `fabs` the sign no longer matters.
                Op::fneg if abs => {}
                Op::fneg => neg = !neg,
                Op::fabs => abs = true,
                _ => break,
            }
            value = self.function.first_arg(value);
        }
        Signed { value, neg, abs }
    }

    /// An `fneg` or `fabs` in its own right, as a bit operation on the word that has the sign.
    fn change_sign(&mut self, value: Value) -> Operand {
        let Input { operand, neg, abs, .. } = self.signed_input(value);
        let bits = self.bits(value);
        let sign = 1u32 << ((bits - 1) % 32);
        let (scalar, vector, mask) = match (neg, abs) {
            (false, false) => return operand,
            (true, false) => (s_xor_b32, v_xor_b32, sign),
            (false, true) => (s_and_b32, v_and_b32, !sign),
            (true, true) => (s_or_b32, v_or_b32, sign),
        };
        let mut words: Words = (0..self.dwords(value)).map(|index| operand.word(index)).collect();
        let high = words.last_mut().expect("a word");
        *high = self.either(value, scalar, vector, &[mask.into(), *high]);
        self.collect(self.file(value), &words)
    }

    fn saturate(&mut self, value: Value) -> Option<Operand> {
        if let Some(producer) = self.sole_producer(value) {
            producer.modifiers.clamp = true;
            return Some(self.get(value));
        }
        let result = self.valu(by_width(self.bits(value), opcodes(Op::fmax))?, [self.float_input(value); 2]);
        self.last().modifiers.clamp = true;
        Some(result)
    }

    /// Doubling, quadrupling or halving as an output modifier, which works where denormals are flushed and loses the
    /// sign of a zero.
    fn scale(&mut self, value: Value) -> Option<Operand> {
        if self.bits(value) != 32 || self.function[value].flags.intersects(Flags::EXACT) {
            return None;
        }
        let &[a, b] = self.args(value) else { return None };
        let (factor, other) = match self.function.scalar_constant(a) {
            Some(factor) => (factor, b),
            None => (self.function.scalar_constant(b)?, a),
        };
        let omod = match float_value(factor, 32) {
            2.0 => Omod::Mul2,
            4.0 => Omod::Mul4,
            0.5 => Omod::Div2,
            _ => return None,
        };
        let producer = self.sole_producer(other)?;
        if producer.modifiers.omod != Omod::None || matches!(producer.opcode.format(), Format::Vinterp | Format::Vop3p)
        {
            return None;
        }
        producer.modifiers.omod = omod;
        self.producers[value] = self.producers[other];
        Some(self.get(other))
    }

    /// Subtraction has a short encoding, which a modifier would cost.
    fn add(&mut self, value: Value) -> Option<Operand> {
        let bits = self.bits(value);
        let a = self.float_input(self.args(value)[0]);
        let mut b = self.float_input(self.args(value)[1]);
        if self.op(value) == Op::fsub {
            b.neg = !b.neg;
        }
        let (opcode, inputs) = match (by_width(bits, &[v_sub_f16, v_sub_f32]), a.neg, b.neg) {
            (Some(subtract), _, true) => (subtract, [a, Input { neg: false, ..b }]),
            (Some(subtract), true, false) => (subtract, [b, Input { neg: false, ..a }]),
            _ => (by_width(bits, &[v_add_f16, v_add_f32, v_add_f64])?, [a, b]),
        };
        Some(self.produce(value, opcode, &inputs))
    }

    /// A minimum or maximum of another.
    fn three_way(&self, value: Value) -> Option<(Opcode, [Value; 3])> {
        let op = self.op(value);
        let args = self.args(value);
        let bits = self.bits(value);
        let number = |value| self.function.scalar_constant(value).map(|constant| float_value(constant, bits));
        [[args[0], args[1]], [args[1], args[0]]].into_iter().find_map(|[inner, c]| {
            let &[a, b] = self.absorbable(inner)? else { return None };
            let is_range = |low, high| number(low).zip(number(high)).is_some_and(|(low, high)| low <= high);
            let forms = match (self.op(inner), op) {
                (Op::fmax, Op::fmin) if is_range(b, c) && !self.function[value].flags.contains(Flags::KEEP_NAN) => {
                    [v_med3_f16, v_med3_f32]
                }
                (Op::fmin, Op::fmin) => [v_min3_f16, v_min3_f32],
                (Op::fmax, Op::fmax) => [v_max3_f16, v_max3_f32],
                (Op::fmin, Op::fmax) => [v_minmax_f16, v_minmax_f32],
                (Op::fmax, Op::fmin) => [v_maxmin_f16, v_maxmin_f32],
                _ => return None,
            };
            let opcode = by_width(bits, &forms).filter(|&opcode| self.isa.has(opcode))?;
            Some((opcode, [a, b, c]))
        })
    }

    /// Conversions to a float. Those that the chip lacks go by way of 32 bits.
    fn convert(&mut self, value: Value) -> Option<Operand> {
        let source = self.args(value)[0];
        let steps: &[Opcode] = match (self.op(value), self.bits(source), self.bits(value)) {
            (Op::f2f, 16, 32) => &[v_cvt_f32_f16],
            (Op::f2f, 16, 64) => &[v_cvt_f32_f16, v_cvt_f64_f32],
            (Op::f2f, 32, 16) => &[v_cvt_f16_f32],
            (Op::f2f, 32, 64) => &[v_cvt_f64_f32],
            (Op::f2f, 64, 16) => &[v_cvt_f32_f64, v_cvt_f16_f32],
            (Op::f2f, 64, 32) => &[v_cvt_f32_f64],
            (Op::i2f, 32, 16) => &[v_cvt_f32_i32, v_cvt_f16_f32],
            (Op::i2f, 32, 32) => &[v_cvt_f32_i32],
            (Op::i2f, 32, 64) => &[v_cvt_f64_i32],
            (Op::u2f, 32, 16) => &[v_cvt_f32_u32, v_cvt_f16_f32],
            (Op::u2f, 32, 32) => &[v_cvt_f32_u32],
            (Op::u2f, 32, 64) => &[v_cvt_f64_u32],
            _ => return None,
        };
        let first = self.float_instruction(value, steps[0], &[source]);
        Some(match steps.get(1) {
            Some(&second) => self.produce(value, second, &[first.into()]),
            None => first,
        })
    }
}
