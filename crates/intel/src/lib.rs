//! The Intel back end: portable IR in, Xe-HPG machine code out.
//!
//! `Compiler::generate` lists the phases after lowering. Each has a module:
//!
//! | Module | Takes | Gives |
//! | --- | --- | --- |
//! | `lower` | portable IR | scalar IR, with the [`abi`] spelt out in `intrinsic`s |
//! | `select` | scalar IR | machine IR (`mir`) at the thread's full width, over virtual registers |
//! | `dead_code`, `coalesce`, `peephole` | machine IR | the same, with fewer instructions |
//! | `legalize` | machine IR | only the operands and the widths that the hardware has |
//! | `schedule` | legal machine IR | an order that waits less |
//! | `regalloc` | legal machine IR | a place for each virtual register, and spill code |
//! | `finish` | allocated machine IR | instructions with their waits and their targets, and dwords |
//!
//! `width` chooses how many lanes a thread has, and `timing` models the chip's speed. `listing`, `stats` and `print_mir`
//! describe the result, and [`chip`] describes the target itself. The instruction set is a crate of its own.

pub mod abi;
pub mod chip;
mod coalesce;
mod dead_code;
mod finish;
mod intrinsic;
mod legalize;
mod listing;
mod liveness;
mod lower;
mod mir;
mod peak;
mod peephole;
mod print_mir;
mod regalloc;
mod schedule;
mod select;
mod stats;
mod timing;
mod width;

use std::fmt::Write;

use ir::Shader;
use link::Destination;
use machine::peak::{Peak, Prospect};
use machine::subject::Subjects;
use machine::{Assembly, Chip, MetricRow};
use middle::pipeline::PassManager;
use source::{Diagnostic, SourceMap, Span};

use abi::Interface;
use finish::Line;
use liveness::Liveness;
use lower::Lowered;
use mir::Code;
use regalloc::{Allocation, Budget, SpillCounts};
use width::Plan;

pub use lower::EXPANSIONS;
pub use stats::Stats;
pub use width::{GivenUp, Reason};

/// What the hardware gives a thread.
const MAX_SCRATCH_BYTES: u32 = 1 << 21;
/// Spilling a field of the payload needs a few registers that hold none.
const MAX_PAYLOAD_REGISTERS: u32 = intel_isa::REGISTER_COUNT as u32 - 4;

pub static DG2: Backend = Backend { budget: Budget::ALL };

/// For tests: it has little more than the widest message needs, so that most shaders spill.
pub static SHORT_OF_REGISTERS: Backend = Backend { budget: Budget { low_registers: 20 } };

pub struct Backend {
    budget: Budget,
}

/// One stage's machine code, with what it takes to launch it and to list it.
pub struct Program {
    pub code: Vec<u32>,
    /// The SIMD width.
    pub lanes: u32,
    pub interface: Interface,
    pub stats: Stats,
    /// The next wider one, unless the width was asked for or is the widest.
    pub given_up: Option<GivenUp>,
    lines: Vec<Line>,
    /// What the lines' origins and subjects refer to.
    shader: Shader,
    subjects: Subjects,
    peak: Option<Peak>,
}

impl Backend {
    /// Without a wish for a width, the back end chooses.
    pub fn compile_program(
        &self,
        shader: Shader,
        destination: &Destination,
        wish: Option<u32>,
        manager: &mut PassManager,
    ) -> Result<Program, Diagnostic> {
        let mut compiler = Compiler { budget: self.budget, destination, manager };
        match width::plan(&shader, wish)? {
            Plan::Only(lanes, given_up) => {
                let lowering = compiler.lower(shader, lanes)?;
                Ok(compiler.generate_in_any_case(&lowering, lanes)?.into_program(lowering, given_up))
            }
            Plan::Search => compiler.search(shader),
        }
    }
}

/// The IR that selection takes.
struct Lowering {
    shader: Shader,
    lowered: Lowered,
}

