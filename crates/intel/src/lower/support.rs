//! Names what this target does not offer, before any pass meets it.

use ir::*;
use middle::pipeline::Passes;
use source::Diagnostic;

use crate::refusal;

pub(super) fn check(passes: &mut Passes) -> Result<(), Diagnostic> {
    use Stage::*;
    let stage = passes.shader.stage;
    if !matches!(stage, Vertex | TessControl | TessEval | Geometry | Fragment | Compute) {
        return Err(refusal(None, &format!("{} shaders", stage.description())));
    }
    if passes.shader.info.derivative_group == Some(DerivativeGroup::Quads) {
        return Err(refusal(None, "derivatives over quads of a workgroup"));
    }
    let shader = &*passes.shader;
    let function = &shader.function;
    let refused = function.find_map(|value| {
        let what = lacking_feature(shader, value)?;
        Some(refusal(function.span(function[value].origin), what))
    });
    refused.map_or(Ok(()), Err)
}

fn lacking_feature(shader: &Shader, value: Value) -> Option<&'static str> {
    let Inst { op, imm, .. } = shader.function[value];
    Some(match (op, imm) {
        _ if Op::COMPUTATIONS.contains(&op) => return None,
        _ if Op::RAY_QUERY_OPS.contains(&op) => "ray queries",
        _ if Op::MATRIX_OPS.contains(&op) => "cooperative matrices",
        (Op::is_sparse_texels_resident | Op::image_deref_residency, _) | (_, Imm::Tex(Tex { residency: true, .. })) => {
            "sparse textures"
        }
        (Op::shader_clock, _) => "the shader clock",
        (Op::begin_invocation_interlock | Op::end_invocation_interlock, _) => "fragment shader interlock",
        (Op::deref_cast, Imm::Deref(cast)) if shader.types[cast.ty].is_opaque() => "bindless handles",
        _ => return None,
    })
}
