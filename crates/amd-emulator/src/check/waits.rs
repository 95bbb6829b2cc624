//! The wait counters. An event counts as outstanding until a wait proves that it is not.

use std::fmt;

use amd::isa::{Depctr, Flags, Format, Instruction, Opcode, Reg, Waitcnt};

use super::{EXEC, Usage, first_common, is_vector_memory};
use crate::{Fault, Model};

/// Those from `Load` on are RDNA4's, which has none of the first three.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Counter {
    Vm,
    Vs,
    Lgkm,
    Exp,
    Load,
    Store,
    Sample,
    Bvh,
    Ds,
    Km,
}

impl Counter {
    /// The wave stalls rather than have more events outstanding.
    fn maximum(self) -> u8 {
        match self {
            Self::Exp | Self::Bvh => 7,
            Self::Km => 31,
            _ => 63,
        }
    }
}

impl fmt::Display for Counter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}cnt", format!("{self:?}").to_lowercase())
    }
}

/// Events of one kind finish in order, scalar loads excepted. Different kinds may overtake each other.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    VectorLoad,
    /// These two are vector loads, unless they have counters of their own.
    Sample,
    Ray,
    VectorStore,
    Lds,
    ScalarLoad,
    Message,
    ParameterLoad,
    PositionExport,
    ParameterExport,
    OtherExport,
}

impl Kind {
    const COUNT: usize = Self::OtherExport as usize + 1;

    fn of(Instruction { opcode, defs, srcs, modifiers }: &Instruction, model: &Model) -> Option<Self> {
        Some(match opcode.format() {
            _ if *opcode == Opcode::s_sendmsg => Self::Message,
            _ if *opcode == Opcode::s_sendmsg_rtn_b64 => Self::ScalarLoad,
            Format::Smem => Self::ScalarLoad,
            Format::Ds => Self::Lds,
            Format::Ldsdir => Self::ParameterLoad,
            Format::Exp if modifiers.target.is_position() => Self::PositionExport,
            Format::Exp if modifiers.target.is_parameter() => Self::ParameterExport,
            Format::Exp => Self::OtherExport,
            format if !format.is_vmem() || srcs.is_empty() => return None,
            _ if defs.is_empty() => Self::VectorStore,
            _ if model.has_split_counters && opcode.has(Flags::SAMPLER) => Self::Sample,
            _ if model.has_split_counters && opcode.has(Flags::RAY) => Self::Ray,
            _ => Self::VectorLoad,
        })
    }

    fn counter(self, model: &Model) -> Counter {
        let (shared, split) = match self {
            Self::VectorLoad => (Counter::Vm, Counter::Load),
            Self::Sample => (Counter::Vm, Counter::Sample),
            Self::Ray => (Counter::Vm, Counter::Bvh),
            Self::VectorStore => (Counter::Vs, Counter::Store),
            Self::Lds => (Counter::Lgkm, Counter::Ds),
            Self::ScalarLoad | Self::Message => (Counter::Lgkm, Counter::Km),
            Self::ParameterLoad | Self::PositionExport | Self::ParameterExport | Self::OtherExport => {
                return Counter::Exp;
            }
        };
        if model.has_split_counters { split } else { shared }
    }
}

#[derive(Clone)]
pub struct Event {
    pub kind: Kind,
    counter: Counter,
    pub opcode: Opcode,
    pub usage: Usage,
    /// A VMEM or DS instruction that may not have read its VGPRs yet.
    pub may_be_reading: bool,
    pc: usize,
}

impl Event {
    /// Whether this event is sure to write its registers before a later instruction does. The results of samples and
    /// of rays are counted in order with other loads, but can reach the registers out of order.
    fn writes_before(&self, later: &Instruction, model: &Model) -> bool {
        Kind::of(later, model) == Some(self.kind)
            && !(model.has_split_counters && self.opcode.format().is_vmem())
            && self.kind != Kind::ScalarLoad
            && self.opcode.has(Flags::SAMPLER) == later.opcode.has(Flags::SAMPLER)
            && self.opcode.has(Flags::RAY) == later.opcode.has(Flags::RAY)
    }

    /// A register that a later instruction may not use while this is outstanding.
    fn conflict(&self, later: &Instruction, usage: &Usage, model: &Model) -> Option<Reg> {
        if self.opcode == Opcode::exp {
            // An export has yet to read its sources, and exec.
            return first_common(&usage.writes, &self.usage.reads).or_else(|| first_common(&usage.writes, &[EXEC]));
        }
        let overwritten =
            || first_common(&usage.writes, &self.usage.writes).filter(|_| !self.writes_before(later, model));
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
    pub fn check(&mut self, instruction: &Instruction, usage: &Usage, model: &Model) -> Result<(), Fault> {
        self.apply_waits(instruction);
        for event in &self.events {
            if let Some(register) = event.conflict(instruction, usage, model) {
                return Err(Fault::MissingWait { counter: event.counter, register, pending: event.pc });
            }
        }
        Ok(())
    }

    pub fn record(&mut self, instruction: &Instruction, usage: &Usage, pc: usize, model: &Model) {
        let opcode = instruction.opcode;
        let format = instruction.opcode.format();
        let waits_for_reads =
            opcode == Opcode::s_waitcnt_depctr && Depctr::unpack(instruction.modifiers.imm).vm_vsrc == 0;
        if waits_for_reads || format.is_valu() || format == Format::Exp {
            for event in &mut self.events {
                event.may_be_reading = false;
            }
        }
        let Some(kind) = Kind::of(instruction, model) else { return };
        let counter = kind.counter(model);
        // A loop of scalar loads that never waits must not grow the list for ever.
        self.events.retain(|event| event.kind != Kind::ScalarLoad || event.pc != pc);
        self.events.push(Event {
            kind,
            counter,
            opcode,
            usage: usage.clone(),
            may_be_reading: is_vector_memory(format),
            pc,
        });
        self.wait(counter, counter.maximum());
    }

    fn apply_waits(&mut self, Instruction { opcode, modifiers, .. }: &Instruction) {
        let [high, low] = modifiers.imm.to_be_bytes();
        match opcode {
            Opcode::s_waitcnt => {
                let Waitcnt { vm, lgkm, exp } = Waitcnt::unpack(modifiers.imm);
                self.wait(Counter::Vm, vm);
                self.wait(Counter::Lgkm, lgkm);
                self.wait(Counter::Exp, exp);
            }
            Opcode::s_waitcnt_vscnt => self.wait(Counter::Vs, low),
            Opcode::s_wait_loadcnt => self.wait(Counter::Load, low),
            Opcode::s_wait_storecnt => self.wait(Counter::Store, low),
            Opcode::s_wait_samplecnt => self.wait(Counter::Sample, low),
            Opcode::s_wait_bvhcnt => self.wait(Counter::Bvh, low),
            Opcode::s_wait_expcnt => self.wait(Counter::Exp, low),
            Opcode::s_wait_dscnt => self.wait(Counter::Ds, low),
            Opcode::s_wait_kmcnt => self.wait(Counter::Km, low),
            Opcode::s_wait_loadcnt_dscnt => {
                self.wait(Counter::Load, high);
                self.wait(Counter::Ds, low);
            }
            Opcode::s_wait_storecnt_dscnt => {
                self.wait(Counter::Store, high);
                self.wait(Counter::Ds, low);
            }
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
            event.counter != counter || queued_behind < usize::from(count)
        });
    }
}
