//! Diagnostics with the lines of source that they are about.

use std::ops::Range;

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};
use shaderlens::{Diagnostic, Location, Severity};

use crate::files::Files;

/// With ANSI colours.
pub fn render(diagnostic: &Diagnostic, files: &Files) -> String {
    let level = if diagnostic.severity == Severity::Error { Level::ERROR } else { Level::WARNING };
    let first = quote(Group::with_title(level.primary_title(&diagnostic.message)), &diagnostic.location, files);
    // Messages quote the source, and only a primary title has its control characters replaced.
    let notes = diagnostic.notes.iter().map(|note| {
        let title = Level::NOTE.secondary_title(note.message.replace(char::is_control, " "));
        quote(Group::with_title(title), &note.location, files)
    });
    Renderer::styled().render(&[first].into_iter().chain(notes).collect::<Vec<_>>())
}

fn quote<'a>(group: Group<'a>, location: &'a Option<Location>, files: &Files) -> Group<'a> {
    let Some((location, text)) = location.as_ref().and_then(|at| Some((at, files.text(&at.file)?))) else {
        return group;
    };
    let text = text.replace("\r\n", "\n").replace('\r', "\n");
    let span = bytes(&text, location);
    group.element(Snippet::source(text).path(&location.file).annotation(AnnotationKind::Primary.span(span)))
}

/// Columns count UTF-16 units.
fn bytes(text: &str, location: &Location) -> Range<usize> {
    let offset = |line: u32, column: u32| {
        let start: usize = text.split_inclusive('\n').take(line as usize - 1).map(str::len).sum();
        let mut units = 0;
        let before = text[start..].chars().take_while(|letter| {
            units += letter.len_utf16();
            units < column as usize
        });
        start + before.map(char::len_utf8).sum::<usize>()
    };
    offset(location.line, location.column)..offset(location.end_line, location.end_column)
}
