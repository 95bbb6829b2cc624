//! The rules that the hardware relies on the compiler to keep, checked along the path that a wave takes.
//!
//! They are written apart from the compiler's, and name the opcodes with special hazards themselves, so that a
//! mistake in one is caught by the other.

mod hazards;
mod sgpr_reads;
mod waits;

pub use hazards::Hazard;
pub use waits::Counter;

use amd::isa::{Flags, Format, Instruction, Opcode, Reg, RegRange, Type, WaveSize};
use smallvec::SmallVec;

use super::{Fault, Model};

type Ranges = SmallVec<[RegRange; 4]>;

/// The registers that an instruction reads and writes, implied ones included, apart from SCC and reads of exec.
#[derive(Clone, Default)]
pub struct Usage {
    reads: Ranges,
    writes: Ranges,
    /// The source that is a lane mask.
    mask: Option<RegRange>,
}

impl Usage {
    pub fn of(instruction: &Instruction, wave: WaveSize) -> Self {
        let Instruction { opcode, srcs, .. } = instruction;
        let is_real = |range: &RegRange| range.first != Reg::NULL;
        let mask = (0..srcs.len()).find(|&index| instruction.src_type(index) == Type::Mask);
        let mut usage = Self {
            reads: instruction.src_ranges(wave).filter(is_real).collect(),
            writes: instruction.def_ranges(wave).filter(is_real).collect(),
            mask: mask.and_then(|index| srcs[index].reg()).map(|reg| reg.range(wave.mask_dwords())),
        };
        if instruction.reads_m0() {
            usage.reads.push(Reg::M0.range(1));
        }
        if matches!(opcode, Opcode::s_cbranch_vccz | Opcode::s_cbranch_vccnz) {
            usage.reads.push(Reg::VCC.range(wave.mask_dwords()));
        }
        if opcode.has(Flags::WRITES_EXEC) {
            usage.writes.push(EXEC);
        }
        usage
    }

    fn all(&self) -> impl Iterator<Item = &RegRange> {
        self.reads.iter().chain(&self.writes)
    }

    fn touches(&self, range: RegRange) -> bool {
        self.all().any(|ours| ours.overlaps(range))
    }

    fn writes_to(&self, range: RegRange) -> bool {
        self.writes.iter().any(|ours| ours.overlaps(range))
    }
}

const EXEC: RegRange = Reg::EXEC.range(2);

/// A register that is in both lists.
fn first_common(ours: &[RegRange], theirs: &[RegRange]) -> Option<Reg> {
    ours.iter().find_map(|ours| {
        theirs.iter().find(|theirs| ours.overlaps(**theirs)).map(|theirs| ours.first.max(theirs.first))
    })
}

/// VMEM and DS, which read their VGPRs some time after they issue.
fn is_vector_memory(format: Format) -> bool {
    format.is_vmem() || format == Format::Ds
}

#[derive(Clone, Default)]
pub struct Checker {
    waits: waits::Waits,
    hazards: hazards::Hazards,
}

impl Checker {
    /// Checks an instruction that is about to execute, and records it.
    pub fn issue(
        &mut self,
        instruction: &Instruction,
        usage: &Usage,
        pc: usize,
        model: &Model,
        wave: WaveSize,
    ) -> Result<(), Fault> {
        if let Some(range) = usage.all().find(|range| !range.is_valid()) {
            return Err(Fault::BadRegister(range.first));
        }
        self.waits.check(instruction, usage, model)?;
        self.hazards.issue(instruction, usage, &self.waits, model, wave).map_err(Fault::Hazard)?;
        self.waits.record(instruction, usage, pc, model);
        Ok(())
    }

    pub fn has_pending_stores(&self) -> bool {
        self.waits.pending().any(|event| event.kind == waits::Kind::VectorStore)
    }
}
