//! The memory that a launch needs for itself, and the running of one workgroup after another.

use std::collections::BTreeMap;
use std::ops::Range;

use amd::abi::{ADDRESS_HIGH, Argument, rings};
use amd::chip::{SGPR_FILE, VGPR_FILE};
use amd::isa::Reg;
use ir::Stage;
use run::engine::{LaneMask, PausedWave, Register, Stop};
use run::multisample::Pattern;
use run::resources::Resources;

use super::{Conventions, Launcher, descriptors};
use crate::{BufferDescriptor, Denormals, Error, Fault, LoadedProgram, Wave, Workgroup, WorkgroupResources};

/// No shader is likely to store this, so a word that still holds it was not written.
pub const UNWRITTEN: u32 = 0xdead_5a5a;

/// The table of rings ends with the positions of sixteen samples.
const SAMPLE_POSITION_WORDS: usize = 32;
/// A driver allocates this much, so its code may load more than the block has.
const PUSH_CONSTANT_BYTES: usize = 256;
/// What the three coefficients of an attribute's four channels take, for one primitive.
const LDS_BYTES_PER_PARAMETER: usize = 48;

/// One word of an argument, as one invocation of a workgroup gets it.
#[derive(Clone, Copy)]
pub struct ArgumentWord {
    pub argument: Argument,
    pub invocation: usize,
    /// Only barycentrics have a second.
    pub word: usize,
}

/// One draw or dispatch: the code, descriptor sets and rings that it has put in memory. It frees them when it ends.
pub struct Submission<'a> {
    launcher: &'a Launcher<'a>,
    pub resources: &'a mut Resources,
    /// How many allocations the memory had before.
    allocations: usize,
    code: LoadedProgram,
    /// The address of each descriptor set.
    sets: BTreeMap<u32, u64>,
    push_constants: u64,
    ring_table: u64,
    handles: u64,
}

impl<'a> Submission<'a> {
    pub fn new(launcher: &'a Launcher<'a>, resources: &'a mut Resources) -> Self {
        let Launcher { shader, program, .. } = launcher;
        let model = launcher.model();
        let allocations = resources.memory.allocation_count();
        let Conventions { address_high, sample_positions, .. } = program.conventions;
        let push_constants = descriptors::push_constants(shader, resources).unwrap_or_default();
        let push_constants = if address_high == ADDRESS_HIGH {
            push_constants.address
        } else {
            // All that 32-bit pointers reach is allocated from here on.
            let memory = &mut resources.memory;
            let mut bytes =
                memory.bytes(push_constants.address, push_constants.bytes as usize).unwrap_or_default().to_vec();
            bytes.resize(bytes.len().max(PUSH_CONSTANT_BYTES), 0);
            memory.skip_to(u64::from(address_high) << 32);
            memory.allocate(bytes)
        };
        let code = LoadedProgram::load(program.words, model, program.wave, &mut resources.memory);
        let mut sets = BTreeMap::new();
        for (set, words) in descriptors::sets(shader, program, resources, model) {
            sets.insert(set, resources.memory.allocate_dwords(&words));
        }
        // The descriptors are filled in later. A sample that does not exist is at the centre of its pixel.
        let table_words = sample_positions as usize / 4 + SAMPLE_POSITION_WORDS;
        let ring_table = resources.memory.allocate_dwords(&vec![0.5f32.to_bits(); table_words]);
        let handles = descriptors::handles(resources, model);
        let handles = resources.memory.allocate_dwords(&handles);
        descriptors::convert_texel_buffers(shader, resources, descriptors::pack_element);
        Self { launcher, resources, allocations, code, sets, push_constants, ring_table, handles }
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
        let entry = self.resources.memory.bytes_mut(self.ring_table + u64::from(place), size_of_val(&descriptor))?;
        entry.copy_from_slice(descriptor.as_flattened());
        Ok(address)
    }

    pub fn set_sample_positions(&mut self, pattern: Pattern) -> Result<(), Stop> {
        let bytes: Vec<u8> = pattern.positions().flatten().flat_map(f32::to_le_bytes).collect();
        let address = self.ring_table + u64::from(self.launcher.program.conventions.sample_positions);
        self.resources.memory.bytes_mut(address, bytes.len())?.copy_from_slice(&bytes);
        Ok(())
    }

    /// `None` if the word is unmapped, or was never written.
    pub fn word(&self, address: u64) -> Option<u32> {
        let bytes = self.resources.memory.bytes(address, 4).ok()?;
        Some(u32::from_le_bytes(*bytes.first_chunk()?)).filter(|&word| word != UNWRITTEN)
    }

