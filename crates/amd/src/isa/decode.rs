//! Dwords to instructions.

use std::fmt;
use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use super::constant::{LITERAL, inline_value, literal_value};
use super::layout::{DPP16, Field, Fields, HIGH_HALF, Layout, NSA, Slot, VOP3SD, dpp, vop3_base, vopd};
use super::{
    Bits, Dim, Dpp, DppControl, ExportTarget, Flags, Format, Instruction, MAX_NSA_ADDRESSES, Modifiers, Omod, Opcode,
    Reg, Src, Type,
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

/// Opcodes by format and number, the short VALU ones under VOP3 as well.
static OPCODES: LazyLock<FxHashMap<(Format, u16), Opcode>> = LazyLock::new(|| {
    let mut opcodes = FxHashMap::default();
    for &opcode in Opcode::ALL {
        let info = opcode.info();
        opcodes.insert((info.format, info.code), opcode);
        if let Some(base) = vop3_base(info.format)
            && !opcode.has(Flags::SHORT_ONLY)
        {
            opcodes.insert((Format::Vop3, base + info.code), opcode);
        }
    }
    opcodes
});

/// Decodes the instruction that `code` starts with, and gives its size in dwords.
pub fn decode(code: &[u32]) -> Result<(Instruction, usize), DecodeError> {
    let first = *code.first().ok_or(DecodeError::Truncated)?;
    if vopd::TAG_FIELD.get(first.into()) == vopd::TAG {
        return decode_pair(code);
    }
    let unknown = DecodeError::UnknownOpcode(first);
    let layout = Layout::matching(first.into()).ok_or(unknown)?;
    let opcode = *OPCODES.get(&(layout.format, layout.code.get(first.into()) as u16)).ok_or(unknown)?;
    let fields = if layout.format == Format::Vop3 && opcode.info().defs.len() == 2 { VOP3SD } else { layout.fields };
    let word = leading_word(code, layout.dwords)?;

    let nsa = if layout.format == Format::Mimg { NSA.mask() } else { 0 };
    let known = fields.iter().fold(layout.tag_mask | layout.code.mask() | nsa, |known, (_, bits)| known | bits.mask());
    if word & !known != 0 {
        return Err(DecodeError::Unsupported(opcode));
    }
    let mut decoder = Decoder::new(opcode, layout, code.get(layout.dwords).copied());
    decoder.fields(fields, word)?;
    if layout.format == Format::Mimg {
        decoder.addresses(word & nsa != 0)?;
    }
    decoder.implied_operands()?;
    Ok((decoder.instruction, layout.dwords + usize::from(decoder.used_extra)))
}

fn decode_pair(code: &[u32]) -> Decoded<(Instruction, usize)> {
    let word = leading_word(code, 2)?;
    let half = |layout: vopd::Half| -> Decoded<Decoder> {
        let number = layout.code.get(word) as u8;
        let opcode = Opcode::ALL.iter().find(|opcode| opcode.info().dual_code == Some(number));
        let opcode = *opcode.ok_or(DecodeError::UnknownOpcode(code[0]))?;
        let mut decoder = Decoder::new(opcode, Layout::of(Format::Vop2), code.get(2).copied());
        decoder.fields(layout.fields, word)?;
        Ok(decoder)
    };
    let mut x = half(vopd::X)?;
    let mut y = half(vopd::Y)?;
    let y_parity = !x.instruction.defs[0].0 & 1;
    y.instruction.defs[0] = Reg::vgpr(vopd::Y_DEF.get(word) as u16 * 2 + y_parity);
    x.implied_operands()?;
    y.implied_operands()?;
    Ok((Instruction::join(&x.instruction, &y.instruction), 2 + usize::from(x.used_extra || y.used_extra)))
}

fn leading_word(code: &[u32], dwords: usize) -> Decoded<u64> {
    let dwords = code.get(..dwords).ok_or(DecodeError::Truncated)?;
    Ok(dwords.iter().rev().fold(0, |word, &dword| word << 32 | u64::from(dword)))
}

struct Decoder {
    instruction: Instruction,
    is_short_valu: bool,
    /// The dword after the fixed part: a literal, DPP control or image addresses, if the instruction says so.
    extra: Option<u32>,
    used_extra: bool,
}

impl Decoder {
    /// Starts with VCC for every operand, since that is what the ones without a field are.
    fn new(opcode: Opcode, layout: &Layout, extra: Option<u32>) -> Self {
        let info = opcode.info();
        let mut instruction = Instruction::new(opcode, &[], &[]);
        instruction.defs.extend(info.defs.iter().map(|_| Reg::VCC));
        instruction.srcs.extend(info.srcs.iter().map(|_| Src::Reg(Reg::VCC)));
        if info.format == Format::Mimg {
            instruction.srcs[1] = Src::Off;
            instruction.srcs.push(Src::Off);
        }
        Self { instruction, is_short_valu: layout.is_short_valu(), extra, used_extra: false }
    }

    fn take_extra(&mut self) -> Decoded<u32> {
        self.used_extra = true;
        self.extra.ok_or(DecodeError::Truncated)
    }

    fn unsupported(&self) -> DecodeError {
        DecodeError::Unsupported(self.instruction.opcode)
    }

    /// Modifiers go first, because they can decide the type of a constant.
    fn fields(&mut self, fields: Fields, word: u64) -> Decoded<()> {
        for &(slot, bits) in fields {
            self.modifier(slot, bits, bits.get(word));
        }
        for &(slot, bits) in fields {
            self.operand(slot, bits.get(word) as u16)?;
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
            Slot::Imm => modifiers.imm = value as u16,
            Slot::Src(0) if *opcode == Opcode::s_sendmsg_rtn_b64 => modifiers.imm = value as u16,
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
            Slot::Slc => modifiers.slc = flag,
            Slot::Dlc => modifiers.dlc = flag,
            Slot::Offen => modifiers.offen = flag,
            Slot::Idxen => modifiers.idxen = flag,
            Slot::BufferFormat => modifiers.format = byte,
            Slot::Dmask => modifiers.dmask = byte,
            Slot::Dim => modifiers.dim = Dim::ALL[usize::from(byte)],
            Slot::Unorm => modifiers.unorm = flag,
            Slot::Tfe => modifiers.tfe = flag,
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
        match slot {
            Slot::Def(index) => self.set_def(index, value),
            Slot::Src(index) if index < self.instruction.written_srcs() => self.general_src(index, value)?,
            Slot::Vgpr(index) => self.set_src(index, Reg::vgpr(value).into()),
            Slot::Sgpr(index) if value == Reg::NULL.0 => self.set_src(index, Src::Off),
            Slot::Sgpr(index) => self.set_src(index, Reg(value).into()),
            Slot::Tuple(index, alignment) => self.set_src(index, Reg(value * alignment).into()),
            Slot::Vsrc1 => self.set_src(self.instruction.vsrc1_index(), Reg::vgpr(value).into()),
            Slot::SopkReg if opcode == Opcode::s_waitcnt_vscnt && value != Reg::NULL.0 => {
                return Err(self.unsupported());
            }
            Slot::SopkReg => {
                self.set_def(0, value);
                self.set_src(0, Reg(value).into());
            }
            Slot::Data(index) => {
                self.set_def(0, value);
                if !opcode.has(Flags::LOAD) {
                    self.set_src(index, Reg::vgpr(value).into());
                }
            }
            Slot::Sampler if opcode.has(Flags::SAMPLER) => self.set_src(1, Reg(value * 4).into()),
            Slot::R128 if (value != 0) != opcode.has(Flags::RAY) => return Err(self.unsupported()),
            Slot::Present(index) if value == 0 => self.set_src(index, Src::Off),
            _ => {}
        }
        Ok(())
    }

    fn set_def(&mut self, index: usize, value: u16) {
        if index < self.instruction.defs.len() {
            let reg = if self.instruction.opcode.defines_vgpr(index) { Reg::vgpr(value) } else { Reg(value) };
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
        if !(self.is_short_valu && ty.is_16_bit() && reg >= Reg::vgpr(HIGH_HALF)) {
            return reg;
        }
        self.instruction.modifiers.opsel |= opsel;
        Reg(reg.0 - HIGH_HALF)
    }

    fn general_src(&mut self, index: usize, code: u16) -> Decoded<()> {
        let ty = self.instruction.src_type(index);
        let src = match code {
            DPP16 if index == 0 && self.instruction.opcode.format().is_valu() => self.dpp()?.into(),
            LITERAL => Src::Const(Bits(literal_value(self.take_extra()?, ty))),
            _ if Reg(code).range(1).is_valid() => Reg(code).into(),
            _ => Src::Const(Bits(inline_value(code, ty).ok_or(self.unsupported())?)),
        };
        self.set_src(index, src);
        Ok(())
    }

    /// Reads the DPP dword, and gives the first source.
    fn dpp(&mut self) -> Decoded<Reg> {
        let word = u64::from(self.take_extra()?);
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

    /// Adds an image instruction's addresses after the first.
    fn addresses(&mut self, is_nsa: bool) -> Decoded<()> {
        if is_nsa && self.instruction.opcode.has(Flags::RAY) {
            return Err(self.unsupported());
        }
        let scattered = if is_nsa { self.take_extra()?.to_le_bytes() } else { [0; 4] };
        let Instruction { opcode, srcs, modifiers, .. } = &mut self.instruction;
        for address in 1..opcode.image_addresses(modifiers.dim) {
            let next = match srcs[1 + address] {
                Src::Reg(previous) if !is_nsa || address >= MAX_NSA_ADDRESSES => previous.offset(1),
                _ => Reg::vgpr(scattered[address - 1].into()),
            };
            srcs.push(next.into());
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
