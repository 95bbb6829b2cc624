//! Integer arithmetic, logic, and the splitting and joining of words.

use intel_isa::{Condition, Opcode, Type};
use ir::{Inst, Op, Value};

use super::Selector;
use super::emit::Word;
use crate::mir::{self, Operand};

/// The type of a field of 8 or 16 bits.
fn narrow_type(bits: u32, is_signed: bool) -> Type {
    match (bits, is_signed) {
        (8, false) => Type::UB,
        (8, true) => Type::B,
        (_, false) => Type::UW,
        (_, true) => Type::W,
    }
}

/// A dword times a word.
struct Product {
    dword: Operand,
    word: Operand,
}

impl Selector<'_> {
    fn integer_view(&self, value: Value) -> Option<Operand> {
        self.word(value, 0).view.filter(|view| !view.ty.is_float())
    }

    fn dword(&self, value: Value, ty: Type) -> Operand {
        self.plain(value).typed(ty)
    }

    /// A source with the value's number, when its bits are read as `ty`. It may be narrow.
    pub(super) fn integer(&self, value: Value, ty: Type) -> Operand {
        let keeps_number = |view: &Operand| !view.has_modifiers() && (ty == Type::D || !view.ty.is_signed_integer());
        self.integer_view(value).filter(keeps_number).unwrap_or_else(|| self.dword(value, ty))
    }

    /// A source for arithmetic that wraps. It may be narrow, and have modifiers.
    pub(super) fn summand(&self, value: Value) -> Operand {
        self.integer_view(value).unwrap_or_else(|| self.dword(value, Type::D))
    }

    /// A source for a logic instruction, whose modifier inverts it.
    pub(super) fn logical(&self, value: Value) -> Operand {
        if self.function[value].op == Op::inot && self.plain(self.args(value)[0]).constant().is_none() {
            return Operand { negate: true, ..self.plain(self.args(value)[0]) };
        }
        self.integer(value, Type::UD)
    }

    fn constant(&self, value: Value) -> Option<u32> {
        self.stored(value).constant()
    }

    /// A `bcsel` of 64 bits.
    pub(super) fn select_between_pairs(&mut self, value: Value) {
        let &[condition, first, second] = self.args(value) else { unreachable!("a select has three operands") };
        let test = self.test(condition);
        let words = [0, 1].map(|half| {
            let sources = [first, second].map(|choice| self.word(choice, half).as_source());
            let result = self.result_for(&[self.stored(condition), sources[0], sources[1]]);
            self.write(mir::Op::Machine(Opcode::Sel), result, &sources).predicate_on(test);
            Word::at(result)
        });
        self.define_words(value, words);
    }

    pub(super) fn integer_arithmetic(&mut self, value: Value) {
        use Type::{D, UD};
        let op = self.function[value].op;
        let args = self.args(value);
        let x = args[0];
        let y = args[args.len().min(2) - 1];
        if let Some(field) = self.aligned_field(value) {
            return self.define_by_move(value, field);
        }
        let result = match op {
            Op::i2i | Op::u2u => return self.resize(value),
            Op::ineg => return self.define_by_move(value, self.summand(x).negated()),
            Op::iabs => return self.define_by_move(value, self.dword(x, D).magnitude()),
            Op::b2i => return self.define_by_move(value, self.dword(x, D).negated()),
            Op::bcsel => self.select_between(x, [args[1], args[2]]),

            Op::iadd => self.sum(x, y, false),
            Op::isub => self.sum(x, y, true),
            Op::iadd_sat => self.saturating_sum(D, x, y),
            Op::uadd_sat => self.saturating_sum(UD, x, y),
            Op::irhadd => self.alu(Opcode::Avg, D, &[self.dword(x, D), self.dword(y, D)]),
            Op::urhadd => self.alu(Opcode::Avg, UD, &[self.dword(x, UD), self.dword(y, UD)]),
            Op::imin => self.extreme(Condition::Lt, D, [self.dword(x, D), self.dword(y, D)]),
            Op::imax => self.extreme(Condition::Ge, D, [self.dword(x, D), self.dword(y, D)]),
            Op::umin => self.extreme(Condition::Lt, UD, [self.dword(x, UD), self.dword(y, UD)]),
            Op::umax => self.extreme(Condition::Ge, UD, [self.dword(x, UD), self.dword(y, UD)]),

            Op::imul => match self.short_product(value) {
                Some(Product { dword, word }) => self.alu(Opcode::Mul, D, &[dword, word]),
                None => self.alu(Opcode::Mul, D, &[self.dword(x, D), self.dword(y, D)]),
            },
            Op::imul_32x16 => self.alu(Opcode::Mul, D, &[self.dword(x, D), self.dword(y, Type::W)]),
            Op::umul_32x16 => self.alu(Opcode::Mul, D, &[self.dword(x, D), self.dword(y, Type::UW)]),
            Op::imul_high => self.high_product([self.dword(x, D), self.dword(y, D)]),
            Op::umul_high => self.high_product([self.dword(x, UD), self.dword(y, UD)]),
            Op::sdot_4x8 => self.dot_product([self.dword(x, D), self.dword(y, D)]),
            Op::sudot_4x8 => self.dot_product([self.dword(x, D), self.dword(y, UD)]),
            Op::udot_4x8 => self.dot_product([self.dword(x, UD), self.dword(y, UD)]),

            Op::inot => self.alu(Opcode::Not, UD, &[self.plain(x)]),
            Op::iand => self.alu(Opcode::And, UD, &[self.logical(x), self.logical(y)]),
            Op::ior => self.alu(Opcode::Or, UD, &[self.logical(x), self.logical(y)]),
            Op::ixor => self.alu(Opcode::Xor, UD, &[self.logical(x), self.logical(y)]),
            // A shift cannot widen its source, but a product can.
            Op::ishl
                if let Some(Product { dword, word }) = self.short_product(value)
                    && dword.ty.bytes() < 4 =>
            {
                self.alu(Opcode::Mul, D, &[dword, word])
            }
            Op::ishl => self.shift(Opcode::Shl, UD, x, self.plain(y)),
            Op::ushr => self.shift(Opcode::Shr, UD, x, self.plain(y)),
            Op::ishr => self.shift(Opcode::Asr, D, x, self.plain(y)),
            Op::ubfe | Op::ibfe => self.bit_field(value),
            Op::bit_count => self.alu(Opcode::Cbit, UD, &[self.plain(x)]),
            Op::bitfield_reverse => self.alu(Opcode::Bfrev, UD, &[self.plain(x)]),
            Op::find_lsb => self.alu(Opcode::Fbl, UD, &[self.plain(x)]),
            Op::uclz => self.alu(Opcode::Lzd, UD, &[self.plain(x)]),
            _ => return self.unsupported(value),
        };
        self.define(value, result);
    }

    fn shift(&mut self, opcode: Opcode, ty: Type, value: Value, count: Operand) -> Operand {
        let count = count.constant().map_or(count, |count| Operand::dword(count % 32));
        self.alu(opcode, ty, &[self.dword(value, ty), count])
    }

    /// The region that an instruction amounts to, if it picks a byte or a word out of a dword.
    fn aligned_field(&self, value: Value) -> Option<Operand> {
        let op = self.function[value].op;
        let (mut source, mut offset, bits) = match (op, self.args(value)) {
            (Op::ubfe | Op::ibfe, &[source, offset, bits]) => (source, self.constant(offset)?, self.constant(bits)?),
            (Op::ushr | Op::ishr, &[source, count]) => {
                let offset = self.constant(count)? % 32;
                (source, offset, 32 - offset)
            }
            (Op::iand, &[source, mask]) => match self.constant(mask)? {
                0xff => (source, 0, 8),
                0xffff => (source, 0, 16),
                _ => return None,
            },
            _ => return None,
        };
        if !matches!(bits, 8 | 16) {
            return None;
        }
        if let (Op::iand, Op::ushr | Op::ishr, &[inner, count]) = (op, self.function[source].op, self.args(source))
            && let Some(count) = self.constant(count).filter(|count| count.is_multiple_of(bits) && *count < 32)
        {
            source = inner;
            offset = count;
        }
        let ty = narrow_type(bits, matches!(op, Op::ibfe | Op::ishr));
        (offset < 32 && offset.is_multiple_of(bits)).then(|| self.narrow_part(source, ty, offset as u16 / 8))
    }

    /// Part of a value's dword, from wherever the value's own bits came.
    fn narrow_part(&self, value: Value, ty: Type, byte: u16) -> Operand {
        let has_part = |view: &Operand| !view.has_modifiers() && usize::from(byte) + ty.bytes() <= view.ty.bytes();
        self.integer_view(value).filter(has_part).unwrap_or_else(|| self.plain(value)).part(ty, byte)
    }

    /// Dropping the high bits is free, since they may be junk.
    fn resize(&mut self, value: Value) {
        let Inst { op, shape, .. } = self.function[value];
        let source = self.args(value)[0];
        let source_bits = self.function.shape(source).bits;
        if shape.bits <= source_bits {
            let plain = self.stored(source);
            return self.define_words(value, [Word { plain, view: self.integer_view(source) }]);
        }
        let is_extended = matches!(self.function[source].op, Op::u2u | Op::i2i)
            && op == Op::u2u
            && self.function.shape(self.args(source)[0]).bits == 32
            && self.analysis.facts[self.args(source)[0]].bounds.max >> source_bits == 0;
        if is_extended {
            return self.define_words(value, [self.word(self.args(source)[0], 0)]);
        }
        let ty = narrow_type(source_bits.into(), op == Op::i2i);
        self.define_by_move(value, self.narrow_part(source, ty, 0));
    }

    fn bit_field(&mut self, value: Value) -> Operand {
        let &[source, offset, bits] = self.args(value) else { unreachable!("a field has three operands") };
        let is_signed = self.function[value].op == Op::ibfe;
        match (self.constant(offset), self.constant(bits)) {
            // `bfe` takes no immediates, so it would need two more instructions.
            (Some(offset), Some(bits)) if !is_signed => {
                let shifted = match offset % 32 {
                    0 => self.plain(source),
                    _ => self.shift(Opcode::Shr, Type::UD, source, Operand::dword(offset)),
                };
                self.alu(Opcode::And, Type::UD, &[shifted, Operand::dword((1 << (bits % 32)) - 1)])
            }
            _ => {
                let ty = if is_signed { Type::D } else { Type::UD };
                self.alu(Opcode::Bfe, ty, &[bits, offset, source].map(|arg| self.dword(arg, ty)))
            }
        }
    }

    /// `first` plus or minus `second`. Where one is a sum or a product that nothing else needs, one instruction does both.
    fn sum(&mut self, first: Value, second: Value, subtracts: bool) -> Operand {
        let first_term = self.summand(first);
        let second_term = if subtracts { self.summand(second).negated() } else { self.summand(second) };
        let fused = self.fused_sum(second, subtracts, first_term).or_else(|| self.fused_sum(first, false, second_term));
        match fused {
            Some((opcode, sources)) => self.alu(opcode, Type::D, &sources),
            None => self.alu(Opcode::Add, Type::D, &[first_term, second_term]),
        }
    }

    /// An `add3` or a `mad` that computes `inner` too. Each takes one immediate, of 16 bits.
    fn fused_sum(&self, inner: Value, is_negated: bool, other: Operand) -> Option<(Opcode, [Operand; 3])> {
        // A scalar is cheaper to compute apart, and one from outside a loop is cheaper still.
        if self.analysis.facts[inner].uses != 1 || (self.is_uniform(inner) && !other.is_scalar()) {
            return None;
        }
        let signed = |term: Operand, is_negated: bool| if is_negated { term.negated() } else { term };
        let (opcode, sources) = match (self.function[inner].op, self.args(inner)) {
            (op @ (Op::iadd | Op::isub), &[x, y]) => {
                let y_is_negated = is_negated != (op == Op::isub);
                (Opcode::Add3, [other, signed(self.summand(x), is_negated), signed(self.summand(y), y_is_negated)])
            }
            _ => {
                let Product { dword, word } = self.short_product(inner)?;
                (Opcode::Mad, [other, signed(dword, is_negated), word])
            }
        };
        let mut immediates = sources.iter().filter(|source| source.constant().is_some());
        let fits =
            immediates.next().is_none_or(|first| first.as_word_immediate().is_some()) && immediates.next().is_none();
        let has_byte = sources.iter().any(|source| source.ty.bytes() == 1);
        (fits && !has_byte).then_some((opcode, sources))
    }

    /// The factors of a product or of a left shift, if one fits in the 16 bits that the multiplier takes.
    fn short_product(&self, value: Value) -> Option<Product> {
        let as_word = |factor: Value| {
            let is_word = |view: &Operand| view.ty.bytes() == 2 && !view.has_modifiers();
            let is_small = self.analysis.facts[factor].bounds.max <= 0xffff;
            let by_range = is_small.then(|| self.dword(factor, Type::UW));
            self.plain(factor).as_word_immediate().or(self.integer_view(factor).filter(is_word)).or(by_range)
        };
        match (self.function[value].op, self.args(value)) {
            (Op::ishl, &[x, count]) if let Some(count @ ..16) = self.constant(count) => {
                Some(Product { dword: self.summand(x), word: Operand::immediate(1 << count, Type::UW) })
            }
            (Op::imul, &[x, y]) if let Some(word) = as_word(y) => Some(Product { dword: self.summand(x), word }),
            (Op::imul, &[x, y]) => Some(Product { dword: self.summand(y), word: as_word(x)? }),
            _ => None,
        }
    }

    fn saturating_sum(&mut self, ty: Type, x: Value, y: Value) -> Operand {
        let sum = self.alu(Opcode::Add, ty, &[self.dword(x, ty), self.dword(y, ty)]);
        self.last().saturate = true;
        sum
    }

    fn high_product(&mut self, factors: [Operand; 2]) -> Operand {
        // `mach` lines its result up with the accumulator, so a scalar must begin a register.
        let is_scalar = factors.iter().all(|factor| factor.is_scalar());
        let high = if is_scalar { self.code.block(1).element(0) } else { self.code.per_lane() }.typed(factors[0].ty);
        self.write(mir::Op::MulHigh, high, &factors);
        high
    }

    fn dot_product(&mut self, [x, y]: [Operand; 2]) -> Operand {
        self.alu(Opcode::Dp4a, x.ty, &[Operand::immediate(0, x.ty), x, y])
    }

    pub(super) fn packing(&mut self, value: Value) {
        let args = self.args(value);
        match self.function[value].op {
            Op::pack_64_2x32_split => self.define_words(value, [self.word(args[0], 0), self.word(args[1], 0)]),
            Op::unpack_64_2x32_split_x => self.define_words(value, [self.word(args[0], 0)]),
            Op::unpack_64_2x32_split_y => self.define_words(value, [self.word(args[0], 1)]),
            Op::unpack_32_2x16_split_x => self.define_words(value, [Word::at(self.stored(args[0]))]),
            Op::unpack_32_2x16_split_y => self.define_by_move(value, self.narrow_part(args[0], Type::UW, 2)),
            _ => {
                let [low, high] = [0, 1].map(|index| self.narrow_part(args[index], Type::UW, 0));
                let joined = self.join_words(low, high);
                self.define(value, joined);
            }
        }
    }

    pub(super) fn join_words(&mut self, low: Operand, high: Operand) -> Operand {
        let joined = self.result_for(&[low, high]);
        self.copy(joined.part(Type::UW, 0), low);
        self.copy(joined.part(Type::UW, 2), high).merges = true;
        joined
    }
}
