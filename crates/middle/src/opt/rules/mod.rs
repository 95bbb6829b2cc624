//! Rewrite rules as data, and the matcher that applies them.
//!
//! A rule is `name: pattern => replacement [liberties] if guard;`, over S-expressions of ALU ops. `a` to `d` stand
//! for any value and `K` and `L` for any constant; `1.0` is a float and `1` an integer, as wide as their place needs.
//! Operands of commutative ops match in either order. The liberties are the [`Flags`] that no matched instruction
//! may have. Rules work on each component alone, so they serve vectors and scalars alike.

mod fingerprint;
mod simplifications;

use ir::{Attributes, Builder, Flags, Function, Op, Shader, Value, float_bits, float_value, least_normal, truncate};
use options::{DoublesOptions, Options};
use smallvec::SmallVec;

use fingerprint::Fingerprint;
pub use simplifications::SIMPLIFICATIONS;

#[derive(Debug)]
pub enum Pattern {
    Any(usize),
    Constant(usize),
    Float(f64),
    Int(i64),
    Op(Op, &'static [Pattern]),
}

/// The values of `a` to `d`, then `K` and `L`.
pub type Bindings = [Value; 6];

/// The slots that guards ask about.
const A: usize = 0;
const B: usize = 1;
const K: usize = 4;
const L: usize = 5;

/// How many instructions deep a guard looks for the range of a value.
const RANGE_DEPTH: u32 = 4;

pub struct Rule {
    pub name: &'static str,
    pub pattern: Pattern,
    pub replacement: Pattern,
    pub forbidden_by: Flags,
    pub guard: fn(&Match) -> bool,
}

/// What a guard can ask about.
pub struct Match<'a> {
    pub options: &'a Options,
    function: &'a Function,
    root: Value,
    forbidden_by: Flags,
    bindings: Bindings,
}

const MAX_RULES: usize = u8::MAX as usize;

pub struct RuleSet {
    pub rules: &'static [Rule],
    by_op: [OpRules; Op::ALL.len()],
    /// For each rule.
    needs: [Needs; MAX_RULES],
}

/// The rules with one root, which stand together.
#[derive(Clone, Copy)]
struct OpRules {
    start: u8,
    end: u8,
    /// None of them matches an instruction whose operands have none of these bits.
    keys: Fingerprint,
}

/// The bits that an instruction must have for a rule to match.
#[derive(Clone, Copy)]
struct Needs {
    operands: Fingerprint,
    /// Of the operands' operands.
    beneath: Fingerprint,
}

impl RuleSet {
    pub const fn new(rules: &'static [Rule]) -> Self {
        let mut by_op = [OpRules { start: 0, end: 0, keys: 0 }; Op::ALL.len()];
        let mut needs = [Needs { operands: 0, beneath: 0 }; MAX_RULES];
        let mut index = 0;
        while index < rules.len() {
            let Pattern::Op(root, operands) = rules[index].pattern else { panic!("a pattern begins with an op") };
            needs[index] = Needs {
                operands: fingerprint::of_patterns(operands),
                beneath: fingerprint::beneath_patterns(operands),
            };
            let group = &mut by_op[root as usize];
            if group.end == 0 {
                group.start = index as u8;
            } else {
                assert!(group.end == index as u8, "rules with one root stand together");
            }
            group.end = index as u8 + 1;
            assert!((group.end - group.start) as u32 <= u32::BITS, "a search has a bit for each rule of one root");
            group.keys |= fingerprint::key(needs[index].operands);
            index += 1;
        }
        Self { rules, by_op, needs }
    }

    pub fn has_rules_for(&self, op: Op) -> bool {
        self.by_op[op as usize].keys != 0
    }

    /// The first rule that applies to an instruction.
    #[inline(always)]
    pub fn find(&self, shader: &Shader, options: &Options, value: Value) -> Option<(&'static Rule, Bindings)> {
        let function = &shader.function;
        let keys = self.by_op[function[value].op as usize].keys;
        let operands = fingerprint::of_operands(function, value);
        if operands & keys == 0 {
            return None;
        }
        self.search(operands, shader, options, value)
    }

