//! Builds operations on doubles from simpler ones. What a lowering builds is lowered in turn if the options ask for
//! that, down to 64-bit integer arithmetic with `FP64_FULL_SOFTWARE`. All that it builds is exact.

use ir::*;
use options::DoublesOptions;

use super::soft_float;

/// Enough to take a float's 24 good bits past a double's 53.
const NEWTON_STEPS: u32 = 2;
/// The biased exponent from which a double has no bits below the point.
const WHOLE_EXPONENT: u32 = 1023 + 52;

/// The bit of `lower_doubles_options` that covers an op.
pub fn doubles_op_to_options_mask(op: Op) -> DoublesOptions {
    use {DoublesOptions as Mask, Op::*};
    match op {
        frcp => Mask::DRCP,
        fsqrt => Mask::DSQRT,
        frsq => Mask::DRSQ,
        ftrunc => Mask::DTRUNC,
        ffloor => Mask::DFLOOR,
        fceil => Mask::DCEIL,
        ffract => Mask::DFRACT,
        fround_even => Mask::DROUND_EVEN,
        fmod => Mask::DMOD,
        fsub => Mask::DSUB,
        fdiv => Mask::DDIV,
        fsign => Mask::DSIGN,
        fmin | fmax => Mask::DMINMAX,
        fsat => Mask::DSAT,
        _ => Mask::empty(),
    }
}

pub fn doubles(shader: &mut Shader, options: DoublesOptions) -> bool {
    rewrite(shader, |b, value| lower(b, options, value).into())
}

fn lower(b: &mut Builder, options: DoublesOptions, value: Value) -> Option<Value> {
    let Inst { op, shape, .. } = b.function()[value];
    let args = b.function().copy_args(value);
    let is_double = |class: Class, shape: Shape| class == Class::Float && shape.bits == 64;
    let has_doubles = match op.alu_types() {
        Some((types, result)) => is_double(result.class, shape) || is_double(types[0].class, b.shape(args[0])),
        None => op == Op::fdot && shape.bits == 64,
    };
    let is_software = options.contains(DoublesOptions::FP64_FULL_SOFTWARE);
    if !has_doubles || !(is_software || options.intersects(doubles_op_to_options_mask(op))) {
        return None;
    }
    b.note(op.name());
    let build = |b: &mut Builder| {
        b.exactly(|b| simpler(b, op, &args, options).unwrap_or_else(|| soft_float::lower(b, op, &args, shape.bits)))
    };
    Some(b.then_rewrite(build, |b, step| lower(b, options, step)))
}

/// `None` for the operations that only integers can stand in for.
fn simpler(b: &mut Builder, op: Op, args: &[Value], options: DoublesOptions) -> Option<Value> {
    let x = args[0];
    let y = args[1.min(args.len() - 1)];
    Some(match op {
        Op::frcp | Op::fsqrt | Op::frsq => refine(b, op, x),
        Op::ftrunc => truncate(b, x),
        Op::ffloor => {
            let whole = b.ftrunc(x);
            expr!(b, (bcsel (flt x whole) (fadd whole {-1.0}) whole))
        }
        Op::fceil => {
            let whole = b.ftrunc(x);
            expr!(b, (bcsel (flt whole x) (fadd whole 1.0) whole))
        }
        // Just below a whole number the difference would round up to one.
        Op::ffract => {
            let fraction = expr!(b, (fsub x (ffloor x)));
            expr!(b, (bcsel (feq fraction 1.0) {1f64.next_down()} fraction))
        }
        // From 2^52 on there are no fraction bits, so adding it rounds them away.
        Op::fround_even => {
            let limit = 2f64.powi(52);
            let magnitude = b.fabs(x);
            let rounded = expr!(b, (ior (fadd (fadd magnitude limit) {-limit}) (iand x {i64::MIN})));
            expr!(b, (bcsel (flt magnitude limit) rounded x))
        }
        Op::fmod => expr!(b, (fsub x (fmul y (ffloor (fdiv x y))))),
        Op::fsub => expr!(b, (fadd x (fneg y))),
        Op::fdiv => divide(b, x, y, options),
        Op::fsign => expr!(b, (bcsel (flt 0.0 x) 1.0 (bcsel (flt x 0.0) {-1.0} {b.float(64, 0.0)}))),
        Op::fmin | Op::fmax => {
            let x_wins = if op == Op::fmin { b.flt(x, y) } else { b.flt(y, x) };
            // Equal operands can differ only in the sign of a zero.
            let if_equal = if op == Op::fmin { b.ior(x, y) } else { b.iand(x, y) };
            expr!(b, (bcsel (feq x y) if_equal (bcsel (ior x_wins (fneu y y)) x y)))
        }
        Op::fsat => expr!(b, (fmin (fmax x 0.0) 1.0)),
        Op::ffma => expr!(b, (fadd (fmul x y) {args[2]})),
        Op::flrp => expr!(b, (fadd (fmul x (fsub 1.0 {args[2]})) (fmul y {args[2]}))),
        Op::fdot => {
            let products = b.fmul(x, y);
            b.fold_channels(Op::fadd, products)
        }
        _ => return None,
    })
}

