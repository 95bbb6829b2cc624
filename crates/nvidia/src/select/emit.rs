//! Appends instructions, with their operands in the places that the hardware has for them.
//!
//! Of the inputs of an arithmetic instruction, one may be *wide*: an immediate, a constant or a uniform register. The first
//! input never can, unless it is the only one. Any other goes through a register.

use ir::{Op, Value};
use machine::regalloc::RegisterFile;
use middle::lower::words::word_count;
use nvidia_isa::{self as isa, Comparison, File, Instruction, Opcode, Register, Source, Takes};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::control::Scope;
use super::{Selector, Word, Words};
use crate::mir::{Class, Inst, Role, instruction, number, unit_of};

/// For how many instructions a copy is kept, in case something else needs it.
const GENERAL_LIFETIME: u32 = 40;
const UNIFORM_LIFETIME: u32 = 160;

/// The registers that already hold a wide value.
#[derive(Default)]
pub struct Copies {
    known: FxHashMap<(isa::Value, File), KnownCopy>,
    /// Counts the instructions that have been appended.
    now: u32,
}

#[derive(Clone, Copy)]
struct KnownCopy {
    register: Register,
    scope: Scope,
    last_use: u32,
}

/// How hard a source is to place, the hardest last.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Form {
    Register,
    Uniform,
    Constant,
    Immediate,
}

impl Form {
    pub fn of(source: Source) -> Self {
        match source.value {
            isa::Value::Immediate(_) => Self::Immediate,
            isa::Value::Constant { .. } => Self::Constant,
            isa::Value::Register(Register { file: File::Uniform, .. }) => Self::Uniform,
            _ => Self::Register,
        }
    }

    fn needs(self) -> Takes {
        match self {
            Self::Register => Takes::empty(),
            Self::Uniform => Takes::UNIFORM,
            Self::Constant => Takes::CONSTANT,
            Self::Immediate => Takes::IMMEDIATE,
        }
    }
}

pub fn is_wide(source: Source) -> bool {
    Form::of(source) != Form::Register
}

/// The indices of an arithmetic instruction's inputs, in the order in which they get the chance to stay wide.
pub fn inputs(opcode: Opcode) -> &'static [usize] {
    use Opcode::*;
    match opcode {
        Mov | Mufu | Iabs | Brev | Flo | Popc | F2f | F2i | I2f | I2fp | Frnd => &[0],
        Ffma | Dfma | Hfma2 | Iadd3 | Imad | ImadWide | ImadHi | Idp4a | Lop3 | Shf | Prmt => &[1, 2, 0],
        _ => &[1, 0],
    }
}

/// Moves the input that is hardest to place into the second place, if the instruction can be made to do the same.
fn commute(instruction: &mut Instruction) {
    use Opcode::*;
    let sources = &mut instruction.sources;
    if instruction.opcode == Iadd3 && Form::of(sources[2]) > Form::of(sources[1]) {
        sources.swap(1, 2);
    }
    if Form::of(sources[0]) <= Form::of(sources[1]) {
        return;
    }
    match instruction.opcode {
        Fadd | Fmul | Ffma | Fmnmx | Dadd | Dmul | Dfma | Hadd2 | Hmul2 | Hfma2 | Hmnmx2 => {}
        Iadd3 | Imad | ImadWide | ImadHi | Imnmx => {}
        Sel | Fsel => sources[2] = sources[2].negated(),
        Fset | Fsetp | Dsetp | Hsetp2 | Isetp => {
            instruction.modifiers.comparison = mirrored(instruction.modifiers.comparison)
        }
        _ => return,
    }
    sources.swap(0, 1);
}

/// The comparison that holds of two sources once they have changed places.
fn mirrored(comparison: Comparison) -> Comparison {
    match comparison {
        Comparison::Lt => Comparison::Gt,
        Comparison::Gt => Comparison::Lt,
        Comparison::Le => Comparison::Ge,
        Comparison::Ge => Comparison::Le,
        symmetric => symmetric,
    }
}

