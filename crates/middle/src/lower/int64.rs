//! Builds 64-bit integer arithmetic from 32-bit halves, which it takes and joins with the split packing ops.
//!
//! What a lowering builds may be 64-bit arithmetic of a simpler kind, so the pass repeats until nothing that the
//! options name is left. In formulas `xl` and `xh` are the low and the high half of `x`.

use ir::*;
use options::Int64Options;

use super::{idiv, int64_subgroups};

pub fn int64_op_to_options_mask(op: Op) -> Int64Options {
    use {Int64Options as Mask, Op::*};
    match op {
        imul => Mask::IMUL64,
        isign => Mask::ISIGN64,
        udiv | idiv | umod | irem => Mask::DIVMOD64,
        imul_high | umul_high => Mask::IMUL_HIGH64,
        bcsel => Mask::BCSEL64,
        ieq | ine | ult | ilt | uge | ige => Mask::ICMP64,
        iadd | isub => Mask::IADD64,
        iabs => Mask::IABS64,
        ineg => Mask::INEG64,
        iand | ior | ixor | inot => Mask::LOGIC64,
        imin | imax | umin | umax => Mask::MINMAX64,
        ishl | ishr | ushr => Mask::SHIFT64,
        imul_2x32_64 | umul_2x32_64 => Mask::IMUL_2X32_64,
        ufind_msb | ifind_msb => Mask::UFIND_MSB64,
        bit_count => Mask::BIT_COUNT64,
        find_lsb => Mask::FIND_LSB64,
        b2i | i2i | u2u | i2f | u2f | f2i | f2u => Mask::CONV64,
        bitfield_reverse => Mask::BITFIELD_REVERSE64,
        _ => Mask::empty(),
    }
}

pub fn int64(shader: &mut Shader, options: Int64Options) -> bool {
    let mut progress = false;
    while !shader.function.is_overgrown() && shader.function.any(|value| is_wanted(&shader.function, value, options)) {
        progress = rewrite(shader, |b, value| {
            if is_wanted(b.function(), value, options) { Action::Replace(lower(b, value)) } else { Action::Keep }
        });
    }
    progress
}

fn is_wanted(function: &Function, value: Value, options: Int64Options) -> bool {
    let inst = &function[value];
    let args = function.args(value);
    let Some((types, result)) = inst.op.alu_types() else {
        return options.intersects(int64_subgroups::options_mask(inst)) && function.shape(args[0]).bits == 64;
    };
    let is_int64 = |ty: &AluType, shape: Shape| shape.bits == 64 && ty.class != Class::Float;
    let has_int64 =
        is_int64(&result, inst.shape) || types.iter().zip(args).any(|(ty, &arg)| is_int64(ty, function.shape(arg)));
    has_int64 && options.intersects(int64_op_to_options_mask(inst.op))
}

#[derive(Clone, Copy)]
struct Halves {
    low: Value,
    high: Value,
}

/// A narrower operand, such as a shift count, stands for both its halves.
fn halves(b: &mut Builder, value: Value) -> Halves {
    if b.shape(value).bits != 64 {
        return Halves { low: value, high: value };
    }
    Halves { low: b.unpack_64_2x32_split_x(value), high: b.unpack_64_2x32_split_y(value) }
}

