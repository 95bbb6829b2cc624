//! Loads, stores and atomics, of memory and of attributes.
//!
//! An access must be aligned to its size. Each region is planned before it is selected: neighbouring words become one access
//! where their alignment is known to allow it.

use ir::{Barrier, Flags as Liberties, Op, OriginId, RegionId, Scope, SideTable, Stage, Storage, Value};
use machine::merge::{self, MergedStore, Span};
use nvidia_isa::{Area, File, Flags, Instruction, Opcode, Operation, Order, Source, Stride, Type, WARP_SIZE};
use smallvec::SmallVec;

use super::{Selector, constant_word};
use crate::abi::{ConstantPlace, attribute, stage_buffer};
use crate::intrinsic::{Access, Addressing, Intrinsic, Part, Space};
use crate::mir::{Role, instruction, number};

/// The constant of an address is signed, and less than this.
const OFFSET_LIMIT: i32 = 1 << 23;
const CONSTANT_OFFSET_LIMIT: u32 = 1 << 15;
const WIDEST_BYTES: u32 = 16;

/// Words that one instruction can reach agree in all of this.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Memory {
    space: Space,
    resource: [Value; 2],
    computed: Option<Value>,
    is_coherent: bool,
    /// A power of two that divides all of the address but its constant offset.
    alignment: u32,
}

type Place = Span<Memory>;
type PlannedWord = merge::Access<Memory>;

#[derive(Default)]
pub struct LoadPlan {
    /// For each word of a merged load: that load's index. The first word to be reached emits it for all.
    members: SideTable<Value, Option<u32>>,
    merged: Vec<MergedLoad>,
    pub merged_origins: Vec<(OriginId, OriginId)>,
}

#[derive(Default)]
struct MergedLoad {
    offset: u32,
    dwords: u32,
    /// Each value, and which word of the result it is.
    parts: SmallVec<[(Value, u32); 4]>,
}

impl LoadPlan {
    /// Takes as many of the first words as one load can, and tells how many.
    fn take(&mut self, words: &[PlannedWord]) -> usize {
        let Span { memory, offset, .. } = words[0].span;
        for dwords in [4, 3, 2] {
            let start = offset & !(4 * u32::next_power_of_two(dwords) - 1);
            let count = words.iter().take_while(|word| word.span.offset - start < 4 * dwords).count();
            let parts: SmallVec<[(Value, u32); 4]> =
                words[..count].iter().map(|word| (word.value, (word.span.offset - start) / 4)).collect();
            let wanted = parts.iter().fold(0u32, |mask, &(_, index)| mask | 1u32 << index);
            if is_possible(memory, start, dwords) && is_worthwhile(memory.space, dwords, wanted) {
                for &(value, _) in &parts {
                    self.members[value] = Some(self.merged.len() as u32);
                }
                self.merged.push(MergedLoad { offset: start, dwords, parts });
                return count;
            }
        }
        1
    }
}

fn is_possible(memory: Memory, offset: u32, dwords: u32) -> bool {
    let has_width = match memory.space {
        Space::Attribute { addressing, .. } => addressing != Addressing::Physical,
        Space::Constant { .. } => dwords == 2,
        Space::StageBuffer(_) => false,
        _ => dwords != 3,
    };
    has_width && (memory.alignment | offset).is_multiple_of(4 * dwords.next_power_of_two())
}

/// `wanted` has a bit for each word that is needed.
fn is_worthwhile(space: Space, dwords: u32, wanted: u32) -> bool {
    let is_mostly_wanted = 2 * wanted.count_ones() > dwords;
    match space {
        Space::Attribute { .. } => wanted.count_ones() == dwords,
        // Nothing guards the end of a buffer.
        Space::Buffer | Space::Pointer => is_mostly_wanted && wanted >> (dwords - 1) != 0,
        _ => is_mostly_wanted,
    }
}

fn count_mergeable_stores(words: &[PlannedWord]) -> usize {
    let Span { memory, offset, .. } = words[0].span;
    (2..=words.len().min(4)).rev().find(|&dwords| is_possible(memory, offset, dwords as u32)).unwrap_or(1)
}

