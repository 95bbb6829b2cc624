//! Keeps two half floats in one register, and works on both with one instruction. Needs scalar IR, and leaves the old
//! halves for dead-code removal.
//!
//! `pairs` finds the values that are made in the same way, `profit` keeps those that are worth it, and this module
//! builds their words. Selection is expected to read either half of a word, or one half twice, for nothing.

mod pairs;
mod profit;

use std::hash::Hash;

use ir::*;
use middle::lower::phis::{Regrouping, regroup_phis};
use middle::lower::words::Words;
use middle::opt::{self, Steps};

use crate::Intrinsics;
use pairs::{Pair, Pairs, whole};

/// The sign bits of both halves. Selection makes a modifier of an `ixor` with this.
pub const BOTH_SIGNS: u32 = 0x8000_8000;

/// What a chip can do with half floats.
pub struct Packing<T> {
    /// The intrinsic that does an op on both halves of a word, if there is one.
    pub form: fn(Op) -> Option<T>,
    /// Arithmetic on a lone half can take a 32-bit operand as it is, where that may go unrounded.
    pub mixes_widths: bool,
}

pub fn pack_halves<T: Copy + Eq + Hash>(
    shader: &mut Shader,
    intrinsics: &mut Intrinsics<T>,
    packing: Packing<T>,
) -> bool {
    let mut pairs = Pairs::find(&shader.function, &|op| (packing.form)(op).is_some());
    profit::drop_unprofitable(&shader.function, &mut pairs, packing.mixes_widths);
    if pairs.is_empty() {
        return false;
    }
    regroup_phis(shader, &pairs);

    // A word is made where its later half stood. What reads the earlier half before that goes on reading the old one.
    let mut forwarding = Forwarding::default();
    rewrite(shader, |b, value| {
        forwarding.resolve_args(&mut b.shader.function, value);
        if let (Op::pack_32_2x16_split, &[low, high]) = (b.function()[value].op, b.function().args(value)) {
            return whole(b.function(), low, high).into();
        }
        let is_merged_phi = b.function()[value].op == Op::unpack_32_2x16_split_y;
        if let Some(pair) = pairs.with(value).filter(|pair| pair.high == value && !is_merged_phi) {
            let word = make_word(b, pair, &forwarding, |op| Some(intrinsics.intern((packing.form)(op)?)));
            forwarding.replace(pair.low, b.unpack_32_2x16_split_x(word));
            forwarding.replace(pair.high, b.unpack_32_2x16_split_y(word));
        }
        Action::Keep
    });
    // Several words may have needed the same two halves joined.
    opt::simplify(shader, Steps::CSE);
    true
}

fn join(b: &mut Builder, low: Value, high: Value) -> Value {
    whole(b.function(), low, high).unwrap_or_else(|| b.pack_32_2x16_split(low, high))
}

fn make_word(
    b: &mut Builder,
    pair: Pair,
    forwarding: &Forwarding,
    mut intrinsic: impl FnMut(Op) -> Option<Imm>,
) -> Value {
    let op = b.function()[pair.low].op;
    let operands: Vec<Pair> = pair.operands(b.function()).collect();
    // The operands of the low half may have gone into words since the walk passed it.
    let words: Words = operands.into_iter().map(|Pair { low, high }| join(b, forwarding.resolve(low), high)).collect();
    match op {
        Op::fneg => expr!(b, (ixor {words[0]} BOTH_SIGNS)),
        Op::fabs => expr!(b, (iand {words[0]} {!BOTH_SIGNS})),
        Op::bcsel => b.bcsel(b.function().args(pair.low)[0], words[0], words[1]),
        _ => b.emit(Op::target_value, Shape::WORD, intrinsic(op).expect("a packed form"), &words),
    }
}

impl Regrouping for Pairs {
    fn group(&self, phis: &[Value]) -> Option<(Shape, &'static [Op])> {
        let is_low = self.with(phis[0])?.low == phis[0];
        is_low.then_some((Shape::WORD, &[Op::unpack_32_2x16_split_x, Op::unpack_32_2x16_split_y]))
    }

    fn combine(&self, b: &mut Builder, operands: &[Value]) -> Value {
        let is_undefined = operands.iter().all(|&operand| b.function()[operand].op == Op::undef);
        if is_undefined { b.undef(Shape::WORD) } else { join(b, operands[0], operands[1]) }
    }
}
