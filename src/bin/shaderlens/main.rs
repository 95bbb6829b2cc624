//! The `shaderlens` command: a thin shell over the library.

// Cargo builds the command for the WebAssembly tests too, and there is no command line in a browser.
#![cfg_attr(target_arch = "wasm32", no_main)]
#![cfg(not(target_arch = "wasm32"))]

mod arguments;
mod baseline;
mod compare;
mod comparison;
mod debug;
mod excerpt;
mod files;
mod measure;
mod metric;
mod prices;
mod profile;
mod reducing;
mod registers;
mod stats;
mod table;
mod terminal;
mod variants;

use std::fmt::Display;
use std::io::{IsTerminal, Write};
use std::path::Path;
use std::process::ExitCode;

use clap::{ColorChoice, CommandFactory, Parser};
use serde::Serialize;
use shaderlens::{Compiled, Diagnostic, Emit, Engine, IrRequest, Job, Request, Rewritten, StageOutput, Verified};

use arguments::{Arguments, Command, IrFile, Output, Program};
use files::{Files, Folders};

/// A compile makes many small allocations, for which this is quicker than the system's allocator.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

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

struct Shell {
    files: Files,
    /// Programs that read the diagnostics get a line for each.
    shows_excerpts: bool,
}

fn main() -> ExitCode {
    let Arguments { command, color, stdin_name } = Arguments::parse();
    match color {
        ColorChoice::Auto => {}
        ColorChoice::Always => anstream::ColorChoice::Always.write_global(),
        ColorChoice::Never => anstream::ColorChoice::Never.write_global(),
    }
    let shows_excerpts = color == ColorChoice::Always || std::io::stderr().is_terminal();
    let shell = Shell { files: Files::new(stdin_name), shows_excerpts };
    let outcome = match command {
        Command::Check { link, program } => shell.check(&program, link),
        Command::Compile { emit, json, output, program } => shell.compile(&program, emit, json, output.as_deref()),
        Command::Lower(file) => shell.rewrite(&file, shaderlens::lower),
        Command::Optimize(file) => shell.rewrite(&file, shaderlens::optimize),
        Command::Run { engine, input, mut program } => {
            program.aim_at(engine);
            shell.run(&program, engine, input.as_deref())
        }
        Command::Verify { json, program } => shell.verify(&program, json),
        Command::Compare { json, input, program } => shell.compare(&program, input.as_deref(), json),
        Command::Stats { options, program } => shell.stats(&program, &options),
        Command::Profile { arguments, program } => shell.profile(&program, &arguments),
        Command::Registers { json, program } => shell.registers(&program, json),
        Command::Debug { arguments, program } => shell.debug(&program, &arguments),
        Command::Reduce { arguments, program } => shell.reduce(&program, &arguments),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Arguments::command(), "shaderlens", &mut script);
            print(&String::from_utf8_lossy(&script))
        }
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

fn note_preset(program: &Program) {
    if let Some(note) = program.preset_note() {
        eprintln!("note: {note}");
    }
}

fn json_line(value: &impl Serialize) -> String {
    serde_json::to_string(value).expect("results are plain data") + "\n"
}

/// The one output that was asked of a stage.
fn bytes(stage: &StageOutput) -> Vec<u8> {
    let trace = stage.trace.as_ref().map(ToString::to_string);
    let text = [&stage.ir, &stage.asm, &stage.glsl, &stage.wgsl, &stage.msl, &stage.hlsl, &trace]
        .into_iter()
        .flatten()
        .flat_map(|text| text.bytes());
    let words = [&stage.bin, &stage.spirv].into_iter().flatten().flatten().flat_map(|word| word.to_le_bytes());
    text.chain(words).collect()
}

impl Shell {
    fn report(&self, ok: bool, diagnostics: &[Diagnostic]) -> Outcome {
        for diagnostic in diagnostics {
            if self.shows_excerpts {
                anstream::eprintln!("{}\n", excerpt::render(diagnostic, &self.files));
            } else {
                eprintln!("{diagnostic}");
            }
        }
        if ok { Ok(()) } else { Err(Failure::Shader) }
    }

    /// As [`Self::report`], and able to quote what SPIR-V modules embed.
    fn report_compiled(&self, compiled: &Compiled) -> Outcome {
        if self.shows_excerpts {
            for file in &compiled.files {
                self.files.remember(file.name.clone(), file.text.clone());
            }
        }
        self.report(compiled.ok, &compiled.diagnostics)
    }

    fn request<P: AsRef<Path>>(&self, program: &Program, paths: &[P], emit: &[Emit]) -> Result<Request, String> {
        let sources = paths.iter().map(|path| self.files.source(path.as_ref(), program.stage));
        let mut request = program.request(sources.collect::<Result<_, _>>()?);
        request.emit = Some(emit.to_vec());
        Ok(request)
    }

