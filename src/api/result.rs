//! What a caller gets back: plain data, in which spans have become files, lines and columns.

use ir::Listing;
use serde::Serialize;
use source::{SourceMap, Span};

use super::{Env, Layout, Location, Severity, Stage, Trace, Xfb};
use crate::{AsmInstruction, Stats};

/// The result of [`compile`](super::compile) or [`check`](super::check).
#[derive(Clone, Debug, Default, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify), tsify(missing_as_null))]
#[non_exhaustive]
pub struct Compiled {
    /// No diagnostic is an error.
    pub ok: bool,
    pub diagnostics: Vec<Diagnostic>,
    /// In pipeline order. A stage that a back end refuses keeps its other outputs.
    pub stages: Vec<StageOutput>,
    /// This and `layout` are there if the program linked.
    pub xfb: Option<Xfb>,
    pub layout: Option<Layout>,
    /// Those of the WGSL and SPIR-V sources that have no errors, whether or not they were compiled.
    pub entry_points: Vec<EntryPoint>,
    /// The dialect that the GLSL or SPIR-V was read in. There is none for WGSL, or if a source has errors.
    pub env: Option<Env>,
    /// The text that locations in SPIR-V sources refer to.
    pub files: Vec<ShownFile>,
}

/// A source that a SPIR-V module embeds or, where it has none, its disassembly.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[non_exhaustive]
pub struct ShownFile {
    /// What a [`Location`] calls it.
    pub name: String,
    pub text: String,
    /// The name of the source that it is from.
    pub module: String,
}

/// A function of a WGSL or SPIR-V source that a pipeline can start at.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[non_exhaustive]
pub struct EntryPoint {
    /// What `Request::entry_point` takes.
    pub name: String,
    pub stage: Stage,
    /// The name of the source that has it.
    pub source: String,
}

/// What [`Request::emit`](super::Request::emit) asked for, of one stage. An output that was not is `None` or empty.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify), tsify(missing_as_null))]
#[non_exhaustive]
pub struct StageOutput {
    pub stage: Stage,
    pub ir: Option<String>,
    /// For each line of `ir`, its index in `locations`.
    pub ir_lines: Vec<Option<u32>>,
    pub asm: Option<String>,
    /// For each line of `asm`, its index in `locations`.
    pub asm_lines: Vec<Option<u32>>,
    /// The lines of `asm` that are instructions.
    pub asm_instructions: Vec<AsmInstruction>,
    /// For each of the target's register files, beside `asm_instructions`.
    pub pressure: Vec<RegisterPressure>,
    pub locations: Vec<Location>,
    /// The machine code as 32-bit words.
    pub bin: Option<Vec<u32>>,
    /// The chip that the machine code is for. A preset sets only options, and does not change it.
    pub target: Option<crate::Target>,
    /// How many lanes a wave of the machine code has.
    pub wave: Option<u32>,
    /// What the machine code costs, by each metric of the target.
    pub metrics: Vec<Metric>,
    /// The chief figures in one line, and the others in several.
    pub summary: Option<String>,
    pub details: Option<String>,
    /// The figures as released, for the targets that have them.
    pub stats: Option<Stats>,
    pub trace: Option<Trace>,
    pub spirv: Option<Vec<u32>>,
    pub glsl: Option<String>,
    pub wgsl: Option<String>,
    pub msl: Option<String>,
    pub hlsl: Option<String>,
}

/// A figure of a stage's machine code. [`TargetInfo::metrics`](super::TargetInfo::metrics) says what it counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[non_exhaustive]
pub struct Metric {
    pub name: &'static str,
    pub value: u64,
    pub more_is_better: bool,
}

/// How full one register file is.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[non_exhaustive]
pub struct RegisterPressure {
    pub file: &'static str,
    /// For each instruction, the registers that hold a value once it has written its results.
    pub live: Vec<u32>,
}

