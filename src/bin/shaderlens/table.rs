//! Tables, for a terminal or in Markdown.

use std::fmt::Write;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Format {
    Text,
    Markdown,
}

pub enum Column {
    Words(String),
    /// They are aligned to the right.
    Figures(String),
}

pub struct Table {
    pub columns: Vec<Column>,
    pub rows: Vec<Vec<String>>,
}

impl Column {
    pub fn words(heading: &str) -> Self {
        Self::Words(heading.into())
    }

    pub fn figures(heading: &str) -> Self {
        Self::Figures(heading.into())
    }

    fn heading(&self) -> &str {
        let (Self::Words(heading) | Self::Figures(heading)) = self;
        heading
    }
}

/// File names and messages are the user's text, which must not become markup or a mention in a pull request.
pub fn escape_markdown(text: &str) -> String {
    let mut escaped = String::new();
    for letter in text.chars() {
        match letter {
            '\\' | '`' | '*' | '_' | '[' | ']' | '<' | '>' | '|' | '~' | '&' | '#' | '$' => {
                escaped.extend(['\\', letter])
            }
            // A backslash does not stop a mention, but a word joiner does.
            '@' => escaped += "@&#8288;",
            _ if letter.is_control() => escaped.push(' '),
            _ => escaped.push(letter),
        }
    }
    escaped
}

impl Table {
    /// A column with nothing in it is left out.
    pub fn render(&self, format: Format) -> String {
        let is_used = |&index: &usize| self.rows.iter().any(|row| !row[index].is_empty());
        let used: Vec<_> = (0..self.columns.len()).filter(is_used).collect();
        let headings: Vec<_> = self.columns.iter().map(|column| column.heading().to_string()).collect();
        match format {
            Format::Text => self.text(&headings, &used),
            Format::Markdown => self.markdown(&headings, &used),
        }
    }

    fn text(&self, headings: &[String], used: &[usize]) -> String {
        let lines = || std::iter::once(headings).chain(self.rows.iter().map(Vec::as_slice));
        let width_of = |&index: &usize| lines().map(|cells| cells[index].chars().count()).max().unwrap_or(0);
        let widths: Vec<_> = used.iter().map(width_of).collect();
        let mut text = String::new();
        for cells in lines() {
            let padded = used.iter().zip(&widths).map(|(&index, &width)| match self.columns[index] {
                Column::Words(_) => format!("{:<width$}", cells[index]),
                Column::Figures(_) => format!("{:>width$}", cells[index]),
            });
            _ = writeln!(text, "{}", padded.collect::<Vec<_>>().join("  ").trim_end());
        }
        text
    }

    fn markdown(&self, headings: &[String], used: &[usize]) -> String {
        let line = |cell: &dyn Fn(usize) -> String| {
            format!("| {} |\n", used.iter().map(|&index| cell(index)).collect::<Vec<_>>().join(" | "))
        };
        let mut text = line(&|index| escape_markdown(&headings[index]));
        text += &line(&|index| if matches!(self.columns[index], Column::Figures(_)) { "--:" } else { "---" }.into());
        for row in &self.rows {
            text += &line(&|index| escape_markdown(&row[index]));
        }
        text
    }
}
