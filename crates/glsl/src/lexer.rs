//! Cuts one file into preprocessing tokens, and skips the text of inactive `#if` branches without doing so.

use std::rc::Rc;

use memchr::{memchr_iter, memchr2, memchr2_iter};
use source::{Diagnostic, FileId, SourceMap, Span};

use crate::limits;
use crate::names::Names;
use crate::report::Report;
use crate::token::{BinaryOp, Kind, Punct, Token};

pub struct Lexer {
    pub file: FileId,
    text: Rc<str>,
    /// The span of the file's first byte.
    base: u32,
    position: usize,
    /// Where [`Self::line`] goes on counting from.
    counted: LineMark,
}

/// A position, and the number of its line.
#[derive(Clone, Copy)]
struct LineMark {
    position: usize,
    line: u32,
}

impl Lexer {
    pub fn new(sources: &SourceMap, file: FileId) -> Self {
        let text = sources.text(file).clone();
        let position = text.len() - text.trim_start_matches('\u{feff}').len();
        Self { file, text, base: sources.span(file).start, position, counted: LineMark { position: 0, line: 1 } }
    }

    /// Most tokens are a word or a character that joins with no other, after spaces. Those take a short way.
    #[inline(always)]
    pub fn next(&mut self, names: &mut Names, report: &mut Report) -> Token {
        let bytes = self.text.as_bytes();
        let mut start = self.position;
        while matches!(bytes.get(start), Some(b' ' | b'\t')) {
            start += 1;
        }
        match bytes.get(start).map_or(Opening::Other, |&first| OPENINGS[usize::from(first)]) {
            Opening::Whole(kind) => {
                self.position = start + 1;
                return Token { kind, span: self.span(start) };
            }
            Opening::Word => {
                let mut end = start + 1;
                while bytes.get(end).is_some_and(|&byte| is_word(byte)) {
                    end += 1;
                }
                if bytes.get(end) != Some(&b'\\') && end - start <= limits::TOKEN_LENGTH {
                    self.position = end;
                    return Token {
                        kind: Kind::Identifier(names.intern(&self.text[start..end])),
                        span: self.span(start),
                    };
                }
            }
            Opening::Other => {}
        }
        self.position = start;
        self.any_token(names, report)
    }

    #[inline(never)]
    fn any_token(&mut self, names: &mut Names, report: &mut Report) -> Token {
        self.skip_blanks(report);
        let start = self.position;
        let bytes = self.text.as_bytes();
        let (class, length) = scan(&bytes[start..]);
        let end = start + length;
        let is_continued = bytes.get(end) == Some(&b'\\') && continuation(bytes, end).is_some();
        if length > limits::TOKEN_LENGTH || is_continued && class != Class::Fixed(Kind::Newline) {
            return self.spliced_token(names, report);
        }
        self.position = end;
        let kind = if let Class::Fixed(kind) = class { kind } else { class.kind(&self.text[start..end], names) };
        Token { kind, span: self.span(start) }
    }

    /// The slow way, for a token that a backslash may carry over to the next line.
    #[cold]
    fn spliced_token(&mut self, names: &mut Names, report: &mut Report) -> Token {
        let start = self.position;
        let bytes = self.text.as_bytes();
        let mut spliced = Vec::new();
        // For each spliced byte, the position after it in the text.
        let mut ends = Vec::new();
        let mut at = start;
        while at < bytes.len() && spliced.len() <= limits::TOKEN_LENGTH + 4 {
            if let Some(after) = continuation(bytes, at) {
                at = after;
                continue;
            }
            let byte = bytes[at];
            at += 1;
            spliced.push(byte);
            ends.push(at);
            // Enough has been read once the token must have ended. Only a word or a string can be long.
            let has_ended = byte.is_ascii_whitespace() || (spliced.len() > 64 && !is_word(byte));
            let is_string = bytes[start] == b'"';
            if has_ended && !is_string {
                break;
            }
        }
        let (class, length) = scan(&spliced);
        self.position = self.text.ceil_char_boundary(ends[length - 1]);
        if length > limits::TOKEN_LENGTH {
            self.position += bytes[self.position..].iter().take_while(|&&byte| is_word(byte)).count();
            let message = format!("this is longer than the limit of {} characters", limits::TOKEN_LENGTH);
            report.error(self.span(start), message);
        }
        Token { kind: class.kind(&String::from_utf8_lossy(&spliced[..length]), names), span: self.span(start) }
    }

