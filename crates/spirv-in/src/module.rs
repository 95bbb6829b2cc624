//! An index of a module: where each name, decoration, entry point, function and block is. Nothing is translated yet.

use std::ops::Range;

use ir::Stage;
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;
use spirv::{BuiltIn, Capability, Decoration, ExecutionMode, ExecutionModel, Op, SourceLanguage, StorageClass};

use crate::binary::{Binary, Id, Instruction, Results, results};
use crate::capabilities;
use crate::fault::{Fault, Result, ensure};

#[derive(Default)]
pub struct Module {
    pub binary: Binary,
    pub entry_points: Vec<Entry>,
    /// The instructions that declare types, constants and global variables, in order.
    pub globals: Vec<usize>,
    /// `OpExecutionMode` and `OpExecutionModeId`, of all entry points.
    pub modes: Vec<usize>,
    pub functions: FxHashMap<Id, Function>,
    /// The `OpString` of each id.
    pub strings: FxHashMap<Id, usize>,
    pub instruction_sets: FxHashMap<Id, InstructionSet>,
    /// The `SpecId` of each specialisation constant.
    spec_ids: Vec<(Target, u32)>,
    pub needs_opengl: bool,
    pub is_from_glsl: bool,
    /// The 64-bit integer types, and the ids that have them.
    wide: FxHashSet<Id>,
    names: FxHashMap<Target, String>,
    decorations: FxHashMap<Target, Vec<Decorated>>,
}

pub struct Entry {
    pub name: String,
    pub stage: Stage,
    pub function: Id,
    /// Its inputs and outputs. From SPIR-V 1.4, all the global variables that it uses.
    pub interface: Vec<Id>,
}

#[derive(Default)]
pub struct Function {
    pub result_type: Id,
    pub parameters: Vec<Parameter>,
    /// The entry block comes first.
    pub blocks: Vec<Block>,
}

#[derive(Clone, Copy)]
pub struct Parameter {
    pub ty: Id,
    pub id: Id,
}

pub struct Block {
    pub label: Id,
    pub phis: Vec<usize>,
    /// The instructions between the label and the terminator.
    pub body: Range<usize>,
    /// Its `OpSelectionMerge` or `OpLoopMerge`.
    pub merge: Option<usize>,
    pub terminator: usize,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum InstructionSet {
    Glsl,
    TrinaryMinMax,
    Printf,
    DebugInfo,
    /// Any other set that the specification lets a reader pass over.
    Ignored,
}

/// What a name or a decoration is on.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Target {
    id: Id,
    member: Option<u32>,
}

impl Target {
    pub fn member(id: Id, member: usize) -> Self {
        Self { id, member: Some(member as u32) }
    }
}

impl From<Id> for Target {
    fn from(id: Id) -> Self {
        Self { id, member: None }
    }
}

#[derive(Clone)]
struct Decorated {
    decoration: Decoration,
    operands: SmallVec<[u32; 1]>,
}

/// The function and the block that the walk over the instructions is in.
#[derive(Default)]
struct Open {
    function: Option<(Id, Function)>,
    block: Option<Block>,
}

impl Module {
    pub fn parse(bytes: &[u8]) -> Result<Self> {
        let binary = Binary::parse(bytes)?;
        let mut module = Self::default();
        let mut open = Open::default();
        for instruction in binary.instructions() {
            module.note_width(instruction);
            let indexed = if open.function.is_some() || instruction.op == Op::Function {
                module.add_to_function(instruction, &mut open)
            } else {
                module.add_global(instruction)
            };
            indexed.map_err(|fault| instruction.blame(fault))?;
        }
        let is_whole = open.function.is_none() && !module.functions.is_empty();
        ensure(is_whole, "the module is cut short before the end of a function")
            .map_err(|fault| fault.at(binary.word_count(), None))?;
        module.binary = binary;
        Ok(module)
    }

