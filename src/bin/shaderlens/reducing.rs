//! The `reduce` command.

use std::panic::{self, AssertUnwindSafe};
use std::path::{Path, PathBuf};

use clap::Args;
use indicatif::ProgressBar;
use shaderlens::{Compiled, Emit, Request, Source};

use crate::arguments::Program;
use crate::{Failure, Outcome, Shell, files, print};

const INTERNAL_ERROR: &str = "internal error";

#[derive(Args)]
pub struct ReduceArguments {
    /// Keep a diagnostic that contains this text, instead of an internal error or a difference that `verify` finds
    #[arg(long, value_name = "TEXT")]
    message: Option<String>,
    /// Write the files into this folder
    #[arg(short, value_name = "DIR")]
    output: Option<PathBuf>,
}

/// What must stay the same while a program shrinks.
#[derive(PartialEq, Eq)]
enum Fault {
    Diagnostic,
    /// With the message's words, since its numbers change with the program.
    Panic(String),
    /// With the pass that Verify names.
    Difference(String),
}

fn mentions(compiled: &Compiled, text: &str) -> bool {
    compiled.diagnostics.iter().any(|diagnostic| diagnostic.message.contains(text))
}

impl Shell {
    pub fn reduce(&self, program: &Program, arguments: &ReduceArguments) -> Outcome {
        let request = self.request(program, &program.files, &[Emit::Asm])?;
        if request.sources.iter().any(Source::is_spirv) {
            return Err(Failure::Usage("`reduce` takes GLSL or WGSL, not SPIR-V".into()));
        }
        // Thousands of attempts may panic.
        panic::set_hook(Box::new(|_| {}));
        let message = arguments.message.as_deref();
        let Some(fault) = self.fault(program, &request, message) else {
            match message {
                Some(text) => eprintln!("error: no diagnostic contains `{text}`"),
                None => {
                    eprintln!("error: there is nothing to reduce: no internal error, and `verify` finds no difference")
                }
            }
            return Err(Failure::Shader);
        };

        let bar = ProgressBar::new_spinner();
        let smallest = shaderlens::reduce(&request, |attempt| {
            let still_fails = self.fault(program, attempt, message).as_ref() == Some(&fault);
            if still_fails {
                let bytes: usize = attempt.sources.iter().map(|source| source.text.len()).sum();
                bar.set_message(format!("{bytes} bytes"));
            }
            bar.tick();
            still_fails
        });
        bar.finish_and_clear();
        write_sources(&smallest.sources, arguments.output.as_deref())
    }

    fn fault(&self, program: &Program, request: &Request, message: Option<&str>) -> Option<Fault> {
        let examine = AssertUnwindSafe(|| {
            let compiled = self.build(program, request);
            if mentions(&compiled, message.unwrap_or(INTERNAL_ERROR)) {
                return Some(Fault::Diagnostic);
            }
            if message.is_some() || !compiled.ok {
                return None;
            }
            let verified = shaderlens::verify(request, Some(&self.includes(program)));
            verified.stages.into_iter().find_map(|stage| stage.pass).map(Fault::Difference)
        });
        panic::catch_unwind(examine).unwrap_or_else(|payload| {
            let text = payload.downcast_ref::<String>().map(String::as_str).or(payload.downcast_ref::<&str>().copied());
            Some(Fault::Panic(text.unwrap_or_default().replace(char::is_numeric, "")))
        })
    }
}

fn write_sources(sources: &[Source], folder: Option<&Path>) -> Outcome {
    for source in sources {
        let text = format!("{}\n", source.text.trim());
        let name = Path::new(&source.name).file_name().unwrap_or_default().to_string_lossy();
        match folder {
            Some(folder) => files::write(folder, &name, text.as_bytes())?,
            None if sources.len() == 1 => print(&text)?,
            None => print(&format!("// {name}\n{text}"))?,
        }
    }
    Ok(())
}
