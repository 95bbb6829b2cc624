//! Verify: runs each stage before and after every pass, and then its machine code.

use serde::Serialize;

use super::session::Session;

use super::{Diagnostic, Includes, Job, Request, Stage};
use crate::back::amd::Target;
use crate::diagnostic;
use crate::link::LinkedStage;
use crate::pipeline::Passes;
use crate::run::verify::{Culprit, Finding, check_machine_code, check_passes, fitted_job};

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
    let (mut session, mut stages) = (Session::new(request, includes), Vec::new());
    session.attempt(|session| {
        for stage in session.linked_stages()? {
            let verification = verify_stage(&stage, request)?;
            let fault = verification.pass.as_ref().map(|pass| {
                format!(
                    "`{pass}` changes the {} shader's results: {}",
                    verification.stage.description(),
                    verification.detail
                )
            });
            session.diagnostics.extend(fault.map(|message| diagnostic::Diagnostic::error(None, message)));
            stages.push(verification);
        }
        Ok(())
    });
    let (ok, diagnostics) = session.report();
    Verified { ok, diagnostics, stages }
}

fn verify_stage(stage: &LinkedStage, request: &Request) -> Result<Verification, diagnostic::Diagnostic> {
    let (linked, target) = (&stage.shader, Target::new(&stage.destination, request.wave_size()?));
    let jobs = Vec::from_iter((0..JOBS).map(|round| fitted_job(linked, target.capture, target.wave.lanes(), round)));
    let (mut findings, mut culprit) = check_passes(linked, target, &jobs, |inspect| {
        Passes::new(&mut linked.clone(), &mut |_| {}).skipping(&request.skip).inspected(inspect).make_final();
    })?;
    if culprit.is_none() {
        let mut portable = linked.clone();
        Passes::new(&mut portable, &mut |_| {}).skipping(&request.skip).make_portable();
        let machine = check_machine_code(linked, &portable, target, &request.skip, &jobs)?;
        findings = findings.into_iter().zip(machine).map(|(passes, machine)| passes.max(machine)).collect();
        culprit = findings
            .iter()
            .position(|finding| matches!(finding, Finding::Differs(_)))
            .map(|job| Culprit { pass: request.target.into(), job });
    }
    let pass = culprit.map(|culprit| culprit.pass.into());
    Ok(Verification { pass, ..Verification::of(linked.stage, &findings, &jobs) })
}

impl Verification {
    /// Sums up a finding for each job.
    pub(super) fn of(stage: Stage, findings: &[Finding], jobs: &[Job]) -> Self {
        let differing = findings.iter().position(|finding| matches!(finding, Finding::Differs(_)));
        let agreed = findings.iter().filter(|&finding| *finding == Finding::Same).count();
        let (verdict, detail) = match differing.map(|job| &findings[job]).or(findings.iter().max()) {
            Some(Finding::Differs(difference)) => (Verdict::Differs, difference.clone()),
            Some(&Finding::Inconclusive(reason)) if agreed == 0 => (Verdict::Inconclusive, reason.into()),
            Some(Finding::Inconclusive(reason)) => {
                (Verdict::Inconclusive, format!("{agreed} of {JOBS} jobs agree, but on another {reason}"))
            }
            _ => (Verdict::Same, format!("{agreed} of {JOBS} jobs agree, and none differs")),
        };
        Self { stage, verdict, detail, pass: None, job: differing.map(|job| jobs[job].clone()) }
    }
}
