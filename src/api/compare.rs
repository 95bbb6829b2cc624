//! Whether two programs, or one under two sets of options, compute the same.

use std::collections::BTreeMap;

use strum::VariantArray;

use super::session::Session;
use super::verify::JOBS;
use super::{Includes, Job, Request, Stage, Verification, Verified};
use crate::diagnostic::Diagnostic;
use crate::ir::Shader;
use crate::link::LinkedStage;
use crate::pipeline::Passes;
use crate::run::verify::{Finding, Reference, fitted_job};

struct FinalStage {
    linked: LinkedStage,
    final_ir: Shader,
    lanes: usize,
}

/// Runs the final IR of each stage of both programs on the same seeded inputs, matched by name. Here a difference is a
/// verdict and no error.
pub fn compare(before: &Request, after: &Request, includes: Option<&dyn Includes>) -> Verified {
    let mut verified = Verified { ok: true, ..Verified::default() };
    let [before, after] = [before, after].map(|request| {
        let mut session = Session::new(request, includes);
        let stages = session.attempt(final_stages);
        let (ok, diagnostics) = session.report();
        verified.ok &= ok;
        verified.diagnostics.extend(diagnostics);
        stages.unwrap_or_default()
    });
    if !verified.ok {
        return verified;
    }
    for &stage in Stage::VARIANTS {
        let [old, new] = [&before, &after].map(|stages| stages.iter().find(|found| found.final_ir.stage == stage));
        match (old, new) {
            (Some(old), Some(new)) => verified.stages.push(compare_stage(old, new)),
            (None, None) => {}
            _ => {
                let unmatched = Finding::Inconclusive("only one of the programs has this stage");
                verified.stages.push(Verification::of(stage, &[unmatched], &[]));
            }
        }
    }
    verified
}

fn final_stages(session: &mut Session) -> Result<Vec<FinalStage>, Diagnostic> {
    let (request, lanes) = (session.request, session.request.wave_size()?.lanes());
    let finish = |linked: LinkedStage| {
        let mut final_ir = linked.shader.clone();
        Passes::new(&mut final_ir, &mut |_| {}).skipping(&request.skip).make_final();
        FinalStage { linked, final_ir, lanes }
    };
    Ok(session.linked_stages()?.into_iter().map(finish).collect())
}

fn compare_stage(old: &FinalStage, new: &FinalStage) -> Verification {
    let jobs = Vec::from_iter((0..JOBS).map(|round| old.job(round)));
    let check = |(job, round)| {
        let twin = with_shared_inputs(new.job(round), job);
        match (old.reference(job), new.reference(&twin)) {
            (Ok(old), Ok(new)) => old.compare_program(&new),
            _ => Finding::Inconclusive("the two cannot run on the same inputs"),
        }
    };
    let findings = Vec::from_iter(jobs.iter().zip(0..).map(check));
    Verification::of(old.final_ir.stage, &findings, &jobs)
}

/// Whatever both jobs name takes its value from `shared`.
fn with_shared_inputs(mut job: Job, shared: &Job) -> Job {
    fn share<T: Clone>(own: &mut BTreeMap<String, T>, shared: &BTreeMap<String, T>) {
        for (name, data) in own {
            if let Some(same) = shared.get(name) {
                data.clone_from(same);
            }
        }
    }
    share(&mut job.inputs, &shared.inputs);
    share(&mut job.uniforms, &shared.uniforms);
    share(&mut job.buffers, &shared.buffers);
    share(&mut job.textures, &shared.textures);
    job
}

impl FinalStage {
    fn job(&self, round: u32) -> Job {
        fitted_job(&self.linked.shader, &self.linked.destination.capture, self.lanes, round)
    }

    fn reference(&self, job: &Job) -> Result<Reference<'_>, String> {
        Reference::new(&self.linked.shader, self.final_ir.clone(), &self.linked.destination.capture, self.lanes, job)
    }
}
