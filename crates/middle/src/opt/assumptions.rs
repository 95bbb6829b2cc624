//! The part of [`super::simplify`] that uses what the branches around an instruction, and the exits before it, say
//! about their conditions.

use ir::*;

use super::simplify::Simplifier;

/// How many of the latest conditions a comparison is held against.
const RECALL: usize = 8;

fn opposite(comparison: Op) -> Option<Op> {
    let pairs = [[Op::ult, Op::uge], [Op::ilt, Op::ige], [Op::ieq, Op::ine], [Op::feq, Op::fneu]];
    pairs.into_iter().find_map(|[a, b]| (comparison == a).then_some(b).or((comparison == b).then_some(a)))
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
                self.forwarding.replace(condition, self.truths[usize::from(holds)]);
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
        let op = (!self.assumed.is_empty() && function.shape(value) == Shape::BOOL)
            .then(|| opposite(function[value].op))??;
        let is_opposite = |&&known: &&Value| function[known].op == op && function.args(known) == function.args(value);
        let holds = self.truth_of(*self.assumed.iter().rev().take(RECALL).find(is_opposite)?)?;
        Some(self.truths[usize::from(!holds)])
    }

    fn truth_of(&self, condition: Value) -> Option<bool> {
        self.truths.iter().position(|&truth| truth == self.forwarding.resolve(condition)).map(|index| index == 1)
    }
}