/// A product with the reciprocal can be a unit off even where the quotient is exact, which `floor` and `mod` turn into
/// a whole one. So it is corrected by its residual. Only significands are divided, so that no step leaves the range.
fn divide(b: &mut Builder, x: Value, y: Value, options: DoublesOptions) -> Value {
    let (dividend, dividend_exponent) = significand_and_exponent(b, x);
    let (divisor, divisor_exponent) = significand_and_exponent(b, y);
    let reciprocal = b.frcp(divisor);
    let estimate = b.fmul(dividend, reciprocal);
    let residual = if options.contains(DoublesOptions::FP64_FULL_SOFTWARE) {
        residual_by_integers(b, dividend, divisor, estimate)
    } else {
        expr!(b, (ffma (fneg divisor) estimate dividend))
    };
    let corrected = b.ffma(residual, reciprocal, estimate);
    let quotient = expr!(b, (ldexp corrected (isub dividend_exponent divisor_exponent)));
    // Zeros, infinities and NaN give an estimate that is already right, and that a correction would spoil. So would
    // the `ldexp` of Mesa 22, which does not keep a double's zero.
    let is_ordinary = expr!(b, (iand (flt 0.0 (fabs estimate)) (flt (fabs estimate) 4.0)));
    b.bcsel(is_ordinary, quotient, estimate)
}

/// An infinity or a NaN is its own significand.
fn significand_and_exponent(b: &mut Builder, x: Value) -> (Value, Value) {
    let is_finite = expr!(b, (flt (fabs x) {f64::INFINITY}));
    let significand = expr!(b, (bcsel is_finite (frexp_sig x) x));
    let exponent = expr!(b, (bcsel is_finite (frexp_exp x) 0));
    (significand, exponent)
}

/// `dividend - divisor * quotient`, where `ffma` would round the product. All three are whole multiples of 2^-53,
/// and the residual is so small that the low 64 bits of each term give it.
fn residual_by_integers(b: &mut Builder, dividend: Value, divisor: Value, quotient: Value) -> Value {
    let [dividend, divisor, quotient] = [dividend, divisor, quotient].map(|x| expr!(b, (f2i (ldexp x 53) 64)));
    expr!(b, (ldexp (i2f (isub (ishl dividend 53) (imul divisor quotient)) 64) {-106}))
}

/// Newton steps from a 32-bit estimate for the significand, each of which doubles the good bits. For zeros,
/// infinities and NaN the 32-bit result is already right.
fn refine(b: &mut Builder, op: Op, x: Value) -> Value {
    let significand = b.frexp_sig(x);
    let exponent = b.frexp_exp(x);
    let refined = if op == Op::frcp {
        let mut reciprocal = expr!(b, (f2f (frcp (f2f significand 32)) 64));
        for _ in 0..NEWTON_STEPS {
            let error = expr!(b, (ffma (fneg significand) reciprocal 1.0));
            reciprocal = b.ffma(error, reciprocal, reciprocal);
        }
        expr!(b, (ldexp reciprocal (ineg exponent)))
    } else {
        let reduced = expr!(b, (ldexp significand (iand exponent 1)));
        let half = expr!(b, (ishr exponent 1));
        let mut inverse = expr!(b, (f2f (frsq (f2f reduced 32)) 64));
        for _ in 0..NEWTON_STEPS {
            let error = expr!(b, (ffma (fneg (fmul reduced inverse)) inverse 1.0));
            inverse = expr!(b, (ffma error (fmul inverse 0.5) inverse));
        }
        let root = b.fmul(reduced, inverse);
        match op {
            Op::frsq => expr!(b, (ldexp inverse (ineg half))),
            _ => expr!(b, (ldexp (ffma (ffma (fneg root) root reduced) (fmul inverse 0.5) root) half)),
        }
    };
    let narrow = b.f2f(x, 32);
    let special = b.alu(op, &[narrow]);
    expr!(b, (bcsel (iand (flt (fabs x) {f64::INFINITY}) (fneu x 0.0)) refined (f2f special 64)))
}

/// Clears the bits of each half that lie below the point.
fn truncate(b: &mut Builder, x: Value) -> Value {
    let low = b.unpack_64_2x32_split_x(x);
    let high = b.unpack_64_2x32_split_y(x);
    let fraction_bits = expr!(b, (imax (isub WHOLE_EXPONENT (iand (ushr high 20) 0x7ff)) 0));
    let keep = expr!(b, (ishl {-1} fraction_bits));
    let is_within_low = expr!(b, (ilt fraction_bits 32));
    let high_mask = expr!(b, (bcsel is_within_low {-1} (bcsel (ilt 52 fraction_bits) {i32::MIN} keep)));
    expr!(b, (pack_64_2x32_split (bcsel is_within_low (iand low keep) 0) (iand high high_mask)))
}
