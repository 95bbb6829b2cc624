//! Arithmetic on halves, floats and doubles, and the conversions to and from them.
//!
//! Floats flush their denormals. A lone half is worked on by the instructions for pairs, whose other result is junk.

use ir::{Flags as Liberties, Op, Value};
use machine::lower::halves::BOTH_SIGNS;
use nvidia_isa::{self as isa, Comparison, Flags, Function, Instruction, Opcode, Rounding, Select, Source, Type};

use super::Selector;
use super::logic::{A, B};
use crate::mir::{instruction, number};

const SIGN: u32 = 1 << 31;

fn float_type(bits: u8) -> Type {
    match bits {
        16 => Type::F16,
        32 => Type::F32,
        _ => Type::F64,
    }
}

fn integer_type(bits: u8, is_signed: bool) -> Type {
    match (bits, is_signed) {
        (64, true) => Type::S64,
        (64, false) => Type::U64,
        (_, true) => Type::S32,
        (_, false) => Type::U32,
    }
}

/// The sign bits in an immediate, which has a half twice and the high word of a double.
fn signs(bits: u8) -> u32 {
    if bits == 16 { BOTH_SIGNS } else { SIGN }
}

/// An immediate takes no modifier, so its own bits change.
fn negated(source: Source, bits: u8) -> Source {
    match source.value {
        isa::Value::Immediate(word) => Source::immediate(word ^ signs(bits)),
        _ => source.negated(),
    }
}

fn magnitude(source: Source, bits: u8) -> Source {
    match source.value {
        isa::Value::Immediate(word) => Source::immediate(word & !signs(bits)),
        _ => source.magnitude(),
    }
}

/// One of three opcodes, for halves, floats and doubles.
pub fn of_width(bits: u8, [half, float, double]: [Opcode; 3], sources: &[Source]) -> Instruction {
    match bits {
        16 => instruction(half, sources),
        32 => instruction(float, sources).with(Flags::FTZ),
        _ => instruction(double, sources),
    }
}

/// `op` is an addition, a multiplication, both, a minimum or a maximum. Doubles have only the first three.
pub fn basic(op: Op, bits: u8, sources: &[Source]) -> Instruction {
    use Opcode::*;
    match op {
        Op::fadd => of_width(bits, [Hadd2, Fadd, Dadd], sources),
        Op::fmul => of_width(bits, [Hmul2, Fmul, Dmul], sources),
        Op::ffma => of_width(bits, [Hfma2, Ffma, Dfma], sources),
        _ => {
            let is_minimum = if op == Op::fmin { Source::TRUE } else { Source::FALSE };
            of_width(bits, [Hmnmx2, Fmnmx, Fmnmx], &[sources[0], sources[1], is_minimum])
        }
    }
}

