//! The AMD RDNA3 back end: lowering in the IR, then selection, scheduling, register allocation, finishing and encoding.

pub mod abi;
mod analysis;
mod assemble;
pub mod chip;
mod dead_code;
mod estimate;
mod finish;
mod intrinsic;
pub mod isa;
mod listing;
mod lower;
mod mir;
mod print_mir;
mod regalloc;
mod schedule;
mod select;
mod stats;
mod subject;
mod timing;
mod trips;

use ir::{Shader, Stage};
use link::Destination;
use link::ports::Capture;
use machine::{Assembly, Chip, MetricRow};
use middle::pipeline::PassManager;
use source::{Diagnostic, SourceMap};

use abi::Interface;
use assemble::Binary;
use isa::{Reg, WaveSize};

pub use lower::{EXPANSIONS, LATE};
pub use stats::{Limiter, Stats, UnitCounts};

pub static GFX1100: Backend = Backend { budget: [Reg::SGPR_COUNT, Reg::VGPR_COUNT] };

/// For tests: it has little more than the widest instruction needs, so that most shaders spill.
pub static SHORT_OF_REGISTERS: Backend = Backend { budget: [40, 20] };

pub struct Backend {
    /// How many SGPRs and VGPRs may be used.
    budget: [u16; 2],
}

pub struct Program {
    /// The instructions, padding, and constant data.
    pub code: Vec<u32>,
    pub stats: Stats,
    pub interface: Interface,
    pub wave: WaveSize,
    code_end: usize,
    data_start: usize,
    lines: Vec<finish::Line>,
    /// What the lines' origins and subjects refer to.
    shader: Shader,
    subjects: subject::Subjects,
}

/// What lowering needs to know of the stage's surroundings.
#[derive(Clone, Copy)]
struct Target<'a> {
    wave: WaveSize,
    /// No tessellation or geometry shader follows.
    is_rasterized: bool,
    /// Empty, except for the last stage before the rasteriser.
    capture: &'a Capture,
    /// The fragment shader needs the primitive's number from this stage.
    passes_primitive_id: bool,
}

impl Backend {
    /// Every pass of the back end, in order.
    pub fn compile_program(
        &self,
        mut shader: Shader,
        destination: &Destination,
        wave: WaveSize,
        manager: &mut PassManager,
    ) -> Result<Program, Diagnostic> {
        if shader.info.subgroup_size.is_some_and(|size| usize::from(size) != wave.lanes()) {
            return Err(Diagnostic::error(None, "the shader was lowered for another subgroup size"));
        }
        let &Destination { is_rasterized, ref capture, passes_primitive_id } = destination;
        let target = Target { wave, is_rasterized, capture, passes_primitive_id };
        let mut lowered = lower::lower(&mut manager.over(&mut shader), target)?;

        let mut code = select::select(&shader, &mut lowered, wave)?;
        manager.ended_machine_pass("amd_select", &|| print_mir::code(&code, None));
        dead_code::remove_dead_code(&mut code);
        manager.ended_machine_pass("amd_remove_dead_code", &|| print_mir::code(&code, None));

        let live_out = regalloc::live_out(&code)?;
        if !manager.skips("amd_schedule") {
            schedule::hoist_loads(&mut code, &live_out, self.budget);
            manager.ended_machine_pass("amd_schedule", &|| print_mir::code(&code, None));
        }
        let allocation = regalloc::allocate(&mut code, live_out, self.budget)?;
        manager.ended_machine_pass("amd_allocate_registers", &|| print_mir::code(&code, Some(&allocation.registers)));

        let interface = Interface { scratch_bytes: code.scratch_bytes, ..lowered.interface };
        let mut lines = finish::finish(code, &allocation.registers, manager);
        let Binary { words, code_end, data_start } = assemble::assemble(&mut lines, &lowered.constant_data)?;
        let invocations = if shader.stage == Stage::Compute { shader.info.local_size().iter().product() } else { 0 };
        let stats = Stats::new(&lines, code_end, &allocation, &interface, wave, invocations);
        manager.ended_machine_pass("amd_assemble", &|| print_mir::lines(&lines, wave));

        let subjects = lowered.subjects;
        Ok(Program { code: words, stats, interface, wave, code_end, data_start, lines, shader, subjects })
    }
}

impl machine::Backend for Backend {
    fn chip(&self) -> &'static Chip {
        &chip::GFX1100
    }

    fn compile(
        &self,
        shader: Shader,
        destination: &Destination,
        lanes: u32,
        manager: &mut PassManager,
    ) -> Result<Box<dyn machine::Program>, Diagnostic> {
        let wave = if lanes == 64 { WaveSize::Wave64 } else { WaveSize::Wave32 };
        Ok(Box::new(self.compile_program(shader, destination, wave, manager)?))
    }
}

impl machine::Program for Program {
    fn code(&self) -> &[u32] {
        &self.code
    }

    fn assembly(&self, sources: &SourceMap) -> Assembly {
        listing::assembly(self, sources)
    }

    fn metrics(&self) -> Vec<(&'static MetricRow, u64)> {
        chip::measure(&self.stats)
    }

    fn summary(&self) -> String {
        self.stats.to_string()
    }

    fn details(&self) -> String {
        format!("{:#}", self.stats)
    }
}
