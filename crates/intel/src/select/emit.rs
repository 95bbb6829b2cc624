//! Where values are, and the making of single instructions.

use intel_isa::{Opcode, Type};
use ir::{Imm, Op, Shape, Value};
use smallvec::SmallVec;

use super::Selector;
use crate::mir::{self, Inst, Operand, Place};

/// One dword of a value.
#[derive(Clone, Copy)]
pub struct Word {
    /// Of unsigned dwords. It is null if the value is undefined.
    pub plain: Operand,
    /// The source of the `mov` that made it, which has a modifier or a narrow type.
    pub view: Option<Operand>,
}

impl Word {
    pub const UNDEFINED: Self = Self::at(Operand::NULL);

    pub const fn at(plain: Operand) -> Self {
        Self { plain, view: None }
    }

    /// What is undefined reads as zero.
    pub fn as_source(self) -> Operand {
        if self.plain.place == Place::Null { Operand::dword(0) } else { self.plain }
    }
}

pub fn word_count(shape: Shape) -> usize {
    usize::from(shape.bits.div_ceil(32) * shape.components)
}

pub fn float_type(bits: u8) -> Type {
    if bits == 16 { Type::HF } else { Type::F }
}

impl Selector<'_> {
    pub(super) fn word(&self, value: Value, index: usize) -> Word {
        self.words[self.first_words[value].expect("a definition precedes its uses") as usize + index]
    }

    /// The dwords of a value, which may be null.
    pub(super) fn stored(&self, value: Value) -> Operand {
        self.word(value, 0).plain
    }

    /// The dwords of a value, as a source.
    pub(super) fn plain(&self, value: Value) -> Operand {
        self.word(value, 0).as_source()
    }

    pub(super) fn define(&mut self, value: Value, place: Operand) {
        // A half float or a word is the low part of a dword.
        let region = if place.is_scalar() { place.region } else { intel_isa::Region::PACKED };
        self.define_words(value, [Word::at(Operand { ty: Type::UD, region, ..place })]);
    }

    pub(super) fn define_words(&mut self, value: Value, words: impl IntoIterator<Item = Word>) {
        self.first_words[value] = Some(self.words.len() as u32);
        self.words.extend(words);
    }

    /// Defines a value as a source with a modifier, or as the extension of a narrow one.
    pub(super) fn define_by_move(&mut self, value: Value, view: Operand) {
        let ty = if view.ty.is_float() { view.ty } else { Type::D };
        let moved = self.alu(Opcode::Mov, ty, &[view]);
        self.define(value, moved);
        self.words.last_mut().expect("the word just defined").view = Some(view);
    }

    /// The ops that only name words.
    pub(super) fn rearrange(&mut self, value: Value) {
        let ir::Inst { op, shape, imm, .. } = self.function[value];
        let args = self.args(value);
        let per_component = usize::from(shape.bits.div_ceil(32));
        let constant = self.function.constant(value).unwrap_or_default();
        let word = |index: usize| {
            let component = index / per_component;
            let half = index % per_component;
            match (op, imm) {
                (Op::undef, _) => Word::UNDEFINED,
                (Op::vec, _) => self.word(args[component], half),
                (_, Imm::Swizzle(picks)) => self.word(args[0], usize::from(picks[component]) * per_component + half),
                _ if shape.bits == 1 => Word::at(Operand::dword((constant[component] as u32).wrapping_neg())),
                _ => Word::at(Operand::dword((constant[component] >> (32 * half)) as u32)),
            }
        };
        let words: SmallVec<[Word; 4]> = (0..word_count(shape)).map(word).collect();
        self.define_words(value, words);
    }

    /// Appends an instruction for the enabled lanes.
    pub(super) fn push(&mut self, op: mir::Op, destination: Operand, sources: &[Operand]) -> &mut Inst {
        self.code.insts.push(Inst::new(op, self.code.lanes, destination, sources, self.origin));
        self.last()
    }

    /// Appends an instruction with so many channels, which run whatever the execution mask.
    pub(super) fn unmasked(
        &mut self,
        opcode: Opcode,
        lanes: u8,
        destination: Operand,
        sources: &[Operand],
    ) -> &mut Inst {
        let inst = self.push(mir::Op::Machine(opcode), destination, sources);
        inst.lanes = lanes;
        inst.no_mask = true;
        inst
    }

    /// Appends an instruction that runs once if its destination is a scalar, and otherwise for the enabled lanes.
    pub(super) fn write(&mut self, op: mir::Op, destination: Operand, sources: &[Operand]) -> &mut Inst {
        let inst = self.push(op, destination, sources);
        if destination.is_scalar() {
            inst.lanes = 1;
            inst.no_mask = true;
        }
        inst
    }

    pub(super) fn last(&mut self) -> &mut Inst {
        self.code.insts.last_mut().expect("an instruction")
    }

    /// A new register for what is computed from these sources.
    pub(super) fn result_for(&mut self, sources: &[Operand]) -> Operand {
        if sources.iter().all(|source| source.is_scalar()) { self.code.scalar() } else { self.code.per_lane() }
    }

    /// Computes into a new register.
    pub(super) fn alu(&mut self, opcode: Opcode, ty: Type, sources: &[Operand]) -> Operand {
        let destination = self.result_for(sources).typed(ty);
        self.write(mir::Op::Machine(opcode), destination, sources);
        destination
    }

    pub(super) fn copy(&mut self, destination: Operand, source: Operand) -> &mut Inst {
        self.write(mir::Op::Machine(Opcode::Mov), destination, &[source])
    }

    /// The operands of a value that one `op` made, if nothing else uses it.
    pub(super) fn sole_use_of(&self, value: Value, op: Op) -> Option<&[Value]> {
        (self.function[value].op == op && self.analysis.facts[value].uses == 1).then(|| self.args(value))
    }
}
