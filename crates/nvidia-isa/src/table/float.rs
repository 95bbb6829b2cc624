//! Arithmetic on floats of each width, and conversions.

use super::terms::*;
use crate::Generation::{Sm86, Sm89, Sm90};
use crate::Opcode::*;
use crate::layout::Field::{self, Text};
use crate::layout::Number::{Double, Float, HalfPair, PlainFloat, Typed, WholeHalfPair};
use crate::layout::{Input, Kind, Row, Slot, Spelling, bits};
use crate::{Combine, Comparison, Flags, Function, Key, Rounding, Type};

const FTZ: Field = flag(Flags::FTZ, 80, ".FTZ");
const FMZ: Field = flag(Flags::FMZ, 76, ".FMZ");
const SAT: Field = flag(Flags::SAT, 77, ".SAT");
const ROUNDING: Field =
    choice(Key::Rounding, 78, 2, spellings!(Rounding: Nearest = 0 "", Down = 1 ".RM", Up = 2 ".RP", Zero = 3 ".RZ"));
const TO_WHOLE: Field = choice(
    Key::Rounding,
    78,
    2,
    spellings!(Rounding: Nearest = 0 "", Down = 1 ".FLOOR", Up = 2 ".CEIL", Zero = 3 ".TRUNC"),
);
const NEAREST_OR_ZERO: &[Spelling] = spellings!(Rounding: Nearest = 0 "", Zero = 3 ".RZ");

/// `DSETP` gives the codes of "never" and "always" other meanings, and no compiler needs them.
const COMPARISON: Field = choice(
    Key::Comparison,
    76,
    4,
    spellings!(Comparison:
        Lt = 1 ".LT", Eq = 2 ".EQ", Le = 3 ".LE", Gt = 4 ".GT", Ne = 5 ".NE", Ge = 6 ".GE", Num = 7 ".NUM",
        Nan = 8 ".NAN", Ltu = 9 ".LTU", Equ = 10 ".EQU", Leu = 11 ".LEU", Gtu = 12 ".GTU", Neu = 13 ".NEU",
        Geu = 14 ".GEU",
    ),
);
const COMBINATIONS: &[Spelling] = spellings!(Combine: And = 0 ".AND", Or = 1 ".OR", Xor = 2 ".XOR");
pub(super) const COMBINE: Field = choice(Key::Combine, 74, 2, COMBINATIONS);
const HALF_COMBINE: Field = choice(Key::Combine, 69, 2, COMBINATIONS);

const FUNCTION: Field = choice(
    Key::Function,
    74,
    4,
    spellings!(Function:
        Cos = 0 ".COS", Sin = 1 ".SIN", Ex2 = 2 ".EX2", Lg2 = 3 ".LG2", Rcp = 4 ".RCP", Rsq = 5 ".RSQ",
        Rcp64h = 6 ".RCP64H", Rsq64h = 7 ".RSQ64H", Sqrt = 8 ".SQRT", Tanh = 9 ".TANH",
    ),
);

/// `FMUL` can scale its result by a power of two. This is the code for not doing so.
const UNSCALED: Field = fixed(84, 3, 4);

const UNARY: &[Slot] = &[D, only(Typed)];

