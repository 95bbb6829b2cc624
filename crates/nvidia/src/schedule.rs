//! Orders the instructions between two branches with the shared list scheduler. Its resources are the units, and then one
//! for all memory. Nothing moves between blocks.

use ir::{Arena, Handle};
use machine::regalloc::{Instruction as _, Liveness, pressure};
use machine::schedule::{Scheduler, Task, Timing};
use nvidia_isa::{Generation, Unit as Pipe};

use crate::mir::{BlockId, Code, Inst, PerClass, Role};

/// How many registers are live after each instruction, in the order of the layout.
pub struct Pressure(pub Vec<PerClass<i32>>);

impl Pressure {
    pub fn of(code: &Code, live: &Liveness) -> Self {
        Self(pressure(live, code.inst_count(), |unit| code.temps.file(unit) as usize))
    }

    pub fn peak(&self) -> PerClass<u32> {
        let greater = |peak: PerClass<u32>, counts: &PerClass<i32>| {
            std::array::from_fn(|class| peak[class].max(counts[class] as u32))
        };
        self.0.iter().fold([0; 3], greater)
    }
}

/// The instructions of each block.
pub type Order = Arena<BlockId, Vec<Inst>>;

/// Exchanges the code's order with another.
pub fn swap_order(code: &mut Code, order: &mut Order) {
    for (block, insts) in code.blocks.values_mut().zip(order.values_mut()) {
        std::mem::swap(&mut block.insts, insts);
    }
}

/// An instruction moves up only while no more registers are live than there is `room` for.
pub fn schedule(code: &Code, generation: Generation, pressure: &Pressure, room: PerClass<u32>) -> Order {
    let memory = code.temps.units.len();
    let mut scheduler = Scheduler::new(pressure.0.len(), memory + 1, room);
    let mut order = Order::with_len(code.blocks.len());
    let mut start = 0;
    for &block in &code.layout {
        let insts = &code.blocks[block].insts;
        let out = &mut order[block];
        out.reserve_exact(insts.len());
        let mut emit = |position: usize| out.push(insts[position - start]);
        for (inst, &pressure) in insts.iter().zip(&pressure.0[start..]) {
            let stays = matches!(inst.role, Role::Control | Role::KeepAlive);
            if stays {
                scheduler.run(&mut emit);
            }
            scheduler.add(task(code, generation, inst, pressure));
            if stays {
                scheduler.run(&mut emit);
                continue;
            }
            inst.for_each_read(|unit| scheduler.reads(unit.index()));
            inst.for_each_written(|unit| scheduler.writes(unit.index()));
            match inst.role {
                Role::Reads => scheduler.observes(memory),
                Role::Writes => scheduler.writes(memory),
                _ => {}
            }
        }
        scheduler.run(emit);
        start += insts.len();
    }
    order
}

fn task(code: &Code, generation: Generation, inst: &Inst, pressure: PerClass<i32>) -> Task<3> {
    let mut births = [0; 3];
    inst.for_each_written(|unit| births[code.temps.file(unit) as usize] += 1);
    // Most copies are coalesced away.
    let timing = if inst.role == Role::Undefined || inst.as_copy().is_some() {
        Timing { issue: 0, latency: 0 }
    } else {
        Timing { issue: 1, latency: generation.timing().typical_latency(&inst.instruction) }
    };
    let is_load = matches!(inst.instruction.unit(), Pipe::Global | Pipe::Texture | Pipe::Shared | Pipe::Constant);
    Task { timing, is_slow: is_load && births != [0; 3], pressure: pressure.map(|count| count as u32), births }
}
