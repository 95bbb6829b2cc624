//! RDNA4's encodings and spellings. Its vector memory instructions have three dwords.

use super::layout::{Layout, Slot, WaitcntFields, bit, bits, export_layout, with_common};
use super::rdna3::VINTERP;
use super::set::{Indices, Respelling};
use super::table::RDNA4_NUMBERS;
use super::{Format, Isa};

pub static RDNA4: Isa = Isa {
    numbers: &RDNA4_NUMBERS,
    layouts: with_common(LAYOUTS),
    respellings: RESPELLINGS,
    waitcnt: WaitcntFields::PACKED,
    swaps_null_and_m0: false,
    has_half_registers: true,
    names_halves: false,
    indices: Indices::new(),
};

macro_rules! flat_layout {
    ($format:expr, $tag:expr $(, $rest:expr)*) => {
        Layout::new($format, 3, ($tag, 8), bits(21, 14), &[
            (Sgpr(1), bits(6, 0)), (Def(0), bits(39, 32)), (Scope, bits(51, 50)), (Returns, bit(52)),
            (Vgpr(2), bits(62, 55)), (Vgpr(0), bits(71, 64)), (SignedOffset, bits(95, 72)), $($rest),*
        ])
    };
}

macro_rules! image_layout {
    ($format:expr, $tag:expr $(, $rest:expr)*) => {
        Layout::new($format, 3, ($tag, 6), bits(21, 14), &[
            (Dim, bits(2, 0)), (IsRay, bit(4)), (Dmask, bits(25, 22)), (Data(1), bits(39, 32)),
            (Tuple(0, 1), bits(49, 41)), (Scope, bits(51, 50)), (Returns, bit(52)), (Address(0), bits(71, 64)),
            (Address(1), bits(79, 72)), (Address(2), bits(87, 80)), (Address(3), bits(95, 88)), $($rest),*
        ])
    };
}

#[rustfmt::skip]
const LAYOUTS: &[Layout] = {
    use {Format::*, Slot::*};
    &[
        Layout::new(Smem, 2, (0b111101, 6), bits(18, 13), &[
            (Tuple(0, 2), bits(5, 0)), (Def(0), bits(12, 6)), (Scope, bits(22, 21)), (SignedOffset, bits(55, 32)),
            (Sgpr(1), bits(63, 57)),
        ]),
        VINTERP,
        // Bit 23 is `wait_vm_vsrc`.
        Layout::new(Ldsdir, 1, (0xce, 8), bits(21, 20), &[
            (Def(0), bits(7, 0)), (Channel, bits(9, 8)), (Attribute, bits(15, 10)), (Wait, bits(19, 16)),
            (Constant(1), bit(23)),
        ]),
        export_layout![(RowEn, bit(13))],
        // Bits 61:55 are the format of a typed access. The offset's top bit must be clear.
        Layout::new(Mubuf, 3, (0b110001, 6), bits(21, 14), &[
            (Src(2), bits(6, 0)), (Data(3), bits(39, 32)), (Tuple(0, 1), bits(49, 41)), (Scope, bits(51, 50)),
            (Returns, bit(52)), (Constant(1), bits(61, 55)), (Offen, bit(62)), (Idxen, bit(63)),
            (Vgpr(1), bits(71, 64)), (Offset, bits(94, 72)),
        ]),
        flat_layout!(Global, 0xee),
        flat_layout!(Scratch, 0xed, (Present(0), bit(49))),
        image_layout!(Mimg, 0b110100, (Tfe, bit(55)), (D16, bit(5)), (Address(4), bits(63, 56))).with_addresses(5, None),
        image_layout!(Vsample, 0b111001, (Tfe, bit(3)), (D16, bit(5)), (Unorm, bit(13)), (Sampler(1), bits(63, 55)))
            .with_addresses(4, None),
    ]
};

#[rustfmt::skip]
const RESPELLINGS: &[Respelling] = &[
    Respelling { applies_to: |info| info.format.is_salu(), parts: &[
        ("s_addc", "s_add_co_ci"), ("s_subb", "s_sub_co_ci"), ("s_add_u", "s_add_co_u"), ("s_add_i", "s_add_co_i"),
        ("s_sub_u", "s_sub_co_u"), ("s_sub_i", "s_sub_co_i"), ("s_addk", "s_addk_co"),
    ] },
    Respelling { applies_to: |info| info.format == Format::Exp, parts: &[("exp", "export")] },
    Respelling { applies_to: |info| info.format == Format::Mimg, parts: &[
        ("atomic_add", "atomic_add_uint"), ("atomic_sub", "atomic_sub_uint"), ("atomic_smin", "atomic_min_int"),
        ("atomic_umin", "atomic_min_uint"), ("atomic_smax", "atomic_max_int"), ("atomic_umax", "atomic_max_uint"),
        ("atomic_inc", "atomic_inc_uint"), ("atomic_dec", "atomic_dec_uint"),
    ] },
    Respelling { applies_to: |_| true, parts: &[
        ("min_f", "min_num_f"), ("max_f", "max_num_f"), ("3_f", "3_num_f"), ("min_rtn_f", "min_num_rtn_f"),
        ("max_rtn_f", "max_num_rtn_f"), ("mad_u64", "mad_co_u64"), ("mad_i64", "mad_co_i64"),
        ("waitcnt_depctr", "wait_alu"), ("lds_param", "ds_param"), ("_gfx12", ""),
    ] },
];
