//! Finds the loads and the stores of single words that one wider instruction can make.
//!
//! Lowering makes accesses a word at a time, so that unused and repeated ones drop out. A back end plans each region
//! before it selects it, and says which words are neighbours and which widths its chip has.

use ir::{Attributes, Flags, Function, Op, RegionId, Value};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

/// How many instructions ahead of its place a word may be loaded, and so hold a register.
const WINDOW: u32 = 96;
/// How many instructions an `if` and a loop count as.
const IF_LENGTH: u32 = 1 + WINDOW / 4;
const LOOP_LENGTH: u32 = WINDOW;
/// The most stores that wait, each with its data in registers.
const MAX_WAITING: usize = 32;

/// What an access reaches. Those that one instruction can make agree in their `memory`.
#[derive(Clone, Copy)]
pub struct Span<M> {
    pub memory: M,
    /// The constant part of the address.
    pub offset: u32,
    pub dwords: u32,
}

#[derive(Clone, Copy)]
pub struct Access<M> {
    pub span: Span<M>,
    pub value: Value,
    /// In the region, in instructions.
    position: u32,
    /// For a load from memory that can change, the number of effects before it.
    epoch: Option<u32>,
}

/// Splits the loads of a region into groups. `describe` gives `None` for any other instruction. `take` is offered loads
/// from one memory by rising offset, makes a group of the first few, and tells how many.
pub fn group_loads<M: Copy + Ord>(
    function: &Function,
    region: RegionId,
    describe: impl Fn(Value) -> Option<Span<M>>,
    mut take: impl FnMut(&[Access<M>]) -> usize,
) {
    let mut loads = Vec::new();
    let mut epoch = 0;
    let mut position = 0;
    for &value in &function.regions[region] {
        let op = function[value].op;
        position += match op {
            Op::r#if => IF_LENGTH,
            Op::r#loop => LOOP_LENGTH,
            _ => 1,
        };
        if Op::COMPUTATIONS.contains(&op) {
            continue;
        }
        // A volatile load has an epoch to itself, so that it is merged with no other.
        let is_volatile = function[value].flags.contains(Flags::ATOMIC);
        if is_volatile || matches!(op, Op::r#if | Op::r#loop) || op.is(Attributes::EFFECT) {
            epoch += 1;
        }
        let Some(span) = describe(value) else { continue };
        loads.push(Access { span, value, position, epoch: (op == Op::target_load).then_some(epoch) });
        if is_volatile {
            epoch += 1;
        }
    }

    loads.sort_by_key(|load| (load.span.memory, load.epoch, load.span.offset));
    for mut rest in loads.chunk_by(|a, b| a.span.memory == b.span.memory && a.epoch == b.epoch) {
        while !rest.is_empty() {
            rest = &rest[take(&rest[..count_near(rest)])..];
        }
    }
}

/// How many of the first loads are close enough in the code to be made at once.
fn count_near<M>(loads: &[Access<M>]) -> usize {
    let mut earliest = u32::MAX;
    let mut latest = 0;
    let is_near = |load: &&Access<M>| {
        earliest = earliest.min(load.position);
        latest = latest.max(load.position);
        latest - earliest <= WINDOW
    };
    loads.iter().take_while(is_near).count()
}

/// The load of a group that is reached first, and so must be made for all.
pub fn leader<M>(group: &[Access<M>]) -> Value {
    group.iter().min_by_key(|load| load.position).expect("a load").value
}

/// What becomes of a store that is merged with others.
pub enum MergedStore {
    /// A later store does its work.
    Deferred,
    /// It does the work of all these, which begin at the offset.
    Last { offset: u32, stores: SmallVec<[Value; 4]> },
}

/// Stores to adjoining words. The earlier ones wait for the last, so nothing that could see or change the same memory may
/// come between.
#[derive(Default)]
pub struct StorePlan(FxHashMap<Value, MergedStore>);

impl StorePlan {
    pub fn take(&mut self, store: Value) -> Option<MergedStore> {
        self.0.remove(&store)
    }

    /// Adds the stores of a region. `describe` gives `None` for any other access. `count` is offered adjoining stores, and
    /// tells how many of the first one instruction can make.
    pub fn add<M: Copy + Eq>(
        &mut self,
        function: &Function,
        region: RegionId,
        describe: impl Fn(Value) -> Option<Span<M>>,
        count: impl Fn(&[Access<M>]) -> usize,
    ) {
        let mut waiting = Vec::<Access<M>>::new();
        for (&value, position) in function.regions[region].iter().zip(0..) {
            let op = function[value].op;
            if !op.is(Attributes::EFFECT | Attributes::READS) && !matches!(op, Op::r#if | Op::r#loop) {
                continue;
            }
            let Some(span) = describe(value) else {
                self.merge(&mut waiting, &count);
                continue;
            };
            let clashes = |other: &Access<M>| other.span.memory != span.memory || other.span.overlaps(&span);
            if waiting.len() == MAX_WAITING || waiting.iter().any(clashes) {
                self.merge(&mut waiting, &count);
            }
            waiting.push(Access { span, value, position, epoch: None });
        }
        self.merge(&mut waiting, &count);
    }

    fn merge<M>(&mut self, waiting: &mut Vec<Access<M>>, count: &impl Fn(&[Access<M>]) -> usize) {
        waiting.sort_by_key(|store| store.span.offset);
        for mut rest in waiting.chunk_by(|a, b| a.span.end() == u64::from(b.span.offset)) {
            while let [first, _, ..] = rest {
                let merged = rest.split_off(..count(rest)).expect("enough stores");
                for store in merged {
                    self.0.insert(store.value, MergedStore::Deferred);
                }
                let last = merged.iter().max_by_key(|store| store.position).expect("a store");
                let stores = merged.iter().map(|store| store.value).collect();
                self.0.insert(last.value, MergedStore::Last { offset: first.span.offset, stores });
            }
        }
        waiting.clear();
    }
}

impl<M> Span<M> {
    pub fn end(&self) -> u64 {
        u64::from(self.offset) + 4 * u64::from(self.dwords)
    }

    fn overlaps(&self, other: &Self) -> bool {
        u64::from(self.offset) < other.end() && u64::from(other.offset) < self.end()
    }
}
