//! The assembly text, which LLVM's assembler turns into the program's own bytes.

use std::fmt::Write;

use ir::{Listing, SideTable};
use machine::{Assembly, Comments, InstructionPlace};
use rustc_hash::FxHashMap;
use source::SourceMap;

use crate::Program;
use crate::finish::{Line, Prefix};
use crate::isa::{Format, Instruction, Opcode};
use crate::mir::BlockId;

struct Writer<'a> {
    program: &'a Program,
    /// The number that each label is printed with, counting from one in the order of addresses.
    labels: SideTable<BlockId, u32>,
    comments: Comments<'a>,
    /// The text of each wait and hint so far. The same few come again and again.
    prefixes: FxHashMap<Prefix, String>,
    /// The byte offset of the next instruction.
    offset: u32,
    out: Listing,
    instructions: Vec<InstructionPlace>,
    live_vgprs: Vec<u32>,
    live_sgprs: Vec<u32>,
}

pub fn assembly(program: &Program, sources: &SourceMap) -> Assembly {
    let mut labels = SideTable::default();
    for (label, number) in program.lines.iter().filter_map(|line| line.label).zip(1..) {
        labels[label] = number;
    }
    let count = program.stats.instructions as usize;
    let mut writer = Writer {
        program,
        labels,
        comments: Comments::new(";", &program.shader, &program.subjects, sources),
        prefixes: FxHashMap::default(),
        offset: 0,
        out: Listing::for_instructions(program.lines.len()),
        instructions: Vec::with_capacity(count),
        live_vgprs: Vec::with_capacity(count),
        live_sgprs: Vec::with_capacity(count),
    };
    writer.head();
    for line in &program.lines {
        writer.line(line);
    }
    writer.tail();
    let live_registers = vec![writer.live_vgprs, writer.live_sgprs];
    Assembly { listing: writer.out, instructions: writer.instructions, live_registers }
}

impl Writer<'_> {
    fn head(&mut self) {
        let Program { stats, generation, wave, interface, .. } = self.program;
        self.out.line(None, format_args!("; {}, wave{}: {stats}", generation.chip.name, wave.lanes()));
        for line in format!("{stats:#}").lines() {
            self.out.line(None, format_args!("; {line}"));
        }
        self.out.line(None, format_args!(";"));
        for (argument, reg) in &interface.arguments {
            self.out.line(None, format_args!("; {}: {argument}", reg.range(argument.dwords().into())));
        }
        if interface.group_vertices > 0 {
            self.out.line(None, format_args!("; a group has at most {} vertices", interface.group_vertices));
        }
        if let Some(first) = interface.first_shared_vgpr {
            self.out.line(None, format_args!("; v{first} on: shared by the halves of the wave"));
        }
    }

    fn line(&mut self, line: &Line) {
        let Program { generation, wave, .. } = self.program;
        if let Some(label) = line.label {
            self.out.line(None, format_args!("BB{}:", self.labels[label]));
        }
        let span = self.comments.heading(&mut self.out, line.origin);
        if line.prefix_count() > 0 {
            for prefix in line.prefixes() {
                self.begin_instruction(line, 1);
                let spell = || prefix.instruction().display(generation.isa, *wave).to_string();
                self.out.text.push_str(self.prefixes.entry(prefix).or_insert_with(spell));
                self.out.end_line(span);
            }
        }

        self.begin_instruction(line, line.dwords);
        let target = line.target.map(|target| format!("BB{}", self.labels[target]));
        let mut text = line.instruction.display(generation.isa, *wave);
        if let Some(target) = &target {
            text = text.with_label(target);
        }
        _ = text.append_to(&mut self.out.text);
        if moves_data(&line.instruction) {
            self.out.text.push_str(&self.comments.variables(line.origin));
        }
        self.out.end_line(span);
    }

    fn begin_instruction(&mut self, line: &Line, dwords: u8) {
        self.live_vgprs.push(line.live.vgprs.into());
        self.live_sgprs.push(line.live.sgprs.into());
        self.instructions.push(InstructionPlace {
            line: self.out.spans.len() as u32,
            offset: self.offset,
            origin: line.origin,
        });
        self.offset += 4 * u32::from(dwords);
        self.out.text.push_str("    ");
    }

    /// The padding and the constant data.
    fn tail(&mut self) {
        let Program { code, code_end, data_start, .. } = self.program;
        let padding = data_start - code_end;
        self.out.line(None, format_args!("    .fill {padding}, 4, {:#x} ; s_code_end", code[*code_end]));
        for words in code[*data_start..].chunks(4) {
            let mut separator = "    .long ";
            for word in words {
                _ = write!(self.out.text, "{separator}{word:#010x}");
                separator = ", ";
            }
            self.out.end_line(None);
        }
    }
}

/// The loads of descriptors serve many accesses, so they go unnamed.
fn moves_data(Instruction { opcode, .. }: &Instruction) -> bool {
    let is_descriptor = matches!(opcode, Opcode::s_load_b128 | Opcode::s_load_b256 | Opcode::s_load_b512);
    let format = opcode.format();
    let is_access =
        format.is_vmem() || matches!(format, Format::Smem | Format::Ds | Format::Vintrp | Format::Ldsdir | Format::Exp);
    is_access && !is_descriptor
}
