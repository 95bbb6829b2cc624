//! Sets of physical registers.

use std::ops::{BitAnd, BitOr, BitOrAssign};

use crate::isa::{Reg, RegRange};
use crate::reg_counts::RegCounts;

/// Two words of scalar registers, then four of VGPRs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct RegSet([u64; 6]);

/// The index of `v0`.
const FIRST_VGPR: usize = 128;

impl RegSet {
    pub const SIZE: usize = 384;
    pub const EMPTY: Self = Self([0; 6]);
    pub const EXEC: Self = Self([0, 3 << (Reg::EXEC.0 - 64), 0, 0, 0, 0]);
    pub const VCC: Self = Self([0, 3 << (Reg::VCC.0 - 64), 0, 0, 0, 0]);
    /// The numbered ones, without VCC.
    pub const SGPRS: Self = Self([u64::MAX, (1 << (Reg::SGPR_COUNT - 64)) - 1, 0, 0, 0, 0]);
    pub const VGPRS: Self = Self([0, 0, u64::MAX, u64::MAX, u64::MAX, u64::MAX]);

    #[inline]
    pub fn insert(&mut self, range: RegRange) {
        if range.first == Reg::NULL {
            return;
        }
        let file_start = if range.first.is_vgpr() { FIRST_VGPR } else { 0 };
        let first = file_start + usize::from(range.first.index());
        let (word, bit) = (first / 64, first % 64);
        let ones = (1 << range.dwords) - 1;
        self.0[word] |= ones << bit;
        if bit + usize::from(range.dwords) > 64 {
            self.0[word + 1] |= ones >> (64 - bit);
        }
    }

    /// Visits each register's index in the set, which is below [`Self::SIZE`].
    #[inline(always)]
    pub fn for_each_index(&self, mut visit: impl FnMut(usize)) {
        // Few shaders reach the last words.
        let [.., third_last, second_last, last] = self.0;
        let words = if third_last | second_last | last == 0 { &self.0[..3] } else { &self.0[..] };
        for (word, &(mut bits)) in words.iter().enumerate() {
            while bits != 0 {
                visit(64 * word + bits.trailing_zeros() as usize);
                bits &= bits - 1;
            }
        }
    }

    #[inline]
    pub fn intersects(self, other: Self) -> bool {
        !(self & other).is_empty()
    }

    #[inline]
    pub fn is_empty(self) -> bool {
        let [a, b, c, d, e, f] = self.0;
        a | b | c | d | e | f == 0
    }

    /// Unrolled by hand for speed: the WebAssembly build would keep a loop.
    #[inline]
    fn combine(self, other: Self, operation: impl Fn(u64, u64) -> u64) -> Self {
        let word = |index: usize| operation(self.0[index], other.0[index]);
        Self([word(0), word(1), word(2), word(3), word(4), word(5)])
    }

    pub fn without(self, other: Self) -> Self {
        self.combine(other, |ours, theirs| ours & !theirs)
    }

    /// With the other register of each aligned pair.
    pub fn whole_pairs(self) -> Self {
        const EVEN: u64 = 0x5555_5555_5555_5555;
        Self(self.0.map(|word| ((word | word >> 1) & EVEN) * 3))
    }

    pub fn len(self) -> u32 {
        self.0.into_iter().map(u64::count_ones).sum()
    }

    /// How many are not VGPRs.
    pub fn scalar_count(self) -> u32 {
        self.0[0].count_ones() + self.0[1].count_ones()
    }

    /// One more than the number of the highest register of each file. VCC and the other special ones do not count.
    pub fn extents(self) -> RegCounts<u32> {
        let extent = |words: &[u64]| match words.iter().rposition(|&word| word != 0) {
            Some(last) => 64 * last as u32 + words[last].ilog2() + 1,
            None => 0,
        };
        RegCounts { sgprs: extent(&(self & Self::SGPRS).0), vgprs: extent(&self.0[FIRST_VGPR / 64..]) }
    }
}

impl FromIterator<RegRange> for RegSet {
    fn from_iter<I: IntoIterator<Item = RegRange>>(ranges: I) -> Self {
        let mut set = Self::EMPTY;
        for range in ranges {
            set.insert(range);
        }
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_range_may_span_two_words() {
        for dwords in [1, 2, 3, 16] {
            for first in 0..=Reg::VGPR_COUNT - dwords {
                let mut indices = Vec::new();
                RegSet::from_iter([Reg::vgpr(first).range(dwords)]).for_each_index(|index| indices.push(index));
                let start = FIRST_VGPR + usize::from(first);
                assert_eq!(indices, Vec::from_iter(start..start + usize::from(dwords)));
            }
        }
    }
}
