//! Constant folding, copy propagation, algebraic rules and value numbering, in one walk. [`super::branches`] has
//! the walk's part for control flow.
//!
//! What a rewrite builds goes through the walk at once, so one run leaves little for a second. It leaves dead code.

use ir::*;
use smallvec::SmallVec;

use super::rules::SIMPLIFICATIONS;
use super::value_numbering::ValueNumbers;

bitflags::bitflags! {
    /// What the walk does. Each is a pass of Mesa's.
    #[derive(Clone, Copy, PartialEq, Eq)]
    pub struct Steps: u8 {
        const ALGEBRAIC = 1;
        const CONSTANT_FOLDING = 2;
        const COPY_PROP = 4;
        const CSE = 8;
        const DEAD_CF = 16;
        const REMOVE_PHIS = 32;
        const UNDEF = 64;
        const PEEPHOLE_SELECT = 128;
    }
}

pub fn simplify(shader: &mut Shader, steps: Steps) -> bool {
    let forwarding = Forwarding::new(&shader.function);
    let mut numbers = ValueNumbers::new(&shader.function);
    let mut b = Builder::new(shader);
    let body = b.take_instructions();
    let false_value = b.bool(false);
    let true_value = b.bool(true);
    numbers.find_or_add(b.function(), false_value);
    numbers.find_or_add(b.function(), true_value);
    let mut simplifier =
        Simplifier { steps, forwarding, numbers, false_value, true_value, assumed: Vec::new(), progress: false };
    simplifier.instructions(&mut b, &body);
    simplifier.progress
}

pub(super) struct Simplifier {
    pub steps: Steps,
    pub forwarding: Forwarding,
    pub numbers: ValueNumbers,
    /// These two constants are in scope everywhere.
    pub false_value: Value,
    pub true_value: Value,
    /// The conditions that are forwarded to one of those for now.
    pub assumed: Vec<Value>,
    pub progress: bool,
}

impl Simplifier {
    pub fn instructions(&mut self, b: &mut Builder, values: &[Value]) {
        if values.is_empty() || b.has_jumped() {
            return;
        }
        for &value in values {
            self.forwarding.resolve_args(&mut b.shader.function, value);
            if !self.assumed.is_empty() && self.steps.contains(Steps::DEAD_CF) {
                self.look_through_selects(&mut b.shader.function, value);
            }
            match b.function()[value].op {
                Op::r#if => self.branch(b, value),
                Op::r#loop => self.r#loop(b, value),
                Op::terminate_if | Op::demote_if if b.function().args(value) == [self.false_value] => {}
                Op::r#yield | Op::r#break | Op::r#continue => b.keep(value),
                _ => {
                    self.instruction(b, value);
                    // It builds no jump, which spares this hot path the test below.
                    continue;
                }
            }
            if b.has_jumped() {
                return;
            }
        }
    }

    /// Simplifies what `build` makes, and lets the result stand for `value`.
    pub fn replace_with(&mut self, b: &mut Builder, value: Value, build: impl FnOnce(&mut Builder) -> Value) {
        let start = b.mark();
        let new = build(b);
        self.settle(b, start, value, new);
    }

    fn instruction(&mut self, b: &mut Builder, value: Value) {
        let start = b.mark();
        if let Some(new) = simpler(b, self.steps, value).or_else(|| self.deduce(b.function(), value)) {
            return self.settle(b, start, value, new);
        }
        // An earlier derivative ran with at least these lanes, so it serves; a vote or shuffle would not.
        let Inst { op, flags, .. } = b.function()[value];
        let can_share = self.steps.contains(Steps::CSE)
            && (Op::COMPUTATIONS.contains(&op) || b.shader.is_pure(value) || op.is(Attributes::QUAD));
        let twin = if can_share { self.numbers.find_or_add(b.function(), value) } else { None };
        match twin {
            Some(twin) => {
                b.shader.function[twin].flags = b.function()[twin].flags.strictest(flags);
                self.forwarding.replace(value, self.forwarding.resolve(twin));
                if op != Op::load_const {
                    b.note("opt_cse");
                    self.progress = true;
                }
            }
            None => b.keep(value),
        }
    }

    /// Simplifies what has been built since `start`, and lets `new` stand for `value`.
    #[inline(never)]
    fn settle(&mut self, b: &mut Builder, start: usize, value: Value, new: Value) {
        if b.mark() > start {
            let built = b.take_since(start);
            self.instructions(b, &built);
        }
        self.forwarding.replace(value, self.forwarding.resolve(new));
        self.progress = true;
    }
}

