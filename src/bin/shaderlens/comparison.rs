//! Judges what `stats` finds against a baseline.

use std::collections::BTreeSet;
use std::fmt;

use crate::baseline::{Baseline, Match, Record};
use crate::metric::{Metric, Threshold};
use crate::table::{Column, Format, Table};

/// Judges a line that lacks the chosen metric. Every baseline has it.
const FALLBACK: &str = "instructions";
/// A comment on a pull request may have only so many characters.
const MOST_MARKDOWN_ROWS: usize = 200;

/// In the order of the report.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, strum::Display)]
#[strum(serialize_all = "lowercase")]
enum Verdict {
    Gained,
    Helped,
    Hurt,
    Lost,
    New,
    Unsure,
}

struct Finding {
    verdict: Verdict,
    shader: String,
    detail: Detail,
}

enum Detail {
    Change { metric: Metric, before: u64, after: u64 },
    Reason(String),
}

/// What decides whether a shader is helped or hurt.
#[derive(Clone, Copy)]
pub struct Criteria<'a> {
    pub metrics: &'a [Metric],
    pub thresholds: &'a [Threshold],
}

impl Criteria<'_> {
    /// A threshold that names a metric asks for it to be judged.
    fn judged(self) -> impl Iterator<Item = Metric> {
        self.metrics.iter().copied().chain(self.thresholds.iter().filter_map(|threshold| threshold.metric))
    }

    fn counts(self, metric: Metric, before: u64, after: u64) -> bool {
        let own = self.thresholds.iter().rfind(|threshold| threshold.metric == Some(metric));
        let threshold = own.or(self.thresholds.iter().rfind(|threshold| threshold.metric.is_none()));
        100.0 * before.abs_diff(after) as f64 > threshold.map_or(0.0, |threshold| threshold.percent) * before as f64
    }
}

struct Total {
    metric: Metric,
    /// How many shaders have this figure in both runs.
    shaders: usize,
    is_judged: bool,
    before: u64,
    after: u64,
    helped: u32,
    hurt: u32,
}

pub struct Comparison {
    findings: Vec<Finding>,
    totals: Vec<Total>,
    /// The chosen metrics that some line of the baseline lacks.
    missing: BTreeSet<&'static str>,
    /// How many changes were within their thresholds.
    tolerated: usize,
    /// How many shaders have figures in both runs.
    pub compared: usize,
}

impl Comparison {
    /// Each record comes with the name that the report gives it.
    pub fn new(baseline: &Baseline, records: &[(String, Record)], criteria: Criteria) -> Self {
        let total = |metric| Total { metric, shaders: 0, is_judged: false, before: 0, after: 0, helped: 0, hurt: 0 };
        let totals = Metric::all().into_iter().map(total).collect();
        let mut comparison = Self { findings: Vec::new(), totals, missing: BTreeSet::new(), tolerated: 0, compared: 0 };
        for (shader, new) in records {
            let (verdict, reason) = match baseline.find(new) {
                Match::One(old) => match (old.compiled(), new.compiled()) {
                    (true, true) => {
                        comparison.add(shader, old, new, criteria);
                        continue;
                    }
                    (true, false) => (Verdict::Lost, "no longer compiles".into()),
                    (false, true) => (Verdict::Gained, "now compiles".into()),
                    (false, false) => continue,
                },
                Match::None => (Verdict::New, "not in the baseline".into()),
                Match::OtherPermutation => (
                    Verdict::New,
                    "in the baseline only with another target, preset, stage or wave, or other values".into(),
                ),
                Match::Several(count) => {
                    (Verdict::Unsure, format!("{count} lines of the baseline fit it, and their figures differ"))
                }
            };
            comparison.findings.push(Finding { verdict, shader: shader.clone(), detail: Detail::Reason(reason) });
        }
        comparison.findings.sort_by_key(|finding| (finding.verdict, finding.shader.clone()));
        comparison
    }

    fn add(&mut self, shader: &str, old: &Record, new: &Record, criteria: Criteria) {
        self.compared += 1;
        let mut judges = Vec::new();
        for metric in criteria.judged() {
            // The figure may be another vendor's.
            if new.figure(metric.name()).is_none() {
                continue;
            }
            if old.figure(metric.name()).is_some() {
                judges.push(metric);
            } else {
                self.missing.insert(metric.name());
                judges.extend(Metric::named(FALLBACK));
            }
        }
        for total in &mut self.totals {
            let metric = total.metric;
            let Some((before, after)) = old.figure(metric.name()).zip(new.figure(metric.name())) else { continue };
            total.shaders += 1;
            total.before = total.before.saturating_add(before);
            total.after = total.after.saturating_add(after);
            total.is_judged |= judges.contains(&metric);
            if before == after || !judges.contains(&metric) {
                continue;
            }
            if !criteria.counts(metric, before, after) {
                self.tolerated += 1;
                continue;
            }
            let verdict = if (after > before) == metric.more_is_better() {
                total.helped += 1;
                Verdict::Helped
            } else {
                total.hurt += 1;
                Verdict::Hurt
            };
            self.findings.push(Finding {
                verdict,
                shader: shader.into(),
                detail: Detail::Change { metric, before, after },
            });
        }
    }

