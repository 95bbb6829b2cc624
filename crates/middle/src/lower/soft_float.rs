//! IEEE 754 arithmetic on doubles in 64-bit integers, without branches. It rounds to nearest even and keeps denormals.

use ir::*;

const SIGN: i64 = i64::MIN;
const INFINITY: i64 = f64::INFINITY.to_bits() as i64;
const NAN: i64 = INFINITY | 1 << 51;

/// The sizes of a float's fields.
#[derive(Clone, Copy)]
struct Format {
    bits: u8,
    fraction_bits: u32,
    bias: i32,
}

const DOUBLE: Format = Format::of(64);

impl Format {
    const fn of(bits: u8) -> Self {
        let (fraction_bits, bias) = match bits {
            16 => (10, 15),
            32 => (23, 127),
            _ => (52, 1023),
        };
        Self { bits, fraction_bits, bias }
    }

    const fn infinity(self) -> i64 {
        (2 * self.bias as i64 + 1) << self.fraction_bits
    }
}

/// A finite number: `significand` × 2^`exponent`. The lowest bit of the significand may stand for all below it.
#[derive(Clone, Copy)]
struct Number {
    is_negative: Value,
    significand: Value,
    exponent: Value,
}

/// The bits without the sign, in 64.
fn magnitude(b: &mut Builder, x: Value) -> Value {
    expr!(b, (u2u (iand x {i64::MAX >> (64 - b.shape(x).bits)}) 64))
}

fn unpack(b: &mut Builder, x: Value) -> Number {
    let Format { fraction_bits, bias, .. } = Format::of(b.shape(x).bits);
    let bits = magnitude(b, x);
    // Taking one from the exponent field of a normal number leaves its hidden bit in place.
    let field = expr!(b, (imax (iadd (u2u (ushr bits fraction_bits) 32) {-1}) 0));
    let significand = expr!(b, (isub bits (ishl (u2u field 64) fraction_bits)));
    Number {
        is_negative: expr!(b, (ilt x 0)),
        significand,
        exponent: expr!(b, (iadd field {1 - bias - fraction_bits as i32})),
    }
}

/// Moves the highest set bit to bit 63.
fn normalize(b: &mut Builder, number: Number) -> Number {
    let shift = expr!(b, (isub 63 (ufind_msb {number.significand})));
    Number { significand: b.ishl(number.significand, shift), exponent: b.isub(number.exponent, shift), ..number }
}

/// Shifts right by any amount, and sets the lowest bit if any is lost.
fn shift_sticky(b: &mut Builder, bits: Value, by: Value) -> Value {
    let by = expr!(b, (imin by 63));
    let kept = b.ushr(bits, by);
    expr!(b, (ior kept (b2i (ine (ishl kept by) bits) 64)))
}

fn round(b: &mut Builder, number: Number, format: Format) -> Value {
    let Number { is_negative, significand, exponent } = normalize(b, number);
    let field = expr!(b, (iadd exponent {62 + format.bias}));
    // Two bits are kept below the last place, and a denormal has fewer above it.
    let guarded = expr!(b, (iadd (imax (ineg field) 0) {61 - format.fraction_bits}));
    let shifted = shift_sticky(b, significand, guarded);
    let rounded = expr!(b, (ushr (iadd (iadd shifted 1) (iand (ushr shifted 2) 1)) 2));
    let finite = expr!(b, (iadd rounded (ishl (u2u (imax field 0) 64) {format.fraction_bits})));
    let bits = expr!(b, (bcsel (ieq significand 0) 0 (bcsel (ilt field {2 * format.bias}) finite {format.infinity()})));
    with_sign(b, bits, is_negative, format)
}

fn with_sign(b: &mut Builder, magnitude: Value, is_negative: Value, format: Format) -> Value {
    expr!(b, (u2u (ior magnitude (ishl (b2i is_negative 64) {format.bits - 1})) {format.bits}))
}

/// Takes the ops that [`super::doubles`] cannot make of others. `bits` is the width of the result.
pub(super) fn lower(b: &mut Builder, op: Op, args: &[Value], bits: u8) -> Value {
    let x = args[0];
    let y = args[args.len() - 1];
    match op {
        Op::fneg => expr!(b, (ixor x SIGN)),
        Op::fabs => magnitude(b, x),
        Op::b2f => expr!(b, (bcsel x 1.0 {b.int(64, 0)})),
        Op::fadd => add(b, x, y),
        Op::fmul => multiply(b, x, y),
        Op::flt | Op::fge | Op::feq | Op::fneu => compare(b, op, x, y),
        Op::i2f | Op::u2f => {
            let wide = if op == Op::i2f { b.i2i(x, 64) } else { b.u2u(x, 64) };
            let is_negative = if op == Op::i2f { expr!(b, (ilt x 0)) } else { b.bool(false) };
            let number = Number {
                is_negative,
                significand: expr!(b, (bcsel is_negative (ineg wide) wide)),
                exponent: b.word(0),
            };
            round(b, number, DOUBLE)
        }
        Op::f2i | Op::f2u => {
            let Number { is_negative, significand, exponent } = unpack(b, x);
            let has_fraction = expr!(b, (ilt exponent 0));
            let truncated = expr!(b, (ushr significand (imin (ineg exponent) 63)));
            let whole = expr!(b, (bcsel has_fraction truncated (ishl significand exponent)));
            expr!(b, (u2u (bcsel is_negative (ineg whole) whole) bits))
        }
        _ => rescale(b, op, x, y, bits),
    }
}

