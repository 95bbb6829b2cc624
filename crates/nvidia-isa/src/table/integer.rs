//! Arithmetic on integers and bits. Most of it is also on the uniform datapath.

use super::float::COMBINE;
use super::terms::*;
use crate::Generation::{Sm89, Sm90};
use crate::Opcode::*;
use crate::layout::Field::{self, Text, Unless};
use crate::layout::Number::{Bits, Invertible, Offset, Signed, Term};
use crate::layout::{Kind, Row, Slot, Spelling, bits};
use crate::{Comparison, File, Flags, Key, Type};

const SIGNS: &[Spelling] = spellings!(Type: U32 = 0 ".U32", S32 = 1 "");
const SIGN: Field = choice(Key::DataType, 73, 1, SIGNS);
const HOPPER_SIGN: Field = choice(Key::DataType, 72, 1, SIGNS);
const X: Field = flag(Flags::EXTENDED, 74, ".X");
const WRAP: Field = flag(Flags::WRAP, 75, ".W");
const HIGH: Field = flag(Flags::HIGH, 80, ".HI");
const COMPARISON: Field = choice(
    Key::Comparison,
    76,
    3,
    spellings!(Comparison:
        Never = 0 ".F", Lt = 1 ".LT", Eq = 2 ".EQ", Le = 3 ".LE", Gt = 4 ".GT", Ne = 5 ".NE", Ge = 6 ".GE",
        Always = 7 ".T",
    ),
);
const SHIFT_TYPE: Field =
    choice(Key::DataType, 73, 2, spellings!(Type: S64 = 0 ".S64", U64 = 1 ".U64", S32 = 2 ".S32", U32 = 3 ".U32"));

const fn carry(index: u8, at: u8) -> Slot {
    source(index, File::Predicate, at).when(Flags::EXTENDED)
}

const fn predicate_logic(third: File) -> [Slot; 7] {
    [
        p(0),
        q(1),
        condition(0),
        source(1, File::Predicate, 77),
        source(2, third, 68),
        slot(3, Kind::Table(bits(64, 3), bits(72, 5))),
        unsigned(4, 16, 8),
    ]
}

#[rustfmt::skip]
mod twinned {
    //! The rows that have a twin on the uniform datapath.

    use super::*;

    pub(super) const IADD3: Row = row(Iadd3, "IADD3", 0x210, &[X],
        &[D, p(1).optional(), q(2).optional(), a(Term), b(Term), c(Term), carry(3, 87), carry(4, 77)]).forms(ANY_B);
    pub(super) const IMAD: Row = row(Imad, "IMAD", 0x224, &[SIGN, X, NO_P],
        &[D, a(Signed), b(Signed), c(Term), carry(3, 87)]).forms(ANY_B | ANY_C);
    pub(super) const IMAD_WIDE: Row = row(ImadWide, "IMAD.WIDE", 0x225, &[SIGN, X],
        &[D, p(1).optional(), a(Signed), b(Signed), c(Term), carry(3, 87)]).forms(ANY_B | ANY_C & !IMMEDIATE_C);
    pub(super) const ISETP: Row = row(Isetp, "ISETP", 0x20c,
        &[COMPARISON, SIGN, COMBINE, flag(Flags::EXTENDED, 72, ".EX")],
        &[p(0), q(1), a(Signed), b(Signed), condition(2), carry(3, 68)]).forms(ANY_B);
    pub(super) const LEA: Row = row(Lea, "LEA", 0x211, &[HIGH, X, flag(Flags::SIGN_EXTEND, 73, ".SX32")],
        &[D, p(1).optional(), a(Offset), b(Offset), c(Bits).when(Flags::HIGH).unless(Flags::SIGN_EXTEND),
            unsigned(3, 75, 5), carry(4, 87)])
        .forms(ANY_B);
    pub(super) const LOP3: Row = row(Lop3, "LOP3", 0x212, &[Text(".LUT")],
        &[p(1).optional(), D, a(Bits), b(Bits), c(Bits), unsigned(3, 72, 8), condition(4)]).forms(ANY_B);
    pub(super) const PLOP3: Row = row(Plop3, "PLOP3", 0x81c, &[Text(".LUT"), clear(67)],
        &predicate_logic(File::Predicate));
    pub(super) const SHF: Row = row(Shf, "SHF", 0x219,
        &[flag(Flags::RIGHT, 76, ".R"), Unless(Flags::RIGHT, ".L"), WRAP, SHIFT_TYPE, HIGH],
        &[D, a(Bits), b(Bits), c(Bits)]).forms(ANY_B | ANY_C);
    pub(super) const PRMT: Row = row(Prmt, "PRMT", 0x216, &[fixed(72, 3, 0)], &[D, a(Bits), b(Bits), c(Bits)])
        .forms(ANY_B | ANY_C);
    pub(super) const BMSK: Row = row(Bmsk, "BMSK", 0x21b, &[WRAP], &[D, a(Bits), b(Bits)]).forms(ANY_B);
    pub(super) const SGXT: Row = row(Sgxt, "SGXT", 0x21a, &[WRAP, SIGN], &[D, a(Bits), b(Bits)]).forms(ANY_B);
    pub(super) const BREV: Row = row(Brev, "BREV", 0x301, &[], &[D, only(Bits)]).forms(ANY_B);
    pub(super) const FLO: Row = row(Flo, "FLO", 0x300, &[SIGN, flag(Flags::FROM_TOP, 74, ".SH")],
        &[D, p(1).optional(), only(Invertible)]).forms(ANY_B);
    pub(super) const POPC: Row = row(Popc, "POPC", 0x309, &[], &[D, only(Invertible)]).forms(ANY_B);
    pub(super) const SEL: Row = row(Sel, "SEL", 0x207, &[], &[D, a(Bits), b(Bits), condition(2)]).forms(ANY_B);
}
use twinned::*;

