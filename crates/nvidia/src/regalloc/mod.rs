//! Register allocation, from the parts in `machine::regalloc`: live ranges with holes, coalescing, first fit, spilling
//! where that fails, and in builds with debug assertions a symbolic check of the result.
//!
//! Scheduling comes first, and is undone if it has cost occupancy.

mod assign;
mod spill;

use ir::Shader;
use machine::peak::Peak;
use machine::regalloc::{LiveOut, Liveness, check_reads, coalesce, live_out, liveness};
use nvidia_isa::{Generation, Register};
use source::Diagnostic;

use crate::mir::{Class, Code, PerClass, unit_of};
use crate::occupancy::Occupancy;
use crate::refusal;
use crate::schedule::{Pressure, schedule, swap_order};
use assign::{Assignment, Precedence, ROW_LENGTH, assign};

/// The scheduler leaves these free, for the gaps between aligned tuples.
const SPARE: PerClass<u32> = [4, 12, 1];
/// Each time a file proves too small, the pressure allowed in it falls by one part in this many.
const MARGIN: u32 = 8;
/// What spill code needs beside a fragment shader's results, which cannot be spilled.
const BESIDE_RESULTS: u32 = 8;

pub struct Allocation {
    /// One more than the highest register of each file.
    pub used: PerClass<u32>,
    /// The registers that are kept in local memory, and the predicates that are kept in registers.
    pub spills: u32,
    /// If the shader has debug information.
    pub peak: Option<Peak>,
}

pub struct Allocator {
    generation: Generation,
    occupancy: Occupancy,
    budget: PerClass<u32>,
    live_out: LiveOut,
    /// The most general registers that are live at once, before scheduling.
    least_registers: u32,
    /// The order before scheduling, if the code has been scheduled.
    unscheduled: Option<crate::schedule::Order>,
    pressure: Pressure,
}

impl Allocator {
    pub fn new(
        code: &Code,
        generation: Generation,
        occupancy: Occupancy,
        max_registers: u32,
    ) -> Result<Self, Diagnostic> {
        let results =
            code.temps.tuples.values().find(|tuple| tuple.fixed.is_some()).map_or(0, |tuple| tuple.dwords.into());
        let mut budget = Class::ALL.map(|class| class.file().size());
        budget[Class::General as usize] = occupancy.max_registers().min(max_registers.max(results + BESIDE_RESULTS));
        let live_out = live_out(&code.graph())?;
        let pressure = Pressure::of(code, &liveness(&code.graph(), &live_out));
        let least_registers = pressure.peak()[Class::General as usize];
        Ok(Self { generation, occupancy, budget, live_out, least_registers, unscheduled: None, pressure })
    }

    /// The warps that fit if allocation wastes no register.
    fn most_warps(&self) -> u32 {
        self.occupancy.warps_with(self.least_registers.min(self.budget[Class::General as usize]))
    }

    pub fn schedule(&mut self, code: &mut Code) {
        let mut room = self.budget;
        room[Class::General as usize] =
            self.occupancy.registers_for(self.most_warps()).min(room[Class::General as usize]);
        let room = std::array::from_fn(|class| room[class].saturating_sub(SPARE[class]));
        let mut order = schedule(code, self.generation, &self.pressure, room);
        swap_order(code, &mut order);
        self.unscheduled = Some(order);
    }

    /// Gives the code real registers. `None` if it needs more uniform registers than there are.
    pub fn allocate(mut self, code: &mut Code, shader: &Shader) -> Result<Option<Allocation>, Diagnostic> {
        let mut attempt = self.attempt(code);
        if self.warps_of(&attempt) < self.most_warps()
            && let Some(mut order) = self.unscheduled.take()
        {
            swap_order(code, &mut order);
            let plain = self.attempt(code);
            if attempt.is_err() || self.warps_of(&plain) > self.warps_of(&attempt) {
                attempt = plain;
            } else {
                swap_order(code, &mut order);
            }
        }

        let mut limits = self.budget;
        let mut spills = 0;
        loop {
            let class = match attempt {
                Ok((assignment, live)) => {
                    let peak = if shader.has_debug_info() {
                        Peak::of(&code.graph(), |class| class == Class::General, |inst| inst.origin)
                    } else {
                        None
                    };
                    apply(code, &assignment, &live);
                    return Ok(Some(Allocation { used: assignment.used, spills, peak }));
                }
                Err(Class::Uniform) => return Ok(None),
                Err(class) => class,
            };
            let limit = &mut limits[class as usize];
            *limit -= limit.div_ceil(MARGIN);
            if *limit == 0 {
                return Err(refusal(
                    self.generation,
                    None,
                    "a shader that needs so many registers, even with spilling",
                ));
            }
            // Coalescing has merged the ranges, and spilling needs each tuple's own.
            let live = liveness(&code.graph(), &self.live_out);
            spills += spill::spill(code, &live, class, *limit);
            self.live_out = live_out(&code.graph())?;
            attempt = self.attempt(code);
        }
    }

    /// Fails with the class that has too few registers.
    fn attempt(&self, code: &Code) -> Result<(Assignment, Liveness), Class> {
        let mut live = liveness(&code.graph(), &self.live_out);
        let bundles = coalesce(&code.graph(), &mut live);
        let warps = |assignment: &Assignment| self.occupancy.warps_with(assignment.used[Class::General as usize]);
        let mut best = assign(code, &live, &bundles, self.budget, Precedence::Earliest)?;
        if warps(&best) < self.most_warps()
            && let Ok(other) = assign(code, &live, &bundles, self.budget, Precedence::Widest)
            && warps(&other) > warps(&best)
        {
            best = other;
        }
        Ok((best, live))
    }

    fn warps_of(&self, attempt: &Result<(Assignment, Liveness), Class>) -> u32 {
        attempt
            .as_ref()
            .map_or(0, |(assignment, _)| self.occupancy.warps_with(assignment.used[Class::General as usize]))
    }
}

fn apply(code: &mut Code, assignment: &Assignment, live: &Liveness) {
    debug_assert_eq!(check_reads(&code.graph(), ROW_LENGTH, |unit| assignment.places[unit].map(usize::from)), Ok(()));
    let mut pressure = Pressure::of(code, live).0.into_iter();
    for &block in &code.layout {
        for (inst, counts) in code.blocks[block].insts.iter_mut().zip(&mut pressure) {
            inst.live = counts.map(|count| count as u8);
            inst.rename(|register| Register { number: assignment.number(&code.temps, unit_of(register)), ..register });
        }
    }
}
