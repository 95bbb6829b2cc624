//! The immediates of `s_waitcnt`, `s_waitcnt_depctr` and `s_delay_alu`.

use std::fmt;

/// `s_waitcnt`: how many events of each counter may still be outstanding. An instruction holds them packed as RDNA3
/// has them, whatever its generation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Waitcnt {
    pub vm: u8,
    pub lgkm: u8,
    pub exp: u8,
}

impl Waitcnt {
    /// Every counter at its maximum, which waits for nothing.
    pub const NONE: Self = Self { vm: 63, lgkm: 63, exp: 7 };

    pub const fn pack(self) -> u16 {
        (self.vm as u16) << 10 | (self.lgkm as u16) << 4 | self.exp as u16
    }

    pub const fn unpack(imm: u16) -> Self {
        Self { vm: (imm >> 10) as u8, lgkm: (imm >> 4 & 63) as u8, exp: (imm & 7) as u8 }
    }
}

impl fmt::Display for Waitcnt {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let none = Self::NONE;
        let counters = [("vmcnt", self.vm, none.vm), ("expcnt", self.exp, none.exp), ("lgkmcnt", self.lgkm, none.lgkm)];
        let mut separator = "";
        for (name, count, maximum) in counters {
            if count != maximum || *self == none {
                write!(f, "{separator}{name}({count})")?;
                separator = " ";
            }
        }
        Ok(())
    }
}

/// `s_waitcnt_depctr`: how many register accesses of each kind may still be in the pipeline.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Depctr {
    /// VALU writes of VGPRs.
    pub va_vdst: u8,
    /// VALU writes of SGPRs.
    pub va_sdst: u8,
    /// VALU reads of SGPRs.
    pub va_ssrc: u8,
    /// VMEM and DS reads of VGPRs.
    pub vm_vsrc: u8,
    /// VALU writes of VCC.
    pub va_vcc: u8,
    /// SALU writes of SGPRs.
    pub sa_sdst: u8,
}

impl Depctr {
    pub const NONE: Self = Self::unpack(u16::MAX);

    /// The same as comparing with [`Self::NONE`], without a branch for each counter.
    #[inline]
    pub fn waits(self) -> bool {
        let counts = |of: Self| [of.va_vdst, of.va_sdst, of.va_ssrc, of.vm_vsrc, of.va_vcc, of.sa_sdst];
        counts(self) != counts(Self::NONE)
    }

    /// Bits 7:5, which hold no counter of ours, are set.
    pub const fn pack(self) -> u16 {
        let high = (self.va_vdst as u16) << 12 | (self.va_sdst as u16) << 9 | (self.va_ssrc as u16) << 8;
        high | 0xe0 | (self.vm_vsrc as u16) << 2 | (self.va_vcc as u16) << 1 | self.sa_sdst as u16
    }

    pub const fn unpack(imm: u16) -> Self {
        Self {
            va_vdst: (imm >> 12) as u8,
            va_sdst: (imm >> 9 & 7) as u8,
            va_ssrc: (imm >> 8 & 1) as u8,
            vm_vsrc: (imm >> 2 & 7) as u8,
            va_vcc: (imm >> 1 & 1) as u8,
            sa_sdst: (imm & 1) as u8,
        }
    }
}

/// What an instruction named by `s_delay_alu` depends on.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Delay {
    #[default]
    None,
    /// The VALU instruction 1 to 4 back.
    Valu(u8),
    /// The transcendental instruction 1 to 3 back.
    Trans(u8),
    FmaAccumulator,
    /// A SALU result 1 to 3 cycles away.
    Salu(u8),
}

impl Delay {
    const fn code(self) -> u16 {
        (match self {
            Self::None => 0,
            Self::Valu(distance) => distance,
            Self::Trans(distance) => 4 + distance,
            Self::FmaAccumulator => 8,
            Self::Salu(cycles) => 8 + cycles,
        }) as u16
    }

    const fn from_code(code: u8) -> Self {
        match code {
            0 => Self::None,
            1..=4 => Self::Valu(code),
            5..=7 => Self::Trans(code - 4),
            8 => Self::FmaAccumulator,
            _ => Self::Salu(code - 8),
        }
    }
}

impl fmt::Display for Delay {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::None => f.write_str("NO_DEP"),
            Self::Valu(distance) => write!(f, "VALU_DEP_{distance}"),
            Self::Trans(distance) => write!(f, "TRANS32_DEP_{distance}"),
            Self::FmaAccumulator => f.write_str("FMA_ACCUM_CYCLE_1"),
            Self::Salu(cycles) => write!(f, "SALU_CYCLE_{cycles}"),
        }
    }
}

/// `s_delay_alu`: `first` is for the next instruction, and `second` for the one `skip` (0 to 5) after that.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct DelayAlu {
    pub first: Delay,
    pub skip: u8,
    pub second: Delay,
}

impl DelayAlu {
    pub const fn pack(self) -> u16 {
        self.first.code() | (self.skip as u16) << 4 | self.second.code() << 7
    }

    pub const fn unpack(imm: u16) -> Self {
        Self {
            first: Delay::from_code((imm & 15) as u8),
            skip: (imm >> 4 & 7) as u8,
            second: Delay::from_code((imm >> 7 & 15) as u8),
        }
    }
}

impl fmt::Display for DelayAlu {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "instid0({})", self.first)?;
        match self.skip {
            0 => {}
            1 => f.write_str(" | instskip(NEXT)")?,
            skip => write!(f, " | instskip(SKIP_{})", skip - 1)?,
        }
        if self.second != Delay::None {
            write!(f, " | instid1({})", self.second)?;
        }
        Ok(())
    }
}
