//! The built-in functions, other than those that sample textures. [`super::pattern`] explains the signatures.
//!
//! A row gives a name, the dialects that have it, the scalars that `T` stands for, a signature, and what a call
//! builds from the builder `b` and the arguments `a`.

use std::f64::consts::PI;

use front::class::*;
use front::math::Comparison::*;
use front::math::*;
use front::rvalue::Rvalue;
use front::subgroup::rotate;
use ir::AtomicOp::*;
use ir::Scalar::{self, *};
use ir::Scope::*;
use ir::{Builder, Clock, Dim, ImageType, Mode, Op, RayProperty, Shape, Storage, Value};

use super::Arguments;
use super::memory::*;
use super::ray::{invoke, query, query_positions};
use crate::dialect::{Gate, NEVER, Stages, since, with};
use crate::extensions::Extension::*;
use crate::features::*;
use crate::signature::ExprFlags;

pub(super) struct Row {
    pub name: &'static str,
    pub gate: Gate,
    pub scalars: &'static [Scalar],
    /// For a function of images: which it takes.
    pub accepts: fn(ImageType) -> bool,
    pub pattern: &'static str,
    pub flags: ExprFlags,
    pub emit: fn(&mut Builder, &Arguments) -> Rvalue,
}

const SINGLES: &[Scalar] = &[F32, F16];
const FLOATS: &[Scalar] = &[F32, F64, F16];
const SIGNED: &[Scalar] = &[I32, I64, I16, I8];
const WIDE: &[Scalar] = &[I32, U32, I64, U64, I16, U16];
const INTEGERS: &[Scalar] = &[I32, U32, I64, U64, I16, U16, I8, U8];
const BITS: &[Scalar] = &[I32, U32, I64, U64, I16, U16, I8, U8, Bool];
const NUMBERS: &[Scalar] = &[F32, F64, F16, I32, U32, I64, U64, I16, U16, I8, U8];
const ALL: &[Scalar] = &[F32, F64, F16, I32, U32, I64, U64, I16, U16, I8, U8, Bool];
const ATOMIC_INTEGERS: &[Scalar] = &[I32, U32, I64, U64];
const ATOMIC_NUMBERS: &[Scalar] = &[I32, U32, I64, U64, F32, F64];
/// For a signature without a `T`.
const ONCE: &[Scalar] = &[F32];
/// For a function of images, whose `T` is the image's texel.
const IMAGE: &[Scalar] = &[];

const ARB_BALLOT: Gate = with(&[ARB_shader_ballot]);
const ARB_VOTE: Gate = with(&[ARB_shader_group_vote]);
const ARITHMETIC: Gate = with(&[KHR_shader_subgroup_arithmetic]);
const ATOMICS: Gate = STORAGE_BLOCKS.or(&[ARB_compute_shader]);
const BALLOT: Gate = with(&[KHR_shader_subgroup_ballot]);
const BIT_ENCODING: Gate = since(330, 300).or(&[ARB_shader_bit_encoding, ARB_gpu_shader5]);
const CLOCK: Gate = with(&[ARB_shader_clock]);
const CLUSTERED: Gate = with(&[KHR_shader_subgroup_clustered]);
const COUNTER_OPS: Gate = with(&[ARB_shader_atomic_counter_ops]);
const DERIVATIVES: Gate = since(110, 300).or(&[OES_standard_derivatives]).only(Stages::QUADS);
const DERIVATIVE_CONTROL: Gate = since(450, NEVER).or(&[ARB_derivative_control]).only(Stages::QUADS);
const DOT: Gate = with(&[EXT_integer_dot_product]);
const EXPONENTS: Gate = INTEGER_FUNCTIONS.or(&[ARB_gpu_shader_fp64]);
const FLOAT_EXCHANGE: Gate = since(450, 320).or(&[ARB_ES3_1_compatibility]);
const IMAGE_ATOMICS: Gate = since(420, 320).or(&[ARB_shader_image_load_store]);
const INTEGER_FUNCTIONS: Gate = since(400, 310).or(&[ARB_gpu_shader5, MESA_shader_integer_functions]);
const INTEGER_MIX: Gate = since(450, 310).or(&[EXT_shader_integer_mix, ARB_ES3_1_compatibility, ARB_gpu_shader_int64]);
const INTEL: Gate = with(&[INTEL_shader_integer_functions2]);
const INTERPOLATE: Gate = SAMPLE_INTERPOLATION.only(Stages::FRAGMENT);
const IN_WORKGROUPS: Gate = ALWAYS.only(Stages::WORKGROUPS);
const KHR_VOTE: Gate = with(&[KHR_shader_subgroup_vote]);
const PACK_BYTES: Gate = since(400, 310).or(&[ARB_shading_language_packing, ARB_gpu_shader5]);
const PACK_HALVES: Gate = since(420, 300).or(&[ARB_shading_language_packing]);
const PACK_UNORM: Gate = since(400, 300).or(&[ARB_shading_language_packing, ARB_gpu_shader5]);
const QUAD: Gate = with(&[KHR_shader_subgroup_quad]);
const REALTIME_CLOCK: Gate = with(&[EXT_shader_realtime_clock]);
const RELATIVE: Gate = with(&[KHR_shader_subgroup_shuffle_relative]);
const ROTATE: Gate = with(&[KHR_shader_subgroup_rotate]);
pub(super) const SAMPLE_COUNTS: Gate = since(450, NEVER).or(&[ARB_shader_texture_image_samples]);
const SHUFFLE: Gate = with(&[KHR_shader_subgroup_shuffle]);
const TRINARY: Gate = with(&[AMD_shader_trinary_minmax]);
const VOTE: Gate = since(460, NEVER);

const MEMORY: Storage = Storage::all().difference(Storage::OUTPUT);

fn has_samples(image: ImageType) -> bool {
    image.multisampled
}

fn can_be_sparse(image: ImageType) -> bool {
    !matches!(image.dim, Dim::D1 | Dim::Buffer)
}

fn has_integers(image: ImageType) -> bool {
    image.texel.is_integer()
}

fn has_floats(image: ImageType) -> bool {
    image.texel.is_float()
}

fn alu(b: &mut Builder, ops: ByClass<Op>, a: &Arguments) -> Value {
    b.alu(ops.pick(a.scalar), &a.leaves())
}

fn by_sign(b: &mut Builder, signed: Op, unsigned: Op, a: &Arguments) -> Value {
    alu(b, ByClass::signed_or_unsigned(signed, unsigned), a)
}

fn alu_chain(b: &mut Builder, inner: ByClass<Op>, outer: ByClass<Op>, a: &Arguments) -> Value {
    chain(b, inner.pick(a.scalar), outer.pick(a.scalar), [a[0], a[1], a[2]])
}

/// A result and an output, each one op on all the arguments.
fn with_output(b: &mut Builder, result: Op, output: Op, a: &Arguments) -> Rvalue {
    let result = b.alu(result, &a.leaves());
    let output = b.alu(output, &a.leaves());
    Rvalue::from_iter([result, output])
}

/// No result, and then the high and low halves of the 64-bit product that `op` gives.
fn multiply_extended(b: &mut Builder, op: Op, x: Value, y: Value) -> Rvalue {
    let product = b.alu(op, &[x, y]);
    let high = b.unpack_64_2x32_split_y(product);
    let low = b.unpack_64_2x32_split_x(product);
    Rvalue::from_iter([Rvalue::Void, high.into(), low.into()])
}

/// A third argument is added with saturation.
fn saturating_dot(b: &mut Builder, signs: Signs, a: &Arguments) -> Value {
    let sum = integer_dot(b, signs, a[0], a[1], b.shape(a[0]).bits.max(32));
    if a.values.len() == 2 {
        return sum;
    }
    if signs == Signs::Neither { b.uadd_sat(sum, a[2]) } else { b.iadd_sat(sum, a[2]) }
}

/// Runs `build`, which approximates, unless `x` is constant and so can be given to `constant`.
fn exact(b: &mut Builder, x: Value, constant: fn(f64) -> f64, build: fn(&mut Builder, Value) -> Value) -> Value {
    unless_constant(b, [x, x], |x, _| constant(x), |b| build(b, x))
}

