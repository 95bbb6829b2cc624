//! The table of encodings, in the order of [`Opcode`].
//!
//! The encoder takes an opcode's first row that fits the instruction, and the decoder the first that fits the bits.

mod control;
mod float;
mod integer;
mod matrix;
mod memory;
mod terms;
mod texture;

use strum::EnumCount;

use crate::Opcode;
use crate::layout::Row;

const PARTS: [&[Row]; 9] = [
    float::ARITHMETIC,
    matrix::PRODUCTS,
    integer::ARITHMETIC,
    float::CONVERSIONS,
    control::WARP,
    memory::ACCESSES,
    texture::ACCESSES,
    memory::ATTRIBUTES,
    control::BRANCHES,
];

const ROW_COUNT: usize = {
    let mut count = 0;
    let mut part = 0;
    while part < PARTS.len() {
        count += PARTS[part].len();
        part += 1;
    }
    count
};

const JOINED: [Row; ROW_COUNT] = {
    let mut rows = [PARTS[0][0]; ROW_COUNT];
    let mut filled = 0;
    let mut part = 0;
    while part < PARTS.len() {
        let (_, unfilled) = rows.split_at_mut(filled);
        unfilled.split_at_mut(PARTS[part].len()).0.copy_from_slice(PARTS[part]);
        filled += PARTS[part].len();
        part += 1;
    }
    rows
};

pub static ROWS: &[Row] = &JOINED;

/// Where each opcode's rows start, and then where the last one's end.
static STARTS: [usize; Opcode::COUNT + 1] = {
    let mut starts = [0; Opcode::COUNT + 1];
    let mut row = 0;
    let mut opcode = 0;
    while opcode < Opcode::COUNT {
        while row < ROW_COUNT && JOINED[row].opcode as usize == opcode {
            row += 1;
        }
        assert!(row > starts[opcode], "each opcode must have rows, in the order of the opcodes");
        opcode += 1;
        starts[opcode] = row;
    }
    starts
};

impl Opcode {
    pub fn rows(self) -> &'static [Row] {
        &ROWS[STARTS[self as usize]..STARTS[self as usize + 1]]
    }

    /// That of its ordinary form.
    pub fn mnemonic(self) -> &'static str {
        self.rows()[0].mnemonic
    }
}
