//! Text that is tied to the source line by line, and quick ways to put numbers in it.

use std::fmt::Write;

use source::Span;

/// Text that knows which part of the source each of its lines came from.
#[derive(Clone, Debug, Default)]
pub struct Listing {
    pub text: String,
    /// One for each line.
    pub spans: Vec<Option<Span>>,
}

impl Listing {
    /// With room for so many instructions, and the comments that go with them.
    pub fn for_instructions(count: usize) -> Self {
        Self { text: String::with_capacity(96 * count), spans: Vec::with_capacity(2 * count) }
    }

    /// Ends the line that has been written to `text`.
    pub fn end_line(&mut self, span: Option<Span>) {
        self.text.push('\n');
        self.spans.push(span);
    }

    pub fn line(&mut self, span: Option<Span>, text: std::fmt::Arguments) {
        // Writing to a string cannot fail.
        let _ = self.text.write_fmt(text);
        self.end_line(span);
    }
}

/// As `{}` would write it. Nearly every line of a listing has several numbers, and the formatter is slow. It goes digit
/// by digit, since in WebAssembly to copy a string of unknown length is a call out of the module.
#[inline]
pub fn push_decimal(out: &mut String, number: u32) {
    if number >= 100 {
        push_hundreds(out, number / 100);
    }
    if number >= 10 {
        out.push(digit(number / 10));
    }
    out.push(digit(number));
}

/// The recursion is out of line, so that the rest can be inlined.
#[inline(never)]
fn push_hundreds(out: &mut String, hundreds: u32) {
    push_decimal(out, hundreds);
}

/// The last of a number.
#[inline]
fn digit(number: u32) -> char {
    char::from(b'0' + (number % 10) as u8)
}

/// As `{:#x}` would write it.
pub fn push_hex(out: &mut String, number: u64) {
    out.push_str("0x");
    for place in (0..=number.checked_ilog2().unwrap_or(0) / 4).rev() {
        out.push(char::from(b"0123456789abcdef"[(number >> (4 * place)) as usize % 16]));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_read_as_the_formatter_writes_them() {
        let near_powers = (0..32).flat_map(|power| [(1 << power) - 1, 1 << power]);
        for number in (0..11_000).chain(near_powers).chain([1_000_005, u32::MAX]) {
            let mut text = String::new();
            push_decimal(&mut text, number);
            push_hex(&mut text, number.into());
            push_hex(&mut text, u64::from(number) << 32);
            assert_eq!(text, format!("{number}{number:#x}{:#x}", u64::from(number) << 32));
        }
    }
}
