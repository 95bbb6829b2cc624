//! Dwords to instructions.

use std::fmt;

use rustc_hash::FxHashMap;

use super::constant::{LITERAL, inline_value, literal_value};
use super::instruction::GroupLengths;
use super::layout::{
    DPP16, Field, Fields, HIGH_HALF, Layout, NO_SCRATCH_OFFSETS, Slot, VOP3SD, WaitcntFields, Words, dpp, vop3_base,
    vopd,
};
use super::{
    Bits, Dim, Dpp, DppControl, ExportTarget, Flags, Format, Instruction, Isa, Modifiers, Omod, Opcode, Reg, Src, Type,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DecodeError {
    /// The code ends inside the instruction.
    Truncated,
    /// No opcode in the table starts with this dword.
    UnknownOpcode(u32),
    /// An operand or modifier that [`Instruction`] cannot express.
    Unsupported(Opcode),
}

impl fmt::Display for DecodeError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Truncated => f.write_str("the code ends inside an instruction"),
            Self::UnknownOpcode(dword) => write!(f, "unknown instruction {dword:#010x}"),
            Self::Unsupported(opcode) => write!(f, "{opcode} has an unsupported operand or modifier"),
        }
    }
}

impl std::error::Error for DecodeError {}

type Decoded<T> = Result<T, DecodeError>;

impl Isa {
    /// Decodes the instruction that `code` starts with, and gives its size in dwords.
    pub fn decode(&self, code: &[u32]) -> Result<(Instruction, usize), DecodeError> {
        let first = *code.first().ok_or(DecodeError::Truncated)?;
        let unknown = DecodeError::UnknownOpcode(first);
        // The longest tag that matches: VOP1, for one, takes a number from VOP2's opcodes.
        let matching = self.layouts.iter().flatten().filter(|layout| first & layout.tag_mask == layout.tag);
        let Some(layout) = matching.max_by_key(|layout| layout.tag_mask) else {
            return if vopd::TAG_FIELD.get(code) == vopd::TAG { self.decode_pair(code) } else { Err(unknown) };
        };
        let opcodes = self.indices.opcodes.get_or_init(|| self.opcodes_by_number());
        let opcode = *opcodes.get(&(layout.format, layout.code.get(code) as u16)).ok_or(unknown)?;
        let has_carry = layout.format == Format::Vop3 && opcode.info().defs.len() == 2;
        let fields = if has_carry { VOP3SD } else { layout.fields };
        let (words, rest) = code.split_at_checked(layout.dwords).ok_or(DecodeError::Truncated)?;

        let mut known: Words = [layout.tag_mask, 0, 0];
        for bits in fields.iter().map(|&(_, bits)| bits).chain([layout.code]).chain(layout.addresses.nsa) {
            bits.put(&mut known, bits.max());
        }
        if words.iter().zip(known).any(|(word, known)| word & !known != 0) {
            return Err(DecodeError::Unsupported(opcode));
        }

        let mut decoder = Decoder::new(self, opcode, layout, rest);
        decoder.fields(fields, words)?;
        if opcode.format() == Format::Mimg {
            decoder.addresses(layout, words)?;
        }
        decoder.implied_operands()?;
        Ok((decoder.instruction, layout.dwords + decoder.extra_dwords))
    }

    /// The short VALU opcodes are under VOP3 as well.
    fn opcodes_by_number(&self) -> FxHashMap<(Format, u16), Opcode> {
        let mut opcodes = FxHashMap::default();
        for &opcode in Opcode::ALL {
            let Some((format, number)) = self.shortest_form(opcode) else { continue };
            opcodes.insert((format, number), opcode);
            if let Some(base) = vop3_base(format)
                && !opcode.has(Flags::SHORT_ONLY)
            {
                opcodes.insert((Format::Vop3, base + number), opcode);
            }
        }
        opcodes
    }

