//! The options that replace one ALU op with a few others. Most are rules, in [`LOWERINGS`]; the rest are in `bits.rs`.
//!
//! It takes vectors or scalars, and leaves no op that the options name, even in what it builds itself.

use ir::{Builder, Op, Shader, Value, least_normal, rewrite_where};
use options::{Int64Options, Options};

use super::bits;
use crate::opt::rules::{Match, RuleSet, rules};

/// A back end passes its own `options`, to be rid of what its chip lacks.
pub fn arithmetic(shader: &mut Shader, options: &Options) -> bool {
    rewrite_where(shader, |inst| may_lower(inst.op), |b, value| arithmetic_step(b, options, value).into())
}

/// Whether any option replaces this op.
pub fn may_lower(op: Op) -> bool {
    LOWERINGS.has_rules_for(op) || matches!(op, Op::umul_high | Op::imul_high | Op::bit_count | Op::bitfield_reverse)
}

/// Lowers one instruction, and then what that built.
pub fn arithmetic_step(b: &mut Builder, options: &Options, value: Value) -> Option<Value> {
    if !may_lower(b.function()[value].op) {
        return None;
    }
    let Some((rule, bindings)) = LOWERINGS.find(b.shader, options, value) else {
        return bits::lower(b, options, value);
    };
    Some(b.then_rewrite(|b| rule.build(b, value, &bindings), |b, step| arithmetic_step(b, options, step)))
}

fn int64_asks(m: &Match, bits: Int64Options) -> bool {
    m.bits() == 64 && m.options.lower_int64_options & bits.bits() != 0
}

fn lowers_hadd(m: &Match) -> bool {
    m.options.lower_hadd || (m.options.lower_hadd64 && m.bits() == 64) || int64_asks(m, Int64Options::IADD64)
}

fn lowers_signed_saturation(m: &Match) -> bool {
    m.options.lower_add_sat || m.options.lower_iadd_sat || int64_asks(m, Int64Options::IADD_SAT64)
}

