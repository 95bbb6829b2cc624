//! Names what a target with only the classic stages does not offer, before any pass meets it.

use ir::*;
use source::{Diagnostic, Span};

/// `also_lacks` names the feature that an instruction needs, if that is one more which the target does not have.
pub fn check(
    shader: &Shader,
    also_lacks: fn(&Shader, Value) -> Option<&'static str>,
    refusal: impl Fn(Option<Span>, &str) -> Diagnostic,
) -> Result<(), Diagnostic> {
    let stage = shader.stage;
    if !crate::CLASSIC_STAGES.contains(&stage) {
        return Err(refusal(None, &format!("{} shaders", stage.description())));
    }
    let function = &shader.function;
    let refused = function.find_map(|value| {
        if Op::COMPUTATIONS.contains(&function[value].op) {
            return None;
        }
        let what = lacking_feature(shader, value).or_else(|| also_lacks(shader, value))?;
        Some(refusal(function.span(function[value].origin), what))
    });
    refused.map_or(Ok(()), Err)
}

/// A built-in variable as a refusal quotes it: by the source's name for it, if it has one.
pub fn quoted_builtin(shader: &Shader, builtin: Builtin) -> String {
    let declared = shader.variables.values().find(|variable| variable.decorations.builtin == Some(builtin));
    let name = declared.map(|variable| variable.name.as_str()).filter(|name| !name.is_empty());
    format!("`{}`", name.unwrap_or(builtin.into()))
}

fn lacking_feature(shader: &Shader, value: Value) -> Option<&'static str> {
    let Inst { op, imm, .. } = shader.function[value];
    Some(match (op, imm) {
        _ if Op::RAY_QUERY_OPS.contains(&op) => "ray queries",
        _ if Op::MATRIX_OPS.contains(&op) => "cooperative matrices",
        (Op::is_sparse_texels_resident | Op::image_deref_residency, _) | (_, Imm::Tex(Tex { residency: true, .. })) => {
            "sparse textures"
        }
        (Op::begin_invocation_interlock | Op::end_invocation_interlock, _) => "fragment shader interlock",
        _ => return None,
    })
}
