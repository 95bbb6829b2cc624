//! Instruction selection: one walk over the scalar IR that lowering leaves, which gives machine IR.
//!
//! Every value is computed where it stands. A user that can absorb it, as a modifier or a three-operand form, looks
//! through it instead, and dead-code removal takes what nothing reads in the end.
//!
//! Booleans are lane masks, whose bits for inactive lanes mean nothing. A value of 8 or 16 bits is in the low bits
//! of a register, whose other bits mean nothing.
//!
//! `analysis` runs first. `control` makes the walk and the blocks, and hands each plain instruction to
//! [`Selector::instruction`], which picks the module for its kind. All of them append through `emit`.

mod analysis;
mod boolean;
mod control;
mod emit;
mod float;
mod fragment;
mod half;
mod image;
mod integer;
mod loads;
mod matrix;
mod memory;
mod scalar_float;
mod stores;
mod subgroup;

use ir::{Arena, Function, Imm, Op, OriginId, Shader, Shape, Stage, Value};
use source::Diagnostic;

use crate::abi::{Argument, is_primitive_shader, place_arguments};
use crate::generation::Generation;
use crate::intrinsic::{Intrinsic, Intrinsics};
use crate::isa::{Bits, Isa, Opcode, Reg, WaveSize, message};
use crate::lower::Lowered;
use crate::mir::{Block, BlockId, Code, File, Operand};
use analysis::{Analysis, Uniformity, analyse};

/// Also records where the arguments arrive.
pub fn select(
    shader: &Shader,
    lowered: &mut Lowered,
    generation: &'static Generation,
    wave: WaveSize,
) -> Result<Code, Diagnostic> {
    let function = &shader.function;
    let intrinsics = &lowered.intrinsics;
    let mut code = Code { scratch_bytes: lowered.interface.scratch_bytes, ..Code::new(generation, wave) };
    code.temps.reserve(function.placed());
    let insts = Vec::with_capacity(function.regions[function.body].len());
    let block = code.blocks.push(Block { insts, ..Block::default() });
    code.layout.push(block);
    let mut selector = Selector {
        function,
        intrinsics,
        generation,
        isa: generation.isa,
        stage: shader.stage,
        expected_trips: &lowered.expected_trips,
        push_constant_bytes: lowered.push_constant_bytes,
        facts: analyse(shader, intrinsics, generation.isa),
        code,
        block,
        origin: OriginId::default(),
        operands: Arena::with_len(function.insts.len()),
        producers: Arena::with_len(function.insts.len()),
        arguments: Vec::new(),
        recent: emit::Recent::default(),
        flow: control::Flow::default(),
        quads: fragment::Quads::new(shader.info.full_quads),
        loads: loads::LoadPlan::default(),
        stores: machine::merge::StorePlan::default(),
        error: None,
    };
    // The hardware tells a primitive shader how many vertices and primitives it has, and leaves exec to it.
    if is_primitive_shader(shader.stage) {
        selector.set_exec(selector.all_lanes());
    }
    if lowered.needs_scratch && generation.memory.sets_up_scratch {
        selector.set_up_scratch();
    }
    selector.program();
    let Selector { mut code, arguments, loads, error, .. } = selector;
    if let Some(error) = error {
        return Err(error);
    }
    for (load, other) in loads.merged_origins {
        lowered.subjects.merge(load, other);
    }

    let wanted = arguments.iter().map(|&(argument, _)| argument).collect();
    let Some(places) = place_arguments(shader.stage, &generation.stage_io, wanted) else {
        let message = format!("the shader uses more descriptor sets than {} has registers for", generation.chip.name);
        return Err(Diagnostic::error(None, message));
    };
    for (argument, operand) in arguments {
        let Some(unit) = operand.units().next() else { continue };
        let tuple = code.temps.units[unit];
        code.temps.tuples[tuple].fixed = places.iter().find(|&&(placed, _)| placed == argument).map(|&(_, reg)| reg);
    }
    lowered.interface.arguments = places;
    Ok(code)
}

/// Where an instruction is in the code so far.
#[derive(Clone, Copy)]
struct InstPlace {
    block: BlockId,
    index: u32,
}

struct Selector<'a> {
    function: &'a Function,
    intrinsics: &'a Intrinsics,
    generation: &'a Generation,
    isa: &'a Isa,
    stage: Stage,
    expected_trips: &'a [(OriginId, u32)],
    push_constant_bytes: u32,
    facts: Analysis,
    code: Code,
    /// The block that is being filled, and the origin that new instructions get.
    block: BlockId,
    origin: OriginId,
    /// Where each value that has been selected is.
    operands: Arena<Value, Operand>,
    /// The one float instruction that made a value, which can still be told to scale or clamp it.
    producers: Arena<Value, Option<InstPlace>>,
    arguments: Vec<(Argument, Operand)>,
    recent: emit::Recent,
    flow: control::Flow,
    quads: fragment::Quads,
    loads: loads::LoadPlan,
    stores: machine::merge::StorePlan,
    /// The first thing that could not be selected.
    error: Option<Diagnostic>,
}

