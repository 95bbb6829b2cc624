//! Proves an allocation, without the live ranges that it was made from: along every path, each register that is read
//! was last written for the unit that is read.

use ir::SideTable;

use super::Registers;
use crate::isa::{Flags, Reg};
use crate::mir::{Block, BlockId, Code, File, Operand, Unit};

/// Which unit a register was last written for.
#[derive(Clone, Copy, PartialEq)]
enum Holds {
    Nothing,
    Unit(Unit),
    /// It depends on the path.
    Several,
}

/// By register number.
type State = Vec<Holds>;

pub fn check(code: &Code, registers: &Registers) -> Result<(), String> {
    check_shapes(code, registers)?;
    follow(code, registers, |file| file == File::Vgpr, |block| &block.lane_predecessors)?;
    follow(code, registers, |file| file != File::Vgpr, |block| &block.wave_predecessors)
}

/// Checks each operand by itself: its file, its alignment, and that its registers are consecutive.
fn check_shapes(code: &Code, registers: &Registers) -> Result<(), String> {
    // A register that is whole-wave anywhere must be so everywhere.
    let mut files = [None; Reg::LIMIT as usize];
    for inst in code.insts() {
        for &operand in inst.defs.iter().chain(&inst.srcs) {
            let Operand::Temp(first, dwords) = operand else { continue };
            let (tuple, place) = code.temps.locate(first);
            let file = code.temps.file(first);
            let is_right = registers[first].is_some_and(|reg| {
                let range = reg.range(dwords.into());
                range.is_valid()
                    && reg.is_vgpr() == (file != File::Sgpr)
                    && operand.units().map(|unit| registers[unit]).eq(range.regs().map(Some))
                    && code.temps.tuples[tuple].fixed.is_none_or(|fixed| fixed.offset(place.into()) == reg)
                    && range.regs().all(|reg| *files[usize::from(reg.0)].get_or_insert(file) == file)
            });
            if !is_right {
                return Err(format!("{operand:?} of {} has registers that it cannot have", inst.opcode));
            }
        }
        let overlaps =
            inst.written_units().any(|ours| inst.read_units().any(|theirs| registers[ours] == registers[theirs]));
        if overlaps && inst.opcode.has(Flags::EARLY_CLOBBER) {
            return Err(format!("{} overwrites a source", inst.opcode));
        }
    }
    Ok(())
}

/// Follows the registers of some files along one kind of edge, until nothing changes.
fn follow(
    code: &Code,
    registers: &Registers,
    is_followed: fn(File) -> bool,
    predecessors: fn(&Block) -> &[BlockId],
) -> Result<(), String> {
    let register =
        |unit: Unit| registers[unit].filter(|_| is_followed(code.temps.file(unit))).map(|reg| usize::from(reg.0));
    let nothing = vec![Holds::Nothing; Reg::LIMIT.into()];
    let mut at_entry = nothing.clone();
    for argument in code.temps.tuples.values().filter(|tuple| tuple.fixed.is_some()) {
        for unit in argument.whole().units() {
            if let Some(reg) = register(unit) {
                at_entry[reg] = Holds::Unit(unit);
            }
        }
    }

    let mut at_ends = SideTable::<BlockId, State>::default();
    let mut has_changed = true;
    while has_changed {
        has_changed = false;
        for &id in &code.layout {
            let block = &code.blocks[id];
            let mut state = if id == code.layout[0] { at_entry.clone() } else { nothing.clone() };
            for &from in predecessors(block) {
                join(&mut state, &at_ends[from]);
            }
            for inst in &block.insts {
                for unit in inst.read_units() {
                    let holds = register(unit).map_or(Holds::Nothing, |reg| state[reg]);
                    if holds != Holds::Nothing && holds != Holds::Unit(unit) {
                        let opcode = inst.opcode;
                        return Err(format!("{opcode} in {id:?} reads {unit:?} from a register that may hold another"));
                    }
                }
                for unit in inst.written_units() {
                    if let Some(reg) = register(unit) {
                        state[reg] = Holds::Unit(unit);
                    }
                }
            }
            has_changed |= at_ends[id] != state;
            at_ends[id] = state;
        }
    }
    Ok(())
}

fn join(ours: &mut State, theirs: &State) {
    for (ours, &theirs) in ours.iter_mut().zip(theirs) {
        if *ours == Holds::Nothing {
            *ours = theirs;
        } else if theirs != Holds::Nothing && theirs != *ours {
            *ours = Holds::Several;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::isa::Opcode;
    use crate::mir::Inst;

    /// A value is made before a divergent `if` and read in its second side, while the first side makes another.
    fn shares_a_register_across_sides(file: File, reg: Reg) -> Result<(), String> {
        let mut code = Code::default();
        let kept = code.temps.create(file, 1);
        let other = code.temps.create(file, 1);
        let mut block = |defs: &[Operand], srcs: &[Operand], wave: &[BlockId], lane: &[BlockId]| {
            let insts = vec![Inst::new(Opcode::v_not_b32, defs, srcs, ir::OriginId::default())];
            code.blocks.push(Block {
                insts,
                wave_predecessors: wave.into(),
                lane_predecessors: lane.into(),
                ..Block::default()
            })
        };
        let head = block(&[kept], &[], &[], &[]);
        let first = block(&[other], &[], &[head], &[head]);
        let second = block(&[], &[kept], &[head, first], &[head]);
        code.layout = vec![head, first, second];
        let mut registers = Registers::with_len(code.temps.units.len());
        for unit in kept.units().chain(other.units()) {
            registers[unit] = Some(reg);
        }
        check(&code, &registers)
    }

    #[test]
    fn the_sides_of_a_branch_may_share_a_vgpr_but_no_other_register() {
        assert_eq!(shares_a_register_across_sides(File::Vgpr, Reg::V0), Ok(()));
        assert!(shares_a_register_across_sides(File::Sgpr, Reg::sgpr(0)).is_err());
        assert!(shares_a_register_across_sides(File::WholeWave, Reg::V0).is_err());
        assert!(shares_a_register_across_sides(File::Vgpr, Reg::sgpr(0)).is_err());
    }
}
