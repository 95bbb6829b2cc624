//! Follows one invocation through the source, on the interpreter.

use std::cell::RefCell;
use std::fmt;

use ir::{DebugLevel, Handle, Shader};
use link::LinkedStage;
use run::debug::faults::{Cause, Fault, FaultKind};
use run::debug::printf::Printer;
use run::debug::show;
use run::debug::trace::{Assignment, TracedFault, Tracer};
use run::interpreter::{self, Interpreter, Step};
use serde::{Deserialize, Serialize};
use source::SourceMap;

use super::inspection::{Origins, error, link_at, stage_for};
use super::program::Program;
use super::result::{all_pass, locate};
use super::{Datum, Diagnostic, Includes, Job, Location, Request};
use crate::parts::Parts;

/// The invocation to follow.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum DebugSubject {
    /// Its column and row, as the whole parts of `gl_FragCoord`.
    Pixel([u32; 2]),
    /// A vertex, by its number. The invocations of a dispatch are counted by their global ids, x fastest.
    Invocation(u32),
}

/// The result of [`debug`]. If the run was stopped, it has what happened until then.
#[derive(Clone, Debug, Default, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify), tsify(missing_as_null))]
#[non_exhaustive]
pub struct Debugged {
    pub ok: bool,
    pub diagnostics: Vec<Diagnostic>,
    /// Such as "pixel (3, 4)".
    pub subject: String,
    /// Where the invocation first makes a NaN from values that were not.
    pub first_nan: Option<Finding>,
    pub first_infinity: Option<Finding>,
    /// Where it first uses or does something that the language leaves undefined.
    pub first_undefined: Option<Finding>,
    /// Each assignment, in order.
    pub steps: Vec<DebugStep>,
    /// Those beyond the 20,000th are left out, except for a few after each finding.
    pub omitted_steps: u64,
    pub printed: Vec<Printed>,
    pub discarded: Option<Location>,
}

/// A fault, and the moment of it. It prints as `file:line: message`.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify), tsify(missing_as_null))]
#[non_exhaustive]
pub struct Finding {
    pub file: String,
    pub line: u32,
    pub location: Option<Location>,
    pub function: String,
    /// The calls that led there, the innermost first.
    pub calls: Vec<Location>,
    /// As in a [`DebugStep`].
    pub iterations: Vec<u32>,
    pub message: String,
    /// How many of the steps come before it.
    pub step: u32,
}

/// A value that is given to a variable, a parameter or an output, or that a function returns. It prints as
/// `name = value`.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify), tsify(missing_as_null))]
#[non_exhaustive]
pub struct DebugStep {
    pub file: String,
    pub line: u32,
    pub function: String,
    /// Tells apart the places that the function is called from.
    pub call: u32,
    /// For each loop that is under way, the outermost first: its iteration, counting from zero.
    pub iterations: Vec<u32>,
    /// Such as `t`, `hits[2].normal.xy` or `map()`.
    pub name: String,
    /// The components of a scalar or a vector. `None` is undefined.
    pub value: Vec<Option<Datum>>,
}

/// A message of `debugPrintfEXT`.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify), tsify(missing_as_null))]
#[non_exhaustive]
pub struct Printed {
    pub file: String,
    pub line: u32,
    pub text: String,
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}:{}: {}", self.file, self.line, self.message)
    }
}

impl fmt::Display for DebugStep {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} = {}", self.name, show(&self.value))
    }
}

/// Runs the source as it is written, with no optimisation. Only the subject's quad or workgroup runs, so the job may be a
/// whole frame or dispatch.
pub fn debug(request: &Request, job: &Job, subject: DebugSubject, includes: Option<&dyn Includes>) -> Debugged {
    let (diagnostics, program) = link_at(DebugLevel::Values, request, includes);
    let debugged = program.map(|program| debug_program(&Parts::ALL, request, &program, job, subject));
    let mut debugged = debugged.unwrap_or_default();
    debugged.diagnostics.splice(..0, diagnostics);
    debugged
}

pub fn debug_program(
    parts: &Parts,
    request: &Request,
    program: &Program,
    job: &Job,
    subject: DebugSubject,
) -> Debugged {
    let mut diagnostics = Vec::new();
    let debugged = follow(parts, request, program, job, subject, &mut diagnostics).unwrap_or_else(|fault| {
        diagnostics.push(fault);
        Debugged::default()
    });
    let diagnostics = locate(diagnostics, &program.sources);
    Debugged { ok: all_pass(&diagnostics), diagnostics, ..debugged }
}

