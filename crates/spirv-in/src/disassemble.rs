//! A module as text, one instruction a line, in the manner of `spirv-dis`. It is shown where no source is embedded.

use std::fmt::{Debug, Write};

use rustc_hash::{FxHashMap, FxHashSet};
use spirv::{Decoration, Op};

use crate::binary::{Id, Instruction, Results, results};
use crate::module::{InstructionSet, Module};

/// The lines before that of the first instruction.
pub const HEADER_LINES: usize = 1;
/// Where the op stands, so that the results line up before it.
const OP_COLUMN: usize = 15;

#[derive(Clone, Copy)]
enum Operand {
    Id,
    Number,
    Text,
    Named(fn(u32) -> Option<String>),
    /// A literal of the result's type, in one or two words.
    Constant,
    /// The number of an instruction in the set that the operand before names.
    Extended,
    /// A decoration, and the literals that go with it.
    Decoration,
}

macro_rules! named {
    ($enumeration:ident) => {
        Operand::Named(|number| spirv::$enumeration::from_u32(number).map(|found| format!("{found:?}")))
    };
}

macro_rules! flags {
    ($flags:ident) => {
        Operand::Named(|bits| Some(flag_names(spirv::$flags::from_bits(bits)?.iter_names())))
    };
}

/// The operands after the result. The last `repeated` of them go on for as long as there are words.
struct Layout {
    operands: &'static [Operand],
    repeated: usize,
}

fn layout(op: Op) -> Layout {
    use Operand::*;
    const IMAGE_OPERANDS: Operand = flags!(ImageOperands);
    const ACCESS: Operand = flags!(MemoryAccess);
    const CLASS: Operand = named!(StorageClass);
    let operands: &[Operand] = match op {
        Op::Switch => return Layout { operands: &[Id, Id, Number, Id], repeated: 2 },
        Op::Capability => &[named!(Capability)],
        Op::Extension | Op::ExtInstImport | Op::String | Op::SourceExtension => &[Text],
        Op::SourceContinued | Op::ModuleProcessed => &[Text],
        Op::MemoryModel => &[named!(AddressingModel), named!(MemoryModel)],
        Op::EntryPoint => &[named!(ExecutionModel), Id, Text, Id],
        Op::ExecutionMode => &[Id, named!(ExecutionMode), Number],
        Op::ExecutionModeId => &[Id, named!(ExecutionMode), Id],
        Op::Source => &[named!(SourceLanguage), Number, Id, Text],
        Op::Name => &[Id, Text],
        Op::MemberName => &[Id, Number, Text],
        Op::Line | Op::TypeVector | Op::TypeMatrix | Op::CompositeExtract | Op::ArrayLength => &[Id, Number],
        Op::Decorate => &[Id, Decoration, Number],
        Op::MemberDecorate => &[Id, Number, Decoration, Number],
        Op::DecorateId => &[Id, named!(Decoration), Id],
        Op::DecorateString => &[Id, named!(Decoration), Text],
        Op::MemberDecorateString => &[Id, Number, named!(Decoration), Text],
        Op::TypeInt | Op::TypeFloat => &[Number],
        Op::TypeImage => &[Id, named!(Dim), Number, Number, Number, Number, named!(ImageFormat)],
        Op::TypePointer | Op::Variable => &[CLASS, Id],
        Op::TypeForwardPointer => &[Id, CLASS],
        Op::Constant | Op::SpecConstant => &[Constant],
        Op::SpecConstantOp => &[named!(Op), Id],
        Op::Function => &[flags!(FunctionControl), Id],
        Op::ExtInst | Op::ExtInstWithForwardRefsKHR => &[Id, Extended, Id],
        Op::Load => &[Id, ACCESS, Number],
        Op::Store | Op::CopyMemory => &[Id, Id, ACCESS, Number],
        Op::VectorShuffle | Op::CompositeInsert => &[Id, Id, Number],
        Op::SelectionMerge => &[Id, flags!(SelectionControl)],
        Op::LoopMerge => &[Id, Id, flags!(LoopControl), Number],
        Op::BranchConditional => &[Id, Id, Id, Number],
        Op::ImageSampleImplicitLod | Op::ImageSampleExplicitLod | Op::ImageFetch | Op::ImageRead => {
            &[Id, Id, IMAGE_OPERANDS, Id]
        }
        Op::ImageSampleProjImplicitLod | Op::ImageSampleProjExplicitLod => &[Id, Id, IMAGE_OPERANDS, Id],
        Op::ImageSampleDrefImplicitLod | Op::ImageSampleDrefExplicitLod | Op::ImageWrite => {
            &[Id, Id, Id, IMAGE_OPERANDS, Id]
        }
        Op::ImageSampleProjDrefImplicitLod | Op::ImageSampleProjDrefExplicitLod => &[Id, Id, Id, IMAGE_OPERANDS, Id],
        Op::ImageGather | Op::ImageDrefGather => &[Id, Id, Id, IMAGE_OPERANDS, Id],
        Op::ImageSparseSampleImplicitLod
        | Op::ImageSparseSampleExplicitLod
        | Op::ImageSparseFetch
        | Op::ImageSparseRead => &[Id, Id, IMAGE_OPERANDS, Id],
        Op::ImageSparseSampleDrefImplicitLod
        | Op::ImageSparseSampleDrefExplicitLod
        | Op::ImageSparseGather
        | Op::ImageSparseDrefGather => &[Id, Id, Id, IMAGE_OPERANDS, Id],
        Op::CooperativeMatrixLoadKHR => &[Id, Id, Id, ACCESS, Number],
        Op::CooperativeMatrixStoreKHR => &[Id, Id, Id, Id, ACCESS, Number],
        Op::CooperativeMatrixMulAddKHR => &[Id, Id, Id, flags!(CooperativeMatrixOperands)],
        _ if is_group_arithmetic(op) => &[Id, named!(GroupOperation), Id],
        _ => &[Id],
    };
    Layout { operands, repeated: 1 }
}

