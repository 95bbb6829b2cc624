//! Replaces the ALU ops that the chip lacks, whatever the user's options left, and shapes the rest for selection.
//! Needs IR without derefs, and leaves it scalar and cleaned up.

use std::f64::consts::TAU;

use ir::*;
use machine::lower::alu::{Expander, apply_rules, fold_undefined, fuse_arithmetic, lacking_everywhere, narrow_choices};
use machine::lower::halves::{Packing, pack_halves};
use middle::lower;
use middle::opt::rules::{RuleSet, rules};
use middle::pipeline::Passes;
use options::{DoublesOptions, Int64Options, Options};

use super::Context;
use super::Lowered;
use crate::intrinsic::Intrinsic;
use crate::isa::Opcode;

pub(super) fn legalize(passes: &mut Passes) {
    passes.run("amd_lower_phis_to_scalar", lower::phis_to_scalar);
    passes.run("amd_lower_alu_to_scalar", lower::alu_to_scalar);
    lower_lacking_ops(passes);
    passes.clean_up();
    narrow_choices(passes);
    fold_undefined(passes, "amd_undef_to_nan");
}

fn lower_lacking_ops(passes: &mut Passes) {
    let census = *passes.census();
    let has_packing = census.has(&[Op::pack, Op::unpack]);
    if has_packing {
        passes.run("amd_lower_pack", lower::pack);
    }
    let expander = expander();
    passes.run("amd_lower_alu", |shader| expander.run(shader));
    if has_packing || census.computes_at(8 | 16 | 64) {
        let native = Int64Options::IADD64 | Int64Options::ICMP64 | Int64Options::SHIFT64 | Int64Options::IMUL_2X32_64;
        passes.run("amd_lower_doubles", |shader| lower::doubles(shader, DoublesOptions::DMOD | DoublesOptions::DDIV));
        passes.run("amd_lower_bit_size", |shader| lower::bit_size(shader, lacks_narrow_form));
        passes.run("amd_lower_int64", |shader| lower::int64(shader, !native));
        // Those passes build some ops that the chip lacks.
        passes.run("amd_lower_alu", |shader| expander.run(shader));
        passes.run("amd_refine_doubles", refine_doubles);
    }
    if census.has_family(Op::INTEGER_DIVISIONS) {
        passes.run("amd_lower_idiv", lower::idiv);
    }
}

/// The last rewrites, which the simplifier must not see.
pub(super) fn combine_for_selection(passes: &mut Passes, Lowered { intrinsics, has_halves, .. }: &mut Lowered) {
    let census = *passes.census();
    *has_halves = census.computes_at(16);
    if census.has(&[Op::b2f]) {
        passes.run_unless_skipped("amd_late_algebraic", |shader| apply_rules(shader, &LATE));
    }
    fuse_arithmetic(passes);
    let packing = Packing { form: packed_form, mixes_widths: true };
    if *has_halves && passes.run_unless_skipped("amd_pack_halves", |shader| pack_halves(shader, intrinsics, packing)) {
        passes.remove_leftovers();
    }
}

fn packed_form(op: Op) -> Option<Intrinsic> {
    Some(Intrinsic::Valu(match op {
        Op::fadd => Opcode::v_pk_add_f16,
        Op::fmul => Opcode::v_pk_mul_f16,
        Op::ffma => Opcode::v_pk_fma_f16,
        Op::fmin => Opcode::v_pk_min_f16,
        Op::fmax => Opcode::v_pk_max_f16,
        Op::fsat => return Some(Intrinsic::SaturateHalves),
        _ => return None,
    }))
}

/// Half floats have most instructions. Narrow integers are worked on in whole registers.
fn lacks_narrow_form(op: Op, _bits: u8) -> bool {
    let is_float = op.alu_types().is_some_and(|(args, _)| args[0].class == Class::Float);
    matches!(op, Op::fsign | Op::ldexp | Op::frexp_exp | Op::f2i | Op::f2u)
        || !(is_float || matches!(op, Op::bcsel | Op::b2f))
}

fn expander() -> Expander {
    let saturating = Int64Options::UADD_SAT64 | Int64Options::USUB_SAT64 | Int64Options::IADD_SAT64;
    let lacking = Options {
        lower_hadd: true,
        lower_hadd64: true,
        lower_int64_options: saturating.bits(),
        ..lacking_everywhere()
    };
    Expander { rules: &EXPANSIONS, lacking, special: keep_uhadd, special_ops: &[] }
}