impl Selector<'_> {
    /// A float of any width as an input, with its modifiers.
    pub fn float(&mut self, value: Value) -> Source {
        let bits = self.bits(value);
        match (self.op(value), bits) {
            (Op::fneg, _) => negated(self.float(self.args(value)[0]), bits),
            (Op::fabs, _) => magnitude(self.float(self.args(value)[0]), bits),
            (_, 16) => self.half(value),
            (_, 32) => self.get(value),
            _ if self.get(value) == Source::ZERO && self.word(value, 1).number().is_some() => self.word(value, 1),
            _ => self.pair(value),
        }
    }

    /// A half, in both halves of an input.
    fn half(&self, value: Value) -> Source {
        let (word, is_high) = self.word_around_half(value);
        match word.number() {
            Some(bits) => number((if is_high { bits >> 16 } else { bits & 0xffff }) * 0x1_0001),
            None => word.selecting(if is_high { Select::High } else { Select::Low }),
        }
    }

    /// The word that a 16-bit value lies in, and whether it is the high half of that.
    pub fn word_around_half(&self, value: Value) -> (Source, bool) {
        let args = self.args(value);
        match self.op(value) {
            Op::unpack_32_2x16_split_y => (self.get(args[0]), true),
            Op::u2u | Op::i2i if let Some((word, Select::High, _)) = self.narrow_field(args[0]) => {
                (self.get(word), true)
            }
            _ => (self.get(value), false),
        }
    }

    pub fn float_arithmetic(&mut self, value: Value) {
        let ir::Inst { op, shape, .. } = self.function[value];
        let args = self.args(value);
        let result = match op {
            Op::fneg | Op::fabs => return self.change_sign(value),
            Op::fmin | Op::fmax | Op::fsat | Op::ffract if shape.bits == 64 => return self.unsupported(value),
            Op::fadd | Op::fsub | Op::fmul | Op::ffma | Op::fmin | Op::fmax => {
                let instruction = self.basic_arithmetic(value);
                self.compute(instruction)
            }
            Op::fsat => self.saturate(args[0]),
            Op::ffloor => self.round(args[0], Rounding::Down),
            Op::fceil => self.round(args[0], Rounding::Up),
            Op::ftrunc => self.round(args[0], Rounding::Zero),
            Op::fround_even => self.round(args[0], Rounding::Nearest),
            Op::ffract => self.fraction(value),
            Op::frcp => self.transcendental(Function::Rcp, args[0]),
            Op::frsq => self.transcendental(Function::Rsq, args[0]),
            Op::fsqrt => self.transcendental(Function::Sqrt, args[0]),
            Op::fexp2 => self.transcendental(Function::Ex2, args[0]),
            Op::flog2 => self.transcendental(Function::Lg2, args[0]),

            Op::f2f => self.change_width(args[0], shape.bits),
            Op::f2i | Op::f2u => {
                self.float_to_integer(args[0], integer_type(shape.bits, op == Op::f2i), Rounding::Zero)
            }
            Op::i2f | Op::u2f => self.integer_to_float(args[0], op == Op::i2f, shape.bits),
            Op::pack_half_2x16_split => self.pack_floats(args[0], args[1]),
            Op::unpack_half_2x16_split_x => self.widen_half(self.get(args[0]).selecting(Select::Low)),
            Op::unpack_half_2x16_split_y => self.widen_half(self.get(args[0]).selecting(Select::High)),
            _ => return self.unsupported(value),
        };
        if shape.bits == 64 { self.define_run(value, result) } else { self.define(value, result) }
    }

    fn basic_arithmetic(&mut self, value: Value) -> Instruction {
        let bits = self.bits(value);
        let args = self.args(value);
        let mut sources = [Source::ZERO; 3];
        for (source, &arg) in sources.iter_mut().zip(args) {
            *source = self.float(arg);
        }
        match self.op(value) {
            Op::fsub => basic(Op::fadd, bits, &[sources[0], negated(sources[1], bits)]),
            op => basic(op, bits, &sources[..args.len()]),
        }
    }

    /// For the users that take no modifier. It keeps every other bit, as an addition would not.
    fn change_sign(&mut self, value: Value) {
        let operand = self.args(value)[0];
        let bits = self.bits(value);
        let table = if self.op(value) == Op::fneg { A ^ B } else { A & !B };
        let changed = self.lop3([self.word(operand, u32::from(bits == 64)), number(signs(bits)), Source::ZERO], table);
        if bits == 64 {
            self.define_words(value, &[Some(self.get(operand)), Some(changed)])
        } else {
            self.define(value, changed)
        }
    }

    fn saturate(&mut self, value: Value) -> Source {
        let can_saturate = matches!(self.op(value), Op::fadd | Op::fsub | Op::fmul | Op::ffma);
        let instruction = if can_saturate && self.is_absorbable(value) {
            self.basic_arithmetic(value)
        } else {
            basic(Op::fadd, self.bits(value), &[Source::ZERO, self.float(value)])
        };
        self.compute(instruction.with(Flags::SAT))
    }

    /// An instruction whose one source is a float of the type that it names.
    fn unary(&mut self, opcode: Opcode, value: Value) -> Instruction {
        let bits = self.bits(value);
        let mut source = self.float(value);
        if bits == 16 {
            source = self.in_register(source);
        }
        let instruction = instruction(opcode, &[source]).with(float_type(bits));
        if bits == 32 { instruction.with(Flags::FTZ) } else { instruction }
    }

    fn round(&mut self, value: Value, rounding: Rounding) -> Source {
        let instruction = self.unary(Opcode::Frnd, value).with(rounding);
        self.compute(instruction)
    }

    /// Just below a whole number the difference rounds up to one. Only `precise` pays for keeping it below.
    fn fraction(&mut self, value: Value) -> Source {
        let operand = self.args(value)[0];
        let whole = self.round(operand, Rounding::Down);
        let x = self.float(operand);
        let difference = self.compute(basic(Op::fadd, 32, &[whole.negated(), x]));
        if !self.function[value].flags.contains(Liberties::NO_CONTRACT) {
            return difference;
        }
        let is_one =
            instruction(Opcode::Fsetp, &[difference, number(1f32.to_bits()), Source::TRUE]).with(Comparison::Eq);
        let is_one = self.test(is_one);
        self.alu(Opcode::Sel, &[number(1f32.next_down().to_bits()), difference, is_one])
    }

    pub fn transcendental(&mut self, function: Function, value: Value) -> Source {
        let source = self.float(value);
        if self.bits(value) == 16 {
            let source = self.in_register(source);
            return self.compute(instruction(Opcode::Mufu, &[source]).with(function).with(Flags::HALF));
        }
        self.compute(instruction(Opcode::Mufu, &[source]).with(function))
    }

    fn change_width(&mut self, value: Value, bits: u8) -> Source {
        match (self.bits(value), bits) {
            (16, 32) => {
                let half = self.float(value);
                self.widen_half(half)
            }
            (32, 16) => {
                // It takes no modifiers.
                let float = self.get(value);
                self.alu(Opcode::F2fp, &[Source::ZERO, float])
            }
            (from, to) => {
                let instruction = self.unary(Opcode::F2f, value).converting(float_type(from), float_type(to));
                self.compute(instruction)
            }
        }
    }

    /// Adding minus zero changes nothing.
    fn widen_half(&mut self, half: Source) -> Source {
        let half = self.in_register(half);
        self.compute(instruction(Opcode::Hadd2, &[Source::ZERO.negated(), half]).with(Flags::TO_FLOAT))
    }

    pub fn pack_floats(&mut self, low: Value, high: Value) -> Source {
        let sources = [self.get(high), self.get(low)];
        self.alu(Opcode::F2fp, &sources)
    }

    fn float_to_integer(&mut self, value: Value, to: Type, rounding: Rounding) -> Source {
        let from = float_type(self.bits(value));
        let instruction = self.unary(Opcode::F2i, value).converting(from, to).with(rounding).with(Flags::NAN_TO_ZERO);
        self.compute(instruction)
    }

    pub fn layer(&mut self, value: Value) -> Source {
        self.float_to_integer(value, Type::U16, Rounding::Nearest)
    }

    fn integer_to_float(&mut self, value: Value, is_signed: bool, bits: u8) -> Source {
        let from = integer_type(self.bits(value), is_signed);
        // An unsigned field is the same number under either reading, but a signed one is not.
        let field =
            self.narrow_field(value).filter(|&(_, _, ty)| self.is_absorbable(value) && (is_signed || !ty.is_signed()));
        let (source, from) = match field {
            Some((word, select, ty)) => (self.register_of(word).selecting(select), ty),
            None if self.bits(value) == 64 => (self.pair(value), from),
            None if bits == 32 => return self.compute(instruction(Opcode::I2fp, &[self.get(value)]).with(from)),
            None => (self.get(value), from),
        };
        self.compute(instruction(Opcode::I2f, &[source]).converting(from, float_type(bits)))
    }

    pub fn both_halves(&mut self, op: Op, operands: &[Value]) -> Source {
        let mut sources = [Source::ZERO; 3];
        for (source, &operand) in sources.iter_mut().zip(operands) {
            *source = self.two_halves(operand);
        }
        self.compute(basic(op, 16, &sources[..operands.len()]))
    }

    /// A word as a pair of halves, with its modifiers.
    fn two_halves(&mut self, value: Value) -> Source {
        match (self.op(value), self.args(value)) {
            (Op::ixor, &[word, mask]) if self.constant_of(mask) == Some(BOTH_SIGNS) => {
                negated(self.two_halves(word), 16)
            }
            (Op::iand, &[word, mask]) if self.constant_of(mask) == Some(!BOTH_SIGNS) => {
                magnitude(self.two_halves(word), 16)
            }
            (Op::pack_32_2x16_split, &[low, high]) if low == high => self.float(low),
            _ => self.get(value),
        }
    }
}