impl<'a> Selector<'a> {
    /// An instruction without regions that is no jump.
    fn instruction(&mut self, value: Value) {
        let ir::Inst { op, shape, imm, .. } = self.function[value];
        let args = self.args(value);
        let result = match op {
            Op::undef => Some(Operand::Off),
            Op::load_const => self.constant(value),
            Op::mov if let Imm::Swizzle(swizzle) = imm => {
                let parts =
                    swizzle[..shape.components.into()].iter().map(|&index| self.component(args[0], index)).collect();
                Some(self.gather(value, parts))
            }
            Op::vec | Op::pack_64_2x32_split => {
                Some(self.gather(value, args.iter().map(|&arg| self.operands[arg]).collect()))
            }
            Op::unpack_64_2x32_split_x => Some(self.operands[args[0]].word(0)),
            Op::unpack_64_2x32_split_y => Some(self.operands[args[0]].word(1)),
            Op::terminate_if | Op::demote_if => return self.discard(value),
            Op::is_helper_invocation => Some(self.helpers()),
            _ if let Some(intrinsic) = self.intrinsics.of(self.function, value) => self.intrinsic(value, intrinsic),
            _ if !op.is_alu() => self.cross_lane(value),
            _ if shape == Shape::BOOL => self.boolean(value),
            Op::bcsel | Op::b2i | Op::b2f => Some(self.choice(value)),
            _ if self.is_scalar(value)
                && let Some(result) = self.scalar_float(value) =>
            {
                Some(result)
            }
            Op::f2u | Op::f2i if self.is_scalar(value) => self.float(value).map(|word| self.in_sgprs(word, 1)),
            _ => self.float(value).or_else(|| self.integer(value)),
        };
        if result.is_none() && self.error.is_none() {
            let chip = self.generation.chip.name;
            let message = format!("the {chip} back end does not support `{}` on {} bits", op.name(), shape.bits);
            self.error = Some(Diagnostic::error(self.function.span(self.origin), message));
        }
        self.operands[value] = result.unwrap_or(Operand::ZERO);
    }

    fn intrinsic(&mut self, value: Value, intrinsic: Intrinsic) -> Option<Operand> {
        let args = self.args(value);
        Some(match intrinsic {
            Intrinsic::Argument(argument) => self.argument(argument),
            Intrinsic::FlatInput { vertex } => self.flat_input(args[0], vertex),
            Intrinsic::Interpolate { attribute, channel } => self.interpolate(args, attribute, channel),
            Intrinsic::Coefficient { attribute, channel, vertex } => {
                self.coefficient(args[0], attribute, channel, vertex)
            }
            Intrinsic::Valu(opcode) if opcode.info().defs[0].is_packed() => self.packed(value, opcode, args),
            Intrinsic::SaturateHalves => self.saturate_halves(value, args[0]),
            Intrinsic::Valu(opcode) => self.float_instruction(value, opcode, args),
            Intrinsic::Lane => self.lane(self.get(args[0])),
            Intrinsic::ConstantData => self.constant_data_address(),
            Intrinsic::Parameter { attribute, channel, is_shared } => {
                self.parameter(args[0], attribute, channel, is_shared)
            }
            Intrinsic::Descriptor { .. } => self.merged_scalar_load(value),
            Intrinsic::Load(access) => self.load(value, access),
            Intrinsic::Store(access) => self.store(value, access),
            Intrinsic::Atomic(access, operation) => self.atomic(value, access, operation)?,
            Intrinsic::OrderedCount { control } => self.ordered_count(args[0], args[1], control),
            Intrinsic::Element { opcode, offset } => self.element(value, opcode, offset),
            Intrinsic::Image { .. } => self.image(value, intrinsic),
            Intrinsic::Residency => self.residency(args[0]),
            Intrinsic::IntersectRay => self.intersect_ray(args[0], &args[1..]),
            Intrinsic::MultiplyMatrices { opcode, signed, saturates } => {
                self.multiply_matrices(args, opcode, signed, saturates)
            }
            Intrinsic::Clock { realtime: false } => self.clock(Opcode::s_getreg_b32, self.generation.cycle_counter),
            Intrinsic::Clock { .. } if self.isa.has(Opcode::s_memrealtime) => self.clock(Opcode::s_memrealtime, 0),
            Intrinsic::Clock { realtime: true } => self.clock(Opcode::s_sendmsg_rtn_b64, message::GET_REALTIME),
            Intrinsic::Message(id) => {
                self.set_m0(args[0]);
                self.push(Opcode::s_sendmsg, &[], &[]).modifiers.imm = id;
                Operand::Off
            }
            Intrinsic::ExportTwoSources => self.export_two_sources(args),
            Intrinsic::Export { target, done, has_halves } => self.export(args, target, done, has_halves),
            Intrinsic::Control(opcode, imm) => {
                self.push(opcode, &[], &[]).modifiers.imm = imm;
                Operand::Off
            }
        })
    }

