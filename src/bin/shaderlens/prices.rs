//! The tables that set targets, variants or two shaders side by side.

use std::collections::HashMap;

use crate::measure::Line;
use crate::metric::Metric;
use crate::table::{Column, Table};

/// Each is a metric of every target, and its heading.
const FIGURES: [(&str, &str); 4] =
    [("instructions", "instructions"), ("registers", "registers"), ("spills", "spills"), ("cost", "cycles")];
/// A row names no more of the variants that it stands for.
const MOST_NAMED: usize = 4;

fn figure_columns() -> impl Iterator<Item = Column> {
    FIGURES.iter().map(|(_, heading)| Column::figures(heading)).chain([Column::figures("occupancy")])
}

/// The variants of one shader that give the same code on one target become one group.
fn merge_identical<'a>(lines: &[&'a Line]) -> Vec<Vec<&'a Line>> {
    let mut groups: Vec<Vec<&Line>> = Vec::new();
    let mut indices = HashMap::new();
    for &line in lines {
        let key = (line.label(), &line.permutation.target, &line.code_hash, &line.error);
        let index = *indices.entry(key).or_insert(groups.len());
        if index == groups.len() {
            groups.push(Vec::new());
        }
        groups[index].push(line);
    }
    groups
}

fn variant_names(group: &[&Line]) -> String {
    let mut names: Vec<_> = group.iter().take(MOST_NAMED).map(|line| line.variant.clone()).collect();
    if group.len() > MOST_NAMED {
        names.push(format!("and {} more", group.len() - MOST_NAMED));
    }
    names.dedup();
    names.join("; ")
}

/// A row for each shader, target and distinct variant.
pub fn of_lines(lines: &[&Line]) -> Table {
    let mut columns = vec![Column::words("shader"), Column::words("target")];
    columns.extend(figure_columns());
    columns.extend([Column::figures("ms"), Column::words("variants"), Column::words("error")]);
    let row = |group: Vec<&Line>| {
        let line = group[0];
        let mut cells = vec![line.label(), line.permutation.target.clone()];
        cells.extend(FIGURES.map(|(name, _)| line.figure(name).map(|value| value.to_string()).unwrap_or_default()));
        cells.push(line.occupancy().map(|(metric, value)| format!("{value} {}", metric.label())).unwrap_or_default());
        cells.push(line.milliseconds.map(|milliseconds| format!("{milliseconds:.2}")).unwrap_or_default());
        cells.push(variant_names(&group));
        cells.push(first_line(&line.error));
        cells
    };
    Table { columns, rows: merge_identical(lines).into_iter().map(row).collect() }
}

fn first_line(error: &Option<String>) -> String {
    error.as_deref().and_then(|error| error.lines().next()).unwrap_or_default().into()
}

fn before_and_after(before: &Line, after: &Line, metric: &str) -> String {
    match before.figure(metric).zip(after.figure(metric)) {
        Some((before, after)) if before == after => after.to_string(),
        Some((before, after)) => format!("{before} -> {after}"),
        None => String::new(),
    }
}

/// By the estimated cycles.
pub fn verdict(before: &Line, after: &Line) -> Option<&'static str> {
    Some(match after.figure("cost")?.cmp(&before.figure("cost")?) {
        std::cmp::Ordering::Less => "helped",
        std::cmp::Ordering::Equal => "same",
        std::cmp::Ordering::Greater => "hurt",
    })
}

/// A row for each pair, which is one target's code of two shaders.
pub fn of_change(pairs: &[(&Line, &Line)]) -> Table {
    let mut columns = vec![Column::words("target"), Column::words("entry point")];
    columns.extend(figure_columns());
    columns.push(Column::words("verdict"));
    let row = |&(before, after): &(&Line, &Line)| {
        let mut cells = vec![after.permutation.target.clone(), after.entry_point.clone().unwrap_or_default()];
        cells.extend(FIGURES.map(|(name, _)| before_and_after(before, after, name)));
        let occupancy = |(metric, _): (Metric, u64)| {
            format!("{} {}", before_and_after(before, after, metric.name()), metric.label())
        };
        cells.push(after.occupancy().filter(|_| before.error.is_none()).map(occupancy).unwrap_or_default());
        let error = || first_line(if before.error.is_some() { &before.error } else { &after.error });
        cells.push(verdict(before, after).map_or_else(error, String::from));
        cells
    };
    Table { columns, rows: pairs.iter().map(row).collect() }
}
