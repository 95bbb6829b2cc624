//! The numeric built-in functions, most of which mean what GLSL's do.

use std::f64::consts::PI;

use front::class::{ByClass, EXTRACT_BITS, FIND_MSB, MAX, MIN};
use front::math::*;
use front::rvalue::Rvalue;
use ir::{Builder, Op, Scalar, Value, expr};
use naga::{MathFunction, TypeInner};

/// `first` is the type of the first argument. `None` for what only naga's extensions allow.
pub(super) fn call(b: &mut Builder, function: MathFunction, first: &TypeInner, args: &[Rvalue]) -> Option<Rvalue> {
    use MathFunction::*;
    let scalar = super::types::scalar(first.scalar()?);
    // The arguments, with a matrix as its columns.
    let a: Vec<_> = args.iter().flat_map(Rvalue::leaves).collect();
    let x = a[0];
    let min = MIN.pick(scalar);
    let max = MAX.pick(scalar);
    let value = match function {
        Abs if scalar.is_unsigned() => x,
        Abs => b.alu(ByClass::float_or_integer(Op::fabs, Op::iabs).pick(scalar), &a),
        Sign => b.alu(ByClass::float_or_integer(Op::fsign, Op::isign).pick(scalar), &a),
        Min => b.alu(min, &a),
        Max => b.alu(max, &a),
        Clamp => chain(b, max, min, [x, a[1], a[2]]),
        Saturate => b.fsat(x),
        Sin => b.fsin(x),
        Cos => b.fcos(x),
        Tan => tan(b, x),
        Sinh => sinh(b, x),
        Cosh => cosh(b, x),
        Tanh => tanh(b, x),
        Asin => asin(b, x),
        Acos => acos(b, x),
        Atan => atan(b, x),
        Atan2 => atan2(b, x, a[1]),
        Asinh => asinh(b, x),
        Acosh => acosh(b, x),
        Atanh => atanh(b, x),
        Radians => with_float(b, Op::fmul, x, PI / 180.0),
        Degrees => with_float(b, Op::fmul, x, 180.0 / PI),
        Ceil => b.fceil(x),
        Floor => b.ffloor(x),
        Round => b.fround_even(x),
        Fract => b.ffract(x),
        Trunc => b.ftrunc(x),
        Modf => return Some(modf(b, x)),
        Frexp => return Some(Rvalue::from_iter([b.frexp_sig(x), b.frexp_exp(x)])),
        Ldexp => b.ldexp(x, a[1]),
        Exp => exp(b, x),
        Exp2 => b.fexp2(x),
        Log => log(b, x),
        Log2 => b.flog2(x),
        Pow => b.fpow(x, a[1]),
        Sqrt => b.fsqrt(x),
        InverseSqrt => b.frsq(x),
        Fma => b.ffma(x, a[1], a[2]),
        Mix => b.flrp(x, a[1], a[2]),
        Step => step(b, x, a[1]),
        SmoothStep => smoothstep(b, x, a[1], a[2]),
        QuantizeToF16 => expr!(b, (unpack_half_2x16_split_x (pack_half_2x16_split x 0.0))),
        Dot if scalar.is_float() => b.fdot(x, a[1]),
        Dot => integer_dot(b, x, a[1]),
        Cross => cross(b, x, a[1]),
        Distance => distance(b, x, a[1]),
        Length => length(b, x),
        Normalize => normalize(b, x),
        FaceForward => faceforward(b, x, a[1], a[2]),
        Reflect => reflect(b, x, a[1]),
        Refract => refract(b, x, a[1], a[2]),
        Transpose => return Some(transpose(b, &a)),
        Determinant => determinant(b, &a),
        Pack4x8snorm | Pack2x16snorm => pack_norm(b, Norm::Signed, x),
        Pack4x8unorm | Pack2x16unorm => pack_norm(b, Norm::Unsigned, x),
        Pack2x16float => pack_half_2x16(b, x),
        _ if scalar.bits() == 32 => on_words(b, function, scalar, &a)?,
        _ => return None,
    };
    Some(value.into())
}

/// The functions that take only 32-bit operands.
fn on_words(b: &mut Builder, function: MathFunction, scalar: Scalar, a: &[Value]) -> Option<Value> {
    use MathFunction::*;
    let x = a[0];
    Some(match function {
        CountTrailingZeros => trailing_zeros(b, x),
        CountLeadingZeros => b.uclz(x),
        CountOneBits => b.bit_count(x),
        ReverseBits => b.bitfield_reverse(x),
        FirstTrailingBit => b.find_lsb(x),
        FirstLeadingBit => b.alu(FIND_MSB.pick(scalar), a),
        ExtractBits => {
            let BitField { offset, count } = BitField::clamped(b, a[1], a[2]);
            b.alu(EXTRACT_BITS.pick(scalar), &[x, offset, count])
        }
        InsertBits => {
            let BitField { offset, count } = BitField::clamped(b, a[2], a[3]);
            b.bitfield_insert(x, a[1], offset, count)
        }
        Dot4I8Packed | Dot4U8Packed => {
            let byte = if function == Dot4I8Packed { Scalar::I8 } else { Scalar::U8 };
            let left = unpack_bytes(b, x, byte);
            let right = unpack_bytes(b, a[1], byte);
            integer_dot(b, left, right)
        }
        Pack4xI8 | Pack4xU8 | Pack4xI8Clamp | Pack4xU8Clamp => {
            let bytes = match function {
                Pack4xI8Clamp => expr!(b, (imin (imax x {-128}) 127)),
                Pack4xU8Clamp => expr!(b, (umin x 255)),
                _ => x,
            };
            let placed = expr!(b, (ishl (iand bytes 255) {b.constant(32, &BYTES)}));
            b.fold_channels(Op::ior, placed)
        }
        Unpack4xI8 => unpack_bytes(b, x, Scalar::I8),
        Unpack4xU8 => unpack_bytes(b, x, Scalar::U8),
        Unpack4x8snorm => unpack_norm(b, Norm::Signed, 4, x),
        Unpack4x8unorm => unpack_norm(b, Norm::Unsigned, 4, x),
        Unpack2x16snorm => unpack_norm(b, Norm::Signed, 2, x),
        Unpack2x16unorm => unpack_norm(b, Norm::Unsigned, 2, x),
        Unpack2x16float => unpack_half_2x16(b, x),
        _ => return None,
    })
}

/// Where the bytes of a word start.
const BYTES: [u64; 4] = [0, 8, 16, 24];

/// The four bytes of a word, each extended to 32 bits as its type `byte` says.
fn unpack_bytes(b: &mut Builder, word: Value, byte: Scalar) -> Value {
    let offsets = b.constant(32, &BYTES);
    let count = b.word(8);
    b.alu(EXTRACT_BITS.pick(byte), &[word, offsets, count])
}

fn integer_dot(b: &mut Builder, x: Value, y: Value) -> Value {
    let products = b.imul(x, y);
    b.fold_channels(Op::iadd, products)
}

struct BitField {
    offset: Value,
    count: Value,
}

impl BitField {
    /// WGSL cuts a field off at the end of the word.
    fn clamped(b: &mut Builder, offset: Value, count: Value) -> Self {
        Self { offset: expr!(b, (umin offset 31)), count: expr!(b, (umin count (usub_sat 32 offset))) }
    }
}
