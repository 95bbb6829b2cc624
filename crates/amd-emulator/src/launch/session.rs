//! The memory that a launch needs for itself, and the running of one workgroup after another.

use std::collections::BTreeMap;

use amd::abi::{Argument, rings};
use amd::chip::{SGPR_FILE, VGPR_FILE};
use amd::isa::Reg;
use run::engine::{LaneMask, PausedWave, Register, Stop};
use run::resources::{Buffer, Resources};

use super::{Launcher, descriptors};
use crate::{BufferDescriptor, Denormals, Fault, Workgroup};

/// No shader is likely to store this, so a word that still holds it was not written.
pub const UNWRITTEN: u32 = 0xdead_5a5a;

const RING_TABLE_WORDS: usize = 64;

/// Frees what it has allocated when it ends.
pub struct Session<'a> {
    launcher: &'a Launcher<'a>,
    pub resources: &'a mut Resources,
    allocations: usize,
    code: crate::Program,
    sets: BTreeMap<u32, u64>,
    push_constants: Buffer,
    ring_table: u64,
}

impl<'a> Session<'a> {
    pub fn new(launcher: &'a Launcher<'a>, resources: &'a mut Resources) -> Self {
        let Launcher { shader, program, .. } = launcher;
        let allocations = resources.memory.allocation_count();
        let code = crate::Program::load(&program.code, program.wave, &mut resources.memory);
        let sets = descriptors::sets(shader, &program.interface.bindings, resources);
        let sets = sets.into_iter().map(|(set, words)| (set, resources.memory.allocate_dwords(&words))).collect();
        let ring_table = resources.memory.allocate_dwords(&[0.5f32.to_bits(); RING_TABLE_WORDS]);
        Self {
            launcher,
            push_constants: descriptors::push_constants(shader, resources),
            resources,
            allocations,
            code,
            sets,
            ring_table,
        }
    }

    /// Allocates a ring, and puts its descriptor at `place` in the table of [`rings`].
    pub fn add_ring(
        &mut self,
        place: u32,
        words: &[u32],
        describe: impl FnOnce(u64, u32) -> BufferDescriptor,
    ) -> Result<u64, Stop> {
        debug_assert!(place < rings::SAMPLE_POSITIONS);
        let address = self.resources.memory.allocate_dwords(words);
        let descriptor = describe(address, 4 * words.len() as u32).pack().map(u32::to_le_bytes);
        self.resources
            .memory
            .bytes_mut(self.ring_table + u64::from(place), size_of_val(&descriptor))?
            .copy_from_slice(descriptor.as_flattened());
        Ok(address)
    }

    pub fn word(&self, address: u64) -> Option<u32> {
        let bytes = self.resources.memory.bytes(address, 4).ok()?;
        Some(u32::from_le_bytes(*bytes.first_chunk()?)).filter(|&word| word != UNWRITTEN)
    }

    /// Runs `lanes` invocations. `argument` gives each word of the stage's own arguments for an invocation, and
    /// `prepare` may change the waves before they start.
    pub fn run(
        &mut self,
        lanes: usize,
        argument: impl Fn(Argument, usize, usize) -> u32,
        prepare: impl FnOnce(&mut Workgroup) -> Result<(), Fault>,
    ) -> Result<Vec<crate::Wave>, Stop> {
        let interface = &self.launcher.program.interface;
        let size = self.launcher.program.wave.lanes();
        let lds_bytes = interface.lds_bytes as usize + 48 * interface.parameters.len();
        let needs = crate::Resources {
            waves: lanes.div_ceil(size),
            lds_bytes,
            scratch_bytes_per_lane: interface.scratch_bytes as usize,
        };
        let mut group = Workgroup::new(&self.code, needs);
        for (wave, first) in group.waves.iter_mut().zip((0..).step_by(size)) {
            wave.denormals = Denormals::FLUSH_F32;
            wave.set_exec(u64::MAX >> (64 - size.min(lanes - first)));
            for &(wanted, reg) in &interface.arguments {
                let common = match wanted {
                    Argument::Rings => Some(self.ring_table as u32),
                    Argument::DescriptorSet(set) => self.sets.get(&set).map(|&address| address as u32),
                    Argument::PushConstants => Some(self.push_constants.address as u32),
                    Argument::PushConstant(offset) => self.word(self.push_constants.address + u64::from(offset)),
                    _ => None,
                };
                for word in 0..wanted.dwords() {
                    let value = |lane: usize| {
                        common.unwrap_or_else(|| argument(wanted, (first + lane).min(lanes - 1), word.into()))
                    };
                    (0..if reg.is_vgpr() { size } else { 1 })
                        .for_each(|lane| wave.set(reg.offset(word.into()), lane, value(lane)));
                }
            }
        }
        prepare(&mut group).map_err(|fault| Stop::Fault(fault.to_string()))?;
        group.run(&mut self.resources.memory, self.resources.steps_left).map_err(|error| match error.fault {
            Fault::StepLimit => Stop::StepLimit(Some(Box::new(self.state(&group.waves[error.wave], error)))),
            Fault::OutOfBounds { space: "memory", address } => Stop::Unmapped(address),
            _ => Stop::Fault(error.to_string()),
        })?;
        self.resources.steps_left -= group.steps();
        Ok(group.waves)
    }

    fn state(&self, wave: &crate::Wave, at: crate::Error) -> PausedWave {
        let stats = &self.launcher.program.stats;
        let lanes = 0..self.launcher.program.wave.lanes();
        let mask = |name, reg: Reg| {
            let is_set = |lane: usize| wave.get(reg.offset(lane as u16 / 32), 0) >> (lane % 32) & 1 != 0;
            LaneMask::new(name, lanes.clone().map(is_set).collect())
        };
        let sgpr = |index| Register::new(SGPR_FILE, format!("s{index}"), vec![wave.get(Reg::sgpr(index), 0)]);
        let special = |name: &str, reg| Register::new("special", name.into(), vec![wave.get(reg, 0)]);
        let vgpr = |index| {
            let words = lanes.clone().map(|lane| wave.get(Reg::vgpr(index), lane));
            Register::new(VGPR_FILE, format!("v{index}"), words.collect())
        };
        let mut registers = Vec::from_iter((0..stats.sgprs as u16).map(sgpr));
        registers.extend([special("m0", Reg::M0), special("scc", Reg::SCC)]);
        registers.extend((0..stats.vgprs as u16).map(vgpr));
        PausedWave {
            wave: at.wave as u32,
            offset: at.offset as u32,
            instruction: at.instruction.unwrap_or_default(),
            masks: vec![mask("exec", Reg::EXEC), mask("vcc", Reg::VCC)],
            registers,
        }
    }
}

impl Drop for Session<'_> {
    fn drop(&mut self) {
        self.resources.memory.free_from(self.allocations);
    }
}
