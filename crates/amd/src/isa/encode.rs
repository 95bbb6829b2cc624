//! Instructions to dwords.

use std::fmt;

use super::constant::{LITERAL, inline_code, literal_dword, literal_value};
use super::instruction::are_consecutive;
use super::layout::{
    DEVICE_SCOPE, DPP16, Field, Fields, HIGH_HALF, Layout, NO_SCRATCH_OFFSETS, Slot, VOP1, VOP2, VOP3_DEF, VOP3_SRCS,
    VOP3SD, WaitcntFields, Words, dpp, vop3_base, vopd,
};
use super::{Bits, Dpp, Flags, Format, Instruction, Isa, Modifiers, Omod, Opcode, Reg, Src, Type};

/// An instruction that no encoding can hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct EncodeError {
    pub opcode: Opcode,
    pub reason: &'static str,
}

impl fmt::Display for EncodeError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "cannot encode {}: {}", self.opcode, self.reason)
    }
}

impl std::error::Error for EncodeError {}

type Encoded<T> = Result<T, &'static str>;

impl Isa {
    /// Appends the shortest encoding of an instruction, which is the same in both wave sizes. Operands that a field
    /// cannot hold are errors; limits that span fields, such as the constant bus, are the caller's to keep.
    pub fn encode(&self, instruction: &Instruction, out: &mut Vec<u32>) -> Result<(), EncodeError> {
        let result = match &instruction.halves() {
            Some(halves) => encode_pair(self, halves, out),
            None => encode_single(self, instruction, out),
        };
        result.map_err(|reason| EncodeError { opcode: instruction.opcode, reason })
    }

    /// A SOPP instruction, which every immediate fits.
    pub fn encode_control(&self, opcode: Opcode, imm: u16) -> u32 {
        let layout = self.layout(Format::Sopp);
        let number = self.numbers[opcode as usize].expect("the generation has the opcode");
        let mut words = [layout.tag | u32::from(self.immediate(opcode, imm))];
        layout.code.put(&mut words, number.into());
        words[0]
    }

    /// The number of dwords that [`Self::encode`] appends.
    pub fn size_in_dwords(&self, instruction: &Instruction) -> usize {
        if let Some([x, y]) = instruction.halves() {
            return 2 + usize::from(literal(&x).or(literal(&y)).is_some());
        }
        let layout = self.layout(self.chosen_format(instruction));
        let extra_dwords = match layout.addresses.nsa {
            Some(_) => nsa_dwords(instruction, layout),
            None => usize::from(instruction.modifiers.dpp.is_some() || literal(instruction).is_some()),
        };
        layout.dwords + extra_dwords
    }

    pub(super) fn shortest_format(&self, opcode: Opcode) -> Format {
        self.shortest_form(opcode).map_or(opcode.format(), |(format, _)| format)
    }

    pub(super) fn chosen_format(&self, instruction: &Instruction) -> Format {
        match self.shortest_format(instruction.opcode) {
            Format::Vop1 | Format::Vop2 | Format::Vopc if !short_form_fits(instruction, self.has_half_registers) => {
                Format::Vop3
            }
            format => format,
        }
    }

    fn immediate(&self, opcode: Opcode, imm: u16) -> u16 {
        if opcode == Opcode::s_waitcnt { WaitcntFields::PACKED.convert(imm, self.waitcnt) } else { imm }
    }
}

/// The first address has its field in the instruction proper, and each further dword has four more.
fn nsa_dwords(instruction: &Instruction, layout: &Layout) -> usize {
    (instruction.address_groups(layout.addresses).count() - 1).div_ceil(4)
}

/// Whether a VOP1, VOP2 or VOPC instruction can do without VOP3.
pub(super) fn short_form_fits(instruction: &Instruction, has_half_registers: bool) -> bool {
    let Instruction { opcode, defs, srcs, modifiers } = instruction;
    let has_signs = modifiers.neg | modifiers.abs != 0;
    if modifiers.clamp || modifiers.omod != Omod::None || (has_signs && modifiers.dpp.is_none()) {
        return false;
    }
    if !srcs.get(instruction.vsrc1_index()).is_none_or(|src| src.is_vgpr()) {
        return false;
    }
    let info = opcode.info();
    if !info.has_restricted_operand && modifiers.opsel == 0 {
        return true;
    }
    let fits = |operand: Src, ty: Type, opsel: u8| match operand {
        _ if ty == Type::Mask => operand == Src::Reg(Reg::VCC),
        Src::Reg(reg) if reg.is_vgpr() && has_half_registers => !ty.is_16_bit() || reg.index() < HIGH_HALF,
        _ => modifiers.opsel & opsel == 0,
    };
    defs.iter().zip(info.defs).all(|(&def, &ty)| fits(def.into(), ty, Modifiers::OPSEL_DEF))
        && srcs.iter().zip(info.srcs).enumerate().all(|(index, (&src, &ty))| fits(src, ty, 1 << index))
}

