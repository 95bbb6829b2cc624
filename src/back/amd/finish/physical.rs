//! Puts registers in place of temporaries, and picks the shortest opcode that they allow.

use super::tidy::Stream;
use super::{Line, RegSet};
use crate::back::amd::isa::{
    Flags, Format, Instruction, Modifiers, Opcode, Reg, Src, Type, WaveSize, is_inline_constant,
};
use crate::back::amd::mir::{Inst, Operand};
use crate::back::amd::regalloc::Registers;

pub fn lines(stream: Stream, registers: &Registers, wave: WaveSize) -> Vec<Line> {
    let line = |(label, inst): (_, Inst)| {
        let mut instruction = instruction(&inst, registers);
        shorten(&mut instruction);
        let (mut reads, mut writes): (RegSet, RegSet) =
            (instruction.src_ranges(wave).collect(), instruction.def_ranges(wave).collect());
        if inst.opcode.has(Flags::READS_M0) {
            reads.insert(Reg::M0.range(1));
        }
        if matches!(inst.opcode, Opcode::s_cbranch_vccz | Opcode::s_cbranch_vccnz) {
            reads |= RegSet::VCC;
        }
        if inst.opcode.has(Flags::WRITES_EXEC) {
            writes |= RegSet::EXEC;
        }
        Line { live: inst.live, reads, writes, ..Line::new(label, instruction, inst.target, inst.origin) }
    };
    stream.into_iter().map(line).collect()
}

fn instruction(inst: &Inst, registers: &Registers) -> Instruction {
    let source = |operand: &Operand| match *operand {
        Operand::Temp(unit, _) => Src::Reg(registers[unit].expect("what is used has a register")),
        Operand::Fixed(reg) => Src::Reg(reg),
        Operand::Const(bits) => Src::Const(bits),
        Operand::Off => Src::Off,
    };
    let mut instruction = Instruction::new(inst.opcode, &[], &[]).with(inst.modifiers);
    instruction.defs.extend(inst.defs.iter().filter_map(|def| source(def).reg()));
    let (listed, further) = inst.srcs.split_at(inst.opcode.info().srcs.len());
    instruction.srcs.extend(listed.iter().map(source));
    if inst.opcode.format() == Format::Mimg {
        instruction
            .srcs
            .extend(further.iter().flat_map(|address| address.units()).map(|unit| source(&Operand::Temp(unit, 1))));
    }
    instruction
}

fn shorten(instruction: &mut Instruction) {
    let is_literal = |src| matches!(src, Src::Const(bits) if !is_inline_constant(bits, Type::F32));
    let (opcode, srcs): (_, &[Src]) = match (instruction.opcode, &instruction.srcs[..]) {
        (Opcode::v_fma_f32, &[a, b, c]) if instruction.modifiers == Modifiers::default() && b.is_vgpr() => match c {
            _ if c == instruction.defs[0].into() => (Opcode::v_fmac_f32, &[a, b, c]),
            _ if is_literal(c) => (Opcode::v_fmaak_f32, &[a, b, c]),
            _ if is_literal(a) && c.is_vgpr() => (Opcode::v_fmamk_f32, &[b, a, c]),
            _ => return,
        },
        (Opcode::s_mov_b32, &[src @ Src::Const(bits)]) if is_literal(src) && bits as i16 as u32 == bits as u32 => {
            instruction.modifiers.imm = bits as u16;
            (Opcode::s_movk_i32, &[])
        }
        _ => return,
    };
    (instruction.opcode, instruction.srcs) = (opcode, srcs.iter().copied().collect());
}
