//! The files of a request, and what their names say.

use serde::{Deserialize, Deserializer};
use source::Diagnostic;
use strum::VariantArray;

use super::Stage;
use crate::parts::Language;

/// A file of GLSL or WGSL, or a SPIR-V module.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[non_exhaustive]
pub struct Source {
    pub name: String,
    pub text: String,
    /// A SPIR-V module has these, and no text.
    #[cfg_attr(target_arch = "wasm32", serde(skip))]
    pub bytes: Option<Vec<u8>>,
    /// If left out, the name's extension tells.
    #[cfg_attr(target_arch = "wasm32", serde(default))]
    pub stage: Option<Stage>,
}

/// TypeScript knows the two forms as two types.
#[cfg(all(target_arch = "wasm32", feature = "tools"))]
pub const BINARY_SOURCE: &str = "/**
 * A SPIR-V module.
 */
export interface BinarySource {
    name: string;
    bytes: Uint8Array | ArrayBuffer | number[];
    /**
     * Picks among the module's entry points.
     */
    stage?: Stage;
}";

impl<'de> Deserialize<'de> for Source {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        #[derive(Deserialize)]
        #[serde(rename = "Source")]
        struct Either {
            name: String,
            text: Option<String>,
            bytes: Option<serde_bytes::ByteBuf>,
            stage: Option<Stage>,
        }
        let Either { name, text, bytes, stage } = Either::deserialize(deserializer)?;
        if text.is_none() && bytes.is_none() {
            return Err(serde::de::Error::missing_field("text"));
        }
        Ok(Self { name, text: text.unwrap_or_default(), bytes: bytes.map(serde_bytes::ByteBuf::into_vec), stage })
    }
}

impl Source {
    /// The name is what diagnostics show, and its extension tells the language and the stage.
    pub fn new(name: impl Into<String>, text: impl Into<String>) -> Self {
        Self { name: name.into(), text: text.into(), bytes: None, stage: None }
    }

    /// A SPIR-V module, which gives its own stage.
    pub fn spirv(name: impl Into<String>, bytes: impl Into<Vec<u8>>) -> Self {
        Self { bytes: Some(bytes.into()), ..Self::new(name, "") }
    }

    /// Whether the name ends in `.wgsl`.
    pub fn is_wgsl(&self) -> bool {
        self.bytes.is_none() && self.has_extension("wgsl")
    }

    /// Whether it has bytes, or a name that ends in `.spv`.
    pub fn is_spirv(&self) -> bool {
        self.bytes.is_some() || self.has_extension("spv")
    }

    /// Whether the name ends in `.hlsl` or `.slang`. Another compiler must make SPIR-V of those first.
    pub fn needs_compiler(&self) -> bool {
        self.bytes.is_none() && (self.has_extension("hlsl") || self.has_extension("slang"))
    }

    fn has_extension(&self, wanted: &str) -> bool {
        let Some(dot) = self.name.len().checked_sub(wanted.len() + 1) else { return false };
        matches!(&self.name.as_bytes()[dot..], [b'.', extension @ ..] if extension.eq_ignore_ascii_case(wanted.as_bytes()))
    }

    pub(crate) fn language(&self) -> Language {
        if self.is_spirv() {
            Language::Spirv
        } else if self.is_wgsl() {
            Language::Wgsl
        } else {
            Language::Glsl
        }
    }

    /// Says how to make a module with debug information, if [that is needed](Self::needs_compiler).
    pub(crate) fn check_is_readable(&self) -> Result<(), Diagnostic> {
        if !self.needs_compiler() {
            return Ok(());
        }
        let profile = match self.stage() {
            Some(Stage::Vertex) => "vs",
            Some(Stage::TessControl) => "hs",
            Some(Stage::TessEval) => "ds",
            Some(Stage::Geometry) => "gs",
            Some(Stage::Compute) => "cs",
            _ => "ps",
        };
        // The name is left out of the command, since that may be pasted into a shell.
        let (language, command) = if self.has_extension("hlsl") {
            (
                "HLSL",
                format!("dxc -spirv -T {profile}_6_6 -E main -fspv-debug=source -fspv-debug=line FILE -Fo shader.spv"),
            )
        } else {
            ("Slang", "slangc FILE -target spirv -g2 -o shader.spv".into())
        };
        let name = &self.name;
        Err(Diagnostic::error(
            None,
            format!("{name} is {language}, which is read as SPIR-V: make a module with `{command}`"),
        ))
    }

    /// The stage as given, or by an extension such as `.frag`, `.FS` or `.vert.glsl`.
    pub fn stage(&self) -> Option<Stage> {
        let by_extension = |extension: &str| {
            let has_it = |&stage: &Stage| stage_extensions(stage).any(|own| own.eq_ignore_ascii_case(extension));
            Stage::VARIANTS.iter().copied().find(has_it)
        };
        let (_, extensions) = self.name.split_once('.').unwrap_or_default();
        self.stage.or_else(|| extensions.rsplit('.').take(2).find_map(by_extension))
    }
}

/// The extensions of a stage's files: glslang's, and then the others that are in use.
pub(crate) fn stage_extensions(stage: Stage) -> impl Iterator<Item = &'static str> {
    let others: &[&str] = match stage {
        Stage::Vertex => &["vs", "vsh"],
        Stage::TessControl => &["tcs"],
        Stage::TessEval => &["tes"],
        Stage::Geometry => &["gs", "gsh"],
        Stage::Fragment => &["fs", "fsh"],
        Stage::Compute => &["cs", "csh"],
        _ => &[],
    };
    std::iter::once(stage.into()).chain(others.iter().copied())
}
