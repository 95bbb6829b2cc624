//! Rewrites the ALU ops that neither GLSL nor SPIR-V has.
//!
//! Afterwards bit counting and `mul_high` work on 32 bits only, halves are joined and split by `pack` and `unpack`,
//! the half-float ops are scalar, and no shift count reaches the width.

use ir::*;
use middle::lower;
use middle::pipeline::Passes;
use options::{Options, Preset};
use smallvec::SmallVec;

pub fn expand(passes: &mut Passes) {
    let options =
        Options { lower_hadd: true, lower_add_sat: true, lower_mul_2x32_64: true, ..Options::of(Preset::LowerNone) };
    if passes.run("lower_arithmetic", |shader| lower::arithmetic(shader, &options)) {
        passes.clean_up();
    }
    // Nothing is simplified after this, since that would drop the masks of shift counts.
    passes.run("expand_alu", |shader| rewrite(shader, |b, value| instruction(b, value).into()));
    passes.remove_leftovers();
}

/// Builds an ALU op one component at a time.
pub fn split(b: &mut Builder, value: Value, mut scalar: impl FnMut(&mut Builder, &[Value]) -> Value) -> Value {
    let args = b.function().copy_args(value);
    let parts: SmallVec<[Value; 4]> = (0..b.shape(value).components)
        .map(|component| {
            let operands: SmallVec<[Value; 4]> = args.iter().map(|&arg| b.channel(arg, component)).collect();
            scalar(b, &operands)
        })
        .collect();
    b.vec(&parts)
}

fn instruction(b: &mut Builder, value: Value) -> Option<Value> {
    use Op::*;
    let Inst { op, shape, .. } = b.function()[value];
    let args = b.function().copy_args(value);
    let &x = args.first().filter(|_| op.is_alu())?;
    let &y = args.last()?;
    let width = b.shape(x).bits;
    Some(match op {
        ishl | ishr | ushr if !is_below(b, y, width) => {
            let mask = b.word(u32::from(width) - 1);
            let count = b.iand(y, mask);
            b.alu(op, &[x, count])
        }
        imul_32x16 | umul_32x16 => {
            let zero = b.word(0);
            let sixteen = b.word(16);
            let low = if op == imul_32x16 {
                split(b, value, |b, args| b.ibitfield_extract(args[1], zero, sixteen))
            } else {
                let mask = b.word(0xffff);
                b.iand(y, mask)
            };
            b.imul(x, low)
        }
        sdot_4x8 | sudot_4x8 | udot_4x8 => split(b, value, |b, args| {
            let [x, y] = [(args[0], op != udot_4x8), (args[1], op == sdot_4x8)].map(|(word, is_signed)| {
                let places = b.constant(32, &[24, 16, 8, 0]);
                let down = b.word(24);
                let raised = b.ishl(word, places);
                b.alu(if is_signed { ishr } else { ushr }, &[raised, down])
            });
            let products = b.imul(x, y);
            b.fold_channels(iadd, products)
        }),
        uadd_carry => {
            let sum = b.iadd(x, y);
            let wrapped = b.ult(sum, x);
            b.b2i(wrapped, width)
        }
        usub_borrow => {
            let wrapped = b.ult(x, y);
            b.b2i(wrapped, width)
        }
        uabs_isub | uabs_usub => {
            let [larger, smaller] =
                if op == uabs_isub { [imax, imin] } else { [umax, umin] }.map(|op| b.alu(op, &args));
            b.isub(larger, smaller)
        }
        ubfe | ibfe => {
            let offset = args[1];
            let bits = args[2];
            let shifted =
                if op == ubfe { expr!(b, (ushr x (iand offset 31))) } else { expr!(b, (ishr x (iand offset 31))) };
            let zero = b.word(0);
            let count = expr!(b, (iand bits 31));
            let extract = if op == ubfe { ubitfield_extract } else { ibitfield_extract };
            let fields = (0..shape.components).map(|component| {
                let [word, count] = [shifted, count].map(|vector| b.channel(vector, component));
                b.alu(extract, &[word, zero, count])
            });
            let fields: SmallVec<[Value; 4]> = fields.collect();
            b.vec(&fields)
        }
        uclz => {
            let top = b.word(31);
            let highest = b.ufind_msb(x);
            b.isub(top, highest)
        }
        imul_high | umul_high if width == 64 => multiply_high_64(b, op, x, y),
        imul_high | umul_high if width < 32 => {
            let [x, y] = [x, y].map(|arg| b.convert(if op == imul_high { i2i } else { u2u }, arg, 32));
            let product = b.imul(x, y);
            let count = b.word(width.into());
            let high = b.ushr(product, count);
            b.u2u(high, width)
        }
        bit_count | bitfield_reverse | find_lsb | ufind_msb | ifind_msb if width == 64 => {
            split(b, value, |b, args| bits_64(b, op, args[0]))
        }
        bitfield_reverse if width < 32 => {
            let wide = b.u2u(x, 32);
            let count = b.word(32 - u32::from(width));
            let reversed = b.bitfield_reverse(wide);
            let lowered = b.ushr(reversed, count);
            b.u2u(lowered, width)
        }
        bit_count | find_lsb | ufind_msb | ifind_msb if width < 32 => {
            let wide = b.convert(if op == ifind_msb { i2i } else { u2u }, x, 32);
            b.alu(op, &[wide])
        }
        pack_64_2x32_split | pack_32_2x16_split => split(b, value, |b, halves| {
            let halves = b.vec(halves);
            b.pack(halves)
        }),
        unpack_64_2x32_split_x | unpack_64_2x32_split_y | unpack_32_2x16_split_x | unpack_32_2x16_split_y => {
            split(b, value, |b, whole| {
                let halves = b.unpack(whole[0], shape.bits);
                b.channel(halves, matches!(op, unpack_64_2x32_split_y | unpack_32_2x16_split_y).into())
            })
        }
        // Both languages take one offset and one count for a whole vector.
        ubitfield_extract
        | ibitfield_extract
        | bitfield_insert
        | pack_half_2x16_split
        | unpack_half_2x16_split_x
        | unpack_half_2x16_split_y
            if shape.components > 1 =>
        {
            split(b, value, |b, args| b.alu(op, args))
        }
        _ => return None,
    })
}

