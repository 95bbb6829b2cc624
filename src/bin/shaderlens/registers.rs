//! `shaderlens registers`.

use std::fmt::Write;

use shaderlens::{Location, RegisterPeak};

use crate::arguments::Program;
use crate::terminal::print_report;
use crate::{Outcome, Shell, json_line, note_preset, print};

impl Shell {
    pub fn registers(&self, program: &Program, json: bool) -> Outcome {
        note_preset(program);
        let request = self.request(program, &program.files, &[])?;
        let peaks = shaderlens::explain_registers(&request, Some(&self.includes(program)));
        if json {
            print(&json_line(&peaks))?;
        } else {
            let accounts: Vec<String> = peaks.stages.iter().map(account).collect();
            print_report(&accounts.join("\n"))?;
        }
        self.report(peaks.ok, &peaks.diagnostics)
    }
}

fn place(location: &Location) -> String {
    format!("{}:{}", location.file, location.line)
}

fn account(peak: &RegisterPeak) -> String {
    let RegisterPeak { stage, target, register_file, registers, live, spills, advice, .. } = peak;
    let mut text = format!("{stage} on {target}: {registers} {register_file}. {advice}\n");
    if *spills > 0 {
        _ = writeln!(text, "{spills} are spilled.");
    }
    _ = match &peak.location {
        Some(location) => {
            writeln!(text, "At most {live} are live, at {} in {}", place(location), peak.function)
        }
        None => writeln!(text, "At most {live} are live, in code that the ABI adds"),
    };
    for call in &peak.calls {
        _ = writeln!(text, "  called from {}", place(call));
    }
    for value in &peak.values {
        let name = if value.is_variable || value.location.is_none() {
            value.name.clone()
        } else {
            format!("`{}`", value.name)
        };
        let from = value.location.as_ref().map(|location| format!(", from {}", place(location))).unwrap_or_default();
        _ = writeln!(text, "{:>7}  {name}{from}", value.registers);
    }
    text
}
