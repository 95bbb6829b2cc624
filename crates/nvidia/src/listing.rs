//! The assembly text, which is what NVIDIA's disassembler prints for the program's bytes, and the text of a trace.

use std::fmt::Write;

use ir::{Handle, Listing};
use machine::subject::member_name;
use machine::{Assembly, Comments, InstructionPlace};
use nvidia_isa::{Generation, INSTRUCTION_BYTES, Unit};
use source::SourceMap;

use crate::Program;
use crate::abi::{BoundBuffer, ConstantPlace, Descriptor, DescriptorKind, Header, Resource, StreamOut};
use crate::finish::Line;
use crate::mir::{Class, Code, Role};

/// The comment with an instruction's control bits begins no earlier than this.
const COMMENT_COLUMN: usize = 60;
/// A longer table of descriptors is cut short.
const MAX_LISTED_DESCRIPTORS: usize = 32;

pub fn assembly(program: &Program, sources: &SourceMap) -> Assembly {
    let mut out = Listing::default();
    head(program, &mut out);
    let labels = Labels::of(&program.lines);
    let mut comments = Comments::new("//", &program.shader, &program.subjects, sources);
    let mut instructions = Vec::with_capacity(program.lines.len());
    for (line, offset) in program.lines.iter().zip((0..).step_by(INSTRUCTION_BYTES as usize)) {
        if let Some(label) = labels.at(offset) {
            out.line(None, format_args!("{label}:"));
        }
        let span = comments.heading(&mut out, line.origin);
        instructions.push(InstructionPlace { line: out.spans.len() as u32, offset, origin: line.origin });
        labels.write(&mut out.text, line, program.generation);
        if matches!(
            line.instruction.unit(),
            Unit::Constant | Unit::Global | Unit::Shared | Unit::Texture | Unit::Attribute
        ) {
            out.text.push_str(&comments.variables(line.origin));
        }
        out.end_line(span);
    }
    let live = |class: Class| program.lines.iter().map(|line| line.live[class as usize].into()).collect();
    Assembly { listing: out, instructions, live_registers: Class::ALL.map(live).into() }
}

/// The finished instructions alone, for a trace.
pub fn bare(lines: &[Line], generation: Generation) -> String {
    let labels = Labels::of(lines);
    let mut text = String::new();
    for (line, offset) in lines.iter().zip((0..).step_by(INSTRUCTION_BYTES as usize)) {
        if let Some(label) = labels.at(offset) {
            _ = writeln!(text, "{label}:");
        }
        labels.write(&mut text, line, generation);
        text.push('\n');
    }
    text
}

/// Machine IR, for a trace.
pub fn blocks(code: &Code, generation: Generation) -> String {
    let mut text = String::new();
    for &block in &code.layout {
        _ = writeln!(text, ".L_{}:", block.index());
        for inst in &code.blocks[block].insts {
            let instruction = &inst.instruction;
            let label = format!(".L_{}", instruction.target().unwrap_or(0));
            _ = match (inst.role, instruction.destinations[0], instruction.sources[0].register()) {
                (Role::Undefined, Some(register), _) => writeln!(text, "    // {register} is undefined"),
                (Role::KeepAlive, _, Some(register)) => writeln!(text, "    // {register} is kept alive"),
                _ => writeln!(text, "    {}", instruction.text(generation).labelled(&label)),
            };
        }
    }
    text
}

/// The addresses that branches go to, in order.
struct Labels(Vec<u32>);

impl Labels {
    fn of(lines: &[Line]) -> Self {
        let mut targets: Vec<u32> = lines.iter().filter_map(|line| line.instruction.target()).collect();
        targets.sort_unstable();
        targets.dedup();
        Self(targets)
    }

    fn at(&self, address: u32) -> Option<String> {
        self.0.binary_search(&address).ok().map(|number| format!(".L_{number}"))
    }

