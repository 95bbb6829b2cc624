//! Moving through the tokens, and finding a place to go on from after an error.

use source::Span;

use super::Parser;
use crate::keyword::Keyword;
use crate::names::Name;
use crate::report::{Reported, Result};
use crate::token::{Kind, Punct, Token};

/// A place in a unit's tokens. It never moves past the last, which is [`Kind::End`].
pub(super) struct Cursor<'a> {
    tokens: &'a [Token],
    position: usize,
}

impl<'a> Cursor<'a> {
    pub fn new(tokens: &'a [Token]) -> Self {
        Self { tokens, position: 0 }
    }

    pub fn position(&self) -> usize {
        self.position
    }

    #[inline]
    pub fn peek(&self) -> Token {
        self.tokens[self.position]
    }

    pub fn ahead(&self, distance: usize) -> Token {
        self.tokens[(self.position + distance).min(self.tokens.len() - 1)]
    }

    /// The current token and all after it.
    pub fn rest(&self) -> &'a [Token] {
        &self.tokens[self.position..]
    }

    #[inline]
    pub fn at(&self, punct: Punct) -> bool {
        self.peek().is(punct)
    }

    pub fn at_keyword(&self, keyword: Keyword) -> bool {
        self.peek().kind == Kind::Keyword(keyword)
    }

    pub fn at_end(&self) -> bool {
        self.peek().kind == Kind::End
    }

    #[inline]
    pub fn skip(&mut self, count: usize) {
        self.position = (self.position + count).min(self.tokens.len() - 1);
    }

    /// Takes the current token.
    #[inline]
    pub fn bump(&mut self) -> Token {
        let token = self.peek();
        self.skip(1);
        token
    }

    /// Takes the current token if it is `punct`.
    #[inline]
    pub fn eat(&mut self, punct: Punct) -> bool {
        let is_there = self.at(punct);
        if is_there {
            self.position += 1;
        }
        is_there
    }

    pub fn eat_keyword(&mut self, keyword: Keyword) -> bool {
        let is_there = self.at_keyword(keyword);
        if is_there {
            self.position += 1;
        }
        is_there
    }

    pub fn previous_span(&self) -> Span {
        self.tokens[self.position.saturating_sub(1)].span
    }

    /// From `start` to the end of the last token read.
    pub fn since(&self, start: Span) -> Span {
        start.to(self.previous_span())
    }

    /// How far ahead the first token after any `[…]` from `distance` on is.
    pub fn past_brackets(&self, mut distance: usize) -> usize {
        let mut depth = 0;
        loop {
            match self.ahead(distance).kind {
                Kind::Punct(Punct::LeftBracket) => depth += 1,
                Kind::Punct(Punct::RightBracket) if depth > 0 => depth -= 1,
                Kind::End | Kind::Punct(Punct::Semicolon) => return distance,
                _ if depth == 0 => return distance,
                _ => {}
            }
            distance += 1;
        }
    }

    /// Moves from the `(` at `open` to just after its `)`, if that comes before the statement ends.
    #[cold]
    pub fn skip_parentheses(&mut self, open: usize) -> Result<()> {
        let mut depth = 0;
        for (position, token) in self.tokens.iter().enumerate().skip(open) {
            match token.kind {
                Kind::Punct(Punct::LeftParen) => depth += 1,
                Kind::Punct(Punct::RightParen) if depth == 1 && position + 1 >= self.position => {
                    self.position = position + 1;
                    return Ok(());
                }
                Kind::Punct(Punct::RightParen) if depth > 1 => depth -= 1,
                Kind::Punct(Punct::RightParen | Punct::Semicolon | Punct::LeftBrace | Punct::RightBrace) => break,
                _ => {}
            }
        }
        Err(Reported)
    }

    /// Moves to the end of the statement or declaration that began at `start` and has failed at the cursor.
    #[cold]
    fn skip_statement(&mut self, start: usize, mut skipped: impl FnMut(SkippedName)) {
        let failed = std::mem::replace(&mut self.position, start);
        let is_for = self.at_keyword(Keyword::For);
        let mut braces = 0;
        let mut parentheses = 0;
        loop {
            let kind = self.peek().kind;
            match kind {
                Kind::End => return,
                Kind::Identifier(name) => {
                    let ends_declarator =
                        matches!(self.ahead(1).kind, Kind::Punct(Punct::Semicolon | Punct::LeftBracket));
                    skipped(SkippedName { name, is_in_braces: braces != 0, ends_declarator });
                }
                Kind::Punct(Punct::LeftParen) => parentheses += 1,
                Kind::Punct(Punct::RightParen) => parentheses -= 1,
                Kind::Punct(Punct::LeftBrace) => braces += 1,
                // This one closes the enclosing block.
                Kind::Punct(Punct::RightBrace) if braces == 0 && self.position > start => return,
                Kind::Punct(Punct::RightBrace) => braces -= 1,
                _ => {}
            }
            self.position += 1;
            let is_in_for_header = is_for && parentheses > 0;
            let can_end = match kind {
                _ if self.at_keyword(Keyword::Else) => false,
                Kind::Punct(Punct::Semicolon) => !is_in_for_header,
                Kind::Punct(Punct::RightBrace) => !self.declaration_goes_on(),
                _ => false,
            };
            if can_end && braces <= 0 && self.position >= failed {
                return;
            }
        }
    }

    /// After a `}`: whether it closed a struct, a block or an initialiser, which the rest of a declaration follows.
    fn declaration_goes_on(&self) -> bool {
        match self.peek().kind {
            Kind::Punct(Punct::Semicolon | Punct::Comma) => true,
            Kind::Identifier(_) => self.ahead(self.past_brackets(1)).is(Punct::Semicolon),
            _ => false,
        }
    }
}

