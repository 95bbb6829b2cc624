//! What selection needs to know beforehand: how each value is used, its range, and what the payload must hold.

use ir::{Arena, Attributes, Channel, Function, Imm, Inst, Op, RegionId, Shader, Shape, Stage, Value};
use middle::analysis::Bounds;
use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use super::flags::is_comparison;
use crate::abi::Field;
use crate::intrinsic::{Access, Intrinsic, Intrinsics, Space};

/// Conditions are computed by recursion, so their chains are kept short.
const MAX_CHAIN: u8 = 16;

#[derive(Clone, Copy, Debug, Default)]
pub struct Facts {
    pub uses: u32,
    /// A bit for each component that is read.
    pub components: u8,
    pub bounds: Bounds,
    /// Of a boolean: it can be computed straight into a flag.
    fits_in_flag: bool,
    /// How many such booleans lie between it and the instruction that it decides for.
    chain: u8,
    /// Something reads it from a register.
    needs_register: bool,
    /// Of a load: the number of its group, once its region has been planned.
    pub load_group: Option<u32>,
}

impl Facts {
    pub fn is_only_a_condition(self) -> bool {
        self.fits_in_flag && !self.needs_register
    }
}

/// A load of uniform data whose place is known.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct UniformRead {
    pub surface: u8,
    pub offset: u32,
    pub is_push_constant: bool,
}

#[derive(Default)]
pub struct Analysis {
    pub facts: Arena<Value, Facts>,
    pub uniform_reads: Vec<UniformRead>,
    /// A flag must say which pixels are real and have not been discarded.
    pub tracks_pixels: bool,
    /// Something reads the other pixels of a quad.
    pub needs_helpers: bool,
    /// A discarded pixel that went on as a helper could hang the thread, or be seen by other lanes.
    pub must_stop_discarded: bool,
    pub reads_driver_values: bool,
    /// The fields of the payload that hold inputs. Those of a fragment shader's second half are left out.
    pub inputs: FxHashSet<Field>,
    pub uses_buffers: bool,
    pub uses_images: bool,
}

pub fn analyse(shader: &Shader, intrinsics: &Intrinsics) -> Analysis {
    let function = &shader.function;
    let mut analyser = Analyser {
        shader,
        function,
        intrinsics,
        analysis: Analysis { facts: Arena::with_len(function.insts.len()), ..Analysis::default() },
    };
    analyser.forwards(function.body);
    analyser.backwards(function.body);
    analyser.analysis.tracks_pixels &= shader.stage == Stage::Fragment;
    analyser.analysis
}

impl UniformRead {
    pub fn of(function: &Function, load: Value, access: Access) -> Option<Self> {
        let &[surface, base] = function.args(load) else { return None };
        let offset = access.offset.wrapping_add(function.scalar_constant(base)? as u32);
        let surface = function.scalar_constant(surface)?.try_into().ok()?;
        let is_uniform = matches!(access.space, Space::Uniform | Space::PushConstants);
        let is_aligned = access.bytes == 4 && offset.is_multiple_of(4);
        (is_uniform && is_aligned).then_some(Self {
            surface,
            offset,
            is_push_constant: access.space == Space::PushConstants,
        })
    }
}

struct Analyser<'a> {
    shader: &'a Shader,
    function: &'a Function,
    intrinsics: &'a Intrinsics,
    analysis: Analysis,
}

