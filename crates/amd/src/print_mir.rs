//! The text of the code between passes, for the trace. A temporary is `%v7` or `%s[4:7]` until it has a register.

use std::fmt::Write;

use ir::Handle;

use crate::finish::Line;
use crate::isa::{Instruction, WaveSize};
use crate::mir::{Code, File, Inst, Operand};
use crate::regalloc::Registers;

pub fn code(code: &Code, registers: Option<&Registers>) -> String {
    let mut text = String::new();
    for &block in &code.layout {
        _ = writeln!(text, "BB{}:", block.index());
        for inst in &code.blocks[block].insts {
            _ = writeln!(text, "    {}", instruction(code, inst, registers));
        }
    }
    text
}

fn instruction(code: &Code, inst: &Inst, registers: Option<&Registers>) -> String {
    let operands = inst.defs.iter().chain(&inst.srcs).map(|&each| operand(code, each, registers));
    let target = inst.target.map(|block| format!("BB{}", block.index()));
    let operands = Vec::from_iter(operands.chain(target)).join(", ");
    format!("{} {operands}", inst.opcode.info().mnemonic).trim_end().into()
}

fn operand(code: &Code, operand: Operand, registers: Option<&Registers>) -> String {
    match (operand, registers) {
        (Operand::Temp(first, dwords), Some(registers)) => match registers[first] {
            Some(reg) => reg.range(dwords.into()).to_string(),
            None => "unused".into(),
        },
        (Operand::Temp(first, dwords), None) => {
            let file = if code.temps.file(first) == File::Sgpr { 's' } else { 'v' };
            match dwords {
                1 => format!("%{file}{}", first.index()),
                _ => format!("%{file}[{}:{}]", first.index(), first.index() + usize::from(dwords) - 1),
            }
        }
        (Operand::Fixed(reg), _) => reg.range(1).to_string(),
        (Operand::Const(bits), _) => format!("{:#x}", { bits.0 }),
        (Operand::Off, _) => "off".into(),
    }
}

/// As the listing has them, without its comments.
pub fn lines(lines: &[Line], wave: WaveSize) -> String {
    let mut text = String::new();
    for line in lines {
        if let Some(label) = line.label {
            _ = writeln!(text, "BB{}:", label.index());
        }
        for (opcode, immediate) in line.prefixes().into_iter().flatten() {
            _ = writeln!(text, "    {}", Instruction::immediate(opcode, immediate).display(wave));
        }
        let shown = line.instruction.display(wave);
        _ = match line.target {
            Some(target) => writeln!(text, "    {}", shown.with_label(&format!("BB{}", target.index()))),
            None => writeln!(text, "    {shown}"),
        };
    }
    text
}
