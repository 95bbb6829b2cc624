//! Features that are not written in any of these languages, although some of the languages have them.

use ir::*;
use source::{Diagnostic, Span};

use crate::Language;

/// The error about the first such feature that a shader uses.
pub fn not_offered(shader: &Shader, language: Language) -> Option<Diagnostic> {
    let (span, what) = declared(shader).or_else(|| used(shader))?;
    Some(Diagnostic::error(span, format!("{what} are not offered in {language}")))
}

fn declared(shader: &Shader) -> Option<(Option<Span>, &'static str)> {
    let info = &shader.info;
    let modes = [
        (matches!(shader.stage, Stage::Task | Stage::Mesh), "mesh and task shaders"),
        (shader.stage.is_ray_tracing(), "the ray-tracing stages"),
        (info.derivative_group.is_some(), "derivatives in compute shaders"),
        (info.interlock.is_some(), "fragment interlocks"),
        (info.full_quads || info.quad_derivatives, "the layouts of quad control"),
    ];
    if let Some((_, what)) = modes.into_iter().find(|&(is_declared, _)| is_declared) {
        return Some((None, what));
    }
    if let Some(span) = shader.first_handle() {
        return Some((Some(span), "bindless textures"));
    }
    shader.variables.values().find_map(|variable| Some((Some(variable.span), feature_of(shader, variable)?)))
}

fn feature_of(shader: &Shader, Variable { ty, decorations, .. }: &Variable) -> Option<&'static str> {
    use Builtin::*;
    Some(match decorations.builtin {
        Some(ShadingRate | PrimitiveShadingRate | FragSize | FragInvocationCount) => "shading rates and densities",
        Some(FragStencilRef) => "stencil exports",
        _ if decorations.per_vertex && shader.stage == Stage::Fragment => "`pervertexEXT` inputs",
        _ if decorations.per_primitive => "`perprimitiveEXT` inputs",
        _ if shader.types.contains_cooperative_matrix(*ty) => "cooperative matrices",
        _ if shader.types.contains(*ty, |ty| matches!(ty, Type::AccelerationStructure | Type::RayQuery)) => {
            "ray queries"
        }
        _ => return None,
    })
}

fn used(shader: &Shader) -> Option<(Option<Span>, &'static str)> {
    let function = &shader.function;
    function.find_map(|value| {
        let inst = &function[value];
        let what = match inst.op {
            Op::shader_clock => "clocks",
            Op::quad_vote_any | Op::quad_vote_all => "the votes of quad control",
            op if op == Op::is_sparse_texels_resident || inst.gives_residency() => "sparse lookups",
            _ => return None,
        };
        Some((function.span(inst.origin), what))
    })
}
