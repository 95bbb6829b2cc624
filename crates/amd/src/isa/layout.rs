//! Where each part of an instruction sits in its encoding. Bits count from the start of the first dword.

use super::Format;

/// The source code which says that a DPP16 dword follows the instruction.
pub(super) const DPP16: u16 = 250;

/// In a short VALU form, this bit of a 16-bit operand's VGPR number selects the register's high half.
pub(super) const HIGH_HALF: u16 = 0x80;

/// The fixed part of an instruction.
pub(super) type Words = [u32; 3];

/// No field crosses from one dword to the next.
#[derive(Clone, Copy)]
pub(super) struct Field {
    dword: u8,
    low: u8,
    pub width: u8,
}

/// Bits `high` down to `low`, as the manual writes them.
pub(super) const fn bits(high: u8, low: u8) -> Field {
    assert!(high / 32 == low / 32);
    Field { dword: low / 32, low: low % 32, width: high - low + 1 }
}

pub(super) const fn bit(position: u8) -> Field {
    bits(position, position)
}

impl Field {
    pub const fn max(self) -> u32 {
        u32::MAX >> (32 - self.width)
    }

    pub const fn get(self, words: &[u32]) -> u32 {
        words[self.dword as usize] >> self.low & self.max()
    }

    /// The field must be zero so far.
    pub const fn put(self, words: &mut [u32], value: u32) {
        words[self.dword as usize] |= value << self.low;
    }
}

/// What a field holds. Numbers index the instruction's operands; a field for an operand it lacks is zero.
#[derive(Clone, Copy, PartialEq)]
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
    /// The second field of SOP2.
    Ssrc1,
    /// RDNA2's scalar offset into scratch memory, which also says whether there is a vector one.
    ScratchBase,
    /// The first register of one of an image instruction's groups of addresses.
    Address(usize),
    /// The register of SOPK, which is its definition or its source.
    SopkReg,
    /// The data of a buffer or image access: the definition, the given source, or both.
    Data(usize),
    /// The sampler of an image instruction that has one, with its number divided by this.
    Sampler(u16),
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
    Gds,
    Glc,
    Slc,
    Dlc,
    /// RDNA4 splits `glc` in two: how widely an access is coherent, and whether an atomic returns the old value.
    Scope,
    Returns,
    Offen,
    Idxen,
    BufferFormat,
    Dmask,
    Dim,
    Unorm,
    Tfe,
    A16,
    D16,
    /// Whether an image instruction tests a ray. Its descriptor then has four dwords rather than eight.
    IsRay,
    Target,
    Done,
    /// Whether exec tells which pixels survive, as it does in a fragment shader's last export.
    ValidMask,
    Compr,
    RowEn,
    Attribute,
    Channel,
    Wait,
    /// A field of which only one value is modelled.
    Constant(u32),
}

pub(super) type Fields = &'static [(Slot, Field)];

/// In [`Slot::Scope`].
pub(super) const DEVICE_SCOPE: u32 = 2;

/// In [`Slot::ScratchBase`]: there is neither a scalar nor a vector offset.
pub(super) const NO_SCRATCH_OFFSETS: u16 = 0x7f;

#[derive(Clone, Copy)]
pub(super) struct Layout {
    pub format: Format,
    pub dwords: usize,
    /// The bits of the first dword that identify the format, and which bits those are.
    pub tag: u32,
    pub tag_mask: u32,
    pub code: Field,
    pub fields: Fields,
    pub addresses: Addresses,
}

/// Where an image instruction's addresses go.
#[derive(Clone, Copy)]
pub(super) struct Addresses {
    /// How many can be anywhere.
    pub fields: usize,
    /// Counts the further dwords that hold those after the first, a byte each. Consecutive addresses need none.
    /// Without this, each has a [`Slot::Address`].
    pub nsa: Option<Field>,
}

impl Layout {
    /// `tag` is the top `tag_width` bits of the first dword.
    pub const fn new(format: Format, dwords: usize, (tag, tag_width): (u32, u8), code: Field, fields: Fields) -> Self {
        let shift = 32 - tag_width;
        let addresses = Addresses { fields: 0, nsa: None };
        Self { format, dwords, tag: tag << shift, tag_mask: u32::MAX << shift, code, fields, addresses }
    }

    /// GLOBAL and SCRATCH can be segments of one encoding.
    pub const fn in_segment(self, place: Field, segment: u32) -> Self {
        Self { tag: self.tag | segment << place.low, tag_mask: self.tag_mask | place.max() << place.low, ..self }
    }

    pub const fn with_addresses(self, fields: usize, nsa: Option<Field>) -> Self {
        Self { addresses: Addresses { fields, nsa }, ..self }
    }

    /// VOP1, VOP2 and VOPC, where VCC is implied.
    pub const fn is_short_valu(&self) -> bool {
        matches!(self.format, Format::Vop1 | Format::Vop2 | Format::Vopc)
    }

    pub fn has(&self, wanted: Slot) -> bool {
        self.fields.iter().any(|&(slot, _)| slot == wanted)
    }
}

/// By [`Format`].
pub(super) type Layouts = [Option<Layout>; Format::COUNT];

/// A generation's own layouts, with those that all have.
pub(super) const fn with_common(own: &[Layout]) -> Layouts {
    let mut layouts = [None; Format::COUNT];
    let mut index = 0;
    while index < COMMON.len() + own.len() {
        let layout = if index < COMMON.len() { COMMON[index] } else { own[index - COMMON.len()] };
        layouts[layout.format as usize] = Some(layout);
        index += 1;
    }
    layouts
}

/// Where the counts are in the immediate of `s_waitcnt`.
#[derive(Clone, Copy)]
pub(super) struct WaitcntFields {
    /// The low four bits, and the high two.
    pub vm: [Field; 2],
    pub lgkm: Field,
    pub exp: Field,
}

