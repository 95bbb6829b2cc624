//! Whether two programs, or one under two sets of options, compute the same.

use ir::Shader;
use link::LinkedStage;
use run::verify::{Finding, Reference, adopt_names, fitted_job, twin_job};
use strum::VariantArray;

use super::program::{Program, Reader};
use super::result::locate;
use super::verify::JOBS;
use super::{Diagnostic, Includes, Job, Request, Stage, Verification, Verified};
use crate::parts::Parts;
use crate::pipeline::{Pipeline, Watchers};

struct FinalStage<'a> {
    linked: &'a LinkedStage,
    final_ir: Shader,
    lanes: usize,
}

/// Runs the final IR of each stage of both programs on the same seeded inputs, matched by name or else by
/// location and binding. Here a difference is a verdict and no error.
pub fn compare(before: &Request, after: &Request, includes: Option<&dyn Includes>) -> Verified {
    link_and_compare(before, after, None, includes)
}

/// As [`compare`], on one job of the caller's.
pub fn compare_on(before: &Request, after: &Request, job: &Job, includes: Option<&dyn Includes>) -> Verified {
    link_and_compare(before, after, Some(job), includes)
}

fn link_and_compare(before: &Request, after: &Request, job: Option<&Job>, includes: Option<&dyn Includes>) -> Verified {
    let [old, new] = [before, after].map(|request| Reader::new(&Parts::ALL, request, includes).link(&mut |_| {}));
    let mut verified = match (&old.program, &new.program) {
        (Some(old), Some(new)) => compare_programs([(before, old), (after, new)], job),
        _ => Verified::default(),
    };
    verified.diagnostics.splice(..0, old.result.diagnostics.into_iter().chain(new.result.diagnostics));
    verified
}

pub fn compare_programs(sides: [(&Request, &Program); 2], job: Option<&Job>) -> Verified {
    let [(old_request, old), (new_request, new)] = sides;
    let mut new = new.clone();
    for stage in &mut new.stages {
        if let Some(counterpart) = old.stages.iter().find(|old| old.shader.stage == stage.shader.stage) {
            adopt_names(&mut stage.shader, &counterpart.shader);
        }
    }
    let sides = [(old_request, old), (new_request, &new)];
    let (before, after) = match sides.map(|(request, program)| final_stages(request, program)) {
        [Ok(before), Ok(after)] => (before, after),
        [Err(diagnostics), _] | [_, Err(diagnostics)] => return Verified { diagnostics, ..Verified::default() },
    };
    let mut stages = Vec::new();
    for &stage in Stage::VARIANTS {
        let is_this = |found: &&FinalStage| found.final_ir.stage.public() == stage;
        match (before.iter().find(is_this), after.iter().find(is_this)) {
            (Some(old), Some(new)) => stages.push(compare_stage(old, new, job)),
            (None, None) => {}
            _ => {
                let unmatched = Finding::Inconclusive("only one of the programs has this stage");
                stages.push(Verification::of(stage, &[unmatched], &[]));
            }
        }
    }
    Verified { ok: true, diagnostics: Vec::new(), stages }
}

fn final_stages<'a>(request: &Request, program: &'a Program) -> Result<Vec<FinalStage<'a>>, Vec<Diagnostic>> {
    let pipeline = Pipeline { makes_final_ir: true, ..request.pipeline() };
    let finish = |linked: &'a LinkedStage| {
        let products = pipeline.run(linked.shader.clone(), &linked.destination, Watchers::default());
        let final_ir = products.final_ir.ok_or_else(|| locate(products.faults, &program.sources))?;
        Ok(FinalStage { linked, final_ir, lanes: pipeline.lanes as usize })
    };
    program.stages.iter().map(finish).collect()
}

fn compare_stage(old: &FinalStage, new: &FinalStage, given: Option<&Job>) -> Verification {
    let jobs: Vec<_> = match given {
        Some(job) => vec![job.clone()],
        None => (0..JOBS).map(|round| old.job(round)).collect(),
    };
    let check = |(job, round)| {
        let twin =
            given.cloned().unwrap_or_else(|| twin_job(&new.linked.shader, new.job(round), &old.linked.shader, job));
        match (old.reference(job), new.reference(&twin)) {
            (Ok(old), Ok(new)) => old.compare_program(&new),
            _ => Finding::Inconclusive("the two cannot run on the same inputs"),
        }
    };
    let findings: Vec<_> = jobs.iter().zip(0..).map(check).collect();
    Verification::of(old.final_ir.stage.public(), &findings, &jobs)
}

impl FinalStage<'_> {
    fn job(&self, round: u32) -> Job {
        fitted_job(&self.linked.shader, &self.linked.destination.capture, self.lanes, round)
    }

    fn reference(&self, job: &Job) -> Result<Reference<'_>, String> {
        Reference::new(&self.linked.shader, self.final_ir.clone(), &self.linked.destination.capture, self.lanes, job)
    }
}
