//! Verify: runs each stage before and after every pass, and then its machine code.

use link::LinkedStage;
use middle::pipeline::Snapshot;
use middle::pipeline::table::Pass;
use run::verify::{Checked, Checker, Finding, fitted_job};
use serde::Serialize;

use super::program::{Linking, Program, Reader};
use super::result::{all_pass, locate};
use super::{Diagnostic, Includes, Job, Request, Stage};
use crate::parts::{Emulator, Parts};
use crate::pipeline::{Phase, Pipeline, Watchers};

pub(super) const JOBS: u32 = 4;

/// The result of [`verify`] or [`compare`](super::compare).
#[derive(Clone, Debug, Default, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[non_exhaustive]
pub struct Verified {
    /// No diagnostic is an error. To [`verify`], a difference is one.
    pub ok: bool,
    pub diagnostics: Vec<Diagnostic>,
    pub stages: Vec<Verification>,
}

/// What the runs of one stage showed.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify), tsify(missing_as_null))]
#[non_exhaustive]
pub struct Verification {
    pub stage: Stage,
    pub verdict: Verdict,
    /// In words: on how many jobs all agreed, why none could tell, or what differs.
    pub detail: String,
    /// The first pass that changed a result, or the target if that was the back end.
    pub pass: Option<String>,
    /// A job that shows the difference.
    pub job: Option<Job>,
}

/// Whether the forms of a stage compute the same.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[strum(serialize_all = "lowercase")]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Verdict {
    /// Every form agreed on every job.
    Same,
    /// None differed, but some job raced, did not finish, or depended on rounding or on undefined values.
    Inconclusive,
    Differs,
}

/// Runs each stage on seeded edge and random inputs, before and after every pass and as machine code.
pub fn verify(request: &Request, includes: Option<&dyn Includes>) -> Verified {
    let Linking { result, program } = Reader::new(&Parts::ALL, request, includes).link(&mut |_| {});
    let mut verified = program.map(|program| verify_program(&Parts::ALL, request, &program)).unwrap_or_default();
    verified.diagnostics.splice(..0, result.diagnostics);
    verified
}

pub fn verify_program(parts: &Parts, request: &Request, program: &Program) -> Verified {
    let mut stages = Vec::new();
    let mut faults = Vec::new();
    for stage in &program.stages {
        match verify_stage(parts, request, stage) {
            Ok(verification) => {
                if let Verification { pass: Some(pass), stage, detail, .. } = &verification {
                    let message = format!("`{pass}` changes the {} shader's results: {detail}", stage.description());
                    faults.push(source::Diagnostic::error(None, message));
                }
                stages.push(verification);
            }
            Err(fault) => faults.push(fault),
        }
    }
    let diagnostics = locate(faults, &program.sources);
    Verified { ok: all_pass(&diagnostics), diagnostics, stages }
}

fn verify_stage(parts: &Parts, request: &Request, stage: &LinkedStage) -> Result<Verification, source::Diagnostic> {
    let backend = parts.backend(request.target)?;
    let pipeline = Pipeline { backend: Some(backend), ..request.pipeline() }.settled_for(stage, backend);
    let job = |round| fitted_job(&stage.shader, &stage.destination.capture, pipeline.lanes as usize, round);
    let jobs: Vec<_> = (0..JOBS).map(job).collect();
    let Checked { findings, culprit } = check_stage(stage, pipeline, parts.emulator(request.target)?, &jobs)?;
    let pass = culprit.map(String::from);
    Ok(Verification { pass, ..Verification::of(stage.shader.stage.public(), &findings, &jobs) })
}

/// Runs the pipeline once, and checks the IR after each pass and then the machine code, if it has a back end. The
/// interpreter does not know a back end's own instructions, so those passes are checked together, by their result.
/// The pipeline must be [settled](Pipeline::settled_for) for the stage.
pub fn check_stage(
    stage: &LinkedStage,
    pipeline: Pipeline,
    emulator: &Emulator,
    jobs: &[Job],
) -> Result<Checked, source::Diagnostic> {
    let mut checker = Checker::new(stage, pipeline.lanes as usize, jobs);
    let mut inspect = |phase, name, snapshot: Snapshot| {
        let (Phase::Common | Phase::Final, Snapshot::Ir(shader)) = (phase, snapshot) else { return };
        if Pass::named(name).is_ok_and(|pass| pass.is_lossy) {
            checker.start_from(shader);
        } else {
            checker.check_ir(name, shader);
        }
    };
    let pipeline = Pipeline { makes_final_ir: true, keeps_hardware_ir: true, ..pipeline };
    let watchers = Watchers { observer: None, inspector: Some(&mut inspect) };
    let products = pipeline.run(stage.shader.clone(), &stage.destination, watchers).complete()?;
    if let Some((final_ir, engine)) = products.final_ir.as_ref().zip(products.emulated(emulator, &stage.destination)) {
        checker.check_machine_code(emulator.target.into(), final_ir, &*engine);
    }
    checker.finish().map_err(|message| source::Diagnostic::error(None, message))
}

impl Verification {
    /// Sums up a finding for each job.
    pub(super) fn of(stage: Stage, findings: &[Finding], jobs: &[Job]) -> Self {
        let differing = findings.iter().position(|finding| matches!(finding, Finding::Differs(_)));
        let agreed = findings.iter().filter(|&finding| *finding == Finding::Same).count();
        let count = findings.len();
        let (verdict, detail) = match differing.map(|job| &findings[job]).or(findings.iter().max()) {
            Some(Finding::Differs(difference)) => (Verdict::Differs, difference.clone()),
            Some(&Finding::Inconclusive(reason)) if agreed == 0 => (Verdict::Inconclusive, reason.into()),
            Some(Finding::Inconclusive(reason)) => {
                (Verdict::Inconclusive, format!("{agreed} of {count} jobs agree, but on another {reason}"))
            }
            _ => (Verdict::Same, format!("{agreed} of {count} jobs agree, and none differs")),
        };
        Self { stage, verdict, detail, pass: None, job: differing.map(|job| jobs[job].clone()) }
    }
}
