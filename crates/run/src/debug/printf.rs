//! What `debugPrintfEXT` prints. A format is C's, with `%v3f` for a vector. An argument's width is its own, so the `l`
//! of a 64-bit one changes nothing.

use ir::{Imm, Inst, Op, OriginId, float_value, sign_extend};

use crate::interpreter::{Cell, Step};

/// After this many, messages are only counted.
const MAX_MESSAGES: usize = 10_000;
/// A greater width or precision counts as this.
const MAX_DIGITS: usize = 100;
const DEFAULT_PRECISION: usize = 6;

pub struct Message {
    pub origin: OriginId,
    pub text: String,
}

#[derive(Default)]
pub struct Printer {
    pub messages: Vec<Message>,
    pub omitted: u64,
}

impl Printer {
    /// Prints for all lanes.
    pub fn observe(&mut self, step: &Step) {
        if step.shader().function[step.value].op == Op::printf {
            for &lane in step.lanes.iter().filter(|&&lane| !step.is_helper(lane)) {
                self.print(step, lane);
            }
        }
    }

    pub(super) fn print(&mut self, step: &Step, lane: usize) {
        let shader = step.shader();
        let Inst { imm: Imm::Index(string), origin, .. } = shader.function[step.value] else { return };
        if self.messages.len() == MAX_MESSAGES {
            self.omitted += 1;
            return;
        }
        let args = shader.function.args(step.value).iter();
        let arguments =
            args.map(|&arg| Argument { bits: shader.function.shape(arg).bits, cells: step.cells(arg, lane).collect() });
        self.messages.push(Message { origin, text: format(&shader.strings[string as usize], arguments) });
    }
}

struct Argument {
    bits: u8,
    cells: Vec<Cell>,
}

/// What cannot be read as a conversion, or has no argument, is printed as it stands.
fn format(mut rest: &str, mut arguments: impl Iterator<Item = Argument>) -> String {
    let mut text = String::new();
    while let Some((plain, after)) = rest.split_once('%') {
        text += plain;
        if let Some((conversion, after)) = Conversion::read(after)
            && let Some(Argument { bits, cells }) = arguments.next()
        {
            let show = |cell: Cell| cell.map_or("undefined".into(), |cell| conversion.apply(cell, bits));
            text += &cells.into_iter().map(show).collect::<Vec<_>>().join(", ");
            rest = after;
        } else {
            text.push('%');
            rest = after.strip_prefix('%').unwrap_or(after);
        }
    }
    text + rest
}

struct Conversion<'a> {
    flags: &'a str,
    width: usize,
    precision: Option<usize>,
    letter: char,
}

/// Takes the characters that are `wanted` from the front of `text`.
fn take<'a>(text: &mut &'a str, wanted: &str) -> &'a str {
    let (taken, rest) = text.split_at(text.find(|character| !wanted.contains(character)).unwrap_or(text.len()));
    *text = rest;
    taken
}

fn take_number(text: &mut &str) -> usize {
    match take(text, "0123456789") {
        "" => 0,
        digits => digits.parse().map_or(MAX_DIGITS, |number: usize| number.min(MAX_DIGITS)),
    }
}

impl<'a> Conversion<'a> {
    /// From the text after a `%`. Also gives the text after the conversion.
    fn read(mut text: &'a str) -> Option<(Self, &'a str)> {
        let flags = take(&mut text, "-+ #0");
        let width = take_number(&mut text);
        let precision = if take(&mut text, ".").is_empty() { None } else { Some(take_number(&mut text)) };
        if !take(&mut text, "v").is_empty() {
            take_number(&mut text);
        }
        take(&mut text, "lh");
        let letter = text.chars().next().filter(|&letter| "diuoxXpfFeEgGaA".contains(letter))?;
        let rest = &text[1..];
        // The extension spells a 64-bit unsigned integer `%ul` too.
        let rest = if letter == 'u' { rest.strip_prefix('l').unwrap_or(rest) } else { rest };
        Some((Self { flags, width, precision, letter }, rest))
    }

    fn apply(&self, cell: u64, bits: u8) -> String {
        let has = |flag: char| self.flags.contains(flag);
        let least = self.precision.unwrap_or(1);
        let signed = if bits == 1 { cell as i64 } else { sign_extend(cell, bits) };
        let float = if bits >= 16 { float_value(cell, bits) } else { signed as f64 };
        let sign = |is_negative: bool| match (is_negative, has('+'), has(' ')) {
            (true, ..) => "-",
            (_, true, _) => "+",
            (.., true) => " ",
            _ => "",
        };
        let (prefix, digits) = match self.letter.to_ascii_lowercase() {
            'd' | 'i' => (sign(signed < 0), format!("{:0least$}", signed.unsigned_abs())),
            'u' => ("", format!("{cell:0least$}")),
            'o' => (if has('#') { "0" } else { "" }, format!("{cell:0least$o}")),
            'x' => (if has('#') { "0x" } else { "" }, format!("{cell:0least$x}")),
            'p' => ("0x", format!("{cell:x}")),
            _ if float.is_nan() => ("", "nan".into()),
            _ => (sign(float.is_sign_negative()), self.magnitude(float.abs())),
        };
        let width = self.width;
        let room = width.saturating_sub(prefix.len());
        let text = if has('-') {
            format!("{prefix}{digits:<room$}")
        } else if has('0') {
            format!("{prefix}{digits:0>room$}")
        } else {
            format!("{:>width$}", [prefix, &digits].concat())
        };
        if self.letter.is_ascii_uppercase() { text.to_ascii_uppercase() } else { text }
    }

    fn magnitude(&self, float: f64) -> String {
        let precision = self.precision.unwrap_or(DEFAULT_PRECISION);
        match self.letter.to_ascii_lowercase() {
            _ if float.is_infinite() => "inf".into(),
            'f' => format!("{float:.precision$}"),
            'e' => {
                let (digits, exponent) = scientific(float, precision);
                format!("{digits}e{exponent:+03}")
            }
            'a' => hexadecimal(float),
            _ => {
                let after_point = precision.max(1) - 1;
                let (digits, exponent) = scientific(float, after_point);
                if (-4..=after_point as i32).contains(&exponent) {
                    let after_point = (after_point as i32 - exponent) as usize;
                    without_trailing_zeros(&format!("{float:.after_point$}")).into()
                } else {
                    format!("{}e{exponent:+03}", without_trailing_zeros(&digits))
                }
            }
        }
    }
}

/// The digits, with one before the point, and the power of ten.
fn scientific(float: f64, after_point: usize) -> (String, i32) {
    let text = format!("{float:.after_point$e}");
    let (digits, exponent) = text.split_once('e').expect("a finite float has an exponent");
    (digits.into(), exponent.parse().expect("an exponent is a number"))
}

fn hexadecimal(float: f64) -> String {
    if float == 0.0 {
        return "0x0p+0".into();
    }
    const FRACTION_BITS: u32 = f64::MANTISSA_DIGITS - 1;
    let (significand, exponent) = libm::frexp(float);
    let digits = format!("1.{:013x}", significand.to_bits() % (1 << FRACTION_BITS));
    format!("0x{}p{:+}", without_trailing_zeros(&digits), exponent - 1)
}

fn without_trailing_zeros(digits: &str) -> &str {
    if digits.contains('.') { digits.trim_end_matches('0').trim_end_matches('.') } else { digits }
}
