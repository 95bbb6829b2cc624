//! VOPD: two VALU operations in one instruction, for wave32.

use super::encode::{literal, short_form_fits};
use super::{Instruction, Modifiers, Reg, Src, Type};
use arrayvec::ArrayVec;

/// VOPD numbers from here up do not fit the X field.
const FIRST_Y_ONLY: u8 = 16;

impl Instruction {
    /// Joins two instructions, in whichever order the encoding allows, if the register files can serve both at
    /// once. Both halves read their sources before either writes: dependences are for the caller to rule out.
    pub fn pair(first: &Self, second: &Self) -> Option<Self> {
        let (x, y) = if first.opcode.info().dual_code? < FIRST_Y_ONLY { (first, second) } else { (second, first) };
        let encodable = |half: &Self| {
            half.opcode.info().dual_code.is_some() && half.modifiers == Modifiers::default() && short_form_fits(half)
        };
        if !encodable(x) || !encodable(y) || x.opcode.info().dual_code? >= FIRST_Y_ONLY || banks_conflict(x, y) {
            return None;
        }
        let both = Self::join(x, y);
        let literal = match (literal(x), literal(y)) {
            (Some(ours), Some(theirs)) if ours != theirs => return None,
            (ours, theirs) => ours.or(theirs),
        };
        (scalar_registers(&both) + usize::from(literal.is_some()) <= 2).then_some(both)
    }

    /// The X and Y halves of a pair.
    pub fn halves(&self) -> Option<[Self; 2]> {
        let second = self.modifiers.dual?;
        let (x_srcs, y_srcs) = self.srcs.split_at(self.opcode.info().srcs.len());
        Some([Self::new(self.opcode, &self.defs[..1], x_srcs), Self::new(second, &self.defs[1..], y_srcs)])
    }

    pub(super) fn join(x: &Self, y: &Self) -> Self {
        let mut both = x.clone();
        both.defs.push(y.defs[0]);
        both.srcs.extend(y.srcs.iter().copied());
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
fn scalar_registers(pair: &Instruction) -> usize {
    let mut seen = ArrayVec::<(Reg, bool), 6>::new();
    for (index, src) in pair.srcs.iter().enumerate() {
        let Some(reg) = src.reg().filter(|reg| !reg.is_vgpr()) else { continue };
        let read = (reg, pair.src_type(index) == Type::Mask);
        if !seen.contains(&read) {
            seen.push(read);
        }
    }
    seen.len()
}
