//! A machine instruction over physical registers.

use arrayvec::ArrayVec;
use ir::short_copy;
use smallvec::SmallVec;

use super::layout::Addresses;
use super::{Dim, Flags, Format, Modifiers, Opcode, Reg, RegRange, Type, WaveSize};

/// A constant. It is packed, since its alignment would otherwise set the size of every operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(C, packed(2))]
pub struct Bits(pub u64);

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Src {
    Reg(Reg),
    /// The bits the operation sees, zero-extended from the operand's width.
    Const(Bits),
    /// An optional operand that is left out.
    #[default]
    Off,
}

impl Src {
    pub const fn reg(self) -> Option<Reg> {
        match self {
            Self::Reg(reg) => Some(reg),
            _ => None,
        }
    }

    pub const fn is_vgpr(self) -> bool {
        matches!(self, Self::Reg(reg) if reg.is_vgpr())
    }
}

impl From<Reg> for Src {
    fn from(reg: Reg) -> Self {
        Self::Reg(reg)
    }
}

/// One instruction. Operands come in this order, `?` marking those that may be [`Src::Off`]:
///
/// | Format | Definitions | Sources |
/// | --- | --- | --- |
/// | SALU | result | as in assembly; the SOPK and SOPP immediate is a modifier |
/// | SMEM | data | address or descriptor, offset SGPR? |
/// | VALU | result, carry out | as in assembly, the lane mask or carry in last |
/// | VOPD | X's, Y's | X's, then Y's |
/// | VINTRP | result | barycentric coordinate, and the sum so far |
/// | LDSDIR | data | |
/// | EXP | | x?, y?, z?, w? |
/// | DS | data | address, data, second data |
/// | MUBUF, MTBUF | data | descriptor, index and offset VGPRs?, scalar offset, data |
/// | GLOBAL | data | VGPR address (an offset if there is a base), SGPR base?, data |
/// | SCRATCH | data | VGPR offset?, SGPR offset?, data |
/// | MIMG | data | descriptor, sampler or data?, then one source for each address |
///
/// - VCC is an operand even where the encoding implies it, `v_div_fmas_*` included. SCC, M0 and exec are implied
///   by the opcode's [`Flags`], so `v_cmpx_*` has no definition.
/// - A [`Flags::TIED`] opcode repeats its definition as its last source. `v_swap_b32` is `(a, b) = (b, a)`.
/// - A VMEM atomic has a definition exactly when it has `glc`. For buffers and images that is the data's register.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Instruction {
    pub opcode: Opcode,
    pub defs: ArrayVec<Reg, 2>,
    pub srcs: SmallVec<[Src; 6]>,
    pub modifiers: Modifiers,
}

impl Instruction {
    pub fn new(opcode: Opcode, defs: &[Reg], srcs: &[Src]) -> Self {
        let defs = defs.iter().copied().collect();
        let srcs = short_copy(srcs);
        Self { opcode, defs, srcs, modifiers: Modifiers::default() }
    }

    /// An instruction whose only operand is its immediate.
    pub fn immediate(opcode: Opcode, imm: u16) -> Self {
        Self::new(opcode, &[], &[]).with(Modifiers::with_imm(imm))
    }

    pub fn with(self, modifiers: Modifiers) -> Self {
        Self { modifiers, ..self }
    }

    pub fn def_type(&self, index: usize) -> Type {
        // Each half of a pair has one definition, of one dword.
        let index = if self.modifiers.dual.is_some() { 0 } else { index };
        self.opcode.info().defs[index]
    }

    #[inline]
    pub fn src_type(&self, index: usize) -> Type {
        let listed = self.opcode.info().srcs;
        match (listed.get(index), self.modifiers.dual) {
            (Some(_), _) if self.opcode.has(Flags::MIXED) && self.modifiers.opsel_hi >> index & 1 != 0 => Type::F16,
            (Some(&ty), _) => ty,
            (None, Some(second)) => second.info().srcs[index - listed.len()],
            (None, None) => Type::B32,
        }
    }

    #[inline]
    pub fn def_dwords(&self, index: usize, wave: WaveSize) -> u16 {
        match self.def_type(index) {
            Type::Varies => self.texel_dwords(),
            ty => ty.dwords(wave),
        }
    }

    /// Of an image instruction's result.
    fn texel_dwords(&self) -> u16 {
        let channels = self.modifiers.dmask.count_ones() as u16;
        if self.opcode == Opcode::image_atomic_cmpswap {
            return channels / 2;
        }
        let channels = if self.opcode.has(Flags::GATHER) { 4 } else { channels };
        let texel = if self.modifiers.d16 { channels.div_ceil(2) } else { channels };
        texel + u16::from(self.modifiers.tfe)
    }

    /// The width of a source that is a register.
    #[inline]
    pub fn src_dwords(&self, index: usize, wave: WaveSize) -> u16 {
        match self.opcode.info().srcs.get(index) {
            Some(Type::Varies) | None => self.unlisted_src_dwords(index, wave),
            Some(ty) => ty.dwords(wave),
        }
    }

