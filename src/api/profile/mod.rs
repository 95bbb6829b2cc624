//! Runs a stage's machine code over a sample of a job, and tells what each line of the source has executed.

mod report;

use std::cell::RefCell;

use ir::{DebugLevel, Shader};
use link::LinkedStage;
use run::engine::Stop;
use run::interpreter::{self, Interpreter, Step};
use run::job::{Part, Setup};
use run::profile::trips::TripCounter;
use run::profile::{Sampling, Tally};
use serde::Deserialize;

use super::inspection::{OnProgress, Progress, error, link_at, stage_for};
use super::program::Program;
use super::result::{all_pass, locate};
use super::{Includes, Job, Request};
use crate::parts::Parts;
use crate::pipeline::{Pipeline, Watchers};
use report::Measurements;
pub use report::{FunctionProfile, HeatMap, LineProfile, LoopProfile, Profile};

/// Unless told otherwise, a profile takes so many samples. It ends sooner once it has issued so many instructions, but not
/// before it has the fewest samples that are of use.
const DEFAULT_SAMPLES: u32 = 256;
const DEFAULT_INSTRUCTIONS: u64 = 4_000_000;
const FEWEST_SAMPLES: usize = 16;
const MAX_SAMPLES: u32 = 1 << 20;

/// How thorough a profile is.
#[derive(Clone, Debug, Default, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct ProfileOptions {
    /// The most waves of pixels, or workgroups, to run. If left out: 256, or fewer of a shader that runs for long.
    pub samples: Option<u32>,
}

/// Compiles the program for the request's target, and runs one stage on its emulator. The job may be a whole frame or
/// dispatch, and its step limit holds for each sample by itself.
pub fn profile(
    request: &Request,
    job: &Job,
    options: &ProfileOptions,
    includes: Option<&dyn Includes>,
    on_progress: OnProgress<Profile>,
) -> Profile {
    let (diagnostics, program) = link_at(DebugLevel::Names, request, includes);
    let profile = program.map(|program| profile_program(&Parts::ALL, request, &program, job, options, on_progress));
    let mut profile = profile.unwrap_or_default();
    profile.diagnostics.splice(..0, diagnostics);
    profile
}

pub fn profile_program(
    parts: &Parts,
    request: &Request,
    program: &Program,
    job: &Job,
    options: &ProfileOptions,
    on_progress: OnProgress<Profile>,
) -> Profile {
    let mut diagnostics = Vec::new();
    let profile =
        measure(parts, request, program, job, options, on_progress, &mut diagnostics).unwrap_or_else(|fault| {
            diagnostics.push(fault);
            Profile::default()
        });
    let diagnostics = locate(diagnostics, &program.sources);
    Profile { ok: all_pass(&diagnostics), diagnostics, ..profile }
}

fn measure(
    parts: &Parts,
    request: &Request,
    program: &Program,
    job: &Job,
    options: &ProfileOptions,
    on_progress: OnProgress<Profile>,
    warnings: &mut Vec<source::Diagnostic>,
) -> Result<Profile, source::Diagnostic> {
    if options.samples.is_some_and(|samples| !(1..=MAX_SAMPLES).contains(&samples)) {
        return Err(error(format!("a profile has from 1 to {MAX_SAMPLES} samples")));
    }
    let stage = stage_for(program, job, job.size.is_some())?;
    let LinkedStage { shader: linked, destination } = stage;
    let mut setup = job.set_up_for_parts(linked).map_err(error)?;
    let pipeline =
        Pipeline { backend: Some(parts.backend(request.target)?), keeps_hardware_ir: true, ..request.pipeline() };
    let products = pipeline.run(linked.clone(), destination, Watchers::default()).complete()?;
    let code = products.program.as_deref().expect("the pipeline made the code");
    let emulator = products.emulated(parts.emulator(request.target)?, destination).expect("the pipeline kept the IR");

    let sampling = Sampling::of(&setup, code.lanes(), options.samples.unwrap_or(DEFAULT_SAMPLES));
    let mut loops = LoopCounting::new(stage, &setup, code.lanes());
    setup.resources.tally = Some(Tally::default());
    let mut measurements = Measurements::new(request.target, code, &program.sources, &sampling);
    let planned = sampling.samples.len() as u32;
    for (sample, done) in sampling.samples.iter().zip(1..) {
        let issued_before = tally(&setup).total.issued;
        setup.run_part(&*emulator, sample.part).map_err(|stop| stopped(&stop, sample.part))?;
        let issued = tally(&setup).total.issued;
        measurements.costs.push(issued - issued_before);
        if let Some(counting) = &mut loops
            && let Err(stop) = counting.run(sample.part)
        {
            warnings
                .push(source::Diagnostic::warning(None, format!("loops are not counted: on the interpreter, {stop}")));
            loops = None;
        }

        let so_far = || measurements.report(tally(&setup), loops.as_ref().map(|counting| &counting.counter));
        let has_enough = options.samples.is_none() && done as usize >= FEWEST_SAMPLES && issued >= DEFAULT_INSTRUCTIONS;
        if on_progress(Progress { done, planned, so_far: &so_far }).is_break() || has_enough {
            break;
        }
    }
    Ok(measurements.report(tally(&setup), loops.as_ref().map(|counting| &counting.counter)))
}

fn tally(setup: &Setup) -> &Tally {
    setup.resources.tally.as_ref().expect("a profile has a tally")
}

fn stopped(stop: &Stop, part: Part) -> source::Diagnostic {
    let fault = error(stop);
    match part {
        Part::Pixels { origin: [x, y], .. } => {
            fault.with_note(None, format!("in the wave that begins at pixel ({x}, {y})"))
        }
        Part::Workgroup([x, y, z]) => fault.with_note(None, format!("in workgroup ({x}, {y}, {z})")),
        Part::Whole => fault,
    }
}

/// The run beside the emulator's that counts the trips of loops. It has memory of its own.
struct LoopCounting<'a> {
    stage: &'a LinkedStage,
    marked: Shader,
    counter: TripCounter,
    setup: Setup,
    lanes: u32,
}

impl<'a> LoopCounting<'a> {
    /// `None` if the stage has no loops.
    fn new(stage: &'a LinkedStage, setup: &Setup, lanes: u32) -> Option<Self> {
        let mut marked = stage.shader.clone();
        let counter = TripCounter::mark(&mut marked);
        if counter.loops.is_empty() {
            return None;
        }
        middle::lower::vars_to_ssa(&mut marked, 0);
        middle::opt::dead_code(&mut marked);
        middle::opt::sweep(&mut marked);
        Some(Self { stage, marked, counter, setup: setup.clone(), lanes })
    }

    fn run(&mut self, part: Part) -> Result<(), Stop> {
        let counter = RefCell::new(&mut self.counter);
        let count = |step: &Step| counter.borrow_mut().observe(step);
        let settings = interpreter::Settings { subgroup_size: self.lanes as usize, ..Default::default() };
        let interpreter = Interpreter::new(&self.marked, &self.stage.destination.capture, settings);
        self.setup.run_part(&interpreter.going_on_as_a_gpu().observed_by(&count), part)?;
        self.counter.end_part();
        Ok(())
    }
}
