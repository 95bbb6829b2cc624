//! Leaves only the ALU ops that selection knows: scalars of 32 bits, half floats, and conversions.
//!
//! The chip has no 64-bit arithmetic at all. Whatever the options have left of it is expanded here, doubles by way of
//! 64-bit integers, until such values are only split and joined.

use ir::*;
use middle::lower;
use middle::opt;
use middle::opt::rules::{RuleSet, rules};
use middle::pipeline::Passes;
use options::{DoublesOptions, Int64Options, Options, Preset};

/// Folding one round's NaNs can make the result of a branch or a select NaN, which gives the next round work.
const MAX_NAN_ROUNDS: u32 = 4;

pub(super) fn legalize(passes: &mut Passes) {
    passes.run("intel_lower_phis_to_scalar", lower::phis_to_scalar);
    passes.run("intel_lower_alu_to_scalar", lower::alu_to_scalar);
    lower_lacking_ops(passes);
    passes.clean_up();
    if passes.census().has(&[Op::undef]) {
        for _ in 0..MAX_NAN_ROUNDS {
            if !passes.run("intel_undef_to_nan", opt::undef_to_nan) {
                break;
            }
            passes.clean_up();
        }
    }
    passes.run_unless_skipped("opt_peephole_ffma", opt::fuse_ffma);
    passes.remove_leftovers();
}

fn lower_lacking_ops(passes: &mut Passes) {
    let census = *passes.census();
    let has_packing = census.has(&[Op::pack, Op::unpack]);
    if has_packing {
        passes.run("intel_lower_pack", lower::pack);
    }
    let lacking = lacking();
    passes.run("intel_lower_alu", |shader| expand_all(shader, &lacking));
    if has_packing || census.computes_at(8 | 16 | 64) {
        passes.run("intel_lower_doubles", |shader| lower::doubles(shader, DoublesOptions::all()));
        passes.run("intel_lower_int64", |shader| lower::int64(shader, Int64Options::all()));
        passes.run("intel_lower_bit_size", |shader| lower::bit_size(shader, lacks_narrow_form));
        // Those passes build some ops that the chip lacks.
        passes.run("intel_lower_alu", |shader| expand_all(shader, &lacking));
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

/// The middle end's lowerings of what the chip lacks.
fn lacking() -> Options {
    Options {
        lower_int64_options: Int64Options::all().bits(),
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
    }
}

fn expand_all(shader: &mut Shader, lacking: &Options) -> bool {
    let has_rules = |op: Op| EXPANSIONS.has_rules_for(op) || lower::may_lower(op);
    let may_expand = |inst: &Inst| matches!(inst.op, Op::ldexp | Op::frexp_sig | Op::frexp_exp) || has_rules(inst.op);
    rewrite_where(shader, may_expand, |b, value| expand(b, lacking, value).into())
}

/// Expands an op, and then what that built.
fn expand(b: &mut Builder, lacking: &Options, value: Value) -> Option<Value> {
    if let Some(expanded) = b.exactly(|b| by_exponent_field(b, value)) {
        return Some(expanded);
    }
    if let Some((rule, found)) = EXPANSIONS.find(b.shader, lacking, value) {
        return Some(b.then_rewrite(|b| rule.build(b, value, &found), |b, step| expand(b, lacking, step)));
    }
    lower::arithmetic_step(b, lacking, value)
}

/// The ops that take a 32-bit float apart or scale it. They count on the chip's taking a denormal for zero.
fn by_exponent_field(b: &mut Builder, value: Value) -> Option<Value> {
    let args = b.function().copy_args(value);
    let &x = args.first().filter(|&&x| b.shape(x).bits == 32)?;
    Some(match b.function()[value].op {
        Op::ldexp => scale(b, x, args[1]),
        Op::frexp_sig => {
            expr!(b, (bcsel (fneu x 0.0) (ior (iand x 0x807f_ffffu32) 0x3f00_0000) (iand x 0x8000_0000u32)))
        }
        Op::frexp_exp => expr!(b, (bcsel (fneu x 0.0) (iadd (iand (ushr x 23) 0xff) {-126}) 0)),
        _ => return None,
    })
}

/// `x` times two to the power `exponent`. Three normal factors reach from the least float to past the greatest.
fn scale(b: &mut Builder, mut x: Value, mut exponent: Value) -> Value {
    for _ in 0..3 {
        let step = expr!(b, (imin (imax exponent {-126}) 127));
        x = expr!(b, (fmul x (ishl (iadd step 127) 23)));
        exponent = b.isub(exponent, step);
    }
    x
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
