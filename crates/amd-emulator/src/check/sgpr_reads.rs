//! RDNA4's [`Hazard::ReadSgpr`].

use amd::isa::{Depctr, Format, Instruction, Opcode, Reg};

use super::hazards::sgpr_set;
use super::{Hazard, Usage};

const VCC: u128 = 3 << Reg::VCC.0;
const EVEN: u128 = u128::MAX / 3;

/// Sets of SGPRs, VCC included.
#[derive(Clone, Default)]
pub struct SgprReads {
    /// The pairs that the VALU has read.
    tracked: u128,
    rewritten_by_salu: u128,
    rewritten_by_valu: u128,
}

impl SgprReads {
    pub fn issue(&mut self, instruction: &Instruction, usage: &Usage) -> Result<(), Hazard> {
        let reads = sgpr_set(&usage.reads);
        let writes = sgpr_set(&usage.writes);
        match instruction.opcode.format() {
            Format::Smem | Format::Mubuf | Format::Mimg => {
                self.rewritten_by_salu = 0;
                self.rewritten_by_valu = 0;
            }
            _ if instruction.opcode == Opcode::s_waitcnt_depctr => self.wait(Depctr::unpack(instruction.modifiers.imm)),
            format if format.is_valu() => {
                if reads & (self.rewritten_by_salu | self.rewritten_by_valu) != 0 {
                    return Err(Hazard::ReadSgpr);
                }
                let even = (reads | reads >> 1) & EVEN;
                self.tracked |= even | even << 1;
                self.rewritten_by_valu |= writes & self.tracked;
            }
            format if format.is_salu() || format == Format::Sopp => {
                if reads & self.rewritten_by_salu != 0 {
                    return Err(Hazard::ReadSgpr);
                }
                // The SALU itself waits for the VALU's writes before it reads.
                for file in [VCC, !VCC] {
                    if reads & self.tracked & file != 0 {
                        self.rewritten_by_valu &= !file;
                    }
                }
                self.rewritten_by_salu |= writes & self.tracked;
            }
            _ => {}
        }
        Ok(())
    }

    fn wait(&mut self, depctr: Depctr) {
        if depctr.sa_sdst == 0 {
            self.rewritten_by_salu = 0;
        }
        if depctr.va_vcc == 0 {
            self.rewritten_by_valu &= !VCC;
        }
        if depctr.va_sdst == 0 {
            self.rewritten_by_valu &= VCC;
        }
    }
}
