//! Constant folding, copy propagation, algebraic rules and value numbering, in one sweep. [`super::branches`] has
//! the sweep's part for control flow.
//!
//! What a rewrite builds goes through the sweep at once, so one run leaves little for a second. It leaves dead code.

use smallvec::SmallVec;

use super::rules::SIMPLIFICATIONS;
use super::value_numbering::ValueNumbers;
use crate::ir::*;

pub fn simplify(shader: &mut Shader) -> bool {
    let forwarding = Forwarding::new(&shader.function);
    let mut b = Builder::new(shader);
    let body = b.restart();
    let truths = [b.bool(false), b.bool(true)];
    let mut numbers = ValueNumbers::with_capacity(body.len());
    truths.iter().for_each(|&truth| _ = numbers.find_or_add(b.function(), truth));
    let mut sweep = Simplifier { forwarding, numbers, truths, progress: false };
    sweep.instructions(&mut b, &body);
    sweep.progress
}

pub(super) struct Simplifier {
    pub forwarding: Forwarding,
    pub numbers: ValueNumbers,
    /// `false` and `true`, in scope everywhere.
    pub truths: [Value; 2],
    pub progress: bool,
}

impl Simplifier {
    pub fn instructions(&mut self, b: &mut Builder, values: &[Value]) {
        for &value in values {
            if b.has_jumped() {
                break;
            }
            self.forwarding.resolve_args(&mut b.shader.function, value);
            match b.function()[value].op {
                Op::r#if => self.branch(b, value),
                Op::r#loop => self.r#loop(b, value),
                Op::terminate_if | Op::demote_if if b.function().args(value) == [self.truths[0]] => {}
                _ => self.instruction(b, value),
            }
        }
    }

    /// Simplifies what `build` makes, and lets the result stand for `value`.
    pub fn replace_with(&mut self, b: &mut Builder, value: Value, build: impl FnOnce(&mut Builder) -> Value) {
        let (new, built) = b.aside(build);
        self.instructions(b, &built);
        self.forwarding.replace(value, self.forwarding.resolve(new));
        self.progress = true;
    }

    fn instruction(&mut self, b: &mut Builder, value: Value) {
        b.inherit(value);
        let (new, built) = b.aside(|b| simpler(b, value));
        if let Some(new) = new {
            self.instructions(b, &built);
            self.forwarding.replace(value, self.forwarding.resolve(new));
            self.progress = true;
            return;
        }
        // An earlier derivative ran with at least these lanes, so it serves; a vote or shuffle would not.
        let Inst { op, flags, .. } = b.function()[value];
        let can_share = op.is_alu() || b.shader.is_pure(value) || op.is(Attributes::QUAD);
        match can_share.then(|| self.numbers.find_or_add(b.function(), value)).flatten() {
            Some(twin) => {
                b.shader.function[twin].flags |= flags;
                self.forwarding.replace(value, twin);
                self.progress |= op != Op::load_const;
            }
            None => b.append(value),
        }
    }
}

fn simpler(b: &mut Builder, value: Value) -> Option<Value> {
    let function = b.function();
    let (Inst { op, shape, imm, .. }, args) = (function[value], function.args(value));
    let op_of = |value: Value| function[value].op;
    let all_are = |op: Op| args.iter().all(|&arg| op_of(arg) == op);
    match (op, imm) {
        (Op::bcsel, _) if op_of(args[1]) == Op::undef => Some(args[2]),
        (Op::bcsel, _) if op_of(args[2]) == Op::undef => Some(args[1]),
        (Op::f2f | Op::i2i | Op::u2u, _) if function.shape(args[0]) == shape => Some(args[0]),
        _ if op.is_alu() => match all_are(Op::load_const).then(|| b.fold(op, args, shape)).flatten() {
            Some(folded) => Some(b.constant(shape.bits, &folded[..shape.components.into()])),
            None => {
                let (rule, bindings) = SIMPLIFICATIONS.find(b.shader, &b.shader.options, value)?;
                Some(rule.build(b, value, &bindings))
            }
        },
        (Op::mov | Op::vec, _) if all_are(Op::undef) => Some(b.undef(shape)),
        (_, Imm::Swizzle(picks)) => {
            let (source, picks) = (args[0], &picks[..shape.components.into()]);
            let sees_through = matches!(op_of(source), Op::vec | Op::mov | Op::load_const);
            let is_whole = picks.iter().copied().eq(0..function.shape(source).components);
            (sees_through || is_whole).then(|| b.swizzle(source, picks))
        }
        (Op::vec | Op::fdot | Op::pack | Op::unpack, _) if all_are(Op::load_const) => {
            let args = function.copy_args(value);
            Some(match op {
                Op::vec => b.vec(&args),
                Op::fdot => b.fdot(args[0], args[1]),
                Op::pack => b.pack(args[0]),
                _ => b.unpack(args[0], shape.bits),
            })
        }
        (Op::vec, _) if all_are(Op::mov) => {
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
        (Op::load_deref, _) if b.shader.pointee(args[0]).mode == Mode::Constant => read_table(b, args[0], shape),
        _ => None,
    }
}

fn read_table(b: &mut Builder, deref: Value, shape: Shape) -> Option<Value> {
    let place = b.shader.place(deref, &|ty| b.shader.types.scalar_count(ty));
    let table = &b.shader.variables[b.shader.root_variable(deref)?].initializer;
    let components: SmallVec<[u64; 4]> = table.get(place.offset as usize..)?.get(..shape.components.into())?.into();
    place.steps.is_empty().then(|| b.constant(shape.bits, &components))
}
