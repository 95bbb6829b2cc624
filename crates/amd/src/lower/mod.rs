//! From portable IR to the scalar IR that instruction selection takes: no variables or derefs are left, and every
//! ALU op is one that the chip has. [`lower`] lists the passes.
//!
//! The largest, `amd_lower_abi`, is [`Context`]. It replaces every access to an input, an output or a resource with
//! intrinsics that follow [`crate::abi`], and has a module for each kind.

mod alu;
mod barrier;
mod descriptors;
mod fragment;
mod inputs;
mod memory;
mod packed;
mod rings;
mod sink;
mod texture;
mod vertex;

pub use alu::{EXPANSIONS, LATE};
pub use packed::BOTH_SIGNS;

use std::collections::BTreeMap;

use ir::*;
use link::Destination;
use middle::lower::{SubgroupOptions, offsets};
use middle::pipeline::Passes;
use source::Diagnostic;

use crate::abi::{self, Argument, Interface};
use crate::intrinsic::{Intrinsic, Intrinsics};
use crate::isa::{ExportTarget, Opcode, WaveSize};
use crate::subject::{Subject, Subjects};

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

pub fn lower(passes: &mut Passes, wave: WaveSize, destination: &Destination) -> Result<Lowered, Diagnostic> {
    let stage = passes.shader.stage;
    lower_subgroups(passes, wave);
    let census = *passes.census();
    passes.run_unless_skipped("amd_shared_to_locals", middle::lower::shared_to_locals);
    passes.run("amd_lower_io_to_temporaries", |shader| {
        middle::lower::io_to_temporaries(shader, |variable: &Variable| needs_temporary(stage, variable))
    });
    if census.flags.contains(Flags::NON_UNIFORM) {
        passes.run("amd_lower_non_uniform_access", middle::lower::non_uniform_access);
    }
    passes.run("amd_lower_vars_to_ssa", |shader| middle::lower::vars_to_ssa(shader, MAX_INDEXED_SCALARS));
    passes.remove_leftovers();
    passes.shader.function.check_size()?;

    let mut context = Context::new(passes.shader, wave, destination);
    context.interpolates_by_hand = census.has_family(Op::INTERPOLATIONS);
    passes.run("amd_lower_abi", |shader| context.lower(shader));
    if let Some(error) = context.error {
        return Err(error);
    }
    let mut lowered = context.lowered;
    if stage == Stage::Geometry {
        // For the locals that count vertices and strips.
        passes.run("amd_lower_vars_to_ssa", |shader| middle::lower::vars_to_ssa(shader, 0));
    }

    alu::legalize(passes, &mut lowered.intrinsics);
    passes.shader.function.check_size()?;
    passes.run_unless_skipped("amd_sink", |shader| sink::sink(shader, &lowered.intrinsics));
    Ok(lowered)
}

/// Whether an input or output is copied at the start or the end. What is in a ring is read and written in place.
fn needs_temporary(stage: Stage, variable: &Variable) -> bool {
    match stage {
        Stage::Vertex | Stage::Fragment => variable.decorations.builtin != Some(Builtin::HelperInvocation),
        Stage::TessEval | Stage::Geometry => variable.mode == Mode::Out,
        Stage::TessControl | Stage::Compute => false,
    }
}

fn lower_subgroups(passes: &mut Passes, wave: WaveSize) {
    let lanes = wave.lanes() as u8;
    let is_mask = |variable: &Variable| variable.decorations.builtin.is_some_and(Builtin::is_subgroup_mask);
    if !passes.census().has_family(Op::SUBGROUP_OPS) && !passes.shader.variables.values().any(is_mask) {
        return;
    }
    passes.run("amd_lower_subgroups", |shader| {
        middle::lower::subgroups(
            shader,
            SubgroupOptions { size: Some(lanes), ballot_bits: lanes, keeps_swizzles: true },
        )
    });
    passes.run("amd_expand_subgroups", |shader| middle::lower::subgroups_to_words(shader, lanes));
}

/// The four words of a varying or an export. Those that the shader does not write are `None`.
type Channels = [Option<Value>; 4];

const NO_CHANNELS: Channels = [None; 4];

struct Context<'a> {
    wave: WaveSize,
    destination: &'a Destination,
    /// Only in a geometry shader.
    strip: Option<rings::Strip>,
    lowered: Lowered,
    memory: memory::Layouts,
    /// The words that the stage's end has stored.
    outputs: BTreeMap<Varying, Channels>,
    /// Some input is interpolated away from the start of the shader.
    interpolates_by_hand: bool,
    /// The first thing that is not supported.
    error: Option<Diagnostic>,
}

