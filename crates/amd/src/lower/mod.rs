//! From portable IR to the scalar IR that instruction selection takes: no variables or derefs are left, and every
//! ALU op is one that the chip has.

mod alu;
mod fragment;
mod inputs;
mod memory;
mod packed;
mod private;
mod rings;
mod subgroup;
mod texture;
mod vertex;

pub use alu::{EXPANSIONS, LATE};
pub use packed::BOTH_SIGNS;

use std::collections::BTreeMap;

use ir::*;
use middle::opt::{self, Reach};
use middle::pipeline::Passes;
use source::Diagnostic;

use super::Target;
use super::abi::{self, Argument, Interface, Resource};
use super::intrinsic::{Intrinsic, Intrinsics};
use super::isa::{Opcode, WaveSize};
use super::subject::{Subject, Subjects};

/// An indexed local of up to this many scalars lives in registers, and a larger one in scratch memory.
const MAX_INDEXED_SCALARS: u32 = 64;

/// What lowering leaves beside the IR.
#[derive(Default)]
pub struct Lowered {
    pub intrinsics: Intrinsics,
    pub interface: Interface,
    pub constant_data: Vec<u32>,
    pub subjects: Subjects,
}

pub fn lower(passes: &mut Passes, target: Target) -> Result<Lowered, Diagnostic> {
    let stage = passes.shader.stage;
    let wave = target.wave;
    // What is in a ring is read and written in place.
    let is_copied = |variable: &Variable| match stage {
        Stage::Vertex | Stage::Fragment => variable.decorations.builtin != Some(Builtin::HelperInvocation),
        Stage::TessEval | Stage::Geometry => variable.mode == Mode::Out,
        Stage::TessControl | Stage::Compute => false,
    };
    subgroup::lower(passes, wave);
    let census = *passes.census();
    passes.run_optional("amd_shared_to_locals", private::shared_to_locals);
    passes.run("amd_lower_io_to_temporaries", |shader| middle::lower::io_to_temporaries(shader, is_copied));
    if census.flags.contains(Flags::NON_UNIFORM) {
        passes.run("amd_lower_non_uniform_access", middle::lower::non_uniform_access);
    }
    passes.run("amd_lower_vars_to_ssa", |shader| middle::lower::vars_to_ssa(shader, MAX_INDEXED_SCALARS));
    passes.remove_leftovers();

    passes.shader.function.check_size()?;
    let mut context = Context::new(passes.shader, target, census.has_family(Op::INTERPOLATIONS));
    passes.run("amd_lower_abi", |shader| context.lower(shader));
    if let Some(fault) = context.fault {
        return Err(fault);
    }
    if stage == Stage::Geometry {
        passes.run("amd_lower_vars_to_ssa", |shader| middle::lower::vars_to_ssa(shader, 0));
    }
    let intrinsics = &mut context.lowered.intrinsics;
    alu::legalize(passes, intrinsics);
    passes.shader.function.check_size()?;
    passes.run_optional("amd_sink", |shader| opt::sink(shader, |function, value| reach(intrinsics, function, value)));
    Ok(context.lowered)
}

/// Sinks what frees no fewer registers than it takes. Interpolation stays where all lanes of a quad run it.
fn reach(intrinsics: &Intrinsics, function: &Function, value: Value) -> Reach {
    let op = function[value].op;
    let args = function.args(value);
    let is_free = |&arg: &Value| match intrinsics.of(function, arg) {
        Some(Intrinsic::Load(_)) => {
            function.args(arg).last().is_some_and(|&offset| function[offset].op == Op::load_const)
        }
        _ => function[arg].op == Op::load_const,
    };
    match intrinsics.of(function, value) {
        Some(Intrinsic::Parameter { .. } | Intrinsic::Valu(Opcode::v_interp_p10_f32 | Opcode::v_interp_p2_f32)) => {
            Reach::OwnRegion
        }
        Some(Intrinsic::Descriptor { .. } | Intrinsic::Lane | Intrinsic::ConstantData) => Reach::Branches,
        Some(Intrinsic::Load(_)) if is_free(&value) => Reach::Branches,
        None if op == Op::mov || op == Op::vec => Reach::Branches,
        None if op.is_alu()
            && (function.shape(value) == Shape::BOOL || args.iter().filter(|arg| !is_free(arg)).count() <= 1) =>
        {
            Reach::Branches
        }
        _ => Reach::Nowhere,
    }
}

struct Context<'a> {
    wave: WaveSize,
    target: Target<'a>,
    strip: Option<rings::Strip>,
    lowered: Lowered,
    memory: memory::Layouts,
    /// The words that the stage's end has stored.
    outputs: BTreeMap<Varying, [Option<Value>; 4]>,
    /// Some input is interpolated away from the start of the shader.
    interpolates_by_hand: bool,
    fault: Option<Diagnostic>,
}

