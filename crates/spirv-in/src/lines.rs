//! Gives each instruction a span: the line of the embedded source that it came from, or its own line in a disassembly.
//!
//! There are two ways to embed a source. The core has `OpSource` and `OpLine`, and `NonSemantic.Shader.DebugInfo`
//! has `DebugSource` and `DebugLine`. Debug information that is damaged is passed over, as it changes no result.

use rustc_hash::FxHashMap;
use source::{FileId, SourceMap, Span};
use spirv::{NonsemanticShaderDebuginfo100Op as Debug, Op};

use crate::binary::{Id, Instruction};
use crate::disassemble;
use crate::module::{InstructionSet, Module};

pub struct Lines {
    pub files: Vec<FileId>,
    /// One for each instruction.
    spans: Vec<Span>,
}

/// A file that the module names, by the id of its name or of its `DebugSource`.
struct Embedded {
    name: String,
    text: Vec<u8>,
}

#[derive(Clone, Copy)]
struct Line {
    file: usize,
    /// Counting from 1.
    number: u32,
}

#[derive(Default)]
struct Walk {
    files: Vec<Embedded>,
    file_of: FxHashMap<Id, usize>,
    /// The file that a `SourceContinued` goes on with.
    last_file: Option<usize>,
    integers: FxHashMap<Id, u32>,
    current: Option<Line>,
}

impl Lines {
    pub fn of(module: &Module, name: &str, sources: &mut SourceMap) -> Self {
        let mut walk = Walk::default();
        let lines: Vec<Option<Line>> = module.binary.instructions().map(|each| walk.step(module, each)).collect();
        let has_text = |line: &Line| !walk.files[line.file].text.is_empty();
        if !lines.iter().flatten().any(has_text) {
            return Self::of_disassembly(module, name, sources);
        }

        let mut files = Vec::new();
        let mut spans_by_file = Vec::new();
        for Embedded { name, text } in &walk.files {
            let text = String::from_utf8_lossy(text);
            let text = without_preamble(&text);
            if text.is_empty() {
                spans_by_file.push(Vec::new());
                continue;
            }
            // Two stages often come from one file.
            let known = sources.find(name).filter(|&file| &**sources.text(file) == text);
            let file = known.unwrap_or_else(|| sources.add(unused_name(name, sources), text));
            files.push(file);
            spans_by_file.push(line_spans(sources, file));
        }
        let span = |line: Option<Line>| {
            let Line { file, number } = line?;
            spans_by_file[file].get((number as usize).checked_sub(1)?).copied()
        };
        Self { files, spans: lines.into_iter().map(|line| span(line).unwrap_or_default()).collect() }
    }

    fn of_disassembly(module: &Module, name: &str, sources: &mut SourceMap) -> Self {
        let file = sources.add(format!("{name}asm"), &disassemble::text(module));
        let spans = line_spans(sources, file).split_off(disassemble::HEADER_LINES);
        Self { files: vec![file], spans }
    }

    pub fn span(&self, instruction: Instruction) -> Span {
        self.spans[instruction.index]
    }

    pub fn span_at_word(&self, module: &Module, word: usize) -> Span {
        module.binary.index_at(word).map(|index| self.spans[index]).unwrap_or_default()
    }
}

impl Walk {
    /// Takes in what an instruction says about sources, and gives its line.
    fn step(&mut self, module: &Module, instruction: Instruction) -> Option<Line> {
        match (instruction.op, instruction.operands) {
            (Op::Source, &[_, _, file, ..]) => {
                self.add_file(module, file, file, instruction.string_bytes(3).unwrap_or_default());
            }
            (Op::SourceContinued, _) => self.extend_file(instruction.string_bytes(0).unwrap_or_default()),
            (Op::Line, &[file, number, ..]) => self.move_to(file, number),
            (Op::Constant, &[_, id, value]) => {
                self.integers.insert(id, value);
            }
            (Op::ExtInst, &[_, id, set, number, ref operands @ ..])
                if module.instruction_sets.get(&set) == Some(&InstructionSet::DebugInfo) =>
            {
                self.debug_info(module, id, Debug::from_u32(number), operands);
            }
            // A line is said to end with its block, but a block without one is best shown with the code before it.
            (Op::FunctionEnd, _) => self.current = None,
            _ => {}
        }
        self.current
    }

    fn debug_info(&mut self, module: &Module, id: Id, op: Option<Debug>, operands: &[Id]) {
        let text = |string: Option<&Id>| string.and_then(|&string| module.string(string).ok()).unwrap_or_default();
        match (op, operands) {
            (Some(Debug::DebugSource), &[name, ..]) => self.add_file(module, id, name, text(operands.get(1))),
            (Some(Debug::DebugSourceContinued), _) => self.extend_file(text(operands.first())),
            (Some(Debug::DebugLine), &[file, first_line, ..]) => {
                if let Some(&number) = self.integers.get(&first_line) {
                    self.move_to(file, number);
                }
            }
            _ => {}
        }
    }

    /// A module can name one file in both ways, and give its text in either.
    fn add_file(&mut self, module: &Module, id: Id, name: Id, text: Vec<u8>) {
        let file = *self.file_of.entry(name).or_insert_with(|| {
            let name = String::from_utf8_lossy(&module.string(name).unwrap_or_default()).into_owned();
            self.files.push(Embedded { name, text: Vec::new() });
            self.files.len() - 1
        });
        self.file_of.insert(id, file);
        self.last_file = None;
        if self.files[file].text.is_empty() {
            self.files[file].text = text;
            self.last_file = Some(file);
        }
    }

    fn extend_file(&mut self, text: Vec<u8>) {
        if let Some(file) = self.last_file {
            self.files[file].text.extend(text);
        }
    }

    fn move_to(&mut self, file: Id, number: u32) {
        self.current = self.file_of.get(&file).map(|&file| Line { file, number });
    }
}

/// For SPIR-V 1.0, glslang puts comments about its options before the source, and `#line 1` after them.
fn without_preamble(text: &str) -> &str {
    match text.split_once("#line 1\n") {
        Some((preamble, source)) if preamble.starts_with("// OpModuleProcessed") => source,
        _ => text,
    }
}

fn unused_name(name: &str, sources: &SourceMap) -> String {
    let name = if name.is_empty() { "source" } else { name };
    let numbered = (2..).map(|number| format!("{name} ({number})"));
    let mut names = std::iter::once(name.to_owned()).chain(numbered);
    names.find(|name| sources.find(name).is_none()).expect("the numbers do not end")
}

/// The span of each line's text, without the space around it.
fn line_spans(sources: &SourceMap, file: FileId) -> Vec<Span> {
    let mut start = sources.span(file).start;
    let mut spans = Vec::new();
    for line in sources.text(file).split_inclusive('\n') {
        let indent = (line.len() - line.trim_start().len()).min(line.len() - 1);
        let text_start = start + indent as u32;
        spans.push(Span { start: text_start, end: text_start + line.trim().len() as u32 });
        start += line.len() as u32;
    }
    spans
}
