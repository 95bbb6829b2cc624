//! A model of the chip's speed, for the scheduler and the statistics. The figures are estimates: nothing here has been
//! timed on a GPU.

use intel_isa::message::{Access, Memory, Message};
use intel_isa::{Format, Opcode};

/// How many threads take turns on an execution unit.
pub const THREADS_PER_UNIT: u32 = 8;

/// In cycles.
#[derive(Clone, Copy)]
pub struct Timing {
    /// Until the next instruction can start.
    pub issue: u32,
    /// Until the result can be read.
    pub latency: u32,
}

impl Timing {
    pub fn of_opcode(opcode: Opcode, lanes: u8) -> Self {
        let lanes = u32::from(lanes);
        match opcode.info().format {
            Format::Math(_) => Self { issue: lanes.div_ceil(2), latency: 16 + lanes / 2 },
            Format::Jump | Format::Fork => Self { issue: 8, latency: 8 },
            Format::Sync(_) | Format::Bare => Self { issue: 1, latency: 1 },
            _ => Self { issue: lanes.div_ceil(8), latency: 8 + lanes / 8 },
        }
    }

    pub fn of_message(message: Message, lanes: u8) -> Self {
        let latency = match message {
            Message::Access(Access { memory: Memory::Shared, .. }) => 30,
            Message::Access(_) | Message::Fence(_) => 100,
            Message::Sample(_) | Message::Typed(_) => 200,
            _ => 50,
        };
        Self { issue: 2, latency: latency + u32::from(lanes) }
    }
}
