//! The one way from a linked stage to its final IR and its machine code. Compiling, tracing, running, Verify and
//! `compare` all go through [`Pipeline::run`], so they cannot disagree about what the code is.
//!
//! ```text
//! linked IR ─ optimize_and_lower_alu ─ lower_for_hardware ─┬─ lower_interface ─▶ final IR
//!                                                          └─ the back end ────▶ machine code
//! ```

use ir::Shader;
use link::{Destination, LinkedStage};
use machine::{Backend, Program};
use middle::pipeline::{Inspector, Observer, PassManager, Snapshot};
use serde::Serialize;
use source::Diagnostic;

#[derive(Clone, Copy)]
pub struct Pipeline<'a> {
    /// The wave size, which the interpreter's subgroups have too. See [`Pipeline::settled_for`].
    pub lanes: u32,
    /// The back end is not held to `lanes`.
    pub leaves_lanes_open: bool,
    /// The names of the passes to leave out.
    pub skipped: &'a [String],
    pub makes_final_ir: bool,
    /// Makes the machine code, if that is wanted.
    pub backend: Option<&'a dyn Backend>,
    /// An emulator needs the IR that the code was made from.
    pub keeps_hardware_ir: bool,
}

/// The part of the pipeline that a pass runs in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Phase {
    /// Optimisation, and the lowerings that both the final IR and the machine code get.
    Common,
    /// The lowerings of the interface, which only the final IR gets.
    Final,
    /// The back end. It starts from where the common phase ended.
    Target,
}

/// Shown the result of each pass that may have changed something.
pub type PhaseInspector<'a> = &'a mut dyn FnMut(Phase, &'static str, Snapshot);

/// Who is told of the passes. The default is nobody.
#[derive(Default)]
pub struct Watchers<'a> {
    pub observer: Option<Observer<'a>>,
    pub inspector: Option<PhaseInspector<'a>>,
}

/// What was asked for, as far as no fault stopped it.
#[derive(Default)]
pub struct Products {
    pub hardware_ir: Option<Shader>,
    pub final_ir: Option<Shader>,
    pub program: Option<Box<dyn Program>>,
    pub faults: Vec<Diagnostic>,
}

impl Pipeline<'_> {
    pub fn run(&self, mut shader: Shader, destination: &Destination, mut watchers: Watchers) -> Products {
        let mut products = Products::default();
        let common = self.in_phase(Phase::Common, &mut watchers, |manager| {
            let mut passes = manager.over(&mut shader);
            passes.optimize_and_lower_alu();
            passes.shader.function.check_size()?;
            passes.lower_for_hardware();
            Ok(())
        });
        if let Err(fault) = common {
            products.faults.push(fault);
            return products;
        }
        if self.keeps_hardware_ir {
            products.hardware_ir = Some(shader.clone());
        }

        if self.makes_final_ir {
            let mut final_ir = shader.clone();
            self.in_phase(Phase::Final, &mut watchers, |manager| manager.over(&mut final_ir).lower_interface());
            match final_ir.function.check_size() {
                Ok(()) => products.final_ir = Some(final_ir),
                Err(fault) => products.faults.push(fault),
            }
        }

        if let Some(backend) = self.backend {
            let lanes = if self.leaves_lanes_open { None } else { Some(self.lanes) };
            let compile = |manager: &mut PassManager| backend.compile(shader, destination, lanes, manager);
            match self.in_phase(Phase::Target, &mut watchers, compile) {
                Ok(program) => products.program = Some(program),
                Err(fault) => products.faults.push(fault),
            }
        }
        products
    }

    /// Gives `lanes` the size that a back end takes for this stage, so that the interpreter agrees with the machine code.
    /// If the back end chooses, it takes a compile to find out. A stage that it refuses keeps the size as it was.
    pub fn settled_for(self, stage: &LinkedStage, backend: &dyn Backend) -> Self {
        if !backend.chip().chooses_wave_size {
            return self;
        }
        let trial = Pipeline { backend: Some(backend), makes_final_ir: false, keeps_hardware_ir: false, ..self };
        let program = trial.run(stage.shader.clone(), &stage.destination, Watchers::default()).program;
        Self { lanes: program.map_or(self.lanes, |program| program.lanes()), ..self }
    }

    fn in_phase<T>(&self, phase: Phase, watchers: &mut Watchers, work: impl FnOnce(&mut PassManager) -> T) -> T {
        let mut inspect = watchers
            .inspector
            .as_mut()
            .map(|inspector| move |name: &'static str, snapshot: Snapshot| inspector(phase, name, snapshot));
        work(&mut PassManager {
            observer: watchers.observer.as_mut().map(|observer| &mut **observer as Observer),
            inspector: inspect.as_mut().map(|inspect| inspect as Inspector),
            skipped: self.skipped,
        })
    }
}

impl Products {
    /// Fails with the first fault.
    pub fn complete(mut self) -> Result<Self, Diagnostic> {
        if self.faults.is_empty() { Ok(self) } else { Err(self.faults.swap_remove(0)) }
    }

    /// The machine code on its emulator, if the pipeline made the code and kept its IR.
    #[cfg(feature = "tools")]
    pub fn emulated<'a>(
        &'a self,
        emulator: &crate::parts::Emulator,
        destination: &'a Destination,
    ) -> Option<Box<dyn run::Executor + 'a>> {
        Some((emulator.launch)(self.program.as_deref()?, self.hardware_ir.as_ref()?, &destination.capture))
    }
}