fn follow(
    parts: &Parts,
    request: &Request,
    program: &Program,
    job: &Job,
    subject: DebugSubject,
    diagnostics: &mut Vec<source::Diagnostic>,
) -> Result<Debugged, source::Diagnostic> {
    let stage = stage_for(program, job, matches!(subject, DebugSubject::Pixel(_)))?;
    let shader = &stage.shader;
    let mut setup = sized_for(job, subject).set_up_for_parts(shader).map_err(error)?;
    let located = match subject {
        DebugSubject::Pixel(pixel) => setup.locate_pixel(pixel),
        DebugSubject::Invocation(number) => setup.locate_invocation(shader, number),
    };
    let located = located.map_err(error)?;

    let origins = Origins::new(shader, &program.sources);
    let tracer = RefCell::new(Tracer::new(shader, located.invocation, |origin| origins.location(origin).is_some()));
    let trace = |step: &Step| tracer.borrow_mut().observe(step);
    let interpreter = Interpreter::new(shader, &stage.destination.capture, settings_for(parts, request, stage));
    let outcome = setup.run_part(&interpreter.going_on_as_a_gpu().observed_by(&trace), located.part);
    diagnostics.extend(outcome.err().map(error));

    let Tracer { assignments, omitted_assignments, faults, printer, discarded_at, .. } = tracer.into_inner();
    let first = |kind: FaultKind| {
        faults.iter().find(|traced| traced.fault.cause.kind() == kind).map(|traced| finding(traced, &origins))
    };
    Ok(Debugged {
        subject: located.description,
        first_nan: first(FaultKind::Nan),
        first_infinity: first(FaultKind::Infinity),
        first_undefined: first(FaultKind::Undefined),
        steps: assignments.into_iter().map(|assignment| step(assignment, &origins)).collect(),
        omitted_steps: omitted_assignments,
        printed: printed(printer, shader, &program.sources, diagnostics),
        discarded: discarded_at.and_then(|origin| origins.location(origin)),
        ..Debugged::default()
    })
}

/// A job that gives no size gets the least that has the pixel.
fn sized_for(job: &Job, subject: DebugSubject) -> std::borrow::Cow<'_, Job> {
    let mut job = std::borrow::Cow::Borrowed(job);
    if let (DebugSubject::Pixel(pixel), None) = (subject, job.size) {
        job.to_mut().size = Some(pixel.map(|coordinate| coordinate.saturating_add(1)));
    }
    job
}

/// Subgroups are as large as the target's waves.
pub(super) fn settings_for(parts: &Parts, request: &Request, stage: &LinkedStage) -> interpreter::Settings {
    let pipeline = request.pipeline();
    let pipeline = parts.backend(request.target).map_or(pipeline, |backend| pipeline.settled_for(stage, backend));
    interpreter::Settings { subgroup_size: pipeline.lanes as usize, ..Default::default() }
}

fn step(Assignment { origin, name, value, iterations }: Assignment, origins: &Origins) -> DebugStep {
    let (file, line) = origins.line(origin);
    let call = origins.call(origin);
    DebugStep { file, line, function: origins.callee(call).into(), call: call.index() as u32, iterations, name, value }
}

fn finding(TracedFault { fault, iterations, position }: &TracedFault, origins: &Origins) -> Finding {
    let (file, line) = origins.line(fault.origin);
    Finding {
        file,
        line,
        location: origins.location(fault.origin),
        function: origins.function(fault.origin).into(),
        calls: origins.calls(fault.origin).filter_map(|call| origins.location(call)).collect(),
        iterations: iterations.clone(),
        message: describe(fault, origins),
        step: *position as u32,
    }
}

pub(super) fn describe(fault: &Fault, origins: &Origins) -> String {
    let quote = |origin| origins.quote(origin).map_or("a value".into(), |text| format!("`{text}`"));
    let code = quote(fault.origin);
    let operands = fault.operands.iter().map(|operand| show(operand)).collect::<Vec<_>>().join(" and ");
    let with =
        |preposition: &str| if operands.is_empty() { String::new() } else { format!(" {preposition} {operands}") };
    match fault.cause {
        Cause::MakesNan => format!("{code} makes a NaN{}", with("from")),
        Cause::MakesInfinity => format!("{code} makes an infinity{}", with("from")),
        Cause::HasNoResult => format!("{code} has no defined result{}", with("for")),
        Cause::UsesUndefined(operand) => format!("{} is used, but is undefined", quote(operand)),
        Cause::IndexOutOfRange => format!("{code} has an index that is out of range, or undefined"),
        Cause::LacksNeighbours => format!("{code} needs the other pixels of its quad, but some have gone another way"),
    }
}

pub(super) fn printed(
    printer: Printer,
    shader: &Shader,
    sources: &SourceMap,
    warnings: &mut Vec<source::Diagnostic>,
) -> Vec<Printed> {
    if printer.omitted > 0 {
        let message = format!("{} more messages of `debugPrintfEXT` are left out", printer.omitted);
        warnings.push(source::Diagnostic::warning(None, message));
    }
    let origins = Origins::new(shader, sources);
    let located = printer.messages.into_iter().map(|message| {
        let (file, line) = origins.line(message.origin);
        Printed { file, line, text: message.text }
    });
    located.collect()
}
