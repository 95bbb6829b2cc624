//! The `stats` command.

use std::path::Path;

use indicatif::{ProgressBar, ProgressStyle};
use serde::Serialize;
use shaderlens::{Diagnostic, Emit, Request, Severity, Stats};

use crate::arguments::{Program, StatsOptions};
use crate::baseline::{self, Run};
use crate::{Failure, Outcome, Shell, json_line, print};

/// Fewer files are done before a bar could be read.
const LONG_BATCH: usize = 20;

#[derive(Serialize)]
struct Line {
    format: u32,
    file: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    entry_point: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<String>,
    #[serde(flatten)]
    stats: Option<Stats>,
}

impl Line {
    fn new(file: String, entry_point: Option<String>, result: Result<Stats, String>) -> Self {
        Self { format: baseline::FORMAT, file, entry_point, error: result.as_ref().err().cloned(), stats: result.ok() }
    }

    fn text(&self) -> String {
        let result = self.stats.as_ref().map(Stats::to_string).or(self.error.clone()).unwrap_or_default();
        format!("{}: {result}\n", baseline::label(&self.file, self.entry_point.as_deref()))
    }
}

impl Shell {
    pub fn stats(&self, program: &Program, options: &StatsOptions) -> Outcome {
        let read = |path: &Path| {
            let unreadable = |reason| format!("{} is not what `stats --json` prints: {reason}", self.files.name(path));
            Run::parse(&self.files.read(path)?).map_err(unreadable)
        };
        let (old, mut printed, mut outcome) =
            (options.baseline.as_deref().map(read).transpose()?, String::new(), Ok(()));
        let count = program.files.len();
        let bar = if count < LONG_BATCH { ProgressBar::hidden() } else { ProgressBar::new(count as u64) };
        bar.set_style(
            ProgressStyle::with_template("{wide_bar} {pos}/{len}, {eta} left").expect("the template is sound"),
        );
        for path in bar.wrap_iter(program.files.iter()) {
            let lines = match self.request(program, &[path], &[Emit::Bin]) {
                Ok(request) => self.measure(program, request),
                Err(message) => {
                    outcome = Err(Failure::Usage(message.clone()));
                    vec![Line::new(self.files.name(path), None, Err(message))]
                }
            };
            for line in lines {
                outcome = outcome.and(if line.error.is_some() { Err(Failure::Shader) } else { Ok(()) });
                printed += &json_line(&line);
                if options.json || old.is_none() || line.error.is_some() {
                    bar.suspend(|| print(&if options.json { json_line(&line) } else { line.text() }))?;
                }
            }
        }
        bar.finish_and_clear();
        let Some(old) = old else { return outcome };
        let comparison = baseline::compare(&old, &Run::parse(&printed)?);
        if options.json {
            eprint!("{}", comparison.report)
        } else {
            print(&comparison.report)?
        }
        if options.fail_if_hurt && comparison.compared == 0 {
            return outcome.and(Err(Failure::Usage("no file has the name that it has in the baseline".into())));
        }
        outcome.and(if options.fail_if_hurt && comparison.is_hurt { Err(Failure::Shader) } else { Ok(()) })
    }

    /// A line for the one source of a request or, in WGSL, for each of its entry points.
    fn measure(&self, program: &Program, mut request: Request) -> Vec<Line> {
        let (file, mut entry_points) = (request.sources[0].name.clone(), Vec::new());
        if request.sources[0].is_wgsl() && request.entry_point.is_none() {
            let found = shaderlens::check(&request, None).entry_points.into_iter();
            let wanted = found.filter(|entry| request.sources[0].stage().is_none_or(|stage| stage == entry.stage));
            entry_points.extend(wanted.map(|entry| Some(entry.name)));
        }
        if entry_points.is_empty() {
            entry_points.push(request.entry_point.clone().filter(|_| request.sources[0].is_wgsl()));
        }
        let line = |entry_point: Option<String>| {
            request.entry_point.clone_from(&entry_point);
            let mut compiled = self.build(program, &request);
            let error = compiled.diagnostics.iter().find(|diagnostic| diagnostic.severity == Severity::Error);
            let error = error.map(Diagnostic::to_string).unwrap_or_default();
            Line::new(file.clone(), entry_point, compiled.stages.pop().and_then(|stage| stage.stats).ok_or(error))
        };
        entry_points.into_iter().map(line).collect()
    }
}
