//! Loads, stores and atomics through derefs become accesses at byte offsets.
//!
//! Loads are made a word at a time, so that unused and repeated words drop out. Selection merges the rest again.

use ir::*;
use machine::lower::memory::{self, Pool, Visibility};
pub(super) use middle::lower::memory::load_flags;
use middle::lower::words::{Words, from_words, to_words, word_count};

use super::Context;
use super::descriptors::num_records;
use super::offsets::sum_of_steps;
use crate::abi::{Argument, BUFFER_DESCRIPTOR_BYTES, Resource};
use crate::intrinsic::{Access, Intrinsic, Space};
use crate::isa::{self, Isa, Opcode};

pub(super) const MAX_LDS_BYTES: u32 = 1 << 16;
const MAX_SCRATCH_BYTES: u32 = 1 << 18;
const SCENE_ADDRESS_BYTES: u32 = 8;

struct Address {
    access: Access,
    /// A descriptor or a pointer. Zero for the memories that need neither.
    resource: Value,
    /// The part of the offset that must be computed.
    dynamic: Value,
    /// The distance between the components of a vector: more than their size in a row-major matrix.
    component_stride: u32,
    /// Nothing changes the memory while the shader runs.
    is_constant: bool,
    is_word_aligned: bool,
}

impl Address {
    /// Whether a vector here is 16-bit components that go two to an aligned word.
    fn holds_pairs(&self, shape: Shape) -> bool {
        shape.bits == 16 && shape.components.is_multiple_of(2) && self.component_stride == 2 && self.is_word_aligned
    }

    /// A scalar some bytes further on.
    fn displaced(self, b: &mut Builder, bytes: Value, scalar: Shape) -> Self {
        let sum = b.iadd(self.dynamic, bytes);
        let dynamic = sum_of_steps(b, &[Step { index: sum, stride: 1, length: 0 }]).unwrap_or(sum);
        Self { access: Access { bytes: scalar.bits.min(32) / 8, ..self.access }, dynamic, ..self }
    }

    /// The same place, as a vector of words.
    fn of_words(self) -> Self {
        Self { access: Access { bytes: 4, ..self.access }, component_stride: 4, ..self }
    }
}

/// A word to store, and its constant offset.
#[derive(Clone, Copy)]
pub(super) struct PlacedWord {
    pub offset: u32,
    pub word: Value,
}

impl PlacedWord {
    /// Those of some consecutive words that are there.
    pub fn consecutive(first_offset: u32, words: &[Option<Value>]) -> Vec<Self> {
        let offsets = (first_offset..).step_by(4);
        offsets.zip(words).filter_map(|(offset, &word)| Some(Self { offset, word: word? })).collect()
    }
}

