//! What the command line, the page and the manual know about a target.

use ir::Stage;
use options::Preset;
use serde::Serialize;

/// All but the ray-tracing stages.
pub const STAGES: &[Stage] = {
    use Stage::*;
    &[Vertex, TessControl, TessEval, Geometry, Task, Mesh, Fragment, Compute]
};

pub struct Chip {
    /// What `--target` takes.
    pub name: &'static str,
    pub vendor: &'static str,
    /// The architecture and the products that have it.
    pub description: &'static str,
    /// That of the Mesa driver for the chip.
    pub default_preset: Preset,
    /// The numbers of lanes that a wave can have, the default first.
    pub wave_sizes: &'static [u32],
    /// There is no default: the back end picks a size for each shader, and some stages may have only one.
    pub chooses_wave_size: bool,
    /// Those that it has machine code for.
    pub stages: &'static [Stage],
    /// They include all of [`common_metrics`].
    pub metrics: &'static [MetricRow],
    /// The one that limits occupancy first.
    pub register_files: &'static [&'static str],
    /// How to colour a listing. The first row that matches wins.
    pub syntax: &'static [SyntaxRow],
    /// The back end's own passes that can be skipped.
    pub optional_passes: &'static [OptionalPass],
}

/// A figure that machine code can be judged by.
#[derive(Clone, Copy)]
pub struct MetricRow {
    /// The field of `stats --json`.
    pub name: &'static str,
    /// What follows the number, as in "12 registers".
    pub label: &'static str,
    pub summary: &'static str,
    pub more_is_better: bool,
    /// It is among the few that stand above a listing.
    pub is_headline: bool,
}

impl MetricRow {
    pub const fn new(name: &'static str, label: &'static str, summary: &'static str) -> Self {
        Self { name, label, summary, more_is_better: false, is_headline: false }
    }

    pub const fn headline(self) -> Self {
        Self { is_headline: true, ..self }
    }

    pub const fn better_if_more(self) -> Self {
        Self { more_is_better: true, ..self }
    }
}

/// Defines `METRICS` and `measure` from one list, which pairs each field of the back end's `Stats` with its description.
#[macro_export]
macro_rules! metrics {
    ($($field:ident: $row:expr;)+) => {
        const METRICS: &[$crate::MetricRow] = &[$($row),+];

        pub(crate) fn measure(stats: &Stats) -> Vec<(&'static $crate::MetricRow, u64)> {
            METRICS.iter().zip([$(u64::from(stats.$field)),+]).collect()
        }
    };
}

/// The metrics that every target has, so that targets can be set side by side.
pub mod common_metrics {
    use super::MetricRow;

    pub const COST: MetricRow =
        MetricRow::new("cost", "cycles", "Estimated cycles of one wave, with loops weighted by their trip counts.");
    pub const INSTRUCTIONS: MetricRow =
        MetricRow::new("instructions", "instr.", "Instructions, waits and hints included.").headline();
    pub const CODE_SIZE: MetricRow =
        MetricRow::new("code_size", "bytes", "Bytes of code, without constant data and padding.");
    pub const REGISTERS: MetricRow =
        MetricRow::new("registers", "registers", "General registers in use, as the vendor counts them.");
    pub const SPILLS: MetricRow = MetricRow::new("spills", "spills", "Spilled registers of every kind.");
}

pub struct SyntaxRow {
    /// A JavaScript regular expression that matches at the start of a token.
    pub pattern: &'static str,
    pub role: TokenRole,
}

/// What a token of a listing is, which gives it its colour.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum TokenRole {
    Comment,
    /// A label or a directive.
    Label,
    /// An instruction or register that a wave has one of.
    Scalar,
    /// One that each lane has.
    Vector,
    /// An instruction that reaches memory, a sampler or an export.
    Memory,
}

pub struct OptionalPass {
    pub name: &'static str,
    pub summary: &'static str,
}
