//! Loads, stores and atomics, as messages to the load/store cache.
//!
//! Words that are neighbours in memory share a message. Where the address is the same in every lane, that is a block
//! load, and the words are scalars. The messages have no constant offset, so each address is an addition.

use intel_isa::generation::MAX_MEMORY_CHANNELS;
use intel_isa::message::{self, AddressSize, Atomic, DataSize, Message, Operation, Shape, Surface};
use intel_isa::{Condition, Opcode, Region, Type};
use ir::{Op, Value};
use machine::merge::{MergedStore, StorePlan};
use rustc_hash::FxHashMap;
use smallvec::smallvec;

use super::Selector;
use super::analysis::UniformRead;
use super::control::Scope;
use super::emit::Word;
use super::merge::{LoadGroup, LoadedWord, MAX_BLOCK, MAX_VECTOR};
use super::message::{Item, Items, Request, Run};
use crate::intrinsic::{Access, Intrinsic, Space};
use crate::mir::{self, Effect, Operand};

/// For how many instructions an address is kept, in case another access has the same.
const ADDRESS_LIFETIME: usize = 48;

/// The least size of a block that has room for so many dwords.
pub fn block_size(dwords: u32) -> u8 {
    (if dwords <= 4 { dwords } else { dwords.next_power_of_two() }) as u8
}

#[derive(Default)]
pub struct Memory {
    /// By base and offset.
    addresses: FxHashMap<(Value, u32), KnownAddress>,
    pub load_groups: Vec<LoadGroup>,
    pub stores: StorePlan,
}

#[derive(Clone, Copy)]
struct KnownAddress {
    sum: Operand,
    scope: Scope,
    last_use: usize,
}

/// What an access reaches.
#[derive(Clone, Copy, PartialEq)]
struct Target {
    access: Access,
    resource: Value,
    base: Value,
}

impl Target {
    fn at(self, offset: u32) -> Self {
        Self { access: Access { offset, ..self.access }, ..self }
    }
}

