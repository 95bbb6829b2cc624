//! Subgroup operations on 64-bit values, from 32-bit ones.

use ir::*;
use options::Int64Options;

/// The sum of this many bits from each of 64 invocations fits in a word.
const DIGIT_BITS: u32 = 24;

/// The option that covers an instruction whose first operand has 64 bits.
pub(super) fn options_mask(inst: &Inst) -> Int64Options {
    match (inst.op, inst.imm) {
        (Op::vote_ieq, _) => Int64Options::VOTE_IEQ64,
        (_, Imm::Reduction(Reduction { op: Some(Op::iadd), .. })) => Int64Options::SCAN_REDUCE_IADD64,
        (_, Imm::Reduction(Reduction { op: Some(Op::iand | Op::ior | Op::ixor), .. })) => {
            Int64Options::SCAN_REDUCE_BITWISE64
        }
        (op, _) if Op::EXCHANGES.contains(&op) => Int64Options::SUBGROUP_SHUFFLE64,
        _ => Int64Options::empty(),
    }
}

pub(super) fn lower(b: &mut Builder, value: Value) -> Value {
    let inst = b.function()[value];
    let mut args = b.function().copy_args(value);
    let whole = args[0];
    let shape = Shape { bits: inst.shape.bits.min(32), ..inst.shape };
    let mut redo = |b: &mut Builder, part: Value| {
        args[0] = part;
        b.emit(inst.op, shape, inst.imm, &args)
    };
    if options_mask(&inst) == Int64Options::SCAN_REDUCE_IADD64 {
        let mut sum = b.int(64, 0);
        for start in (0..64u32).step_by(DIGIT_BITS as usize) {
            let digit = expr!(b, (iand (u2u (ushr whole start) 32) {(1u32 << DIGIT_BITS) - 1}));
            let digit_sum = redo(b, digit);
            sum = expr!(b, (iadd (ishl (u2u digit_sum 64) start) sum));
        }
        return sum;
    }
    let low = b.unpack_64_2x32_split_x(whole);
    let high = b.unpack_64_2x32_split_y(whole);
    let low = redo(b, low);
    let high = redo(b, high);
    if inst.op == Op::vote_ieq { b.iand(low, high) } else { b.pack_64_2x32_split(low, high) }
}
