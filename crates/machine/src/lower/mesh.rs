//! What task and mesh shaders need on any chip.

use std::collections::BTreeMap;

use ir::*;

/// What Vulkan lets a task shader pass on.
pub const MAX_PAYLOAD_BYTES: u32 = 16 << 10;

/// What each vertex, or each primitive, of a mesh has.
#[derive(Clone, Debug, Default)]
pub struct Records {
    /// How many there can be.
    pub capacity: u32,
    /// The varyings that the shader accesses, with a bit for each channel that is declared.
    pub varyings: BTreeMap<Varying, u8>,
}

impl Records {
    pub fn of(shader: &Shader, is_per_primitive: bool) -> Self {
        let capacity = if is_per_primitive { shader.info.output_primitives } else { shader.info.output_vertices };
        let mut varyings = BTreeMap::new();
        for (id, variable) in shader.variables.iter() {
            let is_wanted = variable.mode == Mode::Out && variable.decorations.per_primitive == is_per_primitive;
            if is_wanted && is_accessed(shader, id) {
                for Channel(varying, channel) in
                    shader.varying_scalars(variable).into_iter().flat_map(VaryingScalar::channels)
                {
                    *varyings.entry(varying).or_default() |= 1 << channel;
                }
            }
        }
        Self { capacity: capacity.unwrap_or(0), varyings }
    }

    /// How many there are in a record that has a slot of four words for each varying.
    pub fn slots(&self) -> u32 {
        self.varyings.len() as u32
    }

    /// Which word of such a record a channel is.
    pub fn word(&self, Channel(varying, channel): Channel) -> Option<u32> {
        let slot = self.varyings.keys().position(|&known| known == varying)?;
        Some(4 * slot as u32 + u32::from(channel))
    }
}

fn is_accessed(shader: &Shader, variable: VarId) -> bool {
    shader.function.any(|value| shader.function[value].variable() == Some(variable))
}

pub fn payload_bytes(shader: &Shader) -> u32 {
    let size = |id: VarId| shader.types.extent(shader.variables[id].ty, Mode::TaskPayload.loose_rules()).size;
    shader.task_payload().map_or(0, size)
}

/// Which invocations run `launch_mesh_workgroups`. Only the first one's counts matter.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Launchers {
    First,
    All,
}

/// For a chip whose invocations write straight to the buffer that the next unit reads. Afterwards:
///
/// - A mesh starts empty, and none of its primitives culled.
/// - Only the first invocation sets the mesh's size, which is within the declared one and has no vertices without a
///   primitive.
/// - `launch_mesh_workgroups` comes after a barrier, and no longer ends the shader: a `terminate_if` does.
pub fn make_explicit(shader: &mut Shader, launchers: Launchers) -> bool {
    let last_statement = shader.function.regions[shader.function.body].last().copied();
    let is_wanted = |inst: &Inst| matches!(inst.op, Op::set_vertex_and_primitive_count | Op::launch_mesh_workgroups);
    rewrite_where(shader, is_wanted, |b, value| {
        let args = b.function().copy_args(value);
        match b.function()[value].op {
            Op::set_vertex_and_primitive_count => set_size(b, args[0], args[1]),
            Op::launch_mesh_workgroups => launch(b, &args, launchers, last_statement == Some(value)),
            _ => return Action::Keep,
        }
        Action::Remove
    });
    if shader.stage == Stage::Mesh {
        Builder::new(shader).prepend(start_empty);
    }
    true
}

fn set_size(b: &mut Builder, vertices: Value, primitives: Value) {
    let info = &b.shader.info;
    let [most_vertices, most_primitives] = [info.output_vertices, info.output_primitives].map(|most| most.unwrap_or(0));
    let is_first = expr!(b, (ieq {invocation_index(b)} 0));
    b.begin_if(is_first);
    let primitives = expr!(b, (umin primitives most_primitives));
    let vertices = expr!(b, (bcsel (ieq primitives 0) 0 (umin vertices most_vertices)));
    b.emit(Op::set_vertex_and_primitive_count, Shape::NONE, Imm::None, &[vertices, primitives]);
    b.end_if();
}

fn launch(b: &mut Builder, counts: &[Value], launchers: Launchers, is_last_statement: bool) {
    await_workgroup(b, Storage::SHARED);
    let launches = if launchers == Launchers::First { expr!(b, (ieq {invocation_index(b)} 0)) } else { b.bool(true) };
    b.begin_if(launches);
    b.emit(Op::launch_mesh_workgroups, Shape::NONE, Imm::None, counts);
    b.end_if();
    if !is_last_statement {
        let always = b.bool(true);
        b.emit(Op::terminate_if, Shape::NONE, Imm::None, &[always]);
    }
}

fn start_empty(b: &mut Builder) {
    let zero = b.word(0);
    set_size(b, zero, zero);

    let is_cull = |(_, variable): &(VarId, &Variable)| variable.decorations.builtin == Some(Builtin::CullPrimitive);
    let Some((culls, _)) = b.shader.variables.iter().find(is_cull) else { return };
    let invocation = invocation_index(b);
    share_out(b, invocation, b.shader.info.output_primitives.unwrap_or(0), &mut |b, primitive| {
        let all = b.deref_var(culls);
        let own = b.deref_array(all, primitive);
        let no = b.bool(false);
        b.store(own, no);
    });
    await_workgroup(b, Storage::OUTPUT);
}

fn invocation_index(b: &mut Builder) -> Value {
    let variable = b.shader.system_value(Builtin::LocalInvocationIndex, "gl_LocalInvocationIndex", TypeId::UINT);
    let deref = b.deref_var(variable);
    b.load(deref)
}

fn await_workgroup(b: &mut Builder, storage: Storage) {
    let scope = Some(Scope::Workgroup);
    b.emit(Op::barrier, Shape::NONE, Imm::Barrier(Barrier { execution: scope, memory: scope, storage }), &[]);
}

/// Has the invocations of a workgroup `visit` each index below `count` once. It may need a local.
pub fn share_out(b: &mut Builder, invocation: Value, count: u32, visit: &mut dyn FnMut(&mut Builder, Value)) {
    let invocations: u32 = b.shader.info.local_size().iter().product();
    if count <= invocations {
        let has_index = expr!(b, (ult invocation count));
        b.begin_if(has_index);
        visit(b, invocation);
        b.end_if();
        return;
    }
    let next = b.local_like(Shape::WORD);
    b.store(next, invocation);
    b.begin_loop();
    let index = b.load(next);
    let is_finished = expr!(b, (uge index count));
    b.break_if(is_finished);
    visit(b, index);
    let later = expr!(b, (iadd index invocations));
    b.store(next, later);
    b.end_loop();
}
