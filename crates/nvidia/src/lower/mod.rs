//! From portable IR to the scalar IR that instruction selection takes: no variables or derefs are left, and every
//! ALU op is one that the chip has. [`lower`] lists the passes.
//!
//! The largest, `nvidia_lower_abi`, is [`Context`]. It replaces every access to an input, an output or a resource with
//! intrinsics that follow [`crate::abi`], and has a module for each kind.

mod alu;
mod attributes;
mod cross_lane;
mod fragment;
mod image;
mod memory;
mod mesh;
mod objects;
mod one_warp;
mod resources;
mod sink;
mod stream_out;
mod system_values;
mod texture;

pub use alu::EXPANSIONS;

use std::collections::BTreeMap;

use ir::*;
use link::Destination;
use machine::lower::memory::Layouts;
use machine::lower::sampling::lower_lacking_lookups;
use machine::lower::sparse::SparseLookups;
use machine::lower::support;
use machine::subject::{Subject, Subjects};
use middle::lower::SubgroupOptions;
use middle::pipeline::Passes;
use nvidia_isa::{Generation, Output, Special, WARP_SIZE};
use source::Diagnostic;

use crate::abi::stage_buffer::StageBuffer;
use crate::abi::{Header, Interface};
use crate::intrinsic::{Intrinsic, Intrinsics};
use crate::refusal;
use resources::Resources;

/// Whether a lookup with a reference value can be given gradients.
const COMPARES_WITH_GRADIENTS: bool = false;

/// An indexed local of up to this many scalars lives in registers, and a larger one in local memory.
const MAX_INDEXED_SCALARS: u32 = 16;
const LANES: u8 = WARP_SIZE as u8;

/// What lowering leaves beside the IR.
pub struct Lowered {
    pub generation: Generation,
    pub intrinsics: Intrinsics,
    pub interface: Interface,
    pub subjects: Subjects,
}

pub fn lower(passes: &mut Passes, generation: Generation, destination: &Destination) -> Result<Lowered, Diagnostic> {
    check_support(passes.shader, generation)?;
    let stage = passes.shader.stage;
    let mut intrinsics = Intrinsics::default();
    objects::lower(passes, generation, &mut intrinsics)?;
    if mesh::has_stage_buffer(stage) {
        mesh::fit_to_warp(passes).map_err(|what| refusal(generation, None, what))?;
    }
    let census = *passes.census();
    let is_of_subgroup = |variable: &Variable| variable.decorations.builtin.is_some_and(Builtin::is_of_subgroup);
    if census.has_family(Op::SUBGROUP_OPS) || passes.shader.variables.values().any(is_of_subgroup) {
        let options = SubgroupOptions { size: Some(LANES), ballot_bits: LANES, keeps_swizzles: true };
        passes.run("nvidia_lower_subgroups", |shader| middle::lower::subgroups(shader, options));
        passes.run("nvidia_expand_subgroups", |shader| middle::lower::subgroups_to_words(shader, LANES));
    }
    if census.has_family(Op::TEXTURE_LOOKUPS) {
        passes.run("nvidia_lower_tex", |shader| lower_lacking_lookups(shader, COMPARES_WITH_GRADIENTS));
    }
    if census.has(&[Op::deref_atomic, Op::image_deref_atomic]) {
        passes.run("nvidia_lower_float_atomics", |shader| {
            middle::lower::float_atomics(shader, memory::lacks_float_atomic)
        });
        passes.run("nvidia_lower_integer_atomics", |shader| {
            middle::lower::integer_atomics(shader, memory::lacks_integer_atomic)
        });
    }
    if stage == Stage::Compute {
        passes.run("nvidia_shared_to_locals", middle::lower::shared_to_locals);
    }
    // The threads of a patch or a workgroup share their outputs, so those are written where they lie.
    if stage != Stage::TessControl && !stage.has_workgroups() {
        let is_output = |variable: &Variable| variable.mode == Mode::Out;
        passes.run("nvidia_lower_io_to_temporaries", |shader| middle::lower::io_to_temporaries(shader, is_output));
    }
    passes.run("nvidia_lower_vars_to_ssa", |shader| middle::lower::vars_to_ssa(shader, MAX_INDEXED_SCALARS));
    passes.remove_leftovers();
    passes.shader.function.check_size()?;

    let mut context = Context::new(passes.shader, generation, destination, intrinsics)?;
    if census.has(SparseLookups::OPS) {
        context.sparse = SparseLookups::of(&passes.shader.function);
    }
    passes.run("nvidia_lower_abi", |shader| context.lower(shader));
    if let Some(error) = context.error {
        return Err(error);
    }
    let Context { mut intrinsics, interface, subjects, .. } = context;
    if stage == Stage::Geometry {
        // For the local that holds the handle of the next vertex.
        passes.run("nvidia_lower_vars_to_ssa", |shader| middle::lower::vars_to_ssa(shader, 0));
    }

    alu::legalize(passes, &mut intrinsics);
    passes.shader.function.check_size()?;
    passes.run_unless_skipped("nvidia_sink", |shader| sink::sink(shader, &intrinsics));
    Ok(Lowered { generation, intrinsics, interface, subjects })
}

fn check_support(shader: &Shader, generation: Generation) -> Result<(), Diagnostic> {
    if shader.info.subgroup_size.is_some_and(|size| size != LANES) {
        return Err(Diagnostic::error(None, "the shader was lowered for another subgroup size"));
    }
    let lacks = |inst: &Inst| (inst.op == Op::begin_invocation_interlock).then_some("fragment shader interlock");
    support::check(shader, lacks, |span, what| refusal(generation, span, what))
}

