//! Leaves only the ALU ops that selection knows: scalars of 32 bits, the basic arithmetic of halves and doubles, and the
//! sums, shifts, comparisons and conversions of 64-bit integers.

use std::f64::consts::TAU;

use ir::*;
use machine::lower::alu::{
    EXPONENT_OPS, Expander, by_exponent_field, fold_undefined, fuse_arithmetic, lacking_everywhere, narrow_choices,
};
use machine::lower::halves::{Packing, pack_halves};
use middle::lower;
use middle::opt::rules::{RuleSet, rules};
use middle::pipeline::Passes;
use options::{DoublesOptions, Int64Options, Options};

use super::Context;
use crate::intrinsic::{Intrinsic, Intrinsics};

const NATIVE_INT64: Int64Options = Int64Options::IADD64
    .union(Int64Options::INEG64)
    .union(Int64Options::ICMP64)
    .union(Int64Options::SHIFT64)
    .union(Int64Options::IMUL_2X32_64)
    .union(Int64Options::CONV64);

/// The bits of `lower_doubles_options` that the chip has no need of.
const NATIVE_DOUBLES: DoublesOptions = DoublesOptions::DTRUNC
    .union(DoublesOptions::DFLOOR)
    .union(DoublesOptions::DCEIL)
    .union(DoublesOptions::DROUND_EVEN)
    .union(DoublesOptions::DSUB)
    .union(DoublesOptions::FP64_FULL_SOFTWARE);

pub(super) fn legalize(passes: &mut Passes, intrinsics: &mut Intrinsics) {
    passes.run("nvidia_lower_phis_to_scalar", lower::phis_to_scalar);
    passes.run("nvidia_lower_alu_to_scalar", lower::alu_to_scalar);
    lower_lacking_ops(passes);
    passes.clean_up();
    narrow_choices(passes);
    fold_undefined(passes, "nvidia_undef_to_nan");

    let has_halves = passes.census().computes_at(16);
    fuse_arithmetic(passes);
    let packing = Packing { form: packed_form, mixes_widths: false };
    if has_halves && passes.run_unless_skipped("nvidia_pack_halves", |shader| pack_halves(shader, intrinsics, packing))
    {
        passes.remove_leftovers();
    }
}

fn lower_lacking_ops(passes: &mut Passes) {
    let census = *passes.census();
    let has_packing = census.has(&[Op::pack, Op::unpack]);
    if has_packing {
        passes.run("nvidia_lower_pack", lower::pack);
    }
    let lacking = Options {
        lower_hadd: true,
        lower_add_sat: true,
        lower_ifind_msb: false,
        lower_ufind_msb: false,
        ..lacking_everywhere()
    };
    let expander = Expander { rules: &EXPANSIONS, lacking, special: expand_exponent_op, special_ops: EXPONENT_OPS };
    passes.run("nvidia_lower_alu", |shader| expander.run(shader));
    if has_packing || census.computes_at(8 | 16 | 64) {
        passes.run("nvidia_lower_doubles", |shader| lower::doubles(shader, !NATIVE_DOUBLES));
        passes.run("nvidia_lower_bit_size", |shader| lower::bit_size(shader, lacks_narrow_form));
        // Each of these builds some ops that the chip lacks.
        passes.run("nvidia_lower_alu", |shader| expander.run(shader));
        if passes.run("nvidia_lower_int64", |shader| lower::int64(shader, !NATIVE_INT64)) {
            passes.run("nvidia_lower_alu", |shader| expander.run(shader));
        }
    }
    if census.has_family(Op::INTEGER_DIVISIONS) {
        passes.run("nvidia_lower_idiv", lower::idiv);
    }
}

/// Narrow integers are worked on in whole registers.
fn lacks_narrow_form(op: Op, _bits: u8) -> bool {
    use Op::*;
    let is_basic = matches!(op, fneg | fabs | fsat | fadd | fsub | fmul | ffma | fmin | fmax | bcsel | b2f);
    let is_transcendental = matches!(op, frcp | fsqrt | frsq | fexp2 | flog2);
    !(is_basic || is_transcendental || Op::FLOAT_COMPARISONS.contains(&op))
}

