//! Notices data races: accesses whose outcome depends on the order in which invocations run.

use ir::{Barrier, Scope, VarId};
use rustc_hash::FxHashMap;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum RacePlace {
    Address(u64),
    /// A shared variable, and which of its scalars.
    Shared(VarId, u32),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum AccessKind {
    Read,
    Write,
    /// An atomic whose order does not show: it commutes, and its result is not used.
    Accumulate,
}

impl AccessKind {
    const ALL: [Self; 3] = [Self::Read, Self::Write, Self::Accumulate];

    fn conflicts_with(self, other: Self) -> bool {
        self != other || self == Self::Write
    }
}

/// How many barriers have been passed.
#[derive(Clone, Copy, Default)]
struct Clock {
    workgroup: u32,
    /// A workgroup barrier counts here too.
    subgroup: u32,
}

/// Who has accessed a place, and when.
#[derive(Clone, Copy)]
struct Access {
    group: u32,
    /// `None` if several have.
    subgroup: Option<usize>,
    /// `None` if several have.
    lane: Option<usize>,
    clock: Clock,
}

impl Access {
    /// Whether nothing makes this access happen before a later one.
    fn is_unordered(&self, later: &Self, place: RacePlace) -> bool {
        if self.group != later.group {
            // Each workgroup has its own shared variables.
            return matches!(place, RacePlace::Address(_));
        }
        let is_past_barrier = self.clock.workgroup != later.clock.workgroup
            || (self.subgroup == later.subgroup && self.clock.subgroup != later.clock.subgroup);
        self.lane != later.lane && !is_past_barrier
    }
}

#[derive(Default)]
pub(super) struct Races {
    group: u32,
    clock: Clock,
    /// The latest access of each kind.
    latest: FxHashMap<RacePlace, [Option<Access>; AccessKind::ALL.len()]>,
}

impl Races {
    pub fn begin_group(&mut self) {
        self.group += 1;
    }

    pub fn barrier(&mut self, barrier: Barrier) {
        let Some(scope) = barrier.execution else { return };
        self.clock.subgroup += 1;
        if scope >= Scope::Workgroup {
            self.clock.workgroup += 1;
        }
    }

    /// Records an access, and tells whether it races with an earlier one.
    pub fn record(&mut self, place: RacePlace, kind: AccessKind, lane: usize, subgroup: usize) -> bool {
        let mut now = Access { group: self.group, subgroup: Some(subgroup), lane: Some(lane), clock: self.clock };
        let latest = self.latest.entry(place).or_default();
        let unordered = |kind: AccessKind| latest[kind as usize].filter(|earlier| earlier.is_unordered(&now, place));
        let races = AccessKind::ALL.into_iter().any(|other| kind.conflicts_with(other) && unordered(other).is_some());
        // One record then stands for both accesses.
        if let Some(earlier) = unordered(kind) {
            now.group = earlier.group;
            now.lane = None;
            if earlier.subgroup != now.subgroup {
                now.subgroup = None;
            }
        }
        latest[kind as usize] = Some(now);
        races
    }
}