fn is_below(b: &Builder, count: Value, width: u8) -> bool {
    let is_small = |value| b.function().constant(value).is_some_and(|all| all.iter().all(|&one| one < width.into()));
    is_small(count) || (b.function()[count].op == Op::iand && b.function().args(count).iter().copied().any(is_small))
}

/// Long multiplication by 32-bit digits. No partial sum overflows, since (2^32 - 1)^2 + 2 * (2^32 - 1) is 2^64 - 1.
fn multiply_high_64(b: &mut Builder, op: Op, x: Value, y: Value) -> Value {
    let mask = b.int(64, 0xffff_ffff);
    let half = b.word(32);
    let digits = |b: &mut Builder, whole| [b.iand(whole, mask), b.ushr(whole, half)];
    let multiply_add = |b: &mut Builder, x, y, carry| {
        let product = b.imul(x, y);
        b.iadd(product, carry)
    };
    let [x0, x1] = digits(b, x);
    let [y0, y1] = digits(b, y);
    let lowest = b.imul(x0, y0);
    let carry = b.ushr(lowest, half);
    let first = multiply_add(b, x1, y0, carry);
    let [first_low, first_high] = digits(b, first);
    let second = multiply_add(b, x0, y1, first_low);
    let second_high = b.ushr(second, half);
    let carries = b.iadd(first_high, second_high);
    let unsigned = multiply_add(b, x1, y1, carries);
    if op == Op::umul_high {
        return unsigned;
    }
    // Read as unsigned, a negative factor is 2^64 too large, which adds the other factor to the high half.
    [(x, y), (y, x)].into_iter().fold(unsigned, |high, (factor, other)| {
        let top = b.word(63);
        let sign = b.ishr(factor, top);
        let excess = b.iand(sign, other);
        b.isub(high, excess)
    })
}

fn bits_64(b: &mut Builder, op: Op, mut whole: Value) -> Value {
    if op == Op::ifind_msb {
        let top = b.word(63);
        let sign = b.ishr(whole, top);
        whole = b.ixor(whole, sign);
    }
    let halves = b.unpack(whole, 32);
    let each = b.alu(if op == Op::ifind_msb { Op::ufind_msb } else { op }, &[halves]);
    if op == Op::bitfield_reverse {
        let swapped = b.swizzle(each, &[1, 0]);
        return b.pack(swapped);
    }
    let low = b.channel(each, 0);
    let high = b.channel(each, 1);
    if op == Op::bit_count {
        return b.iadd(low, high);
    }
    // Setting bit 5 adds 32 to a position, and leaves -1 as it is.
    let half = b.word(32);
    let high = b.ior(high, half);
    if op == Op::find_lsb { b.umin(low, high) } else { b.imax(low, high) }
}
