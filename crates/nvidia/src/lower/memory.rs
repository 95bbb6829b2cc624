//! Loads, stores and atomics through derefs become accesses at byte offsets.
//!
//! They are made a word at a time, so that unused and repeated loads drop out. Selection merges the rest again.

use ir::*;
use machine::lower::memory::{Piece, Pool, VectorPlace, Visibility, array_length, member_count};
use middle::lower::memory::load_flags;
use middle::lower::offsets::sum_of_steps;
use middle::lower::words::{Words, from_words, to_words};
use nvidia_isa::Operation;

use super::Context;
use super::resources::Entry;
use crate::abi::{BANK_BYTES, ConstantPlace, DescriptorKind, Resource, root, stage_buffer};
use crate::intrinsic::{Access, Intrinsic, Part, Space};

const MAX_SHARED_BYTES: u32 = 99 << 10;
const MAX_PRIVATE_BYTES: u32 = 256 << 10;
const WIDEST_ACCESS: u32 = 16;

/// The chip adds floats atomically, except in shared memory. It has no other float atomics.
pub(super) fn lacks_float_atomic(shader: &Shader, atomic: Value) -> bool {
    let function = &shader.function;
    let is_addition = matches!(function[atomic].imm, Imm::Atomic(Atomic { op: AtomicOp::Fadd, .. }));
    !is_addition || shader.pointee(function.args(atomic)[0]).mode == Mode::Shared
}

/// On 64 bits, shared memory can only exchange.
pub(super) fn lacks_integer_atomic(shader: &Shader, atomic: Value) -> bool {
    let function = &shader.function;
    function.shape(atomic).bits == 64 && shader.pointee(function.args(atomic)[0]).mode == Mode::Shared
}

/// What the offsets of an access count from.
#[derive(Clone, Copy)]
enum Base {
    /// A place in memory that has no addresses beyond its offsets.
    Within(Space, u32),
    /// A place in the buffer of a descriptor.
    Buffer(Entry, u32),
    Pointer(Value),
}

#[derive(Clone, Copy)]
struct Address {
    space: Space,
    /// The low and the high half of an address in global memory.
    resource: [Value; 2],
    computed: Option<Value>,
    place: VectorPlace,
    visibility: Visibility,
}

impl Address {
    /// A scalar some bytes further on.
    fn displaced(self, b: &mut Builder, bytes: Value, scalar: Shape) -> Self {
        let computed = self.computed.map_or(bytes, |computed| b.iadd(computed, bytes));
        Self { computed: Some(computed), place: self.place.of_displaced(scalar), ..self }
    }

    /// What an intrinsic needs to reach a piece.
    fn operands(self, b: &mut Builder, Piece { offset, bytes }: Piece) -> (Access, [Value; 3]) {
        let access = Access { space: self.space, offset, bytes: bytes as u8, is_coherent: self.visibility.is_coherent };
        let [low, high] = self.resource;
        (access, [low, high, self.computed.unwrap_or_else(|| b.word(0))])
    }
}

impl Context {
    /// Gives the result, if the access has one.
    pub(super) fn memory_access(&mut self, b: &mut Builder, value: Value) -> Option<Value> {
        let Inst { op, shape, imm, .. } = b.function()[value];
        let args = b.function().copy_args(value);
        if op == Op::store_deref && b.function()[args[1]].op == Op::undef {
            return None;
        }
        if b.shader.types[b.shader.pointee(args[0]).ty] == Type::AccelerationStructure {
            let descriptor = self.descriptor_of(b, args[0], DescriptorKind::Buffer);
            let [low, high] = [0, 4].map(|offset| self.read_entry(b, descriptor, offset));
            return Some(b.pack_64_2x32_split(low, high));
        }
        let place = b.shader.memory_place(args[0]);
        let base = self.base(b, args[0], place.block);
        if op == Op::deref_buffer_array_length {
            let Base::Buffer(descriptor, _) = base else {
                return Some(self.unsupported(b, value, "the length of an array that is in no storage block"));
            };
            let size = self.read_entry(b, descriptor, DescriptorKind::BUFFER_SIZE_OFFSET);
            return array_length(b, args[0], place.place.offset, size);
        }

        let address = self.address(b, value, base, &place);
        match (op, imm) {
            (Op::load_deref_offset, _) => {
                // The optimiser has not seen this load, so cannot tell what a barrier leaves unchanged.
                b.flags |= Flags::COHERENT;
                let address = address.displaced(b, args[1], shape);
                Some(self.load_vector(b, address, shape))
            }
            (Op::store_deref_offset, _) => {
                let address = address.displaced(b, args[1], b.shape(args[2]));
                self.store_vector(b, address, args[2], 1);
                None
            }
            (_, Imm::Index(write_mask)) => {
                self.store_vector(b, address, args[1], write_mask);
                None
            }
            (_, Imm::Atomic(atomic)) => Some(self.atomic(b, value, address, atomic.op)),
            _ => {
                b.flags |= load_flags(b.shader, value);
                Some(self.load_vector(b, address, shape))
            }
        }
    }

