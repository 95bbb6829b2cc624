//! The 32-bit operations that older or smaller chips lack, where a rule would repeat too much of itself.

use ir::*;
use options::Options;

/// The name of the option that asks for it, and the replacement.
pub(super) fn lower(b: &mut Builder, options: &Options, value: Value) -> Option<(&'static str, Value)> {
    let op = b.function()[value].op;
    let &x = b.function().args(value).first()?;
    Some(match op {
        _ if !op.is_alu() || b.shape(x).bits != 32 => return None,
        Op::umul_high | Op::imul_high if options.lower_mul_high => {
            ("lower_mul_high", mul_high(b, op, x, b.function().args(value)[1]))
        }
        Op::bit_count if options.lower_bit_count => ("lower_bit_count", bit_count(b, x)),
        Op::bitfield_reverse if options.lower_bitfield_reverse => ("lower_bitfield_reverse", reverse(b, x)),
        _ => return None,
    })
}

/// Long multiplication with 16-bit digits. No partial sum overflows.
fn mul_high(b: &mut Builder, op: Op, x: Value, y: Value) -> Value {
    let shift = if op == Op::imul_high { Op::ishr } else { Op::ushr };
    let high = |b: &mut Builder, word: Value| b.formula(shift, &[word.into(), 16.into()]);
    let [x0, y0] = [x, y].map(|word| expr!(b, (iand word 0xffff)));
    let [x1, y1] = [x, y].map(|word| high(b, word));
    let first = expr!(b, (iadd (imul x1 y0) (ushr (imul x0 y0) 16)));
    let second = expr!(b, (iadd (imul x0 y1) (iand first 0xffff)));
    expr!(b, (iadd (iadd (imul x1 y1) {high(b, first)}) {high(b, second)}))
}

/// Sums pairs of bits, then nibbles; a multiplication sums the bytes.
fn bit_count(b: &mut Builder, x: Value) -> Value {
    let pairs = expr!(b, (isub x (iand (ushr x 1) 0x5555_5555)));
    let nibbles = expr!(b, (iadd (iand pairs 0x3333_3333) (iand (ushr pairs 2) 0x3333_3333)));
    expr!(b, (ushr (imul (iand (iadd nibbles (ushr nibbles 4)) 0x0f0f_0f0f) 0x0101_0101) 24))
}

/// Exchanges neighbouring bits, then pairs, and so on up to halves.
fn reverse(b: &mut Builder, x: Value) -> Value {
    let steps: [(u32, u32); 4] = [(1, 0x5555_5555), (2, 0x3333_3333), (4, 0x0f0f_0f0f), (8, 0x00ff_00ff)];
    let bytes =
        steps.into_iter().fold(x, |x, (by, mask)| expr!(b, (ior (iand (ushr x by) mask) (ishl (iand x mask) by))));
    expr!(b, (ior (ushr bytes 16) (ishl bytes 16)))
}
