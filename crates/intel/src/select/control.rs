//! Branches and loops. The hardware keeps the execution masks, so they map to its own `if`, `else`, `endif`, `break`,
//! `cont` and `while`. A phi is a register that each jump copies into.

use intel_isa::Opcode;
use ir::{Op, RegionId, Value};
use middle::analysis::trips;
use smallvec::SmallVec;

use super::Selector;
use super::emit::{Word, word_count};
use crate::mir::{self, Operand, Place};

/// A region that has been entered.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Scope {
    depth: usize,
    region: Option<RegionId>,
}

/// The `if`s and loops around the instruction being selected, the outermost first.
#[derive(Default)]
pub struct Nesting(Vec<(Value, RegionId)>);

impl Nesting {
    pub fn depth(&self) -> usize {
        self.0.len()
    }

    pub fn scope(&self) -> Scope {
        Scope { depth: self.depth(), region: self.0.last().map(|&(_, region)| region) }
    }

    /// Whether what was computed in a scope can be used here.
    pub fn is_within(&self, scope: Scope) -> bool {
        scope.depth == 0 || self.0.get(scope.depth - 1).map(|&(_, region)| region) == scope.region
    }
}

struct Copy {
    to: Operand,
    from: Operand,
}

impl Selector<'_> {
    fn nested(&mut self, statement: Value, region: RegionId) {
        self.nesting.0.push((statement, region));
        self.region(region);
        self.flags.forget_from(self.nesting.depth());
        self.nesting.0.pop();
        self.origin = self.function[statement].origin;
    }

    fn declare_phis(&mut self, phis: &[Value]) {
        for &phi in phis {
            let count = word_count(self.function.shape(phi));
            let words: SmallVec<[Word; 2]> = (0..count).map(|_| Word::at(self.code.per_lane())).collect();
            self.define_words(phi, words);
        }
    }

    pub(super) fn if_statement(&mut self, value: Value) {
        let function = self.function;
        let control = function.control(value).expect("an if");
        self.declare_phis(&control.results);
        let leaves = |region: RegionId| function[function.jump(region)].op != Op::r#yield;
        let mut test = self.test(self.args(value)[0]);
        let [mut first, mut second] = function.branches(value).expect("an if");
        if leaves(second) && !leaves(first) {
            std::mem::swap(&mut first, &mut second);
            test = test.opposite();
        }

        self.control(Opcode::If).predicate_on(test);
        self.nested(value, first);
        // No lane comes back from a branch that jumps, so the other needs no `else`.
        if leaves(first) {
            self.control(Opcode::Endif);
            self.nested(value, second);
        } else {
            self.control(Opcode::Else);
            self.nested(value, second);
            self.control(Opcode::Endif);
        }
    }

    pub(super) fn loop_statement(&mut self, value: Value) {
        let control = self.function.control(value).expect("a loop");
        self.declare_phis(&control.params);
        self.declare_phis(&control.results);
        // Even an undefined parameter is written, so that its register is held from before the loop.
        for Copy { to, from } in self.copies(self.args(value), &control.params) {
            self.copy(to, if from.place == Place::Null { Operand::dword(0) } else { from });
        }
        self.flags.forget_from(0);
        self.push(mir::Op::Do { trips: trips::estimate(self.function, value) }, Operand::NULL, &[]);
        self.nested(value, control.regions[0]);
        if self.last().is(Opcode::Cont) {
            self.code.insts.pop();
        }
        self.control(Opcode::While);
    }

    pub(super) fn jump(&mut self, value: Value) {
        let function = self.function;
        let op = function[value].op;
        let kind = if op == Op::r#yield { Op::r#if } else { Op::r#loop };
        let &(target, _) = self.nesting.0.iter().rfind(|(open, _)| function[*open].op == kind).expect("a target");
        let control = function.control(target).expect("an if or a loop");
        let phis = if op == Op::r#continue { &control.params } else { &control.results };
        let copies = self.copies(self.args(value), phis);
        self.copy_in_parallel(copies);
        match op {
            Op::r#break => _ = self.control(Opcode::Break),
            Op::r#continue => _ = self.control(Opcode::Cont),
            _ => {}
        }
    }

    fn copies(&self, values: &[Value], phis: &[Value]) -> Vec<Copy> {
        let mut copies = Vec::with_capacity(phis.len());
        for (&value, &phi) in values.iter().zip(phis) {
            for index in 0..word_count(self.function.shape(phi)) {
                copies.push(Copy { to: self.word(phi, index).plain, from: self.word(value, index).plain });
            }
        }
        copies
    }

    /// A parameter that one copy overwrites before another reads it is saved first.
    fn copy_in_parallel(&mut self, mut copies: Vec<Copy>) {
        copies.retain(|copy| copy.from.place != Place::Null && copy.from != copy.to);
        for index in 0..copies.len() {
            let from = copies[index].from;
            // The registers of the phis were made in order.
            if copies[..index].binary_search_by_key(&from.vreg(), |earlier| earlier.to.vreg()).is_ok() {
                copies[index].from = self.alu(Opcode::Mov, from.ty, &[from]);
            }
        }
        for Copy { to, from } in copies {
            self.copy(to, from);
        }
    }
}
