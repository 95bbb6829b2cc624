//! The figures of a program.

use std::fmt;

use nvidia_isa::{Generation, INSTRUCTION_BYTES, SCOREBOARD_BARRIERS};

use crate::abi::Interface;
use crate::finish::Line;
use crate::mir::Class;
use crate::occupancy::{Limiter, Occupancy, RESERVED_REGISTERS};
use crate::regalloc::Allocation;

/// JavaScript's numbers hold whole numbers up to here.
const MAX_COST: u64 = (1 << 53) - 1;
/// A guess at the cycles that an instruction of variable latency takes to read its sources.
const READ_CYCLES: u32 = 10;

#[derive(Clone, Debug, Default)]
pub struct Stats {
    pub instructions: u32,
    pub code_size: u32,
    /// With the two that the hardware keeps for itself.
    pub registers: u32,
    pub uniform_registers: u32,
    pub predicates: u32,
    pub spills: u32,
    /// On one SM.
    pub warps: u32,
    pub limiter: Limiter,
    pub local_bytes: u32,
    pub shared_bytes: u32,
    /// Of one warp that has its partition to itself, with each instruction counted once.
    pub estimated_cycles: u32,
    /// The same, with each instruction counted as often as the loops around it run.
    pub cost: u64,
}

impl Stats {
    pub(crate) fn measure(
        lines: &[Line],
        generation: Generation,
        allocation: &Allocation,
        interface: &Interface,
        occupancy: Occupancy,
    ) -> Self {
        let mut clock = Clock::default();
        lines.iter().for_each(|line| clock.run(line, generation));
        let named = allocation.used[Class::General as usize];
        let (warps, limiter) = occupancy.resident_warps(named, interface.shared_bytes);
        Self {
            instructions: lines.len() as u32,
            code_size: lines.len() as u32 * INSTRUCTION_BYTES,
            registers: named + RESERVED_REGISTERS,
            uniform_registers: allocation.used[Class::Uniform as usize],
            predicates: allocation.used[Class::Predicate as usize],
            spills: allocation.spills,
            warps,
            limiter,
            local_bytes: interface.local_bytes,
            shared_bytes: interface.shared_bytes,
            estimated_cycles: clock.now,
            cost: (clock.cost as u64).min(MAX_COST),
        }
    }
}

/// With `#`, the figures that the one line leaves out.
impl fmt::Display for Stats {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if !f.alternate() {
            let Self { instructions, registers, warps, spills, cost, .. } = self;
            return write!(
                f,
                "{instructions} instructions, {registers} registers, {warps} warps per SM, {spills} spills, {cost} cycles"
            );
        }
        let Self { code_size, uniform_registers, predicates, local_bytes, shared_bytes, limiter, .. } = self;
        write!(f, "{code_size} bytes of code, {uniform_registers} uniform registers, {predicates} predicates, ")?;
        write!(f, "{local_bytes} bytes of local memory, {shared_bytes} bytes of shared memory; {limiter}")
    }
}

/// When all that a barrier counts will be done.
#[derive(Clone, Copy, Default)]
struct Pending {
    done_at: u32,
    runs: f32,
}

/// Follows the stalls and the waits through the code, taking both sides of every branch.
#[derive(Default)]
struct Clock {
    now: u32,
    cost: f64,
    barriers: [Pending; SCOREBOARD_BARRIERS as usize],
}

impl Clock {
    fn run(&mut self, line: &Line, generation: Generation) {
        let control = line.instruction.control;
        for (number, pending) in self.barriers.into_iter().enumerate() {
            if control.waits >> number & 1 != 0 {
                // A load from before a loop holds up only the first trip.
                self.pass(pending.done_at.saturating_sub(self.now), pending.runs.min(line.runs));
            }
        }
        if let Some(barrier) = control.read_barrier {
            self.raise(barrier, READ_CYCLES, line);
        }
        if let Some(barrier) = control.write_barrier {
            self.raise(barrier, generation.timing().typical_latency(&line.instruction), line);
        }
        self.pass(control.stall.into(), line.runs);
    }

    fn raise(&mut self, barrier: u8, cycles: u32, line: &Line) {
        let pending = &mut self.barriers[usize::from(barrier)];
        *pending = Pending { done_at: pending.done_at.max(self.now + cycles), runs: line.runs };
    }

    fn pass(&mut self, cycles: u32, runs: f32) {
        self.now += cycles;
        self.cost += f64::from(cycles) * f64::from(runs);
    }
}
