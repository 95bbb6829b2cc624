//! The table that gives a back end's own meanings to the IR's `target_*` instructions.

use std::hash::Hash;

use ir::{Function, Imm, Inst, Op, Value};
use rustc_hash::{FxBuildHasher, FxHashMap};

/// Few shaders have more different intrinsics.
const USUAL_COUNT: usize = 56;

/// Equal intrinsics get equal numbers, so that value numbering sees them as such.
pub struct Intrinsics<T> {
    list: Vec<T>,
    numbers: FxHashMap<T, u32>,
}

impl<T> Default for Intrinsics<T> {
    fn default() -> Self {
        Self {
            list: Vec::with_capacity(USUAL_COUNT),
            numbers: FxHashMap::with_capacity_and_hasher(USUAL_COUNT, FxBuildHasher),
        }
    }
}

impl<T: Copy + Eq + Hash> Intrinsics<T> {
    pub fn intern(&mut self, intrinsic: T) -> Imm {
        let next = self.list.len() as u32;
        let number = *self.numbers.entry(intrinsic).or_insert(next);
        if number == next {
            self.list.push(intrinsic);
        }
        Imm::Index(number)
    }

    /// Whether any instruction has been given it.
    pub fn contains(&self, intrinsic: T) -> bool {
        self.numbers.contains_key(&intrinsic)
    }

    #[inline]
    pub fn of(&self, function: &Function, value: Value) -> Option<T> {
        match function[value] {
            Inst { op, imm: Imm::Index(number), .. } if Op::TARGET_OPS.contains(&op) => {
                self.list.get(number as usize).copied()
            }
            _ => None,
        }
    }
}
