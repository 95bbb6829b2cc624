//! The part of [`super::simplify`] that uses what the branches around an instruction, and the exits before it, say
//! about their conditions.

use ir::*;

use super::simplify::Simplifier;

/// How many of the latest conditions are searched for the opposite of a comparison.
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
    pub(super) fn look_through_selects(&mut self, function: &mut Function, value: Value) {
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

    /// The value of a comparison whose opposite is known.
    pub(super) fn deduce(&self, function: &Function, value: Value) -> Option<Value> {
        if self.assumed.is_empty() || function.shape(value) != Shape::BOOL {
            return None;
        }
        let op = opposite(function[value].op)?;
        let mut latest = self.assumed.iter().copied().rev().take(MAX_SEARCHED);
        let known = latest.find(|&known| function[known].op == op && function.args(known) == function.args(value))?;
        Some(self.constant(!self.truth_of(known)?))
    }

    fn truth_of(&self, condition: Value) -> Option<bool> {
        let resolved = self.forwarding.resolve(condition);
        [false, true].into_iter().find(|&truth| self.constant(truth) == resolved)
    }

    fn constant(&self, truth: bool) -> Value {
        if truth { self.true_value } else { self.false_value }
    }
}