    pub fn instruction(&self, index: usize) -> Instruction<'_> {
        self.binary.instruction(index)
    }

    pub fn name(&self, target: impl Into<Target>) -> Option<&str> {
        self.names.get(&target.into()).map(String::as_str)
    }

    /// The number of the specialisation constant that has this name or number.
    pub fn spec_id(&self, key: &str) -> Option<u32> {
        let found = self.spec_ids.iter().find(|&&(target, id)| key.parse() == Ok(id) || self.name(target) == Some(key));
        found.map(|&(_, id)| id)
    }

    pub fn has(&self, target: impl Into<Target>, decoration: Decoration) -> bool {
        self.decorated(target.into(), decoration).is_some()
    }

    /// The operand of a decoration that has one.
    pub fn number(&self, target: impl Into<Target>, decoration: Decoration) -> Option<u32> {
        self.decorated(target.into(), decoration)?.operands.first().copied()
    }

    pub fn string(&self, id: Id) -> Result<Vec<u8>> {
        let &index = self.strings.get(&id).ok_or_else(|| Fault::new(format!("%{id} is no string")))?;
        self.instruction(index).string_bytes(1)
    }

    /// How many words each literal of a switch on `selector` takes.
    pub fn literal_words(&self, selector: Id) -> usize {
        if self.wide.contains(&selector) { 2 } else { 1 }
    }

    fn note_width(&mut self, instruction: Instruction) {
        let id = match (instruction.op, instruction.operands) {
            (Op::TypeInt, &[id, 64, _]) => id,
            (op, &[ty, id, ..]) if self.wide.contains(&ty) && results(op) == Results::TypeAndId => id,
            _ => return,
        };
        self.wide.insert(id);
    }

    fn decorated(&self, target: Target, decoration: Decoration) -> Option<&Decorated> {
        self.decorations.get(&target)?.iter().find(|found| found.decoration == decoration)
    }

    fn add_global(&mut self, instruction: Instruction) -> Result<()> {
        match instruction.op {
            Op::Capability => {
                let capability = instruction.enumerant(0, "capability", Capability::from_u32)?;
                if !capabilities::is_offered(capability) {
                    return Err(Fault::not_offered(format_args!("the capability `{capability:?}`")));
                }
            }
            Op::ExtInstImport => {
                let (name, _) = instruction.string(1)?;
                self.instruction_sets.insert(instruction.get(0)?, instruction_set(&name)?);
            }
            Op::EntryPoint => self.add_entry_point(instruction)?,
            Op::ExecutionMode | Op::ExecutionModeId => {
                self.needs_opengl |= instruction.get(1)? == ExecutionMode::OriginLowerLeft as u32;
                self.modes.push(instruction.index);
            }
            Op::String => {
                self.strings.insert(instruction.get(0)?, instruction.index);
            }
            Op::Name => {
                self.names.insert(instruction.get(0)?.into(), instruction.string(1)?.0);
            }
            Op::MemberName => {
                let [id, member] = instruction.take()?;
                self.names.insert(Target::member(id, member as usize), instruction.string(2)?.0);
            }
            Op::Decorate | Op::DecorateId => self.decorate(instruction.get(0)?.into(), instruction, 1)?,
            Op::MemberDecorate => {
                let [id, member] = instruction.take()?;
                self.decorate(Target::member(id, member as usize), instruction, 2)?;
            }
            Op::GroupDecorate => {
                self.apply_group(instruction.get(0)?, instruction.from(1).iter().map(|&id| id.into()));
            }
            Op::GroupMemberDecorate => {
                let (pairs, _) = instruction.from(1).as_chunks();
                let members = pairs.iter().map(|&[id, member]| Target::member(id, member as usize));
                self.apply_group(instruction.get(0)?, members);
            }
            // An extension matters only through the capabilities and instructions that it brings.
            Op::Nop | Op::Extension | Op::MemoryModel | Op::ModuleProcessed | Op::DecorationGroup => {}
            Op::DecorateString | Op::MemberDecorateString => {}
            Op::Source => {
                let language = SourceLanguage::from_u32(instruction.get(0)?);
                self.is_from_glsl = matches!(language, Some(SourceLanguage::GLSL | SourceLanguage::ESSL));
            }
            Op::SourceContinued | Op::SourceExtension | Op::Line | Op::NoLine => {}
            op => {
                if op == Op::TypePointer {
                    self.needs_opengl |= instruction.get(1)? == StorageClass::AtomicCounter as u32;
                } else if op == Op::Variable {
                    let [_, id, class] = instruction.take()?;
                    let is_loose = class == StorageClass::UniformConstant as u32 && self.has(id, Decoration::Location);
                    self.needs_opengl |= is_loose;
                }
                self.globals.push(instruction.index);
            }
        }
        Ok(())
    }

    fn add_entry_point(&mut self, instruction: Instruction) -> Result<()> {
        let stage = match instruction.enumerant(0, "execution model", ExecutionModel::from_u32)? {
            ExecutionModel::Vertex => Stage::Vertex,
            ExecutionModel::TessellationControl => Stage::TessControl,
            ExecutionModel::TessellationEvaluation => Stage::TessEval,
            ExecutionModel::Geometry => Stage::Geometry,
            ExecutionModel::Fragment => Stage::Fragment,
            ExecutionModel::GLCompute => Stage::Compute,
            ExecutionModel::TaskEXT => Stage::Task,
            ExecutionModel::MeshEXT => Stage::Mesh,
            ExecutionModel::RayGenerationKHR => Stage::RayGeneration,
            ExecutionModel::IntersectionKHR => Stage::Intersection,
            ExecutionModel::AnyHitKHR => Stage::AnyHit,
            ExecutionModel::ClosestHitKHR => Stage::ClosestHit,
            ExecutionModel::MissKHR => Stage::Miss,
            ExecutionModel::CallableKHR => Stage::Callable,
            other => return Err(Fault::not_offered(format_args!("the execution model `{other:?}`"))),
        };
        let (name, next) = instruction.string(2)?;
        let interface = instruction.from(next).to_vec();
        self.entry_points.push(Entry { name, stage, function: instruction.get(1)?, interface });
        Ok(())
    }

    /// The decoration is the operand at `position`.
    fn decorate(&mut self, target: Target, instruction: Instruction, position: usize) -> Result<()> {
        let decoration = instruction.enumerant(position, "decoration", Decoration::from_u32)?;
        match decoration {
            Decoration::SpecId => self.spec_ids.push((target, instruction.get(position + 1)?)),
            Decoration::BuiltIn => {
                let builtin = instruction.enumerant(position + 1, "built-in", BuiltIn::from_u32)?;
                self.needs_opengl |= builtin == BuiltIn::VertexId;
            }
            _ => {}
        }
        let operands = SmallVec::from_slice(instruction.from(position + 1));
        self.add_decoration(target, Decorated { decoration, operands });
        Ok(())
    }

    /// Only the first of a kind counts, which keeps the lists short whatever the module says.
    fn add_decoration(&mut self, target: Target, decorated: Decorated) {
        if !self.has(target, decorated.decoration) {
            self.decorations.entry(target).or_default().push(decorated);
        }
    }

    fn apply_group(&mut self, group: Id, targets: impl Iterator<Item = Target>) {
        let shared = self.decorations.get(&group.into()).cloned().unwrap_or_default();
        for target in targets {
            for decorated in &shared {
                self.add_decoration(target, decorated.clone());
            }
        }
    }

    fn add_to_function(&mut self, instruction: Instruction, open: &mut Open) -> Result<()> {
        let index = instruction.index;
        match (instruction.op, &mut open.function, &mut open.block) {
            (Op::Function, None, _) => {
                let [result_type, id] = instruction.take()?;
                open.function = Some((id, Function { result_type, ..Function::default() }));
            }
            (Op::FunctionParameter, Some((_, function)), None) => {
                let [ty, id] = instruction.take()?;
                function.parameters.push(Parameter { ty, id });
            }
            (Op::Label, _, None) => {
                let label = instruction.get(0)?;
                let body = index + 1..index + 1;
                open.block = Some(Block { label, phis: Vec::new(), body, merge: None, terminator: index });
            }
            (Op::FunctionEnd, _, None) => self.functions.extend(open.function.take()),
            (Op::Function | Op::Label | Op::FunctionEnd, _, _) => {
                return Err(Fault::new("the block or function before this has not ended"));
            }
            (Op::Phi, _, Some(block)) => block.phis.push(index),
            (Op::SelectionMerge | Op::LoopMerge, _, Some(block)) => block.merge = Some(index),
            (op, Some((_, function)), Some(block)) if is_terminator(op) => {
                block.body.end = index;
                block.terminator = index;
                function.blocks.extend(open.block.take());
            }
            (_, _, Some(_)) | (Op::Line | Op::NoLine | Op::ExtInst | Op::Nop, ..) => {}
            _ => return Err(Fault::new("this instruction is in no block")),
        }
        Ok(())
    }
}

fn is_terminator(op: Op) -> bool {
    use Op::*;
    matches!(op, Branch | BranchConditional | Switch | Return | ReturnValue | Kill | TerminateInvocation | Unreachable)
        || matches!(op, EmitMeshTasksEXT | IgnoreIntersectionKHR | TerminateRayKHR)
}

fn instruction_set(name: &str) -> Result<InstructionSet> {
    Ok(match name {
        "GLSL.std.450" => InstructionSet::Glsl,
        "SPV_AMD_shader_trinary_minmax" => InstructionSet::TrinaryMinMax,
        "NonSemantic.DebugPrintf" => InstructionSet::Printf,
        // The name ends in a revision, and each revision only adds to the last.
        _ if name.starts_with("NonSemantic.Shader.DebugInfo.") => InstructionSet::DebugInfo,
        "OpenCL.DebugInfo.100" | "DebugInfo" => InstructionSet::Ignored,
        _ if name.starts_with("NonSemantic.") => InstructionSet::Ignored,
        _ => return Err(Fault::not_offered(format_args!("the instruction set `{name}`"))),
    })
}
