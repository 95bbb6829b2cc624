//! `LOP3` and `PLOP3` compute any function of three inputs, given as a truth table. A tree of logic is folded into one
//! for as long as it has no more than three leaves.

use ir::{Op, Value};
use nvidia_isa::{Opcode, Source};
use smallvec::SmallVec;

use super::Selector;
use super::emit::{Form, is_wide};
use crate::mir::{Class, Role, instruction, number};

/// The tables of the inputs themselves. That of a function is the same function of these.
pub const A: u8 = 0xf0;
pub const B: u8 = 0xcc;
pub const C: u8 = 0xaa;

/// How many operations one instruction may take in, which keeps a long chain over the same leaves from costing more than
/// its length.
const MAX_FOLDED: usize = 6;

type Leaves = SmallVec<[Value; 6]>;

impl Selector<'_> {
    pub fn logic(&mut self, value: Value) -> Source {
        let mut leaves = Leaves::new();
        self.add_operands(&mut leaves, value);
        for _ in 0..MAX_FOLDED {
            let Some(deeper) = leaves.iter().find_map(|&leaf| self.opened(&leaves, leaf)) else { break };
            leaves = deeper;
        }

        // Only the second input can be wide.
        leaves.sort_by_key(|&leaf| Form::of(self.get(leaf)));
        if leaves.len() == 3 {
            leaves.swap(1, 2);
        }
        let table = self.table(value, &leaves);
        let mut inputs = [Source::ZERO; 3];
        for (input, &leaf) in inputs.iter_mut().zip(&leaves) {
            *input = self.get(leaf);
        }
        if self.bits(value) > 1 {
            return self.lop3(inputs, table);
        }
        let [a, b, c] = inputs;
        let result = self.code.temporary(Class::Predicate, 1);
        self.push(instruction(Opcode::Plop3, &[a, b, c, number(table.into())]).writing(0, result), Role::Pure);
        result.into()
    }

    fn is_logic(&self, value: Value) -> bool {
        match self.op(value) {
            Op::inot | Op::iand | Op::ior | Op::ixor => true,
            Op::bcsel | Op::ieq | Op::ine => self.bits(self.args(value)[1]) == 1,
            _ => false,
        }
    }

    fn add_operands(&self, leaves: &mut Leaves, value: Value) {
        for &operand in self.args(value) {
            if !leaves.contains(&operand) {
                leaves.push(operand);
            }
        }
    }

    /// The leaves with one of them replaced by its operands, if one instruction can still take them all.
    fn opened(&self, leaves: &Leaves, leaf: Value) -> Option<Leaves> {
        if !self.is_logic(leaf) || !(self.op(leaf) == Op::inot || self.is_absorbable(leaf)) {
            return None;
        }
        let mut deeper: Leaves = leaves.iter().copied().filter(|&other| other != leaf).collect();
        self.add_operands(&mut deeper, leaf);
        let count_wide = |leaves: &Leaves| leaves.iter().filter(|&&leaf| is_wide(self.get(leaf))).count();
        (deeper.len() <= 3 && count_wide(&deeper) <= count_wide(leaves).max(1)).then_some(deeper)
    }

    fn table(&self, value: Value, leaves: &[Value]) -> u8 {
        if let Some(place) = leaves.iter().position(|&leaf| leaf == value) {
            return [A, B, C][place];
        }
        let operand = |index: usize| self.table(self.args(value)[index], leaves);
        match self.op(value) {
            Op::inot => !operand(0),
            Op::iand => operand(0) & operand(1),
            Op::ior => operand(0) | operand(1),
            Op::ieq => !(operand(0) ^ operand(1)),
            Op::bcsel => operand(0) & operand(1) | !operand(0) & operand(2),
            _ => operand(0) ^ operand(1),
        }
    }
}
