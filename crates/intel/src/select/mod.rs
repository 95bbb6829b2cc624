//! Instruction selection: from scalar IR with intrinsics to machine IR, at the full width of the thread.
//!
//! - An instruction whose operands are all the same in every lane runs once, in one channel, without the execution mask.
//!   The results of branches and loops are never such scalars: two threads share a fused pair of execution units, so one
//!   may run a branch that none of its lanes takes, and would run its unmasked writes too.
//! - A negation, a magnitude or the extension of a narrow integer becomes a `mov`, and its source is kept as the value's
//!   *view*. Users that can read the view do, and if all can, the `mov` is dead.
//! - A comparison that only ever decides something is made where it is needed, straight into a flag.
//!
//! It pays no heed to which regions and immediates an instruction can take. That is left to `legalize`.

mod analysis;
mod control;
mod emit;
mod flags;
mod float;
mod fragment;
mod integer;
mod matrix;
mod memory;
mod merge;
mod message;
mod payload;
mod sampler;
mod subgroup;
mod synchronize;
mod urb;

use intel_isa::Opcode;
use ir::{Arena, Function, Imm, Inst, Op, OriginId, RegionId, Shader, Stage, Value};
use rustc_hash::FxHashMap;
use source::Diagnostic;

use crate::abi::{Field, Interface};
use crate::intrinsic::{Intrinsic, Intrinsics};
use crate::lower::Lowered;
use crate::mir::{self, Code, Operand};
use crate::refusal;
use analysis::Analysis;
use emit::Word;

pub struct Selected {
    pub code: Code,
    pub payload: Vec<(Field, u8)>,
    pub payload_registers: u32,
}

pub fn select(shader: &Shader, lowered: &Lowered, lanes: u8) -> Result<Selected, Diagnostic> {
    let function = &shader.function;
    let analysis = analysis::analyse(shader, &lowered.intrinsics);
    let mut code = Code { lanes, scratch_bytes: lowered.private_bytes * u32::from(lanes), ..Code::default() };
    code.insts.reserve(function.placed() + 16);
    let mut selector = Selector {
        shader,
        function,
        intrinsics: &lowered.intrinsics,
        interface: &lowered.interface,
        flags: flags::Flags::new(lanes, analysis.tracks_pixels),
        analysis,
        code,
        origin: OriginId::default(),
        words: Vec::with_capacity(function.placed()),
        first_words: Arena::with_len(function.insts.len()),
        payload: payload::Payload::default(),
        nesting: control::Nesting::default(),
        memory: memory::Memory::default(),
        has_halted: false,
        barrier_payload: None,
        residency_codes: FxHashMap::default(),
        error: None,
    };
    selector.begin_thread();
    selector.region(function.body);
    if shader.stage.has_workgroups() {
        selector.end_thread();
    }
    let (payload, payload_registers) = selector.finish_payload();
    selector.error.map_or(Ok(Selected { code: selector.code, payload, payload_registers }), Err)
}

struct Selector<'a> {
    shader: &'a Shader,
    function: &'a Function,
    intrinsics: &'a Intrinsics,
    interface: &'a Interface,
    analysis: Analysis,
    code: Code,
    /// Given to each new instruction.
    origin: OriginId,
    /// Where each word of each value is. Those of one value follow each other.
    words: Vec<Word>,
    first_words: Arena<Value, Option<u32>>,
    payload: payload::Payload,
    flags: flags::Flags,
    nesting: control::Nesting,
    memory: memory::Memory,
    /// Some lanes may be waiting for the end of the shader.
    has_halted: bool,
    barrier_payload: Option<Operand>,
    /// By the lookup that has given them.
    residency_codes: FxHashMap<Value, Operand>,
    /// The first thing that is not supported.
    error: Option<Diagnostic>,
}

impl<'a> Selector<'a> {
    fn region(&mut self, region: RegionId) {
        let function = self.function;
        self.plan_messages(region);
        for &value in &function.regions[region] {
            self.origin = function[value].origin;
            self.instruction(value);
        }
    }

