//! What each name means, and the default precisions: both follow the nesting of scopes.

use ir::{Precision, SideTable, TypeId};
use source::Span;

use super::Parser;
use crate::builtins::{self, variables};
use crate::keywords;
use crate::names::{Name, nearest};
use crate::report::{Reported, did_you_mean};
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

#[derive(Default)]
pub(super) struct Scopes {
    entries: SideTable<Name, Option<Entry>>,
    /// Each name declared in an open scope, with the meaning that it hides.
    hidden: Vec<(Name, Option<Entry>)>,
    pub precisions: Vec<(TypeId, Precision)>,
    depth: u32,
}

impl Scopes {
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

    /// Enters a built-in at its first mention, wherever that is.
    pub fn add_builtin(&mut self, name: Name, symbol: Symbol) {
        self.entries[name] = Some(Entry { symbol, span: Span::default(), depth: 0 });
    }

    /// The variables of the innermost scope, last first.
    pub fn own_variables(&self) -> impl Iterator<Item = VariableId> {
        let own = self.hidden.iter().rev().map_while(|&(name, hidden)| {
            self.own(name).filter(|_| hidden.is_none_or(|entry| entry.depth < self.depth))
        });
        own.filter_map(|symbol| if let Symbol::Variable(variable) = symbol { Some(variable) } else { None })
    }
}

impl Parser<'_> {
    #[inline]
    pub(super) fn scoped<T>(&mut self, inside: impl FnOnce(&mut Self) -> T) -> T {
        let names = self.scopes.hidden.len();
        let precisions = self.scopes.precisions.len();
        self.scopes.depth += 1;
        let result = inside(self);
        let scopes = &mut self.scopes;
        scopes.depth -= 1;
        scopes.precisions.truncate(precisions);
        scopes.hidden.drain(names..).rev().for_each(|(name, entry)| scopes.entries[name] = entry);
        result
    }

    pub(super) fn declare(&mut self, name: Name, span: Span, symbol: Symbol) {
        self.check_name(name, span);
        let depth = self.scopes.depth;
        let old = self.scopes.entries[name];
        match old {
            Some(old) if old.depth == depth => {
                if old.symbol != symbol || !matches!(symbol, Symbol::Functions | Symbol::Block) {
                    self.report.conflict(span, format!("`{}` is already declared", &self.names[name]), old.span);
                }
            }
            _ => {
                self.scopes.hidden.push((name, old));
                self.scopes.entries[name] = Some(Entry { symbol, span, depth });
            }
        }
    }

    pub(super) fn check_name(&mut self, name: Name, span: Span) {
        self.forbid(self.names[name].starts_with("gl_"), span, "names that start with `gl_` are reserved");
    }

    #[inline]
    pub(super) fn look_up(&mut self, name: Name) -> Option<Symbol> {
        self.scopes.get(name).or_else(|| self.builtin_symbol(name))
    }

    /// Reports a name that means nothing here, where a `what` should stand.
    #[cold]
    pub(super) fn undeclared(&mut self, name: Name, span: Span, what: &str) -> Reported {
        if std::mem::replace(&mut self.doubtful[name], true) {
            return Reported;
        }
        let text = self.names[name].to_owned();
        let variable_gates = variables::gates(&text);
        let gates = builtins::rows_named(&text).into_iter().map(|row| row.gate()).chain(variable_gates);
        let gates: Vec<_> = gates.chain(keywords::gate_of(&text)).collect();
        if !gates.iter().any(|&gate| self.allows(gate))
            && let Some(&gate) = gates.iter().find(|gate| gate.has_stage(self.dialect.stage)).or(gates.first())
        {
            let (refusal, hint) = self.dialect.refusal(gate);
            let hint = keywords::successor(&text)
                .filter(|_| self.reaches(130, 300) && gate.has_stage(self.dialect.stage))
                .map(String::from)
                .or(hint);
            return self.report.error_with_hint(span, format!("`{text}` {refusal}"), hint);
        }
        let declared = self.scopes.hidden.iter().map(|&(name, _)| name).chain(self.functions.keys().copied());
        let candidates = declared
            .map(|name| &self.names[name])
            .chain(builtins::function_names(&self.dialect).map(|name| -> &str { name }))
            .chain(variables::names(&self.dialect).map(|name| -> &str { name }))
            .chain(keywords::COMMON_WORDS.split(' '));
        let hint = keywords::translation(&text).or_else(|| nearest(&text, candidates)).map(did_you_mean);
        self.report.error_with_hint(span, format!("there is no {what} called `{text}`"), hint)
    }
}
