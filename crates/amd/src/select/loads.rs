//! Merges the loads of single words and descriptors that lowering made into the widest loads that fit.

use ir::{Attributes, Flags, Op, OriginId, RegionId, SideTable, Value};

use super::Selector;
use crate::intrinsic::{Access, Intrinsic, Space};
use crate::mir::Operand;

/// How many instructions ahead of its place a word may be loaded, and so hold a register.
const WINDOW: u32 = 96;

/// How many SGPRs the descriptors of images may hold between their uses.
const KEPT_DESCRIPTOR_DWORDS: u8 = 60;

#[derive(Default)]
pub struct Plan {
    /// For each descriptor of an image or sampler that has been used: how many uses remain, and whether it is kept.
    descriptors: SideTable<Value, Option<(u32, bool)>>,
    kept_dwords: u8,
    /// For the first word of each merged load to be reached: that load.
    leaders: SideTable<Value, Option<u32>>,
    loads: Vec<Merged>,
    /// Of each merged load, and of a word in it that came from elsewhere.
    pub origins: Vec<(OriginId, OriginId)>,
}

#[derive(Default)]
struct Merged {
    base: Option<Value>,
    start: u32,
    dwords: u8,
    words: Vec<(Value, u32)>,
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
    position: u32,
    offset: u32,
    /// More than one for a descriptor.
    dwords: u32,
    value: Value,
}

/// Emits a load, from its computed offset, its constant offset and its number of dwords.
type Emit<'a, S> = &'a dyn Fn(&mut S, Option<Value>, u32, u8) -> Operand;

