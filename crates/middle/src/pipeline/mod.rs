//! Runs passes. [`table`] lists them and `order` puts them in order.
//!
//! Every pass, a back end's too, goes through one [`PassManager`]. That is what validates the IR after it, times it,
//! shows it to the trace and to Verify, and leaves it out if it is skipped.

mod census;
mod order;
pub mod table;

use ir::Shader;

use crate::opt::{self, Steps};
use census::Census;
use table::Pass;

/// Told the name of each phase as it ends.
pub type Observer<'a> = &'a mut dyn FnMut(&'static str);

/// Shown the result of each pass that may have changed something.
pub type Inspector<'a> = &'a mut dyn FnMut(&'static str, Snapshot);

#[derive(Clone, Copy)]
pub enum Snapshot<'a> {
    /// [`Shader::journal`] has the rules that the pass applied.
    Ir(&'a Shader),
    /// Prints a back end's own form of the code.
    Machine(&'a dyn Fn() -> String),
}

/// Who watches the passes, and which are left out. The default has neither.
#[derive(Default)]
pub struct PassManager<'a> {
    pub observer: Option<Observer<'a>>,
    pub inspector: Option<Inspector<'a>>,
    pub skipped: &'a [String],
}

impl PassManager<'_> {
    /// Begins to run passes over a shader.
    pub fn over<'b>(&'b mut self, shader: &'b mut Shader) -> Passes<'b> {
        let manager = PassManager {
            observer: self.observer.as_mut().map(|observer| &mut **observer as Observer),
            inspector: self.inspector.as_mut().map(|inspector| &mut **inspector as Inspector),
            skipped: self.skipped,
        };
        Passes::managed(shader, manager)
    }

    pub fn skips(&self, name: &str) -> bool {
        self.skipped.iter().any(|skipped| skipped == name)
    }

    /// Marks the end of a phase that has nothing to show.
    pub fn ended(&mut self, name: &'static str) {
        if let Some(observer) = &mut self.observer {
            observer(name);
        }
    }

    /// Marks the end of a pass over machine code. `print` is called only for a trace.
    pub fn ended_machine_pass(&mut self, name: &'static str, print: &dyn Fn() -> String) {
        self.ended(name);
        self.show(name, Snapshot::Machine(print));
    }

    fn show(&mut self, name: &'static str, snapshot: Snapshot) {
        if let Some(inspector) = &mut self.inspector {
            inspector(name, snapshot);
        }
    }
}

/// A shader, and the manager that passes over it go through.
pub struct Passes<'a> {
    pub shader: &'a mut Shader,
    manager: PassManager<'a>,
    /// Kept until a pass makes a change that it does not survive.
    census: Option<Box<Census>>,
}

impl<'a> Passes<'a> {
    /// With nobody watching, and nothing skipped.
    pub fn new(shader: &'a mut Shader) -> Self {
        Self::managed(shader, PassManager::default())
    }

    fn managed(shader: &'a mut Shader, manager: PassManager<'a>) -> Self {
        assert_valid(shader, "the front end");
        shader.journal = if manager.inspector.is_some() { Some(Vec::new()) } else { None };
        Self { shader, manager, census: None }
    }

    /// Runs a pass that cannot be done without, and tells whether it changed anything.
    pub fn run(&mut self, name: &'static str, pass: impl FnOnce(&mut Shader) -> bool) -> bool {
        if self.shader.function.is_overgrown() {
            return false;
        }
        let progress = pass(self.shader);
        self.finish(name, progress);
        progress
    }

    /// As [`Self::run`], unless the pass is skipped.
    pub fn run_unless_skipped(&mut self, name: &'static str, pass: impl FnOnce(&mut Shader) -> bool) -> bool {
        !self.manager.skips(name) && self.run(name, pass)
    }

    /// Runs a pass of the table, whatever the options say about it.
    pub fn run_table_pass(&mut self, pass: &Pass) -> bool {
        let kept = if pass.keeps_census { self.census.take() } else { None };
        let progress = self.run(pass.name, pass.run);
        if kept.is_some() {
            self.census = kept;
        }
        progress
    }

    /// Runs a pass of the table if it is enabled, is not skipped, and might find something to do.
    pub fn apply(&mut self, pass: &Pass) -> bool {
        if !(pass.is_enabled)(&self.shader.options) || self.manager.skips(pass.name) {
            return false;
        }
        if let Some(needs) = pass.needs
            && !needs(self.census())
        {
            return false;
        }
        self.run_table_pass(pass)
    }

    pub fn census(&mut self) -> &Census {
        self.census.get_or_insert_with(|| Box::new(Census::of(&self.shader.function)))
    }

    /// The passes that share one walk, and dead-code removal.
    pub fn clean_up(&mut self) {
        let mut steps = Steps::empty();
        let mut names = smallvec::SmallVec::<[_; 8]>::new();
        for (pass, step) in table::SIMPLIFY_STEPS.iter().filter(|(pass, _)| !self.manager.skips(pass.name)) {
            steps |= *step;
            names.push(pass.name);
        }
        if !names.is_empty() && !self.shader.function.is_overgrown() {
            let progress = opt::simplify(self.shader, steps);
            self.finish(leading_step(&names, self.shader), progress);
        }
        self.apply(&table::OPT_DCE);
    }

    /// A back end or a writer cannot take what its own lowering has replaced, so this cannot be skipped as `opt_dce`
    /// can.
    pub fn remove_leftovers(&mut self) {
        self.run("remove_leftovers", opt::dead_code);
    }

    fn finish(&mut self, name: &'static str, progress: bool) {
        assert_valid(self.shader, name);
        self.manager.ended(name);
        if progress {
            self.census = None;
            self.manager.show(name, Snapshot::Ir(self.shader));
        }
        if let Some(journal) = &mut self.shader.journal {
            journal.clear();
        }
    }
}

/// The name that a walk of several steps goes by: that of the first one that did something. The algebraic step notes
/// the names of its rules in the journal, and the others note their own.
fn leading_step(steps: &[&'static str], shader: &Shader) -> &'static str {
    let journal = shader.journal.as_deref().unwrap_or_default();
    if journal.iter().any(|note| !steps.contains(note)) {
        return steps[0];
    }
    steps.iter().copied().find(|step| journal.contains(step)).unwrap_or(steps[0])
}

fn assert_valid(shader: &Shader, after: &str) {
    if cfg!(debug_assertions)
        && !shader.function.is_overgrown()
        && let Err(fault) = ir::validate(shader)
    {
        panic!("after {after}: {}\n{}", fault.message, ir::print(shader).text);
    }
}
