//! Gives each instruction of variable latency a scoreboard barrier, and makes those that touch its registers wait on it.
//!
//! It takes one pass. What is outstanding at a forward branch is added to what is outstanding at its target. A backward
//! branch waits for everything. So does any branch in a warp that has split, since its parts share the six counters.

use std::collections::BTreeMap;

use nvidia_isa::{File, Opcode, Register, SCOREBOARD_BARRIERS, Timing, Unit};

use super::{Line, TRACKED, may_leave, target_of, tracked_number};

/// How far ahead to look for an instruction that overwrites a source.
const LOOKAHEAD: usize = 24;

#[derive(Clone, Copy, Default, PartialEq)]
struct RegisterSet([u64; TRACKED.div_ceil(64)]);

impl RegisterSet {
    fn insert(&mut self, register: Register) {
        let number = tracked_number(register);
        self.0[number / 64] |= 1 << (number % 64);
    }

    fn contains(&self, register: Register) -> bool {
        let number = tracked_number(register);
        self.0[number / 64] >> (number % 64) & 1 != 0
    }

    fn add_all(&mut self, other: &Self) {
        for (own, theirs) in self.0.iter_mut().zip(other.0) {
            *own |= theirs;
        }
    }
}

/// What the instructions that one barrier counts have yet to do.
#[derive(Clone, Copy, Default)]
struct Counter {
    reads: RegisterSet,
    writes: RegisterSet,
    /// A guess at the line by which they are done.
    done_at: usize,
}

#[derive(Clone, Copy, Default)]
struct Scoreboard {
    counters: [Counter; SCOREBOARD_BARRIERS as usize],
    /// A bit for each counter that counts anything.
    busy: u8,
}

impl Scoreboard {
    fn busy_counters(&self) -> impl Iterator<Item = (usize, &Counter)> {
        self.counters.iter().enumerate().filter(|&(number, _)| self.busy >> number & 1 != 0)
    }

    /// The barriers that a line must wait on, a bit for each.
    fn clashes(&self, line: &Line) -> u8 {
        let mut waits = 0;
        for (number, counter) in self.busy_counters() {
            let mut clashes = false;
            line.for_each_source(|register| clashes |= counter.writes.contains(register));
            line.for_each_destination(|register| {
                clashes |= counter.writes.contains(register) || counter.reads.contains(register)
            });
            waits |= u8::from(clashes) << number;
        }
        waits
    }

    fn wait(&mut self, waits: u8) {
        self.busy &= !waits;
    }

    /// Takes a free barrier, or else shares the one whose instructions end nearest to this one.
    fn raise(&mut self, new: &Counter) -> u8 {
        let mut number = self.busy.trailing_ones() as usize;
        if number == self.counters.len() {
            let nearest = self.busy_counters().min_by_key(|(_, counter)| counter.done_at.abs_diff(new.done_at));
            (number, _) = nearest.expect("all are busy");
        }
        self.add_to(number, new);
        number as u8
    }

    fn add_to(&mut self, number: usize, new: &Counter) {
        let counter = &mut self.counters[number];
        if self.busy >> number & 1 == 0 {
            *counter = *new;
        } else {
            counter.reads.add_all(&new.reads);
            counter.writes.add_all(&new.writes);
            counter.done_at = counter.done_at.max(new.done_at);
        }
        self.busy |= 1 << number;
    }

    fn add_all(&mut self, other: &Self) {
        for (number, counter) in other.busy_counters() {
            self.add_to(number, counter);
        }
    }
}

pub fn assign_barriers(lines: &mut [Line], timing: Timing) {
    let mut board = Scoreboard::default();
    let mut at_targets = BTreeMap::<usize, Scoreboard>::new();
    for position in 0..lines.len() {
        if let Some(entry) = at_targets.first_entry().filter(|entry| *entry.key() == position) {
            board.add_all(&entry.remove());
        }
        let line = &lines[position];
        let target = target_of(line).filter(|_| line.is(Opcode::Bra));
        let can_carry = !line.is_divergent && target.is_some_and(|target| target > position);
        let waits = if may_leave(line) && !can_carry { board.busy } else { board.clashes(line) };
        board.wait(waits);
        if let Some(target) = target.filter(|_| board.busy != 0) {
            at_targets.entry(target).or_default().add_all(&board);
            if !line.instruction.is_guarded() {
                board.busy = 0;
            }
        }

        lines[position].instruction.control.waits = waits;
        if timing.needs_barrier(&lines[position].instruction) {
            raise_barriers(&mut board, &mut lines[position..], position, timing);
        }
    }
}

/// For the first of the lines. Its write barrier also covers its sources, so they get one of their own only if waiting
/// for the results instead would take much longer.
fn raise_barriers(board: &mut Scoreboard, lines: &mut [Line], position: usize, timing: Timing) {
    let (line, later) = lines.split_first_mut().expect("a line");
    let nothing = RegisterSet::default();
    let mut reads = nothing;
    let mut writes = nothing;
    // Only general registers are read late.
    line.for_each_source(|register| {
        if register.file == File::General {
            reads.insert(register);
        }
    });
    line.for_each_destination(|register| writes.insert(register));

    let is_slow = matches!(line.instruction.unit(), Unit::Global | Unit::Texture);
    let done_at = position + timing.typical_latency(&line.instruction) as usize;
    let control = &mut line.instruction.control;
    if reads != nothing && (writes == nothing || (is_slow && overwrites_first(later, &reads, &writes))) {
        control.read_barrier = Some(board.raise(&Counter { reads, writes: nothing, done_at: position }));
        reads = nothing;
    }
    if writes != nothing {
        control.write_barrier = Some(board.raise(&Counter { reads, writes, done_at }));
    }
}

/// Whether one of some sources is soon overwritten, before any of the results is needed.
fn overwrites_first(later: &[Line], sources: &RegisterSet, results: &RegisterSet) -> bool {
    for line in later.iter().take(LOOKAHEAD) {
        let mut needs_result = false;
        let mut overwrites = false;
        line.for_each_source(|register| needs_result |= results.contains(register));
        line.for_each_destination(|register| overwrites |= sources.contains(register));
        if needs_result || overwrites {
            return !needs_result;
        }
    }
    false
}
