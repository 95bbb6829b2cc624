//! A number for each of the two register files.

use std::ops::{Add, AddAssign, Index, IndexMut, Sub};

use crate::mir::File;

/// How many scalar and vector registers are live, allowed or spilled. Indexing by [`File`] counts whole-wave
/// registers among the VGPRs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct RegCounts<T = u16> {
    pub sgprs: T,
    pub vgprs: T,
}

impl<T> RegCounts<T> {
    pub fn map<U>(self, convert: impl Fn(T) -> U) -> RegCounts<U> {
        RegCounts { sgprs: convert(self.sgprs), vgprs: convert(self.vgprs) }
    }
}

impl<T: Ord> RegCounts<T> {
    /// The greater count of each file.
    pub fn max(self, other: Self) -> Self {
        Self { sgprs: self.sgprs.max(other.sgprs), vgprs: self.vgprs.max(other.vgprs) }
    }
}

impl<T: Add<Output = T>> Add for RegCounts<T> {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self { sgprs: self.sgprs + other.sgprs, vgprs: self.vgprs + other.vgprs }
    }
}

impl<T: AddAssign> AddAssign for RegCounts<T> {
    fn add_assign(&mut self, other: Self) {
        self.sgprs += other.sgprs;
        self.vgprs += other.vgprs;
    }
}

impl<T: Sub<Output = T>> Sub for RegCounts<T> {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self { sgprs: self.sgprs - other.sgprs, vgprs: self.vgprs - other.vgprs }
    }
}

impl<T> Index<File> for RegCounts<T> {
    type Output = T;

    fn index(&self, file: File) -> &T {
        match file {
            File::Sgpr => &self.sgprs,
            File::Vgpr | File::WholeWave => &self.vgprs,
        }
    }
}

impl<T> IndexMut<File> for RegCounts<T> {
    fn index_mut(&mut self, file: File) -> &mut T {
        match file {
            File::Sgpr => &mut self.sgprs,
            File::Vgpr | File::WholeWave => &mut self.vgprs,
        }
    }
}
