//! Replaces the ALU ops that gfx1100 lacks, whatever the user's options left, and shapes the rest for selection.

use std::f64::consts::TAU;

use ir::*;
use middle::lower;
use middle::opt;
use middle::opt::rules::{RuleSet, rules};
use middle::pipeline::Passes;
use options::{DoublesOptions, Int64Options, Options, Preset};

use super::{Context, packed};
use crate::intrinsic::{Intrinsic, Intrinsics};
use crate::isa::Opcode;

const NAN_ROUNDS: u32 = 4;

pub(super) fn legalize(passes: &mut Passes, intrinsics: &mut Intrinsics) {
    passes.run("amd_lower_phis_to_scalar", lower::phis_to_scalar);
    passes.run("amd_lower_alu_to_scalar", lower::alu_to_scalar);
    let census = *passes.census();
    if census.has(&[Op::pack, Op::unpack]) {
        passes.run("amd_lower_pack", lower::pack);
    }
    let lacking = Options {
        lower_hadd64: true,
        lower_int64_options: (Int64Options::UADD_SAT64 | Int64Options::USUB_SAT64 | Int64Options::IADD_SAT64).bits(),
        lower_fdiv: true,
        lower_fmod: true,
        lower_fpow: true,
        lower_flrp32: true,
        lower_uadd_carry: true,
        lower_usub_borrow: true,
        lower_bitfield_extract: true,
        has_bfe: true,
        lower_bitfield_insert: true,
        lower_ifind_msb: true,
        lower_ufind_msb: true,
        ..Options::of(Preset::LowerNone)
    };
    let with_hadd = Options { lower_hadd: true, ..lacking };
    let may_expand = |inst: &Inst| EXPANSIONS.has_rules_for(inst.op) || lower::may_lower(inst.op);
    let expand_all = |shader: &mut Shader| {
        rewrite_where(shader, may_expand, |b, value| expand(b, [&with_hadd, &lacking], value).into())
    };
    passes.run("amd_lower_alu", expand_all);
    if census.has(&[Op::pack, Op::unpack]) || census.computes_at(8 | 16 | 64) {
        let native = Int64Options::IADD64 | Int64Options::ICMP64 | Int64Options::SHIFT64 | Int64Options::IMUL_2X32_64;
        passes.run("amd_lower_doubles", |shader| lower::doubles(shader, DoublesOptions::DMOD | DoublesOptions::DDIV));
        passes.run("amd_lower_bit_size", |shader| lower::bit_size(shader, is_lacking));
        passes.run("amd_lower_int64", |shader| lower::int64(shader, !native));
        passes.run("amd_lower_alu", expand_all);
        passes.run("amd_refine_doubles", |shader| {
            let is_estimate = |inst: Inst| matches!(inst.op, Op::frcp | Op::frsq | Op::fsqrt) && inst.shape.bits == 64;
            rewrite(shader, |b, value| is_estimate(b.function()[value]).then(|| b.exactly(|b| refine(b, value))).into())
        });
    }
    if census.has_family(Op::INTEGER_DIVISIONS) {
        passes.run("amd_lower_idiv", lower::idiv);
    }
    passes.clean_up();
    // What one round folds can give the next a branch's result, or a select, that is NaN.
    for _ in 0..NAN_ROUNDS * u32::from(passes.census().has(&[Op::undef])) {
        if !passes.run_optional("amd_undef_to_nan", undef_to_nan) {
            break;
        }
        passes.clean_up();
    }
    let census = *passes.census();
    if census.has(&[Op::b2f]) {
        passes.run_optional("amd_late_algebraic", |shader| {
            let options = shader.options;
            rewrite_where(
                shader,
                |inst| LATE.has_rules_for(inst.op),
                |b, value| {
                    LATE.find(b.shader, &options, value).map(|(rule, found)| rule.build(b, value, &found)).into()
                },
            )
        });
    }
    passes.run_optional("opt_peephole_ffma", opt::fuse_ffma);
    passes.remove_leftovers();
    if census.has(&[Op::pack_32_2x16_split])
        && passes.run_optional("amd_pack_halves", |shader| packed::pack_halves(shader, intrinsics))
    {
        passes.remove_leftovers();
    }
}

