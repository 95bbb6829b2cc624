//! The figures that a shader can be judged by.

use clap::ValueEnum;

/// Each is the field of `stats --json` that has its name.
#[derive(Clone, Copy, PartialEq, Eq, ValueEnum, strum::Display, strum::IntoStaticStr)]
#[value(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Metric {
    Cost,
    Instructions,
    CodeSize,
    Registers,
    Spills,
    Vgprs,
    Sgprs,
    SpilledVgprs,
    SpilledSgprs,
    ScratchBytes,
    LdsBytes,
    Waves,
    EstimatedCycles,
}

impl Metric {
    pub fn all() -> impl Iterator<Item = Self> {
        Self::value_variants().iter().copied()
    }

    pub fn more_is_better(self) -> bool {
        self == Self::Waves
    }

    /// Whether a report has its total even when shaders are judged by another.
    pub fn is_always_shown(self) -> bool {
        matches!(self, Self::Cost | Self::Instructions | Self::CodeSize | Self::Registers | Self::Spills | Self::Waves)
    }
}