impl StageOutput {
    pub(super) fn new(stage: Stage) -> Self {
        Self {
            stage,
            ir: None,
            ir_lines: Vec::new(),
            asm: None,
            asm_lines: Vec::new(),
            asm_instructions: Vec::new(),
            pressure: Vec::new(),
            locations: Vec::new(),
            bin: None,
            target: None,
            wave: None,
            metrics: Vec::new(),
            summary: None,
            details: None,
            stats: None,
            trace: None,
            spirv: None,
            glsl: None,
            wgsl: None,
            msl: None,
            hlsl: None,
        }
    }
}

/// Gives each distinct span of a stage's listings one entry.
pub(super) struct Locations<'a> {
    sources: &'a SourceMap,
    indices: rustc_hash::FxHashMap<Span, Option<u32>>,
    pub list: Vec<Location>,
}

impl<'a> Locations<'a> {
    pub fn new(sources: &'a SourceMap) -> Self {
        Self { sources, indices: Default::default(), list: Vec::new() }
    }

    /// For each line, its index in the list.
    pub fn of_lines(&mut self, listing: &Listing) -> Vec<Option<u32>> {
        self.indices.reserve(listing.spans.len() / 4);
        let mut index = |span: Span| {
            *self.indices.entry(span).or_insert_with(|| {
                self.list.push(Location::of(span, self.sources)?);
                Some(self.list.len() as u32 - 1)
            })
        };
        let mut indices = Vec::with_capacity(listing.spans.len());
        for run in listing.spans.chunk_by(PartialEq::eq) {
            indices.extend(std::iter::repeat_n(run[0].and_then(&mut index), run.len()));
        }
        indices
    }
}

/// The result of [`lower`](super::lower) or [`optimize`](super::optimize).
#[derive(Clone, Debug, Default, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify), tsify(missing_as_null))]
#[non_exhaustive]
pub struct Rewritten {
    pub ok: bool,
    pub diagnostics: Vec<Diagnostic>,
    pub ir: Option<String>,
}

/// A message about a shader or a request. It prints as `file:line:column: error: message`.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify), tsify(missing_as_null))]
#[non_exhaustive]
pub struct Diagnostic {
    pub severity: Severity,
    pub message: String,
    pub location: Option<Location>,
    pub notes: Vec<Note>,
}

/// A hint, or a second place that a diagnostic concerns.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify), tsify(missing_as_null))]
#[non_exhaustive]
pub struct Note {
    pub message: String,
    pub location: Option<Location>,
}

#[cfg(target_arch = "wasm32")]
impl Diagnostic {
    pub(crate) fn error(message: String) -> Self {
        Self { severity: Severity::Error, message, location: None, notes: Vec::new() }
    }
}

/// Turns the spans of the compiler's diagnostics into files, lines and columns.
pub(super) fn locate(diagnostics: Vec<source::Diagnostic>, sources: &SourceMap) -> Vec<Diagnostic> {
    let location = |span: Option<Span>| Location::of(span?, sources);
    let note = |note: source::Note| Note { message: note.message, location: location(note.span) };
    let located = diagnostics.into_iter().map(|diagnostic| Diagnostic {
        severity: diagnostic.severity,
        message: diagnostic.message,
        location: location(diagnostic.span),
        notes: diagnostic.notes.into_iter().map(note).collect(),
    });
    located.collect()
}

/// Whether none is an error.
pub(super) fn all_pass(diagnostics: &[Diagnostic]) -> bool {
    diagnostics.iter().all(|diagnostic| diagnostic.severity != Severity::Error)
}

/// The form that editors and build logs know: `file:line:column: error: message`, then a line for each note.
impl std::fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        let place = |location: &Option<Location>| {
            location.as_ref().map(|at| format!("{}:{}:{}: ", at.file, at.line, at.column)).unwrap_or_default()
        };
        write!(f, "{}{}: {}", place(&self.location), <&str>::from(self.severity), self.message)?;
        self.notes.iter().try_for_each(|note| write!(f, "\n{}note: {}", place(&note.location), note.message))
    }
}
