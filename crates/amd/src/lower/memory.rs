//! Loads, stores and atomics through derefs become accesses at byte offsets; barriers become waits.
//!
//! Loads are made a word at a time, so that unused and repeated words drop out. Selection merges the rest again.

use ir::*;

use super::{Context, Words, from_words, sum_of_steps, to_words, word_count};
use crate::abi::{self, Argument, BUFFER_DESCRIPTOR_BYTES, Interface, Resource};
use crate::intrinsic::{Access, Intrinsic, Space};
use crate::isa::{self, Opcode, Waitcnt};

const MAX_LDS_BYTES: u32 = 1 << 16;
const MAX_SCRATCH_BYTES: u32 = 1 << 18;

/// The last word of a descriptor of plain bytes: identity swizzle, 32-bit floats, and a range check in bytes.
const RAW_BUFFER: u64 = 0x3001_6fac;

pub(super) struct Layouts {
    /// Where each shared variable, local and table begins in its memory.
    starts: SideTable<VarId, Option<u32>>,
    /// The offsets of the push constants that have an SGPR.
    inline_push_constants: Vec<u32>,
    max_inline_push_constants: usize,
    writes_buffers: bool,
}

impl Layouts {
    pub fn new(shader: &Shader, interface: &Interface) -> Self {
        let function = &shader.function;
        let sets = interface.bindings.chunk_by(|a, b| a.set == b.set).count();
        let others = if shader.stage == Stage::Compute { 4 } else { 7 };
        let writes = |value: Value| {
            matches!(
                function[value].op,
                Op::store_deref | Op::deref_atomic | Op::image_deref_store | Op::image_deref_atomic
            ) && !matches!(shader.pointee(function.args(value)[0]).mode, Mode::Temp | Mode::Out | Mode::Shared)
        };
        Self {
            starts: SideTable::default(),
            inline_push_constants: Vec::new(),
            max_inline_push_constants: abi::user_sgprs(shader.stage).saturating_sub(sets + others),
            writes_buffers: function.any(writes),
        }
    }
}

struct Address {
    access: Access,
    resource: Value,
    dynamic: Value,
    /// The distance between the components of a vector: more than their size in a row-major matrix.
    component_stride: u32,
    is_constant: bool,
    is_word_aligned: bool,
}

