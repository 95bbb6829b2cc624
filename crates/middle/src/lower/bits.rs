//! The 32-bit operations that older or smaller chips lack. They are code and not rules, because a rule cannot name an
//! intermediate value.

use ir::*;
use options::Options;

/// The name of the option that asks for it, and the replacement.
pub(super) fn lower(b: &mut Builder, options: &Options, value: Value) -> Option<Value> {
    let op = b.function()[value].op;
    let &x = b.function().args(value).first()?;
    if b.shape(x).bits != 32 {
        return None;
    }
    match op {
        Op::umul_high | Op::imul_high if options.lower_mul_high => {
            b.note("lower_mul_high");
            Some(mul_high(b, op, x, b.function().args(value)[1]))
        }
        Op::bit_count if options.lower_bit_count => {
            b.note("lower_bit_count");
            Some(bit_count(b, x))
        }
        Op::bitfield_reverse if options.lower_bitfield_reverse => {
            b.note("lower_bitfield_reverse");
            Some(reverse(b, x))
        }
        _ => None,
    }
}

/// Long multiplication with 16-bit digits. No partial sum overflows.
fn mul_high(b: &mut Builder, op: Op, x: Value, y: Value) -> Value {
    let shift = if op == Op::imul_high { Op::ishr } else { Op::ushr };
    let high = |b: &mut Builder, word: Value| b.formula(shift, &[word.into(), 16.into()]);
    let x0 = expr!(b, (iand x 0xffff));
    let y0 = expr!(b, (iand y 0xffff));
    let x1 = high(b, x);
    let y1 = high(b, y);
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
fn reverse(b: &mut Builder, mut x: Value) -> Value {
    for (distance, mask) in [(1, 0x5555_5555), (2, 0x3333_3333), (4, 0x0f0f_0f0f), (8, 0x00ff_00ff)] {
        x = expr!(b, (ior (iand (ushr x distance) mask) (ishl (iand x mask) distance)));
    }
    expr!(b, (ior (ushr x 16) (ishl x 16)))
}
