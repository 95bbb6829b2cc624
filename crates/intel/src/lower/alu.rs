//! Leaves only the ALU ops that selection knows: scalars of 32 bits, half floats, and conversions.
//!
//! The chip has no 64-bit arithmetic at all. Whatever the options have left of it is expanded here, doubles by way of
//! 64-bit integers, until such values are only split and joined.

use ir::*;
use machine::lower::alu::{
    EXPONENT_OPS, Expander, by_exponent_field, fold_undefined, fuse_arithmetic, lacking_everywhere, narrow_choices,
};
use middle::lower;
use middle::opt::rules::{RuleSet, rules};
use middle::pipeline::Passes;
use options::{DoublesOptions, Int64Options, Options};

pub(super) fn legalize(passes: &mut Passes) {
    passes.run("intel_lower_phis_to_scalar", lower::phis_to_scalar);
    passes.run("intel_lower_alu_to_scalar", lower::alu_to_scalar);
    lower_lacking_ops(passes);
    passes.clean_up();
    narrow_choices(passes);
    fold_undefined(passes, "intel_undef_to_nan");
    fuse_arithmetic(passes);
}

fn lower_lacking_ops(passes: &mut Passes) {
    let census = *passes.census();
    let has_packing = census.has(&[Op::pack, Op::unpack]);
    if has_packing {
        passes.run("intel_lower_pack", lower::pack);
    }
    let lacking = Options { lower_int64_options: Int64Options::all().bits(), ..lacking_everywhere() };
    let expander = Expander { rules: &EXPANSIONS, lacking, special: by_exponent_field, special_ops: EXPONENT_OPS };
    passes.run("intel_lower_alu", |shader| expander.run(shader));
    if has_packing || census.computes_at(8 | 16 | 64) {
        passes.run("intel_lower_doubles", |shader| lower::doubles(shader, DoublesOptions::all()));
        passes.run("intel_lower_int64", |shader| lower::int64(shader, Int64Options::all()));
        passes.run("intel_lower_bit_size", |shader| lower::bit_size(shader, lacks_narrow_form));
        // Those passes build some ops that the chip lacks.
        passes.run("intel_lower_alu", |shader| expander.run(shader));
    }
    if census.has_family(Op::INTEGER_DIVISIONS) {
        passes.run("intel_lower_idiv", lower::idiv);
    }
}

/// Half floats have the basic arithmetic and `math`. Narrow integers are worked on as dwords, which costs nothing where
/// a region can extend them.
fn lacks_narrow_form(op: Op, _bits: u8) -> bool {
    use Op::*;
    let is_basic = matches!(op, fneg | fabs | fsat | fadd | fsub | fmul | ffma | fmin | fmax | bcsel | b2f);
    let is_math = matches!(op, frcp | fsqrt | frsq | fexp2 | flog2 | fsin | fcos);
    !(is_basic || is_math || Op::FLOAT_COMPARISONS.contains(&op))
}

/// Ops that the chip lacks, and that no option of the middle end lowers in the best way for it.
pub static EXPANSIONS: RuleSet = rules! {
    |m|

    flrp16: (flrp a b c) => (fadd (fmul a (fadd 1.0 (fneg c))) (fmul b c)) if m.bits() == 16;
    fsign: (fsign a) => (bcsel (fneu a 0.0) (ior (iand a (-0x8000_0000)) 0x3f80_0000) 0) if m.bits() == 32;
    isign: (isign a) => (imin (imax a (-1)) 1) if m.bits() == 32;
    // `avg` rounds up, which is one too many where the sum is odd.
    ihadd: (ihadd a b) => (isub (irhadd a b) (iand (ixor a b) 1)) if m.bits() == 32;
    uhadd: (uhadd a b) => (isub (urhadd a b) (iand (ixor a b) 1)) if m.bits() == 32;
    usub_sat: (usub_sat a b) => (isub (umax a b) b) if m.bits() == 32;
    // The least integer has no negation, but each half of it has.
    isub_sat: (isub_sat a b) => (iadd_sat (iadd_sat a (ineg (ishr b 1))) (isub (ishr b 1) b)) if m.bits() == 32;
    uabs_isub: (uabs_isub a b) => (isub (imax a b) (imin a b));
    uabs_usub: (uabs_usub a b) => (isub (umax a b) (umin a b));
};
