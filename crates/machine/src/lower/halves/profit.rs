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

    let mut sharers = FxHashMap::<Pair, f32>::default();
    for &(_, operand) in &reads {
        *sharers.entry(operand).or_default() += 1.0;
    }
    for (index, operand) in reads {
        match pairs.supply(function, operand) {
            Supply::Paired(source) => {
                accounts[index].operands.push(source);
                accounts[source].readers += 1;
            }
            supply => accounts[index].saving -= cost(function, operand, supply, mixes_widths) / sharers[&operand],
        }
    }
    accounts
}

/// How many more instructions a word takes than its halves would alone.
fn cost(function: &Function, Pair { low, high }: Pair, supply: Supply, mixes_widths: bool) -> f32 {
    let is_rounded = |value: Value| function[value].op == Op::f2f;
    // Alone, such a half would not be made at all.
    let is_spared =
        |value: Value| mixes_widths && is_rounded(value) && function[value].flags.contains(Flags::RELAXED_PRECISION);
    match supply {
        Supply::Repeated if is_spared(low) => 1.0,
        // One instruction rounds two floats into a word.
        Supply::Joined if !mixes_widths && is_rounded(low) && is_rounded(high) => -1.0,
        Supply::Joined if is_spared(low) != is_spared(high) => 2.0,
        Supply::Joined => 1.0,
        _ => 0.0,
    }
}
