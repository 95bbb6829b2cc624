//! Replaces the ALU ops that gfx1100 lacks, whatever the user's options left, and shapes the rest for selection.

use std::f64::consts::TAU;

use super::Context;
use crate::back::amd::intrinsic::Intrinsic;
use crate::back::amd::isa::Opcode;
use crate::ir::*;
use crate::lower::{self, Int64Options};
use crate::opt;
use crate::opt::rules::{RuleSet, rules};
use crate::options::{Options, Preset};
use crate::pipeline::Passes;

pub(super) fn legalize(passes: &mut Passes) {
    passes.run("lower_phis_to_scalar", lower::phis_to_scalar);
    passes.run("lower_alu_to_scalar", lower::alu_to_scalar);
    passes.run("amd_lower_alu", |shader| rewrite(shader, |b, value| expand(b, value).into()));
    let function = &passes.shader.function;
    let (mut has_other_widths, mut divides) = (false, false);
    function.walk(function.body, &mut |value| {
        let Inst { op, shape, .. } = function[value];
        let is_other = |shape: Shape| !matches!(shape.bits, 1 | 32);
        let is_pointer = op == Op::pack_64_2x32_split;
        has_other_widths |=
            op.is_alu() && !is_pointer && (is_other(shape) || is_other(function.shape(function.args(value)[0])));
        divides |= matches!(op, Op::idiv | Op::irem | Op::udiv | Op::umod);
    });
    if has_other_widths {
        let native = Int64Options::IADD64 | Int64Options::ICMP64 | Int64Options::SHIFT64 | Int64Options::IMUL_2X32_64;
        passes.run("lower_bit_size", |shader| lower::bit_size(shader, is_lacking));
        passes.run("lower_int64", |shader| lower::int64(shader, !native));
        passes.run("amd_lower_alu", |shader| rewrite(shader, |b, value| expand(b, value).into()));
        passes.run("amd_refine_doubles", |shader| {
            let is_estimate = |inst: Inst| matches!(inst.op, Op::frcp | Op::frsq | Op::fsqrt) && inst.shape.bits == 64;
            rewrite(shader, |b, value| is_estimate(b.function()[value]).then(|| b.exactly(|b| refine(b, value))).into())
        });
    }
    if divides {
        passes.run("lower_idiv", lower::idiv);
    }
    passes.clean_up();
    passes.run("amd_late_algebraic", |shader| {
        let options = shader.options;
        rewrite(shader, |b, value| {
            LATE.find(b.shader, &options, value).map(|(rule, found)| rule.build(b, value, &found)).into()
        })
    });
    passes.run("opt_peephole_ffma", opt::fuse_ffma);
    passes.run("opt_dce", opt::dead_code);
}

/// Half floats have most instructions. Narrow integers are worked on in whole registers.
fn is_lacking(op: Op, _bits: u8) -> bool {
    let is_float = op.alu_types().is_some_and(|(args, _)| args[0].class == Class::Float);
    matches!(op, Op::fsign | Op::ldexp | Op::frexp_exp | Op::f2i | Op::f2u)
        || !(is_float || matches!(op, Op::bcsel | Op::b2f))
}

/// Expands an op, and then what that built.
fn expand(b: &mut Builder, value: Value) -> Option<Value> {
    let Inst { op, shape, .. } = b.function()[value];
    match op {
        Op::pack => Some(pack(b, b.function().args(value)[0])),
        Op::unpack => Some(unpack(b, b.function().args(value)[0], shape)),
        _ if op.is_alu() => {
            let lacking = Options {
                lower_add_sat: shape.bits == 64,
                lower_hadd: !matches!((op, shape.bits), (Op::uhadd, 32)),
                lower_mul_2x32_64: false,
                ..Options::of(Preset::LowerAll)
            };
            let mut sets = [&EXPANSIONS, &lower::LOWERINGS].into_iter();
            let (rule, found) = sets.find_map(|rules| rules.find(b.shader, &lacking, value))?;
            Some(b.then_rewrite(|b| rule.build(b, value, &found), expand))
        }
        _ => None,
    }
}

