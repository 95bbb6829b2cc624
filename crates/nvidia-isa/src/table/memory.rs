//! Loads, stores and atomics, and the attributes that pass between stages.

use super::terms::*;
use crate::Generation::{Sm89, Sm90};
use crate::Opcode::*;
use crate::layout::Field::{self, Required, Text, Unless};
use crate::layout::Number::Signed;
use crate::layout::{Address, Kind, Row, Slot, Space, Spelling, UNIFORM_ADDRESS_FORM, bits};
use crate::{Area, Flags, Interpolation, Key, Location, Operation, Order, Output, Pixel, Type};

pub(super) const SIZE: Field = choice(
    Key::DataType,
    73,
    3,
    spellings!(Type: U8 = 0 ".U8", S8 = 1 ".S8", U16 = 2 ".U16", S16 = 3 ".S16", U32 = 4 "", U64 = 5 ".64",
    B128 = 6 ".128"),
);
const CONSTANT_SIZE: Field = choice(
    Key::DataType,
    73,
    3,
    spellings!(Type: U8 = 0 ".U8", S8 = 1 ".S8", U16 = 2 ".U16", S16 = 3 ".S16", U32 = 4 "", U64 = 5 ".64"),
);

pub(super) const LOAD_ORDER: Field = choice(
    Key::Order,
    77,
    4,
    spellings!(Order:
        Weak = 0 "", Constant = 4 ".CONSTANT", Workgroup = 5 ".STRONG.SM", Device = 7 ".STRONG.GPU",
        System = 10 ".STRONG.SYS",
    ),
);
pub(super) const ORDER: Field = choice(
    Key::Order,
    77,
    4,
    spellings!(Order: Weak = 0 "", Workgroup = 5 ".STRONG.SM", Device = 7 ".STRONG.GPU", System = 10 ".STRONG.SYS"),
);
const SCOPE: Field =
    choice(Key::Order, 76, 3, spellings!(Order: Workgroup = 0 ".CTA", Device = 2 ".GPU", System = 3 ".SYS"));

/// How soon the cache should give up the line: neither first nor last.
pub(super) const NORMAL_EVICTION: Field = unused(84, 3, 1);

const OPERATIONS: &[Spelling] = spellings!(Operation:
    Add = 0 ".ADD", Min = 1 ".MIN", Max = 2 ".MAX", Increment = 3 ".INC", Decrement = 4 ".DEC",
    And = 5 ".AND", Or = 6 ".OR", Xor = 7 ".XOR", Exchange = 8 ".EXCH",
);
pub(super) const OPERATION: Field = choice(Key::Operation, 87, 4, OPERATIONS);
pub(super) const REDUCTION: Field = choice(Key::Operation, 87, 3, OPERATIONS.split_at(8).0);
pub(super) const COMPARE_SWAP: Field = choice(Key::Operation, 87, 0, spellings!(Operation: CompareSwap = 0 ".CAS"));
const ADDITION: Field = choice(Key::Operation, 87, 3, OPERATIONS.split_at(1).0);

const ATOMIC_TYPE: Field = choice(
    Key::DataType,
    73,
    4,
    spellings!(Type:
        U32 = 0 "", S32 = 1 ".S32", U64 = 2 ".64", F32 = 3 ".F32.FTZ.RN", F16x2 = 4 ".F16x2.RN", S64 = 5 ".S64",
        F64 = 6 ".F64.RN",
    ),
);
const WORD_OR_PAIR: Field = choice(Key::DataType, 73, 2, spellings!(Type: U32 = 0 "", S32 = 1 ".S32", U64 = 2 ".64"));
/// Hopper has one operation for integers and another for floats.
const HOPPER_INTEGER: Field =
    choice(Key::DataType, 73, 4, spellings!(Type: U32 = 0 "", S32 = 1 ".S32", U64 = 2 ".64", S64 = 3 ".S64"));
const HOPPER_FLOAT: Field =
    choice(Key::DataType, 73, 4, spellings!(Type: F16x2 = 0 ".F16x2.RN", F32 = 9 ".F32.FTZ.RN", F64 = 15 ".F64.RN"));

/// Addresses have 64 bits.
const E: Field = set(72);
const WITH_UNIFORM: u8 = 1 << UNIFORM_ADDRESS_FORM;

const fn address(space: Space, uniform: Option<u8>) -> Slot {
    slot(0, Kind::Address(Address { uniform, space }))
}

const GLOBAL: Space = Space::Global { wide: 90, descriptor: 76 };
const ATOMIC_GLOBAL: Space = Space::Global { wide: 70, descriptor: 71 };
const DATA: Slot = register(3, 32);
const REPLACEMENT: Slot = register(4, 64);
/// A second predicate, which is always spelled.
const PT: Slot = slot(0, Kind::Text("PT"));
const ATOMIC: &[Slot] = &[PT, D, address(ATOMIC_GLOBAL, Some(64)), DATA];
const REDUCE: &[Slot] = &[address(Space::Global { wide: 90, descriptor: 71 }, Some(64)), DATA];