    fn span(&self, start: usize) -> Span {
        Span { start: self.base + start as u32, end: self.base + self.position as u32 }
    }

    /// Skips spaces, comments and continued lines, but not the end of a line.
    #[inline(always)]
    fn skip_blanks(&mut self, report: &mut Report) {
        loop {
            let bytes = self.text.as_bytes();
            self.position += bytes[self.position..].iter().take_while(|&&byte| is_blank(byte)).count();
            match bytes[self.position..] {
                [b'/', b'/', ..] => self.skip_line_comment(report),
                [b'/', b'*', ..] => self.skip_block_comment(report),
                [b'\\', ..] if let Some(after) = continuation(bytes, self.position) => self.position = after,
                _ => return,
            }
        }
    }

    #[inline(never)]
    fn skip_line_comment(&mut self, report: &mut Report) {
        let start = self.position;
        self.position = line_end(self.text.as_bytes(), start);
        let comment = &self.text[start..self.position];
        let Some(first_end) = memchr2(b'\n', b'\r', comment.as_bytes()) else { return };
        // A backslash has carried the comment on. That is harmless if it only runs into another comment.
        let is_code = |line: &str| !line.trim().is_empty() && !line.trim_start().starts_with("//");
        if !comment[first_end..].split(['\n', '\r']).any(is_code) {
            return;
        }
        let backslash = self.base + (start + first_end - 1) as u32;
        let span = Span { start: backslash, end: backslash + 1 };
        let hint = if comment[..first_end].ends_with("\u{fffd}\\") {
            "it may be half of a character in Shift-JIS, GBK or Big5: save the file as UTF-8"
        } else {
            "remove it, if the next line is meant to be code"
        };
        let message = "the comment runs on into the next line, because of this backslash";
        report.add(Diagnostic::warning(span, message).with_note(None, hint));
    }

    #[inline(never)]
    fn skip_block_comment(&mut self, report: &mut Report) {
        let start = self.position;
        let inside = &self.text.as_bytes()[start + 2..];
        let closes = |&slash: &usize| {
            matches!(inside[..slash], [.., b'*'] | [.., b'*', b'\\', b'\n'] | [.., b'*', b'\\', b'\r', b'\n'])
        };
        if let Some(slash) = memchr_iter(b'/', inside).find(closes) {
            self.position += slash + 3;
        } else {
            self.position += 2;
            report.error(self.span(start), "this comment is never closed");
            self.position = self.text.len();
        }
    }

    /// Whether a `(` comes next with no space before it, which makes a macro take arguments.
    pub fn touches_parenthesis(&self) -> bool {
        let bytes = self.text.as_bytes();
        bytes.get(continuation(bytes, self.position).unwrap_or(self.position)) == Some(&b'(')
    }

    /// Moves past the next `#` that starts a line, if there is one. The lexer must not be at a line's first token.
    pub fn skip_to_directive(&mut self, report: &mut Report) -> bool {
        // Whether only blanks and comments stand between the start of the line and the current position.
        let mut at_line_start = matches!(self.text.as_bytes()[..self.position].last(), Some(b'\n' | b'\r'));
        loop {
            let bytes = self.text.as_bytes();
            let Some(distance) = memchr2(b'#', b'/', &bytes[self.position..]) else {
                self.position = bytes.len();
                return false;
            };
            let passed = &bytes[self.position..][..distance];
            if let Some(last) = passed.iter().rposition(|&byte| !is_blank(byte)) {
                at_line_start = matches!(passed[last], b'\n' | b'\r') && !is_continued(bytes, self.position + last);
            }
            self.position += distance;
            match bytes[self.position..] {
                [b'/', b'/', ..] => self.skip_line_comment(report),
                [b'/', b'*', ..] => self.skip_block_comment(report),
                ref rest => {
                    self.position += 1;
                    if at_line_start && rest[0] == b'#' {
                        return true;
                    }
                    at_line_start = false;
                }
            }
        }
    }

    /// Takes the rest of the line as it stands.
    pub fn rest_of_line(&mut self) -> &str {
        let start = self.position;
        self.position = line_end(self.text.as_bytes(), start);
        self.text[start..self.position].trim()
    }

