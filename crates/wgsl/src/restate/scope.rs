//! What names stand for, and what they are called in the restated text.

use std::borrow::Cow;

use rustc_hash::FxHashMap;
use source::{Diagnostic, Span};

use super::Result;
use super::evaluate::{Evaluated, predeclared_type};
use crate::constant::Type;
use crate::syntax::{ExprId, Word};

/// Before a digit, it makes a name that the source cannot have. Before a name of the source, it keeps that name from
/// hiding one that the restated text needs.
const PREFIX: &str = "sl_";

pub fn made_up_name(number: u32) -> String {
    format!("{PREFIX}{number}")
}

pub fn is_made_up(restated: &str) -> bool {
    restated.strip_prefix(PREFIX).is_some_and(|rest| rest.starts_with(|first: char| first.is_ascii_digit()))
}

/// What the source calls something that is declared in the restated text.
pub fn source_name(restated: &str) -> &str {
    if is_made_up(restated) { restated } else { restated.strip_prefix(PREFIX).unwrap_or(restated) }
}

/// A type is `None` where it is not known here.
#[derive(Clone)]
pub enum Meaning {
    Constant(Evaluated),
    /// A `var`.
    Variable(Option<Type>),
    /// A `let`, a parameter or an override.
    Value(Option<Type>),
    /// A texture, a sampler or a pointer, with the expression for its type.
    Handle(ExprId),
    Type(Option<Type>),
    /// With its result.
    Function(Option<Type>),
}

pub struct Binding {
    pub meaning: Meaning,
    pub span: Span,
    /// How many scopes are open around it. Module scope has none.
    pub depth: usize,
    /// How many declarations that are still in scope come before it.
    pub order: usize,
    is_renamed: bool,
}

#[derive(Default)]
pub struct Scopes<'a> {
    /// The innermost of each name is last.
    bindings: FxHashMap<&'a str, Vec<Binding>>,
    declared: Vec<&'a str>,
    /// Where each open scope begins in `declared`.
    starts: Vec<usize>,
}

impl<'a> Scopes<'a> {
    pub fn open(&mut self) {
        self.starts.push(self.declared.len());
    }

    pub fn close(&mut self) {
        let start = self.starts.pop().expect("a scope is open");
        for name in self.declared.drain(start..) {
            if let Some(same_name) = self.bindings.get_mut(name) {
                same_name.pop();
            }
        }
    }

    pub fn is_in_function(&self) -> bool {
        !self.starts.is_empty()
    }

    /// The `order` of the next declaration.
    pub fn count(&self) -> usize {
        self.declared.len()
    }

    pub fn declare(&mut self, name: Word<'a>, meaning: Meaning) -> Result<()> {
        let depth = self.starts.len();
        let is_renamed = self.needs_renaming(name.text);
        let same_name = self.bindings.entry(name.text).or_default();
        if let Some(earlier) = same_name.last().filter(|earlier| earlier.depth == depth) {
            return Err(Diagnostic::error(name.span, format!("`{}` is already declared", name.text))
                .with_note(earlier.span, "the earlier declaration is here"));
        }
        same_name.push(Binding { meaning, span: name.span, depth, order: self.declared.len(), is_renamed });
        self.declared.push(name.text);
        Ok(())
    }

    /// Gives a name of module scope its meaning, once that has been worked out.
    pub fn define(&mut self, name: &str, meaning: Meaning) {
        self.bindings.get_mut(name).expect("it has been declared")[0].meaning = meaning;
    }

    /// `None` for what is built in, or not declared at all.
    pub fn find(&self, name: &str) -> Option<&Binding> {
        self.bindings.get(name)?.last()
    }

    pub fn meaning(&self, name: &str) -> Option<&Meaning> {
        self.find(name).map(|binding| &binding.meaning)
    }

    fn needs_renaming(&self, name: &str) -> bool {
        let outermost = self.bindings.get(name).and_then(|same_name| same_name.first());
        let hides_a_type = outermost.is_some_and(|outermost| matches!(outermost.meaning, Meaning::Type(_)));
        hides_a_type || is_needed(name) || name.starts_with(PREFIX)
    }

    /// The restated name of a local that is about to be declared.
    pub fn local_name(&self, name: &str) -> String {
        if self.needs_renaming(name) { format!("{PREFIX}{name}") } else { name.into() }
    }

    pub fn restated_name<'n>(&self, name: &'n str) -> Cow<'n, str> {
        match self.find(name) {
            Some(Binding { is_renamed: true, .. }) => format!("{PREFIX}{name}").into(),
            _ => name.into(),
        }
    }
}

/// Whether the restated text may use a built-in name where the source does not.
fn is_needed(name: &str) -> bool {
    predeclared_type(name).is_some()
        || matches!(name, "atomic" | "ptr" | "function" | "private" | "modf" | "frexp" | "subgroupBallot")
}
