//! Runs a few lines of assembly as one wave.

use amd::generation::Generation;
use amd::isa::{Reg, WaveSize};
use amd_emulator::{Error, LoadedProgram, Memory, Wave, Workgroup, WorkgroupResources};

use crate::{llvm, model};

pub struct Bench {
    pub memory: Memory,
    program: LoadedProgram,
}

impl Bench {
    /// Instructions are separated by `;`, and `s_endpgm` is added.
    pub fn new(text: &str, generation: &Generation, wave_size: WaveSize) -> Option<Self> {
        let code = llvm::assemble_section(&format!("{}\ns_endpgm", text.replace(';', "\n")), generation, wave_size)?;
        let mut memory = Memory::default();
        Some(Self { program: LoadedProgram::load(&code, model(generation), wave_size, &mut memory), memory })
    }

    /// The wave starts with its lane numbers in v0, and zero in M0.
    pub fn run(&mut self, set_up: impl FnOnce(&mut Workgroup)) -> Result<Wave, Error> {
        let mut group =
            Workgroup::new(&self.program, WorkgroupResources { waves: 1, lds_bytes: 1024, scratch_bytes_per_lane: 16 });
        group.waves[0].set_vgpr(0, |lane| lane as u32);
        group.waves[0].set(Reg::M0, 0, 0);
        set_up(&mut group);
        group.run(&mut self.memory, 1000)?;
        Ok(group.waves.remove(0))
    }
}

/// Consecutive VGPRs of one lane.
pub fn words<const N: usize>(wave: &Wave, first: u16, lane: usize) -> [u32; N] {
    std::array::from_fn(|index| wave.get(Reg::vgpr(first + index as u16), lane))
}

pub fn floats<const N: usize>(wave: &Wave, first: u16, lane: usize) -> [f32; N] {
    words(wave, first, lane).map(f32::from_bits)
}
