//! Holds code to the stalls and waits that it needs.
//!
//! Time passes only by stalls. A wait may be over at once, so it counts for no cycles, and work of variable latency may
//! take for ever, so it ends only by a wait. Each thread must have waited itself, since the parts of a split warp run
//! in any order.

use nvidia_isa::{
    Access, BARRIER_SET_UP, Control, File, MATRIX_LATENCY, Port, Register, SCOREBOARD_BARRIERS, Timing, Unit,
};

use crate::code::{Code, Step};
use crate::fault::{Fault, require};
use crate::warp::Lanes;

const WRITE_HORIZON: u64 = MATRIX_LATENCY as u64;
const READ_HORIZON: u64 = 3;

#[derive(Default)]
pub(crate) struct Hazards {
    pub cycle: u64,
    recent_reads: Vec<Recent>,
    recent_writes: Vec<Recent>,
    /// The oldest first.
    in_flight: Vec<InFlight>,
    /// The cycle from which each barrier counts the latest instruction that raised it.
    counts_from: [u64; SCOREBOARD_BARRIERS as usize],
}

struct Recent {
    access: Access,
    lanes: Lanes,
    cycle: u64,
    offset: u32,
}

/// An instruction of variable latency.
struct InFlight {
    offset: u32,
    unit: Unit,
    control: Control,
    /// The threads that do not know yet that it has read its sources.
    reading: Lanes,
    writing: Lanes,
}

/// Whether a unit gives its results in the order in which it was asked. Every unit reads its sources in that order.
fn is_in_order(unit: Unit) -> bool {
    matches!(unit, Unit::Transcendental | Unit::Double | Unit::Shared)
}

/// The threads whose copy of a register an access touches.
fn touched(register: Register, lanes: Lanes) -> Lanes {
    if register.file.is_uniform() && lanes != 0 { Lanes::MAX } else { lanes }
}

impl Hazards {
    /// `active` are the threads that are at the instruction, and `enabled` those of them whose guard holds.
    pub fn issue(&mut self, code: &Code, step: &Step, active: Lanes, enabled: Lanes) -> Result<(), Fault> {
        let timing = code.generation.timing().without_margin();
        let instruction = &step.instruction;
        self.wait(instruction.control.waits, active)?;

        let has_guard = instruction.guard.register().is_some();
        let (guard, sources) = step.reads.split_at(has_guard.into());
        for &read in guard {
            self.check_read(code, read, active, None)?;
        }
        let queue = timing.needs_barrier(instruction).then(|| instruction.unit());
        for &read in sources {
            self.check_read(code, read, enabled, queue)?;
        }
        for &write in &step.writes {
            self.check_write(code, timing, write, enabled, queue)?;
        }

        let cycle = self.cycle;
        let recent = |&access: &Access| Recent { access, lanes: enabled, cycle, offset: step.offset };
        self.recent_reads.retain(|read| cycle - read.cycle < READ_HORIZON);
        self.recent_writes.retain(|write| cycle - write.cycle < WRITE_HORIZON);
        for write in &step.writes {
            // What these threads read from now on is this result, whatever came before.
            for earlier in self.recent_writes.iter_mut().filter(|earlier| earlier.access.register == write.register) {
                earlier.lanes &= !enabled;
            }
        }
        self.recent_reads.extend(sources.iter().map(recent));
        self.recent_writes.extend(step.writes.iter().map(recent));
        if let Some(unit) = queue {
            self.enqueue(step, unit, enabled);
        }
        self.cycle += u64::from(instruction.control.stall);
        Ok(())
    }

    fn enqueue(&mut self, step: &Step, unit: Unit, enabled: Lanes) {
        let control = step.instruction.control;
        for barrier in [control.read_barrier, control.write_barrier].into_iter().flatten() {
            self.counts_from[usize::from(barrier)] = self.cycle + u64::from(BARRIER_SET_UP);
        }
        // A loop would otherwise fill the list with a store that nothing ever waits for.
        for earlier in self.in_flight.iter_mut().filter(|earlier| earlier.offset == step.offset) {
            earlier.reading &= !enabled;
            earlier.writing &= !enabled;
        }
        self.in_flight.retain(|earlier| earlier.reading | earlier.writing != 0);
        self.in_flight.push(InFlight { offset: step.offset, unit, control, reading: enabled, writing: enabled });
    }

