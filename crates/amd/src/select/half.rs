//! Half floats: arithmetic on pairs of them, and arithmetic that mixes them with 32-bit floats without a conversion.

use arrayvec::ArrayVec;
use ir::{Flags, Op, Value, float_bits, float_value};
use machine::lower::halves::BOTH_SIGNS;

use super::Selector;
use super::emit::Input;
use super::float::Signed;
use crate::isa::Opcode::{self, *};
use crate::isa::{Bits, Type, is_inline_constant};
use crate::mir::Operand;

const ONE: Operand = Operand::Const(Bits(1f32.to_bits() as u64));
/// Adding it keeps the sign of a product that is zero.
const MINUS_ZERO: Input = Input { operand: Operand::ZERO, neg: true, abs: false, is_high: false };

/// A source of `v_fma_mix_f32` or `v_fma_mixlo_f16`.
#[derive(Clone, Copy)]
struct MixedInput {
    input: Input,
    is_half: bool,
    /// Any other instruction would need one more to convert it, or to shift it down.
    saves_work: bool,
}

impl From<Input> for MixedInput {
    fn from(input: Input) -> Self {
        Self { input, is_half: false, saves_work: false }
    }
}

/// A source of a packed instruction.
#[derive(Clone, Copy)]
struct PackedInput {
    /// For the low half of the result.
    input: Input,
    /// The high half of the result takes the top of the register.
    top_feeds_high: bool,
}

