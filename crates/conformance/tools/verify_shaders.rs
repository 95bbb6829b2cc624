//! Verifies each of many shaders alone, and sums up the verdicts.

mod foreign;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::Parser;
use ir::Shader;
use link::LinkedStage;
use run::verify::{Checked, Finding, fitted_job};
use shaderlens::internal::{Parts, Pipeline, Watchers, check_stage, link_stages, registered};
use shaderlens::{Preset, Request, Source, Target};

#[derive(Parser)]
struct Arguments {
    #[arg(long, default_value_t)]
    preset: Preset,
    #[arg(long, default_value_t)]
    target: Target,
    /// Check the machine code too, and not only the IR after each pass
    #[arg(long)]
    machine: bool,
    #[arg(long)]
    wave: Option<u32>,
    /// Allow the back end so few registers that most shaders spill
    #[arg(long)]
    spill: bool,
    #[arg(long, default_value_t = 4)]
    jobs: u32,
    /// Run another compiler's code instead. The files are SPIR-V modules in this folder, each with its code beside it
    #[arg(long)]
    foreign: Option<PathBuf>,
    files: Vec<PathBuf>,
}

fn main() -> ExitCode {
    let arguments = Arguments::parse();
    if let Some(folder) = &arguments.foreign {
        return foreign::verify_all(folder, &arguments.files, arguments.jobs);
    }
    let mut totals = BTreeMap::<String, u32>::new();
    for path in &arguments.files {
        let finding = match std::panic::catch_unwind(|| worst_finding(&arguments, path)) {
            Ok(finding) => finding,
            Err(_) => Some(Finding::Differs("a panic".into())),
        };
        let verdict = match finding {
            None => "refused".into(),
            Some(Finding::Same) => "same".into(),
            Some(Finding::Inconclusive(reason)) => format!("inconclusive: {reason}"),
            Some(Finding::Differs(difference)) => {
                println!("{}: {difference}", path.display());
                "differs".into()
            }
        };
        *totals.entry(verdict).or_default() += 1;
    }
    for (verdict, count) in &totals {
        println!("{count:5} {verdict}");
    }
    if totals.contains_key("differs") { ExitCode::FAILURE } else { ExitCode::SUCCESS }
}

/// The worst finding of any job. `None` if the file cannot be read or does not link.
fn worst_finding(arguments: &Arguments, path: &Path) -> Option<Finding> {
    let text = source::decode(&std::fs::read(path).ok()?);
    let mut request = Request::new([Source::new(path.to_string_lossy(), text)]);
    request.preset = arguments.preset;
    request.target = arguments.target;
    request.wave = arguments.wave;
    let stage = link_stages(&request, None).ok()?.pop()?;
    match findings(arguments, &request, &stage) {
        Ok(findings) => findings.into_iter().max(),
        Err(fault) => Some(Finding::Differs(fault)),
    }
}

fn findings(arguments: &Arguments, request: &Request, stage: &LinkedStage) -> Result<Vec<Finding>, String> {
    let explain = |fault: source::Diagnostic| fault.message;
    let mut pipeline = request.pipeline();
    let to_final_ir = Pipeline { makes_final_ir: true, ..pipeline };
    let products = to_final_ir.run(stage.shader.clone(), &stage.destination, Watchers::default());
    if let Some(final_ir) = &products.final_ir {
        check_text_round_trip(final_ir)?;
    }

    if arguments.spill {
        let parts = Parts { backends: registered::SHORT_OF_REGISTERS, ..Parts::ALL };
        pipeline.backend = Some(parts.backend(request.target).map_err(explain)?);
    } else if arguments.machine {
        pipeline.backend = Some(Parts::ALL.backend(request.target).map_err(explain)?);
    }
    if let Some(backend) = pipeline.backend {
        pipeline = pipeline.settled_for(stage, backend);
    }
    let job = |round| fitted_job(&stage.shader, &stage.destination.capture, pipeline.lanes as usize, round);
    let jobs: Vec<_> = (0..arguments.jobs).map(job).collect();
    let emulator = Parts::ALL.emulator(request.target).map_err(explain)?;
    match check_stage(stage, pipeline, emulator, &jobs).map_err(explain)? {
        Checked { findings, culprit: Some(pass) } => Err(format!("{pass}: {:?}", findings.iter().max())),
        Checked { findings, culprit: None } => Ok(findings),
    }
}

/// Printed IR must parse to a shader that prints the same.
fn check_text_round_trip(shader: &Shader) -> Result<(), String> {
    let text = ir::print(shader).text;
    let mut sources = source::SourceMap::new();
    let file = sources.add("printed.ir", &text);
    let parsed = ir::parse(&sources, file).map_err(|fault| format!("its IR does not parse: {}", fault.message))?;
    if ir::print(&parsed).text == text { Ok(()) } else { Err("its IR parses back to another text".into()) }
}
