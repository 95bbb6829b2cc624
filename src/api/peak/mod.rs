//! Tells why a stage needs its registers: where the most are live, what they hold, and what fewer would bring.

mod naming;

use std::collections::BTreeMap;

use ir::DebugLevel;
use link::LinkedStage;
use machine::peak::Prospect;
use serde::Serialize;
use source::SourceMap;

use super::inspection::{Origins, link_at};
use super::program::Program;
use super::result::{all_pass, locate};
use super::{Diagnostic, Includes, Location, Request, Stage};
use crate::Target;
use crate::parts::Parts;
use crate::pipeline::{Pipeline, Watchers};
use naming::{Meaning, Namer};

/// The result of [`explain_registers`].
#[derive(Clone, Debug, Default, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify), tsify(missing_as_null))]
#[non_exhaustive]
pub struct RegisterPeaks {
    pub ok: bool,
    pub diagnostics: Vec<Diagnostic>,
    pub stages: Vec<RegisterPeak>,
}

/// The moment at which a stage has the most registers live, in the file that limits its occupancy.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify), tsify(missing_as_null))]
#[non_exhaustive]
pub struct RegisterPeak {
    pub stage: Stage,
    pub target: Target,
    pub register_file: &'static str,
    /// How many the code takes. Alignment, and what the hardware keeps for itself, make that more than `live`.
    pub registers: u64,
    pub live: u32,
    /// Values that are spilled are in no register, and so not in `values`.
    pub spills: u64,
    /// There is none if the moment is in code that the ABI adds.
    pub location: Option<Location>,
    pub function: String,
    /// The calls that lead there, the innermost first.
    pub calls: Vec<Location>,
    /// The largest first.
    pub values: Vec<LiveValue>,
    /// The fewest registers that must go for more waves to fit or, where that number is fixed, for wider ones.
    pub to_free: Option<u32>,
    /// A sentence on what that brings, or on why fewer registers bring nothing.
    pub advice: String,
}

/// A variable of the source, or what is on its way to one.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify), tsify(missing_as_null))]
#[non_exhaustive]
pub struct LiveValue {
    /// The variable's name, or else the text of the expression.
    pub name: String,
    pub is_variable: bool,
    /// Where it gets its value.
    pub location: Option<Location>,
    /// A value that shares its register with others has a fraction.
    pub registers: f32,
}

/// Compiles each stage for the request's target, and tells where and why its registers peak.
pub fn explain_registers(request: &Request, includes: Option<&dyn Includes>) -> RegisterPeaks {
    let (diagnostics, program) = link_at(DebugLevel::Names, request, includes);
    let mut peaks = program.map(|program| explain_program(&Parts::ALL, request, &program)).unwrap_or_default();
    peaks.diagnostics.splice(..0, diagnostics);
    peaks
}

pub fn explain_program(parts: &Parts, request: &Request, program: &Program) -> RegisterPeaks {
    let mut stages = Vec::new();
    let mut diagnostics = Vec::new();
    for stage in &program.stages {
        match explain_stage(parts, request, stage, &program.sources) {
            Ok(peak) => stages.push(peak),
            Err(fault) => diagnostics.push(fault),
        }
    }
    let diagnostics = locate(diagnostics, &program.sources);
    RegisterPeaks { ok: all_pass(&diagnostics), diagnostics, stages }
}

fn explain_stage(
    parts: &Parts,
    request: &Request,
    stage: &LinkedStage,
    sources: &SourceMap,
) -> Result<RegisterPeak, source::Diagnostic> {
    let pipeline = Pipeline { backend: Some(parts.backend(request.target)?), ..request.pipeline() };
    let products = pipeline.run(stage.shader.clone(), &stage.destination, Watchers::default()).complete()?;
    let code = products.program.as_deref().expect("the pipeline made the code");
    let peak = code.peak().cloned().unwrap_or_default();
    let origins = Origins::new(code.shader(), sources);
    let namer = Namer::new(&stage.shader, code.shader(), &origins, &peak);

    let mut by_name = BTreeMap::new();
    for live in &peak.live {
        let Meaning { name, is_variable, origin } = namer.meaning(live.cell);
        let value = by_name.entry((origins.call(origin), name.clone())).or_insert_with(|| LiveValue {
            name,
            is_variable,
            location: origins.location(origin),
            registers: 0.0,
        });
        value.registers += live.registers;
    }
    let mut values: Vec<LiveValue> = by_name.into_values().collect();
    values
        .sort_by(|one, other| other.registers.total_cmp(&one.registers).then(other.is_variable.cmp(&one.is_variable)));

    let metrics = code.metrics();
    let metric = |name: &str| metrics.iter().find(|(row, _)| row.name == name).map_or(0, |&(_, value)| value);
    let (to_free, advice) = match code.prospect() {
        Prospect::Gain { registers, gain } => {
            (Some(registers), format!("With {registers} fewer, it would have {gain}."))
        }
        Prospect::NoGain(reason) if metric("spills") > 0 => (None, format!("Fewer would only save spills: {reason}.")),
        Prospect::NoGain(reason) => (None, format!("Fewer would gain nothing: {reason}.")),
    };
    Ok(RegisterPeak {
        stage: stage.shader.stage.public(),
        target: request.target,
        register_file: request.target.chip().register_files[0],
        registers: metric("registers"),
        live: values.iter().map(|value| value.registers).sum::<f32>().ceil() as u32,
        spills: metric("spills"),
        location: origins.location(peak.origin),
        function: origins.function(peak.origin).into(),
        calls: origins.calls(peak.origin).filter_map(|call| origins.location(call)).collect(),
        values,
        to_free,
        advice,
    })
}
