//! RDNA2's encodings and spellings.

use super::layout::{Layout, Slot, WaitcntFields, bit, bits, export_layout, with_common};
use super::set::{Indices, Respelling};
use super::table::RDNA2_NUMBERS;
use super::{Format, Info, Isa};

pub static RDNA2: Isa = Isa {
    numbers: &RDNA2_NUMBERS,
    layouts: with_common(LAYOUTS),
    respellings: RESPELLINGS,
    waitcnt: WaitcntFields { vm: [bits(3, 0), bits(15, 14)], lgkm: bits(13, 8), exp: bits(6, 4) },
    swaps_null_and_m0: true,
    has_half_registers: false,
    names_halves: false,
    indices: Indices::new(),
};

macro_rules! flat_layout {
    ($format:expr, $segment:expr, $base:expr) => {
        Layout::new(
            $format,
            2,
            (0b110111, 6),
            bits(24, 18),
            &[
                (SignedOffset, bits(11, 0)),
                (Dlc, bit(12)),
                (Glc, bit(16)),
                (Slc, bit(17)),
                (Vgpr(0), bits(39, 32)),
                (Vgpr(2), bits(47, 40)),
                ($base, bits(54, 48)),
                (Def(0), bits(63, 56)),
            ],
        )
        .in_segment(bits(15, 14), $segment)
    };
}

#[rustfmt::skip]
const LAYOUTS: &[Layout] = {
    use {Format::*, Slot::*};
    &[
        Layout::new(Smem, 2, (0b111101, 6), bits(25, 18), &[
            (Tuple(0, 2), bits(5, 0)), (Def(0), bits(12, 6)), (Dlc, bit(14)), (Glc, bit(16)),
            (SignedOffset, bits(52, 32)), (Sgpr(1), bits(63, 57)),
        ]),
        Layout::new(Vintrp, 1, (0b110010, 6), bits(17, 16), &[
            (Vgpr(0), bits(7, 0)), (Channel, bits(9, 8)), (Attribute, bits(15, 10)), (Def(0), bits(25, 18)),
        ]),
        export_layout![(Compr, bit(10)), (ValidMask, bit(12))],
        Layout::new(Mubuf, 2, (0b111000, 6), bits(25, 18), &[
            (Offset, bits(11, 0)), (Offen, bit(12)), (Idxen, bit(13)), (Glc, bit(14)), (Dlc, bit(15)),
            (Vgpr(1), bits(39, 32)), (Data(3), bits(47, 40)), (Tuple(0, 4), bits(52, 48)), (Slc, bit(54)),
            (Src(2), bits(63, 56)),
        ]),
        flat_layout!(Global, 2, Sgpr(1)),
        flat_layout!(Scratch, 1, ScratchBase),
        // Bit 0 is the eighth bit of the opcode's number, which only the tests of rays need.
        Layout::new(Mimg, 2, (0b111100, 6), bits(24, 18), &[
            (IsRay, bit(0)), (Dim, bits(5, 3)), (Dlc, bit(7)), (Dmask, bits(11, 8)), (Unorm, bit(12)), (Glc, bit(13)),
            (IsRay, bit(15)), (Tfe, bit(16)), (Slc, bit(25)), (Address(0), bits(39, 32)), (Data(1), bits(47, 40)),
            (Tuple(0, 4), bits(52, 48)), (Sampler(4), bits(57, 53)), (D16, bit(63)),
        ]).with_addresses(13, Some(bits(2, 1))),
    ]
};

fn is_memory(info: &Info) -> bool {
    matches!(info.format, Format::Smem | Format::Mubuf | Format::Global | Format::Scratch)
}

#[rustfmt::skip]
const RESPELLINGS: &[Respelling] = &[
    Respelling { applies_to: |info| info.format == Format::Ds, parts: &[
        ("storexchg", "wrxchg"), ("load_2addr_stride64", "read2st64"), ("store_2addr_stride64", "write2st64"),
        ("load_2addr", "read2"), ("store_2addr", "write2"), ("load", "read"), ("store", "write"),
    ] },
    Respelling { applies_to: |info| is_memory(info) && info.atomic.is_some(), parts: &[
        ("min_i32", "smin"), ("max_i32", "smax"), ("min_u32", "umin"), ("max_u32", "umax"), ("min_i64", "smin_x2"),
        ("max_i64", "smax_x2"), ("min_u64", "umin_x2"), ("max_u64", "umax_x2"), ("min_f32", "fmin"),
        ("max_f32", "fmax"), ("_b32", ""), ("_u32", ""), ("_b64", "_x2"), ("_u64", "_x2"),
    ] },
    Respelling { applies_to: is_memory, parts: &[
        ("d16_hi_u8", "ubyte_d16_hi"), ("d16_hi_i8", "sbyte_d16_hi"), ("d16_hi_b8", "byte_d16_hi"),
        ("d16_hi_b16", "short_d16_hi"), ("d16_u8", "ubyte_d16"), ("d16_i8", "sbyte_d16"), ("d16_b16", "short_d16"),
        ("u8", "ubyte"), ("i8", "sbyte"), ("b8", "byte"), ("u16", "ushort"), ("i16", "sshort"), ("b16", "short"),
        ("b32", "dword"), ("b64", "dwordx2"), ("b96", "dwordx3"), ("b128", "dwordx4"), ("b256", "dwordx8"),
        ("b512", "dwordx16"),
    ] },
    Respelling { applies_to: |_| true, parts: &[
        ("s_ctz", "s_ff1"), ("s_clz_i32_u", "s_flbit_i32_b"), ("s_cls", "s_flbit"), ("_not0", "n1"), ("_not1", "n2"),
        ("v_clz_i32", "v_ffbh"), ("v_ctz_i32", "v_ffbl"), ("v_cls", "v_ffbh"), ("cvt_nearest", "cvt_rpi"),
        ("cvt_floor", "cvt_flr"), ("dot2acc", "dot2c"), ("dx9_zero", "legacy"), ("pk_rtz", "pkrtz"),
        ("pk_norm", "pknorm"), ("set_inst_prefetch_distance", "inst_prefetch"), ("_gfx10", ""),
    ] },
];