fn data_type(bytes: u32) -> Type {
    match bytes {
        1 => Type::U8,
        2 => Type::U16,
        4 => Type::U32,
        8 => Type::U64,
        12 => Type::B96,
        _ => Type::B128,
    }
}

/// The opcodes that load and that store.
fn opcodes(space: Space) -> [Opcode; 2] {
    match space {
        Space::Constant { .. } => [Opcode::Ldc; 2],
        Space::Buffer | Space::Pointer => [Opcode::Ldg, Opcode::Stg],
        Space::Shared => [Opcode::Lds, Opcode::Sts],
        Space::Local => [Opcode::Ldl, Opcode::Stl],
        Space::Attribute { .. } => [Opcode::Ald, Opcode::Ast],
        Space::StageBuffer(_) => [Opcode::Isberd, Opcode::Isbewr],
    }
}

impl Selector<'_> {
    pub fn plan_accesses(&mut self, region: RegionId) {
        let whole_word = |this: &Self, value: Value, access: Access| {
            Some(this.place(value, access)).filter(|place| access.bytes == 4 && place.offset.is_multiple_of(4))
        };
        let mut loads = std::mem::take(&mut self.loads);
        let loaded = |value: Value| match self.intrinsics.of(self.function, value)? {
            Intrinsic::Load(access) => whole_word(self, value, access),
            _ => None,
        };
        merge::group_loads(self.function, region, loaded, |words| loads.take(words));
        self.loads = loads;

        let mut stores = std::mem::take(&mut self.stores);
        let stored = |value: Value| match self.intrinsics.of(self.function, value)? {
            Intrinsic::Store(access) => whole_word(self, value, access),
            _ => None,
        };
        stores.add(self.function, region, stored, count_mergeable_stores);
        self.stores = stores;
    }

    /// Splits the offset of an access into a computed part and as large a constant as is safe.
    fn place(&self, value: Value, access: Access) -> Place {
        let args = self.args(value);
        let mut computed = Some(args[2]);
        let mut offset = access.offset;
        while let Some(sum) = computed {
            if let Some(constant) = self.constant_of(sum) {
                computed = None;
                offset = offset.wrapping_add(constant);
            } else if let (Op::iadd, &[rest, last]) = (self.op(sum), self.args(sum))
                && let Some(constant) =
                    self.constant_of(last).filter(|&constant| self.can_fold(access.space, rest, constant))
            {
                computed = Some(rest);
                offset = offset.wrapping_add(constant);
            } else {
                break;
            }
        }
        let zeros = computed.map_or(32, |part| self.facts[part].bounds.trailing_zeros);
        let alignment = if access.space == Space::Pointer { 4 } else { 1 << zeros.min(WIDEST_BYTES.ilog2() as u8) };
        let memory = Memory {
            space: access.space,
            resource: [args[0], args[1]],
            computed,
            is_coherent: access.is_coherent,
            alignment,
        };
        Span { memory, offset, dwords: 1 }
    }

    /// Whether the address unit gives the same as a sum of words would. For global memory it adds at 64 bits, so
    /// `a[i + 1]` with an `i` of -1 would be far from `a[0]`.
    fn can_fold(&self, space: Space, rest: Value, constant: u32) -> bool {
        let bounds = self.facts[rest].bounds;
        let cannot_wrap =
            bounds.max.checked_add(constant).is_some() || constant.unbounded_shr(bounds.trailing_zeros.into()) == 0;
        match space {
            Space::Shared | Space::Local => true,
            Space::Buffer => cannot_wrap || (-OFFSET_LIMIT..0).contains(&(constant as i32)),
            Space::Pointer | Space::Constant { .. } | Space::StageBuffer(_) => cannot_wrap,
            Space::Attribute { .. } => false,
        }
    }

    /// An instruction with the sources and the modifiers that say where it goes. Every one but a compare-and-swap takes a
    /// uniform register.
    fn addressed(&mut self, opcode: Opcode, Span { memory, offset, .. }: Place, takes_uniform: bool) -> Instruction {
        let mut computed = memory.computed.map_or(Source::ZERO, |part| self.get(part));
        let mut offset = offset;
        let is_in_reach = match memory.space {
            Space::Constant { .. } => offset < CONSTANT_OFFSET_LIMIT,
            Space::Attribute { .. } => true,
            Space::StageBuffer(_) => offset < stage_buffer::MAX_BYTES,
            _ => (-OFFSET_LIMIT..OFFSET_LIMIT).contains(&(offset as i32)),
        };
        if !is_in_reach {
            computed = self.alu(Opcode::Iadd3, &[computed, number(std::mem::take(&mut offset))]);
        }

        match memory.space {
            Space::Constant { bank } => {
                instruction(opcode, &[Source::constant(bank, offset as u16), self.in_register(computed)])
            }
            Space::Buffer | Space::Pointer => {
                let [register, uniform] = self.global_address(memory.resource, computed, takes_uniform);
                let order = if memory.is_coherent { Order::Device } else { Order::Weak };
                instruction(opcode, &[register, uniform, number(offset)]).with(order)
            }
            Space::Shared
                if is_in_reach && let Some((index, stride)) = memory.computed.and_then(|part| self.strided(part)) =>
            {
                instruction(opcode, &[self.get(index), Source::ZERO, number(offset)]).with(stride)
            }
            Space::Shared | Space::Local => match computed.register() {
                Some(register) if register.file == File::Uniform && takes_uniform => {
                    instruction(opcode, &[Source::ZERO, computed, number(offset)])
                }
                _ => instruction(opcode, &[self.in_register(computed), Source::ZERO, number(offset)]),
            },
            Space::StageBuffer(part) => {
                let mut flags = Flags::empty();
                flags.set(Flags::OUTPUT, part != Part::Inputs && opcode == Opcode::Isberd);
                flags.set(Flags::SKEW, part == Part::SkewedOutputs);
                let area = if part == Part::Map { Area::Map } else { Area::Attributes };
                instruction(opcode, &[self.in_register(computed), Source::ZERO, number(offset)]).with(area).with(flags)
            }
            Space::Attribute { addressing, is_output } => {
                let mut flags = match addressing {
                    Addressing::Vertex => Flags::empty(),
                    Addressing::Patch => Flags::PATCH,
                    Addressing::Physical => Flags::PHYSICAL,
                };
                flags.set(Flags::OUTPUT, is_output && opcode == Opcode::Ald);
                let sources =
                    [self.in_register(computed), self.register_of(memory.resource[0]), number(offset % attribute::END)];
                instruction(opcode, &sources).with(flags)
            }
        }
    }

    /// Shared memory's address unit can scale an index.
    fn strided(&self, offset: Value) -> Option<(Value, Stride)> {
        let (Op::ishl, &[index, count]) = (self.op(offset), self.args(offset)) else { return None };
        let stride = match self.constant_of(count)? {
            2 => Stride::X4,
            3 => Stride::X8,
            4 => Stride::X16,
            _ => return None,
        };
        self.is_in(index, File::General).then_some((index, stride))
    }

    /// An offset in a register beside a uniform base, or else the whole address in a pair of registers.
    fn global_address(&mut self, base: [Value; 2], offset: Source, takes_uniform: bool) -> [Source; 2] {
        let halves = base.map(|half| self.get(half));
        if takes_uniform && let Some(uniform) = self.uniform_address(halves) {
            return [self.in_register(offset), uniform];
        }
        if offset == Source::ZERO {
            return [self.gather_values(&base), Source::ZERO];
        }
        let sum = self.long_sum(halves, [offset, Source::ZERO]);
        [self.gather(&sum.map(Some)), Source::ZERO]
    }

    pub fn load(&mut self, value: Value, access: Access) {
        let place = self.place(value, access);
        if let (Space::Constant { bank }, None, 4) = (access.space, place.memory.computed, access.bytes) {
            return self.define(value, constant_word(ConstantPlace { bank, offset: place.offset }));
        }
        let Some(index) = self.loads.members[value] else {
            let word = self.load_bytes(value, place, access.bytes.into());
            return self.define(value, word);
        };
        let MergedLoad { offset, dwords, parts } = std::mem::take(&mut self.loads.merged[index as usize]);
        if parts.is_empty() {
            return;
        }
        let first = self.load_bytes(value, Span { offset, ..place }, 4 * dwords).register().expect("a register");
        for (part, index) in parts {
            self.define(part, first.plus(index).into());
            if self.function[part].origin != self.origin {
                self.loads.merged_origins.push((self.origin, self.function[part].origin));
            }
        }
    }

    fn load_bytes(&mut self, value: Value, place: Place, bytes: u32) -> Source {
        let [opcode, _] = opcodes(place.memory.space);
        let mut load = self.addressed(opcode, place, true).with(data_type(bytes));
        let role = self.role_of_load(value);
        if role == Role::Pure && opcode == Opcode::Ldg {
            load = load.with(Order::Constant);
        }
        self.produce(load, role)
    }

    pub fn role_of_load(&self, value: Value) -> Role {
        match self.function[value] {
            ir::Inst { op: Op::target_value, .. } => Role::Pure,
            ir::Inst { flags, .. } if flags.contains(Liberties::ATOMIC) => Role::Writes,
            _ => Role::Reads,
        }
    }

    pub fn store(&mut self, value: Value, access: Access) {
        let mut place = self.place(value, access);
        let data: SmallVec<[Value; 4]> = match self.stores.take(value) {
            None => self.args(value)[3..].into(),
            Some(MergedStore::Deferred) => return,
            Some(MergedStore::Last { offset, stores }) => {
                place.offset = offset;
                stores.iter().map(|&store| self.args(store)[3]).collect()
            }
        };
        let [_, opcode] = opcodes(access.space);
        let mut store =
            self.addressed(opcode, place, true).with(data_type(u32::from(access.bytes) * data.len() as u32));
        store.sources[3] = self.data(&data);
        self.push(store, Role::Writes);
    }

    fn data(&mut self, words: &[Value]) -> Source {
        match *words {
            [only] => self.register_of(only),
            _ => self.gather_values(words),
        }
    }

    pub fn atomic(&mut self, value: Value, access: Access, operation: Operation, ty: Type) {
        let is_exchange = matches!(operation, Operation::Exchange | Operation::CompareSwap);
        let opcode = match access.space {
            Space::Shared => Opcode::Atoms,
            _ if self.facts[value].uses == 0 && !is_exchange => Opcode::Red,
            _ => Opcode::Atomg,
        };
        let mut atomic = self
            .addressed(opcode, self.place(value, access), operation != Operation::CompareSwap)
            .with(operation)
            .with(ty);
        if access.space.is_global() {
            atomic = atomic.with(Order::Device);
        }
        for (words, index) in self.args(value)[3..].chunks(ty.words() as usize).zip(3..) {
            atomic.sources[index] = self.data(words);
        }
        if opcode == Opcode::Red {
            self.push(atomic, Role::Writes);
        } else {
            let old = self.produce(atomic, Role::Writes);
            self.define_run(value, old);
        }
    }

    /// The threads of a warp are together here, and their accesses are made in order. So each part is needed only where
    /// other warps are involved. A patch, a task and a mesh are each within one warp.
    pub fn barrier(&mut self, Barrier { execution, memory, storage }: Barrier) {
        let threads: u32 = self.shader.info.local_size().iter().product();
        let has_other_warps = self.shader.stage == Stage::Compute && threads > WARP_SIZE as u32;
        let waits = has_other_warps && execution > Some(Scope::Subgroup);
        let reaches_device =
            memory > Some(Scope::Workgroup) && storage.intersects(!(Storage::SHARED | Storage::OUTPUT));
        let reaches_workgroup = has_other_warps && memory > Some(Scope::Subgroup) && !storage.is_empty();

        if reaches_device {
            self.push(Instruction::new(Opcode::Membar).with(Order::Device), Role::Writes);
        } else if reaches_workgroup && !waits {
            // `BAR` orders the workgroup's accesses by itself.
            self.push(Instruction::new(Opcode::Membar).with(Order::Workgroup), Role::Writes);
        }
        if waits {
            self.push(Instruction::new(Opcode::Bar).with(Flags::DEFER_BLOCKING), Role::Writes);
        }
        if reaches_device {
            self.push(Instruction::new(Opcode::Cctl), Role::Writes);
        }
    }
}
