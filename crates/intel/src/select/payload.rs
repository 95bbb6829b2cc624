//! The thread payload: which of its fields are used, which uniform data is pushed into it, and where each field lies.

use std::cmp::Reverse;

use intel_isa::{Opcode, Region, Type};
use ir::{Stage, Value};
use rustc_hash::FxHashMap;

use super::Selector;
use super::analysis::UniformRead;
use crate::abi::{Field, PUSH_CONSTANT_BLOCK_BYTES, PushSource};
use crate::intrinsic::Intrinsic;
use crate::lower::input_vertices;
use crate::mir::{GRF_BYTES, Inst, Operand, Role};

const MAX_PUSH_RANGES: usize = 4;
/// The hardware pushes up to 64, which would leave a fragment shader's inputs too few.
const MAX_PUSHED_REGISTERS: u32 = 40;
/// Inputs cannot be loaded later, so uniforms give way when the two would take more than this.
const MAX_INPUTS_AND_PUSHED: u32 = 112;
/// A range goes on over this many registers that nothing reads.
const MAX_PUSH_GAP: u32 = 2;

const CHUNK_BYTES: u32 = GRF_BYTES as u32;

#[derive(Default)]
pub struct Payload {
    fields: FxHashMap<Field, Operand>,
    /// The instructions that run first, while all lanes are enabled.
    prologue: Vec<Inst>,
    /// What the prologue has computed.
    prepared: Vec<(Intrinsic, Operand)>,
    /// A compute shader's copy of the start of its push constants.
    push_constants: Option<Operand>,
}

/// Registers of one buffer that are pushed together.
struct PushRange {
    surface: u8,
    first_chunk: u32,
    chunks: u32,
    reads: usize,
}

