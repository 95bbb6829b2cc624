//! How many warps fit on a streaming multiprocessor (SM), which is what hides latency.

use std::fmt;

use ir::{Shader, Stage};
use nvidia_isa::{File, Generation, WARP_SIZE};

/// An SM has four partitions, each with its own scheduler and its own registers.
const PARTITIONS: u32 = 4;
/// A partition has this many for each lane, and hands them out in steps.
const REGISTERS_PER_LANE: u32 = 512;
const REGISTER_STEP: u32 = 8;
/// A thread is given these beyond the ones that its code names.
pub const RESERVED_REGISTERS: u32 = 2;
/// A workgroup takes this beyond the shared memory that it asks for.
const RESERVED_SHARED_BYTES: u32 = 1 << 10;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Limiter {
    /// The SM holds no more warps of any kind.
    #[default]
    Nothing,
    Registers,
    SharedMemory,
    /// The SM holds only so many workgroups, and only whole ones.
    WorkgroupSize,
}

impl fmt::Display for Limiter {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Self::Nothing => "the SM holds no more warps",
            Self::Registers => "registers limit the warps",
            Self::SharedMemory => "shared memory limits the warps",
            Self::WorkgroupSize => "the size of a workgroup limits the warps",
        })
    }
}

/// What one SM holds, and what a shader asks of it besides registers.
#[derive(Clone, Copy)]
pub struct Occupancy {
    warps: u32,
    workgroups: u32,
    shared_bytes: u32,
    /// `None` outside compute shaders.
    warps_per_workgroup: Option<u32>,
}

impl Occupancy {
    pub fn new(generation: Generation, shader: &Shader) -> Self {
        let threads: u32 = shader.info.local_size().iter().product();
        let warps_per_workgroup = (shader.stage == Stage::Compute).then(|| threads.div_ceil(WARP_SIZE as u32).max(1));
        match generation {
            Generation::Sm86 => Self { warps: 48, workgroups: 16, shared_bytes: 100 << 10, warps_per_workgroup },
            Generation::Sm89 => Self { warps: 48, workgroups: 24, shared_bytes: 100 << 10, warps_per_workgroup },
            Generation::Sm90 => Self { warps: 64, workgroups: 32, shared_bytes: 228 << 10, warps_per_workgroup },
        }
    }

    /// The warps that there are registers for, if the code names so many.
    pub fn warps_with(self, registers: u32) -> u32 {
        let given = (registers + RESERVED_REGISTERS).next_multiple_of(REGISTER_STEP);
        self.warps.min(PARTITIONS * (REGISTERS_PER_LANE / given))
    }

    /// The most registers that code can name if so many warps are to fit.
    pub fn registers_for(self, warps: u32) -> u32 {
        let given = REGISTERS_PER_LANE / warps.div_ceil(PARTITIONS).max(1) / REGISTER_STEP * REGISTER_STEP;
        given.min(File::General.size()).saturating_sub(RESERVED_REGISTERS)
    }

    /// A whole workgroup must fit.
    pub fn max_registers(self) -> u32 {
        self.registers_for(self.warps_per_workgroup.unwrap_or(1))
    }

    pub fn resident_warps(self, registers: u32, shared_bytes: u32) -> (u32, Limiter) {
        let by_registers = self.warps_with(registers);
        let mut least = (by_registers, if by_registers < self.warps { Limiter::Registers } else { Limiter::Nothing });
        let Some(size) = self.warps_per_workgroup else { return least };
        let limits = [
            (self.shared_bytes / (shared_bytes + RESERVED_SHARED_BYTES), Limiter::SharedMemory),
            (self.workgroups.min(by_registers / size), Limiter::WorkgroupSize),
        ];
        for (workgroups, limiter) in limits {
            if workgroups * size < least.0 {
                least = (workgroups * size, limiter);
            }
        }
        least
    }
}
