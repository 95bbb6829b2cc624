//! Appends instructions, first moving each operand to where the instruction can read it.

use arrayvec::ArrayVec;
use ir::Value;
use smallvec::SmallVec;

use super::Selector;
use crate::isa::{Flags, Format, Opcode, Reg, Type, is_inline_constant, is_literal};
use crate::mir::{File, Inst, Operand};

pub type Words = SmallVec<[Operand; 8]>;

/// A copy in a VGPR is used again for this many instructions. After that its register is worth more.
const COPY_LIFE: usize = 48;

/// What the current block is known to have left in registers.
#[derive(Default)]
pub struct Recent {
    /// The boolean that SCC holds.
    pub scc: Option<Value>,
    pub m0: Option<Value>,
    /// Scalars that have been copied to VGPRs.
    pub copies: Vec<VectorCopy>,
    /// The data of the last stores to scratch memory.
    pub tuples: Vec<StoredTuple>,
    /// The differences that coarse derivatives have taken.
    pub deltas: Vec<QuadDelta>,
}

pub struct VectorCopy {
    source: Operand,
    copy: Operand,
    /// How many instructions the block had when it was made.
    made_at: usize,
}

pub struct StoredTuple {
    pub words: Words,
    pub tuple: Operand,
}

pub struct QuadDelta {
    pub value: Value,
    /// The value, less what the first lane of its quad has.
    pub delta: Operand,
}

/// A VALU source with its sign modifiers.
#[derive(Clone, Copy)]
pub struct Input {
    pub operand: Operand,
    pub neg: bool,
    pub abs: bool,
    /// It is 16 bits, from the top of its register.
    pub is_high: bool,
}

impl From<Operand> for Input {
    fn from(operand: Operand) -> Self {
        Self { operand, neg: false, abs: false, is_high: false }
    }
}

