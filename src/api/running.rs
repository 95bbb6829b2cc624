//! Runs one stage of a program on an engine, and names what comes out.

use std::cell::RefCell;
use std::collections::BTreeMap;

use link::LinkedStage;
use run::debug::printf::Printer;
use run::engine::Stop;
use run::feedback::History;
use run::interpreter::{self, Interpreter, Step};
use run::results::Results;
use serde::Serialize;

use super::debug::{Printed, printed};
use super::program::{Linking, Program, Reader};
use super::result::{all_pass, locate};
use super::{BufferData, Datum, Diagnostic, Includes, Job, MeshOutput, Request, Stage, Strip, TaskOutput, TextureData};
use crate::parts::Parts;
use crate::pipeline::{Pipeline, Watchers};
use crate::{Engine, WaveState};

/// The result of [`run`]: what the stage left in memory, and its outputs.
#[derive(Clone, Debug, Default, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify), tsify(missing_as_null, hashmap_as_object))]
#[non_exhaustive]
pub struct Ran {
    pub ok: bool,
    pub diagnostics: Vec<Diagnostic>,
    /// Storage blocks, atomic counters, and whatever else the job gave as a buffer.
    pub buffers: BTreeMap<String, BufferData>,
    /// Storage images.
    pub textures: BTreeMap<String, TextureData>,
    /// For each vertex, or each pixel row by row: the scalars of each output. A discarded pixel is `None`, and so is
    /// an undefined scalar.
    pub outputs: Vec<Option<BTreeMap<String, Vec<Option<Datum>>>>>,
    /// A control shader's outputs for the whole patch.
    pub patch: BTreeMap<String, Vec<Option<Datum>>>,
    /// A geometry shader's strips.
    pub strips: Vec<Strip>,
    /// What each workgroup of a task shader launches.
    pub tasks: Vec<TaskOutput>,
    /// What each workgroup of a mesh shader makes.
    pub meshes: Vec<MeshOutput>,
    /// The words of each transform-feedback buffer, one vertex after another. Padding is `None`.
    pub xfb: Vec<Vec<Option<u32>>>,
    /// What `debugPrintfEXT` has printed, on the interpreter.
    pub printed: Vec<Printed>,
    /// For each of the job's steps: the scalars of each captured varying, one vertex after another.
    pub captured: Vec<BTreeMap<String, Vec<Option<Datum>>>>,
    /// For each input that a step feeds to the next, the captured varying that it gets.
    pub feedback: BTreeMap<String, String>,
    /// If the job asked for a pause before the end. There are then no other results.
    pub paused: Option<WaveState>,
}

/// Compiles the program, and runs one of its stages on a job. An emulator runs the code for its own target, whichever
/// the request names.
pub fn run(request: &Request, engine: Engine, job: &Job, includes: Option<&dyn Includes>) -> Ran {
    let request = &Request { target: engine.target().unwrap_or(request.target), ..request.clone() };
    let Linking { result, program } = Reader::new(&Parts::ALL, request, includes).link(&mut |_| {});
    let mut ran = program.map(|program| run_program(&Parts::ALL, request, &program, engine, job)).unwrap_or_default();
    ran.diagnostics.splice(..0, result.diagnostics);
    ran
}

/// A small job that gives every input and uniform of a stage a round value, or its initialiser. There is none if the
/// program does not link or lacks the stage.
pub fn sample_job(request: &Request, stage: Stage, includes: Option<&dyn Includes>) -> Option<Job> {
    sample_job_of(&Reader::new(&Parts::ALL, request, includes).link(&mut |_| {}).program?, stage)
}

pub fn sample_job_of(program: &Program, stage: Stage) -> Option<Job> {
    Some(run::verify::sample_job(&find_stage(program, Some(stage))?.shader))
}

