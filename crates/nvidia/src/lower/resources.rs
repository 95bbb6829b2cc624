//! Fills the constant banks, as resources are met.
//!
//! Bank 0 has the root table and bank 1 the descriptors. Each further bank is a uniform buffer. When those run out, or
//! where a buffer is picked by a computed index, it is read as global memory, through a descriptor. An array
//! that is large or has no size has its descriptors in such a buffer.

use ir::*;
use machine::lower::memory::{is_unsized, member_count};
use middle::lower::offsets::sum_of_steps;
use nvidia_isa::Generation;
use rustc_hash::FxHashMap;

use super::Context;
use crate::abi::{BANK_BYTES, BoundBuffer, ConstantPlace, Descriptor, DescriptorKind, IMAGE_BITS, Resource, root};
use crate::intrinsic::{Access, Intrinsic, Space};

/// A variable with more members than this has its descriptors in global memory.
const MAX_BOUND_MEMBERS: u32 = 256;
const DESCRIPTOR_BANK: u8 = 1;
const COMPUTE_BANKS: u8 = 8;
const GRAPHICS_BANKS: u8 = 16;
/// Where CUDA puts a kernel's parameters in bank 0, which is the only one that its caller can fill.
const KERNEL_PARAMETERS: u32 = 0x210;

pub(super) struct Resources {
    pub root: ConstantPlace,
    next_descriptor: ConstantPlace,
    free_banks: std::ops::Range<u8>,
    /// The descriptor of each resource, or of the first member of a variable.
    descriptors: FxHashMap<Resource, ConstantPlace>,
}

impl Resources {
    pub fn new(generation: Generation, stage: Stage) -> Self {
        let descriptors = FxHashMap::default();
        if generation == Generation::Sm90 {
            let root = ConstantPlace { bank: 0, offset: KERNEL_PARAMETERS };
            let next_descriptor = ConstantPlace { offset: KERNEL_PARAMETERS + root::BYTES, ..root };
            return Self { root, next_descriptor, free_banks: 0..0, descriptors };
        }
        let banks = if stage == Stage::Compute { COMPUTE_BANKS } else { GRAPHICS_BANKS };
        Self {
            root: ConstantPlace::default(),
            next_descriptor: ConstantPlace { bank: DESCRIPTOR_BANK, offset: 0 },
            free_banks: DESCRIPTOR_BANK + 1..banks,
            descriptors,
        }
    }
}

/// Some words in a table of the driver's.
#[derive(Clone, Copy)]
pub(super) struct Entry {
    table: Table,
    offset: u32,
    /// In bytes, where an index is not constant.
    computed: Option<Value>,
}

#[derive(Clone, Copy)]
enum Table {
    Bank(u8),
    /// With the halves of its address.
    Global([Value; 2]),
}

impl Entry {
    fn at(ConstantPlace { bank, offset }: ConstantPlace) -> Self {
        Self { table: Table::Bank(bank), offset, computed: None }
    }

    /// Where it is, if an operand can name that.
    pub fn constant_place(self) -> Option<ConstantPlace> {
        match self {
            Self { table: Table::Bank(bank), offset, computed: None } => Some(ConstantPlace { bank, offset }),
            _ => None,
        }
    }
}

impl Context {
    /// The word at an offset in an entry.
    pub(super) fn read_entry(&mut self, b: &mut Builder, entry: Entry, offset: u32) -> Value {
        let entry = Entry { offset: entry.offset.wrapping_add(offset), ..entry };
        if let Some(place) = entry.constant_place() {
            return self.word(b, Intrinsic::Constant(place), &[]);
        }
        let zero = b.word(0);
        let (space, [low, high]) = match entry.table {
            Table::Bank(bank) => (Space::Constant { bank }, [zero; 2]),
            Table::Global(address) => (Space::Buffer, address),
        };
        let access = Access::word(space, entry.offset);
        self.word(b, Intrinsic::Load(access), &[low, high, entry.computed.unwrap_or(zero)])
    }

    pub(super) fn root_word(&mut self, b: &mut Builder, offset: u32) -> Value {
        self.read_entry(b, Entry::at(self.resources.root), offset)
    }

