//! Conditions. There are only four flags, or two at SIMD32, so they are handed out here as a cache: a condition that has
//! been displaced is computed again, which costs no more than loading it would.

use intel_isa::{Condition, Flag, Opcode, Predicate, Region, Type};
use ir::{Op, Value};

use super::Selector;
use super::emit::Word;
use crate::mir::{self, Inst, Operand, Place};

/// In a fragment shader that needs it: the pixels that are covered, and have not been discarded.
pub const LIVE_PIXELS: Flag = Flag::F1_0;

pub fn is_comparison(op: Op) -> bool {
    Op::FLOAT_COMPARISONS.contains(&op) || (Op::ieq..=Op::uge).contains(&op)
}

/// A boolean in a flag.
#[derive(Clone, Copy)]
pub struct Test {
    pub flag: Flag,
    pub inverted: bool,
}

impl Test {
    pub fn opposite(self) -> Self {
        Self { inverted: !self.inverted, ..self }
    }
}

impl Inst {
    pub(super) fn predicate_on(&mut self, test: Test) {
        self.flag = test.flag;
        self.predicate = Some(if test.inverted { Predicate::CLEAR } else { Predicate::SET });
    }

    pub(super) fn set_flag(&mut self, flag: Flag, condition: Condition) {
        self.flag = flag;
        self.condition = Some(condition);
    }
}

#[derive(Clone, Copy)]
struct Slot {
    flag: Flag,
    holds: Option<Value>,
    /// How deep in control flow it was written. It is right only for the lanes that were enabled there.
    depth: usize,
    last_use: usize,
}

pub struct Flags {
    slots: Vec<Slot>,
}

impl Flags {
    pub fn new(lanes: u8, tracks_pixels: bool) -> Self {
        let all: &[Flag] = match lanes {
            32 => &[Flag::F0_0, Flag::F1_0],
            _ => &[Flag::F0_0, Flag::F0_1, Flag::F1_0, Flag::F1_1],
        };
        let free = all.iter().filter(|&&flag| !tracks_pixels || flag != LIVE_PIXELS);
        Self { slots: free.map(|&flag| Slot { flag, holds: None, depth: 0, last_use: 0 }).collect() }
    }

    /// Forgets what was written at this depth of control flow, or deeper.
    pub fn forget_from(&mut self, depth: usize) {
        for slot in self.slots.iter_mut().filter(|slot| slot.depth >= depth) {
            slot.holds = None;
        }
    }
}

/// The sources of a `cmp`.
pub struct Comparison {
    pub condition: Condition,
    pub sources: [Operand; 2],
}

