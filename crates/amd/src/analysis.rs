//! What selection needs to know about each value: whether lanes agree on it, how it is used, and its range.

use ir::{Arena, Attributes, Function, Imm, Inst, Op, RegionId, Shader, Shape, Value};

use super::abi::Argument;
use super::intrinsic::{Intrinsic, Intrinsics, Space};

/// Parameters that feed each other take a round for each link. After this many, all of a loop's count as divergent.
const MAX_ROUNDS: u32 = 16;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Class {
    /// Made by the scalar unit. A boolean has all bits set, or none.
    #[default]
    Scalar,
    /// The same in all active lanes, but made by the vector unit.
    Uniform,
    Divergent,
}

/// The bounds of a 32-bit value.
#[derive(Clone, Copy, Debug)]
pub struct Known {
    pub max: u32,
    pub trailing_zeros: u8,
}

impl Default for Known {
    fn default() -> Self {
        Self { max: u32::MAX, trailing_zeros: 0 }
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Facts {
    pub class: Class,
    pub uses: u32,
    /// A bit for each component that is read.
    pub components: u8,
    pub known: Known,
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
    let mut analyser = Analyser { function, intrinsics, facts: Arena::with_len(function.insts.len()), is_stale: false };
    function.walk(function.body, &mut |value| {
        analyser.count_uses(value);
        analyser.facts[value].known = analyser.bounds(value, x | y << 10 | z << 20);
    });
    analyser.region(function.body, Scope::default());
    analyser.facts
}

struct Analyser<'a> {
    function: &'a Function,
    intrinsics: &'a Intrinsics,
    facts: Analysis,
    /// Something about the innermost loop has changed since its body was seen.
    is_stale: bool,
}

#[derive(Clone, Copy, Default)]
struct Scope {
    branch: Value,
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
            _ => 0xf,
        };
        for &arg in self.function.args(value) {
            self.facts[arg].uses += 1;
            self.facts[arg].components |= components;
        }
    }

    fn bounds(&self, value: Value, last_local_ids: u32) -> Known {
        let function = self.function;
        let args = self.function.args(value);
        let known = |index: usize| self.facts[args[index]].known;
        let constant = |index| function.scalar_constant(args[index]);
        let at_most = |max| Known { max, trailing_zeros: 0 };
        if function.shape(value) != Shape::WORD {
            return Known::default();
        }
        let (max, trailing_zeros) = match function[value].op {
            Op::load_const => function
                .scalar_constant(value)
                .map_or((u32::MAX, 0), |bits| (bits as u32, (bits as u32).trailing_zeros() as u8)),
            Op::iadd => {
                (known(0).max.saturating_add(known(1).max), known(0).trailing_zeros.min(known(1).trailing_zeros))
            }
            Op::isub => (u32::MAX, known(0).trailing_zeros.min(known(1).trailing_zeros)),
            Op::imul => (known(0).max.saturating_mul(known(1).max), known(0).trailing_zeros + known(1).trailing_zeros),
            Op::ishl if let Some(by @ 0..32) = constant(1) => {
                (known(0).max.saturating_mul(1 << by), known(0).trailing_zeros + by as u8)
            }
            Op::iand => (known(0).max.min(known(1).max), known(0).trailing_zeros.max(known(1).trailing_zeros)),
            Op::ior | Op::ixor => {
                let unused = (known(0).max | known(1).max | 1).leading_zeros();
                (u32::MAX >> unused, known(0).trailing_zeros.min(known(1).trailing_zeros))
            }
            Op::bcsel => (known(1).max.max(known(2).max), known(1).trailing_zeros.min(known(2).trailing_zeros)),
            Op::ushr => return at_most(known(0).max >> (constant(1).unwrap_or(0) % 32)),
            Op::umin => return at_most(known(0).max.min(known(1).max)),
            Op::ubfe if let Some(bits @ 0..32) = constant(2) => return at_most((1 << bits) - 1),
            Op::u2u if let bits @ ..32 = function.shape(args[0]).bits => return at_most((1 << bits) - 1),
            Op::b2i => return at_most(1),
            _ => match self.intrinsics.of(function, value) {
                Some(Intrinsic::Lane) => return at_most(known(0).max.saturating_add(63)),
                Some(Intrinsic::Load(access)) => return at_most(u32::MAX >> (32 - 8 * access.bytes)),
                Some(Intrinsic::Argument(Argument::WorkgroupId(1 | 2))) => return at_most(0xffff),
                Some(Intrinsic::Argument(Argument::LocalIds)) => return at_most(last_local_ids),
                _ => return Known::default(),
            },
        };
        Known { max, trailing_zeros: trailing_zeros.min(32) }
    }

    fn region(&mut self, region: RegionId, scope: Scope) -> Exits {
        let function = self.function;
        let mut exits = Exits::default();
        for &value in &function.regions[region] {
            let args = function.args(value);
            let control = |owner| function.control(owner).expect("an if or a loop");
            match function[value].op {
                Op::r#if => {
                    let is_divergent = self.facts[args[0]].class == Class::Divergent;
                    let inner = Scope { branch: value, is_divergent: scope.is_divergent || is_divergent, ..scope };
                    let [first, second] = [0, 1].map(|side| self.region(control(value).regions[side], inner));
                    let facts = &mut self.facts[value];
                    facts.has_jumps = first.jumps || second.jumps;
                    facts.has_discards = first.discards || second.discards;
                    exits =
                        Exits { jumps: exits.jumps || facts.has_jumps, discards: exits.discards || facts.has_discards };
                }
                Op::r#loop => {
                    let inner = Scope { innermost_loop: value, is_divergent: false, ..scope };
                    let outer_is_stale = std::mem::take(&mut self.is_stale);
                    // Classes only rise, so a loop that is met again seldom repeats.
                    for round in 0.. {
                        self.flow(args, &control(value).params, round >= MAX_ROUNDS);
                        self.facts[value].has_discards = self.region(control(value).regions[0], inner).discards;
                        if !std::mem::take(&mut self.is_stale) {
                            break;
                        }
                    }
                    self.is_stale = outer_is_stale;
                    exits.discards |= self.facts[value].has_discards;
                }
                Op::r#yield => {
                    let is_divergent = self.facts[function.args(scope.branch)[0]].class == Class::Divergent;
                    self.flow(args, &control(scope.branch).results, is_divergent);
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
                    self.is_stale |= scope.is_divergent && !facts.has_divergent_continue;
                    facts.has_divergent_continue |= scope.is_divergent;
                    let is_divergent = facts.has_divergent_continue;
                    self.is_stale |= self.flow(args, &control(scope.innermost_loop).params, is_divergent);
                    exits.jumps = true;
                }
                Op::terminate_if | Op::demote_if => exits.discards = true,
                _ => self.facts[value].class = self.class(value),
            }
        }
        exits
    }

    /// Lets values reach phis, and tells whether a class has changed.
    fn flow(&mut self, values: &[Value], phis: &[Value], is_divergent: bool) -> bool {
        let mut has_changed = false;
        for (&value, &phi) in values.iter().zip(phis) {
            let class = if is_divergent { Class::Divergent } else { self.facts[value].class };
            has_changed |= class > self.facts[phi].class;
            self.facts[phi].class = self.facts[phi].class.max(class);
        }
        has_changed
    }

    fn class(&self, value: Value) -> Class {
        let function = self.function;
        let op = self.function[value].op;
        let operands = function.args(value).iter().map(|&arg| self.facts[arg].class).max().unwrap_or_default();
        let vector = operands.max(Class::Uniform);
        match self.intrinsics.of(function, value) {
            Some(Intrinsic::Argument(argument)) if !argument.is_vector() => Class::Scalar,
            Some(Intrinsic::ConstantData | Intrinsic::Descriptor { .. }) => Class::Scalar,
            Some(Intrinsic::Argument(_) | Intrinsic::Lane | Intrinsic::Parameter { .. }) => Class::Divergent,
            Some(Intrinsic::Load(access)) => match access.space {
                Space::Scratch => Class::Divergent,
                Space::Buffer | Space::Global
                    if op == Op::target_value && access.bytes == 4 && vector == Class::Uniform =>
                {
                    Class::Scalar
                }
                _ => vector,
            },
            _ => match function[value].imm {
                Imm::Reduction(reduction) if op == Op::reduce && reduction.cluster_size.is_none() => Class::Scalar,
                _ if op.is(Attributes::DIVERGENT) => Class::Divergent,
                _ if op.is(Attributes::UNIFORM) => Class::Scalar,
                // One `v_readfirstlane_b32` lets all of them be scalar, which is what a division needs.
                _ if matches!(op, Op::f2u | Op::f2i) && vector == Class::Uniform && self.facts[value].uses >= 3 => {
                    Class::Scalar
                }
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
