//! How often each machine instruction is issued, and for how many lanes.

use std::ops::AddAssign;

/// Every instruction of every target starts at a multiple of this many bytes.
const ALIGNMENT: usize = 4;

#[derive(Clone, Copy, Debug, Default)]
pub struct Count {
    pub issued: u64,
    /// Summed over the issues: the lanes that the wave began with, and those of them that control flow had switched off.
    pub lanes: u64,
    pub idle_lanes: u64,
}

impl Count {
    /// From 0 to 1.
    pub fn idle_share(self) -> f64 {
        self.idle_lanes as f64 / self.lanes.max(1) as f64
    }
}

impl AddAssign for Count {
    fn add_assign(&mut self, other: Self) {
        self.issued += other.issued;
        self.lanes += other.lanes;
        self.idle_lanes += other.idle_lanes;
    }
}

#[derive(Clone, Debug, Default)]
pub struct Tally {
    pub waves: u64,
    pub total: Count,
    by_offset: Vec<Count>,
    /// For each wave that is running: a bit for each lane that it began with.
    launched: Vec<u64>,
}

impl Tally {
    /// Takes the lanes of each wave of a workgroup. Those that a short wave lacks are not lost to divergence.
    pub fn begin(&mut self, launched: impl Iterator<Item = u64>) {
        self.launched.clear();
        self.launched.extend(launched);
        self.waves += self.launched.len() as u64;
    }

    /// `offset` is in bytes, and `active` has a bit for each lane.
    pub fn count(&mut self, offset: usize, wave: usize, active: u64) {
        let launched = self.launched[wave];
        // With no lane active, a wave is only finding its way to the next code that has some.
        let idle = if active == 0 { 0 } else { launched & !active };
        let count = Count { issued: 1, lanes: launched.count_ones().into(), idle_lanes: idle.count_ones().into() };
        let index = offset / ALIGNMENT;
        if index >= self.by_offset.len() {
            self.by_offset.resize(index + 1, Count::default());
        }
        self.by_offset[index] += count;
        self.total += count;
    }

    pub fn at(&self, offset: usize) -> Count {
        self.by_offset.get(offset / ALIGNMENT).copied().unwrap_or_default()
    }
}
