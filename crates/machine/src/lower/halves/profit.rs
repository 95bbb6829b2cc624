//! Dissolves the pairs that would not pay for joining their operands.
//!
//! Pairs that feed each other stand or fall together, since one that is left out makes the next join its operands.

use ir::*;
use middle::lower::phis::for_each_feed;
use rustc_hash::FxHashMap;

use super::pairs::{Pair, Pairs, Supply};

/// A pair, as the pairs around it see it.
#[derive(Clone, Default)]
struct Account {
    /// In instructions, less its share of the joins that it needs.
    saving: f32,
    operands: Vec<usize>,
    /// How many pairs read it.
    readers: u32,
}

pub fn drop_unprofitable(function: &Function, pairs: &mut Pairs, mixes_widths: bool) {
    let mut accounts = accounts(function, pairs, mixes_widths);
    // A pair that no other reads can go by itself.
    for index in (0..accounts.len()).rev() {
        if accounts[index].readers == 0 && accounts[index].saving <= 0.0 {
            pairs.dissolve(index);
            for operand in std::mem::take(&mut accounts[index]).operands {
                accounts[operand].readers -= 1;
            }
        }
    }

    let mut leaders: Vec<usize> = (0..accounts.len()).collect();
    for (index, account) in accounts.iter().enumerate() {
        for &operand in &account.operands {
            let joining = leader(&mut leaders, index);
            leaders[joining] = leader(&mut leaders, operand);
        }
    }
    let mut savings = vec![0.0; accounts.len()];
    for (index, account) in accounts.iter().enumerate() {
        savings[leader(&mut leaders, index)] += account.saving;
    }
    for index in 0..accounts.len() {
        if savings[leader(&mut leaders, index)] <= 0.0 {
            pairs.dissolve(index);
        }
    }
}

/// The pair that stands for a group, as in any union-find.
fn leader(leaders: &mut [usize], mut index: usize) -> usize {
    while leaders[index] != index {
        leaders[index] = leaders[leaders[index]];
        index = leaders[index];
    }
    index
}

fn accounts(function: &Function, pairs: &Pairs, mixes_widths: bool) -> Vec<Account> {
    let mut accounts = vec![Account::default(); pairs.list.len()];
    // Each pair, by its index, with each two halves that it takes.
    let mut reads = Vec::new();
    for (index, &pair) in pairs.list.iter().enumerate() {
        accounts[index].saving = match function[pair.low].op {
            // The first two are modifiers either way. A lone half's magnitude is one too, but not always a pair's.
            Op::fneg | Op::fsat | Op::phi => 0.0,
            Op::fabs => -1.0,
            _ => 1.0,
        };
        reads.extend(pair.operands(function).map(|operand| (index, operand)));
    }
    function.walk(function.body, &mut |value| {
        if let (Op::pack_32_2x16_split, &[low, high]) = (function[value].op, function.args(value))
            && let Supply::Paired(index) = pairs.supply(function, Pair { low, high })
        {
            accounts[index].saving += 1.0;
        }
        for_each_feed(function, value, |phis, operands| {
            for (phis, operands) in phis.windows(2).zip(operands.windows(2)) {
                if let Supply::Paired(index) = pairs.supply(function, Pair { low: phis[0], high: phis[1] }) {
                    reads.push((index, Pair { low: operands[0], high: operands[1] }));
                }
            }
        });
    });

    let uses = function.use_counts();
    let mut sharers = FxHashMap::<Pair, u32>::default();
    for &(_, operand) in &reads {
        *sharers.entry(operand).or_default() += 1;
    }
    for (index, operand) in reads {
        match pairs.supply(function, operand) {
            Supply::Paired(source) => {
                accounts[index].operands.push(source);
                accounts[source].readers += 1;
            }
            Supply::Joined => {
                let join = Join { pair: operand, readers: sharers[&operand] };
                accounts[index].saving -= join.cost(function, &uses, mixes_widths) / join.readers as f32;
            }
            Supply::Whole | Supply::Constant | Supply::Repeated => {}
        }
    }
    accounts
}

/// Two halves that must be put into a word, for so many pairs.
#[derive(Clone, Copy)]
struct Join {
    pair: Pair,
    readers: u32,
}

impl Join {
    /// How many more instructions the word takes than its halves would alone.
    fn cost(self, function: &Function, uses: &SideTable<Value, u32>, mixes_widths: bool) -> f32 {
        let halves = [self.pair.low, self.pair.high];
        let is_relaxed = |half: Value| function[half].flags.contains(Flags::RELAXED_PRECISION);
        let can_round_in_pair = |half: Value| {
            function[half].op == Op::f2f && uses[half] == self.readers && (is_relaxed(half) || !mixes_widths)
        };
        let conversions = halves.into_iter().filter(|&half| can_round_in_pair(half)).count();
        // One instruction can round two floats into a word.
        let with_word = if conversions == 2 { 1 } else { 1 + conversions };
        // A lone reader would have taken the float as it is.
        let alone = if mixes_widths && self.readers == 1 { 0 } else { conversions };
        with_word as f32 - alone as f32
    }
}
