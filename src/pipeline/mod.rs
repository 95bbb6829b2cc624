//! Runs passes. [`table`] lists them and [`order`] puts them in order; a back end goes on through the same
//! [`Passes::run`].

mod census;
mod order;
pub mod table;

use crate::ir::{self, Shader};
use crate::opt::Steps;
use census::Census;
use table::Pass;

/// Told the name of each phase as it ends.
pub type Observer<'a> = &'a mut dyn FnMut(&'static str);

/// Shown the IR after each pass that changes it. [`Shader::journal`] has what that pass did.
pub type Inspector<'a> = &'a mut dyn FnMut(&'static str, &Shader);

pub struct Passes<'a> {
    pub shader: &'a mut Shader,
    observer: Observer<'a>,
    inspector: Option<Inspector<'a>>,
    skipped: &'a [String],
    /// Kept until a pass makes a change that it does not survive.
    census: Option<Census>,
}

impl<'a> Passes<'a> {
    pub fn new(shader: &'a mut Shader, observer: Observer<'a>) -> Self {
        assert_valid(shader, "the front end");
        Self { shader, observer, inspector: None, skipped: &[], census: None }
    }

    pub fn inspected(self, inspector: Inspector<'a>) -> Self {
        self.shader.journal = Some(Vec::new());
        Self { inspector: Some(inspector), ..self }
    }

    /// Leaves out the passes of the table that have these names.
    pub fn skipping(self, skipped: &'a [String]) -> Self {
        Self { skipped, ..self }
    }

    /// Runs any pass, and tells whether it changed anything.
    pub fn run(&mut self, name: &'static str, pass: impl FnOnce(&mut Shader) -> bool) -> bool {
        if self.shader.function.is_overgrown() {
            return false;
        }
        let progress = pass(self.shader);
        assert_valid(self.shader, name);
        (self.observer)(name);
        if progress {
            self.census = None;
            self.inspector.iter_mut().for_each(|inspector| inspector(name, self.shader));
        }
        self.shader.journal.iter_mut().for_each(Vec::clear);
        progress
    }

    /// Runs a pass of the table, whatever the options say about it.
    pub fn force(&mut self, pass: &Pass) -> bool {
        let preserved = self.census.filter(|_| pass.only_removes);
        let progress = self.run(pass.name, pass.run);
        self.census = self.census.or(preserved);
        progress
    }

    /// Runs a pass of the table if it is enabled, is not skipped, and might find something to do.
    pub fn apply(&mut self, pass: &Pass) -> bool {
        (pass.is_enabled)(&self.shader.options)
            && !self.skips(pass)
            && pass.needs.is_none_or(|needs| needs(self.census()))
            && self.force(pass)
    }

    pub fn census(&mut self) -> &Census {
        self.census.get_or_insert_with(|| Census::of(&self.shader.function))
    }

    fn skips(&self, pass: &Pass) -> bool {
        self.skipped.iter().any(|name| name == pass.name)
    }

    /// The passes that share one sweep, and dead-code removal.
    pub fn clean_up(&mut self) {
        let steps = table::SIMPLIFY_STEPS
            .iter()
            .filter(|(pass, _)| !self.skips(pass))
            .fold(Steps::empty(), |all, &(_, step)| all | step);
        self.run(table::OPT_ALGEBRAIC.name, |shader| crate::opt::simplify(shader, steps));
        self.apply(&table::OPT_DCE);
    }
}

fn assert_valid(shader: &Shader, after: &str) {
    if cfg!(debug_assertions)
        && !shader.function.is_overgrown()
        && let Err(fault) = ir::validate(shader)
    {
        panic!("after {after}: {}\n{}", fault.message, ir::print(shader).text);
    }
}