pub static LOWERINGS: RuleSet = rules! {
    |m|

    // a + b is 2 * (a & b) + (a ^ b), and also 2 * (a | b) - (a ^ b).
    ihadd: (ihadd a b) => (iadd (iand a b) (ishr (ixor a b) 1)) if lowers_hadd(m);
    uhadd: (uhadd a b) => (iadd (iand a b) (ushr (ixor a b) 1)) if lowers_hadd(m);
    irhadd: (irhadd a b) => (isub (ior a b) (ishr (ixor a b) 1)) if lowers_hadd(m);
    urhadd: (urhadd a b) => (isub (ior a b) (ushr (ixor a b) 1)) if lowers_hadd(m);

    imul_2x32_64: (imul_2x32_64 a b) => (pack_64_2x32_split (imul a b) (imul_high a b)) if m.options.lower_mul_2x32_64;
    umul_2x32_64: (umul_2x32_64 a b) => (pack_64_2x32_split (imul a b) (umul_high a b)) if m.options.lower_mul_2x32_64;

    // Shifts count modulo the width, so at any width `1 << -1` is the least signed integer and `-1 >> 1` the greatest.
    uadd_sat: (uadd_sat a b) => (bcsel (ult (iadd a b) a) (-1) (iadd a b))
        if m.options.lower_add_sat || int64_asks(m, Int64Options::UADD_SAT64 | Int64Options::IADD64);
    usub_sat: (usub_sat a b) => (bcsel (ult a b) 0 (isub a b))
        if m.options.lower_add_sat || int64_asks(m, Int64Options::USUB_SAT64);
    iadd_sat: (iadd_sat a b)
        => (bcsel (ige b 1)
            (bcsel (ilt (iadd a b) a) (ushr (-1) 1) (iadd a b))
            (bcsel (ilt a (iadd a b)) (ishl 1 (-1)) (iadd a b)))
        if lowers_signed_saturation(m);
    isub_sat: (isub_sat a b)
        => (bcsel (ilt b 0)
            (bcsel (ilt (isub a b) a) (ushr (-1) 1) (isub a b))
            (bcsel (ilt a (isub a b)) (ishl 1 (-1)) (isub a b)))
        if lowers_signed_saturation(m);

    uadd_carry: (uadd_carry a b) => (b2i (ult (iadd a b) a)) if m.options.lower_uadd_carry;
    usub_borrow: (usub_borrow a b) => (b2i (ult a b)) if m.options.lower_usub_borrow;
    ubitfield_extract_by_bfe: (ubitfield_extract a b c) => (bcsel (ult 31 c) a (ubfe a b c))
        if m.options.lower_bitfield_extract && m.options.has_bfe;
    ubitfield_extract: (ubitfield_extract a b c) => (bcsel (ieq c 0) 0 (ushr (ishl a (ineg (iadd b c))) (ineg c)))
        if m.options.lower_bitfield_extract;
    ibitfield_extract_by_bfe: (ibitfield_extract a b c) => (bcsel (ult 31 c) a (ibfe a b c))
        if m.options.lower_bitfield_extract && m.options.has_bfe;
    ibitfield_extract: (ibitfield_extract a b c) => (bcsel (ieq c 0) 0 (ishr (ishl a (ineg (iadd b c))) (ineg c)))
        if m.options.lower_bitfield_extract;
    bitfield_insert: (bitfield_insert a b c d)
        => (bcsel (ilt 31 d) b (ixor a (iand (ixor a (ishl b c)) (ishl (inot (ishl (-1) d)) c))))
        if m.options.lower_bitfield_insert;
    find_lsb: (find_lsb a) => (ufind_msb (iand a (ineg a))) if m.options.lower_find_lsb && m.a_bits() == 32;
    ifind_msb: (ifind_msb a) => (ufind_msb (ixor a (ishr a 31))) if m.options.lower_ifind_msb && m.a_bits() == 32;
    ufind_msb: (ufind_msb a) => (isub 31 (uclz a)) if m.options.lower_ufind_msb && m.a_bits() == 32;

    ffma: (ffma a b c) => (fadd (fmul a b) c) if m.options.lower_ffma32 && m.bits() == 32;
    fsat: (fsat a) => (fmin (fmax a 0.0) 1.0) if m.options.lower_fsat;
    // The reciprocal of a constant near either end of the range is outside it, so the constant is scaled first.
    fdiv_by_large: (fdiv a K) => (fmul (fmul a (frcp (fmul K 0.25))) 0.25)
        if m.options.lower_fdiv && m.bits() < 64
            && m.float_k(|k| k.is_finite() && k.abs() * least_normal(m.bits()) > 1.0);
    fdiv_by_denormal: (fdiv a K) => (fmul (fmul a (frcp (fmul K 1024.0))) 1024.0)
        if m.options.lower_fdiv && m.bits() == 16 && m.float_k(|k| k != 0.0 && k.abs() < least_normal(16));
    fdiv: (fdiv a b) => (fmul a (frcp b)) if m.options.lower_fdiv && m.bits() < 64;
    fmod: (fmod a b) => (fadd a (fneg (fmul b (ffloor (fdiv a b))))) if m.options.lower_fmod && m.bits() < 64;
    fpow: (fpow a b) => (fexp2 (fmul (flog2 a) b)) if m.options.lower_fpow;

    // Only `a * (1 - c) + b * c` gives exactly b at c = 1. With a constant c, `1 - c` folds, so that form costs no more.
    flrp_by_constant: (flrp a b K) => (fadd (fmul a (fsub 1.0 K)) (fmul b K))
        if m.options.lower_flrp32 && m.bits() == 32;
    flrp_fast: (flrp a b c) => (fadd a (fmul (fadd b (fneg a)) c)) [NO_REASSOCIATE]
        if m.options.lower_flrp32 && m.bits() == 32;
    flrp: (flrp a b c) => (fadd (fmul a (fadd 1.0 (fneg c))) (fmul b c)) if m.options.lower_flrp32 && m.bits() == 32;
};