fn lower(b: &mut Builder, value: Value) -> Value {
    use Op::*;
    let Inst { op, shape, .. } = b.function()[value];
    let args = b.function().copy_args(value);
    b.note(op.name());
    if !op.is_alu() {
        return int64_subgroups::lower(b, value);
    }
    let x = if op == bcsel { args[1] } else { args[0] };
    let y = args[args.len() - 1];
    if op.is_conversion() {
        return b.exactly(|b| convert(b, op, x, shape.bits));
    }
    let x_halves @ Halves { low: xl, high: xh } = halves(b, x);
    let y_halves @ Halves { low: yl, high: yh } = halves(b, y);
    let Halves { low, high } = match op {
        iadd => Halves { low: b.iadd(xl, yl), high: expr!(b, (iadd (iadd xh yh) (uadd_carry xl yl))) },
        isub => Halves { low: b.isub(xl, yl), high: expr!(b, (isub (isub xh yh) (usub_borrow xl yl))) },
        ineg => Halves { low: b.ineg(xl), high: expr!(b, (isub (ineg xh) (umin xl 1))) },
        imul => {
            Halves { low: b.imul(xl, yl), high: expr!(b, (iadd (umul_high xl yl) (iadd (imul xl yh) (imul xh yl)))) }
        }
        umul_2x32_64 => Halves { low: b.imul(x, y), high: b.umul_high(x, y) },
        imul_2x32_64 => Halves { low: b.imul(x, y), high: b.imul_high(x, y) },
        isign => Halves { low: expr!(b, (ior (ishr xh 31) (umin (ior xl xh) 1))), high: expr!(b, (ishr xh 31)) },
        iand | ior | ixor => Halves { low: b.alu(op, &[xl, yl]), high: b.alu(op, &[xh, yh]) },
        inot => Halves { low: b.inot(xl), high: b.inot(xh) },
        bcsel => Halves { low: b.bcsel(args[0], xl, yl), high: b.bcsel(args[0], xh, yh) },
        bitfield_reverse => Halves { low: b.bitfield_reverse(xh), high: b.bitfield_reverse(xl) },
        ishl | ishr | ushr => shift(b, op, x_halves, y),
        _ => return from_halves(b, op, x, x_halves, y, y_halves),
    };
    b.pack_64_2x32_split(low, high)
}

/// The ops whose result is not built half by half.
fn from_halves(b: &mut Builder, op: Op, x: Value, x_halves: Halves, y: Value, y_halves: Halves) -> Value {
    let Halves { low: xl, high: xh } = x_halves;
    let Halves { low: yl, high: yh } = y_halves;
    match op {
        Op::ieq => expr!(b, (iand (ieq xl yl) (ieq xh yh))),
        Op::ine => expr!(b, (ior (ine xl yl) (ine xh yh))),
        Op::ult | Op::ilt | Op::uge | Op::ige => {
            let by_high = b.alu(op, &[xh, yh]);
            let by_low = if matches!(op, Op::ult | Op::ilt) { b.ult(xl, yl) } else { b.uge(xl, yl) };
            expr!(b, (bcsel (ieq xh yh) by_low by_high))
        }
        Op::iabs => expr!(b, (bcsel (ilt xh 0) (ineg x) x)),
        Op::imin => expr!(b, (bcsel (ilt x y) x y)),
        Op::imax => expr!(b, (bcsel (ilt x y) y x)),
        Op::umin => expr!(b, (bcsel (ult x y) x y)),
        Op::umax => expr!(b, (bcsel (ult x y) y x)),
        Op::bit_count => expr!(b, (iadd (bit_count xl) (bit_count xh))),
        // "No bit" is -1, which stays so under `| 32`, and loses both an unsigned minimum and a signed maximum.
        Op::find_lsb => expr!(b, (umin (find_lsb xl) (ior (find_lsb xh) 32))),
        Op::ufind_msb => expr!(b, (imax (ufind_msb xl) (ior (ufind_msb xh) 32))),
        Op::ifind_msb => expr!(b, (ufind_msb (ixor x (ishr x 63)))),
        Op::umul_high => {
            let middle = expr!(b, (iadd (umul_2x32_64 xh yl) (u2u (umul_high xl yl) 64)));
            let other = expr!(b, (iadd (umul_2x32_64 xl yh) (u2u (unpack_64_2x32_split_x middle) 64)));
            let middle_carry = expr!(b, (u2u (unpack_64_2x32_split_y middle) 64));
            let other_carry = expr!(b, (u2u (unpack_64_2x32_split_y other) 64));
            expr!(b, (iadd (umul_2x32_64 xh yh) (iadd middle_carry other_carry)))
        }
        // Read as unsigned, a negative factor is too large by 2^64, which adds the other factor to the high half.
        Op::imul_high => expr!(b, (isub (umul_high x y) (iadd (bcsel (ilt xh 0) y 0) (bcsel (ilt yh 0) x 0)))),
        Op::udiv | Op::umod | Op::idiv | Op::irem => idiv::by_variable(b, op, x, y, divide),
        _ => unreachable!("no option covers `{}`", op.name()),
    }
}