/// Float arithmetic on an undefined value may as well give NaN, which takes no instruction.
fn undef_to_nan(shader: &mut Shader) -> bool {
    rewrite_where(shader, |inst| Op::FLOAT_ARITHMETIC.contains(&inst.op), |b, value| not_a_number(b, value).into())
}

fn not_a_number(b: &mut Builder, value: Value) -> Option<Value> {
    let function = b.function();
    let Inst { op, shape, .. } = b.function()[value];
    let is_nan = |&arg: &Value| match function[arg].op {
        Op::load_const => function.scalar_constant(arg).is_some_and(|bits| float_value(bits, shape.bits).is_nan()),
        op => op == Op::undef,
    };
    match (op, function.args(value)) {
        (Op::fmin | Op::fmax, &[x, y]) => [(x, y), (y, x)].into_iter().find(|(nan, _)| is_nan(nan)).map(|pair| pair.1),
        (Op::fneg | Op::fadd | Op::fmul | Op::ffma | Op::frcp | Op::frsq | Op::fsqrt | Op::fexp2 | Op::flog2, args) => {
            args.iter().any(is_nan).then(|| b.float(shape.bits, f64::NAN))
        }
        _ => None,
    }
}

/// Half floats have most instructions. Narrow integers are worked on in whole registers.
fn is_lacking(op: Op, _bits: u8) -> bool {
    let is_float = op.alu_types().is_some_and(|(args, _)| args[0].class == Class::Float);
    matches!(op, Op::fsign | Op::ldexp | Op::frexp_exp | Op::f2i | Op::f2u)
        || !(is_float || matches!(op, Op::bcsel | Op::b2f))
}

/// Expands an op, and then what that built. The second options are for the one average that selection knows.
fn expand(b: &mut Builder, lacking: [&Options; 2], value: Value) -> Option<Value> {
    let Inst { op, shape, .. } = b.function()[value];
    if let Some((rule, found)) = EXPANSIONS.find(b.shader, lacking[0], value) {
        return Some(b.then_rewrite(|b| rule.build(b, value, &found), |b, step| expand(b, lacking, step)));
    }
    lower::arithmetic_step(b, lacking[usize::from((op, shape.bits) == (Op::uhadd, 32))], value)
}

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
        let opcodes = [[Opcode::v_sin_f32, Opcode::v_sin_f16], [Opcode::v_cos_f32, Opcode::v_cos_f16]];
        let intrinsic = Intrinsic::Valu(opcodes[usize::from(op == Op::fcos)][usize::from(shape.bits == 16)]);
        let mut channels = b.channels(radians);
        for channel in &mut channels {
            let turns = expr!(b, (fmul {*channel} {1.0 / TAU}));
            *channel = self.emit(b, Op::target_value, intrinsic, Shape::scalar(shape.bits), &[turns]);
        }
        b.vec(&channels)
    }
}

/// The chip's 64-bit reciprocal and root are good to about 23 bits, and each Newton step doubles that. Where the
/// estimate is zero or infinite it is already right, and a step would make it NaN.
fn refine(b: &mut Builder, value: Value) -> Value {
    let op = b.function()[value].op;
    let x = b.function().args(value)[0];
    let estimate = b.alu(if op == Op::frcp { Op::frcp } else { Op::frsq }, &[x]);
    let refined = (0..2).fold(estimate, |y, _| match op {
        Op::frcp => expr!(b, (ffma (ffma (fneg x) y 1.0) y y)),
        _ => expr!(b, (ffma (ffma (fneg (fmul x y)) y 1.0) (fmul y 0.5) y)),
    });
    let is_ordinary = b.feq(refined, refined);
    if op != Op::fsqrt {
        return b.bcsel(is_ordinary, refined, estimate);
    }
    let root = b.fmul(x, refined);
    expr!(b, (bcsel is_ordinary (ffma (ffma (fneg root) root x) (fmul refined 0.5) root) (bcsel (flt x 0.0) estimate x)))
}
