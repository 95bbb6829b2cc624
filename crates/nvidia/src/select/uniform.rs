//! The uniform datapath, which does integer arithmetic once for the whole warp.
//!
//! An instruction goes there if none of its inputs is in a general register. Uniform registers are shared by all the
//! parts of a warp that has split, so they are never written while it has. An instruction from such a place is hoisted to
//! just before the branch: it has no effect, and all that it reads is there already.

use nvidia_isa::{self as isa, File, Flags, Instruction, Opcode, Register, Source, Special, Takes, Type};

use super::Selector;
use super::analysis::is_uniform;
use super::control::Scope;
use super::emit::{Form, as_constant_pair, inputs};
use crate::mir::{BlockId, Class, Inst, Role, instruction};

/// All that is hoisted to one place may be live at once, so there is only room for this many results.
const MAX_HOISTED: u32 = 40;

/// What uniform registers are used for. They are never spilled: code that needs too many is selected again, with less.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum UniformUse {
    Nothing,
    Addresses,
    Arithmetic,
}

impl UniformUse {
    pub fn less(self) -> Self {
        if self == Self::Arithmetic { Self::Addresses } else { Self::Nothing }
    }
}

pub struct Uniforms {
    used_for: UniformUse,
    hoist: Option<Hoist>,
}

/// The last place at which the whole warp was sure to run every instruction.
struct Hoist {
    block: BlockId,
    index: usize,
    scope: Scope,
    results: u32,
}

impl Uniforms {
    pub fn new(used_for: UniformUse) -> Self {
        Self { used_for, hoist: None }
    }

    pub fn is_hoisting(&self) -> bool {
        self.hoist.is_some()
    }

    fn has_room_for_arithmetic(&self) -> bool {
        self.used_for == UniformUse::Arithmetic && self.hoist.as_ref().is_none_or(|hoist| hoist.results < MAX_HOISTED)
    }

    /// Whether an instruction that cannot be hoisted may write a uniform register here.
    pub fn can_write_in_place(&self) -> bool {
        self.used_for == UniformUse::Arithmetic && !self.is_hoisting()
    }
}

impl Selector<'_> {
    /// Runs `select`, and if `is_needed` hoists its uniform instructions to here.
    pub fn hoisting_uniforms(&mut self, is_needed: bool, select: impl FnOnce(&mut Self)) {
        if !is_needed || self.uniforms.is_hoisting() {
            return select(self);
        }
        let index = self.code.blocks[self.block].insts.len();
        self.uniforms.hoist = Some(Hoist { block: self.block, index, scope: self.flow.scope(), results: 0 });
        select(self);
        self.uniforms.hoist = None;
    }

    pub fn suits_uniform_datapath(&self, instruction: &Instruction) -> bool {
        use Opcode::*;
        let is_per_thread = |source: &Source| source.register().is_some_and(|register| register.file != File::Uniform);
        matches!(instruction.opcode, Iadd3 | Imad | Lea | Lop3 | Shf | Prmt | Sgxt | Brev | Flo | Popc)
            && !instruction.sources.iter().any(is_per_thread)
            && instruction.destinations[1].is_none()
            && !instruction.has(Flags::EXTENDED)
            && self.uniforms.has_room_for_arithmetic()
    }

    /// The uniform datapath reads no constant bank, and at most one immediate.
    pub fn compute_uniformly(&mut self, mut instruction: Instruction) -> Source {
        let mut has_immediate = false;
        for &index in inputs(instruction.opcode) {
            let source = instruction.sources[index];
            let takes_immediate =
                || instruction.opcode.uniform_takes(index).is_some_and(|takes| takes.contains(Takes::IMMEDIATE));
            match Form::of(source) {
                Form::Register | Form::Uniform => {}
                Form::Immediate if !has_immediate && takes_immediate() => has_immediate = true,
                Form::Immediate | Form::Constant => {
                    instruction.sources[index].value = isa::Value::Register(self.in_uniform_register(source.value));
                }
            }
        }
        self.produce_uniformly(instruction).into()
    }

    fn produce_uniformly(&mut self, instruction: Instruction) -> Register {
        let result = self.code.temporary(Class::Uniform, instruction.destination_width(0) as u8);
        let instruction = instruction.writing(0, result);
        match &mut self.uniforms.hoist {
            Some(hoist) => {
                self.code.blocks[hoist.block]
                    .insts
                    .insert(hoist.index, Inst::new(instruction, Role::Pure, self.origin));
                hoist.index += 1;
                hoist.results += 1;
            }
            None => _ = self.push(instruction, Role::Pure),
        }
        result
    }

    /// A constant is loaded with its neighbour. If nothing reads that, dead-code removal makes the load narrow again.
    fn in_uniform_register(&mut self, wide: isa::Value) -> Register {
        let (load, word) = match wide {
            isa::Value::Constant { bank, offset } => (
                instruction(Opcode::Ldc, &[Source::constant(bank, offset & !7)]).with(Type::U64),
                u32::from(offset / 4 % 2),
            ),
            _ => (instruction(Opcode::Mov, &[wide.into()]), 0),
        };
        let loaded = load.sources[0].value;
        let first = self.known_copy(loaded, File::Uniform).unwrap_or_else(|| {
            let first = self.produce_uniformly(load);
            let scope = self.uniforms.hoist.as_ref().map_or(self.flow.scope(), |hoist| hoist.scope);
            self.remember_copy(loaded, first, scope);
            first
        });
        first.plus(word)
    }

    /// An address in a pair of uniform registers, if it is one from a constant bank.
    pub fn uniform_address(&mut self, halves: [Source; 2]) -> Option<Source> {
        let constant = as_constant_pair(halves).filter(|_| self.uniforms.used_for >= UniformUse::Addresses)?;
        Some(self.in_uniform_register(constant.value).into())
    }

    pub fn special(&mut self, special: Special) -> Source {
        let read = Instruction::new(Opcode::S2r).with(special);
        if is_uniform(special) && self.uniforms.has_room_for_arithmetic() {
            self.produce_uniformly(read).into()
        } else {
            self.produce(read, Role::Pure)
        }
    }
}