    fn decode_pair(&self, code: &[u32]) -> Decoded<(Instruction, usize)> {
        let (words, rest) = code.split_at_checked(2).ok_or(DecodeError::Truncated)?;
        let half = |code_field: Field, fields: Fields| -> Decoded<Decoder> {
            let number = code_field.get(words) as u8;
            let opcode = self.opcodes().find(|opcode| opcode.info().dual_code == Some(number));
            let opcode = opcode.ok_or(DecodeError::UnknownOpcode(code[0]))?;
            let mut decoder = Decoder::new(self, opcode, self.layout(Format::Vop2), rest);
            decoder.fields(fields, words)?;
            Ok(decoder)
        };
        let mut x = half(vopd::X_CODE, &vopd::X_FIELDS)?;
        let mut y = half(vopd::Y_CODE, &vopd::Y_FIELDS)?;
        let y_parity = !x.instruction.defs[0].0 & 1;
        y.instruction.defs[0] = Reg::vgpr(vopd::Y_DEF.get(words) as u16 * 2 + y_parity);
        x.implied_operands()?;
        y.implied_operands()?;
        Ok((Instruction::join(&x.instruction, &y.instruction), 2 + x.extra_dwords.max(y.extra_dwords)))
    }
}

struct Decoder<'a> {
    isa: &'a Isa,
    instruction: Instruction,
    /// The top bit of a 16-bit VGPR's number selects its half.
    numbers_halves: bool,
    /// What follows the fixed part: a literal, DPP control or image addresses, if the instruction says so.
    rest: &'a [u32],
    /// How much of that has been used.
    extra_dwords: usize,
    /// What the [`Slot::Address`] fields hold.
    address_fields: Vec<u16>,
}

impl<'a> Decoder<'a> {
    /// Starts with VCC for every operand, since that is what the ones without a field are.
    fn new(isa: &'a Isa, opcode: Opcode, layout: &Layout, rest: &'a [u32]) -> Self {
        let info = opcode.info();
        let mut instruction = Instruction::new(opcode, &[], &[]);
        instruction.defs.extend(info.defs.iter().map(|_| Reg::VCC));
        instruction.srcs.extend(info.srcs.iter().map(|_| Src::Reg(Reg::VCC)));
        if info.format == Format::Mimg {
            instruction.srcs[1] = Src::Off;
        }
        let numbers_halves = layout.is_short_valu() && isa.has_half_registers;
        Self { isa, instruction, numbers_halves, rest, extra_dwords: 0, address_fields: Vec::new() }
    }

    fn take_extra(&mut self) -> Decoded<u32> {
        self.extra_dwords = 1;
        self.rest.first().copied().ok_or(DecodeError::Truncated)
    }

    fn unsupported(&self) -> DecodeError {
        DecodeError::Unsupported(self.instruction.opcode)
    }

    /// Modifiers go first, because they can decide the type of a constant.
    fn fields(&mut self, fields: Fields, words: &[u32]) -> Decoded<()> {
        for &(slot, bits) in fields {
            self.modifier(slot, bits, bits.get(words));
        }
        for &(slot, bits) in fields {
            self.operand(slot, bits.get(words) as u16)?;
        }
        Ok(())
    }

    fn modifier(&mut self, slot: Slot, bits: Field, value: u32) {
        let Instruction { opcode, srcs, modifiers, .. } = &mut self.instruction;
        let byte = value as u8;
        let flag = value != 0;
        match slot {
            Slot::Neg => modifiers.neg = byte,
            Slot::Abs if opcode.is_packed_math() => modifiers.neg_hi = byte,
            Slot::Abs => modifiers.abs = byte,
            Slot::Opsel => modifiers.opsel = byte,
            Slot::OpselHi(index) if index < srcs.len() => modifiers.opsel_hi |= byte << index,
            Slot::Clamp => modifiers.clamp = flag,
            Slot::Omod => modifiers.omod = Omod::ALL[usize::from(byte)],
            Slot::Imm if *opcode == Opcode::s_waitcnt => {
                modifiers.imm = self.isa.waitcnt.convert(value as u16, WaitcntFields::PACKED);
            }
            Slot::Imm => modifiers.imm = value as u16,
            Slot::Src(0) | Slot::Vgpr(0) if opcode.has(Flags::IMMEDIATE_SOURCE) => modifiers.imm = value as u16,
            Slot::DsOffsets if opcode.has(Flags::TWO_ADDRESSES) => {
                modifiers.offset = byte.into();
                modifiers.offset1 = (value >> 8) as u8;
            }
            Slot::Offset | Slot::DsOffsets => modifiers.offset = value as i32,
            Slot::SignedOffset => {
                let unused_bits = 32 - bits.width;
                modifiers.offset = (value as i32) << unused_bits >> unused_bits;
            }
            Slot::Glc => modifiers.glc = flag,
            Slot::Scope if opcode.info().atomic.is_none() && !srcs.is_empty() => modifiers.glc = flag,
            Slot::Returns if opcode.info().atomic.is_some() => modifiers.glc = flag,
            Slot::Slc => modifiers.slc = flag,
            Slot::Dlc => modifiers.dlc = flag,
            Slot::Offen => modifiers.offen = flag,
            Slot::Idxen => modifiers.idxen = flag,
            Slot::BufferFormat => modifiers.format = byte,
            Slot::Dmask => modifiers.dmask = byte,
            Slot::Dim => modifiers.dim = Dim::ALL[usize::from(byte)],
            Slot::Unorm => modifiers.unorm = flag,
            Slot::Tfe => modifiers.tfe = flag,
            Slot::A16 => modifiers.a16 = flag,
            Slot::D16 => modifiers.d16 = flag,
            Slot::Compr => modifiers.compr = flag,
            Slot::RowEn => modifiers.row_en = flag,
            Slot::Target => modifiers.target = ExportTarget(byte),
            Slot::Done => modifiers.done = flag,
            Slot::Attribute => modifiers.attribute = byte,
            Slot::Channel => modifiers.channel = byte,
            Slot::Wait => modifiers.wait = byte,
            _ => {}
        }
    }