/// The bits that cross between the halves move in two steps, since a shift by 32 would be one by 0.
fn shift(b: &mut Builder, op: Op, Halves { low, high }: Halves, count: Value) -> Halves {
    let is_far = expr!(b, (ine (iand count 32) 0));
    let rest = b.inot(count);
    if op == Op::ishl {
        let moved = b.ishl(low, count);
        let near = expr!(b, (ior (ishl high count) (ushr (ushr low 1) rest)));
        return Halves { low: expr!(b, (bcsel is_far 0 moved)), high: b.bcsel(is_far, moved, near) };
    }
    let moved = b.alu(op, &[high, count]);
    let near = expr!(b, (ior (ushr low count) (ishl (ishl high 1) rest)));
    let fill = if op == Op::ishr { expr!(b, (ishr high 31)) } else { b.word(0) };
    Halves { low: b.bcsel(is_far, moved, near), high: b.bcsel(is_far, fill, moved) }
}

/// Two Newton steps take a float's estimate of 2^64 / d, scaled to lie below it, to within two of the quotient.
fn divide(b: &mut Builder, n: Value, d: Value) -> idiv::Division {
    let Halves { low, high } = halves(b, d);
    let estimate = b.exactly(|b| {
        let divisor = expr!(b, (fadd (fmul (u2f high 32) TWO_TO_32) (u2f low 32)));
        expr!(b, (f2u (fmul (frcp divisor) {TWO_TO_32 * (TWO_TO_32 - 2048.0)}) 64))
    });
    idiv::from_estimate(b, n, d, estimate, 2)
}

const TWO_TO_32: f64 = 4_294_967_296.0;

fn convert(b: &mut Builder, op: Op, x: Value, bits: u8) -> Value {
    match op {
        Op::i2i | Op::u2u if b.shape(x).bits == 64 && bits == 64 => x,
        Op::i2i | Op::u2u if b.shape(x).bits == 64 => expr!(b, (u2u (unpack_64_2x32_split_x x) bits)),
        Op::b2i | Op::u2u | Op::i2i => {
            let low = b.convert(op, x, 32);
            let high = if op == Op::i2i { expr!(b, (ishr low 31)) } else { b.word(0) };
            b.pack_64_2x32_split(low, high)
        }
        Op::f2u if b.shape(x).bits == 16 => expr!(b, (u2u (f2u x 32) 64)),
        Op::f2u => {
            let high = expr!(b, (ftrunc (fmul x {1.0 / TWO_TO_32})));
            expr!(b, (pack_64_2x32_split (f2u (fsub x (fmul high TWO_TO_32)) 32) (f2u high 32)))
        }
        Op::f2i => {
            let magnitude = expr!(b, (f2u (fabs x) 64));
            expr!(b, (bcsel (flt x 0.0) (ineg magnitude) magnitude))
        }
        // Only `i2f` and `u2f` are left. A double holds each half exactly, so their sum is rounded once.
        _ if bits == 64 => {
            let Halves { low, high } = halves(b, x);
            let high = b.convert(op, high, 64);
            expr!(b, (fadd (fmul high TWO_TO_32) (u2f low 64)))
        }
        Op::i2f => {
            let magnitude = expr!(b, (u2f (iabs x) bits));
            expr!(b, (bcsel (ilt (unpack_64_2x32_split_y x) 0) (fneg magnitude) magnitude))
        }
        // The top 32 bits decide the rounding, once the lowest of them says whether any lower bit is set.
        _ => {
            let zeros = expr!(b, (uclz (unpack_64_2x32_split_y x)));
            let normal = b.ishl(x, zeros);
            let Halves { low, high } = halves(b, normal);
            expr!(b, (f2f (ldexp (u2f (ior high (umin low 1)) 32) (isub 32 zeros)) bits))
        }
    }
}
