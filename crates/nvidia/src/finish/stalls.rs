//! Gives each instruction its stall: the cycles that must pass before the next may issue, since the hardware does not find
//! dependencies between instructions of fixed latency.
//!
//! It follows the list with a clock. A branch stalls until all that is under way has finished, so that its target need
//! know nothing of it.

use nvidia_isa::{
    Access, BARRIER_SET_UP, File, Instruction, LONGEST_STALL, Opcode, Port, SCOREBOARD_BARRIERS, Timing, Unit,
};

use super::{Line, TRACKED, may_leave, retarget, tracked_number};
use crate::mir::Role;

/// The clock starts here, so that zero is long ago.
const START: u32 = 64;

/// What has last been done to a register, and when.
#[derive(Clone, Copy)]
struct History {
    written_at: u32,
    writer: Port,
    /// A write with a guard leaves some threads the value before it, which is sure to be there by now.
    older_ready_at: u32,
    read_at: u32,
}

struct Clock {
    timing: Timing,
    has_matrices: bool,
    registers: [History; TRACKED],
    raised_at: [u32; SCOREBOARD_BARRIERS as usize],
    /// By then any instruction can follow.
    settled_at: u32,
}

pub fn assign_stalls(lines: &mut Vec<Line>, timing: Timing) {
    let untouched = History { written_at: 0, writer: Port::Alu, older_ready_at: 0, read_at: 0 };
    let has_matrices = lines.iter().any(|line| line.instruction.opcode.unit() == Unit::Matrix);
    let mut clock =
        Clock { timing, has_matrices, registers: [untouched; TRACKED], raised_at: Default::default(), settled_at: 0 };
    // The lines whose stall is too long for their field.
    let mut overlong = Vec::new();
    let mut last_issue = START;
    let mut earliest = START;
    for position in 0..lines.len() {
        let instruction = &lines[position].instruction;
        let reads = instruction.reads();
        let writes = instruction.writes();
        let issue = earliest.max(clock.ready_at(instruction, &reads, &writes));
        clock.note(instruction, &reads, &writes, issue);
        earliest = issue + u32::from(timing.least_stall(instruction));
        if may_leave(&lines[position]) {
            earliest = earliest.max(clock.settled_at);
        }

        if let Some(before) = position.checked_sub(1) {
            let stall = (issue - last_issue) as u8;
            lines[before].instruction.control.stall = stall.min(LONGEST_STALL);
            if stall > LONGEST_STALL {
                overlong.push((before, stall - LONGEST_STALL));
            }
        }
        last_issue = issue;
    }
    if !overlong.is_empty() {
        add_nops(lines, &overlong);
    }
}

/// Puts a `NOP` after each of some lines, with the rest of its stall.
fn add_nops(lines: &mut Vec<Line>, overlong: &[(usize, u8)]) {
    retarget(lines, |old| old + overlong.partition_point(|&(position, _)| position < old));
    let mut overlong = overlong.iter().peekable();
    for (position, line) in std::mem::take(lines).into_iter().enumerate() {
        lines.push(line);
        if let Some(&(_, stall)) = overlong.next_if(|&&(before, _)| before == position) {
            lines.push_mut(line.beside(Instruction::new(Opcode::Nop), Role::Control)).instruction.control.stall = stall;
        }
    }
}

fn tracked(accesses: &[Access]) -> impl Iterator<Item = Access> {
    accesses.iter().copied().filter(|access| access.register.file != File::Barrier)
}

impl Clock {
    /// The cycles that a write must keep from any read.
    fn after_read(&self, file: File, writer: Port) -> u32 {
        let slowest_reader = if file == File::Uniform { Port::Uniform } else { Port::Alu };
        self.timing.write_after_read(file, slowest_reader, writer).into()
    }

    fn ready_at(&self, instruction: &Instruction, reads: &[Access], writes: &[Access]) -> u32 {
        // A fragment shader's `EXIT` reads its results.
        let mut ready =
            if instruction.opcode == Opcode::Exit && !instruction.is_guarded() { self.settled_at } else { 0 };
        for Access { register, port } in tracked(reads) {
            let history = &self.registers[tracked_number(register)];
            let latency = self.timing.read_after_write(register.file, history.writer, port);
            ready = ready.max(history.written_at + u32::from(latency)).max(history.older_ready_at);
        }
        for Access { register, port } in tracked(writes) {
            let history = &self.registers[tracked_number(register)];
            let after_write = self.timing.write_after_write(register.file, history.writer, port);
            let after_read = self.after_read(register.file, port);
            ready = ready.max(history.written_at + u32::from(after_write)).max(history.read_at + after_read);
        }
        for (barrier, raised_at) in self.raised_at.iter().enumerate() {
            if instruction.control.waits >> barrier & 1 != 0 {
                ready = ready.max(raised_at + u32::from(BARRIER_SET_UP));
            }
        }
        ready
    }

    fn note(&mut self, instruction: &Instruction, reads: &[Access], writes: &[Access], now: u32) {
        for Access { register, .. } in tracked(reads) {
            self.registers[tracked_number(register)].read_at = now;
            let slowest_writer = if register.file == File::Uniform { Port::UniformMove } else { Port::Queue };
            self.settled_at = self.settled_at.max(now + self.after_read(register.file, slowest_writer));
        }
        for Access { register, port } in tracked(writes) {
            let history = &mut self.registers[tracked_number(register)];
            let last_ready_at =
                history.written_at + u32::from(self.timing.longest(register.file, history.writer, self.has_matrices));
            history.older_ready_at =
                if instruction.is_guarded() { history.older_ready_at.max(last_ready_at) } else { 0 };
            history.written_at = now;
            history.writer = port;
            self.settled_at =
                self.settled_at.max(now + u32::from(self.timing.longest(register.file, port, self.has_matrices)));
        }
        for barrier in [instruction.control.read_barrier, instruction.control.write_barrier].into_iter().flatten() {
            self.raised_at[usize::from(barrier)] = now;
            self.settled_at = self.settled_at.max(now + u32::from(BARRIER_SET_UP));
        }
    }
}
