//! Notices accesses whose outcome depends on the order in which invocations run.

use ir::{Barrier, Scope, VarId};
use rustc_hash::FxHashMap;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Spot {
    Address(u64),
    Shared(VarId, u32),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Touch {
    Read,
    Write,
    /// An atomic whose order does not show: it commutes, and its result is not used.
    Accumulate,
}

/// Who has touched a spot, and when.
#[derive(Clone, Copy)]
struct Visit {
    group: u32,
    /// `None` if several have.
    subgroup: Option<usize>,
    lane: Option<usize>,
    /// The numbers of workgroup and of subgroup barriers so far.
    time: [u32; 2],
}

#[derive(Default)]
pub struct Races {
    group: u32,
    time: [u32; 2],
    /// The latest of each kind of touch.
    visits: FxHashMap<Spot, [Option<Visit>; 3]>,
}

impl Races {
    pub fn begin_group(&mut self) {
        self.group += 1;
    }

    pub fn barrier(&mut self, barrier: Barrier) {
        self.time[0] += u32::from(barrier.execution >= Some(Scope::Workgroup));
        self.time[1] += u32::from(barrier.execution.is_some());
    }

    /// Tells whether this races with an earlier access.
    pub fn touch(&mut self, spot: Spot, touch: Touch, lane: usize, subgroup: usize) -> bool {
        let mut now = Visit { group: self.group, subgroup: Some(subgroup), lane: Some(lane), time: self.time };
        let is_unordered = |earlier: &Visit| match spot {
            _ if earlier.group != now.group => matches!(spot, Spot::Address(_)),
            _ => {
                earlier.lane != now.lane
                    && earlier.time[0] == now.time[0]
                    && (earlier.subgroup != now.subgroup || earlier.time[1] == now.time[1])
            }
        };
        let visits = self.visits.entry(spot).or_default();
        let others = visits.iter().enumerate().filter(|&(kind, _)| kind != touch as usize || touch == Touch::Write);
        let races = others.filter_map(|(_, visit)| visit.as_ref()).any(is_unordered);
        if let Some(earlier) = visits[touch as usize].filter(is_unordered) {
            now = Visit {
                group: earlier.group,
                subgroup: now.subgroup.filter(|_| earlier.subgroup == now.subgroup),
                lane: None,
                ..now
            };
        }
        visits[touch as usize] = Some(now);
        races
    }
}