pub fn run_program(parts: &Parts, request: &Request, program: &Program, engine: Engine, job: &Job) -> Ran {
    let mut diagnostics = Vec::new();
    let ran = execute(parts, request, program, engine, job, &mut diagnostics).unwrap_or_else(|fault| {
        diagnostics.push(fault);
        Ran::default()
    });
    let diagnostics = locate(diagnostics, &program.sources);
    Ran { ok: all_pass(&diagnostics), diagnostics, ..ran }
}

/// The first, if none is named.
pub(super) fn find_stage(program: &Program, wanted: Option<Stage>) -> Option<&LinkedStage> {
    program.stages.iter().find(|stage| wanted.is_none_or(|wanted| wanted == stage.shader.stage.public()))
}

fn execute(
    parts: &Parts,
    request: &Request,
    program: &Program,
    engine: Engine,
    job: &Job,
    warnings: &mut Vec<source::Diagnostic>,
) -> Result<Ran, source::Diagnostic> {
    let error = |message: String| source::Diagnostic::error(None, message);
    let stage =
        find_stage(program, job.stage).ok_or_else(|| error("the program lacks the stage that the job names".into()))?;
    let LinkedStage { shader: linked, destination } = stage;
    let mut setup = job.set_up(linked).map_err(error)?;

    let pipeline = match engine.target() {
        Some(target) => {
            Pipeline { backend: Some(parts.backend(target)?), keeps_hardware_ir: true, ..request.pipeline() }
        }
        None => {
            let pipeline = Pipeline { makes_final_ir: true, ..request.pipeline() };
            parts.backend(request.target).map_or(pipeline, |backend| pipeline.settled_for(stage, backend))
        }
    };
    let products = pipeline.run(linked.clone(), destination, Watchers::default()).complete()?;
    let prints = linked.function.any(|value| linked.function[value].op == ir::Op::printf);
    if prints && engine != Engine::Ir {
        warnings.push(source::Diagnostic::warning(None, "`debugPrintfEXT` prints only on the interpreter"));
    }
    let printer = RefCell::new(Printer::default());
    let print = |step: &Step| printer.borrow_mut().observe(step);
    let runner = match engine.target() {
        Some(target) => products.emulated(parts.emulator(target)?, destination),
        None => products.final_ir.as_ref().map(|final_ir| {
            let settings = interpreter::Settings { subgroup_size: pipeline.lanes as usize, ..Default::default() };
            let interpreter = Interpreter::new(final_ir, &destination.capture, settings);
            Box::new(if prints { interpreter.observed_by(&print) } else { interpreter }) as Box<dyn run::Executor>
        }),
    };

    let runner = runner.expect("the pipeline made what it was asked for");
    let mut history = History::until_last_step(job, linked, &destination.capture, &*runner).map_err(error)?;
    if let Some(last_job) = &history.next_job {
        setup = last_job.set_up(linked).map_err(error)?;
    }
    if history.has_fed_undefined {
        warnings.push(source::Diagnostic::warning(None, "an undefined value was captured, and fed back as zero"));
    }

    let finished = match setup.run(&*runner) {
        Ok(finished) => finished,
        Err(Stop::StepLimit(Some(wave))) if job.pause_after.is_some() => {
            return Ok(Ran { paused: Some(WaveState::of(*wave)), ..Ran::default() });
        }
        Err(stop) => return Err(error(stop.to_string())),
    };
    if let Some(reason) = finished.resources.unpredictable {
        warnings.push(source::Diagnostic::warning(None, format!("another GPU may give other results: {reason}")));
    }
    let Results { buffers, textures, outputs, patch, strips, tasks, meshes, xfb } =
        Results::of(linked, &destination.capture, job, &finished);
    // Passes have added origins, which only the final IR has.
    let printed = printed(printer.take(), products.final_ir.as_ref().unwrap_or(linked), &program.sources, warnings);
    history.record(&destination.capture, &xfb);
    let History { captured, feedback, .. } = history;
    Ok(Ran {
        buffers,
        textures,
        outputs,
        patch,
        strips,
        tasks,
        meshes,
        xfb,
        printed,
        captured,
        feedback,
        ..Ran::default()
    })
}
