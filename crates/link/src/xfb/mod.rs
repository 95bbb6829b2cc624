//! Transform feedback: which bytes of which buffer each output goes to, and why.
//!
//! There are two ways to ask for it. [`qualifiers`] reads `xfb_buffer`, `xfb_offset` and `xfb_stride`, and [`names`]
//! the list given to `glTransformFeedbackVaryings`. Both put their captures in [`buffers`], which checks them against
//! one another and accounts for every byte between.

mod buffers;
mod names;
mod outputs;
mod qualifiers;
mod result;

use ir::{Shader, Stage};
use source::{Diagnostic, SourceMap};

use self::buffers::Buffers;
pub use self::result::{GapRule, OffsetRule, Xfb, XfbBuffer, XfbGap, XfbVarying};
use crate::declarations::Uses;

/// What an application tells OpenGL before it links.
#[derive(Clone, Copy, Debug, Default)]
pub struct Settings<'a> {
    /// The names given to `glTransformFeedbackVaryings`.
    pub xfb_varyings: &'a [String],
    /// `GL_SEPARATE_ATTRIBS` rather than `GL_INTERLEAVED_ATTRIBS`.
    pub xfb_separate: bool,
    /// The names go to WebGL 2, which takes fewer kinds than OpenGL.
    pub xfb_for_webgl2: bool,
}

/// Lays out the outputs of the last stage before the rasteriser, and marks those that are captured.
pub(super) fn lay_out(
    shaders: &mut [Shader],
    uses: &mut [Uses],
    settings: &Settings,
    sources: &SourceMap,
    diagnostics: &mut Vec<Diagnostic>,
) -> Xfb {
    let has_names = !settings.xfb_varyings.is_empty();
    let can_capture = |shader: &Shader| matches!(shader.stage, Stage::Vertex | Stage::TessEval | Stage::Geometry);
    let Some(last) = shaders.iter().rposition(can_capture) else {
        if has_names {
            let message = "transform feedback needs a vertex, tessellation evaluation or geometry shader";
            diagnostics.push(Diagnostic::error(None, message));
        }
        return Xfb::default();
    };
    let shader = &shaders[last];
    let mut buffers = Buffers::new(sources, diagnostics);
    if shader.info.has_xfb_qualifiers {
        if has_names {
            // OpenGL 4.6 section 11.1.2.1.
            let message = "the list of varyings is ignored, because the shader has `xfb_` qualifiers";
            buffers.report(Diagnostic::warning(None, message));
        }
        qualifiers::capture(shader, &mut buffers);
    } else if has_names {
        names::capture(shader, settings, &mut buffers);
    }
    let captured = buffers.captured_variables();
    let xfb = buffers.finish();

    let shader = &mut shaders[last];
    for id in captured {
        uses[last].capture(id);
        let decorations = &mut shader.variables[id].decorations;
        if shader.info.has_xfb_qualifiers {
            let index = *decorations.xfb_buffer.get_or_insert(0);
            decorations.xfb_stride =
                xfb.buffers.iter().find(|buffer| buffer.index == index).map(|buffer| buffer.stride);
        }
    }
    xfb
}
