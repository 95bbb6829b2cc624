//! Physical registers and the wave size.

use std::fmt;

use ir::push_decimal;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum WaveSize {
    #[default]
    Wave32,
    Wave64,
}

impl WaveSize {
    pub const fn lanes(self) -> usize {
        match self {
            Self::Wave32 => 32,
            Self::Wave64 => 64,
        }
    }

    /// The number of SGPRs in a lane mask.
    pub const fn mask_dwords(self) -> u16 {
        match self {
            Self::Wave32 => 1,
            Self::Wave64 => 2,
        }
    }

    /// The mask with every lane set.
    pub const fn full_mask(self) -> u64 {
        u64::MAX >> (64 - self.lanes())
    }
}

/// A register, numbered as a VALU source field of RDNA3 numbers it. A wide operand is named by its first register.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Reg(pub u16);

impl Reg {
    pub const SGPR_COUNT: u16 = 106;
    pub const VGPR_COUNT: u16 = 256;

    pub const VCC: Self = Self(106);
    pub const VCC_HI: Self = Self(107);
    /// The trap handler's sixteen registers, some of which bring arguments on RDNA4.
    const TTMP0: Self = Self(108);
    /// Reads as zero and ignores writes, at any width.
    pub const NULL: Self = Self(124);
    pub const M0: Self = Self(125);
    pub const EXEC: Self = Self(126);
    pub const EXEC_HI: Self = Self(127);
    pub const SCC: Self = Self(253);
    pub const V0: Self = Self(256);
    /// One more than the highest number, for tables by register.
    pub const LIMIT: u16 = Self::V0.0 + Self::VGPR_COUNT;

    pub const fn sgpr(index: u16) -> Self {
        debug_assert!(index < Self::SGPR_COUNT);
        Self(index)
    }

    pub const fn vgpr(index: u16) -> Self {
        debug_assert!(index < Self::VGPR_COUNT);
        Self(Self::V0.0 + index)
    }

    pub const fn ttmp(index: u16) -> Self {
        Self::TTMP0.offset(index)
    }

    pub const fn is_ttmp(self) -> bool {
        Self::TTMP0.0 <= self.0 && self.0 < Self::NULL.0
    }

    pub const fn is_vgpr(self) -> bool {
        self.0 >= Self::V0.0
    }

    /// The number within the register's own file.
    pub const fn index(self) -> u16 {
        self.0 % Self::V0.0
    }

    /// The register `dwords` further on.
    pub const fn offset(self, dwords: u16) -> Self {
        Self(self.0 + dwords)
    }

    pub const fn range(self, dwords: u16) -> RegRange {
        RegRange { first: self, dwords }
    }
}

/// Consecutive registers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct RegRange {
    pub first: Reg,
    pub dwords: u16,
}

impl RegRange {
    pub fn regs(self) -> impl Iterator<Item = Reg> + Clone {
        (0..self.dwords).map(move |dword| self.first.offset(dword))
    }

    pub const fn overlaps(self, other: Self) -> bool {
        self.first.0 < other.first.0 + other.dwords && other.first.0 < self.first.0 + self.dwords
    }

    /// Whether the hardware has these registers, at an alignment it accepts.
    pub fn is_valid(self) -> bool {
        let end = self.first.0 + self.dwords;
        match self.first {
            Reg::NULL | Reg::SCC => true,
            Reg::VCC | Reg::EXEC => self.dwords <= 2,
            Reg::VCC_HI | Reg::EXEC_HI | Reg::M0 => self.dwords == 1,
            first if first.is_ttmp() => self.dwords == 1,
            first if first.is_vgpr() => end <= Reg::LIMIT,
            first => end <= Reg::SGPR_COUNT && first.0.is_multiple_of(self.dwords.next_power_of_two().min(4)),
        }
    }
}

impl fmt::Display for RegRange {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut text = String::new();
        self.append_to(&mut text);
        f.write_str(&text)
    }
}

impl RegRange {
    pub(super) fn append_to(self, out: &mut String) {
        let index = u32::from(self.first.index());
        if self.first.is_ttmp() {
            out.push_str("ttmp");
            return push_decimal(out, index - u32::from(Reg::TTMP0.0));
        }
        if let Some(name) = self.special_name() {
            return out.push_str(name);
        }
        out.push(if self.first.is_vgpr() { 'v' } else { 's' });
        if self.dwords == 1 {
            return push_decimal(out, index);
        }
        out.push('[');
        push_decimal(out, index);
        out.push(':');
        push_decimal(out, index + u32::from(self.dwords) - 1);
        out.push(']');
    }

    fn special_name(self) -> Option<&'static str> {
        Some(match (self.first, self.dwords) {
            (Reg::VCC, 1) => "vcc_lo",
            (Reg::VCC, _) => "vcc",
            (Reg::VCC_HI, _) => "vcc_hi",
            (Reg::EXEC, 1) => "exec_lo",
            (Reg::EXEC, _) => "exec",
            (Reg::EXEC_HI, _) => "exec_hi",
            (Reg::NULL, _) => "null",
            (Reg::M0, _) => "m0",
            (Reg::SCC, _) => "scc",
            _ => return None,
        })
    }
}

impl fmt::Display for Reg {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.range(1).fmt(f)
    }
}

impl fmt::Debug for Reg {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
