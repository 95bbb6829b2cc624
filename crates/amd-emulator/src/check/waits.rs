//! The wait counters. An event counts as outstanding until a wait proves that it is not.

use std::fmt;

use amd::isa::{Depctr, Flags, Format, Instruction, Opcode, Reg, Waitcnt};

use super::{EXEC, Usage, first_common, is_vector_memory};
use crate::Fault;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Counter {
    Vm,
    Vs,
    Lgkm,
    Exp,
}

impl Counter {
    /// The wave stalls rather than have more events outstanding.
    fn maximum(self) -> u8 {
        if self == Self::Exp { Waitcnt::NONE.exp } else { Waitcnt::NONE.vm }
    }
}

impl fmt::Display for Counter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Vm => "vmcnt",
            Self::Vs => "vscnt",
            Self::Lgkm => "lgkmcnt",
            Self::Exp => "expcnt",
        })
    }
}

/// Events of one kind finish in order, scalar loads excepted. Different kinds may overtake each other.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    VectorLoad,
    VectorStore,
    Lds,
    ScalarLoad,
    Message,
    ParameterLoad,
    PositionExport,
    OtherExport,
}

impl Kind {
    const COUNT: usize = Self::OtherExport as usize + 1;

    fn of(Instruction { opcode, defs, srcs, modifiers }: &Instruction) -> Option<Self> {
        Some(match opcode.format() {
            _ if *opcode == Opcode::s_sendmsg => Self::Message,
            _ if *opcode == Opcode::s_sendmsg_rtn_b64 => Self::ScalarLoad,
            Format::Smem => Self::ScalarLoad,
            Format::Ds => Self::Lds,
            Format::Ldsdir => Self::ParameterLoad,
            Format::Exp if modifiers.target.is_position() => Self::PositionExport,
            Format::Exp => Self::OtherExport,
            format if !format.is_vmem() || srcs.is_empty() => return None,
            _ if defs.is_empty() => Self::VectorStore,
            _ => Self::VectorLoad,
        })
    }

    pub fn counter(self) -> Counter {
        match self {
            Self::VectorLoad => Counter::Vm,
            Self::VectorStore => Counter::Vs,
            Self::Lds | Self::ScalarLoad | Self::Message => Counter::Lgkm,
            Self::ParameterLoad | Self::PositionExport | Self::OtherExport => Counter::Exp,
        }
    }
}

#[derive(Clone)]
pub struct Event {
    pub kind: Kind,
    pub opcode: Opcode,
    pub usage: Usage,
    /// A VMEM or DS instruction that may not have read its VGPRs yet.
    pub may_be_reading: bool,
    pc: usize,
}

impl Event {
    /// Whether this event is sure to write its registers before a later instruction does. The results of samples and
    /// of rays are counted in order with other loads, but can reach the registers out of order.
    fn writes_before(&self, later: &Instruction) -> bool {
        Kind::of(later) == Some(self.kind)
            && self.kind != Kind::ScalarLoad
            && self.opcode.has(Flags::SAMPLER) == later.opcode.has(Flags::SAMPLER)
            && self.opcode.has(Flags::RAY) == later.opcode.has(Flags::RAY)
    }

    /// A register that a later instruction may not use while this is outstanding.
    fn conflict(&self, later: &Instruction, usage: &Usage) -> Option<Reg> {
        if self.opcode == Opcode::exp {
            // An export has yet to read its sources, and exec.
            return first_common(&usage.writes, &self.usage.reads).or_else(|| first_common(&usage.writes, &[EXEC]));
        }
        let overwritten = || first_common(&usage.writes, &self.usage.writes).filter(|_| !self.writes_before(later));
        first_common(&usage.reads, &self.usage.writes).or_else(overwritten)
    }
}

#[derive(Clone, Default)]
pub struct Waits {
    /// Oldest first.
    events: Vec<Event>,
}

impl Waits {
    pub fn pending(&self) -> impl Iterator<Item = &Event> {
        self.events.iter()
    }

    /// Applies the waits that an instruction makes, then looks for registers that it is too early to use.
    pub fn check(&mut self, instruction: &Instruction, usage: &Usage) -> Result<(), Fault> {
        self.apply_waits(instruction);
        for event in &self.events {
            if let Some(register) = event.conflict(instruction, usage) {
                return Err(Fault::MissingWait { counter: event.kind.counter(), register, pending: event.pc });
            }
        }
        Ok(())
    }

    pub fn record(&mut self, instruction: &Instruction, usage: &Usage, pc: usize) {
        let opcode = instruction.opcode;
        let format = instruction.opcode.format();
        let waits_for_reads =
            opcode == Opcode::s_waitcnt_depctr && Depctr::unpack(instruction.modifiers.imm).vm_vsrc == 0;
        if waits_for_reads || format.is_valu() || format == Format::Exp {
            for event in &mut self.events {
                event.may_be_reading = false;
            }
        }
        let Some(kind) = Kind::of(instruction) else { return };
        // A loop of scalar loads that never waits must not grow the list for ever.
        self.events.retain(|event| event.kind != Kind::ScalarLoad || event.pc != pc);
        self.events.push(Event { kind, opcode, usage: usage.clone(), may_be_reading: is_vector_memory(format), pc });
        self.wait(kind.counter(), kind.counter().maximum());
    }

    fn apply_waits(&mut self, Instruction { opcode, modifiers, .. }: &Instruction) {
        match opcode {
            Opcode::s_waitcnt => {
                let Waitcnt { vm, lgkm, exp } = Waitcnt::unpack(modifiers.imm);
                self.wait(Counter::Vm, vm);
                self.wait(Counter::Lgkm, lgkm);
                self.wait(Counter::Exp, exp);
            }
            Opcode::s_waitcnt_vscnt => self.wait(Counter::Vs, modifiers.imm as u8),
            _ if opcode.format() == Format::Vinterp => self.wait(Counter::Exp, modifiers.wait),
            _ => {}
        }
    }

    /// With at most `count` events outstanding, one is finished if `count` others cannot finish before it.
    fn wait(&mut self, counter: Counter, count: u8) {
        // For each kind, how many events come after the one that is being looked at.
        let mut later = [0; Kind::COUNT];
        for event in &self.events {
            later[event.kind as usize] += 1;
        }
        self.events.retain(|event| {
            later[event.kind as usize] -= 1;
            let queued_behind = if event.kind == Kind::ScalarLoad { 0 } else { later[event.kind as usize] };
            event.kind.counter() != counter || queued_behind < usize::from(count)
        });
    }
}
