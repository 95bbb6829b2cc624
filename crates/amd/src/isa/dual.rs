//! VOPD: two VALU operations in one instruction, for wave32.

use arrayvec::ArrayVec;

use super::encode::{literal, short_form_fits};
use super::{Instruction, Opcode, Reg, Src, Type};

/// VOPD numbers from here up do not fit the X field.
const FIRST_Y_ONLY: u8 = 16;

impl Instruction {
    /// Joins two instructions, in whichever order the encoding allows, if the register files can serve both at
    /// once. Both halves read their sources before either writes: dependences are for the caller to rule out.
    pub fn pair(first: &Self, second: &Self) -> Option<Self> {
        let (x, y) = if first.opcode.info().dual_code? < FIRST_Y_ONLY { (first, second) } else { (second, first) };
        x.issues_before(y).then(|| Self::join(x, y))
    }

    /// Whether this can be the X half of a pair, with that Y half. The tests that fail most often come first.
    pub(super) fn issues_before(&self, y: &Self) -> bool {
        let is_encodable = |half: &Self| short_form_fits(half, true) && half.modifiers.are_plain();
        self.opcode.info().dual_code.is_some_and(|code| code < FIRST_Y_ONLY)
            && y.opcode.info().dual_code.is_some()
            && !banks_conflict(self, y)
            && fits_constant_bus(self, y)
            && is_encodable(self)
            && is_encodable(y)
    }

    /// The X and Y halves of a pair.
    #[inline]
    pub fn halves(&self) -> Option<[Self; 2]> {
        self.modifiers.dual.map(|second| self.split(second))
    }

    fn split(&self, second: Opcode) -> [Self; 2] {
        let (x_srcs, y_srcs) = self.srcs.split_at(self.opcode.info().srcs.len());
        [Self::new(self.opcode, &self.defs[..1], x_srcs), Self::new(second, &self.defs[1..], y_srcs)]
    }

    pub(super) fn join(x: &Self, y: &Self) -> Self {
        let mut both = Self::new(x.opcode, &[x.defs[0], y.defs[0]], &x.srcs);
        for &src in &y.srcs {
            both.srcs.push(src);
        }
        both.modifiers.dual = Some(y.opcode);
        both
    }
}

/// The first two sources have four banks each; the third source and the destination have two.
fn banks_conflict(x: &Instruction, y: &Instruction) -> bool {
    if x.defs[0].0 % 2 == y.defs[0].0 % 2 {
        return true;
    }
    x.srcs.iter().zip(&y.srcs).zip([4, 4, 2]).any(|(sources, banks)| match sources {
        (Src::Reg(ours), Src::Reg(theirs)) => ours.is_vgpr() && theirs.is_vgpr() && ours.0 % banks == theirs.0 % banks,
        _ => false,
    })
}

/// A pair reads two scalar values at most, and has room for one literal.
fn fits_constant_bus(x: &Instruction, y: &Instruction) -> bool {
    let literals = match (literal(x), literal(y)) {
        (Some(ours), Some(theirs)) if ours != theirs => return false,
        (None, None) => 0,
        _ => 1,
    };
    literals + scalar_registers([x, y]) <= 2
}

/// The number of different SGPRs that a pair reads. VCC counts twice if it is both a lane mask and data.
fn scalar_registers(halves: [&Instruction; 2]) -> usize {
    let mut seen = ArrayVec::<(Reg, bool), 6>::new();
    for half in halves {
        for (src, &ty) in half.srcs.iter().zip(half.opcode.info().srcs) {
            let Some(reg) = src.reg().filter(|reg| !reg.is_vgpr()) else { continue };
            let is_mask = ty == Type::Mask;
            if !seen.contains(&(reg, is_mask)) {
                seen.push((reg, is_mask));
            }
        }
    }
    seen.len()
}
