//! The `shaderlens` command: a thin shell over the library.

// `wasm-pack test` builds every target, and there is no command line in a browser.
#![cfg_attr(target_arch = "wasm32", no_main)]
#![cfg(not(target_arch = "wasm32"))]

mod arguments;
mod files;

use std::fmt::Display;
use std::io::Write;
use std::path::Path;
use std::process::ExitCode;

use clap::Parser;
use serde::Serialize;
use shaderlens::{
    Compiled, Diagnostic, Emit, Engine, IrRequest, Job, Request, Rewritten, Severity, StageOutput, Stats,
};

use arguments::{Arguments, Command, IrFile, Output, Program};
use files::Folders;

enum Failure {
    /// The diagnostics have been printed.
    Shader,
    Usage(String),
}

impl From<String> for Failure {
    fn from(message: String) -> Self {
        Self::Usage(message)
    }
}

type Outcome = Result<(), Failure>;

fn main() -> ExitCode {
    let outcome = match Arguments::parse().command {
        Command::Check { link, program } => check(&program, link),
        Command::Compile { emit, json, output, program } => compile(&program, emit, json, output.as_deref()),
        Command::Lower(file) => rewrite(&file, shaderlens::lower),
        Command::Optimize(file) => rewrite(&file, shaderlens::optimize),
        Command::Run { engine, input, program } => run(&program, engine, input.as_deref()),
        Command::Verify { json, program } => verify(&program, json),
        Command::Stats { json, program } => stats(&program, json),
    };
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        Err(Failure::Shader) => ExitCode::from(1),
        Err(Failure::Usage(message)) => {
            eprintln!("error: {message}");
            ExitCode::from(2)
        }
    }
}

/// A reader that stops early, as `head` does, is no error.
fn print(text: &str) -> Outcome {
    match std::io::stdout().write_all(text.as_bytes()) {
        Err(error) if error.kind() != std::io::ErrorKind::BrokenPipe => Err(Failure::Usage(error.to_string())),
        _ => Ok(()),
    }
}

fn json_line(value: &impl Serialize) -> String {
    serde_json::to_string(value).expect("results are plain data") + "\n"
}

fn report(ok: bool, diagnostics: &[Diagnostic]) -> Outcome {
    diagnostics.iter().for_each(|diagnostic| eprintln!("{diagnostic}"));
    if ok { Ok(()) } else { Err(Failure::Shader) }
}

fn request<P: AsRef<Path>>(program: &Program, paths: &[P], emit: &[Emit]) -> Result<Request, String> {
    let sources = paths.iter().map(|path| files::read_source(path.as_ref(), program.stage));
    let mut request = program.request(sources.collect::<Result<_, _>>()?);
    request.emit = Some(emit.to_vec());
    Ok(request)
}

fn build(program: &Program, request: &Request) -> Compiled {
    shaderlens::compile_with(request, Some(&Folders(&program.include_folders)), &mut |_| {})
}

fn check(program: &Program, link: bool) -> Outcome {
    let request = request(program, &program.files, &[])?;
    let includes = Folders(&program.include_folders);
    let checked = if link { build(program, &request) } else { shaderlens::check(&request, Some(&includes)) };
    report(checked.ok, &checked.diagnostics)
}

fn compile(program: &Program, output: Output, json: bool, folder: Option<&Path>) -> Outcome {
    let (emit, extension) = match output {
        Output::Asm => (Emit::Asm, "s"),
        Output::Ir => (Emit::Ir, "ir"),
        Output::Trace => (Emit::Trace, "trace"),
        Output::Bin => (Emit::Bin, "bin"),
        Output::Spirv => (Emit::Spirv, "spv"),
        Output::Glsl => (Emit::Glsl, "glsl"),
        Output::Xfb => return describe(program, "xfb", |linked| linked.xfb, json, folder),
        Output::Layout => return describe(program, "layout", |linked| linked.layout, json, folder),
    };
    if matches!(output, Output::Bin | Output::Spirv) && folder.is_none() && !json {
        return Err(Failure::Usage("this output is not text; pass -o DIR or --json".into()));
    }
    let compiled = build(program, &request(program, &program.files, &[emit])?);
    if json {
        print(&json_line(&compiled))?;
    }
    report(compiled.ok, &compiled.diagnostics)?;
    compiled.stages.iter().try_for_each(|stage| match folder {
        Some(folder) => Ok(files::write(folder, &format!("{}.{extension}", stage.stage), &bytes(stage))?),
        None if json => Ok(()),
        None => print(&String::from_utf8_lossy(&bytes(stage))),
    })
}

