//! Loads, stores and atomics through derefs become accesses at byte offsets.
//!
//! They are made a word at a time, so that unused and repeated loads drop out. Selection merges the rest again.

use intel_isa::message;
use ir::*;
use machine::lower::memory::{Piece, Pool, VectorPlace, array_length};
use middle::lower::memory::load_flags;
use middle::lower::offsets::sum_of_steps;
use middle::lower::words::{Words, from_words, to_words};

use super::Context;
use crate::abi::Surface;
use crate::intrinsic::{Access, Intrinsic, Space};

const MAX_SHARED_BYTES: u32 = 1 << 16;
/// A thread has at most 2 MiB of scratch memory, and may have 32 lanes and spills.
const MAX_PRIVATE_BYTES: u32 = 1 << 15;

/// The chip's atomics on floats have 32 bits. Images have none, and shared memory has no addition.
pub(super) fn lacks_atomic(shader: &Shader, atomic: Value) -> bool {
    let function = &shader.function;
    let Inst { op, shape, imm, .. } = function[atomic];
    let is_addition = matches!(imm, Imm::Atomic(Atomic { op: AtomicOp::Fadd, .. }));
    let is_shared = matches!(shader.pointee(function.args(atomic)[0]).mode, Mode::Shared | Mode::TaskPayload);
    op == Op::image_deref_atomic || shape.bits == 64 || (is_addition && is_shared)
}

#[derive(Clone, Copy)]
struct Address {
    space: Space,
    resource: Value,
    /// The computed part of the offset.
    base: Value,
    place: VectorPlace,
    /// Nothing changes the memory while the shader runs.
    is_constant: bool,
    /// It is a mesh shader's payload, which only the URB has.
    is_in_task_entry: bool,
}