pub static EXPANSIONS: RuleSet = rules! {
    |m|

    fdiv64: (fdiv a b) => (fmul a (frcp b)) if m.bits() == 64;
    flrp_any_width: (flrp a b c) => (fadd (fmul a (fadd 1.0 (fneg c))) (fmul b c)) if m.bits() != 32;
    fsign: (fsign a) => (bcsel (flt 0.0 a) 1.0 (bcsel (flt a 0.0) (-1.0) 0.0));
    b2f64: (b2f a) => (pack_64_2x32_split 0 (bcsel a 0x3ff0_0000 0)) if m.bits() == 64;
    isign: (isign a) => (imin (imax a (-1)) 1) if m.bits() == 32;
    imul_32x16: (imul_32x16 a b) => (imul a (ibitfield_extract b 0 16));
    umul_32x16: (umul_32x16 a b) => (imul a (iand b 0xffff));
    uadd_carry: (uadd_carry a b) => (b2i (ult (iadd a b) a));
    usub_borrow: (usub_borrow a b) => (b2i (ult a b));
    uabs_isub: (uabs_isub a b) => (isub (imax a b) (imin a b));
    uabs_usub: (uabs_usub a b) => (isub (umax a b) (umin a b));
    ufind_msb: (ufind_msb a) => (isub 31 (uclz a)) if m.a_bits() == 32;
    ifind_msb: (ifind_msb a) => (ufind_msb (ixor a (ishr a 31))) if m.a_bits() == 32;
    bitfield_insert: (bitfield_insert a b c d)
        => (bcsel (ilt 31 d) b (ixor a (iand (ixor a (ishl b c)) (ishl (inot (ishl (-1) d)) c))));
};

/// Rules that the simplifier would undo, or that hide what it looks for.
pub static LATE: RuleSet = rules! {
    |m|

    fmul_by_bool: (fmul (b2f a) b) => (bcsel a b 0.0) [KEEP_NAN KEEP_INFINITY KEEP_SIGNED_ZERO] if m.bits() <= 32;
};

impl Context<'_> {
    /// The hardware's sine and cosine take turns rather than radians.
    pub(super) fn trigonometry(&mut self, b: &mut Builder, value: Value) -> Value {
        let (Inst { op, shape, .. }, radians) = (b.function()[value], b.function().args(value)[0]);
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

fn pack(b: &mut Builder, vector: Value) -> Value {
    let (bits, mut parts) = (b.shape(vector).bits, b.channels(vector));
    if bits < 32 {
        let word = |parts: &[Value]| match *parts {
            [low, high] if bits == 16 => b.pack_32_2x16_split(low, high),
            _ => parts.iter().rev().fold(b.word(0), |high, &part| expr!(b, (ior (ishl high bits) (u2u part 32)))),
        };
        parts = parts.chunks((32 / bits).into()).map(word).collect();
    }
    match *parts {
        [low, high] => b.pack_64_2x32_split(low, high),
        _ => b.u2u(parts[0], bits * b.shape(vector).components),
    }
}

fn unpack(b: &mut Builder, scalar: Value, shape: Shape) -> Value {
    let words = super::to_words(b, scalar);
    let part = |start: u8| expr!(b, (u2u (ushr {words[usize::from(start / 32)]} {start % 32}) {shape.bits}));
    let parts: super::Words = (0..shape.components).map(|index| index * shape.bits).map(part).collect();
    b.vec(&parts)
}

/// The chip's 64-bit reciprocal and root are good to about 23 bits, and each Newton step doubles that. Where the
/// estimate is zero or infinite it is already right, and a step would make it NaN.
fn refine(b: &mut Builder, value: Value) -> Value {
    let (op, x) = (b.function()[value].op, b.function().args(value)[0]);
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
