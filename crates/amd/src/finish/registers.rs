//! Sets of physical registers.

use std::ops::{BitAnd, BitOr, BitOrAssign};

use crate::isa::{Reg, RegRange};

/// Two words of scalar registers, then four of VGPRs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct RegSet([u64; 6]);

impl RegSet {
    pub const SIZE: usize = 384;
    pub const EXEC: Self = Self([0, 3 << (Reg::EXEC.0 - 64), 0, 0, 0, 0]);
    pub const VCC: Self = Self([0, 3 << (Reg::VCC.0 - 64), 0, 0, 0, 0]);
    /// The numbered ones, without VCC.
    pub const SGPRS: Self = Self([u64::MAX, (1 << (Reg::SGPR_COUNT - 64)) - 1, 0, 0, 0, 0]);
    pub const VGPRS: Self = Self([0, 0, u64::MAX, u64::MAX, u64::MAX, u64::MAX]);

    pub fn insert(&mut self, range: RegRange) {
        let first = usize::from(range.first.index()) + if range.first.is_vgpr() { 128 } else { 0 };
        if range.first != Reg::NULL {
            (first..first + usize::from(range.dwords)).for_each(|bit| self.0[bit / 64] |= 1 << (bit % 64));
        }
    }

    /// Visits each register by its place in the set, which is below [`Self::SIZE`].
    pub fn for_each(&self, mut visit: impl FnMut(usize)) {
        for (index, &(mut word)) in self.0.iter().enumerate() {
            while word != 0 {
                visit(64 * index + word.trailing_zeros() as usize);
                word &= word - 1;
            }
        }
    }

    #[inline]
    pub fn meets(self, other: Self) -> bool {
        !(self & other).is_empty()
    }

    #[inline]
    pub fn is_empty(self) -> bool {
        let [a, b, c, d, e, f] = self.0;
        a | b | c | d | e | f == 0
    }

    /// Written out, since a build for size would keep the loop.
    #[inline]
    fn combine(self, other: Self, operation: impl Fn(u64, u64) -> u64) -> Self {
        let word = |index: usize| operation(self.0[index], other.0[index]);
        Self([word(0), word(1), word(2), word(3), word(4), word(5)])
    }

    pub fn without(self, other: Self) -> Self {
        self.combine(other, |ours, theirs| ours & !theirs)
    }

    pub fn len(self) -> u32 {
        self.0.into_iter().map(u64::count_ones).sum()
    }

    /// How many SGPRs, and how many VGPRs, it takes to have all of these.
    pub fn extents(self) -> [u32; 2] {
        let extent = |words: &[u64]| {
            words.iter().rposition(|&word| word != 0).map_or(0, |index| 64 * index as u32 + words[index].ilog2() + 1)
        };
        [extent(&(self & Self::SGPRS).0), extent(&self.0[2..])]
    }
}

impl FromIterator<RegRange> for RegSet {
    fn from_iter<I: IntoIterator<Item = RegRange>>(ranges: I) -> Self {
        let mut set = Self::default();
        ranges.into_iter().for_each(|range| set.insert(range));
        set
    }
}

impl BitAnd for RegSet {
    type Output = Self;

    #[inline]
    fn bitand(self, other: Self) -> Self {
        self.combine(other, BitAnd::bitand)
    }
}

impl BitOr for RegSet {
    type Output = Self;

    #[inline]
    fn bitor(self, other: Self) -> Self {
        self.combine(other, BitOr::bitor)
    }
}

impl BitOrAssign for RegSet {
    #[inline]
    fn bitor_assign(&mut self, other: Self) {
        *self = *self | other;
    }
}
