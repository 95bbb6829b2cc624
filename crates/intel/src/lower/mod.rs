//! From portable IR to the scalar IR that instruction selection takes: no variables or derefs are left, and every
//! ALU op is one that the chip has. [`lower`] lists the passes.
//!
//! The largest, `intel_lower_abi`, is [`Context`]. It replaces every access to an input, an output or a resource with
//! intrinsics that follow [`crate::abi`], and has a module for each kind.

mod alu;
mod bindings;
mod fragment;
mod geometry;
mod image;
mod inputs;
mod memory;
mod mesh;
mod objects;
mod sink;
mod stream_out;
mod texture;
mod urb;

pub use alu::EXPANSIONS;
pub use geometry::input_vertices;

use std::collections::BTreeMap;

use ir::*;
use link::Destination;
use machine::lower::memory::Layouts;
use machine::lower::mesh::{Launchers, make_explicit};
use machine::lower::sampling::lower_lacking_lookups;
use machine::lower::sparse::SparseLookups;
use machine::subject::{Subject, Subjects};
use middle::lower::SubgroupOptions;
use middle::pipeline::Passes;
use source::Diagnostic;

use crate::abi::{Field, Interface};
use crate::intrinsic::{Intrinsic, Intrinsics};
use crate::refusal;

/// Whether a lookup with a reference value can be given gradients.
const COMPARES_WITH_GRADIENTS: bool = true;

/// An indexed local of up to this many scalars lives in registers, and a larger one in scratch memory.
const MAX_INDEXED_SCALARS: u32 = 16;

/// What lowering leaves beside the IR.
#[derive(Default)]
pub struct Lowered {
    pub intrinsics: Intrinsics,
    pub interface: Interface,
    pub subjects: Subjects,
    /// The scratch memory that each lane's indexed locals take.
    pub private_bytes: u32,
}

/// Whether what [`lower`] gives for one width would be wrong at another.
pub fn depends_on_width(passes: &mut Passes) -> bool {
    let is_of_subgroup = |variable: &Variable| variable.decorations.builtin.is_some_and(Builtin::is_of_subgroup);
    let census = passes.census();
    census.has_family(Op::SUBGROUP_OPS)
        || census.has_family(Op::MATRIX_OPS)
        || passes.shader.variables.values().any(is_of_subgroup)
}

pub fn lower(passes: &mut Passes, lanes: u32, destination: &Destination) -> Result<Lowered, Diagnostic> {
    let stage = passes.shader.stage;
    machine::lower::support::check(passes.shader, lacking_feature, refusal)?;
    let mut intrinsics = Intrinsics::default();
    objects::lower(passes, lanes, &mut intrinsics)?;
    if matches!(stage, Stage::Task | Stage::Mesh) {
        passes.run("intel_lower_meshes", |shader| make_explicit(shader, Launchers::All));
    }
    if depends_on_width(passes) {
        let options = SubgroupOptions { size: Some(lanes as u8), ballot_bits: 32, keeps_swizzles: true };
        passes.run("intel_lower_subgroups", |shader| middle::lower::subgroups(shader, options));
        passes.run("intel_expand_subgroups", |shader| middle::lower::subgroups_to_words(shader, lanes as u8));
    }
    let census = *passes.census();
    if census.has_family(Op::TEXTURE_LOOKUPS) {
        passes.run("intel_lower_tex", |shader| lower_lacking_lookups(shader, COMPARES_WITH_GRADIENTS));
    }
    if census.has(&[Op::deref_atomic, Op::image_deref_atomic]) {
        passes.run("intel_lower_float_atomics", |shader| middle::lower::float_atomics(shader, memory::lacks_atomic));
    }
    passes.run("intel_shared_to_locals", middle::lower::shared_to_locals);
    passes.run("intel_lower_io_to_temporaries", |shader| {
        middle::lower::io_to_temporaries(shader, |variable: &Variable| needs_temporary(stage, variable))
    });
    if census.flags.contains(Flags::NON_UNIFORM) {
        passes.run("intel_lower_non_uniform_access", middle::lower::non_uniform_access);
    }
    passes.run("intel_lower_vars_to_ssa", |shader| middle::lower::vars_to_ssa(shader, MAX_INDEXED_SCALARS));
    passes.remove_leftovers();
    passes.shader.function.check_size()?;

    let mut context = Context::new(passes.shader, lanes, destination, intrinsics)?;
    if census.has(SparseLookups::OPS) {
        context.sparse = SparseLookups::of(&passes.shader.function);
    }
    passes.run("intel_lower_abi", |shader| context.lower(shader));
    if let Some(error) = context.error {
        return Err(error);
    }
    let lowered = context.lowered;
    if matches!(stage, Stage::Geometry | Stage::Task) {
        // For the locals that count vertices, gather their control data, or step through a payload.
        passes.run("intel_lower_vars_to_ssa", |shader| middle::lower::vars_to_ssa(shader, 0));
    }

    alu::legalize(passes);
    passes.shader.function.check_size()?;
    passes.run_unless_skipped("intel_sink", |shader| sink::sink(shader, &lowered.intrinsics));
    Ok(lowered)
}

fn lacking_feature(inst: &Inst) -> Option<&'static str> {
    matches!(inst.imm, Imm::Clock(Clock { realtime: true })).then_some("the real-time clock")
}

/// Whether an input or output is copied at the start or the end. Others are read and written in the URB, in place.
fn needs_temporary(stage: Stage, variable: &Variable) -> bool {
    match stage {
        Stage::Vertex | Stage::Fragment => variable.decorations.builtin != Some(Builtin::HelperInvocation),
        Stage::TessEval | Stage::Geometry => variable.mode == Mode::Out,
        _ => false,
    }
}

