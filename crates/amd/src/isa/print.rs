//! Instructions to text, in the syntax of LLVM's assembler.

use std::fmt::{self, Display, Formatter, Write};

use ir::push_hex;

use super::constant::{inline_code, literal_dword, push_inline};
use super::layout::{Layout, Slot};
use super::{
    Bits, BufferFormat, DelayAlu, Flags, Format, Instruction, Isa, Modifiers, Omod, Opcode, Reg, Src, Type, Waitcnt,
    WaveSize, hardware_register, message,
};

/// The assembly text of an instruction, without indentation or a line ending.
pub struct Text<'a> {
    isa: &'a Isa,
    instruction: &'a Instruction,
    wave: WaveSize,
    label: Option<&'a dyn Display>,
}

impl Instruction {
    pub fn display<'a>(&'a self, isa: &'a Isa, wave: WaveSize) -> Text<'a> {
        Text { isa, instruction: self, wave, label: None }
    }
}

impl<'a> Text<'a> {
    /// Names a branch's target, in place of its distance.
    pub fn with_label(self, label: &'a dyn Display) -> Self {
        Self { label: Some(label), ..self }
    }

    /// Quicker than formatting, which a listing of thousands of lines would spend most of its time on.
    pub fn append_to(&self, out: &mut String) -> fmt::Result {
        let Self { isa, instruction, wave, label } = *self;
        let Some(halves) = instruction.halves() else {
            return Printer { out, isa, instruction, wave, has_operand: false }.print(label);
        };
        for (half, lead) in halves.iter().zip(["v_dual", " :: v_dual"]) {
            out.push_str(lead);
            out.push_str(isa.mnemonic(half.opcode).trim_start_matches('v'));
            let mut printer = Printer { out, isa, instruction: half, wave, has_operand: false };
            printer.def(0)?;
            // A pair leaves out the VCC of `v_cndmask_b32`.
            for index in 0..half.written_srcs() {
                if half.src_type(index) != Type::Mask {
                    printer.src(index)?;
                }
            }
        }
        Ok(())
    }
}

impl Display for Text<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let mut text = String::new();
        self.append_to(&mut text)?;
        f.write_str(&text)
    }
}

struct Printer<'a> {
    out: &'a mut String,
    isa: &'a Isa,
    instruction: &'a Instruction,
    wave: WaveSize,
    /// Then a comma goes before the next.
    has_operand: bool,
}

impl<'a> Printer<'a> {
    fn print(&mut self, label: Option<&dyn Display>) -> fmt::Result {
        let opcode = self.instruction.opcode;
        self.out.write_str(self.isa.mnemonic(opcode))?;
        match opcode.format() {
            Format::Sop1 if opcode == Opcode::s_sendmsg_rtn_b64 => self.answered_message(),
            Format::Sop1 if opcode == Opcode::s_barrier_signal => self.barrier(),
            Format::Sop1 | Format::Sop2 | Format::Sopc => self.operands(),
            Format::Sopk => self.sopk(),
            Format::Sopp => self.sopp(label),
            Format::Vop1 | Format::Vop2 | Format::Vopc | Format::Vop3 | Format::Vop3p | Format::Vinterp => self.valu(),
            Format::Vintrp => self.vintrp(),
            Format::Ldsdir => self.ldsdir(),
            Format::Exp => self.export(),
            // Cache invalidations, and the clock.
            _ if self.instruction.srcs.is_empty() => {
                self.operands()?;
                self.cache_policy()
            }
            Format::Smem => self.smem(),
            Format::Ds => self.ds(),
            Format::Mubuf | Format::Mtbuf => self.buffer(),
            Format::Global | Format::Scratch => self.flat(),
            Format::Mimg | Format::Vsample => self.image(),
        }
    }

