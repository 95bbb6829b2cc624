//! The preprocessor: GLSL 4.60 section 3.3. It turns a file and what it includes into one list of tokens.

mod condition;
mod directive;
mod macros;

use ir::SideTable;
use source::{FileId, SourceMap, Span};

use crate::dialect::Dialect;
use crate::extensions::Extensions;
use crate::lexer::Lexer;
use crate::limits;
use crate::names::{Name, Names};
use crate::report::{Report, Result};
use crate::settings::Settings;
use crate::token::{Kind, Punct, Token};

/// Room is made for the macros among so many names at first.
const USUAL_NAMES: usize = 128;

/// A unit's tokens, with what its directives tell the parser.
pub struct Preprocessed {
    /// The last is [`Kind::End`].
    pub tokens: Vec<Token>,
    /// As it stands before any `#extension`.
    pub dialect: Dialect,
    pub has_version: bool,
    pub extension_changes: Vec<ExtensionChange>,
    pub global_pragmas: Vec<GlobalPragma>,
    /// `#pragma STDGL invariant(all)`.
    pub all_invariant: bool,
    /// Something went wrong that leaves the tokens not worth parsing.
    pub abandoned: bool,
}

/// What an `#extension` line has done.
#[derive(Clone, Copy)]
pub struct ExtensionChange {
    /// The token that the line precedes.
    pub position: usize,
    /// All the extensions that are enabled from there on.
    pub enabled: Extensions,
}

/// A pragma that may not stand inside a function.
#[derive(Clone, Copy)]
pub struct GlobalPragma {
    /// The token that the line precedes.
    pub position: usize,
    pub span: Span,
}

/// `dialect` holds unless the file has a `#version`.
pub fn preprocess(
    file: FileId,
    dialect: Dialect,
    sources: &mut SourceMap,
    settings: &Settings,
    names: &mut Names,
    report: &mut Report,
) -> Preprocessed {
    let length = sources.text(file).len();
    let mut preprocessor = Preprocessor {
        lexer: Lexer::new(sources, file),
        includers: Vec::new(),
        includes: 0,
        bytes: 0,
        included_once: Vec::new(),
        at_line_start: true,
        at_file_start: true,
        source_number: 0,
        conditionals: Vec::new(),
        macros: SideTable::with_len(USUAL_NAMES),
        pending: Vec::new(),
        nesting: 0,
        budget: limits::MACRO_TOKENS,
        extensions: dialect.extensions,
        output: Preprocessed {
            tokens: Vec::with_capacity(length.min(limits::SOURCE_BYTES) / 8),
            dialect,
            has_version: false,
            extension_changes: Vec::new(),
            global_pragmas: Vec::new(),
            all_invariant: false,
            abandoned: false,
        },
        sources,
        settings,
        names,
        report,
    };
    let mut output = match preprocessor.run() {
        Ok(()) => preprocessor.output,
        Err(_) => Preprocessed { abandoned: true, ..preprocessor.output },
    };
    let span = output.tokens.last().map_or(sources.span(file), |last| last.span);
    output.tokens.push(Token { kind: Kind::End, span });
    output
}

/// An `Err` from any of its methods ends preprocessing; lesser errors are reported and passed over.
struct Preprocessor<'a> {
    lexer: Lexer,
    /// The files that the current one is included from, the innermost last.
    includers: Vec<Lexer>,
    /// How many `#include`s have been obeyed, and how many bytes read.
    includes: usize,
    bytes: usize,
    /// The files that have `#pragma once`.
    included_once: Vec<FileId>,
    at_line_start: bool,
    /// Nothing has come yet that `#version` would have to precede.
    at_file_start: bool,
    /// `__FILE__`.
    source_number: u32,
    conditionals: Vec<Conditional>,
    macros: SideTable<Name, macros::Slot>,
    /// Tokens to read before the lexer's, the next one last.
    pending: Vec<Token>,
    nesting: usize,
    /// What is left of [`limits::MACRO_TOKENS`].
    budget: usize,
    extensions: Extensions,
    output: Preprocessed,
    sources: &'a mut SourceMap,
    settings: &'a Settings<'a>,
    names: &'a mut Names,
    report: &'a mut Report,
}

/// An `#if` whose `#endif` is still to come.
struct Conditional {
    span: Span,
    /// One of its branches has been active.
    taken: bool,
    has_else: bool,
}

impl Preprocessor<'_> {
    fn run(&mut self) -> Result<()> {
        self.check_size(self.lexer.file)?;
        self.define_from_settings();
        loop {
            let token = self.expanded()?;
            if matches!(token.kind, Kind::End) {
                break;
            }
            if self.output.tokens.len() == limits::TOKENS {
                let message = format!("this passes the limit of {} tokens", limits::TOKENS);
                return Err(self.report.error(token.span, message));
            }
            self.output.tokens.push(token);
        }
        match self.conditionals.last() {
            Some(open) => Err(self.report.error(open.span, "this `#if` has no `#endif`")),
            None => Ok(()),
        }
    }

    /// Counts a file that is about to be read.
    fn check_size(&mut self, file: FileId) -> Result<()> {
        self.bytes += self.sources.text(file).len();
        if self.bytes > limits::SOURCE_BYTES {
            let name = self.sources.name(file);
            let limit = limits::SOURCE_BYTES >> 20;
            return Err(self.report.error(None, format!("with `{name}`, the source passes the limit of {limit} MiB")));
        }
        Ok(())
    }

    /// For directives. The loop over the other tokens has a copy of the lexer of its own.
    #[inline(never)]
    fn lex(&mut self) -> Token {
        self.lexer.next(self.names, self.report)
    }

    /// The next token of active text, after any directives before it have been obeyed.
    #[inline(always)]
    fn source_token(&mut self) -> Result<Token> {
        loop {
            let token = self.lexer.next(self.names, self.report);
            match token.kind {
                Kind::Newline => self.at_line_start = true,
                Kind::Punct(Punct::Hash) if self.at_line_start => self.directive(token.span)?,
                Kind::End if let Some(includer) = self.includers.pop() => {
                    self.lexer = includer;
                    self.at_line_start = true;
                }
                _ => {
                    self.at_line_start = false;
                    self.at_file_start = false;
                    return Ok(token);
                }
            }
        }
    }

    /// Runs `recurse` one level deeper.
    fn nested<T>(&mut self, span: Span, recurse: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if self.nesting == limits::MACRO_NESTING {
            let message = format!("this is nested deeper than the preprocessor's limit of {} levels", self.nesting);
            return Err(self.report.error(span, message));
        }
        self.nesting += 1;
        let result = recurse(self);
        self.nesting -= 1;
        result
    }
}