impl<'a> Context<'a> {
    fn new(shader: &Shader, target: Target<'a>, interpolates_by_hand: bool) -> Self {
        let interface = Interface { bindings: abi::bind(shader), ..Interface::default() };
        Self {
            wave: target.wave,
            target,
            strip: None,
            memory: memory::Layouts::new(shader, &interface),
            lowered: Lowered { interface, ..Lowered::default() },
            outputs: BTreeMap::new(),
            interpolates_by_hand,
            fault: None,
        }
    }

    fn lower(&mut self, shader: &mut Shader) -> bool {
        if shader.stage == Stage::Geometry {
            self.strip = Some(rings::Strip::begin(&mut Builder::new(shader)));
        }
        self.make_pointers(&mut Builder::new(shader));
        let mut discards = false;
        let is_lowered = |inst: &Inst| !Op::COMPUTATIONS.contains(&inst.op) || matches!(inst.op, Op::fsin | Op::fcos);
        rewrite_where(shader, is_lowered, |b, value| {
            discards |= matches!(b.function()[value].op, Op::terminate_if | Op::demote_if);
            self.instruction(b, value)
        });
        let b = &mut Builder::new(shader);
        match b.shader.stage {
            Stage::Vertex | Stage::TessEval => self.wrap_vertex_shader(b),
            Stage::Geometry => self.end_geometry(b),
            Stage::Fragment => self.export_fragment(b, discards),
            _ => {}
        }
        true
    }

    /// Made at the start, each pointer serves every branch. Those that are not used drop out.
    fn make_pointers(&mut self, b: &mut Builder) {
        let sets = self
            .lowered
            .interface
            .bindings
            .chunk_by(|a, b| a.set == b.set)
            .map(|set| Argument::DescriptorSet(set[0].set));
        let arguments = Vec::from_iter(sets.chain([Argument::PushConstants, Argument::Rings]));
        b.prepend(|b| arguments.into_iter().for_each(|argument| _ = self.pointer(b, argument)));
    }

    fn instruction(&mut self, b: &mut Builder, value: Value) -> Action {
        let Inst { op, imm, .. } = b.function()[value];
        let args = b.function().copy_args(value);
        let mode =
            args.first().filter(|&&arg| b.function()[arg].op.is_deref()).map(|&deref| b.shader.pointee(deref).mode);
        if mode.is_some() && !op.is_deref() {
            self.about(b, Subject::Access(args[0]));
        }
        let result = match (op, mode, imm) {
            _ if op.is_deref() || self.strip.is_some_and(|strip| strip.owns(b.shader, &args)) => return Action::Keep,
            (_, Some(Mode::In), _) => Some(self.input(b, value)),
            (Op::store_deref, Some(Mode::Out), _) => self.output(b, value),
            (_, Some(Mode::Out), _) if b.shader.stage == Stage::TessControl => Some(self.input(b, value)),
            (Op::emit_vertex, _, Imm::Index(stream)) => self.emit_vertex(b, value, stream),
            (Op::end_primitive, _, Imm::Index(stream)) => self.end_primitive(b, stream),
            (_, Some(Mode::Out), _) => Some(self.unsupported(b, value, "reading the framebuffer")),
            (_, _, Imm::Tex(_)) => Some(self.texture(b, value)),
            (Op::load_deref | Op::store_deref | Op::deref_atomic | Op::deref_buffer_array_length, ..) => {
                self.memory_access(b, value)
            }
            (_, Some(_), _) => self.image(b, value),
            (_, _, Imm::Barrier(barrier)) => self.barrier(b, barrier),
            (Op::fsin | Op::fcos, ..) => Some(self.trigonometry(b, value)),
            // Only a debugger's layer makes anything of it.
            (Op::printf, ..) => None,
            _ => return Action::Keep,
        };
        result.map_or(Action::Remove, Action::Replace)
    }

    fn about(&mut self, b: &mut Builder, subject: Subject) {
        self.lowered.subjects.begin(b, subject);
    }

    /// Records the first fault, and gives something to go on with.
    fn unsupported(&mut self, b: &mut Builder, value: Value, what: &str) -> Value {
        let span = b.function().span(b.function()[value].origin);
        self.fault
            .get_or_insert_with(|| Diagnostic::error(span, format!("the gfx1100 back end does not support {what}")));
        b.undef(if b.shape(value) == Shape::NONE { Shape::WORD } else { b.shape(value) })
    }

    fn emit(&mut self, b: &mut Builder, op: Op, intrinsic: Intrinsic, shape: Shape, args: &[Value]) -> Value {
        b.emit(op, shape, self.lowered.intrinsics.intern(intrinsic), args)
    }

    fn effect(&mut self, b: &mut Builder, intrinsic: Intrinsic, args: &[Value]) {
        self.emit(b, Op::target_effect, intrinsic, Shape::NONE, args);
    }

