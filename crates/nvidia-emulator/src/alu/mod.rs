//! What a thread computes from its own operands.

mod float;
mod integer;
mod rounding;

use nvidia_isa::{Combine, Comparison, Instruction, Opcode, Value};

pub(crate) use float::flush;

use crate::memory::Spaces;
use crate::warp::{Lanes, each};
use crate::{Fault, Warp};

/// The bits of each destination.
type Results = [u64; 3];

/// One thread's sources, before their modifiers.
struct Inputs<'a> {
    instruction: &'a Instruction,
    bits: [u64; 5],
    lane: usize,
}

pub(crate) fn execute(instruction: &Instruction, warp: &mut Warp, lanes: Lanes, spaces: &Spaces) -> Result<(), Fault> {
    let source_widths: [u32; 5] = std::array::from_fn(|index| instruction.source_width(index));
    let result_widths: [u32; 3] = std::array::from_fn(|index| instruction.destination_width(index));
    let mut inputs = Inputs { instruction, bits: [0; 5], lane: 0 };
    for (index, source) in instruction.sources.iter().enumerate() {
        inputs.bits[index] = match source.value {
            Value::Immediate(high) if source_widths[index] == 2 && inputs.is_double() => u64::from(high) << 32,
            Value::Immediate(bits) => bits.into(),
            place => spaces.constant(place, 0, 4 * source_widths[index], warp)? as u64,
        };
    }

    // The uniform datapath runs once, and may replace its own source.
    let lanes = if instruction.is_uniform() { 1 << lanes.trailing_zeros() } else { lanes };
    for lane in each(lanes) {
        inputs.lane = lane;
        for (index, &source) in instruction.sources.iter().enumerate() {
            if let Some(register) = source.register() {
                inputs.bits[index] =
                    if source_widths[index] == 2 { warp.pair(source, lane) } else { warp.get(register, lane).into() };
            }
        }
        let results = match integer::evaluate(&inputs) {
            Some(results) => results,
            None => float::evaluate(&inputs)?,
        };
        for (index, bits) in results.into_iter().enumerate() {
            let words = [bits as u32, (bits >> 32) as u32].into_iter().take(result_widths[index] as usize);
            warp.put(instruction.destinations[index], lane, words);
        }
    }
    Ok(())
}

impl Inputs<'_> {
    /// Whether a source of 64 bits is a double, and not an integer.
    fn is_double(&self) -> bool {
        !matches!(self.instruction.opcode, Opcode::I2f | Opcode::ImadWide | Opcode::ImadHi)
    }

    fn word(&self, index: usize) -> u32 {
        self.bits[index] as u32
    }

    fn predicate(&self, index: usize) -> bool {
        (self.bits[index] != 0) != self.instruction.sources[index].negate
    }

    /// What the comparison makes of an order. `None` is that of a NaN.
    fn compares(&self, order: Option<std::cmp::Ordering>) -> bool {
        use Comparison::*;
        let comparison = self.instruction.modifiers.comparison;
        let Some(order) = order else { return matches!(comparison, Nan | Ltu | Equ | Leu | Gtu | Neu | Geu | Always) };
        match comparison {
            Never | Nan => false,
            Lt | Ltu => order.is_lt(),
            Eq | Equ => order.is_eq(),
            Le | Leu => order.is_le(),
            Gt | Gtu => order.is_gt(),
            Ne | Neu => order.is_ne(),
            Ge | Geu => order.is_ge(),
            Num | Always => true,
        }
    }

    /// An outcome, combined with the predicate that every comparison has as its third source.
    fn combined(&self, outcome: bool) -> bool {
        let other = self.predicate(2);
        match self.instruction.modifiers.combine {
            Combine::And => outcome && other,
            Combine::Or => outcome || other,
            Combine::Xor => outcome != other,
        }
    }

    fn set_predicates(&self, outcome: bool) -> Results {
        [self.combined(outcome).into(), self.combined(!outcome).into(), 0]
    }
}
