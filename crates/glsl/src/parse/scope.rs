//! What each name means, through the nesting of scopes.

use ir::{SideTable, TypeId};
use source::Span;

use super::Parser;
use crate::builtins::{self, variables};
use crate::classify;
use crate::dialect::{Gate, Refusal};
use crate::hints::{self, did_you_mean, nearest};
use crate::names::Name;
use crate::report::Reported;
use crate::tree::VariableId;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Symbol {
    Variable(VariableId),
    /// A member of a block without an instance name.
    Member(VariableId, u32),
    Type(TypeId),
    /// [`Parser::functions`] has the overloads.
    Functions,
    Block,
}

#[derive(Clone, Copy)]
struct Entry {
    symbol: Symbol,
    span: Span,
    depth: u32,
}

/// A declaration in a scope that is still open.
#[derive(Clone, Copy)]
struct Declared {
    name: Name,
    /// What the name meant before, and will again when the scope ends.
    hidden: Option<Entry>,
}

#[derive(Default)]
pub(super) struct Scopes {
    /// What each name means now.
    entries: SideTable<Name, Option<Entry>>,
    declared: Vec<Declared>,
    depth: u32,
    /// Names whose absence is no news: skipped text may have declared them, or they have been reported already.
    poisoned: SideTable<Name, bool>,
}

impl Scopes {
    /// For a source that spells so many names.
    pub fn new(names: usize) -> Self {
        Self { entries: SideTable::with_len(names), declared: Vec::with_capacity(names), ..Self::default() }
    }

    #[inline]
    pub fn get(&self, name: Name) -> Option<Symbol> {
        self.entries[name].map(|entry| entry.symbol)
    }

    /// The meaning that the innermost scope itself gives a name.
    pub fn own(&self, name: Name) -> Option<Symbol> {
        self.entries[name].filter(|entry| entry.depth == self.depth).map(|entry| entry.symbol)
    }

    pub fn is_global(&self) -> bool {
        self.depth == 0
    }

    /// Opens a scope, and gives what [`Self::close`] needs.
    fn open(&mut self) -> usize {
        self.depth += 1;
        self.declared.len()
    }

    fn close(&mut self, first_declared: usize) {
        self.depth -= 1;
        for Declared { name, hidden } in self.declared.drain(first_declared..).rev() {
            self.entries[name] = hidden;
        }
    }

    /// Gives a name a meaning in the innermost scope. The error is where that scope has given it another.
    fn declare(&mut self, name: Name, span: Span, symbol: Symbol) -> Result<(), Span> {
        let hidden = self.entries[name];
        if let Some(earlier) = hidden.filter(|earlier| earlier.depth == self.depth) {
            let may_repeat = earlier.symbol == symbol && matches!(symbol, Symbol::Functions | Symbol::Block);
            return if may_repeat { Ok(()) } else { Err(earlier.span) };
        }
        self.declared.push(Declared { name, hidden });
        self.entries[name] = Some(Entry { symbol, span, depth: self.depth });
        Ok(())
    }

    /// Enters a built-in at its first mention, wherever that is.
    pub fn add_builtin(&mut self, name: Name, symbol: Symbol) {
        self.entries[name] = Some(Entry { symbol, span: Span::default(), depth: 0 });
    }

    /// The variables of the innermost scope, last first.
    pub fn own_variables(&self) -> impl Iterator<Item = VariableId> {
        let own = self.declared.iter().rev().map_while(|declared| {
            let is_from_this_scope = declared.hidden.is_none_or(|entry| entry.depth < self.depth);
            if is_from_this_scope { self.own(declared.name) } else { None }
        });
        own.filter_map(|symbol| if let Symbol::Variable(variable) = symbol { Some(variable) } else { None })
    }

    fn names(&self) -> impl Iterator<Item = Name> {
        self.declared.iter().map(|declared| declared.name)
    }

    pub fn poison(&mut self, name: Name) {
        self.poisoned[name] = true;
    }

    pub fn is_poisoned(&self, name: Name) -> bool {
        self.poisoned[name]
    }
}

impl Parser<'_> {
    /// Runs `inside` in a new scope.
    #[inline]
    pub(super) fn scoped<T>(&mut self, inside: impl FnOnce(&mut Self) -> T) -> T {
        let first_declared = self.scopes.open();
        let first_precision = self.precisions.open_scope();
        let result = inside(self);
        self.precisions.close_scope(first_precision);
        self.scopes.close(first_declared);
        result
    }

    pub(super) fn declare(&mut self, name: Name, span: Span, symbol: Symbol) {
        self.check_name(name, span);
        if let Err(earlier) = self.scopes.declare(name, span, symbol) {
            self.report.conflict(span, format!("`{}` is already declared", &self.names[name]), earlier);
        }
    }

    pub(super) fn check_name(&mut self, name: Name, span: Span) {
        self.error_if(self.names[name].starts_with("gl_"), span, "names that start with `gl_` are reserved");
    }

    #[inline]
    pub(super) fn look_up(&mut self, name: Name) -> Option<Symbol> {
        self.scopes.get(name).or_else(|| self.builtin_symbol(name))
    }

    /// Reports a name that means nothing here, where a `what` should stand.
    #[cold]
    pub(super) fn undeclared(&mut self, name: Name, span: Span, what: &str) -> Reported {
        if self.scopes.is_poisoned(name) {
            return Reported;
        }
        self.scopes.poison(name);

        let text = &self.names[name];
        let Some(gate) = self.closed_gate(text) else {
            let hint = self.likely_meant(text).map(did_you_mean);
            return self.report.error_with_hint(span, format!("there is no {what} called `{text}`"), hint);
        };
        let Refusal { reason, mut hint } = self.dialect.refusal(gate);
        if self.reaches(130, 300)
            && gate.has_stage(self.dialect.stage)
            && let Some(successor) = hints::successor(text)
        {
            hint = Some(successor.into());
        }
        self.report.error_with_hint(span, format!("`{text}` {reason}"), hint)
    }

    /// If a word is built into other dialects and not this one, the gate that is nearest to this stage.
    fn closed_gate(&self, word: &str) -> Option<Gate> {
        let mut gates: Vec<_> = builtins::rows_named(word).iter().map(|row| row.gate()).collect();
        gates.extend(variables::gates(word));
        gates.extend(classify::gate_of(word));
        if gates.iter().any(|&gate| self.allows(gate)) {
            return None;
        }
        gates.iter().find(|gate| gate.has_stage(self.dialect.stage)).or(gates.first()).copied()
    }

    fn likely_meant(&self, word: &str) -> Option<&str> {
        if let Some(translation) = hints::translation(word) {
            return Some(translation);
        }
        let mut candidates: Vec<&str> = hints::COMMON_WORDS.split(' ').collect();
        candidates.extend(self.scopes.names().chain(self.functions.names()).map(|name| &self.names[name]));
        for builtin in builtins::function_names(&self.dialect).chain(variables::names(&self.dialect)) {
            candidates.push(builtin);
        }
        nearest(word, candidates)
    }
}
