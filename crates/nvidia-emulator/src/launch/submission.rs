//! One draw or dispatch: its bindings, and the running of its warps.

use nvidia::chip::{GPR_FILE, UNIFORM_FILE};
use nvidia_isa::{File, Register, WARP_SIZE};
use run::engine::{self, LaneMask, PausedWave, Stop, grid};
use run::resources::Resources;

use super::Launcher;
use super::state::{self, Root};
use crate::attributes::{Attributes, ThreadOutput};
use crate::warp::{JUNK, Lanes};
use crate::{Bindings, Error, Fault, Warp, Workgroup};

/// It frees what it has put in memory when it ends.
pub(super) struct Submission<'a> {
    pub launcher: &'a Launcher<'a>,
    pub resources: &'a mut Resources,
    /// How many allocations the memory had before.
    allocations: usize,
    bindings: Bindings,
}

impl<'a> Submission<'a> {
    pub fn new(launcher: &'a Launcher<'a>, resources: &'a mut Resources, root: Root) -> Self {
        let allocations = resources.memory.allocation_count();
        let bindings = state::bindings(launcher.shader, &launcher.program.interface, root, resources);
        Self { launcher, resources, allocations, bindings }
    }

    pub fn dispatch(&mut self, groups: [u32; 3]) -> Result<(), Stop> {
        let interface = &self.launcher.program.interface;
        let threads: Vec<[u32; 3]> = grid(self.launcher.shader.info.local_size()).collect();
        for id in self.resources.workgroups(groups) {
            let warps = threads.chunks(WARP_SIZE).map(|ids| Warp::new(ids, allocated(interface.local_bytes))).collect();
            let mut group =
                Workgroup::new(&self.launcher.code, &self.bindings, warps, allocated(interface.shared_bytes));
            group.id = id;
            run(&mut group, self.resources)?;
        }
        Ok(())
    }

    /// Runs one warp of a graphics stage, and gives back its registers and its attributes. The hardware reads
    /// `results`.
    pub fn run_warp(&mut self, attributes: Attributes, results: &[Register]) -> Result<(Warp, Attributes), Stop> {
        let interface = &self.launcher.program.interface;
        let ids: Vec<[u32; 3]> = grid([attributes.threads.len() as u32, 1, 1]).collect();
        let mut warp = Warp::new(&ids, allocated(interface.local_bytes));
        warp.helpers =
            attributes.pixels.iter().zip(0..).map(|(pixel, lane)| u32::from(!pixel.is_covered) << lane).sum();
        let mut group = Workgroup::new(&self.launcher.code, &self.bindings, vec![warp], 0);
        group.attributes = attributes;
        group.results = results.to_vec();
        run(&mut group, self.resources)?;
        Ok((group.warps.remove(0), group.attributes))
    }

    /// Those of a warp with so many threads, before it has any inputs.
    pub fn attributes(&self, threads: usize) -> Attributes {
        let header = self.launcher.program.interface.header;
        Attributes { header, threads: vec![ThreadOutput::default(); threads], ..Attributes::default() }
    }
}

impl Drop for Submission<'_> {
    fn drop(&mut self) {
        self.resources.memory.free_from(self.allocations);
    }
}

/// Local and shared memory come in whole units of the widest access, so code may read a little past its own data.
pub(super) fn allocated(bytes: u32) -> usize {
    bytes.next_multiple_of(16) as usize
}

fn run(group: &mut Workgroup, resources: &mut Resources) -> Result<(), Stop> {
    let outcome = group.run_counting(&mut resources.memory, resources.steps_left, resources.tally.as_mut());
    outcome.map_err(|error| match error.fault {
        Fault::StepLimit => Stop::StepLimit(Some(Box::new(paused(&group.warps[error.warp], error)))),
        Fault::Unmapped(address) => Stop::Unmapped(address),
        _ => Stop::Fault(error.to_string()),
    })?;
    resources.steps_left -= group.steps();
    Ok(())
}

/// What a debugger shows of a warp that has reached the step limit: the registers that have been written.
fn paused(warp: &Warp, at: Error) -> PausedWave {
    const PREDICATES: [&str; 7] = ["P0", "P1", "P2", "P3", "P4", "P5", "P6"];
    const BARRIERS: [&str; 16] =
        ["B0", "B1", "B2", "B3", "B4", "B5", "B6", "B7", "B8", "B9", "B10", "B11", "B12", "B13", "B14", "B15"];
    let active = warp.convergence.running().map_or(0, |path| path.lanes);
    let predicates =
        PREDICATES.into_iter().zip(0..).map(|(name, number)| (name, warp.holds(Register::predicate(number).into())));
    let barriers = BARRIERS.into_iter().zip(warp.convergence.barriers);
    let masks = std::iter::once(("active", active))
        .chain(predicates.filter(|&(_, lanes)| lanes != JUNK))
        .chain(barriers.filter(|&(_, lanes)| lanes != 0));
    let mask = |(name, lanes): (&'static str, Lanes)| {
        LaneMask::new(name, (0..WARP_SIZE).map(|lane| lanes >> lane & 1 == 1).collect())
    };

    let mut registers = Vec::new();
    for (file, name, lanes) in [(File::General, GPR_FILE, WARP_SIZE), (File::Uniform, UNIFORM_FILE, 1)] {
        for register in (0..file.size()).map(|number| Register::new(file, number)) {
            let words: Vec<u32> = (0..lanes).map(|lane| warp.get(register, lane)).collect();
            if words.iter().any(|&word| word != JUNK) {
                registers.push(engine::Register::new(name, register.to_string(), words));
            }
        }
    }
    PausedWave {
        wave: at.warp as u32,
        offset: at.offset,
        instruction: at.instruction,
        masks: masks.map(mask).collect(),
        registers,
    }
}
