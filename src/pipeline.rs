//! The order of passes.

use crate::ir::{self, Shader};

/// Told the name of each phase as it ends.
pub type Observer<'a> = &'a mut dyn FnMut(&'static str);

pub struct Passes<'a> {
    pub shader: &'a mut Shader,
    observer: Observer<'a>,
}

impl<'a> Passes<'a> {
    pub fn new(shader: &'a mut Shader, observer: Observer<'a>) -> Self {
        Self { shader, observer }
    }

    pub fn make_portable(&mut self) {
        if let Err(fault) = ir::validate(self.shader) {
            panic!("{}\n{}", fault.message, ir::print(self.shader).text);
        }
        (self.observer)("validate");
    }

    pub fn lower(&mut self) {}

    pub fn optimize(&mut self) {}
}