    fn valu(&mut self, b: &mut Builder, opcode: Opcode, args: &[Value]) -> Value {
        self.emit(b, Op::target_value, Intrinsic::Valu(opcode), Shape::WORD, args)
    }

    fn argument(&mut self, b: &mut Builder, argument: Argument) -> Value {
        self.emit(b, Op::target_value, Intrinsic::Argument(argument), Shape::new(32, argument.dwords()), &[])
    }

    /// A field of an argument.
    fn argument_bits(&mut self, b: &mut Builder, argument: Argument, offset: u32, bits: u32) -> Value {
        let word = self.argument(b, argument);
        if offset == 0 { expr!(b, (iand word {(1u32 << bits) - 1})) } else { expr!(b, (ubfe word offset bits)) }
    }

    fn pointer(&mut self, b: &mut Builder, argument: Argument) -> Value {
        expr!(b, (pack_64_2x32_split {self.argument(b, argument)} {abi::ADDRESS_HIGH}))
    }

    fn descriptor(
        &mut self,
        b: &mut Builder,
        table: Argument,
        offset: u32,
        dynamic: Option<Value>,
        bytes: u32,
    ) -> Value {
        let args = [self.pointer(b, table), dynamic.unwrap_or_else(|| b.word(0))];
        self.emit(b, Op::target_value, Intrinsic::Descriptor { offset }, Shape::new(64, bytes as u8 / 8), &args)
    }

    fn resource_descriptor(
        &mut self,
        b: &mut Builder,
        resource: Resource,
        offset: u32,
        dynamic: Option<Value>,
        bytes: u32,
    ) -> Value {
        let binding =
            *self.lowered.interface.bindings.iter().find(|binding| binding.resource == resource).expect("a binding");
        self.descriptor(b, Argument::DescriptorSet(binding.set), binding.offset.saturating_add(offset), dynamic, bytes)
    }

    /// The descriptor that starts `skip` bytes into those of the block or opaque value at `deref`.
    fn descriptor_of(&mut self, b: &mut Builder, deref: Value, skip: u32, bytes: u32) -> Value {
        let variable = b.shader.root_variable(deref).expect("a resource");
        let place = b.shader.place(deref, abi::descriptor_bytes);
        let dynamic = sum_of_steps(b, &place.steps);
        self.resource_descriptor(b, Resource::Variable(variable), place.offset + skip, dynamic, bytes)
    }
}

/// The constant terms are added last, where an instruction's offset can take them.
fn sum_of_steps(b: &mut Builder, steps: &[Step]) -> Option<Value> {
    let mut sum = None;
    let mut constant = 0u32;
    for &Step { index, stride, .. } in steps {
        let (index, addend) = without_constants(b, index, 4);
        let term = expr!(b, (imul index stride));
        sum = Some(sum.map_or(term, |sum| b.iadd(sum, term)));
        constant = constant.wrapping_add(addend.wrapping_mul(stride));
    }
    sum.map(|sum| if constant == 0 { sum } else { expr!(b, (iadd sum constant)) })
}

/// A sum as its other terms, and its constant ones.
fn without_constants(b: &mut Builder, value: Value, depth: u32) -> (Value, u32) {
    let (Op::iadd, &[x, y], 1..) = (b.function()[value].op, b.function().args(value), depth) else { return (value, 0) };
    match [x, y].map(|term| (b.function().scalar_constant(term), without_constants(b, term, depth - 1))) {
        [(Some(constant), _), (_, (rest, more))] | [(_, (rest, more)), (Some(constant), _)] => {
            (rest, more.wrapping_add(constant as u32))
        }
        [(_, (_, 0)), (_, (_, 0))] => (value, 0),
        [(_, (x, first)), (_, (y, second))] => (b.iadd(x, y), first.wrapping_add(second)),
    }
}

type Words = smallvec::SmallVec<[Value; 8]>;

/// A value as the 32-bit words that hold it in memory. Each narrower component has a word to itself.
fn to_words(b: &mut Builder, value: Value) -> Words {
    let mut words = Words::new();
    for channel in b.channels(value) {
        match b.shape(value).bits {
            1 => words.push(b.b2i(channel, 32)),
            64 => words.extend([b.unpack_64_2x32_split_x(channel), b.unpack_64_2x32_split_y(channel)]),
            _ => words.push(b.u2u(channel, 32)),
        }
    }
    words
}

fn from_words(b: &mut Builder, shape: Shape, words: &[Value]) -> Value {
    let channel = |words: &[Value]| match shape.bits {
        1 => expr!(b, (ine {words[0]} 0)),
        64 => b.pack_64_2x32_split(words[0], words[1]),
        bits => b.u2u(words[0], bits),
    };
    let channels: Words = words.chunks(shape.bits.div_ceil(32).into()).map(channel).collect();
    b.vec(&channels)
}

fn word_count(shape: Shape) -> u32 {
    u32::from(shape.bits.div_ceil(32) * shape.components)
}