/// An identifier in text that is skipped after an error.
struct SkippedName {
    name: Name,
    is_in_braces: bool,
    /// A `;` or `[` follows.
    ends_declarator: bool,
}

/// Tokens that must come, and what happens when they do not.
impl Parser<'_> {
    #[inline]
    pub(super) fn expect(&mut self, punct: Punct) -> Result<()> {
        if self.cursor.eat(punct) { Ok(()) } else { Err(self.missing(punct)) }
    }

    /// A `;` that is missing before what could start a statement is reported, and taken as read.
    pub(super) fn end_statement(&mut self) -> Result<()> {
        match self.cursor.peek().kind {
            Kind::Punct(Punct::Semicolon) => self.cursor.skip(1),
            Kind::Identifier(_) | Kind::Type(_) | Kind::Keyword(_) | Kind::Punct(Punct::RightBrace) | Kind::End => {
                self.report.error(self.cursor.previous_span(), "a `;` is missing after this");
            }
            _ => return Err(self.missing(Punct::Semicolon)),
        }
        Ok(())
    }

    pub(super) fn identifier(&mut self) -> Result<(Name, Span)> {
        match self.cursor.peek().kind {
            Kind::Identifier(name) => Ok((name, self.cursor.bump().span)),
            _ => Err(self.expected("a name")),
        }
    }

    #[cold]
    fn missing(&mut self, punct: Punct) -> Reported {
        self.expected(&format!("`{}`", punct.text()))
    }

    #[cold]
    pub(super) fn expected(&mut self, what: &str) -> Reported {
        let Token { kind, span } = self.cursor.peek();
        let found = match kind {
            Kind::End if self.report.is_abandoned => return Reported,
            Kind::End => "the end of the source".into(),
            Kind::Type(ty) => format!("the type `{}`", self.type_name(ty)),
            Kind::Keyword(_) => format!("the keyword `{}`", kind.text(self.names)),
            _ => format!("`{}`", kind.text(self.names)),
        };
        let reported = self.report.error(span, format!("expected {what}, but found {found}"));
        if kind == Kind::End { self.abandon() } else { reported }
    }

    /// Gives up on the rest of the unit.
    pub(super) fn abandon(&mut self) -> Reported {
        self.cursor.skip(self.cursor.rest().len());
        self.report.is_abandoned = true;
        Reported
    }

    /// Skips the statement or declaration that began at `start` and has failed, and poisons what it may have declared.
    #[cold]
    pub(super) fn recover(&mut self, start: usize) {
        let is_struct = self.cursor.tokens[start].kind == Kind::Keyword(Keyword::Struct);
        let is_global = self.scopes.is_global();
        self.cursor.skip_statement(start, |skipped| {
            // Of what is in braces at global scope, only the members of a block can be global names.
            let may_be_block_member = !is_struct && skipped.ends_declarator;
            if !is_global || !skipped.is_in_braces || may_be_block_member {
                self.scopes.poison(skipped.name);
            }
        });
    }
}