/// Of the halving adds, selection has a short sequence for a 32-bit `uhadd` alone.
fn keep_uhadd(b: &mut Builder, value: Value) -> Option<Action> {
    let Inst { op, shape, .. } = b.function()[value];
    (op == Op::uhadd && shape.bits == 32).then_some(Action::Keep)
}

/// Ops that the chip lacks, and that no option of the middle end lowers in the best way for it.
pub static EXPANSIONS: RuleSet = rules! {
    |m|

    fsub64: (fsub a b) => (fadd a (fneg b)) if m.bits() == 64;
    flrp_any_width: (flrp a b c) => (fadd (fmul a (fadd 1.0 (fneg c))) (fmul b c)) if m.bits() != 32;
    fsign: (fsign a) => (bcsel (flt 0.0 a) 1.0 (bcsel (flt a 0.0) (-1.0) 0.0));
    b2f64: (b2f a) => (pack_64_2x32_split 0 (bcsel a 0x3ff0_0000 0)) if m.bits() == 64;
    isign: (isign a) => (imin (imax a (-1)) 1) if m.bits() == 32;
    imul_32x16: (imul_32x16 a b) => (imul a (ibfe b 0 16));
    umul_32x16: (umul_32x16 a b) => (imul a (iand b 0xffff));
    uabs_isub: (uabs_isub a b) => (isub (imax a b) (imin a b));
    uabs_usub: (uabs_usub a b) => (isub (umax a b) (umin a b));
};

/// Rules that the simplifier would undo, or that hide what it looks for.
pub static LATE: RuleSet = rules! {
    |m|

    fmul_by_bool: (fmul (b2f a) b) => (bcsel a b 0.0) [KEEP_NAN KEEP_INFINITY KEEP_SIGNED_ZERO] if m.bits() <= 32;
};

impl Context<'_> {
    /// The hardware's sine and cosine take turns rather than radians.
    pub(super) fn trigonometry(&mut self, b: &mut Builder, value: Value) -> Value {
        let Inst { op, shape, .. } = b.function()[value];
        let radians = b.function().args(value)[0];
        let intrinsic = Intrinsic::Valu(match (op, shape.bits) {
            (Op::fsin, 16) => Opcode::v_sin_f16,
            (Op::fsin, _) => Opcode::v_sin_f32,
            (_, 16) => Opcode::v_cos_f16,
            _ => Opcode::v_cos_f32,
        });
        let mut channels = b.channels(radians);
        for channel in &mut channels {
            let turns = expr!(b, (fmul {*channel} {1.0 / TAU}));
            *channel = self.emit(b, Op::target_value, intrinsic, Shape::scalar(shape.bits), &[turns]);
        }
        b.vec(&channels)
    }
}

fn refine_doubles(shader: &mut Shader) -> bool {
    rewrite(shader, |b, value| {
        let Inst { op, shape, .. } = b.function()[value];
        if !matches!(op, Op::frcp | Op::frsq | Op::fsqrt) || shape.bits != 64 {
            return Action::Keep;
        }
        Action::Replace(b.exactly(|b| refine(b, value)))
    })
}

/// The chip's 64-bit reciprocal and root are good to about 23 bits, and each Newton step doubles that. Where the
/// estimate is zero or infinite it is already right, and a step would make it NaN.
fn refine(b: &mut Builder, value: Value) -> Value {
    let op = b.function()[value].op;
    let x = b.function().args(value)[0];
    let estimate = b.alu(if op == Op::frcp { Op::frcp } else { Op::frsq }, &[x]);
    let mut refined = estimate;
    for _ in 0..2 {
        let y = refined;
        refined = match op {
            Op::frcp => expr!(b, (ffma (ffma (fneg x) y 1.0) y y)),
            _ => expr!(b, (ffma (ffma (fneg (fmul x y)) y 1.0) (fmul y 0.5) y)),
        };
    }
    let is_ordinary = b.feq(refined, refined);
    if op != Op::fsqrt {
        return b.bcsel(is_ordinary, refined, estimate);
    }
    let root = b.fmul(x, refined);
    let corrected = expr!(b, (ffma (ffma (fneg root) root x) (fmul refined 0.5) root));
    // The root of zero or infinity is itself, and that of a negative number is the estimate's NaN.
    let special = expr!(b, (bcsel (flt x 0.0) estimate x));
    b.bcsel(is_ordinary, corrected, special)
}
