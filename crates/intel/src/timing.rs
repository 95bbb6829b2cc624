//! A model of the chip's speed, for the scheduler and the statistics. The figures are estimates: nothing here has been
//! timed on a GPU.

use intel_isa::message::{Access, Memory, Message};
use intel_isa::{Format, Opcode};
use machine::schedule::Timing;

/// How many threads take turns on an execution unit.
pub const THREADS_PER_UNIT: u32 = 8;

pub fn opcode_timing(opcode: Opcode, lanes: u8) -> Timing {
    let lanes = u32::from(lanes);
    match opcode.info().format {
        Format::Math(_) => Timing { issue: lanes.div_ceil(2), latency: 16 + lanes / 2 },
        Format::Systolic => Timing { issue: 8, latency: 32 },
        Format::Jump | Format::Fork => Timing { issue: 8, latency: 8 },
        Format::Sync(_) | Format::Bare => Timing { issue: 1, latency: 1 },
        _ => Timing { issue: lanes.div_ceil(8), latency: 8 + lanes / 8 },
    }
}

pub fn message_timing(message: Message, lanes: u8) -> Timing {
    let latency = match message {
        Message::Access(Access { memory: Memory::Shared, .. }) => 30,
        Message::Access(_) | Message::Fence(_) => 100,
        Message::Sample(_) | Message::Typed(_) => 200,
        _ => 50,
    };
    Timing { issue: 2, latency: latency + u32::from(lanes) }
}