    fn load_vector(&mut self, b: &mut Builder, address: Address, shape: Shape) -> Value {
        let place = if address.space.is_global() { within_own_bytes(address.place, shape) } else { address.place };
        place.load(b, shape, |b, piece| self.load(b, address, piece))
    }

    fn store_vector(&mut self, b: &mut Builder, address: Address, vector: Value, write_mask: u32) {
        address.place.store(b, vector, write_mask, &mut |b, piece, word| {
            let (access, [low, high, computed]) = address.operands(b, piece);
            self.effect(b, Intrinsic::Store(access), &[low, high, computed, word]);
        });
    }

    fn load(&mut self, b: &mut Builder, address: Address, piece: Piece) -> Value {
        if let (Space::Constant { bank }, None, 4) = (address.space, address.computed, piece.bytes) {
            return self.word(b, Intrinsic::Constant(ConstantPlace { bank, offset: piece.offset }), &[]);
        }
        let (access, operands) = address.operands(b, piece);
        let op = if address.visibility.is_constant { Op::target_value } else { Op::target_load };
        self.emit(b, op, Intrinsic::Load(access), Shape::WORD, &operands)
    }

    fn atomic(&mut self, b: &mut Builder, value: Value, address: Address, op: AtomicOp) -> Value {
        let shape = b.shape(value);
        if shape.bits < 32 {
            return self.unsupported(b, value, "atomics on fewer than 32 bits");
        }
        let (access, place) = address.operands(b, Piece { offset: address.place.offset, bytes: 4 });
        let mut operands = Words::from_slice(&place);
        for &data in &b.function().copy_args(value)[1..] {
            operands.extend(to_words(b, data));
        }
        let (operation, ty) = atomic_operation(op, shape.bits);
        let words = Shape::new(32, shape.bits / 32);
        let old = self.emit(b, Op::target_atomic, Intrinsic::Atomic(access, operation, ty), words, &operands);
        let old = b.channels(old);
        from_words(b, shape, &old)
    }

    /// `access` is the instruction.
    fn address(&mut self, b: &mut Builder, access: Value, base: Base, place: &MemoryPlace) -> Address {
        let (space, resource, start) = match base {
            Base::Within(space, start) => (space, [b.word(0); 2], start),
            Base::Buffer(descriptor, start) => {
                (Space::Buffer, [0, 4].map(|offset| self.read_entry(b, descriptor, offset)), start)
            }
            Base::Pointer(pointer) => {
                (Space::Pointer, [b.unpack_64_2x32_split_x(pointer), b.unpack_64_2x32_split_y(pointer)], 0)
            }
        };
        let mut vector = VectorPlace::new(&place.place, place.component_stride);
        vector.offset = vector.offset.wrapping_add(start);
        if space == Space::Pointer {
            vector.alignment = 1;
        }
        let visibility = self.memory.visibility(b.shader, access, place.qualifiers);
        Address { space, resource, computed: sum_of_steps(b, &place.place.steps), place: vector, visibility }
    }

