//! Moving through the tokens, and finding a place to go on from after an error.

use source::Span;

use super::Parser;
use crate::keywords::Keyword;
use crate::names::Name;
use crate::report::{Reported, Result};
use crate::token::{Kind, Punct, Token};

impl Parser<'_> {
    #[inline]
    pub(super) fn peek(&self) -> Token {
        self.tokens[self.position]
    }

    pub(super) fn ahead(&self, distance: usize) -> Token {
        self.tokens[(self.position + distance).min(self.tokens.len() - 1)]
    }

    #[inline]
    pub(super) fn bump(&mut self) -> Token {
        let token = self.peek();
        self.position += usize::from(self.position + 1 < self.tokens.len());
        token
    }

    #[inline]
    pub(super) fn at(&self, punct: Punct) -> bool {
        self.peek().is(punct)
    }

    #[inline]
    pub(super) fn eat(&mut self, punct: Punct) -> bool {
        let is_there = self.at(punct);
        self.position += usize::from(is_there);
        is_there
    }

    pub(super) fn eat_keyword(&mut self, keyword: Keyword) -> bool {
        let is_there = self.peek().kind == Kind::Keyword(keyword);
        self.position += usize::from(is_there);
        is_there
    }

    pub(super) fn previous_span(&self) -> Span {
        self.tokens[self.position.saturating_sub(1)].span
    }

    /// From `start` to the end of the last token read.
    pub(super) fn since(&self, start: Span) -> Span {
        start.to(self.previous_span())
    }

    #[inline]
    pub(super) fn expect(&mut self, punct: Punct) -> Result<()> {
        if self.eat(punct) { Ok(()) } else { Err(self.missing(punct)) }
    }

    #[cold]
    fn missing(&mut self, punct: Punct) -> Reported {
        self.expected(&format!("`{}`", punct.text()))
    }

    /// A `;` that is missing before what could start a statement is reported, and taken as read.
    pub(super) fn end_statement(&mut self) -> Result<()> {
        match self.peek().kind {
            Kind::Punct(Punct::Semicolon) => self.position += 1,
            Kind::Identifier(_) | Kind::Type(_) | Kind::Keyword(_) | Kind::Punct(Punct::RightBrace) | Kind::End => {
                self.report.error(self.previous_span(), "a `;` is missing after this");
            }
            _ => return Err(self.missing(Punct::Semicolon)),
        }
        Ok(())
    }

    pub(super) fn identifier(&mut self) -> Result<(Name, Span)> {
        match self.peek().kind {
            Kind::Identifier(name) => Ok((name, self.bump().span)),
            _ => Err(self.expected("a name")),
        }
    }

    #[cold]
    pub(super) fn expected(&mut self, what: &str) -> Reported {
        let Token { kind, span } = self.peek();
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
        self.position = self.tokens.len() - 1;
        self.report.is_abandoned = true;
        Reported
    }

    /// How far ahead the first token after any `[…]` from `distance` on is.
    pub(super) fn past_brackets(&self, mut distance: usize) -> usize {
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

    /// Skips the statement or declaration that began at `start` and has failed.
    #[cold]
    pub(super) fn recover(&mut self, start: usize) {
        let failed = std::mem::replace(&mut self.position, start);
        let is_for = self.peek().kind == Kind::Keyword(Keyword::For);
        let mut braces = 0;
        let mut parentheses = 0;
        loop {
            let kind = self.peek().kind;
            let is_past = self.position + 1 >= failed;
            match kind {
                Kind::End => return,
                Kind::Identifier(name) if braces == 0 || !self.scopes.is_global() => self.doubtful[name] = true,
                Kind::Identifier(name) if self.tokens[start].kind != Kind::Keyword(Keyword::Struct) => {
                    // The members of a block may be global names.
                    self.doubtful[name] |=
                        matches!(self.ahead(1).kind, Kind::Punct(Punct::Semicolon | Punct::LeftBracket));
                }
                Kind::Punct(Punct::LeftParen) => parentheses += 1,
                Kind::Punct(Punct::RightParen) => parentheses -= 1,
                Kind::Punct(Punct::LeftBrace) => braces += 1,
                Kind::Punct(Punct::RightBrace) if braces == 0 && self.position > start => return,
                Kind::Punct(Punct::RightBrace) => braces -= 1,
                _ => {}
            }
            self.position += 1;
            let goes_on = match (kind, self.peek().kind) {
                (_, Kind::Keyword(Keyword::Else)) => true,
                (Kind::Punct(Punct::Semicolon), _) => is_for && parentheses > 0,
                (Kind::Punct(Punct::RightBrace), Kind::Punct(Punct::Semicolon | Punct::Comma)) => true,
                (Kind::Punct(Punct::RightBrace), Kind::Identifier(_)) => {
                    self.ahead(self.past_brackets(1)).is(Punct::Semicolon)
                }
                (Kind::Punct(Punct::RightBrace), _) => false,
                _ => true,
            };
            if is_past && braces <= 0 && !goes_on {
                return;
            }
        }
    }

    /// Moves from the `(` at `open` to just after its `)`, if that comes before the statement ends.
    #[cold]
    pub(super) fn skip_parentheses(&mut self, open: usize) -> Result<()> {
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
}