impl Analyser<'_> {
    fn forwards(&mut self, region: RegionId) {
        let function = self.function;
        for &value in &function.regions[region] {
            let Inst { op, imm, shape, .. } = function[value];
            let components = match imm {
                Imm::Swizzle(picks) => picks[..shape.components.into()].iter().fold(0, |mask, part| mask | 1 << part),
                _ => 0xf,
            };
            for &arg in function.args(value) {
                self.analysis.facts[arg].uses += 1;
                self.analysis.facts[arg].components |= components;
            }
            if shape == Shape::WORD {
                self.analysis.facts[value].bounds = self.bounds(value);
            }
            if !Op::COMPUTATIONS.contains(&op) {
                self.note_needs(value);
                for &inner in function.inner_regions(value) {
                    self.forwards(inner);
                }
            }
        }
    }

    fn bounds(&self, value: Value) -> Bounds {
        match self.intrinsics.of(self.function, value) {
            Some(Intrinsic::Lane | Intrinsic::LaneCount) => Bounds::at_most(32),
            Some(Intrinsic::PixelPosition(_)) => Bounds::at_most(0xffff),
            Some(Intrinsic::PerLane(Field::LocalIds(axis))) => {
                Bounds::at_most(self.shader.info.local_size()[usize::from(axis)].saturating_sub(1))
            }
            Some(Intrinsic::Shared { field: Field::Header, dword: 6 | 7 }) if self.shader.stage == Stage::Compute => {
                Bounds::at_most(0xffff)
            }
            Some(Intrinsic::Load(access)) => Bounds::at_most(u32::MAX >> (32 - 8 * access.bytes)),
            _ => Bounds::of(self.function, value, |arg| self.analysis.facts[arg].bounds),
        }
    }

    fn note_needs(&mut self, value: Value) {
        let op = self.function[value].op;
        let analysis = &mut self.analysis;
        analysis.needs_helpers |= op.is(Attributes::QUAD);
        analysis.must_stop_discarded |= op == Op::r#loop || Op::SUBGROUP_OPS.contains(&op);
        analysis.tracks_pixels |= matches!(op, Op::terminate_if | Op::demote_if | Op::is_helper_invocation);
        match self.intrinsics.of(self.function, value) {
            Some(Intrinsic::Shared { field: Field::Pushed { .. }, .. }) => analysis.reads_driver_values = true,
            Some(Intrinsic::PerLane(field) | Intrinsic::Shared { field: field @ Field::Setup(_), .. }) => {
                _ = analysis.inputs.insert(field)
            }
            Some(Intrinsic::Interpolate(Channel(varying, _))) => _ = analysis.inputs.insert(Field::Setup(varying)),
            Some(Intrinsic::Barycentric { is_linear, at, .. }) => {
                _ = analysis.inputs.insert(Field::Barycentrics { half: 0, is_linear, at })
            }
            Some(Intrinsic::Typed { .. }) => {
                analysis.uses_images = true;
                analysis.tracks_pixels |= op.is(Attributes::EFFECT);
            }
            Some(Intrinsic::Load(access) | Intrinsic::Store(access) | Intrinsic::Atomic(access, _)) => {
                let is_buffer = matches!(access.space, Space::Storage | Space::Global);
                analysis.uses_buffers |= is_buffer && op != Op::target_value;
                analysis.tracks_pixels |= is_buffer && op.is(Attributes::EFFECT);
                analysis.must_stop_discarded |= access.space == Space::Global;
                if !op.is(Attributes::EFFECT) {
                    analysis.uniform_reads.extend(UniformRead::of(self.function, value, access));
                }
            }
            _ => {}
        }
    }

    /// Finds the booleans that need a register. Users come before the values that they use.
    fn backwards(&mut self, region: RegionId) {
        let function = self.function;
        for &value in function.regions[region].iter().rev() {
            for &inner in function.inner_regions(value) {
                self.backwards(inner);
            }
            if function.shape(value) == Shape::BOOL {
                self.analysis.facts[value].fits_in_flag = self.fits_in_flag(value);
            }
            if self.analysis.facts[value].is_only_a_condition() && !is_comparison(function[value].op) {
                let chain = self.analysis.facts[value].chain + 1;
                for &arg in function.args(value) {
                    self.analysis.facts[arg].chain = self.analysis.facts[arg].chain.max(chain);
                }
                continue;
            }
            let decides = matches!(function[value].op, Op::bcsel | Op::r#if | Op::terminate_if | Op::demote_if);
            for &arg in function.args(value).iter().skip(decides.into()) {
                self.analysis.facts[arg].needs_register = true;
            }
        }
    }

    fn fits_in_flag(&self, value: Value) -> bool {
        let function = self.function;
        let Facts { uses, chain, .. } = self.analysis.facts[value];
        match function[value].op {
            op if is_comparison(op) => true,
            _ if chain >= MAX_CHAIN => false,
            Op::inot => true,
            op @ (Op::iand | Op::ior) => {
                uses == 1 && function.args(value).iter().any(|&arg| self.analysis.links(function, op, arg).is_some())
            }
            _ => false,
        }
    }
}

impl Analysis {
    /// The comparisons that an operand of an `iand` or an `ior` comes to, if nothing else needs them. Each can narrow or
    /// widen a flag by being predicated on it.
    pub fn links(&self, function: &Function, op: Op, operand: Value) -> Option<SmallVec<[Value; 2]>> {
        let is_used_once = |value: Value| self.facts[value].uses == 1;
        let parts = if function[operand].op == op { function.args(operand) } else { std::slice::from_ref(&operand) };
        let are_links = parts.iter().all(|&part| is_comparison(function[part].op) && is_used_once(part));
        (are_links && is_used_once(operand)).then(|| parts.into())
    }
}
