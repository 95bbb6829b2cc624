//! The `stats` command.

use std::path::Path;

use crate::arguments::{Program, StatsOptions};
use crate::baseline::{Baseline, Record};
use crate::comparison::{Comparison, Criteria};
use crate::measure::{Batch, Line};
use crate::metric::Metric;
use crate::table::Format;
use crate::variants::Variant;
use crate::{Failure, Outcome, Shell, files, json_line, prices, print};

fn sentence(line: &Line) -> String {
    let figures =
        line.summary.as_ref().zip(line.figure("cost")).map(|(summary, cost)| format!("{summary}, cost {cost}"));
    let result = figures.or(line.error.clone()).unwrap_or_default();
    let time = line.milliseconds.map(|milliseconds| format!(", {milliseconds:.2} ms")).unwrap_or_default();
    format!("{}: {result}{time}\n", line.label())
}

/// The worst come first, and those without the figure last.
fn sort_by(lines: &mut [Line], metric: Metric) {
    lines.sort_by_key(|line| {
        let value = line.figure(metric.name()).map(i128::from);
        value.map_or(i128::MAX, |value| if metric.more_is_better() { value } else { -value })
    });
}

/// With the target and the variant, where the run has several.
fn full_name(line: &Line, program: &Program) -> String {
    let target = if program.targets().len() > 1 { line.permutation.target.as_str() } else { "" };
    let details = format!("{target} {}", line.variant);
    if details == " " { line.label() } else { format!("{} [{}]", line.label(), details.trim()) }
}

fn outcome_of(lines: &[Line]) -> Outcome {
    if let Some(line) = lines.iter().find(|line| line.is_unreadable) {
        return Err(Failure::Usage(line.error.clone().unwrap_or_default()));
    }
    if lines.iter().any(|line| line.error.is_some()) { Err(Failure::Shader) } else { Ok(()) }
}

impl Shell {
    pub fn stats(&self, program: &Program, options: &StatsOptions) -> Outcome {
        let baseline = options.baseline.as_deref().map(|path| self.baseline(path)).transpose()?;
        crate::note_preset(program);
        let variants = Variant::all(&options.vary, &options.vary_spec)?;
        // Threads that share a core slow one another, which a time must not include.
        let threads = options.jobs.unwrap_or(usize::from(options.time));
        let paths = files::with_folders_opened(&program.files)?;
        let mut lines =
            self.measure(&Batch { program, paths: &paths, variants: &variants, threads, is_timed: options.time })?;
        if let Some(metric) = options.sort {
            sort_by(&mut lines, metric);
        }

        let format = if options.markdown { Format::Markdown } else { Format::Text };
        let wants_table = options.markdown || variants.len() > 1 || program.targets().len() > 1;
        // Beside a comparison, only the errors are of interest.
        let listed: Vec<_> = lines.iter().filter(|line| baseline.is_none() || line.error.is_some()).collect();
        if options.json {
            print(&lines.iter().map(json_line).collect::<String>())?;
        } else if !wants_table {
            print(&listed.iter().map(|line| sentence(line)).collect::<String>())?;
        } else if !listed.is_empty() {
            print(&prices::of_lines(&listed).render(format))?;
            print(if baseline.is_some() { "\n" } else { "" })?;
        }

        let Some(baseline) = baseline else { return outcome_of(&lines) };
        let records = Record::parse_all(&lines.iter().map(json_line).collect::<String>())?;
        let named: Vec<_> = lines.iter().map(|line| full_name(line, program)).zip(records).collect();
        let criteria = Criteria { metrics: &options.metric, thresholds: &options.threshold };
        let verdict = judge(&Comparison::new(&baseline, &named, criteria), options);
        outcome_of(&lines).and(verdict)
    }

    fn baseline(&self, path: &Path) -> Result<Baseline, String> {
        let unreadable = |reason| format!("{} is not what `stats --json` prints: {reason}", self.files.name(path));
        Baseline::parse(&self.files.read(path)?).map_err(unreadable)
    }
}

fn judge(comparison: &Comparison, options: &StatsOptions) -> Outcome {
    if options.json {
        eprint!("{comparison}");
    } else if options.markdown {
        print(&comparison.markdown())?;
    } else {
        print(&comparison.to_string())?;
    }
    if !options.fail_if_hurt {
        Ok(())
    } else if comparison.is_hurt() {
        Err(Failure::Shader)
    } else if comparison.is_unsure() {
        Err(Failure::Usage("the baseline has lines that cannot be told apart; record it again".into()))
    } else if comparison.compared == 0 {
        Err(Failure::Usage("the baseline has none of these files with these settings".into()))
    } else {
        Ok(())
    }
}