/// The dword that follows an instruction with a constant that is not inline.
pub(super) fn literal(instruction: &Instruction) -> Option<u32> {
    instruction.srcs.iter().enumerate().find_map(|(index, src)| {
        let Src::Const(Bits(bits)) = *src else { return None };
        let ty = instruction.src_type(index);
        let needs_literal = inline_code(bits, ty).is_none() || instruction.fixed_literal() == Some(index);
        needs_literal.then(|| literal_dword(bits, ty))
    })
}

fn encode_single(isa: &Isa, instruction: &Instruction, out: &mut Vec<u32>) -> Encoded<()> {
    let Instruction { opcode, modifiers, .. } = instruction;
    let (shortest_format, mut number) = isa.shortest_form(*opcode).ok_or("this generation lacks it")?;
    let layout = isa.layout(isa.chosen_format(instruction));
    let encoder = Encoder::new(isa, instruction, layout)?;
    let mut fields = layout.fields;
    if layout.format == Format::Vop3 {
        require(!opcode.has(Flags::SHORT_ONLY), "its operands need VOP3, which it lacks")?;
        let selects_halves = modifiers.opsel != 0 && !opcode.has(Flags::PERMLANE);
        require(isa.has_half_registers || !(selects_halves || modifiers.dpp.is_some()), "VOP3 lacks this modifier")?;
        number += vop3_base(shortest_format).unwrap_or(0);
        if opcode.info().defs.len() == 2 {
            require(modifiers.abs == 0, "VOP3SD has no abs")?;
            fields = VOP3SD;
        }
    }
    let mut words = [layout.tag, 0, 0];
    layout.code.put(&mut words, number.into());
    match layout.format {
        Format::Vop1 => encoder.known_fields(VOP1, &mut words)?,
        Format::Vop2 => encoder.known_fields(VOP2, &mut words)?,
        // The other fields hold modifiers.
        Format::Vop3 if modifiers.are_plain() && opcode.info().defs.len() < 2 => {
            encoder.put(VOP3_DEF, &mut words)?;
            encoder.known_fields(VOP3_SRCS, &mut words)?;
        }
        _ => encoder.fields(fields, &mut words)?,
    }
    if let Some(nsa) = layout.addresses.nsa {
        nsa.put(&mut words, nsa_dwords(instruction, layout) as u32);
    }
    append(&words[..layout.dwords], encoder.literal, out);

    if let Some(dpp) = modifiers.dpp {
        require(encoder.literal.is_none(), "DPP leaves no room for a literal")?;
        out.push(encoder.dpp_dword(dpp)?);
    } else if layout.addresses.nsa.is_some() {
        encoder.append_scattered_addresses(out)?;
    }
    Ok(())
}

fn encode_pair(isa: &Isa, [x, y]: &[Instruction; 2], out: &mut Vec<u32>) -> Encoded<()> {
    require(x.issues_before(y), "its halves cannot issue together")?;
    let mut words = Words::default();
    vopd::TAG_FIELD.put(&mut words, vopd::TAG);
    vopd::Y_DEF.put(&mut words, u32::from(y.defs[0].index() / 2));
    for (half, code) in [(x, vopd::X_CODE), (y, vopd::Y_CODE)] {
        code.put(&mut words, half.opcode.info().dual_code.unwrap_or_default().into());
    }
    let x = Encoder::new(isa, x, isa.layout(Format::Vop2))?;
    let y = Encoder::new(isa, y, isa.layout(Format::Vop2))?;
    x.known_fields(vopd::X_FIELDS, &mut words)?;
    y.known_fields(vopd::Y_FIELDS, &mut words)?;
    append(&words[..2], x.literal.or(y.literal), out);
    Ok(())
}