/// The code for one width.
struct Generated {
    code: Vec<u32>,
    lines: Vec<Line>,
    interface: Interface,
    stats: Stats,
    peak: Option<Peak>,
}

impl Generated {
    fn into_program(self, Lowering { shader, lowered }: Lowering, given_up: Option<GivenUp>) -> Program {
        let Self { code, lines, interface, stats, peak } = self;
        Program {
            code,
            lanes: stats.width,
            interface,
            stats,
            given_up,
            lines,
            shader,
            subjects: lowered.subjects,
            peak,
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Spilling {
    Allowed,
    Forbidden,
}

struct Compiler<'a, 'm> {
    budget: Budget,
    destination: &'a Destination,
    manager: &'a mut PassManager<'m>,
}

impl Compiler<'_, '_> {
    /// Starts from SIMD16, and goes one step from there if it must or if that pays.
    fn search(&mut self, mut shader: Shader) -> Result<Program, Diagnostic> {
        let original = lower::depends_on_width(&mut self.manager.over(&mut shader)).then(|| shader.clone());
        let lowering = self.lower(shader, 16)?;
        let simd16 = match self.generate(&lowering, 16, Spilling::Forbidden)? {
            Ok(generated) => generated,
            Err(reason) => {
                let lowering = original.map_or(Ok(lowering), |original| self.lower(original, 8))?;
                let simd8 = self.generate_in_any_case(&lowering, 8)?;
                return Ok(simd8.into_program(lowering, Some(GivenUp { lanes: 16, reason })));
            }
        };
        if let Some(reason) = width::reason_against_32(lowering.shader.stage, &simd16.stats) {
            return Ok(simd16.into_program(lowering, Some(GivenUp { lanes: 32, reason })));
        }

        let own_lowering = original.map(|original| self.lower(original, 32)).transpose()?;
        match self.generate(own_lowering.as_ref().unwrap_or(&lowering), 32, Spilling::Forbidden)? {
            Ok(simd32) => Ok(simd32.into_program(own_lowering.unwrap_or(lowering), None)),
            Err(reason) => {
                // A trace ends with the code that is kept.
                self.manager.ended_machine_pass("intel_keep_simd16", &|| listing::bare(&simd16.lines));
                Ok(simd16.into_program(lowering, Some(GivenUp { lanes: 32, reason })))
            }
        }
    }

    fn lower(&mut self, mut shader: Shader, lanes: u32) -> Result<Lowering, Diagnostic> {
        let lowered = lower::lower(&mut self.manager.over(&mut shader), lanes, self.destination)?;
        Ok(Lowering { shader, lowered })
    }

    fn generate_in_any_case(&mut self, lowering: &Lowering, lanes: u32) -> Result<Generated, Diagnostic> {
        let generated = self.generate(lowering, lanes, Spilling::Allowed)?;
        generated.map_err(|_| refusal(None, &format!("a shader that needs so many registers at SIMD{lanes}")))
    }

    /// Every pass after lowering, in order. The inner error is that the code does not fit in the registers.
    fn generate(
        &mut self,
        Lowering { shader, lowered }: &Lowering,
        lanes: u32,
        spilling: Spilling,
    ) -> Result<Result<Generated, Reason>, Diagnostic> {
        let select::Selected { mut code, payload, payload_registers } = select::select(shader, lowered, lanes as u8)?;
        if payload_registers > MAX_PAYLOAD_REGISTERS {
            let what = format!("inputs that take more than {MAX_PAYLOAD_REGISTERS} registers at SIMD{lanes}");
            return match spilling {
                Spilling::Allowed => Err(refusal(None, &what)),
                Spilling::Forbidden => Ok(Err(Reason::Inputs { registers: payload_registers })),
            };
        }
        self.ended("intel_select", &code);
        self.run("intel_remove_dead_code", &mut code, dead_code::remove_dead_code);
        self.run_unless_skipped("intel_coalesce", &mut code, coalesce::coalesce);
        self.run_unless_skipped("intel_peephole", &mut code, peephole::peephole);
        self.run("intel_legalize", &mut code, legalize::legalize);

        let (allocation, spilled) = match self.schedule_and_allocate(&mut code, spilling) {
            Ok(allocated) => allocated,
            Err(reason) => return Ok(Err(reason)),
        };
        self.manager.ended_machine_pass("intel_allocate_registers", &|| print_mir::code(&code, Some(&allocation)));
        if code.scratch_bytes > MAX_SCRATCH_BYTES {
            return Err(refusal(None, "more than 2 MiB of scratch memory for a thread"));
        }

        let mut lines = finish::scoreboard::add_waits(finish::expand::expand(&code, &allocation));
        self.manager.ended("intel_scoreboard");
        let words = finish::assemble::assemble(&mut lines);
        let interface = Interface { payload, scratch_bytes: code.scratch_bytes, ..lowered.interface.clone() };
        let stats = Stats::measure(&lines, lanes, allocation.registers, spilled, &interface);
        self.manager.ended_machine_pass("intel_assemble", &|| listing::bare(&lines));
        let peak = if shader.has_debug_info() { peak::find(&code) } else { None };
        Ok(Ok(Generated { code: words, lines, interface, stats, peak }))
    }

    /// A schedule is dropped if it leaves too little room, and only then is anything spilled.
    fn schedule_and_allocate(
        &mut self,
        code: &mut Code,
        spilling: Spilling,
    ) -> Result<(Allocation, SpillCounts), Reason> {
        let liveness = Liveness::of(code);
        let registers = liveness.peak();
        if !self.manager.skips("intel_schedule") && registers <= self.budget.registers() {
            let scheduled = schedule::schedule(code, &liveness, self.budget.registers());
            let unscheduled = std::mem::replace(&mut code.insts, scheduled);
            self.ended("intel_schedule", code);
            if let Some(allocation) = regalloc::allocate(code, &Liveness::of(code), self.budget) {
                return Ok((allocation, SpillCounts::default()));
            }
            code.insts = unscheduled;
        }
        let allocated = match regalloc::allocate(code, &liveness, self.budget) {
            Some(allocation) => Some((allocation, SpillCounts::default())),
            None if spilling == Spilling::Allowed => regalloc::allocate_by_spilling(code, self.budget),
            None => None,
        };
        allocated.ok_or(Reason::Spills { registers })
    }

    fn run(&mut self, name: &'static str, code: &mut Code, pass: fn(&mut Code)) {
        pass(code);
        self.ended(name, code);
    }

    fn run_unless_skipped(&mut self, name: &'static str, code: &mut Code, pass: fn(&mut Code)) {
        if !self.manager.skips(name) {
            self.run(name, code, pass);
        }
    }

    fn ended(&mut self, name: &'static str, code: &Code) {
        self.manager.ended_machine_pass(name, &|| print_mir::code(code, None));
    }
}

fn refusal(span: Option<Span>, what: &str) -> Diagnostic {
    Diagnostic::error(span, format!("the dg2 back end does not support {what}"))
}

impl machine::Backend for Backend {
    fn chip(&self) -> &'static Chip {
        &chip::DG2
    }

    fn compile(
        &self,
        shader: Shader,
        destination: &Destination,
        lanes: Option<u32>,
        manager: &mut PassManager,
    ) -> Result<Box<dyn machine::Program>, Diagnostic> {
        Ok(Box::new(self.compile_program(shader, destination, lanes, manager)?))
    }
}

impl machine::Program for Program {
    fn code(&self) -> &[u32] {
        &self.code
    }

    fn lanes(&self) -> u32 {
        self.lanes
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
        peak::prospect(self.lanes, self.given_up)
    }

    fn summary(&self) -> String {
        self.stats.to_string()
    }

    fn details(&self) -> String {
        let mut text = format!("{:#}", self.stats);
        if let Some(given_up) = self.given_up {
            _ = write!(text, "\n{given_up}");
        }
        text
    }
}