const fn constant(is_bindless: bool, register: Option<u8>) -> Slot {
    slot(0, Kind::Constant { is_bindless, register })
}

#[rustfmt::skip]
pub(super) const ACCESSES: &[Row] = &[
    row(Ldc, "LDC", 0xb82, &[CONSTANT_SIZE, fixed(78, 2, 0)], &[D, constant(false, Some(24))]),
    row(Ldc, "LDC", 0x582, &[CONSTANT_SIZE, set(91)], &[D, constant(true, Some(64))]),
    row(Ldc, "ULDC", 0xab9, &[CONSTANT_SIZE, clear(91)], &[D, constant(false, None)]).on_uniform_datapath(),
    row(Ldc, "ULDC", 0xab9, &[CONSTANT_SIZE, set(91)], &[D, constant(true, None)]).on_uniform_datapath(),

    row(Ldg, "LDG", 0x381, &[E, Text(".E"), SIZE, LOAD_ORDER, NORMAL_EVICTION, NO_P, fixed(64, 4, 0)],
        &[D, address(GLOBAL, Some(32))]).forms(WITH_UNIFORM),
    row(Stg, "STG", 0x386, &[E, Text(".E"), SIZE, ORDER, NORMAL_EVICTION], &[address(GLOBAL, Some(64)), DATA])
        .forms(WITH_UNIFORM),
    row(Ldl, "LDL", 0x983, &[SIZE, NORMAL_EVICTION], &[D, address(Space::Local, Some(32))]),
    row(Stl, "STL", 0x387, &[SIZE, NORMAL_EVICTION], &[address(Space::Local, Some(64)), DATA]).forms(WITH_UNIFORM),
    row(Lds, "LDS", 0x984, &[SIZE], &[D, address(Space::Shared, Some(32))]),
    row(Sts, "STS", 0x388, &[SIZE], &[address(Space::Shared, Some(64)), DATA]).forms(WITH_UNIFORM),

    row(Atomg, "ATOMG", 0x3a8, &[E, Text(".E"), OPERATION, ATOMIC_TYPE, ORDER, NORMAL_EVICTION, NO_P], ATOMIC)
        .forms(WITH_UNIFORM).until(Sm89),
    row(Atomg, "ATOMG", 0x3a8, &[E, Text(".E"), OPERATION, HOPPER_INTEGER, ORDER, NORMAL_EVICTION, NO_P], ATOMIC)
        .forms(WITH_UNIFORM).since(Sm90),
    row(Atomg, "ATOMG", 0x3a3, &[E, Text(".E"), ADDITION, HOPPER_FLOAT, ORDER, NORMAL_EVICTION, NO_P], ATOMIC)
        .forms(WITH_UNIFORM).since(Sm90),
    row(Atomg, "ATOMG", 0x3a9, &[E, Text(".E"), COMPARE_SWAP, WORD_OR_PAIR, ORDER, NORMAL_EVICTION, NO_P],
        &[PT, D, address(ATOMIC_GLOBAL, None), DATA, REPLACEMENT]),
    row(Red, "RED", 0x98e, &[E, Text(".E"), REDUCTION, ATOMIC_TYPE, ORDER, NORMAL_EVICTION], REDUCE).until(Sm89),
    row(Red, "REDG", 0x98e, &[E, Text(".E"), REDUCTION, HOPPER_INTEGER, ORDER, NORMAL_EVICTION], REDUCE).since(Sm90),
    row(Red, "REDG", 0x9a6, &[E, Text(".E"), ADDITION, HOPPER_FLOAT, ORDER, NORMAL_EVICTION], REDUCE).since(Sm90),
    row(Atoms, "ATOMS", 0x38c, &[OPERATION, WORD_OR_PAIR], &[D, address(Space::Shared, Some(64)), DATA])
        .forms(WITH_UNIFORM),
    row(Atoms, "ATOMS", 0x38d, &[COMPARE_SWAP, clear(87), WORD_OR_PAIR],
        &[D, address(Space::Shared, None), DATA, REPLACEMENT]),

    row(Membar, "MEMBAR", 0x992, &[Text(".SC"), fixed(79, 2, 0), SCOPE], &[]),
    row(Cctl, "CCTL", 0x98f, &[Text(".IVALL"), fixed(87, 4, 4), unused(24, 8, 255)], &[]),
];

const WORDS: Field =
    choice(Key::DataType, 74, 2, spellings!(Type: U32 = 0 "", U64 = 1 ".64", B96 = 2 ".96", B128 = 3 ".128"));
const OUTPUT: Field = flag(Flags::OUTPUT, 79, ".O");
const PATCH: Field = Required(Flags::PATCH);
const PHYSICAL: Field = Required(Flags::PHYSICAL);

