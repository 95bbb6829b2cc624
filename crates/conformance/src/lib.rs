//! Plays scripts in piglit's `.shader_test` format on the interpreter or an emulator, and sums up the verdicts.
//!
//! A script holds shaders, and commands that set state, draw, and probe the result. The engines run the shaders, and
//! this crate stands in for the rest of OpenGL. Start at `player::play`.
//!
//! Reading a script:
//! - `script` cuts it into sections, `command` parses the commands, and `words` splits lines and reads numbers.
//! - `program` links and compiles the shaders for an engine.
//!
//! Playing it:
//! - `player` carries out each command, and `fault` says why a script did not pass.
//! - `state`, `uniforms`, `buffers` and `textures` hold what the commands set.
//! - `picture` makes the contents of textures, `surface` stores texels, and `rect` has sizes and rectangles.
//! - `probe` checks pixels and buffers, and `query` checks what the linker decided.
//!
//! A draw, in pipeline order:
//! - `draw` runs the stages before the rasteriser. It uses `attributes` for vertex fetch, `fixed_function` where there
//!   is no vertex shader, `assembly` to make primitives, and `tessellator`.
//! - `fragments` takes each primitive through `clip`, `raster` and the fragment shader, skipping what `shortcuts`
//!   allows, and `framebuffer` tests depth and writes the pixels.
//!
//! This file is the command line. The programs in `tools/` are its entry point, and two tools that need none of it.

mod assembly;
mod attributes;
mod buffers;
mod clip;
mod command;
mod draw;
mod fault;
mod fixed_function;
mod fragments;
mod framebuffer;
mod picture;
mod player;
mod probe;
mod program;
mod query;
mod raster;
mod rect;
mod script;
mod shortcuts;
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
use std::sync::atomic::{AtomicUsize, Ordering};

use clap::Parser;

use crate::fault::{Fault, Outcome};
use crate::program::Build;

#[derive(Parser)]
struct Arguments {
    #[command(flatten)]
    build: Build,
    /// A file that names one script a line
    #[arg(long)]
    list: Option<PathBuf>,
    /// By default, one for each processor
    #[arg(long)]
    threads: Option<NonZero<usize>>,
    /// Print `targets()` as JSON, and play nothing
    #[arg(long)]
    targets: bool,
    files: Vec<PathBuf>,
}

/// Prints a line for each script that fails, and then the totals. The status is 1 if any failed.
pub fn main() -> std::io::Result<ExitCode> {
    let Arguments { build, list, threads, targets, mut files } = Arguments::parse();
    if targets {
        println!("{}", serde_json::to_string(&shaderlens::targets())?);
        return Ok(ExitCode::SUCCESS);
    }
    if let Some(list) = list {
        files.extend(std::fs::read_to_string(list)?.lines().map(PathBuf::from));
    }
    let threads = match threads {
        Some(threads) => threads,
        None => std::thread::available_parallelism()?,
    };
    let tally = play_files(&files, &build, threads);
    tally.print();
    Ok(if tally.failed == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn play_files(files: &[PathBuf], build: &Build, threads: NonZero<usize>) -> Tally {
    let next_file = AtomicUsize::new(0);
    let tally = Mutex::new(Tally::default());
    let work = || {
        while let Some(path) = files.get(next_file.fetch_add(1, Ordering::Relaxed)) {
            let outcome = play_file(path, build);
            tally.lock().unwrap().add(path, outcome);
        }
    };
    std::thread::scope(|scope| {
        for _ in 0..threads.get() {
            scope.spawn(work);
        }
    });
    tally.into_inner().unwrap()
}

fn play_file(path: &Path, build: &Build) -> Outcome {
    let bytes = std::fs::read(path).map_err(|error| error.to_string())?;
    let text = source::decode(&bytes);
    match std::panic::catch_unwind(|| player::play(&text, build)) {
        Ok(outcome) => outcome,
        Err(_) => Err(Fault::Failed("a panic".into())),
    }
}

#[derive(Default)]
struct Tally {
    passed: usize,
    failed: usize,
    /// How many scripts need each feature that the player lacks.
    unplayed: BTreeMap<String, usize>,
}

impl Tally {
    fn add(&mut self, path: &Path, outcome: Outcome) {
        match outcome {
            Ok(()) => self.passed += 1,
            Err(Fault::Unsupported(feature)) => *self.unplayed.entry(feature).or_default() += 1,
            Err(Fault::Failed(message)) => {
                println!("FAIL {}: {message}", path.display());
                self.failed += 1;
            }
        }
    }

    fn print(&self) {
        for (feature, count) in &self.unplayed {
            println!("{count:5} unplayed: {feature}");
        }
        let unplayed: usize = self.unplayed.values().sum();
        println!("{} passed, {} failed, {unplayed} unplayed", self.passed, self.failed);
    }
}
