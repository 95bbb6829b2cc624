//! Compiles each shader, for each target and variant, on all cores.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::time::Duration;

use cpu_time::ThreadTime;
use indicatif::{ProgressBar, ProgressStyle};
use rayon::prelude::*;
use serde::Serialize;
use serde_json::{Map, Value, json};
use shaderlens::{Diagnostic, Emit, Request, Severity, Stage, StageOutput, Target};

use crate::Shell;
use crate::arguments::Program;
use crate::baseline::{self, Permutation};
use crate::metric::Metric;
use crate::variants::Variant;

/// Fewer compiles are done before a bar could be read.
const LONG_BATCH: usize = 20;
/// As much as a program's main thread usually has, for which the compiler's limits on nesting are made.
const STACK_BYTES: usize = 8 << 20;

/// One compile. As JSON, it is a line of `stats --json`.
#[derive(Serialize)]
pub struct Line {
    format: u32,
    pub file: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub entry_point: Option<String>,
    #[serde(flatten)]
    pub permutation: Permutation,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
    #[serde(flatten)]
    figures: Map<String, Value>,
    /// Among variants: the same for those whose machine code and figures are.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub code_hash: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub milliseconds: Option<f64>,
    #[serde(skip)]
    pub summary: Option<String>,
    /// The values that were varied.
    #[serde(skip)]
    pub variant: String,
    /// The error is that the file cannot be read.
    #[serde(skip)]
    pub is_unreadable: bool,
}

pub struct Batch<'a> {
    pub program: &'a Program,
    pub paths: &'a [PathBuf],
    pub variants: &'a [Variant],
    /// With 0, one for each core.
    pub threads: usize,
    pub is_timed: bool,
}

/// A file, or one entry point of it.
struct Shader {
    file: String,
    /// The error is why the file cannot be read.
    request: Result<Request, String>,
    entry_point: Option<String>,
    reading: Duration,
}

impl Line {
    pub fn label(&self) -> String {
        baseline::label(&self.file, self.entry_point.as_deref())
    }

    pub fn figure(&self, metric: &str) -> Option<u64> {
        self.figures.get(metric)?.as_u64()
    }

    /// Each vendor has its own measure of it, which is the one figure that is better for being more.
    pub fn occupancy(&self) -> Option<(Metric, u64)> {
        let mut candidates = Metric::all().into_iter().filter(|metric| metric.more_is_better());
        candidates.find_map(|metric| Some((metric, self.figure(metric.name())?)))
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

/// The figures count too, since a workgroup's size and its shared memory are not in the code.
fn code_hash(stage: &StageOutput) -> String {
    let mut hasher = DefaultHasher::new();
    stage.bin.hash(&mut hasher);
    stage.metrics.iter().for_each(|metric| metric.value.hash(&mut hasher));
    format!("{:016x}", hasher.finish())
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

fn progress_bar(compiles: usize) -> ProgressBar {
    let bar = if compiles < LONG_BATCH { ProgressBar::hidden() } else { ProgressBar::new(compiles as u64) };
    bar.with_style(ProgressStyle::with_template("{wide_bar} {pos}/{len}, {eta} left").expect("the template is sound"))
}

/// Another target has machine code for the stage, and this one has none.
fn is_for_others(stage: Stage, target: Target) -> bool {
    let mut able = shaderlens::targets();
    able.retain(|info| info.stages.contains(&stage));
    !able.is_empty() && able.iter().all(|info| info.name != target)
}

impl Shell {
    /// The lines are in the order of the files, then of the targets, and then of the variants.
    pub fn measure(&self, batch: &Batch) -> Result<Vec<Line>, String> {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(batch.threads).stack_size(STACK_BYTES).build();
        let pool = pool.map_err(|error| format!("cannot start threads: {error}"))?;
        let shaders: Vec<_> = pool
            .install(|| batch.paths.par_iter().flat_map_iter(|path| self.shaders_in(batch.program, path)).collect());

        let mut compiles = Vec::new();
        for shader in &shaders {
            for target in batch.program.targets() {
                compiles.extend(batch.variants.iter().map(|variant| (shader, target, variant)));
            }
        }
        let bar = progress_bar(compiles.len());
        let compile = |&(shader, target, variant): &(&Shader, Target, &Variant)| {
            let line = self.line(batch, shader, target, variant);
            bar.inc(1);
            line
        };
        let lines = pool.install(|| compiles.par_iter().with_max_len(1).filter_map(compile).collect());
        bar.finish_and_clear();
        Ok(lines)
    }

    fn shaders_in(&self, program: &Program, path: &Path) -> Vec<Shader> {
        let start = ThreadTime::now();
        let request = self.request(program, &[path], &[Emit::Bin]);
        let reading = start.elapsed();
        let entry_points = request.as_ref().map_or(vec![None], entry_points);
        let shader =
            |entry_point| Shader { file: self.files.name(path), request: request.clone(), entry_point, reading };
        entry_points.into_iter().map(shader).collect()
    }

    /// Among all targets, one that lacks the shader's stage gives no line.
    fn line(&self, batch: &Batch, shader: &Shader, target: Target, variant: &Variant) -> Option<Line> {
        let program = batch.program;
        let sources = shader.request.as_ref().map(|request| request.sources.clone()).unwrap_or_default();
        let mut request = program.request_for(target, sources);
        request.emit = Some(vec![Emit::Bin]);
        request.entry_point = shader.entry_point.clone().or(request.entry_point);
        variant.apply_to(&mut request);
        let mut line = Line {
            format: baseline::FORMAT,
            file: shader.file.clone(),
            entry_point: shader.entry_point.clone(),
            permutation: Permutation::of(&request, program.stage),
            error: shader.request.as_ref().err().cloned(),
            figures: Map::new(),
            code_hash: None,
            milliseconds: None,
            summary: None,
            variant: variant.label(),
            is_unreadable: shader.request.is_err(),
        };
        if line.is_unreadable {
            return Some(line);
        }

        let start = ThreadTime::now();
        let mut compiled = self.build(program, &request);
        if batch.is_timed {
            line.milliseconds = Some(1000.0 * (shader.reading + start.elapsed()).as_secs_f64());
        }
        let error = compiled.diagnostics.iter().find(|diagnostic| diagnostic.severity == Severity::Error);
        line.error = error.map(Diagnostic::to_string);
        match compiled.stages.pop() {
            Some(stage) if compiled.ok => {
                line.permutation.wave = stage.wave.unwrap_or(line.permutation.wave);
                line.figures = figures(&stage);
                line.code_hash = (batch.variants.len() > 1).then(|| code_hash(&stage));
                line.summary = stage.summary;
            }
            Some(stage) if program.targets().len() > 1 && is_for_others(stage.stage, target) => return None,
            _ => {}
        }
        Some(line)
    }
}
