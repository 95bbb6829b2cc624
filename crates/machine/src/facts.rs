//! What selection needs to know about each value: whether lanes agree on it, how it is used, and its range.

use ir::{Arena, Function, Imm, Inst, Op, RegionId, Shape, Value};
use middle::analysis::Bounds;

/// Loop parameters that feed each other take a round for each link of the chain. After this many rounds, all of the
/// loop's parameters count as divergent.
const MAX_ROUNDS: u32 = 16;

/// Whether the lanes agree on a value, and which unit makes it. Later variants can hold whatever earlier ones can.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Uniformity {
    /// Made by the scalar unit. A boolean has all bits set, or none.
    #[default]
    Scalar,
    /// The same in all active lanes, but made by the vector unit.
    Uniform,
    Divergent,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Facts {
    pub uniformity: Uniformity,
    pub uses: u32,
    /// A bit for each component that is read.
    pub components: u8,
    pub bounds: Bounds,
    /// Of a loop: some lanes may leave, or go round again, while others do not.
    pub has_divergent_break: bool,
    pub has_divergent_continue: bool,
    /// Of an `if`: a jump in it goes to a loop around it.
    pub has_jumps: bool,
    /// Of an `if` or a loop: it holds a discard.
    pub has_discards: bool,
}

pub type Analysis = Arena<Value, Facts>;

/// What only a back end knows: the meaning of its intrinsics, and which of its units does what.
pub trait Knowledge {
    /// Of a word, where more is known than its operands tell.
    fn bounds(&self, value: Value, known: &Analysis) -> Option<Bounds>;

    /// Of an instruction that has no regions and is no jump. `operands` is that of the least uniform one.
    fn uniformity(&self, value: Value, operands: Uniformity, known: &Analysis) -> Uniformity;

    /// Whether an instruction with an index for an immediate reads the components of its operands.
    fn reads_components(&self, _value: Value) -> bool {
        true
    }
}

pub fn analyse(function: &Function, target: &impl Knowledge) -> Analysis {
    let mut analyser = Analyser { function, target, facts: Arena::with_len(function.insts.len()), is_stale: false };
    function.walk(function.body, &mut |value| {
        analyser.count_uses(value);
        if function.shape(value) == Shape::WORD {
            analyser.facts[value].bounds = analyser.bounds(value);
        }
    });
    analyser.region(function.body, Scope::default());
    analyser.facts
}

struct Analyser<'a, K> {
    function: &'a Function,
    target: &'a K,
    facts: Analysis,
    /// Something about the innermost loop has changed since its body was seen.
    is_stale: bool,
}

#[derive(Clone, Copy, Default)]
struct Scope {
    innermost_if: Value,
    innermost_loop: Value,
    /// Only some of the lanes that began the iteration are here.
    is_divergent: bool,
}

/// What a region holds: jumps to the loop around it, and discards.
#[derive(Clone, Copy, Default)]
struct Exits {
    jumps: bool,
    discards: bool,
}

