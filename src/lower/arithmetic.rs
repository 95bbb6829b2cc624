//! The options that replace one ALU op with a few others.

use crate::ir::{Shader, rewrite};
use crate::opt::rules::{RuleSet, rules};
use crate::options::Options;

/// A back end passes its own `options`, to be rid of what its chip lacks.
pub fn arithmetic(shader: &mut Shader, options: &Options) -> bool {
    rewrite(shader, |b, value| LOWERINGS.exhaust(b, options, value).into())
}

pub static LOWERINGS: RuleSet = rules! {
    |m|

    // a + b is 2 * (a & b) + (a ^ b), and also 2 * (a | b) - (a ^ b).
    ihadd: (ihadd a b) => (iadd (iand a b) (ishr (ixor a b) 1)) if m.options.lower_hadd;
    uhadd: (uhadd a b) => (iadd (iand a b) (ushr (ixor a b) 1)) if m.options.lower_hadd;
    irhadd: (irhadd a b) => (isub (ior a b) (ishr (ixor a b) 1)) if m.options.lower_hadd;
    urhadd: (urhadd a b) => (isub (ior a b) (ushr (ixor a b) 1)) if m.options.lower_hadd;

    imul_2x32_64: (imul_2x32_64 a b) => (pack_64_2x32_split (imul a b) (imul_high a b)) if m.options.lower_mul_2x32_64;
    umul_2x32_64: (umul_2x32_64 a b) => (pack_64_2x32_split (imul a b) (umul_high a b)) if m.options.lower_mul_2x32_64;

    // Shifts count modulo the width, so at any width `1 << -1` is the least signed integer and `-1 >> 1` the greatest.
    uadd_sat: (uadd_sat a b) => (bcsel (ult (iadd a b) a) (-1) (iadd a b)) if m.options.lower_add_sat;
    usub_sat: (usub_sat a b) => (bcsel (ult a b) 0 (isub a b)) if m.options.lower_add_sat;
    iadd_sat: (iadd_sat a b)
        => (bcsel (ige b 1)
            (bcsel (ilt (iadd a b) a) (ushr (-1) 1) (iadd a b))
            (bcsel (ilt a (iadd a b)) (ishl 1 (-1)) (iadd a b)))
        if m.options.lower_add_sat;
    isub_sat: (isub_sat a b)
        => (bcsel (ilt b 0)
            (bcsel (ilt (isub a b) a) (ushr (-1) 1) (isub a b))
            (bcsel (ilt a (isub a b)) (ishl 1 (-1)) (isub a b)))
        if m.options.lower_add_sat;

    fdiv: (fdiv a b) => (fmul a (frcp b)) if m.options.lower_fdiv && m.bits() < 64;
    fmod: (fmod a b) => (fadd a (fneg (fmul b (ffloor (fdiv a b))))) if m.options.lower_fmod;
    fpow: (fpow a b) => (fexp2 (fmul (flog2 a) b)) if m.options.lower_fpow;

    // Only the longer form gives exactly b at c = 1. With a constant c it is no longer.
    flrp_by_constant: (flrp a b K) => (fadd (fmul a (fsub 1.0 K)) (fmul b K)) if m.options.lower_flrp32 && m.bits() == 32;
    flrp_fast: (flrp a b c) => (fadd a (fmul (fadd b (fneg a)) c)) [NO_REASSOCIATE] if m.options.lower_flrp32 && m.bits() == 32;
    flrp: (flrp a b c) => (fadd (fmul a (fadd 1.0 (fneg c))) (fmul b c)) if m.options.lower_flrp32 && m.bits() == 32;
};
