//! Finds every pixel of a frame in which the debugger would find a fault.

use std::cell::RefCell;

use ir::{Action, DebugLevel, Shader};
use run::debug::scan::Scanner;
use run::interpreter::{Interpreter, Step};
use run::profile::Sampling;
use serde::Serialize;

use super::debug::{describe, settings_for};
use super::inspection::{OnProgress, Origins, Progress, error, link_at, stage_for};
use super::program::Program;
use super::result::locate;
use super::{Diagnostic, FaultKind, Includes, Job, PixelRun, Request};
use crate::parts::Parts;

/// The result of [`scan_frame`].
#[derive(Clone, Debug, Default, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify), tsify(missing_as_null))]
#[non_exhaustive]
pub struct Scanned {
    pub ok: bool,
    pub diagnostics: Vec<Diagnostic>,
    /// The share of the frame that has been run, from 0 to 1.
    pub share: f64,
    /// The gravest kind first, and then by their numbers of pixels.
    pub sources: Vec<FaultSource>,
    pub marks: Vec<PixelRun>,
}

/// A place where some pixels have their first fault of a kind.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify), tsify(missing_as_null))]
#[non_exhaustive]
pub struct FaultSource {
    pub kind: FaultKind,
    pub file: String,
    pub line: u32,
    pub pixels: u64,
    /// One of them, and what happens in it.
    pub pixel: [u32; 2],
    pub message: String,
}

/// Runs the fragment shader in every pixel of the job's frame, coarse to fine, as [`debug`](crate::debug) would.
pub fn scan_frame(
    request: &Request,
    job: &Job,
    includes: Option<&dyn Includes>,
    on_progress: OnProgress<Scanned>,
) -> Scanned {
    let (diagnostics, program) = link_at(DebugLevel::Values, request, includes);
    let scanned = program.map(|program| scan_program(&Parts::ALL, request, &program, job, on_progress));
    let mut scanned = scanned.unwrap_or_default();
    scanned.diagnostics.splice(..0, diagnostics);
    scanned
}

pub fn scan_program(
    parts: &Parts,
    request: &Request,
    program: &Program,
    job: &Job,
    on_progress: OnProgress<Scanned>,
) -> Scanned {
    scan(parts, request, program, job, on_progress)
        .unwrap_or_else(|fault| Scanned { diagnostics: locate(vec![fault], &program.sources), ..Scanned::default() })
}

fn scan(
    parts: &Parts,
    request: &Request,
    program: &Program,
    job: &Job,
    on_progress: OnProgress<Scanned>,
) -> Result<Scanned, source::Diagnostic> {
    let stage = stage_for(program, job, true)?;
    let mut setup = job.set_up_for_parts(&stage.shader).map_err(error)?;
    if setup.frame_size().is_none() {
        return Err(error("only a fragment shader has pixels"));
    }
    let scanner = RefCell::new(Scanner::new(&stage.shader));
    let shader = without_locals(&stage.shader);
    let origins = Origins::new(&shader, &program.sources);
    let settings = settings_for(parts, request, stage);
    let watch = |step: &Step| scanner.borrow_mut().observe(step);
    let interpreter = Interpreter::new(&shader, &stage.destination.capture, settings);
    let interpreter = interpreter.going_on_as_a_gpu().observed_by(&watch);

    let samples = Sampling::of(&setup, settings.subgroup_size as u32, u32::MAX).samples;
    let planned = samples.len() as u32;
    let report = |done: u32| summary(&scanner.borrow(), &origins, f64::from(done) / f64::from(planned.max(1)));
    for (sample, done) in samples.iter().zip(1..) {
        scanner.borrow_mut().begin_part(setup.pixels_of(sample.part));
        setup.run_part(&interpreter, sample.part).map_err(error)?;
        scanner.borrow_mut().end_part();
        if on_progress(Progress { done, planned, so_far: &|| report(done) }).is_break() {
            return Ok(report(done));
        }
    }
    Ok(report(planned))
}

/// Nobody looks at variables here, and they take most of the interpreter's time. Arithmetic that nothing uses stays.
fn without_locals(linked: &Shader) -> Shader {
    let mut shader = linked.clone();
    middle::lower::vars_to_ssa(&mut shader, 0);
    let uses = shader.function.use_counts();
    ir::rewrite(&mut shader, |b, value| {
        if b.function()[value].op.is_deref() && uses[value] == 0 { Action::Remove } else { Action::Keep }
    });
    shader
}

fn summary(scanner: &Scanner, origins: &Origins, share: f64) -> Scanned {
    let mut sources = Vec::<FaultSource>::new();
    for source in &scanner.sources {
        let kind = source.fault.cause.kind();
        let (file, line) = origins.line(source.fault.origin);
        // A function that is inlined several times has several origins for one line.
        match sources.iter_mut().find(|known| known.kind == kind && known.line == line && known.file == file) {
            Some(known) => known.pixels += source.pixels,
            None => {
                let message = describe(&source.fault, origins);
                sources.push(FaultSource { kind, file, line, pixels: source.pixels, pixel: source.pixel, message });
            }
        }
    }
    sources.sort_by_key(|source| (source.kind, std::cmp::Reverse(source.pixels)));
    Scanned { ok: true, diagnostics: Vec::new(), share, sources, marks: scanner.runs.clone() }
}