impl Selector<'_> {
    pub fn push(&mut self, opcode: Opcode, defs: &[Operand], srcs: &[Operand]) -> &mut Inst {
        if opcode.has(Flags::WRITES_SCC) {
            self.recent.scc = None;
        }
        // A lane that becomes active has no part in the copies so far.
        if opcode.has(Flags::WRITES_EXEC) || defs.iter().any(|def| matches!(def, Operand::Fixed(Reg::EXEC))) {
            self.recent.copies.clear();
            self.recent.tuples.clear();
        }
        // An instruction is large, so it is built in its final place.
        let inst = self.code.blocks[self.block].insts.push_mut(Inst::new(opcode, &[], &[], self.origin));
        for &def in defs {
            inst.defs.push(def);
        }
        for &src in srcs {
            inst.srcs.push(src);
        }
        inst
    }

    pub fn last(&mut self) -> &mut Inst {
        self.code.blocks[self.block].insts.last_mut().expect("an instruction")
    }

    pub fn temp(&mut self, file: File, dwords: u8) -> Operand {
        self.code.temps.create(file, dwords)
    }

    pub fn mask_temp(&mut self) -> Operand {
        self.temp(File::Sgpr, self.mask_dwords())
    }

    pub fn is_vector(&self, operand: Operand) -> bool {
        matches!(operand, Operand::Temp(unit, _) if self.code.temps.file(unit) != File::Sgpr)
    }

    /// A value that goes from a VGPR to an SGPR must be uniform.
    pub fn copy(&mut self, to: Operand, from: Operand) {
        let opcode = match (self.is_vector(to), self.is_vector(from)) {
            (true, _) => Opcode::v_mov_b32,
            (false, true) => Opcode::v_readfirstlane_b32,
            (false, false) => Opcode::s_mov_b32,
        };
        let dwords = to.units().count() as u8;
        let is_encodable = !matches!(from, Operand::Const(bits) if !is_inline_constant(bits.0, Type::B64));
        if opcode == Opcode::s_mov_b32 && dwords == 2 && is_encodable {
            self.push(Opcode::s_mov_b64, &[to], &[from]);
            return;
        }
        for index in 0..dwords {
            self.push(opcode, &[to.word(index)], &[from.word(index)]);
        }
    }

    /// A tuple of words, which may be one that is there already.
    pub fn collect(&mut self, file: File, words: &[Operand]) -> Operand {
        let dwords = words.len() as u8;
        if let Operand::Temp(first, _) = words[0] {
            let (tuple, start) = self.code.temps.locate(first);
            let tuple = self.code.temps.tuples[tuple];
            let whole = Operand::Temp(first, dwords);
            let is_aligned = file != File::Sgpr || start.is_multiple_of(dwords.min(4));
            let is_in_order = words.iter().zip(0..).all(|(&word, index)| word == whole.word(index));
            if tuple.file == file && start + dwords <= tuple.dwords && is_aligned && is_in_order {
                return whole;
            }
        }
        self.collect_afresh(file, words)
    }

    /// A new tuple of words, which may be overwritten.
    pub fn collect_afresh(&mut self, file: File, words: &[Operand]) -> Operand {
        let tuple = self.temp(file, words.len() as u8);
        for (&word, index) in words.iter().zip(0..) {
            self.copy(tuple.word(index), word);
        }
        tuple
    }

    pub fn in_vgprs(&mut self, operand: Operand, dwords: u8) -> Operand {
        if self.is_vector(operand) {
            return operand;
        }
        let now = self.code.blocks[self.block].insts.len();
        self.recent.copies.retain(|known| known.made_at + COPY_LIFE > now);
        let is_same =
            |known: &&VectorCopy| known.source == operand && known.copy.units().count() == usize::from(dwords);
        if let Some(known) = self.recent.copies.iter().find(is_same) {
            return known.copy;
        }
        let copy = self.temp(File::Vgpr, dwords);
        self.copy(copy, operand);
        self.recent.copies.push(VectorCopy { source: operand, copy, made_at: now });
        copy
    }

    pub fn in_sgprs(&mut self, operand: Operand, dwords: u8) -> Operand {
        if matches!(operand, Operand::Temp(..) | Operand::Fixed(_)) && !self.is_vector(operand) {
            return operand;
        }
        let copy = self.temp(File::Sgpr, dwords);
        self.copy(copy, operand);
        copy
    }

    pub fn salu(&mut self, opcode: Opcode, srcs: &[Operand]) -> Operand {
        let result = self.temp(File::Sgpr, opcode.info().defs[0].dwords(self.code.wave) as u8);
        self.salu_to(opcode, &[result], srcs);
        result
    }

    /// Leaves SCC alone until the instruction itself.
    pub fn salu_to(&mut self, opcode: Opcode, defs: &[Operand], srcs: &[Operand]) {
        // There is room for one literal, which both sources may use.
        let mut literal = None;
        let mut legal = Words::new();
        for (&src, &ty) in srcs.iter().zip(opcode.info().srcs) {
            legal.push(match src {
                Operand::Const(bits) if is_inline_constant(bits.0, ty) => src,
                Operand::Const(bits) if is_literal(bits.0, ty) && literal.is_none_or(|known| known == bits) => {
                    literal = Some(bits);
                    src
                }
                _ => self.in_sgprs(src, ty.dwords(self.code.wave) as u8),
            });
        }
        self.push(opcode, defs, &legal);
    }

    /// An operation on lane masks. `opcode` is its 32-bit form, whatever the size of the wave.
    pub fn mask_op(&mut self, opcode: Opcode, srcs: &[Operand]) -> Operand {
        self.salu(opcode.on_masks(self.code.wave), srcs)
    }

    pub fn mask_op_to(&mut self, opcode: Opcode, result: Operand, srcs: &[Operand]) {
        self.salu_to(opcode.on_masks(self.code.wave), &[result], srcs);
    }

    pub fn save_exec(&mut self) -> Operand {
        self.mask_op(Opcode::s_mov_b32, &[Operand::EXEC])
    }

    pub fn set_exec(&mut self, lanes: Operand) {
        self.mask_op_to(Opcode::s_mov_b32, Operand::EXEC, &[lanes]);
    }

    /// A second result, the carry, is thrown away.
    pub fn valu(&mut self, opcode: Opcode, inputs: impl IntoIterator<Item: Into<Input>>) -> Operand {
        let file = if opcode.defines_vgpr(0) { File::Vgpr } else { File::Sgpr };
        let result = self.temp(file, opcode.info().defs[0].dwords(self.code.wave) as u8);
        let defs = [result, Operand::NULL];
        self.valu_to(opcode, &defs[..opcode.info().defs.len()], inputs);
        result
    }

    pub fn valu_to(&mut self, opcode: Opcode, defs: &[Operand], inputs: impl IntoIterator<Item: Into<Input>>) {
        let mut listed = ArrayVec::<Input, 4>::new();
        for input in inputs {
            listed.push(input.into());
        }
        self.legal_valu(opcode, defs, &mut listed);
    }

    fn legal_valu(&mut self, mut opcode: Opcode, defs: &[Operand], inputs: &mut [Input]) {
        self.share_constant_bus(opcode, inputs);
        // The short encodings want a VGPR second. VOP3P has none, and its callers set modifiers by position.
        if let ([first, second, ..], Some(swapped)) = (&mut *inputs, opcode.info().swapped)
            && opcode.format() != Format::Vop3p
            && self.is_vector(first.operand)
            && !self.is_vector(second.operand)
        {
            std::mem::swap(first, second);
            opcode = swapped;
        }
        let inst = self.push(opcode, defs, &[]);
        for (index, input) in inputs.iter().enumerate() {
            inst.srcs.push(input.operand);
            inst.modifiers.neg |= u8::from(input.neg) << index;
            inst.modifiers.abs |= u8::from(input.abs) << index;
            inst.modifiers.opsel |= u8::from(input.is_high) << index;
        }
    }

    /// An instruction reads at most two SGPRs or literals, and has room for one literal.
    fn share_constant_bus(&mut self, opcode: Opcode, inputs: &mut [Input]) {
        let is_interpolation = opcode.format() == Format::Vinterp;
        let room = if is_interpolation {
            0
        } else if opcode.has(Flags::ONE_SCALAR_SOURCE) {
            1
        } else {
            2
        };
        let mut bus = ArrayVec::<(Operand, Type), 2>::new();
        let mut has_literal = false;
        // From the last, because that is where a lane mask is.
        for (Input { operand, .. }, &ty) in inputs.iter_mut().zip(opcode.info().srcs).rev() {
            if self.is_vector(*operand) {
                continue;
            }
            let dwords = ty.dwords(self.code.wave) as u8;
            // A lane mask must be a register even if it is constant.
            let constant = match *operand {
                Operand::Const(bits) if ty != Type::Mask => Some(bits.0),
                _ => None,
            };
            let is_inline = !is_interpolation && constant.is_some_and(|bits| is_inline_constant(bits, ty));
            if is_inline || bus.contains(&(*operand, ty)) {
                continue;
            }

            let becomes_literal = !has_literal && constant.is_some_and(|bits| is_literal(bits, ty));
            let is_further_word = constant.is_some() && !becomes_literal && dwords == 1;
            if bus.len() == room || is_further_word {
                *operand = self.in_vgprs(*operand, dwords);
                continue;
            }
            if becomes_literal {
                has_literal = true;
            } else {
                *operand = self.in_sgprs(*operand, dwords);
            }
            bus.push((*operand, ty));
        }
    }
}
