//! The `stats` command.

use std::path::Path;

use cpu_time::ThreadTime;
use indicatif::{ProgressBar, ProgressStyle};
use serde::Serialize;
use serde_json::{Map, Value, json};
use shaderlens::{Diagnostic, Emit, Request, Severity, StageOutput};

use crate::arguments::{Program, StatsOptions};
use crate::baseline::{self, Baseline, Permutation, Record};
use crate::comparison::Comparison;
use crate::{Failure, Outcome, Shell, json_line, print};

/// Fewer files are done before a bar could be read.
const LONG_BATCH: usize = 20;

#[derive(Clone, Serialize)]
struct Line {
    format: u32,
    file: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    entry_point: Option<String>,
    #[serde(flatten)]
    permutation: Permutation,
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<String>,
    #[serde(flatten)]
    figures: Map<String, Value>,
    #[serde(skip)]
    summary: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    milliseconds: Option<f64>,
}

impl Line {
    fn text(&self) -> String {
        let label = baseline::label(&self.file, self.entry_point.as_deref());
        let figures = self.summary.as_ref().map(|summary| format!("{summary}, cost {}", self.figures["cost"]));
        let result = figures.or(self.error.clone()).unwrap_or_default();
        let time = self.milliseconds.map(|milliseconds| format!(", {milliseconds:.2} ms")).unwrap_or_default();
        format!("{label}: {result}{time}\n")
    }
}

/// The target's metrics, and the released statistics if it has them.
fn figures(stage: &StageOutput) -> Map<String, Value> {
    let mut figures = Map::from_iter(stage.metrics.iter().map(|metric| (metric.name.into(), metric.value.into())));
    if let Value::Object(released) = json!(stage.stats) {
        figures.extend(released);
    }
    figures
}

fn permutation(program: &Program) -> Permutation {
    let request = program.request(Vec::new());
    Permutation {
        target: request.target.to_string(),
        wave: request.lanes(),
        wave_is_chosen: request.leaves_wave_open(),
        preset: request.preset.to_string(),
        stage: program.stage.map(|stage| stage.to_string()),
        defines: request.defines,
        constants: request.spec,
    }
}

fn progress_bar(files: usize) -> ProgressBar {
    let bar = if files < LONG_BATCH { ProgressBar::hidden() } else { ProgressBar::new(files as u64) };
    bar.with_style(ProgressStyle::with_template("{wide_bar} {pos}/{len}, {eta} left").expect("the template is sound"))
}

/// What a file is compiled for: each entry point of WGSL, or of a SPIR-V module with several, or else once.
fn entry_points(request: &Request) -> Vec<Option<String>> {
    let source = &request.sources[0];
    if !source.is_wgsl() && !source.is_spirv() {
        return vec![None];
    }
    if request.entry_point.is_some() {
        return vec![request.entry_point.clone()];
    }
    let mut found = shaderlens::check(request, None).entry_points;
    let wanted = if source.is_spirv() { source.stage } else { source.stage() };
    found.retain(|entry| wanted.is_none_or(|stage| stage == entry.stage));
    if found.is_empty() || (source.is_spirv() && found.len() == 1) {
        // If there is none, the compiler will say why.
        return vec![None];
    }
    found.into_iter().map(|entry| Some(entry.name)).collect()
}

impl Shell {
    pub fn stats(&self, program: &Program, options: &StatsOptions) -> Outcome {
        let baseline = options.baseline.as_deref().map(|path| self.baseline(path)).transpose()?;
        crate::note_preset(program);
        let permutation = permutation(program);
        let mut json = String::new();
        let mut outcome = Ok(());
        let bar = progress_bar(program.files.len());
        for path in bar.wrap_iter(program.files.iter()) {
            let blank = Line {
                format: baseline::FORMAT,
                file: self.files.name(path),
                entry_point: None,
                permutation: permutation.clone(),
                error: None,
                figures: Map::new(),
                summary: None,
                milliseconds: None,
            };
            let lines = self.measure(program, path, &blank, options).unwrap_or_else(|message| {
                outcome = Err(Failure::Usage(message.clone()));
                vec![Line { error: Some(message), ..blank }]
            });
            for line in lines {
                if line.error.is_some() {
                    outcome = outcome.and(Err(Failure::Shader));
                }
                let as_json = json_line(&line);
                if options.json {
                    bar.suspend(|| print(&as_json))?;
                } else if baseline.is_none() || line.error.is_some() {
                    bar.suspend(|| print(&line.text()))?;
                }
                json += &as_json;
            }
        }
        bar.finish_and_clear();
        let Some(baseline) = baseline else { return outcome };
        outcome.and(judge(&Comparison::new(&baseline, &Record::parse_all(&json)?, &options.metric), options))
    }

    fn baseline(&self, path: &Path) -> Result<Baseline, String> {
        let unreadable = |reason| format!("{} is not what `stats --json` prints: {reason}", self.files.name(path));
        Baseline::parse(&self.files.read(path)?).map_err(unreadable)
    }

    /// A line for a file or, in WGSL, for each of its entry points. The error is why the file cannot be read.
    fn measure(
        &self,
        program: &Program,
        path: &Path,
        blank: &Line,
        options: &StatsOptions,
    ) -> Result<Vec<Line>, String> {
        let start = ThreadTime::now();
        let mut request = self.request(program, &[path], &[Emit::Bin])?;
        let reading = start.elapsed();

        let mut lines = Vec::new();
        for entry_point in entry_points(&request) {
            request.entry_point.clone_from(&entry_point);
            let start = ThreadTime::now();
            let mut compiled = self.build(program, &request);
            let milliseconds = 1000.0 * (reading + start.elapsed()).as_secs_f64();
            let error = compiled.diagnostics.iter().find(|diagnostic| diagnostic.severity == Severity::Error);
            let stage = compiled.stages.pop().filter(|_| compiled.ok);
            let wave = stage.as_ref().and_then(|stage| stage.wave).unwrap_or(blank.permutation.wave);
            lines.push(Line {
                entry_point,
                permutation: Permutation { wave, ..blank.permutation.clone() },
                error: error.map(Diagnostic::to_string),
                figures: stage.as_ref().map(figures).unwrap_or_default(),
                summary: stage.and_then(|stage| stage.summary),
                milliseconds: options.time.then_some(milliseconds),
                ..blank.clone()
            });
        }
        Ok(lines)
    }
}

fn judge(comparison: &Comparison, options: &StatsOptions) -> Outcome {
    if options.json {
        eprint!("{comparison}");
    } else {
        print(&comparison.to_string())?;
    }
    if !options.fail_if_hurt {
        Ok(())
    } else if comparison.is_hurt() {
        Err(Failure::Shader)
    } else if comparison.is_unsure() {
        Err(Failure::Usage("the baseline has lines that cannot be told apart; record it again".into()))
    } else if comparison.compared == 0 {
        Err(Failure::Usage("the baseline has none of these files with these settings".into()))
    } else {
        Ok(())
    }
}
