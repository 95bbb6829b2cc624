//! Which registers are taken when, while bundles are given theirs in the order that they begin.

use super::{Liveness, Range, Ranges, RegisterFile, Tuple};

/// The later intervals in which one register is taken, the latest first. Bundles come in order, so what changes is near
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
    fn add(&mut self, ranges: &[Range]) {
        for &range in ranges.iter().rev() {
            self.0.insert(self.count_after(range), range);
        }
    }
}

/// The back end numbers the registers of all its files in one row.
pub struct RegisterMap<'a> {
    live: &'a Liveness,
    /// Where the current bundle begins.
    pub now: u32,
    /// For each register, its place in `later`. Those that need none share the first, which stays empty.
    places: Vec<u16>,
    /// The intervals that had not begun when they were taken.
    later: Vec<Intervals>,
    /// Each register is known to be taken from now until there. No more is kept of an interval that begins at once.
    busy_until: Vec<u32>,
}

impl<'a> RegisterMap<'a> {
    pub fn new(live: &'a Liveness, registers: usize) -> Self {
        Self {
            live,
            now: 0,
            places: vec![0; registers],
            later: vec![Intervals::default()],
            busy_until: vec![0; registers],
        }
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
            let ranges = &self.live[unit];
            if ranges.0.first().is_some_and(|range| range.start < self.busy_until[usize::from(register)]) {
                return false;
            }
            let later = &mut self.later[usize::from(self.places[usize::from(register)])];
            later.expire(self.now);
            if !later.0.is_empty()
                && let Some(conflict) = later.conflict(ranges)
            {
                self.note_busy(register, conflict);
                return false;
            }
        }
        true
    }

    pub fn take<F: RegisterFile>(&mut self, tuple: &Tuple<F>, first: u16) {
        for (unit, register) in tuple.units().zip(first..) {
            let mut ranges = &self.live[unit].0[..];
            if let [current, rest @ ..] = ranges
                && current.start <= self.now
            {
                self.note_busy(register, *current);
                ranges = rest;
            }
            if !ranges.is_empty() {
                self.later_of(register).add(ranges);
            }
        }
    }

    fn later_of(&mut self, register: u16) -> &mut Intervals {
        let place = &mut self.places[usize::from(register)];
        if *place == 0 {
            *place = self.later.len() as u16;
            self.later.push(Intervals::default());
        }
        &mut self.later[usize::from(*place)]
    }

    #[inline]
    fn note_busy(&mut self, register: u16, range: Range) {
        if range.start <= self.now {
            let until = &mut self.busy_until[usize::from(register)];
            *until = range.end.max(*until);
        }
    }
}