/// `f2f`, `ldexp` and the halves of `frexp`. No other op takes doubles.
fn rescale(b: &mut Builder, op: Op, x: Value, by: Value, bits: u8) -> Value {
    let number = unpack(b, x);
    let from = Format::of(b.shape(x).bits);
    let to = Format::of(bits);
    let normal = normalize(b, number);
    let exponent = match op {
        Op::frexp_exp => return expr!(b, (bcsel (ieq {number.significand} 0) 0 (iadd {normal.exponent} 64))),
        Op::frexp_sig => b.int(32, -64),
        Op::ldexp => expr!(b, (iadd {normal.exponent} (imin (imax by {-4096}) 4096))),
        _ => normal.exponent,
    };
    let finite = round(b, Number { exponent, ..normal }, to);
    let size = magnitude(b, x);
    let special = expr!(b, (ior (ishl (b2i (ine size {from.infinity()}) 64) {to.fraction_bits - 1}) {to.infinity()}));
    expr!(b, (bcsel (ult size {from.infinity()}) finite {with_sign(b, special, number.is_negative, to)}))
}

fn add(b: &mut Builder, x: Value, y: Value) -> Value {
    let is_swapped = expr!(b, (ult {magnitude(b, x)} {magnitude(b, y)}));
    let large = b.bcsel(is_swapped, y, x);
    let small = b.bcsel(is_swapped, x, y);
    let first = unpack(b, large);
    let second = unpack(b, small);
    // Ten guard bits leave room for the carry in 64.
    let high = expr!(b, (ishl {first.significand} 10));
    let low = expr!(b, (ishl {second.significand} 10));
    let distance = b.isub(first.exponent, second.exponent);
    let aligned = shift_sticky(b, low, distance);
    let subtracts = b.ixor(first.is_negative, second.is_negative);
    let significand = expr!(b, (bcsel subtracts (isub high aligned) (iadd high aligned)));
    // An exact cancellation is +0.
    let is_negative = expr!(b, (iand {first.is_negative} (inot (iand subtracts (ieq significand 0)))));
    let sum = Number { is_negative, significand, exponent: expr!(b, (iadd {first.exponent} {-10})) };
    let special = expr!(b, (bcsel (ieq (ixor large small) SIGN) NAN large));
    expr!(b, (bcsel (ult {magnitude(b, large)} INFINITY) {round(b, sum, DOUBLE)} special))
}

fn multiply(b: &mut Builder, x: Value, y: Value) -> Value {
    let first = unpack(b, x);
    let first = normalize(b, first);
    let second = unpack(b, y);
    let second = normalize(b, second);
    let p = first.significand;
    let q = second.significand;
    let product = Number {
        is_negative: b.ixor(first.is_negative, second.is_negative),
        significand: expr!(b, (ior (umul_high p q) (b2i (ine (imul p q) 0) 64))),
        exponent: expr!(b, (iadd (iadd {first.exponent} {second.exponent}) 64)),
    };
    let x_size = magnitude(b, x);
    let y_size = magnitude(b, y);
    let least = b.umin(x_size, y_size);
    let most = b.umax(x_size, y_size);
    let special =
        expr!(b, (bcsel (ior (ieq least 0) (ine most INFINITY)) NAN {with_sign(b, most, product.is_negative, DOUBLE)}));
    expr!(b, (bcsel (ult most INFINITY) {round(b, product, DOUBLE)} special))
}

/// As signed magnitudes, floats are in the order of integers, and both zeros are one.
fn compare(b: &mut Builder, op: Op, x: Value, y: Value) -> Value {
    let x_size = magnitude(b, x);
    let y_size = magnitude(b, y);
    let is_ordered = expr!(b, (uge INFINITY (umax x_size y_size)));
    let x = expr!(b, (bcsel (ilt x 0) (ineg x_size) x_size));
    let y = expr!(b, (bcsel (ilt y 0) (ineg y_size) y_size));
    match op {
        Op::flt => expr!(b, (iand is_ordered (ilt x y))),
        Op::fge => expr!(b, (iand is_ordered (ige x y))),
        Op::feq => expr!(b, (iand is_ordered (ieq x y))),
        _ => expr!(b, (ior (inot is_ordered) (ine x y))),
    }
}
