//! Defining and expanding macros.
//!
//! An expansion is pushed back in front of the input, followed by a marker. The macro stays disabled until the marker
//! is read, which gives C's rule against recursion without a set of names on every token.

use std::rc::Rc;

use smallvec::SmallVec;
use source::Span;

use super::Preprocessor;
use crate::dialect::{Api, Version};
use crate::extensions::Extension;
use crate::lexer::{Lexer, single_token};
use crate::limits;
use crate::names::{Name, Names};
use crate::report::Result;
use crate::token::{Kind, Punct, Token};

/// What a name means to the preprocessor.
#[derive(Clone, Default)]
pub(super) enum Slot {
    /// Not yet compared with the predefined names, which are never entered ahead of their use.
    #[default]
    Unknown,
    Undefined,
    Defined(Rc<Macro>),
    /// Being expanded.
    Disabled(Rc<Macro>),
    Line,
    File,
}

pub(super) struct Macro {
    parameters: Option<Vec<Name>>,
    body: Vec<Kind>,
    span: Span,
}

const PASTE: Kind = Kind::Punct(Punct::Paste);

/// Definitions.
impl Preprocessor<'_> {
    #[inline]
    fn slot(&mut self, name: Name) -> &Slot {
        if matches!(self.macros[name], Slot::Unknown) {
            self.macros[name] = self.predefined(name);
        }
        &self.macros[name]
    }

    #[inline(never)]
    fn predefined(&mut self, name: Name) -> Slot {
        let text = &self.names[name];
        let dialect = &self.output.dialect;
        let version = dialect.version;
        let value = match text {
            "__LINE__" => return Slot::Line,
            "__FILE__" => return Slot::File,
            "__VERSION__" => version.number,
            "VULKAN" if dialect.api == Api::Vulkan => 100,
            // Only a bare Shadertoy image is in this version without saying so.
            "HW_PERFORMANCE" if version == Version::es(300) && !self.output.has_version => 1,
            "GL_ES" if version.es => 1,
            "GL_es_profile" if version.es && version.number >= 300 => 1,
            "GL_FRAGMENT_PRECISION_HIGH" if version.reaches(130, 100) => 1,
            "GL_core_profile" if !version.es && version.number >= 150 && !dialect.compatibility_profile => 1,
            "GL_compatibility_profile" if dialect.compatibility_profile => 1,
            _ if Extension::from_name(text).is_some_and(|extension| extension.is_offered(version.es)) => 1,
            _ => return Slot::Undefined,
        };
        let body = vec![self.number(value.into())];
        Slot::Defined(Rc::new(Macro { parameters: None, body, span: Span::default() }))
    }

    pub(super) fn number(&mut self, value: u32) -> Kind {
        Kind::Number(self.names.intern(&value.to_string()))
    }

    pub(super) fn is_defined(&mut self, name: Name) -> bool {
        !matches!(self.slot(name), Slot::Undefined)
    }

    /// Defines what the caller asks for, as if by `#define` lines.
    pub(super) fn define_from_settings(&mut self) {
        for (name, replacement) in self.settings.defines {
            let file = self.sources.add_generated("<define>", &format!("{name} {replacement}"));
            let main = std::mem::replace(&mut self.lexer, Lexer::new(self.sources, file));
            self.define();
            self.lexer = main;
        }
    }

    /// Reads the name after `#define` or `#undef`. If it will not do, the line has been skipped.
    fn macro_name(&mut self, directive: &str) -> Option<(Name, Span)> {
        let token = self.lex();
        let fault = match token.kind {
            Kind::Identifier(Names::DEFINED) => "`defined` cannot be the name of a macro".into(),
            Kind::Identifier(name) => match &self.names[name] {
                text @ ("__LINE__" | "__FILE__" | "__VERSION__") => format!("`{text}` is predefined and cannot change"),
                text if text.starts_with("GL_") => "macro names that start with `GL_` are reserved".into(),
                _ => return Some((name, token.span)),
            },
            _ => format!("`#{directive}` needs the name of a macro"),
        };
        self.report.error(token.span, fault);
        self.skip_line(token);
        None
    }

    pub(super) fn define(&mut self) {
        let Some((name, span)) = self.macro_name("define") else { return };
        let mut parameters = None;
        if self.lexer.touches_parenthesis() {
            let Some(listed) = self.parameters() else { return };
            parameters = Some(listed);
        }
        let position = |name| parameters.iter().flatten().position(|&parameter| parameter == name);
        let mut body = Vec::new();
        loop {
            match self.lex().kind {
                Kind::Newline | Kind::End => break,
                Kind::Identifier(name) if let Some(index) = position(name) => body.push(Kind::Parameter(index as u32)),
                other => body.push(other),
            }
        }
        if body.first() == Some(&PASTE) || body.last() == Some(&PASTE) {
            self.report.error(span, "`##` cannot start or end a macro");
            return;
        }
        if body.windows(2).any(|pair| matches!(pair, [Kind::Punct(Punct::Hash), Kind::Parameter(_)])) {
            self.report.error(span, "GLSL has no `#` operator to make a string of a parameter");
        }
        match self.slot(name).clone() {
            Slot::Defined(old) | Slot::Disabled(old) if old.parameters != parameters || old.body != body => {
                let message = format!("the macro `{}` is already defined as something else", &self.names[name]);
                self.report.conflict(span, message, old.span);
            }
            Slot::Undefined => self.macros[name] = Slot::Defined(Rc::new(Macro { parameters, body, span })),
            _ => {}
        }
    }

    /// Reads from the `(` of a definition to its `)`. After an error, the line has been skipped.
    fn parameters(&mut self) -> Option<Vec<Name>> {
        let mut parameters = Vec::new();
        self.lex();
        let offender = loop {
            let token = self.lex();
            match token.kind {
                Kind::Punct(Punct::RightParen) if parameters.is_empty() => return Some(parameters),
                Kind::Identifier(name) if !parameters.contains(&name) => parameters.push(name),
                _ => break token,
            }
            match self.lex() {
                token if token.is(Punct::RightParen) => return Some(parameters),
                token if !token.is(Punct::Comma) => break token,
                _ => {}
            }
        };
        self.report.error(offender.span, "a macro's parameters are different names, separated by commas");
        self.skip_line(offender);
        None
    }

    pub(super) fn undefine(&mut self) {
        if let Some((name, _)) = self.macro_name("undef") {
            self.macros[name] = Slot::Undefined;
            self.end_line("undef");
        }
    }
}