impl Address {
    /// A scalar some bytes further on.
    fn displaced(self, b: &mut Builder, bytes: Value, scalar: Shape) -> Self {
        let place = self.place.of_displaced(scalar);
        if self.space != Space::Global {
            return Self { base: b.iadd(self.base, bytes), place, ..self };
        }
        let sum = expr!(b, (iadd (pack_64_2x32_split {self.base} {self.resource}) (u2u bytes 64)));
        Self { base: b.unpack_64_2x32_split_x(sum), resource: b.unpack_64_2x32_split_y(sum), place, ..self }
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
            return Some(self.scene_address(b, args[0]));
        }
        let address = self.address(b, value, args[0]);
        match (op, imm) {
            (Op::load_deref_offset, _) => {
                // The optimiser has not seen this load, so cannot tell what a barrier leaves unchanged.
                b.flags |= Flags::COHERENT;
                let address = address.displaced(b, args[1], shape);
                Some(address.place.load(b, shape, |b, piece| self.load(b, address, piece)))
            }
            (Op::store_deref_offset, _) => {
                let address = address.displaced(b, args[1], b.shape(args[2]));
                address.place.store(b, args[2], 1, &mut |b, piece, word| self.store(b, address, piece, word));
                None
            }
            (Op::load_deref, _) => {
                b.flags |= load_flags(b.shader, value);
                Some(address.place.load(b, shape, |b, piece| self.load(b, address, piece)))
            }
            (_, Imm::Index(write_mask)) => {
                address.place.store(b, args[1], write_mask, &mut |b, piece, word| self.store(b, address, piece, word));
                None
            }
            (_, Imm::Atomic(atomic)) => Some(self.atomic(b, value, address, atomic.op, &args[1..])),
            _ => self.array_length(b, address, args[0]),
        }
    }

    fn scene_address(&mut self, b: &mut Builder, scene: Value) -> Value {
        let operands = [self.surface_of(b, scene), b.word(0)];
        let [low, high] = [0, 4]
            .map(|offset| self.word(b, Intrinsic::Load(Access { space: Space::Uniform, offset, bytes: 4 }), &operands));
        b.pack_64_2x32_split(low, high)
    }

    fn load(&mut self, b: &mut Builder, address: Address, piece: Piece) -> Value {
        if address.is_in_task_entry {
            return self.read_payload(b, address.base, piece);
        }
        let (access, operands) = self.operands(b, address, piece.offset, piece.bytes);
        let op = if address.is_constant { Op::target_value } else { Op::target_load };
        self.emit(b, op, Intrinsic::Load(access), Shape::WORD, &operands)
    }

    fn store(&mut self, b: &mut Builder, address: Address, piece: Piece, word: Value) {
        let (access, [resource, base]) = self.operands(b, address, piece.offset, piece.bytes);
        self.effect(b, Intrinsic::Store(access), &[resource, base, word]);
    }

    fn atomic(&mut self, b: &mut Builder, value: Value, address: Address, op: AtomicOp, data: &[Value]) -> Value {
        let shape = b.shape(value);
        if shape.bits < 32 {
            return self.unsupported(b, value, "atomics on fewer than 32 bits");
        }
        if shape.bits == 64 && address.space == Space::Shared {
            return self.unsupported(b, value, "64-bit atomics in shared memory");
        }
        let (access, place) = self.operands(b, address, address.place.offset, u32::from(shape.bits / 8));
        let (operation, data) = atomic_operands(b, op, data);
        let words = Shape::new(32, shape.bits / 32);
        let old =
            self.emit(b, Op::target_atomic, Intrinsic::Atomic(access, operation), words, &[&place, &data[..]].concat());
        let old = b.channels(old);
        from_words(b, shape, &old)
    }

    /// The length of the unsized array at `deref`, from the size of its buffer.
    fn array_length(&mut self, b: &mut Builder, address: Address, deref: Value) -> Option<Value> {
        if address.space == Space::Global {
            self.refuse(b, "the length of an array behind a buffer reference");
        }
        let info = self.resource_info(b, address.resource, None);
        let size = b.channel(info, 0);
        array_length(b, deref, address.place.offset, size)
    }

    /// What an intrinsic needs to reach the bytes at a constant offset.
    fn operands(&mut self, b: &mut Builder, address: Address, offset: u32, bytes: u32) -> (Access, [Value; 2]) {
        let access = Access { space: address.space, offset, bytes: bytes as u8 };
        if address.space != Space::Scratch {
            return (access, [address.resource, address.base]);
        }
        // The lanes' copies of each dword lie side by side, so that a message touches few cache lines.
        let own = expr!(b, (iadd {address.base} offset));
        let lanes = self.word(b, Intrinsic::LaneCount, &[]);
        let lane = self.word(b, Intrinsic::Lane, &[]);
        let start = match bytes {
            4 => b.imul(own, lanes),
            _ => expr!(b, (iadd (imul (iand own {!3}) lanes) (iand own 3))),
        };
        let interleaved = expr!(b, (iadd start (ishl lane 2)));
        (Access { offset: 0, ..access }, [address.resource, interleaved])
    }

    /// `value` is the instruction that accesses `deref`.
    fn address(&mut self, b: &mut Builder, value: Value, deref: Value) -> Address {
        let Deref { ty, mode, .. } = b.shader.pointee(deref);
        let MemoryPlace { block, mut place, qualifiers, component_stride, .. } = b.shader.memory_place(deref);
        let id = b.shader.root_variable(deref).unwrap_or_default();
        let is_counter = b.shader.types[ty] == Type::AtomicCounter;
        let is_in_task_entry = mode == Mode::TaskPayload && b.shader.stage == Stage::Mesh;
        let (space, resource) = match mode {
            _ if is_in_task_entry => (Space::Uniform, b.word(0)),
            Mode::Ubo => (Space::Uniform, self.surface_of(b, block)),
            Mode::Ssbo => (Space::Storage, self.surface_of(b, block)),
            Mode::PushConstant => (Space::PushConstants, self.surface_of(b, block)),
            Mode::Uniform => {
                let Decorations { offset, binding, state_slot, .. } = b.shader.variables[id].decorations;
                let (space, surface) = match state_slot {
                    Some(_) => (Space::Uniform, Surface::DriverState),
                    None if is_counter => (Space::Storage, Surface::Counters(binding.unwrap_or(0))),
                    None => (Space::Uniform, Surface::LooseUniforms),
                };
                place.offset += state_slot.map(StateSlot::offset).or(offset).unwrap_or(0);
                (space, self.driver_surface(b, surface))
            }
            Mode::Global => (Space::Global, b.function().args(block)[0]),
            _ => {
                place.offset = place.offset.saturating_add(self.start_of(b, id));
                match mode {
                    Mode::Constant => (Space::Storage, self.driver_surface(b, Surface::ConstantData)),
                    Mode::Shared | Mode::TaskPayload => (Space::Shared, b.word(0)),
                    _ => (Space::Scratch, b.word(0)),
                }
            }
        };

        let mut address = Address {
            space,
            resource,
            base: sum_of_steps(b, &place.steps).unwrap_or_else(|| b.word(0)),
            place: VectorPlace::new(&place, component_stride),
            is_constant: self.memory.visibility(b.shader, value, qualifiers).is_constant,
            is_in_task_entry,
        };
        if space == Space::Global {
            let start = expr!(b, (iadd resource (u2u {address.base} 64)));
            address.base = b.unpack_64_2x32_split_x(start);
            address.resource = b.unpack_64_2x32_split_y(start);
            address.place.alignment = 1;
        } else if let (Op::iadd, &[rest, last]) = (b.function()[address.base].op, b.function().args(address.base))
            && let Some(constant) = b.function().scalar_constant(last)
        {
            // Accesses of `a[i]` and `a[i + 1]` then have one base, and can be merged.
            address.base = rest;
            address.place.offset = address.place.offset.wrapping_add(constant as u32);
        }
        address
    }

    /// Finds room for a variable when it is first met.
    pub(super) fn start_of(&mut self, b: &mut Builder, id: VarId) -> u32 {
        let lowered = &mut self.lowered;
        let (used, limit, what) = match b.shader.variables[id].mode {
            Mode::Constant => return self.memory.start_of_table(b.shader, id, &mut lowered.interface.constant_data),
            Mode::Shared | Mode::TaskPayload => {
                (&mut lowered.interface.shared_bytes, MAX_SHARED_BYTES, "more than 64 KiB of shared memory")
            }
            _ => (&mut lowered.private_bytes, MAX_PRIVATE_BYTES, "more than 32 KiB of indexed locals"),
        };
        let start = self.memory.start_in(b.shader, id, Pool { used, limit, alignment: 4 });
        *used = used.next_multiple_of(4);
        if start.is_none() {
            self.refuse(b, what);
        }
        start.unwrap_or(0)
    }
}

