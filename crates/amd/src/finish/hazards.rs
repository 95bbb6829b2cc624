//! The pipeline hazards of gfx1100, under LLVM's names. Each is cured by `s_waitcnt_depctr`, or by a field of the
//! instruction. The state may overstate what is in flight, never understate it.

use super::{Line, RegSet};
use crate::isa::{Depctr, Flags, Format, Type, WaveSize};

/// TransUse: a transcendental's result is not to be read with fewer VALU instructions than this in between.
const TRANSCENDENTAL_LATENCY: u8 = 6;
/// PartialForwarding: how many VALU instructions after a write of exec can be affected.
const FORWARDING_REACH: u8 = 8;

#[derive(Clone, Default, PartialEq)]
pub struct Pipeline {
    valu: Valu,
    /// LdsDirectVMEM: what memory instructions may still be reading.
    read_by_memory: RegSet,
    /// MaskWrite, in its three stages.
    read_as_mask: RegSet,
    rewritten_by_salu: RegSet,
    rewritten_by_valu: RegSet,
}

/// What is forgotten once the VALU has finished all that it was given.
#[derive(Clone, Default, PartialEq)]
struct Valu {
    /// The results of the last two transcendentals, and for how many more instructions they are unsafe.
    transcendentals: [(RegSet, u8); 2],
    /// LdsDirectVALU.
    touched: RegSet,
    /// PartialForwarding.
    written: RegSet,
    written_after_exec: RegSet,
    exec_reach: u8,
}

impl Pipeline {
    pub fn join(&mut self, other: &Self) {
        for (ours, theirs) in self.valu.transcendentals.iter_mut().zip(other.valu.transcendentals) {
            *ours = (ours.0 | theirs.0, ours.1.max(theirs.1));
        }
        self.valu.touched |= other.valu.touched;
        self.valu.written |= other.valu.written;
        self.valu.written_after_exec |= other.valu.written_after_exec;
        self.valu.exec_reach = self.valu.exec_reach.max(other.valu.exec_reach);
        self.read_by_memory |= other.read_by_memory;
        self.read_as_mask |= other.read_as_mask;
        self.rewritten_by_salu |= other.rewritten_by_salu;
        self.rewritten_by_valu |= other.rewritten_by_valu;
    }

    pub fn issue(&mut self, line: &mut Line, wave: WaveSize) {
        let format = line.instruction.opcode.format();
        line.depctr = Depctr::NONE;
        if wave == WaveSize::Wave64 && (format.is_salu() || format.is_valu()) {
            self.guard_masks(line);
        }
        match format {
            _ if format.is_valu() => {
                self.valu.issue(line, wave);
                self.read_by_memory = RegSet::default();
            }
            _ if format.is_salu() && wave == WaveSize::Wave64 && line.writes.meets(RegSet::EXEC) => {
                self.valu.exec_reach = FORWARDING_REACH
            }
            _ if format.is_vmem() || format == Format::Ds => {
                self.valu = Valu::default();
                self.read_by_memory |= line.reads | line.writes;
            }
            Format::Exp => (self.valu, self.read_by_memory) = Default::default(),
            Format::Ldsdir => {
                let is_in_use = self.valu.touched.meets(line.writes);
                line.instruction.modifiers.wait = if is_in_use { 0 } else { Depctr::NONE.va_vdst };
                if is_in_use {
                    self.valu = Valu::default();
                }
                if self.read_by_memory.meets(line.writes) {
                    (line.depctr.vm_vsrc, self.read_by_memory) = Default::default();
                }
            }
            _ => {}
        }
    }

    fn guard_masks(&mut self, Line { instruction, reads, writes, depctr, .. }: &mut Line) {
        if self.rewritten_by_salu.meets(*reads) {
            (depctr.sa_sdst, self.rewritten_by_salu) = Default::default();
        }
        if self.rewritten_by_valu.meets(*reads) {
            (depctr.va_vcc, depctr.va_sdst, self.rewritten_by_valu) = Default::default();
        }
        if instruction.opcode.format().is_salu() {
            self.rewritten_by_salu |= *writes & self.read_as_mask;
            return;
        }
        if reads.meets(RegSet::SGPRS | RegSet::VCC) {
            self.read_as_mask = RegSet::default();
        }
        self.rewritten_by_valu |= *writes & self.read_as_mask;
        let masks = instruction.srcs.iter().zip(instruction.opcode.info().srcs).filter(|(_, ty)| **ty == Type::Mask);
        self.read_as_mask |= masks.filter_map(|(mask, _)| Some(mask.reg()?.range(2))).collect();
    }
}

impl Valu {
    fn issue(&mut self, line: &mut Line, wave: WaveSize) {
        let reads = line.reads & RegSet::VGPRS;
        let writes = line.writes & RegSet::VGPRS;
        let straddles_exec =
            self.exec_reach > 0 && reads.meets(self.written_after_exec) && (reads & self.written).len() >= 2;
        if straddles_exec || self.transcendentals.iter().any(|(results, left)| *left > 0 && results.meets(reads)) {
            (line.depctr.va_vdst, *self) = Default::default();
        }
        for (results, left) in self.transcendentals.iter_mut().filter(|(_, left)| *left > 0) {
            *left -= 1;
            if *left == 0 {
                *results = RegSet::default();
            }
        }
        if line.instruction.opcode.has(Flags::TRANSCENDENTAL) {
            self.transcendentals = [(writes, TRANSCENDENTAL_LATENCY), self.transcendentals[0]];
        }
        self.touched |= reads | writes;
        if wave == WaveSize::Wave32 {
            return;
        }
        self.written |= writes;
        self.exec_reach = self.exec_reach.saturating_sub(1);
        self.written_after_exec =
            if self.exec_reach > 0 { self.written_after_exec | writes } else { RegSet::default() };
    }
}
