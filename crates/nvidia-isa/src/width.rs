//! How many registers each operand takes. A pair starts at an even register, and three or four at a multiple of four.

use crate::Opcode::*;
use crate::{Flags, Instruction, Operation, Value};

impl Instruction {
    pub fn destination_width(&self, index: usize) -> u32 {
        let modifiers = &self.modifiers;
        let channels = modifiers.channels.count_ones();
        match (self.opcode, index) {
            (_, 0) if self.samples() => channels.min(2),
            (_, 1) if self.samples() => channels.saturating_sub(2),
            (Dadd | Dmul | Dfma | ImadWide | Ldtram, 0) => 2,
            (Hmma | Imma, 0) => self.source_width(2),
            (F2f | F2i | I2f, 0) => modifiers.result_type.words(),
            (Suld, 0) if !self.has(Flags::RAW) => channels,
            (Frnd | Cs2r | Ldc | Ldg | Ldl | Lds | Atomg | Atoms | Suld | Suatom | Ald, 0) => {
                modifiers.data_type.words()
            }
            _ => 1,
        }
    }

    /// For a constant, its words.
    pub fn source_width(&self, index: usize) -> u32 {
        let modifiers = &self.modifiers;
        let data = modifiers.data_type.words();
        let has_wide_offset = modifiers.flags.intersects(Flags::WIDE_OFFSET | Flags::DESCRIPTOR);
        match (self.opcode, index) {
            (_, 0) if self.samples() => self.arguments().first.len() as u32,
            (_, 1) if self.samples() => self.arguments().second.len() as u32,
            (Dadd | Dmul | Dsetp, 0 | 1) | (Dfma, 0..=2) | (ImadWide | ImadHi, 2) => 2,
            (Hmma, 0 | 1) => (modifiers.depth.columns() / 4) >> index,
            (Imma, 0 | 1) => (modifiers.depth.columns() / 8) >> index,
            (Hmma, 2) => modifiers.data_type.bytes(),
            (Imma, 2) => 4,
            (F2f | F2i | I2f | Frnd | Match | Ldc, 0) => data,
            (Ldg | Stg | Atomg | Red, 0) if has_wide_offset || self.sources[1].value == Value::Zero => 2,
            (Ldg | Stg | Atomg | Red, 1) => 2,
            (Stg | Stl | Sts | Atomg | Red | Atoms | Ast, 3 | 4) => data,
            (Suld | Sust | Suatom | Sured, 0) => {
                u32::from(modifiers.dimension.axes()) + u32::from(modifiers.dimension.is_array())
            }
            (Sust, 2) if !self.has(Flags::RAW) => modifiers.channels.count_ones(),
            (Suatom, 2) if modifiers.operation == Operation::CompareSwap => 2 * data,
            (Sust | Suatom | Sured, 2) => data,
            _ => 1,
        }
    }

    pub(crate) fn has_aligned_operands(&self) -> bool {
        let is_aligned = |number: u32, width: u32| number.is_multiple_of(width.next_power_of_two());
        let is_aligned_source = |index: usize, value: Value| {
            let bytes = || match self.opcode {
                Ldc => self.modifiers.data_type.bytes(),
                _ => 4 * self.source_width(index),
            };
            match value {
                Value::Register(register) => is_aligned(register.number, self.source_width(index)),
                Value::Constant { offset, .. } => is_aligned(offset.into(), bytes()),
                Value::Bindless { handle, offset } => is_aligned(handle, 2) && is_aligned(offset.into(), bytes()),
                _ => true,
            }
        };
        let mut destinations = self.destinations.iter().enumerate();
        destinations
            .all(|(index, first)| first.is_none_or(|first| is_aligned(first.number, self.destination_width(index))))
            && self.sources.iter().enumerate().all(|(index, source)| is_aligned_source(index, source.value))
    }
}
