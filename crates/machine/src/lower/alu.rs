//! Leaves only the ALU ops that a chip has, whatever the user's options left.

use ir::*;
use middle::lower;
use middle::opt::rules::RuleSet;
use middle::opt::{self, Reach};
use middle::pipeline::Passes;
use middle::pipeline::table::{OPT_PHI_PRECISION, OPT_REASSOCIATE};
use options::{Options, Preset};

/// Folding one round's NaNs can make the result of a branch or a select NaN, which gives the next round work.
const MAX_NAN_ROUNDS: u32 = 4;

/// The middle end's lowerings of what no chip has.
pub fn lacking_everywhere() -> Options {
    Options {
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

/// Replaces the ops that a chip lacks.
pub struct Expander {
    /// The back end's own, which come first.
    pub rules: &'static RuleSet,
    /// Those of the middle end's lowerings that are to run.
    pub lacking: Options,
    /// What becomes of an op instead of either, if anything. It is asked about `special_ops` and all that have a rule.
    pub special: fn(&mut Builder, Value) -> Option<Action>,
    pub special_ops: &'static [Op],
}

impl Expander {
    pub fn run(&self, shader: &mut Shader) -> bool {
        let may_expand = |inst: &Inst| {
            self.rules.has_rules_for(inst.op) || lower::may_lower(inst.op) || self.special_ops.contains(&inst.op)
        };
        rewrite_where(shader, may_expand, |b, value| self.expand(b, value).into())
    }

    /// Expands an op, and then what that built.
    fn expand(&self, b: &mut Builder, value: Value) -> Option<Value> {
        match (self.special)(b, value) {
            Some(Action::Replace(expanded)) => return Some(expanded),
            Some(_) => return None,
            None => {}
        }
        if let Some((rule, found)) = self.rules.find(b.shader, &self.lacking, value) {
            return Some(b.then_rewrite(|b| rule.build(b, value, &found), |b, step| self.expand(b, step)));
        }
        lower::arithmetic_step(b, &self.lacking, value)
    }
}

/// Applies rules once, without looking at what they build.
pub fn apply_rules(shader: &mut Shader, rules: &'static RuleSet) -> bool {
    let options = shader.options;
    let has_rules = |inst: &Inst| rules.has_rules_for(inst.op);
    rewrite_where(shader, has_rules, |b, value| match rules.find(b.shader, &options, value) {
        Some((rule, found)) => Action::Replace(rule.build(b, value, &found)),
        None => Action::Keep,
    })
}

/// Takes undefined floats for NaN, and folds what follows from that. `name` is that of the pass.
pub fn fold_undefined(passes: &mut Passes, name: &'static str) {
    if !passes.census().has(&[Op::undef]) {
        return;
    }
    for _ in 0..MAX_NAN_ROUNDS {
        if !passes.run_unless_skipped(name, opt::undef_to_nan) {
            break;
        }
        passes.clean_up();
    }
}

/// Cancels the conversions of half floats that phis and selects keep apart.
pub fn narrow_choices(passes: &mut Passes) {
    if passes.apply(&OPT_PHI_PRECISION) {
        passes.clean_up();
    }
}

/// Makes as few instructions as it can of sums and products. The simplifier must not run after it.
pub fn fuse_arithmetic(passes: &mut Passes) {
    if passes.apply(&OPT_REASSOCIATE) {
        passes.remove_leftovers();
    }
    passes.run_unless_skipped("opt_peephole_ffma", opt::fuse_ffma);
    passes.remove_leftovers();
}

/// For the ops that take a 32-bit float apart or scale it.
pub const EXPONENT_OPS: &[Op] = &[Op::ldexp, Op::frexp_sig, Op::frexp_exp];

/// Expands one of [`EXPONENT_OPS`], for a chip that takes a denormal for zero.
pub fn by_exponent_field(b: &mut Builder, value: Value) -> Option<Action> {
    let args = b.function().copy_args(value);
    let &x = args.first().filter(|&&x| b.shape(x).bits == 32)?;
    let expanded = b.exactly(|b| {
        Some(match b.function()[value].op {
            Op::ldexp => scale(b, x, args[1]),
            Op::frexp_sig => {
                expr!(b, (bcsel (fneu x 0.0) (ior (iand x 0x807f_ffffu32) 0x3f00_0000) (iand x 0x8000_0000u32)))
            }
            Op::frexp_exp => expr!(b, (bcsel (fneu x 0.0) (iadd (iand (ushr x 23) 0xff) {-126}) 0)),
            _ => return None,
        })
    });
    expanded.map(Action::Replace)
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

/// How far an instruction that is no intrinsic is worth sinking: down to its uses, if that frees at least as many
/// registers as it keeps busy. What `is_free` can be made anywhere without keeping anything alive.
#[inline]
pub fn sinking_reach(function: &Function, value: Value, is_free: impl Fn(Value) -> bool) -> Reach {
    let op = function[value].op;
    let kept_alive = || function.args(value).iter().filter(|&&arg| !is_free(arg)).count();
    let is_worth_it = match op {
        Op::mov | Op::vec => true,
        _ => op.is_alu() && (function.shape(value) == Shape::BOOL || kept_alive() <= 1),
    };
    if is_worth_it { Reach::Branches } else { Reach::Nowhere }
}
