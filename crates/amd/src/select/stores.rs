//! Merges stores to adjoining words. The earlier ones wait for the last, so nothing that could see or change the same
//! memory may come between.

use ir::{Attributes, Op, RegionId, Value};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::Selector;
use crate::intrinsic::{Access, Intrinsic, Space};

/// The most stores that wait, each with its data in registers.
const MAX_WAITING: usize = 32;

/// The most that one instruction stores.
const MAX_BYTES: u64 = 16;

/// What becomes of a store that is merged with others.
pub enum MergedStore {
    /// A later store does its work.
    Deferred,
    /// It stores the words of all, from the lowest offset.
    Last { constant_offset: u32, data: SmallVec<[Value; 4]> },
}

#[derive(Default)]
pub struct StorePlan(FxHashMap<Value, MergedStore>);

impl StorePlan {
    pub fn take(&mut self, store: Value) -> Option<MergedStore> {
        self.0.remove(&store)
    }
}

/// What merged stores share.
#[derive(Clone, Copy, PartialEq)]
struct Destination {
    space: Space,
    resource: Value,
    base: Option<Value>,
}

struct Store {
    bytes: std::ops::Range<u64>,
    position: usize,
    value: Value,
}

impl Selector<'_> {
    pub fn plan_stores(&mut self, region: RegionId) {
        let mut waiting = Vec::<Store>::new();
        let mut last_destination = None;
        for (position, &value) in self.function.regions[region].iter().enumerate() {
            let op = self.op(value);
            if !op.is(Attributes::EFFECT | Attributes::READS) && !matches!(op, Op::r#if | Op::r#loop) {
                continue;
            }
            match self.intrinsics.of(self.function, value) {
                Some(Intrinsic::Store(access @ Access { space, bytes: 4, .. })) => {
                    let args = self.args(value);
                    let offset = self.split_offset(value, access);
                    let start = u64::from(offset.constant);
                    let bytes = start..start + 4 * args[2..].len() as u64;
                    let destination = Some(Destination { space, resource: args[0], base: offset.base });
                    let is_same = destination == last_destination;
                    last_destination = destination;
                    let overlaps = |other: &Store| other.bytes.start < bytes.end && bytes.start < other.bytes.end;
                    if !is_same || waiting.len() == MAX_WAITING || waiting.iter().any(overlaps) {
                        self.merge_stores(&mut waiting);
                    }
                    waiting.push(Store { bytes, position, value });
                }
                _ => self.merge_stores(&mut waiting),
            }
        }
        self.merge_stores(&mut waiting);
    }

    fn merge_stores(&mut self, waiting: &mut Vec<Store>) {
        waiting.sort_by_key(|store| store.bytes.start);
        for mut rest in waiting.chunk_by(|a, b| a.bytes.end == b.bytes.start) {
            while let [first, _, ..] = rest {
                let count = rest.iter().take_while(|store| store.bytes.end - first.bytes.start <= MAX_BYTES).count();
                let merged = rest.split_off(..count).expect("enough stores");
                let data = merged.iter().flat_map(|store| &self.args(store.value)[2..]).copied().collect();
                for store in merged {
                    self.stores.0.insert(store.value, MergedStore::Deferred);
                }
                let last = merged.iter().max_by_key(|store| store.position).expect("a store");
                self.stores.0.insert(last.value, MergedStore::Last { constant_offset: first.bytes.start as u32, data });
            }
        }
        waiting.clear();
    }
}
