//! The text of the code between passes, for the trace. A temporary is `%v7` or `%s[4:7]` until it has a register.
//!
//! Operands are in the order of [`Inst`], which for memory instructions is not the assembler's. Every modifier that is
//! set is shown, so that whatever a pass changes appears in its diff.

use std::fmt::Write;

use ir::Handle;

use crate::finish::Line;
use crate::isa::{Format, Instruction, Isa, Modifiers, Omod, Type, WaveSize};
use crate::mir::{BlockId, Code, File, Inst, Operand};
use crate::regalloc::Registers;

pub fn code(code: &Code, registers: Option<&Registers>) -> String {
    let printer = Printer { code, registers };
    let mut text = String::new();
    for &block in &code.layout {
        _ = writeln!(text, "{}:", label(block));
        for inst in &code.blocks[block].insts {
            _ = writeln!(text, "    {}", printer.instruction(inst));
        }
    }
    text
}

/// Finished code, as the listing has it but without the comments.
pub fn lines(lines: &[Line], isa: &Isa, wave: WaveSize) -> String {
    let mut text = String::new();
    for line in lines {
        if let Some(block) = line.label {
            _ = writeln!(text, "{}:", label(block));
        }
        for prefix in line.prefixes() {
            _ = writeln!(text, "    {}", prefix.instruction().display(isa, wave));
        }
        let shown = line.instruction.display(isa, wave);
        _ = match line.target {
            Some(target) => writeln!(text, "    {}", shown.with_label(&label(target))),
            None => writeln!(text, "    {shown}"),
        };
    }
    text
}

fn label(block: BlockId) -> String {
    format!("BB{}", block.index())
}

struct Printer<'a> {
    code: &'a Code,
    /// `None` before allocation.
    registers: Option<&'a Registers>,
}

impl Printer<'_> {
    fn instruction(&self, inst: &Inst) -> String {
        let info = inst.opcode.info();
        if let Some(target) = inst.target {
            return format!("{} {}", inst.opcode, label(target));
        }
        if inst.opcode.is_control() && inst.srcs.is_empty() {
            return Instruction::immediate(inst.opcode, inst.modifiers.imm)
                .display(self.code.generation.isa, self.code.wave)
                .to_string();
        }

        let mut operands = Vec::new();
        for (index, &def) in inst.defs.iter().enumerate() {
            operands.push(self.operand(def, info.defs.get(index)));
        }
        for (index, &src) in inst.srcs.iter().enumerate() {
            operands.push(with_signs(self.operand(src, info.srcs.get(index)), inst, index));
        }

        let mut words = vec![inst.opcode.to_string()];
        if !operands.is_empty() {
            words.push(operands.join(", "));
        }
        words.extend(modifiers(inst));
        words.join(" ")
    }

    /// The type gives a fixed register its width, which tells `exec` from `exec_lo`.
    fn operand(&self, operand: Operand, ty: Option<&Type>) -> String {
        match (operand, self.registers) {
            (Operand::Temp(first, dwords), Some(registers)) => match registers[first] {
                Some(reg) => reg.range(dwords.into()).to_string(),
                None => "unused".into(),
            },
            (Operand::Temp(first, dwords), None) => {
                let file = if self.code.temps.file(first) == File::Sgpr { 's' } else { 'v' };
                match dwords {
                    1 => format!("%{file}{}", first.index()),
                    _ => format!("%{file}[{}:{}]", first.index(), first.index() + usize::from(dwords) - 1),
                }
            }
            (Operand::Fixed(reg), _) => reg.range(ty.map_or(1, |ty| ty.dwords(self.code.wave))).to_string(),
            (Operand::Const(bits), _) => format!("{:#x}", { bits.0 }),
            (Operand::Off, _) => "off".into(),
        }
    }
}

/// Wraps the text of source `index` in its `abs` and `neg`.
fn with_signs(mut text: String, inst: &Inst, index: usize) -> String {
    let is_set = |bits: u8| bits.unbounded_shr(index as u32) & 1 != 0;
    if is_set(inst.modifiers.abs) {
        text = format!("|{text}|");
    }
    if is_set(inst.modifiers.neg) && !inst.opcode.is_packed_math() {
        text = format!("-{text}");
    }
    text
}

