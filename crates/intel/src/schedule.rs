//! Orders the instructions between two branches with the shared list scheduler. Its resources are the cells, then the
//! flags, then memory.

use intel_isa::Opcode;
use machine::schedule::{Scheduler, Task};

use crate::liveness::{Cells, DWORDS_PER_REGISTER, Liveness};
use crate::mir::{Code, Effect, Inst, Op};
use crate::timing::{message_timing, opcode_timing};

/// Messages need runs of registers, which a file that is nearly full does not have.
const SPARE_REGISTERS: u32 = 16;
const FLAG_COUNT: usize = 4;

pub fn schedule(code: &Code, liveness: &Liveness, registers: u32) -> Vec<Inst> {
    let room = registers.saturating_sub(SPARE_REGISTERS) * DWORDS_PER_REGISTER;
    let mut scheduler = Scheduler::new(code.insts.len(), liveness.cells.count + FLAG_COUNT + 1, [room]);
    let mut out = Vec::with_capacity(code.insts.len());
    let mut emit = |position: usize| out.push(code.insts[position]);
    for (position, inst) in code.insts.iter().enumerate() {
        let stays = inst.is_control() || matches!(inst.op, Op::Send(send) if send.ends_thread);
        if stays {
            scheduler.run(&mut emit);
        }
        scheduler.add(task(inst, liveness, position));
        if stays {
            scheduler.run(&mut emit);
        } else {
            add_dependencies(&mut scheduler, inst, &liveness.cells);
        }
    }
    scheduler.run(emit);
    out
}

fn task(inst: &Inst, liveness: &Liveness, position: usize) -> Task<1> {
    let timing = match inst.op {
        Op::Machine(opcode) => opcode_timing(opcode, inst.lanes),
        Op::Send(send) => message_timing(send.message, inst.lanes),
        _ => opcode_timing(Opcode::Mov, 2 * inst.lanes),
    };
    let is_slow = matches!(inst.op, Op::Send(send) if send.lengths.response > 0);
    Task { timing, is_slow, pressure: [liveness.pressure[position]], births: [liveness.births[position]] }
}

fn add_dependencies(scheduler: &mut Scheduler<1>, inst: &Inst, cells: &Cells) {
    let flags = |mask: u8| (0..FLAG_COUNT).filter(move |flag| mask >> flag & 1 != 0).map(|flag| cells.count + flag);
    for index in 0..inst.sources.len() {
        for cell in cells.read_by(inst, index) {
            scheduler.reads(cell);
        }
    }
    for flag in flags(inst.flags_read()) {
        scheduler.reads(flag);
    }
    for resource in cells.written_by(inst).chain(flags(inst.flags_written())) {
        scheduler.writes(resource);
    }

    let memory = cells.count + FLAG_COUNT;
    let effect = match inst.op {
        Op::Send(send) => send.effect,
        Op::Await | Op::ReadClock | Op::Machine(Opcode::SyncBar | Opcode::SyncAllWr) => Effect::Writes,
        _ => Effect::None,
    };
    match effect {
        Effect::Reads => scheduler.observes(memory),
        Effect::Writes => scheduler.writes(memory),
        Effect::None => {}
    }
}
