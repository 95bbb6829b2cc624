//! What the caller gives the front end besides the text.

use ir::{DebugLevel, Stage};
use source::FileId;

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
    pub debug_level: DebugLevel,
}
