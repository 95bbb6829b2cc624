//! What selection needs to know about each value: whether lanes agree on it, how it is used, and its range.

use ir::{Arena, Attributes, Function, Imm, Inst, Op, RegionId, Shader, Shape, Value};
use middle::analysis::Bounds;

use crate::abi::Argument;
use crate::intrinsic::{Intrinsic, Intrinsics, Space};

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

pub fn analyse(shader: &Shader, intrinsics: &Intrinsics) -> Analysis {
    let function = &shader.function;
    let [x, y, z] = shader.info.local_size().map(|size| size.saturating_sub(1));
    let mut analyser = Analyser {
        function,
        intrinsics,
        max_local_ids: x | y << 10 | z << 20,
        facts: Arena::with_len(function.insts.len()),
        is_stale: false,
    };
    function.walk(function.body, &mut |value| {
        analyser.count_uses(value);
        analyser.facts[value].bounds = analyser.bounds(value);
    });
    analyser.region(function.body, Scope::default());
    analyser.facts
}

struct Analyser<'a> {
    function: &'a Function,
    intrinsics: &'a Intrinsics,
    /// The greatest value of [`Argument::LocalIds`].
    max_local_ids: u32,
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

impl Analyser<'_> {
    fn count_uses(&mut self, value: Value) {
        let Inst { imm, shape, .. } = self.function[value];
        let components = match imm {
            Imm::Swizzle(swizzle) => swizzle[..shape.components.into()].iter().fold(0, |mask, part| mask | 1 << part),
            Imm::Index(_) if self.intrinsics.of(self.function, value) == Some(Intrinsic::Residency) => 0,
            _ => 0xf,
        };
        for &arg in self.function.args(value) {
            self.facts[arg].uses += 1;
            self.facts[arg].components |= components;
        }
    }

    fn bounds(&self, value: Value) -> Bounds {
        let function = self.function;
        if function.shape(value) != Shape::WORD {
            return Bounds::default();
        }
        let args = function.args(value);
        let arg = |index: usize| self.facts[args[index]].bounds;
        match self.intrinsics.of(function, value) {
            Some(Intrinsic::Lane) => Bounds::at_most(arg(0).max.saturating_add(63)),
            Some(Intrinsic::Load(access)) => Bounds::at_most(u32::MAX >> (32 - 8 * access.bytes)),
            Some(Intrinsic::Argument(Argument::WorkgroupId(1 | 2))) => Bounds::at_most(0xffff),
            Some(Intrinsic::Argument(Argument::LocalIds)) => Bounds::at_most(self.max_local_ids),
            _ => Bounds::of(function, value, |arg| self.facts[arg].bounds),
        }
    }

    fn region(&mut self, region: RegionId, scope: Scope) -> Exits {
        let function = self.function;
        let control = |owner| function.control(owner).expect("an if or a loop");
        let mut exits = Exits::default();
        for &value in &function.regions[region] {
            let args = function.args(value);
            match function[value].op {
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

    fn uniformity(&self, value: Value) -> Uniformity {
        let function = self.function;
        let op = self.function[value].op;
        let operands = function.args(value).iter().map(|&arg| self.facts[arg].uniformity).max().unwrap_or_default();
        // What the vector unit would give, and whether all lanes agree.
        let vector = operands.max(Uniformity::Uniform);
        let is_uniform = vector == Uniformity::Uniform;
        match self.intrinsics.of(function, value) {
            Some(Intrinsic::Argument(argument)) if !argument.is_vector() => Uniformity::Scalar,
            Some(Intrinsic::ConstantData | Intrinsic::Descriptor { .. } | Intrinsic::Clock { .. }) => {
                Uniformity::Scalar
            }
            Some(Intrinsic::Argument(_) | Intrinsic::Lane | Intrinsic::Parameter { .. }) => Uniformity::Divergent,
            Some(Intrinsic::MultiplyMatrices { .. }) => Uniformity::Divergent,
            Some(Intrinsic::Load(access)) => match access.space {
                Space::Scratch => Uniformity::Divergent,
                Space::Buffer | Space::Global if op == Op::target_value && access.bytes == 4 && is_uniform => {
                    Uniformity::Scalar
                }
                _ => vector,
            },
            _ => match function[value].imm {
                Imm::Reduction(reduction) if op == Op::reduce && reduction.cluster_size.is_none() => Uniformity::Scalar,
                _ if op.is(Attributes::DIVERGENT) => Uniformity::Divergent,
                _ if op.is(Attributes::UNIFORM) => Uniformity::Scalar,
                // One `v_readfirstlane_b32` lets its many users be scalar, as those in a division should be.
                _ if matches!(op, Op::f2u | Op::f2i) && is_uniform && self.facts[value].uses >= 3 => Uniformity::Scalar,
                _ if has_scalar_form(function, value) => operands,
                _ => vector,
            },
        }
    }
}

/// Whether the scalar unit, which has no floating point, can do an instruction.
fn has_scalar_form(function: &Function, value: Value) -> bool {
    use Op::*;
    let bits = function.args(value).first().map_or(0, |&arg| function.shape(arg).bits);
    match function[value].op {
        ilt | ige | ult | uge => bits == 32,
        load_const | undef | mov | vec | fneg | fabs | ineg | iabs | iadd | isub | imul | imul_high | umul_high => true,
        imul_2x32_64 | umul_2x32_64 | uadd_sat | usub_sat | imin | imax | umin | umax | ieq | ine | bcsel => true,
        inot | iand | ior | ixor | ishl | ishr | ushr | bit_count | bitfield_reverse | find_lsb | uclz => true,
        ubfe | ibfe | i2i | u2u | b2f | b2i => true,
        op => Op::SPLIT_PACKING.contains(&op),
    }
}
