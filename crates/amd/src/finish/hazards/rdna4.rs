//! The hazard of RDNA4, besides those of [`ParameterLoads`].
//!
//! VALUReadSGPR: once the VALU has read an SGPR, the hardware can lose track of writes to it and to the other of its
//! aligned pair. After such a write by the SALU, a read by either ALU needs `sa_sdst` = 0. After one by the VALU, a read
//! by the VALU needs `va_sdst` = 0, or `va_vcc` = 0. A scalar load or a buffer or image access waits for these writes itself.

use super::Hazards;
use super::parameter_loads::ParameterLoads;
use crate::finish::{Line, RegSet};
use crate::isa::{Depctr, Format, WaveSize};

#[derive(Clone, Default, PartialEq)]
pub struct Rdna4 {
    /// In whole pairs.
    read_by_valu: RegSet,
    /// Written since, so that the next read must wait.
    rewritten_by_salu: RegSet,
    rewritten_by_valu: RegSet,
    parameter_loads: ParameterLoads,
}

impl Hazards for Rdna4 {
    fn join(&mut self, other: &Self) {
        self.read_by_valu |= other.read_by_valu;
        self.rewritten_by_salu |= other.rewritten_by_salu;
        self.rewritten_by_valu |= other.rewritten_by_valu;
        self.parameter_loads.join(&other.parameter_loads);
    }

    fn issue(&mut self, line: &mut Line, _: WaveSize) {
        line.depctr = Depctr::NONE;
        match line.instruction.opcode.format() {
            format if format.is_salu() => {
                self.await_salu(line);
                self.rewritten_by_salu |= line.writes & self.read_by_valu;
            }
            format if format.is_valu() => {
                self.await_salu(line);
                self.await_valu(line);
                self.read_by_valu |= (line.reads & (RegSet::SGPRS | RegSet::VCC)).whole_pairs();
                self.rewritten_by_valu |= line.writes & self.read_by_valu;
            }
            Format::Smem | Format::Mubuf | Format::Mimg => {
                self.rewritten_by_salu = RegSet::EMPTY;
                self.rewritten_by_valu = RegSet::EMPTY;
            }
            _ => {}
        }
        self.parameter_loads.issue(line);
    }
}

impl Rdna4 {
    fn await_salu(&mut self, line: &mut Line) {
        if self.rewritten_by_salu.intersects(line.reads) {
            line.depctr.sa_sdst = 0;
            self.rewritten_by_salu = RegSet::EMPTY;
        }
    }

    fn await_valu(&mut self, line: &mut Line) {
        let unsafe_reads = self.rewritten_by_valu & line.reads;
        if unsafe_reads.intersects(RegSet::VCC) {
            line.depctr.va_vcc = 0;
            self.rewritten_by_valu = self.rewritten_by_valu.without(RegSet::VCC);
        }
        if unsafe_reads.intersects(RegSet::SGPRS) {
            line.depctr.va_sdst = 0;
            self.rewritten_by_valu = self.rewritten_by_valu.without(RegSet::SGPRS);
        }
    }
}
