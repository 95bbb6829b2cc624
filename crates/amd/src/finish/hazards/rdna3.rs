//! The hazards of RDNA3, besides those of [`ParameterLoads`].
//!
//! | Hazard | Trigger | Cure |
//! | --- | --- | --- |
//! | TransUse | the VALU reads a recent result of a transcendental | `va_vdst` = 0 |
//! | PartialForwarding (wave64) | the VALU reads VGPRs written on both sides of a write of exec | `va_vdst` = 0 |
//! | MaskWrite (wave64) | an SGPR is read as a lane mask, written, and read again | the writer's counters = 0 |

use super::Hazards;
use super::parameter_loads::ParameterLoads;
use crate::finish::{Line, RegSet};
use crate::isa::{Depctr, Flags, Format, Type, WaveSize};

/// TransUse: a transcendental's result is not to be read with fewer VALU instructions than this in between.
const TRANSCENDENTAL_LATENCY: u8 = 6;
/// PartialForwarding: how many VALU instructions after a write of exec can be affected.
const FORWARDING_REACH: u8 = 8;

#[derive(Clone, Default, PartialEq)]
pub struct Rdna3 {
    valu: Valu,
    masks: MaskWrites,
    parameter_loads: ParameterLoads,
}

impl Hazards for Rdna3 {
    fn join(&mut self, other: &Self) {
        self.valu.join(&other.valu);
        self.masks.join(&other.masks);
        self.parameter_loads.join(&other.parameter_loads);
    }

    fn issue(&mut self, line: &mut Line, wave: WaveSize) {
        let format = line.instruction.opcode.format();
        line.depctr = Depctr::NONE;
        if wave == WaveSize::Wave64 && (format.is_salu() || format.is_valu()) {
            self.masks.issue(line);
        }
        if format.is_valu() {
            self.valu.issue(line, wave);
        } else if format.is_salu() && wave == WaveSize::Wave64 && line.writes.intersects(RegSet::EXEC) {
            self.valu.exec_reach = FORWARDING_REACH;
        }
        self.parameter_loads.issue(line);

        let waits_for_valu = match format {
            Format::Ds | Format::Exp => true,
            Format::Ldsdir => line.instruction.modifiers.wait == 0,
            _ => format.is_vmem(),
        };
        if waits_for_valu {
            self.valu = Valu::IDLE;
        }
    }
}

/// The SGPRs that are on their way to a MaskWrite hazard.
#[derive(Clone, Default, PartialEq)]
struct MaskWrites {
    read_as_mask: RegSet,
    /// Written since they were read as a mask, so that the next read must wait.
    rewritten_by_salu: RegSet,
    rewritten_by_valu: RegSet,
}

impl MaskWrites {
    fn join(&mut self, other: &Self) {
        self.read_as_mask |= other.read_as_mask;
        self.rewritten_by_salu |= other.rewritten_by_salu;
        self.rewritten_by_valu |= other.rewritten_by_valu;
    }

    fn issue(&mut self, line: &mut Line) {
        if self.rewritten_by_salu.intersects(line.reads) {
            // Wait for all of the SALU's writes of SGPRs.
            line.depctr.sa_sdst = 0;
            self.rewritten_by_salu = RegSet::EMPTY;
        }
        if self.rewritten_by_valu.intersects(line.reads) {
            // Wait for all of the VALU's writes of VCC and of SGPRs.
            line.depctr.va_vcc = 0;
            line.depctr.va_sdst = 0;
            self.rewritten_by_valu = RegSet::EMPTY;
        }

        let opcode = line.instruction.opcode;
        if opcode.format().is_salu() {
            self.rewritten_by_salu |= line.writes & self.read_as_mask;
            return;
        }
        // Another scalar source of the VALU pushes the earlier mask out.
        if line.reads.intersects(RegSet::SGPRS | RegSet::VCC) {
            self.read_as_mask = RegSet::EMPTY;
        }
        self.rewritten_by_valu |= line.writes & self.read_as_mask;
        for (src, &ty) in line.instruction.srcs.iter().zip(opcode.info().srcs) {
            if let (Some(mask), Type::Mask) = (src.reg(), ty) {
                self.read_as_mask.insert(mask.range(2));
            }
        }
    }
}

/// The VGPRs of the VALU instructions that may not have finished.
#[derive(Clone, Default, PartialEq)]
struct Valu {
    /// TransUse: the last two transcendentals, the newest first.
    transcendentals: [Transcendental; 2],
    /// PartialForwarding: all that they write, the part of it that came after a write of exec, and for how many more
    /// instructions that matters.
    written: RegSet,
    written_after_exec: RegSet,
    exec_reach: u8,
}

#[derive(Clone, Copy, Default, PartialEq)]
struct Transcendental {
    results: RegSet,
    /// For how many more VALU instructions the results are unsafe to read.
    unsafe_for: u8,
}

impl Transcendental {
    const FINISHED: Self = Self { results: RegSet::EMPTY, unsafe_for: 0 };
}

impl Valu {
    const IDLE: Self = Self {
        transcendentals: [Transcendental::FINISHED; 2],
        written: RegSet::EMPTY,
        written_after_exec: RegSet::EMPTY,
        exec_reach: 0,
    };

    fn join(&mut self, other: &Self) {
        for (ours, theirs) in self.transcendentals.iter_mut().zip(&other.transcendentals) {
            ours.results |= theirs.results;
            ours.unsafe_for = ours.unsafe_for.max(theirs.unsafe_for);
        }
        self.written |= other.written;
        self.written_after_exec |= other.written_after_exec;
        self.exec_reach = self.exec_reach.max(other.exec_reach);
    }

    fn issue(&mut self, line: &mut Line, wave: WaveSize) {
        let reads = line.reads & RegSet::VGPRS;
        let writes = line.writes & RegSet::VGPRS;
        if self.has_partial_forwarding(reads) || self.has_trans_use(reads) {
            // Wait for all of the VALU's writes of VGPRs.
            line.depctr.va_vdst = 0;
            *self = Self::IDLE;
        }

        for transcendental in &mut self.transcendentals {
            match transcendental.unsafe_for {
                0 => {}
                1 => *transcendental = Transcendental::FINISHED,
                _ => transcendental.unsafe_for -= 1,
            }
        }
        if line.instruction.opcode.has(Flags::TRANSCENDENTAL) {
            self.transcendentals[1] = self.transcendentals[0];
            self.transcendentals[0] = Transcendental { results: writes, unsafe_for: TRANSCENDENTAL_LATENCY };
        }

        if wave == WaveSize::Wave64 {
            self.written |= writes;
            self.exec_reach = self.exec_reach.saturating_sub(1);
            if self.exec_reach > 0 {
                self.written_after_exec |= writes;
            } else {
                self.written_after_exec = RegSet::EMPTY;
            }
        }
    }

    fn has_trans_use(&self, reads: RegSet) -> bool {
        self.transcendentals.iter().any(|recent| recent.unsafe_for > 0 && recent.results.intersects(reads))
    }

    fn has_partial_forwarding(&self, reads: RegSet) -> bool {
        self.exec_reach > 0 && reads.intersects(self.written_after_exec) && (reads & self.written).len() >= 2
    }
}