#[rustfmt::skip]
pub(super) const ARITHMETIC: &[Row] = &[
    row(Fadd, "FADD", 0x221, &[FTZ, ROUNDING, SAT], &[D, a(Float), addend(Float)]).forms(ANY_C),
    row(Fmul, "FMUL", 0x220, &[FTZ, FMZ, UNSCALED, ROUNDING, SAT], &[D, a(Float), b(Float)]).forms(ANY_B),
    row(Ffma, "FFMA", 0x223, &[FTZ, FMZ, ROUNDING, SAT], &[D, a(Float), b(Float), c(Float)]).forms(ANY_B | ANY_C),
    row(Fmnmx, "FMNMX", 0x209, &[FTZ], &[D, a(Float), b(Float), condition(2)]).forms(ANY_B),
    row(Fsel, "FSEL", 0x208, &[FTZ], &[D, a(Float), b(Float), condition(2)]).forms(ANY_B),
    row(Fset, "FSET", 0x20a, &[Text(".BF"), COMPARISON, FTZ, COMBINE], &[D, a(Float), b(Float), condition(2)])
        .forms(ANY_B),
    row(Fsetp, "FSETP", 0x20b, &[COMPARISON, FTZ, COMBINE], &[p(0), q(1), a(Float), b(Float), condition(2)])
        .forms(ANY_B),
    row(Fswzadd, "FSWZADD", 0x822, &[FTZ, ROUNDING, flag(Flags::NO_DIVERGENCE, 77, ".NDV")],
        &[D, register(0, 24), register(1, 64), slot(2, Kind::QuadPattern(bits(32, 8)))]),
    row(Mufu, "MUFU", 0x308, &[FUNCTION, flag(Flags::HALF, 73, ".F16")], UNARY).forms(ANY_B).until(Sm89),
    row(Mufu, "MUFU", 0x308, &[FUNCTION, flag(Flags::HALF, 72, ".F16")], UNARY).forms(ANY_B).since(Sm90),

    row(Dadd, "DADD", 0x229, &[ROUNDING], &[D, a(Double), input(1, Input::C, Double)]).forms(ANY_C),
    row(Dmul, "DMUL", 0x228, &[ROUNDING], &[D, a(Double), b(Double)]).forms(ANY_B),
    row(Dfma, "DFMA", 0x22b, &[ROUNDING], &[D, a(Double), b(Double), c(Double)]).forms(ANY_B | ANY_C),
    row(Dsetp, "DSETP", 0x22a, &[COMPARISON, COMBINE], &[p(0), q(1), a(Double), addend(Double), condition(2)])
        .forms(ANY_C),

    row(Hadd2, "HADD2", 0x230, &[flag(Flags::TO_FLOAT, 78, ".F32"), FTZ, SAT], &[D, a(HalfPair), addend(HalfPair)])
        .forms(ANY_C),
    row(Hmul2, "HMUL2", 0x232, &[FTZ, FMZ, SAT], &[D, a(HalfPair), b(HalfPair)]).forms(ANY_B),
    row(Hfma2, "HFMA2", 0x231, &[FTZ, FMZ, SAT], &[D, a(HalfPair), b(HalfPair), c(HalfPair)]).forms(ANY_B | ANY_C),
    row(Hfma2Mma, "HFMA2.MMA", 0x235, &[], &[D, a(WholeHalfPair), b(WholeHalfPair), c(WholeHalfPair)])
        .forms(IMMEDIATE_B | IMMEDIATE_C).since(Sm90),
    row(Hmnmx2, "HMNMX2", 0x240, &[FTZ], &[D, a(HalfPair), b(HalfPair), condition(2)]).forms(ANY_B),
    row(Hset2, "HSET2", 0x233, &[flag(Flags::FLOAT_BOOLEAN, 71, ".BF"), COMPARISON, FTZ, HALF_COMBINE],
        &[D, a(HalfPair), addend(HalfPair), condition(2)]).forms(ANY_C),
    row(Hsetp2, "HSETP2", 0x234, &[COMPARISON, flag(Flags::BOTH_HALVES, 71, ".H_AND"), FTZ, HALF_COMBINE],
        &[p(0), q(1), a(HalfPair), addend(HalfPair), condition(2)]).forms(ANY_C),
];

const fn from(spellings: &'static [Spelling]) -> Field {
    choice(Key::DataType, 84, 2, spellings)
}

const fn to(spellings: &'static [Spelling]) -> Field {
    choice(Key::ResultType, 75, 2, spellings)
}

const fn to_integer(spellings: &'static [Spelling]) -> Field {
    Field::Integer { key: Key::ResultType, width: bits(75, 2), sign: 72, spellings }
}

const fn from_integer(spellings: &'static [Spelling]) -> Field {
    Field::Integer { key: Key::DataType, width: bits(84, 2), sign: 74, spellings }
}

const NAMED_NARROW: &[Spelling] = spellings!(Type: F16 = 1 ".F16", F32 = 2 ".F32");
const NAMED_DOUBLE: &[Spelling] = spellings!(Type: F64 = 3 ".F64");
const NAMED_HALF: &[Spelling] = spellings!(Type: F16 = 1 ".F16");
const NAMED_FLOAT: &[Spelling] = spellings!(Type: F32 = 2 ".F32");
const NARROW_FLOATS: &[Spelling] = spellings!(Type: F16 = 1 ".F16", F32 = 2 "");
const NARROW_INTEGERS: &[Spelling] =
    spellings!(Type: U8 = 0 ".U8", U16 = 1 ".U16", U32 = 2 ".U32", S8 = 4 ".S8", S16 = 5 ".S16", S32 = 6 "");
