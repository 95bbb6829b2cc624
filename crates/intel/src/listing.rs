//! The assembly text, which Intel's assembler turns into the program's own bytes.

use std::fmt::Write;

use intel_isa::{Detail, Format, INSTRUCTION_BYTES, Text};
use ir::Listing;
use machine::subject::member_name;
use machine::{Assembly, Comments, InstructionPlace};
use source::SourceMap;

use crate::Program;
use crate::abi::{Field, Member, StreamOutDeclaration, Surface};
use crate::finish::Line;

pub fn assembly(program: &Program, sources: &SourceMap) -> Assembly {
    let mut out = Listing::default();
    head(program, &mut out);
    let labels = Labels::of(&program.lines);
    let mut comments = Comments::new("//", &program.shader, &program.subjects, sources);
    let mut instructions = Vec::with_capacity(program.lines.len());
    for (position, line) in program.lines.iter().enumerate() {
        if let Some(label) = labels.at(position) {
            out.line(None, format_args!("{label}:"));
        }
        let span = comments.heading(&mut out, line.origin);
        instructions.push(InstructionPlace {
            line: out.spans.len() as u32,
            offset: (position * INSTRUCTION_BYTES) as u32,
            origin: line.origin,
        });
        labels.write(&mut out.text, position, line);
        if let Some((message, _)) = line.message {
            _ = write!(out.text, " // {message}{}", comments.variables(line.origin));
        }
        out.end_line(span);
    }
    let live_registers = vec![program.lines.iter().map(|line| line.live.into()).collect()];
    Assembly { listing: out, instructions, live_registers }
}

/// The instructions alone, for a trace.
pub fn bare(lines: &[Line]) -> String {
    let labels = Labels::of(lines);
    let mut text = String::new();
    for (position, line) in lines.iter().enumerate() {
        if let Some(label) = labels.at(position) {
            _ = writeln!(text, "{label}:");
        }
        labels.write(&mut text, position, line);
        text.push('\n');
    }
    text
}

/// The positions that branches go to, in order.
struct Labels(Vec<usize>);

fn target(position: usize, distance: i32) -> usize {
    position.wrapping_add_signed(distance as isize / INSTRUCTION_BYTES as isize)
}

impl Labels {
    fn of(lines: &[Line]) -> Self {
        let mut targets = Vec::new();
        for (position, Line { instruction, .. }) in lines.iter().enumerate() {
            let Detail::Targets { jip, uip } = instruction.detail else { continue };
            targets.push(target(position, jip));
            if instruction.opcode.info().format == Format::Fork {
                targets.push(target(position, uip));
            }
        }
        targets.sort_unstable();
        targets.dedup();
        Self(targets)
    }

    fn at(&self, position: usize) -> Option<String> {
        self.0.binary_search(&position).ok().map(|number| format!("L{number}"))
    }

    fn write(&self, text: &mut String, position: usize, line: &Line) {
        let label = |distance: i32| self.at(target(position, distance)).unwrap_or_default();
        _ = write!(text, "{}", Text { instruction: &line.instruction, label: &label });
    }
}

/// The figures, and all that a driver must know to launch the code.
fn head(program: &Program, out: &mut Listing) {
    let Program { stats, interface, lanes, .. } = program;
    out.line(None, format_args!("// dg2: {stats}"));
    for line in machine::Program::details(program).lines() {
        out.line(None, format_args!("// {line}"));
    }
    out.line(None, format_args!("//"));

    let continues = |(earlier, _): &(Field, u8), (later, _): &(Field, u8)| match (*earlier, *later) {
        (Field::Pushed { source, offset }, _) => *later == Field::Pushed { source, offset: offset + 32 },
        _ => false,
    };
    for range in interface.payload.chunk_by(continues) {
        let (field, first) = range[0];
        match range.len() as u32 * field.registers(*lanes) {
            1 => out.line(None, format_args!("// r{first}: {field}")),
            count => out.line(None, format_args!("// r{first}-r{}: {field}", u32::from(first) + count - 1)),
        }
    }
    for (index, &surface) in interface.surfaces.iter().enumerate() {
        out.line(None, format_args!("// surface {index}: {}", surface_name(program, surface)));
    }
    for &StreamOutDeclaration { stream, buffer, slot, component_mask } in &interface.stream_out {
        let what = slot.map_or("a hole".into(), |slot| format!("slot {slot}"));
        out.line(
            None,
            format_args!("// SO_DECL: stream {stream}, buffer {buffer}, {what}, mask {component_mask:#06b}"),
        );
    }
}

fn surface_name(program: &Program, surface: Surface) -> String {
    match surface {
        Surface::RenderTarget(location) => format!("render target {location}"),
        Surface::Attachment(location) => format!("render target {location}, for reading"),
        Surface::LooseUniforms => "the uniforms outside blocks".into(),
        Surface::DriverState => "the driver's state".into(),
        Surface::Counters(binding) => format!("the atomic counters with binding {binding}"),
        Surface::ConstantData => format!("{} bytes of constant tables", 4 * program.interface.constant_data.len()),
        Surface::Descriptors(variable) => format!("the descriptors of {}", member_name(&program.shader, variable, 0)),
        Surface::Handles => "the descriptors of bindless handles".into(),
        Surface::Member(Member { variable, index }) => member_name(&program.shader, variable, index),
    }
}
