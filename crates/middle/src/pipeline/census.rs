//! Which ops and widths a function may hold, so that a pass with nothing to do need not look.

use std::ops::RangeInclusive;

use ir::{Flags, Function, Op};

/// Set for every op that occurs, even one with no result and no operand. It is not a valid bit size.
const OCCURS: u8 = 0x80;

#[derive(Clone, Copy)]
pub struct Census {
    /// For each op, the widths of its results and first operands. Widths are powers of two, so each is its own bit.
    widths: [u8; Op::ALL.len()],
    /// The widths that there is arithmetic at.
    computed_widths: u8,
    /// Those of all instructions.
    pub flags: Flags,
}

impl Census {
    pub(super) fn of(function: &Function) -> Self {
        let mut widths = [0; Op::ALL.len()];
        let mut flags = Flags::empty();
        function.walk(function.body, &mut |value| {
            let inst = &function[value];
            widths[inst.op as usize] |= OCCURS | inst.shape.bits | function.shape(function.first_arg(value)).bits;
            flags |= inst.flags;
        });
        let mut computing = widths;
        computing[Op::pack_64_2x32_split as usize] = 0;
        let computed_widths = computing[..Op::ALU_COUNT].iter().fold(widths[Op::fdot as usize], |all, own| all | own);
        Self { widths, computed_widths, flags }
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
        self.computed_widths & widths != 0
    }
}
