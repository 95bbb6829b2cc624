//! Why a script did not pass.

use run::engine::Stop;

pub type Outcome<T = ()> = Result<T, Fault>;

#[derive(Debug, PartialEq)]
pub enum Fault {
    /// A command or a feature of OpenGL that the player lacks, found before any shader runs. The script counts as
    /// unplayed.
    Unsupported(String),
    Failed(String),
}

/// Names an unsupported command by its words up to the first number, so that the totals group like with like.
pub fn unsupported(row: &[&str]) -> Fault {
    let words: Vec<&str> = row.iter().copied().take_while(|word| word.parse::<f64>().is_err()).collect();
    Fault::Unsupported(format!("`{}`", words.join(" ")))
}

/// As [`unsupported`], for a row whose first word has been taken off.
pub fn unsupported_form(command: &str, rest: &[&str]) -> Fault {
    unsupported(&[&[command], rest].concat())
}

impl Fault {
    pub fn on_line(self, number: usize) -> Self {
        match self {
            Self::Failed(message) => Self::Failed(format!("line {number}: {message}")),
            Self::Unsupported(_) => self,
        }
    }
}

impl From<String> for Fault {
    fn from(message: String) -> Self {
        Self::Failed(message)
    }
}

impl From<Stop> for Fault {
    fn from(stop: Stop) -> Self {
        Self::Failed(stop.to_string())
    }
}
