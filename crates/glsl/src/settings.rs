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
    /// Values for specialisation constants, as a name or `constant_id`, and a literal such as `3`, `-0.5` or `true`.
    pub spec_constants: &'a [(String, String)],
    /// Asked for an included file that is not already in the source map.
    pub includes: Option<&'a dyn Includes>,
    pub debug_level: DebugLevel,
}

/// A specialisation constant that a source declares.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct SpecConstant {
    pub id: u32,
    /// A side of the workgroup has none.
    pub name: Option<String>,
}

impl SpecConstant {
    pub fn goes_by(&self, key: &str) -> bool {
        key.parse() == Ok(self.id) || self.name.as_deref() == Some(key)
    }
}