impl Selector<'_> {
    pub fn plan_loads(&mut self, region: RegionId) {
        let mut words = Vec::new();
        let mut epoch = 0;
        let mut position = 0;
        for &value in &self.function.regions[region] {
            let op = self.op(value);
            let is_control = matches!(op, Op::r#if | Op::r#loop);
            // A volatile load has an epoch to itself, so that it is merged with no other.
            let is_volatile = self.function[value].flags.contains(Flags::ATOMIC);
            epoch += u32::from(is_control || is_volatile || op.is(Attributes::EFFECT));
            position += if op == Op::r#loop { WINDOW } else { 1 + u32::from(is_control) * WINDOW / 4 };
            let (Access { space, coherent, .. }, (base, offset)) = match self.intrinsics.of(self.function, value) {
                Some(Intrinsic::Load(access @ Access { bytes: 4, .. })) => (access, self.split_offset(value, access)),
                Some(Intrinsic::Descriptor { offset }) => {
                    let access = Access { space: Space::Global, offset, bytes: 4, coherent: false };
                    (access, self.split_offset(value, access))
                }
                _ => continue,
            };
            let source = Source {
                space,
                resource: self.args(value)[0],
                base,
                is_scalar: self.is_scalar(value),
                coherent,
                epoch: (op == Op::target_load).then_some(epoch),
            };
            words.push(Word { source, position, offset, dwords: self.dwords(value).into(), value });
            epoch += u32::from(is_volatile);
        }
        words.sort_by_key(|word| (word.source, word.offset));
        for mut rest in words.chunk_by_mut(|a, b| a.source == b.source) {
            while !rest.is_empty() {
                let (count, dwords) = self.widest_load(rest);
                let merged = rest.split_off_mut(..count).expect("enough words");
                let leader = merged.iter().min_by_key(|word| word.position).expect("a word").value;
                self.merged.leaders[leader] = Some(self.merged.loads.len() as u32);
                let words = merged.iter().map(|word| (word.value, word.offset)).collect();
                self.merged.loads.push(Merged { base: merged[0].source.base, start: merged[0].offset, dwords, words });
            }
        }
    }

    /// How many of the first words to load at once, and how many dwords that takes.
    fn widest_load(&self, words: &[Word]) -> (usize, u8) {
        let Word { source, offset: start, .. } = words[0];
        let alignment =
            source.base.map_or(32, |base| self.facts[base].known.trailing_zeros.into()).min(start.trailing_zeros());
        let mut earliest = u32::MAX;
        let mut latest = 0;
        let mut wanted = 0;
        let mut best = (1, words[0].dwords as u8);
        for (word, count) in words.iter().zip(1usize..) {
            earliest = earliest.min(word.position);
            latest = latest.max(word.position);
            wanted = wanted + word.dwords;
            let span = (word.offset - start) / 4 + word.dwords;
            let is_aligned = (word.offset - start).is_multiple_of(4 * word.dwords);
            if latest - earliest > WINDOW || span > 16 || !is_aligned || word.dwords > words[0].dwords {
                break;
            }
            let is_dense = wanted >= span;
            let (dwords, is_possible) = match source.space {
                // Nothing guards the end of what a pointer points at.
                Space::Global if source.is_scalar => (span, span.is_power_of_two() && 2 * wanted >= span),
                _ if source.is_scalar => (span.next_power_of_two(), 2 * wanted >= span.next_power_of_two()),
                Space::Shared => (span, is_dense && span <= 4 && (span <= 2 || alignment >= 4)),
                _ => (span, is_dense && span <= 4),
            };
            if is_possible && dwords >= best.1.into() {
                best = (count, dwords as u8);
            }
        }
        best
    }

    pub fn load(&mut self, value: Value, access: Access) -> Operand {
        let resource = self.args(value)[0];
        if access.bytes < 4 {
            let (base, offset) = self.split_offset(value, access);
            self.vector_load(resource, base, Access { offset, ..access }, 1)
        } else if self.is_scalar(value) {
            self.merged_scalar_load(value)
        } else {
            self.merged_load(value, &|this, base, offset, dwords| {
                this.vector_load(resource, base, Access { offset, ..access }, dwords)
            })
        }
    }

    /// Where many descriptors are each used more than once, loading some again is cheaper than spilling them.
    pub fn image_descriptor(&mut self, value: Value) -> Operand {
        let dwords = self.dwords(value);
        let plan = &mut self.merged;
        let is_first = plan.descriptors[value].is_none();
        let uses = self.facts[value].uses;
        let (left, is_kept) = plan.descriptors[value].get_or_insert_with(|| {
            let is_kept = plan.kept_dwords + dwords <= KEPT_DESCRIPTOR_DWORDS;
            plan.kept_dwords += if is_kept { dwords } else { 0 };
            (uses, is_kept)
        });
        *left = left.wrapping_sub(1);
        plan.kept_dwords -= if *is_kept && *left == 0 { dwords } else { 0 };
        match self.intrinsics.of(self.function, value) {
            Some(Intrinsic::Descriptor { offset }) if !is_first && !*is_kept => {
                let (base, offset) =
                    self.split_offset(value, Access { space: Space::Global, offset, bytes: 4, coherent: false });
                self.scalar_load(self.args(value)[0], base, offset, dwords)
            }
            _ => self.in_sgprs(self.get(value), dwords),
        }
    }

    pub fn merged_scalar_load(&mut self, value: Value) -> Operand {
        let resource = self.args(value)[0];
        self.merged_load(value, &|this, base, offset, dwords| this.scalar_load(resource, base, offset, dwords))
    }

    fn merged_load(&mut self, value: Value, load: Emit<Self>) -> Operand {
        if let Some(index) = self.merged.leaders[value] {
            let Merged { base, start, dwords, words } = std::mem::take(&mut self.merged.loads[index as usize]);
            let others =
                words.iter().map(|&(word, _)| self.function[word].origin).filter(|&other| other != self.origin);
            self.merged.origins.extend(others.map(|other| (self.origin, other)));
            let loaded = load(self, base, start, dwords);
            for (word, offset) in words {
                self.operands[word] = loaded.slice(((offset - start) / 4) as u8, self.dwords(word));
            }
        }
        self.operands[value]
    }
}