    fn clock(&mut self, opcode: Opcode, imm: u16) -> Operand {
        let time = self.salu(opcode, &[]);
        self.last().modifiers.imm = imm;
        time
    }

    fn constant(&mut self, value: Value) -> Option<Operand> {
        let shape = self.function.shape(value);
        if let Some(bits) = self.function.scalar_constant(value).filter(|_| shape != Shape::BOOL) {
            return Some(Operand::Const(Bits(bits)));
        }
        let components = self.function.constant(value)?;
        let all_lanes = self.all_lanes();
        let part = |&bits: &u64| if shape.bits == 1 && bits != 0 { all_lanes } else { Operand::Const(Bits(bits)) };
        let parts = components[..shape.components.into()].iter().map(part);
        Some(self.gather(value, parts.collect()))
    }

    fn argument(&mut self, argument: Argument) -> Operand {
        if let Some(&(_, operand)) = self.arguments.iter().find(|&&(known, _)| known == argument) {
            return operand;
        }
        let file = if argument.is_vector() { File::Vgpr } else { File::Sgpr };
        let operand = match (self.generation.stage_io.fixed_register)(argument, self.stage) {
            // The allocator has no say over these.
            Some(reg) if reg.is_ttmp() => Operand::Fixed(reg),
            _ => self.temp(file, argument.dwords()),
        };
        self.arguments.push((argument, operand));
        operand
    }

    /// One component of a vector. A texel holds only those that are read.
    fn component(&self, vector: Value, index: u8) -> Operand {
        let dwords = self.dwords(vector) / self.function.shape(vector).components;
        let loaded_before = self.loaded_components(vector) & ((1 << index) - 1);
        let position = loaded_before.count_ones() as u8;
        self.operands[vector].slice(position * dwords, dwords)
    }

    /// A value from its equally long parts.
    fn gather(&mut self, value: Value, parts: emit::Words) -> Operand {
        if let [only] = *parts {
            return only;
        }
        let dwords = self.dwords(value) / parts.len() as u8;
        let words: emit::Words = parts.iter().flat_map(|part| (0..dwords).map(|index| part.word(index))).collect();
        self.collect(self.file(value), &words)
    }

    fn args(&self, value: Value) -> &'a [Value] {
        self.function.args(value)
    }

    fn op(&self, value: Value) -> Op {
        self.function[value].op
    }

    fn bits(&self, value: Value) -> u8 {
        self.function.shape(value).bits
    }

    /// Where a value is, with zero for an undefined one, so that any instruction can read it.
    fn get(&self, value: Value) -> Operand {
        match self.operands[value] {
            Operand::Off => Operand::ZERO,
            operand => operand,
        }
    }

    fn is_scalar(&self, value: Value) -> bool {
        self.facts[value].uniformity == Uniformity::Scalar
    }

    /// The operands of a value that has one user, which can therefore do its work for nothing.
    fn absorbable(&self, value: Value) -> Option<&'a [Value]> {
        (self.facts[value].uses == 1).then(|| self.args(value))
    }

    /// Likewise, if the value is an `op`.
    fn absorb(&self, value: Value, op: Op) -> Option<&'a [Value]> {
        if self.op(value) == op { self.absorbable(value) } else { None }
    }

    fn file(&self, value: Value) -> File {
        if self.is_scalar(value) || self.bits(value) == 1 { File::Sgpr } else { File::Vgpr }
    }

    fn dwords(&self, value: Value) -> u8 {
        let Shape { bits, components } = self.function.shape(value);
        components * if bits == 1 { self.mask_dwords() } else { bits.div_ceil(32) }
    }

    fn mask_dwords(&self) -> u8 {
        self.code.wave.mask_dwords() as u8
    }

    /// The mask with a bit for every lane of the wave.
    fn all_lanes(&self) -> Operand {
        Operand::Const(Bits(self.code.wave.full_mask()))
    }

    /// The lane's number, plus `base`.
    fn lane(&mut self, base: Operand) -> Operand {
        let low = self.valu(Opcode::v_mbcnt_lo_u32_b32, [u32::MAX.into(), base]);
        match self.code.wave {
            WaveSize::Wave32 => low,
            WaveSize::Wave64 => self.valu(Opcode::v_mbcnt_hi_u32_b32, [u32::MAX.into(), low]),
        }
    }

    fn set_m0(&mut self, value: Value) {
        if self.recent.m0 != Some(value) {
            self.push(Opcode::s_mov_b32, &[Operand::Fixed(Reg::M0)], &[self.get(value)]);
            self.recent.m0 = Some(value);
        }
    }
}