const fn attribute(has_register: bool, offset_bits: u8) -> Slot {
    slot(0, Kind::Indexed { prefix: "a", has_register, offset: bits(40, offset_bits) })
}

const AREA: Field = choice(Key::Area, 76, 2, spellings!(Area: Map = 0 "", Attributes = 3 ".ATTR"));
const SKEW: Field = flag(Flags::SKEW, 78, ".SKEW");
const BUFFER_SIZE: Field = choice(Key::DataType, 74, 2, spellings!(Type: U8 = 0 "", U16 = 1 ".U16", U32 = 2 ".32"));
const IN_BUFFER: Slot = slot(0, Kind::Indexed { prefix: "", has_register: true, offset: bits(40, 16) });

const INTERPOLATION: Field =
    choice(Key::Interpolation, 78, 2, spellings!(Interpolation: Pass = 0 ".PASS", Constant = 1 ".CONSTANT"));
const INTERPOLANT: Slot = slot(0, Kind::Interpolant);
const PIXEL: Field = choice(
    Key::Pixel,
    78,
    3,
    spellings!(Pixel:
        SampleCount = 0 "", Coverage = 1 ".COVMASK", CentroidOffset = 2 ".CENTROID_OFFSET", SampleIndex = 3 ".MY_INDEX",
        InnerCoverage = 4 ".INNER_COVERAGE",
    ),
);
const EMISSION: Field =
    choice(Key::Output, 78, 2, spellings!(Output: Emit = 1 ".EMIT", EmitThenCut = 3 ".EMIT_THEN_CUT"));

#[rustfmt::skip]
pub(super) const ATTRIBUTES: &[Row] = &[
    row(Ald, "ALD", 0x321, &[OUTPUT, fixed(76, 2, 0), WORDS], &[D, attribute(false, 10), register(1, 32).optional()]),
    row(Ald, "ALD", 0x321, &[OUTPUT, fixed(76, 2, 1), PATCH, Text(".P"), WORDS, unused(32, 8, 255)],
        &[D, attribute(true, 10)]),
    row(Ald, "ALD", 0x321, &[OUTPUT, fixed(76, 2, 2), PHYSICAL, Text(".PHYS")],
        &[D, attribute(true, 0), register(1, 32).optional()]),
    row(Ast, "AST", 0x322, &[fixed(76, 2, 0), WORDS], &[attribute(false, 10), DATA, register(1, 64).optional()]),
    row(Ast, "AST", 0x322, &[fixed(76, 2, 1), PATCH, Text(".P"), WORDS, unused(64, 8, 255)],
        &[attribute(true, 10), DATA]),
    row(Ast, "AST", 0x322, &[fixed(76, 2, 2), PHYSICAL, Text(".PHYS")],
        &[attribute(true, 0), DATA, register(1, 64).optional()]),
    row(Al2p, "AL2P", 0x920, &[OUTPUT], &[D, register(0, 24).optional(), unsigned(1, 40, 10)]),
    row(Isberd, "ISBERD", 0x923, &[OUTPUT, AREA, SKEW, BUFFER_SIZE], &[D, IN_BUFFER]),
    row(Isbewr, "ISBEWR", 0x927, &[set(79), Text(".O"), AREA, SKEW, BUFFER_SIZE], &[IN_BUFFER, DATA]),
    row(Ipa, "IPA", 0x326,
        &[INTERPOLATION, choice(Key::Location, 76, 2, spellings!(Location: Centre = 0 "", Centroid = 1 ".CENTROID")),
            NO_P, unused(32, 8, 255)],
        &[D, INTERPOLANT]),
    row(Ipa, "IPA", 0x326,
        &[INTERPOLATION, choice(Key::Location, 76, 2, spellings!(Location: Offset = 2 ".OFFSET")), NO_P],
        &[D, INTERPOLANT, register(1, 32)]),
    row(Ldtram, "LDTRAM", 0x3ad,
        &[flag(Flags::THIRD_VERTEX, 72, ".C"), Unless(Flags::THIRD_VERTEX, ".AB"), set(91), fixed(24, 6, 63)],
        &[D, INTERPOLANT]),
    row(Pixld, "PIXLD", 0x925, &[PIXEL, NO_P], &[D]),
    row(Out, "OUT", 0x324, &[EMISSION], &[D, a(Signed), b(Signed)]).forms(IMMEDIATE_B),
    row(Out, "OUT", 0x324, &[choice(Key::Output, 78, 2, spellings!(Output: Cut = 2 ".CUT")), unused(32, 8, 255)],
        &[D, register(0, 24), slot(1, Kind::Text("RZ"))]),
    row(Out, "OUT", 0x324, &[Text(".FINAL"), fixed(78, 2, 0), unused(16, 8, 255), unused(32, 8, 255)],
        &[register(0, 24)]),
];