impl Context<'_> {
    /// Gives the result, if the access has one.
    pub(super) fn memory_access(&mut self, b: &mut Builder, value: Value) -> Option<Value> {
        let Inst { op, shape, imm, .. } = b.function()[value];
        let args = b.function().copy_args(value);
        if op == Op::store_deref && b.function()[args[1]].op == Op::undef {
            return None;
        }
        if b.shader.types[b.shader.pointee(args[0]).ty] == Type::AccelerationStructure {
            return Some(self.descriptor_of(b, args[0], 0, SCENE_ADDRESS_BYTES));
        }
        let address = self.address(b, value, args[0]);
        match (op, imm) {
            (Op::load_deref_offset, _) => {
                // The optimiser has not seen this load, so cannot tell what a barrier leaves unchanged.
                b.flags |= Flags::COHERENT;
                let address = address.displaced(b, args[1], shape);
                Some(self.load(b, address, shape))
            }
            (Op::store_deref_offset, _) => {
                let shape = b.shape(args[2]);
                let address = address.displaced(b, args[1], shape);
                self.store(b, address, args[2], shape.full_mask());
                None
            }
            (_, Imm::Atomic(_)) if shape.bits < 32 => Some(self.unsupported(b, value, "atomics on fewer than 32 bits")),
            (Op::load_deref, _) => {
                b.flags |= load_flags(b.shader, value);
                Some(self.load(b, address, shape))
            }
            (_, Imm::Index(write_mask)) => {
                self.store(b, address, args[1], write_mask);
                None
            }
            (_, Imm::Atomic(atomic)) => {
                let (operation, data) = atomic_operands(b, atomic.op, &args[1..]);
                let operands = [&[address.resource, address.dynamic], &data[..]].concat();
                Some(self.emit(b, Op::target_atomic, Intrinsic::Atomic(address.access, operation), shape, &operands))
            }
            _ => {
                let size = num_records(b, address.resource);
                memory::array_length(b, args[0], address.access.offset, size)
            }
        }
    }

    fn load(&mut self, b: &mut Builder, address: Address, shape: Shape) -> Value {
        if !address.holds_pairs(shape) {
            let words = self.load_words(b, &address, shape);
            return from_words(b, shape, &words);
        }
        let mut halves = Words::new();
        for word in self.load_words(b, &address.of_words(), Shape::new(32, shape.components / 2)) {
            halves.push(b.unpack_32_2x16_split_x(word));
            halves.push(b.unpack_32_2x16_split_y(word));
        }
        b.vec(&halves)
    }

    fn load_words(&mut self, b: &mut Builder, address: &Address, shape: Shape) -> Words {
        word_offsets(address, shape).map(|offset| self.load_word(b, address, offset)).collect()
    }

    fn load_word(&mut self, b: &mut Builder, address: &Address, offset: u32) -> Value {
        let op = if address.is_constant { Op::target_value } else { Op::target_load };
        let load = Intrinsic::Load(Access { offset, ..address.access });
        self.emit(b, op, load, Shape::WORD, &[address.resource, address.dynamic])
    }

    fn store(&mut self, b: &mut Builder, address: Address, value: Value, write_mask: u32) {
        let shape = b.shape(value);
        if !address.holds_pairs(shape) || write_mask != shape.full_mask() {
            return self.store_components(b, &address, value, write_mask);
        }
        let halves = b.channels(value);
        let words: Words = halves.chunks(2).map(|pair| b.pack_32_2x16_split(pair[0], pair[1])).collect();
        let words = b.vec(&words);
        self.store_components(b, &address.of_words(), words, b.shape(words).full_mask());
    }

    fn store_components(&mut self, b: &mut Builder, address: &Address, value: Value, write_mask: u32) {
        let shape = b.shape(value);
        let words = to_words(b, value);
        let words_per_component = words.len() / usize::from(shape.components);
        let mut placed = Vec::new();
        for (index, (offset, word)) in word_offsets(address, shape).zip(words).enumerate() {
            if write_mask >> (index / words_per_component) & 1 != 0 {
                placed.push(PlacedWord { offset, word });
            }
        }
        self.store_words(b, address.access, address.resource, address.dynamic, &placed);
    }

    /// Stores words in as few instructions as their offsets allow. Those take the place of the offset in `access`.
    pub(super) fn store_words(
        &mut self,
        b: &mut Builder,
        access: Access,
        resource: Value,
        dynamic: Value,
        words: &[PlacedWord],
    ) {
        let adjoin = |last: &PlacedWord, next: &PlacedWord| access.bytes == 4 && last.offset + 4 == next.offset;
        for run in words.chunk_by(adjoin).flat_map(|run| run.chunks(4)) {
            let operands: Words = [resource, dynamic].into_iter().chain(run.iter().map(|placed| placed.word)).collect();
            self.effect(b, Intrinsic::Store(Access { offset: run[0].offset, ..access }), &operands);
        }
    }

    pub(super) fn load_shared(&mut self, b: &mut Builder, base: Value, offset: u32) -> Value {
        let zero = b.word(0);
        self.emit(b, Op::target_load, Intrinsic::Load(Access::words(Space::Shared, offset)), Shape::WORD, &[zero, base])
    }

    pub(super) fn store_shared(&mut self, b: &mut Builder, base: Value, offset: u32, words: &[Option<Value>]) {
        let zero = b.word(0);
        self.store_words(b, Access::words(Space::Shared, 0), zero, base, &PlacedWord::consecutive(offset, words));
    }

    /// `value` is the instruction that accesses `deref`.
    fn address(&mut self, b: &mut Builder, value: Value, deref: Value) -> Address {
        let Deref { ty, mode, .. } = b.shader.pointee(deref);
        let MemoryPlace { block, mut place, qualifiers, component_stride, .. } = b.shader.memory_place(deref);
        let id = b.shader.root_variable(deref).unwrap_or_default();
        let is_counter = b.shader.types[ty] == Type::AtomicCounter;
        let (space, resource) = match mode {
            Mode::Ubo | Mode::Ssbo => (Space::Buffer, self.descriptor_of(b, block, 0, BUFFER_DESCRIPTOR_BYTES)),
            Mode::Uniform => {
                let Decorations { offset, binding, state_slot, .. } = b.shader.variables[id].decorations;
                let resource = match state_slot {
                    Some(_) => Resource::DriverState,
                    None if is_counter => Resource::Counters(binding.unwrap_or(0)),
                    None => Resource::LooseUniforms,
                };
                place.offset += state_slot.map(StateSlot::offset).or(offset).unwrap_or(0);
                (Space::Buffer, self.driver_descriptor(b, resource, BUFFER_DESCRIPTOR_BYTES))
            }
            Mode::PushConstant => (Space::Global, self.pointer(b, Argument::PushConstants)),
            Mode::Global => (Space::Global, b.function().args(block)[0]),
            Mode::TaskPayload => {
                let (ring, entry) = self.payload_entry(b, value, id);
                place.steps.push(entry);
                (Space::Buffer, ring)
            }
            _ => {
                place.offset = place.offset.saturating_add(self.start_of(b, value, id));
                match mode {
                    Mode::Constant => (Space::Buffer, self.constant_data_descriptor(b)),
                    Mode::Shared => (Space::Shared, b.word(0)),
                    _ => (Space::Scratch, b.word(0)),
                }
            }
        };
        let dynamic = sum_of_steps(b, &place.steps).unwrap_or_else(|| b.word(0));

        let Visibility { is_coherent, is_constant } = self.memory.visibility(b.shader, value, qualifiers);
        let bytes = b.shader.types[ty].scalar().map_or(4, |scalar| scalar.bytes().min(4) as u8);
        let is_word_aligned = mode != Mode::Global
            && place.offset.is_multiple_of(4)
            && place.steps.iter().all(|step| step.stride.is_multiple_of(4));
        Address {
            access: Access { space, offset: place.offset, bytes, coherent: is_coherent },
            resource,
            dynamic,
            component_stride,
            is_constant,
            is_word_aligned,
        }
    }

    /// Finds room for a variable when it is first met. If there is too little, that is reported at `access`.
    fn start_of(&mut self, b: &mut Builder, access: Value, id: VarId) -> u32 {
        let interface = &mut self.lowered.interface;
        let variables = &mut self.memory;
        let (used, limit, what) = match b.shader.variables[id].mode {
            Mode::Constant => return variables.start_of_table(b.shader, id, &mut self.lowered.constant_data),
            Mode::Shared => (&mut interface.lds_bytes, MAX_LDS_BYTES, "more than 64 KiB of shared memory"),
            _ => (&mut interface.scratch_bytes, MAX_SCRATCH_BYTES, "more than 256 KiB of indexed locals"),
        };
        let start = variables.start_in(b.shader, id, Pool { used, limit, alignment: 16 });
        if start.is_none() {
            self.unsupported(b, access, what);
        }
        start.unwrap_or(0)
    }

    fn constant_data_descriptor(&mut self, b: &mut Builder) -> Value {
        let address = self.emit(b, Op::target_value, Intrinsic::ConstantData, Shape::scalar(64), &[]);
        let size = 4 * self.lowered.constant_data.len() as u64;
        let size_and_format = b.constant(64, &[u64::from(self.generation.memory.raw_buffer) << 32 | size]);
        b.vec(&[address, size_and_format])
    }
}

