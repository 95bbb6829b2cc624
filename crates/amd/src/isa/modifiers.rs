//! Everything in an instruction that is neither its opcode nor an operand.

use std::fmt;

use super::Opcode;

/// The fields of every format side by side. Those a format lacks stay at their defaults.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Modifiers {
    /// Bit `i` negates source `i`, after `abs`; in packed arithmetic, its low half.
    pub neg: u8,
    /// Bit `i` takes the magnitude of source `i`.
    pub abs: u8,
    /// Bit `i` reads the high half of 16-bit source `i`, and [`Self::OPSEL_DEF`] writes the definition's. In packed
    /// arithmetic it chooses what feeds the low half. For `v_permlane*16`, bit 0 fetches from inactive lanes.
    pub opsel: u8,
    /// Packed arithmetic: bit `i` feeds the high half of source `i` to the high half, so the plain form has one bit
    /// set for each source. `v_fma_mix*`: bit `i` says that source `i` is a half float.
    pub opsel_hi: u8,
    /// Packed arithmetic: bit `i` negates what source `i` feeds to the high half.
    pub neg_hi: u8,
    /// Clamps a float result to [0, 1], or saturates an integer one.
    pub clamp: bool,
    pub omod: Omod,
    pub dpp: Option<Dpp>,
    /// The second opcode of a VOPD pair: see [`Instruction::pair`](super::Instruction::pair).
    pub dual: Option<Opcode>,

    /// The immediate of SOPK and SOPP, and of an opcode with [`IMMEDIATE_SOURCE`](super::Flags::IMMEDIATE_SOURCE).
    pub imm: u16,

    /// Bytes added to a memory address; elements for a two-address DS access; the pattern of `ds_swizzle_b32`.
    pub offset: i32,
    /// The second offset of a two-address DS access.
    pub offset1: u8,
    /// Coherent across the device; on a VMEM atomic, returns the old value.
    pub glc: bool,
    pub slc: bool,
    pub dlc: bool,
    /// The buffer address has a byte offset, after the index if it has both.
    pub offen: bool,
    /// The buffer address has an index.
    pub idxen: bool,
    /// MTBUF: the [`BufferFormat::code`](super::BufferFormat::code).
    pub format: u8,

    /// The channels an image instruction reads or writes.
    pub dmask: u8,
    pub dim: Dim,
    /// Image coordinates count texels.
    pub unorm: bool,
    /// The result has one more dword, which is written only if a texel is not resident.
    pub tfe: bool,
    /// An image's coordinates and level are halves, two to a register. A bias is the low half of its own.
    pub a16: bool,
    /// The channels of a texel are half floats, two to a register.
    pub d16: bool,

    pub target: ExportTarget,
    /// This is the last export of its kind.
    pub done: bool,
    /// The export's first two sources are pairs of half floats. Only RDNA2 must be told.
    pub compr: bool,
    /// M0 says which wave's worth of vertices or primitives the export is for.
    pub row_en: bool,

    pub attribute: u8,
    pub channel: u8,
    /// `wait_exp` of VINTERP (7 for no wait) or `wait_vdst` of LDSDIR (15 for no wait). Zero waits for everything.
    pub wait: u8,
}

impl Modifiers {
    pub const OPSEL_DEF: u8 = 1 << 3;
    /// The immediates with which `v_interp_mov_f32` reads an attribute's three coefficients: P0, P10 and P20.
    pub const COEFFICIENTS: [u16; 3] = [2, 0, 1];
    /// The immediates of `s_barrier_signal` and of `s_barrier_wait` for the workgroup's barrier. Each is -1.
    pub const SIGNAL_WORKGROUP: u16 = 0xc1;
    pub const AWAIT_WORKGROUP: u16 = 0xffff;

    /// Whether a VOP1, VOP2 or VOP3 instruction has none of those that it could have.
    #[inline]
    pub fn are_plain(&self) -> bool {
        self.neg | self.abs | self.opsel == 0 && !self.clamp && self.omod == Omod::None && self.dpp.is_none()
    }

    pub fn with_imm(imm: u16) -> Self {
        Self { imm, ..Self::default() }
    }
}

/// A scale applied to a float result before `clamp`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Omod {
    #[default]
    None,
    Mul2,
    Mul4,
    Div2,
}

impl Omod {
    /// In the hardware's order.
    pub const ALL: [Self; 4] = [Self::None, Self::Mul2, Self::Mul4, Self::Div2];

    /// As the assembler spells it.
    pub(crate) const fn name(self) -> &'static str {
        match self {
            Self::None => "",
            Self::Mul2 => "mul:2",
            Self::Mul4 => "mul:4",
            Self::Div2 => "div:2",
        }
    }
}

