//! Does 8- and 16-bit arithmetic at 32 bits: operands are widened, and the result is narrowed again.
//!
//! It leaves values of those widths, but only `f2f`, `i2i`, `u2u` and the packing ops compute with them.

use ir::*;
use smallvec::SmallVec;

/// Takes the ALU ops for which `is_lacking` holds, given the width that they work at.
pub fn bit_size(shader: &mut Shader, is_lacking: impl Fn(Op, u8) -> bool) -> bool {
    rewrite(shader, |b, value| lower(b, value, &is_lacking).into())
}

fn lower(b: &mut Builder, value: Value, is_lacking: &impl Fn(Op, u8) -> bool) -> Option<Value> {
    let Inst { op, shape, .. } = b.function()[value];
    let (operand_types, result_type) = op.alu_types()?;
    let mut args: SmallVec<[Value; 4]> = b.function().copy_args(value);
    let is_narrow = |bits: u8| matches!(bits, 8 | 16) && is_lacking(op, bits);
    let operand_bits = b.shape(args[op.sizing_operand()]).bits;
    let widens_operands = operand_types[op.sizing_operand()].bits == 0 && is_narrow(operand_bits);
    let narrows_result = result_type.bits == 0 && is_narrow(shape.bits);
    if !(widens_operands || narrows_result) || matches!(op, Op::f2f | Op::i2i | Op::u2u) {
        return None;
    }
    for (arg, ty) in args.iter_mut().zip(operand_types) {
        if widens_operands && ty.bits == 0 {
            *arg = widen(b, op, *arg, ty.class);
        }
    }
    let result_bits = if narrows_result { 32 } else { shape.bits };
    let computed = width_dependent(b, op, &args, operand_bits).unwrap_or_else(|| b.sized_alu(op, &args, result_bits));
    let narrow = if result_type.class == Class::Float { Op::f2f } else { Op::u2u };
    Some(b.convert(narrow, computed, shape.bits))
}

fn widen(b: &mut Builder, op: Op, arg: Value, class: Class) -> Value {
    use Op::*;
    let ignores_high_bits = matches!(op, iadd | isub | imul | ineg | ishl | iand | ior | ixor | inot | bcsel);
    match (class, b.function()[arg].op, b.function().args(arg)) {
        (Class::Float, ..) => b.f2f(arg, 32),
        (_, u2u | i2i, &[wide]) if ignores_high_bits && b.shape(wide).bits == 32 => wide,
        (Class::Int, ..) if !ignores_high_bits => b.i2i(arg, 32),
        _ => b.u2u(arg, 32),
    }
}

/// The ops whose meaning depends on the width.
fn width_dependent(b: &mut Builder, op: Op, args: &[Value], bits: u8) -> Option<Value> {
    let x = args[0];
    let y = args[args.len() - 1];
    let most = (1i64 << bits.min(32)) - 1;
    Some(match op {
        Op::ishl | Op::ishr | Op::ushr => {
            let count = expr!(b, (iand y {bits - 1}));
            b.alu(op, &[x, count])
        }
        Op::imul_high => expr!(b, (ishr (imul x y) bits)),
        Op::umul_high => expr!(b, (ushr (imul x y) bits)),
        Op::uadd_carry => expr!(b, (ushr (iadd x y) bits)),
        Op::uadd_sat => expr!(b, (umin (iadd x y) most)),
        Op::iadd_sat => expr!(b, (imin (imax (iadd x y) {!(most / 2)}) {most / 2})),
        Op::isub_sat => expr!(b, (imin (imax (isub x y) {!(most / 2)}) {most / 2})),
        Op::bitfield_reverse => expr!(b, (ushr (bitfield_reverse x) {32 - bits})),
        // Narrowing would round a fraction just below one up to it.
        Op::ffract => {
            let fraction = b.ffract(x);
            let most = 1.0 - 1.0 / 2048.0;
            expr!(b, (bcsel (flt most fraction) most fraction))
        }
        _ => return None,
    })
}
