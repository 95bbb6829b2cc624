//! The product of cooperative matrices.

use ir::Value;

use super::Selector;
use super::emit::Words;
use crate::isa::{Modifiers, Opcode};
use crate::mir::{File, Operand};

impl Selector<'_> {
    /// The result replaces a copy of the accumulator, and so cannot overlap the factors, which the hardware forbids.
    pub fn multiply_matrices(
        &mut self,
        words: &[Value],
        opcode: Opcode,
        signed: [bool; 2],
        saturates: bool,
    ) -> Operand {
        let words: Words = words.iter().map(|&word| self.get(word)).collect();
        let factor_dwords = usize::from(opcode.info().srcs[0].dwords(self.code.wave));
        let (factors, addends) = words.split_at(2 * factor_dwords);
        let left = self.data(&factors[..factor_dwords]);
        let right = self.data(&factors[factor_dwords..]);
        let sum = self.collect_afresh(File::Vgpr, addends);
        let neg = u8::from(signed[0]) | u8::from(signed[1]) << 1;
        self.push(opcode, &[sum], &[left, right, sum]).modifiers =
            Modifiers { neg, opsel_hi: 0b111, clamp: saturates, ..Modifiers::default() };
        sum
    }
}
