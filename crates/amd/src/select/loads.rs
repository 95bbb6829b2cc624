//! Merges the loads of single words and descriptors that lowering made into the widest loads that fit.
//!
//! Each region is planned before it is selected. The first word of a merged load to be reached then emits it for all.

use ir::{Attributes, Flags, Op, OriginId, RegionId, SideTable, Value};

use super::Selector;
use super::memory::Offset;
use crate::intrinsic::{Access, Intrinsic, Space};
use crate::mir::Operand;

/// How many instructions ahead of its place a word may be loaded, and so hold a register.
const WINDOW: u32 = 96;
/// How many instructions an `if` and a loop count as.
const IF_LENGTH: u32 = 1 + WINDOW / 4;
const LOOP_LENGTH: u32 = WINDOW;

const MAX_SCALAR_DWORDS: u32 = 16;
const MAX_VECTOR_DWORDS: u32 = 4;

/// How many SGPRs the descriptors of images may hold between their uses.
const KEPT_DESCRIPTOR_DWORDS: u8 = 60;

#[derive(Default)]
pub struct LoadPlan {
    /// The descriptors of images and samplers that have been used.
    descriptors: SideTable<Value, Option<Descriptor>>,
    kept_dwords: u8,
    /// For the first word of each merged load to be reached: that load's index.
    leaders: SideTable<Value, Option<u32>>,
    merged: Vec<MergedLoad>,
    /// The origin of each merged load, paired with that of each word in it that has another.
    pub merged_origins: Vec<(OriginId, OriginId)>,
}

#[derive(Clone, Copy)]
struct Descriptor {
    uses_left: u32,
    /// It stays in SGPRs until its last use. Otherwise it is loaded again for each.
    is_kept: bool,
}

#[derive(Default)]
struct MergedLoad {
    offset: Offset,
    dwords: u8,
    /// Each value, and the dword of the result where it begins.
    parts: Vec<(Value, u8)>,
}

/// Words that one instruction can load agree in all of this.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Source {
    space: Space,
    resource: Value,
    base: Option<Value>,
    is_scalar: bool,
    coherent: bool,
    /// For memory that can change, the number of effects before the load.
    epoch: Option<u32>,
}

#[derive(Clone, Copy)]
struct Word {
    source: Source,
    /// In the region, in instructions.
    position: u32,
    offset: u32,
    /// More than one for a descriptor.
    dwords: u32,
    value: Value,
}