    fn layout(&self) -> &'a Layout {
        self.isa.layout(self.isa.shortest_format(self.instruction.opcode))
    }

    #[inline]
    fn separate(&mut self) {
        if std::mem::replace(&mut self.has_operand, true) {
            self.out.push(',');
        }
        self.out.push(' ');
    }

    fn operand(&mut self, operand: impl Display) -> fmt::Result {
        self.separate();
        write!(self.out, "{operand}")
    }

    #[inline]
    fn flag(&mut self, name: &str, is_set: bool) -> fmt::Result {
        if is_set { write!(self.out, " {name}") } else { Ok(()) }
    }

    fn number(&mut self, name: &str, value: i32) -> fmt::Result {
        if value != 0 { write!(self.out, " {name}:{value}") } else { Ok(()) }
    }

    fn bit_list(&mut self, name: &str, bits: u8, count: usize) -> fmt::Result {
        write!(self.out, " {name}:[{}", bits & 1)?;
        for index in 1..count {
            write!(self.out, ",{}", bits >> index & 1)?;
        }
        self.out.write_str("]")
    }

    fn operands(&mut self) -> fmt::Result {
        // The second definition of `v_swap_b32` is its source again.
        let defs = if self.instruction.opcode == Opcode::v_swap_b32 { 1 } else { self.instruction.defs.len() };
        for index in 0..defs {
            self.def(index)?;
        }
        for index in 0..self.instruction.written_srcs() {
            self.src(index)?;
        }
        Ok(())
    }

    fn def(&mut self, index: usize) -> fmt::Result {
        let reg = self.instruction.defs[index];
        self.separate();
        reg.range(self.instruction.def_dwords(index, self.wave)).append_to(self.out);
        self.half_suffix(reg, self.instruction.def_type(index), Modifiers::OPSEL_DEF)
    }

    #[inline]
    fn half_suffix(&mut self, reg: Reg, ty: Type, opsel: u8) -> fmt::Result {
        let is_high = self.instruction.modifiers.opsel & opsel != 0;
        let is_half = reg.is_vgpr() && ty.is_16_bit() && (self.isa.names_halves || is_high);
        if !is_half || self.instruction.opcode.has(Flags::MIXED) {
            return Ok(());
        }
        self.out.write_str(if is_high { ".h" } else { ".l" })
    }

    fn src(&mut self, index: usize) -> fmt::Result {
        let Instruction { opcode, srcs, modifiers, .. } = self.instruction;
        self.separate();
        if modifiers.neg | modifiers.abs == 0 {
            return self.bare_src(index);
        }
        let has = |bits: u8| index < 3 && bits >> index & 1 != 0;
        // Packed arithmetic lists its signs after the operands.
        let is_negated = has(modifiers.neg) && !opcode.is_packed_math();
        let (open, close) = match (is_negated, has(modifiers.abs)) {
            (false, false) => ("", ""),
            (false, true) => ("|", "|"),
            (true, true) => ("-|", "|"),
            // A minus sign would become part of a constant.
            (true, false) if srcs[index].reg().is_none() => ("neg(", ")"),
            (true, false) => ("-", ""),
        };
        self.out.write_str(open)?;
        self.bare_src(index)?;
        self.out.write_str(close)
    }

    fn bare_src(&mut self, index: usize) -> fmt::Result {
        let ty = self.instruction.src_type(index);
        match self.instruction.srcs[index] {
            Src::Reg(reg) => {
                reg.range(self.instruction.src_dwords(index, self.wave)).append_to(self.out);
                self.half_suffix(reg, ty, 1 << index.min(2))?;
            }
            Src::Const(Bits(bits)) => match inline_code(bits, ty) {
                Some(code) if self.instruction.fixed_literal() != Some(index) => push_inline(self.out, code, ty),
                _ if ty == Type::F64 && f64::from_bits(bits).is_finite() => {
                    write!(self.out, "{:?}", f64::from_bits(bits))?;
                }
                _ => push_hex(self.out, literal_dword(bits, ty).into()),
            },
            Src::Off => self.out.push_str("off"),
        }
        Ok(())
    }

    fn sopk(&mut self) -> fmt::Result {
        match self.instruction.opcode {
            Opcode::s_setreg_b32 => {
                self.hardware_register()?;
                return self.operands();
            }
            Opcode::s_getreg_b32 => {
                self.operands()?;
                return self.hardware_register();
            }
            Opcode::s_waitcnt_vscnt => self.operand(Reg::NULL)?,
            _ => self.operands()?,
        }
        self.operand(format_args!("{:#x}", self.instruction.modifiers.imm))
    }

    fn hardware_register(&mut self) -> fmt::Result {
        let imm = self.instruction.modifiers.imm;
        match hardware_register::name(imm) {
            Some(name) => self.operand(name),
            None => self.operand(format_args!("{imm:#x}")),
        }
    }

    /// The barrier's number is an inline constant.
    fn barrier(&mut self) -> fmt::Result {
        self.separate();
        push_inline(self.out, self.instruction.modifiers.imm, Type::B32);
        Ok(())
    }

    fn answered_message(&mut self) -> fmt::Result {
        self.def(0)?;
        match self.instruction.modifiers.imm {
            message::GET_REALTIME => self.operand("sendmsg(MSG_RTN_GET_REALTIME)"),
            other => self.operand(other),
        }
    }

    fn sopp(&mut self, label: Option<&dyn Display>) -> fmt::Result {
        let imm = self.instruction.modifiers.imm;
        match self.instruction.opcode {
            opcode if opcode.has(Flags::BRANCH) => self.operand(label.unwrap_or(&(imm as i16))),
            Opcode::s_endpgm | Opcode::s_barrier | Opcode::s_code_end => Ok(()),
            Opcode::s_barrier_wait => self.operand(imm as i16),
            Opcode::s_wait_loadcnt_dscnt | Opcode::s_wait_storecnt_dscnt => self.operand(format_args!("{imm:#x}")),
            Opcode::s_waitcnt => self.operand(Waitcnt::unpack(imm)),
            Opcode::s_delay_alu => self.operand(DelayAlu::unpack(imm)),
            Opcode::s_waitcnt_depctr => self.operand(format_args!("{imm:#06x}")),
            Opcode::s_sendmsg if imm == message::DEALLOC_VGPRS => self.operand("sendmsg(MSG_DEALLOC_VGPRS)"),
            Opcode::s_sendmsg if imm == message::GS_ALLOC_REQ => self.operand("sendmsg(MSG_GS_ALLOC_REQ)"),
            _ => self.operand(imm),
        }
    }

    fn valu(&mut self) -> fmt::Result {
        let Instruction { opcode, modifiers, .. } = self.instruction;
        // The assembler also takes the shortest form, so only the long one needs saying.
        if self.isa.chosen_format(self.instruction) != self.isa.shortest_format(*opcode) {
            self.out.write_str(if modifiers.dpp.is_some() { "_e64_dpp" } else { "_e64" })?;
        }
        self.operands()?;
        if opcode.format() == Format::Vop3p {
            self.packed_modifiers()?;
        } else {
            self.opsel()?;
        }
        self.flag("clamp", modifiers.clamp)?;
        self.flag(modifiers.omod.name(), modifiers.omod != Omod::None)?;
        if opcode.format() == Format::Vinterp {
            write!(self.out, " wait_exp:{}", modifiers.wait)?;
        }
        if let Some(dpp) = modifiers.dpp {
            write!(self.out, " {dpp}")?;
        }
        Ok(())
    }

    /// Spells out `op_sel` where `.h` suffixes do not say it all.
    fn opsel(&mut self) -> fmt::Result {
        let Instruction { opcode, srcs, modifiers: Modifiers { opsel, .. }, .. } = self.instruction;
        if opcode.has(Flags::CROSS_LANE) && *opsel != 0 {
            return self.bit_list("op_sel", *opsel, 2);
        }
        // Only a VGPR can have a suffix.
        let lacks_suffix = |(index, src): (usize, &Src)| opsel >> index & 1 != 0 && !src.is_vgpr();
        if *opsel == 0 || !srcs.iter().take(3).enumerate().any(lacks_suffix) {
            return Ok(());
        }
        // The list has the sources and then the definition, whose half a tied source shares.
        let mut bits = opsel & !Modifiers::OPSEL_DEF;
        if opsel & Modifiers::OPSEL_DEF != 0 {
            bits |= 1 << srcs.len();
            if opcode.has(Flags::TIED) {
                bits |= 1 << 2;
            }
        }
        self.bit_list("op_sel", bits, srcs.len() + 1)
    }

    fn packed_modifiers(&mut self) -> fmt::Result {
        let Instruction { opcode, srcs, modifiers, .. } = self.instruction;
        let plain_hi = if opcode.is_packed_math() { (1 << srcs.len()) - 1 } else { 0 };
        let neg_lo = if opcode.is_packed_math() { modifiers.neg } else { 0 };
        let lists = [
            ("op_sel", modifiers.opsel, 0),
            ("op_sel_hi", modifiers.opsel_hi, plain_hi),
            ("neg_lo", neg_lo, 0),
            ("neg_hi", modifiers.neg_hi, 0),
        ];
        for (name, bits, default) in lists {
            if bits != default {
                self.bit_list(name, bits, srcs.len())?;
            }
        }
        Ok(())
    }

    fn attribute(&mut self) -> fmt::Result {
        let Modifiers { attribute, channel, .. } = self.instruction.modifiers;
        self.operand(format_args!("attr{attribute}.{}", ['x', 'y', 'z', 'w'][usize::from(channel)]))
    }

    fn vintrp(&mut self) -> fmt::Result {
        self.operands()?;
        if self.instruction.opcode.has(Flags::IMMEDIATE_SOURCE) {
            let place = Modifiers::COEFFICIENTS.iter().position(|&imm| imm == self.instruction.modifiers.imm);
            self.operand(place.map_or("invalid", |place| ["p0", "p10", "p20"][place]))?;
        }
        self.attribute()
    }

    fn ldsdir(&mut self) -> fmt::Result {
        let wait = self.instruction.modifiers.wait;
        self.def(0)?;
        self.attribute()?;
        if self.layout().has(Slot::Constant(1)) {
            write!(self.out, " wait_va_vdst:{wait} wait_vm_vsrc:1")
        } else {
            write!(self.out, " wait_vdst:{wait}")
        }
    }

    fn export(&mut self) -> fmt::Result {
        write!(self.out, " {}", self.instruction.modifiers.target)?;
        let compr = self.instruction.modifiers.compr;
        for channel in 0..4 {
            self.src(if compr { channel / 2 } else { channel })?;
        }
        self.flag("done", self.instruction.modifiers.done)?;
        self.flag("compr", compr)?;
        self.flag("vm", self.instruction.ends_fragment() && self.layout().has(Slot::ValidMask))?;
        self.flag("row_en", self.instruction.modifiers.row_en)
    }

    fn cache_policy(&mut self) -> fmt::Result {
        let Modifiers { glc, slc, dlc, .. } = self.instruction.modifiers;
        if self.layout().has(Slot::Scope) {
            self.flag("th:TH_ATOMIC_RETURN", glc && self.instruction.opcode.info().atomic.is_some())?;
            return self.flag("scope:SCOPE_DEV", self.instruction.has_device_scope());
        }
        self.flag("glc", glc)?;
        self.flag("slc", slc)?;
        self.flag("dlc", dlc)
    }

    fn smem(&mut self) -> fmt::Result {
        let offset = self.instruction.modifiers.offset;
        self.def(0)?;
        self.src(0)?;
        if self.instruction.srcs[1] == Src::Off {
            self.separate();
            if offset < 0 {
                self.out.push('-');
            }
            push_hex(self.out, offset.unsigned_abs().into());
        } else {
            self.src(1)?;
            self.number("offset", offset)?;
        }
        self.cache_policy()
    }

    fn ds(&mut self) -> fmt::Result {
        let Modifiers { offset, offset1, .. } = self.instruction.modifiers;
        self.operands()?;
        self.number(if self.instruction.opcode.has(Flags::TWO_ADDRESSES) { "offset0" } else { "offset" }, offset)?;
        self.number("offset1", offset1.into())?;
        self.flag("gds", self.instruction.opcode.has(Flags::GDS))
    }

    /// The data of a buffer or image access, which has one field whichever way it moves.
    fn data(&mut self, src: usize) -> fmt::Result {
        if self.instruction.opcode.has(Flags::LOAD) { self.def(0) } else { self.src(src) }
    }

    fn buffer(&mut self) -> fmt::Result {
        let modifiers = &self.instruction.modifiers;
        self.data(3)?;
        self.src(1)?; // The index and offset VGPRs.
        self.src(0)?; // The descriptor.
        self.src(2)?; // The scalar offset.
        match BufferFormat::from_code(modifiers.format) {
            Some(format) => write!(self.out, " format:[{format}]")?,
            None if self.instruction.opcode.format() == Format::Mtbuf => {
                write!(self.out, " format:{}", modifiers.format)?
            }
            None => {}
        }
        self.flag("idxen", modifiers.idxen)?;
        self.flag("offen", modifiers.offen)?;
        self.number("offset", modifiers.offset)?;
        self.cache_policy()
    }

    fn flat(&mut self) -> fmt::Result {
        let Instruction { defs, srcs, modifiers, .. } = self.instruction;
        if !defs.is_empty() {
            self.def(0)?;
        }
        self.src(0)?; // The VGPR address.
        if srcs.len() > 2 {
            self.src(2)?; // The data.
        }
        self.src(1)?; // The SGPR base.
        self.number("offset", modifiers.offset)?;
        self.cache_policy()
    }

    fn image(&mut self) -> fmt::Result {
        let modifiers = &self.instruction.modifiers;
        self.data(1)?;
        self.addresses()?;
        self.src(0)?;
        if self.instruction.opcode.has(Flags::RAY) {
            return Ok(());
        }
        if self.instruction.opcode.has(Flags::SAMPLER) {
            self.src(1)?;
        }
        write!(self.out, " dmask:{:#x} dim:SQ_RSRC_IMG_{}", modifiers.dmask, modifiers.dim.name())?;
        self.flag("unorm", modifiers.unorm && self.layout().has(Slot::Unorm))?;
        self.cache_policy()?;
        self.flag("a16", modifiers.a16)?;
        self.flag("tfe", modifiers.tfe)?;
        self.flag("d16", modifiers.d16)
    }

    /// One tuple, or a list of them.
    fn addresses(&mut self) -> fmt::Result {
        let groups = || self.instruction.address_groups(self.layout().addresses);
        let is_list = groups().count() > 1;
        let groups = groups();
        self.operand(if is_list { "[" } else { "" })?;
        for (position, group) in groups.enumerate() {
            if position > 0 {
                self.separate();
            }
            let first = group[0].reg().expect("an address is a register");
            first.range(group.len() as u16).append_to(self.out);
        }
        self.out.write_str(if is_list { "]" } else { "" })
    }
}
