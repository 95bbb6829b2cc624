//! When each register of each virtual register is in use: from its first mention to its last, in the order of the code.
//!
//! The thread runs both sides of an `if`, and scalars and messages ignore the execution mask, so an interval has no holes.
//! It takes in the whole of any loop that it enters or leaves.

use std::ops::Range;

use intel_isa::Opcode;
use ir::Arena;

use crate::mir::{Code, Inst, Op, Role, VReg};

/// An instruction on two registers works on one and then on the other, so it has four moments: it reads for the first,
/// writes the first, reads for the second, and writes the second.
const MOMENTS: u32 = 4;
const FIRST_READ: u32 = 0;
const FIRST_WRITE: u32 = 1;
const LAST_READ: u32 = 2;
const LAST_WRITE: u32 = 3;

/// The room that a whole register takes. A scalar takes one.
pub const DWORDS_PER_REGISTER: u32 = 8;

/// Between two moments, both included.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Interval {
    pub start: u32,
    pub end: u32,
}

impl Interval {
    pub const NEVER: Self = Self { start: u32::MAX, end: 0 };

    pub fn overlaps(self, other: Self) -> bool {
        self.start <= other.end && other.start <= self.end
    }

    pub fn hull(self, other: Self) -> Self {
        Self { start: self.start.min(other.start), end: self.end.max(other.end) }
    }

    /// The instructions that it reaches. The first moments come before any, and are when the payload arrives.
    pub fn instructions(self) -> Range<usize> {
        (self.start / MOMENTS).saturating_sub(1) as usize..(self.end / MOMENTS) as usize
    }

    /// The instructions at whose end it is still in use.
    pub fn held_after(self) -> Range<usize> {
        let reached = self.instructions();
        let is_free_at_end = self.end % MOMENTS == FIRST_READ || self.end % MOMENTS == LAST_READ;
        reached.start..(reached.end - usize::from(is_free_at_end)).max(reached.start)
    }

    /// Whether the instruction at this position makes the value.
    pub fn begins_at(self, position: usize) -> bool {
        self.start / MOMENTS == position as u32 + 1
    }
}

/// Numbers the registers of all virtual registers. Each is a *cell*.
pub struct Cells {
    firsts: Arena<VReg, u32>,
    pub count: usize,
}

impl Cells {
    pub fn of(code: &Code) -> Self {
        let mut firsts = Arena::default();
        let mut count = 0;
        for info in code.vregs.values() {
            firsts.push(count as u32);
            count += usize::from(info.registers);
        }
        Self { firsts, count }
    }

    pub fn within(&self, vreg: VReg, span: Range<u16>) -> Range<usize> {
        let first = self.firsts[vreg] as usize;
        first + usize::from(span.start)..first + usize::from(span.end)
    }

    pub fn all(&self, code: &Code, vreg: VReg) -> Range<usize> {
        self.within(vreg, 0..code.vregs[vreg].registers.into())
    }

    pub fn read_by(&self, inst: &Inst, source: usize) -> Range<usize> {
        inst.sources[source].vreg().map_or(0..0, |vreg| self.within(vreg, inst.source_span(source)))
    }

    pub fn written_by(&self, inst: &Inst) -> Range<usize> {
        inst.destination.vreg().map_or(0..0, |vreg| self.within(vreg, inst.destination_span()))
    }
}

pub struct Liveness {
    pub cells: Cells,
    /// For each cell.
    pub intervals: Vec<Interval>,
    /// For each instruction: the dwords that are in use as it ends.
    pub pressure: Vec<u32>,
    /// For each instruction: the dwords whose use it begins.
    pub births: Vec<u32>,
}

#[derive(Clone, Copy)]
struct Loop {
    extent: Interval,
    outer: Option<usize>,
}

impl Liveness {
    pub fn of(code: &Code) -> Self {
        let cells = Cells::of(code);
        let count = code.insts.len();
        let intervals = vec![Interval::NEVER; cells.count];
        let mut liveness = Self { cells, intervals, pressure: vec![0; count], births: vec![0; count] };
        let mut loops: Vec<Loop> = Vec::new();
        let mut innermost = None;
        let mut loop_around = Vec::with_capacity(count);
        for (inst, now) in code.insts.iter().zip((MOMENTS..).step_by(MOMENTS as usize)) {
            loop_around.push(innermost);
            if let Op::Do { .. } = inst.op {
                loops.push(Loop { extent: Interval { start: now, end: now }, outer: innermost });
                innermost = Some(loops.len() - 1);
            } else if inst.is(Opcode::While) {
                let ended = &mut loops[innermost.expect("a loop")];
                ended.extent.end = now + LAST_WRITE;
                innermost = ended.outer;
            } else {
                liveness.mention(inst, now);
            }
        }

        let mut changes = vec![0i32; count + 1];
        for (vreg, info) in code.vregs.iter() {
            let dwords = if info.is_scalar() { 1 } else { DWORDS_PER_REGISTER };
            for interval in &mut liveness.intervals[liveness.cells.all(code, vreg)] {
                if *interval == Interval::NEVER {
                    continue;
                }
                if let Role::Payload(_) = info.role {
                    interval.start = 0;
                }
                *interval = with_whole_loops(*interval, &loops, &loop_around);
                let held = interval.held_after();
                changes[held.start] += dwords as i32;
                changes[held.end] -= dwords as i32;
                if interval.start > 0 {
                    liveness.births[held.start] += dwords;
                }
            }
        }
        let mut in_use = 0;
        for (pressure, change) in liveness.pressure.iter_mut().zip(changes) {
            in_use += change;
            *pressure = in_use as u32;
        }
        liveness
    }

    fn mention(&mut self, inst: &Inst, now: u32) {
        let written = self.cells.written_by(inst);
        let is_simple = inst.alu().is_some();
        for index in 0..inst.sources.len() {
            let read = self.cells.read_by(inst, index);
            let source = inst.sources[index];
            let is_in_step = is_simple && read.len() == 2 && written.len() == 2 && source.offset.is_multiple_of(32);
            for cell in read.clone() {
                self.touch(cell, now + if is_in_step && cell == read.start { FIRST_READ } else { LAST_READ });
            }
        }
        for cell in written.clone() {
            let is_last = is_simple && cell + 1 == written.end;
            self.touch(cell, now + if is_last { LAST_WRITE } else { FIRST_WRITE });
        }
    }

    fn touch(&mut self, cell: usize, moment: u32) {
        self.intervals[cell] = self.intervals[cell].hull(Interval { start: moment, end: moment });
    }

    pub fn intervals_of(&self, code: &Code, vreg: VReg) -> &[Interval] {
        &self.intervals[self.cells.all(code, vreg)]
    }

    /// The most registers that are in use at once.
    pub fn peak(&self) -> u32 {
        self.pressure.iter().max().map_or(0, |dwords| dwords.div_ceil(DWORDS_PER_REGISTER))
    }
}

/// A value from before a loop is needed on every trip, and one for after it may have been written on an earlier trip by
/// lanes that have left.
fn with_whole_loops(interval: Interval, loops: &[Loop], loop_around: &[Option<usize>]) -> Interval {
    let reached = interval.instructions();
    let mut whole = interval;
    for position in [reached.start, reached.end - 1] {
        let around = std::iter::successors(loop_around[position], |&inner| loops[inner].outer);
        for extent in around.map(|number| loops[number].extent) {
            if extent.start <= interval.start && interval.end <= extent.end {
                break;
            }
            whole = whole.hull(extent);
        }
    }
    whole
}