/// DPP16: the first source comes from another lane of the same row of 16.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Dpp {
    pub control: DppControl,
    /// The rows that are written.
    pub row_mask: u8,
    /// The groups of four lanes in each row that are written.
    pub bank_mask: u8,
    /// A lane without a valid source reads zero, instead of being left unwritten.
    pub bound_ctrl: bool,
    /// Inactive lanes are valid sources.
    pub fetch_inactive: bool,
}

impl Dpp {
    /// Writes every active lane, and reads zero where there is no source.
    pub const fn new(control: DppControl) -> Self {
        Self { control, row_mask: 0xf, bank_mask: 0xf, bound_ctrl: true, fetch_inactive: false }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum DppControl {
    /// Two bits for each lane of a quad, naming the lane it reads.
    QuadPerm(u8),
    RowShl(u8),
    RowShr(u8),
    RowRor(u8),
    RowMirror,
    RowHalfMirror,
    RowShare(u8),
    RowXmask(u8),
}

impl DppControl {
    pub const fn quad_perm(lanes: [u8; 4]) -> Self {
        Self::QuadPerm(lanes[0] | lanes[1] << 2 | lanes[2] << 4 | lanes[3] << 6)
    }

    pub(super) fn code(self) -> u16 {
        let (base, argument) = match self {
            Self::QuadPerm(lanes) => (0, lanes),
            Self::RowShl(distance) => (0x100, distance),
            Self::RowShr(distance) => (0x110, distance),
            Self::RowRor(distance) => (0x120, distance),
            Self::RowMirror => (0x140, 0),
            Self::RowHalfMirror => (0x141, 0),
            Self::RowShare(lane) => (0x150, lane),
            Self::RowXmask(mask) => (0x160, mask),
        };
        base + u16::from(argument)
    }

    pub(super) fn from_code(code: u16) -> Option<Self> {
        let argument = (code & 0xf) as u8;
        Some(match code {
            0..=0xff => Self::QuadPerm(code as u8),
            0x101..=0x10f => Self::RowShl(argument),
            0x111..=0x11f => Self::RowShr(argument),
            0x121..=0x12f => Self::RowRor(argument),
            0x140 => Self::RowMirror,
            0x141 => Self::RowHalfMirror,
            0x150..=0x15f => Self::RowShare(argument),
            0x160..=0x16f => Self::RowXmask(argument),
            _ => return None,
        })
    }
}

impl fmt::Display for Dpp {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.control {
            DppControl::QuadPerm(lanes) => {
                write!(f, "quad_perm:[{},{},{},{}]", lanes & 3, lanes >> 2 & 3, lanes >> 4 & 3, lanes >> 6)
            }
            DppControl::RowShl(distance) => write!(f, "row_shl:{distance}"),
            DppControl::RowShr(distance) => write!(f, "row_shr:{distance}"),
            DppControl::RowRor(distance) => write!(f, "row_ror:{distance}"),
            DppControl::RowMirror => f.write_str("row_mirror"),
            DppControl::RowHalfMirror => f.write_str("row_half_mirror"),
            DppControl::RowShare(lane) => write!(f, "row_share:{lane}"),
            DppControl::RowXmask(mask) => write!(f, "row_xmask:{mask}"),
        }?;
        if (self.row_mask, self.bank_mask) != (0xf, 0xf) {
            write!(f, " row_mask:{:#x} bank_mask:{:#x}", self.row_mask, self.bank_mask)?;
        }
        if self.bound_ctrl {
            f.write_str(" bound_ctrl:1")?;
        }
        if self.fetch_inactive {
            f.write_str(" fi:1")?;
        }
        Ok(())
    }
}

/// The shape of an image, which decides how many addresses an instruction takes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Dim {
    #[default]
    D1,
    D2,
    D3,
    /// Addressed by two coordinates in [1, 2] and `face + 8 * layer`.
    Cube,
    D1Array,
    D2Array,
    D2Msaa,
    D2MsaaArray,
}

impl Dim {
    /// In the hardware's order.
    pub const ALL: [Self; 8] =
        [Self::D1, Self::D2, Self::D3, Self::Cube, Self::D1Array, Self::D2Array, Self::D2Msaa, Self::D2MsaaArray];

    /// The number of coordinates, counting the layer, face and sample.
    pub const fn coordinates(self) -> usize {
        match self {
            Self::D1 => 1,
            Self::D2 | Self::D1Array => 2,
            Self::D3 | Self::Cube | Self::D2Array | Self::D2Msaa => 3,
            Self::D2MsaaArray => 4,
        }
    }

