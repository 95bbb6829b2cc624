//! Instructions that compute. Each channel's sources are widened, to a double or to a 64-bit integer, and the result is
//! converted to the destination's type.

mod float;
mod integer;
mod operand;

use std::cmp::Ordering;
use std::ops::Range;

use intel_isa::{Condition, Instruction, Modifiers, Opcode, Place, REGISTER_BYTES, Register, Source, Type};

use crate::code::Line;
use crate::footprint::writes_accumulator;
use crate::thread::{MAX_CHANNELS, channels, low_bits};
use crate::{Fault, Thread};
use float::Mode;

#[derive(Clone, Copy)]
enum Number {
    Integer(i64),
    Float(f64),
}

/// What one channel has computed.
#[derive(Clone, Copy, Default)]
struct Outcome {
    /// In the destination's type. An integer accumulator takes the bits above that too.
    bits: i64,
    /// For the flag.
    holds: bool,
    /// For an opcode that writes the accumulator besides its destination.
    accumulated: i64,
}

pub(crate) fn execute(line: &Line, thread: &mut Thread) -> Result<(), Fault> {
    let instruction = &line.instruction;
    let predicate = thread.predicate(instruction);
    // The predicate of `sel` picks a source, and disables nothing.
    let enabled = thread.reached(instruction) & if instruction.opcode == Opcode::Sel { u32::MAX } else { predicate };
    let indirect_usage = operand::indirect_usage(line, thread, enabled)?;
    thread.scoreboard.issue(instruction, indirect_usage.as_ref().unwrap_or(&line.usage), thread.ip)?;

    thread.set_dwords(Register::ChannelEnable, [thread.enabled >> instruction.first_channel]);
    let alu = Alu { instruction, mode: Mode::of(thread.dword(Register::Control, 0), instruction)?, predicate };
    for pass in passes(instruction) {
        let in_pass = enabled & low_bits(pass.len() as u8) << pass.start;
        let mut outcomes = [Outcome::default(); MAX_CHANNELS];
        for channel in channels(in_pass) {
            outcomes[channel] = alu.compute(thread, channel)?;
        }
        alu.write(thread, in_pass, &outcomes)?;
    }
    Ok(())
}

/// An instruction whose destination has two registers runs as two halves, and the second sees what the first wrote.
fn passes(instruction: &Instruction) -> impl Iterator<Item = Range<usize>> {
    let destination = instruction.destination;
    let count = usize::from(instruction.exec_size);
    let is_compressed = count * usize::from(destination.stride) * destination.ty.bytes() > REGISTER_BYTES;
    let size = if is_compressed { count / 2 } else { count };
    (0..count).step_by(size).map(move |first| first..first + size)
}

struct Alu<'a> {
    instruction: &'a Instruction,
    mode: Mode,
    predicate: u32,
}

