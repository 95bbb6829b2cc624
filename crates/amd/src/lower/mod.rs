//! From portable IR to the scalar IR that instruction selection takes: no variables or derefs are left, and every
//! ALU op is one that the chip has. [`lower`] lists the passes.
//!
//! The largest, `amd_lower_abi`, is [`Context`]. It replaces every access to an input, an output or a resource with
//! intrinsics that follow [`crate::abi`], and has a module for each kind.

mod alu;
mod barrier;
mod cooperative_matrix;
mod descriptors;
mod fragment;
mod half_io;
mod inputs;
mod memory;
mod mesh;
mod parameters;
mod push_constants;
mod ray_query;
mod rings;
mod sink;
mod sparse;
mod streamout;
mod task;
mod texture;
mod vertex;

pub use alu::{EXPANSIONS, LATE};
pub use push_constants::is_push_constant_pointer;

use std::collections::BTreeMap;

use ir::*;
use link::Destination;
use machine::lower::memory::Layouts;
use machine::lower::objects::lower_objects;
use machine::lower::sparse::SparseLookups;
use middle::lower::words::{Words, to_words};
use middle::lower::{SubgroupOptions, offsets};
use middle::pipeline::Passes;
use source::Diagnostic;

use self::sparse::Fetched;
use crate::abi::{self, Argument, Interface};
use crate::finish::EventKind;
use crate::generation::Generation;
use crate::intrinsic::{Intrinsic, Intrinsics};
use crate::isa::{ExportTarget, Isa, Opcode, WaveSize};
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
    /// Of the ABI's own loops, by their origins.
    pub expected_trips: Vec<(OriginId, u32)>,
    pub needs_scratch: bool,
    /// There is arithmetic on 16 bits.
    pub has_halves: bool,
    has_integer_outputs: bool,
    /// So many can be read behind their pointer.
    pub push_constant_bytes: u32,
}

pub fn lower(
    passes: &mut Passes,
    generation: &Generation,
    wave: WaveSize,
    destination: &Destination,
) -> Result<Lowered, Diagnostic> {
    let stage = passes.shader.stage;
    let mut intrinsics = Intrinsics::default();
    lower_objects(passes, &mut intrinsics, lower_ray_queries, |passes, intrinsics| {
        cooperative_matrix::lower(passes, generation, wave, intrinsics)
    })?;
    lower_subgroups(passes, wave);
    let census = *passes.census();
    if census.has(&[Op::deref_atomic, Op::image_deref_atomic]) {
        let is_lacking = |shader: &Shader, atomic| memory::lacks_float_atomic(generation.isa, shader, atomic);
        passes.run("amd_lower_float_atomics", |shader| middle::lower::float_atomics(shader, is_lacking));
    }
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

    let mut context = Context::new(passes.shader, generation, wave, destination, intrinsics);
    if census.has(SparseLookups::OPS) {
        context.sparse = SparseLookups::of(&passes.shader.function);
    }
    context.interpolates_by_hand = census.has_family(Op::INTERPOLATIONS);
    passes.run("amd_lower_abi", |shader| context.lower(shader));
    if let Some(error) = context.error {
        return Err(error);
    }
    let has_new_locals = matches!(stage, Stage::Geometry | Stage::Mesh) || context.streams_out(stage);
    let mut lowered = context.lowered;
    lowered.needs_scratch = lowered.interface.scratch_bytes > 0;
    if has_new_locals {
        // They count vertices, strips and rows, or carry outputs past the streamout.
        passes.run("amd_lower_vars_to_ssa", |shader| middle::lower::vars_to_ssa(shader, 0));
    }

    alu::legalize(passes);
    half_io::narrow(passes, &mut lowered);
    alu::combine_for_selection(passes, &mut lowered);
    lowered.push_constant_bytes = push_constants::declared_bytes(passes.shader);
    let inline = |shader: &mut Shader| push_constants::inline(shader, &mut lowered.intrinsics, generation);
    if lowered.push_constant_bytes > 0 && passes.run("amd_inline_push_constants", inline) {
        passes.remove_leftovers();
    }
    passes.shader.function.check_size()?;
    passes.run_unless_skipped("amd_sink", |shader| sink::sink(shader, &lowered.intrinsics));
    Ok(lowered)
}

