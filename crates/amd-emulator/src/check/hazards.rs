//! The pipeline hazards of each generation, under LLVM's names.

use std::collections::VecDeque;

use amd::isa::{Depctr, Flags, Format, Instruction, Opcode, Reg, RegRange, Src, WaveSize, is_inline_constant, message};
use smallvec::SmallVec;

use super::sgpr_reads::SgprReads;
use super::waits::{Kind, Waits};
use super::{EXEC, Usage, is_vector_memory};
use crate::Model;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Hazard {
    /// A VALU instruction reads a transcendental result, with at most five VALU and one transcendental between.
    TransUse,
    /// `lds_param_load` overwrites a VGPR that a VALU instruction beyond the reach of its `wait_vdst` uses.
    LdsDirectValu,
    /// `lds_param_load` overwrites a VGPR that a VMEM or DS instruction may still be reading.
    LdsDirectVmem,
    /// A permlane is the first VALU instruction after a compare that writes exec.
    VcmpxPermlane,
    /// In wave64, a VALU instruction reads two VGPRs just written on either side of a SALU write of exec.
    PartialForwarding,
    /// In wave64, an SGPR is read as a lane mask, rewritten, and read again.
    MaskWrite,
    /// VGPRs are released without an `s_nop` just before, or with scratch stores outstanding.
    Deallocation,
    /// An SGPR that the VALU has read, or the other of its pair, is rewritten and read again.
    ReadSgpr,
}

/// No more VALU instructions than this are in the pipeline.
const VALU_DEPTH: usize = 15;
/// TransUse: the most VALU instructions, and transcendentals among them, that leave a result unsafe to read.
const TRANS_USE_VALU: usize = 5;
const TRANS_USE_TRANSCENDENTALS: usize = 1;
/// PartialForwarding: the most VALU instructions after the newer write, and the most that the older is further back.
const FORWARDING_AGE: usize = 4;
const FORWARDING_DISTANCE: usize = 3;

#[derive(Clone)]
struct Valu {
    usage: Usage,
    is_transcendental: bool,
    /// A SALU instruction wrote exec between the previous VALU instruction and this one.
    follows_exec_write: bool,
}

#[derive(Clone, Default)]
pub struct Hazards {
    /// VALU instructions that may not have finished, newest first: the index is the number issued since.
    in_flight: VecDeque<Valu>,
    exec_written_by_salu: bool,
    exec_written_by_compare: bool,
    follows_nop: bool,
    masks: MaskWrites,
    sgpr_reads: SgprReads,
}

impl Hazards {
    pub fn issue(
        &mut self,
        instruction: &Instruction,
        usage: &Usage,
        waits: &Waits,
        model: &Model,
        wave: WaveSize,
    ) -> Result<(), Hazard> {
        if model.has_common_hazards
            && let Some(hazard) = self.find(instruction, usage, waits)
        {
            return Err(hazard);
        }
        if model.has_forwarding_hazards {
            if instruction.opcode.format().is_valu()
                && let Some(hazard) = self.find_forwarding_hazard(usage, wave)
            {
                return Err(hazard);
            }
            if wave == WaveSize::Wave64 {
                self.masks.issue(instruction, usage)?;
            }
        }
        if model.has_sgpr_read_hazard {
            self.sgpr_reads.issue(instruction, usage)?;
        }
        self.record(instruction, usage);
        Ok(())
    }

    fn find(&self, instruction: &Instruction, usage: &Usage, waits: &Waits) -> Option<Hazard> {
        let Instruction { opcode, modifiers, .. } = instruction;
        match opcode {
            Opcode::lds_param_load if self.is_in_use_by_valu(usage.writes[0], modifiers.wait) => {
                Some(Hazard::LdsDirectValu)
            }
            Opcode::lds_param_load => {
                let is_in_use =
                    waits.pending().any(|event| event.may_be_reading && event.usage.touches(usage.writes[0]));
                is_in_use.then_some(Hazard::LdsDirectVmem)
            }
            Opcode::s_sendmsg if modifiers.imm == message::DEALLOC_VGPRS => {
                let is_spilling = waits
                    .pending()
                    .any(|event| event.kind == Kind::VectorStore && event.opcode.format() == Format::Scratch);
                (is_spilling || !self.follows_nop).then_some(Hazard::Deallocation)
            }
            Opcode::v_permlane16_b32 | Opcode::v_permlanex16_b32 | Opcode::v_permlane64_b32
                if self.exec_written_by_compare =>
            {
                Some(Hazard::VcmpxPermlane)
            }
            _ => None,
        }
    }

    /// `wait_vdst` counts instructions in order, which says nothing once a transcendental can be overtaken.
    fn is_in_use_by_valu(&self, destination: RegRange, wait: u8) -> bool {
        let Some(age) = self.in_flight.iter().position(|valu| valu.usage.touches(destination)) else { return false };
        let is_in_order = self.in_flight.range(..=age).all(|valu| !valu.is_transcendental);
        let sufficient_wait = if is_in_order { age } else { 0 };
        usize::from(wait) > sufficient_wait
    }

