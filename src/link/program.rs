//! The entry point of the linker.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::diagnostic::Diagnostic;
use crate::ir::Shader;

/// What an application tells OpenGL before it links.
#[derive(Clone, Copy, Debug, Default)]
pub struct Settings<'a> {
    /// The names given to `glTransformFeedbackVaryings`.
    pub xfb_varyings: &'a [String],
    /// `GL_SEPARATE_ATTRIBS` rather than `GL_INTERLEAVED_ATTRIBS`.
    pub xfb_separate: bool,
}

/// What linking decided. Both parts are plain data, and print as tables through `Display`.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Linked {
    pub xfb: Xfb,
    pub layout: Layout,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Xfb {}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Layout {}

impl fmt::Display for Xfb {
    fn fmt(&self, _: &mut fmt::Formatter) -> fmt::Result {
        Ok(())
    }
}

impl fmt::Display for Layout {
    fn fmt(&self, _: &mut fmt::Formatter) -> fmt::Result {
        Ok(())
    }
}

/// Links the stages of a program, given in pipeline order. `None` means that there were errors.
pub fn link(_shaders: &mut [Shader], _settings: &Settings, _diagnostics: &mut Vec<Diagnostic>) -> Option<Linked> {
    Some(Linked::default())
}
