//! Proves an allocation: each operand has registers that it can have, and they hold what it is meant to read.

use machine::regalloc::check_reads;

use super::Registers;
use crate::isa::{Flags, Reg};
use crate::mir::{Code, File, Operand};

pub fn check(code: &Code, registers: &Registers) -> Result<(), String> {
    check_shapes(code, registers)?;
    check_reads(&code.graph(), Reg::LIMIT.into(), |unit| registers[unit].map(|reg| usize::from(reg.0)))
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::isa::Opcode;
    use crate::mir::{Block, BlockId, Inst};

    /// A value is made before a divergent `if` and read in its second side, while the first side makes another.
    fn shares_a_register_across_sides(file: File, reg: Reg) -> Result<(), String> {
        let mut code = Code::new(&crate::generation::RDNA3, crate::isa::WaveSize::Wave32);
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
