//! Plans which loads and which stores of a region share a message.

use ir::{Flags, RegionId, Value};
use machine::merge::{self, Span};
use smallvec::SmallVec;

use super::Selector;
use super::analysis::UniformRead;
use crate::intrinsic::{Access, Intrinsic, Space};

/// How many dwords a message takes for each lane, and in a block.
pub const MAX_VECTOR: u32 = 4;
pub const MAX_BLOCK: u32 = 16;

/// What the words of one message have in common.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Memory {
    space: Space,
    resource: Value,
    base: Value,
    misalignment: u32,
}

#[derive(Clone, Copy)]
pub struct LoadedWord {
    pub load: Value,
    pub offset: u32,
}

/// Loads that fit in one block, by rising offset.
pub type LoadGroup = SmallVec<[LoadedWord; 4]>;

impl Selector<'_> {
    pub(super) fn plan_messages(&mut self, region: RegionId) {
        let function = self.function;
        let loaded = |value: Value| match self.intrinsics.of(function, value)? {
            Intrinsic::Load(access) if !self.is_pushed(value, access) => self.whole_word(value, access),
            _ => None,
        };
        let mut groups = Vec::new();
        merge::group_loads(function, region, loaded, |loads| {
            let words = loads.iter().map(|load| LoadedWord { load: load.value, offset: load.span.offset });
            let first = loads[0].span.offset;
            let group: LoadGroup = words.take_while(|word| word.offset - first < 4 * MAX_BLOCK).collect();
            let count = group.len();
            groups.push(group);
            count
        });
        for group in groups {
            for word in &group {
                self.analysis.facts[word.load].load_group = Some(self.memory.load_groups.len() as u32);
            }
            self.memory.load_groups.push(group);
        }

        let mut stores = std::mem::take(&mut self.memory.stores);
        let stored = |value: Value| match self.intrinsics.of(function, value)? {
            Intrinsic::Store(access) => self.whole_word(value, access),
            _ => None,
        };
        stores.add(function, region, stored, |adjoining| adjoining.len().min(MAX_VECTOR as usize));
        self.memory.stores = stores;
    }

    /// The loads that are made together with this one. Only now is it known whether its address is the same in every lane,
    /// and so how many dwords its message takes.
    pub(super) fn neighbours(&self, load: Value, access: Access, max_dwords: u32) -> LoadGroup {
        let Some(group) = self.analysis.facts[load].load_group else {
            return LoadGroup::from_slice(&[LoadedWord { load, offset: access.offset }]);
        };
        let mut rest = &self.memory.load_groups[group as usize][..];
        loop {
            let count = rest.partition_point(|word| word.offset - rest[0].offset < 4 * max_dwords);
            let message = rest.split_off(..count).expect("enough words");
            if message.iter().any(|word| word.load == load) {
                return message.into();
            }
        }
    }

    fn is_pushed(&self, load: Value, access: Access) -> bool {
        UniformRead::of(self.function, load, access).is_some_and(|read| self.pushed(read).is_some())
    }

    /// In scratch memory the lanes' copies of a dword lie between it and the next, so nothing there is merged.
    fn whole_word(&self, value: Value, Access { space, offset, bytes }: Access) -> Option<Span<Memory>> {
        let is_volatile = self.function[value].flags.contains(Flags::ATOMIC);
        if bytes != 4 || space == Space::Scratch || is_volatile {
            return None;
        }
        let args = self.args(value);
        let memory = Memory { space, resource: args[0], base: args[1], misalignment: offset % 4 };
        Some(Span { memory, offset, dwords: 1 })
    }
}
