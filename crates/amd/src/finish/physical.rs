//! Puts registers in place of temporaries, and picks the shortest opcode that they allow.

use ir::short_copy;

use super::linearize::{Entry, Stream};
use super::{Line, RegSet};
use crate::isa::{Flags, Format, Instruction, Opcode, Reg, Src, Type, WaveSize, is_inline_constant};
use crate::mir::{Inst, Operand};
use crate::regalloc::Registers;

pub fn lines(stream: Stream, registers: &Registers, first_shared_vgpr: u16, wave: WaveSize) -> Vec<Line> {
    let mut lines = Vec::with_capacity(stream.len());
    for Entry { label, inst } in stream {
        // An instruction is large, so it is built in its final place.
        let bare = Instruction::new(inst.opcode, &[], &[]).with(inst.modifiers);
        let line = lines.push_mut(Line::new(label, bare, inst.target, inst.origin));
        line.live = inst.live;
        line.runs = inst.runs;
        add_operands(&mut line.instruction, inst, registers, first_shared_vgpr);
        shorten(&mut line.instruction);
        record_registers(line, wave);
        if inst.keeps_other_half() {
            line.reads |= line.writes;
        }
    }
    lines
}

/// Fills [`Line::reads`] and [`Line::writes`].
fn record_registers(Line { instruction, reads, writes, .. }: &mut Line, wave: WaveSize) {
    instruction.src_ranges(wave).for_each(|range| reads.insert(range));
    instruction.def_ranges(wave).for_each(|range| writes.insert(range));
    if instruction.reads_m0() {
        reads.insert(Reg::M0.range(1));
    }
    if instruction.opcode.has(Flags::READS_VCC) {
        *reads |= RegSet::VCC;
    }
    if instruction.opcode.has(Flags::WRITES_EXEC) {
        *writes |= RegSet::EXEC;
    }
}

fn add_operands(
    Instruction { defs, srcs, .. }: &mut Instruction,
    inst: &Inst,
    registers: &Registers,
    first_shared_vgpr: u16,
) {
    let source = |operand: Operand| match operand {
        Operand::Temp(unit, _) => Src::Reg(registers[unit].expect("what is used has a register")),
        Operand::Fixed(reg) if reg.is_vgpr() => Src::Reg(reg.offset(first_shared_vgpr)),
        Operand::Fixed(reg) => Src::Reg(reg),
        Operand::Const(bits) => Src::Const(bits),
        Operand::Off => Src::Off,
    };
    for &def in &inst.defs {
        if let Src::Reg(reg) = source(def) {
            defs.push(reg);
        }
    }
    let (listed, further) = inst.srcs.split_at(inst.opcode.info().srcs.len());
    for &src in listed {
        srcs.push(source(src));
    }
    // An image's further sources are its addresses, and then the zeros under a result with `tfe`. Those zeros, and the
    // further sources of any other instruction, only kept a value alive.
    if inst.opcode.format() == Format::Mimg {
        let addresses = &further[..further.len() - usize::from(inst.modifiers.tfe)];
        for unit in addresses.iter().flat_map(|address| address.units()) {
            srcs.push(source(Operand::Temp(unit, 1)));
        }
    }
}

fn shorten(instruction: &mut Instruction) {
    let is_literal = |src| matches!(src, Src::Const(bits) if !is_inline_constant(bits.0, Type::F32));
    let fits_i16 = |bits: u64| i16::try_from(bits as i32).is_ok();
    let (opcode, srcs): (_, &[Src]) = match (instruction.opcode, &instruction.srcs[..]) {
        (Opcode::v_fma_f32, &[a, b, c]) if b.is_vgpr() && instruction.modifiers.are_plain() => match c {
            _ if c == instruction.defs[0].into() => (Opcode::v_fmac_f32, &[a, b, c]),
            _ if is_literal(c) => (Opcode::v_fmaak_f32, &[a, b, c]),
            _ if is_literal(a) && c.is_vgpr() => (Opcode::v_fmamk_f32, &[b, a, c]),
            _ => return,
        },
        (Opcode::s_mov_b32, &[src @ Src::Const(bits)]) if is_literal(src) && fits_i16(bits.0) => {
            instruction.modifiers.imm = bits.0 as u16;
            (Opcode::s_movk_i32, &[])
        }
        _ => return,
    };
    instruction.opcode = opcode;
    instruction.srcs = short_copy(srcs);
}