    fn find_forwarding_hazard(&self, usage: &Usage, wave: WaveSize) -> Option<Hazard> {
        let vgprs = usage.reads.iter().filter(|range| range.first.is_vgpr());
        let writers = vgprs.filter_map(|&range| self.in_flight.iter().position(|valu| valu.usage.writes_to(range)));
        let mut ages: SmallVec<[usize; 6]> = writers.collect();
        ages.sort_unstable();
        if ages.iter().any(|&age| self.is_unfinished_transcendental(age)) {
            return Some(Hazard::TransUse);
        }
        (wave == WaveSize::Wave64 && self.straddles_exec_write(&ages)).then_some(Hazard::PartialForwarding)
    }

    fn is_unfinished_transcendental(&self, age: usize) -> bool {
        let transcendentals_since = self.in_flight.range(..age).filter(|valu| valu.is_transcendental).count();
        self.in_flight[age].is_transcendental
            && age <= TRANS_USE_VALU
            && transcendentals_since <= TRANS_USE_TRANSCENDENTALS
    }

    /// Whether the newest of these writers is recent, and another is just on the far side of a write of exec.
    fn straddles_exec_write(&self, ages: &[usize]) -> bool {
        let Some(&newest) = ages.first().filter(|&&age| age <= FORWARDING_AGE) else { return false };
        let crosses = |older: usize| self.in_flight.range(newest..older).any(|valu| valu.follows_exec_write);
        ages.iter().any(|&older| older - newest <= FORWARDING_DISTANCE && crosses(older))
    }

    fn record(&mut self, Instruction { opcode, modifiers, .. }: &Instruction, usage: &Usage) {
        self.follows_nop = *opcode == Opcode::s_nop;
        match opcode.format() {
            format if format.is_valu() => {
                self.exec_written_by_compare = format == Format::Vopc && usage.writes_to(EXEC);
                self.in_flight.truncate(VALU_DEPTH - 1);
                self.in_flight.push_front(Valu {
                    usage: usage.clone(),
                    is_transcendental: opcode.has(Flags::TRANSCENDENTAL),
                    follows_exec_write: std::mem::take(&mut self.exec_written_by_salu),
                });
            }
            format if format.is_salu() => self.exec_written_by_salu |= usage.writes_to(EXEC),
            // These do not issue until the VALU has written every VGPR.
            format if is_vector_memory(format) || format == Format::Exp => self.wait_for_valu(0),
            Format::Ldsdir => self.wait_for_valu(modifiers.wait),
            _ if *opcode == Opcode::s_waitcnt_depctr => self.wait_for_valu(Depctr::unpack(modifiers.imm).va_vdst),
            _ => {}
        }
    }

    fn wait_for_valu(&mut self, count: u8) {
        if count == 0 || self.in_flight.iter().all(|valu| !valu.is_transcendental) {
            self.in_flight.truncate(count.into());
        }
    }
}

/// Sets of SGPRs, VCC included, on their way to [`Hazard::MaskWrite`].
#[derive(Clone, Default)]
struct MaskWrites {
    read_as_mask: u128,
    rewritten_by_salu: u128,
    rewritten_by_valu: u128,
}

impl MaskWrites {
    const VCC: u128 = 3 << Reg::VCC.0;

    fn issue(&mut self, instruction: &Instruction, usage: &Usage) -> Result<(), Hazard> {
        let format = instruction.opcode.format();
        let reads = sgpr_set(&usage.reads);
        let writes = sgpr_set(&usage.writes);
        if (format.is_salu() || format.is_valu()) && reads & (self.rewritten_by_salu | self.rewritten_by_valu) != 0 {
            return Err(Hazard::MaskWrite);
        }
        if format.is_salu() {
            self.rewritten_by_salu |= writes & self.read_as_mask;
        } else if format.is_valu() {
            // Any other use of the VALU's scalar port pushes the earlier mask out.
            if reads != 0 || has_literal(instruction) {
                self.read_as_mask = 0;
            }
            self.rewritten_by_valu |= writes & self.read_as_mask;
            self.read_as_mask |= sgpr_set(usage.mask.as_slice());
        } else if instruction.opcode == Opcode::s_waitcnt_depctr {
            self.wait(Depctr::unpack(instruction.modifiers.imm));
        }
        Ok(())
    }

    fn wait(&mut self, depctr: Depctr) {
        let mut finished = 0;
        if depctr.sa_sdst == 0 {
            finished |= self.rewritten_by_salu;
            self.rewritten_by_salu = 0;
        }
        if depctr.va_vcc == 0 {
            finished |= self.rewritten_by_valu & Self::VCC;
            self.rewritten_by_valu &= !Self::VCC;
        }
        if depctr.va_sdst == 0 {
            finished |= self.rewritten_by_valu & !Self::VCC;
            self.rewritten_by_valu &= Self::VCC;
        }
        self.read_as_mask &= !finished;
    }
}

pub(super) fn sgpr_set(ranges: &[RegRange]) -> u128 {
    ranges.iter().flat_map(|range| range.regs()).filter(|&reg| reg <= Reg::VCC_HI).fold(0, |set, reg| set | 1 << reg.0)
}

fn has_literal(instruction: &Instruction) -> bool {
    instruction.srcs.iter().enumerate().any(|(index, &src)| match src {
        Src::Const(bits) => !is_inline_constant(bits.0, instruction.src_type(index)),
        Src::Reg(_) | Src::Off => false,
    })
}