impl<K: Knowledge> Analyser<'_, K> {
    fn count_uses(&mut self, value: Value) {
        let Inst { imm, shape, .. } = self.function[value];
        let components = match imm {
            Imm::Swizzle(swizzle) => swizzle[..shape.components.into()].iter().fold(0, |mask, part| mask | 1 << part),
            Imm::Index(_) if !self.target.reads_components(value) => 0,
            _ => 0xf,
        };
        self.function.for_each_slot(value, |arg| {
            let facts = &mut self.facts[arg];
            facts.uses += 1;
            facts.components |= components;
        });
    }

    fn bounds(&self, value: Value) -> Bounds {
        let from_operands = || Bounds::of(self.function, value, |arg| self.facts[arg].bounds);
        self.target.bounds(value, &self.facts).unwrap_or_else(from_operands)
    }

    fn region(&mut self, region: RegionId, scope: Scope) -> Exits {
        let function = self.function;
        let control = |owner| function.control(owner).expect("an if or a loop");
        let mut exits = Exits::default();
        for &value in &function.regions[region] {
            let op = function[value].op;
            if Op::COMPUTATIONS.contains(&op) {
                self.facts[value].uniformity = self.uniformity(value);
                continue;
            }
            let args = function.args(value);
            match op {
                Op::r#if => {
                    self.if_statement(value, scope);
                    exits.jumps |= self.facts[value].has_jumps;
                    exits.discards |= self.facts[value].has_discards;
                }
                Op::r#loop => {
                    self.loop_statement(value, scope);
                    exits.discards |= self.facts[value].has_discards;
                }
                Op::r#yield => {
                    let is_divergent = self.has_divergent_condition(scope.innermost_if);
                    self.flow(args, &control(scope.innermost_if).results, is_divergent);
                }
                Op::r#break => {
                    let facts = &mut self.facts[scope.innermost_loop];
                    facts.has_divergent_break |= scope.is_divergent || facts.has_divergent_continue;
                    let is_divergent = facts.has_divergent_break;
                    self.flow(args, &control(scope.innermost_loop).results, is_divergent);
                    exits.jumps = true;
                }
                Op::r#continue => {
                    let facts = &mut self.facts[scope.innermost_loop];
                    if scope.is_divergent && !facts.has_divergent_continue {
                        facts.has_divergent_continue = true;
                        self.is_stale = true;
                    }
                    let is_divergent = facts.has_divergent_continue;
                    if self.flow(args, &control(scope.innermost_loop).params, is_divergent) {
                        self.is_stale = true;
                    }
                    exits.jumps = true;
                }
                Op::terminate_if | Op::demote_if => exits.discards = true,
                _ => self.facts[value].uniformity = self.uniformity(value),
            }
        }
        exits
    }

    fn has_divergent_condition(&self, statement: Value) -> bool {
        self.facts[self.function.args(statement)[0]].uniformity == Uniformity::Divergent
    }

    fn if_statement(&mut self, value: Value, outer: Scope) {
        let [then, otherwise] = self.function.branches(value).expect("an if");
        let is_divergent = outer.is_divergent || self.has_divergent_condition(value);
        let scope = Scope { innermost_if: value, is_divergent, ..outer };
        let then = self.region(then, scope);
        let otherwise = self.region(otherwise, scope);
        self.facts[value].has_jumps = then.jumps || otherwise.jumps;
        self.facts[value].has_discards = then.discards || otherwise.discards;
    }

    fn loop_statement(&mut self, value: Value, outer: Scope) {
        let control = self.function.control(value).expect("a loop");
        let scope = Scope { innermost_loop: value, is_divergent: false, ..outer };
        let outer_is_stale = self.is_stale;
        // A value never becomes more uniform, so a loop that is met again seldom repeats.
        for round in 0.. {
            self.is_stale = false;
            self.flow(self.function.args(value), &control.params, round >= MAX_ROUNDS);
            self.facts[value].has_discards = self.region(control.regions[0], scope).discards;
            if !self.is_stale {
                break;
            }
        }
        self.is_stale = outer_is_stale;
    }

    /// Lets values reach phis, and tells whether a uniformity has changed.
    fn flow(&mut self, values: &[Value], phis: &[Value], is_divergent: bool) -> bool {
        let mut has_changed = false;
        for (&value, &phi) in values.iter().zip(phis) {
            let uniformity = if is_divergent { Uniformity::Divergent } else { self.facts[value].uniformity };
            has_changed |= uniformity > self.facts[phi].uniformity;
            self.facts[phi].uniformity = self.facts[phi].uniformity.max(uniformity);
        }
        has_changed
    }

    #[inline]
    fn uniformity(&self, value: Value) -> Uniformity {
        let mut operands = Uniformity::default();
        self.function.for_each_slot(value, |arg| operands = operands.max(self.facts[arg].uniformity));
        self.target.uniformity(value, operands, &self.facts)
    }
}
