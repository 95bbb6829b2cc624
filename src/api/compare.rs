//! Whether two programs, or one under two sets of options, compute the same.

use std::collections::BTreeMap;

use super::session::Session;

use super::verify::JOBS;
use super::{Includes, Job, Request, Verification, Verified};
use crate::diagnostic::Diagnostic;
use crate::ir::Shader;
use crate::link::LinkedStage;
use crate::pipeline::Passes;
use crate::run::interpreter::{Interpreter, Settings};
use crate::run::verify::{Finding, Reference, random_job};

struct FinalStage {
    linked: LinkedStage,
    final_ir: Shader,
    lanes: usize,
}

/// Runs the final IR of each stage that both programs have on the same seeded inputs, matched by name. Here a
/// difference is a verdict and no error.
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
    for old in &before {
        let stage = old.final_ir.stage;
        let Some(new) = after.iter().find(|new| new.final_ir.stage == stage) else { continue };
        let jobs = Vec::from_iter((0..JOBS).map(|round| random_job(&old.linked.shader, round)));
        let check = |(job, round)| {
            check(old, new, job, round).unwrap_or(Finding::Inconclusive("the two cannot run on the same inputs"))
        };
        verified.stages.push(Verification::of(stage, &Vec::from_iter(jobs.iter().zip(0..).map(check)), &jobs));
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

fn check(old: &FinalStage, new: &FinalStage, job: &Job, round: u32) -> Result<Finding, String> {
    fn share<T: Clone>(own: &mut BTreeMap<String, T>, shared: &BTreeMap<String, T>) {
        own.iter_mut().for_each(|(name, data)| shared.get(name).into_iter().for_each(|same| data.clone_from(same)));
    }
    let mut twin = random_job(&new.linked.shader, round);
    share(&mut twin.inputs, &job.inputs);
    share(&mut twin.uniforms, &job.uniforms);
    share(&mut twin.buffers, &job.buffers);
    share(&mut twin.textures, &job.textures);
    let [old_capture, capture] = [old, new].map(|stage| &stage.linked.destination.capture);
    let reference = Reference::new(&old.linked.shader, old.final_ir.clone(), old_capture, old.lanes, job)?;
    let engine = Interpreter::new(&new.final_ir, capture, Settings { subgroup_size: new.lanes, ..Settings::default() });
    Ok(reference.compare_with(twin.set_up(&new.linked.shader)?, &engine, &new.linked.shader, capture))
}
