//! What a translated program leaves to its application.

use ir::{Decorations, Dim, ImageKind, Interpolation, Mode, Shader, Stage, Type};
use serde::Serialize;

use super::Slot;
use crate::bindings::Bindings;
use crate::conventions::{Adjustment, Api, Supplied, Translation, Usage};
use crate::declarations::{declarations, interface};
use crate::linked_stage::LinkedStage;

/// Something that an application must supply or set when it uses some of the outputs.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify), tsify(missing_as_null))]
#[non_exhaustive]
pub struct Requirement {
    pub kind: RequirementKind,
    /// Those that it holds for, by the names that `emit` takes.
    pub outputs: Vec<&'static str>,
    /// What to do, in a sentence.
    pub summary: String,
    /// For a number: where the shader reads it.
    pub uniform: Option<SuppliedUniform>,
    /// For a setting: what the program expects, such as `last`.
    pub value: Option<String>,
}

/// The subject of a [`Requirement`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum RequirementKind {
    FramebufferHeight,
    FirstInstance,
    FirstVertex,
    BaseVertex,
    ProvokingVertex,
    /// The values are each member's `initial_value`.
    InitialValues,
    /// A uniform that OpenGL would set, such as `gl_DepthRange`. The value is its name.
    OpenglState,
    ColorAttachments,
    RenderedTextures,
    /// This and the rest are there only with `translate_conventions` off.
    ClipY,
    ClipDepth,
    WindowOrigin,
    TessellationOrigin,
    DrawOffsets,
}

/// A uniform that translation adds.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify), tsify(missing_as_null))]
#[non_exhaustive]
pub struct SuppliedUniform {
    pub name: String,
    pub glsl_type: String,
    /// Of the 16-byte uniform block that holds it. In GLSL ES 3.00 there is none, and it is set by its name.
    pub slot: Option<Slot>,
    /// In that block, in bytes.
    pub offset: Option<u32>,
}

/// One of the languages that a program can be written in.
#[derive(Clone, Copy)]
pub struct Export {
    pub name: &'static str,
    pub translation: Translation,
}

/// What each of the `exports` needs of an application, with those that several need listed once.
pub fn requirements(stages: &[LinkedStage], bindings: &Bindings, exports: &[Export]) -> Vec<Requirement> {
    let mut list = Vec::<Requirement>::new();
    for stage in stages {
        let usage = Usage::of(stage);
        for export in exports {
            for new in of_stage(&stage.shader, &usage, export.translation, bindings) {
                match list.iter_mut().find(|known| known.summary == new.summary) {
                    Some(known) if known.outputs.contains(&export.name) => {}
                    Some(known) => known.outputs.push(export.name),
                    None => list.push(Requirement { outputs: vec![export.name], ..new }),
                }
            }
        }
    }
    list
}

fn of_stage(shader: &Shader, usage: &Usage, translation: Translation, bindings: &Bindings) -> Vec<Requirement> {
    let Translation { from, to } = translation;
    let mut list = Vec::new();
    for adjustment in translation.adjustments(shader, usage) {
        if !shader.options.translate_conventions {
            list.push(left_to_application(adjustment, shader, from));
        } else if let Some(number) = adjustment.needs() {
            list.push(supplied(number, shader, to, bindings));
        }
    }
    if translation.flips_window() && has_flat_varyings(shader) {
        let vertex = if from.is_opengl() { "last" } else { "first" };
        let summary =
            format!("Flat varyings must come from a primitive's {vertex} vertex: set that, or rotate the indices.");
        list.push(setting(RequirementKind::ProvokingVertex, vertex, summary));
    }
    if translation.flips_window() && samples_pictures(shader) {
        let edge = if from.is_opengl() { "bottom" } else { "top" };
        let summary = format!(
            "A texture that was drawn into must have its {edge} row first: flip it. Uploaded ones stay as they are."
        );
        list.push(setting(RequirementKind::RenderedTextures, edge, summary));
    }
    if usage.broadcasts_color && from != to {
        let count = shader.options.frag_color_attachments.max(1);
        let summary = format!("gl_FragColor reaches the first {count} colour attachments.");
        list.push(setting(RequirementKind::ColorAttachments, &count.to_string(), summary));
    }
    add_uniform_values(shader, to, &mut list);
    list
}

/// The uniforms that OpenGL gives a value by itself, and another API does not.
fn add_uniform_values(shader: &Shader, to: Api, list: &mut Vec<Requirement>) {
    let mut has_initializers = false;
    for uniform in shader.variables.values().filter(|variable| variable.mode == Mode::Uniform) {
        if uniform.decorations.builtin.is_none() {
            has_initializers |= !uniform.initializer.is_empty();
        } else if !to.is_opengl() {
            let summary = format!("Set the uniform {}, as OpenGL would.", uniform.name);
            list.push(setting(RequirementKind::OpenglState, &uniform.name, summary));
        }
    }
    if has_initializers && to != Api::OpenGl {
        let summary = "Set each uniform that has an initial value.".into();
        list.push(Requirement::new(RequirementKind::InitialValues, summary));
    }
}