fn is_group_arithmetic(op: Op) -> bool {
    let arithmetic = Op::GroupNonUniformIAdd as u32..=Op::GroupNonUniformLogicalXor as u32;
    op == Op::GroupNonUniformBallotBitCount || arithmetic.contains(&(op as u32))
}

/// What a numeric type's constants are printed as.
#[derive(Clone, Copy)]
enum Literal {
    Unsigned,
    Signed,
    Float { bits: u8 },
}

struct Printer<'a> {
    module: &'a Module,
    names: FxHashMap<Id, String>,
    taken: FxHashSet<String>,
    literals: FxHashMap<Id, Literal>,
}

pub fn text(module: &Module) -> String {
    let mut printer =
        Printer { module, names: FxHashMap::default(), taken: FxHashSet::default(), literals: FxHashMap::default() };
    for instruction in module.binary.instructions() {
        printer.name_result(instruction);
    }
    let mut text = format!("; SPIR-V 1.{}\n", module.binary.minor_version);
    for instruction in module.binary.instructions() {
        printer.print(instruction, &mut text);
    }
    text
}

impl Printer<'_> {
    /// Gives an id its `OpName`, or a name that says what a simple type or constant is.
    fn name_result(&mut self, instruction: Instruction) {
        let (id, name) = match (instruction.op, instruction.operands) {
            (Op::Name, &[id, ..]) => (id, self.module.name(id).unwrap_or_default().to_owned()),
            (Op::TypeVoid, &[id]) => (id, "void".into()),
            (Op::TypeBool, &[id]) => (id, "bool".into()),
            (Op::TypeInt, &[id, bits, signed]) => {
                self.literals.insert(id, if signed == 0 { Literal::Unsigned } else { Literal::Signed });
                (id, sized(if signed == 0 { "uint" } else { "int" }, bits))
            }
            (Op::TypeFloat, &[id, bits @ (16 | 32 | 64)]) => {
                self.literals.insert(id, Literal::Float { bits: bits as u8 });
                (id, sized("float", bits))
            }
            (Op::TypeVector, &[id, component, count]) => (id, format!("v{count}{}", self.bare_name(component))),
            (Op::TypeMatrix, &[id, column, count]) => (id, format!("mat{count}{}", self.bare_name(column))),
            (Op::TypePointer, &[id, _, pointee]) => (id, format!("ptr_{}", self.bare_name(pointee))),
            (Op::Constant, &[ty, id, ref words @ ..]) => {
                (id, format!("{}_{}", self.bare_name(ty), self.constant(ty, words).replace('-', "n")))
            }
            _ => return,
        };
        const LONGEST: usize = 48;
        let plain = |character: char| if character.is_ascii_alphanumeric() { character } else { '_' };
        let mut name: String = name.chars().take(LONGEST).map(plain).collect();
        if self.names.contains_key(&id) || !name.starts_with(|first: char| !first.is_ascii_digit()) {
            return;
        }
        if !self.taken.insert(name.clone()) {
            name = format!("{name}_{id}");
        }
        self.names.insert(id, name);
    }

    fn bare_name(&self, id: Id) -> String {
        self.names.get(&id).cloned().unwrap_or_else(|| id.to_string())
    }

    fn constant(&self, ty: Id, words: &[u32]) -> String {
        let bits = words.iter().take(2).rev().fold(0, |bits, &word| bits << 32 | u64::from(word));
        match self.literals.get(&ty) {
            Some(Literal::Float { bits: 64 }) => f64::from_bits(bits).to_string(),
            Some(&Literal::Float { bits: width }) => (ir::float_value(bits, width) as f32).to_string(),
            Some(Literal::Signed) if words.len() == 1 => (bits as i32).to_string(),
            Some(Literal::Signed) => (bits as i64).to_string(),
            _ => bits.to_string(),
        }
    }

    fn print(&self, instruction: Instruction, text: &mut String) {
        let op = instruction.op;
        let (ty, result, position) = match (results(op), instruction.operands) {
            (Results::TypeAndId, &[ty, id, ..]) => (Some(ty), Some(id), 2),
            (Results::Id, &[id, ..]) => (None, Some(id), 1),
            _ => (None, None, 0),
        };
        let assignment = result.map(|id| format!("%{} = ", self.bare_name(id))).unwrap_or_default();
        _ = write!(text, "{assignment:>OP_COLUMN$}Op{op:?}");
        if let Some(ty) = ty {
            _ = write!(text, " %{}", self.bare_name(ty));
        }
        self.print_operands(instruction, position, ty.unwrap_or_default(), text);
        text.push('\n');
    }

    fn print_operands(&self, instruction: Instruction, mut position: usize, ty: Id, text: &mut String) {
        let Layout { operands, repeated } = layout(instruction.op);
        let mut kinds = operands.iter().chain(operands[operands.len() - repeated..].iter().cycle());
        while let Some((&word, kind)) = instruction.operands.get(position).zip(kinds.next()) {
            let mut next = position + 1;
            let shown = match *kind {
                Operand::Id => Some(format!("%{}", self.bare_name(word))),
                Operand::Number => None,
                Operand::Named(name) => name(word),
                Operand::Text => instruction.string(position).ok().map(|(string, after)| {
                    next = after;
                    format!("{string:?}")
                }),
                Operand::Constant => {
                    next = instruction.operands.len();
                    Some(self.constant(ty, instruction.from(position)))
                }
                Operand::Extended => self.extended_name(instruction.operands[position - 1], word),
                Operand::Decoration => match (Decoration::from_u32(word), instruction.operands.get(next)) {
                    (Some(Decoration::BuiltIn), Some(&builtin)) => {
                        next += 1;
                        spirv::BuiltIn::from_u32(builtin).map(|builtin| format!("BuiltIn {builtin:?}"))
                    }
                    (decoration, _) => name_of(decoration),
                },
            };
            _ = write!(text, " {}", shown.unwrap_or_else(|| word.to_string()));
            position = next;
        }
    }

    fn extended_name(&self, set: Id, number: u32) -> Option<String> {
        match self.module.instruction_sets.get(&set)? {
            InstructionSet::Glsl => name_of(spirv::GlslStd450Op::from_u32(number)),
            InstructionSet::TrinaryMinMax => name_of(spirv::SpvAmdShaderTrinaryMinmaxOp::from_u32(number)),
            InstructionSet::DebugInfo => name_of(spirv::NonsemanticShaderDebuginfo100Op::from_u32(number)),
            InstructionSet::Printf | InstructionSet::Ignored => None,
        }
    }
}

fn name_of(enumerant: Option<impl Debug>) -> Option<String> {
    enumerant.map(|found| format!("{found:?}"))
}

fn sized(name: &str, bits: u32) -> String {
    if bits == 32 { name.into() } else { format!("{name}{bits}") }
}

/// The crate's `CONST_OFFSET` is the specification's `ConstOffset`.
fn flag_names<T>(flags: impl Iterator<Item = (&'static str, T)>) -> String {
    let capitalised = |word: &str| format!("{}{}", &word[..1], word[1..].to_lowercase());
    let names: Vec<String> = flags.map(|(name, _)| name.split('_').map(capitalised).collect()).collect();
    if names.is_empty() { "None".into() } else { names.join("|") }
}
