//! The numeric built-in functions, most of which mean what GLSL's do.

use std::f64::consts::PI;

use front::math::*;
use front::rvalue::Rvalue;
use ir::{Builder, Op, Scalar, Value, expr};
use naga::{MathFunction, TypeInner};

/// `first` is the type of the first argument. `None` for what only naga's extensions allow.
pub fn call(b: &mut Builder, function: MathFunction, first: &TypeInner, args: &[Rvalue]) -> Option<Rvalue> {
    use MathFunction::*;
    let scalar = super::types::scalar(first.scalar()?);
    let a = Vec::from_iter(args.iter().flat_map(Rvalue::leaves));
    let x = a[0];
    let min = by_class(scalar, MIN);
    let max = by_class(scalar, MAX);
    let value = match function {
        Abs if scalar.is_unsigned() => x,
        Abs => b.alu(by_class(scalar, [Op::fabs, Op::iabs, Op::iabs]), &a),
        Sign => b.alu(by_class(scalar, [Op::fsign, Op::isign, Op::isign]), &a),
        Min => b.alu(min, &a),
        Max => b.alu(max, &a),
        Clamp => chain(b, max, min, [x, a[1], a[2]]),
        Saturate => b.fsat(x),
        Sin => b.fsin(x),
        Cos => b.fcos(x),
        Tan => tan(b, x),
        Sinh => hyperbolic(b, Op::fsub, x),
        Cosh => hyperbolic(b, Op::fadd, x),
        Tanh => tanh(b, x),
        Asin => asin(b, x),
        Acos => acos(b, x),
        Atan => atan(b, x),
        Atan2 => atan2(b, x, a[1]),
        Asinh => asinh(b, x),
        Acosh => area(b, x, -1.0),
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
        Dot => integer_dot(b, [x, a[1]]),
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
        Pack2x16float => join(b, Op::pack_half_2x16_split, x),
        _ if scalar.bits() == 32 => on_words(b, function, scalar, &a)?,
        _ => return None,
    };
    Some(value.into())
}

fn on_words(b: &mut Builder, function: MathFunction, scalar: Scalar, a: &[Value]) -> Option<Value> {
    use MathFunction::*;
    let x = a[0];
    Some(match function {
        CountTrailingZeros => trailing_zeros(b, x),
        CountLeadingZeros => b.uclz(x),
        CountOneBits => b.bit_count(x),
        ReverseBits => b.bitfield_reverse(x),
        FirstTrailingBit => b.find_lsb(x),
        FirstLeadingBit => b.alu(by_class(scalar, [Op::ifind_msb, Op::ifind_msb, Op::ufind_msb]), a),
        ExtractBits => {
            let [offset, count] = field(b, a[1], a[2]);
            b.alu(if scalar.is_signed() { Op::ibitfield_extract } else { Op::ubitfield_extract }, &[x, offset, count])
        }
        InsertBits => {
            let [offset, count] = field(b, a[2], a[3]);
            b.bitfield_insert(x, a[1], offset, count)
        }
        Dot4I8Packed | Dot4U8Packed => {
            let factors = [x, a[1]].map(|word| unpack_bytes(b, word, function == Dot4I8Packed));
            integer_dot(b, factors)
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
        Unpack4xI8 | Unpack4xU8 => unpack_bytes(b, x, function == Unpack4xI8),
        Unpack4x8snorm => unpack_norm(b, Norm::Signed, 4, x),
        Unpack4x8unorm => unpack_norm(b, Norm::Unsigned, 4, x),
        Unpack2x16snorm => unpack_norm(b, Norm::Signed, 2, x),
        Unpack2x16unorm => unpack_norm(b, Norm::Unsigned, 2, x),
        Unpack2x16float => split(b, [Op::unpack_half_2x16_split_x, Op::unpack_half_2x16_split_y], x),
        _ => return None,
    })
}

/// Where the bytes of a word start.
const BYTES: [u64; 4] = [0, 8, 16, 24];

fn unpack_bytes(b: &mut Builder, word: Value, is_signed: bool) -> Value {
    let offsets = b.constant(32, &BYTES);
    let count = b.word(8);
    b.alu(if is_signed { Op::ibitfield_extract } else { Op::ubitfield_extract }, &[word, offsets, count])
}

fn integer_dot(b: &mut Builder, factors: [Value; 2]) -> Value {
    let products = b.alu(Op::imul, &factors);
    b.fold_channels(Op::iadd, products)
}

/// A bit field is cut off at the end of the word.
fn field(b: &mut Builder, offset: Value, count: Value) -> [Value; 2] {
    [expr!(b, (umin offset 31)), expr!(b, (umin count (usub_sat 32 offset)))]
}