impl Alu<'_> {
    fn compute(&self, thread: &Thread, channel: usize) -> Result<Outcome, Fault> {
        let Instruction { opcode, condition, destination, .. } = *self.instruction;
        let mut bits = [0; 3];
        let mut values = [Number::Integer(0); 3];
        for (index, source) in self.instruction.used_sources().iter().enumerate() {
            bits[index] = operand::read(thread, source, channel)?;
            values[index] = self.value(source, bits[index]);
        }

        let mut accumulated = None;
        let result = match (opcode, condition) {
            (Opcode::Cmp, Some(condition)) => {
                let holds = compare(condition, values[0], values[1])?;
                return Ok(Outcome { bits: -i64::from(holds), holds, accumulated: 0 });
            }
            (Opcode::Mov, _) => self.copy(0, bits, values),
            (Opcode::Sel, None) => self.copy(usize::from(self.predicate >> channel & 1 == 0), bits, values),
            (Opcode::Sel, Some(condition)) => self.convert(extreme(condition, values[0], values[1])),
            (Opcode::Csel, Some(condition)) => {
                self.copy(usize::from(!compare_with_zero(condition, values[2])?), bits, values)
            }
            _ if self.instruction.sources[0].ty.is_float() => {
                let result = float::compute(opcode, values.map(Number::float), self.instruction.sources[0].ty);
                self.convert(Number::Float(result))
            }
            _ => {
                let before = operand::read_accumulator(thread, self.accumulator_channel(channel));
                let result = integer::compute(self.instruction, values.map(Number::integer), before);
                accumulated = result.accumulated;
                self.convert(Number::Integer(result.value))
            }
        };

        // The condition sees the result as it is stored, after saturation and conversion.
        let holds = match condition.filter(|_| self.instruction.writes_flag()) {
            Some(condition) if destination.ty.is_float() => {
                compare_with_zero(condition, Number::Float(self.mode.widen(result as u32, destination.ty)))?
            }
            Some(condition) => compare_with_zero(condition, Number::Integer(integer::wrap(result, destination.ty)))?,
            None => false,
        };
        Ok(Outcome { bits: result, holds, accumulated: accumulated.unwrap_or(result) })
    }

    /// After its modifiers.
    fn value(&self, source: &Source, bits: i64) -> Number {
        if source.ty.is_float() {
            let value = self.mode.widen(bits as u32, source.ty);
            let value = if source.absolute { value.abs() } else { value };
            return Number::Float(if source.negate { -value } else { value });
        }
        if !source.negate && !source.absolute {
            return Number::Integer(bits);
        }
        let magnitude = if source.absolute { bits.abs() } else { bits };
        let modified = match self.instruction.opcode.info().modifiers {
            Modifiers::Logic => !bits,
            _ if source.negate => -magnitude,
            _ => magnitude,
        };
        // A modifier adds no bit to a dword, so the least `d` is its own negation. Only the accumulator is wider.
        let is_accumulator = matches!(source.place.register(), Some(Register::Accumulator(_)));
        let keeps_width = source.ty.bytes() == 4 && !is_accumulator;
        Number::Integer(if keeps_width { integer::wrap(modified, source.ty) } else { modified })
    }

    /// A float that is only copied keeps its bits, even as a NaN or a denormal.
    fn copy(&self, index: usize, bits: [i64; 3], values: [Number; 3]) -> i64 {
        let source = &self.instruction.sources[index];
        if !source.ty.is_float() || source.ty != self.instruction.destination.ty || self.instruction.saturate {
            return self.convert(values[index]);
        }
        let sign = 1 << (8 * source.ty.bytes() - 1);
        let magnitude = if source.absolute { bits[index] & !sign } else { bits[index] };
        if source.negate { magnitude ^ sign } else { magnitude }
    }

    fn convert(&self, result: Number) -> i64 {
        let Instruction { destination, saturate, .. } = *self.instruction;
        match result {
            _ if destination.ty.is_float() => {
                let value = if saturate { float::saturate(result.float()) } else { result.float() };
                self.mode.narrow(value, destination.ty).into()
            }
            // Rust's cast, like the hardware's, cuts towards zero and takes NaN to zero.
            Number::Float(value) => integer::clamp(value as i64, destination.ty),
            Number::Integer(value) if saturate => integer::clamp(value, destination.ty),
            Number::Integer(value) => value,
        }
    }

    /// The dword of `acc0` that a channel reads and writes without naming it.
    fn accumulator_channel(&self, channel: usize) -> usize {
        (usize::from(self.instruction.first_channel) + channel) % 8
    }

    fn write(&self, thread: &mut Thread, enabled: u32, outcomes: &[Outcome]) -> Result<(), Fault> {
        let instruction = self.instruction;
        let mut holding = 0;
        for channel in channels(enabled) {
            let outcome = outcomes[channel];
            if instruction.destination.place != Place::NULL {
                operand::write(thread, instruction.destination, channel, outcome.bits)?;
            }
            if writes_accumulator(instruction) {
                operand::write_accumulator(thread, self.accumulator_channel(channel), outcome.accumulated);
            }
            holding |= u32::from(outcome.holds) << channel;
        }
        if instruction.writes_flag() {
            let first = instruction.first_channel;
            thread.set_flag(instruction.flag, enabled << first, holding << first);
        }
        Ok(())
    }
}

impl Number {
    fn float(self) -> f64 {
        match self {
            Self::Integer(value) => value as f64,
            Self::Float(value) => value,
        }
    }

    fn integer(self) -> i64 {
        match self {
            Self::Integer(value) => value,
            Self::Float(value) => value as i64,
        }
    }
}

fn compare(condition: Condition, a: Number, b: Number) -> Result<bool, Fault> {
    // A double holds any source exactly.
    let order = a.float().partial_cmp(&b.float());
    Ok(match condition {
        Condition::Eq => order.is_some_and(Ordering::is_eq),
        Condition::Ne => order.is_none_or(Ordering::is_ne),
        Condition::Gt => order.is_some_and(Ordering::is_gt),
        Condition::Ge => order.is_some_and(Ordering::is_ge),
        Condition::Lt => order.is_some_and(Ordering::is_lt),
        Condition::Le => order.is_some_and(Ordering::is_le),
        Condition::Un => order.is_none(),
        Condition::Ov => return Err(Fault::Unsupported("the overflow condition")),
    })
}

fn compare_with_zero(condition: Condition, value: Number) -> Result<bool, Fault> {
    compare(condition, value, Number::Integer(0))
}

/// The minimum for `lt`, and otherwise the maximum. It prefers a number to a NaN, and takes −0 for less than +0.
fn extreme(condition: Condition, a: Number, b: Number) -> Number {
    let is_less = a.float().total_cmp(&b.float()).is_lt();
    let takes_first = b.float().is_nan() || (!a.float().is_nan() && is_less == (condition == Condition::Lt));
    if takes_first { a } else { b }
}

/// Whether a type is one whose accumulator has more than its own bits.
fn is_dword_integer(ty: Type) -> bool {
    matches!(ty, Type::D | Type::UD)
}