    /// A shader is worse in a chosen metric, or no longer compiles.
    pub fn is_hurt(&self) -> bool {
        self.findings.iter().any(|finding| matches!(finding.verdict, Verdict::Hurt | Verdict::Lost))
    }

    /// The baseline has lines for a shader that cannot be told apart.
    pub fn is_unsure(&self) -> bool {
        self.findings.iter().any(|finding| finding.verdict == Verdict::Unsure)
    }

    fn shown_totals(&self) -> impl Iterator<Item = &Total> {
        self.totals.iter().filter(|total| total.shaders > 0 && (total.is_judged || total.metric.is_always_shown()))
    }

    fn remarks(&self) -> String {
        let mut remarks = String::new();
        if self.tolerated > 0 {
            remarks += &format!("\nChanges within the threshold, which are not counted: {}.\n", self.tolerated);
        }
        for metric in &self.missing {
            remarks +=
                &format!("\nLines of the baseline without `{metric}` were judged by `{FALLBACK}`. Record it again.\n");
        }
        remarks
    }

    /// The totals, and then the findings, of which those that need attention come first.
    pub fn markdown(&self) -> String {
        let shaders_with = |verdicts: &[Verdict]| {
            let found = self.findings.iter().filter(|finding| verdicts.contains(&finding.verdict));
            found.map(|finding| &finding.shader).collect::<BTreeSet<_>>().len()
        };
        let hurt = shaders_with(&[Verdict::Hurt, Verdict::Lost]);
        let helped = shaders_with(&[Verdict::Helped, Verdict::Gained]);
        let mut text = format!("### Shader costs: {hurt} hurt, {helped} helped, {} compared\n", self.compared);
        if self.compared > 0 {
            text += &format!("\n{}", self.table_of_totals().render(Format::Markdown));
        }
        if !self.findings.is_empty() {
            text += &format!("\n{}", self.table_of_findings().render(Format::Markdown));
        }
        if self.findings.len() > MOST_MARKDOWN_ROWS {
            text += &format!("\nAnd {} more rows.\n", self.findings.len() - MOST_MARKDOWN_ROWS);
        }
        text + &self.remarks()
    }

    fn table_of_totals(&self) -> Table {
        let mut columns = vec![Column::words("Total")];
        columns.extend(["Before", "After", "Change", "Helped", "Hurt"].map(Column::figures));
        let row = |&Total { metric, is_judged, before, after, helped, hurt, .. }: &Total| {
            let mut cells = vec![metric.to_string(), before.to_string(), after.to_string(), change(before, after)];
            cells.extend([helped, hurt].map(|count| if is_judged { count.to_string() } else { String::new() }));
            cells
        };
        Table { columns, rows: self.shown_totals().map(row).collect() }
    }

    fn table_of_findings(&self) -> Table {
        let mut columns = Vec::from(["Verdict", "Shader", "What"].map(Column::words));
        columns.extend(["Before", "After", "Change"].map(Column::figures));
        let row = |Finding { verdict, shader, detail }: &Finding| {
            let mut cells = vec![verdict.to_string(), shader.clone()];
            match detail {
                &Detail::Change { metric, before, after } => {
                    cells.extend([metric.to_string(), before.to_string(), after.to_string(), change(before, after)]);
                }
                Detail::Reason(reason) => cells.push(reason.clone()),
            }
            cells.resize(columns.len(), String::new());
            cells
        };
        let mut findings = Vec::from_iter(&self.findings);
        findings.sort_by_key(|finding| !matches!(finding.verdict, Verdict::Hurt | Verdict::Lost));
        let rows = findings.into_iter().take(MOST_MARKDOWN_ROWS).map(row).collect();
        Table { columns, rows }
    }
}

fn change(before: u64, after: u64) -> String {
    if before == 0 { String::new() } else { format!("{:+.2}%", 100.0 * (after as f64 / before as f64 - 1.0)) }
}

impl fmt::Display for Comparison {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        for Finding { verdict, shader, detail } in &self.findings {
            let detail = match detail {
                &Detail::Change { metric, before, after } => {
                    format!("{metric} {before} -> {after} {}", change(before, after))
                }
                Detail::Reason(reason) => reason.clone(),
            };
            writeln!(f, "{verdict:<7}{shader}: {}", detail.trim_end())?;
        }
        if !self.findings.is_empty() {
            writeln!(f)?;
        }
        let heading = format!("{} compared", self.compared);
        writeln!(f, "{heading:<16}{:>14}{:>14}{:>12}{:>8}{:>8}", "before", "after", "change", "helped", "hurt")?;
        for &Total { metric, is_judged, before, after, helped, hurt, .. } in self.shown_totals() {
            write!(f, "{metric:<16}{before:>14}{after:>14}{:>12}", change(before, after))?;
            if is_judged {
                write!(f, "{helped:>8}{hurt:>8}")?;
            }
            writeln!(f)?;
        }
        f.write_str(&self.remarks())
    }
}
