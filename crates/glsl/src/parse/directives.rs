//! What a unit's directives tell the parser. They are not among its tokens, so they go by position.

use std::ops::Range;

use source::Span;

use crate::dialect::{Dialect, Gate};
use crate::extensions::Extensions;
use crate::preprocess::{ExtensionChange, GlobalPragma, Preprocessed};

pub(super) struct Directives<'a> {
    /// Those still to come.
    extension_changes: &'a [ExtensionChange],
    global_pragmas: &'a [GlobalPragma],
    pub has_version: bool,
    /// `#pragma STDGL invariant(all)`.
    pub all_invariant: bool,
}

impl<'a> Directives<'a> {
    pub fn of(unit: &'a Preprocessed) -> Self {
        Self {
            extension_changes: &unit.extension_changes,
            global_pragmas: &unit.global_pragmas,
            has_version: unit.has_version,
            all_invariant: unit.all_invariant,
        }
    }

    /// The extensions that are enabled at `position`, if an `#extension` has come since the last call.
    pub fn take_extensions(&mut self, position: usize) -> Option<Extensions> {
        let mut enabled = None;
        while let [change, rest @ ..] = self.extension_changes
            && change.position <= position
        {
            enabled = Some(change.enabled);
            self.extension_changes = rest;
        }
        enabled
    }

    /// Whether an `#extension` that is still to come opens a gate.
    pub fn will_allow(&self, gate: Gate, dialect: Dialect) -> bool {
        self.extension_changes.iter().any(|change| Dialect { extensions: change.enabled, ..dialect }.allows(gate))
    }

    /// The pragmas that must be global, and stand between two of these tokens.
    pub fn global_pragmas_within(&self, tokens: Range<usize>) -> impl Iterator<Item = Span> + use<'a> {
        let is_within = move |pragma: &&GlobalPragma| tokens.start < pragma.position && pragma.position < tokens.end;
        self.global_pragmas.iter().filter(is_within).map(|pragma| pragma.span)
    }
}
