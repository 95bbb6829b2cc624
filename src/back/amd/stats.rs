//! What a program costs.

use std::fmt;

use super::abi::Interface;
use super::finish::{Line, RegSet};
use super::isa::WaveSize;
use super::regalloc::Allocation;

const MAX_WAVES: u32 = 16;
/// A SIMD's VGPRs, and how many a wave is given at a time, for 32 lanes.
const VGPR_FILE: u32 = 1536;
const VGPR_GRANULE: u32 = 24;
/// What the four SIMDs of a workgroup processor share.
const LDS_BYTES: u32 = 128 << 10;
const LDS_GRANULE: u32 = 512;

/// What a stage's machine code costs.
#[derive(Clone, Debug, Default, serde::Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[non_exhaustive]
pub struct Stats {
    /// Waits included. A dual-issue pair is one.
    pub instructions: u32,
    /// In bytes, without constant data and padding.
    pub code_size: u32,
    /// One more than the number of the highest in use.
    pub vgprs: u32,
    pub sgprs: u32,
    pub spilled_vgprs: u32,
    pub spilled_sgprs: u32,
    /// For each lane.
    pub scratch_bytes: u32,
    pub lds_bytes: u32,
    /// How many waves fit on one SIMD.
    pub waves: u32,
}

impl Stats {
    pub(super) fn new(
        lines: &[Line],
        dwords: usize,
        allocation: &Allocation,
        interface: &Interface,
        wave: WaveSize,
        invocations: u32,
    ) -> Self {
        let arguments: RegSet =
            interface.arguments.iter().map(|(argument, reg)| reg.range(argument.dwords().into())).collect();
        let [sgprs, vgprs] = lines.iter().fold(arguments, |used, line| used | line.reads | line.writes).extents();
        let by_registers = VGPR_FILE / (vgprs.max(1) * u32::from(wave.mask_dwords())).next_multiple_of(VGPR_GRANULE);
        // Workgroups come whole.
        let group_waves = invocations.div_ceil(wave.lanes() as u32).max(1);
        let by_lds = LDS_BYTES.checked_div(interface.lds_bytes.next_multiple_of(LDS_GRANULE)).unwrap_or(u32::MAX);
        let groups = (4 * by_registers.min(MAX_WAVES) / group_waves).min(by_lds);
        Self {
            instructions: lines.iter().map(|line| 1 + line.waits().count() as u32).sum(),
            code_size: 4 * dwords as u32,
            vgprs,
            sgprs,
            spilled_vgprs: allocation.spilled_vgprs,
            spilled_sgprs: allocation.spilled_sgprs,
            scratch_bytes: interface.scratch_bytes,
            lds_bytes: interface.lds_bytes,
            waves: (groups * group_waves).div_ceil(4),
        }
    }
}

impl fmt::Display for Stats {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Self { instructions, code_size, vgprs, sgprs, waves, .. } = self;
        write!(
            f,
            "{instructions} instructions, {code_size} bytes, {vgprs} VGPRs, {sgprs} SGPRs, {waves} waves per SIMD"
        )
    }
}
