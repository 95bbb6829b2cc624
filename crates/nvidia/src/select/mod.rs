//! Instruction selection: one walk over the scalar IR that lowering leaves, which gives machine IR.
//!
//! Every value is computed where it stands. A user that can absorb it, as a modifier or in a form with three operands,
//! looks through it instead, and dead-code removal takes what nothing reads in the end.
//!
//! Each word of a value is a [`Source`]: a register, an immediate or a word of a constant bank. A boolean is a predicate,
//! perhaps negated. A value of 8 or 16 bits is in the low bits of a word, whose other bits mean nothing.
//!
//! `control` makes the walk and the blocks, and hands each plain instruction to [`Selector::instruction`], which picks the
//! module for its kind. All of them append through `emit`, which makes their operands legal.

mod analysis;
mod compare;
mod control;
mod emit;
mod float;
mod integer;
mod logic;
mod memory;
mod stage;
mod subgroup;
mod texture;
mod uniform;

pub use uniform::UniformUse;

use ir::{Arena, Class as TypeClass, Function, Imm, Op, OriginId, Shader, Shape, Value};
use machine::facts::Analysis;
use machine::merge::StorePlan;
use middle::lower::words::word_count;
use nvidia_isa::{File, Generation, Source};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use source::Diagnostic;

use crate::abi::{BANK_BYTES, ConstantPlace};
use crate::intrinsic::{Intrinsic, Intrinsics};
use crate::lower::Lowered;
use crate::mir::{Block, BlockId, Code, number};
use crate::refusal;

/// `None` is undefined.
type Word = Option<Source>;
type Words = SmallVec<[Word; 4]>;

pub struct Selected {
    pub code: Code,
    /// The origin of each merged load, paired with that of each word in it that has another.
    pub merged_origins: Vec<(OriginId, OriginId)>,
}

pub fn select(shader: &Shader, lowered: &Lowered, uniform_use: UniformUse) -> Result<Selected, Diagnostic> {
    let function = &shader.function;
    let mut code = Code { local_bytes: lowered.interface.local_bytes, ..Code::default() };
    let block = code.blocks.push(Block::default());
    code.layout.push(block);
    let mut selector = Selector {
        shader,
        function,
        generation: lowered.generation,
        intrinsics: &lowered.intrinsics,
        facts: analysis::analyse(shader, &lowered.intrinsics),
        code,
        block,
        current: Value::default(),
        origin: OriginId::default(),
        homes: Arena::with_len(function.insts.len()),
        words: Vec::with_capacity(function.placed()),
        flow: control::Flow::default(),
        copies: emit::Copies::default(),
        uniforms: uniform::Uniforms::new(uniform_use),
        loads: memory::LoadPlan::default(),
        stores: StorePlan::default(),
        absences: texture::sparse_lookups(function, lowered),
        kills_must_exit: None,
        error: None,
    };
    selector.program();
    let Selector { code, loads, error, .. } = selector;
    error.map_or(Ok(Selected { code, merged_origins: loads.merged_origins }), Err)
}

/// Where a value that has been selected is.
#[derive(Clone, Copy, Default)]
struct Home {
    /// In [`Selector::words`].
    first_word: u32,
    /// How many regions are around the value.
    depth: u16,
}

struct Selector<'a> {
    shader: &'a Shader,
    function: &'a Function,
    generation: Generation,
    intrinsics: &'a Intrinsics,
    facts: Analysis,
    code: Code,
    /// The block that is being filled, the instruction that is being selected, and the origin that new ones get.
    block: BlockId,
    current: Value,
    origin: OriginId,
    homes: Arena<Value, Home>,
    words: Vec<Word>,
    flow: control::Flow,
    copies: emit::Copies,
    uniforms: uniform::Uniforms,
    loads: memory::LoadPlan,
    stores: StorePlan,
    /// The lookups whose residency is asked for, each with its predicate once it has been selected.
    absences: FxHashMap<Value, Source>,
    /// Found out at the first discard.
    kills_must_exit: Option<bool>,
    /// The first thing that could not be selected.
    error: Option<Diagnostic>,
}