/// The four words of a varying or a slot. Those that the shader does not write are `None`.
type Channels = [Option<Value>; 4];

struct Context<'a> {
    lanes: u32,
    destination: &'a Destination,
    lowered: Lowered,
    bindings: bindings::Bindings,
    memory: Layouts,
    sparse: SparseLookups,
    /// Only in a geometry shader.
    strip: Option<geometry::Strip>,
    /// The words that the stage's end has stored.
    outputs: BTreeMap<Varying, Channels>,
    /// The first thing that is not supported.
    error: Option<Diagnostic>,
}

impl<'a> Context<'a> {
    fn new(
        shader: &Shader,
        lanes: u32,
        destination: &'a Destination,
        intrinsics: Intrinsics,
    ) -> Result<Self, Diagnostic> {
        let mut interface = Interface::default();
        match shader.stage {
            Stage::Compute | Stage::Task => {}
            Stage::Mesh => interface.mesh = mesh::layout(shader)?,
            Stage::Fragment => interface.surfaces = bindings::render_targets(shader),
            _ => {
                interface.inputs = urb::entry_layout(shader, Mode::In)?;
                interface.outputs = urb::entry_layout(shader, Mode::Out)?;
                interface.stream_out = stream_out::declarations(&destination.capture, interface.outputs)?;
            }
        }
        Ok(Self {
            lanes,
            destination,
            lowered: Lowered { interface, intrinsics, ..Lowered::default() },
            bindings: bindings::Bindings::default(),
            memory: Layouts::new(shader),
            sparse: SparseLookups::default(),
            strip: None,
            outputs: BTreeMap::new(),
            error: None,
        })
    }

    fn lower(&mut self, shader: &mut Shader) -> bool {
        if shader.stage == Stage::Geometry {
            self.begin_geometry(shader);
        }
        rewrite_where(shader, |inst| !Op::COMPUTATIONS.contains(&inst.op), |b, value| self.instruction(b, value));
        let b = &mut Builder::new(shader);
        match b.shader.stage {
            Stage::Vertex | Stage::TessEval => self.end_vertex(b),
            Stage::TessControl => self.end_control(b),
            Stage::Geometry => self.end_geometry(b),
            Stage::Fragment => self.write_render_targets(b),
            _ => {}
        }
        true
    }

    fn instruction(&mut self, b: &mut Builder, value: Value) -> Action {
        let Inst { op, imm, .. } = b.function()[value];
        if op.is_deref() {
            return Action::Keep;
        }
        let deref = b.function().args(value).first().copied().filter(|&arg| b.function()[arg].op.is_deref());
        if let Some(deref) = deref {
            self.about(b, Subject::Access(deref));
        }

        let mode = deref.map(|deref| b.shader.pointee(deref).mode);
        let replacement = match (op, mode, imm) {
            (Op::store_deref, Some(Mode::Out), _) => {
                self.output(b, value);
                None
            }
            (_, Some(Mode::In | Mode::Out), _) => Some(self.input(b, value)),
            (Op::emit_vertex, _, Imm::Index(stream)) => {
                self.emit_vertex(b, stream);
                None
            }
            (Op::end_primitive, ..) => {
                self.end_primitive(b);
                None
            }
            (Op::set_vertex_and_primitive_count, ..) => {
                let args = b.function().copy_args(value);
                self.set_mesh_size(b, args[0], args[1]);
                None
            }
            (Op::launch_mesh_workgroups, ..) => {
                self.launch_meshes(b, &b.function().copy_args(value));
                None
            }
            _ if b.function()[value].gives_residency() => Some(self.residency(b, value)),
            _ if let Some(texel) = self.sparse.shared(value) => Some(texel),
            (Op::is_sparse_texels_resident, ..) => Some(expr!(b, (ieq {b.function().args(value)[0]} 0))),
            (_, _, Imm::Tex(_)) => Some(self.texture(b, value, b.shape(value))),
            (Op::load_deref | Op::store_deref | Op::deref_atomic | Op::deref_buffer_array_length, ..)
            | (Op::load_deref_offset | Op::store_deref_offset, ..) => self.memory_access(b, value),
            (_, Some(_), _) => self.image(b, value),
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

    /// Records an error at the builder's place in the source, unless there is one already.
    fn refuse(&mut self, b: &Builder, what: &str) {
        self.error.get_or_insert_with(|| refusal(b.function().span(b.origin), what));
    }

    /// Refuses an instruction, and gives something to go on with in its place.
    fn unsupported(&mut self, b: &mut Builder, value: Value, what: &str) -> Value {
        self.refuse(b, what);
        b.undef(if b.shape(value) == Shape::NONE { Shape::WORD } else { b.shape(value) })
    }

    fn emit(&mut self, b: &mut Builder, op: Op, intrinsic: Intrinsic, shape: Shape, args: &[Value]) -> Value {
        b.emit(op, shape, self.lowered.intrinsics.intern(intrinsic), args)
    }

    /// A word that depends on its operands alone.
    fn word(&mut self, b: &mut Builder, intrinsic: Intrinsic, args: &[Value]) -> Value {
        self.emit(b, Op::target_value, intrinsic, Shape::WORD, args)
    }

    fn effect(&mut self, b: &mut Builder, intrinsic: Intrinsic, args: &[Value]) {
        self.emit(b, Op::target_effect, intrinsic, Shape::NONE, args);
    }

    fn shared(&mut self, b: &mut Builder, field: Field, dword: u32) -> Value {
        self.word(b, Intrinsic::Shared { field, dword: dword as u8 }, &[])
    }

    fn per_lane(&mut self, b: &mut Builder, field: Field) -> Value {
        self.word(b, Intrinsic::PerLane(field), &[])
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
