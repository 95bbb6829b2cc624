//! The figures of a program.

use std::fmt;

use intel_isa::generation::{MAX_DISTANCE, TOKEN_COUNT};
use intel_isa::{INSTRUCTION_BYTES, Opcode, Pipe, Pipes, Place, TokenMode};
use machine::schedule::Timing;

use crate::abi::Interface;
use crate::finish::Line;
use crate::regalloc::SpillCounts;
use crate::timing::{THREADS_PER_UNIT, message_timing, opcode_timing};

/// JavaScript's numbers hold whole numbers up to here.
const MAX_COST: u64 = (1 << 53) - 1;

#[derive(Clone, Debug, Default)]
pub struct Stats {
    pub width: u32,
    pub instructions: u32,
    pub code_size: u32,
    /// How many are used at some time. A thread has all 128 in any case.
    pub registers: u32,
    /// The most that hold a value at once.
    pub peak_registers: u32,
    /// Without the spills and the fills.
    pub sends: u32,
    pub spills: u32,
    pub fills: u32,
    pub scratch_bytes: u32,
    pub shared_bytes: u32,
    /// Of one thread that has its execution unit to itself, with each instruction counted once.
    pub estimated_cycles: u32,
    /// The same, with each instruction counted as often as the loops around it run.
    pub cost: u64,
    /// The part of the cost in which the thread keeps the unit busy, rather than waiting.
    pub busy_cycles: u64,
}

impl Stats {
    pub(crate) fn measure(
        lines: &[Line],
        width: u32,
        registers: u32,
        spilled: SpillCounts,
        interface: &Interface,
    ) -> Self {
        let mut clock = Clock::default();
        lines.iter().for_each(|line| clock.run(line));
        let messages = lines.iter().filter(|line| line.message.is_some()).count() as u32;
        Self {
            width,
            instructions: lines.len() as u32,
            code_size: (lines.len() * INSTRUCTION_BYTES) as u32,
            registers,
            peak_registers: lines.iter().map(|line| line.live.into()).max().unwrap_or(0),
            sends: messages - spilled.spills - spilled.fills,
            spills: spilled.spills,
            fills: spilled.fills,
            scratch_bytes: interface.scratch_bytes,
            shared_bytes: interface.shared_bytes,
            estimated_cycles: clock.now,
            cost: ((clock.busy + clock.waiting) as u64).min(MAX_COST),
            busy_cycles: (clock.busy as u64).min(MAX_COST),
        }
    }

    /// Whether the threads that share an execution unit fill each other's waits, so that more lanes would gain nothing.
    pub(crate) fn keeps_unit_busy(&self) -> bool {
        self.busy_cycles * u64::from(THREADS_PER_UNIT) >= self.cost
    }
}

/// With `#`, the figures that the one line leaves out.
impl fmt::Display for Stats {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Self { width, instructions, sends, registers, spills, fills, cost, .. } = self;
        if !f.alternate() {
            return write!(
                f,
                "SIMD{width}, {instructions} instructions, {sends} sends, {registers} registers, {spills}:{fills} spills:fills, {cost} cycles"
            );
        }
        let Self { code_size, peak_registers, scratch_bytes, shared_bytes, .. } = self;
        write!(
            f,
            "{code_size} bytes of code, at most {peak_registers} registers live, {scratch_bytes} bytes of scratch, {shared_bytes} bytes of SLM"
        )
    }
}

/// When something that has been started will be done.
#[derive(Clone, Copy, Default)]
struct Pending {
    done_at: u32,
    runs: f32,
}

/// Follows the scoreboard's waits through the code, taking both sides of every branch.
#[derive(Default)]
struct Clock {
    now: u32,
    busy: f64,
    waiting: f64,
    /// For each pipe, its last instructions, the latest first.
    pipes: [[Pending; MAX_DISTANCE as usize]; 2],
    tokens: [Pending; TOKEN_COUNT as usize],
}

impl Clock {
    fn run(&mut self, line: &Line) {
        let instruction = &line.instruction;
        if let Some(distance) = instruction.swsb.distance {
            let pipes =
                if distance.pipes == Pipes::Inferred { instruction.inferred_pipes() } else { Some(distance.pipes) };
            for pipe in [Pipe::Float, Pipe::Integer] {
                if pipes == Some(Pipes::All) || pipes == Some(Pipes::One(pipe)) {
                    self.wait(self.pipes[pipe as usize][usize::from(distance.count) - 1], line);
                }
            }
        }
        let awaited = match (instruction.opcode, instruction.sources[0].place, instruction.swsb.token) {
            (Opcode::SyncAllWr, Place::Immediate(set), _) => set,
            (Opcode::SyncAllWr, ..) => u32::MAX,
            (_, _, Some(token)) if token.mode != TokenMode::Source => 1 << token.id,
            _ => 0,
        };
        for id in (0..TOKEN_COUNT).take_while(|id| awaited >> id != 0).filter(|id| awaited >> id & 1 != 0) {
            self.wait(self.tokens[usize::from(id)], line);
        }

        let Timing { issue, latency } = match line.message {
            Some((message, _)) => message_timing(message, instruction.exec_size),
            None => opcode_timing(instruction.opcode, instruction.exec_size),
        };
        let pending = Pending { done_at: self.now + latency, runs: line.runs };
        if let Some(token) = instruction.swsb.token.filter(|token| token.mode == TokenMode::Set) {
            self.tokens[usize::from(token.id)] = pending;
        } else if let Some(pipe) = instruction.pipe() {
            let recent = &mut self.pipes[pipe as usize];
            recent.copy_within(..usize::from(MAX_DISTANCE) - 1, 1);
            recent[0] = pending;
        }
        self.now += issue;
        self.busy += f64::from(issue) * f64::from(line.runs);
    }

    fn wait(&mut self, pending: Pending, line: &Line) {
        // A load from before a loop holds up only the first trip.
        let cycles = pending.done_at.saturating_sub(self.now);
        self.waiting += f64::from(cycles) * f64::from(pending.runs.min(line.runs));
        self.now += cycles;
    }
}
