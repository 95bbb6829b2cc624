//! Shorthand for writing rows.

use crate::layout::{Bits, Field, Input, Kind, Number, Row, Slot, Spelling, bit, bits};
use crate::{File, Flags, Generation, Key, Opcode};

/// A list of `variant = code "text"`.
macro_rules! spellings {
    ($type:ident: $($variant:ident = $code:literal $text:literal),* $(,)?) => {
        &[$($crate::layout::Spelling { variant: $type::$variant as u8, code: $code, text: $text }),*]
    };
}
pub(super) use spellings;

/// The forms in which input B is an immediate, a constant or a uniform register.
pub(super) const ANY_B: u8 = 1 << 4 | 1 << 5 | 1 << 6;
pub(super) const ANY_C: u8 = 1 << 2 | 1 << 3 | 1 << 7;
pub(super) const IMMEDIATE_B: u8 = 1 << 4;
pub(super) const IMMEDIATE_C: u8 = 1 << 2;

pub(super) const fn row(
    opcode: Opcode,
    mnemonic: &'static str,
    code: u16,
    fields: &'static [Field],
    slots: &'static [Slot],
) -> Row {
    Row {
        opcode,
        mnemonic,
        code,
        forms: 0,
        is_uniform: false,
        since: Generation::Sm86,
        until: Generation::Sm90,
        fields,
        slots,
    }
}

impl Row {
    pub(super) const fn forms(self, forms: u8) -> Self {
        Self { forms, ..self }
    }

    pub(super) const fn since(self, since: Generation) -> Self {
        Self { since, ..self }
    }

    pub(super) const fn until(self, until: Generation) -> Self {
        Self { until, ..self }
    }

    pub(super) const fn renamed(self, mnemonic: &'static str, code: u16) -> Self {
        Self { mnemonic, code, ..self }
    }

    pub(super) const fn fields(self, fields: &'static [Field]) -> Self {
        Self { fields, ..self }
    }

    pub(super) const fn slots(self, slots: &'static [Slot]) -> Self {
        Self { slots, ..self }
    }

    pub(super) const fn on_uniform_datapath(self) -> Self {
        Self { is_uniform: true, ..self }
    }

    /// The same on the uniform datapath, which reads no constants.
    pub(super) const fn uniform(self, mnemonic: &'static str, code: u16) -> Self {
        Self { mnemonic, code, forms: self.forms & (IMMEDIATE_B | IMMEDIATE_C), is_uniform: true, ..self }
    }
}

pub(super) const fn flag(flag: Flags, at: u8, text: &'static str) -> Field {
    Field::Flag { flag, at, text }
}

pub(super) const fn choice(key: Key, at: u8, count: u8, spellings: &'static [Spelling]) -> Field {
    Field::Choice { key, bits: bits(at, count), spellings }
}

pub(super) const fn fixed(at: u8, count: u8, code: u8) -> Field {
    Field::Fixed { bits: bits(at, count), code }
}

pub(super) const fn set(at: u8) -> Field {
    Field::Fixed { bits: bit(at), code: 1 }
}

pub(super) const fn clear(at: u8) -> Field {
    Field::Fixed { bits: bit(at), code: 0 }
}

pub(super) const fn unused(at: u8, count: u8, code: u8) -> Field {
    Field::Unused { bits: bits(at, count), code }
}

pub(super) const fn slot(index: u8, kind: Kind) -> Slot {
    Slot { index, kind, when: Flags::empty(), unless: Flags::empty(), is_optional: false }
}

impl Slot {
    pub(super) const fn optional(self) -> Self {
        Self { is_optional: true, ..self }
    }

    pub(super) const fn when(self, when: Flags) -> Self {
        Self { when, ..self }
    }

    pub(super) const fn unless(self, unless: Flags) -> Self {
        Self { unless, ..self }
    }
}

pub(super) const fn destination(index: u8, file: File, at: u8) -> Slot {
    slot(index, Kind::Destination { file, at })
}

pub(super) const D: Slot = destination(0, File::General, 16);
pub(super) const UNIFORM_D: Slot = destination(0, File::Uniform, 16);

/// The first place for a predicate that is written.
pub(super) const fn p(index: u8) -> Slot {
    destination(index, File::Predicate, 81)
}

/// The second.
pub(super) const fn q(index: u8) -> Slot {
    destination(index, File::Predicate, 84)
}

/// The first of those places, in an instruction that always discards it.
pub(super) const NO_P: Field = unused(81, 3, 7);

pub(super) const fn source(index: u8, file: File, at: u8) -> Slot {
    slot(index, Kind::Register { file, at })
}

pub(super) const fn register(index: u8, at: u8) -> Slot {
    source(index, File::General, at)
}

/// A predicate that is read, in the usual place.
pub(super) const fn condition(index: u8) -> Slot {
    source(index, File::Predicate, 87)
}

pub(super) const fn input(index: u8, input: Input, number: Number) -> Slot {
    slot(index, Kind::Input { input, number })
}

pub(super) const fn a(number: Number) -> Slot {
    input(0, Input::A, number)
}

pub(super) const fn b(number: Number) -> Slot {
    input(1, Input::B, number)
}

pub(super) const fn c(number: Number) -> Slot {
    input(2, Input::C, number)
}

pub(super) const fn addend(number: Number) -> Slot {
    input(1, Input::Addend, number)
}

/// The one source of a unary instruction.
pub(super) const fn only(number: Number) -> Slot {
    input(0, Input::B, number)
}

pub(super) const fn unsigned(index: u8, at: u8, count: u8) -> Slot {
    slot(index, Kind::Unsigned(bits(at, count)))
}

pub(super) const fn named(key: Key, bits: Bits, spellings: &'static [Spelling]) -> Slot {
    slot(0, Kind::Choice { key, bits, spellings })
}