fn append(words: &[u32], literal: Option<u32>, out: &mut Vec<u32>) {
    for &word in words {
        out.push(word);
    }
    if let Some(literal) = literal {
        out.push(literal);
    }
}

fn require(condition: bool, reason: &'static str) -> Encoded<()> {
    if condition { Ok(()) } else { Err(reason) }
}

struct Encoder<'a> {
    isa: &'a Isa,
    instruction: &'a Instruction,
    layout: &'a Layout,
    literal: Option<u32>,
}

impl<'a> Encoder<'a> {
    /// Checks the rules that involve more than one field.
    fn new(isa: &'a Isa, instruction: &'a Instruction, layout: &'a Layout) -> Encoded<Self> {
        let Instruction { opcode, defs, srcs, modifiers } = instruction;
        let info = opcode.info();
        let addresses = if info.format == Format::Mimg { instruction.address_dwords() } else { 0 };
        require(!modifiers.a16 || layout.has(Slot::A16), "it takes no 16-bit addresses")?;
        let returns_nothing = info.atomic.is_some() && info.format.is_vmem() && !modifiers.glc;
        require(defs.len() == if returns_nothing { 0 } else { info.defs.len() }, "wrong number of definitions")?;
        require(srcs.len() == info.srcs.len() + addresses, "wrong number of sources")?;
        if let Some(&implied) = srcs.get(instruction.written_srcs()) {
            let expected = if opcode.has(Flags::TIED) { defs[0] } else { Reg::VCC };
            require(implied == expected.into(), "its last source is not the register that the encoding implies")?;
        }
        let encoder = Self { isa, instruction, layout, literal: literal(instruction) };
        require(encoder.literal.is_none() || info.format.is_salu() || info.format.is_valu(), "it takes no literal")?;
        require(encoder.has_spelling(), "the assembler has no spelling for it")?;
        if let Some(index) = instruction.fixed_literal() {
            require(matches!(srcs[index], Src::Const(bits) if encoder.holds_literal(bits.0, index)), "bad literal")?;
        }
        Ok(encoder)
    }

    /// The hardware has two forms that LLVM's syntax lacks. Refusing them keeps every listing assemblable.
    fn has_spelling(&self) -> bool {
        let Instruction { opcode, srcs, modifiers, .. } = self.instruction;
        match opcode {
            Opcode::v_cndmask_b16 => (0..2).all(|index| srcs[index].is_vgpr() || modifiers.opsel >> index & 1 == 0),
            _ => !opcode.has(Flags::MIXED) || self.literal.is_none_or(|dword| dword >> 16 == 0),
        }
    }

    fn fields(&self, fields: Fields, words: &mut Words) -> Encoded<()> {
        for &field in fields {
            self.put(field, words)?;
        }
        Ok(())
    }

    /// As [`Self::fields`], for the few layouts that most instructions have. Given constant fields, it compiles to
    /// straight code with no look at the table.
    #[inline(always)]
    fn known_fields<const N: usize>(&self, fields: [(Slot, Field); N], words: &mut Words) -> Encoded<()> {
        const { assert!(N == 2 || N == 3) };
        self.put(fields[0], words)?;
        self.put(fields[1], words)?;
        if N == 3 { self.put(fields[N - 1], words) } else { Ok(()) }
    }

    #[inline(always)]
    fn put(&self, (slot, bits): (Slot, Field), words: &mut Words) -> Encoded<()> {
        let value = self.field(slot, bits)?;
        require(value <= bits.max(), "an operand or modifier does not fit its field")?;
        bits.put(words, value);
        Ok(())
    }

