//! Checks that two forms of a stage compute the same.
//!
//! The interpreter runs the earlier form warily, and what it finds undefined may be anything in the later one. Floats
//! may differ by rounding. Where they differ by more, the earlier form is run again with its rounding disturbed: if
//! that moves a result as far, the shader is ill-conditioned there and the comparison says nothing.

mod inputs;
mod observe;
mod sample;

use std::cell::RefCell;

use super::engine::{Engine, Stop};
use super::interpreter::{Interpreter, Settings};
use super::job::{Job, Setup};
use super::launch::Launcher;
use crate::back::amd::{self, Target};
use crate::diagnostic::Diagnostic;
use crate::ir::Datum;
use crate::ir::Shader;
use crate::link::ports::Capture;
use crate::pipeline::Passes;
use crate::pipeline::table::Pass;
use observe::{Observed, distance, observe};

pub use inputs::job as random_job;
pub use sample::sample_job;

/// A hash that flips one pixel in a hundred can take this many to show it.
const MAX_DISTURBED_RUNS: u64 = 400;
/// A rewrite may be this much less accurate than the disturbed runs were.
const SLACK: f64 = 32.0;
/// Lowerings and machine code may take this many times as many steps.
const STEP_FACTOR: u64 = 200;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Finding {
    Same,
    /// With the reason.
    Inconclusive(&'static str),
    /// With the first difference.
    Differs(String),
}

/// What a shader gives for one job.
pub struct Reference<'a> {
    /// As the linker left it, for the names and types of its results.
    linked: &'a Shader,
    shader: Shader,
    capture: &'a Capture,
    settings: Settings,
    setup: Setup,
    expected: Result<Vec<Observed>, &'static str>,
    has_strayed: bool,
    /// How many disturbed runs there have been, and for each scalar the furthest that they moved it.
    spreads: RefCell<(u64, Vec<Vec<f64>>)>,
}

impl<'a> Reference<'a> {
    /// Fails if the job does not suit the stage, or the interpreter cannot run it.
    pub fn new(
        linked: &'a Shader,
        shader: Shader,
        capture: &'a Capture,
        subgroup_size: usize,
        job: &Job,
    ) -> Result<Self, String> {
        let (setup, settings) = (job.set_up(linked)?, Settings { subgroup_size, ..Settings::default() });
        let mut has_strayed = false;
        let expected =
            match setup.clone().run(&Interpreter::new(&shader, capture, Settings { is_wary: true, ..settings })) {
                Ok(finished) => {
                    has_strayed = finished.resources.has_strayed;
                    finished.resources.doubt.map_or_else(|| Ok(observe(linked, capture, &finished)), Err)
                }
                Err(Stop::StepLimit(_)) => Err("it does not finish within the step limit"),
                Err(Stop::Unmapped(_)) => Err("it follows a pointer to nowhere"),
                Err(Stop::Fault(message)) => return Err(message),
            };
        let spreads = expected.iter().flatten().map(|part: &Observed| vec![0.0; part.scalars.len()]).collect();
        Ok(Self {
            linked,
            shader,
            capture,
            settings,
            setup,
            expected,
            has_strayed,
            spreads: RefCell::new((0, spreads)),
        })
    }

    pub fn compare_ir(&self, later: &Shader) -> Finding {
        self.compare(&Interpreter::new(later, self.capture, self.settings))
    }

    pub fn compare(&self, engine: &dyn Engine) -> Finding {
        self.compare_with(self.setup.clone(), engine, self.linked, self.capture)
    }

    /// Compares with any stage, whose results are matched by name. `linked` and `capture` are that stage's.
    pub fn compare_with(&self, mut setup: Setup, engine: &dyn Engine, linked: &Shader, capture: &Capture) -> Finding {
        let expected = match &self.expected {
            Ok(expected) => expected,
            Err(reason) => return Finding::Inconclusive(reason),
        };
        setup.resources.steps_left *= STEP_FACTOR;
        let mut actual = match setup.run(engine) {
            Ok(finished) => observe(linked, capture, &finished),
            Err(_) if self.has_strayed => return Finding::Inconclusive("it reads outside an array"),
            Err(stop) => return Finding::Differs(stop.to_string()),
        };
        for (part, Observed { name, .. }) in expected.iter().enumerate() {
            match actual[part..].iter().position(|other| other.name == *name) {
                Some(further) => actual.swap(part, part + further),
                None => return Finding::Differs(format!("{name} is gone")),
            }
        }
        if let Some(extra) = actual.get(expected.len()) {
            return Finding::Differs(format!("{} is new", extra.name));
        }
        let mut finding = Finding::Same;
        for (part, (ours, theirs)) in expected.iter().zip(&actual).enumerate() {
            for (index, far) in distances(ours, theirs).enumerate().filter(|&(_, far)| far > 1.0) {
                if !self.rounding_explains(expected, part, index, far) {
                    let show = |side: &Observed| {
                        side.scalars.get(index).and_then(|&(scalar, bits)| Some(Datum::new(bits?, scalar).to_string()))
                    };
                    let [before, after] = [ours, theirs].map(|side| show(side).unwrap_or("undefined".into()));
                    return Finding::Differs(format!("scalar {index} of {} was {before}, and is {after}", ours.name));
                }
                finding = Finding::Inconclusive("it amplifies rounding errors");
            }
        }
        finding
    }

