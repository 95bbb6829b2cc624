//! The NVIDIA back end: portable IR in, SASS for Ampere, Ada and Hopper out.
//!
//! [`Backend::compile_program`] lists the phases. Each has a module:
//!
//! | Module | Takes | Gives |
//! | --- | --- | --- |
//! | `lower` | portable IR | scalar IR, with the [`abi`] spelt out in `intrinsic`s |
//! | `select` | scalar IR | machine IR (`mir`): legal instructions over temporaries, with convergence barriers |
//! | `dead_code`, `schedule` | machine IR | the same, without unused results and in an order that waits less |
//! | `regalloc` | machine IR | a register for each temporary, and spill code |
//! | `finish` | allocated machine IR | a flat list of instructions with their guards, barriers and stalls, and its words |
//!
//! `occupancy` models how many warps fit on the chip. `listing` and `stats` describe the result, and [`chip`] describes
//! the targets themselves. The instruction set is a crate of its own.

pub mod abi;
pub mod chip;
mod dead_code;
mod finish;
mod intrinsic;
mod listing;
mod lower;
mod mir;
mod occupancy;
mod regalloc;
mod schedule;
mod select;
mod stats;

use ir::Shader;
use link::Destination;
use machine::peak::{Peak, Prospect};
use machine::subject::Subjects;
use machine::{Assembly, Chip, MetricRow};
use middle::pipeline::PassManager;
use nvidia_isa::{Generation, Opcode, Unit, WARP_SIZE};
use source::{Diagnostic, SourceMap, Span};

use abi::{CodeTraits, Interface};
use finish::Line;
use lower::Lowered;
use mir::Code;
use occupancy::Occupancy;
use regalloc::{Allocation, Allocator};
use select::{Selected, UniformUse};

pub use lower::EXPANSIONS;
pub use occupancy::Limiter;
pub use stats::Stats;

/// What the hardware gives a thread.
const MAX_LOCAL_BYTES: u32 = 512 << 10;

pub static SM86: Backend = Backend::new(&chip::SM86, Generation::Sm86);
pub static SM89: Backend = Backend::new(&chip::SM89, Generation::Sm89);
pub static SM90: Backend = Backend::new(&chip::SM90, Generation::Sm90);

/// For tests: it has little more than the widest instruction needs, so that most shaders spill.
pub static SHORT_OF_REGISTERS: Backend = Backend { max_registers: 16, ..Backend::new(&chip::SM86, Generation::Sm86) };

pub struct Backend {
    chip: &'static Chip,
    generation: Generation,
    /// A limit on general registers, beside those that the hardware sets.
    max_registers: u32,
}

/// One stage's machine code, with what it takes to launch it and to list it.
pub struct Program {
    pub code: Vec<u32>,
    pub generation: Generation,
    pub interface: Interface,
    pub stats: Stats,
    lines: Vec<Line>,
    /// What the lines' origins and subjects refer to.
    shader: Shader,
    subjects: Subjects,
    peak: Option<Peak>,
}

impl Backend {
    const fn new(chip: &'static Chip, generation: Generation) -> Self {
        Self { chip, generation, max_registers: u32::MAX }
    }

    /// Every pass of the back end, in order.
    pub fn compile_program(
        &self,
        mut shader: Shader,
        destination: &Destination,
        manager: &mut PassManager,
    ) -> Result<Program, Diagnostic> {
        let generation = self.generation;
        if !self.chip.stages.contains(&shader.stage) {
            return Err(refusal(generation, None, &format!("{} shaders", shader.stage.description())));
        }
        let mut lowered = lower::lower(&mut manager.over(&mut shader), generation, destination)?;
        let occupancy = Occupancy::new(generation, &shader);
        let (mut code, allocation) = self.select_and_allocate(&shader, &mut lowered, occupancy, manager)?;
        if code.local_bytes > MAX_LOCAL_BYTES {
            return Err(refusal(generation, None, "more than 512 KiB of local memory for a thread"));
        }

        finish::remove_pseudo_instructions(&mut code);
        self.ended(manager, "nvidia_allocate_registers", &code);
        if !manager.skips("nvidia_predicate") {
            finish::predicate::predicate(&mut code);
            self.ended(manager, "nvidia_predicate", &code);
        }
        let mut lines = finish::flatten(&code);
        finish::branches::simplify(&mut lines);
        finish::barriers::assign_barriers(&mut lines, generation.timing());
        finish::stalls::assign_stalls(&mut lines, generation.timing());
        manager.ended("nvidia_control_bits");
        let words = finish::assemble(&mut lines, generation)?;

        let Lowered { mut interface, subjects, .. } = lowered;
        interface.local_bytes = code.local_bytes;
        if shader.stage != ir::Stage::Compute {
            interface.header.describe_code(traits(&lines, code.local_bytes));
        }
        let stats = Stats::measure(&lines, generation, &allocation, &interface, occupancy);
        manager.ended_machine_pass("nvidia_assemble", &|| listing::bare(&lines, generation));
        Ok(Program { code: words, generation, interface, stats, lines, shader, subjects, peak: allocation.peak })
    }