    /// Where the opcode's row does not tell.
    #[inline(never)]
    fn unlisted_src_dwords(&self, index: usize, wave: WaveSize) -> u16 {
        match (self.src_type(index), self.opcode.format()) {
            (Type::Varies, Format::Mimg) => self.modifiers.dmask.count_ones() as u16,
            // A whole address, or an offset from the SGPR base.
            (Type::Varies, Format::Global) if self.srcs[1] == Src::Off => 2,
            (Type::Varies, Format::Global) => 1,
            // A buffer's index and offset.
            (Type::Varies, _) => u16::from(self.modifiers.idxen) + u16::from(self.modifiers.offen),
            (ty, _) => ty.dwords(wave),
        }
    }

    /// The registers that the definitions name.
    pub fn def_ranges(&self, wave: WaveSize) -> impl Iterator<Item = RegRange> + Clone {
        self.defs.iter().enumerate().map(move |(index, def)| def.range(self.def_dwords(index, wave)))
    }

    /// The registers that the sources name.
    pub fn src_ranges(&self, wave: WaveSize) -> impl Iterator<Item = RegRange> + Clone {
        self.srcs
            .iter()
            .enumerate()
            .filter_map(move |(index, src)| Some(src.reg()?.range(self.src_dwords(index, wave))))
    }

    /// Whether it reads M0 without naming it.
    pub fn reads_m0(&self) -> bool {
        self.opcode.has(Flags::READS_M0) || self.modifiers.row_en
    }

    /// The source that `*_fmaak_*` and `*_fmamk_*` always hold as a literal.
    pub(super) fn fixed_literal(&self) -> Option<usize> {
        match self.opcode {
            Opcode::v_fmamk_f32 | Opcode::v_fmamk_f16 | Opcode::s_fmamk_f32 => Some(1),
            Opcode::v_fmaak_f32 | Opcode::v_fmaak_f16 | Opcode::s_fmaak_f32 => Some(2),
            _ => None,
        }
    }

    /// The source that the second field of SOP2, VOP2, VOPC and VOPD holds.
    pub(super) fn vsrc1_index(&self) -> usize {
        if self.fixed_literal() == Some(1) { 2 } else { 1 }
    }

    /// The number of leading sources that appear in the text and the encoding.
    pub(super) fn written_srcs(&self) -> usize {
        let implied =
            self.opcode.has(Flags::TIED) || matches!(self.opcode, Opcode::v_div_fmas_f32 | Opcode::v_div_fmas_f64);
        if implied { self.srcs.len() - 1 } else { self.srcs.len() }
    }

    /// Whether RDNA4 spells its coherence as the device's scope.
    pub(super) fn has_device_scope(&self) -> bool {
        self.opcode == Opcode::global_inv || (self.modifiers.glc && self.opcode.info().atomic.is_none())
    }

    /// Whether it is a fragment shader's last export.
    pub(super) fn ends_fragment(&self) -> bool {
        self.modifiers.done && self.modifiers.target.is_of_fragment()
    }

    /// An image instruction's addresses, as the assembler and the encoding group them. A group must be in consecutive
    /// registers.
    pub(super) fn address_groups(&self, layout: Addresses) -> impl Iterator<Item = &[Src]> {
        let mut rest = &self.srcs[2..];
        let is_one_group = layout.nsa.is_some() && are_consecutive(rest);
        let lengths =
            if is_one_group { GroupLengths::from_iter([rest.len()]) } else { self.scattered_addresses(layout) };
        lengths.into_iter().filter_map(move |length| rest.split_off(..length))
    }

    /// How many addresses each field of an image instruction stands for, where they are not all one group.
    pub(super) fn scattered_addresses(&self, layout: Addresses) -> GroupLengths {
        let count = self.address_dwords();
        if self.opcode.has(Flags::RAY) && layout.fields < count {
            // The node, the ray's length, and its three vectors.
            return GroupLengths::from_iter([2, 1, 3, 3, 3]);
        }
        let singles = count.min(layout.fields) - 1;
        std::iter::repeat_n(1, singles).chain([count - singles]).collect()
    }

    /// The registers that an image instruction's addresses take.
    pub(super) fn address_dwords(&self) -> usize {
        let Self { opcode, modifiers, .. } = self;
        let addresses = opcode.image_addresses(modifiers.dim);
        if !modifiers.a16 || *opcode == Opcode::image_get_resinfo {
            return addresses;
        }
        let levels = [Flags::LOD, Flags::MIN_LOD].into_iter().filter(|&flag| opcode.has(flag)).count();
        let halves = modifiers.dim.coordinates() + levels;
        addresses - halves / 2
    }
}

pub(super) type GroupLengths = ArrayVec<usize, 13>;

pub(super) fn are_consecutive(srcs: &[Src]) -> bool {
    srcs.windows(2).all(|pair| pair[0].reg().map(|reg| reg.offset(1)) == pair[1].reg())
}

impl Opcode {
    /// The number of addresses that an image instruction takes.
    pub fn image_addresses(self, dim: Dim) -> usize {
        if self == Self::image_get_resinfo {
            return 1;
        }
        if self.has(Flags::RAY) {
            return 12;
        }
        let one_address_each = Flags::OFFSETS | Flags::BIAS | Flags::COMPARE | Flags::LOD | Flags::MIN_LOD;
        let extras = (self.info().flags & one_address_each).bits().count_ones() as usize;
        let gradients = if self.has(Flags::GRADIENTS) { 2 * dim.axes() } else { 0 };
        extras + gradients + dim.coordinates()
    }
}
