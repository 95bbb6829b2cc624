//! Tells the shared planner which stores can be merged.

use ir::{RegionId, Value};
use machine::merge::{self, Span};

use super::Selector;
use crate::intrinsic::{Access, Intrinsic, Space};

/// The most that one instruction stores.
const MAX_BYTES: u64 = 16;

/// What merged stores share.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Destination {
    space: Space,
    resource: Value,
    base: Option<Value>,
}

impl Selector<'_> {
    pub fn plan_stores(&mut self, region: RegionId) {
        let mut plan = std::mem::take(&mut self.stores);
        plan.add(self.function, region, |value| self.stored_span(value), count_mergeable);
        self.stores = plan;
    }

    fn stored_span(&self, value: Value) -> Option<Span<Destination>> {
        let Intrinsic::Store(access @ Access { space, bytes: 4, .. }) = self.intrinsics.of(self.function, value)?
        else {
            return None;
        };
        let args = self.args(value);
        let offset = self.split_offset(value, access);
        let memory = Destination { space, resource: args[0], base: offset.base };
        Some(Span { memory, offset: offset.constant, dwords: args[2..].len() as u32 })
    }
}

fn count_mergeable(stores: &[merge::Access<Destination>]) -> usize {
    let start = u64::from(stores[0].span.offset);
    stores.iter().take_while(|store| store.span.end() - start <= MAX_BYTES).count()
}
