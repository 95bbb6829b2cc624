//! What a shader gives for one job, and whether another form of it agrees.
//!
//! The interpreter runs the earlier form strictly, and what it finds undefined may be anything in the later one. Floats
//! may differ by rounding. Where they differ by more, the earlier form is run again with its rounding disturbed, to see
//! whether that moves the result as far.

use std::cell::RefCell;

use ir::{Datum, Shader};
use link::ports::Capture;

use super::Finding;
use super::observe::{Observed, memories, observe};
use super::tolerance;
use crate::engine::{Executor, Stop};
use crate::interpreter::{Interpreter, Settings};
use crate::job::{Job, Setup};

/// Rounding may change a result in only 1% of runs, as with a threshold on `fract(sin(x))`, so many runs are needed.
const MAX_DISTURBED_RUNS: u64 = 400;
/// A rewrite may be this much less accurate than the disturbed runs were.
const SLACK: f64 = 32.0;
/// Lowerings and machine code may take this many times as many steps.
const STEP_FACTOR: u64 = 200;

pub(super) const READS_OUT_OF_BOUNDS: &str = "it reads outside an array";
const DOES_NOT_FINISH: &str = "it does not finish within the step limit";

pub struct Reference<'a> {
    /// As the linker left it, for the names and types of its results.
    linked: &'a Shader,
    shader: Shader,
    capture: &'a Capture,
    settings: Settings,
    setup: Setup,
    /// The results, or why the job says nothing about the shader.
    pub(super) expected: Result<Vec<Observed>, &'static str>,
    /// It read outside an array.
    pub(super) has_read_out_of_bounds: bool,
    pub(super) has_overrun_a_buffer: bool,
    disturbed: RefCell<Disturbed>,
}