struct Context {
    generation: Generation,
    intrinsics: Intrinsics,
    interface: Interface,
    subjects: Subjects,
    resources: Resources,
    memory: Layouts,
    sparse: SparseLookups,
    /// In a geometry shader: the local that holds the handle of the next vertex.
    vertex_handle: Option<VarId>,
    /// In a fragment shader: the words that its end has stored.
    results: BTreeMap<Varying, [Option<Value>; 4]>,
    /// The first thing that is not supported.
    error: Option<Diagnostic>,
}

impl Context {
    fn new(
        shader: &Shader,
        generation: Generation,
        destination: &Destination,
        intrinsics: Intrinsics,
    ) -> Result<Self, Diagnostic> {
        let resources = Resources::new(generation, shader.stage);
        let outputs = attributes::layout(shader, Mode::Out);
        let stage_buffer =
            if mesh::has_stage_buffer(shader.stage) { mesh::layout(shader, outputs) } else { StageBuffer::default() };
        let interface = Interface {
            stage_buffer,
            header: Header::new(shader),
            root: resources.root,
            inputs: attributes::layout(shader, Mode::In),
            outputs,
            stream_out: stream_out::attribute_map(&destination.capture, outputs)
                .map_err(|what| refusal(generation, None, what))?,
            ..Interface::default()
        };
        Ok(Self {
            generation,
            intrinsics,
            sparse: SparseLookups::default(),
            interface,
            subjects: Subjects::default(),
            resources,
            memory: Layouts::new(shader),
            vertex_handle: None,
            results: BTreeMap::new(),
            error: None,
        })
    }

    fn lower(&mut self, shader: &mut Shader) -> bool {
        match shader.stage {
            Stage::Geometry => self.begin_geometry(&mut Builder::new(shader)),
            Stage::Fragment => self.begin_fragment(&mut Builder::new(shader)),
            _ => {}
        }
        let is_wanted = |inst: &Inst| !Op::COMPUTATIONS.contains(&inst.op) || matches!(inst.op, Op::fsin | Op::fcos);
        rewrite_where(shader, is_wanted, |b, value| self.instruction(b, value));
        match shader.stage {
            Stage::Geometry => self.out(&mut Builder::new(shader), Output::Final, 0),
            Stage::Fragment => self.end_fragment(&mut Builder::new(shader)),
            Stage::Task | Stage::Mesh => self.end_mesh_stage(&Builder::new(shader)),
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
        let mode = deref.map(|deref| b.shader.pointee(deref).mode);
        if let Some(deref) = deref {
            if self.vertex_handle.is_some() && b.shader.root_variable(deref) == self.vertex_handle {
                return Action::Keep;
            }
            self.about(b, Subject::Access(deref));
        }

        let replacement = match (op, mode, imm) {
            (Op::store_deref, Some(Mode::Out), _) => {
                self.output(b, value);
                None
            }
            (_, Some(Mode::In | Mode::Out), _) => Some(self.input(b, value)),
            (Op::emit_vertex | Op::end_primitive, _, Imm::Index(stream)) => {
                self.out(b, if op == Op::emit_vertex { Output::Emit } else { Output::Cut }, stream);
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
            (_, Some(_), _) => self.image(b, value, b.shape(value)),
            (Op::fsin | Op::fcos, ..) => Some(self.trigonometry(b, value)),
            // Only a debugger's layer makes anything of it.
            (Op::printf, ..) => None,
            _ => return self.cross_lane(b, value).into(),
        };
        replacement.map_or(Action::Remove, Action::Replace)
    }

    /// Tells the listing what the next instructions are for.
    fn about(&mut self, b: &mut Builder, subject: Subject) {
        self.subjects.begin(b, subject);
    }

    /// Records an error at the builder's place in the source, unless there is one already.
    fn refuse(&mut self, b: &Builder, what: &str) {
        self.error.get_or_insert_with(|| refusal(self.generation, b.function().span(b.origin), what));
    }

    fn refuse_builtin(&mut self, b: &Builder, builtin: Builtin) {
        self.refuse(b, &support::quoted_builtin(b.shader, builtin));
    }

    /// Refuses an instruction, and gives something to go on with in its place.
    fn unsupported(&mut self, b: &mut Builder, value: Value, what: &str) -> Value {
        self.refuse(b, what);
        b.undef(if b.shape(value) == Shape::NONE { Shape::WORD } else { b.shape(value) })
    }

    fn emit(&mut self, b: &mut Builder, op: Op, intrinsic: Intrinsic, shape: Shape, args: &[Value]) -> Value {
        b.emit(op, shape, self.intrinsics.intern(intrinsic), args)
    }

    /// A word that depends on its operands alone.
    fn word(&mut self, b: &mut Builder, intrinsic: Intrinsic, args: &[Value]) -> Value {
        self.emit(b, Op::target_value, intrinsic, Shape::WORD, args)
    }

    fn effect(&mut self, b: &mut Builder, intrinsic: Intrinsic, args: &[Value]) {
        self.emit(b, Op::target_effect, intrinsic, Shape::NONE, args);
    }

    fn special(&mut self, b: &mut Builder, special: Special) -> Value {
        self.word(b, Intrinsic::Special(special), &[])
    }
}