    fn operand(&mut self, slot: Slot, value: u16) -> Decoded<()> {
        let opcode = self.instruction.opcode;
        let scalar = self.isa.renumber(Reg(value));
        let optional_scalar = if scalar == Reg::NULL { Src::Off } else { scalar.into() };
        match slot {
            Slot::Def(index) => self.set_def(index, value),
            Slot::Src(index) if index < self.instruction.written_srcs() => self.general_src(index, value)?,
            Slot::Vgpr(index) => self.set_src(index, Reg::vgpr(value).into()),
            Slot::Ssrc1 => self.general_src(self.instruction.vsrc1_index(), value)?,
            Slot::Sgpr(index) => self.set_src(index, optional_scalar),
            Slot::ScratchBase => {
                self.set_src(1, if value == NO_SCRATCH_OFFSETS { Src::Off } else { optional_scalar });
                if optional_scalar != Src::Off {
                    self.set_src(0, Src::Off);
                }
            }
            Slot::Address(_) => self.address_fields.push(value),
            Slot::Tuple(index, alignment) => self.set_src(index, Reg(value * alignment).into()),
            Slot::Vsrc1 => self.set_src(self.instruction.vsrc1_index(), Reg::vgpr(value).into()),
            Slot::SopkReg if opcode == Opcode::s_waitcnt_vscnt && scalar != Reg::NULL => {
                return Err(self.unsupported());
            }
            Slot::SopkReg => {
                self.set_def(0, value);
                self.set_src(0, scalar.into());
            }
            Slot::Data(index) => {
                self.set_def(0, value);
                if !opcode.has(Flags::LOAD) {
                    self.set_src(index, Reg::vgpr(value).into());
                }
            }
            Slot::Sampler(unit) if opcode.has(Flags::SAMPLER) => self.set_src(1, Reg(value * unit).into()),
            Slot::Constant(modelled) if u32::from(value) != modelled => return Err(self.unsupported()),
            Slot::IsRay if (value != 0) != opcode.has(Flags::RAY) => return Err(self.unsupported()),
            Slot::Present(index) if self.instruction.modifiers.compr => {
                if value == 0 {
                    self.set_src(index / 2, Src::Off);
                }
                if index >= 2 {
                    self.set_src(index, Src::Off);
                }
            }
            Slot::Present(index) if value == 0 => self.set_src(index, Src::Off),
            _ => {}
        }
        Ok(())
    }

    fn set_def(&mut self, index: usize, value: u16) {
        if index < self.instruction.defs.len() {
            let reg = if self.instruction.opcode.defines_vgpr(index) {
                Reg::vgpr(value)
            } else {
                self.isa.renumber(Reg(value))
            };
            self.instruction.defs[index] = self.split_half(reg, self.instruction.def_type(index), Modifiers::OPSEL_DEF);
        }
    }

    fn set_src(&mut self, index: usize, src: Src) {
        if index < self.instruction.srcs.len() {
            self.instruction.srcs[index] = match src {
                Src::Reg(reg) => self.split_half(reg, self.instruction.src_type(index), 1 << index).into(),
                _ => src,
            };
        }
    }