/// Tries each step that is enabled. Cheap tests of the ops come first, since most instructions stay as they are.
#[inline]
fn simpler(b: &mut Builder, steps: Steps, value: Value) -> Option<Value> {
    let function = b.function();
    let op = function[value].op;
    let first = function.first_arg(value);
    if first == Value::NONE {
        return None;
    }
    let first = function[first].op;
    if (first == Op::load_const || op == Op::load_deref)
        && steps.contains(Steps::CONSTANT_FOLDING)
        && let Some(new) = attempt(b, value, "opt_constant_folding", fold)
    {
        return Some(new);
    }
    if (first == Op::undef || op == Op::bcsel)
        && steps.contains(Steps::UNDEF)
        && let Some(new) = attempt(b, value, "opt_undef", without_undef)
    {
        return Some(new);
    }
    if matches!(op, Op::f2f | Op::i2i | Op::u2u | Op::vec | Op::mov | Op::pack | Op::unpack)
        && steps.contains(Steps::COPY_PROP)
        && let Some(new) = attempt(b, value, "opt_copy_prop", without_copies)
    {
        return Some(new);
    }
    if !steps.contains(Steps::ALGEBRAIC) {
        return None;
    }
    let (rule, bindings) = SIMPLIFICATIONS.find(b.shader, &b.shader.options, value)?;
    b.inherit(value);
    Some(rule.build(b, value, &bindings))
}

#[inline]
fn attempt(
    b: &mut Builder,
    value: Value,
    name: &'static str,
    step: fn(&mut Builder, Value) -> Option<Value>,
) -> Option<Value> {
    b.inherit(value);
    let new = step(b, value)?;
    b.note(name);
    Some(new)
}

fn all_are(function: &Function, value: Value, op: Op) -> bool {
    function.args(value).iter().all(|&arg| function[arg].op == op)
}

#[inline(never)]
fn fold(b: &mut Builder, value: Value) -> Option<Value> {
    let Inst { op, shape, .. } = b.function()[value];
    let args = b.function().args(value);
    if op == Op::load_deref && b.shader.pointee(args[0]).mode == Mode::Constant {
        return read_table(b, args[0], shape);
    }
    if op == Op::load_deref && b.shader.stage == Stage::Compute && b.shader.info.local_size() == [1; 3] {
        let builtin = b.shader.variables[b.shader.root_variable(args[0])?].decorations.builtin?;
        let is_zero = matches!(builtin, Builtin::LocalInvocationId | Builtin::LocalInvocationIndex);
        return is_zero.then(|| b.constant(32, &[0; 4][..shape.components.into()]));
    }
    // Every invocation has the same constant, so any other's is our own.
    if Op::EXCHANGES.contains(&op) {
        return Some(args[0]);
    }
    if !Op::COMPUTATIONS.contains(&op) || args.is_empty() || !all_are(b.function(), value, Op::load_const) {
        return None;
    }
    let args = b.function().copy_args(value);
    Some(match (op, b.function()[value].imm) {
        (Op::vec, _) => b.vec(&args),
        (Op::fdot, _) => b.fdot(args[0], args[1]),
        (Op::pack, _) => b.pack(args[0]),
        (Op::unpack, _) => b.unpack(args[0], shape.bits),
        (_, Imm::Swizzle(picks)) => b.swizzle(args[0], &picks[..shape.components.into()]),
        _ => {
            let folded = b.fold(op, &args, shape)?;
            b.constant(shape.bits, &folded[..shape.components.into()])
        }
    })
}

#[inline(never)]
fn without_undef(b: &mut Builder, value: Value) -> Option<Value> {
    let function = b.function();
    match (function[value].op, function.args(value)) {
        (Op::bcsel, &[_, undefined, other] | &[_, other, undefined]) if function[undefined].op == Op::undef => {
            Some(other)
        }
        (Op::mov | Op::vec, _) if all_are(function, value, Op::undef) => Some(b.undef(b.shape(value))),
        _ => None,
    }
}

#[inline(never)]
fn without_copies(b: &mut Builder, value: Value) -> Option<Value> {
    let function = b.function();
    let Inst { op, shape, imm, .. } = function[value];
    let args = function.args(value);
    let op_of = |value: Value| function[value].op;
    match (op, imm) {
        (Op::f2f | Op::i2i | Op::u2u, _) if function.shape(args[0]) == shape => Some(args[0]),
        (_, Imm::Swizzle(picks)) => {
            let source = args[0];
            let picks = &picks[..shape.components.into()];
            let is_whole = picks.iter().copied().eq(0..function.shape(source).components);
            (matches!(op_of(source), Op::vec | Op::mov) || is_whole).then(|| b.swizzle(source, picks))
        }
        (Op::vec, _) if all_are(function, value, Op::mov) => {
            let source = function.args(args[0])[0];
            let is_in_place = |(&arg, component): (&Value, u8)| {
                function.args(arg) == [source] && function[arg].imm == Imm::Swizzle([component, 0, 0, 0])
            };
            (function.shape(source) == shape && args.iter().zip(0..).all(is_in_place)).then_some(source)
        }
        (Op::pack, _) if op_of(args[0]) == Op::unpack => Some(function.args(args[0])[0]),
        (Op::unpack, _) if op_of(args[0]) == Op::pack => {
            Some(function.args(args[0])[0]).filter(|&packed| function.shape(packed) == shape)
        }
        _ => None,
    }
}

fn read_table(b: &mut Builder, deref: Value, shape: Shape) -> Option<Value> {
    let place = b.shader.place(deref, Types::scalar_count);
    if !place.steps.is_empty() {
        return None;
    }
    let table = &b.shader.variables[b.shader.root_variable(deref)?].initializer;
    let start = place.offset as usize;
    let components: SmallVec<[u64; 4]> = table.get(start..start + usize::from(shape.components))?.into();
    Some(b.constant(shape.bits, &components))
}
