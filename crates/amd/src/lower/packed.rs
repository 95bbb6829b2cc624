//! Where two half floats are made in the same way and then joined, one packed instruction makes both.

use ir::*;

use super::Words;
use crate::intrinsic::{Intrinsic, Intrinsics};
use crate::isa::Opcode;

/// The sign bits of both halves. Selection makes a modifier of an `ixor` with this.
pub const BOTH_SIGNS: u32 = 0x8000_8000;
const MAX_DEPTH: u32 = 12;

pub(super) fn pack_halves(shader: &mut Shader, intrinsics: &mut Intrinsics) -> bool {
    let mut packer = Packer { uses: shader.function.use_counts(), intrinsics };
    rewrite(shader, |b, value| match *b.function().args(value) {
        [low, high]
            if b.function()[value].op == Op::pack_32_2x16_split
                && packer.saving(b.function(), [low, high], MAX_DEPTH) > 0 =>
        {
            Action::Replace(packer.pair(b, [low, high], MAX_DEPTH))
        }
        _ => Action::Keep,
    })
}

fn packed_form(op: Op) -> Option<Opcode> {
    Some(match op {
        Op::fadd => Opcode::v_pk_add_f16,
        Op::fmul => Opcode::v_pk_mul_f16,
        Op::ffma => Opcode::v_pk_fma_f16,
        Op::fmin => Opcode::v_pk_min_f16,
        Op::fmax => Opcode::v_pk_max_f16,
        _ => return None,
    })
}

/// The word that two halves were split from.
fn whole(function: &Function, halves: [Value; 2]) -> Option<Value> {
    let is_split = halves.map(|half| function[half].op) == [Op::unpack_32_2x16_split_x, Op::unpack_32_2x16_split_y];
    (is_split && function.args(halves[0]) == function.args(halves[1])).then(|| function.args(halves[0])[0])
}

struct Packer<'a> {
    uses: SideTable<Value, u32>,
    intrinsics: &'a mut Intrinsics,
}

impl Packer<'_> {
    /// How many instructions fewer it takes to make the pair packed than to join its halves.
    fn saving(&self, function: &Function, pair @ [low, high]: [Value; 2], depth: u32) -> i32 {
        let op = function[low].op;
        if whole(function, pair).is_some() || pair.iter().all(|&half| function[half].op == Op::load_const) {
            return 1;
        } else if depth == 0 || op != function[high].op {
            return 0;
        }
        let operands = function.args(low).iter().zip(function.args(high));
        let mut savings = operands.map(|(&low, &high)| self.saving(function, [low, high], depth - 1));
        match op {
            Op::fneg | Op::fabs => savings.next().unwrap_or(0),
            _ if packed_form(op).is_some() && pair.iter().all(|&half| self.uses[half] == 1) => {
                savings.fold(2, |sum, saving| sum + saving - 1).max(0)
            }
            _ => 0,
        }
    }

    fn pair(&mut self, b: &mut Builder, pair @ [low, high]: [Value; 2], depth: u32) -> Value {
        let function = b.function();
        let op = b.function()[low].op;
        if let Some(word) = whole(function, pair) {
            return word;
        } else if op == Op::load_const || self.saving(function, pair, depth) == 0 {
            return b.pack_32_2x16_split(low, high);
        }
        let operands = function.copy_args(low).into_iter().zip(function.copy_args(high));
        let operands: Words = operands.map(|(low, high)| self.pair(b, [low, high], depth - 1)).collect();
        match packed_form(op) {
            Some(opcode) => {
                b.emit(Op::target_value, Shape::WORD, self.intrinsics.intern(Intrinsic::Valu(opcode)), &operands)
            }
            None if op == Op::fabs => expr!(b, (iand {operands[0]} {!BOTH_SIGNS})),
            None => expr!(b, (ixor {operands[0]} BOTH_SIGNS)),
        }
    }
}