const LONG_INTEGERS: &[Spelling] = spellings!(Type: U64 = 3 ".U64", S64 = 7 ".S64");
const FLOATS: &[Spelling] = spellings!(Type: F16 = 1 ".F16", F32 = 2 "", F64 = 3 ".F64");
const NTZ: Field = flag(Flags::NAN_TO_ZERO, 77, ".NTZ");
const PACK: &[Slot] = &[D, a(PlainFloat), b(PlainFloat)];
const PACK_ROUNDING: Field = choice(Key::Rounding, 79, 2, NEAREST_OR_ZERO);

/// A conversion to or from 64 bits is another operation, which the unit for doubles runs.
#[rustfmt::skip]
pub(super) const CONVERSIONS: &[Row] = &[
    row(F2f, "F2F", 0x304, &[FTZ, to(NAMED_HALF), from(NAMED_FLOAT), ROUNDING], UNARY).forms(ANY_B),
    row(F2f, "F2F", 0x304, &[FTZ, to(NAMED_FLOAT), from(NAMED_HALF), ROUNDING], UNARY).forms(ANY_B),
    row(F2f, "F2F", 0x310, &[FTZ, to(NAMED_NARROW), from(NAMED_DOUBLE), ROUNDING], UNARY).forms(ANY_B),
    row(F2f, "F2F", 0x310, &[FTZ, to(NAMED_DOUBLE), from(NAMED_NARROW), ROUNDING], UNARY).forms(ANY_B),
    row(F2fp, "F2FP", 0x23e, &[Text(".PACK_AB"), PACK_ROUNDING, unused(64, 8, 255)], PACK).forms(ANY_B).until(Sm86),
    row(F2fp, "F2FP", 0x23e, &[Text(".F16.F32.PACK_AB"), PACK_ROUNDING, unused(64, 8, 255)], PACK).forms(ANY_B)
        .since(Sm89),
    row(F2i, "F2I", 0x305, &[FTZ, to_integer(NARROW_INTEGERS), from(NARROW_FLOATS), TO_WHOLE, NTZ], UNARY).forms(ANY_B),
    row(F2i, "F2I", 0x311, &[FTZ, to_integer(NARROW_INTEGERS), from(NAMED_DOUBLE), TO_WHOLE, NTZ], UNARY).forms(ANY_B),
    row(F2i, "F2I", 0x311, &[FTZ, to_integer(LONG_INTEGERS), from(FLOATS), TO_WHOLE, NTZ], UNARY).forms(ANY_B),
    row(I2f, "I2F", 0x306, &[to(NARROW_FLOATS), from_integer(NARROW_INTEGERS), ROUNDING], UNARY).forms(ANY_B),
    row(I2f, "I2F", 0x312, &[to(NAMED_DOUBLE), from_integer(NARROW_INTEGERS), ROUNDING], UNARY).forms(ANY_B),
    row(I2f, "I2F", 0x312, &[to(FLOATS), from_integer(LONG_INTEGERS), ROUNDING], UNARY).forms(ANY_B),
    row(I2fp, "I2FP", 0x245,
        &[fixed(75, 2, 2), Text(".F32"), from_integer(spellings!(Type: U32 = 2 ".U32", S32 = 6 ".S32")),
            choice(Key::Rounding, 78, 2, NEAREST_OR_ZERO)],
        UNARY).forms(ANY_B),
    row(Frnd, "FRND", 0x307, &[FTZ, fixed(75, 2, 2), from(spellings!(Type: F32 = 2 "")), TO_WHOLE], UNARY).forms(ANY_B),
    row(Frnd, "FRND", 0x307, &[FTZ, fixed(75, 2, 1), from(NAMED_HALF), TO_WHOLE], UNARY).forms(ANY_B),
    row(Frnd, "FRND", 0x313, &[fixed(75, 2, 3), from(NAMED_DOUBLE), TO_WHOLE], UNARY).forms(ANY_B),
];