    /// The bank that a buffer is bound to, unless there is none left.
    pub(super) fn bank_of(&mut self, resource: Resource) -> Option<u8> {
        let bound = &mut self.interface.bound_buffers;
        if let Some(known) = bound.iter().find(|known| known.resource == resource) {
            return Some(known.bank);
        }
        let bank = self.resources.free_banks.next()?;
        bound.push(BoundBuffer { bank, resource });
        Some(bank)
    }

    /// The descriptor of a buffer that the driver makes.
    pub(super) fn driver_descriptor(&mut self, b: &Builder, resource: Resource) -> Entry {
        Entry::at(self.descriptors(b, DescriptorKind::Buffer, 1, |_| resource))
    }

    /// The handle of an image that the driver makes.
    pub(super) fn driver_handle(&mut self, b: &Builder, resource: Resource) -> ConstantPlace {
        self.descriptors(b, DescriptorKind::Handle, 1, |_| resource)
    }

    /// The descriptor of the block, image or sampler at `deref`.
    pub(super) fn descriptor_of(&mut self, b: &mut Builder, deref: Value, kind: DescriptorKind) -> Entry {
        let variable = b.shader.root_variable(deref).expect("a resource");
        let ty = b.shader.variables[variable].ty;
        let count = member_count(&b.shader.types, ty);
        let first = if is_unsized(&b.shader.types, ty) || count > MAX_BOUND_MEMBERS {
            let buffer = self.driver_descriptor(b, Resource::Descriptors { variable, kind });
            let address = [0, 4].map(|offset| self.read_entry(b, buffer, offset));
            Entry { table: Table::Global(address), offset: 0, computed: None }
        } else {
            Entry::at(self.descriptors(b, kind, count, |index| Resource::Member { variable, index }))
        };
        let member = b.shader.place(deref, member_count);
        let offset = first.offset.wrapping_add(member.offset.wrapping_mul(kind.bytes()));
        let computed = sum_of_steps(b, &member.steps).map(|index| expr!(b, (imul index {kind.bytes()})));
        Entry { offset, computed, ..first }
    }

    /// Finds room for a row of descriptors when it is first met, and gives the place of the first.
    fn descriptors(
        &mut self,
        b: &Builder,
        kind: DescriptorKind,
        count: u32,
        resource: impl Fn(u32) -> Resource,
    ) -> ConstantPlace {
        if let Some(&known) = self.resources.descriptors.get(&resource(0)) {
            return known;
        }
        let next = self.resources.next_descriptor;
        let first = ConstantPlace { offset: next.offset.next_multiple_of(kind.bytes()), ..next };
        let end = first.offset.saturating_add(count.saturating_mul(kind.bytes()));
        if end > BANK_BYTES {
            self.refuse(b, "more than 64 KiB of descriptors");
            return first;
        }
        for index in 0..count {
            let place = ConstantPlace { offset: first.offset + index * kind.bytes(), ..first };
            self.interface.descriptors.push(Descriptor { place, kind, resource: resource(index) });
        }
        self.resources.next_descriptor.offset = end;
        self.resources.descriptors.insert(resource(0), first);
        first
    }

    /// The handle of the image or the sampler at `deref`. Threads may differ in it.
    pub(super) fn handle_of(&mut self, b: &mut Builder, deref: Value) -> Value {
        if b.function()[deref].op == Op::deref_cast {
            return b.unpack_64_2x32_split_x(b.function().args(deref)[0]);
        }
        let entry = self.descriptor_of(b, deref, DescriptorKind::Handle);
        self.read_entry(b, entry, 0)
    }

    /// One handle for an image and a separate sampler.
    pub(super) fn combined_handle(&mut self, b: &mut Builder, image: Value, sampler: Value) -> Value {
        let image = self.handle_of(b, image);
        let sampler = self.handle_of(b, sampler);
        // In this form it is one `LOP3`.
        expr!(b, (ixor sampler (iand (ixor sampler image) IMAGE_BITS)))
    }
}
