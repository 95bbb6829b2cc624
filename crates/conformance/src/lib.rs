//! Plays scripts in piglit's `.shader_test` format on the interpreter or the emulator, and sums up the verdicts.
//!
//! The engines run the shaders. This program stands in for the rest of OpenGL.

mod assembly;
mod attributes;
mod buffers;
mod clip;
mod command;
mod draw;
mod fixed_function;
mod fragments;
mod picture;
mod player;
mod probe;
mod program;
mod query;
mod raster;
mod script;
mod state;
mod surface;
mod tessellator;
#[cfg(test)]
mod tests;
mod textures;
mod uniforms;
mod words;

use std::collections::BTreeMap;
use std::num::NonZero;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::Mutex;

use clap::Parser;
use run::engine::Stop;

#[derive(Parser)]
struct Arguments {
    #[command(flatten)]
    build: program::Build,
    /// A file that names one script a line
    #[arg(long)]
    list: Option<PathBuf>,
    /// By default, one for each processor
    #[arg(long)]
    threads: Option<NonZero<usize>>,
    files: Vec<PathBuf>,
}

#[derive(Debug, PartialEq)]
enum Fault {
    /// A command or a feature of OpenGL that this program lacks, found before any shader runs.
    Lacks(String),
    Failed(String),
}

type Outcome<T = ()> = Result<T, Fault>;

/// Names what is lacking by a command's words, up to its numbers.
fn lacks(row: &[&str]) -> Fault {
    let words = row.iter().copied().take_while(|word| word.parse::<f64>().is_err());
    Fault::Lacks(format!("`{}`", Vec::from_iter(words).join(" ")))
}

impl Fault {
    fn on_line(self, number: usize) -> Self {
        match self {
            Self::Failed(message) => Self::Failed(format!("line {number}: {message}")),
            lacks => lacks,
        }
    }
}

impl From<String> for Fault {
    fn from(message: String) -> Self {
        Self::Failed(message)
    }
}

impl From<Stop> for Fault {
    fn from(stop: Stop) -> Self {
        Self::Failed(stop.to_string())
    }
}

#[derive(Default)]
struct Tally {
    passed: usize,
    failed: usize,
    unplayed: BTreeMap<String, usize>,
}

impl Tally {
    fn add(&mut self, path: &Path, outcome: Outcome) {
        match outcome {
            Ok(()) => self.passed += 1,
            Err(Fault::Lacks(what)) => *self.unplayed.entry(what).or_default() += 1,
            Err(Fault::Failed(message)) => {
                println!("FAIL {}: {message}", path.display());
                self.failed += 1;
            }
        }
    }
}

/// Prints a line for each script that fails, and then the totals. The status is 1 if any failed.
pub fn main() -> std::io::Result<ExitCode> {
    let Arguments { build, list, threads, mut files } = Arguments::parse();
    if let Some(list) = list {
        files.extend(std::fs::read_to_string(list)?.lines().map(PathBuf::from));
    }
    let queue = Mutex::new(files.iter());
    let tally = Mutex::new(Tally::default());
    let work = || {
        for path in std::iter::from_fn(|| queue.lock().unwrap().next()) {
            let outcome = play_file(path, &build);
            tally.lock().unwrap().add(path, outcome);
        }
    };
    let threads = threads.map_or_else(std::thread::available_parallelism, Ok)?;
    std::thread::scope(|scope| {
        for _ in 0..threads.get() {
            scope.spawn(work);
        }
    });

    let Tally { passed, failed, unplayed } = tally.into_inner().unwrap();
    for (what, count) in &unplayed {
        println!("{count:5} unplayed: {what}");
    }
    println!("{passed} passed, {failed} failed, {} unplayed", unplayed.values().sum::<usize>());
    Ok(if failed == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn play_file(path: &Path, build: &program::Build) -> Outcome {
    let text = source::decode(&std::fs::read(path).map_err(|error| error.to_string())?);
    std::panic::catch_unwind(|| player::play(&text, build)).unwrap_or(Err(Fault::Failed("a panic".into())))
}
