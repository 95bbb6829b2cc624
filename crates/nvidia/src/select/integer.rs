//! Integer arithmetic: sums that take in a product, a shift or a third term, bit fields by `PRMT`, and pairs of words.

use ir::{Op, Value};
use nvidia_isa::{self as isa, Flags, Instruction, Opcode, Select, Source, Type};

use super::Selector;
use super::emit::is_wide;
use super::logic::{A, B};
use crate::mir::{Class, instruction, number};

/// In a digit of a `PRMT` selector: the first byte of the other source, and the bit that spreads a byte's sign.
const SECOND_SOURCE: u32 = 4;
const SPREAD_SIGN: u32 = 8;

#[derive(Clone, Copy)]
struct Term {
    value: Value,
    is_negated: bool,
}

/// An immediate takes no modifier, so its own bits change.
fn negated(source: Source) -> Source {
    match source.value {
        isa::Value::Immediate(bits) => number(bits.wrapping_neg()),
        _ => source.negated(),
    }
}

/// In an instruction with `.X`, the same modifier means this.
fn inverted(source: Source) -> Source {
    match source.value {
        isa::Value::Immediate(bits) => number(!bits),
        _ => source.negated(),
    }
}

fn sign_of(is_signed: bool) -> Type {
    if is_signed { Type::S32 } else { Type::U32 }
}

/// `op` is `imin`, `imax`, `umin` or `umax`.
pub fn extreme(op: Op, x: Source, y: Source) -> Instruction {
    let is_minimum = if matches!(op, Op::imin | Op::umin) { Source::TRUE } else { Source::FALSE };
    instruction(Opcode::Imnmx, &[x, y, is_minimum]).with(sign_of(matches!(op, Op::imin | Op::imax)))
}

/// `op` is `ishl`, `ishr` or `ushr`. A count that is known needs no wrapping.
fn shift(op: Op, word: Source, count: Source) -> Instruction {
    let (count, wrap) = count.number().map_or((count, Flags::WRAP), |bits| (number(bits % 32), Flags::empty()));
    if op == Op::ishl {
        return instruction(Opcode::Shf, &[word, count, Source::ZERO]).with(wrap);
    }
    instruction(Opcode::Shf, &[Source::ZERO, count, word])
        .with(wrap | Flags::RIGHT | Flags::HIGH)
        .with(sign_of(op == Op::ishr))
}

