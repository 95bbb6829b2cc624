//! The assembly text, which LLVM's assembler turns into the program's own bytes.

use std::fmt::Write;

use ir::{Listing, SideTable};
use machine::{Assembly, InstructionPlace};
use source::{FileId, SourceMap, Span};

use super::Program;
use super::finish::Line;
use super::isa::{Format, Instruction, Opcode, Text, size_in_dwords};
use super::mir::BlockId;

/// A comment quotes this many characters of a source line, and names this many variables.
const QUOTE_LENGTH: usize = 90;
const MOST_NAMES: usize = 4;

/// What the last comment said the code is for.
#[derive(PartialEq)]
enum Heading {
    Source(FileId, u32),
    Abi(&'static str),
}

struct Writer<'a> {
    program: &'a Program,
    sources: &'a SourceMap,
    labels: SideTable<BlockId, u32>,
    heading: Option<Heading>,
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
    let mut writer = Writer {
        program,
        sources,
        labels,
        heading: None,
        offset: 0,
        out: Listing::default(),
        instructions: Vec::new(),
        live_vgprs: Vec::new(),
        live_sgprs: Vec::new(),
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
        let Program { stats, wave, interface, .. } = self.program;
        self.out.line(None, format_args!("; gfx1100, wave{}: {stats}", wave.lanes()));
        format!("{stats:#}").lines().for_each(|line| self.out.line(None, format_args!("; {line}")));
        self.out.line(None, format_args!(";"));
        for (argument, reg) in &interface.arguments {
            self.out.line(None, format_args!("; {}: {argument}", reg.range(argument.dwords().into())));
        }
    }

    fn line(&mut self, line: &Line) {
        let Program { shader, subjects, wave, .. } = self.program;
        line.label.inspect(|&label| self.out.line(None, format_args!("BB{}:", self.labels[label])));
        let span = shader.function.span(line.origin).filter(|&span| span != Span::default());
        self.heading(line, span);
        for wait in line.prefixes().into_iter().flatten().map(|(opcode, imm)| Instruction::immediate(opcode, imm)) {
            self.instruction(line, &wait, span, wait.display(*wave), "");
        }
        let instruction = &line.instruction;
        let label = line.target.map(|target| format!("BB{}", self.labels[target]));
        let text =
            label.as_ref().map_or(instruction.display(*wave), |label| instruction.display(*wave).with_label(label));
        let names = if moves_data(instruction) { subjects.names(shader, line.origin) } else { Vec::new() };
        let more = if names.len() > MOST_NAMES { ", ..." } else { "" };
        let comment = if names.is_empty() {
            String::new()
        } else {
            format!(" ; {}{more}", names[..names.len().min(MOST_NAMES)].join(", "))
        };
        self.instruction(line, instruction, span, text, &comment);
    }

    fn heading(&mut self, line: &Line, span: Option<Span>) {
        let is_new = |&span: &Span| self.out.spans.last() != Some(&Some(span));
        let source = || {
            span.filter(is_new)
                .and_then(|span| self.sources.locate(span))
                .map(|at| Heading::Source(at.file, at.start.line))
        };
        let Some(heading) = self
            .program
            .subjects
            .abi(line.origin)
            .map(Heading::Abi)
            .or_else(source)
            .filter(|new| self.heading.as_ref() != Some(new))
        else {
            return;
        };
        match *self.heading.insert(heading) {
            Heading::Source(file, number) => {
                self.out.line(span, format_args!("    ; {number}: {}", quote(self.sources.line(file, number))))
            }
            Heading::Abi(what) => self.out.line(None, format_args!("    ; ABI: {what}")),
        }
    }

    fn instruction(&mut self, line: &Line, instruction: &Instruction, span: Option<Span>, text: Text, comment: &str) {
        let [live_sgprs, live_vgprs] = line.live.map(u32::from);
        self.live_vgprs.push(live_vgprs);
        self.live_sgprs.push(live_sgprs);
        self.instructions.push(InstructionPlace { line: self.out.spans.len() as u32, offset: self.offset });
        self.offset += 4 * size_in_dwords(instruction) as u32;
        _ = write!(self.out.text, "    {text}");
        self.out.text.push_str(comment);
        self.out.end_line(span);
    }

    fn tail(&mut self) {
        let Program { code, code_end, data_start, .. } = self.program;
        self.out
            .line(None, format_args!("    .fill {}, 4, {:#x} ; s_code_end", data_start - code_end, code[*code_end]));
        for words in code[*data_start..].chunks(4) {
            for (word, lead) in words.iter().zip(["    .long ", ", ", ", ", ", "]) {
                let _ = write!(self.out.text, "{lead}{word:#010x}");
            }
            self.out.end_line(None);
        }
    }
}

/// The loads of descriptors serve many accesses, so they go unnamed.
fn moves_data(Instruction { opcode, .. }: &Instruction) -> bool {
    let is_descriptor = matches!(opcode, Opcode::s_load_b128 | Opcode::s_load_b256 | Opcode::s_load_b512);
    !is_descriptor
        && (opcode.format().is_vmem()
            || matches!(opcode.format(), Format::Smem | Format::Ds | Format::Ldsdir | Format::Exp))
}

/// A control character could end the comment.
fn quote(line: &str) -> String {
    line.trim()
        .chars()
        .take(QUOTE_LENGTH)
        .map(|character| if character.is_control() { ' ' } else { character })
        .collect()
}
