//! The tensor cores.

use super::terms::*;
use crate::Opcode::*;
use crate::layout::Field::{self, Unless};
use crate::layout::{Kind, Row, Slot};
use crate::{Depth, Flags, Key, Type};

const HALF_DEPTH: Field = choice(Key::Depth, 75, 1, spellings!(Depth: K8 = 0 ".1688", K16 = 1 ".16816"));
const BYTE_DEPTH: Field = choice(Key::Depth, 75, 1, spellings!(Depth: K16 = 0 ".16816", K32 = 1 ".16832"));
const SUM_TYPE: Field = choice(Key::DataType, 76, 1, spellings!(Type: F16 = 0 ".F16", F32 = 1 ".F32"));

const fn factor(index: u8, at: u8, suffix: &'static str) -> Slot {
    slot(index, Kind::Factor { at, suffix })
}

#[rustfmt::skip]
pub(super) const PRODUCTS: &[Row] = &[
    row(Hmma, "HMMA", 0x23c, &[HALF_DEPTH, clear(78), SUM_TYPE, fixed(82, 2, 0)],
        &[D, register(0, 24), register(1, 32), register(2, 64)]),
    row(Imma, "IMMA", 0x237,
        &[
            BYTE_DEPTH, fixed(85, 2, 2), set(74),
            flag(Flags::SIGNED_A, 76, ".S8"), Unless(Flags::SIGNED_A, ".U8"),
            flag(Flags::SIGNED_B, 78, ".S8"), Unless(Flags::SIGNED_B, ".U8"),
            flag(Flags::SAT, 82, ".SAT"),
        ],
        &[D, factor(0, 24, ".ROW"), factor(1, 32, ".COL"), register(2, 64)]),
];