/// Prints or writes something that the program has one of, whatever its stages.
fn describe<T: Display + Serialize>(
    program: &Program,
    name: &str,
    pick: fn(Compiled) -> Option<T>,
    json: bool,
    folder: Option<&Path>,
) -> Outcome {
    let linked = build(program, &request(program, &program.files, &[])?);
    report(linked.ok, &linked.diagnostics)?;
    let part = pick(linked).ok_or(Failure::Shader)?;
    let (text, extension) = if json { (json_line(&part), "json") } else { (part.to_string(), "txt") };
    match folder {
        Some(folder) => Ok(files::write(folder, &format!("{name}.{extension}"), text.as_bytes())?),
        None => print(&text),
    }
}

/// The one output that was asked of a stage.
fn bytes(stage: &StageOutput) -> Vec<u8> {
    let trace = stage.trace.as_ref().map(ToString::to_string);
    let text = [&stage.ir, &stage.asm, &stage.glsl, &trace].into_iter().flatten().flat_map(|text| text.bytes());
    let words = [&stage.bin, &stage.spirv].into_iter().flatten().flatten().flat_map(|word| word.to_le_bytes());
    text.chain(words).collect()
}

fn rewrite(input: &IrFile, run: fn(&str, &IrRequest) -> Rewritten) -> Outcome {
    let mut request = IrRequest::default();
    request.name = input.file.to_string_lossy().into();
    request.preset = input.lowering.preset;
    request.options = input.lowering.options();
    request.passes.clone_from(&input.passes);
    let rewritten = run(&files::read(&input.file)?, &request);
    report(rewritten.ok, &rewritten.diagnostics)?;
    print(&rewritten.ir.unwrap_or_default())
}

fn run(program: &Program, engine: Engine, input: Option<&Path>) -> Outcome {
    let read =
        |path: &Path| serde_json::from_str(&files::read(path)?).map_err(|error| format!("{}: {error}", path.display()));
    let job: Job = input.map(read).transpose()?.unwrap_or_default();
    let ran = shaderlens::run(
        &request(program, &program.files, &[])?,
        engine,
        &job,
        Some(&Folders(&program.include_folders)),
    );
    print(&json_line(&ran))?;
    report(ran.ok, &ran.diagnostics)
}

fn verify(program: &Program, json: bool) -> Outcome {
    let verified =
        shaderlens::verify(&request(program, &program.files, &[])?, Some(&Folders(&program.include_folders)));
    let lines = verified.stages.iter().map(|stage| format!("{}: {}: {}\n", stage.stage, stage.verdict, stage.detail));
    print(&if json { json_line(&verified) } else { lines.collect() })?;
    report(verified.ok, &verified.diagnostics)
}

#[derive(Serialize)]
struct StatsLine {
    file: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<String>,
    #[serde(flatten)]
    stats: Option<Stats>,
}

fn stats(program: &Program, json: bool) -> Outcome {
    let mut outcome = Ok(());
    for path in &program.files {
        let mut line = StatsLine { file: path.to_string_lossy().into(), error: None, stats: None };
        match request(program, &[path], &[Emit::Bin]).map(|request| build(program, &request)) {
            Ok(mut compiled) if compiled.ok => line.stats = compiled.stages.pop().and_then(|stage| stage.stats),
            Ok(compiled) => {
                let error = compiled.diagnostics.iter().find(|diagnostic| diagnostic.severity == Severity::Error);
                line.error = error.map(Diagnostic::to_string);
                outcome = outcome.and(Err(Failure::Shader));
            }
            Err(message) => {
                line.error = Some(message.clone());
                outcome = Err(Failure::Usage(message));
            }
        }
        let text = line.stats.as_ref().map(Stats::to_string).or(line.error.clone()).unwrap_or_default();
        print(&if json { json_line(&line) } else { format!("{}: {text}\n", line.file) })?;
    }
    outcome
}