impl<'a> Selector<'a> {
    /// An instruction without regions that is no jump.
    fn instruction(&mut self, value: Value) {
        let ir::Inst { op, shape, imm, .. } = self.function[value];
        let args = self.args(value);
        match (op, imm) {
            (Op::undef, _) => self.define_words(value, &Words::from_elem(None, word_count(shape) as usize)),
            (Op::load_const, _) => self.constant(value),
            (Op::mov, Imm::Swizzle(picks)) => {
                let size = u32::from(shape.bits.div_ceil(32));
                let indices = picks[..shape.components.into()]
                    .iter()
                    .flat_map(|&pick| u32::from(pick) * size..(u32::from(pick) + 1) * size);
                let words: Words = indices.map(|index| self.words[self.position(args[0], index)]).collect();
                self.define_words(value, &words);
            }
            (Op::vec | Op::pack_64_2x32_split, _) => {
                let words: Words = args.iter().flat_map(|&arg| self.words_of(arg)).copied().collect();
                self.define_words(value, &words);
            }
            (Op::unpack_64_2x32_split_x, _) => self.define(value, self.word(args[0], 0)),
            (Op::unpack_64_2x32_split_y, _) => self.define(value, self.word(args[0], 1)),
            _ if op.is_alu() => self.arithmetic(value),
            (_, Imm::Barrier(barrier)) => self.barrier(barrier),
            (Op::terminate_if | Op::demote_if, _) => self.discard(value),
            (Op::is_helper_invocation, _) => self.is_helper(value),
            (_, Imm::Clock(clock)) => self.clock(value, clock),
            _ if let Some(intrinsic) = self.intrinsics.of(self.function, value) => self.intrinsic(value, intrinsic),
            _ => self.cross_lane(value),
        }
    }

    fn arithmetic(&mut self, value: Value) {
        let ir::Inst { op, shape, .. } = self.function[value];
        let (operands, result) = op.alu_types().expect("an ALU op");
        let is_float = operands[0].class == TypeClass::Float || result.class == TypeClass::Float;
        let selected = match op {
            _ if shape == Shape::BOOL => Some(self.boolean(value)),
            Op::bcsel | Op::b2i | Op::b2f => return self.choice(value),
            _ if is_float => return self.float_arithmetic(value),
            _ if shape.bits == 64 => return self.long_arithmetic(value),
            _ => self.integer(value),
        };
        match selected {
            Some(result) => self.define(value, result),
            None => self.unsupported(value),
        }
    }

    fn intrinsic(&mut self, value: Value, intrinsic: Intrinsic) {
        let result = match intrinsic {
            Intrinsic::Constant(place) => constant_word(place),
            Intrinsic::Special(special) => self.special(special),
            Intrinsic::Turns(function) => self.transcendental(function, self.args(value)[0]),
            Intrinsic::Halves(op) => self.both_halves(op, self.args(value)),
            Intrinsic::Layer => self.layer(self.args(value)[0]),
            Intrinsic::Load(access) => return self.load(value, access),
            Intrinsic::Store(access) => return self.store(value, access),
            Intrinsic::Atomic(access, operation, ty) => return self.atomic(value, access, operation, ty),
            Intrinsic::Texture { opcode, modifiers, handle } => return self.texture(value, opcode, modifiers, handle),
            Intrinsic::Surface { opcode, modifiers } => return self.surface(value, opcode, modifiers),
            Intrinsic::Pixel(pixel) => self.pixel(pixel),
            Intrinsic::Interpolate { address, is_flat, location } => {
                self.interpolate(value, address, is_flat, location)
            }
            Intrinsic::AtVertices { address, is_third } => return self.at_vertices(value, address, is_third),
            Intrinsic::IsAbsent => self.absences[&self.args(value)[0]],
            Intrinsic::MultiplyMatrices { opcode, modifiers } => {
                return self.multiply_matrices(value, opcode, modifiers);
            }
            Intrinsic::VertexHandle => self.vertex_handle(self.args(value)[0]),
            Intrinsic::PhysicalAddress { address, is_output } => self.physical_address(value, address, is_output),
            Intrinsic::Out { output, stream } => self.out(self.args(value)[0], output, stream),
            Intrinsic::Results => return self.results(self.args(value)),
        };
        self.define(value, result);
    }