/// What the runs with disturbed rounding have shown so far.
struct Disturbed {
    runs: u64,
    /// For each scalar of each result, the furthest that a run moved it.
    spreads: Vec<Vec<f64>>,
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
        let setup = job.set_up(linked)?;
        let settings = Settings { subgroup_size, ..Settings::default() };
        let run = setup.clone().run(&Interpreter::new(&shader, capture, Settings { is_strict: true, ..settings }));
        let has_read_out_of_bounds = run.as_ref().is_ok_and(|finished| finished.resources.has_read_out_of_bounds);
        let has_overrun_a_buffer = run.as_ref().is_ok_and(|finished| finished.resources.has_overrun_a_buffer);
        let expected = match run {
            Ok(finished) => match finished.resources.unpredictable {
                Some(reason) => Err(reason),
                None => Ok(observe(linked, capture, &finished)),
            },
            Err(Stop::StepLimit(_)) => Err(DOES_NOT_FINISH),
            Err(Stop::Unmapped(_)) => Err("it follows a pointer to nowhere"),
            Err(Stop::Fault(message)) => return Err(message),
        };
        let spreads = expected.iter().flatten().map(|result| vec![0.0; result.scalars.len()]).collect();
        let disturbed = RefCell::new(Disturbed { runs: 0, spreads });
        Ok(Self {
            linked,
            shader,
            capture,
            settings,
            setup,
            expected,
            has_read_out_of_bounds,
            has_overrun_a_buffer,
            disturbed,
        })
    }

    /// Whether the shader runs the job as GLSL defines it, and gives something to compare.
    pub(super) fn is_conclusive(&self) -> bool {
        !self.has_read_out_of_bounds && self.expected.as_deref().is_ok_and(has_defined_value)
    }

    pub(super) fn finishes(&self) -> bool {
        !matches!(self.expected, Err(DOES_NOT_FINISH))
    }

    pub fn compare_ir(&self, later: &Shader) -> Finding {
        self.compare(&Interpreter::new(later, self.capture, self.settings))
    }

    /// Compares with a later form of the same stage.
    pub fn compare(&self, engine: &dyn Executor) -> Finding {
        self.compare_run(self, engine)
    }

    /// Compares with a stage of another program, whose results are matched by name.
    pub fn compare_program(&self, other: &Reference) -> Finding {
        self.compare_run(other, &Interpreter::new(&other.shader, other.capture, other.settings))
    }

    /// Runs the job of `other` on the engine.
    fn compare_run(&self, other: &Reference, engine: &dyn Executor) -> Finding {
        let expected = match &self.expected {
            Ok(expected) => expected,
            Err(reason) => return Finding::Inconclusive(reason),
        };
        let mut setup = other.setup.clone();
        setup.resources.steps_left *= STEP_FACTOR;
        setup.resources.memory.forgives_overruns = self.has_overrun_a_buffer;
        let actual = match setup.run(engine) {
            Ok(finished) => observe(other.linked, other.capture, &finished),
            Err(_) if self.has_read_out_of_bounds => return Finding::Inconclusive(READS_OUT_OF_BOUNDS),
            Err(stop) => return Finding::Differs(stop.to_string()),
        };
        if let Some(extra) = actual.iter().find(|result| other.is_unmatched(result, expected)) {
            return Finding::Differs(format!("{} is new", extra.name));
        }
        if let Some(lost) = expected.iter().find(|result| self.is_unmatched(result, &actual)) {
            return Finding::Differs(format!("{} is gone", lost.name));
        }
        let mut finding = Finding::Same;
        for result in expected {
            let Some(found) = position(&actual, &result.name) else { continue };
            finding = finding.max(self.compare_result(other, result, &actual[found]));
            if matches!(finding, Finding::Differs(_)) {
                return finding;
            }
        }
        if has_defined_value(expected) { finding } else { Finding::Inconclusive("all its results are undefined") }
    }

    /// Whether the other program lacks one of this one's results. An optimiser may drop the declaration of memory that
    /// is not written, or that has another name too.
    fn is_unmatched(&self, result: &Observed, others: &[Observed]) -> bool {
        if position(others, &result.name).is_some() {
            return false;
        }
        let initial = memories(self.linked, &self.setup.resources);
        let Some(found) = position(&initial, &result.name) else { return true };
        let before = &initial[found];
        let mut aliases = initial.iter().filter(|alias| alias.address == before.address);
        before.scalars != result.scalars && aliases.all(|alias| position(others, &alias.name).is_none())
    }

    fn compare_result(&self, other: &Reference, expected: &Observed, actual: &Observed) -> Finding {
        let mut finding = Finding::Same;
        for (index, &(scalar, bits)) in expected.scalars.iter().enumerate() {
            let Some(bits) = bits else { continue };
            let distance = tolerance::distance(scalar, bits, actual.bits(index));
            if distance <= tolerance::of_rounding(scalar, bits) {
                if actual.bits(index) != Some(bits) && tolerance::is_nan_with_payload(scalar, bits) {
                    finding = Finding::Inconclusive("a NaN has changed its payload, which may have been an integer");
                }
                continue;
            }
            let rounding_explains = |side: &Reference| side.rounding_moves(&expected.name, index, distance);
            if distance <= tolerance::of_cancellation(scalar, bits) {
                if rounding_explains(self) || rounding_explains(other) {
                    continue;
                }
            } else if rounding_explains(self) {
                finding = Finding::Inconclusive("it amplifies rounding errors");
                continue;
            }
            let before = show(expected, index);
            let after = show(actual, index);
            return Finding::Differs(format!("scalar {index} of {} was {before}, and is {after}", expected.name));
        }
        finding
    }

    /// Whether disturbed rounding moves a scalar of the named result about so far.
    fn rounding_moves(&self, name: &str, index: usize, distance: f64) -> bool {
        let Ok(expected) = &self.expected else { return false };
        let Some(result) = position(expected, name) else { return false };
        let mut disturbed = self.disturbed.borrow_mut();
        loop {
            if disturbed.spreads[result].get(index).is_some_and(|spread| distance <= SLACK * spread) {
                return true;
            }
            if disturbed.runs == MAX_DISTURBED_RUNS {
                return false;
            }
            self.run_disturbed(expected, &mut disturbed);
        }
    }

    fn run_disturbed(&self, expected: &[Observed], disturbed: &mut Disturbed) {
        disturbed.runs += 1;
        let settings = Settings { jitter: Some(disturbed.runs), ..self.settings };
        let Ok(finished) = self.setup.clone().run(&Interpreter::new(&self.shader, self.capture, settings)) else {
            return;
        };
        let moved = observe(self.linked, self.capture, &finished);
        for ((spreads, expected), moved) in disturbed.spreads.iter_mut().zip(expected).zip(&moved) {
            for (index, &(scalar, bits)) in expected.scalars.iter().enumerate() {
                let Some(bits) = bits else { continue };
                spreads[index] = spreads[index].max(tolerance::distance(scalar, bits, moved.bits(index)));
            }
        }
    }
}

/// A stage that has no results at all is taken to have computed them.
fn has_defined_value(results: &[Observed]) -> bool {
    let mut values = results.iter().filter(|result| result.is_variable).flat_map(|result| &result.scalars).peekable();
    values.peek().is_none() || values.any(|(_, bits)| bits.is_some())
}

fn position(results: &[Observed], name: &str) -> Option<usize> {
    results.iter().position(|result| result.name == name)
}

fn show(result: &Observed, index: usize) -> String {
    match result.scalars.get(index) {
        Some(&(scalar, Some(bits))) => Datum::new(bits, scalar).to_string(),
        _ => "undefined".into(),
    }
}