/// The hardware's operation, and the words of its operands. Adding one needs none.
pub(super) fn atomic_operands(b: &mut Builder, op: AtomicOp, data: &[Value]) -> (message::Atomic, Words) {
    use message::Atomic::*;
    let constant = b.function().scalar_constant(data[0]).map(|bits| sign_extend(bits, b.shape(data[0]).bits));
    let operation = match op {
        AtomicOp::Iadd if constant == Some(1) => Increment,
        AtomicOp::Iadd if constant == Some(-1) => Decrement,
        AtomicOp::Iadd => Add,
        AtomicOp::Imin => SignedMin,
        AtomicOp::Umin => UnsignedMin,
        AtomicOp::Imax => SignedMax,
        AtomicOp::Umax => UnsignedMax,
        AtomicOp::Iand => And,
        AtomicOp::Ior => Or,
        AtomicOp::Ixor => Xor,
        AtomicOp::Xchg => Exchange,
        AtomicOp::Cmpxchg => CompareExchange,
        AtomicOp::Fadd => FloatAdd,
        AtomicOp::Fmin => FloatMin,
        AtomicOp::Fmax => FloatMax,
    };
    let words = data[..operation.operand_count()].iter().flat_map(|&value| to_words(b, value)).collect();
    (operation, words)
}