impl Selector<'_> {
    /// A value of 16 bits where it is, even at the top of a word. Any other value is as it is.
    pub fn half(&self, value: Value) -> Input {
        match (self.op(value), self.args(value)) {
            (Op::unpack_32_2x16_split_y, &[word]) if matches!(self.get(word), Operand::Temp(..)) => {
                Input { is_high: true, ..self.get(word).into() }
            }
            _ => self.get(value).into(),
        }
    }

    /// The 32-bit float that `mediump` lets a half float be, rounded in any way or not at all. It must have one reader,
    /// since two that saw different values could pass a test and then fail on what it guards.
    fn unrounded(&self, half: Value) -> Option<Value> {
        let is_relaxed = self.op(half) == Op::f2f && self.function[half].flags.contains(Flags::RELAXED_PRECISION);
        let &source = self.args(half).first()?;
        (is_relaxed && self.facts[half].uses == 1 && self.bits(half) == 16 && self.bits(source) == 32).then_some(source)
    }

    /// The half float that a 32-bit float is widened from, if that conversion is likely to be left without users.
    fn unwidened(&self, float: Value) -> Option<Value> {
        let is_spare = self.facts[float].uses == 1 || self.function[float].flags.contains(Flags::RELAXED_PRECISION);
        let &source = self.args(float).first()?;
        (self.op(float) == Op::f2f && is_spare && self.bits(float) == 32 && self.bits(source) == 16).then_some(source)
    }

    /// One word in a VGPR from two values of 16 bits.
    pub fn join_halves(&mut self, low: Value, high: Value) -> Operand {
        if let (Some(low), Some(high)) = (self.unrounded(low), self.unrounded(high)) {
            return self.valu(v_cvt_pk_rtz_f16_f32, [self.signed_input(low), self.signed_input(high)]);
        }
        let low = self.half(low);
        let high = self.half(high);
        // Each byte of the selector names one of eight: those of the second source, and then those of the first.
        let low_bytes: u32 = if low.is_high { 0x0302 } else { 0x0100 };
        let high_bytes: u32 = if high.is_high { 0x0706 } else { 0x0504 };
        self.valu(v_perm_b32, [high.operand, low.operand, (high_bytes << 16 | low_bytes).into()])
    }

    pub fn packed(&mut self, value: Value, opcode: Opcode, args: &[Value]) -> Operand {
        let sources: ArrayVec<PackedInput, 3> = args.iter().map(|&arg| self.packed_input(arg)).collect();
        let inputs: ArrayVec<Input, 3> = sources.iter().map(|source| source.input).collect();
        let result = self.produce(value, opcode, &inputs);
        let modifiers = &mut self.last().modifiers;
        modifiers.opsel_hi = bit_for_each(sources.iter().map(|source| source.top_feeds_high));
        modifiers.neg_hi = modifiers.neg;
        result
    }

    fn packed_input(&mut self, word: Value) -> PackedInput {
        match (self.op(word), self.args(word)) {
            (Op::ixor, &[inner, mask]) if self.function.scalar_constant(mask) == Some(BOTH_SIGNS.into()) => {
                let mut source = self.packed_input(inner);
                source.input.neg = !source.input.neg;
                return source;
            }
            (Op::pack_32_2x16_split, &[low, high]) if self.half(low).operand == self.half(high).operand => {
                return PackedInput { input: self.half(low), top_feeds_high: self.half(high).is_high };
            }
            _ => {}
        }
        let mut operand = self.get(word);
        if let Operand::Const(Bits(bits)) = operand {
            if bits >> 16 == bits & 0xffff {
                return PackedInput { input: Operand::Const(Bits(bits >> 16)).into(), top_feeds_high: false };
            }
            // Chips differ on what an inline constant has at its top.
            if is_inline_constant(bits, Type::PkF16) {
                operand = self.in_sgprs(operand, 1);
            }
        }
        PackedInput { input: operand.into(), top_feeds_high: true }
    }

    pub fn saturate_halves(&mut self, value: Value, word: Value) -> Operand {
        if let Some(producer) = self.sole_producer(word)
            && producer.opcode.info().defs[0] == Type::PkF16
        {
            producer.modifiers.clamp = true;
            return self.get(word);
        }
        let result = self.packed(value, v_pk_max_f16, &[word; 2]);
        self.last().modifiers.clamp = true;
        result
    }

    /// A conversion between 16 and 32 bits that needs no instruction of its own, or no shift before it.
    pub fn convert_by_mixing(&mut self, value: Value) -> Option<Operand> {
        let source = self.args(value)[0];
        let widths = (self.bits(source), self.bits(value));
        if widths == (16, 32) && self.half(source).is_high {
            return Some(self.widen_high_half(value, self.args(source)[0]));
        }
        let is_arithmetic = matches!(self.op(source), Op::fadd | Op::fmul | Op::ffma);
        let may_skip_rounding = self.function[value].flags.contains(Flags::RELAXED_PRECISION);
        let can_absorb = widths == (32, 16) || (widths == (16, 32) && may_skip_rounding);
        // A product that has become an output modifier has changed its operand.
        let is_modifier = self.args(source).iter().any(|&arg| self.get(arg) == self.get(source));
        if is_arithmetic && !is_modifier && can_absorb && self.facts[source].uses == 1 {
            self.mixed(value, source)
        } else {
            None
        }
    }

    /// Where halves have no names, as `half * 1 + -0`.
    pub fn widen_high_half(&mut self, value: Value, word: Value) -> Operand {
        let half = Input { is_high: true, ..self.in_vgprs(self.get(word), 1).into() };
        if self.isa.names_halves {
            return self.produce(value, v_cvt_f32_f16, &[half]);
        }
        let result = self.produce(value, v_fma_mix_f32, &[half, ONE.into(), MINUS_ZERO]);
        self.last().modifiers.opsel_hi = 1;
        result
    }

    /// Makes `value`, which is `arithmetic` or its conversion, with one fused multiply-add of mixed widths, if that
    /// saves an instruction.
    pub fn mixed(&mut self, value: Value, arithmetic: Value) -> Option<Operand> {
        let args = self.args(arithmetic);
        let is_all_32_bits = self.bits(value) == 32 && self.bits(arithmetic) == 32;
        // With 16 bits anywhere but in the operands, it rounds at other places than the IR does.
        let rounds_alike = is_all_32_bits || !self.function[arithmetic].flags.intersects(Flags::EXACT);
        let may_convert = |&arg: &Value| matches!(self.op(arg), Op::f2f | Op::fneg | Op::fabs);
        if self.bits(arithmetic) == 64 || !rounds_alike || (is_all_32_bits && !args.iter().any(may_convert)) {
            return None;
        }
        let mut sources: ArrayVec<MixedInput, 3> =
            args.iter().map(|&arg| self.mixed_input(arg)).collect::<Option<_>>()?;
        if value == arithmetic && !sources.iter().any(|source| source.saves_work) {
            return None;
        }
        match self.op(arithmetic) {
            Op::fadd => sources.insert(0, Input::from(ONE).into()),
            Op::fmul => sources.push(MINUS_ZERO.into()),
            _ => {}
        }
        let inputs: ArrayVec<Input, 3> = sources.iter().map(|source| source.input).collect();
        let result = self.produce(value, if self.bits(value) == 16 { v_fma_mixlo_f16 } else { v_fma_mix_f32 }, &inputs);
        self.last().modifiers.opsel_hi = bit_for_each(sources.iter().map(|source| source.is_half));
        Some(result)
    }

    fn mixed_input(&self, arg: Value) -> Option<MixedInput> {
        let outer = self.signed(arg);
        let is_sole_reader = outer.value == arg || self.absorbable(arg) == Some(&[outer.value]);
        let unconverted =
            self.unrounded(outer.value).filter(|_| is_sole_reader).or_else(|| self.unwidened(outer.value));
        let Signed { value, neg, abs } = match unconverted.map(|source| self.signed(source)) {
            None => outer,
            Some(inner) if outer.abs => Signed { value: inner.value, ..outer },
            Some(inner) => Signed { neg: inner.neg != outer.neg, ..inner },
        };
        let input = Input { neg, abs, ..self.half(value) };
        let is_half = self.bits(value) == 16;
        let saves_work = unconverted.is_some() || (input.is_high && !self.isa.names_halves);
        let Operand::Const(Bits(bits)) = input.operand else { return Some(MixedInput { input, is_half, saves_work }) };

        // The assembler takes an inline constant as a 32-bit float, and a literal only as a half float.
        let wide = float_bits(float_value(bits, self.bits(value)), 32);
        if is_inline_constant(wide, Type::F32) {
            return Some(Input { operand: Operand::Const(Bits(wide)), ..input }.into());
        }
        (is_half && !is_inline_constant(bits, Type::F16)).then_some(MixedInput { input, is_half, saves_work })
    }
}

/// The first is bit 0.
fn bit_for_each(truths: impl Iterator<Item = bool>) -> u8 {
    truths.zip(0..).map(|(truth, index)| u8::from(truth) << index).sum()
}