impl Context<'_> {
    pub(super) fn memory_access(&mut self, b: &mut Builder, value: Value) -> Option<Value> {
        let Inst { op, shape, imm, .. } = b.function()[value];
        let args = b.function().copy_args(value);
        if op == Op::store_deref && b.function()[args[1]].op == Op::undef {
            return None;
        }
        let mut address = self.address(b, value, args[0]);
        // Aligned 16-bit components go two to a word.
        let Shape { bits, components } = if op == Op::store_deref { b.shape(args[1]) } else { shape };
        let is_paired = (bits, components % 2, address.component_stride) == (16, 0, 2)
            && address.is_word_aligned
            && (op == Op::load_deref || imm == Imm::Index((1 << components) - 1));
        let shape = if is_paired { Shape::new(32, components / 2) } else { shape };
        if is_paired {
            address.access.bytes = 4;
            address.component_stride = 4;
        }
        match (op, imm) {
            (Op::load_deref, _) => {
                b.flags |= load_flags(b.shader, value);
                let is_pushed = b.shader.pointee(args[0]).mode == Mode::PushConstant;
                let words = word_offsets(&address, shape).map(|offset| self.load_word(b, &address, offset, is_pushed));
                let words: Words = words.collect();
                if !is_paired {
                    return Some(from_words(b, shape, &words));
                }
                let halves = |word| [b.unpack_32_2x16_split_x(word), b.unpack_32_2x16_split_y(word)];
                let halves: Words = words.into_iter().flat_map(halves).collect();
                Some(b.vec(&halves))
            }
            (_, Imm::Index(_)) if is_paired => {
                let halves = b.channels(args[1]);
                let words: Words = halves.chunks(2).map(|pair| b.pack_32_2x16_split(pair[0], pair[1])).collect();
                let words = b.vec(&words);
                self.store(b, &address, words, shape.full_mask());
                None
            }
            (_, Imm::Index(mask)) => {
                self.store(b, &address, args[1], mask);
                None
            }
            (_, Imm::Atomic(atomic)) => {
                let (operation, data) = atomic_operands(b, atomic.op, &args[1..]);
                let operands = [&[address.resource, address.dynamic], &data[..]].concat();
                Some(self.emit(b, Op::target_atomic, Intrinsic::Atomic(address.access, operation), shape, &operands))
            }
            _ => {
                let (element, _) = b.shader.types.elements(b.shader.pointee(args[0]).ty)?;
                let stride = b.shader.types.array_stride(element, b.shader.memory_place(args[0]).rules);
                let size = expr!(b, (unpack_64_2x32_split_x {b.channel(address.resource, 1)}));
                Some(expr!(b, (udiv (usub_sat size {address.access.offset}) stride)))
            }
        }
    }

    fn load_word(&mut self, b: &mut Builder, address: &Address, offset: u32, is_pushed: bool) -> Value {
        let Layouts { inline_push_constants: inlined, max_inline_push_constants: room, .. } = &mut self.memory;
        if is_pushed && address.access.bytes == 4 && b.function().scalar_constant(address.dynamic) == Some(0) {
            if !inlined.contains(&offset) && inlined.len() < *room {
                inlined.push(offset);
            }
            if inlined.contains(&offset) {
                return self.argument(b, Argument::PushConstant(offset));
            }
        }
        let op = if address.is_constant { Op::target_value } else { Op::target_load };
        self.emit(
            b,
            op,
            Intrinsic::Load(Access { offset, ..address.access }),
            Shape::WORD,
            &[address.resource, address.dynamic],
        )
    }

    fn store(&mut self, b: &mut Builder, address: &Address, value: Value, mask: u32) {
        let shape = b.shape(value);
        let words = to_words(b, value);
        let per_component = words.len() / usize::from(shape.components);
        let placed = word_offsets(address, shape).zip(words).enumerate();
        let placed: Vec<_> =
            placed.filter(|(word, _)| mask >> (word / per_component) & 1 != 0).map(|(_, placed)| placed).collect();
        let adjoin = |a: &(u32, Value), next: &(u32, Value)| address.access.bytes == 4 && a.0 + 4 == next.0;
        for run in placed.chunk_by(adjoin).flat_map(|run| run.chunks(4)) {
            let operands: Words =
                [address.resource, address.dynamic].into_iter().chain(run.iter().map(|&(_, word)| word)).collect();
            self.effect(b, Intrinsic::Store(Access { offset: run[0].0, ..address.access }), &operands);
        }
    }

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
                (Space::Buffer, self.resource_descriptor(b, resource, 0, None, BUFFER_DESCRIPTOR_BYTES))
            }
            Mode::PushConstant => (Space::Global, self.pointer(b, Argument::PushConstants)),
            Mode::Global => (Space::Global, b.function().args(block)[0]),
            _ => {
                place.offset = place.offset.saturating_add(self.start_of(b, value, id));
                match mode {
                    Mode::Constant => (Space::Buffer, self.constant_data_descriptor(b)),
                    Mode::Shared => (Space::Shared, b.word(0)),
                    _ => (Space::Scratch, b.word(0)),
                }
            }
        };
        let coherent = is_counter
            || qualifiers.intersects(ir::Access::COHERENT | ir::Access::VOLATILE)
            || b.function()[value].flags.contains(Flags::ATOMIC);
        // Vulkan lets bindings alias only where the shader says so, which GLSL cannot.
        let is_unaliased =
            b.shader.info.vulkan || qualifiers.contains(ir::Access::RESTRICT) || !self.memory.writes_buffers;
        let is_constant =
            !coherent && (mode.is_read_only() || qualifiers.contains(ir::Access::READONLY) && is_unaliased);
        let bytes = b.shader.types[ty].scalar().map_or(4, |scalar| scalar.bytes().min(4) as u8);
        let dynamic = sum_of_steps(b, &place.steps).unwrap_or_else(|| b.word(0));
        Address {
            access: Access { space, offset: place.offset, bytes, coherent },
            resource,
            dynamic,
            component_stride,
            is_constant,
            is_word_aligned: mode != Mode::Global
                && place.steps.iter().fold(place.offset, |all, step| all | step.stride).is_multiple_of(4),
        }
    }

    /// Finds room for a variable when it is first met.
    fn start_of(&mut self, b: &mut Builder, access: Value, id: VarId) -> u32 {
        if let Some(start) = self.memory.starts[id] {
            return start;
        }
        let &Variable { ty, mode, ref initializer, .. } = &b.shader.variables[id];
        let types = &b.shader.types;
        let extent = types.extent(ty, mode.loose_rules());
        let interface = &mut self.lowered.interface;
        let (used, limit, what) = match mode {
            Mode::Constant => {
                let start = 4 * self.lowered.constant_data.len() as u32;
                let mut bytes = Vec::new();
                write_scalars(types, ty, &mut initializer.iter().copied(), &mut bytes);
                bytes.resize(bytes.len().next_multiple_of(4), 0);
                self.lowered.constant_data.extend(bytes.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)));
                return *self.memory.starts[id].insert(start);
            }
            Mode::Shared => (&mut interface.lds_bytes, MAX_LDS_BYTES, "more than 64 KiB of shared memory"),
            _ => (&mut interface.scratch_bytes, MAX_SCRATCH_BYTES, "more than 256 KiB of indexed locals"),
        };
        let start = used.next_multiple_of(if extent.size >= 16 { 16 } else { extent.align.max(4) });
        *used = start.saturating_add(extent.size).min(limit + 1);
        if *used > limit {
            self.unsupported(b, access, what);
        }
        *self.memory.starts[id].insert(start)
    }

    fn constant_data_descriptor(&mut self, b: &mut Builder) -> Value {
        let address = self.emit(b, Op::target_value, Intrinsic::ConstantData, Shape::scalar(64), &[]);
        let rest = b.constant(64, &[(RAW_BUFFER << 32) + 4 * self.lowered.constant_data.len() as u64]);
        b.vec(&[address, rest])
    }

    pub(super) fn barrier(&mut self, b: &mut Builder, barrier: Barrier) -> Option<Value> {
        let is_one_wave = b.shader.stage == Stage::Compute && self.waves_in_workgroup(b.shader) == 1;
        let reaches_others =
            |scope: Option<Scope>| scope > Some(if is_one_wave { Scope::Workgroup } else { Scope::Subgroup });
        // A patch is within one wave, whose accesses to the ring need only be in order.
        if b.shader.stage == Stage::TessControl && barrier.execution.is_some() {
            self.effect(b, Intrinsic::Control(Opcode::s_waitcnt_vscnt, 0), &[]);
            return None;
        }
        let orders_buffers =
            reaches_others(barrier.memory) && barrier.storage.intersects(!(Storage::SHARED | Storage::OUTPUT));
        let orders_shared = reaches_others(barrier.memory) && !is_one_wave && barrier.storage.contains(Storage::SHARED);
        let wait = Waitcnt { vm: if orders_buffers { 0 } else { Waitcnt::NONE.vm }, lgkm: 0, ..Waitcnt::NONE };
        let steps = [
            (orders_buffers || orders_shared, Opcode::s_waitcnt, wait.pack()),
            (orders_buffers, Opcode::s_waitcnt_vscnt, 0),
            (reaches_others(barrier.execution), Opcode::s_barrier, 0),
            (orders_buffers && barrier.memory > Some(Scope::Workgroup), Opcode::buffer_gl1_inv, 0),
            (orders_buffers, Opcode::buffer_gl0_inv, 0),
        ];
        for (_, opcode, imm) in steps.into_iter().filter(|&(is_needed, ..)| is_needed) {
            self.effect(b, Intrinsic::Control(opcode, imm), &[]);
        }
        None
    }
}