    /// An instruction and its control bits.
    fn write(&self, text: &mut String, Line { instruction, .. }: &Line, generation: Generation) {
        let label = instruction.target().and_then(|target| self.at(target)).unwrap_or_default();
        let start = text.len();
        _ = write!(text, "    {} ;", instruction.text(generation).labelled(&label));
        let padding = COMMENT_COLUMN.saturating_sub(text.len() - start);
        _ = write!(text, "{:padding$} // {}", "", instruction.control);
    }
}

/// The figures, and all that a driver must know to launch the code.
fn head(program: &Program, out: &mut Listing) {
    let Program { stats, interface, generation, .. } = program;
    out.line(None, format_args!("// sm{}: {stats}", generation.number()));
    out.line(None, format_args!("// {stats:#}"));
    out.line(
        None,
        format_args!("// This is code in the manner of the open driver (NVK), not what NVIDIA's own driver makes."),
    );
    out.line(None, format_args!("//"));

    let ConstantPlace { bank, offset } = interface.root;
    out.line(None, format_args!("// c[{bank:#x}][{offset:#x}]: the root table"));
    for &Descriptor { place: ConstantPlace { bank, offset }, kind, resource } in
        interface.descriptors.iter().take(MAX_LISTED_DESCRIPTORS)
    {
        let what = if kind == DescriptorKind::Buffer { "address and size" } else { "handle" };
        out.line(
            None,
            format_args!("// c[{bank:#x}][{offset:#x}]: the {what} of {}", resource_name(program, resource)),
        );
    }
    if let unlisted @ 1.. = interface.descriptors.len().saturating_sub(MAX_LISTED_DESCRIPTORS) {
        out.line(None, format_args!("// and {unlisted} more descriptors"));
    }
    for &BoundBuffer { bank, resource } in &interface.bound_buffers {
        out.line(None, format_args!("// c[{bank:#x}]: {}", resource_name(program, resource)));
    }
    shader_header(&interface.header, out);
    for (buffer, map) in interface.stream_out.iter().enumerate().filter(|(_, map)| !map.attributes.is_empty()) {
        attribute_map(buffer, map, out);
    }
}

/// Its words, up to the last that is not zero.
fn shader_header(Header(words): &Header, out: &mut Listing) {
    let length = words.iter().rposition(|&word| word != 0).map_or(0, |last| last + 1);
    for (row, first) in words[..length].chunks(10).zip((0..).step_by(10)) {
        let row: Vec<String> = row.iter().map(|word| format!("{word:08x}")).collect();
        out.line(None, format_args!("// header, from word {first:2}: {}", row.join(" ")));
    }
}

fn attribute_map(buffer: usize, StreamOut { stream, stride, attributes }: &StreamOut, out: &mut Listing) {
    let spelled = |&attribute: &u8| match attribute {
        StreamOut::SKIP => "skip".into(),
        _ => format!("a[{:#x}]", 4 * u32::from(attribute)),
    };
    let words: Vec<String> = attributes.iter().map(spelled).collect();
    out.line(
        None,
        format_args!("// stream-out buffer {buffer}, stream {stream}, stride {stride}: {}", words.join(" ")),
    );
}

fn resource_name(program: &Program, resource: Resource) -> String {
    match resource {
        Resource::Attachment(location) => format!("render target {location}, for reading"),
        Resource::LooseUniforms => "the uniforms outside blocks".into(),
        Resource::DriverState => "the driver's state".into(),
        Resource::Counters(binding) => format!("the atomic counters with binding {binding}"),
        Resource::ConstantData => format!("{} bytes of constant tables", 4 * program.interface.constant_data.len()),
        Resource::PushConstants => "the push constants".into(),
        Resource::Descriptors { variable, .. } => {
            format!("the descriptors of {}", member_name(&program.shader, variable, 0))
        }
        Resource::Member { variable, index } => member_name(&program.shader, variable, index),
    }
}
