//! Checks that two forms of a stage compute the same.

mod fit;
mod inputs;
mod observe;
mod reference;
mod sample;
mod tolerance;

use super::job::Job;
use super::launch::Launcher;
use crate::back::amd::{self, Target};
use crate::diagnostic::Diagnostic;
use crate::ir::Shader;
use crate::pipeline::Passes;
use crate::pipeline::table::Pass;

pub use fit::fitted_job;
pub use inputs::job as random_job;
pub use reference::Reference;
pub use sample::sample_job;

/// What one job shows. The greater of two findings is the one that counts.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Finding {
    Same,
    /// With the reason.
    Inconclusive(&'static str),
    /// With the first difference.
    Differs(String),
}

/// Compiles portable IR without the `skipped` passes, and compares the emulator's results for each job with the
/// interpreter's on the final IR.
pub fn check_machine_code(
    linked: &Shader,
    portable: &Shader,
    target: Target,
    skipped: &[String],
    jobs: &[Job],
) -> Result<Vec<Finding>, Diagnostic> {
    let mut shader = portable.clone();
    Passes::new(&mut shader, &mut |_| {}).skipping(skipped).lower_for_hardware();
    let program = amd::compile(shader.clone(), target, &mut |_| {})?;
    let mut final_ir = shader.clone();
    Passes::new(&mut final_ir, &mut |_| {}).skipping(skipped).lower_interface();
    let launcher = Launcher { shader: &shader, capture: target.capture, program: &program };
    let check = |job| {
        let refer = |shader: &Shader| Reference::new(linked, shader.clone(), target.capture, target.wave.lanes(), job);
        let finding = refer(&final_ir)?.compare(&launcher);
        if !matches!(finding, Finding::Differs(_)) {
            return Ok(finding);
        }
        // The final IR has offsets in place of arrays, so only the linked IR can tell that the job broke a rule.
        let source = refer(linked)?;
        Ok(match source.expected {
            Err(reason) => Finding::Inconclusive(reason),
            Ok(_) if source.has_strayed => Finding::Inconclusive(reference::STRAYS),
            Ok(_) => finding,
        })
    };
    jobs.iter().map(check).collect::<Result<_, String>>().map_err(|message| Diagnostic::error(None, message))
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