/// What passes must know of a load once its deref, which has the qualifiers, is gone.
pub(super) fn load_flags(shader: &Shader, load: Value) -> Flags {
    let access = shader.load_access(load);
    let mut flags = Flags::empty();
    flags.set(Flags::COHERENT, access.contains(ir::Access::COHERENT));
    flags.set(Flags::ATOMIC, access.contains(ir::Access::VOLATILE));
    flags
}

fn word_offsets(address: &Address, shape: Shape) -> impl Iterator<Item = u32> + use<> {
    let start = address.access.offset;
    let stride = address.component_stride;
    let per_component = u32::from(shape.bits.div_ceil(32));
    (0..word_count(shape)).map(move |word| start + word / per_component * stride + word % per_component * 4)
}

/// Appends an initialiser in the scalar layout.
fn write_scalars(types: &Types, ty: TypeId, scalars: &mut impl Iterator<Item = u64>, bytes: &mut Vec<u8>) {
    let start = bytes.len();
    let rules = Mode::Constant.loose_rules();
    let parts: Vec<_> = match (types.elements(ty), types[ty]) {
        (Some((element, length)), _) => {
            (0..length).map(|index| (index * types.array_stride(element, rules), element)).collect()
        }
        (_, Type::Vector(scalar, _)) => {
            return bytes.extend(&scalars.next().unwrap_or(0).to_le_bytes()[..scalar.bytes() as usize]);
        }
        _ => {
            types.place_fields(ty, rules).zip(types.fields(ty)).map(|((offset, _), field)| (offset, field.ty)).collect()
        }
    };
    for (offset, part) in parts {
        bytes.resize(start + offset as usize, 0);
        write_scalars(types, part, scalars, bytes);
    }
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
    };
    (operation, data.iter().rev().flat_map(|&value| to_words(b, value)).collect())
}
