//! `dpas`, whose operands are runs of whole registers, as those of a message are.

use intel_isa::{MATRIX_REGISTERS, Opcode, Type};
use ir::Value;

use super::Selector;
use super::message::Item;
use crate::mir::Operand;

impl Selector<'_> {
    pub(super) fn multiply_matrices(&mut self, value: Value, types: [Type; 3]) {
        let lanes = self.code.lanes;
        let words = MATRIX_REGISTERS * 8 / lanes;
        let items: Vec<Item> = self.args(value).iter().map(|&word| Item::Dword(self.plain(word))).collect();
        let matrices = items.chunks(words.into()).zip(types);
        let sources: Vec<Operand> =
            matrices.map(|(items, ty)| Operand { ty, ..self.gather(items, lanes).start }).collect();
        let sums = self.response(words, lanes);
        self.unmasked(Opcode::Dpas, MATRIX_REGISTERS, Operand { ty: types[0], ..sums.start }, &sources);
        self.define_from(value, sums, words, lanes);
    }
}
