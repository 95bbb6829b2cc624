//! What a build can do. A native one has every part that its features allow. A WebAssembly module lists only its own,
//! and Rust's linker drops the code of the others.

use ir::Shader;
use machine::Backend;
use middle::pipeline::{Observer, PassManager};
use serde::Serialize;
use source::Diagnostic;

use crate::api::program::{Program, Reader};
use crate::targets::registered;
use crate::{Emit, Env, Request, StageOutput, Target};

pub use crate::api::read_glsl::GLSL;
#[cfg(feature = "tools")]
pub use crate::api::read_spirv::SPIRV;
#[cfg(feature = "naga")]
pub use crate::api::read_wgsl::WGSL;
#[cfg(feature = "tools")]
pub use crate::api::write::{GLSL_WRITER, SPIRV_WRITER};
#[cfg(feature = "naga")]
pub use crate::api::write::{HLSL_WRITER, MSL_WRITER, WGSL_WRITER};

pub struct Parts {
    pub front_ends: &'static [FrontEnd],
    pub writers: &'static [Writer],
    pub backends: &'static [&'static dyn Backend],
    #[cfg(feature = "tools")]
    pub emulators: &'static [Emulator],
}

/// A language that sources can be in.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, strum::Display, Serialize)]
#[strum(serialize_all = "UPPERCASE")]
#[serde(rename_all = "lowercase")]
pub enum Language {
    Glsl,
    #[strum(serialize = "SPIR-V")]
    Spirv,
    Wgsl,
}

/// Its functions give `Err` for a fault that is not yet among the reader's diagnostics.
pub struct FrontEnd {
    pub language: Language,
    /// Checks each source of its language alone.
    pub(crate) check: fn(&mut Reader) -> Result<(), Diagnostic>,
    pub(crate) compile: CompileSources,
}

/// Gives the stages in pipeline order, or `None` if there were errors.
type CompileSources = fn(&mut Reader, Option<Env>, Observer) -> Result<Option<Vec<Shader>>, Diagnostic>;

/// Writes every stage of a program in another language.
pub struct Writer {
    pub language: Emit,
    pub(crate) write: fn(&Request, &Program, &mut [StageOutput], &mut PassManager) -> Vec<Diagnostic>,
}

#[cfg(feature = "tools")]
#[derive(Clone, Copy)]
pub struct Emulator {
    pub target: Target,
    pub launch: Launch,
}

/// Takes a back end's program, the IR that it was compiled from, and what transform feedback captures.
#[cfg(feature = "tools")]
type Launch = for<'a> fn(&'a dyn machine::Program, &'a Shader, &'a link::ports::Capture) -> Box<dyn run::Executor + 'a>;

impl Parts {
    pub const NONE: Self = Self {
        front_ends: &[],
        writers: &[],
        backends: &[],
        #[cfg(feature = "tools")]
        emulators: &[],
    };

    pub const ALL: Self = Self {
        front_ends: &[
            GLSL,
            #[cfg(feature = "tools")]
            SPIRV,
            #[cfg(feature = "naga")]
            WGSL,
        ],
        writers: &[
            #[cfg(feature = "tools")]
            SPIRV_WRITER,
            #[cfg(feature = "tools")]
            GLSL_WRITER,
            #[cfg(feature = "naga")]
            WGSL_WRITER,
            #[cfg(feature = "naga")]
            MSL_WRITER,
            #[cfg(feature = "naga")]
            HLSL_WRITER,
        ],
        backends: registered::BACKENDS,
        #[cfg(feature = "tools")]
        emulators: registered::EMULATORS,
    };

    pub(crate) fn front_end(&self, language: Language) -> Result<&'static FrontEnd, Diagnostic> {
        let found = self.front_ends.iter().find(|front_end| front_end.language == language);
        let feature = if language == Language::Spirv { "tools" } else { "naga" };
        found.ok_or_else(|| needs_feature(&format!("{language} input"), feature))
    }

    pub(crate) fn writer(&self, language: Emit) -> Result<&'static Writer, Diagnostic> {
        let feature = if matches!(language, Emit::Spirv | Emit::Glsl) { "tools" } else { "naga" };
        let found = self.writers.iter().find(|writer| writer.language == language);
        found.ok_or_else(|| needs_feature(&format!("`{}` output", <&str>::from(language)), feature))
    }

    pub fn backend(&self, target: Target) -> Result<&'static dyn Backend, Diagnostic> {
        let found = self.backends.iter().find(|backend| backend.chip().name == target.chip().name);
        found.copied().ok_or_else(|| Diagnostic::error(None, format!("this build has no back end for {target}")))
    }

    #[cfg(feature = "tools")]
    pub fn emulator(&self, target: Target) -> Result<&'static Emulator, Diagnostic> {
        let found = self.emulators.iter().find(|emulator| emulator.target == target);
        found.ok_or_else(|| Diagnostic::error(None, format!("this build has no emulator for {target}")))
    }
}

/// In JavaScript this is never seen, since the package sends each request to a module that has the part.
fn needs_feature(what: &str, feature: &str) -> Diagnostic {
    Diagnostic::error(None, format!("{what} needs the `{feature}` feature of the crate"))
}
