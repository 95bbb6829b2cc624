//! The AMD RDNA3 back end: lowering in the IR, then selection, scheduling, register allocation, finishing and encoding.

pub mod abi;
mod analysis;
mod assemble;
mod dead_code;
mod estimate;
mod finish;
mod intrinsic;
pub mod isa;
mod listing;
mod lower;
mod mir;
mod regalloc;
mod schedule;
mod select;
mod stats;
mod subject;
mod timing;
mod trips;

pub use listing::AsmInstruction;
pub use lower::{EXPANSIONS, LATE};
pub use stats::{Limiter, Stats, UnitCounts};

use crate::diagnostic::Diagnostic;
use crate::ir::{Shader, Stage};
use crate::link::Destination;
use crate::link::ports::Capture;
use crate::pipeline::{Observer, Passes};
use abi::Interface;
use assemble::Binary;
use isa::{Reg, WaveSize};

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

/// What a stage is compiled for.
#[derive(Clone, Copy)]
pub struct Target<'a> {
    pub wave: WaveSize,
    /// No tessellation or geometry shader follows.
    pub is_rasterized: bool,
    /// Empty, except for the last stage before the rasteriser.
    pub capture: &'a Capture,
    /// The fragment shader needs the primitive's number from this stage.
    pub passes_primitive_id: bool,
    /// How many SGPRs and VGPRs may be used. Tests lower it to force spills.
    pub budget: [u16; 2],
}

impl<'a> Target<'a> {
    pub fn new(destination: &'a Destination, wave: WaveSize) -> Self {
        let &Destination { is_rasterized, ref capture, passes_primitive_id } = destination;
        Self { wave, is_rasterized, capture, passes_primitive_id, budget: [Reg::SGPR_COUNT, Reg::VGPR_COUNT] }
    }
}

/// Takes portable IR, with any options.
pub fn compile(mut shader: Shader, target: Target, observer: Observer) -> Result<Program, Diagnostic> {
    let wave = target.wave;
    if shader.info.subgroup_size.is_some_and(|size| usize::from(size) != wave.lanes()) {
        return Err(Diagnostic::error(None, "the shader was lowered for another subgroup size"));
    }
    let mut lowered = lower::lower(&mut Passes::new(&mut shader, observer), target)?;
    let mut code = select::select(&shader, &mut lowered, wave)?;
    dead_code::remove_dead_code(&mut code);
    observer("amd_select");
    let live_out = regalloc::live_out(&code)?;
    schedule::hoist_loads(&mut code, &live_out, target.budget);
    observer("amd_schedule");
    let allocation = regalloc::allocate(&mut code, live_out, target.budget)?;
    observer("amd_allocate_registers");
    let interface = Interface { scratch_bytes: code.scratch_bytes, ..lowered.interface };
    let mut lines = finish::finish(code, &allocation.registers, observer);
    let Binary { words, code_end, data_start } = assemble::assemble(&mut lines, &lowered.constant_data)?;
    let invocations = if shader.stage == Stage::Compute { shader.info.local_size().iter().product() } else { 0 };
    let stats = Stats::new(&lines, code_end, &allocation, &interface, wave, invocations);
    observer("amd_assemble");
    Ok(Program { code: words, stats, interface, wave, code_end, data_start, lines, shader, subjects: lowered.subjects })
}
