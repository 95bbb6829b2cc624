//! Where each part of an instruction sits in its encoding. Bits count from the start of the first dword.

use super::Format;

/// The source code which says that a DPP16 dword follows the instruction.
pub(super) const DPP16: u16 = 250;

/// In a short VALU form, this bit of a 16-bit operand's VGPR number selects the register's high half.
pub(super) const HIGH_HALF: u16 = 0x80;

#[derive(Clone, Copy)]
pub(super) struct Field {
    low: u8,
    pub width: u8,
}

/// Bits `high` down to `low`, as the manual writes them.
const fn bits(high: u8, low: u8) -> Field {
    Field { low, width: high - low + 1 }
}

const fn bit(position: u8) -> Field {
    bits(position, position)
}

impl Field {
    pub const fn max(self) -> u32 {
        u32::MAX >> (32 - self.width)
    }

    pub const fn get(self, word: u64) -> u32 {
        (word >> self.low) as u32 & self.max()
    }

    pub const fn put(self, value: u32) -> u64 {
        (value as u64) << self.low
    }

    pub const fn mask(self) -> u64 {
        self.put(self.max())
    }
}

/// What a field holds. Numbers index the instruction's operands; a field for an operand it lacks is zero.
#[derive(Clone, Copy)]
pub(super) enum Slot {
    /// A register in the file that the opcode writes.
    Def(usize),
    /// A register or a constant.
    Src(usize),
    /// A VGPR, or zero for `Off`.
    Vgpr(usize),
    /// An SGPR, or null for `Off`.
    Sgpr(usize),
    /// An aligned SGPR tuple, whose number is divided by the second value.
    Tuple(usize, u16),
    /// The VGPR source of the short VALU forms.
    Vsrc1,
    /// The register of SOPK, which is its definition or its source.
    SopkReg,
    /// The data of a buffer or image access: the definition, the given source, or both.
    Data(usize),
    /// The sampler of an image instruction that has one.
    Sampler,
    /// Whether a source is not `Off`.
    Present(usize),
    Neg,
    /// `abs`, or `neg_hi` in packed arithmetic.
    Abs,
    Opsel,
    OpselHi(usize),
    Clamp,
    Omod,
    Imm,
    Offset,
    SignedOffset,
    /// One offset of 16 bits or two of 8.
    DsOffsets,
    Glc,
    Slc,
    Dlc,
    Offen,
    Idxen,
    BufferFormat,
    Dmask,
    Dim,
    Unorm,
    Tfe,
    /// Whether an image instruction's descriptor has four dwords rather than eight.
    R128,
    Target,
    Done,
    RowEn,
    Attribute,
    Channel,
    Wait,
}

pub(super) type Fields = &'static [(Slot, Field)];

pub(super) struct Layout {
    pub format: Format,
    pub dwords: usize,
    /// The bits that identify the format, and which bits those are.
    pub tag: u64,
    pub tag_mask: u64,
    pub code: Field,
    pub fields: Fields,
}

impl Layout {
    /// `tag` is the top `tag_width` bits of the first dword.
    const fn new(format: Format, dwords: usize, (tag, tag_width): (u32, u8), code: Field, fields: Fields) -> Self {
        let place = bits(31, 32 - tag_width);
        Self { format, dwords, tag: place.put(tag), tag_mask: place.mask(), code, fields }
    }

    /// GLOBAL and SCRATCH are segments of one encoding.
    const fn segment(format: Format, segment: u32, fields: Fields) -> Self {
        let flat = Self::new(format, 2, (0b110111, 6), bits(24, 18), fields);
        let place = bits(17, 16);
        Self { tag: flat.tag | place.put(segment), tag_mask: flat.tag_mask | place.mask(), ..flat }
    }

    /// VOP1, VOP2 and VOPC, where VCC is implied and the top bit of a 16-bit VGPR's number selects its half.
    pub const fn is_short_valu(&self) -> bool {
        matches!(self.format, Format::Vop1 | Format::Vop2 | Format::Vopc)
    }

