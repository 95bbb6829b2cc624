//! The hazards of `lds_param_load`, which writes its VGPR without regard to earlier instructions.
//!
//! | Hazard | Trigger | Cure |
//! | --- | --- | --- |
//! | LdsDirectVALU | it overwrites a VGPR that the VALU still uses | its own `wait_vdst` = 0 |
//! | LdsDirectVMEM | it overwrites a VGPR that VMEM or DS still reads | `vm_vsrc` = 0 |

use crate::finish::{Line, RegSet};
use crate::isa::{Depctr, Format};

#[derive(Clone, Default, PartialEq)]
pub struct ParameterLoads {
    used_by_valu: RegSet,
    read_by_memory: RegSet,
}

impl ParameterLoads {
    pub fn join(&mut self, other: &Self) {
        self.used_by_valu |= other.used_by_valu;
        self.read_by_memory |= other.read_by_memory;
    }

    /// The line must have the waits for its other hazards already.
    pub fn issue(&mut self, line: &mut Line) {
        // The hardware itself holds VALU instructions and exports until memory instructions have read their VGPRs,
        // and holds memory instructions and exports until the VALU has finished.
        match line.instruction.opcode.format() {
            format if format.is_valu() => {
                if line.depctr.va_vdst == 0 {
                    self.used_by_valu = RegSet::EMPTY;
                }
                self.used_by_valu |= (line.reads | line.writes) & RegSet::VGPRS;
                self.read_by_memory = RegSet::EMPTY;
            }
            format if format.is_vmem() || format == Format::Ds => {
                self.used_by_valu = RegSet::EMPTY;
                self.read_by_memory |= line.reads | line.writes;
            }
            Format::Exp => *self = Self::default(),
            Format::Ldsdir => self.issue_load(line),
            _ => {}
        }
    }

    fn issue_load(&mut self, line: &mut Line) {
        if self.used_by_valu.intersects(line.writes) {
            line.instruction.modifiers.wait = 0;
            self.used_by_valu = RegSet::EMPTY;
        } else {
            line.instruction.modifiers.wait = Depctr::NONE.va_vdst;
        }
        if self.read_by_memory.intersects(line.writes) {
            line.depctr.vm_vsrc = 0;
            self.read_by_memory = RegSet::EMPTY;
        }
    }
}