    /// The number of the line that a recent token ends on, as `__LINE__` gives it.
    pub fn line(&mut self, token: Span) -> u32 {
        let bytes = self.text.as_bytes();
        let from = self.counted.position;
        let to = (token.end.saturating_sub(self.base) as usize).clamp(from, self.position);
        let breaks = memchr2_iter(b'\n', b'\r', &bytes[from..to]);
        let lines = breaks.filter(|&offset| !bytes[from + offset..].starts_with(b"\r\n")).count();
        self.counted = LineMark { position: to, line: self.counted.line.wrapping_add(lines as u32) };
        self.counted.line
    }

    pub fn set_line(&mut self, line: u32) {
        self.counted = LineMark { position: self.position, line };
    }
}

/// The one token that `text` spells, if it does.
pub fn single_token(text: &str, names: &mut Names) -> Option<Kind> {
    let (class, length) = scan(text.as_bytes());
    if length != text.len() || length > limits::SHORT_TOKEN_LENGTH {
        return None;
    }
    Some(class.kind(text, names))
}

/// The position after a backslash at `at` and the line ending that it hides.
fn continuation(bytes: &[u8], at: usize) -> Option<usize> {
    match bytes[at..] {
        [b'\\', b'\r', b'\n', ..] => Some(at + 3),
        [b'\\', b'\n' | b'\r', ..] => Some(at + 2),
        _ => None,
    }
}

/// Whether a backslash hides the line ending at `at`.
fn is_continued(bytes: &[u8], at: usize) -> bool {
    matches!(bytes[..=at], [.., b'\\', _] | [.., b'\\', b'\r', b'\n'])
}

fn line_end(bytes: &[u8], from: usize) -> usize {
    let mut ends = memchr2_iter(b'\n', b'\r', &bytes[from..]).map(|end| from + end);
    ends.find(|&end| !is_continued(bytes, end)).unwrap_or(bytes.len())
}

/// What the first byte of a token tells.
#[derive(Clone, Copy)]
enum Opening {
    Word,
    /// The byte is the whole token, whatever follows.
    Whole(Kind),
    Other,
}

static OPENINGS: [Opening; 256] = {
    let mut table = [Opening::Other; 256];
    let mut byte = 0u8;
    while byte.is_ascii() {
        table[byte as usize] = match (byte, lone_punctuator(byte)) {
            (b'a'..=b'z' | b'A'..=b'Z' | b'_', _) => Opening::Word,
            (b'\n', _) => Opening::Whole(Kind::Newline),
            (_, Some(punct)) => Opening::Whole(Kind::Punct(punct)),
            (_, None) => Opening::Other,
        };
        byte += 1;
    }
    table
};

/// One that begins no longer token.
const fn lone_punctuator(byte: u8) -> Option<Punct> {
    Some(match byte {
        b'(' => Punct::LeftParen,
        b')' => Punct::RightParen,
        b'[' => Punct::LeftBracket,
        b']' => Punct::RightBracket,
        b'{' => Punct::LeftBrace,
        b'}' => Punct::RightBrace,
        b',' => Punct::Comma,
        b':' => Punct::Colon,
        b';' => Punct::Semicolon,
        b'?' => Punct::Question,
        b'~' => Punct::Tilde,
        _ => return None,
    })
}

/// What [`scan`] found, before its text is interned.
#[derive(Clone, Copy, PartialEq)]
enum Class {
    Identifier,
    Number,
    String,
    Stray,
    Fixed(Kind),
}

impl Class {
    #[inline(always)]
    fn kind(self, text: &str, names: &mut Names) -> Kind {
        match self {
            Self::Identifier => Kind::Identifier(names.intern(text)),
            Self::Number => Kind::Number(names.intern(text)),
            Self::String => Kind::String(names.intern(text)),
            Self::Stray => Kind::Stray(text.chars().next().unwrap_or_default()),
            Self::Fixed(kind) => kind,
        }
    }
}

fn is_blank(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t' | 0x0b | 0x0c)
}

