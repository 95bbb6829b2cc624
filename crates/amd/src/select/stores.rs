//! Merges stores to adjoining words. The earlier ones wait for the last, so nothing that could see or change the same
//! memory may come between.

use ir::{Attributes, Op, RegionId, Value};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::Selector;
use crate::intrinsic::{Access, Intrinsic, Space};

/// The most stores that wait, each with its data in registers.
const MAX_WAITING: usize = 32;

type Data = SmallVec<[Value; 4]>;

/// What is stored in place of each merged store, and at which offset. For all but the last that is nothing.
#[derive(Default)]
pub struct Stores(FxHashMap<Value, (u32, Data)>);

impl Stores {
    pub fn take(&mut self, store: Value) -> Option<(u32, Data)> {
        self.0.remove(&store)
    }
}

/// The memory, resource and computed offset that merged stores share.
type Destination = (Space, Value, Option<Value>);

struct Store {
    bytes: std::ops::Range<u64>,
    position: usize,
    value: Value,
}

impl Selector<'_> {
    pub fn plan_stores(&mut self, region: RegionId) {
        let mut waiting = Vec::<Store>::new();
        let mut destination = None::<Destination>;
        for (position, &value) in self.function.regions[region].iter().enumerate() {
            let op = self.op(value);
            if !op.is(Attributes::EFFECT | Attributes::READS) && !matches!(op, Op::r#if | Op::r#loop) {
                continue;
            }
            match self.intrinsics.of(self.function, value) {
                Some(Intrinsic::Store(access @ Access { space, bytes: 4, .. })) => {
                    let (base, offset) = self.split_offset(value, access);
                    let args = self.args(value);
                    let bytes = u64::from(offset)..u64::from(offset) + 4 * args[2..].len() as u64;
                    let is_same = destination.replace((space, args[0], base)) == Some((space, args[0], base));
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
                let count = rest.iter().take_while(|store| store.bytes.end - first.bytes.start <= 16).count();
                let merged = rest.split_off(..count).expect("enough stores");
                let data = merged.iter().flat_map(|store| &self.args(store.value)[2..]).copied().collect();
                self.stores.0.extend(merged.iter().map(|store| (store.value, Default::default())));
                let last = merged.iter().max_by_key(|store| store.position).expect("a store");
                self.stores.0.insert(last.value, (first.bytes.start as u32, data));
            }
        }
        waiting.clear();
    }
}