/// The constant offset of each word of a vector.
fn word_offsets(address: &Address, shape: Shape) -> impl Iterator<Item = u32> + use<> {
    let start = address.access.offset;
    let stride = address.component_stride;
    let per_component = u32::from(shape.bits.div_ceil(32));
    (0..word_count(shape)).map(move |word| start + word / per_component * stride + word % per_component * 4)
}

/// The hardware's operation, and its data as words. It takes the value to store before the one to compare with.
pub(super) fn atomic_operands(b: &mut Builder, op: AtomicOp, data: &[Value]) -> (isa::Atomic, Words) {
    let operation = match op {
        AtomicOp::Iadd => isa::Atomic::Add,
        AtomicOp::Imin => isa::Atomic::IMin,
        AtomicOp::Umin => isa::Atomic::UMin,
        AtomicOp::Imax => isa::Atomic::IMax,
        AtomicOp::Umax => isa::Atomic::UMax,
        AtomicOp::Iand => isa::Atomic::And,
        AtomicOp::Ior => isa::Atomic::Or,
        AtomicOp::Ixor => isa::Atomic::Xor,
        AtomicOp::Xchg => isa::Atomic::Swap,
        AtomicOp::Cmpxchg => isa::Atomic::CompareSwap,
        AtomicOp::Fadd => isa::Atomic::FAdd,
        AtomicOp::Fmin => isa::Atomic::FMin,
        AtomicOp::Fmax => isa::Atomic::FMax,
    };
    (operation, data.iter().rev().flat_map(|&value| to_words(b, value)).collect())
}

/// The chip's atomics on floats have 32 bits, and work on buffers and LDS. Some chips can add only in LDS.
pub(super) fn lacks_float_atomic(isa: &Isa, shader: &Shader, atomic: Value) -> bool {
    let function = &shader.function;
    let place = function.args(atomic)[0];
    let is_on_image = function[atomic].op == Op::image_deref_atomic && shader.image_type(place).dim != Dim::Buffer;
    let adds = matches!(function[atomic].imm, Imm::Atomic(Atomic { op: AtomicOp::Fadd, .. }));
    let can_add = shader.pointee(place).mode == Mode::Shared || isa.has(Opcode::buffer_atomic_add_f32);
    is_on_image || function.shape(atomic).bits == 64 || (adds && !can_add)
}
