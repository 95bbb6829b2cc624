//! The AMD back end: portable IR in, machine code for RDNA2, RDNA3 or RDNA4 out.
//!
//! [`Backend::compile_program`] lists the phases. Each has a module:
//!
//! | Module | Takes | Gives |
//! | --- | --- | --- |
//! | `lower` | portable IR | scalar IR, with the [`abi`] spelt out in `intrinsic`s |
//! | `select` | scalar IR | machine IR (`mir`): real opcodes over temporaries |
//! | `dead_code`, `fold_dpp`, `schedule` | machine IR | the same, without needless instructions and with loads hoisted |
//! | `share_halves` | machine IR | the same, with two 16-bit values in one temporary |
//! | `regalloc` | machine IR | a register for each temporary, and spill code |
//! | `finish` | allocated machine IR | a flat list of instructions, with their waits and hints |
//! | `assemble` | that list | dwords |
//!
//! [`isa`] describes the instruction sets, for these phases and for the emulator, and [`generation`] has all else that
//! differs between chips. `timing` and `occupancy` model their speed.
//! `listing`, `stats` and `print_mir` describe the result, and [`chip`] describes the target itself.

pub mod abi;
mod assemble;
pub mod chip;
mod dead_code;
mod finish;
mod fold_dpp;
pub mod generation;
mod intrinsic;
pub mod isa;
mod listing;
mod lower;
mod mir;
mod occupancy;
mod print_mir;
mod reg_counts;
mod regalloc;
mod schedule;
mod select;
mod share_halves;
mod stats;
mod timing;

use ir::Shader;
use link::Destination;
use machine::peak::{Peak, Prospect};
use machine::{Assembly, Chip, MetricRow, subject};
use middle::pipeline::PassManager;
use source::{Diagnostic, SourceMap};

use abi::Interface;
use assemble::Binary;
use generation::Generation;
use isa::{Reg, WaveSize};
use lower::Lowered;
use mir::Code;
use occupancy::{Occupancy, Simd};
use reg_counts::RegCounts;
use regalloc::Allocation;

pub use lower::{EXPANSIONS, LATE};
pub use stats::{Limiter, Stats, UnitCounts};

pub static GFX1030: Backend = Backend::new(&generation::RDNA2);
pub static GFX1100: Backend = Backend::new(&generation::RDNA3);
pub static GFX1201: Backend = Backend::new(&generation::RDNA4);

/// Shared VGPRs come after the others, in a block of this many.
const SHARED_VGPRS: u16 = 8;

pub struct Backend {
    pub generation: &'static Generation,
    /// How many registers a program may use.
    budget: RegCounts,
}

/// One stage's machine code, with what it takes to launch it and to list it.
pub struct Program {
    /// The instructions, padding, and constant data.
    pub code: Vec<u32>,
    pub stats: Stats,
    pub interface: Interface,
    pub generation: &'static Generation,
    pub wave: WaveSize,
    /// Where the padding and the constant data begin, in dwords.
    code_end: usize,
    data_start: usize,
    lines: Vec<finish::Line>,
    /// What the lines' origins and subjects refer to.
    shader: Shader,
    subjects: subject::Subjects,
    peak: Option<Peak>,
}

impl Backend {
    const fn new(generation: &'static Generation) -> Self {
        Self { generation, budget: RegCounts { sgprs: Reg::SGPR_COUNT, vgprs: Reg::VGPR_COUNT } }
    }

    /// For tests: it has little more than the widest instruction needs, so that most shaders spill.
    pub const fn short_of_registers(&self) -> Self {
        Self { generation: self.generation, budget: RegCounts { sgprs: 40, vgprs: 20 } }
    }

    /// Every pass of the back end, in order.
    pub fn compile_program(
        &self,
        mut shader: Shader,
        destination: &Destination,
        wave: WaveSize,
        manager: &mut PassManager,
    ) -> Result<Program, Diagnostic> {
        if shader.stage.is_ray_tracing() {
            let message = format!(
                "machine code for a {} shader is not offered: it can be shown as IR, and written as SPIR-V or GLSL",
                shader.stage.description()
            );
            return Err(Diagnostic::error(None, message));
        }
        if shader.info.subgroup_size.is_some_and(|size| usize::from(size) != wave.lanes()) {
            return Err(Diagnostic::error(None, "the shader was lowered for another subgroup size"));
        }
        let generation = self.generation;
        let mut lowered = lower::lower(&mut manager.over(&mut shader), generation, wave, destination)?;

        let (mut code, mut allocation) = self.select_and_allocate(&shader, &mut lowered, wave, manager)?;
        if generation.memory.sets_up_scratch && code.scratch_bytes > 0 && !lowered.needs_scratch {
            // Only spilling has shown that the code must begin by setting up scratch memory.
            lowered.needs_scratch = true;
            (code, allocation) = self.select_and_allocate(&shader, &mut lowered, wave, manager)?;
        }

        let mut interface = Interface { scratch_bytes: code.scratch_bytes, ..lowered.interface };
        if code.has_shared_vgprs {
            interface.first_shared_vgpr = Some(allocation.vgpr_extent().next_multiple_of(SHARED_VGPRS));
        }
        let peak = if shader.has_debug_info() {
            Peak::of(&code.graph(), |file| file != mir::File::Sgpr, |inst| inst.origin)
        } else {
            None
        };
        let mut lines = finish::finish(code, &allocation.registers, interface.first_shared_vgpr, manager);
        let Binary { words, code_end, data_start } =
            assemble::assemble(&mut lines, &lowered.constant_data, generation.isa)?;
        let simd = Simd { vgpr_file: generation.vgpr_file, wave };
        let stats =
            Stats::measure(&lines, code_end, allocation.spilled, &interface, simd, workgroup_size(&shader, &interface));
        manager.ended_machine_pass("amd_assemble", &|| print_mir::lines(&lines, generation.isa, wave));

        let subjects = lowered.subjects;
        Ok(Program {
            code: words,
            stats,
            interface,
            generation,
            wave,
            code_end,
            data_start,
            lines,
            shader,
            subjects,
            peak,
        })
    }

