//! A test for each rule, made from the rule itself: wherever the pattern is defined, the replacement must agree.

use amd::{EXPANSIONS, LATE};
use fastrand::Rng;
use ir::*;
use middle::lower::LOWERINGS;
use middle::opt::rules::{Pattern, Rule, RuleSet, SIMPLIFICATIONS};
use options::{Options, Preset};

use crate::formula::{self, is_close, widths};
use crate::oracle::float;
use crate::samples::{Domain, tuples};

/// How far a rule that reassociates or contracts may be out, in units in the last place of at least 1.
const TOLERANCE: f64 = 64.0;
/// Rules for ops whose precision GLSL gives by just this formula.
const INEXACT_OPS: [Op; 4] = [Op::fdiv, Op::fpow, Op::flrp, Op::ffma];
const INSTANCES: usize = 40;

/// One way to give a pattern widths and constants.
struct Instance<'a> {
    random: &'a mut Rng,
    is_tame: bool,
    /// The rules that divide by a constant are for those at the ends of the range.
    has_extreme_constants: bool,
    /// What `K` is if it has 8 bits, so that all are tried.
    k: Option<u64>,
    bound: [Option<Value>; 6],
    inputs: Vec<Domain>,
}

impl Instance<'_> {
    /// `None` if the widths that were chosen do not fit together.
    fn build(&mut self, b: &mut Builder, pattern: &Pattern, domain: Domain) -> Option<Value> {
        let value = match *pattern {
            Pattern::Float(float) => (domain.bits >= 16).then(|| b.float(domain.bits, float))?,
            Pattern::Int(int) => b.int(domain.bits, int),
            Pattern::Any(slot) | Pattern::Constant(slot) if let Some(value) = self.bound[slot] => value,
            Pattern::Any(slot) | Pattern::Constant(slot) => {
                let value = self.leaf(b, slot, domain);
                *self.bound[slot].insert(value)
            }
            Pattern::Op(op, operands) => {
                let (types, result) = op.alu_types()?;
                let is_free = op.is_conversion() || result.bits != 0;
                let width =
                    if is_free { *self.random.choice(widths(types[op.sizing_operand()]))? } else { domain.bits };
                let is_float = |ty: &AluType| ty.class == Class::Float || (ty.class == Class::Any && domain.is_float);
                let args = operands.iter().zip(types).map(|(operand, ty)| {
                    self.build(b, operand, Domain { bits: ty.bits_or(width), is_float: is_float(ty) })
                });
                let args: Vec<_> = args.collect::<Option<_>>()?;
                widths(result)
                    .contains(&domain.bits)
                    .then(|| b.emit(op, Shape::scalar(domain.bits), Imm::None, &args))?
            }
        };
        (b.shape(value).bits == domain.bits).then_some(value)
    }

    /// Guards may ask for a constant, a power of two, or a float that is not negative.
    fn leaf(&mut self, b: &mut Builder, slot: usize, domain: Domain) -> Value {
        let is_varied = self.k.is_none();
        if slot >= 4 || (is_varied && slot == 1 && self.random.u8(..4) == 0) {
            let is_tame = self.is_tame && !(slot >= 4 && self.has_extreme_constants);
            let any = domain.random(self.random, is_tame);
            let bits = if !domain.is_float && self.random.bool() { 1 << (any % u64::from(domain.bits)) } else { any };
            return b.constant(domain.bits, &[self.k.filter(|_| slot == 4 && domain.bits == 8).unwrap_or(bits)]);
        }
        self.inputs.push(domain);
        let input = formula::input(b, domain.bits);
        match self.random.u8(..8) {
            0 | 1 if domain.is_float => b.fabs(input),
            2 if domain.is_float => b.fsat(input),
            _ => input,
        }
    }
}

