//! Textures and surfaces. Lowering has chosen the modifiers and the order of the arguments, which leaves the channels
//! and the registers.

use ir::{Function, Value};
use nvidia_isa::{Instruction, Modifiers, Opcode, Operation, Register, Source};
use rustc_hash::FxHashMap;

use super::{Selector, Words};
use crate::abi::ConstantPlace;
use crate::intrinsic::Intrinsic;
use crate::lower::Lowered;
use crate::mir::{Class, Role};

pub fn sparse_lookups(function: &Function, lowered: &Lowered) -> FxHashMap<Value, Source> {
    if !lowered.intrinsics.contains(Intrinsic::IsAbsent) {
        return FxHashMap::default();
    }
    let questions = function.filter(|value| lowered.intrinsics.of(function, value) == Some(Intrinsic::IsAbsent));
    questions.into_iter().map(|question| (function.args(question)[0], Source::ZERO)).collect()
}

impl Selector<'_> {
    /// A predicate for a lookup to tell its residency in, if that is asked for.
    fn absence(&mut self, lookup: Value) -> Option<Register> {
        let known = self.absences.get_mut(&lookup)?;
        let predicate = self.code.temporary(Class::Predicate, 1);
        *known = predicate.into();
        Some(predicate)
    }

    /// A bit for each channel that is read. An instruction must have at least one.
    fn wanted_channels(&self, value: Value) -> u8 {
        (self.facts[value].components & self.function.shape(value).full_mask() as u8).max(1)
    }

    pub fn texture(&mut self, value: Value, opcode: Opcode, modifiers: Modifiers, handle: Option<ConstantPlace>) {
        let channels = self.wanted_channels(value);
        let mut lookup = Instruction { modifiers: Modifiers { channels, ..modifiers }, ..Instruction::new(opcode) };
        if let Some(ConstantPlace { bank, offset }) = handle {
            lookup.sources[2] = Source::constant(bank, offset as u16);
        }
        let (first, second) = self.args(value).split_at(lookup.arguments().first.len());
        lookup.sources[0] = self.gather_values(first);
        if !second.is_empty() {
            lookup.sources[1] = self.gather_values(second);
        }

        // The channels that are wanted fill one pair of registers, and then another.
        let mut registers = Vec::with_capacity(4);
        for index in 0..2 {
            let width = lookup.destination_width(index);
            if width > 0 {
                let pair = self.code.temporary(Class::General, width as u8);
                lookup.destinations[index] = Some(pair);
                registers.extend((0..width).map(|word| Source::from(pair.plus(word))));
            }
        }
        lookup.destinations[2] = self.absence(value);
        self.push(lookup, Role::Pure);
        let mut registers = registers.into_iter();
        let words: Words =
            (0..4).map(|channel| if channels >> channel & 1 != 0 { registers.next() } else { None }).collect();
        self.define_words(value, &words);
    }

    pub fn surface(&mut self, value: Value, opcode: Opcode, modifiers: Modifiers) {
        let mut access = Instruction { modifiers, ..Instruction::new(opcode) };
        let (&handle, rest) = self.args(value).split_first().expect("a handle");
        let (coordinates, data) = rest.split_at(access.source_width(0) as usize);
        access.sources[0] = self.gather_values(coordinates);
        access.sources[1] = self.gather_values(&[handle]);
        match opcode {
            Opcode::Suld => {
                // One, two or four channels, from the first.
                let count = (self.wanted_channels(value).ilog2() + 1).next_power_of_two();
                access.modifiers.channels = (1 << count) - 1;
                access.destinations[1] = self.absence(value);
                let first = self.produce(access, self.role_of_load(value)).register().expect("a register");
                let words: Words =
                    (0..4).map(|channel| (channel < count).then(|| first.plus(channel).into())).collect();
                self.define_words(value, &words);
            }
            Opcode::Sust => {
                let mut words: Words = data.iter().map(|&word| self.words_of(word)[0]).collect();
                words.resize(words.len().next_power_of_two(), None);
                access.modifiers.channels = (1 << words.len()) - 1;
                access.sources[2] = self.gather(&words);
                self.push(access, Role::Writes);
            }
            _ => {
                access.sources[2] = self.gather_values(data);
                let is_exchange = matches!(modifiers.operation, Operation::Exchange | Operation::CompareSwap);
                if self.facts[value].uses == 0 && !is_exchange {
                    self.push(Instruction { opcode: Opcode::Sured, ..access }, Role::Writes);
                } else {
                    let old = self.produce(access, Role::Writes);
                    self.define(value, old);
                }
            }
        }
    }
}
