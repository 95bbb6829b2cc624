//! Proves an allocation right without the intervals that it was made from. It runs the code symbolically, noting which
//! cell each dword of the register file holds, and fails if one is read after another has overwritten it.
//!
//! The thread goes through both sides of each `if`, and each loop is run twice.

use std::ops::Range;

use intel_isa::{Opcode, REGISTER_COUNT};

use super::Allocation;
use crate::liveness::{Cells, DWORDS_PER_REGISTER};
use crate::mir::{Code, Op, Role};

/// Loops deeper than this are run once, since each level doubles the work.
const MAX_REPEATED_DEPTH: usize = 4;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum State {
    #[default]
    Unwritten,
    Intact,
    Overwritten,
}

#[derive(Clone, Default)]
struct Cell {
    dwords: Range<usize>,
    state: State,
    first_write: Option<usize>,
    last_read: usize,
}

struct Checker<'a> {
    code: &'a Code,
    numbers: Cells,
    cells: Vec<Cell>,
    /// The cell that each dword of the register file holds.
    holders: Vec<Option<usize>>,
}

pub fn check(code: &Code, allocation: &Allocation) -> Result<(), String> {
    let numbers = Cells::of(code);
    let cells = vec![Cell::default(); numbers.count];
    let mut checker =
        Checker { code, numbers, cells, holders: vec![None; REGISTER_COUNT * DWORDS_PER_REGISTER as usize] };
    for (vreg, info) in code.vregs.iter() {
        let size = if info.is_scalar() { 1 } else { DWORDS_PER_REGISTER as usize };
        let first = usize::from(allocation.addresses[vreg] / 4);
        for (cell, start) in checker.numbers.all(code, vreg).zip((first..).step_by(size)) {
            checker.cells[cell].dwords = start..start + size;
            if let Role::Payload(_) = info.role {
                checker.write(cell, true);
            }
        }
    }
    for (position, inst) in code.insts.iter().enumerate() {
        for cell in checker.numbers.written_by(inst) {
            checker.cells[cell].first_write.get_or_insert(position);
        }
        for cell in (0..inst.sources.len()).flat_map(|index| checker.numbers.read_by(inst, index)) {
            checker.cells[cell].last_read = position;
        }
    }
    checker.run(0, 0, None).map(|_| ())
}

impl Checker<'_> {
    /// Runs to the end of the loop or of the code, and gives the position of that. `repeated_until` is the end of the
    /// innermost loop that is being run again.
    fn run(&mut self, mut position: usize, depth: usize, repeated_until: Option<usize>) -> Result<usize, String> {
        while let Some(inst) = self.code.insts.get(position).filter(|inst| !inst.is(Opcode::While)) {
            if let Op::Do { .. } = inst.op {
                let end = self.run(position + 1, depth + 1, repeated_until)?;
                if depth < MAX_REPEATED_DEPTH {
                    self.run(position + 1, depth + 1, Some(end))?;
                }
                position = end;
            }
            let mut read = (0..inst.sources.len()).flat_map(|index| self.numbers.read_by(inst, index));
            if read.any(|cell| self.cells[cell].state == State::Overwritten) {
                return Err(format!("instruction {position} reads a register that has been given to another value"));
            }
            for cell in self.numbers.written_by(inst) {
                // What is read after a loop is put together over all its trips.
                let Cell { first_write, last_read, .. } = self.cells[cell];
                let starts_afresh = first_write == Some(position) && repeated_until.is_none_or(|end| last_read < end);
                self.write(cell, starts_afresh);
            }
            position += 1;
        }
        Ok(position)
    }

    /// A write that only adds to a value does not bring back the rest of it.
    fn write(&mut self, cell: usize, starts_afresh: bool) {
        for dword in self.cells[cell].dwords.clone() {
            if let Some(other) = self.holders[dword].replace(cell).filter(|&other| other != cell) {
                self.cells[other].state = State::Overwritten;
            }
        }
        if starts_afresh || self.cells[cell].state == State::Unwritten {
            self.cells[cell].state = State::Intact;
        }
    }
}
