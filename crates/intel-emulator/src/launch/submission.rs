//! One draw or dispatch: its state, the payload that every stage has, and the running of its threads.

use intel::abi::{Field, PushSource, driver_values};
use intel::chip::GRF_FILE;
use intel_isa::{Flag, REGISTER_BYTES, REGISTER_COUNT, Register};
use run::engine::{self, LaneMask, PausedWave, Stop};
use run::multisample::Pattern;
use run::resources::Resources;

use super::{Launcher, state};
use crate::send::Urb;
use crate::thread::{JUNK, low_bits};
use crate::{Bindings, Error, Fault, SAMPLER_STATES, SCRATCH_STATE, Surface, Thread, Workgroup};

pub(super) const DWORDS_PER_REGISTER: usize = REGISTER_BYTES / 4;
pub(super) const JUNK_DWORD: u32 = u32::from_le_bytes([JUNK; 4]);

/// The hardware keeps other things below the two pointers of the header, which code must mask away.
const SAMPLER_POINTER_NOISE: u32 = 0x0b;
const SCRATCH_POINTER_NOISE: u32 = 0x25b;

/// It frees what it has put in memory when it ends.
pub(super) struct Submission<'a> {
    pub launcher: &'a Launcher<'a>,
    pub resources: &'a mut Resources,
    /// How many allocations the memory had before.
    allocations: usize,
    bindings: Bindings,
    pub patch_vertices: u32,
    pub pattern: Pattern,
}

impl<'a> Submission<'a> {
    pub fn new(launcher: &'a Launcher<'a>, resources: &'a mut Resources) -> Self {
        let allocations = resources.memory.allocation_count();
        let bindings = state::bindings(launcher.shader, &launcher.program.interface, resources);
        Self { launcher, resources, allocations, bindings, patch_vertices: 0, pattern: Pattern::default() }
    }

    pub fn lanes(&self) -> usize {
        self.launcher.program.lanes as usize
    }

    /// A thread with its first `lanes` lanes enabled. `stage_field` gives the dwords of the fields that are particular to
    /// the stage, and of the header. What it leaves out stays junk.
    pub fn thread(&self, lanes: usize, stage_field: impl Fn(Field) -> Vec<u32>) -> Thread {
        let interface = &self.launcher.program.interface;
        let mut thread = Thread::new(low_bits(lanes as u8), interface.scratch_bytes as usize);
        for &(field, register) in &interface.payload {
            let mut dwords = match field {
                Field::Pushed { source, offset } => self.pushed(source, offset),
                _ => stage_field(field),
            };
            if field == Field::Header {
                dwords.resize(DWORDS_PER_REGISTER, JUNK_DWORD);
                dwords[3] = SAMPLER_STATES | SAMPLER_POINTER_NOISE;
                dwords[5] = SCRATCH_STATE | SCRATCH_POINTER_NOISE;
            }
            thread.set_dwords(Register::General(register), dwords);
        }
        thread
    }

    fn pushed(&self, source: PushSource, offset: u32) -> Vec<u32> {
        let mut bytes = [0; REGISTER_BYTES];
        match source {
            PushSource::DriverValues => {
                bytes[driver_values::PATCH_VERTICES as usize] = self.patch_vertices as u8;
                let positions = self.pattern.table().map(|[x, y]| x << 4 | y);
                bytes[driver_values::SAMPLE_POSITIONS as usize..].copy_from_slice(&positions);
            }
            PushSource::Surface(index) => {
                if let Some(Surface::Buffer(buffer)) = self.bindings.surfaces.get(usize::from(index)) {
                    let whole = self.resources.memory.bytes(buffer.address, buffer.bytes as usize).unwrap_or_default();
                    for (to, from) in bytes.iter_mut().zip(whole.iter().skip(offset as usize)) {
                        *to = *from;
                    }
                }
            }
        }
        bytes.as_chunks().0.iter().map(|&dword| u32::from_le_bytes(dword)).collect()
    }

    /// Runs threads that belong together to their end, and gives them back.
    pub fn run(&mut self, threads: Vec<Thread>, urb: &mut Urb) -> Result<Vec<Thread>, Stop> {
        let shared_bytes = self.launcher.program.interface.shared_bytes as usize;
        let mut group = Workgroup::new(&self.launcher.code, &self.bindings, threads, shared_bytes);
        group.urb = std::mem::take(urb);
        let Resources { memory, steps_left, tally, .. } = &mut *self.resources;
        if let Err(error) = group.run_counting(memory, *steps_left, tally.as_mut()) {
            return Err(match error.fault {
                Fault::StepLimit => Stop::StepLimit(Some(Box::new(self.paused(&group.threads[error.thread], &error)))),
                Fault::Unmapped(address) => Stop::Unmapped(address),
                _ => Stop::Fault(error.to_string()),
            });
        }
        self.resources.steps_left -= group.steps();
        *urb = group.urb;
        Ok(group.threads)
    }

    /// What a debugger shows of a thread that has reached the step limit: the registers that have been written.
    fn paused(&self, thread: &Thread, at: &Error) -> PausedWave {
        let mask = |name, bits: u32| LaneMask::new(name, (0..self.lanes()).map(|lane| bits >> lane & 1 != 0).collect());
        let mut masks = vec![mask("enabled", thread.enabled)];
        for (name, flag) in [("f0.0", Flag::F0_0), ("f0.1", Flag::F0_1), ("f1.0", Flag::F1_0), ("f1.1", Flag::F1_1)] {
            // With 32 lanes, the second half of a flag register belongs to the first.
            let is_whole = self.lanes() <= 16 || matches!(flag, Flag::F0_0 | Flag::F1_0);
            if is_whole && thread.flag(flag) as u16 != JUNK_DWORD as u16 {
                masks.push(mask(name, thread.flag(flag)));
            }
        }

        let general = (0..REGISTER_COUNT).map(|number| (GRF_FILE, Register::General(number as u8)));
        let special = [Register::Address, Register::Accumulator(0)].map(|register| ("special", register));
        let mut registers = Vec::new();
        for (file, register) in general.chain(special) {
            let words: Vec<u32> = (0..DWORDS_PER_REGISTER).map(|index| thread.dword(register, index)).collect();
            if words.iter().any(|&word| word != JUNK_DWORD) {
                registers.push(engine::Register::new(file, register.to_string(), words));
            }
        }
        PausedWave {
            wave: at.thread as u32,
            offset: at.offset as u32,
            instruction: at.instruction.as_ref().map(ToString::to_string).unwrap_or_default(),
            masks,
            registers,
        }
    }
}

impl Drop for Submission<'_> {
    fn drop(&mut self) {
        self.resources.memory.free_from(self.allocations);
    }
}

/// The dword of the header that has a thread's number in its workgroup or patch, and how many threads there are.
pub(super) fn thread_numbers(index: usize, count: usize) -> u32 {
    (count << 24 | index) as u32
}
