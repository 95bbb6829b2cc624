//! Which stages make a program, and what each must declare or write before it can be part of one.

use ir::{Attributes, Builtin, DerivativeGroup, Imm, Mode, Op, Primitive, Shader, Stage};
use source::Diagnostic;

use crate::declarations::{Uses, builtin, declarations, first_of};
use crate::limits::{MESH_SIZE, TASK_PAYLOAD_SIZE};

pub fn check(shaders: &[Shader], uses: &[Uses], diagnostics: &mut Vec<Diagnostic>) {
    // A single stage is a separable program, whose neighbours are elsewhere.
    if shaders.len() > 1 {
        if let Some(message) = wrong_combination(shaders) {
            diagnostics.push(Diagnostic::error(None, message));
        }
        check_position(shaders, uses, diagnostics);
        check_es_invariance(shaders, diagnostics);
        check_payloads_agree(shaders, diagnostics);
    }
    for (shader, uses) in shaders.iter().zip(uses) {
        if let Some(declaration) = missing_layout(shader) {
            let message = format!("a {} shader must declare {declaration}", shader.stage.description());
            diagnostics.push(Diagnostic::error(None, message));
        }
        check_streams(shader, diagnostics);
        check_derivatives(shader, diagnostics);
        check_mesh(shader, diagnostics);
        check_task_payload(shader, diagnostics);
        check_clipping(shader, uses, diagnostics);
    }
}

/// OpenGL 4.6 section 7.3 and OpenGL ES 3.2 section 7.3.
fn wrong_combination(shaders: &[Shader]) -> Option<&'static str> {
    let has = |stage| shaders.iter().any(|shader| shader.stage == stage);
    let first = &shaders[0].info;
    let any = |differs: &dyn Fn(&Shader) -> bool| shaders.iter().any(differs);
    let traces_rays = any(&|shader| shader.stage.is_ray_tracing());
    first_of([
        (has(Stage::Compute), "a compute shader cannot be linked with another stage"),
        (
            traces_rays && any(&|shader| !shader.stage.is_ray_tracing()),
            "a ray-tracing stage can be linked only with others of its kind",
        ),
        (has(Stage::Task) && !has(Stage::Mesh), "a task shader needs a mesh shader"),
        (
            has(Stage::Mesh) && any(&|shader| shader.stage < Stage::Task),
            "a mesh shader can be linked only with a task shader and a fragment shader",
        ),
        (!has(Stage::Vertex) && !has(Stage::Mesh) && !traces_rays, "a program of several stages needs a vertex shader"),
        (has(Stage::TessControl) && !has(Stage::TessEval), "a tessellation control shader needs an evaluation shader"),
        (
            first.es && has(Stage::TessEval) && !has(Stage::TessControl),
            "in GLSL ES a tessellation evaluation shader needs a control shader",
        ),
        (!first.vulkan && any(&|shader| shader.info.es != first.es), "GLSL ES cannot be linked with desktop GLSL"),
        (
            first.es && any(&|shader| (shader.info.version == Some(100)) != (first.version == Some(100))),
            "GLSL ES 1.00 cannot be linked with a later version",
        ),
    ])
}

fn missing_layout(shader: &Shader) -> Option<&'static str> {
    let info = &shader.info;
    match shader.stage {
        Stage::Vertex | Stage::Task | Stage::Fragment => None,
        Stage::RayGeneration
        | Stage::Intersection
        | Stage::AnyHit
        | Stage::ClosestHit
        | Stage::Miss
        | Stage::Callable => None,
        Stage::Mesh => first_of([
            (info.output_primitive.is_none(), "what it writes: `layout(triangles) out;`"),
            (info.output_vertices.is_none(), "how many vertices it writes: `layout(max_vertices = 3) out;`"),
            (info.output_primitives.is_none(), "how many primitives it writes: `layout(max_primitives = 1) out;`"),
        ]),
        Stage::TessControl => info.output_vertices.is_none().then_some("its patch size: `layout(vertices = 3) out;`"),
        Stage::TessEval => info.input_primitive.is_none().then_some("what it makes: `layout(triangles) in;`"),
        Stage::Geometry => first_of([
            (info.input_primitive.is_none(), "what it reads: `layout(triangles) in;`"),
            (info.output_primitive.is_none(), "what it writes: `layout(triangle_strip) out;`"),
            (info.output_vertices.is_none(), "how much it writes: `layout(max_vertices = 3) out;`"),
        ]),
        Stage::Compute => {
            let has_size = info.local_size_x.or(info.local_size_y).or(info.local_size_z).is_some();
            (!has_size && !info.vulkan).then_some("its workgroup size: `layout(local_size_x = 64) in;`")
        }
    }
}

/// GLSL 1.10 to 1.30, section 7.1. Later versions leave the position undefined instead.
fn check_position(shaders: &[Shader], uses: &[Uses], diagnostics: &mut Vec<Diagnostic>) {
    let vertex = &shaders[0];
    let is_old = shaders.iter().all(|shader| !shader.info.es && shader.info.version.is_some_and(|number| number < 140));
    let writes = builtin(vertex, Mode::Out, Builtin::Position).is_some_and(|position| uses[0].get(position.id).written);
    if vertex.stage == Stage::Vertex && is_old && !writes {
        diagnostics.push(Diagnostic::error(None, "before GLSL 1.40 a vertex shader must write `gl_Position`"));
    }
}

