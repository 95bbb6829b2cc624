//! Judges what `stats` finds against a baseline.

use std::collections::BTreeSet;
use std::fmt;

use crate::baseline::{Baseline, Match, Record};
use crate::metric::Metric;

/// Judges a line that lacks the chosen metric. Every baseline has it.
const FALLBACK: &str = "instructions";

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
    findings: Vec<(Verdict, String)>,
    totals: Vec<Total>,
    /// The chosen metrics that some line of the baseline lacks.
    missing: BTreeSet<&'static str>,
    /// How many shaders have figures in both runs.
    pub compared: usize,
}

impl Comparison {
    pub fn new(baseline: &Baseline, records: &[Record], metrics: &[Metric]) -> Self {
        let total = |metric| Total { metric, shaders: 0, is_judged: false, before: 0, after: 0, helped: 0, hurt: 0 };
        let totals = Metric::all().into_iter().map(total).collect();
        let mut comparison = Self { findings: Vec::new(), totals, missing: BTreeSet::new(), compared: 0 };
        for new in records {
            let (verdict, reason) = match baseline.find(new) {
                Match::One(old) => match (old.compiled(), new.compiled()) {
                    (true, true) => {
                        comparison.add(old, new, metrics);
                        continue;
                    }
                    (true, false) => (Verdict::Lost, "no longer compiles".into()),
                    (false, true) => (Verdict::Gained, "now compiles".into()),
                    (false, false) => continue,
                },
                Match::None => (Verdict::New, "not in the baseline".into()),
                Match::OtherPermutation => {
                    (Verdict::New, "in the baseline only with other defines, constants, preset, stage or wave".into())
                }
                Match::Several(count) => {
                    (Verdict::Unsure, format!("{count} lines of the baseline fit it, and their figures differ"))
                }
            };
            comparison.findings.push((verdict, format!("{}: {reason}", new.label())));
        }
        comparison.findings.sort();
        comparison
    }

    fn add(&mut self, old: &Record, new: &Record, metrics: &[Metric]) {
        self.compared += 1;
        let mut judges = Vec::new();
        for &metric in metrics {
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
            let verdict = if (after > before) == metric.more_is_better() {
                total.helped += 1;
                Verdict::Helped
            } else {
                total.hurt += 1;
                Verdict::Hurt
            };
            self.findings
                .push((verdict, format!("{}: {metric} {before} -> {after} {}", new.label(), change(before, after))));
        }
    }

    /// A shader is worse in a chosen metric, or no longer compiles.
    pub fn is_hurt(&self) -> bool {
        self.findings.iter().any(|(verdict, _)| matches!(verdict, Verdict::Hurt | Verdict::Lost))
    }

    /// The baseline has lines for a shader that cannot be told apart.
    pub fn is_unsure(&self) -> bool {
        self.findings.iter().any(|&(verdict, _)| verdict == Verdict::Unsure)
    }
}

fn change(before: u64, after: u64) -> String {
    if before == 0 { String::new() } else { format!("{:+.2}%", 100.0 * (after as f64 / before as f64 - 1.0)) }
}

impl fmt::Display for Comparison {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        for (verdict, finding) in &self.findings {
            writeln!(f, "{verdict:<7}{}", finding.trim_end())?;
        }
        if !self.findings.is_empty() {
            writeln!(f)?;
        }
        let heading = format!("{} compared", self.compared);
        writeln!(f, "{heading:<16}{:>14}{:>14}{:>12}{:>8}{:>8}", "before", "after", "change", "helped", "hurt")?;
        for &Total { metric, shaders, is_judged, before, after, helped, hurt } in &self.totals {
            if shaders == 0 || !(is_judged || metric.is_always_shown()) {
                continue;
            }
            write!(f, "{metric:<16}{before:>14}{after:>14}{:>12}", change(before, after))?;
            if is_judged {
                write!(f, "{helped:>8}{hurt:>8}")?;
            }
            writeln!(f)?;
        }
        for metric in &self.missing {
            writeln!(f, "\nLines of the baseline without `{metric}` were judged by `{FALLBACK}`. Record it again.")?;
        }
        Ok(())
    }
}
