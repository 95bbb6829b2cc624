//! The `compare` command.

use std::path::Path;

use serde::Serialize;
use shaderlens::{Verdict, Verified};

use crate::arguments::Program;
use crate::measure::{Batch, Line};
use crate::table::Format;
use crate::variants::Variant;
use crate::{Failure, Outcome, Shell, json_line, prices, print};

#[derive(Serialize)]
struct Report<'a> {
    #[serde(flatten)]
    compared: &'a Verified,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    prices: Vec<Price<'a>>,
}

#[derive(Serialize)]
struct Price<'a> {
    target: &'a str,
    verdict: Option<&'static str>,
    before: &'a Line,
    after: &'a Line,
}

/// Entry points go by their names, unless each file has only one.
fn counterparts<'a>(before: &'a [Line], after: &'a [Line]) -> Vec<(&'a Line, &'a Line)> {
    let counterpart = |new: &'a Line| {
        let candidates: Vec<_> = before.iter().filter(|old| old.permutation.target == new.permutation.target).collect();
        let named = candidates.iter().find(|old| old.entry_point == new.entry_point || candidates.len() == 1);
        Some((*named?, new))
    };
    after.iter().filter_map(counterpart).collect()
}

impl Shell {
    pub fn compare(&self, program: &Program, input: Option<&Path>, json: bool) -> Outcome {
        let [old_file, new_file] = &program.files[..] else {
            return Err(Failure::Usage("`compare` takes two files".into()));
        };
        let before = self.request(program, &[old_file], &[])?;
        let after = self.request(program, &[new_file], &[])?;
        let includes = self.includes(program);
        let compared = match input {
            Some(path) => shaderlens::compare_on(&before, &after, &self.job(path)?, Some(&includes)),
            None => shaderlens::compare(&before, &after, Some(&includes)),
        };

        let price = |paths| {
            if !program.names_target() || !compared.ok {
                return Ok(Vec::new());
            }
            self.measure(&Batch { program, paths, variants: &[Variant::default()], threads: 0, is_timed: false })
        };
        let old_lines = price(&program.files[..1])?;
        let new_lines = price(&program.files[1..])?;
        let pairs = counterparts(&old_lines, &new_lines);
        if json {
            let prices = pairs.iter().map(|&(before, after)| Price {
                target: &after.permutation.target,
                verdict: prices::verdict(before, after),
                before,
                after,
            });
            print(&json_line(&Report { compared: &compared, prices: prices.collect() }))?;
            self.report(compared.ok, &compared.diagnostics)?;
        } else {
            self.report_verdicts(&compared, false)?;
            if !pairs.is_empty() {
                print(&format!("\n{}", prices::of_change(&pairs).render(Format::Text)))?;
            }
        }
        if compared.stages.iter().all(|stage| stage.verdict == Verdict::Same) { Ok(()) } else { Err(Failure::Shader) }
    }
}
