//! Splits one line of the text form into words and punctuation.

use source::{Diagnostic, Span};

pub(super) type Parsed<T> = Result<T, Diagnostic>;

/// What is left of a line.
#[derive(Clone, Copy)]
pub(super) struct Line<'a> {
    rest: &'a str,
    /// The position just past the line's last byte.
    end: u32,
}

/// The lines that hold more than comments. `base` is the position of the text's first byte.
pub(super) fn lines(text: &str, base: u32) -> impl Iterator<Item = Line<'_>> {
    let lines = text.split_inclusive('\n').scan(base, |start, line| {
        let rest = line.trim_end();
        let end = *start + rest.len() as u32;
        *start += line.len() as u32;
        Some(Line { rest, end }.trimmed())
    });
    lines.filter(|line| !line.is_empty())
}

/// From the text after `\u{`: the character, and the text after the `}`.
fn unescape(text: &str) -> Option<(char, &str)> {
    let (digits, after) = text.split_once('}')?;
    let code = u32::from_str_radix(digits, 16).ok()?;
    Some((char::from_u32(code)?, after))
}

fn is_word_character(c: char) -> bool {
    c.is_ascii_alphanumeric() || matches!(c, '_' | '#' | '%' | '|' | '-' | '$' | '@')
}

impl<'a> Line<'a> {
    fn trimmed(mut self) -> Self {
        loop {
            self.rest = self.rest.trim_start_matches(|c: char| c.is_whitespace() || c == '\u{feff}');
            match self.rest.strip_prefix("/*").and_then(|comment| comment.split_once("*/")) {
                Some((_, after)) => self.rest = after,
                None if self.rest.starts_with("//") => self.rest = "",
                None => return self,
            }
        }
    }

    fn take(&mut self, bytes: usize) -> &'a str {
        let (taken, rest) = self.rest.split_at(bytes);
        *self = Self { rest, ..*self }.trimmed();
        taken
    }

    pub fn is_empty(&self) -> bool {
        self.rest.is_empty()
    }

    pub fn span(&self) -> Span {
        Span { start: self.end - self.rest.len() as u32, end: self.end }
    }

    pub fn error<T>(&self, message: impl Into<String>) -> Parsed<T> {
        Err(Diagnostic::error(self.span(), message))
    }

    /// The next word, which is empty before punctuation.
    pub fn peek(&self) -> &'a str {
        let end = self.rest.find(|c| !is_word_character(c)).unwrap_or(self.rest.len());
        &self.rest[..end]
    }

    pub fn eat(&mut self, token: &str) -> bool {
        let found =
            if token.starts_with(is_word_character) { self.peek() == token } else { self.rest.starts_with(token) };
        if found {
            self.take(token.len());
        }
        found
    }

    pub fn expect(&mut self, token: &str) -> Parsed<()> {
        if self.eat(token) { Ok(()) } else { self.error(format!("expected `{token}`")) }
    }

    pub fn finish(&self) -> Parsed<()> {
        if self.is_empty() { Ok(()) } else { self.error("expected the end of the line") }
    }

    /// Takes the next word if `read` makes sense of it.
    pub fn word<T>(&mut self, what: &str, read: impl FnOnce(&'a str) -> Option<T>) -> Parsed<T> {
        let word = self.peek();
        if word.is_empty() {
            return self.error(format!("expected {what}"));
        }
        let Some(value) = read(word) else { return self.error(format!("expected {what}, found `{word}`")) };
        self.take(word.len());
        Ok(value)
    }

    pub fn name(&mut self) -> Parsed<&'a str> {
        self.word("a name", Some)
    }

    /// The bits of a decimal or hexadecimal integer, or of a boolean.
    pub fn bits(&mut self) -> Parsed<u64> {
        self.word("an integer", |word| {
            if let Some(digits) = word.strip_prefix("0x") {
                u64::from_str_radix(digits, 16).ok()
            } else if let Ok(truth) = word.parse::<bool>() {
                Some(truth.into())
            } else {
                word.parse::<i64>().ok().map(|signed| signed as u64)
            }
        })
    }

    /// Quoted text, in which `\u{…}` is the only escape.
    pub fn string(&mut self) -> Parsed<String> {
        let quoted = self.rest.strip_prefix('"').and_then(|rest| rest.split_once('"'));
        let Some((quoted, _)) = quoted else { return self.error("expected text in quotes") };
        let mut pieces = quoted.split("\\u{");
        let mut text = pieces.next().unwrap_or_default().to_owned();
        for piece in pieces {
            let Some((character, after)) = unescape(piece) else { return self.error("a broken escape") };
            text.push(character);
            text += after;
        }
        self.take(quoted.len() + 2);
        Ok(text)
    }

    /// Reads `(name, name=value)` if it is there, and hands each item to `set`.
    pub fn properties(&mut self, mut set: impl FnMut(&'a str, &'a str) -> Option<()>) -> Parsed<()> {
        if !self.eat("(") {
            return Ok(());
        }
        loop {
            let start = *self;
            let name = self.name()?;
            let value = if self.eat("=") { self.word("a value", Some)? } else { "" };
            if set(name, value).is_none() {
                return start.error(format!("`{name}` is not a property here, or cannot have this value"));
            }
            if !self.eat(",") {
                return self.expect(")");
            }
        }
    }
}
