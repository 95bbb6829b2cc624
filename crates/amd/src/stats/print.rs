//! The text of the statistics, for the head of a listing and for the command line.

use std::fmt;

use super::{Stats, UnitCounts};

/// The alternate form has the details, on several lines.
impl fmt::Display for Stats {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if f.alternate() { details(self, f) } else { summary(self, f) }
    }
}

fn summary(stats: &Stats, f: &mut fmt::Formatter) -> fmt::Result {
    let Stats { instructions, code_size, vgprs, sgprs, waves, .. } = stats;
    write!(f, "{instructions} instructions, {code_size} bytes, {vgprs} VGPRs, {sgprs} SGPRs, {waves} waves per SIMD")
}

fn details(stats: &Stats, f: &mut fmt::Formatter) -> fmt::Result {
    let UnitCounts { valu, dual_issue, salu, smem, vmem, lds, export, control, wait } = stats.units;
    write!(f, "VALU {valu} ({dual_issue} dual), SALU {salu}, SMEM {smem}, VMEM {vmem}, LDS {lds}, ")?;
    writeln!(f, "export {export}, control {control}, wait {wait}")?;

    let Stats { allocated_vgprs, live_vgprs, live_sgprs, spilled_vgprs, spilled_sgprs, .. } = stats;
    write!(f, "VGPRs: {allocated_vgprs} allocated, {live_vgprs} live at most, {spilled_vgprs} spilled; ")?;
    writeln!(f, "SGPRs: {live_sgprs} live at most, {spilled_sgprs} spilled")?;

    let Stats { scratch_bytes, lds_bytes, waves_limited_by, .. } = stats;
    writeln!(f, "scratch {scratch_bytes} bytes a lane, LDS {lds_bytes} bytes; waves limited by {waves_limited_by}")?;

    let Stats { cost, estimated_cycles, .. } = stats;
    write!(f, "about {cost} cycles by a static estimate, and {estimated_cycles} with each instruction counted once")
}
