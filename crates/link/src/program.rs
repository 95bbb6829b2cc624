//! The entry point of the linker, and the order of its steps.
//!
//! Afterwards, which back ends rely on:
//!
//! - every input and output has a `location`, except the built-ins that are not `FixedFunction`;
//! - every uniform or storage block, and every uniform with an opaque part, has a `set` and a `descriptor`;
//! - every uniform with a part that is not opaque has an `offset` in the program's one default block, by std140;
//! - a varying that the next stage does not read, and nothing captures, is a temporary on both sides.

use ir::{Builtin, Mode, Shader, Stage, Variable};
use source::{Diagnostic, SourceMap, has_errors};

use crate::bindings::Bindings;
use crate::declarations::Uses;
use crate::layout::Layout;
use crate::linked_stage::{Destination, LinkedStage};
use crate::ports::Capture;
use crate::resources::Numbering;
use crate::xfb::{self, Settings, Xfb};
use crate::{dialect, limits, locations, resources, stages, varyings};

/// What linking decided. The layouts are plain data, and print as tables through `Display`.
#[derive(Clone, Debug, Default)]
pub struct Linked {
    pub xfb: Xfb,
    pub layout: Layout,
    pub bindings: Bindings,
    /// Nothing in the program is OpenGL's alone, and it says all that Vulkan needs said.
    pub suits_vulkan: bool,
}

impl Linked {
    /// Pairs each of the linked `shaders` with what becomes of its vertices.
    pub fn stages(&self, shaders: Vec<Shader>) -> Vec<LinkedStage> {
        let last = shaders
            .iter()
            .map(|shader| shader.stage)
            .filter(|&stage| stage < Stage::Fragment && stage != Stage::Task)
            .max();
        let reads_primitive_id = |shader: &Shader| {
            let is_primitive_id = |variable: &Variable| variable.decorations.builtin == Some(Builtin::PrimitiveId);
            shader.stage == Stage::Fragment && shader.variables.values().any(is_primitive_id)
        };
        let wants_primitive_id = shaders.iter().any(reads_primitive_id);
        let stage = |shader: Shader| {
            let is_rasterized = Some(shader.stage) == last;
            let capture = if is_rasterized { Capture::of(&shader, &self.xfb) } else { Capture::default() };
            let passes_primitive_id =
                wants_primitive_id && is_rasterized && !matches!(shader.stage, Stage::Geometry | Stage::Mesh);
            LinkedStage { shader, destination: Destination { is_rasterized, capture, passes_primitive_id } }
        };
        shaders.into_iter().map(stage).collect()
    }
}

/// Links the stages of a program, given in pipeline order. `None` means that there were errors.
pub fn link(
    shaders: &mut [Shader],
    settings: &Settings,
    sources: &SourceMap,
    diagnostics: &mut Vec<Diagnostic>,
) -> Option<Linked> {
    let suits_vulkan = dialect::suits_vulkan(shaders);
    let mut uses: Vec<Uses> = shaders.iter().map(Uses::of).collect();
    stages::check(shaders, &uses, diagnostics);
    if has_errors(diagnostics) {
        return None;
    }

    // First, because an output that is captured stays even if the next stage does not read it.
    let xfb = xfb::lay_out(shaders, &mut uses, settings, sources, diagnostics);

    locations::move_captured_aside(shaders.last_mut()?, diagnostics);
    locations::check_explicit(shaders, diagnostics);
    if has_errors(diagnostics) {
        return None;
    }
    locations::assign_open_end(shaders.first_mut()?, Mode::In, &uses[0]);
    for next in 1..shaders.len() {
        let [producer, consumer] = &mut shaders[next - 1..=next] else { unreachable!("the range holds two") };
        let pairs = varyings::connect(producer, &uses[next - 1], consumer, &uses[next], diagnostics);
        locations::assign_between(producer, consumer, &pairs);
    }
    locations::assign_open_end(shaders.last_mut()?, Mode::Out, uses.last()?);

    let numbering = if suits_vulkan || shaders[0].info.vulkan { Numbering::AsDeclared } else { Numbering::InOrder };
    let resources = resources::link(shaders, &uses, numbering, diagnostics);
    for (shader, uses) in shaders.iter().zip(&uses) {
        limits::check(shader, uses, diagnostics);
    }
    if has_errors(diagnostics) {
        return None;
    }
    let layout = Layout::of(shaders, &resources, sources);
    Some(Linked { xfb, layout, bindings: Bindings::assign(&*shaders), suits_vulkan })
}
