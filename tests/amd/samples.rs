//! Random legal instructions for any row of the opcode table.

use amd::generation::{Family, Generation};
use amd::isa::*;
use fastrand::Rng;

pub struct Sampler {
    rng: Rng,
    family: Family,
    isa: &'static Isa,
    wave: WaveSize,
}

impl Sampler {
    pub fn new(generation: &Generation, wave: WaveSize) -> Self {
        Self { rng: Rng::with_seed(1100), family: generation.family, isa: generation.isa, wave }
    }

    pub fn instruction(&mut self, opcode: Opcode) -> Instruction {
        let info = opcode.info();
        let mut instruction = Instruction::new(opcode, &[], &[]);
        instruction.defs.extend(info.defs.iter().map(|_| Reg::NULL));
        instruction.srcs.extend(info.srcs.iter().map(|_| Src::Off));
        match info.format {
            _ if opcode.has(Flags::MATRIX) => self.matrices(&mut instruction),
            _ if opcode.has(Flags::CLOCK) => self.clock(&mut instruction),
            _ if opcode.has(Flags::RAY) => self.ray(&mut instruction),
            _ if opcode == Opcode::s_barrier_signal => instruction.modifiers.imm = Modifiers::SIGNAL_WORKGROUP,
            Format::Vintrp => self.interpolation(&mut instruction),
            Format::Vop3 if opcode.has(Flags::TRANSCENDENTAL) => self.salu(&mut instruction),
            format if format.is_valu() => self.valu(&mut instruction),
            format if format.is_salu() => self.salu(&mut instruction),
            Format::Sopp => instruction.modifiers.imm = self.sopp_immediate(opcode),
            Format::Ldsdir | Format::Exp => self.graphics(&mut instruction),
            _ if info.srcs.is_empty() => {}
            _ => self.memory(&mut instruction),
        }
        if opcode.has(Flags::TIED) {
            instruction.srcs[info.srcs.len() - 1] = instruction.defs[0].into();
        }
        instruction
    }

    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.rng.usize(..choices.len())]
    }

    fn vgpr(&mut self) -> Reg {
        let limit = self.pick(&[120, 120, 240]);
        Reg::vgpr(self.rng.u16(..limit))
    }

    fn sgpr(&mut self, dwords: u16) -> Reg {
        Reg::sgpr(self.rng.u16(..22) * dwords.min(4))
    }

    fn maybe(&mut self, reg: Reg) -> Src {
        self.pick(&[reg.into(), Src::Off])
    }

    fn scalar(&mut self, ty: Type) -> Src {
        let constants: &[u64] = match ty {
            Type::B16 => &[0, 64, 0xfff0, 0x1234],
            Type::F16 => &[7, 0xffff, 0xc400, 0x3118, 0x4248],
            Type::PkF16 => &[1, 0x3c00, 0x3c00_4000],
            Type::B64 => &[5, u64::MAX, 0x3ff0 << 48, 0x1234_5678],
            Type::F64 => &[0, 0xbfe0 << 48, 0x3fc4_5f30_6dc9_c882, 0x4008 << 48, 0x7fe0 << 48, 0x8001 << 48],
            _ => &[0, 64, 65, 0xffff_fff0, 0x3f00_0000, 0x3e22_f983, 0xdead_beef],
        };
        let choices = [self.sgpr(ty.dwords(self.wave)).into(), Reg::VCC.into(), Src::Const(Bits(self.pick(constants)))];
        choices[self.pick(&[0, 0, 1, 2, 2, 2])]
    }

    fn salu(&mut self, instruction: &mut Instruction) {
        let info = instruction.opcode.info();
        for (def, ty) in instruction.defs.iter_mut().zip(info.defs) {
            *def = self.sgpr(ty.dwords(self.wave));
        }
        for (src, ty) in instruction.srcs.iter_mut().zip(info.srcs) {
            *src = self.sgpr(ty.dwords(self.wave)).into();
        }
        if instruction.opcode == Opcode::s_setreg_b32 {
            let has_names = self.family == Family::Rdna2;
            instruction.modifiers.imm = if has_names { hardware_register::FLAT_SCRATCH_LO } else { 1 };
        } else if let Opcode::s_fmaak_f32 | Opcode::s_fmamk_f32 = instruction.opcode {
            let literal = if instruction.opcode == Opcode::s_fmaak_f32 { 2 } else { 1 };
            instruction.srcs[literal] = Src::Const(Bits(self.pick(&[1, 0x4248])));
        } else if info.format == Format::Sopk {
            instruction.modifiers.imm = self.rng.u16(..);
        } else if !info.srcs.is_empty() && !info.defs.is_empty() && !instruction.opcode.has(Flags::READS_M0) {
            let index = self.rng.usize(..info.srcs.len());
            instruction.srcs[index] = self.scalar(info.srcs[index]);
        }
    }

    fn clock(&mut self, Instruction { opcode, defs, modifiers, .. }: &mut Instruction) {
        defs[0] = self.sgpr(2);
        modifiers.imm = match opcode {
            Opcode::s_getreg_b32 if self.family == Family::Rdna4 => hardware_register::SHADER_CYCLES_LO,
            Opcode::s_getreg_b32 => hardware_register::SHADER_CYCLES,
            Opcode::s_memrealtime => 0,
            _ => message::GET_REALTIME,
        };
    }

    fn interpolation(&mut self, Instruction { defs, srcs, modifiers, .. }: &mut Instruction) {
        defs[0] = self.vgpr();
        srcs.fill_with(|| self.vgpr().into());
        modifiers.attribute = self.rng.u8(..32);
        modifiers.channel = self.rng.u8(..4);
        if srcs.is_empty() {
            modifiers.imm = self.pick(&Modifiers::COEFFICIENTS);
        }
    }

    /// The result may replace the accumulator, but must not overlap part of it.
    fn matrices(&mut self, Instruction { opcode, defs, srcs, modifiers }: &mut Instruction) {
        defs[0] = self.vgpr();
        srcs.fill_with(|| self.vgpr().into());
        srcs[2] = defs[0].into();
        modifiers.opsel_hi = 0b111;
        if opcode.info().mnemonic.contains("iu8") {
            modifiers.neg = self.rng.u8(..4);
            modifiers.clamp = self.rng.bool();
        }
    }

    fn ray(&mut self, Instruction { opcode, defs, srcs, modifiers }: &mut Instruction) {
        defs[0] = self.vgpr();
        srcs[0] = self.sgpr(4).into();
        srcs.extend(self.vgpr().range(opcode.image_addresses(Dim::D1) as u16).regs().map(Src::from));
        modifiers.dmask = 0xf;
        modifiers.unorm = self.family != Family::Rdna4;
    }

    fn sopp_immediate(&mut self, opcode: Opcode) -> u16 {
        let delays = [Delay::None, Delay::Valu(4), Delay::Trans(1), Delay::FmaAccumulator, Delay::Salu(3)];
        match opcode {
            Opcode::s_endpgm | Opcode::s_barrier | Opcode::s_code_end => 0,
            Opcode::s_waitcnt => {
                Waitcnt { vm: self.pick(&[0, 63]), lgkm: self.pick(&[5, 63]), exp: self.pick(&[1, 7]) }.pack()
            }
            Opcode::s_waitcnt_depctr => Depctr { va_vdst: self.rng.u8(..16), ..Depctr::NONE }.pack(),
            Opcode::s_delay_alu => {
                DelayAlu { first: self.pick(&delays), skip: self.rng.u8(..6), second: self.pick(&delays) }.pack()
            }
            Opcode::s_barrier_wait => Modifiers::AWAIT_WORKGROUP,
            Opcode::s_sendmsg if self.family == Family::Rdna2 => message::GS_ALLOC_REQ,
            Opcode::s_sendmsg => self.pick(&[message::DEALLOC_VGPRS, message::GS_ALLOC_REQ]),
            _ if opcode.has(Flags::BRANCH) => self.rng.u16(..),
            _ => self.rng.u16(..16),
        }
    }

    fn valu(&mut self, instruction: &mut Instruction) {
        let opcode = instruction.opcode;
        let info = instruction.opcode.info();
        let other_mask = self.sgpr(2);
        let mask = self.pick(&[Reg::VCC, other_mask]);
        for (index, def) in instruction.defs.iter_mut().enumerate() {
            *def = if opcode.defines_vgpr(index) { self.vgpr() } else { mask };
        }
        for (index, src) in instruction.srcs.iter_mut().enumerate() {
            *src = match info.srcs[index] {
                Type::Mask if index == 3 => Reg::VCC,
                Type::Mask => mask,
                _ if opcode.has(Flags::CROSS_LANE) && (index > 0 || opcode == Opcode::v_writelane_b32) => self.sgpr(1),
                _ if opcode.has(Flags::SHORT_ONLY) => Reg::vgpr(self.rng.u16(..128)),
                _ => self.vgpr(),
            }
            .into();
        }
        match opcode {
            Opcode::v_swap_b32 => instruction.defs[1] = instruction.srcs[0].reg().unwrap(),
            Opcode::v_fmaak_f32 | Opcode::v_fmaak_f16 | Opcode::v_fmamk_f32 | Opcode::v_fmamk_f16 => {
                instruction.defs[0] = Reg::vgpr(self.rng.u16(..128));
                let literal = if matches!(opcode, Opcode::v_fmaak_f32 | Opcode::v_fmaak_f16) { 2 } else { 1 };
                instruction.srcs[literal] = Src::Const(Bits(self.pick(&[1, 0x4248])));
            }
            Opcode::v_permlane16_b32 | Opcode::v_permlanex16_b32 => instruction.modifiers.opsel = self.rng.u8(..4),
            _ if opcode.has(Flags::SHORT_ONLY | Flags::CROSS_LANE | Flags::READS_M0) => {}
            _ => self.vary_valu(instruction),
        }
    }

    fn vary_valu(&mut self, instruction: &mut Instruction) {
        let info = instruction.opcode.info();
        if self.rng.bool() {
            self.valu_modifiers(instruction);
        } else if info.srcs[0].is_packed() || info.mnemonic.starts_with("v_dot4") {
            instruction.modifiers.opsel_hi = if info.format == Format::Vop3p { (1 << info.srcs.len()) - 1 } else { 0 };
        }
        let is_wide = info.srcs.iter().chain(info.defs).any(|ty| ty.is_64_bit());
        // On RDNA2, only the short forms of VOP1 and VOP2 take DPP.
        let is_short = self.isa.size_in_dwords(instruction) == 1 && info.format != Format::Vopc;
        let takes_dpp =
            matches!(info.format, Format::Vop1 | Format::Vop2 | Format::Vopc) || info.mnemonic == "v_fma_f32";
        let index = self.rng.usize(..info.srcs.len().min(2));
        match self.rng.u8(..4) {
            _ if info.format == Format::Vinterp => instruction.modifiers.wait = self.rng.u8(..8),
            0 if takes_dpp && !is_wide && (is_short || self.family != Family::Rdna2) => {
                instruction.modifiers.dpp = Some(self.dpp())
            }
            _ if instruction.opcode == Opcode::v_cndmask_b16 && instruction.modifiers.opsel != 0 => {}
            1 | 2 if info.flags.contains(Flags::MIXED) && instruction.src_type(index) == Type::F32 => {
                instruction.srcs[index] = Src::Const(Bits(0x3f80_0000))
            }
            1 | 2 => instruction.srcs[index] = self.scalar(instruction.src_type(index)),
            _ => {}
        }
    }

    fn valu_modifiers(&mut self, instruction: &mut Instruction) {
        let Instruction { opcode, modifiers, .. } = instruction;
        let info = opcode.info();
        let sources = |wanted: &dyn Fn(usize) -> bool| {
            (0..info.srcs.len()).map(|index| u8::from(wanted(index)) << index).sum::<u8>()
        };
        let signed = sources(&|index| opcode.takes_sign_modifiers(index));
        let halves = sources(&|index| info.srcs[index].is_16_bit() && !(index == 2 && opcode.has(Flags::TIED)));
        let [random_neg, random_abs, random_opsel, random_opsel_hi] = self.rng.u32(..).to_le_bytes();
        let is_float = info.defs.first().is_some_and(|ty| ty.is_float());
        modifiers.neg = random_neg & signed;
        modifiers.clamp = is_float && self.rng.bool();
        if info.format == Format::Vop3p {
            let all = sources(&|_| true);
            if info.mnemonic.contains("dot") {
                modifiers.opsel_hi = all;
            } else {
                modifiers.opsel = random_opsel & all;
                modifiers.opsel_hi = random_opsel_hi & all;
            }
            if opcode.has(Flags::MIXED) {
                modifiers.abs = random_abs & signed;
            } else {
                modifiers.neg_hi = random_abs & signed;
            }
            if *opcode == Opcode::v_dot4_i32_iu8 {
                modifiers.neg = random_neg & 0b11;
            }
            return;
        }
        let def_half = if info.defs.first().is_some_and(|ty| ty.is_16_bit()) { Modifiers::OPSEL_DEF } else { 0 };
        if self.isa.names_halves {
            modifiers.opsel = random_opsel & (halves | def_half);
        }
        if info.format != Format::Vinterp {
            modifiers.abs = if info.defs.len() < 2 { random_abs & signed } else { 0 };
            modifiers.omod = if is_float && !info.defs[0].is_packed() { self.pick(&Omod::ALL) } else { Omod::None };
        }
    }

    fn dpp(&mut self) -> Dpp {
        use DppControl::*;
        let lanes = self.rng.u8(..);
        let n = self.rng.u8(1..16);
        Dpp {
            control: self.pick(&[
                QuadPerm(lanes),
                RowShl(n),
                RowShr(n),
                RowRor(n),
                RowMirror,
                RowHalfMirror,
                RowShare(n),
                RowXmask(n),
            ]),
            row_mask: self.pick(&[0xf, 0xa]),
            bank_mask: self.pick(&[0xf, 0x3]),
            bound_ctrl: self.rng.bool(),
            fetch_inactive: self.rng.bool(),
        }
    }

    fn graphics(&mut self, Instruction { defs, srcs, modifiers, .. }: &mut Instruction) {
        if let Some(def) = defs.first_mut() {
            *def = self.vgpr();
            modifiers.attribute = self.rng.u8(..32);
            modifiers.channel = self.rng.u8(..4);
            modifiers.wait = self.rng.u8(..16);
            return;
        }
        for src in srcs {
            let reg = self.vgpr();
            *src = self.maybe(reg);
        }
        let targets: &[u8] =
            if self.family == Family::Rdna2 { &[0, 8, 9, 12, 20, 32, 63] } else { &[0, 7, 8, 12, 15, 20, 21, 22] };
        modifiers.target = ExportTarget(self.pick(targets));
        modifiers.done = self.rng.bool();
        modifiers.row_en = self.rng.bool() && self.family != Family::Rdna2;
    }

    fn memory(&mut self, instruction: &mut Instruction) {
        let Instruction { opcode, defs, srcs, modifiers } = instruction;
        let info = opcode.info();
        let data = self.vgpr();
        let address = self.vgpr();
        let tuple = self.sgpr(4);
        let scalar = self.sgpr(2);
        defs.fill(data);
        srcs.fill(data.into());
        if info.format != Format::Ds {
            modifiers.glc = self.rng.bool();
        }
        if info.format != Format::Ds && self.family != Family::Rdna4 {
            modifiers.slc = self.rng.bool() && info.format != Format::Smem;
            modifiers.dlc = self.rng.bool() && info.atomic.is_none();
        }
        match info.format {
            Format::Smem => {
                defs[0] = self.sgpr(4);
                srcs[0] = tuple.into();
                srcs[1] = self.maybe(scalar);
                modifiers.offset = self.rng.i32(if info.srcs[0] == Type::B64 { -1 << 20 } else { 0 }..1 << 20);
            }
            Format::Ds => {
                srcs.fill_with(|| self.vgpr().into());
                if opcode.has(Flags::TWO_ADDRESSES) {
                    modifiers.offset = self.rng.i32(0..256);
                    modifiers.offset1 = self.rng.u8(..);
                } else {
                    modifiers.offset = self.rng.i32(0..1 << 16);
                }
            }
            Format::Mubuf | Format::Mtbuf => {
                modifiers.idxen = self.rng.bool();
                modifiers.offen = self.rng.bool();
                modifiers.offset = self.rng.i32(0..4096);
                modifiers.format = if info.format == Format::Mtbuf { self.rng.u8(1..64) } else { 0 };
                srcs[0] = tuple.into();
                srcs[1] = if modifiers.idxen || modifiers.offen { address.into() } else { Src::Off };
                let zero = if self.family == Family::Rdna4 { Reg::NULL.into() } else { Src::Const(Bits(0)) };
                srcs[2] = self.pick(&[scalar.into(), zero]);
            }
            Format::Mimg => self.image(instruction, tuple),
            _ => {
                srcs[0] = if info.format == Format::Scratch { self.maybe(address) } else { address.into() };
                srcs[1] = self.maybe(scalar);
                if self.family == Family::Rdna2 && info.format == Format::Scratch && srcs[0] != Src::Off {
                    srcs[1] = Src::Off;
                }
                modifiers.offset = self.rng.i32(-2048..2048);
            }
        }
        if info.atomic.is_some() && info.format.is_vmem() && !instruction.modifiers.glc {
            instruction.defs.clear();
        }
    }

    fn image(&mut self, Instruction { opcode, srcs, modifiers, .. }: &mut Instruction, descriptor: Reg) {
        srcs[0] = descriptor.into();
        if opcode.has(Flags::LOAD) {
            srcs[1] = if opcode.has(Flags::SAMPLER) { self.sgpr(4).into() } else { Src::Off };
        }
        modifiers.dim = self.pick(&Dim::ALL[..if opcode.has(Flags::SAMPLER | Flags::LOD) { 6 } else { 8 }]);
        modifiers.unorm = self.rng.bool() && (self.family != Family::Rdna4 || opcode.has(Flags::SAMPLER));
        modifiers.tfe = opcode.has(Flags::LOAD) && self.rng.bool();
        // LLVM's assembler has no gather with both.
        let takes_d16 = opcode.has(Flags::SAMPLER) && *opcode != Opcode::image_get_lod && !modifiers.tfe;
        modifiers.d16 = takes_d16 && self.rng.bool();
        modifiers.dmask = match opcode.info().atomic {
            Some(Atomic::CompareSwap) => 3,
            Some(_) => 1,
            None if opcode.has(Flags::GATHER) => 1 << self.rng.u8(..4),
            None => self.rng.u8(1..16),
        };
        let scattered = self.pick(&[1, self.isa.address_fields(*opcode)]);
        let mut address = Reg::V0;
        for index in 0..opcode.image_addresses(modifiers.dim) {
            address = if index < scattered { self.vgpr() } else { address.offset(1) };
            srcs.push(address.into());
        }
    }
}
