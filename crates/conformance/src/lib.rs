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
    /// The percentage of all scripts that must pass
    #[arg(long, default_value_t = 100.0)]
    min: f64,
    /// The percentage of the played scripts that must pass
    #[arg(long, default_value_t = 100.0)]
    min_played: f64,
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
                println!("{}: {message}", path.display());
                self.failed += 1;
            }
        }
    }
}

pub fn main() -> std::io::Result<ExitCode> {
    let Arguments { build, list, min, min_played, threads, mut files } = Arguments::parse();
    files.extend(list.map(std::fs::read_to_string).transpose()?.unwrap_or_default().lines().map(PathBuf::from));
    let queue = Mutex::new(files.iter());
    let tally = Mutex::new(Tally::default());
    let threads = threads.map_or_else(std::thread::available_parallelism, Ok)?;
    let work = || {
        for path in std::iter::from_fn(|| queue.lock().unwrap().next()) {
            let outcome = play_file(path, &build);
            tally.lock().unwrap().add(path, outcome);
        }
    };
    std::thread::scope(|scope| (0..threads.get()).for_each(|_| drop(scope.spawn(work))));

    let Tally { passed, failed, unplayed } = tally.into_inner().unwrap();
    unplayed.iter().for_each(|(what, count)| println!("{count:5} unplayed: {what}"));
    let [of_all, of_played] = [files.len(), passed + failed].map(|total| 100.0 * passed as f64 / total.max(1) as f64);
    let unplayed: usize = unplayed.values().sum();
    println!(
        "{passed} passed, {failed} failed, {unplayed} unplayed: {of_all:.2}% of all, {of_played:.2}% of those played"
    );
    Ok(ExitCode::from(u8::from(of_all < min || of_played < min_played)))
}

fn play_file(path: &Path, build: &program::Build) -> Outcome {
    let text = source::decode(&std::fs::read(path).map_err(|error| error.to_string())?);
    std::panic::catch_unwind(|| player::play(&text, build)).unwrap_or(Err(Fault::Failed("a panic".into())))
}
