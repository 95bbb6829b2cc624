//! Textures and surfaces. Each texture instruction has a row for a handle in a constant buffer, and one for a handle in
//! a register.

use super::memory::{COMPARE_SWAP, LOAD_ORDER, NORMAL_EVICTION, OPERATION, ORDER, REDUCTION, SIZE};
use super::terms::*;
use crate::Generation::{Sm89, Sm90};
use crate::Opcode::*;
use crate::layout::Field::{self, Required, Text};
use crate::layout::{Kind, Row, Slot, Spelling, bits};
use crate::{Component, Dimension, File, Flags, Key, Lod, Offsets, Query, Type};

const BOUND: Field = clear(59);
const BINDLESS: Field = set(59);
const B: Field = Text(".B");
const SCR: Field = flag(Flags::SCALAR, 60, ".SCR");
const DC: Field = flag(Flags::DEPTH_COMPARE, 78, ".DC");
const MS: Field = flag(Flags::MULTISAMPLE, 78, ".MS");
const NDV: Field = flag(Flags::NO_DIVERGENCE, 77, ".NDV");
const NODEP: Field = flag(Flags::NO_HELPERS, 90, ".NODEP");
const AOFFI: Field = choice(Key::Offsets, 76, 1, spellings!(Offsets: None = 0 "", Shared = 1 ".AOFFI"));
const GATHER_OFFSETS: Field =
    choice(Key::Offsets, 76, 2, spellings!(Offsets: None = 0 "", Shared = 1 ".AOFFI", PerTexel = 2 ".PTP"));
const LOD: Field = choice(
    Key::Lod,
    87,
    3,
    spellings!(Lod: Derivatives = 0 "", Zero = 1 ".LZ", Bias = 2 ".LB", Explicit = 3 ".LL", Clamp = 4 ".LC",
    BiasClamp = 5 ".LB.LC"),
);
const LEVEL: Field = choice(Key::Lod, 87, 3, spellings!(Lod: Zero = 1 ".LZ", Explicit = 3 ".LL"));
const COMPONENT: Field =
    choice(Key::Component, 87, 2, spellings!(Component: Red = 0 ".R", Green = 1 ".G", Blue = 2 ".B", Alpha = 3 ".A"));

const ANY_SHAPE: &[Spelling] = spellings!(Dimension:
    D1 = 0 "1D", D2 = 1 "2D", D3 = 2 "3D", Cube = 3 "CUBE", Array1d = 4 "ARRAY_1D", Array2d = 5 "ARRAY_2D",
    ArrayCube = 7 "ARRAY_CUBE",
);
const NO_CUBES: &[Spelling] =
    spellings!(Dimension: D1 = 0 "1D", D2 = 1 "2D", D3 = 2 "3D", Array1d = 4 "ARRAY_1D", Array2d = 5 "ARRAY_2D");
const FLAT: &[Spelling] =
    spellings!(Dimension: D1 = 0 "1D", D2 = 1 "2D", Array1d = 4 "ARRAY_1D", Array2d = 5 "ARRAY_2D");
const GATHERED: &[Spelling] =
    spellings!(Dimension: D2 = 1 "2D", Cube = 3 "CUBE", Array2d = 5 "ARRAY_2D", ArrayCube = 7 "ARRAY_CUBE");

const IS_ABSENT: Slot = p(2).optional();
const SECOND_D: Slot = destination(1, File::General, 64);
const FIRST: Slot = register(0, 24);
const SECOND: Slot = register(1, 32).optional();
const HANDLE: Slot = slot(2, Kind::Handle);
const CHANNELS: Slot = slot(0, Kind::Channels(bits(72, 4)));
const QUERY: Slot = named(
    Key::Query,
    bits(62, 2),
    spellings!(Query: Size = 0 "TEX_HEADER_DIMENSION", Type = 1 "TEX_HEADER_TEXTURE_TYPE"),
);

const fn shape(shapes: &'static [Spelling]) -> Slot {
    named(Key::Dimension, bits(61, 3), shapes)
}

const fn bound(shapes: &'static [Spelling]) -> [Slot; 8] {
    [IS_ABSENT, SECOND_D, D, FIRST, SECOND, HANDLE, shape(shapes), CHANNELS.optional()]
}

const fn bindless(shapes: &'static [Spelling]) -> [Slot; 7] {
    [IS_ABSENT, SECOND_D, D, FIRST, SECOND, shape(shapes), CHANNELS.optional()]
}