/// Tells whether the rule applied to this instance.
fn try_instance(rule: &Rule, bits: u8, k: Option<u64>, random: &mut Rng) -> Result<bool, String> {
    let Pattern::Op(root, _) = rule.pattern else { unreachable!() };
    let is_inexact = rule.forbidden_by.intersects(Flags::NO_CONTRACT | Flags::NO_REASSOCIATE)
        || (INEXACT_OPS.contains(&root) && rule.forbidden_by.is_empty());
    let class = root.alu_types().unwrap().1.class;
    let is_float = class == Class::Float || (class == Class::Any && !rule.forbidden_by.is_empty());
    let mut instance = Instance {
        random,
        is_tame: is_inexact,
        has_extreme_constants: root == Op::fdiv,
        k,
        bound: [None; 6],
        inputs: Vec::new(),
    };
    let mut before = formula::empty_shader();
    let Some(value) = instance.build(
        &mut Builder::new(&mut before),
        &rule.pattern,
        Domain { bits, is_float: is_float && bits >= 16 },
    ) else {
        return Ok(false);
    };
    let applies = |preset| rule.matches(&before.function, &Options::of(preset), value);
    let Some(bindings) = [Preset::LowerAll, Preset::LowerNone, Preset::Radv]
        .into_iter()
        .find_map(applies)
        .filter(|_| validate(&before).is_ok())
    else {
        return Ok(false);
    };
    let mut after = before.clone();
    let mut b = Builder::new(&mut after);
    let replacement = rule.build(&mut b, value, &bindings);
    formula::output(&mut b, replacement);
    drop(b);
    formula::output(&mut Builder::new(&mut before), value);
    validate(&after).map_err(|fault| fault.message)?;

    let Instance { inputs: domains, random, .. } = instance;
    let is_excused = |value: f64| {
        (value.is_nan() && (is_inexact || rule.forbidden_by.contains(Flags::KEEP_NAN)))
            || (value.is_infinite() && (is_inexact || rule.forbidden_by.contains(Flags::KEEP_INFINITY)))
    };
    for inputs in tuples(&domains, if k == Some(0) { 16 } else { 8 }, is_inexact, random) {
        let mut is_free = domains
            .iter()
            .zip(&inputs)
            .any(|(domain, &input)| domain.is_float && is_excused(float((input, domain.bits))));
        is_free |= bindings
            .iter()
            .filter_map(|&bound| before.function.scalar_constant(bound))
            .any(|constant| is_float && is_excused(float((constant, bits))));
        let expected = formula::evaluate(&before, &inputs, |op, result| {
            is_free |= op.alu_types().unwrap().1.class == Class::Float && is_excused(float(result))
        });
        let Some(expected) = expected.filter(|_| !is_free) else { continue };
        let actual = formula::evaluate(&after, &inputs, |_, _| {});
        let ulps = if is_inexact {
            TOLERANCE
        } else if rule.forbidden_by.contains(Flags::KEEP_SIGNED_ZERO) {
            1e-9
        } else {
            0.0
        };
        if !actual.is_some_and(|actual| {
            actual == expected || (is_float && is_close((expected, bits), actual, ulps, is_inexact.into()))
        }) {
            return Err(format!("{inputs:x?} gives {actual:x?}, not {expected:#x}, in\n{}", print(&after).text));
        }
    }
    Ok(true)
}

fn check(rule: &Rule) -> Result<(), String> {
    let mut random = Rng::with_seed(1);
    let mut fired = 0;
    let has_k = format!("{:?}", rule.pattern).contains("Constant");
    let Pattern::Op(root, _) = rule.pattern else { unreachable!() };
    for &bits in widths(root.alu_types().unwrap().1) {
        // A comparison's operands get their width at random, so it takes several tries to meet 8 bits.
        let every_k = (0..if has_k && bits <= 8 { 256 } else { 1 }).map(Some).filter(|_| bits <= 8);
        let mut left = if has_k { INSTANCES } else { 6 };
        for k in every_k.chain(std::iter::repeat_n(None, 10 * INSTANCES)) {
            if left > 0 && try_instance(rule, bits, k, &mut random)? {
                fired += 1;
                left -= usize::from(k.is_none());
            }
        }
    }
    if fired > 0 { Ok(()) } else { Err("it never applies".into()) }
}

fn check_all(rules: &RuleSet) {
    let faults: Vec<_> =
        rules.rules.iter().filter_map(|rule| Some(format!("{}: {}", rule.name, check(rule).err()?))).collect();
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn simplifications() {
    check_all(&SIMPLIFICATIONS);
}

#[test]
fn lowerings() {
    check_all(&LOWERINGS);
}

#[test]
fn the_back_ends_rules() {
    check_all(&EXPANSIONS);
    check_all(&LATE);
    check_all(&intel::EXPANSIONS);
    check_all(&nvidia::EXPANSIONS);
}

/// Halving by a shift rounds the wrong way for a negative number.
static WRONG: RuleSet = RuleSet::new(&[Rule {
    name: "halve",
    pattern: Pattern::Op(Op::idiv, &[Pattern::Any(0), Pattern::Int(2)]),
    replacement: Pattern::Op(Op::ishr, &[Pattern::Any(0), Pattern::Int(1)]),
    forbidden_by: Flags::empty(),
    guard: |_| true,
}]);

#[test]
fn a_wrong_rule_fails_its_own_test_and_is_named_by_verify() {
    use middle::pipeline::{PassManager, Snapshot};
    use run::verify::{Checker, random_job};

    assert!(check(&WRONG.rules[0]).is_err());
    let source =
        shaderlens::Source::new("a.vert", "#version 450\nin int a; out int b; void main() { b = (a - 20) / 2; }");
    let stage = shaderlens::internal::link_stages(&shaderlens::Request::new([source]), None).unwrap().remove(0);
    let jobs = [random_job(&stage.shader, 0)];
    let mut checker = Checker::new(&stage, 32, &jobs);
    let mut inspect = |pass, snapshot: Snapshot| {
        if let Snapshot::Ir(shader) = snapshot {
            checker.check_ir(pass, shader);
        }
    };
    let mut shader = stage.shader.clone();
    let mut manager = PassManager { inspector: Some(&mut inspect), ..PassManager::default() };
    let mut passes = manager.over(&mut shader);
    passes.clean_up();
    let apply = |b: &mut Builder, value| {
        WRONG.find(b.shader, &b.shader.options, value).map(|(rule, found)| rule.build(b, value, &found)).into()
    };
    passes.run("opt_wrong", |shader| rewrite(shader, apply));
    passes.optimize_and_lower_alu();
    assert_eq!(checker.finish().unwrap().culprit, Some("opt_wrong"));
}
