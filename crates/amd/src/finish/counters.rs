//! The counters of outstanding accesses, and the instructions that wait for them.

use std::ops::{Index, IndexMut};

use arrayvec::ArrayVec;

use super::Prefix;
use crate::isa::{Flags, Format, Instruction, Opcode, Waitcnt};

/// Events of one kind finish in order, except scalar loads.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum EventKind {
    VectorLoad,
    Sample,
    Ray,
    VectorStore,
    Lds,
    ScalarLoad,
    ParameterLoad,
    PositionExport,
    ParameterExport,
    OtherExport,
}

impl EventKind {
    /// Stores are left out, since they keep no register busy.
    pub(super) fn of(Instruction { opcode, defs, modifiers, .. }: &Instruction) -> Option<Self> {
        Some(match opcode.format() {
            Format::Smem => Self::ScalarLoad,
            Format::Sop1 if *opcode == Opcode::s_sendmsg_rtn_b64 => Self::ScalarLoad,
            Format::Ds => Self::Lds,
            Format::Ldsdir => Self::ParameterLoad,
            Format::Exp if modifiers.target.is_position() => Self::PositionExport,
            Format::Exp if modifiers.target.is_parameter() => Self::ParameterExport,
            Format::Exp => Self::OtherExport,
            Format::Mimg if opcode.has(Flags::SAMPLER) => Self::Sample,
            Format::Mimg if opcode.has(Flags::RAY) => Self::Ray,
            format if format.is_vmem() && !defs.is_empty() => Self::VectorLoad,
            _ => return None,
        })
    }

    pub(super) fn is_export(self) -> bool {
        matches!(self, Self::PositionExport | Self::ParameterExport | Self::OtherExport)
    }

    pub(super) fn is_vector_load(self) -> bool {
        matches!(self, Self::VectorLoad | Self::Sample | Self::Ray)
    }
}

/// As RDNA4 has them. Where there are fewer, `Load` is `vmcnt`, `Store` is `vscnt` and `Lds` is `lgkmcnt`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Counter {
    Load,
    Sample,
    Ray,
    Store,
    Lds,
    Scalar,
    Export,
}

/// RDNA4's instruction for each counter.
const SPLIT_WAITS: [(Counter, Opcode); 7] = [
    (Counter::Load, Opcode::s_wait_loadcnt),
    (Counter::Sample, Opcode::s_wait_samplecnt),
    (Counter::Ray, Opcode::s_wait_bvhcnt),
    (Counter::Store, Opcode::s_wait_storecnt),
    (Counter::Lds, Opcode::s_wait_dscnt),
    (Counter::Scalar, Opcode::s_wait_kmcnt),
    (Counter::Export, Opcode::s_wait_expcnt),
];

/// Those that wait for the LDS counter too, whose count is in the low byte.
const WAITS_WITH_LDS: [(Counter, Opcode); 2] =
    [(Counter::Load, Opcode::s_wait_loadcnt_dscnt), (Counter::Store, Opcode::s_wait_storecnt_dscnt)];

/// How many events of each counter may still be outstanding.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Counts([u8; 7]);

impl Counts {
    /// Every counter at its maximum, which waits for nothing.
    pub const NONE: Self = Self([63, 63, 7, 63, 63, 31, 7]);

    /// What an instruction with [`Flags::WAIT`] waits for, stores aside.
    pub(super) fn awaited_by(opcode: Opcode, imm: u16) -> Self {
        let mut counts = Self::NONE;
        let counter_in = |table: &[(Counter, Opcode)]| table.iter().find(|row| row.1 == opcode).map(|row| row.0);
        if opcode == Opcode::s_waitcnt {
            let Waitcnt { vm, lgkm, exp } = Waitcnt::unpack(imm);
            counts[Counter::Load] = vm;
            counts[Counter::Lds] = lgkm;
            counts[Counter::Export] = exp;
        } else if let Some(counter) = counter_in(&SPLIT_WAITS) {
            counts[counter] = imm as u8;
        } else if let Some(counter) = counter_in(&WAITS_WITH_LDS) {
            [counts[counter], counts[Counter::Lds]] = imm.to_be_bytes();
        }
        counts
    }

    fn waits_for(self, counter: Counter) -> bool {
        self[counter] < Self::NONE[counter]
    }

    fn take(&mut self, counter: Counter) -> u8 {
        std::mem::replace(&mut self[counter], Self::NONE[counter])
    }
}

impl Index<Counter> for Counts {
    type Output = u8;

    fn index(&self, counter: Counter) -> &u8 {
        &self.0[counter as usize]
    }
}

impl IndexMut<Counter> for Counts {
    fn index_mut(&mut self, counter: Counter) -> &mut u8 {
        &mut self.0[counter as usize]
    }
}

pub type WaitInstructions = ArrayVec<Prefix, 6>;

/// How a generation counts.
pub struct WaitRules {
    samples: Counter,
    rays: Counter,
    scalar_loads: Counter,
    /// Vector loads of one kind reach their registers in order, so that one can overwrite another's result.
    pub(super) loads_write_in_order: bool,
    pub(super) instructions: fn(Counts) -> WaitInstructions,
}

impl WaitRules {
    pub const SHARED_COUNTERS: Self = Self {
        samples: Counter::Load,
        rays: Counter::Load,
        scalar_loads: Counter::Lds,
        loads_write_in_order: true,
        instructions: shared_waits,
    };

    pub const SPLIT_COUNTERS: Self = Self {
        samples: Counter::Sample,
        rays: Counter::Ray,
        scalar_loads: Counter::Scalar,
        loads_write_in_order: false,
        instructions: split_waits,
    };

    pub(super) fn counter(&self, kind: EventKind) -> Counter {
        match kind {
            EventKind::VectorLoad => Counter::Load,
            EventKind::Sample => self.samples,
            EventKind::Ray => self.rays,
            EventKind::VectorStore => Counter::Store,
            EventKind::Lds => Counter::Lds,
            EventKind::ScalarLoad => self.scalar_loads,
            _ => Counter::Export,
        }
    }

    /// The instructions that wait for every event of these kinds.
    pub fn drain(&self, kinds: &[EventKind]) -> WaitInstructions {
        let mut counts = Counts::NONE;
        for &kind in kinds {
            counts[self.counter(kind)] = 0;
        }
        (self.instructions)(counts)
    }
}

fn shared_waits(counts: Counts) -> WaitInstructions {
    let mut waits = WaitInstructions::new();
    let waitcnt = Waitcnt { vm: counts[Counter::Load], lgkm: counts[Counter::Lds], exp: counts[Counter::Export] };
    if waitcnt != Waitcnt::NONE {
        waits.push(Prefix { opcode: Opcode::s_waitcnt, imm: waitcnt.pack() });
    }
    if counts.waits_for(Counter::Store) {
        waits.push(Prefix { opcode: Opcode::s_waitcnt_vscnt, imm: counts[Counter::Store].into() });
    }
    waits
}

fn split_waits(mut counts: Counts) -> WaitInstructions {
    let mut waits = WaitInstructions::new();
    for (counter, opcode) in WAITS_WITH_LDS {
        if counts.waits_for(counter) && counts.waits_for(Counter::Lds) {
            waits.push(Prefix { opcode, imm: u16::from_be_bytes([counts.take(counter), counts.take(Counter::Lds)]) });
        }
    }
    for (counter, opcode) in SPLIT_WAITS {
        if counts.waits_for(counter) {
            waits.push(Prefix { opcode, imm: counts[counter].into() });
        }
    }
    waits
}