impl Selector<'_> {
    /// An op whose result is one word or less.
    pub fn integer(&mut self, value: Value) -> Option<Source> {
        let op = self.op(value);
        let args = self.args(value);
        let x = self.get(args[0]);
        let y = self.get(args[args.len() - 1]);
        Some(match op {
            Op::iadd | Op::isub => self.sum(value),
            Op::ineg => self.alu(Opcode::Iadd3, &[Source::ZERO, negated(x)]),
            Op::iabs => self.alu(Opcode::Iabs, &[x]),
            Op::imul => self.compute(instruction(Opcode::Imad, &[x, y]).with(Type::S32)),
            Op::imul_high | Op::umul_high => {
                self.compute(instruction(Opcode::ImadHi, &[x, y]).with(sign_of(op == Op::imul_high)))
            }
            Op::sdot_4x8 | Op::sudot_4x8 | Op::udot_4x8 => self.dot_product(value, Source::ZERO),
            Op::imin | Op::imax | Op::umin | Op::umax => self.compute(extreme(op, x, y)),
            Op::inot | Op::iand | Op::ior | Op::ixor => self.logic(value),
            Op::ishl | Op::ishr | Op::ushr => self.compute(shift(op, x, y)),
            Op::ubfe | Op::ibfe => self.bit_field(value),

            Op::bit_count => self.alu(Opcode::Popc, &[x]),
            Op::bitfield_reverse => self.alu(Opcode::Brev, &[x]),
            Op::ufind_msb | Op::ifind_msb => {
                self.compute(instruction(Opcode::Flo, &[x]).with(sign_of(op == Op::ifind_msb)))
            }
            Op::find_lsb => {
                let reversed = self.alu(Opcode::Brev, &[x]);
                self.compute(instruction(Opcode::Flo, &[reversed]).with(Flags::FROM_TOP))
            }
            Op::uclz => {
                let highest = self.alu(Opcode::Flo, &[x]);
                self.alu(Opcode::Iadd3, &[highest.negated(), number(31)])
            }

            Op::i2i | Op::u2u if self.bits(value) <= self.bits(args[0]) => x,
            Op::i2i | Op::u2u => self.extend(args[0], op == Op::i2i),
            Op::unpack_32_2x16_split_x => x,
            Op::unpack_32_2x16_split_y => self.compute(shift(Op::ushr, x, number(16))),
            Op::pack_32_2x16_split => self.join_halves(args[0], args[1]),
            _ => return None,
        })
    }

    fn terms(&self, sum: Value) -> [Term; 2] {
        let args = self.args(sum);
        [Term { value: args[0], is_negated: false }, Term { value: args[1], is_negated: self.op(sum) == Op::isub }]
    }

    fn term(&self, Term { value, is_negated }: Term) -> Source {
        if is_negated { negated(self.get(value)) } else { self.get(value) }
    }

    fn sum(&mut self, value: Value) -> Source {
        let [x, y] = self.terms(value);
        let orders = [(x, y), (y, x)];
        for (inner, other) in orders {
            if !inner.is_negated
                && self.is_absorbable(inner.value)
                && let Some(sum) = self.product_plus(inner.value, self.term(other))
            {
                return sum;
            }
        }
        let sources = orders.into_iter().find_map(|(inner, other)| self.three_terms(inner, other));
        self.alu(Opcode::Iadd3, &sources.unwrap_or([self.term(x), self.term(y), Source::ZERO]))
    }

    /// `None` if the value is no kind of product.
    fn product_plus(&mut self, value: Value, addend: Source) -> Option<Source> {
        let &[x, y] = self.args(value) else { return None };
        Some(match self.op(value) {
            Op::imul => self.compute(instruction(Opcode::Imad, &[self.get(x), self.get(y), addend]).with(Type::S32)),
            Op::ishl => {
                let count = self.constant_of(y)? % 32;
                self.alu(Opcode::Lea, &[self.get(x), addend, Source::ZERO, number(count)])
            }
            Op::sdot_4x8 | Op::sudot_4x8 | Op::udot_4x8 => self.dot_product(value, addend),
            _ => return None,
        })
    }

    /// The sources of an `IADD3`, if `inner` is a sum itself, and taking it in costs no move.
    fn three_terms(&self, inner: Term, other: Term) -> Option<[Source; 3]> {
        if !matches!(self.op(inner.value), Op::iadd | Op::isub) || !self.is_absorbable(inner.value) {
            return None;
        }
        let [x, y] =
            self.terms(inner.value).map(|term| Term { is_negated: term.is_negated != inner.is_negated, ..term });
        let sources = [x, y, other].map(|term| self.term(term));
        let count = |wanted: fn(Source) -> bool| sources.into_iter().filter(|&source| wanted(source)).count();
        (count(|source| source.negate) <= 1 && count(is_wide) != 2).then_some(sources)
    }

    fn dot_product(&mut self, value: Value, addend: Source) -> Source {
        let signs = match self.op(value) {
            Op::sdot_4x8 => Flags::SIGNED_A | Flags::SIGNED_B,
            Op::sudot_4x8 => Flags::SIGNED_A,
            _ => Flags::empty(),
        };
        let args = self.args(value);
        self.compute(instruction(Opcode::Idp4a, &[self.get(args[0]), self.get(args[1]), addend]).with(signs))
    }

    /// If a word is one aligned byte or half of another, extended: that other, which part, and the part's type.
    pub fn narrow_field(&self, value: Value) -> Option<(Value, Select, Type)> {
        let op = self.op(value);
        let (word, offset, bits) = match (op, self.args(value)) {
            _ if self.bits(value) != 32 => return None,
            (Op::ubfe | Op::ibfe, &[word, offset, bits]) => (word, self.constant_of(offset)?, self.constant_of(bits)?),
            (Op::ushr | Op::ishr, &[word, count]) => {
                let offset = self.constant_of(count)? % 32;
                (word, offset, 32 - offset)
            }
            (Op::iand, &[word, mask]) if let Some(mask @ (0xff | 0xffff)) = self.constant_of(mask) => {
                (word, 0, mask.count_ones())
            }
            (Op::u2u | Op::i2i, &[narrow]) => (narrow, 0, self.bits(narrow).into()),
            _ => return None,
        };
        let select = match (offset, bits) {
            (0, 8 | 16) => Select::Whole,
            (8, 8) => Select::Byte1,
            (16, 8) => Select::Byte2,
            (24, 8) => Select::Byte3,
            (16, 16) => Select::High,
            _ => return None,
        };
        let ty = match (bits, matches!(op, Op::ibfe | Op::ishr | Op::i2i)) {
            (8, false) => Type::U8,
            (8, true) => Type::S8,
            (_, false) => Type::U16,
            (_, true) => Type::S16,
        };
        Some((word, select, ty))
    }

    fn bit_field(&mut self, value: Value) -> Source {
        let &[word, offset, bits] = self.args(value) else { unreachable!("a field has three operands") };
        let is_signed = self.op(value) == Op::ibfe;
        let known = [offset, bits].map(|operand| self.constant_of(operand).map(|count| count % 32));
        if let [Some(offset), Some(bits)] = known {
            return self.constant_field(self.get(word), offset, bits, is_signed);
        }
        let shifted =
            self.compute(shift(if is_signed { Op::ishr } else { Op::ushr }, self.get(word), self.get(offset)));
        self.compute(instruction(Opcode::Sgxt, &[shifted, self.get(bits)]).with(sign_of(is_signed)).with(Flags::WRAP))
    }

    fn constant_field(&mut self, word: Source, offset: u32, bits: u32, is_signed: bool) -> Source {
        let shift_down = shift(if is_signed { Op::ishr } else { Op::ushr }, word, number(offset));
        if bits == 0 {
            return Source::ZERO;
        }
        if offset + bits >= 32 {
            return self.compute(shift_down);
        }
        if offset.is_multiple_of(8) && bits.is_multiple_of(8) {
            let last = (offset + bits) / 8 - 1;
            let fill = if is_signed { last | SPREAD_SIGN } else { SECOND_SOURCE };
            let digit = |byte: u32| if offset / 8 + byte <= last { offset / 8 + byte } else { fill };
            let selector = (0..4).fold(0, |selector, byte| selector | digit(byte) << (4 * byte));
            return self.alu(Opcode::Prmt, &[word, number(selector)]);
        }
        let low = if offset == 0 { word } else { self.compute(shift_down) };
        if is_signed {
            self.compute(instruction(Opcode::Sgxt, &[low, number(bits)]).with(Type::S32))
        } else {
            self.lop3([low, number((1 << bits) - 1), Source::ZERO], A & B)
        }
    }

    /// Makes a whole word of a value that has 32 bits or fewer.
    fn extend(&mut self, value: Value, is_signed: bool) -> Source {
        let bits = u32::from(self.bits(value));
        let has_zeros_above = match (self.op(value), self.args(value)) {
            (Op::u2u | Op::i2i, &[whole]) => {
                self.bits(whole) == 32 && self.facts[whole].bounds.max.unbounded_shr(bits) == 0
            }
            (op, _) => op == Op::unpack_32_2x16_split_y,
        };
        if bits == 32 || (has_zeros_above && !is_signed) {
            return self.get(value);
        }
        let (word, is_high) = if bits == 16 { self.word_around_half(value) } else { (self.get(value), false) };
        self.constant_field(word, if is_high { 16 } else { 0 }, bits, is_signed)
    }

    fn join_halves(&mut self, low: Value, high: Value) -> Source {
        let narrowed_float =
            |half: Value| self.absorb(half, Op::f2f).map(|args| args[0]).filter(|&float| self.bits(float) == 32);
        if let (Some(low), Some(high)) = (narrowed_float(low), narrowed_float(high)) {
            return self.pack_floats(low, high);
        }
        let two_digits = |first_byte: u32, is_high: bool| 0x10 + 0x11 * (first_byte + 2 * u32::from(is_high));
        let (low, low_is_high) = self.word_around_half(low);
        let (high, high_is_high) = self.word_around_half(high);
        let selector = two_digits(0, low_is_high) | two_digits(SECOND_SOURCE, high_is_high) << 8;
        self.alu(Opcode::Prmt, &[low, number(selector), high])
    }

    /// An op whose result has 64 bits.
    pub fn long_arithmetic(&mut self, value: Value) {
        let op = self.op(value);
        let args = self.args(value);
        let halves = match op {
            Op::imul_2x32_64 | Op::umul_2x32_64 => return self.wide_product(value, value, Source::ZERO),
            Op::iadd if let Some((product, addend)) = self.absorbable_wide_product(args) => {
                let addend = self.pair(addend);
                return self.wide_product(value, product, addend);
            }
            Op::iadd => self.long_sum(self.halves(args[0]), self.halves(args[1])),
            Op::isub => self.long_difference(self.halves(args[0]), self.halves(args[1])),
            Op::ineg => self.long_difference([Source::ZERO; 2], self.halves(args[0])),
            Op::ishl | Op::ishr | Op::ushr => self.long_shift(op, self.halves(args[0]), self.get(args[1])),
            Op::i2i | Op::u2u => {
                let low = self.extend(args[0], op == Op::i2i);
                [low, if op == Op::i2i { self.compute(shift(Op::ishr, low, number(31))) } else { Source::ZERO }]
            }
            _ => return self.unsupported(value),
        };
        self.define_words(value, &halves.map(Some));
    }

    fn halves(&self, value: Value) -> [Source; 2] {
        [0, 1].map(|index| self.word(value, index))
    }

    /// The one of two terms that is such a product, and the other.
    fn absorbable_wide_product(&self, terms: &[Value]) -> Option<(Value, Value)> {
        let is_product =
            |value: Value| matches!(self.op(value), Op::imul_2x32_64 | Op::umul_2x32_64) && self.is_absorbable(value);
        [(terms[0], terms[1]), (terms[1], terms[0])].into_iter().find(|&(product, _)| is_product(product))
    }

    fn wide_product(&mut self, result: Value, product: Value, addend: Source) {
        let factors = self.args(product);
        let sources = [self.get(factors[0]), self.get(factors[1]), addend];
        let pair =
            self.compute(instruction(Opcode::ImadWide, &sources).with(sign_of(self.op(product) == Op::imul_2x32_64)));
        self.define_run(result, pair);
    }

    pub fn long_sum(&mut self, x: [Source; 2], y: [Source; 2]) -> [Source; 2] {
        let carry = self.code.temporary(Class::Predicate, 1);
        let low = self.compute(instruction(Opcode::Iadd3, &[x[0], y[0]]).writing(1, carry));
        let high =
            self.compute(instruction(Opcode::Iadd3, &[x[1], y[1], Source::ZERO, carry.into()]).with(Flags::EXTENDED));
        [low, high]
    }

    fn long_difference(&mut self, x: [Source; 2], [low, high]: [Source; 2]) -> [Source; 2] {
        self.long_sum(x, [negated(low), inverted(high)])
    }

    fn long_shift(&mut self, op: Op, [low, high]: [Source; 2], count: Source) -> [Source; 2] {
        let direction = if op == Op::ishl { Flags::empty() } else { Flags::RIGHT };
        let ty = if op == Op::ishr { Type::S64 } else { Type::U64 };
        let funnel = instruction(Opcode::Shf, &[low, count, high]).with(direction | Flags::WRAP).with(ty);
        [self.compute(funnel), self.compute(funnel.with(Flags::HIGH))]
    }
}