fn is_word(byte: u8) -> bool {
    static WORD_BYTES: [bool; 256] = {
        let mut table = [false; 256];
        let mut byte = 0u8;
        while byte.is_ascii() {
            table[byte as usize] = byte.is_ascii_alphanumeric() || byte == b'_';
            byte += 1;
        }
        table
    };
    WORD_BYTES[usize::from(byte)]
}

/// The class and length of the token that `bytes` starts with.
#[inline(always)]
fn scan(bytes: &[u8]) -> (Class, usize) {
    match *bytes {
        [] => (Class::Fixed(Kind::End), 0),
        [b'a'..=b'z' | b'A'..=b'Z' | b'_', ..] => {
            (Class::Identifier, bytes.iter().position(|&byte| !is_word(byte)).unwrap_or(bytes.len()))
        }
        [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..] => (Class::Number, number_length(bytes)),
        [b'\r', b'\n', ..] => (Class::Fixed(Kind::Newline), 2),
        [b'\n' | b'\r', ..] => (Class::Fixed(Kind::Newline), 1),
        [b'"', ..] => string_length(bytes).map_or((Class::Stray, 1), |length| (Class::String, length)),
        [first, ..] => match punctuator(bytes) {
            Some((punct, length)) => (Class::Fixed(Kind::Punct(punct)), length),
            // The leading ones of a UTF-8 character's first byte give its length.
            None => (Class::Stray, (first.leading_ones() as usize).clamp(1, bytes.len())),
        },
    }
}

fn number_length(bytes: &[u8]) -> usize {
    let is_hex = matches!(bytes, [b'0', b'x' | b'X', ..]);
    // A second dot, or one after a suffix, starts a swizzle.
    let mut takes_dot = !is_hex;
    let mut length = 0;
    while let Some(&byte) = bytes.get(length) {
        let belongs = match byte {
            b'.' => takes_dot,
            b'+' | b'-' => !is_hex && matches!(bytes[length - 1], b'e' | b'E'),
            _ => is_word(byte),
        };
        if !belongs {
            break;
        }
        takes_dot &= byte.is_ascii_digit();
        length += 1;
    }
    length
}

fn string_length(bytes: &[u8]) -> Option<usize> {
    let mut length = 1;
    while length < limits::SHORT_TOKEN_LENGTH {
        match bytes.get(length)? {
            b'"' => return Some(length + 1),
            b'\n' | b'\r' => return None,
            b'\\' => length += 2,
            _ => length += 1,
        }
    }
    None
}

#[inline(always)]
fn punctuator(bytes: &[u8]) -> Option<(Punct, usize)> {
    use BinaryOp::*;
    let one = |punct| (punct, 1);
    let two = |op| (Punct::Binary(op), 2);
    let assignable = |op, length: usize| match bytes.get(length) {
        Some(b'=') => (Punct::Compound(op), length + 1),
        _ => (Punct::Binary(op), length),
    };
    Some(match (bytes[0], bytes.get(1).copied().unwrap_or(0)) {
        (b'.', _) => one(Punct::Dot),
        (b'#', b'#') => (Punct::Paste, 2),
        (b'+', b'+') => (Punct::Increment, 2),
        (b'-', b'-') => (Punct::Decrement, 2),
        (b'=', b'=') => two(Equal),
        (b'!', b'=') => two(NotEqual),
        (b'<', b'=') => two(LessEqual),
        (b'>', b'=') => two(GreaterEqual),
        (b'&', b'&') => two(And),
        (b'^', b'^') => two(Xor),
        (b'|', b'|') => two(Or),
        (b'<', b'<') => assignable(Shl, 2),
        (b'>', b'>') => assignable(Shr, 2),
        (b'#', _) => one(Punct::Hash),
        (b'=', _) => one(Punct::Assign),
        (b'!', _) => one(Punct::Bang),
        (b'<', _) => one(Punct::Binary(Less)),
        (b'>', _) => one(Punct::Binary(Greater)),
        (b'*', _) => assignable(Mul, 1),
        (b'/', _) => assignable(Div, 1),
        (b'%', _) => assignable(Rem, 1),
        (b'+', _) => assignable(Add, 1),
        (b'-', _) => assignable(Sub, 1),
        (b'&', _) => assignable(BitAnd, 1),
        (b'^', _) => assignable(BitXor, 1),
        (b'|', _) => assignable(BitOr, 1),
        (other, _) => one(lone_punctuator(other)?),
    })
}