    /// `block` is the link of `deref` at which its block begins.
    fn base(&mut self, b: &mut Builder, deref: Value, block: Value) -> Base {
        let Deref { ty, mode, .. } = b.shader.pointee(deref);
        let Some(variable) = b.shader.root_variable(deref) else { return Base::Pointer(b.function().args(block)[0]) };
        let size = |shader: &Shader| {
            let whole = shader.pointee(block).ty;
            shader.types.extent(whole, shader.types.block_rules(whole).unwrap_or(mode.loose_rules())).size
        };
        match mode {
            Mode::Ubo | Mode::Ssbo => {
                let member = b.shader.place(block, member_count);
                if mode == Mode::Ubo
                    && member.steps.is_empty()
                    && size(b.shader) <= BANK_BYTES
                    && let Some(bank) = self.bank_of(Resource::Member { variable, index: member.offset })
                {
                    return Base::Within(Space::Constant { bank }, 0);
                }
                Base::Buffer(self.descriptor_of(b, block, DescriptorKind::Buffer), 0)
            }
            Mode::PushConstant if size(b.shader) <= root::PUSH_CONSTANT_BYTES => {
                let ConstantPlace { bank, offset } = self.resources.root;
                Base::Within(Space::Constant { bank }, offset + root::PUSH_CONSTANTS)
            }
            Mode::PushConstant => self.in_driver_buffer(b, Resource::PushConstants, 0, size(b.shader)),
            Mode::Uniform => {
                let Decorations { offset, binding, state_slot, .. } = b.shader.variables[variable].decorations;
                let start = state_slot.map(StateSlot::offset).or(offset).unwrap_or(0);
                if b.shader.types[ty] == Type::AtomicCounter {
                    return Base::Buffer(self.driver_descriptor(b, Resource::Counters(binding.unwrap_or(0))), start);
                }
                let resource = if state_slot.is_some() { Resource::DriverState } else { Resource::LooseUniforms };
                self.in_driver_buffer(b, resource, start, size(b.shader))
            }
            Mode::Constant => {
                let start = self.memory.start_of_table(b.shader, variable, &mut self.interface.constant_data);
                self.in_driver_buffer(b, Resource::ConstantData, start, size(b.shader))
            }
            Mode::TaskPayload => {
                let part = if b.shader.stage == Stage::Task { Part::Outputs } else { Part::Inputs };
                Base::Within(Space::StageBuffer(part), stage_buffer::PAYLOAD)
            }
            Mode::Shared if b.shader.stage != Stage::Compute => {
                let start = self.interface.stage_buffer.shared_start.saturating_add(self.start_in_pool(b, variable));
                Base::Within(Space::StageBuffer(Part::Outputs), start)
            }
            Mode::Shared => Base::Within(Space::Shared, self.start_in_pool(b, variable)),
            _ => Base::Within(Space::Local, self.start_in_pool(b, variable)),
        }
    }

    /// Some bytes that never change: in a bank, if one can reach them.
    fn in_driver_buffer(&mut self, b: &Builder, resource: Resource, start: u32, size: u32) -> Base {
        if start.saturating_add(size) <= BANK_BYTES
            && let Some(bank) = self.bank_of(resource)
        {
            return Base::Within(Space::Constant { bank }, start);
        }
        Base::Buffer(self.driver_descriptor(b, resource), start)
    }

    fn start_in_pool(&mut self, b: &Builder, variable: VarId) -> u32 {
        let interface = &mut self.interface;
        let (used, limit, what) = match b.shader.variables[variable].mode {
            Mode::Shared => (&mut interface.shared_bytes, MAX_SHARED_BYTES, "more than 99 KiB of shared memory"),
            _ => (&mut interface.local_bytes, MAX_PRIVATE_BYTES, "more than 256 KiB of indexed locals"),
        };
        let start = self.memory.start_in(b.shader, variable, Pool { used, limit, alignment: WIDEST_ACCESS });
        *used = used.next_multiple_of(4);
        if start.is_none() {
            self.refuse(b, what);
        }
        start.unwrap_or(0)
    }
}

/// Nothing guards the end of a buffer, so a load of narrow components may take in only those of its own vector.
fn within_own_bytes(place: VectorPlace, shape: Shape) -> VectorPlace {
    let component_bytes = u32::from(shape.bits / 8);
    let is_packed = place.component_stride == component_bytes;
    let run = if is_packed { component_bytes * u32::from(shape.components) } else { component_bytes };
    VectorPlace { alignment: 1 << (place.alignment | place.offset | run).trailing_zeros(), ..place }
}

pub(super) fn atomic_operation(op: AtomicOp, bits: u8) -> (Operation, nvidia_isa::Type) {
    use nvidia_isa::Type::{F32, F64, S32, S64, U32, U64};
    let [unsigned, signed, float] = if bits == 64 { [U64, S64, F64] } else { [U32, S32, F32] };
    match op {
        AtomicOp::Iadd => (Operation::Add, unsigned),
        AtomicOp::Imin => (Operation::Min, signed),
        AtomicOp::Umin => (Operation::Min, unsigned),
        AtomicOp::Imax => (Operation::Max, signed),
        AtomicOp::Umax => (Operation::Max, unsigned),
        AtomicOp::Iand => (Operation::And, unsigned),
        AtomicOp::Ior => (Operation::Or, unsigned),
        AtomicOp::Ixor => (Operation::Xor, unsigned),
        AtomicOp::Xchg => (Operation::Exchange, unsigned),
        AtomicOp::Cmpxchg => (Operation::CompareSwap, unsigned),
        AtomicOp::Fadd => (Operation::Add, float),
        AtomicOp::Fmin | AtomicOp::Fmax => unreachable!("these have become loops"),
    }
}