fn lower_ray_queries(passes: &mut Passes, intrinsics: &mut Intrinsics) {
    let mut accelerator = ray_query::RayAccelerator(intrinsics);
    passes.run("amd_lower_ray_queries", |shader| machine::lower::ray_query::lower(shader, &mut accelerator));
}

/// Whether an input or output is copied at the start or the end. What is in a ring or in LDS is read and written in place.
fn needs_temporary(stage: Stage, variable: &Variable) -> bool {
    match stage {
        Stage::Vertex | Stage::Fragment => variable.decorations.builtin != Some(Builtin::HelperInvocation),
        Stage::TessEval | Stage::Geometry => variable.mode == Mode::Out,
        _ => false,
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
    generation: &'a Generation,
    isa: &'a Isa,
    wave: WaveSize,
    destination: &'a Destination,
    /// Only in a geometry shader.
    strip: Option<rings::Strip>,
    /// Empty outside a mesh shader.
    mesh: mesh::Tables,
    sparse: SparseLookups,
    /// The last of the shader as it came, outside any control flow.
    last_statement: Option<Value>,
    lowered: Lowered,
    memory: Layouts,
    /// The words that the stage's end has stored.
    outputs: BTreeMap<Varying, Channels>,
    /// Some input is interpolated away from the start of the shader.
    interpolates_by_hand: bool,
    /// The first thing that is not supported.
    error: Option<Diagnostic>,
}

impl<'a> Context<'a> {
    fn new(
        shader: &Shader,
        generation: &'a Generation,
        wave: WaveSize,
        destination: &'a Destination,
        intrinsics: Intrinsics,
    ) -> Self {
        let mesh = if shader.stage == Stage::Mesh { mesh::Tables::new(shader) } else { mesh::Tables::default() };
        let mut interface =
            Interface { bindings: abi::bind(shader), lds_bytes: mesh.lds_bytes(), ..Interface::default() };
        if generation.isa.has(Opcode::v_interp_p2_f16_f32) {
            interface.half_parameters = parameters::half_channels(shader);
        }
        if shader.stage == Stage::Mesh {
            interface.mesh_waves = mesh::lanes_needed(shader, &generation.stage_io).div_ceil(wave.lanes() as u32);
        }
        Self {
            generation,
            isa: generation.isa,
            wave,
            destination,
            strip: None,
            sparse: SparseLookups::default(),
            last_statement: shader.function.regions[shader.function.body].last().copied(),
            memory: Layouts::new(shader),
            lowered: Lowered { interface, intrinsics, ..Lowered::default() },
            outputs: BTreeMap::new(),
            interpolates_by_hand: false,
            error: (mesh.lds_bytes() > memory::MAX_LDS_BYTES)
                .then(|| refusal(generation, None, "a mesh of more than 64 KiB")),
            mesh,
        }
    }

    fn lower(&mut self, shader: &mut Shader) -> bool {
        if shader.stage == Stage::Geometry {
            self.strip = Some(rings::Strip::begin(&mut Builder::new(shader)));
        }
        self.make_pointers(&mut Builder::new(shader));
        let mut must_export = false;
        let is_lowered = |inst: &Inst| !Op::COMPUTATIONS.contains(&inst.op) || matches!(inst.op, Op::fsin | Op::fcos);
        rewrite_where(shader, is_lowered, |b, value| {
            must_export |=
                matches!(b.function()[value].op, Op::terminate_if | Op::demote_if | Op::begin_invocation_interlock);
            self.instruction(b, value)
        });
        let b = &mut Builder::new(shader);
        match b.shader.stage {
            Stage::Vertex | Stage::TessEval => self.wrap_vertex_shader(b),
            Stage::Geometry => self.end_geometry(b),
            Stage::Fragment => self.export_fragment(b, must_export),
            Stage::Mesh => self.wrap_mesh_shader(b),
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
            (Op::store_deref, Some(Mode::Out), _) => {
                self.output(b, value);
                None
            }
            (_, Some(Mode::In | Mode::Out), _) => Some(self.input(b, value)),
            (Op::emit_vertex, _, Imm::Index(stream)) => {
                self.emit_vertex(b, value, stream);
                None
            }
            (Op::end_primitive, _, Imm::Index(stream)) => {
                self.end_primitive(b, stream);
                None
            }
            _ if let Some(lowered) = self.sparse_lookup(b, value) => Some(lowered),
            (_, _, Imm::Tex(_)) => Some(self.texture(b, value, Fetched::plain(b.shape(value)))),
            (Op::load_deref | Op::store_deref | Op::deref_atomic | Op::deref_buffer_array_length, ..)
            | (Op::load_deref_offset | Op::store_deref_offset, ..) => self.memory_access(b, value),
            (_, Some(_), _) => self.image(b, value, Fetched::plain(b.shape(value))),
            (Op::is_sparse_texels_resident, ..) => Some(expr!(b, (ieq {args[0]} 0))),
            (_, _, Imm::Clock(clock)) => Some(self.clock(b, clock)),
            (Op::begin_invocation_interlock, ..) => {
                match self.generation.stage_io.critical_section {
                    Some(imm) => self.control(b, Opcode::s_wait_event, imm),
                    None => _ = self.unsupported(b, value, "fragment interlock"),
                }
                None
            }
            // The section really ends with the last export.
            (Op::end_invocation_interlock, ..) => {
                self.wait_for(b, &[EventKind::VectorLoad, EventKind::VectorStore]);
                None
            }
            (Op::set_vertex_and_primitive_count, ..) => {
                self.set_mesh_size(b, args[0], args[1]);
                None
            }
            (Op::launch_mesh_workgroups, ..) => {
                self.launch_meshes(b, value);
                None
            }
            (_, _, Imm::Barrier(barrier)) => {
                self.barrier_of_shader(b, value, barrier);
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
            self.error = Some(refusal(self.generation, span, what));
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

    /// Waits until all events of these kinds so far have finished.
    fn wait_for(&mut self, b: &mut Builder, kinds: &[EventKind]) {
        for wait in self.generation.waits.drain(kinds) {
            self.control(b, wait.opcode, wait.imm);
        }
    }

    fn wait_for_stores(&mut self, b: &mut Builder) {
        self.wait_for(b, &[EventKind::VectorStore]);
    }

    fn export(&mut self, b: &mut Builder, target: ExportTarget, done: bool, words: Channels, row: Option<Value>) {
        let args: Words = or_undef(b, words).into_iter().chain(row).collect();
        self.effect(b, Intrinsic::Export { target, done, has_halves: false }, &args);
    }

    /// Of an output that the stage's end has stored.
    fn output_word(&self, Channel(varying, channel): Channel) -> Option<Value> {
        self.outputs.get(&varying)?[usize::from(channel)]
    }

    fn first_word_of(&self, builtin: Builtin) -> Option<Value> {
        self.output_word(Channel(Varying::Builtin(builtin, 0), 0))
    }

    /// The SIMD's clock has at most 32 bits.
    fn clock(&mut self, b: &mut Builder, Clock { realtime }: Clock) -> Value {
        let shape = Shape::scalar(if realtime { 64 } else { 32 });
        let time = self.emit(b, Op::target_atomic, Intrinsic::Clock { realtime }, shape, &[]);
        let mut words = to_words(b, time);
        words.resize(2, b.word(0));
        b.vec(&words)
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

fn refusal(generation: &Generation, span: Option<source::Span>, what: &str) -> Diagnostic {
    Diagnostic::error(span, format!("the {} back end does not support {what}", generation.chip.name))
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
