//! RDNA3's encodings. The opcode table has its spellings.

use super::layout::{
    Layout, Slot, VOP3_DEF, VOP3_SRCS, WaitcntFields, bit, bits, export_layout, vop3_fields, with_common,
};
use super::set::Indices;
use super::table::RDNA3_NUMBERS;
use super::{Format, Isa};

pub static RDNA3: Isa = Isa {
    numbers: &RDNA3_NUMBERS,
    layouts: with_common(LAYOUTS),
    respellings: &[],
    waitcnt: WaitcntFields::PACKED,
    swaps_null_and_m0: false,
    has_half_registers: true,
    names_halves: true,
    indices: Indices::new(),
};

macro_rules! buffer_fields {
    ($($rest:expr),*) => {
        &[(Offset, bits(11, 0)), (Slc, bit(12)), (Dlc, bit(13)), (Glc, bit(14)), (Vgpr(1), bits(39, 32)),
          (Data(3), bits(47, 40)), (Tuple(0, 4), bits(52, 48)), (Offen, bit(54)), (Idxen, bit(55)),
          (Src(2), bits(63, 56)), $($rest),*]
    };
}

macro_rules! flat_layout {
    ($format:expr, $segment:expr $(, $rest:expr)*) => {
        Layout::new($format, 2, (0b110111, 6), bits(24, 18), &[
            (SignedOffset, bits(12, 0)), (Dlc, bit(13)), (Glc, bit(14)), (Slc, bit(15)), (Vgpr(0), bits(39, 32)),
            (Vgpr(2), bits(47, 40)), (Sgpr(1), bits(54, 48)), (Def(0), bits(63, 56)), $($rest),*
        ]).in_segment(bits(17, 16), $segment)
    };
}

pub(super) const VINTERP: Layout = {
    use Slot::*;
    Layout::new(Format::Vinterp, 2, (0xcd, 8), bits(22, 16), vop3_fields![(Wait, bits(10, 8)), (Opsel, bits(14, 11))])
};

#[rustfmt::skip]
const LAYOUTS: &[Layout] = {
    use {Format::*, Slot::*};
    &[
        Layout::new(Smem, 2, (0b111101, 6), bits(25, 18), &[
            (Tuple(0, 2), bits(5, 0)), (Def(0), bits(12, 6)), (Dlc, bit(13)), (Glc, bit(14)),
            (SignedOffset, bits(52, 32)), (Sgpr(1), bits(63, 57)),
        ]),
        VINTERP,
        Layout::new(Ldsdir, 1, (0xce, 8), bits(21, 20), &[
            (Def(0), bits(7, 0)), (Channel, bits(9, 8)), (Attribute, bits(15, 10)), (Wait, bits(19, 16)),
        ]),
        export_layout![(RowEn, bit(13))],
        Layout::new(Mubuf, 2, (0b111000, 6), bits(25, 18), buffer_fields![]),
        Layout::new(Mtbuf, 2, (0b111010, 6), bits(18, 15), buffer_fields![(BufferFormat, bits(25, 19))]),
        flat_layout!(Global, 2),
        flat_layout!(Scratch, 1, (Present(0), bit(55))),
        Layout::new(Mimg, 2, (0b111100, 6), bits(25, 18), &[
            (Dim, bits(4, 2)), (Unorm, bit(7)), (Dmask, bits(11, 8)), (Slc, bit(12)), (Dlc, bit(13)), (Glc, bit(14)),
            (Address(0), bits(39, 32)), (Data(1), bits(47, 40)), (Tuple(0, 4), bits(52, 48)),
            (Sampler(4), bits(62, 58)), (IsRay, bit(15)), (A16, bit(16)), (D16, bit(17)), (Tfe, bit(53)),
        ]).with_addresses(5, Some(bit(0))),
    ]
};