impl Selector<'_> {
    pub(super) fn field(&mut self, field: Field) -> Operand {
        let registers = field.registers(self.code.lanes.into()) as u8;
        *self.payload.fields.entry(field).or_insert_with(|| self.code.add(Role::Payload(0), registers))
    }

    /// Runs `build` for the start of the thread. It must use no flags.
    pub(super) fn in_prologue<T>(&mut self, build: impl FnOnce(&mut Self) -> T) -> T {
        std::mem::swap(&mut self.code.insts, &mut self.payload.prologue);
        let origin = std::mem::take(&mut self.origin);
        let built = build(self);
        self.origin = origin;
        std::mem::swap(&mut self.code.insts, &mut self.payload.prologue);
        built
    }

    /// What the prologue computes for an intrinsic, once.
    pub(super) fn prepared(&mut self, key: Intrinsic, build: impl FnOnce(&mut Self) -> Operand) -> Operand {
        if let Some(&(_, known)) = self.payload.prepared.iter().find(|(known, _)| *known == key) {
            return known;
        }
        let built = self.in_prologue(build);
        self.payload.prepared.push((key, built));
        built
    }

    /// Takes the fields that the hardware always delivers, and the uniform data.
    pub(super) fn begin_thread(&mut self) {
        self.code.header = self.field(Field::Header).vreg().expect("a register");
        self.code.vregs[self.code.header].can_spill = false;
        let always: Vec<Field> = match self.shader.stage {
            stage if stage.has_workgroups() => return self.load_push_constants(),
            Stage::Fragment => (0..self.halves()).map(|half| Field::Subspans { half }).collect(),
            Stage::TessControl => vec![Field::PatchHandles],
            Stage::TessEval => (0..3).map(Field::TessCoord).chain([Field::OutputHandles]).collect(),
            Stage::Geometry => (0..input_vertices(self.shader)).map(Field::VertexHandles).collect(),
            _ => vec![Field::OutputHandles],
        };
        for field in always {
            self.field(field);
        }
        self.push_uniforms();
        if self.analysis.tracks_pixels {
            self.in_prologue(Self::find_live_pixels);
        }
    }

    /// A SIMD32 fragment shader has the payload of two SIMD16 ones.
    pub(super) fn halves(&self) -> u8 {
        self.code.lanes.div_ceil(16)
    }

    fn input_registers(&self) -> u32 {
        let registers = |field: &Field| {
            let copies = if matches!(field, Field::Setup(_)) { 1 } else { self.halves() };
            field.registers(self.code.lanes.into()) * u32::from(copies)
        };
        self.analysis.inputs.iter().map(registers).sum()
    }

    /// Pushes the ranges that are read most.
    fn push_uniforms(&mut self) {
        let mut ranges: Vec<PushRange> = Vec::new();
        self.analysis.uniform_reads.sort_unstable();
        for &UniformRead { surface, offset, .. } in &self.analysis.uniform_reads {
            let chunk = offset / CHUNK_BYTES;
            match ranges.last_mut() {
                Some(last) if last.surface == surface && chunk <= last.first_chunk + last.chunks + MAX_PUSH_GAP => {
                    last.chunks = chunk + 1 - last.first_chunk;
                    last.reads += 1;
                }
                _ => ranges.push(PushRange { surface, first_chunk: chunk, chunks: 1, reads: 1 }),
            }
        }
        ranges.sort_by_key(|range| Reverse(range.reads));
        ranges.truncate(MAX_PUSH_RANGES - usize::from(self.analysis.reads_driver_values));

        let mut room = MAX_INPUTS_AND_PUSHED.saturating_sub(self.input_registers()).min(MAX_PUSHED_REGISTERS);
        for PushRange { surface, first_chunk, chunks, .. } in ranges {
            let chunks = chunks.min(room);
            room -= chunks;
            for chunk in first_chunk..first_chunk + chunks {
                self.field(Field::Pushed { source: PushSource::Surface(surface), offset: chunk * CHUNK_BYTES });
            }
        }
    }

    /// Nothing is pushed to a workgroup, but one message can fetch its push constants.
    fn load_push_constants(&mut self) {
        let reads = self.analysis.uniform_reads.iter().filter(|read| is_in_first_block(read));
        let Some(last) = reads.map(|read| read.offset).max() else { return };
        let address = self.field(Field::InlineData);
        let dwords = super::memory::block_size(last / 4 + 1);
        self.payload.push_constants = Some(self.in_prologue(|this| this.load_from_address(address, dwords)));
    }

    /// Where the thread already has some uniform data.
    pub(super) fn pushed(&self, read: UniformRead) -> Option<Operand> {
        if let Some(block) = self.payload.push_constants.filter(|_| is_in_first_block(&read)) {
            return Some(block.element(0).displaced(read.offset as u16));
        }
        let within = read.offset % CHUNK_BYTES;
        let field = Field::Pushed { source: PushSource::Surface(read.surface), offset: read.offset - within };
        Some(self.payload.fields.get(&field)?.element(within as u8 / 4))
    }

    /// Each lane's number, in packed words.
    pub(super) fn lane_numbers(&mut self) -> Operand {
        self.prepared(Intrinsic::Lane, |this| {
            let lanes = this.code.lanes;
            let numbers = Operand { ty: Type::UW, ..this.code.block(lanes / 2) };
            this.unmasked(Opcode::Mov, 8, numbers, &[Operand::immediate(0x7654_3210, Type::V)]);
            for done in [8, 16].into_iter().filter(|&done| done < lanes) {
                let step = Operand::immediate(done.into(), Type::UW);
                this.unmasked(Opcode::Add, done, numbers.starting_at(done), &[numbers, step]).merges = true;
            }
            numbers
        })
    }

    pub(super) fn per_lane_field(&mut self, value: Value, field: Field) {
        let ty = if matches!(field, Field::LocalIds(_) | Field::SamplePositions { .. }) { Type::UW } else { Type::UD };
        let first = Operand { ty, ..self.field(field) };
        match upper_half(field).filter(|_| self.halves() > 1) {
            Some(upper) => {
                let second = Operand { ty, ..self.field(upper) };
                let joined = self.join_groups(&[first, second]);
                self.define(value, joined);
            }
            None if ty == Type::UW => self.define_by_move(value, first),
            None => self.define(value, first),
        }
    }

    /// Makes one value of equal groups of lanes.
    pub(super) fn join_groups(&mut self, groups: &[Operand]) -> Operand {
        let lanes = self.code.lanes / groups.len() as u8;
        let joined = self.code.per_lane();
        for (&group, first_lane) in groups.iter().zip((0..).step_by(lanes.into())) {
            let copy = self.copy(joined.starting_at(first_lane), group.with_region(Region::PACKED));
            *copy = Inst { lanes, first_lane, merges: first_lane > 0, ..*copy };
        }
        joined
    }

    /// Puts the prologue first, and gives each field its first register. Also tells how many they take in all.
    pub(super) fn finish_payload(&mut self) -> (Vec<(Field, u8)>, u32) {
        self.code.insts.splice(..0, self.payload.prologue.drain(..));

        let mut fields: Vec<(Field, Operand)> = self.payload.fields.drain().collect();
        fields.sort_unstable_by_key(|&(field, _)| (half_of(field), field));
        let mut placed = Vec::with_capacity(fields.len());
        let mut next = 0;
        for (field, operand) in fields {
            placed.push((field, next as u8));
            self.code.vregs[operand.vreg().expect("a register")].role = Role::Payload(next as u8);
            next += field.registers(self.code.lanes.into());
        }
        (placed, next)
    }
}

fn is_in_first_block(read: &UniformRead) -> bool {
    read.is_push_constant && read.offset < PUSH_CONSTANT_BLOCK_BYTES
}

/// The field that has the same for lanes 16 to 31, if that is another.
fn upper_half(field: Field) -> Option<Field> {
    Some(match field {
        Field::SourceDepth { .. } => Field::SourceDepth { half: 1 },
        Field::SourceW { .. } => Field::SourceW { half: 1 },
        Field::SamplePositions { .. } => Field::SamplePositions { half: 1 },
        Field::Coverage { .. } => Field::Coverage { half: 1 },
        _ => return None,
    })
}

/// Sorts the second half's per-lane fields after the first's, and before what both halves share.
fn half_of(field: Field) -> u8 {
    match field {
        Field::Barycentrics { half, .. }
        | Field::SourceDepth { half }
        | Field::SourceW { half }
        | Field::SamplePositions { half }
        | Field::Coverage { half } => half,
        _ if field >= (Field::Pushed { source: PushSource::DriverValues, offset: 0 }) => 2,
        _ => 0,
    }
}
