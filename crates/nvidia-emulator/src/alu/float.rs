//! Halves, floats and doubles, and the conversions among them and integers.

use std::f64::consts::TAU;

use half::f16;
use nvidia_isa::{Flags, Function, Opcode, Rounding, Select, Type, Value};

use super::{Inputs, Results, rounding};
use crate::Fault;

/// Makes a denormal float zero.
pub(crate) fn flush(bits: u32) -> u32 {
    if f32::from_bits(bits).is_subnormal() { bits & 1 << 31 } else { bits }
}

fn flush_half(bits: u16) -> u16 {
    if bits & 0x7c00 == 0 { bits & 1 << 15 } else { bits }
}

pub(super) fn evaluate(inputs: &Inputs) -> Result<Results, Fault> {
    let instruction = inputs.instruction;
    let modifiers = &instruction.modifiers;
    let float = |index: usize| inputs.value(index, Type::F32, 0);
    let double = |index: usize| inputs.value(index, Type::F64, 0);
    let each_half = |result: &dyn Fn(u32) -> u64| result(1) << 16 | result(0);
    let compare =
        |ty: Type, half: u32| inputs.compares(inputs.value(0, ty, half).partial_cmp(&inputs.value(1, ty, half)));

    let bits = match instruction.opcode {
        Opcode::Fadd | Opcode::Fmul | Opcode::Ffma | Opcode::Fmnmx => {
            inputs.result(inputs.arithmetic(Type::F32, 0), Type::F32)
        }
        Opcode::Fswzadd => {
            let sum = |a: f64, b: f64| rounding::sum(a, b, modifiers.rounding);
            let value = match inputs.word(2) >> (6 - 2 * (inputs.lane % 4)) & 3 {
                0 => sum(float(0), float(1)),
                1 => sum(float(0), -float(1)),
                2 => sum(-float(0), float(1)),
                _ => float(1),
            };
            inputs.result(value, Type::F32)
        }
        Opcode::Fsel => {
            // It also moves the words of doubles, so a NaN keeps its bits.
            let index = if inputs.predicate(2) { 0 } else { 1 };
            let source = instruction.sources[index];
            let word = if inputs.flushes() { flush(inputs.word(index)) } else { inputs.word(index) };
            (word & !(u32::from(source.absolute) << 31) ^ u32::from(source.negate) << 31).into()
        }
        Opcode::Fset => f32::from(inputs.combined(compare(Type::F32, 0))).to_bits().into(),
        Opcode::Fsetp => return Ok(inputs.set_predicates(compare(Type::F32, 0))),
        Opcode::Mufu => transcendental(inputs),

        Opcode::Dadd | Opcode::Dmul | Opcode::Dfma if modifiers.rounding != Rounding::Nearest => {
            return Err(Fault::Unsupported("arithmetic on doubles that does not round to the nearest"));
        }
        Opcode::Dadd => (double(0) + double(1)).to_bits(),
        Opcode::Dmul => (double(0) * double(1)).to_bits(),
        Opcode::Dfma => libm::fma(double(0), double(1), double(2)).to_bits(),
        Opcode::Dsetp => return Ok(inputs.set_predicates(compare(Type::F64, 0))),

        Opcode::Hadd2 if instruction.has(Flags::TO_FLOAT) => inputs.result(inputs.arithmetic(Type::F16, 0), Type::F32),
        Opcode::Hadd2 | Opcode::Hmul2 | Opcode::Hfma2 | Opcode::Hfma2Mma | Opcode::Hmnmx2 => {
            each_half(&|half| inputs.result(inputs.arithmetic(Type::F16, half), Type::F16))
        }
        Opcode::Hset2 => {
            let truth = if instruction.has(Flags::FLOAT_BOOLEAN) { f16::ONE.to_bits() } else { u16::MAX };
            each_half(&|half| u64::from(truth) * u64::from(inputs.combined(compare(Type::F16, half))))
        }
        Opcode::Hsetp2 => {
            let [low, high] = [0, 1].map(|half| compare(Type::F16, half));
            if instruction.has(Flags::BOTH_HALVES) {
                return Ok(inputs.set_predicates(low && high));
            }
            return Ok([inputs.combined(low).into(), inputs.combined(high).into(), 0]);
        }

        Opcode::F2f => inputs.result(inputs.value(0, modifiers.data_type, 0), modifiers.result_type),
        Opcode::F2fp => each_half(&|half| inputs.result(float(1 - half as usize), Type::F16)),
        Opcode::Frnd => {
            let whole = rounding::to_whole(inputs.value(0, modifiers.data_type, 0), modifiers.rounding);
            inputs.result(whole, modifiers.data_type)
        }
        Opcode::F2i => to_integer(inputs),
        Opcode::I2f => rounding::from_integer(inputs.integer(), modifiers.result_type, modifiers.rounding),
        Opcode::I2fp => rounding::from_integer(inputs.integer(), Type::F32, modifiers.rounding),
        _ => return Err(Fault::Unsupported("this opcode")),
    };
    Ok([bits, 0, 0])
}