    /// Begins again, with less on the uniform datapath, if that has too few registers.
    fn select_and_allocate(
        &self,
        shader: &Shader,
        lowered: &mut Lowered,
        occupancy: Occupancy,
        manager: &mut PassManager,
    ) -> Result<(Code, Allocation), Diagnostic> {
        let mut uniform_use =
            if manager.skips("nvidia_uniform_datapath") { UniformUse::Nothing } else { UniformUse::Arithmetic };
        loop {
            let Selected { mut code, merged_origins } = select::select(shader, lowered, uniform_use)?;
            self.ended(manager, "nvidia_select", &code);
            dead_code::remove_dead_code(&mut code);
            self.ended(manager, "nvidia_remove_dead_code", &code);

            let mut allocator = Allocator::new(&code, self.generation, occupancy, self.max_registers)?;
            if !manager.skips("nvidia_schedule") {
                allocator.schedule(&mut code);
                self.ended(manager, "nvidia_schedule", &code);
            }
            if let Some(allocation) = allocator.allocate(&mut code, shader)? {
                for (load, other) in merged_origins {
                    lowered.subjects.merge(load, other);
                }
                return Ok((code, allocation));
            }
            uniform_use = uniform_use.less();
        }
    }

    fn ended(&self, manager: &mut PassManager, name: &'static str, code: &Code) {
        manager.ended_machine_pass(name, &|| listing::blocks(code, self.generation));
    }
}

fn traits(lines: &[Line], local_bytes: u32) -> CodeTraits {
    use Opcode::*;
    let mut traits = CodeTraits { local_bytes, ..CodeTraits::default() };
    for Line { instruction, .. } in lines {
        let stores = matches!(instruction.opcode, Stg | Atomg | Red | Sust | Suatom | Sured);
        traits.kills_pixels |= instruction.opcode == Kill;
        traits.stores_globally |= stores;
        traits.accesses_memory |= stores || matches!(instruction.opcode, Ldg | Ldl | Stl | Suld);
        traits.uses_doubles |= instruction.opcode.unit() == Unit::Double
            || [instruction.modifiers.data_type, instruction.modifiers.result_type].contains(&nvidia_isa::Type::F64);
    }
    traits
}

fn refusal(generation: Generation, span: Option<Span>, what: &str) -> Diagnostic {
    Diagnostic::error(span, format!("the sm{} back end does not support {what}", generation.number()))
}

impl machine::Backend for Backend {
    fn chip(&self) -> &'static Chip {
        self.chip
    }

    fn compile(
        &self,
        shader: Shader,
        destination: &Destination,
        _lanes: Option<u32>,
        manager: &mut PassManager,
    ) -> Result<Box<dyn machine::Program>, Diagnostic> {
        Ok(Box::new(self.compile_program(shader, destination, manager)?))
    }
}

impl machine::Program for Program {
    fn code(&self) -> &[u32] {
        &self.code
    }

    fn lanes(&self) -> u32 {
        WARP_SIZE as u32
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
        let Stats { warps, shared_bytes, .. } = self.stats;
        let named = self.stats.registers - occupancy::RESERVED_REGISTERS;
        let occupancy = Occupancy::new(self.generation, &self.shader);
        for registers in 1..named {
            let (more, _) = occupancy.resident_warps(named - registers, shared_bytes);
            if more > warps {
                return Prospect::Gain { registers, gain: format!("{more} warps per SM instead of {warps}") };
            }
        }
        let (_, limiter) = occupancy.resident_warps(1, shared_bytes);
        Prospect::NoGain(format!("at {warps} warps, {limiter}"))
    }

    fn summary(&self) -> String {
        self.stats.to_string()
    }

    fn details(&self) -> String {
        format!("{:#}", self.stats)
    }
}
