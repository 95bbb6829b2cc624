//! What a caller gets back: plain data, in which spans have become files, lines and columns.

use serde::Serialize;

use super::{AsmInstruction, Env, Layout, Location, Stats, Trace, Xfb};
pub use crate::diagnostic::Severity;
use crate::ir::{Listing, Stage};
use crate::source::{SourceMap, Span};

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
    /// Those of the WGSL sources that have no errors, whether or not they were compiled.
    pub entry_points: Vec<EntryPoint>,
    /// The dialect that the GLSL was read in. There is none for WGSL, or if a source has errors.
    pub env: Option<Env>,
}

/// A function of a WGSL source that a pipeline can start at.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[non_exhaustive]
pub struct EntryPoint {
    /// What `Request::entry_point` takes.
    pub name: String,
    /// From its attribute.
    pub stage: Stage,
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
    pub locations: Vec<Location>,
    /// The machine code as 32-bit words.
    pub bin: Option<Vec<u32>>,
    pub stats: Option<Stats>,
    pub trace: Option<Trace>,
    pub spirv: Option<Vec<u32>>,
    pub glsl: Option<String>,
    pub wgsl: Option<String>,
    pub msl: Option<String>,
    pub hlsl: Option<String>,
}

impl StageOutput {
    pub(super) fn new(stage: Stage) -> Self {
        let (ir, ir_lines, asm, asm_lines, asm_instructions, locations, bin, stats, trace) = Default::default();
        let (spirv, glsl, wgsl, msl, hlsl) = Default::default();
        Self {
            stage,
            ir,
            ir_lines,
            asm,
            asm_lines,
            asm_instructions,
            locations,
            bin,
            stats,
            trace,
            spirv,
            glsl,
            wgsl,
            msl,
            hlsl,
        }
    }
}

/// Gives each distinct span of a stage's listings one entry.
#[derive(Default)]
pub(super) struct Locations {
    indices: rustc_hash::FxHashMap<Span, Option<u32>>,
    pub list: Vec<Location>,
}

impl Locations {
    pub fn split(&mut self, listing: Listing, sources: &SourceMap) -> (Option<String>, Vec<Option<u32>>) {
        let mut index = |span: Span| {
            *self.indices.entry(span).or_insert_with(|| {
                self.list.push(Location::of(span, sources)?);
                Some(self.list.len() as u32 - 1)
            })
        };
        (Some(listing.text), listing.spans.iter().map(|span| span.and_then(&mut index)).collect())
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

/// Locates diagnostics, and tells whether none is an error.
pub(super) fn report(diagnostics: Vec<crate::diagnostic::Diagnostic>, sources: &SourceMap) -> (bool, Vec<Diagnostic>) {
    let locate = |span: Option<Span>| span.and_then(|span| Location::of(span, sources));
    let ok = !crate::diagnostic::has_errors(&diagnostics);
    let located = diagnostics.into_iter().map(|diagnostic| Diagnostic {
        severity: diagnostic.severity,
        message: diagnostic.message,
        location: locate(diagnostic.span),
        notes: diagnostic
            .notes
            .into_iter()
            .map(|note| Note { message: note.message, location: locate(note.span) })
            .collect(),
    });
    (ok, located.collect())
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
