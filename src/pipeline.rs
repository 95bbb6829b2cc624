//! The order of the passes that make portable IR. A back end goes on from there, through the same [`Passes::run`].

use crate::ir::{self, Shader};
use crate::{lower, opt};

/// Told the name of each phase as it ends.
pub type Observer<'a> = &'a mut dyn FnMut(&'static str);

/// Shown the IR after each pass that changes it.
pub type Inspector<'a> = &'a mut dyn FnMut(&'static str, &Shader);

/// Each round unrolls one level of nested loops.
const UNROLL_ROUNDS: usize = 4;

pub struct Passes<'a> {
    pub shader: &'a mut Shader,
    observer: Observer<'a>,
    inspector: Option<Inspector<'a>>,
}

impl<'a> Passes<'a> {
    pub fn new(shader: &'a mut Shader, observer: Observer<'a>) -> Self {
        assert_valid(shader, "the front end");
        Self { shader, observer, inspector: None }
    }

    pub fn inspected(self, inspector: Inspector<'a>) -> Self {
        Self { inspector: Some(inspector), ..self }
    }

    /// Runs one pass, and tells whether it changed anything.
    pub fn run(&mut self, name: &'static str, pass: impl FnOnce(&mut Shader) -> bool) -> bool {
        let progress = pass(self.shader);
        assert_valid(self.shader, name);
        (self.observer)(name);
        if let Some(inspector) = self.inspector.as_mut().filter(|_| progress) {
            inspector(name, self.shader);
        }
        progress
    }

    /// Optimises, and runs every lowering that the options ask for. Interface variables keep their types.
    pub fn make_portable(&mut self) {
        self.vars_to_ssa(0);
        self.run("opt_dce", opt::dead_code);
        self.split_vectors();
        self.simplify_and_unroll(Self::split_vectors);
        // A second sweep also finds what the first one's last steps uncovered.
        self.lower_arithmetic();
        self.clean_up();
        self.run("remove_dead_variables", opt::dead_variables);
    }

    /// The lowerings alone.
    pub fn lower(&mut self) {
        self.split_vectors();
        self.lower_arithmetic();
    }

    /// The optimisations alone.
    pub fn optimize(&mut self) {
        self.vars_to_ssa(0);
        self.simplify_and_unroll(|_| {});
        self.clean_up();
        self.run("remove_dead_variables", opt::dead_variables);
    }

    pub fn clean_up(&mut self) {
        self.run("opt_algebraic", opt::simplify);
        self.run("opt_dce", opt::dead_code);
    }

    pub fn vars_to_ssa(&mut self, max_indexed_scalars: u32) -> bool {
        self.run("lower_vars_to_ssa", |shader| lower::vars_to_ssa(shader, max_indexed_scalars))
    }

    /// Simplifying and unrolling make indices constant, which frees more locals. `reshape` is run on what they become.
    fn simplify_and_unroll(&mut self, reshape: fn(&mut Self)) {
        self.clean_up();
        for _ in 0..=UNROLL_ROUNDS {
            let mut progress = self.run("opt_unloop", opt::unloop);
            if self.vars_to_ssa(0) {
                reshape(self);
                progress = true;
            }
            if progress {
                self.clean_up();
            }
            if !self.run("opt_loop_unroll", opt::unroll) {
                break;
            }
            self.clean_up();
        }
    }

    fn split_vectors(&mut self) {
        if self.shader.options.lower_phis_to_scalar {
            self.run("lower_phis_to_scalar", lower::phis_to_scalar);
        }
        if self.shader.options.lower_alu_to_scalar {
            self.run("lower_alu_to_scalar", lower::alu_to_scalar);
        }
    }

    fn lower_arithmetic(&mut self) {
        let options = self.shader.options;
        self.run("lower_arithmetic", |shader| lower::arithmetic(shader, &options));
    }
}

fn assert_valid(shader: &Shader, after: &str) {
    if cfg!(debug_assertions)
        && let Err(fault) = ir::validate(shader)
    {
        panic!("after {after}: {}\n{}", fault.message, ir::print(shader).text);
    }
}
