//! The wait counters: a register that a load has yet to write, or an export to read, must be left alone.

use super::{Line, RegSet};
use crate::isa::{Flags, Format, Instruction, Opcode, Waitcnt};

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
        Some(match opcode.format() {
            Format::Smem => Self::ScalarLoad,
            Format::Sop1 if *opcode == Opcode::s_sendmsg_rtn_b64 => Self::ScalarLoad,
            Format::Ds => Self::Lds,
            Format::Ldsdir => Self::ParameterLoad,
            Format::Exp if modifiers.target.is_position() => Self::PositionExport,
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
    /// Samples, tests of rays and other loads can reach their registers out of order with each other.
    unit: Flags,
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
        for &event in &other.events {
            self.add(event);
        }
    }

    fn add(&mut self, event: Event) {
        self.busy |= event.registers;
        let finishes_with =
            |known: &&mut Event| known.kind == event.kind && known.later == event.later && known.unit == event.unit;
        match self.events.iter_mut().find(finishes_with) {
            Some(known) => known.registers |= event.registers,
            None => self.events.push(event),
        }
    }

    /// Gives a line the wait that it needs, and records the event that it starts.
    pub fn issue(&mut self, line: &mut Line) {
        let kind = Kind::of(&line.instruction);
        let unit = line.instruction.opcode.info().flags & (Flags::SAMPLER | Flags::RAY);
        line.waitcnt = Waitcnt::NONE;
        if self.busy.intersects(line.reads | line.writes) {
            line.waitcnt = self.needed_wait(line, kind, unit);
            self.wait(line.waitcnt);
        }

        let Instruction { opcode, modifiers, .. } = &mut line.instruction;
        if opcode.format() == Format::Vinterp {
            // Interpolation has a field of its own for this counter.
            modifiers.wait = line.waitcnt.exp;
            line.waitcnt.exp = Waitcnt::NONE.exp;
        } else if *opcode == Opcode::s_waitcnt {
            self.wait(Waitcnt::unpack(modifiers.imm));
        }

        if let Some(kind) = kind {
            let registers = if kind.is_export() { line.reads | RegSet::EXEC } else { line.writes };
            self.start(Event { kind, later: 0, unit, registers });
        }
    }

    fn needed_wait(&self, line: &Line, kind: Option<Kind>, unit: Flags) -> Waitcnt {
        let mut counts = Waitcnt::NONE;
        for event in &self.events {
            // A load may overwrite the result of an earlier one that is sure to arrive first.
            let is_in_order = Some(event.kind) == kind && event.kind != Kind::ScalarLoad && event.unit == unit;
            let reads_too_soon = !event.kind.is_export() && event.registers.intersects(line.reads);
            let writes_too_soon = !is_in_order && event.registers.intersects(line.writes);
            if reads_too_soon || writes_too_soon {
                let count = event.kind.counter(&mut counts);
                *count = event.later.min(*count);
            }
        }
        counts
    }

    fn start(&mut self, event: Event) {
        if event.kind != Kind::ScalarLoad {
            for earlier in self.events.iter_mut().filter(|earlier| earlier.kind == event.kind) {
                earlier.later += 1;
            }
            // The wave stalls rather than let a counter overflow, which finishes the oldest events.
            self.wait(Waitcnt::NONE);
        }
        if !event.registers.is_empty() {
            self.add(event);
        }
    }

    /// Forgets the events that are sure to have finished once the counters are at most `counts`.
    fn wait(&mut self, mut counts: Waitcnt) {
        self.events.retain(|event| event.later < *event.kind.counter(&mut counts));
        self.busy = self.events.iter().fold(RegSet::EMPTY, |busy, event| busy | event.registers);
    }
}