    /// The slow path of [`Self::find`].
    #[inline(never)]
    fn search(
        &self,
        operands: Fingerprint,
        shader: &Shader,
        options: &Options,
        value: Value,
    ) -> Option<(&'static Rule, Bindings)> {
        let function = &shader.function;
        let OpRules { start, end, .. } = self.by_op[function[value].op as usize];
        let range = usize::from(start)..usize::from(end);
        let operands = fingerprint::narrowed(function, value, operands);
        // A bit for each rule that may match, so that the others cost no branch.
        let mut candidates = 0u32;
        for needs in self.needs[range].iter().rev() {
            candidates = candidates << 1 | u32::from(needs.operands & !operands == 0);
        }
        let mut beneath = None;
        while candidates != 0 {
            let index = usize::from(start) + candidates.trailing_zeros() as usize;
            candidates &= candidates - 1;
            let (rule, needs) = (&self.rules[index], &self.needs[index]);
            if rule.forbidden_by.intersects(shader.forbidden_liberties) {
                continue;
            }
            if needs.beneath != 0 {
                let beneath = *beneath.get_or_insert_with(|| fingerprint::beneath_operands(function, value));
                if needs.beneath & !beneath != 0 {
                    continue;
                }
            }
            if let Some(bindings) = rule.matches(function, options, value) {
                return Some((rule, bindings));
            }
        }
        None
    }
}

impl Rule {
    pub fn matches(&self, function: &Function, options: &Options, root: Value) -> Option<Bindings> {
        let mut found =
            Match { options, function, root, forbidden_by: self.forbidden_by, bindings: Bindings::default() };
        // Each bit of `swaps` is the order of one commutative op's operands. Only those reached need trying.
        let mut swaps = 0;
        let mut reached = 0;
        while swaps >> reached == 0 {
            let mut attempt = Attempt { swaps, commutative: 0, bound: 0 };
            if found.unify(&self.pattern, root, &mut attempt) && (self.guard)(&found) {
                return Some(found.bindings);
            }
            swaps += 1;
            reached = reached.max(attempt.commutative);
        }
        None
    }

    pub fn build(&self, b: &mut Builder, root: Value, bindings: &Bindings) -> Value {
        b.note(self.name);
        let shape = b.shape(root);
        let built = self.replacement.build(b, bindings, shape.bits);
        b.splat(built, shape.components)
    }
}

/// One try at a match, with one order for the operands of each commutative op.
struct Attempt {
    /// A bit for each commutative op, in the order that they are met: whether its operands are swapped.
    swaps: u32,
    /// How many commutative ops have been met.
    commutative: u32,
    /// A bit for each slot of the bindings that has a value.
    bound: u8,
}

impl Attempt {
    fn next_is_swapped(&mut self) -> bool {
        let is_swapped = self.swaps & (1 << self.commutative) != 0;
        self.commutative += 1;
        is_swapped
    }
}

