//! The wait counters: a register that a load has yet to write, or an export to read, must be left alone.

use super::{Line, RegSet};
use crate::isa::{ExportTarget, Flags, Format, Instruction, Opcode, Waitcnt};

/// Events of one kind finish in order, except scalar loads.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    VectorLoad,
    Lds,
    ScalarLoad,
    ParameterLoad,
    PositionExport,
    OtherExport,
}

impl Kind {
    fn of(Instruction { opcode, defs, modifiers, .. }: &Instruction) -> Option<Self> {
        let positions = ExportTarget::position(0).0..=ExportTarget::position(4).0;
        Some(match opcode.format() {
            Format::Smem => Self::ScalarLoad,
            Format::Ds => Self::Lds,
            Format::Ldsdir => Self::ParameterLoad,
            Format::Exp if positions.contains(&modifiers.target.0) => Self::PositionExport,
            Format::Exp => Self::OtherExport,
            format if format.is_vmem() && !defs.is_empty() => Self::VectorLoad,
            _ => return None,
        })
    }

    fn counter(self, counts: &mut Waitcnt) -> &mut u8 {
        match self {
            Self::VectorLoad => &mut counts.vm,
            Self::Lds | Self::ScalarLoad => &mut counts.lgkm,
            Self::ParameterLoad | Self::PositionExport | Self::OtherExport => &mut counts.exp,
        }
    }

    fn is_export(self) -> bool {
        matches!(self, Self::PositionExport | Self::OtherExport)
    }
}

/// The registers that are busy until the counter has fallen to `later`.
#[derive(Clone, Copy, PartialEq)]
struct Event {
    kind: Kind,
    /// How many events are sure to finish after this one.
    later: u8,
    /// Sampler results can reach their registers out of order with those of other loads.
    uses_sampler: bool,
    registers: RegSet,
}

#[derive(Clone, Default, PartialEq)]
pub struct Counters {
    events: Vec<Event>,
    /// The registers of all events.
    busy: RegSet,
}

impl Counters {
    pub fn join(&mut self, other: &Self) {
        other.events.iter().for_each(|&event| self.add(event));
    }

    fn add(&mut self, event: Event) {
        self.busy |= event.registers;
        match self.events.iter_mut().find(|known| Event { registers: event.registers, ..**known } == event) {
            Some(known) => known.registers |= event.registers,
            None => self.events.push(event),
        }
    }

    pub fn issue(&mut self, line: &mut Line) {
        let Line { instruction, reads, writes, .. } = line;
        let kind = Kind::of(instruction);
        let uses_sampler = instruction.opcode.has(Flags::SAMPLER);
        let mut counts = Waitcnt::NONE;
        if self.busy.meets(*reads | *writes) {
            for event in &self.events {
                let writes_first =
                    Some(event.kind) == kind && event.kind != Kind::ScalarLoad && event.uses_sampler == uses_sampler;
                if (event.registers.meets(*reads) && !event.kind.is_export())
                    || (event.registers.meets(*writes) && !writes_first)
                {
                    let count = event.kind.counter(&mut counts);
                    *count = event.later.min(*count);
                }
            }
            self.wait(counts);
        }
        if instruction.opcode.format() == Format::Vinterp {
            instruction.modifiers.wait = std::mem::replace(&mut counts.exp, Waitcnt::NONE.exp);
        } else if instruction.opcode == Opcode::s_waitcnt {
            self.wait(Waitcnt::unpack(instruction.modifiers.imm));
        }
        line.waitcnt = counts;

        let Some(kind) = kind else { return };
        if kind != Kind::ScalarLoad {
            self.events.iter_mut().filter(|event| event.kind == kind).for_each(|event| event.later += 1);
            // The wave stalls rather than let a counter overflow.
            self.wait(Waitcnt::NONE);
        }
        let registers = if kind.is_export() { line.reads | RegSet::EXEC } else { line.writes };
        if !registers.is_empty() {
            self.add(Event { kind, later: 0, uses_sampler, registers });
        }
    }

    fn wait(&mut self, mut counts: Waitcnt) {
        self.events.retain(|event| event.later < *event.kind.counter(&mut counts));
        self.busy = self.events.iter().fold(RegSet::default(), |busy, event| busy | event.registers);
    }
}
