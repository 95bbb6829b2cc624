//! Merges the loads of single words and descriptors that lowering made into the widest loads that fit.
//!
//! Each region is planned before it is selected. The first word of a merged load to be reached then emits it for all.

use ir::{OriginId, RegionId, SideTable, Value};
use machine::merge::{self, Span};

use super::Selector;
use super::memory::Offset;
use crate::intrinsic::{Access, Intrinsic, Space};
use crate::lower::is_push_constant_pointer;
use crate::mir::Operand;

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

impl LoadPlan {
    fn add(&mut self, words: &[Word], dwords: u8) {
        let offset = Offset { base: words[0].span.memory.base, constant: words[0].span.offset };
        let parts = words.iter().map(|word| (word.value, ((word.span.offset - offset.constant) / 4) as u8)).collect();
        self.leaders[merge::leader(words)] = Some(self.merged.len() as u32);
        self.merged.push(MergedLoad { offset, dwords, parts });
    }
}

/// Words that one instruction can load agree in all of this.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Source {
    space: Space,
    resource: Value,
    base: Option<Value>,
    is_scalar: bool,
    coherent: bool,
}

/// A load of one word, or of a descriptor.
type Word = merge::Access<Source>;

impl Selector<'_> {
    pub fn plan_loads(&mut self, region: RegionId) {
        let mut plan = std::mem::take(&mut self.loads);
        let take = |words: &[Word]| {
            let (count, dwords) = self.widest_load(words);
            plan.add(&words[..count], dwords);
            count
        };
        merge::group_loads(self.function, region, |value| self.loaded_span(value), take);
        self.loads = plan;
    }

    fn loaded_span(&self, value: Value) -> Option<Span<Source>> {
        let access = match self.intrinsics.of(self.function, value)? {
            Intrinsic::Load(access @ Access { bytes: 4, .. }) => access,
            Intrinsic::Descriptor { offset } => Access::words(Space::Global, offset),
            _ => return None,
        };
        let Offset { base, constant } = self.split_offset(value, access);
        let memory = Source {
            space: access.space,
            resource: self.args(value)[0],
            base,
            is_scalar: self.is_scalar(value),
            coherent: access.coherent,
        };
        Some(Span { memory, offset: constant, dwords: self.dwords(value).into() })
    }

    /// How many of the first words to load at once, and how many dwords that takes.
    fn widest_load(&self, words: &[Word]) -> (usize, u8) {
        let first = words[0].span;
        let Source { space, resource, base, is_scalar, .. } = first.memory;
        let is_push_constant = base.is_none() && is_push_constant_pointer(self.function, self.intrinsics, resource);
        let readable_end = if is_push_constant { self.push_constant_bytes } else { 0 };
        let alignment = self.alignment(Offset { base, constant: first.offset });
        let mut wanted = 0;
        let mut best_count = 1;
        let mut best_dwords = first.dwords;
        for (word, count) in words.iter().map(|word| word.span).zip(1usize..) {
            wanted += word.dwords;
            let distance = word.offset - first.offset;
            let span = distance / 4 + word.dwords;
            // A descriptor's SGPRs must be aligned within those of the load.
            let is_aligned = distance.is_multiple_of(4 * word.dwords.min(4));
            // A sampler, its padding and the next image would keep that image in SGPRs long before its use.
            let leaps_to_image = word.dwords > first.dwords && wanted < span;
            if span > MAX_SCALAR_DWORDS || !is_aligned || leaps_to_image {
                break;
            }

            let dwords = if is_scalar { span.next_power_of_two() } else { span };
            let is_possible = if is_scalar {
                // Nothing guards the end of what a pointer points at, so a load is rounded up only where that is known.
                let is_readable = dwords == span || first.offset.saturating_add(4 * dwords) <= readable_end;
                2 * wanted >= dwords && (space != Space::Global || is_readable)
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