/// GLSL ES 1.00 section 4.6.4.
fn check_es_invariance(shaders: &[Shader], diagnostics: &mut Vec<Diagnostic>) {
    let [vertex, fragment] = shaders else { return };
    let invariant = |shader, mode, which| builtin(shader, mode, which).filter(|found| found.decorations.invariant);
    for (input, output, name) in [
        (Builtin::FragCoord, Builtin::Position, "gl_Position"),
        (Builtin::PointCoord, Builtin::PointSize, "gl_PointSize"),
    ] {
        if let Some(input) = invariant(fragment, Mode::In, input)
            && fragment.info.es
            && invariant(vertex, Mode::Out, output).is_none()
        {
            let message = format!("`{}` can be invariant only if `{name}` is", input.name);
            diagnostics.push(Diagnostic::error(input.span, message));
        }
    }
}

/// GLSL 4.60 section 8.13.
fn check_streams(shader: &Shader, diagnostics: &mut Vec<Diagnostic>) {
    if shader.stage != Stage::Geometry || shader.info.output_primitive == Some(Primitive::Points) {
        return;
    }
    let function = &shader.function;
    let to_other_stream = function
        .insts
        .values()
        .find(|inst| matches!(inst.op, Op::emit_vertex | Op::end_primitive) && inst.imm != Imm::Index(0));
    if let Some(inst) = to_other_stream {
        let message = "only a geometry shader that writes `points` can use a stream other than 0";
        diagnostics.push(Diagnostic::error(function.span(inst.origin), message));
    }
}

/// GLSL 4.60 section 7.1.7.
fn check_clipping(shader: &Shader, uses: &Uses, diagnostics: &mut Vec<Diagnostic>) {
    let written = |which| builtin(shader, Mode::Out, which).filter(|output| uses.get(output.id).written);
    if written(Builtin::ClipVertex).is_some()
        && let Some(distance) = written(Builtin::ClipDistance).or(written(Builtin::CullDistance))
    {
        let message = format!("a shader cannot write both `gl_ClipVertex` and `{}`", distance.name);
        diagnostics.push(Diagnostic::error(distance.span, message));
    }
}

/// `GL_KHR_compute_shader_derivatives`: a workgroup must say how it forms quads, and must divide into them.
fn check_derivatives(shader: &Shader, diagnostics: &mut Vec<Diagnostic>) {
    if !shader.stage.has_workgroups() {
        return;
    }
    let [x, y, z] = shader.info.local_size();
    let function = &shader.function;
    let needs_quads = |inst: &&ir::Inst| inst.op.is(Attributes::QUAD) && !Op::SUBGROUP_OPS.contains(&inst.op);
    let (span, message) = match shader.info.derivative_group {
        Some(DerivativeGroup::Quads) if x % 2 != 0 || y % 2 != 0 => {
            (None, "to form quads, a workgroup needs an even width and height")
        }
        Some(DerivativeGroup::Linear) if x * y * z % 4 != 0 => {
            (None, "to form quads, a workgroup needs a multiple of four invocations")
        }
        None if let Some(inst) = function.insts.values().find(needs_quads) => (
            function.span(inst.origin),
            "this takes derivatives, so the shader must declare `layout(derivative_group_quadsKHR) in;`",
        ),
        _ => return,
    };
    diagnostics.push(Diagnostic::error(span, message));
}

fn check_mesh(shader: &Shader, diagnostics: &mut Vec<Diagnostic>) {
    if shader.stage != Stage::Mesh {
        return;
    }
    let info = &shader.info;
    let invocations = Some(info.local_size().iter().product());
    for (count, what) in
        [(info.output_vertices, "vertices"), (info.output_primitives, "primitives"), (invocations, "invocations")]
    {
        if count > Some(MESH_SIZE) {
            diagnostics.push(Diagnostic::error(None, format!("a mesh shader can have at most {MESH_SIZE} {what}")));
        }
    }
    let (corners, kind) = match info.output_primitive {
        None => return,
        Some(Primitive::Points) => (1, "points"),
        Some(Primitive::Lines) => (2, "lines"),
        Some(_) => (3, "triangles"),
    };
    for output in declarations(shader, Mode::Out) {
        if output.decorations.builtin == Some(Builtin::PrimitiveIndices)
            && shader.types.scalar_count(output.vertex_type()) != corners
        {
            diagnostics.push(Diagnostic::error(output.span, format!("a mesh of {kind} has no `{}`", output.name)));
        }
    }
}

fn check_task_payload(shader: &Shader, diagnostics: &mut Vec<Diagnostic>) {
    let mut payloads = declarations(shader, Mode::TaskPayload);
    let Some(payload) = payloads.next() else { return };
    if let Some(second) = payloads.next() {
        diagnostics.push(Diagnostic::error(second.span, "a shader can have only one task payload"));
    }
    if payload_bytes(shader) > Some(TASK_PAYLOAD_SIZE) {
        let message = format!("`{}` is larger than the limit of {TASK_PAYLOAD_SIZE} bytes", payload.name);
        diagnostics.push(Diagnostic::error(payload.span, message));
    }
}

fn payload_bytes(shader: &Shader) -> Option<u32> {
    let payload = &shader.variables[shader.task_payload()?];
    Some(shader.types.extent(payload.ty, payload.mode.loose_rules()).size)
}

fn check_payloads_agree(shaders: &[Shader], diagnostics: &mut Vec<Diagnostic>) {
    let Some(mesh) = shaders.iter().find(|shader| shader.stage == Stage::Mesh) else { return };
    let Some(read) = declarations(mesh, Mode::TaskPayload).next() else { return };
    let Some(task) = shaders.iter().find(|shader| shader.stage == Stage::Task) else { return };
    match declarations(task, Mode::TaskPayload).next() {
        None => {
            let message = format!("the mesh shader declares `{}`, but the task shader has no payload", read.name);
            diagnostics.push(Diagnostic::error(read.span, message));
        }
        Some(written) if payload_bytes(task) < payload_bytes(mesh) => {
            diagnostics.push(read.mismatch(written, "the task shader's is smaller"))
        }
        Some(_) => {}
    }
}