impl Match<'_> {
    fn unify(&mut self, pattern: &Pattern, value: Value, attempt: &mut Attempt) -> bool {
        let inst = &self.function[value];
        let is_constant = inst.op == Op::load_const;
        match *pattern {
            Pattern::Constant(_) if !is_constant => false,
            Pattern::Any(slot) | Pattern::Constant(slot) if attempt.bound & (1 << slot) != 0 => {
                self.bindings[slot] == value
            }
            Pattern::Any(slot) | Pattern::Constant(slot) => {
                self.bindings[slot] = value;
                attempt.bound |= 1 << slot;
                true
            }
            Pattern::Float(float) => {
                is_constant && inst.shape.bits >= 16 && self.is_all(value, float_bits(float, inst.shape.bits))
            }
            Pattern::Int(int) => is_constant && self.is_all(value, truncate(int as u64, inst.shape.bits)),
            Pattern::Op(op, _) if inst.op != op || inst.flags.intersects(self.forbidden_by) => false,
            Pattern::Op(op, operands) => {
                let is_swapped = op.is(Attributes::COMMUTATIVE) && attempt.next_is_swapped();
                let args = self.function.args(value);
                let arg =
                    |position: usize| if is_swapped && position < 2 { args[1 - position] } else { args[position] };
                operands.iter().enumerate().all(|(position, operand)| self.unify(operand, arg(position), attempt))
            }
        }
    }

    fn all(&self, value: Value, test: impl Fn(u64) -> bool) -> bool {
        let components = self.function.shape(value).components.into();
        self.function.constant(value).is_some_and(|parts| parts.into_iter().take(components).all(test))
    }

    fn is_all(&self, value: Value, bits: u64) -> bool {
        self.all(value, |component| component == bits)
    }

    /// The width of the result.
    pub fn bits(&self) -> u8 {
        self.function.shape(self.root).bits
    }

    /// The width of `a`.
    pub fn a_bits(&self) -> u8 {
        self.function.shape(self.bindings[A]).bits
    }

    /// The width of the root's first operand.
    pub fn operand_bits(&self) -> u8 {
        self.function.shape(self.function.args(self.root)[0]).bits
    }

    /// Whether a rule may make an `fsat`. On doubles Mesa's `dsat` bit decides, and software has none.
    pub fn has_fsat(&self) -> bool {
        let without_dsat = DoublesOptions::DSAT | DoublesOptions::FP64_FULL_SOFTWARE;
        !self.options.lower_fsat && (self.bits() < 64 || self.options.lower_doubles_options & without_dsat.bits() == 0)
    }

    pub fn b_is_constant(&self) -> bool {
        self.function[self.bindings[B]].op == Op::load_const
    }

    /// Tests the bits of each component of `K`.
    pub fn k(&self, test: impl Fn(u64) -> bool) -> bool {
        self.all(self.bindings[K], test)
    }

    pub fn float_k(&self, test: impl Fn(f64) -> bool) -> bool {
        self.k(|bits| test(float_value(bits, self.function.shape(self.bindings[K]).bits)))
    }

    /// Whether `K` and `L` can be combined into one float of their width, without overflow or underflow.
    pub fn constants_merge(&self, combine: fn(f64, f64) -> f64) -> bool {
        let shape = self.function.shape(self.bindings[K]);
        let [k, l] = [K, L].map(|slot| self.function.constant(self.bindings[slot]).unwrap_or_default());
        k.into_iter().zip(l).take(shape.components.into()).all(|(k, l)| {
            let k = float_value(k, shape.bits);
            let l = float_value(l, shape.bits);
            let merged = float_value(float_bits(combine(k, l), shape.bits), shape.bits);
            // Terms of one size can cancel to a zero that is no underflow. Factors cannot.
            let cancels = k.abs() == l.abs() && combine(k.signum(), l.signum()) == 0.0;
            merged.is_finite() && (merged.abs() >= least_normal(shape.bits) || cancels)
        })
    }

    /// Whether `a` is a float that cannot be below zero.
    pub fn a_is_not_negative(&self) -> bool {
        is_not_negative(self.function, self.bindings[A], RANGE_DEPTH)
    }

    /// Whether `a` is a float from zero to one, and so no NaN.
    pub fn a_is_zero_to_one(&self) -> bool {
        is_zero_to_one(self.function, self.bindings[A], RANGE_DEPTH)
    }
}

fn is_zero_to_one(function: &Function, value: Value, depth: u32) -> bool {
    let inst = &function[value];
    let args = function.args(value);
    let holds = |&arg: &Value| depth > 0 && is_zero_to_one(function, arg, depth - 1);
    match inst.op {
        Op::fsat | Op::b2f => true,
        Op::fmul | Op::fmin | Op::fmax | Op::fsqrt => args.iter().all(holds),
        Op::bcsel => args[1..].iter().all(holds),
        _ => function.scalar_constant(value).is_some_and(|bits| bits <= float_bits(1.0, inst.shape.bits)),
    }
}

