//! The Intel back end: portable IR in, Xe-HPG machine code out.

pub mod abi;
pub mod chip;
mod stats;

use ir::Shader;
use link::Destination;
use machine::{Assembly, Chip, MetricRow};
use middle::pipeline::PassManager;
use source::{Diagnostic, SourceMap};

use abi::Interface;

pub use stats::Stats;

pub static DG2: Backend = Backend {};

/// For tests: it has little more than the widest message needs, so that most shaders spill.
pub static SHORT_OF_REGISTERS: Backend = Backend {};

pub struct Backend {}

/// One stage's machine code, with what it takes to launch it and to list it.
pub struct Program {
    pub code: Vec<u32>,
    /// The SIMD width.
    pub lanes: u32,
    pub interface: Interface,
    pub stats: Stats,
}

impl machine::Backend for Backend {
    fn chip(&self) -> &'static Chip {
        &chip::DG2
    }

    fn compile(
        &self,
        _: Shader,
        _: &Destination,
        _: Option<u32>,
        _: &mut PassManager,
    ) -> Result<Box<dyn machine::Program>, Diagnostic> {
        Err(Diagnostic::error(None, "the dg2 back end is not built yet"))
    }
}

impl machine::Program for Program {
    fn code(&self) -> &[u32] {
        &self.code
    }

    fn lanes(&self) -> u32 {
        self.lanes
    }

    fn assembly(&self, _: &SourceMap) -> Assembly {
        Assembly::default()
    }

    fn metrics(&self) -> Vec<(&'static MetricRow, u64)> {
        chip::measure(&self.stats)
    }

    fn summary(&self) -> String {
        String::new()
    }

    fn details(&self) -> String {
        String::new()
    }
}