/// Expansion.
impl Preprocessor<'_> {
    /// The next token, unexpanded.
    #[inline(always)]
    pub(super) fn unexpanded(&mut self) -> Result<Token> {
        loop {
            match self.pending.pop() {
                Some(Token { kind: Kind::MacroEnd(name), .. }) => {
                    if let Slot::Disabled(definition) = &self.macros[name] {
                        self.macros[name] = Slot::Defined(definition.clone());
                    }
                }
                Some(token) => return Ok(token),
                None => return self.source_token(),
            }
        }
    }

    /// The next token that is no macro.
    #[inline(always)]
    pub(super) fn expanded(&mut self) -> Result<Token> {
        loop {
            let token = self.unexpanded()?;
            let Kind::Identifier(name) = token.kind else { return Ok(token) };
            let kind = match self.slot(name) {
                Slot::Unknown | Slot::Undefined => return Ok(token),
                Slot::Disabled(_) => Kind::Painted(name),
                Slot::Line => {
                    let line = self.lexer.line(token.span);
                    self.number(line)
                }
                Slot::File => self.number(self.source_number),
                Slot::Defined(definition) => {
                    let definition = definition.clone();
                    if self.expand(name, definition, token.span)? {
                        continue;
                    }
                    token.kind
                }
            };
            return Ok(Token { kind, ..token });
        }
    }

    /// Makes `tokens` the input, up to a [`Kind::End`].
    pub(super) fn push_input(&mut self, tokens: &[Token], span: Span) {
        self.pending.push(Token { kind: Kind::End, span });
        self.pending.extend(tokens.iter().rev());
    }

    fn expand_all(&mut self, tokens: &[Token], span: Span, output: &mut Vec<Token>) -> Result<()> {
        self.push_input(tokens, span);
        self.nested(span, |this| {
            loop {
                match this.expanded()? {
                    Token { kind: Kind::End, .. } => return Ok(()),
                    token => output.push(token),
                }
            }
        })
    }

    /// Replaces a use of a macro, unless it takes arguments and none follow.
    #[inline(never)]
    fn expand(&mut self, name: Name, definition: Rc<Macro>, mut span: Span) -> Result<bool> {
        let mut arguments = Arguments::default();
        if let Some(parameters) = &definition.parameters {
            let next = self.unexpanded()?;
            if !next.is(Punct::LeftParen) {
                self.pending.push(next);
                return Ok(false);
            }
            span = self.read_arguments(name, span, &mut arguments)?;
            let given = if parameters.is_empty() && arguments.tokens.is_empty() { 0 } else { arguments.ends.len() };
            if given != parameters.len() {
                let name = &self.names[name];
                let wanted = parameters.len();
                let message = format!("the macro `{name}` takes {wanted} argument(s), but is given {given}");
                return Err(self.report.conflict(span, message, definition.span));
            }
        }
        let replacement = self.substitute(&definition.body, &arguments, span)?;
        self.pending.push(Token { kind: Kind::MacroEnd(name), span });
        self.pending.extend(replacement.iter().rev());
        self.macros[name] = Slot::Disabled(definition);
        Ok(true)
    }

    /// Counts tokens against [`limits::MACRO_TOKENS`].
    fn spend(&mut self, tokens: usize, span: Span) -> Result<()> {
        if tokens > self.budget {
            let message = format!("macros expand to more than the limit of {} tokens", limits::MACRO_TOKENS);
            return Err(self.report.error(span, message));
        }
        self.budget -= tokens;
        Ok(())
    }

    /// Reads up to the closing parenthesis, and gives the span of the whole call.
    fn read_arguments(&mut self, name: Name, span: Span, arguments: &mut Arguments) -> Result<Span> {
        let mut depth = 0_u32;
        loop {
            let token = self.unexpanded()?;
            match token.kind {
                Kind::End => {
                    let message = format!("the arguments of the macro `{}` have no closing `)`", &self.names[name]);
                    return Err(self.report.error(span, message));
                }
                Kind::Punct(Punct::RightParen | Punct::Comma) if depth == 0 => {
                    arguments.ends.push(arguments.tokens.len());
                    if token.is(Punct::RightParen) {
                        self.spend(arguments.tokens.len(), span)?;
                        return Ok(span.to(token.span));
                    }
                    continue;
                }
                Kind::Punct(Punct::LeftParen) => depth += 1,
                Kind::Punct(Punct::RightParen) => depth -= 1,
                _ => {}
            }
            arguments.tokens.push(token);
        }
    }

    /// The body of a macro with its arguments put in, and its `##`s done.
    fn substitute(&mut self, body: &[Kind], arguments: &Arguments, span: Span) -> Result<Vec<Token>> {
        let mut output = Vec::with_capacity(body.len() + arguments.tokens.len());
        // Where the operands of the current run of `##` begin; an empty argument leaves nothing to paste with.
        let mut run = 0;
        for (position, &kind) in body.iter().enumerate().filter(|&(_, &kind)| kind != PASTE) {
            let start = output.len();
            let pastes_left = position > 0 && body[position - 1] == PASTE;
            let pastes_right = body.get(position + 1) == Some(&PASTE);
            match kind {
                // An operand of `##` is not expanded.
                Kind::Parameter(index) if pastes_left || pastes_right => {
                    output.extend_from_slice(arguments.get(index));
                }
                Kind::Parameter(index) => self.expand_all(arguments.get(index), span, &mut output)?,
                _ => output.push(Token { kind, span }),
            }
            self.spend(1 + output.len() - start, span)?;
            if !pastes_left {
                run = start;
            } else if run < start && start < output.len() {
                let right = output.remove(start);
                output[start - 1] = self.paste(output[start - 1], right, span)?;
            }
        }
        Ok(output)
    }

    fn paste(&mut self, left: Token, right: Token, span: Span) -> Result<Token> {
        let text = left.kind.text(self.names) + &right.kind.text(self.names);
        match single_token(&text, self.names) {
            Some(kind) => Ok(Token { kind, span }),
            None => Err(self.report.error(span, format!("`##` gives `{text}`, which is not one token"))),
        }
    }
}

/// The arguments of one use of a macro, laid end to end.
#[derive(Default)]
struct Arguments {
    tokens: Vec<Token>,
    ends: SmallVec<[usize; 4]>,
}

impl Arguments {
    fn get(&self, index: u32) -> &[Token] {
        let start = index.checked_sub(1).map_or(0, |previous| self.ends[previous as usize]);
        &self.tokens[start..self.ends[index as usize]]
    }
}
