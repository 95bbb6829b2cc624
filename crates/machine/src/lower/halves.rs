//! Where two half floats are made in the same way and then joined, one packed instruction makes both. Needs scalar
//! IR, and leaves the old halves for dead-code removal.

use std::hash::Hash;

use ir::*;
use middle::lower::words::Words;

use crate::Intrinsics;

/// The sign bits of both halves. Selection makes a modifier of an `ixor` with this.
pub const BOTH_SIGNS: u32 = 0x8000_8000;
const MAX_DEPTH: u32 = 12;

/// `packed_form` gives the intrinsic that does an op on both halves of a word, if the chip has one.
pub fn pack_halves<T: Copy + Eq + Hash>(
    shader: &mut Shader,
    intrinsics: &mut Intrinsics<T>,
    packed_form: fn(Op) -> Option<T>,
) -> bool {
    let mut packer = Packer { uses: shader.function.use_counts(), intrinsics, packed_form };
    rewrite(shader, |b, value| {
        if let (Op::pack_32_2x16_split, &[low, high]) = (b.function()[value].op, b.function().args(value))
            && packer.saving(b.function(), low, high, MAX_DEPTH) > 0
        {
            return Action::Replace(packer.pack(b, low, high, MAX_DEPTH));
        }
        Action::Keep
    })
}

/// The word that two halves were split from.
fn whole(function: &Function, low: Value, high: Value) -> Option<Value> {
    let is_split = function[low].op == Op::unpack_32_2x16_split_x && function[high].op == Op::unpack_32_2x16_split_y;
    (is_split && function.args(low) == function.args(high)).then(|| function.args(low)[0])
}

struct Packer<'a, T> {
    uses: SideTable<Value, u32>,
    intrinsics: &'a mut Intrinsics<T>,
    packed_form: fn(Op) -> Option<T>,
}

impl<T: Copy + Eq + Hash> Packer<'_, T> {
    /// How many instructions fewer it takes to make the pair packed than to join its halves.
    fn saving(&self, function: &Function, low: Value, high: Value, depth: u32) -> i32 {
        let op = function[low].op;
        if whole(function, low, high).is_some() {
            return 1;
        }
        if op != function[high].op {
            return 0;
        }
        let operands = function.args(low).iter().zip(function.args(high));
        let mut savings = operands.map(|(&low, &high)| self.saving(function, low, high, depth - 1));
        match op {
            Op::load_const => 1,
            _ if depth == 0 => 0,
            // These become modifiers.
            Op::fneg | Op::fabs => savings.next().unwrap_or(0),
            _ if (self.packed_form)(op).is_some() && self.uses[low] == 1 && self.uses[high] == 1 => {
                // One instruction takes the place of two and their join, but each operand must now be joined.
                let for_operands: i32 = savings.map(|saving| saving - 1).sum();
                (2 + for_operands).max(0)
            }
            _ => 0,
        }
    }

    /// The word that has both halves.
    fn pack(&mut self, b: &mut Builder, low: Value, high: Value, depth: u32) -> Value {
        let function = b.function();
        let op = function[low].op;
        if let Some(word) = whole(function, low, high) {
            return word;
        }
        if op == Op::load_const || self.saving(function, low, high, depth) == 0 {
            return b.pack_32_2x16_split(low, high);
        }
        let operands = function.copy_args(low).into_iter().zip(function.copy_args(high));
        let operands: Words = operands.map(|(low, high)| self.pack(b, low, high, depth - 1)).collect();
        match (self.packed_form)(op) {
            Some(intrinsic) => b.emit(Op::target_value, Shape::WORD, self.intrinsics.intern(intrinsic), &operands),
            None if op == Op::fabs => expr!(b, (iand {operands[0]} {!BOTH_SIGNS})),
            None => expr!(b, (ixor {operands[0]} BOTH_SIGNS)),
        }
    }
}