    fn rounding_explains(&self, expected: &[Observed], part: usize, index: usize, far: f64) -> bool {
        let (runs, spreads) = &mut *self.spreads.borrow_mut();
        while far > SLACK * spreads[part][index] && *runs < MAX_DISTURBED_RUNS {
            *runs += 1;
            let interpreter =
                Interpreter::new(&self.shader, self.capture, Settings { jitter: Some(*runs), ..self.settings });
            let Ok(finished) = self.setup.clone().run(&interpreter) else { continue };
            for ((spread, ours), theirs) in
                spreads.iter_mut().zip(expected).zip(observe(self.linked, self.capture, &finished))
            {
                spread.iter_mut().zip(distances(ours, &theirs)).for_each(|(spread, far)| *spread = spread.max(far));
            }
        }
        far <= SLACK * spreads[part][index]
    }
}

fn distances(expected: &Observed, actual: &Observed) -> impl Iterator<Item = f64> {
    let actual = actual.scalars.iter().map(|&(_, bits)| bits).chain(std::iter::repeat(None));
    expected
        .scalars
        .iter()
        .zip(actual)
        .map(|(&(scalar, bits), actual)| bits.map_or(0.0, |bits| distance(scalar, bits, actual)))
}

/// Compiles portable IR, and compares the emulator's results for each job with the interpreter's on the final IR.
pub fn check_machine_code(
    linked: &Shader,
    portable: &Shader,
    target: Target,
    jobs: &[Job],
) -> Result<Vec<Finding>, Diagnostic> {
    let mut shader = portable.clone();
    Passes::new(&mut shader, &mut |_| {}).lower_for_hardware();
    let (program, mut final_ir) = (amd::compile(shader.clone(), target, &mut |_| {})?, shader.clone());
    Passes::new(&mut final_ir, &mut |_| {}).lower_interface();
    let launcher = Launcher { shader: &shader, capture: target.capture, program: &program };
    let check = |job| {
        Reference::new(linked, final_ir.clone(), target.capture, target.wave.lanes(), job)
            .map(|reference| reference.compare(&launcher))
    };
    jobs.iter().map(check).collect::<Result<_, _>>().map_err(|message| Diagnostic::error(None, message))
}

/// The first pass that changed a result, with the number of the job.
pub struct Culprit {
    pub pass: &'static str,
    pub job: usize,
}

/// Compares the IR after each pass with the linked IR. `compile` runs the passes, and shows each change to its
/// argument. Gives a finding for each job.
pub fn check_passes(
    linked: &Shader,
    target: Target,
    jobs: &[Job],
    compile: impl FnOnce(&mut dyn FnMut(&'static str, &Shader)),
) -> Result<(Vec<Finding>, Option<Culprit>), Diagnostic> {
    let refer = |shader: &Shader| -> Result<Vec<_>, Diagnostic> {
        let references =
            jobs.iter().map(|job| Reference::new(linked, shader.clone(), target.capture, target.wave.lanes(), job));
        references.collect::<Result<_, _>>().map_err(|message| Diagnostic::error(None, message))
    };
    let (mut references, mut findings, mut culprit) = (refer(linked), vec![Finding::Same; jobs.len()], None);
    compile(&mut |pass, shader| {
        if Pass::named(pass).is_ok_and(|pass| pass.is_lossy) {
            references = refer(shader);
        }
        for (job, (reference, finding)) in references.iter().flatten().zip(&mut findings).enumerate() {
            if culprit.is_none() {
                *finding = reference.compare_ir(shader).max(finding.clone());
                culprit = matches!(finding, Finding::Differs(_)).then_some(Culprit { pass, job });
            }
        }
    });
    for (reference, finding) in references?.iter().zip(&mut findings) {
        *finding = reference.expected.as_ref().err().map_or(finding.clone(), |reason| Finding::Inconclusive(reason));
    }
    Ok((findings, culprit))
}