impl WaitcntFields {
    /// As [`Waitcnt::pack`](super::Waitcnt::pack) has them.
    pub const PACKED: Self = Self { vm: [bits(13, 10), bits(15, 14)], lgkm: bits(9, 4), exp: bits(2, 0) };

    /// Moves the counts of an immediate from these fields to others.
    pub fn convert(self, imm: u16, to: Self) -> u16 {
        let mut converted = [0];
        for (ours, theirs) in [(self.vm[0], to.vm[0]), (self.vm[1], to.vm[1]), (self.lgkm, to.lgkm), (self.exp, to.exp)]
        {
            theirs.put(&mut converted, ours.get(&[imm.into()]));
        }
        converted[0] as u16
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

pub(super) const VOP1: [(Slot, Field); 2] = [(Slot::Src(0), bits(8, 0)), (Slot::Def(0), bits(24, 17))];
pub(super) const VOP2: [(Slot, Field); 3] = [VOP1[0], (Slot::Vsrc1, bits(16, 9)), VOP1[1]];
pub(super) const VOP3_DEF: (Slot, Field) = (Slot::Def(0), bits(7, 0));
pub(super) const VOP3_SRCS: [(Slot, Field); 3] =
    [(Slot::Src(0), bits(40, 32)), (Slot::Src(1), bits(49, 41)), (Slot::Src(2), bits(58, 50))];

/// The fields of the formats that are built on VOP3.
macro_rules! vop3_fields {
    ($($rest:expr),*) => {
        &[VOP3_DEF, (Clamp, bit(15)), VOP3_SRCS[0], VOP3_SRCS[1], VOP3_SRCS[2], (Neg, bits(63, 61)), $($rest),*]
    };
}

macro_rules! export_layout {
    ($($rest:expr),*) => {
        Layout::new(Exp, 2, (0b111110, 6), bits(25, 14), &[
            (Target, bits(9, 4)), (Done, bit(11)), $($rest,)*
            (Vgpr(0), bits(39, 32)), (Vgpr(1), bits(47, 40)), (Vgpr(2), bits(55, 48)), (Vgpr(3), bits(63, 56)),
            (Present(0), bit(0)), (Present(1), bit(1)), (Present(2), bit(2)), (Present(3), bit(3)),
        ])
    };
}

pub(super) use {export_layout, vop3_fields};

/// The ALUs and LDS.
#[rustfmt::skip]
const COMMON: &[Layout] = {
    use {Format::*, Slot::*};
    &[
        Layout::new(Sop1, 1, (0b1_0111_1101, 9), bits(15, 8), &[(Src(0), bits(7, 0)), (Def(0), bits(22, 16))]),
        Layout::new(Sop2, 1, (0b10, 2), bits(29, 23), &[
            (Src(0), bits(7, 0)), (Ssrc1, bits(15, 8)), (Def(0), bits(22, 16)),
        ]),
        Layout::new(Sopc, 1, (0b1_0111_1110, 9), bits(22, 16), &[(Src(0), bits(7, 0)), (Src(1), bits(15, 8))]),
        Layout::new(Sopk, 1, (0b1011, 4), bits(27, 23), &[(Imm, bits(15, 0)), (SopkReg, bits(22, 16))]),
        Layout::new(Sopp, 1, (0b1_0111_1111, 9), bits(22, 16), &[(Imm, bits(15, 0))]),
        Layout::new(Vop1, 1, (0b011_1111, 7), bits(16, 9), &VOP1),
        Layout::new(Vop2, 1, (0, 1), bits(30, 25), &VOP2),
        Layout::new(Vopc, 1, (0b011_1110, 7), bits(24, 17), &[(Src(0), bits(8, 0)), (Vsrc1, bits(16, 9))]),
        Layout::new(Vop3, 2, (0b110101, 6), bits(25, 16), vop3_fields![
            (Abs, bits(10, 8)), (Opsel, bits(14, 11)), (Omod, bits(60, 59))
        ]),
        Layout::new(Vop3p, 2, (0xcc, 8), bits(22, 16), vop3_fields![
            (Abs, bits(10, 8)), (Opsel, bits(13, 11)), (OpselHi(2), bit(14)), (OpselHi(0), bit(59)), (OpselHi(1), bit(60))
        ]),
        Layout::new(Ds, 2, (0b110110, 6), bits(25, 18), &[
            (DsOffsets, bits(15, 0)), (Vgpr(0), bits(39, 32)), (Vgpr(1), bits(47, 40)), (Vgpr(2), bits(55, 48)),
            (Def(0), bits(63, 56)), (Gds, bit(17)),
        ]),
    ]
};

/// VOP3SD: the fields of a VOP3 instruction with a second definition.
pub(super) const VOP3SD: Fields = {
    use Slot::*;
    vop3_fields![(Def(1), bits(14, 8)), (Omod, bits(60, 59))]
};

/// VOPD, whose two halves are called X and Y.
pub(super) mod vopd {
    use super::{Field, Slot, bits};

    pub const TAG_FIELD: Field = bits(31, 26);
    pub const TAG: u32 = 0b110010;
    pub const X_CODE: Field = bits(25, 22);
    pub const X_FIELDS: [(Slot, Field); 3] =
        [(Slot::Src(0), bits(8, 0)), (Slot::Vsrc1, bits(16, 9)), (Slot::Def(0), bits(63, 56))];
    pub const Y_CODE: Field = bits(21, 17);
    pub const Y_FIELDS: [(Slot, Field); 2] = [(Slot::Src(0), bits(40, 32)), (Slot::Vsrc1, bits(48, 41))];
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
