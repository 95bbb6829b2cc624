//! What `profile`, `registers` and `debug` share in talking to a terminal.

use std::ops::ControlFlow;

use indicatif::{ProgressBar, ProgressFinish};
use shaderlens::Progress;

use crate::{Outcome, print};

/// It is drawn only on a terminal, and goes when it is dropped.
pub fn progress_bar<T>() -> impl FnMut(Progress<T>) -> ControlFlow<()> {
    let bar = ProgressBar::no_length().with_finish(ProgressFinish::AndClear);
    move |progress| {
        bar.set_length(progress.planned.into());
        bar.set_position(progress.done.into());
        ControlFlow::Continue(())
    }
}

/// Prints lines that have a shader's text and names in them, which must not steer the terminal.
pub fn print_report(text: &str) -> Outcome {
    print(&text.replace(|character: char| character.is_control() && character != '\n', " "))
}
