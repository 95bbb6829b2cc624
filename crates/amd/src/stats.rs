//! What a program costs.

use std::fmt;

use super::abi::Interface;
use super::finish::{Line, RegSet};
use super::isa::{Format, Instruction, Opcode, WaveSize};
use super::regalloc::Allocation;

const MAX_WAVES: u32 = 16;
/// A SIMD's VGPRs, and how many a wave is given at a time, for 32 lanes.
const VGPR_FILE: u32 = 1536;
const VGPR_GRANULE: u32 = 24;
/// What the four SIMDs of a workgroup processor share.
const LDS_BYTES: u32 = 128 << 10;
const LDS_GRANULE: u32 = 512;

/// The most VGPRs that leave a SIMD as many waves as `vgprs` do.
pub(super) fn vgprs_at_same_occupancy(vgprs: u16, wave: WaveSize) -> u16 {
    let halves = u32::from(wave.mask_dwords());
    let waves = (VGPR_FILE / (u32::from(vgprs.max(1)) * halves).next_multiple_of(VGPR_GRANULE)).clamp(1, MAX_WAVES);
    (VGPR_FILE / waves / VGPR_GRANULE * VGPR_GRANULE / halves) as u16
}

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

impl UnitCounts {
    fn add(&mut self, line: &Line) {
        let Instruction { opcode, modifiers, .. } = &line.instruction;
        self.wait += line.prefix_count();
        self.dual_issue += u32::from(modifiers.dual.is_some());
        *match opcode.format() {
            _ if matches!(opcode, Opcode::s_waitcnt | Opcode::s_waitcnt_vscnt) => &mut self.wait,
            Format::Sopp => &mut self.control,
            Format::Smem => &mut self.smem,
            Format::Ds | Format::Ldsdir => &mut self.lds,
            Format::Exp => &mut self.export,
            format if format.is_vmem() => &mut self.vmem,
            format if format.is_valu() => &mut self.valu,
            _ => &mut self.salu,
        } += 1;
    }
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
        let mut used = arguments;
        let mut live = [0; 2];
        let mut units = UnitCounts::default();
        let mut instructions = 0;
        for line in lines {
            used |= line.reads | line.writes;
            live = [line.live[0].max(live[0]), line.live[1].max(live[1])];
            units.add(line);
            instructions += 1 + line.prefix_count();
        }
        let [numbered_sgprs, vgprs] = used.extents();
        let [live_sgprs, live_vgprs] = live.map(u32::from);
        let halves = u32::from(wave.mask_dwords());
        let sgprs = numbered_sgprs + if used.meets(RegSet::VCC) { halves } else { 0 };
        let allocated_vgprs = vgprs.max(1).next_multiple_of(VGPR_GRANULE / halves);
        let by_registers = VGPR_FILE / (allocated_vgprs * halves);
        // Workgroups come whole.
        let group_waves = invocations.div_ceil(wave.lanes() as u32).max(1);
        let by_lds = LDS_BYTES.checked_div(interface.lds_bytes.next_multiple_of(LDS_GRANULE)).unwrap_or(u32::MAX);
        let groups = (4 * by_registers.min(MAX_WAVES) / group_waves).min(by_lds);
        let waves = (groups * group_waves).div_ceil(4);
        let waves_limited_by = match waves {
            MAX_WAVES => Limiter::Hardware,
            _ if groups == by_lds => Limiter::Lds,
            _ if by_registers < MAX_WAVES => Limiter::Vgprs,
            _ => Limiter::WorkgroupSize,
        };
        let estimate = super::estimate::estimate(lines, wave);
        Self {
            units,
            allocated_vgprs,
            live_vgprs,
            live_sgprs,
            waves_limited_by,
            estimated_cycles: estimate.cycles,
            cost: estimate.cost,
            registers: vgprs,
            spills: allocation.spilled_vgprs + allocation.spilled_sgprs,
            instructions,
            code_size: 4 * dwords as u32,
            vgprs,
            sgprs,
            spilled_vgprs: allocation.spilled_vgprs,
            spilled_sgprs: allocation.spilled_sgprs,
            scratch_bytes: interface.scratch_bytes,
            lds_bytes: interface.lds_bytes,
            waves,
        }
    }
}

/// The alternate form has the details, on several lines.
impl fmt::Display for Stats {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if f.alternate() {
            let UnitCounts { valu, dual_issue, salu, smem, vmem, lds, export, control, wait } = self.units;
            let Self {
                allocated_vgprs,
                live_vgprs,
                live_sgprs,
                spilled_vgprs,
                spilled_sgprs,
                scratch_bytes,
                lds_bytes,
                ..
            } = self;
            write!(f, "VALU {valu} ({dual_issue} dual), SALU {salu}, SMEM {smem}, VMEM {vmem}, LDS {lds}, ")?;
            writeln!(f, "export {export}, control {control}, wait {wait}")?;
            write!(f, "VGPRs: {allocated_vgprs} allocated, {live_vgprs} live at most, {spilled_vgprs} spilled; ")?;
            writeln!(f, "SGPRs: {live_sgprs} live at most, {spilled_sgprs} spilled")?;
            writeln!(
                f,
                "scratch {scratch_bytes} bytes a lane, LDS {lds_bytes} bytes; waves limited by {}",
                self.waves_limited_by
            )?;
            return write!(
                f,
                "about {} cycles by a static estimate, and {} with each instruction counted once",
                self.cost, self.estimated_cycles
            );
        }
        let Self { instructions, code_size, vgprs, sgprs, waves, .. } = self;
        write!(
            f,
            "{instructions} instructions, {code_size} bytes, {vgprs} VGPRs, {sgprs} SGPRs, {waves} waves per SIMD"
        )
    }
}
