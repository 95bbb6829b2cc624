//! Which registers are taken when, while bundles are given theirs in the order that they begin.

use super::{Liveness, Range, Ranges, RegisterFile, Tuple};

/// The intervals in which one register is taken, the latest first. Bundles come in order, so what changes is near
/// the end of the vector.
#[derive(Clone, Default)]
struct Intervals(Vec<Range>);

impl Intervals {
    /// How many end after a range starts.
    #[inline]
    fn count_after(&self, range: Range) -> usize {
        self.0.partition_point(|taken| taken.end > range.start)
    }

    #[inline]
    fn expire(&mut self, now: u32) {
        while self.0.last().is_some_and(|taken| taken.end <= now) {
            self.0.pop();
        }
    }

    /// The first interval that overlaps one of the ranges.
    #[inline]
    fn conflict(&self, ranges: &Ranges) -> Option<Range> {
        ranges.0.iter().find_map(|&range| {
            let next = *self.0[..self.count_after(range)].last()?;
            next.overlaps(range).then_some(next)
        })
    }

    #[inline]
    fn add(&mut self, ranges: &Ranges) {
        for &range in ranges.0.iter().rev() {
            self.0.insert(self.count_after(range), range);
        }
    }
}

/// The back end numbers the registers of all its files in one row.
pub struct RegisterMap<'a> {
    live: &'a Liveness,
    /// Where the current bundle begins.
    pub now: u32,
    taken: Vec<Intervals>,
    /// Each register is known to be taken from now until there. This lets a search skip it quickly.
    busy_until: Vec<u32>,
}

impl<'a> RegisterMap<'a> {
    pub fn new(live: &'a Liveness, registers: usize) -> Self {
        Self { live, now: 0, taken: vec![Intervals::default(); registers], busy_until: vec![0; registers] }
    }

    /// The lowest aligned registers that are free wherever a bundle is live.
    pub fn first_fit<F: RegisterFile>(&mut self, tuple: &Tuple<F>, allowed: std::ops::Range<u16>) -> Option<u16> {
        let alignment = u16::from(tuple.file.alignment(tuple.dwords));
        let needed_from = self.live[tuple.first].hull().map_or(u32::MAX, |hull| hull.start);
        let search_end = (allowed.end + 1).saturating_sub(tuple.dwords.into());
        let mut first = allowed.start;
        loop {
            let candidates = self.busy_until.get(first.into()..search_end.into())?;
            first += candidates.iter().position(|&end| end <= needed_from)? as u16;
            if first.is_multiple_of(alignment) && self.is_free(tuple, first) {
                return Some(first);
            }
            first = (first + 1).next_multiple_of(alignment);
        }
    }

    pub fn is_free<F: RegisterFile>(&mut self, tuple: &Tuple<F>, first: u16) -> bool {
        for (unit, register) in tuple.units().zip(first..) {
            let taken = &mut self.taken[usize::from(register)];
            taken.expire(self.now);
            if let Some(conflict) = taken.conflict(&self.live[unit]) {
                self.note_busy(register, conflict);
                return false;
            }
        }
        true
    }

    pub fn take<F: RegisterFile>(&mut self, tuple: &Tuple<F>, first: u16) {
        for (unit, register) in tuple.units().zip(first..) {
            self.taken[usize::from(register)].add(&self.live[unit]);
            if let Some(&range) = self.live[unit].0.first() {
                self.note_busy(register, range);
            }
        }
    }

    #[inline]
    fn note_busy(&mut self, register: u16, range: Range) {
        if range.start <= self.now {
            let until = &mut self.busy_until[usize::from(register)];
            *until = range.end.max(*until);
        }
    }
}