impl Selector<'_> {
    /// Appends an instruction as it is.
    pub fn push(&mut self, instruction: Instruction, role: Role) -> &mut Inst {
        self.copies.now += 1;
        let inst = Inst { is_divergent: self.flow.is_divergent, ..Inst::new(instruction, role, self.origin) };
        self.code.blocks[self.block].insts.push_mut(inst)
    }

    /// Likewise, with new general registers for its first result.
    pub fn produce(&mut self, instruction: Instruction, role: Role) -> Source {
        let result = self.code.temporary(Class::General, instruction.destination_width(0) as u8);
        self.push(instruction.writing(0, result), role);
        result.into()
    }

    /// Appends an arithmetic instruction whose inputs may be anything. It runs on the uniform datapath if it can.
    pub fn compute(&mut self, mut instruction: Instruction) -> Source {
        commute(&mut instruction);
        if self.suits_uniform_datapath(&instruction) {
            return self.compute_uniformly(instruction);
        }
        self.place_inputs(&mut instruction);
        self.produce(instruction, Role::Pure)
    }

    pub fn alu(&mut self, opcode: Opcode, sources: &[Source]) -> Source {
        self.compute(instruction(opcode, sources))
    }

    /// As [`Self::compute`], for an instruction whose result is a predicate.
    pub fn test(&mut self, mut instruction: Instruction) -> Source {
        commute(&mut instruction);
        self.place_inputs(&mut instruction);
        let result = self.code.temporary(Class::Predicate, 1);
        self.push(instruction.writing(0, result), Role::Pure);
        result.into()
    }

    fn place_inputs(&mut self, instruction: &mut Instruction) {
        let inputs = inputs(instruction.opcode);
        let has_several = inputs.iter().filter(|&&index| is_wide(instruction.sources[index])).count() > 1;
        if has_several {
            self.use_known_copies(instruction);
        }
        let mut has_wide = false;
        for &index in inputs {
            let source = instruction.sources[index];
            if !is_wide(source) {
                continue;
            }
            if !has_wide && instruction.opcode.takes(index).contains(Form::of(source).needs()) {
                has_wide = true;
            } else if instruction.source_width(index) == 2 {
                instruction.sources[index].value = self.pair_in_registers(source.value).value;
            } else {
                instruction.sources[index] = self.in_register(source);
            }
        }
    }

    /// Takes one wide input from a register that already has it, which may spare another its move.
    fn use_known_copies(&mut self, instruction: &mut Instruction) {
        for &index in inputs(instruction.opcode) {
            if instruction.source_width(index) == 1
                && let Some(copy) = self.known_copy(instruction.sources[index].value, File::General)
            {
                instruction.sources[index].value = isa::Value::Register(copy);
                return commute(instruction);
            }
        }
    }

    /// The same word in a general register or in `RZ`, with the same modifiers.
    pub fn in_register(&mut self, source: Source) -> Source {
        if !is_wide(source) {
            return source;
        }
        let register = self.known_copy(source.value, File::General).unwrap_or_else(|| {
            let register = self.code.temporary(Class::General, 1);
            self.copy(register, Some(source.value.into()));
            self.remember_copy(source.value, register, self.flow.scope());
            register
        });
        Source { value: isa::Value::Register(register), ..source }
    }

    pub fn register_of(&mut self, value: Value) -> Source {
        self.in_register(self.get(value))
    }

    fn pair_in_registers(&mut self, wide: isa::Value) -> Source {
        let halves = match wide {
            isa::Value::Register(first) => [first.into(), first.plus(1).into()],
            isa::Value::Constant { bank, offset } => [wide.into(), Source::constant(bank, offset + 4)],
            // The immediate of a double is its high word.
            _ => [Source::ZERO, wide.into()],
        };
        self.gather(&halves.map(Some))
    }

    pub fn known_copy(&mut self, of: isa::Value, file: File) -> Option<Register> {
        let now = self.copies.now;
        let lifetime = if file == File::Uniform { UNIFORM_LIFETIME } else { GENERAL_LIFETIME };
        let copy = self.copies.known.get_mut(&(of, file))?;
        // Where uniform instructions are hoisted, a second copy would be made beside the first.
        let is_recent = now - copy.last_use <= lifetime || (file == File::Uniform && self.uniforms.is_hoisting());
        if !is_recent || !self.flow.is_within(copy.scope) {
            return None;
        }
        copy.last_use = now;
        Some(copy.register)
    }

    pub fn remember_copy(&mut self, of: isa::Value, register: Register, scope: Scope) {
        self.copies.known.insert((of, register.file), KnownCopy { register, scope, last_use: self.copies.now });
    }

    pub fn copy(&mut self, to: Register, word: Word) {
        match word {
            Some(source) => self.push(instruction(Opcode::Mov, &[source]).writing(0, to), Role::Pure),
            None => self.push(Instruction::new(Opcode::Nop).writing(0, to), Role::Undefined),
        };
    }

    /// The first of the registers that already hold some words in a row, suitably aligned.
    pub fn as_run(&self, words: &[Word], file: File) -> Option<Register> {
        let first = words[0]?.register().filter(|first| first.file == file)?;
        let (tuple, place) = self.code.temps.locate(unit_of(first));
        let length = words.len() as u8;
        let fits = place.is_multiple_of(Class::General.alignment(length))
            && place + length <= self.code.temps.tuples[tuple].dwords;
        let is_in_row = words.iter().zip(0..).all(|(&word, index)| word == Some(first.plus(index).into()));
        (fits && is_in_row).then_some(first)
    }

    /// Puts words in consecutive general registers.
    pub fn gather(&mut self, words: &[Word]) -> Source {
        if let Some(first) = self.as_run(words, File::General) {
            return first.into();
        }
        if let [Some(only)] = *words
            && is_wide(only)
        {
            return self.in_register(only);
        }
        let first = self.code.temporary(Class::General, words.len() as u8);
        for (&word, index) in words.iter().zip(0..) {
            self.copy(first.plus(index), word);
        }
        first.into()
    }

    /// Likewise for all the words of some values. Later users read them from there if they can, so that the first register
    /// of each dies at its move, and the two can be coalesced.
    pub fn gather_values(&mut self, values: &[Value]) -> Source {
        let words: Words = values.iter().flat_map(|&value| self.words_of(value)).copied().collect();
        let gathered = self.gather(&words);
        let mut next = gathered.register().expect("a register");
        let mut moved = SmallVec::<[(usize, Register); 4]>::new();
        for &value in values {
            // The registers of a phi are written again.
            let can_move = self.op(value) != Op::phi && self.homes[value].depth == self.flow.depth();
            for index in 0..word_count(self.function.shape(value)) {
                if can_move && self.word(value, index).register().is_some_and(|register| register.file == File::General)
                {
                    moved.push((self.position(value, index), next));
                }
                next = next.plus(1);
            }
        }
        for (position, register) in moved {
            self.words[position] = Some(register.into());
        }
        gathered
    }

    /// A 64-bit value as one input: a pair of registers or of constant words, or zero.
    pub fn pair(&mut self, value: Value) -> Source {
        let halves = [0, 1].map(|index| self.word(value, index));
        match halves.map(|half| half.value) {
            [isa::Value::Zero, isa::Value::Zero] => Source::ZERO,
            _ if let Some(constant) = as_constant_pair(halves) => constant,
            _ => self.gather_values(&[value]),
        }
    }

    /// One bit is the result for each combination of the inputs, which are in their final places.
    pub fn lop3(&mut self, inputs: [Source; 3], table: u8) -> Source {
        let [a, b, c] = inputs;
        self.alu(Opcode::Lop3, &[a, b, c, number(table.into())])
    }
}

/// The first of two words that are an aligned pair in a constant bank.
pub fn as_constant_pair([low, high]: [Source; 2]) -> Option<Source> {
    let isa::Value::Constant { bank, offset } = low.value else { return None };
    (offset.is_multiple_of(8) && high == Source::constant(bank, offset + 4)).then_some(low)
}
