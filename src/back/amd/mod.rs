//! The AMD RDNA3 back end.

pub mod isa;

use crate::diagnostic::Diagnostic;
use crate::ir::{Listing, Shader};
use crate::pipeline::Observer;
use crate::source::SourceMap;

/// What a stage's machine code costs.
#[derive(Clone, Debug, Default, serde::Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[non_exhaustive]
pub struct Stats {
    pub instructions: u32,
    /// In bytes, without constant data and padding.
    pub code_size: u32,
    pub vgprs: u32,
    pub sgprs: u32,
    pub spilled_vgprs: u32,
    /// How many waves fit on one SIMD.
    pub waves: u32,
}

pub struct Program {
    pub code: Vec<u32>,
    pub stats: Stats,
}

impl Program {
    pub fn listing(&self, _: &SourceMap) -> Listing {
        Listing::default()
    }
}

pub fn compile(_: Shader, _: isa::WaveSize, _: Observer) -> Result<Program, Diagnostic> {
    Err(Diagnostic::error(None, "this build has no instruction selection"))
}

impl std::fmt::Display for Stats {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        let Self { instructions, code_size, vgprs, sgprs, waves, .. } = self;
        write!(
            f,
            "{instructions} instructions, {code_size} bytes, {vgprs} VGPRs, {sgprs} SGPRs, {waves} waves per SIMD"
        )
    }
}
