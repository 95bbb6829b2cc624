//! What the profiler, the debugger and the account of the registers share: a program with its debug information, and
//! the way back from an instruction to the source.

use std::ops::ControlFlow;

use ir::{DebugLevel, OriginId, Shader};
use link::LinkedStage;
use rustc_hash::FxHashMap;
use source::{SourceMap, Span};

use super::program::{Linking, Program, Reader};
use super::running::find_stage;
use super::{Diagnostic, Includes, Job, Location, Request, Stage};
use crate::parts::Parts;

/// A message quotes at most this many characters of an expression.
const QUOTE_LENGTH: usize = 60;

/// How far a long task has come.
#[non_exhaustive]
pub struct Progress<'a, T> {
    pub done: u32,
    pub planned: u32,
    /// Makes the result as it stands.
    pub so_far: &'a dyn Fn() -> T,
}

/// Told after each part of a task. If it breaks, the task ends with what it has.
pub type OnProgress<'a, T> = &'a mut dyn FnMut(Progress<T>) -> ControlFlow<()>;

/// The linker's diagnostics, and the program unless one of them is an error.
pub(super) fn link_at(
    level: DebugLevel,
    request: &Request,
    includes: Option<&dyn Includes>,
) -> (Vec<Diagnostic>, Option<Program>) {
    let Linking { result, program } = Reader::new(&Parts::ALL, request, includes).at_level(level).link(&mut |_| {});
    (result.diagnostics, program)
}

pub(super) fn error(message: impl ToString) -> source::Diagnostic {
    source::Diagnostic::error(None, message.to_string())
}

/// The stage that the job names. Failing that, work on pixels is for the fragment shader, and other work for the first.
pub(super) fn stage_for<'a>(
    program: &'a Program,
    job: &Job,
    has_pixels: bool,
) -> Result<&'a LinkedStage, source::Diagnostic> {
    let fragment = find_stage(program, Some(Stage::Fragment)).filter(|_| has_pixels && job.stage.is_none());
    fragment.or(find_stage(program, job.stage)).ok_or_else(|| error("the program lacks the stage that the job names"))
}

/// Tells where the origins of a shader are in its source.
pub(super) struct Origins<'a> {
    shader: &'a Shader,
    sources: &'a SourceMap,
    functions: FxHashMap<OriginId, &'a str>,
}

impl<'a> Origins<'a> {
    pub fn new(shader: &'a Shader, sources: &'a SourceMap) -> Self {
        let functions = shader.debug_info.calls.iter().map(|(call, name)| (*call, name.as_str())).collect();
        Self { shader, sources, functions }
    }

    fn span(&self, origin: OriginId) -> Span {
        self.shader.function.origins[origin].span
    }

    pub fn location(&self, origin: OriginId) -> Option<Location> {
        Location::of(self.span(origin), self.sources)
    }

    /// The file and the line. For code that comes from no line, they are empty and zero.
    pub fn line(&self, origin: OriginId) -> (String, u32) {
        self.location(origin).map(|location| (location.file, location.line)).unwrap_or_default()
    }

    /// The calls that code is inlined for, the innermost first.
    pub fn calls(&self, origin: OriginId) -> impl Iterator<Item = OriginId> {
        let caller = |origin: &OriginId| self.shader.function.origins[*origin].caller;
        std::iter::successors(caller(&origin), caller)
    }

    /// The innermost of those. The default origin stands for the entry point.
    pub fn call(&self, origin: OriginId) -> OriginId {
        self.calls(origin).next().unwrap_or_default()
    }

    pub fn callee(&self, call: OriginId) -> &'a str {
        self.functions.get(&call).copied().unwrap_or_default()
    }

    /// The function that code is in.
    pub fn function(&self, origin: OriginId) -> &'a str {
        self.callee(self.call(origin))
    }

    /// The source's text, on one line and cut short if it is long.
    pub fn quote(&self, origin: OriginId) -> Option<String> {
        let span = self.span(origin);
        let file = self.sources.locate(span)?.file;
        let base = self.sources.span(file).start;
        let text = self.sources.text(file).get((span.start - base) as usize..span.end.checked_sub(base)? as usize)?;
        let words: Vec<_> = text
            .split(|character: char| character.is_whitespace() || character.is_control())
            .filter(|word| !word.is_empty())
            .collect();
        let line = words.join(" ");
        Some(match line.char_indices().nth(QUOTE_LENGTH) {
            Some((end, _)) => format!("{}…", &line[..end]),
            None => line,
        })
    }
}