    fn includes<'a>(&'a self, program: &'a Program) -> Folders<'a> {
        Folders(&self.files, &program.include_folders)
    }

    fn build(&self, program: &Program, request: &Request) -> Compiled {
        shaderlens::compile_with(request, Some(&self.includes(program)), &mut |_| {})
    }

    fn check(&self, program: &Program, link: bool) -> Outcome {
        let request = self.request(program, &program.files, &[])?;
        let check = if link { shaderlens::check_linked } else { shaderlens::check };
        let checked = check(&request, Some(&self.includes(program)));
        self.report_compiled(&checked)
    }

    fn compile(&self, program: &Program, output: Output, json: bool, folder: Option<&Path>) -> Outcome {
        let (emit, extension) = match output {
            Output::Asm => (Emit::Asm, "s"),
            Output::Ir => (Emit::Ir, "ir"),
            Output::Trace => (Emit::Trace, "trace"),
            Output::Bin => (Emit::Bin, "bin"),
            Output::Spirv => (Emit::Spirv, "spv"),
            Output::Glsl => (Emit::Glsl, "glsl"),
            Output::Wgsl => (Emit::Wgsl, "wgsl"),
            Output::Msl => (Emit::Msl, "metal"),
            Output::Hlsl => (Emit::Hlsl, "hlsl"),
            Output::Xfb => return self.describe(program, "xfb", |linked| linked.xfb, json, folder),
            Output::Layout => return self.describe(program, "layout", |linked| linked.layout, json, folder),
        };
        if matches!(output, Output::Bin | Output::Spirv) && folder.is_none() && !json {
            return Err(Failure::Usage("this output is not text; pass -o DIR or --json".into()));
        }
        if matches!(output, Output::Asm | Output::Bin) {
            note_preset(program);
        }
        let compiled = self.build(program, &self.request(program, &program.files, &[emit])?);
        if json {
            print(&json_line(&compiled))?;
        }
        self.report_compiled(&compiled)?;
        compiled.stages.iter().try_for_each(|stage| match folder {
            Some(folder) => Ok(files::write(folder, &format!("{}.{extension}", stage.stage), &bytes(stage))?),
            None if json => Ok(()),
            None => print(&String::from_utf8_lossy(&bytes(stage))),
        })
    }

    /// Prints or writes something that the program has one of, whatever its stages.
    fn describe<T: Display + Serialize>(
        &self,
        program: &Program,
        name: &str,
        pick: fn(Compiled) -> Option<T>,
        json: bool,
        folder: Option<&Path>,
    ) -> Outcome {
        let linked = self.build(program, &self.request(program, &program.files, &[])?);
        self.report_compiled(&linked)?;
        let part = pick(linked).ok_or(Failure::Shader)?;
        let (text, extension) = if json { (json_line(&part), "json") } else { (part.to_string(), "txt") };
        match folder {
            Some(folder) => Ok(files::write(folder, &format!("{name}.{extension}"), text.as_bytes())?),
            None => print(&text),
        }
    }

    fn rewrite(&self, input: &IrFile, run: fn(&str, &IrRequest) -> Rewritten) -> Outcome {
        let mut request = IrRequest::default();
        request.name = self.files.name(&input.file);
        request.preset = input.lowering.preset.unwrap_or_default();
        request.options = input.lowering.options();
        request.passes.clone_from(&input.passes);
        let rewritten = run(&self.files.read(&input.file)?, &request);
        self.report(rewritten.ok, &rewritten.diagnostics)?;
        print(&rewritten.ir.unwrap_or_default())
    }

    fn job(&self, path: &Path) -> Result<Job, String> {
        let json: serde_json::Value = serde_json::from_str(&self.files.read(path)?)
            .map_err(|error| format!("{} is not JSON: {error}", path.display()))?;
        Job::read(json).map_err(|fault| format!("{}: {fault}", path.display()))
    }

    fn run(&self, program: &Program, engine: Engine, input: Option<&Path>) -> Outcome {
        let job = input.map(|path| self.job(path)).transpose()?.unwrap_or_default();
        let ran =
            shaderlens::run(&self.request(program, &program.files, &[])?, engine, &job, Some(&self.includes(program)));
        print(&json_line(&ran))?;
        self.report(ran.ok, &ran.diagnostics)
    }

    fn verify(&self, program: &Program, json: bool) -> Outcome {
        let verified = shaderlens::verify(&self.request(program, &program.files, &[])?, Some(&self.includes(program)));
        self.report_verdicts(&verified, json)
    }

    fn report_verdicts(&self, verified: &Verified, json: bool) -> Outcome {
        let lines =
            verified.stages.iter().map(|stage| format!("{}: {}: {}\n", stage.stage, stage.verdict, stage.detail));
        print(&if json { json_line(verified) } else { lines.collect() })?;
        self.report(verified.ok, &verified.diagnostics)
    }
}
