//! Cuts WGSL into tokens, and tells the brackets of template lists from comparisons.

use source::{Diagnostic, Span};

/// Each comes before the shorter ones that it begins with.
const SYMBOLS: [&str; 45] = [
    "<<=", ">>=", "&&", "||", "->", "==", "!=", "<=", ">=", "<<", ">>", "++", "--", "+=", "-=", "*=", "/=", "%=", "&=",
    "|=", "^=", "(", ")", "[", "]", "{", "}", ";", ",", ".", ":", "@", "=", "<", ">", "+", "-", "*", "/", "%", "&",
    "|", "^", "!", "~",
];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Word,
    Number,
    Symbol(&'static str),
    TemplateStart,
    TemplateEnd,
    End,
}

#[derive(Clone, Copy)]
pub struct Token<'a> {
    pub kind: Kind,
    pub text: &'a str,
    pub span: Span,
}

/// A `<` after a name, which starts a template list if a `>` comes to match it.
struct Candidate {
    token: usize,
    /// How many brackets are open around it.
    depth: u32,
}

/// The specification's template list discovery.
#[derive(Default)]
struct Templates {
    candidates: Vec<Candidate>,
    /// How many brackets are open.
    depth: u32,
}

impl Templates {
    /// For a `>`: the position of the `<` that it closes, if there is one.
    fn close(&mut self) -> Option<usize> {
        self.candidates.pop_if(|open| open.depth == self.depth).map(|open| open.token)
    }

    /// Takes note of the token that comes after `earlier`.
    fn see(&mut self, kind: Kind, earlier: &[Token]) {
        match kind {
            Kind::Symbol("<") if earlier.last().is_some_and(|last| last.kind == Kind::Word) => {
                self.candidates.push(Candidate { token: earlier.len(), depth: self.depth });
            }
            Kind::Symbol("(" | "[") => self.depth += 1,
            Kind::Symbol(")" | "]") => {
                self.drop_innermost();
                self.depth = self.depth.saturating_sub(1);
            }
            Kind::Symbol("&&" | "||") => self.drop_innermost(),
            Kind::Symbol("=" | ";" | "{" | ":") => {
                self.candidates.clear();
                self.depth = 0;
            }
            _ => {}
        }
    }

    /// The candidates inside the innermost brackets have turned out to be comparisons.
    fn drop_innermost(&mut self) {
        while self.candidates.last().is_some_and(|open| open.depth >= self.depth) {
            self.candidates.pop();
        }
    }
}

/// The tokens of a file whose first byte is at `base`. The last is [`Kind::End`].
pub fn tokens(text: &str, base: u32) -> Result<Vec<Token<'_>>, Diagnostic> {
    let mut tokens = Vec::<Token>::new();
    let mut templates = Templates::default();
    let mut rest = text.strip_prefix('\u{feff}').unwrap_or(text);
    let span = |rest: &str, length: usize| {
        let start = base + (text.len() - rest.len()) as u32;
        Span { start, end: start + length as u32 }
    };
    loop {
        rest = skip_blanks(rest).map_err(|comment| Diagnostic::error(span(comment, 2), "this comment has no `*/`"))?;
        let Some(first) = rest.chars().next() else {
            tokens.push(Token { kind: Kind::End, text: "", span: span(rest, 0) });
            return Ok(tokens);
        };
        let (kind, length) = if first == '>'
            && let Some(start) = templates.close()
        {
            tokens[start].kind = Kind::TemplateStart;
            (Kind::TemplateEnd, 1)
        } else if rest.strip_prefix('.').unwrap_or(rest).starts_with(|digit: char| digit.is_ascii_digit()) {
            (Kind::Number, number_length(rest))
        } else if is_in_word(first) {
            (Kind::Word, rest.find(|letter| !is_in_word(letter)).unwrap_or(rest.len()))
        } else if let Some(symbol) = SYMBOLS.into_iter().find(|symbol| rest.starts_with(symbol)) {
            (Kind::Symbol(symbol), symbol.len())
        } else {
            let message = format!("WGSL has no use for the character `{}`", first.escape_debug());
            return Err(Diagnostic::error(span(rest, first.len_utf8()), message));
        };
        templates.see(kind, &tokens);
        tokens.push(Token { kind, text: &rest[..length], span: span(rest, length) });
        rest = &rest[length..];
    }
}

fn is_line_break(letter: char) -> bool {
    matches!(letter, '\n'..='\r' | '\u{85}' | '\u{2028}' | '\u{2029}')
}

fn is_blank(letter: char) -> bool {
    is_line_break(letter) || matches!(letter, ' ' | '\t' | '\u{200e}' | '\u{200f}')
}

/// naga checks the letters beyond ASCII.
fn is_in_word(letter: char) -> bool {
    letter.is_ascii_alphanumeric() || letter == '_' || !(letter.is_ascii() || is_blank(letter))
}

/// The error is the text from a comment that does not end.
fn skip_blanks(mut rest: &str) -> Result<&str, &str> {
    loop {
        rest = rest.trim_start_matches(is_blank);
        if rest.starts_with("//") {
            rest = rest.trim_start_matches(|letter| !is_line_break(letter));
        } else if rest.starts_with("/*") {
            rest = &rest[block_comment_length(rest.as_bytes()).ok_or(rest)?..];
        } else {
            return Ok(rest);
        }
    }
}

/// Block comments nest.
fn block_comment_length(bytes: &[u8]) -> Option<usize> {
    let mut open = 1;
    let mut position = 2;
    while open > 0 {
        match bytes.get(position..position + 2)? {
            b"/*" => open += 1,
            b"*/" => open -= 1,
            _ => {
                position += 1;
                continue;
            }
        }
        position += 2;
    }
    Some(position)
}

/// Takes all that could belong to a number. Whether it is one shows when it is evaluated.
fn number_length(text: &str) -> usize {
    let bytes = text.as_bytes();
    let exponent = if matches!(bytes, [b'0', b'x' | b'X', ..]) { b'p' } else { b'e' };
    let belongs = |position: usize| match bytes[position] {
        b'+' | b'-' => bytes[position - 1].to_ascii_lowercase() == exponent,
        byte => byte.is_ascii_alphanumeric() || byte == b'.',
    };
    (1..bytes.len()).find(|&position| !belongs(position)).unwrap_or(bytes.len())
}