fn packed_form(op: Op) -> Option<Intrinsic> {
    matches!(op, Op::fadd | Op::fmul | Op::ffma | Op::fmin | Op::fmax).then_some(Intrinsic::Halves(op))
}

/// Ops that the chip lacks, and that no option of the middle end lowers in the best way for it.
pub static EXPANSIONS: RuleSet = rules! {
    |m|

    flrp_any_width: (flrp a b c) => (fadd (fmul a (fadd 1.0 (fneg c))) (fmul b c)) if m.bits() != 32;
    // `FSET` gives each of the two terms.
    fsign: (fsign a) => (fadd (b2f (flt 0.0 a)) (fneg (b2f (flt a 0.0)))) if m.bits() == 32;
    isign: (isign a) => (imin (imax a (-1)) 1) if m.bits() == 32;
    imul_32x16: (imul_32x16 a b) => (imul a (ibfe b 0 16));
    umul_32x16: (umul_32x16 a b) => (imul a (iand b 0xffff));
    uadd_sat: (uadd_sat a b) => (iadd (umin a (inot b)) b) if m.bits() == 32;
    usub_sat: (usub_sat a b) => (isub (umax a b) b) if m.bits() == 32;
    uabs_isub: (uabs_isub a b) => (isub (imax a b) (imin a b));
    uabs_usub: (uabs_usub a b) => (isub (umax a b) (umin a b));
};

/// Unlike floats, doubles keep their denormals.
fn expand_exponent_op(b: &mut Builder, value: Value) -> Option<Action> {
    let op = b.function()[value].op;
    if !EXPONENT_OPS.contains(&op) {
        return None;
    }
    let args = b.function().copy_args(value);
    if b.shape(args[0]).bits != 64 {
        return by_exponent_field(b, value);
    }
    let expanded =
        b.exactly(|b| if op == Op::ldexp { scale_double(b, args[0], args[1]) } else { split_double(b, op, args[0]) });
    Some(Action::Replace(expanded))
}

/// `x` times two to the power `exponent`. A step down that is not the last leaves 53 more to go, so that a result which is
/// not zero is rounded only once.
fn scale_double(b: &mut Builder, mut x: Value, mut exponent: Value) -> Value {
    for _ in 0..3 {
        let step = expr!(b, (bcsel (ilt exponent {-1022}) {-1022 + 53} (imin exponent 1023)));
        x = expr!(b, (fmul x (pack_64_2x32_split 0 (ishl (iadd step 1023) 20))));
        exponent = b.isub(exponent, step);
    }
    x
}

/// The significand or the exponent. A denormal is first made normal.
fn split_double(b: &mut Builder, op: Op, x: Value) -> Value {
    const BOOST: i32 = 54;
    let is_small = expr!(b, (flt (fabs x) {f64::MIN_POSITIVE}));
    let normal = expr!(b, (bcsel is_small (fmul x {2f64.powi(BOOST)}) x));
    let is_zero = expr!(b, (feq x 0.0));
    let high = b.unpack_64_2x32_split_y(normal);
    if op == Op::frexp_exp {
        let bias = expr!(b, (bcsel is_small {1022 + BOOST} 1022));
        return expr!(b, (bcsel is_zero 0 (isub (iand (ushr high 20) 0x7ff) bias)));
    }
    let high = expr!(b, (bcsel is_zero high (ior (iand high 0x800f_ffffu32) 0x3fe0_0000)));
    expr!(b, (pack_64_2x32_split (unpack_64_2x32_split_x normal) high))
}

impl Context {
    /// The hardware's sine and cosine take turns rather than radians.
    pub(super) fn trigonometry(&mut self, b: &mut Builder, value: Value) -> Value {
        let Inst { op, shape, .. } = b.function()[value];
        let function = if op == Op::fsin { nvidia_isa::Function::Sin } else { nvidia_isa::Function::Cos };
        let radians = b.f2f(b.function().args(value)[0], 32);
        let mut channels = b.channels(radians);
        for channel in &mut channels {
            let turns = expr!(b, (fmul {*channel} {1.0 / TAU}));
            *channel = self.word(b, Intrinsic::Turns(function), &[turns]);
        }
        let result = b.vec(&channels);
        b.f2f(result, shape.bits)
    }
}