impl<'a> Context<'a> {
    fn new(shader: &Shader, wave: WaveSize, destination: &'a Destination) -> Self {
        let interface = Interface { bindings: abi::bind(shader), ..Interface::default() };
        Self {
            wave,
            destination,
            strip: None,
            memory: memory::Layouts::new(shader, &interface),
            lowered: Lowered { interface, ..Lowered::default() },
            outputs: BTreeMap::new(),
            interpolates_by_hand: false,
            error: None,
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

    fn instruction(&mut self, b: &mut Builder, value: Value) -> Action {
        let Inst { op, imm, .. } = b.function()[value];
        let args = b.function().copy_args(value);
        if op.is_deref() {
            return Action::Keep;
        }
        let deref = args.first().copied().filter(|&arg| b.function()[arg].op.is_deref());
        if let Some(deref) = deref {
            self.about(b, Subject::Access(deref));
        }
        if self.strip.is_some_and(|strip| strip.owns(b.shader, &args)) {
            return Action::Keep;
        }

        let mode = deref.map(|deref| b.shader.pointee(deref).mode);
        let replacement = match (op, mode, imm) {
            (_, Some(Mode::In), _) => Some(self.input(b, value)),
            (Op::store_deref, Some(Mode::Out), _) => {
                self.output(b, value);
                None
            }
            (_, Some(Mode::Out), _) if b.shader.stage == Stage::TessControl => Some(self.input(b, value)),
            (_, Some(Mode::Out), _) => Some(self.unsupported(b, value, "reading the framebuffer")),
            (Op::emit_vertex, _, Imm::Index(stream)) => {
                self.emit_vertex(b, value, stream);
                None
            }
            (Op::end_primitive, _, Imm::Index(stream)) => {
                self.end_primitive(b, stream);
                None
            }
            (_, _, Imm::Tex(_)) => Some(self.texture(b, value)),
            (Op::load_deref | Op::store_deref | Op::deref_atomic | Op::deref_buffer_array_length, ..) => {
                self.memory_access(b, value)
            }
            (_, Some(_), _) => self.image(b, value),
            (_, _, Imm::Barrier(barrier)) => {
                self.barrier(b, barrier);
                None
            }
            (Op::fsin | Op::fcos, ..) => Some(self.trigonometry(b, value)),
            // Only a debugger's layer makes anything of it.
            (Op::printf, ..) => None,
            _ => return Action::Keep,
        };
        replacement.map_or(Action::Remove, Action::Replace)
    }

    /// Tells the listing what the next instructions are for.
    fn about(&mut self, b: &mut Builder, subject: Subject) {
        self.lowered.subjects.begin(b, subject);
    }

    /// Records an error, unless there is one already, and gives something to go on with.
    fn unsupported(&mut self, b: &mut Builder, value: Value, what: &str) -> Value {
        if self.error.is_none() {
            let span = b.function().span(b.function()[value].origin);
            self.error = Some(Diagnostic::error(span, format!("the gfx1100 back end does not support {what}")));
        }
        b.undef(if b.shape(value) == Shape::NONE { Shape::WORD } else { b.shape(value) })
    }

    fn emit(&mut self, b: &mut Builder, op: Op, intrinsic: Intrinsic, shape: Shape, args: &[Value]) -> Value {
        b.emit(op, shape, self.lowered.intrinsics.intern(intrinsic), args)
    }

    fn effect(&mut self, b: &mut Builder, intrinsic: Intrinsic, args: &[Value]) {
        self.emit(b, Op::target_effect, intrinsic, Shape::NONE, args);
    }

    /// An instruction without operands.
    fn control(&mut self, b: &mut Builder, opcode: Opcode, imm: u16) {
        self.effect(b, Intrinsic::Control(opcode, imm), &[]);
    }

    /// Waits until all vector stores so far have finished.
    fn wait_for_stores(&mut self, b: &mut Builder) {
        self.control(b, Opcode::s_waitcnt_vscnt, 0);
    }

    fn export(&mut self, b: &mut Builder, target: ExportTarget, done: bool, words: Channels) {
        let args = or_undef(b, words);
        self.effect(b, Intrinsic::Export { target, done }, &args);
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
}

fn or_undef(b: &mut Builder, words: Channels) -> [Value; 4] {
    words.map(|word| word.unwrap_or_else(|| b.undef(Shape::WORD)))
}

/// Gives the next instructions the place in the source that made the first of these words.
fn inherit_first(b: &mut Builder, words: Channels) {
    if let Some(word) = words.into_iter().flatten().next() {
        b.inherit(word);
    }
}
