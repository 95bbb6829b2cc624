//! The operators and built-in functions that take more than one instruction. Each folds when its arguments are constant.

use std::f64::consts::{FRAC_PI_2, LN_2, LOG2_E, PI};

use ir::{Builder, Op, Scalar, Value, float_bits, float_value};
use smallvec::SmallVec;

use super::rvalue::Rvalue;

/// Picks what goes with a float, a signed integer, or anything else.
pub fn by_class<T: Copy>(scalar: Scalar, [float, signed, other]: [T; 3]) -> T {
    match scalar {
        _ if scalar.is_float() => float,
        _ if scalar.is_signed() => signed,
        _ => other,
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Comparison {
    Less,
    LessEqual,
    Greater,
    GreaterEqual,
    Equal,
    NotEqual,
}

pub fn compare(b: &mut Builder, comparison: Comparison, scalar: Scalar, x: Value, y: Value) -> Value {
    let ops = match comparison {
        Comparison::Less | Comparison::Greater => [Op::flt, Op::ilt, Op::ult],
        Comparison::LessEqual | Comparison::GreaterEqual => [Op::fge, Op::ige, Op::uge],
        Comparison::Equal => [Op::feq, Op::ieq, Op::ieq],
        Comparison::NotEqual => [Op::fneu, Op::ine, Op::ine],
    };
    let is_mirrored = matches!(comparison, Comparison::Greater | Comparison::LessEqual);
    b.alu(by_class(scalar, ops), &if is_mirrored { [y, x] } else { [x, y] })
}

/// The product of a matrix with a matrix or a vector.
pub fn linear_product(b: &mut Builder, left: &Rvalue, right: &Rvalue) -> Option<Rvalue> {
    match (left, right) {
        (_, &Rvalue::Leaf(scalar)) | (&Rvalue::Leaf(scalar), _) if b.shape(scalar).components == 1 => None,
        (Rvalue::Parts(_), _) => Some(right.map(|vector| {
            let terms = left.parts().iter().zip(0..).fold(None, |sum, (column, row)| {
                let weight = b.channel(vector, row);
                let term = b.fmul(column.leaf(), weight);
                Some(sum.map_or(term, |sum| b.fadd(sum, term)))
            });
            terms.expect("a matrix has columns")
        })),
        (&Rvalue::Leaf(vector), Rvalue::Parts(columns)) => {
            let dots: SmallVec<[_; 4]> = columns.iter().map(|column| b.fdot(vector, column.leaf())).collect();
            Some(b.vec(&dots).into())
        }
        _ => None,
    }
}

pub fn convert(b: &mut Builder, value: Value, from: Scalar, to: Scalar) -> Value {
    let op = match (from, to) {
        _ if from == to => return value,
        (_, Scalar::Bool) => {
            let zero = b.int_like(value, 0);
            return compare(b, Comparison::NotEqual, from, value, zero);
        }
        (Scalar::Bool, _) => by_class(to, [Op::b2f, Op::b2i, Op::b2i]),
        _ if from.is_float() => by_class(to, [Op::f2f, Op::f2i, Op::f2u]),
        _ if from.is_signed() => by_class(to, [Op::i2f, Op::i2i, Op::i2i]),
        _ => by_class(to, [Op::u2f, Op::u2u, Op::u2u]),
    };
    b.convert(op, value, to.bits())
}

pub const MIN: [Op; 3] = [Op::fmin, Op::imin, Op::umin];
pub const MAX: [Op; 3] = [Op::fmax, Op::imax, Op::umax];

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
    let min = by_class(scalar, MIN);
    let max = by_class(scalar, MAX);
    let low = b.alu(min, &[x, y]);
    let high = chain(b, max, min, [x, y, z]);
    b.alu(max, &[low, high])
}

/// Computes `exact` where the arguments are constant, so that `acos(-1.0)` is π to the last bit, else builds `build`.
pub fn unless_constant(
    b: &mut Builder,
    args: [Value; 2],
    exact: impl Fn(f64, f64) -> f64,
    build: impl FnOnce(&mut Builder) -> Value,
) -> Value {
    let [Some(x), Some(y)] = args.map(|arg| b.function().constant(arg)) else { return build(b) };
    let shape = b.shape(args[0]);
    let result = |index: usize| exact(float_value(x[index], shape.bits), float_value(y[index], shape.bits));
    let results: SmallVec<[_; 4]> =
        (0..shape.components.into()).map(|index| float_bits(result(index), shape.bits)).collect();
    b.constant(shape.bits, &results)
}

/// The coefficients come lowest first.
fn polynomial(b: &mut Builder, x: Value, coefficients: &[f64]) -> Value {
    let (&highest, lower) = coefficients.split_last().expect("a polynomial has a term");
    lower.iter().rfold(b.float_like(x, highest), |sum, &coefficient| {
        let product = b.fmul(sum, x);
        with_float(b, Op::fadd, product, coefficient)
    })
}

/// `constant - x` where `condition` holds, else `x`.
fn reflect_if(b: &mut Builder, condition: Value, constant: f64, x: Value) -> Value {
    let reflected = float_with(b, constant, Op::fsub, x);
    b.bcsel(condition, reflected, x)
}

/// `-x` where `sign` is negative, else `x`.
fn with_sign_of(b: &mut Builder, x: Value, sign: Value) -> Value {
    let is_negative = with_float(b, Op::flt, sign, 0.0);
    let negated = b.fneg(x);
    b.bcsel(is_negative, negated, x)
}

pub fn tan(b: &mut Builder, x: Value) -> Value {
    let sin = b.fsin(x);
    let cos = b.fcos(x);
    b.fdiv(sin, cos)
}

/// Whether |x| > 1/2, and then acos |x|, else asin |x|. Since acos |x| = 2 asin √((1 - |x|) / 2), both come from one
/// polynomial on 0..1/2, which interpolates (asin(s) / s - 1) / s² at the Chebyshev nodes of s².
fn small_arc(b: &mut Builder, x: Value) -> (Value, Value) {
    let magnitude = b.fabs(x);
    let is_large = float_with(b, 0.5, Op::flt, magnitude);
    let folded = polynomial(b, magnitude, &[0.5, -0.5]);
    let plain = b.fmul(x, x);
    let square = b.bcsel(is_large, folded, plain);
    let root = b.fsqrt(square);
    let doubled = b.fadd(root, root);
    let factor = b.bcsel(is_large, doubled, magnitude);
    let ratio = polynomial(b, square, &[1.0, 0.16666562, 0.07513281, 0.04207487, 0.04546545]);
    (is_large, b.fmul(factor, ratio))
}

pub fn asin(b: &mut Builder, x: Value) -> Value {
    let (is_large, arc) = small_arc(b, x);
    let magnitude = reflect_if(b, is_large, FRAC_PI_2, arc);
    with_sign_of(b, magnitude, x)
}

pub fn acos(b: &mut Builder, x: Value) -> Value {
    let (is_large, arc) = small_arc(b, x);
    let is_small = b.inot(is_large);
    let is_negative = with_float(b, Op::flt, x, 0.0);
    let of_magnitude = reflect_if(b, is_small, FRAC_PI_2, arc);
    reflect_if(b, is_negative, PI, of_magnitude)
}

/// The angle of a point in the first quadrant. The ratio is kept within 0..1, where Hastings's polynomial is good to
/// 2e-6; the floor under the divisor makes the origin give 0 rather than NaN.
fn quadrant_angle(b: &mut Builder, y: Value, x: Value) -> Value {
    let low = b.fmin(x, y);
    let high = b.fmax(x, y);
    let tiny = if b.shape(x).bits == 16 { half::f16::MIN_POSITIVE.to_f64() } else { f32::MIN_POSITIVE.into() };
    let high = with_float(b, Op::fmax, high, tiny);
    let ratio = b.fdiv(low, high);
    let square = b.fmul(ratio, ratio);
    let series = polynomial(b, square, &[0.99997726, -0.33262347, 0.19354346, -0.11643287, 0.05265332, -0.01172120]);
    let angle = b.fmul(series, ratio);
    let is_steep = b.flt(x, y);
    reflect_if(b, is_steep, FRAC_PI_2, angle)
}

pub fn atan(b: &mut Builder, x: Value) -> Value {
    let magnitude = b.fabs(x);
    let one = b.float_like(x, 1.0);
    let angle = quadrant_angle(b, magnitude, one);
    with_sign_of(b, angle, x)
}

pub fn atan2(b: &mut Builder, y: Value, x: Value) -> Value {
    let rise = b.fabs(y);
    let run = b.fabs(x);
    let angle = quadrant_angle(b, rise, run);
    let is_left = with_float(b, Op::flt, x, 0.0);
    let angle = reflect_if(b, is_left, PI, angle);
    with_sign_of(b, angle, y)
}

pub fn exp(b: &mut Builder, x: Value) -> Value {
    let scaled = with_float(b, Op::fmul, x, LOG2_E);
    b.fexp2(scaled)
}

pub fn log(b: &mut Builder, x: Value) -> Value {
    let log2 = b.flog2(x);
    with_float(b, Op::fmul, log2, LN_2)
}

/// (eˣ op e⁻ˣ) / 2: the hyperbolic sine or cosine.
pub fn hyperbolic(b: &mut Builder, op: Op, x: Value) -> Value {
    let negated = b.fneg(x);
    let terms = [exp(b, x), exp(b, negated)];
    let combined = b.alu(op, &terms);
    with_float(b, Op::fmul, combined, 0.5)
}

/// Beyond the clamp the result has rounded to 1, and e²ˣ would soon overflow.
pub fn tanh(b: &mut Builder, x: Value) -> Value {
    let clamped = with_float(b, Op::fmin, x, if b.shape(x).bits == 16 { 5.0 } else { 10.0 });
    let scaled = with_float(b, Op::fmul, clamped, 2.0 * LOG2_E);
    let power = b.fexp2(scaled);
    let above = with_float(b, Op::fadd, power, -1.0);
    let below = with_float(b, Op::fadd, power, 1.0);
    b.fdiv(above, below)
}

/// log(x + √(x² + offset)).
pub fn area(b: &mut Builder, x: Value, offset: f64) -> Value {
    let square = b.fmul(x, x);
    let radicand = with_float(b, Op::fadd, square, offset);
    let root = b.fsqrt(radicand);
    let sum = b.fadd(x, root);
    log(b, sum)
}

pub fn asinh(b: &mut Builder, x: Value) -> Value {
    let magnitude = b.fabs(x);
    let result = area(b, magnitude, 1.0);
    with_sign_of(b, result, x)
}

pub fn atanh(b: &mut Builder, x: Value) -> Value {
    let above = with_float(b, Op::fadd, x, 1.0);
    let below = float_with(b, 1.0, Op::fsub, x);
    let ratio = b.fdiv(above, below);
    let log2 = b.flog2(ratio);
    with_float(b, Op::fmul, log2, LN_2 / 2.0)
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

pub fn modf(b: &mut Builder, x: Value) -> Rvalue {
    let whole = b.ftrunc(x);
    Rvalue::from_iter([b.fsub(x, whole), whole])
}

pub fn is_infinite(b: &mut Builder, x: Value) -> Value {
    let magnitude = b.fabs(x);
    with_float(b, Op::feq, magnitude, f64::INFINITY)
}

pub fn length(b: &mut Builder, x: Value) -> Value {
    if b.shape(x).components == 1 {
        return b.fabs(x);
    }
    let square = b.fdot(x, x);
    b.fsqrt(square)
}

pub fn distance(b: &mut Builder, x: Value, y: Value) -> Value {
    let difference = b.fsub(x, y);
    length(b, difference)
}

pub fn normalize(b: &mut Builder, x: Value) -> Value {
    if b.shape(x).components == 1 {
        return b.fsign(x);
    }
    let square = b.fdot(x, x);
    let scale = b.frsq(square);
    b.fmul(x, scale)
}

pub fn cross(b: &mut Builder, x: Value, y: Value) -> Value {
    let [plus, minus] = [([1, 2, 0], [2, 0, 1]), ([2, 0, 1], [1, 2, 0])].map(|(of_x, of_y)| {
        let x = b.swizzle(x, &of_x);
        let y = b.swizzle(y, &of_y);
        b.fmul(x, y)
    });
    b.fsub(plus, minus)
}

pub fn faceforward(b: &mut Builder, normal: Value, incident: Value, reference: Value) -> Value {
    let cosine = b.fdot(reference, incident);
    let flipped = b.fneg(normal);
    let is_facing = with_float(b, Op::flt, cosine, 0.0);
    b.bcsel(is_facing, normal, flipped)
}

pub fn reflect(b: &mut Builder, incident: Value, normal: Value) -> Value {
    let cosine = b.fdot(normal, incident);
    let minus_two = b.float_like(cosine, -2.0);
    let twice = b.fmul(cosine, minus_two);
    chain(b, Op::fmul, Op::fadd, [twice, normal, incident])
}

pub fn refract(b: &mut Builder, incident: Value, normal: Value, eta: Value) -> Value {
    let cosine = b.fdot(normal, incident);
    let cosine_squared = b.fmul(cosine, cosine);
    let sine_squared = float_with(b, 1.0, Op::fsub, cosine_squared);
    let bent = chain(b, Op::fmul, Op::fmul, [eta, eta, sine_squared]);
    let k = float_with(b, 1.0, Op::fsub, bent);
    let root = b.fsqrt(k);
    let weight = chain(b, Op::fmul, Op::fadd, [eta, cosine, root]);
    let along_normal = b.fmul(weight, normal);
    let refracted = chain(b, Op::fmul, Op::fsub, [eta, incident, along_normal]);
    let is_total = with_float(b, Op::flt, k, 0.0);
    let zero = b.float_like(k, 0.0);
    b.bcsel(is_total, zero, refracted)
}

pub fn outer_product(b: &mut Builder, column: Value, row: Value) -> Rvalue {
    b.channels(row).into_iter().map(|weight| b.fmul(column, weight)).collect()
}

pub fn transpose(b: &mut Builder, columns: &[Value]) -> Rvalue {
    (0..b.shape(columns[0]).components)
        .map(|row| {
            let entries: SmallVec<[_; 4]> = columns.iter().map(|&column| b.channel(column, row)).collect();
            b.vec(&entries)
        })
        .collect()
}

/// The determinants of a square matrix's submatrices, each made once. Columns and rows go by bit masks.
struct Minors {
    entries: SmallVec<[SmallVec<[Value; 4]>; 4]>,
    known: [[Option<Value>; 16]; 16],
}

impl Minors {
    fn new(b: &mut Builder, columns: &[Value]) -> Self {
        Self { entries: columns.iter().map(|&column| b.channels(column)).collect(), known: Default::default() }
    }

    fn all(&self) -> usize {
        (1 << self.entries.len()) - 1
    }

    /// Expands along the first column.
    fn get(&mut self, b: &mut Builder, columns: usize, rows: usize) -> Value {
        let first = columns.trailing_zeros() as usize;
        if columns.is_power_of_two() {
            return self.entries[first][rows.trailing_zeros() as usize];
        }
        if self.known[columns][rows].is_none() {
            self.known[columns][rows] =
                (0..4).filter(|row| rows >> row & 1 != 0).zip(0..).fold(None, |sum, (row, rank)| {
                    let minor = self.get(b, columns & !(1 << first), rows & !(1 << row));
                    let term = b.fmul(self.entries[first][row], minor);
                    Some(sum.map_or(term, |sum| b.alu(if rank % 2 == 0 { Op::fadd } else { Op::fsub }, &[sum, term])))
                });
        }
        self.known[columns][rows].expect("a minor has rows")
    }
}

pub fn determinant(b: &mut Builder, columns: &[Value]) -> Value {
    let mut minors = Minors::new(b, columns);
    minors.get(b, minors.all(), minors.all())
}

/// The adjugate over the determinant.
pub fn inverse(b: &mut Builder, columns: &[Value]) -> Rvalue {
    let mut minors = Minors::new(b, columns);
    let all = minors.all();
    let determinant = minors.get(b, all, all);
    let scale = b.frcp(determinant);
    (0..columns.len())
        .map(|column| {
            let cofactors = (0..columns.len()).map(|row| {
                let minor = minors.get(b, all & !(1 << row), all & !(1 << column));
                if (row + column) % 2 == 0 { minor } else { b.fneg(minor) }
            });
            let cofactors: SmallVec<[_; 4]> = cofactors.collect();
            let cofactors = b.vec(&cofactors);
            b.fmul(cofactors, scale)
        })
        .collect()
}

/// The high and low halves of a product, after an empty result.
pub fn multiply_extended(b: &mut Builder, op: Op, x: Value, y: Value) -> Rvalue {
    let product = b.alu(op, &[x, y]);
    let high = b.unpack_64_2x32_split_y(product);
    let low = b.unpack_64_2x32_split_x(product);
    Rvalue::from_iter([Rvalue::Void, high.into(), low.into()])
}

/// `find_lsb` gives -1 for zero, which as an unsigned number is above 32.
pub fn trailing_zeros(b: &mut Builder, x: Value) -> Value {
    let lowest = b.find_lsb(x);
    let width = b.word(32);
    b.umin(lowest, width)
}

/// The two components of a vector as the operands of `op`.
pub fn join(b: &mut Builder, op: Op, pair: Value) -> Value {
    let halves = b.channels(pair);
    b.alu(op, &halves)
}

pub fn split(b: &mut Builder, ops: [Op; 2], x: Value) -> Value {
    let halves = ops.map(|op| b.alu(op, &[x]));
    b.vec(&halves)
}

#[derive(Clone, Copy, PartialEq)]
pub enum Norm {
    Signed,
    Unsigned,
}

impl Norm {
    /// The integer that stands for 1.0 in a field of `bits`.
    fn one(self, bits: u8) -> f64 {
        ((1_u32 << (bits - u8::from(self == Self::Signed))) - 1).into()
    }
}

/// Where each of the equal fields of a word starts.
fn field_offsets(b: &mut Builder, fields: u8) -> Value {
    let offsets: SmallVec<[u64; 4]> = (0..fields).map(|index| (32 / fields * index).into()).collect();
    b.constant(32, &offsets)
}

pub fn pack_norm(b: &mut Builder, norm: Norm, x: Value) -> Value {
    let fields = b.shape(x).components;
    let clamped = match norm {
        Norm::Unsigned => b.fsat(x),
        Norm::Signed => {
            let low = b.float(32, -1.0);
            let high = b.float(32, 1.0);
            chain(b, Op::fmax, Op::fmin, [x, low, high])
        }
    };
    let scaled = with_float(b, Op::fmul, clamped, norm.one(32 / fields));
    let rounded = b.fround_even(scaled);
    let mut integers = b.f2i(rounded, 32);
    if norm == Norm::Signed {
        let mask = b.word((1 << (32 / fields)) - 1);
        integers = b.iand(integers, mask);
    }
    let shifts = field_offsets(b, fields);
    let placed = b.ishl(integers, shifts);
    b.fold_channels(Op::ior, placed)
}

pub fn unpack_norm(b: &mut Builder, norm: Norm, fields: u8, word: Value) -> Value {
    let offsets = field_offsets(b, fields);
    let bits = b.word((32 / fields).into());
    let extract = if norm == Norm::Signed { Op::ibitfield_extract } else { Op::ubitfield_extract };
    let integers = b.alu(extract, &[word, offsets, bits]);
    let floats = b.i2f(integers, 32);
    let scaled = with_float(b, Op::fdiv, floats, norm.one(32 / fields));
    if norm == Norm::Signed { with_float(b, Op::fmax, scaled, -1.0) } else { scaled }
}