    fn wait(&mut self, waits: u8, lanes: Lanes) -> Result<(), Fault> {
        if waits == 0 {
            return Ok(());
        }
        let is_waited = |barrier: Option<u8>| barrier.is_some_and(|barrier| waits >> barrier & 1 == 1);
        let is_too_soon = |barrier: u8| is_waited(Some(barrier)) && self.cycle < self.counts_from[usize::from(barrier)];
        require(!(0..SCOREBOARD_BARRIERS).any(is_too_soon), "a barrier takes two cycles to count an instruction")?;

        // A bit for each unit of which a later instruction is known to have read, or to have written.
        let mut have_read = 0u32;
        let mut have_written = 0u32;
        for earlier in self.in_flight.iter_mut().rev() {
            let unit = 1 << earlier.unit as u32;
            let has_written = is_waited(earlier.control.write_barrier) || have_written & unit != 0;
            if has_written || is_waited(earlier.control.read_barrier) || have_read & unit != 0 {
                earlier.reading &= !lanes;
                have_read |= unit;
            }
            if has_written {
                earlier.writing &= !lanes;
                have_written |= if is_in_order(earlier.unit) { unit } else { 0 };
            }
        }
        Ok(())
    }

    /// `queue` is the reader's unit, if its latency is variable.
    pub fn check_read(&self, code: &Code, read: Access, lanes: Lanes, queue: Option<Unit>) -> Result<(), Fault> {
        let timing = code.generation.timing().without_margin();
        let register = read.register;
        // The unit for doubles forwards its own results.
        let forwarding = queue.filter(|&unit| unit == Unit::Double && register.file == File::General);
        self.check_written(code, register, lanes, forwarding)?;
        self.check_distance(&self.recent_writes, register, lanes, |writer| {
            timing.read_after_write(register.file, writer, read.port)
        })
    }

    fn check_write(
        &self,
        code: &Code,
        timing: Timing,
        write: Access,
        lanes: Lanes,
        queue: Option<Unit>,
    ) -> Result<(), Fault> {
        let register = write.register;
        self.check_written(code, register, lanes, queue.filter(|&unit| is_in_order(unit)))?;
        if register.file == File::General {
            let mut readers =
                self.in_flight.iter().filter(|other| other.reading & lanes != 0 && Some(other.unit) != queue);
            if let Some(reader) = readers.find(|other| uses(code, other.offset, register, |step| &step.reads)) {
                return Err(Fault::MissingWait { register, earlier: reader.offset });
            }
        }
        self.check_distance(&self.recent_writes, register, lanes, |first| {
            timing.write_after_write(register.file, first, write.port)
        })?;
        self.check_distance(&self.recent_reads, register, lanes, |reader| {
            timing.write_after_read(register.file, reader, write.port)
        })
    }

    /// Fails if a result may still arrive in the register, from any unit but `exempt`.
    fn check_written(&self, code: &Code, register: Register, lanes: Lanes, exempt: Option<Unit>) -> Result<(), Fault> {
        let mut writers =
            self.in_flight.iter().filter(|other| other.writing & lanes != 0 && Some(other.unit) != exempt);
        match writers.find(|other| uses(code, other.offset, register, |step| &step.writes)) {
            Some(writer) if register.file != File::Barrier => {
                Err(Fault::MissingWait { register, earlier: writer.offset })
            }
            _ => Ok(()),
        }
    }

    fn check_distance(
        &self,
        recent: &[Recent],
        register: Register,
        lanes: Lanes,
        needed: impl Fn(Port) -> u8,
    ) -> Result<(), Fault> {
        let lanes = touched(register, lanes);
        for earlier in recent.iter().filter(|earlier| earlier.access.register == register && earlier.lanes & lanes != 0)
        {
            let needed = needed(earlier.access.port);
            let elapsed = self.cycle - earlier.cycle;
            if elapsed < needed.into() {
                return Err(Fault::ShortStall { register, earlier: earlier.offset, elapsed: elapsed as u8, needed });
            }
        }
        Ok(())
    }
}

fn uses(code: &Code, offset: u32, register: Register, accesses: impl Fn(&Step) -> &Vec<Access>) -> bool {
    code.at(offset).is_some_and(|step| accesses(step).iter().any(|access| access.register == register))
}
