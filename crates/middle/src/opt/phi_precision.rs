//! Carries half floats through phis and selects in 16 bits, so that the conversions on both sides cancel. No result
//! changes: a choice is narrowed only if all that it chooses from are half floats, or if all that read it round it to one.
//! It leaves the cancelling to the simplifier.

use ir::*;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::lower::phis::{Regrouping, for_each_feed, regroup_phis};

/// A phi or a `bcsel` of one word.
#[derive(Default)]
struct Choice {
    sources: SmallVec<[Value; 2]>,
    /// The choices that it is a source of.
    readers: SmallVec<[Value; 2]>,
    /// Something else needs all its bits.
    is_read_whole: bool,
    /// Every source is a half float, or such a choice.
    holds_half: bool,
    /// Every reader rounds it to a half float, or is such a choice.
    is_rounded: bool,
}

struct Choices(FxHashMap<Value, Choice>);

pub fn narrow_choices(shader: &mut Shader) -> bool {
    let mut choices = Choices::of(&shader.function);
    choices.find_halves(&shader.function);
    choices.find_rounded(&shader.function);
    choices.0.retain(|_, choice| choice.holds_half || choice.is_rounded);
    if choices.0.is_empty() {
        return false;
    }
    regroup_phis(shader, &choices);
    rewrite_where(
        shader,
        |inst| inst.op == Op::bcsel,
        |b, value| {
            let (Op::bcsel, &[condition, then, otherwise]) = (b.function()[value].op, b.function().args(value)) else {
                return Action::Keep;
            };
            let narrow = |_| expr!(b, (f2f (bcsel condition (f2f then 16) (f2f otherwise 16)) 32));
            choices.0.get(&value).map(narrow).into()
        },
    );
    true
}

pub fn is_widened_half(function: &Function, value: Value) -> bool {
    function[value].op == Op::f2f && function.shape(function.args(value)[0]).bits == 16
}

/// Whether a 32-bit constant is a float that 16 bits hold exactly.
pub fn is_half_constant(function: &Function, value: Value) -> bool {
    let survives = |bits| float_bits(float_value(float_bits(float_value(bits, 32), 16), 16), 32) == bits;
    function.scalar_constant(value).is_some_and(survives)
}

impl Choices {
    fn of(function: &Function) -> Self {
        let mut choices = FxHashMap::<Value, Choice>::default();
        let mut flows = Vec::new();
        let mut read_whole = SideTable::<Value, bool>::default();
        function.walk(function.body, &mut |value| {
            let Inst { op, shape, .. } = function[value];
            let args = function.args(value);
            match op {
                Op::r#if | Op::r#loop => for_each_feed(function, value, |phis, operands| {
                    flows.extend(operands.iter().copied().zip(phis.iter().copied()));
                }),
                Op::bcsel if shape == Shape::WORD => flows.extend([(args[1], value), (args[2], value)]),
                Op::r#yield | Op::r#break | Op::r#continue => {}
                Op::f2f if shape.bits == 16 => {}
                _ => args.iter().for_each(|&arg| read_whole[arg] = true),
            }
        });
        flows.retain(|&(_, choice)| function.shape(choice) == Shape::WORD);
        for &(source, value) in &flows {
            let choice = choices.entry(value).or_default();
            choice.sources.push(source);
            choice.is_read_whole = read_whole[value];
        }
        for (source, value) in flows {
            choices.entry(source).and_modify(|choice| choice.readers.push(value));
        }
        Self(choices)
    }

    fn find_halves(&mut self, function: &Function) {
        // Starting from the widened halves leaves alone a choice among constants, which may be integers.
        let is_seed = |choice: &Choice| choice.sources.iter().any(|&source| is_widened_half(function, source));
        let mut reached = self.wanted(is_seed);
        while let Some(value) = reached.pop() {
            let choice = self.0.get_mut(&value).expect("a choice");
            if !std::mem::replace(&mut choice.holds_half, true) {
                reached.extend_from_slice(&choice.readers);
            }
        }
        let is_half = |source: &Value| {
            self.0.get(source).is_some_and(|choice| choice.holds_half)
                || function[*source].op == Op::undef
                || is_widened_half(function, *source)
                || is_half_constant(function, *source)
        };
        let mut spoilt = self.wanted(|choice| !choice.sources.iter().all(is_half));
        while let Some(value) = spoilt.pop() {
            let choice = self.0.get_mut(&value).expect("a choice");
            if std::mem::take(&mut choice.holds_half) {
                spoilt.extend_from_slice(&choice.readers);
            }
        }
    }

    fn find_rounded(&mut self, function: &Function) {
        let needs_conversion = |source: &&Value| {
            let is_constant = matches!(function[**source].op, Op::load_const | Op::undef);
            !is_constant && !self.0.contains_key(source) && !is_widened_half(function, **source)
        };
        // Rounding two sources costs more than rounding the choice.
        let mut spoilt =
            self.wanted(|choice| choice.is_read_whole || choice.sources.iter().filter(needs_conversion).count() > 1);
        for choice in self.0.values_mut() {
            choice.is_rounded = true;
        }
        while let Some(value) = spoilt.pop() {
            if let Some(choice) = self.0.get_mut(&value)
                && std::mem::take(&mut choice.is_rounded)
            {
                spoilt.extend_from_slice(&choice.sources);
            }
        }
    }

    fn wanted(&self, is_wanted: impl Fn(&Choice) -> bool) -> Vec<Value> {
        self.0.iter().filter(|(_, choice)| is_wanted(choice)).map(|(&value, _)| value).collect()
    }
}

impl Regrouping for Choices {
    fn group(&self, phis: &[Value]) -> Option<(Shape, &'static [Op])> {
        self.0.contains_key(&phis[0]).then_some((Shape::scalar(16), &[Op::f2f]))
    }

    fn combine(&self, b: &mut Builder, operands: &[Value]) -> Value {
        if b.function()[operands[0]].op == Op::undef { b.undef(Shape::scalar(16)) } else { b.f2f(operands[0], 16) }
    }
}
