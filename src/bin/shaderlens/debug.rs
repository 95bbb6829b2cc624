//! `shaderlens debug`.

use std::fmt::Write;
use std::path::PathBuf;

use clap::Args;
use shaderlens::{DebugStep, DebugSubject, Debugged, FaultSource, Finding, Job, Request, Scanned};

use crate::arguments::Program;
use crate::terminal::{print_report, progress_bar};
use crate::{Outcome, Shell, json_line, print};

#[derive(Args)]
pub struct DebugArguments {
    /// The frame or dispatch, with its inputs, uniforms, buffers and textures
    #[arg(long, value_name = "JOB.json")]
    input: Option<PathBuf>,
    #[command(flatten)]
    subject: Subject,
    /// List only the assignments to these variables
    #[arg(long, value_name = "A,B", value_delimiter = ',', conflicts_with = "all_pixels")]
    watch: Vec<String>,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
}

#[derive(Args)]
#[group(required = true, multiple = false)]
struct Subject {
    /// The pixel to follow, as the whole parts of gl_FragCoord
    #[arg(long, value_name = "X,Y", value_parser = pixel)]
    pixel: Option<[u32; 2]>,
    /// The vertex to follow, or the invocation by its global id, x fastest
    #[arg(long, value_name = "N")]
    invocation: Option<u32>,
    /// Run every pixel, and list the lines that make NaNs and infinities or use undefined values
    #[arg(long)]
    all_pixels: bool,
}

fn pixel(text: &str) -> Result<[u32; 2], &'static str> {
    let coordinates = text.split_once(',').and_then(|(x, y)| Some([x.trim().parse().ok()?, y.trim().parse().ok()?]));
    coordinates.ok_or("expected two whole numbers, such as 960,540")
}

impl Shell {
    pub fn debug(&self, program: &Program, arguments: &DebugArguments) -> Outcome {
        let job = arguments.input.as_ref().map(|path| self.job(path)).transpose()?.unwrap_or_default();
        let request = self.request(program, &program.files, &[])?;
        let Subject { pixel, invocation, .. } = arguments.subject;
        let Some(subject) = pixel.map(DebugSubject::Pixel).or(invocation.map(DebugSubject::Invocation)) else {
            return self.scan_frame(program, &request, &job, arguments.json);
        };
        let debugged = shaderlens::debug(&request, &job, subject, Some(&self.includes(program)));
        if arguments.json {
            print(&json_line(&debugged))?;
        } else if !debugged.subject.is_empty() {
            print_report(&[steps(&debugged, &arguments.watch), summary(&debugged)].concat())?;
        }
        self.report(debugged.ok, &debugged.diagnostics)
    }

    fn scan_frame(&self, program: &Program, request: &Request, job: &Job, json: bool) -> Outcome {
        let scanned = shaderlens::scan_frame(request, job, Some(&self.includes(program)), &mut progress_bar());
        if json {
            print(&json_line(&scanned))?;
        } else if scanned.ok {
            print_report(&sources(&scanned))?;
        }
        self.report(scanned.ok, &scanned.diagnostics)
    }
}

/// Such as ", iteration 2.7".
fn iteration(iterations: &[u32]) -> String {
    let numbers: Vec<String> = iterations.iter().map(u32::to_string).collect();
    if numbers.is_empty() { String::new() } else { format!(", iteration {}", numbers.join(".")) }
}

fn steps(debugged: &Debugged, watched: &[String]) -> String {
    let assigns =
        |step: &DebugStep, name: &str| step.name == name || step.name.split(['.', '[', '(']).next() == Some(name);
    let is_watched = |step: &&DebugStep| watched.is_empty() || watched.iter().any(|name| assigns(step, name));
    let mut text = String::new();
    for name in watched.iter().filter(|name| !debugged.steps.iter().any(|step| assigns(step, name))) {
        _ = writeln!(text, "no step assigns to `{name}`");
    }
    for step in debugged.steps.iter().filter(is_watched) {
        let DebugStep { file, line, function, iterations, .. } = step;
        _ = writeln!(text, "{file}:{line}: in {function}{}: {step}", iteration(iterations));
    }
    if debugged.omitted_steps > 0 {
        _ = writeln!(text, "{} more assignments are left out", debugged.omitted_steps);
    }
    text
}

/// It comes last, so that it is what a terminal still shows.
fn summary(debugged: &Debugged) -> String {
    let mut text = format!("\n{}\n", debugged.subject);
    for message in &debugged.printed {
        _ = writeln!(text, "{}:{}: prints: {}", message.file, message.line, message.text.trim_end().replace('\n', " "));
    }
    if let Some(location) = &debugged.discarded {
        _ = writeln!(text, "{}:{}: it is discarded", location.file, location.line);
    }
    // Within one statement, each kind is a likely cause of the next.
    let findings = [&debugged.first_undefined, &debugged.first_infinity, &debugged.first_nan];
    let mut findings: Vec<&Finding> = findings.into_iter().flatten().collect();
    findings.sort_by_key(|finding| finding.step);
    for finding in &findings {
        _ = writeln!(text, "{finding}\n  in {}{}", finding.function, iteration(&finding.iterations));
        for call in &finding.calls {
            _ = writeln!(text, "  called from {}:{}", call.file, call.line);
        }
    }
    if !debugged.ok {
        text += "The run was stopped before its end.\n";
    } else if findings.is_empty() {
        text += "It makes no NaN and no infinity, and uses nothing undefined.\n";
    }
    text
}

fn sources(scanned: &Scanned) -> String {
    if scanned.sources.is_empty() {
        return "No pixel makes a NaN or an infinity, or uses anything undefined.\n".into();
    }
    let describe = |FaultSource { file, line, pixels, pixel: [x, y], message, .. }: &FaultSource| match pixels {
        1 => format!("{file}:{line}: pixel {x},{y}: {message}\n"),
        _ => format!("{file}:{line}: {pixels} pixels, such as {x},{y}: {message}\n"),
    };
    scanned.sources.iter().map(describe).collect()
}