impl Requirement {
    fn new(kind: RequirementKind, summary: String) -> Self {
        Self { kind, outputs: Vec::new(), summary, uniform: None, value: None }
    }
}

fn setting(kind: RequirementKind, value: &str, summary: String) -> Requirement {
    Requirement { value: Some(value.into()), ..Requirement::new(kind, summary) }
}

fn supplied(number: Supplied, shader: &Shader, api: Api, bindings: &Bindings) -> Requirement {
    let (kind, what) = match number {
        Supplied::FramebufferHeight => (RequirementKind::FramebufferHeight, "the framebuffer's height in pixels"),
        Supplied::FirstInstance => (RequirementKind::FirstInstance, "the draw's first instance"),
        Supplied::FirstVertex => {
            (RequirementKind::FirstVertex, "the draw's first vertex, or with indices its base vertex")
        }
        Supplied::BaseVertex => (RequirementKind::BaseVertex, "the draw's base vertex, or 0 without indices"),
    };
    let glsl_type = shader.types.name(number.ty());
    if api == Api::WebGl {
        let name = number.uniform_name();
        let summary = format!("Set the uniform {glsl_type} {name} to {what}.");
        let uniform = SuppliedUniform { name, glsl_type, slot: None, offset: None };
        return Requirement { uniform: Some(uniform), ..Requirement::new(kind, summary) };
    }
    let descriptor = bindings.conventions();
    let offset = number.offset();
    let buffer = format!("a 16-byte uniform buffer in set 0, descriptor {descriptor}");
    let summary = format!("Give {what}, as the {glsl_type} at byte {offset} of {buffer}.");
    let slot = Some(Slot { set: 0, binding: None, descriptor });
    let uniform = SuppliedUniform { name: <&str>::from(number).into(), glsl_type, slot, offset: Some(offset) };
    Requirement { uniform: Some(uniform), ..Requirement::new(kind, summary) }
}

fn left_to_application(adjustment: Adjustment, shader: &Shader, source: Api) -> Requirement {
    use {Adjustment::*, RequirementKind::*};
    let is_lower_left = source.is_opengl() && !(adjustment == FlipFragCoord && shader.info.origin_upper_left);
    let (kind, value, summary) = match adjustment {
        NegateClipY if source == Api::Vulkan => (ClipY, "down", "Clip space must have y pointing down."),
        NegateClipY => (ClipY, "up", "Clip space must have y pointing up."),
        HalveClipDepth => (ClipDepth, "-w..w", "Clip space must have its near plane at z = -w."),
        DoubleClipDepth => (ClipDepth, "0..w", "Clip space must have its near plane at z = 0."),
        FlipFragCoord | FlipWithinPixel if is_lower_left => {
            (WindowOrigin, "lower_left", "Pixels must count from the bottom.")
        }
        FlipFragCoord | FlipWithinPixel => (WindowOrigin, "upper_left", "Pixels must count from the top."),
        SwapWinding => {
            (TessellationOrigin, "lower_left", "The tessellation domain must have its origin at the lower left.")
        }
        AddFirstInstance | SubtractFirstInstance | AddFirstVertex | ReplaceBaseVertex => {
            (DrawOffsets, "0", "Draws must start at vertex 0 and instance 0.")
        }
    };
    setting(kind, value, summary.into())
}

fn has_flat_varyings(shader: &Shader) -> bool {
    let mode = match shader.stage {
        Stage::Fragment => Mode::In,
        Stage::Compute | Stage::Task => return false,
        _ => Mode::Out,
    };
    let is_flat = |decorations: &Decorations| decorations.interpolation == Some(Interpolation::Flat);
    interface(shader, mode).any(|varying| {
        let members = shader.types.fields(shader.types.without_arrays(varying.ty));
        is_flat(&varying.decorations) || members.iter().any(|member| is_flat(&member.decorations))
    })
}

/// Whether it can read what an earlier draw has left in an attachment.
fn samples_pictures(shader: &Shader) -> bool {
    let is_picture = |ty| match ty {
        Type::Image(image) => image.kind != ImageKind::SubpassInput && !matches!(image.dim, Dim::D1 | Dim::Buffer),
        _ => false,
    };
    declarations(shader, Mode::Uniform).any(|uniform| shader.types.contains(uniform.ty, is_picture))
}