    pub fn of(format: Format) -> &'static Self {
        &LAYOUTS[format as usize]
    }

    /// The layout with the longest tag that matches: VOP1, for one, takes a number from VOP2's opcodes.
    pub fn matching(word: u64) -> Option<&'static Self> {
        LAYOUTS.iter().filter(|layout| word & layout.tag_mask == layout.tag).max_by_key(|layout| layout.tag_mask)
    }
}

/// What VOP3 adds to the number of an opcode of the given format, if that can be encoded as VOP3.
pub(super) const fn vop3_base(format: Format) -> Option<u16> {
    match format {
        Format::Vopc | Format::Vop3 => Some(0),
        Format::Vop2 => Some(0x100),
        Format::Vop1 => Some(0x180),
        _ => None,
    }
}

/// The fields that several formats share.
macro_rules! fields {
    (vop3: $($rest:expr),*) => {
        &[(Def(0), bits(7, 0)), (Clamp, bit(15)), (Src(0), bits(40, 32)), (Src(1), bits(49, 41)),
          (Src(2), bits(58, 50)), (Neg, bits(63, 61)), $($rest),*]
    };
    (buffer: $($rest:expr),*) => {
        &[(Offset, bits(11, 0)), (Slc, bit(12)), (Dlc, bit(13)), (Glc, bit(14)), (Vgpr(1), bits(39, 32)),
          (Data(3), bits(47, 40)), (Tuple(0, 4), bits(52, 48)), (Offen, bit(54)), (Idxen, bit(55)),
          (Src(2), bits(63, 56)), $($rest),*]
    };
    (flat: $($rest:expr),*) => {
        &[(SignedOffset, bits(12, 0)), (Dlc, bit(13)), (Glc, bit(14)), (Slc, bit(15)), (Vgpr(0), bits(39, 32)),
          (Vgpr(2), bits(47, 40)), (Sgpr(1), bits(54, 48)), (Def(0), bits(63, 56)), $($rest),*]
    };
}

/// In the order of [`Format`].
#[rustfmt::skip]
static LAYOUTS: [Layout; 20] = {
    use {Format::*, Slot::*};
    [
        Layout::new(Sop1, 1, (0b1_0111_1101, 9), bits(15, 8), &[(Src(0), bits(7, 0)), (Def(0), bits(22, 16))]),
        Layout::new(Sop2, 1, (0b10, 2), bits(29, 23), &[
            (Src(0), bits(7, 0)), (Src(1), bits(15, 8)), (Def(0), bits(22, 16)),
        ]),
        Layout::new(Sopc, 1, (0b1_0111_1110, 9), bits(22, 16), &[(Src(0), bits(7, 0)), (Src(1), bits(15, 8))]),
        Layout::new(Sopk, 1, (0b1011, 4), bits(27, 23), &[(Imm, bits(15, 0)), (SopkReg, bits(22, 16))]),
        Layout::new(Sopp, 1, (0b1_0111_1111, 9), bits(22, 16), &[(Imm, bits(15, 0))]),
        Layout::new(Smem, 2, (0b111101, 6), bits(25, 18), &[
            (Tuple(0, 2), bits(5, 0)), (Def(0), bits(12, 6)), (Dlc, bit(13)), (Glc, bit(14)),
            (SignedOffset, bits(52, 32)), (Sgpr(1), bits(63, 57)),
        ]),
        Layout::new(Vop1, 1, (0b011_1111, 7), bits(16, 9), &[(Src(0), bits(8, 0)), (Def(0), bits(24, 17))]),
        Layout::new(Vop2, 1, (0, 1), bits(30, 25), &[
            (Src(0), bits(8, 0)), (Vsrc1, bits(16, 9)), (Def(0), bits(24, 17)),
        ]),
        Layout::new(Vopc, 1, (0b011_1110, 7), bits(24, 17), &[(Src(0), bits(8, 0)), (Vsrc1, bits(16, 9))]),
        Layout::new(Vop3, 2, (0b110101, 6), bits(25, 16), fields![vop3:
            (Abs, bits(10, 8)), (Opsel, bits(14, 11)), (Omod, bits(60, 59))
        ]),
        Layout::new(Vop3p, 2, (0xcc, 8), bits(22, 16), fields![vop3:
            (Abs, bits(10, 8)), (Opsel, bits(13, 11)), (OpselHi(2), bit(14)), (OpselHi(0), bit(59)),
            (OpselHi(1), bit(60))
        ]),
        Layout::new(Vinterp, 2, (0xcd, 8), bits(22, 16), fields![vop3: (Wait, bits(10, 8)), (Opsel, bits(14, 11))]),
        Layout::new(Ldsdir, 1, (0xce, 8), bits(21, 20), &[
            (Def(0), bits(7, 0)), (Channel, bits(9, 8)), (Attribute, bits(15, 10)), (Wait, bits(19, 16)),
        ]),
        Layout::new(Exp, 2, (0b111110, 6), bits(25, 14), &[
            (Target, bits(9, 4)), (Done, bit(11)), (RowEn, bit(13)),
            (Vgpr(0), bits(39, 32)), (Vgpr(1), bits(47, 40)), (Vgpr(2), bits(55, 48)), (Vgpr(3), bits(63, 56)),
            (Present(0), bit(0)), (Present(1), bit(1)), (Present(2), bit(2)), (Present(3), bit(3)),
        ]),
        Layout::new(Ds, 2, (0b110110, 6), bits(25, 18), &[
            (DsOffsets, bits(15, 0)),
            (Vgpr(0), bits(39, 32)), (Vgpr(1), bits(47, 40)), (Vgpr(2), bits(55, 48)), (Def(0), bits(63, 56)),
        ]),
        Layout::new(Mubuf, 2, (0b111000, 6), bits(25, 18), fields![buffer:]),
        Layout::new(Mtbuf, 2, (0b111010, 6), bits(18, 15), fields![buffer: (BufferFormat, bits(25, 19))]),
        Layout::segment(Global, 2, fields![flat:]),
        Layout::segment(Scratch, 1, fields![flat: (Present(0), bit(55))]),
        Layout::new(Mimg, 2, (0b111100, 6), bits(25, 18), &[
            (Dim, bits(4, 2)), (Unorm, bit(7)), (Dmask, bits(11, 8)), (Slc, bit(12)), (Dlc, bit(13)), (Glc, bit(14)),
            (Vgpr(2), bits(39, 32)), (Data(1), bits(47, 40)), (Tuple(0, 4), bits(52, 48)), (Sampler, bits(62, 58)),
            (R128, bit(15)), (Tfe, bit(53)),
        ]),
    ]
};

