//! Makes room in a register file. A spilled value is stored after each write and loaded before each read: a predicate in a
//! general register, and a general register in local memory. Liveness is stale afterwards.

use ir::SideTable;
use machine::regalloc::{Liveness, Spills, choose_spills};
use nvidia_isa::{Comparison, Opcode, Register, Source, Value};

use crate::mir::{Class, Code, Inst, Role, Unit, instruction, number, unit_of};

/// Spills until no more than `limit` registers of a class are needed at once, and gives the number of slots.
pub fn spill(code: &mut Code, live: &Liveness, class: Class, limit: u32) -> u32 {
    let Spills { slots, slot_count } = choose_spills(&code.graph(), live, class, limit);
    let storage = if class == Class::Predicate {
        Storage::Registers((0..slot_count).map(|_| code.temporary(Class::General, 1)).collect())
    } else {
        let start = code.local_bytes;
        code.local_bytes += 4 * slot_count;
        Storage::Local { start }
    };

    let mut spiller = Spiller { code, class, slots, storage, out: Vec::new() };
    for block in spiller.code.blocks.handles() {
        for inst in std::mem::take(&mut spiller.code.blocks[block].insts) {
            spiller.rewrite(inst);
        }
        spiller.code.blocks[block].insts = std::mem::take(&mut spiller.out);
    }
    slot_count
}

/// Where the slots are.
enum Storage {
    Registers(Vec<Register>),
    /// Each word of the thread's local memory from this address on.
    Local {
        start: u32,
    },
}

/// A spilled operand, and the short-lived temporary that takes its place in one instruction.
#[derive(Clone, Copy)]
struct StandIn {
    spilled: Register,
    temporary: Register,
    width: u8,
}

struct Spiller<'a> {
    code: &'a mut Code,
    class: Class,
    slots: SideTable<Unit, Option<u32>>,
    storage: Storage,
    out: Vec<Inst>,
}

impl Spiller<'_> {
    fn rewrite(&mut self, original: Inst) {
        let mut inst = original;
        let mut loaded: Vec<StandIn> = Vec::new();
        let sources = inst.instruction.sources.iter_mut().zip(original.source_widths);
        for (source, width) in sources.chain([(&mut inst.instruction.guard, 1)]) {
            let Some(first) = source.register().filter(|&first| self.is_spilled(first, width)) else { continue };
            let known = loaded.iter().find(|known| known.spilled == first && known.width == width).copied();
            let stand_in = known.unwrap_or_else(|| *loaded.push_mut(self.stand_in(first, width)));
            source.value = Value::Register(stand_in.temporary);
        }
        let mut stored = Vec::new();
        for (destination, width) in inst.instruction.destinations.iter_mut().zip(original.destination_widths) {
            if let Some(first) = destination.filter(|&first| self.is_spilled(first, width)) {
                *destination = Some(stored.push_mut(self.stand_in(first, width)).temporary);
            }
        }

        // Whatever a slot holds will do for an undefined value, and a slot needs no keeping alive.
        let is_no_instruction = matches!(inst.role, Role::Undefined | Role::KeepAlive);
        if is_no_instruction && loaded.len() + stored.len() > 0 {
            return;
        }
        for stand_in in loaded {
            self.transfer(&original, stand_in, Self::load);
        }
        self.out.push(inst);
        for stand_in in stored {
            self.transfer(&original, stand_in, Self::store);
        }
    }

    fn is_spilled(&self, first: Register, width: u8) -> bool {
        first.file == self.class.file() && unit_of(first).run(width).any(|unit| self.slots[unit].is_some())
    }

    fn stand_in(&mut self, spilled: Register, width: u8) -> StandIn {
        StandIn { spilled, temporary: self.code.temporary(self.class, width), width }
    }

    fn transfer(&mut self, user: &Inst, stand_in: StandIn, one_word: fn(&Self, &Inst, Register, u32) -> Inst) {
        for (unit, word) in unit_of(stand_in.spilled).run(stand_in.width).zip(0..) {
            if let Some(slot) = self.slots[unit] {
                self.out.push(one_word(self, user, stand_in.temporary.plus(word), slot));
            }
        }
    }

    fn load(&self, user: &Inst, register: Register, slot: u32) -> Inst {
        let load = match &self.storage {
            Storage::Registers(registers) => {
                instruction(Opcode::Isetp, &[registers[slot as usize].into(), Source::ZERO, Source::TRUE])
                    .with(Comparison::Ne)
            }
            Storage::Local { start } => {
                instruction(Opcode::Ldl, &[Source::ZERO, Source::ZERO, number(start + 4 * slot)])
            }
        };
        user.beside(load.writing(0, register), Role::Reads)
    }

    fn store(&self, user: &Inst, register: Register, slot: u32) -> Inst {
        let store = match &self.storage {
            Storage::Registers(registers) => {
                let is_false = Source::from(register).negated();
                instruction(Opcode::Sel, &[Source::ZERO, number(1), is_false]).writing(0, registers[slot as usize])
            }
            Storage::Local { start } => {
                instruction(Opcode::Stl, &[Source::ZERO, Source::ZERO, number(start + 4 * slot), register.into()])
            }
        };
        user.beside(store, Role::Writes)
    }
}
