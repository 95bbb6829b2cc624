//! The operators and built-in functions that take more than one instruction. Each folds on constant arguments.

mod dot;
mod geometry;
mod matrix;
mod packing;
mod transcendental;

use ir::{Builder, Op, Scalar, Shape, Value, float_bits, float_value};
use smallvec::SmallVec;

pub use self::dot::*;
pub use self::geometry::*;
pub use self::matrix::*;
pub use self::packing::*;
pub use self::transcendental::*;
use crate::class::{ByClass, MAX, MIN};
use crate::rvalue::Rvalue;

#[derive(Clone, Copy, PartialEq)]
pub enum Comparison {
    Less,
    LessEqual,
    Greater,
    GreaterEqual,
    Equal,
    NotEqual,
}

/// Compares component by component. The IR has only `<` and `>=`, so the other two orderings swap their operands.
pub fn compare(b: &mut Builder, comparison: Comparison, scalar: Scalar, x: Value, y: Value) -> Value {
    const LESS: ByClass<Op> = ByClass { float: Op::flt, signed: Op::ilt, unsigned: Op::ult };
    const AT_LEAST: ByClass<Op> = ByClass { float: Op::fge, signed: Op::ige, unsigned: Op::uge };
    let (ops, operands) = match comparison {
        Comparison::Less => (LESS, [x, y]),
        Comparison::Greater => (LESS, [y, x]),
        Comparison::GreaterEqual => (AT_LEAST, [x, y]),
        Comparison::LessEqual => (AT_LEAST, [y, x]),
        Comparison::Equal => (ByClass::float_or_integer(Op::feq, Op::ieq), [x, y]),
        Comparison::NotEqual => (ByClass::float_or_integer(Op::fneu, Op::ine), [x, y]),
    };
    b.alu(ops.pick(scalar), &operands)
}

pub fn convert(b: &mut Builder, value: Value, from: Scalar, to: Scalar) -> Value {
    let ops = match (from, to) {
        _ if from == to => return value,
        (_, Scalar::Bool) => {
            let zero = b.int_like(value, 0);
            return compare(b, Comparison::NotEqual, from, value, zero);
        }
        (Scalar::Bool, _) => ByClass::float_or_integer(Op::b2f, Op::b2i),
        _ if from.is_float() => ByClass { float: Op::f2f, signed: Op::f2i, unsigned: Op::f2u },
        _ if from.is_signed() => ByClass::float_or_integer(Op::i2f, Op::i2i),
        _ => ByClass::float_or_integer(Op::u2f, Op::u2u),
    };
    b.convert(ops.pick(to), value, to.bits())
}

/// `x op constant`, for floats.
pub fn with_float(b: &mut Builder, op: Op, x: Value, constant: f64) -> Value {
    let constant = b.float_like(x, constant);
    b.alu(op, &[x, constant])
}

/// `constant op x`, for floats.
fn float_with(b: &mut Builder, constant: f64, op: Op, x: Value) -> Value {
    let constant = b.float_like(x, constant);
    b.alu(op, &[constant, x])
}

/// `outer(inner(x, y), z)`.
pub fn chain(b: &mut Builder, inner: Op, outer: Op, [x, y, z]: [Value; 3]) -> Value {
    let first = b.alu(inner, &[x, y]);
    b.alu(outer, &[first, z])
}

pub fn median(b: &mut Builder, scalar: Scalar, [x, y, z]: [Value; 3]) -> Value {
    let min = MIN.pick(scalar);
    let max = MAX.pick(scalar);
    let low = b.alu(min, &[x, y]);
    let high = chain(b, max, min, [x, y, z]);
    b.alu(max, &[low, high])
}

/// Computes `exact` on constant arguments, so that `acos(-1.0)` is π to the last bit. Otherwise runs `build`.
pub fn unless_constant(
    b: &mut Builder,
    [x, y]: [Value; 2],
    exact: impl Fn(f64, f64) -> f64,
    build: impl FnOnce(&mut Builder) -> Value,
) -> Value {
    let (Some(xs), Some(ys)) = (b.function().constant(x), b.function().constant(y)) else { return build(b) };
    let Shape { bits, components } = b.shape(x);
    let mut results = SmallVec::<[u64; 4]>::new();
    for index in 0..usize::from(components) {
        let result = exact(float_value(xs[index], bits), float_value(ys[index], bits));
        results.push(float_bits(result, bits));
    }
    b.constant(bits, &results)
}

/// Evaluates by Horner's rule. The coefficients come lowest first.
fn polynomial(b: &mut Builder, x: Value, coefficients: &[f64]) -> Value {
    let (&highest, lower) = coefficients.split_last().expect("a polynomial has a term");
    let mut sum = b.float_like(x, highest);
    for &coefficient in lower.iter().rev() {
        let product = b.fmul(sum, x);
        sum = with_float(b, Op::fadd, product, coefficient);
    }
    sum
}

pub fn step(b: &mut Builder, edge: Value, x: Value) -> Value {
    let has_reached = b.fge(x, edge);
    b.b2f(has_reached, b.shape(x).bits)
}

pub fn smoothstep(b: &mut Builder, low: Value, high: Value, x: Value) -> Value {
    let distance = b.fsub(x, low);
    let width = b.fsub(high, low);
    let t = b.fdiv(distance, width);
    let t = b.fsat(t);
    let cubic = polynomial(b, t, &[3.0, -2.0]);
    chain(b, Op::fmul, Op::fmul, [t, t, cubic])
}

/// The fraction, then the whole part.
pub fn modf(b: &mut Builder, x: Value) -> Rvalue {
    let whole = b.ftrunc(x);
    Rvalue::from_iter([b.fsub(x, whole), whole])
}

pub fn is_infinite(b: &mut Builder, x: Value) -> Value {
    let magnitude = b.fabs(x);
    with_float(b, Op::feq, magnitude, f64::INFINITY)
}

/// `find_lsb` gives -1 for zero, which as an unsigned number is above 32.
pub fn trailing_zeros(b: &mut Builder, x: Value) -> Value {
    let lowest = b.find_lsb(x);
    let width = b.word(32);
    b.umin(lowest, width)
}