    /// Runs one workgroup, and gives its waves. `stage_argument` gives the arguments that are particular to the stage,
    /// and `prepare` may change the waves before they start.
    pub fn run(
        &mut self,
        invocations: usize,
        stage_argument: impl Fn(ArgumentWord) -> u32,
        prepare: impl FnOnce(&mut Workgroup) -> Result<(), Fault>,
    ) -> Result<Vec<Wave>, Stop> {
        let interface = &self.launcher.program.interface;
        let lanes = self.launcher.program.wave.lanes();
        let needs = WorkgroupResources {
            waves: invocations.div_ceil(lanes),
            lds_bytes: interface.lds_bytes as usize + LDS_BYTES_PER_PARAMETER * interface.parameters.len(),
            scratch_bytes_per_lane: interface.scratch_bytes as usize,
        };
        let mut group = Workgroup::new(&self.code, needs);
        for (wave, first) in group.waves.iter_mut().zip((0..).step_by(lanes)) {
            self.start_wave(wave, first..invocations.min(first + lanes), &stage_argument);
        }
        prepare(&mut group).map_err(|fault| Stop::Fault(fault.to_string()))?;

        let Resources { memory, steps_left, tally, .. } = &mut *self.resources;
        if let Some(tally) = tally {
            tally.begin(group.waves.iter().zip((0..).step_by(lanes)).map(|(wave, first)| match wave.exec() {
                // A primitive shader has yet to enable its lanes.
                0 => u64::MAX >> (64 - lanes.min(invocations - first)),
                launched => launched,
            }));
        }
        if let Err(error) = group.run_counting(memory, *steps_left, tally.as_mut()) {
            return Err(match error.fault {
                Fault::StepLimit => Stop::StepLimit(Some(Box::new(self.paused(&group.waves[error.wave], error)))),
                Fault::OutOfBounds { space: "memory", address } => Stop::Unmapped(address),
                _ => Stop::Fault(error.to_string()),
            });
        }
        self.resources.steps_left -= group.steps();
        Ok(group.waves)
    }

    /// Fills a wave's arguments. Lanes beyond its invocations are inactive, and get the arguments of the last.
    fn start_wave(&self, wave: &mut Wave, invocations: Range<usize>, stage_argument: impl Fn(ArgumentWord) -> u32) {
        let program = self.launcher.program;
        wave.denormals = Denormals::FLUSH_F32;
        wave.first_shared_vgpr = program.interface.first_shared_vgpr.unwrap_or(Reg::VGPR_COUNT);
        // The hardware leaves it to a primitive shader to enable its lanes.
        let is_primitive_shader = matches!(self.launcher.shader.stage, Stage::Vertex | Stage::TessEval | Stage::Mesh);
        wave.set_exec(if is_primitive_shader { 0 } else { u64::MAX >> (64 - invocations.len()) });
        for &(index, value) in program.conventions.constant_sgprs {
            wave.set_sgprs(index, &[value]);
        }
        for &(argument, reg) in &program.interface.arguments {
            let common = self.common_argument(argument);
            let lanes = if reg.is_vgpr() { program.wave.lanes() } else { 1 };
            for lane in 0..lanes {
                let invocation = (invocations.start + lane).min(invocations.end - 1);
                for word in 0..argument.dwords() {
                    let wanted = ArgumentWord { argument, invocation, word: word.into() };
                    wave.set(reg.offset(word.into()), lane, common.unwrap_or_else(|| stage_argument(wanted)));
                }
            }
        }
    }

    /// The arguments that every stage gets in the same way.
    fn common_argument(&self, argument: Argument) -> Option<u32> {
        match argument {
            Argument::Rings => Some(self.ring_table as u32),
            Argument::Handles => Some(self.handles as u32),
            Argument::DescriptorSet(set) => self.sets.get(&set).map(|&address| address as u32),
            Argument::PushConstants => Some(self.push_constants as u32),
            Argument::PushConstant(offset) => self.word(self.push_constants + u64::from(offset)),
            _ => None,
        }
    }

    /// What a debugger shows of a wave that has reached the step limit.
    fn paused(&self, wave: &Wave, at: Error) -> PausedWave {
        let program = &self.launcher.program;
        let lanes = 0..program.wave.lanes();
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
        let mut registers: Vec<_> = (0..program.sgprs).map(sgpr).collect();
        registers.extend([special("m0", Reg::M0), special("scc", Reg::SCC)]);
        registers.extend((0..program.vgprs).map(vgpr));
        PausedWave {
            wave: at.wave as u32,
            offset: at.offset as u32,
            instruction: at.instruction.unwrap_or_default(),
            masks: vec![mask("exec", Reg::EXEC), mask("vcc", Reg::VCC)],
            registers,
        }
    }
}

impl Drop for Submission<'_> {
    fn drop(&mut self) {
        descriptors::convert_texel_buffers(self.launcher.shader, self.resources, descriptors::unpack_element);
        self.resources.memory.free_from(self.allocations);
    }
}
