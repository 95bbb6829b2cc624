//! Columns of text, for the command line.

use std::fmt;

/// Writes indented rows under their headings. A column with nothing in it is left out.
pub fn write<const N: usize>(
    f: &mut fmt::Formatter,
    headings: [&str; N],
    rows: impl IntoIterator<Item = [String; N]>,
) -> fmt::Result {
    let rows: Vec<_> = rows.into_iter().collect();
    let widths: [usize; N] = std::array::from_fn(|column| rows.iter().map(|row| row[column].len()).max().unwrap_or(0));
    for row in [headings.map(String::from)].iter().chain(&rows) {
        let mut line = String::new();
        for column in (0..N).filter(|&column| widths[column] > 0) {
            let width = widths[column].max(headings[column].len());
            line += &format!("  {:width$}", row[column]);
        }
        writeln!(f, "{}", line.trim_end())?;
    }
    Ok(())
}

/// A value as text, or an empty cell.
pub fn cell(value: Option<impl ToString>) -> String {
    value.map(|value| value.to_string()).unwrap_or_default()
}
