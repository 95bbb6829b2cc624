//! Structured control flow. There is no stack of masks: a channel that leaves is told at which instruction to come back,
//! and the thread jumps only when no channel is left.

use intel_isa::{INSTRUCTION_BYTES, Instruction, Opcode};

use crate::fault::require;
use crate::{Fault, Thread};

/// Gives the offset of the next instruction.
pub(crate) fn execute(instruction: &Instruction, jip: i32, uip: i32, thread: &mut Thread) -> Result<usize, Fault> {
    let here = thread.ip;
    let next = here + INSTRUCTION_BYTES;
    let target = |distance: i32| here.checked_add_signed(distance as isize).ok_or(Fault::LeftProgram);
    let jip = target(jip)?;
    if instruction.opcode == Opcode::Jmpi {
        return Ok(if thread.predicate(instruction) & 1 != 0 { jip } else { next });
    }
    let reached = thread.reached(instruction) << instruction.first_channel;
    require(thread.enabled & !reached == 0, "a branch must have all of the thread's channels")?;
    let holding = thread.enabled & thread.predicate(instruction) << instruction.first_channel;
    let failing = thread.enabled & !holding;

    match instruction.opcode {
        Opcode::If => disable(thread, failing, jip),
        Opcode::Else => disable(thread, thread.enabled, jip),
        // The UIP of both is the `while`, which a channel that has broken out must not take.
        Opcode::Break => disable(thread, holding, target(uip)? + INSTRUCTION_BYTES),
        Opcode::Cont | Opcode::Halt => disable(thread, holding, target(uip)?),
        Opcode::While => {
            disable(thread, failing, next);
            return Ok(if holding != 0 { jip } else { next });
        }
        _ => {}
    }
    if thread.enabled != 0 || thread.waiting.iter().any(|&(offset, _)| offset == next) {
        return Ok(next);
    }
    let strands_channels = thread.waiting.iter().any(|&(offset, _)| offset < jip);
    require(jip > here && !strands_channels, "a JIP must lead forwards, and not past where a channel comes back")?;
    Ok(jip)
}

fn disable(thread: &mut Thread, channels: u32, until: usize) {
    if channels != 0 {
        thread.enabled &= !channels;
        thread.waiting.push((until, channels));
    }
}

/// Enables the channels that wait for the instruction that the thread is at.
pub(crate) fn reconverge(thread: &mut Thread) {
    for (_, channels) in thread.waiting.extract_if(.., |(offset, _)| *offset == thread.ip) {
        thread.enabled |= channels;
    }
}