impl Selector<'_> {
    fn target(&self, value: Value, access: Access) -> Target {
        Target { access, resource: self.args(value)[0], base: self.args(value)[1] }
    }

    fn memory_lanes(&self) -> u8 {
        self.code.lanes.min(MAX_MEMORY_CHANNELS)
    }

    pub(super) fn load(&mut self, value: Value, access: Access) {
        if self.first_words[value].is_some() {
            return;
        }
        if let Some(pushed) = UniformRead::of(self.function, value, access).and_then(|read| self.pushed(read)) {
            return self.define(value, pushed);
        }
        let target = self.target(value, access);
        let is_uniform =
            self.is_uniform(target.base) && (access.space != Space::Global || self.is_uniform(target.resource));
        let is_block = is_uniform && access.bytes == 4 && access.space != Space::Scratch;
        // A block's size is rounded up, which only a surface's bounds make harmless.
        let has_bounds = !matches!(access.space, Space::Global | Space::Shared);
        let members = self.neighbours(value, access, if is_block && has_bounds { MAX_BLOCK } else { MAX_VECTOR });
        let first_offset = members[0].offset;
        let index_of = |offset: u32| (offset.wrapping_sub(first_offset) / 4) as u8;
        let dwords = index_of(members[members.len() - 1].offset) + 1;

        let target = target.at(first_offset);
        let effect = if self.function[value].op == Op::target_value { Effect::None } else { Effect::Reads };
        if is_block {
            let block = self.load_block(target, block_size(dwords.into()), effect);
            for LoadedWord { load, offset } in members {
                self.define(load, block.element(index_of(offset)));
            }
            return;
        }
        let lanes = self.memory_lanes();
        let request = Request { response: self.response(dwords, lanes), ..self.request(target, effect) };
        self.send_access(request, target, Operation::Load, Shape::Vector(dwords));
        for LoadedWord { load, offset } in members {
            let component = self.component(request.response, index_of(offset), lanes);
            self.define(load, component);
        }
    }

    fn load_block(&mut self, target: Target, dwords: u8, effect: Effect) -> Operand {
        let address = self.code.block(2);
        if target.access.space == Space::Global {
            for (half, index) in self.wide_address(target).into_iter().zip(0..) {
                self.copy(address.element(index), half).merges = true;
            }
        } else {
            let sum = self.address(target);
            self.copy(address.element(0), sum);
        }
        let block = self.code.block(dwords);
        let request = Request {
            response: Run::shared(block, dwords.div_ceil(8)),
            computed: self.computed_surface(target),
            ..Request::new(1, Run::shared(address, 1), effect)
        };
        self.send_access(request, target, Operation::Load, Shape::Block(dwords));
        block
    }

    /// A block of memory that never changes, at the 64-bit address that begins a register.
    pub(super) fn load_from_address(&mut self, address: Operand, dwords: u8) -> Operand {
        let block = self.code.block(dwords);
        let response = Run::shared(block, dwords.div_ceil(8));
        let load = message::Access {
            memory: message::Memory::Global,
            operation: Operation::Load,
            surface: Surface::Flat,
            address_size: AddressSize::A64,
            data_size: DataSize::D32,
            shape: Shape::Block(dwords),
            cache_control: 0,
        };
        self.send(Request { response, ..Request::new(1, Run::shared(address, 1), Effect::None) }, |_| {
            Message::Access(load)
        });
        block
    }

    pub(super) fn store(&mut self, value: Value, access: Access) {
        let (offset, stores) = match self.memory.stores.take(value) {
            Some(MergedStore::Deferred) => return,
            Some(MergedStore::Last { offset, stores }) => (offset, stores),
            None => (access.offset, smallvec![value]),
        };
        let target = self.target(value, access).at(offset);
        let words: Items = stores.iter().map(|&store| Item::Dword(self.plain(self.args(store)[2]))).collect();
        let mut request = self.request(target, Effect::Writes);
        request.data = self.gather_beside(request.payload, &words, request.lanes);
        self.send_access(request, target, Operation::Store, Shape::Vector(words.len() as u8));
    }

    pub(super) fn atomic(&mut self, value: Value, access: Access, atomic: Atomic) {
        let target = self.target(value, access);
        let words = &self.args(value)[2..];
        let dwords = access.bytes / 4;
        let operand = |words: &[Value]| match *words {
            [low, high] => Item::Pair([self.plain(low), self.plain(high)]),
            _ => Item::Dword(self.plain(words[0])),
        };
        let operands: Items = words.chunks(dwords.into()).map(operand).collect();
        let mut request = self.request(target, Effect::Writes);
        request.data = self.gather_beside(request.payload, &operands, request.lanes);
        let is_used = self.analysis.facts[value].uses > 0;
        request.response = self.response(if is_used { dwords } else { 0 }, request.lanes);
        self.send_access(request, target, Operation::Atomic(atomic), Shape::Vector(1));

        let old = request.response.start;
        if dwords == 1 || !is_used {
            return self.define_words(value, [Word::at(old); 2]);
        }
        let halves = [0, 4].map(|byte| old.with_region(Region::strided(2)).displaced(byte));
        let halves = halves.map(|half| Word::at(self.alu(Opcode::Mov, Type::UD, &[half])));
        self.define_words(value, halves);
    }

    /// A message with an address for each lane, and as yet no data and no response.
    fn request(&mut self, target: Target, effect: Effect) -> Request {
        let lanes = self.memory_lanes();
        let address = match target.access.space {
            Space::Global => Item::Pair(self.wide_address(target)),
            _ => Item::Dword(self.address(target)),
        };
        let payload = self.gather(&[address], lanes);
        let needs_live_pixel = effect == Effect::Writes && target.access.space != Space::Scratch;
        Request { computed: self.computed_surface(target), needs_live_pixel, ..Request::new(lanes, payload, effect) }
    }

    fn computed_surface(&mut self, target: Target) -> Operand {
        match target.access.space {
            Space::Global | Space::Shared => Operand::NULL,
            Space::Scratch => self.code.scratch_pointer(),
            _ => self.computed_index(target.resource),
        }
    }

    /// An index into a table, as one scalar. It is null if the index is a constant.
    pub(super) fn computed_index(&mut self, index: Value) -> Operand {
        let index = self.plain(index);
        if index.constant().is_some() { Operand::NULL } else { self.first_enabled(index) }
    }

    pub(super) fn is_bindless(&self, resource: Value) -> bool {
        self.intrinsics.of(self.function, resource) == Some(Intrinsic::Bindless)
    }

    /// An index into a table, or zero if it is computed.
    pub(super) fn constant_index(&self, index: Value) -> u8 {
        self.plain(index).constant().unwrap_or(0).min(crate::abi::MAX_SURFACES as u32 - 1) as u8
    }

    fn send_access(&mut self, request: Request, target: Target, operation: Operation, shape: Shape) {
        let Access { space, bytes, .. } = target.access;
        let access = message::Access {
            memory: if space == Space::Shared { message::Memory::Shared } else { message::Memory::Global },
            operation,
            surface: match space {
                Space::Global | Space::Shared => Surface::Flat,
                Space::Scratch => Surface::State(0),
                _ if self.is_bindless(target.resource) => Surface::Bindless(0),
                _ => Surface::BindingTable(self.constant_index(target.resource)),
            },
            address_size: if space == Space::Global { AddressSize::A64 } else { AddressSize::A32 },
            data_size: match bytes {
                1 => DataSize::D8U32,
                2 => DataSize::D16U32,
                4 => DataSize::D32,
                _ => DataSize::D64,
            },
            shape,
            cache_control: 0,
        };
        self.send(request, |_| Message::Access(access));
    }

    /// The sum of the base and the constant offset.
    fn address(&mut self, Target { access, base, .. }: Target) -> Operand {
        if let Some(constant) = self.plain(base).constant() {
            return Operand::dword(constant.wrapping_add(access.offset));
        }
        if access.offset == 0 {
            return self.plain(base);
        }
        let now = self.code.insts.len();
        let known = self.memory.addresses.get(&(base, access.offset)).copied();
        let known =
            known.filter(|known| self.nesting.is_within(known.scope) && now < known.last_use + ADDRESS_LIFETIME);
        let known = known.unwrap_or_else(|| {
            let sum =
                self.alu(Opcode::Add, Type::UD, &[self.summand(base), Operand::immediate(access.offset, Type::D)]);
            KnownAddress { sum, scope: self.nesting.scope(), last_use: now }
        });
        self.memory.addresses.insert((base, access.offset), KnownAddress { last_use: now, ..known });
        known.sum
    }

    /// The low and the high half of a 64-bit address.
    fn wide_address(&mut self, target: Target) -> [Operand; 2] {
        let low = self.address(target);
        let high = self.plain(target.resource);
        if target.access.offset == 0 {
            return [low, high];
        }
        let sources = [low, Operand::dword(target.access.offset)];
        let carry = self.result_for(&sources).typed(Type::D);
        let flag = self.claim_flag(None);
        self.write(mir::Op::Machine(Opcode::Cmp), carry, &sources).set_flag(flag, Condition::Lt);
        [low, self.alu(Opcode::Add, Type::UD, &[high.typed(Type::D), carry.negated()])]
    }
}
