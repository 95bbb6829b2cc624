//! Verifies each of many shaders alone, and sums up the verdicts.
//!
//! `cargo run --release --example verify_shaders -- --preset lower-all --machine --spill FILE...`

#![cfg_attr(target_arch = "wasm32", no_main)]
#![cfg(not(target_arch = "wasm32"))]

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::Parser;
use shaderlens::back::amd::{Target, isa::WaveSize};
use shaderlens::ir::{self, Shader};
use shaderlens::link::LinkedStage;
use shaderlens::pipeline::Passes;
use shaderlens::run::verify::{Finding, check_machine_code, check_passes, fitted_job};
use shaderlens::{Preset, Request, Source};

/// SGPRs and VGPRs: little more than the widest instruction needs.
const SPILLING_BUDGET: [u16; 2] = [40, 20];

#[derive(Parser)]
struct Arguments {
    #[arg(long, default_value_t)]
    preset: Preset,
    /// Compare the machine code with the final IR, instead of the IR after each pass with the first
    #[arg(long)]
    machine: bool,
    #[arg(long)]
    wave64: bool,
    /// Allow so few registers that most shaders spill
    #[arg(long)]
    spill: bool,
    #[arg(long, default_value_t = 4)]
    jobs: u32,
    files: Vec<PathBuf>,
}

fn main() -> ExitCode {
    let (arguments, mut totals) = (Arguments::parse(), BTreeMap::<String, u32>::new());
    for path in &arguments.files {
        let finding =
            std::panic::catch_unwind(|| check(&arguments, path)).unwrap_or(Some(Finding::Differs("a panic".into())));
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
    totals.iter().for_each(|(verdict, count)| println!("{count:5} {verdict}"));
    ExitCode::from(u8::from(totals.contains_key("differs")))
}

/// The worst finding of any job.
fn check(arguments: &Arguments, path: &Path) -> Option<Finding> {
    let text = shaderlens::source::decode(&std::fs::read(path).ok()?);
    let mut request = Request::new([Source::new(path.to_string_lossy(), text)]);
    request.preset = arguments.preset;
    let findings = findings(arguments, &shaderlens::link_stages(&request, None).ok()?.pop()?);
    let findings = findings.unwrap_or_else(|fault| vec![Finding::Differs(fault)]);
    findings.into_iter().max()
}

fn findings(arguments: &Arguments, LinkedStage { shader, destination }: &LinkedStage) -> Result<Vec<Finding>, String> {
    let mut target = Target::new(destination, if arguments.wave64 { WaveSize::Wave64 } else { WaveSize::Wave32 });
    target.budget = if arguments.spill { SPILLING_BUDGET } else { target.budget };
    let job = |round| fitted_job(shader, target.capture, target.wave.lanes(), round);
    let jobs = Vec::from_iter((0..arguments.jobs).map(job));
    let mut last = shader.clone();
    if arguments.machine {
        Passes::new(&mut last, &mut |_| {}).make_portable();
        return check_machine_code(shader, &last, target, &[], &jobs).map_err(|fault| fault.message);
    }
    let mut well_formed = Ok(());
    let checked = check_passes(shader, target, &jobs, |compare| {
        let mut inspect = |pass, shader: &Shader| {
            well_formed = well_formed
                .clone()
                .and_then(|()| ir::validate(shader).map_err(|fault| format!("after {pass}: {}", fault.message)));
            compare(pass, shader);
        };
        Passes::new(&mut last, &mut |_| {}).inspected(&mut inspect).make_final();
    });
    well_formed.and_then(|()| reads_back(&last))?;
    match checked.map_err(|fault| fault.message)? {
        (findings, Some(culprit)) => Err(format!("{}, job {}: {:?}", culprit.pass, culprit.job, findings[culprit.job])),
        (findings, None) => Ok(findings),
    }
}

fn reads_back(shader: &Shader) -> Result<(), String> {
    let (text, mut sources) = (ir::print(shader).text, shaderlens::source::SourceMap::new());
    let file = sources.add("printed.ir", &text);
    let parsed = ir::parse(&sources, file).map_err(|fault| format!("its IR does not parse: {}", fault.message))?;
    if ir::print(&parsed).text == text { Ok(()) } else { Err("its IR parses back to another text".into()) }
}