    #[inline(always)]
    fn field(&self, slot: Slot, bits: Field) -> Encoded<u32> {
        let Instruction { opcode, defs, srcs, modifiers } = self.instruction;
        Ok(match slot {
            Slot::Def(index) => self.def(index)?,
            Slot::Src(0) | Slot::Vgpr(0) if opcode.has(Flags::IMMEDIATE_SOURCE) => modifiers.imm.into(),
            Slot::Sgpr(_) if *opcode == Opcode::global_inv => self.scalar(None),
            Slot::Src(index) | Slot::Vgpr(index) | Slot::Sgpr(index) | Slot::Tuple(index, _)
                if index >= self.instruction.written_srcs() =>
            {
                0
            }
            Slot::Src(0) if modifiers.dpp.is_some() => DPP16.into(),
            Slot::Src(index) => self.src(index)?,
            Slot::Vgpr(index) => self.vgpr(index)?,
            Slot::Sgpr(index) => self.scalar(srcs[index].reg()),
            Slot::ScratchBase => match (srcs[0].reg(), srcs[1].reg()) {
                (Some(_), Some(_)) => return Err("it takes a scalar or a vector offset, and not both"),
                (None, None) => NO_SCRATCH_OFFSETS.into(),
                (_, base) => self.scalar(base),
            },
            Slot::Address(index) => {
                self.instruction.address_groups(self.layout.addresses).nth(index).map_or(Ok(0), first_address)?
            }
            Slot::Ssrc1 => self.src(self.instruction.vsrc1_index())?,
            Slot::Tuple(index, alignment) => self.tuple(index, alignment)?,
            Slot::Vsrc1 if srcs.len() < 2 => 0,
            Slot::Vsrc1 => self.vgpr(self.instruction.vsrc1_index())?,
            Slot::SopkReg => self.scalar(defs.first().copied().or(srcs.first().and_then(|src| src.reg()))),
            Slot::Data(index) if opcode.has(Flags::LOAD) || index >= srcs.len() => self.def(0)?,
            Slot::Data(index) => {
                require(defs.iter().all(|&def| srcs[index] == def.into()), "an atomic returns into its data")?;
                self.vgpr(index)?
            }
            Slot::Sampler(unit) if opcode.has(Flags::SAMPLER) => self.tuple(1, unit)?,
            Slot::Sampler(_) => 0,
            Slot::Present(index) if modifiers.compr => (srcs[index / 2] != Src::Off).into(),
            Slot::Present(index) => (srcs[index] != Src::Off).into(),
            Slot::Neg => modifiers.neg.into(),
            Slot::Abs => (modifiers.abs | modifiers.neg_hi).into(),
            Slot::Opsel => modifiers.opsel.into(),
            Slot::OpselHi(index) => (index >= srcs.len() || modifiers.opsel_hi >> index & 1 != 0).into(),
            Slot::Clamp => modifiers.clamp.into(),
            Slot::Omod => modifiers.omod as u32,
            Slot::Imm => self.isa.immediate(*opcode, modifiers.imm).into(),
            Slot::DsOffsets if opcode.has(Flags::TWO_ADDRESSES) => {
                let offset0 = u8::try_from(modifiers.offset).or(Err("offset too large"))?;
                u16::from_le_bytes([offset0, modifiers.offset1]).into()
            }
            Slot::Offset | Slot::DsOffsets => modifiers.offset as u32,
            Slot::SignedOffset => {
                require(matches!(modifiers.offset >> (bits.width - 1), 0 | -1), "offset too large")?;
                modifiers.offset as u32 & bits.max()
            }
            Slot::Glc => modifiers.glc.into(),
            Slot::Slc => modifiers.slc.into(),
            Slot::Dlc => modifiers.dlc.into(),
            Slot::Scope if self.instruction.has_device_scope() => DEVICE_SCOPE,
            Slot::Scope => 0,
            Slot::Returns => (modifiers.glc && opcode.info().atomic.is_some()).into(),
            Slot::Offen => modifiers.offen.into(),
            Slot::Idxen => modifiers.idxen.into(),
            Slot::BufferFormat => modifiers.format.into(),
            Slot::Dmask => modifiers.dmask.into(),
            Slot::Dim => modifiers.dim as u32,
            Slot::Unorm => modifiers.unorm.into(),
            Slot::Tfe => modifiers.tfe.into(),
            Slot::A16 => modifiers.a16.into(),
            Slot::D16 => modifiers.d16.into(),
            Slot::Gds => opcode.has(Flags::GDS).into(),
            Slot::IsRay => opcode.has(Flags::RAY).into(),
            Slot::Compr => modifiers.compr.into(),
            Slot::RowEn => modifiers.row_en.into(),
            Slot::Target => modifiers.target.0.into(),
            Slot::Done => modifiers.done.into(),
            Slot::Attribute => modifiers.attribute.into(),
            Slot::Channel => modifiers.channel.into(),
            Slot::Wait => modifiers.wait.into(),
            Slot::ValidMask => self.instruction.ends_fragment().into(),
            Slot::Constant(value) => value,
        })
    }

