//! How many waves fit on one SIMD at once. With more of them, the SIMD has other work while a wave waits for memory.

use crate::generation::VgprFile;
use crate::isa::WaveSize;
use crate::stats::Limiter;

const MAX_WAVES: u32 = 16;
/// The SIMDs of a workgroup processor, over which the waves of a workgroup are spread.
const SIMDS: u32 = 4;
/// The LDS that those SIMDs share, and how much a workgroup is given at a time.
const LDS_BYTES: u32 = 128 << 10;
const LDS_GRANULE: u32 = 512;

pub struct Occupancy {
    /// The VGPRs in use, rounded up to what a wave is given.
    pub allocated_vgprs: u32,
    pub waves: u32,
    pub limiter: Limiter,
}

impl Occupancy {
    /// `workgroup_size` counts invocations, and is zero where the size of a group does not matter.
    pub fn of(vgprs: u32, lds_bytes: u32, workgroup_size: u32, simd: Simd) -> Self {
        let waves_by_vgprs = simd.waves_by_vgprs(vgprs);

        // A workgroup is resident as a whole or not at all.
        let waves_per_group = workgroup_size.div_ceil(simd.wave.lanes() as u32).max(1);
        let groups_by_vgprs = SIMDS * waves_by_vgprs.min(MAX_WAVES) / waves_per_group;
        let groups_by_lds = LDS_BYTES.checked_div(lds_bytes.next_multiple_of(LDS_GRANULE)).unwrap_or(u32::MAX);
        let groups = groups_by_vgprs.min(groups_by_lds);
        let waves = (groups * waves_per_group).div_ceil(SIMDS);

        let limiter = if waves == MAX_WAVES {
            Limiter::Hardware
        } else if groups == groups_by_lds {
            Limiter::Lds
        } else if waves_by_vgprs < MAX_WAVES {
            Limiter::Vgprs
        } else {
            Limiter::WorkgroupSize
        };
        Self { allocated_vgprs: simd.allocated_vgprs(vgprs), waves, limiter }
    }
}

/// A SIMD that runs waves of one size.
#[derive(Clone, Copy)]
pub struct Simd {
    pub vgpr_file: VgprFile,
    pub wave: WaveSize,
}

impl Simd {
    /// The most VGPRs that leave it as many waves as `vgprs` do.
    pub fn vgprs_at_same_occupancy(self, vgprs: u16) -> u16 {
        self.vgprs_for(self.waves_by_vgprs(vgprs.into()).clamp(1, MAX_WAVES))
    }

    /// The most VGPRs with which a workgroup of so many invocations can start, since all its waves must be resident.
    pub fn vgprs_for_workgroup(self, workgroup_size: u32) -> u16 {
        let waves_per_group = workgroup_size.div_ceil(self.wave.lanes() as u32).max(1);
        self.vgprs_for(waves_per_group.div_ceil(SIMDS))
    }

    fn vgprs_for(self, waves: u32) -> u16 {
        let VgprFile { size, granule } = self.vgpr_file;
        let granules = size / waves / granule;
        (granules * granule / self.vgpr_width()) as u16
    }

    /// How many registers of the file make one VGPR of a wave.
    fn vgpr_width(self) -> u32 {
        self.wave.lanes() as u32 / 32
    }

    fn allocated_vgprs(self, vgprs: u32) -> u32 {
        vgprs.max(1).next_multiple_of(self.vgpr_file.granule / self.vgpr_width())
    }

    fn waves_by_vgprs(self, vgprs: u32) -> u32 {
        self.vgpr_file.size / (self.allocated_vgprs(vgprs) * self.vgpr_width())
    }
}