    /// The number of coordinates that have derivatives.
    pub const fn axes(self) -> usize {
        match self {
            Self::D1 | Self::D1Array => 1,
            Self::D3 => 3,
            _ => 2,
        }
    }

    pub(crate) const fn name(self) -> &'static str {
        match self {
            Self::D1 => "1D",
            Self::D2 => "2D",
            Self::D3 => "3D",
            Self::Cube => "CUBE",
            Self::D1Array => "1D_ARRAY",
            Self::D2Array => "2D_ARRAY",
            Self::D2Msaa => "2D_MSAA",
            Self::D2MsaaArray => "2D_MSAA_ARRAY",
        }
    }
}

/// Where an export goes. Only RDNA2 has null and parameter targets, and it has none for dual-source blending.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct ExportTarget(pub u8);

impl ExportTarget {
    pub const MRTZ: Self = Self(8);
    pub const NULL: Self = Self(9);
    pub const PRIMITIVE: Self = Self(20);
    pub const PARAMETERS: usize = 32;

    pub const fn mrt(index: u8) -> Self {
        Self(index)
    }

    pub const fn position(index: u8) -> Self {
        Self(12 + index)
    }

    pub const fn dual_source(index: u8) -> Self {
        Self(21 + index)
    }

    pub const fn parameter(index: u8) -> Self {
        Self(32 + index)
    }

    pub const fn is_parameter(self) -> bool {
        self.0 >= Self::parameter(0).0
    }

    pub(super) const fn is_of_fragment(self) -> bool {
        self.0 <= Self::NULL.0
    }

    pub const fn is_position(self) -> bool {
        Self::position(0).0 <= self.0 && self.0 <= Self::position(4).0
    }
}

impl fmt::Display for ExportTarget {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 {
            index @ 0..8 => write!(f, "mrt{index}"),
            8 => f.write_str("mrtz"),
            9 => f.write_str("null"),
            code @ 12..=16 => write!(f, "pos{}", code - Self::position(0).0),
            20 => f.write_str("prim"),
            code @ 21..=22 => write!(f, "dual_src_blend{}", code - Self::dual_source(0).0),
            code @ 32..64 => write!(f, "param{}", code - Self::parameter(0).0),
            code => write!(f, "invalid_target_{code}"),
        }
    }
}

/// Immediates of `s_sendmsg`.
pub mod message {
    /// Releases the wave's VGPRs while its stores drain.
    pub const DEALLOC_VGPRS: u16 = 3;
    /// Asks for room to export the vertices and primitives counted in M0.
    pub const GS_ALLOC_REQ: u16 = 9;
    /// For `s_sendmsg_rtn_b64`: asks for the device's clock.
    pub const GET_REALTIME: u16 = 0x83;
}

/// The flags of `ds_ordered_count`, which take the place of its offset. Without others, it adds a dword to counter 0.
pub mod ordered_count {
    /// Passes the turn on to the next group.
    pub const RELEASE: u16 = 1 << 8;
    /// The wave will use no other counter.
    pub const DONE: u16 = 1 << 9;
    /// RDNA2 keeps an order for each kind of stage. A primitive shader is of this one.
    pub const GEOMETRY: u16 = 3 << 10;
}

/// Immediates of `s_getreg_b32` and `s_setreg_b32`: a register's number, and how many of its bits to take.
pub mod hardware_register {
    const fn low_bits(number: u16, width: u16) -> u16 {
        (width - 1) << 11 | number
    }

    /// The SIMD's count of cycles. It has 20 bits until RDNA4, which has 64 in two registers.
    pub const SHADER_CYCLES: u16 = low_bits(29, 20);
    pub const SHADER_CYCLES_LO: u16 = low_bits(29, 32);
    /// The address of the wave's scratch memory, on RDNA2.
    pub const FLAT_SCRATCH_LO: u16 = low_bits(20, 32);
    pub const FLAT_SCRATCH_HI: u16 = low_bits(21, 32);

    /// As the assembler spells it.
    pub(crate) fn name(imm: u16) -> Option<&'static str> {
        Some(match imm {
            SHADER_CYCLES => "hwreg(HW_REG_SHADER_CYCLES, 0, 20)",
            SHADER_CYCLES_LO => "hwreg(HW_REG_SHADER_CYCLES_LO)",
            FLAT_SCRATCH_LO => "hwreg(HW_REG_FLAT_SCR_LO)",
            FLAT_SCRATCH_HI => "hwreg(HW_REG_FLAT_SCR_HI)",
            _ => return None,
        })
    }
}
