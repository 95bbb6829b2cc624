//! GLSL in, IR out.

use crate::diagnostic::Diagnostic;
use crate::ir::{Shader, Stage};
use crate::source::{FileId, SourceMap};

/// One compilation unit: what OpenGL calls a shader object.
#[derive(Clone, Copy, Debug)]
pub struct Unit {
    pub file: FileId,
    pub stage: Stage,
}

/// The API that a source is written for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Env {
    /// Vulkan if a source uses a construct that only Vulkan GLSL has, OpenGL otherwise.
    #[default]
    Auto,
    OpenGl,
    Vulkan,
}

/// Finds the files that `#include` names. The compiler itself reads no files.
pub trait Includes {
    /// The full name and the text of `name`, as included from the file called `includer`.
    fn resolve(&self, name: &str, includer: &str) -> Option<(String, String)>;
}

#[derive(Clone, Copy, Default)]
pub struct Settings<'a> {
    pub env: Env,
    /// Macros defined before the first line, as name and replacement.
    pub defines: &'a [(String, String)],
    /// Values for specialisation constants, as `constant_id` and a literal such as `3`, `-0.5` or `true`.
    pub spec_constants: &'a [(u32, String)],
    /// Asked for an included file that is not already in the source map.
    pub includes: Option<&'a dyn Includes>,
}

/// Checks each unit by itself, as `glCompileShader` does.
pub fn check(sources: &mut SourceMap, units: &[Unit], settings: &Settings, diagnostics: &mut Vec<Diagnostic>) {
    let _ = compile(sources, units, settings, diagnostics);
}

/// Compiles the units of a program to one shader a stage, in pipeline order. `None` means that there were errors.
pub fn compile(
    _sources: &mut SourceMap,
    _units: &[Unit],
    _settings: &Settings,
    diagnostics: &mut Vec<Diagnostic>,
) -> Option<Vec<Shader>> {
    diagnostics.push(Diagnostic::error(None, "this build has no GLSL front end"));
    None
}
