//! The part of [`super::simplify`] that uses what the branches around an instruction, and the exits before it, say
//! about their conditions.

use ir::*;

use super::simplify::Simplifier;

/// How many of the latest conditions are searched for one that decides a comparison.
const MAX_SEARCHED: usize = 8;

fn opposite(comparison: Op) -> Option<Op> {
    Some(match comparison {
        Op::ult => Op::uge,
        Op::uge => Op::ult,
        Op::ilt => Op::ige,
        Op::ige => Op::ilt,
        Op::ieq => Op::ine,
        Op::ine => Op::ieq,
        Op::feq => Op::fneu,
        Op::fneu => Op::feq,
        _ => return None,
    })
}

/// `low < high`, for integers.
#[derive(Clone, Copy)]
struct Less {
    low: Value,
    high: Value,
    is_signed: bool,
}

impl Less {
    /// The order that a comparison is about, and the value that the comparison has when that holds.
    fn of(function: &Function, comparison: Value) -> Option<(Self, bool)> {
        let op = function[comparison].op;
        let (Op::ult | Op::uge | Op::ilt | Op::ige, &[low, high]) = (op, function.args(comparison)) else {
            return None;
        };
        Some((Self { low, high, is_signed: matches!(op, Op::ilt | Op::ige) }, matches!(op, Op::ult | Op::ilt)))
    }

    /// `a < b` rules out `b < a`. So does `a < b + 1`: had that sum wrapped, nothing would be below it.
    fn rules_out(self, other: Self, function: &Function) -> bool {
        let is_successor = matches!(
            (function[self.high].op, function.args(self.high)),
            (Op::iadd, &[base, step]) if base == other.low && function.scalar_constant(step) == Some(1)
        );
        self.is_signed == other.is_signed && self.low == other.high && (self.high == other.low || is_successor)
    }
}

impl Simplifier {
    /// Lets a constant stand for `condition` until the current region ends.
    pub(super) fn assume(&mut self, function: &Function, condition: Value, holds: bool) {
        let parts = match (function[condition].op, holds) {
            (Op::iand, true) | (Op::ior, false) => function.args(condition),
            _ => &[],
        };
        for &condition in parts.iter().chain([&condition]) {
            if self.forwarding.resolve(condition) == condition && function[condition].op != Op::load_const {
                self.forwarding.replace(condition, self.constant(holds));
                self.assumed.push(condition);
            }
        }
    }

    /// Makes an instruction read the side of a select that is known to be taken here.
    #[inline]
    pub(super) fn look_through_selects(&mut self, function: &mut Function, value: Value) {
        let mut reads_select = false;
        function.for_each_slot(value, |arg| reads_select |= function[arg].op == Op::bcsel);
        if reads_select {
            self.take_known_sides(function, value);
        }
    }

    #[inline(never)]
    fn take_known_sides(&mut self, function: &mut Function, value: Value) {
        for position in 0..function.args(value).len() {
            let arg = function.args(value)[position];
            if let (Op::bcsel, &[condition, then, otherwise]) = (function[arg].op, function.args(arg))
                && let Some(holds) = self.truth_of(condition)
            {
                function.args_mut(value)[position] = self.forwarding.resolve(if holds { then } else { otherwise });
                self.progress = true;
            }
        }
    }

    /// The value of a comparison that a known one decides.
    #[inline]
    pub(super) fn deduce(&self, function: &Function, value: Value) -> Option<Value> {
        if self.assumed.is_empty() || function.shape(value) != Shape::BOOL {
            return None;
        }
        self.search_assumptions(function, value)
    }

    #[inline(never)]
    fn search_assumptions(&self, function: &Function, value: Value) -> Option<Value> {
        let opposite = opposite(function[value].op)?;
        let mut latest = self.assumed.iter().copied().rev().take(MAX_SEARCHED);
        let truth = latest.find_map(|known| {
            if function[known].op == opposite && function.args(known) == function.args(value) {
                return Some(!self.truth_of(known)?);
            }
            let (fact, means_less) = Less::of(function, known)?;
            let (question, asks_less) = Less::of(function, value)?;
            (self.truth_of(known)? == means_less && fact.rules_out(question, function)).then_some(!asks_less)
        })?;
        Some(self.constant(truth))
    }

    fn truth_of(&self, condition: Value) -> Option<bool> {
        let resolved = self.forwarding.resolve(condition);
        [false, true].into_iter().find(|&truth| self.constant(truth) == resolved)
    }

    fn constant(&self, truth: bool) -> Value {
        if truth { self.true_value } else { self.false_value }
    }
}
