//! Compares what `stats` finds with what it printed before.

use std::collections::BTreeMap;
use std::fmt::Write;

use serde::Deserialize;

/// The version of the lines that `stats --json` prints.
pub const FORMAT: u32 = 1;

/// Each with whether more is better.
const FIGURES: [(&str, bool); 6] = [
    ("instructions", false),
    ("code_size", false),
    ("vgprs", false),
    ("sgprs", false),
    ("spilled_vgprs", false),
    ("waves", true),
];

/// The figures of each shader, or none if it did not compile.
pub struct Run(BTreeMap<String, Option<Vec<u64>>>);

#[derive(Deserialize)]
struct Line {
    format: u32,
    file: String,
    entry_point: Option<String>,
    error: Option<String>,
    #[serde(flatten)]
    figures: BTreeMap<String, serde_json::Value>,
}

pub fn label(file: &str, entry_point: Option<&str>) -> String {
    entry_point.map_or(file.into(), |name| format!("{file} ({name})"))
}

impl Run {
    /// Reads the output of `stats --json`.
    pub fn parse(text: &str) -> Result<Self, String> {
        let shader = |line: serde_json::Result<Line>| {
            let Line { format, file, entry_point, error, figures } = line.map_err(|error| error.to_string())?;
            if format != FORMAT {
                return Err(format!("its format is {format}, and this version reads {FORMAT}"));
            }
            let figure = |&(name, _): &(&str, bool)| {
                figures.get(name).and_then(serde_json::Value::as_u64).ok_or_else(|| format!("{file} has no `{name}`"))
            };
            let figures = error.is_none().then(|| FIGURES.iter().map(figure).collect()).transpose()?;
            Ok((label(&file, entry_point.as_deref()), figures))
        };
        serde_json::Deserializer::from_str(text).into_iter().map(shader).collect::<Result<_, _>>().map(Self)
    }
}

pub struct Comparison {
    pub report: String,
    /// How many shaders have figures in both runs.
    pub compared: usize,
    /// A shader is worse in some figure, or no longer compiles.
    pub is_hurt: bool,
}

#[derive(Clone, Copy, Default)]
struct Total {
    before: u64,
    after: u64,
    helped: u32,
    hurt: u32,
}

fn change(before: u64, after: u64) -> String {
    if before == 0 { String::new() } else { format!("{:+.2}%", 100.0 * (after as f64 / before as f64 - 1.0)) }
}

pub fn compare(Run(old): &Run, Run(new): &Run) -> Comparison {
    let (mut lines, mut totals, mut compared, mut lost) = (Vec::new(), [Total::default(); FIGURES.len()], 0, 0);
    for (name, figures) in new {
        match (old.get(name), figures) {
            (Some(Some(before)), Some(after)) => {
                compared += 1;
                for (index, (figure, more_is_better)) in FIGURES.into_iter().enumerate() {
                    let (total, before, after) = (&mut totals[index], before[index], after[index]);
                    (total.before, total.after) = (total.before + before, total.after + after);
                    if before != after {
                        let (verdict, count) = if (after > before) == more_is_better {
                            ("helped", &mut total.helped)
                        } else {
                            ("hurt", &mut total.hurt)
                        };
                        *count += 1;
                        lines
                            .push((verdict, format!("{name}: {figure} {before} -> {after} {}", change(before, after))));
                    }
                }
            }
            (Some(Some(_)), None) => {
                lost += 1;
                lines.push(("lost", format!("{name}: no longer compiles")));
            }
            (Some(None), Some(_)) => lines.push(("gained", format!("{name}: now compiles"))),
            (Some(None), None) => {}
            (None, _) => lines.push(("new", format!("{name}: not in the baseline"))),
        }
    }
    lines.sort_by_key(|&(verdict, _)| verdict);
    let mut report = String::new();
    lines.iter().for_each(|(verdict, line)| _ = writeln!(report, "{verdict:<7}{}", line.trim_end()));
    let gap = if lines.is_empty() { "" } else { "\n" };
    let heading = format!("{compared} compared");
    _ = writeln!(
        report,
        "{gap}{heading:<16}{:>10}{:>10}{:>10}{:>8}{:>8}",
        "before", "after", "change", "helped", "hurt"
    );
    for ((figure, _), Total { before, after, helped, hurt }) in FIGURES.into_iter().zip(totals) {
        _ = writeln!(report, "{figure:<16}{before:>10}{after:>10}{:>10}{helped:>8}{hurt:>8}", change(before, after));
    }
    Comparison { report, compared, is_hurt: lost > 0 || totals.iter().any(|total| total.hurt > 0) }
}
