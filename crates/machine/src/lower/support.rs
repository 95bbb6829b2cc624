//! Names what a target does not offer, before any pass meets it.

use ir::*;
use source::{Diagnostic, Span};

use super::mesh::{MAX_PAYLOAD_BYTES, payload_bytes};

/// `lacks` names the feature that an instruction needs, if the target does not have it.
pub fn check(
    shader: &Shader,
    lacks: fn(&Inst) -> Option<&'static str>,
    refusal: impl Fn(Option<Span>, &str) -> Diagnostic,
) -> Result<(), Diagnostic> {
    let stage = shader.stage;
    if !crate::STAGES.contains(&stage) {
        return Err(refusal(None, &format!("{} shaders", stage.description())));
    }
    if payload_bytes(shader) > MAX_PAYLOAD_BYTES {
        return Err(refusal(None, "a task payload of more than 16 KiB"));
    }
    let function = &shader.function;
    let refused = function.find_map(|value| {
        let what = lacks(&function[value])?;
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
