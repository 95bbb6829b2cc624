//! Merges the loads of single words that lowering made into the widest loads that fit.

use super::Selector;
use crate::back::amd::intrinsic::{Access, Intrinsic, Space};
use crate::back::amd::mir::Operand;
use crate::ir::{Attributes, Op, OriginId, RegionId, SideTable, Value};

/// How many instructions ahead of its place a word may be loaded, and so hold a register.
const WINDOW: u32 = 96;

#[derive(Default)]
pub struct Plan {
    /// For the first word of each merged load to be reached: that load.
    leaders: SideTable<Value, Option<u32>>,
    loads: Vec<Merged>,
    /// Of each merged load, and of a word in it that came from elsewhere.
    pub origins: Vec<(OriginId, OriginId)>,
}

#[derive(Default)]
struct Merged {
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
    value: Value,
}

impl Selector<'_> {
    pub fn plan_loads(&mut self, region: RegionId) {
        let (mut words, mut epoch, mut position) = (Vec::new(), 0, 0);
        for &value in &self.function.regions[region] {
            let op = self.op(value);
            let is_control = matches!(op, Op::r#if | Op::r#loop);
            epoch += u32::from(is_control || op.is(Attributes::EFFECT));
            position += if op == Op::r#loop { WINDOW } else { 1 + u32::from(is_control) * WINDOW / 4 };
            if let Some(Intrinsic::Load(access @ Access { space, coherent, bytes: 4, .. })) =
                self.intrinsics.of(self.function, value)
            {
                let ((base, offset), resource) = (self.split_offset(self.args(value)[1], access), self.args(value)[0]);
                let epoch = (op == Op::target_load).then_some(epoch);
                let source = Source { space, resource, base, is_scalar: self.is_scalar(value), coherent, epoch };
                words.push(Word { source, position, offset, value });
            }
        }
        tiny_sort::stable::sort_by_key(&mut words, |word| (word.source, word.offset));
        for mut rest in words.chunk_by_mut(|a, b| a.source == b.source) {
            while !rest.is_empty() {
                let (count, dwords) = self.widest_load(rest);
                let merged = rest.split_off_mut(..count).expect("enough words");
                let leader = merged.iter().min_by_key(|word| word.position).expect("a word").value;
                self.merged.leaders[leader] = Some(self.merged.loads.len() as u32);
                let words = merged.iter().map(|word| (word.value, word.offset)).collect();
                self.merged.loads.push(Merged { start: merged[0].offset, dwords, words });
            }
        }
    }

    /// How many of the first words to load at once, and how many dwords that takes.
    fn widest_load(&self, words: &[Word]) -> (usize, u8) {
        let Word { source, offset: start, .. } = words[0];
        let alignment =
            source.base.map_or(32, |base| self.facts[base].known.trailing_zeros.into()).min(start.trailing_zeros());
        let (mut earliest, mut latest, mut best) = (u32::MAX, 0, (1, 1));
        for (word, count) in words.iter().zip(1usize..) {
            (earliest, latest) = (earliest.min(word.position), latest.max(word.position));
            let span = (word.offset - start) / 4 + 1;
            if latest - earliest > WINDOW || span > 16 || !(word.offset - start).is_multiple_of(4) {
                break;
            }
            let is_dense = count as u32 >= span;
            let (dwords, is_possible) = match source.space {
                // Nothing guards the end of what a pointer points at.
                Space::Global if source.is_scalar => (span, span.is_power_of_two() && 2 * count as u32 >= span),
                _ if source.is_scalar => (span.next_power_of_two(), 2 * count as u32 >= span.next_power_of_two()),
                Space::Shared => (span, is_dense && span <= 4 && (span <= 2 || alignment >= 4)),
                _ => (span, is_dense && span <= 4),
            };
            if is_possible {
                best = (count, dwords as u8);
            }
        }
        best
    }

    pub fn load(&mut self, value: Value, access: Access) -> Operand {
        let (resource, (base, offset)) = (self.args(value)[0], self.split_offset(self.args(value)[1], access));
        if access.bytes < 4 {
            return self.vector_load(resource, base, Access { offset, ..access }, 1);
        }
        if let Some(index) = self.merged.leaders[value] {
            let Merged { start, dwords, words } = std::mem::take(&mut self.merged.loads[index as usize]);
            let others =
                words.iter().map(|&(word, _)| self.function[word].origin).filter(|&other| other != self.origin);
            self.merged.origins.extend(others.map(|other| (self.origin, other)));
            let loaded = if self.is_scalar(value) {
                self.scalar_load(resource, base, start, dwords)
            } else {
                self.vector_load(resource, base, Access { offset: start, ..access }, dwords)
            };
            words
                .into_iter()
                .for_each(|(word, offset)| self.operands[word] = loaded.word(((offset - start) / 4) as u8));
        }
        self.operands[value]
    }
}
