//! Which ops and widths a function may hold, so that a pass with nothing to do need not look.

use std::ops::RangeInclusive;

use ir::{Flags, Function, Op};

/// Set for every op that occurs, even one with no result and no operand. It is not a valid bit size.
const OCCURS: u8 = 0x80;

#[derive(Clone, Copy)]
pub struct Census {
    /// For each op, the widths of its results and first operands. Widths are powers of two, so each is its own bit.
    widths: [u8; Op::ALL.len()],
    /// Those of all instructions.
    pub flags: Flags,
}

impl Census {
    pub(super) fn of(function: &Function) -> Self {
        let mut widths = [0; Op::ALL.len()];
        let mut flags = Flags::empty();
        function.walk(function.body, &mut |value| {
            let inst = &function[value];
            let seen = &mut widths[inst.op as usize];
            *seen |= OCCURS | inst.shape.bits;
            let first = *function.args(value).first().unwrap_or(&value);
            *seen |= function.shape(first).bits;
            flags |= inst.flags;
        });
        Self { widths, flags }
    }

    pub fn has(&self, ops: &[Op]) -> bool {
        ops.iter().any(|&op| self.widths[op as usize] != 0)
    }

    /// Whether the op has a result or a first operand of this width.
    pub fn has_at(&self, op: Op, bits: u8) -> bool {
        self.widths[op as usize] & bits != 0
    }

    pub fn has_family(&self, ops: RangeInclusive<Op>) -> bool {
        self.widths[*ops.start() as usize..=*ops.end() as usize].iter().any(|&widths| widths != 0)
    }

    /// Whether there is arithmetic at any of these widths. `pack_64_2x32_split` does not count.
    pub fn computes_at(&self, widths: u8) -> bool {
        let computes = |op: &&Op| (op.is_alu() && **op != Op::pack_64_2x32_split) || **op == Op::fdot;
        Op::ALL.iter().filter(computes).any(|&op| self.widths[op as usize] & widths != 0)
    }
}
