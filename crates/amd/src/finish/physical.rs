//! Puts registers in place of temporaries, and picks the shortest opcode that they allow.

use ir::short_copy;

use super::tidy::Stream;
use super::{Line, RegSet};
use crate::isa::{Flags, Format, Instruction, Modifiers, Opcode, Reg, Src, Type, WaveSize, is_inline_constant};
use crate::mir::{Inst, Operand};
use crate::regalloc::Registers;

pub fn lines(stream: Stream, registers: &Registers, wave: WaveSize) -> Vec<Line> {
    let mut lines = Vec::with_capacity(stream.len());
    for (label, inst) in stream {
        let bare = Instruction::new(inst.opcode, &[], &[]).with(inst.modifiers);
        let Line { instruction, live, runs, reads, writes, .. } =
            lines.push_mut(Line::new(label, bare, inst.target, inst.origin));
        *live = inst.live;
        *runs = inst.runs;
        add_operands(instruction, inst, registers);
        shorten(instruction);
        instruction.src_ranges(wave).for_each(|range| reads.insert(range));
        instruction.def_ranges(wave).for_each(|range| writes.insert(range));
        if inst.opcode.has(Flags::READS_M0) {
            reads.insert(Reg::M0.range(1));
        }
        if matches!(inst.opcode, Opcode::s_cbranch_vccz | Opcode::s_cbranch_vccnz) {
            *reads |= RegSet::VCC;
        }
        if inst.opcode.has(Flags::WRITES_EXEC) {
            *writes |= RegSet::EXEC;
        }
    }
    lines
}

fn add_operands(Instruction { defs, srcs, .. }: &mut Instruction, inst: &Inst, registers: &Registers) {
    let source = |operand: Operand| match operand {
        Operand::Temp(unit, _) => Src::Reg(registers[unit].expect("what is used has a register")),
        Operand::Fixed(reg) => Src::Reg(reg),
        Operand::Const(bits) => Src::Const(bits),
        Operand::Off => Src::Off,
    };
    inst.defs.iter().filter_map(|&def| source(def).reg()).for_each(|reg| defs.push(reg));
    let (listed, further) = inst.srcs.split_at(inst.opcode.info().srcs.len());
    listed.iter().for_each(|&src| srcs.push(source(src)));
    if inst.opcode.format() == Format::Mimg {
        further.iter().flat_map(|address| address.units()).for_each(|unit| srcs.push(source(Operand::Temp(unit, 1))));
    }
}

fn shorten(instruction: &mut Instruction) {
    let is_literal = |src| matches!(src, Src::Const(bits) if !is_inline_constant(bits.0, Type::F32));
    let (opcode, srcs): (_, &[Src]) = match (instruction.opcode, &instruction.srcs[..]) {
        (Opcode::v_fma_f32, &[a, b, c]) if b.is_vgpr() && instruction.modifiers == Modifiers::default() => match c {
            _ if c == instruction.defs[0].into() => (Opcode::v_fmac_f32, &[a, b, c]),
            _ if is_literal(c) => (Opcode::v_fmaak_f32, &[a, b, c]),
            _ if is_literal(a) && c.is_vgpr() => (Opcode::v_fmamk_f32, &[b, a, c]),
            _ => return,
        },
        (Opcode::s_mov_b32, &[src @ Src::Const(bits)]) if is_literal(src) && bits.0 as i16 as u32 == bits.0 as u32 => {
            instruction.modifiers.imm = bits.0 as u16;
            (Opcode::s_movk_i32, &[])
        }
        _ => return,
    };
    instruction.opcode = opcode;
    instruction.srcs = short_copy(srcs);
}
