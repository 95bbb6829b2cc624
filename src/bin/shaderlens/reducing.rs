//! The `reduce` command.

use std::cell::RefCell;
use std::collections::HashSet;
use std::fs::canonicalize;
use std::panic::{self, AssertUnwindSafe};
use std::path::{Path, PathBuf};

use clap::Args;
use indicatif::ProgressBar;
use shaderlens::{Emit, Request, Source};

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

/// What must stay the same while a program shrinks. A message loses its numbers, since those change with the program.
#[derive(PartialEq, Eq)]
enum Fault {
    /// One that has the text of `--message`.
    Diagnostic,
    InternalError(String),
    /// With its place in the compiler, since many panics have the same words.
    Panic {
        place: String,
        message: String,
    },
    /// With the pass that Verify names.
    Difference(String),
}

thread_local! {
    static PLACE_OF_PANIC: RefCell<String> = RefCell::default();
}

fn without_numbers(message: &str) -> String {
    message.replace(char::is_numeric, "")
}

impl Shell {
    pub fn reduce(&self, program: &Program, arguments: &ReduceArguments) -> Outcome {
        let request = self.request(program, &program.files, &[Emit::Asm])?;
        if request.sources.iter().any(Source::is_spirv) {
            return Err(Failure::Usage("`reduce` takes GLSL or WGSL, not SPIR-V".into()));
        }
        if let Some(folder) = &arguments.output {
            check_destinations(&request.sources, folder)?;
        }
        // Thousands of attempts may panic, so nothing is printed.
        panic::set_hook(Box::new(|panic| {
            PLACE_OF_PANIC.set(panic.location().map(ToString::to_string).unwrap_or_default())
        }));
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
        let keeps_fault = |attempt: &Request| self.fault(program, attempt, message).as_ref() == Some(&fault);
        let smallest = shaderlens::reduce(&request, |attempt| {
            let still_fails = keeps_fault(attempt);
            if still_fails {
                let bytes: usize = attempt.sources.iter().map(|source| source.text.len()).sum();
                bar.set_message(format!("{bytes} bytes"));
            }
            bar.tick();
            still_fails
        });
        bar.finish_and_clear();

        // Even the ends of a text may be its fault, as a no-break space or a last backslash is.
        let mut tidied = smallest.clone();
        for source in &mut tidied.sources {
            source.text = format!("{}\n", source.text.trim());
        }
        let reduced = if keeps_fault(&tidied) { tidied } else { smallest };
        write_sources(&reduced.sources, arguments.output.as_deref())
    }

    fn fault(&self, program: &Program, request: &Request, message: Option<&str>) -> Option<Fault> {
        let examine = AssertUnwindSafe(|| {
            let compiled = self.build(program, request);
            let mut messages = compiled.diagnostics.iter().map(|diagnostic| &diagnostic.message);
            if let Some(wanted) = message {
                return messages.any(|message| message.contains(wanted)).then_some(Fault::Diagnostic);
            }
            if let Some(internal) = messages.find(|message| message.starts_with(INTERNAL_ERROR)) {
                return Some(Fault::InternalError(without_numbers(internal)));
            }
            if !compiled.ok {
                return None;
            }
            let verified = shaderlens::verify(request, Some(&self.includes(program)));
            verified.stages.into_iter().find_map(|stage| stage.pass).map(Fault::Difference)
        });
        panic::catch_unwind(examine).unwrap_or_else(|payload| {
            let text = payload.downcast_ref::<String>().map(String::as_str).or(payload.downcast_ref::<&str>().copied());
            Some(Fault::Panic { place: PLACE_OF_PANIC.take(), message: without_numbers(text.unwrap_or_default()) })
        })
    }
}

fn file_name(source: &Source) -> String {
    Path::new(&source.name).file_name().unwrap_or_default().to_string_lossy().into()
}

/// A result keeps the name of its source, so it could replace that source or another result.
fn check_destinations(sources: &[Source], folder: &Path) -> Result<(), String> {
    let originals: Vec<PathBuf> = sources.iter().filter_map(|source| canonicalize(&source.name).ok()).collect();
    let mut names = HashSet::new();
    for name in sources.iter().map(file_name) {
        let destination = folder.join(&name);
        if canonicalize(&destination).is_ok_and(|path| originals.contains(&path)) {
            return Err(format!("the result would replace {}; pass -o another folder", destination.display()));
        }
        if !names.insert(name) {
            return Err(format!("two results would be written to {}; rename a source", destination.display()));
        }
    }
    Ok(())
}

fn write_sources(sources: &[Source], folder: Option<&Path>) -> Outcome {
    for source in sources {
        let name = file_name(source);
        match folder {
            Some(folder) => files::write(folder, &name, source.text.as_bytes())?,
            None if sources.len() == 1 => print(&source.text)?,
            None => print(&format!("// {name}\n{}\n", source.text.trim_end()))?,
        }
    }
    Ok(())
}
