//! What a program costs. These types are part of the public API: `measure` fills them, and `print` gives their text.

mod estimate;
mod measure;
mod print;

/// What a stage's machine code costs.
#[derive(Clone, Debug, Default, serde::Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[non_exhaustive]
pub struct Stats {
    /// Waits and hints included. A dual-issue pair is one.
    pub instructions: u32,
    pub units: UnitCounts,
    /// In bytes, without constant data and padding.
    pub code_size: u32,
    /// One more than the number of the highest in use.
    pub vgprs: u32,
    /// Likewise, and VCC too if it is in use.
    pub sgprs: u32,
    /// What a wave is given: a multiple of 24 in wave32, and of 12 in wave64.
    pub allocated_vgprs: u32,
    /// The most that hold a value at once.
    pub live_vgprs: u32,
    pub live_sgprs: u32,
    pub spilled_vgprs: u32,
    pub spilled_sgprs: u32,
    /// For each lane.
    pub scratch_bytes: u32,
    pub lds_bytes: u32,
    /// How many waves fit on one SIMD.
    pub waves: u32,
    pub waves_limited_by: Limiter,
    /// A static estimate for one wave alone, which counts each instruction once, whether in a branch or in a loop.
    pub estimated_cycles: u32,
    /// The same estimate, with each loop counted as often as it runs.
    pub cost: u64,
    /// The general registers in use, as the vendor counts them: here, VGPRs.
    pub registers: u32,
    /// Spilled registers of every kind.
    pub spills: u32,
}

/// Instructions by the unit that runs them.
#[derive(Clone, Debug, Default, serde::Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[non_exhaustive]
pub struct UnitCounts {
    pub valu: u32,
    /// Of the VALU instructions, those that do two operations.
    pub dual_issue: u32,
    pub salu: u32,
    pub smem: u32,
    pub vmem: u32,
    pub lds: u32,
    pub export: u32,
    /// Branches, barriers and the end.
    pub control: u32,
    /// Waits, `s_delay_alu` and `s_clause`.
    pub wait: u32,
}

/// What keeps more waves from fitting on a SIMD.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, strum::Display, serde::Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Limiter {
    #[default]
    #[strum(to_string = "the hardware")]
    Hardware,
    #[strum(to_string = "VGPRs")]
    Vgprs,
    #[strum(to_string = "LDS")]
    Lds,
    #[strum(to_string = "the size of a workgroup")]
    WorkgroupSize,
}