/// VOP3SD: the fields of a VOP3 instruction with a second definition.
pub(super) const VOP3SD: Fields = {
    use Slot::*;
    fields![vop3: (Def(1), bits(14, 8)), (Omod, bits(60, 59))]
};

/// Says that an image instruction has a third dword, holding four more addresses.
pub(super) const NSA: Field = bit(0);

/// VOPD, whose two halves are called X and Y.
pub(super) mod vopd {
    use super::{Field, Fields, Slot, bits};

    pub struct Half {
        pub code: Field,
        pub fields: Fields,
    }

    pub const TAG_FIELD: Field = bits(31, 26);
    pub const TAG: u32 = 0b110010;
    pub const X: Half = Half {
        code: bits(25, 22),
        fields: &[(Slot::Src(0), bits(8, 0)), (Slot::Vsrc1, bits(16, 9)), (Slot::Def(0), bits(63, 56))],
    };
    pub const Y: Half =
        Half { code: bits(21, 17), fields: &[(Slot::Src(0), bits(40, 32)), (Slot::Vsrc1, bits(48, 41))] };
    /// Y's destination without its lowest bit, which is the opposite of X's.
    pub const Y_DEF: Field = bits(55, 49);
}

/// The DPP16 dword. The sign modifiers are used by the short forms only.
pub(super) mod dpp {
    use super::{Field, bit, bits};

    pub const SRC0: Field = bits(7, 0);
    pub const CONTROL: Field = bits(16, 8);
    pub const FETCH_INACTIVE: Field = bit(18);
    pub const BOUND_CTRL: Field = bit(19);
    pub const NEG: [Field; 2] = [bit(20), bit(22)];
    pub const ABS: [Field; 2] = [bit(21), bit(23)];
    pub const BANK_MASK: Field = bits(27, 24);
    pub const ROW_MASK: Field = bits(31, 28);
}