    /// Moves the bit that selects a high half out of a short form's register number and into `opsel`.
    fn split_half(&mut self, reg: Reg, ty: Type, opsel: u8) -> Reg {
        if !(self.numbers_halves && ty.is_16_bit() && reg >= Reg::vgpr(HIGH_HALF)) {
            return reg;
        }
        self.instruction.modifiers.opsel |= opsel;
        Reg(reg.0 - HIGH_HALF)
    }

    fn general_src(&mut self, index: usize, code: u16) -> Decoded<()> {
        let ty = self.instruction.src_type(index);
        let src = match code {
            DPP16 if index == 0 && self.instruction.opcode.format().is_valu() => self.dpp()?.into(),
            // `opsel` chooses between the halves of a literal as between those of a register.
            LITERAL if ty.is_16_bit() && self.instruction.modifiers.opsel >> index & 1 != 0 => {
                Src::Const(Bits(self.take_extra()?.into()))
            }
            LITERAL => Src::Const(Bits(literal_value(self.take_extra()?, ty))),
            _ if Reg(code).range(1).is_valid() => self.isa.renumber(Reg(code)).into(),
            _ => Src::Const(Bits(inline_value(code, ty).ok_or(self.unsupported())?)),
        };
        self.set_src(index, src);
        Ok(())
    }

    /// Reads the DPP dword, and gives the first source.
    fn dpp(&mut self) -> Decoded<Reg> {
        let word = &[self.take_extra()?];
        let control = DppControl::from_code(dpp::CONTROL.get(word) as u16).ok_or(self.unsupported())?;
        let modifiers = &mut self.instruction.modifiers;
        modifiers.dpp = Some(Dpp {
            control,
            row_mask: dpp::ROW_MASK.get(word) as u8,
            bank_mask: dpp::BANK_MASK.get(word) as u8,
            bound_ctrl: dpp::BOUND_CTRL.get(word) != 0,
            fetch_inactive: dpp::FETCH_INACTIVE.get(word) != 0,
        });
        for index in 0..2 {
            modifiers.neg |= (dpp::NEG[index].get(word) as u8) << index;
            modifiers.abs |= (dpp::ABS[index].get(word) as u8) << index;
        }
        Ok(Reg::vgpr(dpp::SRC0.get(word) as u16))
    }

    fn addresses(&mut self, layout: &Layout, words: &[u32]) -> Decoded<()> {
        if self.instruction.modifiers.a16 && self.instruction.opcode.has(Flags::RAY) {
            return Err(self.unsupported());
        }
        let mut lengths = self.instruction.scattered_addresses(layout.addresses);
        let dwords = self.instruction.address_dwords();
        let Instruction { opcode, srcs, .. } = &mut self.instruction;
        if let Some(nsa) = layout.addresses.nsa {
            self.extra_dwords = nsa.get(words) as usize;
            let further = self.rest.get(..self.extra_dwords).ok_or(DecodeError::Truncated)?;
            self.address_fields.extend(further.iter().flat_map(|dword| dword.to_le_bytes().map(u16::from)));
            if further.is_empty() {
                lengths = GroupLengths::from_iter([dwords]);
            }
        }
        if self.address_fields.len() < lengths.len() {
            return Err(DecodeError::Unsupported(*opcode));
        }
        for (&first, length) in self.address_fields.iter().zip(lengths) {
            srcs.extend(Reg::vgpr(first).range(length as u16).regs().map(Src::from));
        }
        Ok(())
    }

    /// Fills in the operands that have no field of their own.
    fn implied_operands(&mut self) -> Decoded<()> {
        if let Some(index) = self.instruction.fixed_literal() {
            self.general_src(index, LITERAL)?;
        }
        let Instruction { opcode, defs, srcs, modifiers } = &mut self.instruction;
        let info = opcode.info();
        if opcode.has(Flags::TIED) {
            srcs[info.srcs.len() - 1] = defs[0].into();
        }
        if *opcode == Opcode::v_swap_b32 {
            defs[1] = srcs[0].reg().ok_or(DecodeError::Unsupported(*opcode))?;
        }
        if info.atomic.is_some() && info.format.is_vmem() && !modifiers.glc {
            defs.clear();
        }
        if matches!(info.format, Format::Mubuf | Format::Mtbuf) && !modifiers.idxen && !modifiers.offen {
            self.set_src(1, Src::Off);
        }
        Ok(())
    }
}