fn is_not_negative(function: &Function, value: Value, depth: u32) -> bool {
    let inst = &function[value];
    let args = function.args(value);
    let holds = |&arg: &Value| depth > 0 && is_not_negative(function, arg, depth - 1);
    match inst.op {
        Op::fabs | Op::fsat | Op::fexp2 | Op::ffract | Op::b2f | Op::u2f => true,
        Op::fmul if args[0] == args[1] => true,
        Op::fmul | Op::fadd | Op::fmin | Op::fmax | Op::fsqrt | Op::ffloor => args.iter().all(holds),
        Op::bcsel => args[1..].iter().all(holds),
        _ => function.scalar_constant(value).is_some_and(|bits| bits >> (inst.shape.bits - 1) == 0),
    }
}

impl Pattern {
    /// Builds the expression. `bits` is its width where nothing in it tells.
    pub fn build(&self, b: &mut Builder, bindings: &Bindings, bits: u8) -> Value {
        match *self {
            Self::Any(slot) | Self::Constant(slot) => bindings[slot],
            Self::Float(float) => b.float(bits, float),
            Self::Int(int) => b.int(bits, int),
            Self::Op(op, operands) => {
                let (types, result) = op.alu_types().expect("rules are made of ALU ops");
                let width = Self::operand_width(b.function(), bindings, op, operands).unwrap_or(bits);
                let build = |(operand, ty): (&Self, &ir::AluType)| operand.build(b, bindings, ty.bits_or(width));
                let args: SmallVec<[Value; 4]> = operands.iter().zip(types).map(build).collect();
                if op.is_conversion() { b.convert(op, args[0], result.bits_or(bits)) } else { b.alu(op, &args) }
            }
        }
    }

    fn operand_width(function: &Function, bindings: &Bindings, op: Op, operands: &[Self]) -> Option<u8> {
        let mut sizeless = operands.iter().zip(op.alu_types()?.0).filter(|(_, ty)| ty.bits == 0);
        sizeless.find_map(|(operand, _)| match *operand {
            Self::Any(slot) | Self::Constant(slot) => Some(function.shape(bindings[slot]).bits),
            Self::Op(op, operands) if !op.is_conversion() => match op.alu_types()?.1.bits {
                0 => Self::operand_width(function, bindings, op, operands),
                bits => Some(bits),
            },
            _ => None,
        })
    }

    /// A number as a rule spells it: with a point, a float.
    pub const fn number(text: &str, value: f64) -> Self {
        let mut rest = text.as_bytes();
        while let [first, others @ ..] = rest {
            if *first == b'.' {
                return Self::Float(value);
            }
            rest = others;
        }
        Self::Int(value as i64)
    }
}

#[macro_export]
macro_rules! pattern {
    (a) => { Pattern::Any(0) };
    (b) => { Pattern::Any(1) };
    (c) => { Pattern::Any(2) };
    (d) => { Pattern::Any(3) };
    (K) => { Pattern::Constant(4) };
    (L) => { Pattern::Constant(5) };
    (true) => { Pattern::Int(-1) };
    (false) => { Pattern::Int(0) };
    ({ $float:expr }) => { Pattern::Float($float) };
    (($op:ident $($operand:tt)+)) => {
        Pattern::Op(::ir::Op::$op, const { &[$($crate::opt::rules::pattern!($operand)),+] })
    };
    (($negative:literal)) => { Pattern::number(stringify!($negative), $negative as f64) };
    ($number:literal) => { Pattern::number(stringify!($number), $number as f64) };
}

/// Declares a [`RuleSet`]. `|m|` names the [`Match`] that the guards ask.
#[macro_export]
macro_rules! rules {
    (|$m:ident| $($name:ident: $pattern:tt => $replacement:tt $([$($liberty:ident)+])? $(if $guard:expr)?;)+) => {{
        use $crate::opt::rules::{Pattern, Rule, RuleSet, pattern};
        const RULES: &[Rule] = &[$(Rule {
            name: stringify!($name),
            pattern: pattern!($pattern),
            replacement: pattern!($replacement),
            forbidden_by: ::ir::Flags::empty()$($(.union(::ir::Flags::$liberty))+)?,
            guard: |$m| {
                let _ = $m;
                true $(&& $guard)?
            },
        },)+];
        RuleSet::new(RULES)
    }};
}

pub use {pattern, rules};