/// The modifiers that follow the operands, under the assembler's names.
fn modifiers(inst: &Inst) -> Vec<String> {
    // Every field is named, so that a new one cannot be forgotten. Pairs are formed only in finished code.
    #[rustfmt::skip]
    let Modifiers {
        neg, abs: _, opsel, opsel_hi, neg_hi, clamp, omod, dpp, dual: _, imm,
        offset, offset1, glc, slc, dlc, offen, idxen, format,
        dmask, dim, unorm, tfe, a16, d16, target, done, compr, row_en, attribute, channel, wait,
    } = inst.modifiers;

    let mut words = Vec::new();
    match inst.opcode.format() {
        Format::Sopk => words.push(format!("imm:{imm:#x}")),
        Format::Exp => words.push(target.to_string()),
        Format::Ldsdir => words.push(format!("attr{attribute}.{}", ['x', 'y', 'z', 'w'][usize::from(channel)])),
        Format::Mimg => words.push(format!("dmask:{dmask:#x} dim:{}", dim.name())),
        _ => {}
    }
    let neg_lo = if inst.opcode.is_packed_math() { neg } else { 0 };
    for (name, bits) in [("op_sel", opsel), ("op_sel_hi", opsel_hi), ("neg_lo", neg_lo), ("neg_hi", neg_hi)] {
        if bits != 0 {
            words.push(format!("{name}:{bits:#b}"));
        }
    }
    let numbers = [("offset", offset), ("offset1", offset1.into()), ("format", format.into()), ("wait", wait.into())];
    for (name, number) in numbers {
        if number != 0 {
            words.push(format!("{name}:{number}"));
        }
    }
    let flags = [
        ("idxen", idxen),
        ("offen", offen),
        ("unorm", unorm),
        ("glc", glc),
        ("slc", slc),
        ("dlc", dlc),
        ("a16", a16),
        ("tfe", tfe),
        ("d16", d16),
        ("done", done),
        ("compr", compr),
        ("row_en", row_en),
        ("clamp", clamp),
    ];
    for (name, is_set) in flags {
        if is_set {
            words.push(name.into());
        }
    }
    if omod != Omod::None {
        words.push(omod.name().into());
    }
    if let Some(dpp) = dpp {
        words.push(dpp.to_string());
    }
    words
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::isa::{Dim, ExportTarget, Opcode, Waitcnt};
    use Opcode::*;

    #[test]
    fn modifiers_and_immediates_are_shown() {
        let mut code = Code::new(&crate::generation::RDNA3, WaveSize::Wave64);
        let v = code.temps.create(File::Vgpr, 1);
        let s = code.temps.create(File::Sgpr, 2);
        let text = |opcode, defs: &[Operand], srcs: &[Operand], modifiers| {
            let inst = Inst { modifiers, ..Inst::new(opcode, defs, srcs, ir::OriginId::default()) };
            Printer { code: &code, registers: None }.instruction(&inst)
        };
        let plain = Modifiers::default();

        let signs = Modifiers { neg: 0b11, abs: 0b10, clamp: true, omod: Omod::Mul2, ..plain };
        assert_eq!(text(v_add_f32, &[v], &[v, v], signs), "v_add_f32 %v0, -%v0, -|%v0| clamp mul:2");
        let packed = Modifiers { neg: 0b01, neg_hi: 0b01, opsel_hi: 0b11, ..plain };
        assert_eq!(
            text(v_pk_add_f16, &[v], &[v, v], packed),
            "v_pk_add_f16 %v0, %v0, %v0 op_sel_hi:0b11 neg_lo:0b1 neg_hi:0b1"
        );
        let memory = Modifiers { offset: 16, glc: true, ..plain };
        assert_eq!(text(global_load_b32, &[v], &[v, s], memory), "global_load_b32 %v0, %v0, %s[1:2] offset:16 glc");
        let image = Modifiers { dmask: 1, dim: Dim::D2, ..plain };
        assert_eq!(text(image_load, &[v], &[], image), "image_load %v0 dmask:0x1 dim:2D");
        let export = Modifiers { target: ExportTarget::MRTZ, done: true, ..plain };
        assert_eq!(text(exp, &[], &[v, Operand::Off], export), "exp %v0, off mrtz done");
        let wait = Modifiers::with_imm(Waitcnt { vm: 0, ..Waitcnt::NONE }.pack());
        assert_eq!(text(s_waitcnt, &[], &[], wait), "s_waitcnt vmcnt(0)");
        assert_eq!(text(s_mov_b64, &[Operand::EXEC], &[s], plain), "s_mov_b64 exec, %s[1:2]");
    }
}
