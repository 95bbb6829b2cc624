//! Checks that two forms of a stage compute the same.

mod fit;
mod inputs;
mod observe;
mod reference;
mod sample;
mod tolerance;
mod twin;
mod type_map;

use ir::Shader;
use link::LinkedStage;

use crate::engine::Executor;
use crate::job::Job;

pub use fit::fitted_job;
pub use inputs::job as random_job;
pub use reference::Reference;
pub use sample::sample_job;
pub use twin::{adopt_names, twin_job};

/// What one job shows. The greater of two findings is the one that counts.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Finding {
    Same,
    /// With the reason.
    Inconclusive(&'static str),
    /// With the first difference.
    Differs(String),
}

/// Compares each form that a stage takes with the linked IR, on the same jobs, until one differs.
pub struct Checker<'a> {
    stage: &'a LinkedStage,
    subgroup_size: usize,
    jobs: &'a [Job],
    /// One for each job. The error is why the interpreter cannot run the stage.
    references: Result<Vec<Reference<'a>>, String>,
    findings: Vec<Finding>,
    culprit: Option<&'static str>,
}

pub struct Checked {
    /// One for each job.
    pub findings: Vec<Finding>,
    /// The first step that changed a result.
    pub culprit: Option<&'static str>,
}

impl<'a> Checker<'a> {
    pub fn new(stage: &'a LinkedStage, subgroup_size: usize, jobs: &'a [Job]) -> Self {
        let findings = vec![Finding::Same; jobs.len()];
        let mut checker = Self { stage, subgroup_size, jobs, references: Ok(Vec::new()), findings, culprit: None };
        checker.start_from(&stage.shader);
        checker
    }

    /// Compares later forms with this one, since the pass that made it gives up accuracy on purpose.
    pub fn start_from(&mut self, shader: &Shader) {
        self.references = self.jobs.iter().map(|job| self.reference(shader, job)).collect();
        for (finding, reference) in self.findings.iter_mut().zip(self.references.iter().flatten()) {
            if let Err(reason) = reference.expected {
                *finding = Finding::Inconclusive(reason).max(finding.clone());
            }
        }
    }

    pub fn check_ir(&mut self, pass: &'static str, shader: &Shader) {
        self.check(pass, |checker, job| Some(checker.references.as_ref().ok()?[job].compare_ir(shader)));
    }

    /// Compares the emulator's results with the interpreter's on the final IR.
    pub fn check_machine_code(&mut self, target: &'static str, final_ir: &Shader, emulator: &dyn Executor) {
        self.check(target, |checker, job| {
            let source = &checker.references.as_ref().ok()?[job];
            let mut last = checker.reference(final_ir, &checker.jobs[job]).ok()?;
            // An overrun that a pass has brought in is no excuse for a fault.
            last.has_overrun_a_buffer = source.has_overrun_a_buffer;
            let finding = last.compare(emulator);
            // The final IR has offsets in place of arrays, so only an earlier form can tell that the job broke a rule.
            Some(match source.expected {
                Err(reason) => Finding::Inconclusive(reason),
                Ok(_) if source.has_read_out_of_bounds && finding != Finding::Same => {
                    Finding::Inconclusive(reference::READS_OUT_OF_BOUNDS)
                }
                Ok(_) => finding,
            })
        });
    }

    pub fn finish(self) -> Result<Checked, String> {
        self.references?;
        Ok(Checked { findings: self.findings, culprit: self.culprit })
    }

    /// `compare` gives `None` if the interpreter cannot run what it would compare with.
    fn check(&mut self, step: &'static str, compare: impl Fn(&Self, usize) -> Option<Finding>) {
        for job in 0..self.jobs.len() {
            if self.culprit.is_some() {
                return;
            }
            let finding = compare(self, job).unwrap_or(Finding::Inconclusive("the interpreter cannot run it"));
            if matches!(finding, Finding::Differs(_)) {
                self.culprit = Some(step);
            }
            self.findings[job] = finding.max(self.findings[job].clone());
        }
    }

    fn reference(&self, shader: &Shader, job: &Job) -> Result<Reference<'a>, String> {
        let LinkedStage { shader: linked, destination } = self.stage;
        Reference::new(linked, shader.clone(), &destination.capture, self.subgroup_size, job)
    }
}
