//! `shaderlens profile`.

use std::fmt::Write;
use std::path::PathBuf;

use clap::Args;
use shaderlens::{Profile, ProfileOptions};

use crate::arguments::Program;
use crate::files::Files;
use crate::terminal::{print_report, progress_bar};
use crate::{Outcome, Shell, json_line, note_preset, print};

/// The table quotes this many characters of a line.
const QUOTE_LENGTH: usize = 70;

#[derive(Args)]
pub struct ProfileArguments {
    /// The frame or dispatch, with its inputs, uniforms, buffers and textures
    #[arg(long, value_name = "JOB.json")]
    input: Option<PathBuf>,
    /// The most waves of pixels, or workgroups, to run [default: 256, or fewer of a shader that runs for long]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    samples: Option<u32>,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
}

impl Shell {
    pub fn profile(&self, program: &Program, arguments: &ProfileArguments) -> Outcome {
        note_preset(program);
        let job = arguments.input.as_ref().map(|path| self.job(path)).transpose()?.unwrap_or_default();
        let request = self.request(program, &program.files, &[])?;
        if arguments.input.is_none() && !arguments.json {
            eprintln!(
                "note: without --input, this is one pixel, vertex or workgroup, with zero uniforms and empty buffers"
            );
        }
        let mut options = ProfileOptions::default();
        options.samples = arguments.samples;
        let profile = shaderlens::profile(&request, &job, &options, Some(&self.includes(program)), &mut progress_bar());
        if arguments.json {
            print(&json_line(&profile))?;
        } else if profile.ok {
            print_report(
                &[headline(&profile), functions(&profile), loops(&profile), lines(&profile, &self.files)].concat(),
            )?;
        }
        self.report(profile.ok, &profile.diagnostics)
    }
}

fn headline(profile: &Profile) -> String {
    let Profile { target, wave, parts, sampled, waves, executed, .. } = profile;
    let stage = profile.stage.map(|stage| format!("{stage} on ")).unwrap_or_default();
    let waves_word = if *waves == 1 { "wave" } else { "waves" };
    let each = executed / waves.max(&1);
    let idle = 100.0 * profile.idle;
    let basis = if u64::from(*sampled) == *parts {
        "An estimate from emulation".into()
    } else {
        format!("An estimate from emulating {sampled} of the job's {parts} parts")
    };
    format!(
        "{stage}{target}, {wave} lanes: {executed} instructions in {waves} {waves_word}, {each} a wave; \
         {idle:.0}% of lanes idle\n\
         {basis}. It counts instructions, not time.\n"
    )
}

fn heading(last_column: &str) -> String {
    format!("\n{:>6} {:>13} {:>13} {:>5}  {last_column}\n", "share", "with calls", "executed", "idle")
}

fn figures(profile: &Profile, with_calls: u64, executed: u64, idle: f64) -> String {
    let share = 100.0 * with_calls as f64 / profile.executed.max(1) as f64;
    format!("{share:>5.1}% {with_calls:>13} {executed:>13} {:>4.0}%", 100.0 * idle)
}

fn functions(profile: &Profile) -> String {
    let mut text = heading("function");
    for function in &profile.functions {
        let figures = figures(profile, function.with_calls, function.executed, function.idle);
        _ = writeln!(text, "{figures}  {}{}", "  ".repeat(function.depth as usize), function.name);
    }
    text
}

fn loops(profile: &Profile) -> String {
    if profile.loops.is_empty() {
        return String::new();
    }
    let mut text = format!("\n{:>10} {:>9} {:>9} {:>11}  loop\n", "mean trips", "fewest", "most", "entries");
    for counted in &profile.loops {
        let shaderlens::LoopProfile { file, line, entries, trips, fewest_trips, most_trips, .. } = counted;
        _ = writeln!(text, "{trips:>10.1} {fewest_trips:>9} {most_trips:>9} {entries:>11}  {file}:{line}");
    }
    text
}

fn lines(profile: &Profile, files: &Files) -> String {
    let mut text = String::new();
    for of_file in profile.lines.chunk_by(|one, other| one.file == other.file) {
        text += &heading(&of_file[0].file);
        let source = files.text(&of_file[0].file).unwrap_or_default();
        let source: Vec<&str> = source.lines().collect();
        for line in of_file {
            let quoted = source.get(line.line as usize - 1).map_or("", |quoted| quoted.trim());
            let quoted: String = quoted.chars().take(QUOTE_LENGTH).collect();
            _ = writeln!(
                text,
                "{}  {:>4}  {quoted}",
                figures(profile, line.with_calls, line.executed, line.idle),
                line.line
            );
        }
    }
    text
}