impl Selector<'_> {
    pub fn plan_loads(&mut self, region: RegionId) {
        let mut words = self.loaded_words(region);
        words.sort_by_key(|word| (word.source, word.offset));
        for mut rest in words.chunk_by(|a, b| a.source == b.source) {
            while !rest.is_empty() {
                let (count, dwords) = self.widest_load(rest);
                self.plan_load(&rest[..count], dwords);
                rest = &rest[count..];
            }
        }
    }

    fn loaded_words(&self, region: RegionId) -> Vec<Word> {
        let mut words = Vec::new();
        let mut epoch = 0;
        let mut position = 0;
        for &value in &self.function.regions[region] {
            let op = self.op(value);
            position += match op {
                Op::r#if => IF_LENGTH,
                Op::r#loop => LOOP_LENGTH,
                _ => 1,
            };
            // A volatile load has an epoch to itself, so that it is merged with no other.
            let is_volatile = self.function[value].flags.contains(Flags::ATOMIC);
            if is_volatile || matches!(op, Op::r#if | Op::r#loop) || op.is(Attributes::EFFECT) {
                epoch += 1;
            }
            let access = match self.intrinsics.of(self.function, value) {
                Some(Intrinsic::Load(access @ Access { bytes: 4, .. })) => access,
                Some(Intrinsic::Descriptor { offset }) => Access::words(Space::Global, offset),
                _ => continue,
            };
            let Offset { base, constant } = self.split_offset(value, access);
            let source = Source {
                space: access.space,
                resource: self.args(value)[0],
                base,
                is_scalar: self.is_scalar(value),
                coherent: access.coherent,
                epoch: (op == Op::target_load).then_some(epoch),
            };
            words.push(Word { source, position, offset: constant, dwords: self.dwords(value).into(), value });
            if is_volatile {
                epoch += 1;
            }
        }
        words
    }

    /// How many of the first words to load at once, and how many dwords that takes.
    fn widest_load(&self, words: &[Word]) -> (usize, u8) {
        let first = words[0];
        let Source { space, base, is_scalar, .. } = first.source;
        let alignment = self.alignment(Offset { base, constant: first.offset });
        let mut earliest = u32::MAX;
        let mut latest = 0;
        let mut wanted = 0;
        let mut best_count = 1;
        let mut best_dwords = first.dwords;
        for (word, count) in words.iter().zip(1usize..) {
            earliest = earliest.min(word.position);
            latest = latest.max(word.position);
            wanted += word.dwords;
            let distance = word.offset - first.offset;
            let span = distance / 4 + word.dwords;
            // A descriptor's SGPRs must be aligned within those of the load.
            let is_aligned = distance.is_multiple_of(4 * word.dwords) && word.dwords <= first.dwords;
            if latest - earliest > WINDOW || span > MAX_SCALAR_DWORDS || !is_aligned {
                break;
            }

            let dwords = if is_scalar { span.next_power_of_two() } else { span };
            let is_possible = if is_scalar {
                // Nothing guards the end of what a pointer points at, so such a load cannot be rounded up.
                2 * wanted >= dwords && (space != Space::Global || dwords == span)
            } else {
                wanted >= span && span <= MAX_VECTOR_DWORDS && (space != Space::Shared || span <= 2 || alignment >= 16)
            };
            if is_possible && dwords >= best_dwords {
                best_count = count;
                best_dwords = dwords;
            }
        }
        (best_count, best_dwords as u8)
    }

    fn plan_load(&mut self, words: &[Word], dwords: u8) {
        let leader = words.iter().min_by_key(|word| word.position).expect("a word").value;
        let offset = Offset { base: words[0].source.base, constant: words[0].offset };
        let parts = words.iter().map(|word| (word.value, ((word.offset - offset.constant) / 4) as u8)).collect();
        self.loads.leaders[leader] = Some(self.loads.merged.len() as u32);
        self.loads.merged.push(MergedLoad { offset, dwords, parts });
    }

    pub fn load(&mut self, value: Value, access: Access) -> Operand {
        let resource = self.args(value)[0];
        if access.bytes < 4 {
            self.vector_load(resource, access, self.split_offset(value, access), 1)
        } else if self.is_scalar(value) {
            self.merged_scalar_load(value)
        } else {
            self.merged_load(value, |this, offset, dwords| this.vector_load(resource, access, offset, dwords))
        }
    }

    /// Where many descriptors are each used more than once, loading some again is cheaper than spilling them.
    pub fn image_descriptor(&mut self, value: Value) -> Operand {
        let dwords = self.dwords(value);
        let is_in_sgprs = self.use_descriptor(value, dwords);
        match self.intrinsics.of(self.function, value) {
            Some(Intrinsic::Descriptor { offset }) if !is_in_sgprs => {
                let offset = self.split_offset(value, Access::words(Space::Global, offset));
                self.scalar_load(self.args(value)[0], offset, dwords)
            }
            _ => self.in_sgprs(self.get(value), dwords),
        }
    }

    /// Counts one use of a descriptor, and tells whether its first load serves for it.
    fn use_descriptor(&mut self, value: Value, dwords: u8) -> bool {
        let plan = &mut self.loads;
        let known = plan.descriptors[value];
        let mut descriptor = known.unwrap_or(Descriptor {
            uses_left: self.facts[value].uses,
            is_kept: plan.kept_dwords + dwords <= KEPT_DESCRIPTOR_DWORDS,
        });
        let is_first_use = known.is_none();
        descriptor.uses_left = descriptor.uses_left.wrapping_sub(1);
        if descriptor.is_kept && is_first_use {
            plan.kept_dwords += dwords;
        }
        if descriptor.is_kept && descriptor.uses_left == 0 {
            plan.kept_dwords -= dwords;
        }
        plan.descriptors[value] = Some(descriptor);
        is_first_use || descriptor.is_kept
    }

    pub fn merged_scalar_load(&mut self, value: Value) -> Operand {
        let resource = self.args(value)[0];
        self.merged_load(value, |this, offset, dwords| this.scalar_load(resource, offset, dwords))
    }

    /// If `value` leads a merged load, `emit` is asked for that, with its number of dwords.
    fn merged_load(&mut self, value: Value, emit: impl FnOnce(&mut Self, Offset, u8) -> Operand) -> Operand {
        if let Some(index) = self.loads.leaders[value] {
            let MergedLoad { offset, dwords, parts } = std::mem::take(&mut self.loads.merged[index as usize]);
            let loaded = emit(self, offset, dwords);
            for (part, start) in parts {
                self.operands[part] = loaded.slice(start, self.dwords(part));
                let origin = self.function[part].origin;
                if origin != self.origin {
                    self.loads.merged_origins.push((self.origin, origin));
                }
            }
        }
        self.operands[value]
    }
}
