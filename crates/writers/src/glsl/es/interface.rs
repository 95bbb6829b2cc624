//! Takes the qualifiers that ES 3.00 lacks off the interface, and refuses the declarations that it cannot do without.

use std::collections::BTreeSet;

use ir::*;
use source::Diagnostic;

use super::lacks;

pub fn adapt(shader: &mut Shader, diagnostics: &mut Vec<Diagnostic>) -> Result<(), Diagnostic> {
    let mut is_used = SideTable::<VarId, bool>::with_len(shader.variables.len());
    let function = &shader.function;
    function.walk(function.body, &mut |value| {
        if let Some(id) = function[value].variable() {
            is_used[id] = true;
        }
    });
    if shader.info.has_xfb_qualifiers {
        let message = "GLSL ES 3.00 has no xfb qualifiers, so the application must list the varyings to capture";
        diagnostics.push(Diagnostic::warning(None, message));
    }
    for id in shader.variables.handles() {
        let variable = &shader.variables[id];
        let is_needed = is_used[id] || variable.decorations.builtin.is_none() || shader.asks_for_samples(variable);
        if is_needed && let Some(what) = lacking(shader, variable) {
            return Err(lacks(variable.span, what));
        }
        if variable.mode == Mode::Uniform && !variable.initializer.is_empty() && variable.decorations.builtin.is_none()
        {
            let message = format!(
                "GLSL ES 3.00 has no initialisers for uniforms, so the application must set `{}`",
                variable.name
            );
            diagnostics.push(Diagnostic::warning(variable.span, message));
        }
        if variable.mode == Mode::Ubo
            && let Type::Struct(block) = shader.types[shader.types.without_arrays(variable.ty)]
        {
            shader.types[block].packing = Some(Packing::Std140);
        }
        strip(&mut shader.variables[id], shader.stage, is_used[id]);
    }
    shader.info = ShaderInfo { wgsl: shader.info.wgsl, ..ShaderInfo::default() };
    Ok(())
}

/// What ES would need to declare a variable, and does not have.
fn lacking(shader: &Shader, variable: &Variable) -> Option<String> {
    use Builtin::*;
    let types = &shader.types;
    let own = &variable.decorations;
    let block = types.block(variable.ty);
    let is_placed = |field: &Field| field.decorations.offset.or(field.decorations.align).is_some();
    let changes_size = |ty| match ty {
        Type::Vector(scalar, 1) => scalar.bytes() < 4,
        other => other.scalar().is_some_and(|scalar| scalar.bytes() != 4),
    };
    let what = match (own.builtin, variable.mode, block) {
        _ if own.framebuffer_fetch => "framebuffer fetch",
        (Some(Position | PointSize | VertexId | InstanceId | InstanceIndex), ..) => return None,
        (Some(FragCoord | FrontFacing | PointCoord | FragColor | FragData | FragDepth), ..) => return None,
        (Some(_), ..) => return (variable.name != "gl_DepthRange").then(|| format!("`{}`", variable.name)),
        (_, Mode::Ssbo, _) => "storage blocks",
        (_, Mode::PushConstant, _) => "push constants",
        (_, Mode::In | Mode::Out, Some(_)) => "blocks of inputs or outputs",
        (.., Some(block)) if matches!(block.packing, Some(Packing::Std430 | Packing::Scalar)) => "packing but std140",
        (.., Some(block)) if block.fields.iter().any(is_placed) => "`offset` or `align` qualifiers",
        (.., Some(_)) if types.contains(variable.ty, changes_size) => "narrow types or 64-bit vectors in blocks",
        _ if own.interpolation == Some(Interpolation::NoPerspective) => "`noperspective`",
        _ if own.sample => "`sample` interpolation",
        _ if own.index > Some(0) => "dual-source blending",
        _ if own.component > Some(0) => "`component` qualifier",
        _ => {
            return leaves(types, variable.ty).find(|&ty| !exists(types[ty])).map(|ty| format!("`{}`", types.name(ty)));
        }
    };
    Some(what.into())
}

/// The types inside `ty` that are neither arrays nor structs.
fn leaves(types: &Types, ty: TypeId) -> Box<dyn Iterator<Item = TypeId> + '_> {
    let base = types.without_arrays(ty);
    match types.as_struct(base) {
        Some(definition) => Box::new(definition.fields.iter().flat_map(|field| leaves(types, field.ty))),
        None => Box::new(std::iter::once(base)),
    }
}

fn exists(ty: Type) -> bool {
    match ty {
        Type::Image(ImageType { kind: ImageKind::Sampler, multisampled: false, dim, arrayed, texel, .. }) => {
            texel.bits() == 32 && (dim == Dim::D2 || (!arrayed && matches!(dim, Dim::D3 | Dim::Cube)))
        }
        other => other.scalar().is_some(),
    }
}

/// Keeps only the qualifiers that ES has, and gives built-ins the names that it knows.
fn strip(variable: &mut Variable, stage: Stage, is_used: bool) {
    let Decorations { mut builtin, mut location, interpolation, centroid, invariant, .. } = variable.decorations;
    let is_colour = (stage, variable.mode) == (Stage::Fragment, Mode::Out);
    let explicit_location =
        is_colour || (stage == Stage::Vertex && variable.mode == Mode::In && variable.decorations.explicit_location);
    match builtin {
        Some(Builtin::FragColor | Builtin::FragData) if is_used => {
            builtin = None;
            location = Some(0);
            variable.name = variable.name.replacen("gl_", "es_", 1);
        }
        Some(Builtin::VertexId) => variable.name = "gl_VertexID".into(),
        // Translating the conventions has added the first instance, which WebGL lacks.
        Some(Builtin::InstanceIndex) => builtin = Some(Builtin::InstanceId),
        _ => {}
    }
    if variable.mode == Mode::Uniform {
        variable.initializer.clear();
    }
    if !explicit_location {
        location = None;
    }
    variable.decorations = Decorations {
        builtin,
        location,
        explicit_location,
        interpolation,
        centroid,
        invariant,
        ..Decorations::default()
    };
}

/// Once 64-bit types are words. ES asks for `flat` on integer outputs too, and takes only vectors as attributes.
pub fn qualify_flat(shader: &mut Shader) -> Result<(), Diagnostic> {
    for id in shader.variables.handles() {
        let variable = &mut shader.variables[id];
        let types = &shader.types;
        match (shader.stage, variable.mode) {
            _ if variable.decorations.builtin.is_some() => {}
            (Stage::Vertex, Mode::In) if types.has_array(variable.ty) => {
                return Err(lacks(variable.span, "arrays or 64-bit vectors as attributes"));
            }
            (Stage::Vertex, Mode::Out)
                if types.contains(variable.ty, |ty| ty.scalar().is_some_and(Scalar::is_integer)) =>
            {
                variable.decorations.interpolation = Some(Interpolation::Flat);
            }
            _ => {}
        }
    }
    Ok(())
}

/// The `precision` statements. Everything is `highp`, as the IR has it.
pub fn precisions(shader: &Shader) -> String {
    let types = &shader.types;
    let all = shader.variables.values().flat_map(|variable| leaves(types, variable.ty));
    let samplers: BTreeSet<_> = all.filter(|&ty| types[ty].is_opaque()).map(|ty| types.name(ty)).collect();
    let names = ["float", "int"].into_iter().chain(samplers.iter().map(String::as_str));
    names.map(|name| format!("precision highp {name};\n")).collect()
}