    fn select_and_allocate(
        &self,
        shader: &Shader,
        lowered: &mut Lowered,
        wave: WaveSize,
        manager: &mut PassManager,
    ) -> Result<(Code, Allocation), Diagnostic> {
        let mut code = select::select(shader, lowered, self.generation, wave)?;
        manager.ended_machine_pass("amd_select", &|| print_mir::code(&code, None));
        dead_code::remove_dead_code(&mut code);
        manager.ended_machine_pass("amd_remove_dead_code", &|| print_mir::code(&code, None));
        if !manager.skips("amd_fold_dpp") && fold_dpp::fold_dpp(&mut code) {
            dead_code::remove_dead_code(&mut code);
            manager.ended_machine_pass("amd_fold_dpp", &|| print_mir::code(&code, None));
        }

        if lowered.has_halves && !manager.skips("amd_share_halves") && share_halves::share_halves(&mut code) {
            manager.ended_machine_pass("amd_share_halves", &|| print_mir::code(&code, None));
        }
        let simd = Simd { vgpr_file: self.generation.vgpr_file, wave };
        let mut most_vgprs = simd.vgprs_for_workgroup(workgroup_size(shader, &lowered.interface)).min(Reg::VGPR_COUNT);
        if code.has_shared_vgprs {
            most_vgprs -= SHARED_VGPRS;
        }
        let budget = RegCounts { vgprs: self.budget.vgprs.min(most_vgprs), ..self.budget };
        let live_out = machine::regalloc::live_out(&code.graph())?;
        if !manager.skips("amd_schedule") {
            schedule::hoist_loads(&mut code, &live_out, budget);
            manager.ended_machine_pass("amd_schedule", &|| print_mir::code(&code, None));
        }
        let allocation = regalloc::allocate(&mut code, live_out, budget)?;
        manager.ended_machine_pass("amd_allocate_registers", &|| print_mir::code(&code, Some(&allocation.registers)));
        Ok((code, allocation))
    }
}

/// In invocations. It is zero for a stage that has neither workgroups nor streamout.
fn workgroup_size(shader: &Shader, interface: &Interface) -> u32 {
    if shader.stage.has_workgroups() { shader.info.local_size().iter().product() } else { interface.group_vertices }
}

impl machine::Backend for Backend {
    fn chip(&self) -> &'static Chip {
        self.generation.chip
    }

    fn compile(
        &self,
        shader: Shader,
        destination: &Destination,
        lanes: Option<u32>,
        manager: &mut PassManager,
    ) -> Result<Box<dyn machine::Program>, Diagnostic> {
        let wave = if lanes == Some(64) { WaveSize::Wave64 } else { WaveSize::Wave32 };
        Ok(Box::new(self.compile_program(shader, destination, wave, manager)?))
    }
}

impl machine::Program for Program {
    fn code(&self) -> &[u32] {
        &self.code
    }

    fn lanes(&self) -> u32 {
        self.wave.lanes() as u32
    }

    fn assembly(&self, sources: &SourceMap) -> Assembly {
        listing::assembly(self, sources)
    }

    fn metrics(&self) -> Vec<(&'static MetricRow, u64)> {
        chip::measure(&self.stats)
    }

    fn shader(&self) -> &Shader {
        &self.shader
    }

    fn peak(&self) -> Option<&Peak> {
        self.peak.as_ref()
    }

    fn prospect(&self) -> Prospect {
        let Stats { vgprs, lds_bytes, waves, .. } = self.stats;
        let simd = Simd { vgpr_file: self.generation.vgpr_file, wave: self.wave };
        let occupancy_with =
            |vgprs| Occupancy::of(vgprs, lds_bytes, workgroup_size(&self.shader, &self.interface), simd);
        for registers in 1..vgprs {
            let more = occupancy_with(vgprs - registers).waves;
            if more > waves {
                return Prospect::Gain { registers, gain: format!("{more} waves per SIMD instead of {waves}") };
            }
        }
        Prospect::NoGain(format!("the {waves} waves per SIMD are limited by {}", occupancy_with(1).limiter))
    }

    fn summary(&self) -> String {
        self.stats.to_string()
    }

    fn details(&self) -> String {
        format!("{:#}", self.stats)
    }
}
