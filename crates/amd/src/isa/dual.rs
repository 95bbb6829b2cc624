//! VOPD: two VALU operations in one instruction, for wave32.

use arrayvec::ArrayVec;

use super::encode::{literal, short_form_fits};
use super::{Instruction, Modifiers, Reg, Src, Type};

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
        let is_encodable = |half: &Self| short_form_fits(half) && half.modifiers == Modifiers::default();
        let fits_bus = || match (literal(self), literal(y)) {
            (Some(ours), Some(theirs)) if ours != theirs => false,
            (ours, theirs) => scalar_registers([self, y]) + usize::from(ours.or(theirs).is_some()) <= 2,
        };
        self.opcode.info().dual_code.is_some_and(|code| code < FIRST_Y_ONLY)
            && y.opcode.info().dual_code.is_some()
            && !banks_conflict(self, y)
            && fits_bus()
            && is_encodable(self)
            && is_encodable(y)
    }

    /// The X and Y halves of a pair.
    pub fn halves(&self) -> Option<[Self; 2]> {
        let second = self.modifiers.dual?;
        let (x_srcs, y_srcs) = self.srcs.split_at(self.opcode.info().srcs.len());
        Some([Self::new(self.opcode, &self.defs[..1], x_srcs), Self::new(second, &self.defs[1..], y_srcs)])
    }

    pub(super) fn join(x: &Self, y: &Self) -> Self {
        let mut both = Self::new(x.opcode, &[x.defs[0], y.defs[0]], &x.srcs);
        y.srcs.iter().for_each(|&src| both.srcs.push(src));
        both.modifiers.dual = Some(y.opcode);
        both
    }
}

/// The first two sources have four banks each; the third source and the destination have two.
fn banks_conflict(x: &Instruction, y: &Instruction) -> bool {
    let bank = |src: &Src, banks: u16| src.reg().filter(|reg| reg.is_vgpr()).map(|reg| reg.0 % banks);
    let same_bank = |((ours, theirs), banks)| bank(ours, banks).is_some() && bank(ours, banks) == bank(theirs, banks);
    x.defs[0].0 % 2 == y.defs[0].0 % 2 || x.srcs.iter().zip(&y.srcs).zip([4, 4, 2]).any(same_bank)
}

/// The number of different SGPRs that a pair reads. VCC counts twice if it is both a lane mask and data.
fn scalar_registers(halves: [&Instruction; 2]) -> usize {
    let mut seen = ArrayVec::<(Reg, bool), 6>::new();
    for half in halves {
        for (src, &ty) in half.srcs.iter().zip(half.opcode.info().srcs) {
            let read = src.reg().filter(|reg| !reg.is_vgpr()).map(|reg| (reg, ty == Type::Mask));
            seen.extend(read.filter(|read| !seen.contains(read)));
        }
    }
    seen.len()
}
