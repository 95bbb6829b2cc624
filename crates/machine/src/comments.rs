//! The comments of a listing that tie its instructions to the source.

use std::borrow::Cow;

use ir::{Listing, OriginId, Shader};
use rustc_hash::FxHashMap;
use source::{FileId, SourceMap, Span};

use crate::subject::Subjects;

/// A comment quotes this many characters of a source line, and names this many variables.
const QUOTE_LENGTH: usize = 90;
const MAX_NAMES: usize = 4;

/// What the last comment said the code is for.
#[derive(PartialEq)]
enum Heading {
    Source(FileId, u32),
    Abi(&'static str),
}

pub struct Comments<'a> {
    /// What begins a comment.
    marker: &'static str,
    shader: &'a Shader,
    subjects: &'a Subjects,
    sources: &'a SourceMap,
    heading: Option<Heading>,
    /// The comment for each line of the source so far. Scheduling and inlining bring the same ones up many times.
    quotes: FxHashMap<(FileId, u32), String>,
}

impl<'a> Comments<'a> {
    pub fn new(marker: &'static str, shader: &'a Shader, subjects: &'a Subjects, sources: &'a SourceMap) -> Self {
        Self { marker, shader, subjects, sources, heading: None, quotes: FxHashMap::default() }
    }

    /// Says what the code from here on is for, unless the last heading still holds. Gives its place in the source.
    pub fn heading(&mut self, out: &mut Listing, origin: OriginId) -> Option<Span> {
        let span = self.shader.function.span(origin).filter(|&span| span != Span::default());
        let heading = match self.subjects.abi(origin) {
            Some(what) => Heading::Abi(what),
            // The same span is on the same line, which saves looking it up.
            None if out.spans.last() == Some(&span) => return span,
            None => {
                let Some((file, line)) = span.and_then(|span| self.sources.locate_line(span)) else { return span };
                Heading::Source(file, line)
            }
        };
        if self.heading.as_ref() == Some(&heading) {
            return span;
        }
        let marker = self.marker;
        match heading {
            Heading::Source(file, number) => {
                let comment = || format!("    {marker} {number}: {}", quote(self.sources.line(file, number)));
                out.text.push_str(self.quotes.entry((file, number)).or_insert_with(comment));
                out.end_line(span);
            }
            Heading::Abi(what) => out.line(None, format_args!("    {marker} ABI: {what}")),
        }
        self.heading = Some(heading);
        span
    }

    /// For the end of a line: the variables that an instruction accesses. Empty if there are none.
    pub fn variables(&self, origin: OriginId) -> String {
        let names = self.subjects.names(self.shader, origin);
        let marker = self.marker;
        match names.len() {
            0 => String::new(),
            1..=MAX_NAMES => format!(" {marker} {}", names.join(", ")),
            _ => format!(" {marker} {}, ...", names[..MAX_NAMES].join(", ")),
        }
    }
}

/// A control character could end the comment.
fn quote(line: &str) -> Cow<'_, str> {
    let line = line.trim();
    if line.bytes().all(|byte| matches!(byte, b' '..=b'~')) {
        return line[..line.len().min(QUOTE_LENGTH)].into();
    }
    line.chars().take(QUOTE_LENGTH).map(|character| if character.is_control() { ' ' } else { character }).collect()
}