/// The hardware's results are a bit or two off. These are the nearest.
fn transcendental(inputs: &Inputs) -> u64 {
    let instruction = inputs.instruction;
    let function = instruction.modifiers.function;
    let ty = if instruction.has(Flags::HALF) { Type::F16 } else { Type::F32 };
    let x = match inputs.value(0, ty, 0) {
        _ if function.is_for_doubles() => inputs.modified(0, f64::from_bits(inputs.bits[0] << 32)),
        x if ty == Type::F32 && (x as f32).is_subnormal() => 0f64.copysign(x),
        x => x,
    };
    let y = match function {
        Function::Cos => libm::cos(x % 1.0 * TAU),
        Function::Sin => libm::sin(x % 1.0 * TAU),
        Function::Ex2 => libm::exp2(x),
        Function::Lg2 => libm::log2(x),
        Function::Rcp | Function::Rcp64h => 1.0 / x,
        Function::Rsq | Function::Rsq64h => 1.0 / x.sqrt(),
        Function::Sqrt => x.sqrt(),
        Function::Tanh => libm::tanh(x),
    };
    match ty {
        _ if function.is_for_doubles() => y.to_bits() >> 32,
        Type::F16 => inputs.result(y, ty),
        _ => flush(inputs.result(y, ty) as u32).into(),
    }
}

fn to_integer(inputs: &Inputs) -> u64 {
    let modifiers = &inputs.instruction.modifiers;
    let value = inputs.value(0, modifiers.data_type, 0);
    let top_bit = 8 * modifiers.result_type.bytes() - 1;
    if value.is_nan() {
        return if inputs.instruction.has(Flags::NAN_TO_ZERO) { 0 } else { 1 << top_bit };
    }
    let whole = rounding::to_whole(value, modifiers.rounding) as i128;
    let half_range: i128 = 1 << top_bit;
    let least = if modifiers.result_type.is_signed() { -half_range } else { 0 };
    whole.clamp(least, least + 2 * half_range - 1) as u64
}

impl Inputs<'_> {
    fn flushes(&self) -> bool {
        self.instruction.modifiers.flags.intersects(Flags::FTZ | Flags::FMZ)
    }

    /// A conversion's `.FTZ` leaves halves alone.
    fn flushes_halves(&self) -> bool {
        self.flushes() && !matches!(self.instruction.opcode, Opcode::F2f | Opcode::F2i | Opcode::Frnd)
    }

    fn modified(&self, index: usize, value: f64) -> f64 {
        let source = self.instruction.sources[index];
        let value = if source.absolute { value.abs() } else { value };
        if source.negate { -value } else { value }
    }

    /// A source with its modifiers. `half` is the half of the result that it is for.
    fn value(&self, index: usize, ty: Type, half: u32) -> f64 {
        let word = self.word(index);
        let value = match ty {
            Type::F64 => f64::from_bits(self.bits[index]),
            Type::F16 => {
                let bits = match self.instruction.sources[index].select {
                    Select::Whole => word >> (16 * half),
                    Select::High => word >> 16,
                    _ => word,
                } as u16;
                f16::from_bits(if self.flushes_halves() { flush_half(bits) } else { bits }).to_f64()
            }
            _ => f32::from_bits(if self.flushes() { flush(word) } else { word }).into(),
        };
        self.modified(index, value)
    }

    /// The source of a conversion from an integer.
    fn integer(&self) -> i128 {
        let source = self.instruction.sources[0];
        let ty = self.instruction.modifiers.data_type;
        let bits = self.bits[0]
            >> match source.select {
                Select::Whole | Select::Low => 0,
                Select::Byte1 => 8,
                Select::High | Select::Byte2 => 16,
                Select::Byte3 => 24,
            };
        let width = if matches!(source.value, Value::Immediate(_)) { 32 } else { 8 * ty.bytes() };
        let at_top = bits << (64 - width);
        if ty.is_signed() { (at_top as i64 >> (64 - width)).into() } else { (at_top >> (64 - width)).into() }
    }

    /// A sum, a product, both, or an extreme, ready to be rounded. The product of two floats is exact in a double.
    fn arithmetic(&self, ty: Type, half: u32) -> f64 {
        let rounding = self.instruction.modifiers.rounding;
        let a = self.value(0, ty, half);
        let b = self.value(1, ty, half);
        let product = if self.instruction.has(Flags::FMZ) && (a == 0.0 || b == 0.0) { 0.0 } else { a * b };
        match self.instruction.opcode {
            Opcode::Fadd | Opcode::Hadd2 => rounding::sum(a, b, rounding),
            Opcode::Fmul | Opcode::Hmul2 => product,
            Opcode::Fmnmx | Opcode::Hmnmx2 if a.is_nan() => b,
            // Minus zero is less than zero.
            Opcode::Fmnmx | Opcode::Hmnmx2 if b.is_nan() || a.total_cmp(&b).is_lt() == self.predicate(2) => a,
            Opcode::Fmnmx | Opcode::Hmnmx2 => b,
            _ => rounding::sum(product, self.value(2, ty, half), rounding),
        }
    }

    /// Clamps, rounds and flushes a result, as the modifiers say.
    fn result(&self, value: f64, ty: Type) -> u64 {
        let value = match self.instruction.has(Flags::SAT) {
            true if value > 0.0 => value.min(1.0),
            true => 0.0,
            false => value,
        };
        let bits = rounding::to_bits(value, ty, self.instruction.modifiers.rounding);
        match ty {
            Type::F32 if self.flushes() => flush(bits as u32).into(),
            Type::F16 if self.flushes_halves() => flush_half(bits as u16).into(),
            _ => bits,
        }
    }
}