impl Selector<'_> {
    /// Takes the flag that has gone unused for longest.
    pub(super) fn claim_flag(&mut self, holds: Option<Value>) -> Flag {
        let slot = self.flags.slots.iter_mut().min_by_key(|slot| slot.last_use).expect("a flag");
        *slot = Slot { flag: slot.flag, holds, depth: self.nesting.depth(), last_use: self.code.insts.len() + 1 };
        slot.flag
    }

    /// Makes no code yet, but notes whether all lanes will agree.
    pub(super) fn defer_condition(&mut self, value: Value) {
        let is_scalar = self.args(value).iter().all(|&arg| self.is_uniform(arg));
        let region = if is_scalar { Region::SCALAR } else { Region::PACKED };
        self.define_words(value, [Word::at(Operand::new(Place::Null, region))]);
    }

    pub(super) fn is_uniform(&self, value: Value) -> bool {
        self.stored(value).is_scalar()
    }

    /// Puts a boolean in a flag. One that all lanes agree on is right even for those that are not enabled.
    pub(super) fn test(&mut self, value: Value) -> Test {
        if self.function[value].op == Op::inot && self.analysis.facts[value].is_only_a_condition() {
            return self.test(self.args(value)[0]).opposite();
        }
        let now = self.code.insts.len() + 1;
        if let Some(slot) = self.flags.slots.iter_mut().find(|slot| slot.holds == Some(value)) {
            slot.last_use = now;
            return Test { flag: slot.flag, inverted: false };
        }
        let flag = self.claim_flag(Some(value));
        let no_mask = self.is_uniform(value);
        self.compute_flag(value, flag, no_mask);
        Test { flag, inverted: false }
    }

    fn compute_flag(&mut self, value: Value, flag: Flag, no_mask: bool) {
        let op = self.function[value].op;
        let args = self.args(value);
        if !self.analysis.facts[value].is_only_a_condition() {
            let nonzero = Comparison { condition: Condition::Ne, sources: [self.plain(value), Operand::dword(0)] };
            self.compare_into(flag, nonzero).no_mask = no_mask;
        } else if is_comparison(op) {
            self.compare_into(flag, self.comparison(value)).no_mask = no_mask;
        } else if op == Op::inot {
            if let Some(opposite) = self.opposite_comparison(args[0]) {
                self.compare_into(flag, opposite).no_mask = no_mask;
                return;
            }
            self.compute_flag(args[0], flag, no_mask);
            let bits = Operand::flag(flag, self.code.lanes);
            self.unmasked(Opcode::Not, 1, bits, &[bits]);
        } else {
            // The lanes that the first operand has decided are left as they are.
            let links = |first: Value, rest: Value| Some((first, self.analysis.links(self.function, op, rest)?));
            let (first, links) = links(args[0], args[1]).or(links(args[1], args[0])).expect("the analysis found some");
            self.compute_flag(first, flag, no_mask);
            for link in links {
                let compare = self.compare_into(flag, self.comparison(link));
                compare.no_mask = no_mask;
                compare.predicate_on(Test { flag, inverted: op == Op::ior });
            }
        }
    }

    pub(super) fn compare_into(&mut self, flag: Flag, Comparison { condition, sources }: Comparison) -> &mut Inst {
        let inst = self.push(mir::Op::Machine(Opcode::Cmp), Operand::NULL.typed(result_type(sources)), &sources);
        inst.set_flag(flag, condition);
        inst
    }

    pub(super) fn comparison(&self, value: Value) -> Comparison {
        let op = self.function[value].op;
        let condition = match op {
            Op::flt | Op::ilt | Op::ult => Condition::Lt,
            Op::fge | Op::ige | Op::uge => Condition::Ge,
            Op::feq | Op::ieq => Condition::Eq,
            _ => Condition::Ne,
        };
        let source = |arg: Value| match op {
            Op::ult | Op::uge => self.integer(arg, Type::UD),
            // Equality is of the bits, so a sign that a region extends must meet signed dwords.
            Op::ilt | Op::ige | Op::ieq | Op::ine => self.integer(arg, Type::D),
            _ => self.float(arg),
        };
        let args = self.args(value);
        Comparison { condition, sources: [source(args[0]), source(args[1])] }
    }

    /// One `cmp` that holds exactly where a boolean does not. For an ordering of floats there is none, because of NaN.
    pub(super) fn opposite_comparison(&self, value: Value) -> Option<Comparison> {
        let op = self.function[value].op;
        if op == Op::inot && is_comparison(self.function[self.args(value)[0]].op) {
            return Some(self.comparison(self.args(value)[0]));
        }
        if !self.analysis.facts[value].is_only_a_condition() {
            return Some(Comparison { condition: Condition::Eq, sources: [self.plain(value), Operand::dword(0)] });
        }
        let condition = match op {
            Op::ilt | Op::ult => Condition::Ge,
            Op::ige | Op::uge => Condition::Lt,
            Op::ieq | Op::feq => Condition::Ne,
            Op::ine | Op::fneu => Condition::Eq,
            _ => return None,
        };
        Some(Comparison { condition, ..self.comparison(value) })
    }

    /// A comparison whose result is needed in a register. It writes a flag too, which later tests can use.
    pub(super) fn boolean_from_comparison(&mut self, value: Value) {
        let comparison = self.comparison(value);
        let ty = result_type(comparison.sources);
        let result = self.result_for(&comparison.sources);
        let flag = self.claim_flag((!result.is_scalar()).then_some(value));
        self.write(mir::Op::Machine(Opcode::Cmp), result.typed(ty), &comparison.sources)
            .set_flag(flag, comparison.condition);
        if ty == Type::HF { self.define_by_move(value, result.typed(Type::W)) } else { self.define(value, result) }
    }
}

fn result_type(sources: [Operand; 2]) -> Type {
    if sources[0].ty.is_float() { sources[0].ty } else { Type::D }
}