const SURFACE_SHAPE: Field = choice(
    Key::Dimension,
    61,
    3,
    spellings!(Dimension:
        D1 = 0 ".1D", Buffer = 1 ".1D_BUFFER", Array1d = 2 ".1D_ARRAY", D2 = 3 ".2D", Array2d = 4 ".2D_ARRAY",
        D3 = 5 ".3D",
    ),
);
const SURFACE_CHANNELS: Field = choice(
    Key::Channels,
    72,
    4,
    &[
        Spelling { variant: 0b1, code: 0b1, text: ".R" },
        Spelling { variant: 0b11, code: 0b11, text: ".RG" },
        Spelling { variant: 0b1111, code: 0b1111, text: "" },
    ],
);
const SURFACE_TYPE: Field = choice(
    Key::DataType,
    73,
    3,
    spellings!(Type: U32 = 0 "", S32 = 1 ".S32", U64 = 2 ".U64", F32 = 3 ".F32.FTZ.RN", F16x2 = 4 ".F16x2.RN",
    S64 = 5 ".S64"),
);
const SWAPPED: Field = choice(Key::DataType, 73, 3, spellings!(Type: U32 = 0 "", U64 = 2 ".U64"));
const HOPPER_SWAPPED: Field = choice(Key::DataType, 73, 3, spellings!(Type: U32 = 0 "", U64 = 2 ".64"));
/// What lies outside the surface reads as zero, and is not written.
const IGN: Field = Text(".IGN");
const RAW: Field = Required(Flags::RAW);
const AT: Slot = slot(0, Kind::Coordinates);
const SURFACE_LOAD: &[Slot] = &[p(1).optional(), D, AT, register(1, 64)];
const SURFACE_STORE: &[Slot] = &[AT, register(2, 32), register(1, 64)];
const SURFACE_ATOMIC: &[Slot] = &[D, AT, register(2, 32), register(1, 64)];

#[rustfmt::skip]
pub(super) const ACCESSES: &[Row] = &[
    row(Tex, "TEX", 0xb60, &[SCR, BOUND, LOD, AOFFI, DC, NDV, NODEP, NORMAL_EVICTION], &bound(ANY_SHAPE)),
    row(Tex, "TEX", 0x361, &[SCR, BINDLESS, B, LOD, AOFFI, DC, NDV, NODEP, NORMAL_EVICTION], &bindless(ANY_SHAPE)),
    row(Tld, "TLD", 0xb66, &[SCR, BOUND, LEVEL, AOFFI, MS, NODEP, NORMAL_EVICTION], &bound(NO_CUBES)),
    row(Tld, "TLD", 0x367, &[SCR, BINDLESS, B, LEVEL, AOFFI, MS, NODEP, NORMAL_EVICTION], &bindless(NO_CUBES)),
    row(Tld4, "TLD4", 0xb63, &[SCR, COMPONENT, BOUND, GATHER_OFFSETS, DC, NODEP, NORMAL_EVICTION], &bound(GATHERED)),
    row(Tld4, "TLD4", 0x364, &[SCR, COMPONENT, BINDLESS, B, GATHER_OFFSETS, DC, NODEP, NORMAL_EVICTION],
        &bindless(GATHERED)),
    row(Txd, "TXD", 0xb6c, &[BOUND, AOFFI, NODEP, NORMAL_EVICTION], &bound(FLAT)),
    row(Txd, "TXD", 0x36d, &[BINDLESS, B, AOFFI, NODEP, NORMAL_EVICTION], &bindless(FLAT)),
    row(Tmml, "TMML", 0xb69, &[BOUND, Text(".LOD"), NDV, NODEP], bound(ANY_SHAPE).split_at(1).1),
    row(Tmml, "TMML", 0x36a, &[BINDLESS, B, Text(".LOD"), NDV, NODEP], bindless(ANY_SHAPE).split_at(1).1),
    row(Txq, "TXQ", 0xb6f, &[BOUND, NODEP], &[SECOND_D, D, FIRST, QUERY, HANDLE, CHANNELS]),
    row(Txq, "TXQ", 0x370, &[BINDLESS, B, NODEP], &[SECOND_D, D, FIRST, QUERY, CHANNELS]),

    row(Suld, "SULD", 0x998, &[Text(".P"), SURFACE_SHAPE, LOAD_ORDER, SURFACE_CHANNELS, IGN, NORMAL_EVICTION],
        SURFACE_LOAD),
    row(Suld, "SULD", 0x99a, &[RAW, Text(".D"), SURFACE_SHAPE, SIZE, LOAD_ORDER, IGN, NORMAL_EVICTION], SURFACE_LOAD),
    row(Sust, "SUST", 0x99c, &[Text(".P"), SURFACE_SHAPE, ORDER, SURFACE_CHANNELS, IGN, NORMAL_EVICTION],
        SURFACE_STORE),
    row(Sust, "SUST", 0x99e, &[RAW, Text(".D"), SURFACE_SHAPE, SIZE, ORDER, IGN, NORMAL_EVICTION], SURFACE_STORE),
    row(Suatom, "SUATOM", 0x394,
        &[Text(".D"), SURFACE_SHAPE, OPERATION, SURFACE_TYPE, ORDER, IGN, NORMAL_EVICTION, NO_P], SURFACE_ATOMIC),
    row(Suatom, "SUATOM", 0x396,
        &[Text(".D"), SURFACE_SHAPE, COMPARE_SWAP, SWAPPED, ORDER, IGN, NORMAL_EVICTION, NO_P], SURFACE_ATOMIC)
        .until(Sm89),
    row(Suatom, "SUATOM", 0x396,
        &[Text(".D"), SURFACE_SHAPE, COMPARE_SWAP, HOPPER_SWAPPED, ORDER, IGN, NORMAL_EVICTION, NO_P], SURFACE_ATOMIC)
        .since(Sm90),
    row(Sured, "SURED", 0x3a0, &[Text(".D"), SURFACE_SHAPE, REDUCTION, SURFACE_TYPE, ORDER, IGN, NORMAL_EVICTION],
        SURFACE_STORE),
];