    /// An SGPR, or null.
    fn scalar(&self, reg: Option<Reg>) -> u32 {
        self.isa.renumber(reg.unwrap_or(Reg::NULL)).0.into()
    }

    fn def(&self, index: usize) -> Encoded<u32> {
        let Some(&reg) = self.instruction.defs.get(index) else {
            // The VOP3 form of `v_cmpx_*` names exec.
            return Ok(if self.instruction.opcode.has(Flags::WRITES_EXEC) { Reg::EXEC.0.into() } else { 0 });
        };
        require(reg.is_vgpr() == self.instruction.opcode.defines_vgpr(index), "a definition is in the wrong file")?;
        Ok(u32::from(self.isa.renumber(reg).index()) | self.half_bit(Modifiers::OPSEL_DEF))
    }

    fn src(&self, index: usize) -> Encoded<u32> {
        match self.instruction.srcs[index] {
            Src::Reg(reg) => Ok(u32::from(self.isa.renumber(reg).0) | self.half_bit(1 << index)),
            Src::Const(Bits(bits)) => {
                let ty = self.instruction.src_type(index);
                require(ty != Type::Mask, "a lane mask must be a register")?;
                let code = inline_code(bits, ty).or_else(|| self.holds_literal(bits, index).then_some(LITERAL));
                code.map(u32::from).ok_or("a constant is neither inline nor the one literal")
            }
            Src::Off => Err("a required source is off"),
        }
    }

    fn holds_literal(&self, bits: u64, index: usize) -> bool {
        self.literal.is_some_and(|dword| literal_value(dword, self.instruction.src_type(index)) == bits)
    }

    fn vgpr(&self, index: usize) -> Encoded<u32> {
        match self.instruction.srcs[index] {
            Src::Reg(reg) if reg.is_vgpr() => Ok(u32::from(reg.index()) | self.half_bit(1 << index.min(2))),
            Src::Off => Ok(0),
            _ => Err("a source must be a VGPR"),
        }
    }

    fn tuple(&self, index: usize, alignment: u16) -> Encoded<u32> {
        let reg = self.instruction.srcs[index].reg().filter(|reg| reg.0.is_multiple_of(alignment));
        reg.map(|reg| u32::from(reg.0 / alignment)).ok_or("a source must be an aligned SGPR tuple")
    }

    fn half_bit(&self, opsel: u8) -> u32 {
        if self.instruction.modifiers.opsel & opsel != 0 && self.layout.is_short_valu() { HIGH_HALF.into() } else { 0 }
    }

    fn dpp_dword(&self, control: Dpp) -> Encoded<u32> {
        let mut words = [0];
        dpp::SRC0.put(&mut words, self.vgpr(0)?);
        dpp::CONTROL.put(&mut words, control.control.code().into());
        dpp::FETCH_INACTIVE.put(&mut words, control.fetch_inactive.into());
        dpp::BOUND_CTRL.put(&mut words, control.bound_ctrl.into());
        dpp::BANK_MASK.put(&mut words, control.bank_mask.into());
        dpp::ROW_MASK.put(&mut words, control.row_mask.into());
        if self.layout.is_short_valu() {
            let Modifiers { neg, abs, .. } = self.instruction.modifiers;
            for index in 0..2 {
                dpp::NEG[index].put(&mut words, (neg >> index & 1).into());
                dpp::ABS[index].put(&mut words, (abs >> index & 1).into());
            }
        }
        Ok(words[0])
    }

    fn append_scattered_addresses(&self, out: &mut Vec<u32>) -> Encoded<()> {
        let mut dword = 0;
        for (index, group) in self.instruction.address_groups(self.layout.addresses).skip(1).enumerate() {
            if index % 4 == 0 {
                dword = out.len();
                out.push(0);
            }
            out[dword] |= first_address(group)? << (index % 4 * 8);
        }
        Ok(())
    }
}

fn first_address(group: &[Src]) -> Encoded<u32> {
    require(are_consecutive(group), "the addresses of one field must be consecutive")?;
    match group[0] {
        Src::Reg(reg) if reg.is_vgpr() => Ok(reg.index().into()),
        _ => Err("an address must be a VGPR"),
    }
}