    fn args(&self, value: Value) -> &'a [Value] {
        self.function.args(value)
    }

    fn instruction(&mut self, value: Value) {
        let Inst { op, imm, .. } = self.function[value];
        if let Some(intrinsic) = self.intrinsics.of(self.function, value) {
            return self.intrinsic(value, intrinsic);
        }
        match (op, imm) {
            _ if self.analysis.facts[value].is_only_a_condition() => self.defer_condition(value),
            _ if op.is_alu() => self.arithmetic(value),
            (Op::load_const | Op::undef | Op::vec | Op::mov, _) => self.rearrange(value),
            (Op::r#if, _) => self.if_statement(value),
            (Op::r#loop, _) => self.loop_statement(value),
            (Op::r#yield | Op::r#break | Op::r#continue, _) => self.jump(value),
            (Op::terminate_if, _) if self.shader.stage == Stage::Task => self.terminate(value),
            (Op::terminate_if | Op::demote_if, _) => self.discard(value),
            (Op::is_helper_invocation, _) => self.is_helper(value),
            (Op::begin_invocation_interlock | Op::end_invocation_interlock, _) => self.interlock(op),
            (Op::shader_clock, _) => self.clock(value),
            (_, Imm::Barrier(barrier)) => self.barrier(barrier),
            _ if Op::DERIVATIVES.contains(&op) => self.derivative(value),
            _ if Op::SUBGROUP_OPS.contains(&op) => self.subgroup(value),
            _ => self.unsupported(value),
        }
    }

    fn arithmetic(&mut self, value: Value) {
        let op = self.function[value].op;
        if Op::SPLIT_PACKING.contains(&op) {
            self.packing(value);
        } else if self.function.shape(value).bits == 64 {
            // Cleaning up after the expansions can still flatten a branch.
            if op == Op::bcsel { self.select_between_pairs(value) } else { self.unsupported(value) }
        } else if flags::is_comparison(op) {
            self.boolean_from_comparison(value);
        } else if Op::INTEGER_ARITHMETIC.contains(&op) || matches!(op, Op::i2i | Op::u2u | Op::b2i) {
            self.integer_arithmetic(value);
        } else {
            self.float_arithmetic(value);
        }
    }

    fn intrinsic(&mut self, value: Value, intrinsic: Intrinsic) {
        match intrinsic {
            Intrinsic::Lane => {
                let lanes = self.lane_numbers();
                self.define_by_move(value, lanes);
            }
            Intrinsic::LaneCount => self.define(value, Operand::dword(self.code.lanes.into())),
            Intrinsic::Shared { field, dword } => {
                let shared = self.field(field).element(dword);
                self.define(value, shared);
            }
            Intrinsic::PerLane(field) => self.per_lane_field(value, field),
            Intrinsic::Barycentric { is_linear, at, vertex } => self.barycentric(value, is_linear, at, vertex),
            Intrinsic::PixelPosition(axis) => self.pixel_position(value, axis),
            Intrinsic::SampleNumbers => self.sample_numbers(value),
            Intrinsic::Interpolate(channel) => self.interpolate(value, channel),
            Intrinsic::PatchHandle => self.patch_handle(value),
            Intrinsic::Bindless => self.define(value, self.plain(self.args(value)[0])),
            Intrinsic::Load(access) => self.load(value, access),
            Intrinsic::Store(access) => self.store(value, access),
            Intrinsic::Atomic(access, atomic) => self.atomic(value, access, atomic),
            Intrinsic::Sample { operation, header } => self.sample(value, operation, header),
            Intrinsic::Residency => self.residency(value),
            Intrinsic::MultiplyMatrices { types } => self.multiply_matrices(value, types),
            Intrinsic::Typed { operation, coordinates } => self.typed(value, operation, coordinates.into()),
            Intrinsic::UrbRead { slot } => self.urb_read(value, slot),
            Intrinsic::UrbWrite { slot, ends_thread } => self.urb_write(value, slot, ends_thread),
            Intrinsic::RenderTarget { target, has_two_sources, is_last } => {
                self.write_render_target(value, target, has_two_sources, is_last)
            }
        }
    }

    /// Records an error, unless there is one already, and gives the value something to go on with.
    fn unsupported(&mut self, value: Value) {
        let Inst { op, shape, origin, .. } = self.function[value];
        let what = format!("`{}` at {} bits", op.name(), shape.bits);
        self.error.get_or_insert_with(|| refusal(self.function.span(origin), &what));
        self.define_words(value, (0..emit::word_count(shape)).map(|_| Word::UNDEFINED));
    }

    /// An instruction without operands, for all the lanes of the thread.
    fn control(&mut self, opcode: Opcode) -> &mut mir::Inst {
        self.push(mir::Op::Machine(opcode), Operand::NULL, &[])
    }
}