    fn constant(&mut self, value: Value) {
        let shape = self.function.shape(value);
        let components = self.function.constant(value).expect("a constant");
        let mut words = Words::new();
        for &bits in &components[..shape.components.into()] {
            words.push(Some(if shape.bits == 1 && bits != 0 { Source::TRUE } else { number(bits as u32) }));
            if shape.bits == 64 {
                words.push(Some(number((bits >> 32) as u32)));
            }
        }
        self.define_words(value, &words);
    }

    fn refuse(&mut self, what: &str) {
        self.error.get_or_insert_with(|| refusal(self.generation, self.function.span(self.origin), what));
    }

    fn unsupported(&mut self, value: Value) {
        let ir::Inst { op, shape, .. } = self.function[value];
        self.refuse(&format!("`{}` on {} bits", op.name(), shape.bits));
        self.define_words(value, &Words::from_elem(None, word_count(shape) as usize));
    }

    fn define(&mut self, value: Value, word: Source) {
        self.define_words(value, &[Some(word)]);
    }

    fn define_words(&mut self, value: Value, words: &[Word]) {
        self.homes[value] = Home { first_word: self.words.len() as u32, depth: self.flow.depth() };
        self.words.extend_from_slice(words);
    }

    /// Says that a value is in consecutive registers, from that of `first` on.
    fn define_run(&mut self, value: Value, first: Source) {
        let first = first.register().expect("a register");
        let words: Words =
            (0..word_count(self.function.shape(value))).map(|index| Some(first.plus(index).into())).collect();
        self.define_words(value, &words);
    }

    fn position(&self, value: Value, index: u32) -> usize {
        (self.homes[value].first_word + index) as usize
    }

    fn words_of(&self, value: Value) -> &[Word] {
        &self.words[self.position(value, 0)..][..word_count(self.function.shape(value)) as usize]
    }

    /// With zero for an undefined one, so that any instruction can read it.
    fn word(&self, value: Value, index: u32) -> Source {
        self.words[self.position(value, index)].unwrap_or(Source::ZERO)
    }

    fn get(&self, value: Value) -> Source {
        self.word(value, 0)
    }

    fn args(&self, value: Value) -> &'a [Value] {
        self.function.args(value)
    }

    fn op(&self, value: Value) -> Op {
        self.function[value].op
    }

    fn bits(&self, value: Value) -> u8 {
        self.function.shape(value).bits
    }

    fn constant_of(&self, value: Value) -> Option<u32> {
        self.function.scalar_constant(value).map(|bits| bits as u32)
    }

    fn is_in(&self, value: Value, file: File) -> bool {
        self.get(value).register().is_some_and(|register| register.file == file)
    }

    /// Whether the current instruction can do the work of one of its operands for nothing. It must be the only user, and
    /// in the same region. What the uniform datapath has made once for the warp is not made again for each thread.
    fn is_absorbable(&self, value: Value) -> bool {
        let is_for_each_thread = || self.args(self.current).iter().any(|&arg| self.is_in(arg, File::General));
        self.facts[value].uses == 1
            && self.homes[value].depth == self.flow.depth()
            && !(self.is_in(value, File::Uniform) && is_for_each_thread())
    }

    /// The operands of an absorbable `op`.
    fn absorb(&self, value: Value, op: Op) -> Option<&'a [Value]> {
        (self.op(value) == op && self.is_absorbable(value)).then(|| self.args(value))
    }
}

/// What lies beyond a bank reads as zero.
fn constant_word(ConstantPlace { bank, offset }: ConstantPlace) -> Source {
    if offset < BANK_BYTES { Source::constant(bank, offset as u16) } else { Source::ZERO }
}
