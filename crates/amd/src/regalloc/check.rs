//! Proves an allocation, without the live ranges that it was made from: along every path, each register that is read
//! was last written for the unit that is read.

use ir::SideTable;

use super::Registers;
use crate::isa::{Opcode, Reg};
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

/// What holds of each operand by itself.
fn check_shapes(code: &Code, registers: &Registers) -> Result<(), String> {
    let mut files = [None; (Reg::V0.0 + Reg::VGPR_COUNT) as usize];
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
        if overlaps && matches!(inst.opcode, Opcode::v_mad_u64_u32 | Opcode::v_mad_i64_i32) {
            return Err(format!("{} overwrites a source", inst.opcode));
        }
    }
    Ok(())
}

fn follow(
    code: &Code,
    registers: &Registers,
    is_followed: fn(File) -> bool,
    predecessors: fn(&Block) -> &[BlockId],
) -> Result<(), String> {
    let register =
        |unit: Unit| registers[unit].filter(|_| is_followed(code.temps.file(unit))).map(|reg| usize::from(reg.0));
    let nothing = vec![Holds::Nothing; usize::from(Reg::V0.0 + Reg::VGPR_COUNT)];
    let mut at_entry = nothing.clone();
    for (unit, _) in code.temps.units.iter().filter(|&(_, &tuple)| code.temps.tuples[tuple].fixed.is_some()) {
        register(unit).inspect(|&reg| at_entry[reg] = Holds::Unit(unit));
    }
    let mut at_ends = SideTable::<BlockId, State>::default();
    let mut has_changed = true;
    while std::mem::take(&mut has_changed) {
        for &id in &code.layout {
            let block = &code.blocks[id];
            let mut state = if id == code.layout[0] { &at_entry } else { &nothing }.clone();
            predecessors(block).iter().for_each(|&from| join(&mut state, &at_ends[from]));
            for inst in &block.insts {
                let is_lost = |&unit: &Unit| {
                    register(unit).is_some_and(|reg| ![Holds::Nothing, Holds::Unit(unit)].contains(&state[reg]))
                };
                if let Some(unit) = inst.read_units().find(is_lost) {
                    return Err(format!(
                        "{} in {id:?} reads {unit:?} from a register that may hold another",
                        inst.opcode
                    ));
                }
                inst.written_units().for_each(|unit| _ = register(unit).inspect(|&reg| state[reg] = Holds::Unit(unit)));
            }
            has_changed |= std::mem::replace(&mut at_ends[id], state) != at_ends[id];
        }
    }
    Ok(())
}

fn join(ours: &mut State, theirs: &State) {
    for (ours, &theirs) in
        ours.iter_mut().zip(theirs).filter(|(ours, theirs)| **theirs != Holds::Nothing && *ours != *theirs)
    {
        *ours = if *ours == Holds::Nothing { theirs } else { Holds::Several };
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::mir::Inst;

    /// A value is made before a divergent `if` and read in its second side, while the first side makes another.
    fn shares_a_register_across_sides(file: File, reg: Reg) -> Result<(), String> {
        let mut code = Code::default();
        let [kept, other] = [(); 2].map(|()| code.temps.create(file, 1));
        let mut block = |defs: &[Operand], srcs: &[Operand], wave: &[BlockId], lane: &[BlockId]| {
            let insts = vec![Inst::new(Opcode::v_not_b32, defs, srcs, Default::default())];
            code.blocks.push(Block {
                follows: None,
                follows_exits: false,
                insts,
                wave_predecessors: wave.into(),
                lane_predecessors: lane.into(),
                loop_depth: 0,
                runs: None,
            })
        };
        let head = block(&[kept], &[], &[], &[]);
        let first = block(&[other], &[], &[head], &[head]);
        let second = block(&[], &[kept], &[head, first], &[head]);
        code.layout = vec![head, first, second];
        let mut registers = Registers::with_len(code.temps.units.len());
        kept.units().chain(other.units()).for_each(|unit| registers[unit] = Some(reg));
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
