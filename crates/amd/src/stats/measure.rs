//! Counts the instructions and registers of finished code.

use super::estimate::estimate;
use super::{Stats, UnitCounts};
use crate::abi::Interface;
use crate::finish::{Line, RegSet};
use crate::isa::{Flags, Format, Instruction};
use crate::occupancy::{Occupancy, Simd};
use crate::reg_counts::RegCounts;

impl Stats {
    /// `workgroup_size` is zero where the size of a group does not matter.
    pub(crate) fn measure(
        lines: &[Line],
        code_dwords: usize,
        spilled: RegCounts<u32>,
        interface: &Interface,
        simd: Simd,
        workgroup_size: u32,
    ) -> Self {
        let wave = simd.wave;
        // The hardware fills an argument's registers even if nothing reads them.
        let mut used: RegSet =
            interface.arguments.iter().map(|(argument, reg)| reg.range(argument.dwords().into())).collect();
        let mut most_live = RegCounts::default();
        let mut units = UnitCounts::default();
        let mut instructions = 0;
        for line in lines {
            used |= line.reads | line.writes;
            most_live = most_live.max(line.live);
            units.count(line);
            instructions += 1 + line.prefix_count();
        }

        let RegCounts { mut sgprs, vgprs } = used.extents();
        if used.intersects(RegSet::VCC) {
            sgprs += u32::from(wave.mask_dwords());
        }
        let occupancy = Occupancy::of(vgprs, interface.lds_bytes, workgroup_size, simd);
        let estimate = estimate(lines, wave);
        Self {
            instructions,
            units,
            code_size: 4 * code_dwords as u32,
            vgprs,
            sgprs,
            allocated_vgprs: occupancy.allocated_vgprs,
            live_vgprs: most_live.vgprs.into(),
            live_sgprs: most_live.sgprs.into(),
            spilled_vgprs: spilled.vgprs,
            spilled_sgprs: spilled.sgprs,
            scratch_bytes: interface.scratch_bytes,
            lds_bytes: interface.lds_bytes,
            waves: occupancy.waves,
            waves_limited_by: occupancy.limiter,
            estimated_cycles: estimate.cycles,
            cost: estimate.cost,
            registers: vgprs,
            spills: spilled.vgprs + spilled.sgprs,
        }
    }
}

impl UnitCounts {
    fn count(&mut self, line: &Line) {
        let Instruction { opcode, modifiers, .. } = &line.instruction;
        self.wait += line.prefix_count();
        if modifiers.dual.is_some() {
            self.dual_issue += 1;
        }
        match opcode.format() {
            _ if opcode.has(Flags::WAIT) => self.wait += 1,
            _ if opcode.is_control() => self.control += 1,
            Format::Smem => self.smem += 1,
            Format::Ds | Format::Ldsdir => self.lds += 1,
            Format::Exp => self.export += 1,
            format if format.is_vmem() => self.vmem += 1,
            format if format.is_valu() => self.valu += 1,
            _ => self.salu += 1,
        }
    }
}
