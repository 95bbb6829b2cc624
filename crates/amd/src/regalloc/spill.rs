//! Makes room in a register file. A spilled tuple is stored after each write and loaded before each read: SGPRs in
//! the lanes of a VGPR, and VGPRs in scratch memory. Liveness and the counts of uses are stale afterwards.

use ir::{OriginId, SideTable};
use machine::regalloc::{Liveness, Spills, choose_spills};

use crate::isa::Opcode;
use crate::mir::{Code, File, Inst, Operand, Temporaries, Unit};

/// Spills until no more than `limit` registers of a file are needed at once, and gives the number of slots.
pub fn spill(code: &mut Code, live: &Liveness, file: File, limit: u32) -> u32 {
    let Spills { slots, slot_count } = choose_spills(&code.graph(), live, file, limit);
    let storage = if file == File::Sgpr {
        let lanes = code.wave.lanes() as u32;
        let vgprs = (0..slot_count.div_ceil(lanes)).map(|_| code.temps.create(File::WholeWave, 1)).collect();
        Storage::Lanes { vgprs, lanes }
    } else {
        let start = code.scratch_bytes.next_multiple_of(4);
        code.scratch_bytes = start + 4 * slot_count;
        Storage::Scratch { start, max_offset: (1 << code.generation.memory.flat_offset_bits) - 1 }
    };

    let mut spiller = Spiller { temps: &mut code.temps, file, slots, storage, out: Vec::new() };
    for &block in &code.layout {
        let insts = &mut code.blocks[block].insts;
        for inst in std::mem::take(insts) {
            spiller.rewrite(inst);
        }
        *insts = std::mem::take(&mut spiller.out);
    }
    slot_count
}

/// Where the slots are.
enum Storage {
    /// Each lane of these VGPRs holds an SGPR.
    Lanes { vgprs: Vec<Operand>, lanes: u32 },
    /// Each word of a lane's scratch memory from this address on holds a VGPR. An instruction holds an offset of up to
    /// `max_offset`.
    Scratch { start: u32, max_offset: u32 },
}

#[derive(Clone, Copy)]
enum Direction {
    Load,
    Store,
}

/// A spilled operand, and the short-lived temporary that takes its place in one instruction.
#[derive(Clone, Copy)]
struct StandIn {
    spilled: Operand,
    temp: Operand,
}

/// The temporary that already holds an operand. A result that is tied to a source begins where that does.
fn find_loaded(loaded: &[StandIn], first: Unit, dwords: u8) -> Option<Operand> {
    loaded.iter().find_map(|stand_in| match stand_in.spilled {
        Operand::Temp(start, length) if start == first && length >= dwords => Some(stand_in.temp.slice(0, dwords)),
        _ => None,
    })
}

struct Spiller<'a> {
    temps: &'a mut Temporaries,
    file: File,
    slots: SideTable<Unit, Option<u32>>,
    storage: Storage,
    out: Vec<Inst>,
}

impl Spiller<'_> {
    fn rewrite(&mut self, mut inst: Inst) {
        let origin = inst.origin;
        let mut loaded = Vec::new();
        for src in &mut inst.srcs {
            let Some((first, dwords)) = self.as_spilled(*src) else { continue };
            if let Some(temp) = find_loaded(&loaded, first, dwords) {
                *src = temp;
                continue;
            }
            let stand_in = StandIn { spilled: *src, temp: self.temps.create(self.file, dwords) };
            self.transfer(stand_in, Direction::Load, origin);
            loaded.push(stand_in);
            *src = stand_in.temp;
        }

        let mut stores = Vec::new();
        for def in &mut inst.defs {
            let Some((first, dwords)) = self.as_spilled(*def) else { continue };
            let temp = find_loaded(&loaded, first, dwords).unwrap_or_else(|| self.temps.create(self.file, dwords));
            stores.push(StandIn { spilled: *def, temp });
            *def = temp;
        }

        // Whatever the slot holds will do for an undefined value.
        let is_undefined = matches!(inst.as_move(), Some((_, Operand::Off)));
        if is_undefined && !stores.is_empty() {
            return;
        }
        self.out.push(inst);
        for stand_in in stores {
            self.transfer(stand_in, Direction::Store, origin);
        }
    }

    /// The first unit and the length of an operand that is spilled.
    fn as_spilled(&self, operand: Operand) -> Option<(Unit, u8)> {
        let Operand::Temp(first, dwords) = operand else { return None };
        operand.units().any(|unit| self.slots[unit].is_some()).then_some((first, dwords))
    }

    fn transfer(&mut self, stand_in: StandIn, direction: Direction, origin: OriginId) {
        for (unit, index) in stand_in.spilled.units().zip(0..) {
            let Some(slot) = self.slots[unit] else { continue };
            let word = stand_in.temp.word(index);
            match self.storage {
                Storage::Lanes { ref vgprs, lanes } => {
                    let vgpr = vgprs[(slot / lanes) as usize];
                    let lane = Operand::from(slot % lanes);
                    self.out.push(match direction {
                        Direction::Load => Inst::new(Opcode::v_readlane_b32, &[word], &[vgpr, lane], origin),
                        Direction::Store => Inst::new(Opcode::v_writelane_b32, &[vgpr], &[word, lane, vgpr], origin),
                    });
                }
                Storage::Scratch { start, max_offset } => {
                    self.access_scratch(word, start + 4 * slot, max_offset, direction, origin)
                }
            }
        }
    }

    fn access_scratch(&mut self, word: Operand, address: u32, max_offset: u32, direction: Direction, origin: OriginId) {
        let mut base = Operand::Off;
        if address > max_offset {
            base = self.temps.create(File::Sgpr, 1);
            self.out.push(Inst::new(Opcode::s_mov_b32, &[base], &[(address & !max_offset).into()], origin));
        }
        let mut access = match direction {
            Direction::Load => Inst::new(Opcode::scratch_load_b32, &[word], &[Operand::Off, base], origin),
            Direction::Store => Inst::new(Opcode::scratch_store_b32, &[], &[Operand::Off, base, word], origin),
        };
        access.modifiers.offset = (address & max_offset) as i32;
        self.out.push(access);
    }
}