const EXTREME: &[Slot] = &[D, a(Signed), b(Signed), condition(2)];
/// `MOV` can leave out threads of each quad.
const WHOLE_QUAD: Field = fixed(72, 4, 15);

#[rustfmt::skip]
pub(super) const ARITHMETIC: &[Row] = &[
    IADD3,
    IADD3.uniform("UIADD3", 0x290),
    row(Viadd, "VIADD", 0x236, &[clear(73)], &[D, a(Bits), b(Offset)]).forms(ANY_B).since(Sm90),
    IMAD,
    IMAD.uniform("UIMAD", 0x2a4),
    IMAD_WIDE,
    IMAD_WIDE.uniform("UIMAD.WIDE", 0x2a5),
    Row { opcode: ImadHi, ..IMAD_WIDE.renamed("IMAD.HI", 0x227) },
    row(Idp4a, "IDP.4A", 0x226,
        &[flag(Flags::SIGNED_A, 73, ".S8"), Unless(Flags::SIGNED_A, ".U8"), flag(Flags::SIGNED_B, 74, ".S8"),
            Unless(Flags::SIGNED_B, ".U8"), clear(76)],
        &[D, a(Bits), b(Bits), c(Term)]).forms(ANY_B & !IMMEDIATE_B),
    row(Iabs, "IABS", 0x213, &[], &[D, only(Signed)]).forms(ANY_B),
    row(Imnmx, "IMNMX", 0x217, &[SIGN], EXTREME).forms(ANY_B).until(Sm89),
    row(Imnmx, "VIMNMX", 0x248, &[HOPPER_SIGN, clear(73), NO_P, unused(84, 3, 7)], EXTREME).forms(ANY_B).since(Sm90),
    row(Vimnmx3, "VIMNMX3", 0x20f, &[HOPPER_SIGN, clear(73)], &[D, a(Signed), b(Signed), c(Signed), condition(3)])
        .since(Sm90),
    ISETP,
    ISETP.uniform("UISETP", 0x28c),
    LEA,
    LEA.uniform("ULEA", 0x291),
    LOP3,
    LOP3.uniform("ULOP3", 0x292),
    PLOP3,
    PLOP3.fields(&[Text(".LUT"), set(67)]).slots(&predicate_logic(File::UniformPredicate)),
    PLOP3.uniform("UPLOP3", 0x89c),
    SHF,
    SHF.uniform("USHF", 0x299),
    PRMT,
    PRMT.uniform("UPRMT", 0x296).forms(IMMEDIATE_B),
    BMSK,
    BMSK.uniform("UBMSK", 0x29b),
    SGXT,
    SGXT.uniform("USGXT", 0x29a),
    BREV,
    BREV.uniform("UBREV", 0x2be),
    FLO,
    FLO.uniform("UFLO", 0x2bd),
    POPC,
    POPC.uniform("UPOPC", 0x2bf),
    row(Mov, "MOV", 0x202, &[WHOLE_QUAD], &[D, only(Bits)]).forms(ANY_B),
    row(Mov, "UMOV", 0xc82, &[set(91)], &[D, register(0, 32)]).on_uniform_datapath(),
    row(Mov, "UMOV", 0x882, &[], &[D, unsigned(0, 32, 32)]).on_uniform_datapath(),
    SEL,
    SEL.uniform("USEL", 0x287),
];
