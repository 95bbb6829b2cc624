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
    if !op.is_alu() {
        return None;
    }
    let args = b.function().copy_args(value);
    let &x = args.first()?;
    let &y = args.last()?;
    let width = b.shape(x).bits;
    Some(match op {
        ishl | ishr | ushr if !is_below(b, y, width) => {
            let count = expr!(b, (iand y {width - 1}));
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
            let x = extend_bytes(b, args[0], if op == udot_4x8 { ushr } else { ishr });
            let y = extend_bytes(b, args[1], if op == sdot_4x8 { ishr } else { ushr });
            let products = b.imul(x, y);
            b.fold_channels(iadd, products)
        }),
        uadd_carry => expr!(b, (b2i (ult (iadd x y) x) width)),
        usub_borrow => expr!(b, (b2i (ult x y) width)),
        uabs_isub => expr!(b, (isub (imax x y) (imin x y))),
        uabs_usub => expr!(b, (isub (umax x y) (umin x y))),
        ubfe | ibfe => extract_field(b, op, x, args[1], args[2]),
        uclz => expr!(b, (isub 31 (ufind_msb x))),
        imul_high | umul_high if width == 64 => multiply_high_64(b, op, x, y),
        imul_high | umul_high if width < 32 => {
            let extend = if op == imul_high { i2i } else { u2u };
            let x = b.convert(extend, x, 32);
            let y = b.convert(extend, y, 32);
            expr!(b, (u2u (ushr (imul x y) width) width))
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
                let is_high = matches!(op, unpack_64_2x32_split_y | unpack_32_2x16_split_y);
                b.channel(halves, if is_high { 1 } else { 0 })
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

/// The four bytes of a word as a vector. `shift_right` decides whether their signs are extended.
fn extend_bytes(b: &mut Builder, word: Value, shift_right: Op) -> Value {
    let to_top = b.constant(32, &[24, 16, 8, 0]);
    let to_bottom = b.word(24);
    let raised = b.ishl(word, to_top);
    b.alu(shift_right, &[raised, to_bottom])
}

/// `ubfe` or `ibfe`. Shifting first keeps the field within the word, where the languages define it.
fn extract_field(b: &mut Builder, op: Op, x: Value, offset: Value, bits: Value) -> Value {
    let shifted =
        if op == Op::ubfe { expr!(b, (ushr x (iand offset 31))) } else { expr!(b, (ishr x (iand offset 31))) };
    let zero = b.word(0);
    let counts = expr!(b, (iand bits 31));
    let extract = if op == Op::ubfe { Op::ubitfield_extract } else { Op::ibitfield_extract };
    let mut fields = SmallVec::<[Value; 4]>::new();
    for component in 0..b.shape(x).components {
        let word = b.channel(shifted, component);
        let count = b.channel(counts, component);
        fields.push(b.alu(extract, &[word, zero, count]));
    }
    b.vec(&fields)
}

/// Whether a shift count is known to be below the width.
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
    let mut high = multiply_add(b, x1, y1, carries);
    if op == Op::umul_high {
        return high;
    }
    // Read as unsigned, a negative factor is 2^64 too large, which adds the other factor to the high half.
    for (factor, other) in [(x, y), (y, x)] {
        high = expr!(b, (isub high (iand (ishr factor 63) other)));
    }
    high
}

/// Counts, finds or reverses the bits of a 64-bit scalar, by doing so in each half.
fn bits_64(b: &mut Builder, op: Op, mut whole: Value) -> Value {
    if op == Op::ifind_msb {
        whole = expr!(b, (ixor whole (ishr whole 63)));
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
    let high = expr!(b, (ior high 32));
    if op == Op::find_lsb { b.umin(low, high) } else { b.imax(low, high) }
}
