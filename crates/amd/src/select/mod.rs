//! Instruction selection: one walk over the scalar IR.
//!
//! Every value is computed where it stands. A user that can absorb it, as a modifier or a three-operand form, looks
//! through it instead, and dead-code removal takes what nothing reads in the end.
//!
//! Booleans are lane masks, whose bits for inactive lanes mean nothing. A value of 8 or 16 bits is in the low bits
//! of a register, whose other bits mean nothing.

mod boolean;
mod control;
mod emit;
mod float;
mod fragment;
mod image;
mod integer;
mod loads;
mod memory;
mod stores;
mod subgroup;

use ir::{Arena, Function, Imm, Op, OriginId, Shader, Shape, SideTable, Stage, Value};
use source::Diagnostic;

use super::abi::{Argument, place_arguments};
use super::analysis::{Analysis, Class, analyse};
use super::intrinsic::{Intrinsic, Intrinsics};
use super::isa::{Bits, Opcode, Reg, WaveSize};
use super::lower::Lowered;
use super::mir::{BlockId, Code, File, Operand};

/// Also records where the arguments arrive.
pub fn select(shader: &Shader, lowered: &mut Lowered, wave: WaveSize) -> Result<Code, Diagnostic> {
    let function = &shader.function;
    let intrinsics = &lowered.intrinsics;
    let mut code = Code { wave, scratch_bytes: lowered.interface.scratch_bytes, ..Code::default() };
    let block = code.blocks.push(Default::default());
    code.layout.push(block);
    let mut selector = Selector {
        function,
        intrinsics,
        stage: shader.stage,
        facts: analyse(shader, intrinsics),
        code,
        block,
        origin: OriginId::default(),
        operands: Arena::with_len(function.insts.len()),
        producers: SideTable::default(),
        arguments: Vec::new(),
        recent: emit::Recent::default(),
        flow: control::Flow::default(),
        quads: fragment::Quads::default(),
        merged: loads::Plan::default(),
        stores: stores::Stores::default(),
        fault: None,
    };
    selector.program();
    let Selector { mut code, arguments, fault, merged, .. } = selector;
    lowered.subjects.merge(merged.origins);
    if let Some(fault) = fault {
        return Err(fault);
    }
    let places =
        place_arguments(shader.stage, arguments.iter().map(|&(argument, _)| argument).collect()).ok_or_else(|| {
            Diagnostic::error(None, "the shader uses more descriptor sets than gfx1100 has registers for")
        })?;
    for (argument, operand) in arguments {
        let tuple = code.temps.units[operand.units().next().expect("a temporary")];
        code.temps.tuples[tuple].fixed = places.iter().find(|place| place.0 == argument).map(|place| place.1);
    }
    lowered.interface.arguments = places;
    Ok(code)
}

struct Selector<'a> {
    function: &'a Function,
    intrinsics: &'a Intrinsics,
    stage: Stage,
    facts: Analysis,
    code: Code,
    block: BlockId,
    origin: OriginId,
    operands: Arena<Value, Operand>,
    /// The one float instruction that made a value, which can still be told to clamp.
    producers: SideTable<Value, Option<(BlockId, u32)>>,
    arguments: Vec<(Argument, Operand)>,
    recent: emit::Recent,
    flow: control::Flow,
    quads: fragment::Quads,
    merged: loads::Plan,
    stores: stores::Stores,
    fault: Option<Diagnostic>,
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
            Op::f2u | Op::f2i if self.is_scalar(value) => self.float(value).map(|word| self.in_sgprs(word, 1)),
            _ => self.float(value).or_else(|| self.integer(value)),
        };
        self.operands[value] = result.unwrap_or_else(|| {
            let message = format!("the gfx1100 back end does not support `{}` on {} bits", op.name(), shape.bits);
            self.fault.get_or_insert_with(|| Diagnostic::error(self.function.span(self.origin), message));
            Operand::ZERO
        });
    }

    fn intrinsic(&mut self, value: Value, intrinsic: Intrinsic) -> Option<Operand> {
        let args = self.args(value);
        Some(match intrinsic {
            Intrinsic::Argument(argument) => self.argument(argument),
            Intrinsic::Valu(Opcode::v_mov_b32) => self.flat_input(args[0]),
            Intrinsic::Valu(opcode) if opcode.info().defs[0].is_packed() => self.packed(opcode, args),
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
            Intrinsic::Element { opcode, offset } => self.element(value, opcode, offset),
            Intrinsic::Image { .. } => self.image(value, intrinsic),
            Intrinsic::Export { .. } if args.len() == 8 => self.export_two_sources(args),
            Intrinsic::Export { target, done } => self.export(args, target, done),
            Intrinsic::Control(opcode, imm) => {
                self.push(opcode, &[], &[]).modifiers.imm = imm;
                Operand::Off
            }
        })
    }

    fn constant(&mut self, value: Value) -> Option<Operand> {
        let shape = self.function.shape(value);
        let components = self.function.constant(value)?;
        let scale = if shape.bits == 1 { self.code.wave.full_mask() } else { 1 };
        let parts = components[..shape.components.into()].iter().map(|&bits| Operand::Const(Bits(bits * scale)));
        Some(self.gather(value, parts.collect()))
    }

    fn argument(&mut self, argument: Argument) -> Operand {
        if let Some(&(_, operand)) = self.arguments.iter().find(|known| known.0 == argument) {
            return operand;
        }
        let operand =
            self.code.temps.create(if argument.is_vector() { File::Vgpr } else { File::Sgpr }, argument.dwords());
        self.arguments.push((argument, operand));
        operand
    }

    /// One component of a vector. A texel holds only those that are read.
    fn component(&self, vector: Value, index: u8) -> Operand {
        let dwords = self.dwords(vector) / self.function.shape(vector).components;
        let position = (self.loaded_components(vector) & ((1 << index) - 1)).count_ones() as u8;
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

    /// A value as something to compute with.
    fn get(&self, value: Value) -> Operand {
        match self.operands[value] {
            Operand::Off => Operand::ZERO,
            operand => operand,
        }
    }

    fn is_scalar(&self, value: Value) -> bool {
        self.facts[value].class == Class::Scalar
    }

    /// The operands of a value that is `op` and has one user, who can therefore do its work for nothing.
    fn absorb(&self, value: Value, op: Op) -> Option<&'a [Value]> {
        (self.op(value) == op && self.facts[value].uses == 1).then(|| self.args(value))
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

    fn lane(&mut self, base: Operand) -> Operand {
        let low = self.valu(Opcode::v_mbcnt_lo_u32_b32, [u32::MAX.into(), base]);
        match self.code.wave {
            WaveSize::Wave32 => low,
            WaveSize::Wave64 => self.valu(Opcode::v_mbcnt_hi_u32_b32, [u32::MAX.into(), low]),
        }
    }

    fn set_m0(&mut self, value: Value) {
        if self.recent.m0.replace(value) != Some(value) {
            self.push(Opcode::s_mov_b32, &[Operand::Fixed(Reg::M0)], &[self.get(value)]);
        }
    }
}