macro_rules! functions {
    (|$b:ident, $a:ident| $($section:ident {$(
        $name:ident: $gate:expr, $scalars:expr, $(if $accepts:ident,)? $pattern:literal => $emit:expr;
    )+})+) => {
        #[allow(unused_variables)]
        pub(super) static FUNCTIONS: &[Row] = &[$($(Row {
            name: stringify!($name),
            gate: $gate,
            scalars: $scalars,
            accepts: |image| true $(&& $accepts(image))?,
            pattern: $pattern,
            flags: functions!(@$section),
            emit: |$b, $a| Rvalue::from($emit),
        },)+)+];
    };
    (@foldable) => { ExprFlags::all().difference(ExprFlags::EAGER) };
    (@pure) => { ExprFlags::PURE };
    (@effect) => { ExprFlags::empty() };
}

functions! {
    |b, a|
    foldable {
        // 8.1 Angles and trigonometry.
        radians: ALWAYS, SINGLES, "T.n <- T.n" => with_float(b, Op::fmul, a[0], PI / 180.0);
        degrees: ALWAYS, SINGLES, "T.n <- T.n" => with_float(b, Op::fmul, a[0], 180.0 / PI);
        sin: ALWAYS, SINGLES, "T.n <- T.n" => b.fsin(a[0]);
        cos: ALWAYS, SINGLES, "T.n <- T.n" => b.fcos(a[0]);
        tan: ALWAYS, SINGLES, "T.n <- T.n" => tan(b, a[0]);
        asin: ALWAYS, SINGLES, "T.n <- T.n" => exact(b, a[0], libm::asin, asin);
        acos: ALWAYS, SINGLES, "T.n <- T.n" => exact(b, a[0], libm::acos, acos);
        atan: ALWAYS, SINGLES, "T.n <- T.n" => exact(b, a[0], libm::atan, atan);
        atan: ALWAYS, SINGLES, "T.n <- T.n, T.n"
            => unless_constant(b, [a[0], a[1]], libm::atan2, |b| atan2(b, a[0], a[1]));
        sinh: V130, SINGLES, "T.n <- T.n" => sinh(b, a[0]);
        cosh: V130, SINGLES, "T.n <- T.n" => cosh(b, a[0]);
        tanh: V130, SINGLES, "T.n <- T.n" => tanh(b, a[0]);
        asinh: V130, SINGLES, "T.n <- T.n" => asinh(b, a[0]);
        acosh: V130, SINGLES, "T.n <- T.n" => acosh(b, a[0]);
        atanh: V130, SINGLES, "T.n <- T.n" => atanh(b, a[0]);

        // 8.2 Exponentials.
        pow: ALWAYS, SINGLES, "T.n <- T.n, T.n" => b.fpow(a[0], a[1]);
        exp: ALWAYS, SINGLES, "T.n <- T.n" => exact(b, a[0], libm::exp, exp);
        log: ALWAYS, SINGLES, "T.n <- T.n" => exact(b, a[0], libm::log, log);
        exp2: ALWAYS, SINGLES, "T.n <- T.n" => b.fexp2(a[0]);
        log2: ALWAYS, SINGLES, "T.n <- T.n" => b.flog2(a[0]);
        sqrt: ALWAYS, FLOATS, "T.n <- T.n" => b.fsqrt(a[0]);
        inversesqrt: ALWAYS, FLOATS, "T.n <- T.n" => b.frsq(a[0]);

        // 8.3 Common functions.
        abs: ALWAYS, FLOATS, "T.n <- T.n" => b.fabs(a[0]);
        abs: V130, SIGNED, "T.n <- T.n" => b.iabs(a[0]);
        sign: ALWAYS, FLOATS, "T.n <- T.n" => b.fsign(a[0]);
        sign: V130, SIGNED, "T.n <- T.n" => b.isign(a[0]);
        floor: ALWAYS, FLOATS, "T.n <- T.n" => b.ffloor(a[0]);
        ceil: ALWAYS, FLOATS, "T.n <- T.n" => b.fceil(a[0]);
        fract: ALWAYS, FLOATS, "T.n <- T.n" => b.ffract(a[0]);
        trunc: V130, FLOATS, "T.n <- T.n" => b.ftrunc(a[0]);
        round: V130, FLOATS, "T.n <- T.n" => b.fround_even(a[0]);
        roundEven: V130, FLOATS, "T.n <- T.n" => b.fround_even(a[0]);
        mod: ALWAYS, FLOATS, "T.n <- T.n, T.n" => b.fmod(a[0], a[1]);
        mod: ALWAYS, FLOATS, "T.v <- T.v, T" => b.fmod(a[0], a[1]);
        min: ALWAYS, FLOATS, "T.n <- T.n, T.n" => b.fmin(a[0], a[1]);
        min: ALWAYS, FLOATS, "T.v <- T.v, T" => b.fmin(a[0], a[1]);
        min: V130, INTEGERS, "T.n <- T.n, T.n" => alu(b, MIN, a);
        min: V130, INTEGERS, "T.v <- T.v, T" => alu(b, MIN, a);
        max: ALWAYS, FLOATS, "T.n <- T.n, T.n" => b.fmax(a[0], a[1]);
        max: ALWAYS, FLOATS, "T.v <- T.v, T" => b.fmax(a[0], a[1]);
        max: V130, INTEGERS, "T.n <- T.n, T.n" => alu(b, MAX, a);
        max: V130, INTEGERS, "T.v <- T.v, T" => alu(b, MAX, a);
        clamp: ALWAYS, FLOATS, "T.n <- T.n, T.n, T.n" => alu_chain(b, MAX, MIN, a);
        clamp: ALWAYS, FLOATS, "T.v <- T.v, T, T" => alu_chain(b, MAX, MIN, a);
        clamp: V130, INTEGERS, "T.n <- T.n, T.n, T.n" => alu_chain(b, MAX, MIN, a);
        clamp: V130, INTEGERS, "T.v <- T.v, T, T" => alu_chain(b, MAX, MIN, a);
        mix: ALWAYS, FLOATS, "T.n <- T.n, T.n, T.n" => b.flrp(a[0], a[1], a[2]);
        mix: ALWAYS, FLOATS, "T.v <- T.v, T.v, T" => b.flrp(a[0], a[1], a[2]);
        mix: V130, FLOATS, "T.n <- T.n, T.n, bool.n" => b.bcsel(a[2], a[1], a[0]);
        mix: INTEGER_MIX, BITS, "T.n <- T.n, T.n, bool.n" => b.bcsel(a[2], a[1], a[0]);
        step: ALWAYS, FLOATS, "T.n <- T.n, T.n" => step(b, a[0], a[1]);
        step: ALWAYS, FLOATS, "T.v <- T, T.v" => step(b, a[0], a[1]);
        smoothstep: ALWAYS, FLOATS, "T.n <- T.n, T.n, T.n" => smoothstep(b, a[0], a[1], a[2]);
        smoothstep: ALWAYS, FLOATS, "T.v <- T, T, T.v" => smoothstep(b, a[0], a[1], a[2]);
        isnan: V130, FLOATS, "bool.n <- T.n" => b.exactly(|b| b.fneu(a[0], a[0]));
        isinf: V130, FLOATS, "bool.n <- T.n" => b.exactly(|b| is_infinite(b, a[0]));
        fma: GPU_SHADER5.or(&[ARB_gpu_shader_fp64]), FLOATS, "T.n <- T.n, T.n, T.n" => b.ffma(a[0], a[1], a[2]);
        ldexp: EXPONENTS, FLOATS, "T.n <- T.n, i32.n" => b.ldexp(a[0], a[1]);
        floatBitsToInt: BIT_ENCODING, &[F32], "i32.n <- T.n" => a[0];
        floatBitsToUint: BIT_ENCODING, &[F32], "u32.n <- T.n" => a[0];
        intBitsToFloat: BIT_ENCODING, &[I32], "f32.n <- T.n" => a[0];
        uintBitsToFloat: BIT_ENCODING, &[U32], "f32.n <- T.n" => a[0];
        doubleBitsToInt64: INT64, &[F64], "i64.n <- T.n" => a[0];
        doubleBitsToUint64: INT64, &[F64], "u64.n <- T.n" => a[0];
        int64BitsToDouble: INT64, &[I64], "f64.n <- T.n" => a[0];
        uint64BitsToDouble: INT64, &[U64], "f64.n <- T.n" => a[0];
        float16BitsToInt16: EXPLICIT_TYPES, &[F16], "i16.n <- T.n" => a[0];
        float16BitsToUint16: EXPLICIT_TYPES, &[F16], "u16.n <- T.n" => a[0];
        halfBitsToInt16: EXPLICIT_TYPES, &[F16], "i16.n <- T.n" => a[0];
        halfBitsToUint16: EXPLICIT_TYPES, &[F16], "u16.n <- T.n" => a[0];
        int16BitsToFloat16: EXPLICIT_TYPES, &[I16], "f16.n <- T.n" => a[0];
        uint16BitsToFloat16: EXPLICIT_TYPES, &[U16], "f16.n <- T.n" => a[0];
        int16BitsToHalf: EXPLICIT_TYPES, &[I16], "f16.n <- T.n" => a[0];
        uint16BitsToHalf: EXPLICIT_TYPES, &[U16], "f16.n <- T.n" => a[0];
        min3: TRINARY, NUMBERS, "T.n <- T.n, T.n, T.n" => alu_chain(b, MIN, MIN, a);
        max3: TRINARY, NUMBERS, "T.n <- T.n, T.n, T.n" => alu_chain(b, MAX, MAX, a);
        mid3: TRINARY, NUMBERS, "T.n <- T.n, T.n, T.n" => median(b, a.scalar, [a[0], a[1], a[2]]);

        // 8.4 Packing.
        packUnorm2x16: PACK_UNORM, ONCE, "u32 <- f32.2" => pack_norm(b, Norm::Unsigned, a[0]);
        unpackUnorm2x16: PACK_UNORM, ONCE, "f32.2 <- u32" => unpack_norm(b, Norm::Unsigned, 2, a[0]);
        packUnorm4x8: PACK_BYTES, ONCE, "u32 <- f32.4" => pack_norm(b, Norm::Unsigned, a[0]);
        unpackUnorm4x8: PACK_BYTES, ONCE, "f32.4 <- u32" => unpack_norm(b, Norm::Unsigned, 4, a[0]);
        packSnorm2x16: PACK_HALVES, ONCE, "u32 <- f32.2" => pack_norm(b, Norm::Signed, a[0]);
        unpackSnorm2x16: PACK_HALVES, ONCE, "f32.2 <- u32" => unpack_norm(b, Norm::Signed, 2, a[0]);
        packSnorm4x8: PACK_BYTES, ONCE, "u32 <- f32.4" => pack_norm(b, Norm::Signed, a[0]);
        unpackSnorm4x8: PACK_BYTES, ONCE, "f32.4 <- u32" => unpack_norm(b, Norm::Signed, 4, a[0]);
        packHalf2x16: PACK_HALVES, ONCE, "u32 <- f32.2" => pack_half_2x16(b, a[0]);
        unpackHalf2x16: PACK_HALVES, ONCE, "f32.2 <- u32" => unpack_half_2x16(b, a[0]);
        packDouble2x32: DOUBLES, ONCE, "f64 <- u32.2" => b.pack(a[0]);
        unpackDouble2x32: DOUBLES, ONCE, "u32.2 <- f64" => b.unpack(a[0], 32);
        packInt2x32: INT64, ONCE, "i64 <- i32.2" => b.pack(a[0]);
        unpackInt2x32: INT64, ONCE, "i32.2 <- i64" => b.unpack(a[0], 32);
        packUint2x32: INT64, ONCE, "u64 <- u32.2" => b.pack(a[0]);
        unpackUint2x32: INT64, ONCE, "u32.2 <- u64" => b.unpack(a[0], 32);
        packFloat2x16: EXPLICIT_TYPES, ONCE, "u32 <- f16.2" => b.pack(a[0]);
        unpackFloat2x16: EXPLICIT_TYPES, ONCE, "f16.2 <- u32" => b.unpack(a[0], 16);
        packInt2x16: EXPLICIT_TYPES, ONCE, "i32 <- i16.2" => b.pack(a[0]);
        unpackInt2x16: EXPLICIT_TYPES, ONCE, "i16.2 <- i32" => b.unpack(a[0], 16);
        packUint2x16: EXPLICIT_TYPES, ONCE, "u32 <- u16.2" => b.pack(a[0]);
        unpackUint2x16: EXPLICIT_TYPES, ONCE, "u16.2 <- u32" => b.unpack(a[0], 16);
        packInt4x16: EXPLICIT_TYPES, ONCE, "i64 <- i16.4" => b.pack(a[0]);
        unpackInt4x16: EXPLICIT_TYPES, ONCE, "i16.4 <- i64" => b.unpack(a[0], 16);
        packUint4x16: EXPLICIT_TYPES, ONCE, "u64 <- u16.4" => b.pack(a[0]);
        unpackUint4x16: EXPLICIT_TYPES, ONCE, "u16.4 <- u64" => b.unpack(a[0], 16);
        pack16: EXPLICIT_TYPES, ONCE, "i16 <- i8.2" => b.pack(a[0]);
        pack16: EXPLICIT_TYPES, ONCE, "u16 <- u8.2" => b.pack(a[0]);
        pack32: EXPLICIT_TYPES, ONCE, "i32 <- i8.4" => b.pack(a[0]);
        pack32: EXPLICIT_TYPES, ONCE, "u32 <- u8.4" => b.pack(a[0]);
        pack32: EXPLICIT_TYPES, ONCE, "i32 <- i16.2" => b.pack(a[0]);
        pack32: EXPLICIT_TYPES, ONCE, "u32 <- u16.2" => b.pack(a[0]);
        pack64: EXPLICIT_TYPES, ONCE, "i64 <- i16.4" => b.pack(a[0]);
        pack64: EXPLICIT_TYPES, ONCE, "u64 <- u16.4" => b.pack(a[0]);
        pack64: EXPLICIT_TYPES, ONCE, "i64 <- i32.2" => b.pack(a[0]);
        pack64: EXPLICIT_TYPES, ONCE, "u64 <- u32.2" => b.pack(a[0]);
        unpack8: EXPLICIT_TYPES, ONCE, "i8.2 <- i16" => b.unpack(a[0], 8);
        unpack8: EXPLICIT_TYPES, ONCE, "u8.2 <- u16" => b.unpack(a[0], 8);
        unpack8: EXPLICIT_TYPES, ONCE, "i8.4 <- i32" => b.unpack(a[0], 8);
        unpack8: EXPLICIT_TYPES, ONCE, "u8.4 <- u32" => b.unpack(a[0], 8);
        unpack16: EXPLICIT_TYPES, ONCE, "i16.2 <- i32" => b.unpack(a[0], 16);
        unpack16: EXPLICIT_TYPES, ONCE, "u16.2 <- u32" => b.unpack(a[0], 16);
        unpack16: EXPLICIT_TYPES, ONCE, "i16.4 <- i64" => b.unpack(a[0], 16);
        unpack16: EXPLICIT_TYPES, ONCE, "u16.4 <- u64" => b.unpack(a[0], 16);
        unpack32: EXPLICIT_TYPES, ONCE, "i32.2 <- i64" => b.unpack(a[0], 32);
        unpack32: EXPLICIT_TYPES, ONCE, "u32.2 <- u64" => b.unpack(a[0], 32);

        // 8.5 Geometry.
        length: ALWAYS, FLOATS, "T <- T.n" => length(b, a[0]);
        distance: ALWAYS, FLOATS, "T <- T.n, T.n" => distance(b, a[0], a[1]);
        dot: ALWAYS, FLOATS, "T <- T.n, T.n" => b.fdot(a[0], a[1]);
        cross: ALWAYS, FLOATS, "T.3 <- T.3, T.3" => cross(b, a[0], a[1]);
        normalize: ALWAYS, FLOATS, "T.n <- T.n" => normalize(b, a[0]);
        faceforward: ALWAYS, FLOATS, "T.n <- T.n, T.n, T.n" => faceforward(b, a[0], a[1], a[2]);
        reflect: ALWAYS, FLOATS, "T.n <- T.n, T.n" => reflect(b, a[0], a[1]);
        refract: ALWAYS, FLOATS, "T.n <- T.n, T.n, T" => refract(b, a[0], a[1], a[2]);

        // 8.6 Matrices.
        matrixCompMult: ALWAYS, FLOATS, "T.cr <- T.cr, T.cr"
            => a.values[0].zip_with(&a.values[1], |x, y| b.fmul(x, y));
        outerProduct: V120, FLOATS, "T.cr <- T.r, T.c" => outer_product(b, a[0], a[1]);
        transpose: V120, FLOATS, "T.rc <- T.cr" => transpose(b, &a.columns(0));
        determinant: since(150, 300), FLOATS, "T <- T.cc" => determinant(b, &a.columns(0));
        inverse: since(140, 300), FLOATS, "T.cc <- T.cc" => inverse(b, &a.columns(0));

        // 8.7 Vector relations.
        lessThan: ALWAYS, NUMBERS, "bool.v <- T.v, T.v" => compare(b, Less, a.scalar, a[0], a[1]);
        lessThanEqual: ALWAYS, NUMBERS, "bool.v <- T.v, T.v" => compare(b, LessEqual, a.scalar, a[0], a[1]);
        greaterThan: ALWAYS, NUMBERS, "bool.v <- T.v, T.v" => compare(b, Greater, a.scalar, a[0], a[1]);
        greaterThanEqual: ALWAYS, NUMBERS, "bool.v <- T.v, T.v" => compare(b, GreaterEqual, a.scalar, a[0], a[1]);
        equal: ALWAYS, ALL, "bool.v <- T.v, T.v" => compare(b, Equal, a.scalar, a[0], a[1]);
        notEqual: ALWAYS, ALL, "bool.v <- T.v, T.v" => compare(b, NotEqual, a.scalar, a[0], a[1]);
        any: ALWAYS, ONCE, "bool <- bool.v" => b.fold_channels(Op::ior, a[0]);
        all: ALWAYS, ONCE, "bool <- bool.v" => b.fold_channels(Op::iand, a[0]);
        not: ALWAYS, ONCE, "bool.v <- bool.v" => b.inot(a[0]);

        // 8.8 Integers.
        bitfieldExtract: INTEGER_FUNCTIONS, &[I32], "T.n <- T.n, i32, i32" => b.ibitfield_extract(a[0], a[1], a[2]);
        bitfieldExtract: INTEGER_FUNCTIONS, &[U32], "T.n <- T.n, i32, i32" => b.ubitfield_extract(a[0], a[1], a[2]);
        bitfieldInsert: INTEGER_FUNCTIONS, &[I32, U32], "T.n <- T.n, T.n, i32, i32"
            => b.bitfield_insert(a[0], a[1], a[2], a[3]);
        bitfieldReverse: INTEGER_FUNCTIONS, INTEGERS, "T.n <- T.n" => b.bitfield_reverse(a[0]);
        bitCount: INTEGER_FUNCTIONS, INTEGERS, "i32.n <- T.n" => b.bit_count(a[0]);
        findLSB: INTEGER_FUNCTIONS, INTEGERS, "i32.n <- T.n" => b.find_lsb(a[0]);
        findMSB: INTEGER_FUNCTIONS, INTEGERS, "i32.n <- T.n" => alu(b, FIND_MSB, a);
        countLeadingZeros: INTEL, &[U32], "T.n <- T.n" => b.uclz(a[0]);
        countTrailingZeros: INTEL, &[U32], "T.n <- T.n" => trailing_zeros(b, a[0]);
        absoluteDifference: INTEL, WIDE, "U.n <- T.n, T.n" => by_sign(b, Op::uabs_isub, Op::uabs_usub, a);
        addSaturate: INTEL, WIDE, "T.n <- T.n, T.n" => by_sign(b, Op::iadd_sat, Op::uadd_sat, a);
        subtractSaturate: INTEL, WIDE, "T.n <- T.n, T.n" => by_sign(b, Op::isub_sat, Op::usub_sat, a);
        average: INTEL, WIDE, "T.n <- T.n, T.n" => by_sign(b, Op::ihadd, Op::uhadd, a);
        averageRounded: INTEL, WIDE, "T.n <- T.n, T.n" => by_sign(b, Op::irhadd, Op::urhadd, a);
        multiply32x16: INTEL, &[I32, U32], "T.n <- T.n, T.n" => by_sign(b, Op::imul_32x16, Op::umul_32x16, a);
        dotEXT: DOT, SIGNED, "S <- T.v, T.v" => saturating_dot(b, Signs::Both, a);
        dotEXT: DOT, SIGNED, "S <- T.v, U.v" => saturating_dot(b, Signs::Left, a);
        dotEXT: DOT, SIGNED, "S <- U.v, T.v" => saturating_dot(b, Signs::Right, a);
        dotEXT: DOT, SIGNED, "R <- U.v, U.v" => saturating_dot(b, Signs::Neither, a);
        dotAccSatEXT: DOT, SIGNED, "S <- T.v, T.v, S" => saturating_dot(b, Signs::Both, a);
        dotAccSatEXT: DOT, SIGNED, "S <- T.v, U.v, S" => saturating_dot(b, Signs::Left, a);
        dotAccSatEXT: DOT, SIGNED, "S <- U.v, T.v, S" => saturating_dot(b, Signs::Right, a);
        dotAccSatEXT: DOT, SIGNED, "R <- U.v, U.v, R" => saturating_dot(b, Signs::Neither, a);
        dotPacked4x8EXT: DOT, &[I32], "S <- T, T" => saturating_dot(b, Signs::Both, a);
        dotPacked4x8EXT: DOT, &[I32], "S <- T, U" => saturating_dot(b, Signs::Left, a);
        dotPacked4x8EXT: DOT, &[I32], "S <- U, T" => saturating_dot(b, Signs::Right, a);
        dotPacked4x8EXT: DOT, &[I32], "R <- U, U" => saturating_dot(b, Signs::Neither, a);
        dotPacked4x8AccSatEXT: DOT, &[I32], "S <- T, T, S" => saturating_dot(b, Signs::Both, a);
        dotPacked4x8AccSatEXT: DOT, &[I32], "S <- T, U, S" => saturating_dot(b, Signs::Left, a);
        dotPacked4x8AccSatEXT: DOT, &[I32], "S <- U, T, S" => saturating_dot(b, Signs::Right, a);
        dotPacked4x8AccSatEXT: DOT, &[I32], "R <- U, U, R" => saturating_dot(b, Signs::Neither, a);
        expectEXT: with(&[EXT_expect_assume]), BITS, "T.n <- T.n, T.n" => a[0];

        // 8.14 Derivatives.
        dFdx: DERIVATIVES, SINGLES, "T.n <- T.n" => derivative(b, Op::ddx, a);
        dFdy: DERIVATIVES, SINGLES, "T.n <- T.n" => derivative(b, Op::ddy, a);
        fwidth: DERIVATIVES, SINGLES, "T.n <- T.n" => width(b, Op::ddx, Op::ddy, a);
        dFdxFine: DERIVATIVE_CONTROL, SINGLES, "T.n <- T.n" => derivative(b, Op::ddx_fine, a);
        dFdyFine: DERIVATIVE_CONTROL, SINGLES, "T.n <- T.n" => derivative(b, Op::ddy_fine, a);
        fwidthFine: DERIVATIVE_CONTROL, SINGLES, "T.n <- T.n" => width(b, Op::ddx_fine, Op::ddy_fine, a);
        dFdxCoarse: DERIVATIVE_CONTROL, SINGLES, "T.n <- T.n" => derivative(b, Op::ddx_coarse, a);
        dFdyCoarse: DERIVATIVE_CONTROL, SINGLES, "T.n <- T.n" => derivative(b, Op::ddy_coarse, a);
        fwidthCoarse: DERIVATIVE_CONTROL, SINGLES, "T.n <- T.n" => width(b, Op::ddx_coarse, Op::ddy_coarse, a);
    }

    pure {
        // 8.14 Interpolation.
        interpolateAtCentroid: INTERPOLATE, SINGLES, "T.n <- input T.n"
            => interpolate(b, Op::interp_deref_at_centroid, a);
        interpolateAtSample: INTERPOLATE, SINGLES, "T.n <- input T.n, i32"
            => interpolate(b, Op::interp_deref_at_sample, a);
        interpolateAtOffset: INTERPOLATE, SINGLES, "T.n <- input T.n, f32.2"
            => interpolate(b, Op::interp_deref_at_offset, a);
        helperInvocationEXT: DEMOTE.only(Stages::FRAGMENT), ONCE, "bool <-"
            => intrinsic(b, Op::is_helper_invocation, Shape::BOOL, a);

        // 8.15 Noise, which GLSL 4.40 defines as zero.
        noise1: DESKTOP, ONCE, "f32.1 <- f32.n" => b.constant(32, &[0; 1]);
        noise2: DESKTOP, ONCE, "f32.2 <- f32.n" => b.constant(32, &[0; 2]);
        noise3: DESKTOP, ONCE, "f32.3 <- f32.n" => b.constant(32, &[0; 3]);
        noise4: DESKTOP, ONCE, "f32.4 <- f32.n" => b.constant(32, &[0; 4]);

        // 8.19 Votes, and the subgroup extensions.
        anyInvocation: VOTE, ONCE, "bool <- bool" => same_shape(b, Op::vote_any, a);
        anyInvocationARB: ARB_VOTE, ONCE, "bool <- bool" => same_shape(b, Op::vote_any, a);
        subgroupAny: KHR_VOTE, ONCE, "bool <- bool" => same_shape(b, Op::vote_any, a);
        allInvocations: VOTE, ONCE, "bool <- bool" => same_shape(b, Op::vote_all, a);
        allInvocationsARB: ARB_VOTE, ONCE, "bool <- bool" => same_shape(b, Op::vote_all, a);
        subgroupAll: KHR_VOTE, ONCE, "bool <- bool" => same_shape(b, Op::vote_all, a);
        allInvocationsEqual: VOTE, ONCE, "bool <- bool" => all_equal(b, a);
        allInvocationsEqualARB: ARB_VOTE, ONCE, "bool <- bool" => all_equal(b, a);
        subgroupAllEqual: KHR_VOTE, ALL, "bool <- T.n" => all_equal(b, a);
        ballotARB: ARB_BALLOT, ONCE, "u64 <- bool" => intrinsic(b, Op::ballot, Shape::scalar(64), a);
        readInvocationARB: ARB_BALLOT, NUMBERS, "T.n <- T.n, u32" => same_shape(b, Op::read_invocation, a);
        readFirstInvocationARB: ARB_BALLOT, NUMBERS, "T.n <- T.n" => same_shape(b, Op::read_first_invocation, a);
        subgroupElect: SUBGROUPS, ONCE, "bool <-" => intrinsic(b, Op::elect, Shape::BOOL, a);
        subgroupBallot: BALLOT, ONCE, "u32.4 <- bool" => intrinsic(b, Op::ballot, Shape::new(32, 4), a);
        subgroupInverseBallot: BALLOT, ONCE, "bool <- u32.4" => intrinsic(b, Op::inverse_ballot, Shape::BOOL, a);
        subgroupBallotBitExtract: BALLOT, ONCE, "bool <- u32.4, u32"
            => intrinsic(b, Op::ballot_bitfield_extract, Shape::BOOL, a);
        subgroupBallotBitCount: BALLOT, ONCE, "u32 <- u32.4"
            => intrinsic(b, Op::ballot_bit_count_reduce, Shape::WORD, a);
        subgroupBallotInclusiveBitCount: BALLOT, ONCE, "u32 <- u32.4"
            => intrinsic(b, Op::ballot_bit_count_inclusive, Shape::WORD, a);
        subgroupBallotExclusiveBitCount: BALLOT, ONCE, "u32 <- u32.4"
            => intrinsic(b, Op::ballot_bit_count_exclusive, Shape::WORD, a);
        subgroupBallotFindLSB: BALLOT, ONCE, "u32 <- u32.4" => intrinsic(b, Op::ballot_find_lsb, Shape::WORD, a);
        subgroupBallotFindMSB: BALLOT, ONCE, "u32 <- u32.4" => intrinsic(b, Op::ballot_find_msb, Shape::WORD, a);
        subgroupBroadcast: BALLOT, ALL, "T.n <- T.n, u32" => same_shape(b, Op::read_invocation, a);
        subgroupBroadcastFirst: BALLOT, ALL, "T.n <- T.n" => same_shape(b, Op::read_first_invocation, a);
        subgroupShuffle: SHUFFLE, ALL, "T.n <- T.n, u32" => same_shape(b, Op::shuffle, a);
        subgroupShuffleXor: SHUFFLE, ALL, "T.n <- T.n, u32" => same_shape(b, Op::shuffle_xor, a);
        subgroupShuffleUp: RELATIVE, ALL, "T.n <- T.n, u32" => same_shape(b, Op::shuffle_up, a);
        subgroupShuffleDown: RELATIVE, ALL, "T.n <- T.n, u32" => same_shape(b, Op::shuffle_down, a);
        subgroupQuadBroadcast: QUAD, ALL, "T.n <- T.n, u32" => same_shape(b, Op::quad_broadcast, a);
        subgroupQuadSwapHorizontal: QUAD, ALL, "T.n <- T.n" => same_shape(b, Op::quad_swap_horizontal, a);
        subgroupQuadSwapVertical: QUAD, ALL, "T.n <- T.n" => same_shape(b, Op::quad_swap_vertical, a);
        subgroupQuadSwapDiagonal: QUAD, ALL, "T.n <- T.n" => same_shape(b, Op::quad_swap_diagonal, a);
        subgroupQuadAny: QUAD_CONTROL, ONCE, "bool <- bool" => same_shape(b, Op::quad_vote_any, a);
        subgroupQuadAll: QUAD_CONTROL, ONCE, "bool <- bool" => same_shape(b, Op::quad_vote_all, a);
        subgroupRotate: ROTATE, ALL, "T.n <- T.n, u32" => rotate(b, a[0], a[1], None);
        subgroupClusteredRotate: ROTATE, ALL, "T.n <- T.n, u32, const u32" => rotate(b, a[0], a[1], Some(a[2]));
        subgroupAdd: ARITHMETIC, NUMBERS, "T.n <- T.n" => combine(b, Op::reduce, ADD, a);
        subgroupMul: ARITHMETIC, NUMBERS, "T.n <- T.n" => combine(b, Op::reduce, MUL, a);
        subgroupMin: ARITHMETIC, NUMBERS, "T.n <- T.n" => combine(b, Op::reduce, MIN, a);
        subgroupMax: ARITHMETIC, NUMBERS, "T.n <- T.n" => combine(b, Op::reduce, MAX, a);
        subgroupAnd: ARITHMETIC, BITS, "T.n <- T.n" => combine(b, Op::reduce, AND, a);
        subgroupOr: ARITHMETIC, BITS, "T.n <- T.n" => combine(b, Op::reduce, OR, a);
        subgroupXor: ARITHMETIC, BITS, "T.n <- T.n" => combine(b, Op::reduce, XOR, a);
        subgroupInclusiveAdd: ARITHMETIC, NUMBERS, "T.n <- T.n" => combine(b, Op::inclusive_scan, ADD, a);
        subgroupInclusiveMul: ARITHMETIC, NUMBERS, "T.n <- T.n" => combine(b, Op::inclusive_scan, MUL, a);
        subgroupInclusiveMin: ARITHMETIC, NUMBERS, "T.n <- T.n" => combine(b, Op::inclusive_scan, MIN, a);
        subgroupInclusiveMax: ARITHMETIC, NUMBERS, "T.n <- T.n" => combine(b, Op::inclusive_scan, MAX, a);
        subgroupInclusiveAnd: ARITHMETIC, BITS, "T.n <- T.n" => combine(b, Op::inclusive_scan, AND, a);
        subgroupInclusiveOr: ARITHMETIC, BITS, "T.n <- T.n" => combine(b, Op::inclusive_scan, OR, a);
        subgroupInclusiveXor: ARITHMETIC, BITS, "T.n <- T.n" => combine(b, Op::inclusive_scan, XOR, a);
        subgroupExclusiveAdd: ARITHMETIC, NUMBERS, "T.n <- T.n" => combine(b, Op::exclusive_scan, ADD, a);
        subgroupExclusiveMul: ARITHMETIC, NUMBERS, "T.n <- T.n" => combine(b, Op::exclusive_scan, MUL, a);
        subgroupExclusiveMin: ARITHMETIC, NUMBERS, "T.n <- T.n" => combine(b, Op::exclusive_scan, MIN, a);
        subgroupExclusiveMax: ARITHMETIC, NUMBERS, "T.n <- T.n" => combine(b, Op::exclusive_scan, MAX, a);
        subgroupExclusiveAnd: ARITHMETIC, BITS, "T.n <- T.n" => combine(b, Op::exclusive_scan, AND, a);
        subgroupExclusiveOr: ARITHMETIC, BITS, "T.n <- T.n" => combine(b, Op::exclusive_scan, OR, a);
        subgroupExclusiveXor: ARITHMETIC, BITS, "T.n <- T.n" => combine(b, Op::exclusive_scan, XOR, a);
        subgroupClusteredAdd: CLUSTERED, NUMBERS, "T.n <- T.n, const u32" => combine(b, Op::reduce, ADD, a);
        subgroupClusteredMul: CLUSTERED, NUMBERS, "T.n <- T.n, const u32" => combine(b, Op::reduce, MUL, a);
        subgroupClusteredMin: CLUSTERED, NUMBERS, "T.n <- T.n, const u32" => combine(b, Op::reduce, MIN, a);
        subgroupClusteredMax: CLUSTERED, NUMBERS, "T.n <- T.n, const u32" => combine(b, Op::reduce, MAX, a);
        subgroupClusteredAnd: CLUSTERED, BITS, "T.n <- T.n, const u32" => combine(b, Op::reduce, AND, a);
        subgroupClusteredOr: CLUSTERED, BITS, "T.n <- T.n, const u32" => combine(b, Op::reduce, OR, a);
        subgroupClusteredXor: CLUSTERED, BITS, "T.n <- T.n, const u32" => combine(b, Op::reduce, XOR, a);

        // 8.10 and 8.12 Reading counters and images.
        atomicCounter: ATOMIC_COUNTERS, ONCE, "u32 <- counter" => b.load(a[0]);
        imageSize: since(430, 310).or(&[ARB_shader_image_size]), IMAGE, "size <- image" => image_size(b, a);
        imageSamples: SAMPLE_COUNTS, IMAGE, if has_samples, "i32 <- image"
            => intrinsic(b, Op::image_deref_samples, Shape::WORD, a);
        imageLoad: IMAGES, IMAGE, "T.4 <- image, coord" => image_load(b, a);
        subpassLoad: VULKAN.only(Stages::FRAGMENT), IMAGE, "T.4 <- subpass, coord" => image_load(b, a);
        sparseTexelsResidentARB: SPARSE, ONCE, "bool <- i32"
            => intrinsic(b, Op::is_sparse_texels_resident, Shape::BOOL, a);

        // What a ray query has found.
        rayQueryGetRayTMinEXT: RAY_QUERIES, ONCE, "f32 <- query" => query(b, RayProperty::Tmin, a);
        rayQueryGetRayFlagsEXT: RAY_QUERIES, ONCE, "u32 <- query" => query(b, RayProperty::Flags, a);
        rayQueryGetWorldRayOriginEXT: RAY_QUERIES, ONCE, "f32.3 <- query" => query(b, RayProperty::WorldRayOrigin, a);
        rayQueryGetWorldRayDirectionEXT: RAY_QUERIES, ONCE, "f32.3 <- query"
            => query(b, RayProperty::WorldRayDirection, a);
        rayQueryGetIntersectionCandidateAABBOpaqueEXT: RAY_QUERIES, ONCE, "bool <- query"
            => query(b, RayProperty::CandidateAabbOpaque, a);
        rayQueryGetIntersectionTypeEXT: RAY_QUERIES, ONCE, "u32 <- query, const bool"
            => query(b, RayProperty::IntersectionType, a);
        rayQueryGetIntersectionTEXT: RAY_QUERIES, ONCE, "f32 <- query, const bool" => query(b, RayProperty::T, a);
        rayQueryGetIntersectionInstanceCustomIndexEXT: RAY_QUERIES, ONCE, "i32 <- query, const bool"
            => query(b, RayProperty::InstanceCustomIndex, a);
        rayQueryGetIntersectionInstanceIdEXT: RAY_QUERIES, ONCE, "i32 <- query, const bool"
            => query(b, RayProperty::InstanceId, a);
        rayQueryGetIntersectionInstanceShaderBindingTableRecordOffsetEXT: RAY_QUERIES, ONCE, "u32 <- query, const bool"
            => query(b, RayProperty::InstanceSbtOffset, a);
        rayQueryGetIntersectionGeometryIndexEXT: RAY_QUERIES, ONCE, "i32 <- query, const bool"
            => query(b, RayProperty::GeometryIndex, a);
        rayQueryGetIntersectionPrimitiveIndexEXT: RAY_QUERIES, ONCE, "i32 <- query, const bool"
            => query(b, RayProperty::PrimitiveIndex, a);
        rayQueryGetIntersectionBarycentricsEXT: RAY_QUERIES, ONCE, "f32.2 <- query, const bool"
            => query(b, RayProperty::Barycentrics, a);
        rayQueryGetIntersectionFrontFaceEXT: RAY_QUERIES, ONCE, "bool <- query, const bool"
            => query(b, RayProperty::FrontFace, a);
        rayQueryGetIntersectionObjectRayOriginEXT: RAY_QUERIES, ONCE, "f32.3 <- query, const bool"
            => query(b, RayProperty::ObjectRayOrigin, a);
        rayQueryGetIntersectionObjectRayDirectionEXT: RAY_QUERIES, ONCE, "f32.3 <- query, const bool"
            => query(b, RayProperty::ObjectRayDirection, a);
        rayQueryGetIntersectionObjectToWorldEXT: RAY_QUERIES, ONCE, "f32.43 <- query, const bool"
            => query(b, RayProperty::ObjectToWorld, a);
        rayQueryGetIntersectionWorldToObjectEXT: RAY_QUERIES, ONCE, "f32.43 <- query, const bool"
            => query(b, RayProperty::WorldToObject, a);
    }

    effect {
        // 8.3 and 8.8 Arithmetic with `out` parameters.
        modf: V130, FLOATS, "T.n <- T.n, out T.n" => modf(b, a[0]);
        frexp: EXPONENTS, FLOATS, "T.n <- T.n, out i32.n" => with_output(b, Op::frexp_sig, Op::frexp_exp, a);
        uaddCarry: INTEGER_FUNCTIONS, &[U32], "T.n <- T.n, T.n, out T.n" => with_output(b, Op::iadd, Op::uadd_carry, a);
        usubBorrow: INTEGER_FUNCTIONS, &[U32], "T.n <- T.n, T.n, out T.n"
            => with_output(b, Op::isub, Op::usub_borrow, a);
        umulExtended: INTEGER_FUNCTIONS, &[U32], "void <- T.n, T.n, out T.n, out T.n"
            => multiply_extended(b, Op::umul_2x32_64, a[0], a[1]);
        imulExtended: INTEGER_FUNCTIONS, &[I32], "void <- T.n, T.n, out T.n, out T.n"
            => multiply_extended(b, Op::imul_2x32_64, a[0], a[1]);

        // 8.10 to 8.12 Atomics and images.
        atomicCounterIncrement: ATOMIC_COUNTERS, ONCE, "u32 <- counter" => atomic_with(b, Iadd, 1, a);
        atomicCounterDecrement: ATOMIC_COUNTERS, ONCE, "u32 <- counter" => decrement_counter(b, a);
        atomicCounterSubtract: since(460, NEVER), ONCE, "u32 <- counter, u32" => subtract_from_counter(b, a);
        atomicCounterAdd: since(460, NEVER), ONCE, "u32 <- counter, u32" => atomic(b, Iadd, a);
        atomicCounterMin: since(460, NEVER), ONCE, "u32 <- counter, u32" => atomic(b, Umin, a);
        atomicCounterMax: since(460, NEVER), ONCE, "u32 <- counter, u32" => atomic(b, Umax, a);
        atomicCounterAnd: since(460, NEVER), ONCE, "u32 <- counter, u32" => atomic(b, Iand, a);
        atomicCounterOr: since(460, NEVER), ONCE, "u32 <- counter, u32" => atomic(b, Ior, a);
        atomicCounterXor: since(460, NEVER), ONCE, "u32 <- counter, u32" => atomic(b, Ixor, a);
        atomicCounterExchange: since(460, NEVER), ONCE, "u32 <- counter, u32" => atomic(b, Xchg, a);
        atomicCounterCompSwap: since(460, NEVER), ONCE, "u32 <- counter, u32, u32" => atomic(b, Cmpxchg, a);
        atomicCounterSubtractARB: COUNTER_OPS, ONCE, "u32 <- counter, u32" => subtract_from_counter(b, a);
        atomicCounterAddARB: COUNTER_OPS, ONCE, "u32 <- counter, u32" => atomic(b, Iadd, a);
        atomicCounterMinARB: COUNTER_OPS, ONCE, "u32 <- counter, u32" => atomic(b, Umin, a);
        atomicCounterMaxARB: COUNTER_OPS, ONCE, "u32 <- counter, u32" => atomic(b, Umax, a);
        atomicCounterAndARB: COUNTER_OPS, ONCE, "u32 <- counter, u32" => atomic(b, Iand, a);
        atomicCounterOrARB: COUNTER_OPS, ONCE, "u32 <- counter, u32" => atomic(b, Ior, a);
        atomicCounterXorARB: COUNTER_OPS, ONCE, "u32 <- counter, u32" => atomic(b, Ixor, a);
        atomicCounterExchangeARB: COUNTER_OPS, ONCE, "u32 <- counter, u32" => atomic(b, Xchg, a);
        atomicCounterCompSwapARB: COUNTER_OPS, ONCE, "u32 <- counter, u32, u32" => atomic(b, Cmpxchg, a);
        atomicAdd: ATOMICS, ATOMIC_NUMBERS, "T <- mem T, T" => atomic(b, ATOMIC_ADD.pick(a.scalar), a);
        atomicAdd: MEMORY_SCOPES, ATOMIC_NUMBERS, "T <- mem T, T, const i32, const i32, const i32"
            => atomic(b, ATOMIC_ADD.pick(a.scalar), a);
        atomicMin: ATOMICS, ATOMIC_NUMBERS, "T <- mem T, T" => atomic(b, ATOMIC_MIN.pick(a.scalar), a);
        atomicMin: MEMORY_SCOPES, ATOMIC_NUMBERS, "T <- mem T, T, const i32, const i32, const i32"
            => atomic(b, ATOMIC_MIN.pick(a.scalar), a);
        atomicMax: ATOMICS, ATOMIC_NUMBERS, "T <- mem T, T" => atomic(b, ATOMIC_MAX.pick(a.scalar), a);
        atomicMax: MEMORY_SCOPES, ATOMIC_NUMBERS, "T <- mem T, T, const i32, const i32, const i32"
            => atomic(b, ATOMIC_MAX.pick(a.scalar), a);
        atomicAnd: ATOMICS, ATOMIC_INTEGERS, "T <- mem T, T" => atomic(b, Iand, a);
        atomicAnd: MEMORY_SCOPES, ATOMIC_INTEGERS, "T <- mem T, T, const i32, const i32, const i32"
            => atomic(b, Iand, a);
        atomicOr: ATOMICS, ATOMIC_INTEGERS, "T <- mem T, T" => atomic(b, Ior, a);
        atomicOr: MEMORY_SCOPES, ATOMIC_INTEGERS, "T <- mem T, T, const i32, const i32, const i32" => atomic(b, Ior, a);
        atomicXor: ATOMICS, ATOMIC_INTEGERS, "T <- mem T, T" => atomic(b, Ixor, a);
        atomicXor: MEMORY_SCOPES, ATOMIC_INTEGERS, "T <- mem T, T, const i32, const i32, const i32"
            => atomic(b, Ixor, a);
        atomicExchange: ATOMICS, ATOMIC_NUMBERS, "T <- mem T, T" => atomic(b, Xchg, a);
        atomicExchange: MEMORY_SCOPES, ATOMIC_NUMBERS, "T <- mem T, T, const i32, const i32, const i32"
            => atomic(b, Xchg, a);
        atomicCompSwap: ATOMICS, ATOMIC_INTEGERS, "T <- mem T, T, T" => atomic(b, Cmpxchg, a);
        atomicCompSwap: MEMORY_SCOPES, ATOMIC_INTEGERS,
            "T <- mem T, T, T, const i32, const i32, const i32, const i32, const i32" => atomic(b, Cmpxchg, a);
        atomicLoad: MEMORY_SCOPES, ATOMIC_NUMBERS, "T <- mem T, const i32, const i32, const i32"
            => atomic_load(b, a);
        atomicStore: MEMORY_SCOPES, ATOMIC_NUMBERS, "void <- mem T, T, const i32, const i32, const i32"
            => atomic_store(b, a);
        imageStore: IMAGES, IMAGE, "void <- image, coord, T.4" => image_store(b, a);
        sparseImageLoadARB: SPARSE, IMAGE, if can_be_sparse, "i32 <- image, coord, out T.4" => sparse_image_load(b, a);
        imageAtomicAdd: IMAGE_ATOMICS, IMAGE, if has_integers, "T <- image, coord, T" => atomic(b, Iadd, a);
        imageAtomicMin: IMAGE_ATOMICS, IMAGE, if has_integers, "T <- image, coord, T"
            => atomic(b, ATOMIC_MIN.pick(a.scalar), a);
        imageAtomicMax: IMAGE_ATOMICS, IMAGE, if has_integers, "T <- image, coord, T"
            => atomic(b, ATOMIC_MAX.pick(a.scalar), a);
        imageAtomicAnd: IMAGE_ATOMICS, IMAGE, if has_integers, "T <- image, coord, T" => atomic(b, Iand, a);
        imageAtomicOr: IMAGE_ATOMICS, IMAGE, if has_integers, "T <- image, coord, T" => atomic(b, Ior, a);
        imageAtomicXor: IMAGE_ATOMICS, IMAGE, if has_integers, "T <- image, coord, T" => atomic(b, Ixor, a);
        imageAtomicExchange: IMAGE_ATOMICS, IMAGE, if has_integers, "T <- image, coord, T" => atomic(b, Xchg, a);
        imageAtomicCompSwap: IMAGE_ATOMICS, IMAGE, if has_integers, "T <- image, coord, T, T" => atomic(b, Cmpxchg, a);
        imageAtomicAdd: FLOAT_ATOMICS, IMAGE, if has_floats, "T <- image, coord, T" => atomic(b, Fadd, a);
        imageAtomicMin: FLOAT_MIN_MAX_ATOMICS, IMAGE, if has_floats, "T <- image, coord, T" => atomic(b, Fmin, a);
        imageAtomicMax: FLOAT_MIN_MAX_ATOMICS, IMAGE, if has_floats, "T <- image, coord, T" => atomic(b, Fmax, a);
        imageAtomicExchange: FLOAT_EXCHANGE, IMAGE, if has_floats, "T <- image, coord, T" => atomic(b, Xchg, a);
        imageAtomicAdd: MEMORY_SCOPES, IMAGE, if has_integers,
            "T <- image, coord, T, const i32, const i32, const i32" => atomic(b, Iadd, a);
        imageAtomicMin: MEMORY_SCOPES, IMAGE, if has_integers,
            "T <- image, coord, T, const i32, const i32, const i32" => atomic(b, ATOMIC_MIN.pick(a.scalar), a);
        imageAtomicMax: MEMORY_SCOPES, IMAGE, if has_integers,
            "T <- image, coord, T, const i32, const i32, const i32" => atomic(b, ATOMIC_MAX.pick(a.scalar), a);
        imageAtomicAnd: MEMORY_SCOPES, IMAGE, if has_integers,
            "T <- image, coord, T, const i32, const i32, const i32" => atomic(b, Iand, a);
        imageAtomicOr: MEMORY_SCOPES, IMAGE, if has_integers,
            "T <- image, coord, T, const i32, const i32, const i32" => atomic(b, Ior, a);
        imageAtomicXor: MEMORY_SCOPES, IMAGE, if has_integers,
            "T <- image, coord, T, const i32, const i32, const i32" => atomic(b, Ixor, a);
        imageAtomicExchange: MEMORY_SCOPES, IMAGE, if has_integers,
            "T <- image, coord, T, const i32, const i32, const i32" => atomic(b, Xchg, a);
        imageAtomicCompSwap: MEMORY_SCOPES, IMAGE, if has_integers,
            "T <- image, coord, T, T, const i32, const i32, const i32, const i32, const i32" => atomic(b, Cmpxchg, a);
        imageAtomicLoad: MEMORY_SCOPES, IMAGE, if has_integers,
            "T <- image, coord, const i32, const i32, const i32" => atomic_load(b, a);
        imageAtomicStore: MEMORY_SCOPES, IMAGE, if has_integers,
            "void <- image, coord, T, const i32, const i32, const i32" => atomic_store(b, a);

        assumeEXT: with(&[EXT_expect_assume]), ONCE, "void <- bool" => ();

        // Clocks, and the critical section of a fragment shader.
        clock2x32ARB: CLOCK, ONCE, "u32.2 <-" => clock_words(b, Clock { realtime: false });
        clockARB: CLOCK, &[U64], "T <-" => whole_clock(b, Clock { realtime: false });
        clockRealtime2x32EXT: REALTIME_CLOCK, ONCE, "u32.2 <-" => clock_words(b, Clock { realtime: true });
        clockRealtimeEXT: REALTIME_CLOCK, &[U64], "T <-" => whole_clock(b, Clock { realtime: true });
        beginInvocationInterlockARB: INTERLOCK, ONCE, "void <-" => effect(b, Op::begin_invocation_interlock, a);
        endInvocationInterlockARB: INTERLOCK, ONCE, "void <-" => effect(b, Op::end_invocation_interlock, a);

        // Task and mesh shaders.
        EmitMeshTasksEXT: MESHES.only(Stages::TASK), ONCE, "void <- u32, u32, u32"
            => effect(b, Op::launch_mesh_workgroups, a);
        SetMeshOutputsEXT: MESHES.only(Stages::MESH), ONCE, "void <- u32, u32"
            => effect(b, Op::set_vertex_and_primitive_count, a);

        // Ray queries, and the ray-tracing stages.
        rayQueryInitializeEXT: RAY_QUERIES, ONCE, "void <- query, scene, u32, u32, f32.3, f32, f32.3, f32"
            => effect(b, Op::rq_initialize, a);
        rayQueryProceedEXT: RAY_QUERIES, ONCE, "bool <- query" => intrinsic(b, Op::rq_proceed, Shape::BOOL, a);
        rayQueryConfirmIntersectionEXT: RAY_QUERIES, ONCE, "void <- query" => effect(b, Op::rq_confirm_intersection, a);
        rayQueryGenerateIntersectionEXT: RAY_QUERIES, ONCE, "void <- query, f32"
            => effect(b, Op::rq_generate_intersection, a);
        rayQueryTerminateEXT: RAY_QUERIES, ONCE, "void <- query" => effect(b, Op::rq_terminate, a);
        rayQueryGetIntersectionTriangleVertexPositionsEXT: RAY_POSITIONS, ONCE, "void <- query, const bool, out corners"
            => query_positions(b, a);
        traceRayEXT: RAY_TRACING.only(Stages::TRACING), ONCE,
            "void <- scene, u32, u32, u32, u32, u32, f32.3, f32, f32.3, f32, const i32"
            => invoke(b, Op::trace_ray, [Mode::RayPayload, Mode::RayPayloadIn], a);
        executeCallableEXT: RAY_TRACING.only(Stages::TRACING.union(Stages::CALLABLE)), ONCE, "void <- u32, const i32"
            => invoke(b, Op::execute_callable, [Mode::CallableData, Mode::CallableDataIn], a);
        reportIntersectionEXT: RAY_TRACING.only(Stages::INTERSECTION), ONCE, "bool <- f32, u32"
            => intrinsic(b, Op::report_ray_intersection, Shape::BOOL, a);

        // 8.13 Geometry shaders.
        EmitVertex: ALWAYS.only(Stages::GEOMETRY), ONCE, "void <-" => to_stream(b, Op::emit_vertex, a);
        EndPrimitive: ALWAYS.only(Stages::GEOMETRY), ONCE, "void <-" => to_stream(b, Op::end_primitive, a);
        EmitStreamVertex: STREAMS, ONCE, "void <- const i32" => to_stream(b, Op::emit_vertex, a);
        EndStreamPrimitive: STREAMS, ONCE, "void <- const i32" => to_stream(b, Op::end_primitive, a);

        // 8.16 and 8.17 Barriers.
        barrier: ALWAYS.only(Stages::CONTROL.union(Stages::WORKGROUPS)), ONCE, "void <-" => workgroup_barrier(b);
        memoryBarrier: IMAGES.or(&[ARB_compute_shader]), ONCE, "void <-" => barrier(b, None, Device, MEMORY);
        memoryBarrierAtomicCounter: COMPUTE, ONCE, "void <-" => barrier(b, None, Device, Storage::ATOMIC_COUNTER);
        memoryBarrierBuffer: COMPUTE, ONCE, "void <-" => barrier(b, None, Device, Storage::BUFFER);
        memoryBarrierImage: COMPUTE, ONCE, "void <-" => barrier(b, None, Device, Storage::IMAGE);
        memoryBarrierShared: IN_WORKGROUPS, ONCE, "void <-" => barrier(b, None, Workgroup, Storage::SHARED);
        groupMemoryBarrier: IN_WORKGROUPS, ONCE, "void <-" => barrier(b, None, Workgroup, MEMORY);
        subgroupMemoryBarrier: SUBGROUPS, ONCE, "void <-" => barrier(b, None, Subgroup, MEMORY);
        subgroupMemoryBarrierBuffer: SUBGROUPS, ONCE, "void <-" => barrier(b, None, Subgroup, Storage::BUFFER);
        subgroupMemoryBarrierImage: SUBGROUPS, ONCE, "void <-" => barrier(b, None, Subgroup, Storage::IMAGE);
        subgroupMemoryBarrierShared: SUBGROUPS, ONCE, "void <-" => barrier(b, None, Subgroup, Storage::SHARED);
        subgroupBarrier: SUBGROUPS, ONCE, "void <-" => barrier(b, Some(Subgroup), Subgroup, MEMORY);
        memoryBarrier: MEMORY_SCOPES, ONCE, "void <- const i32, const i32, const i32" => scoped_barrier(b, None, a, 0);
        controlBarrier: MEMORY_SCOPES, ONCE, "void <- const i32, const i32, const i32, const i32"
            => scoped_barrier(b, Some(scope(b, a, 0)), a, 1);
    }
}
