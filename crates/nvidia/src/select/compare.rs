//! Comparisons, which write predicates, and the selects that read them.

use ir::{Op, Value, float_bits};
use nvidia_isa::{Combine, Comparison, Flags, Instruction, Opcode, Source, Type, Vote};

use super::float::of_width;
use super::{Selector, Words};
use crate::mir::{Class, Role, instruction, number};

fn comparison_of(op: Op) -> Option<Comparison> {
    Some(match op {
        Op::flt | Op::ilt | Op::ult => Comparison::Lt,
        Op::fge | Op::ige | Op::uge => Comparison::Ge,
        Op::feq | Op::ieq => Comparison::Eq,
        Op::fneu => Comparison::Neu,
        Op::ine => Comparison::Ne,
        _ => return None,
    })
}

impl Selector<'_> {
    pub fn boolean(&mut self, value: Value) -> Source {
        let args = self.args(value);
        if self.op(value) == Op::inot {
            return self.get(args[0]).negated();
        }
        if let Some(vote) = self.vote(value) {
            return vote;
        }
        if self.is_comparison(value) {
            let instruction = self.comparison(value, Source::TRUE);
            return self.test(instruction);
        }
        self.combined_comparison(value).unwrap_or_else(|| self.logic(value))
    }

    /// Equality of booleans is logic.
    pub fn is_comparison(&self, value: Value) -> bool {
        comparison_of(self.op(value)).is_some() && self.bits(self.args(value)[0]) > 1
    }

    /// A comparison can combine its outcome with one other predicate.
    fn combined_comparison(&mut self, value: Value) -> Option<Source> {
        let (combine, &[x, y]) = (self.op(value), self.args(value)) else { return None };
        let combine = match combine {
            Op::iand => Combine::And,
            Op::ior => Combine::Or,
            Op::ixor => Combine::Xor,
            _ => return None,
        };
        let can_absorb = |&(compared, _): &(Value, Value)| self.is_comparison(compared) && self.is_absorbable(compared);
        let (compared, other) = [(y, x), (x, y)].into_iter().find(can_absorb)?;
        let instruction = self.comparison(compared, self.get(other)).with(combine);
        Some(self.test(instruction))
    }

    /// The instruction that compares, with no destination yet.
    fn comparison(&mut self, value: Value, combined_with: Source) -> Instruction {
        let op = self.op(value);
        let comparison = comparison_of(op).expect("a comparison");
        let &[x, y] = self.args(value) else { unreachable!("a comparison has two operands") };
        let bits = self.bits(x);
        if Op::FLOAT_COMPARISONS.contains(&op) {
            let sources = [self.float(x), self.float(y), combined_with];
            return of_width(bits, [Opcode::Hsetp2, Opcode::Fsetp, Opcode::Dsetp], &sources).with(comparison);
        }
        let ty = if matches!(op, Op::ult | Op::uge) { Type::U32 } else { Type::S32 };
        if bits < 64 {
            return instruction(Opcode::Isetp, &[self.get(x), self.get(y), combined_with]).with(comparison).with(ty);
        }
        let of_low_words =
            self.test(instruction(Opcode::Isetp, &[self.get(x), self.get(y), Source::TRUE]).with(comparison));
        let sources = [self.word(x, 1), self.word(y, 1), combined_with, of_low_words];
        instruction(Opcode::Isetp, &sources).with(comparison).with(ty).with(Flags::EXTENDED)
    }

    /// Whether a ballot is empty is what `VOTE.ANY` tells. It must be taken among the same threads.
    fn vote(&mut self, value: Value) -> Option<Source> {
        let (op @ (Op::ieq | Op::ine), &[ballot, zero]) = (self.op(value), self.args(value)) else { return None };
        let is_just_before =
            self.code.blocks[self.block].insts.last()?.instruction.destinations[0] == self.get(ballot).register();
        let condition =
            self.absorb(ballot, Op::ballot).filter(|_| is_just_before && self.constant_of(zero) == Some(0))?[0];
        let any = self.code.temporary(Class::Predicate, 1);
        self.push(instruction(Opcode::Vote, &[self.get(condition)]).with(Vote::Any).writing(1, any), Role::Pure);
        Some(if op == Op::ine { any.into() } else { Source::from(any).negated() })
    }

    /// `bcsel`, `b2i` or `b2f`.
    pub fn choice(&mut self, value: Value) {
        let ir::Inst { op, shape, .. } = self.function[value];
        let args = self.args(value);
        if let Some(result) = self.float_choice(value) {
            return self.define(value, result);
        }
        let one = if op == Op::b2f { float_bits(1.0, shape.bits) } else { 1 };
        let mut words = Words::new();
        for index in 0..u32::from(shape.bits.div_ceil(32)) {
            let [then, otherwise] = match *args {
                [_, then, otherwise] => [self.word(then, index), self.word(otherwise, index)],
                _ => [number((one >> (32 * index)) as u32), Source::ZERO],
            };
            words.push(Some(if then == otherwise {
                then
            } else {
                self.alu(Opcode::Sel, &[then, otherwise, self.get(args[0])])
            }));
        }
        self.define_words(value, &words);
    }

    /// `FSET` gives 1.0 or 0.0 straight from a comparison of floats, and `FSEL` takes modifiers.
    fn float_choice(&mut self, value: Value) -> Option<Source> {
        let has_modifier = |choice: Value| matches!(self.op(choice), Op::fneg | Op::fabs);
        let compares_floats =
            |test: Value| Op::FLOAT_COMPARISONS.contains(&self.op(test)) && self.bits(self.args(test)[0]) == 32;
        match (self.op(value), self.args(value)) {
            _ if self.bits(value) != 32 => None,
            (Op::b2f, &[test]) if compares_floats(test) && self.is_absorbable(test) => {
                let instruction = Instruction { opcode: Opcode::Fset, ..self.comparison(test, Source::TRUE) };
                Some(self.compute(instruction))
            }
            (Op::bcsel, &[test, then, otherwise]) if has_modifier(then) || has_modifier(otherwise) => {
                let sources = [self.float(then), self.float(otherwise), self.get(test)];
                Some(self.alu(Opcode::Fsel, &sources))
            }
            _ => None,
        }
    }
}
