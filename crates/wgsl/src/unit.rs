//! A WGSL file that has been read and checked.

use naga::{Handle, Module, Override};
use rustc_hash::FxHashMap;
use source::{Diagnostic, FileId, SourceMap};

use crate::restate::{self, Restated, Table, Text, is_made_up, source_name};
use crate::validate::{self, Typing};
use crate::{messages, syntax};

/// A file that has no errors.
pub struct Unit {
    pub(crate) name: String,
    /// What naga has read, and what its spans refer to.
    pub(crate) text: Text,
    /// The initial values that the text leaves out, by the name of their variable.
    pub(crate) tables: FxHashMap<String, Table>,
    pub(crate) module: Module,
    pub(crate) typing: Typing,
}

/// Reads and checks a file, up to its first error.
pub fn parse(sources: &SourceMap, file: FileId) -> Result<Unit, Diagnostic> {
    let syntax = syntax::parse(sources.text(file), sources.span(file).start)?;
    let Restated { text, tables } = restate::restate(&syntax)?;
    let module = naga::front::wgsl::parse_str(text.as_str()).map_err(|error| messages::unreadable(&error, &text))?;
    let typing = validate::validate(&module, &text)?;
    Ok(Unit { name: sources.name(file).into(), text, tables, module, typing })
}

impl Unit {
    pub fn has_override(&self, name_or_id: &str) -> bool {
        self.find_override(name_or_id).is_some()
    }

    pub fn override_names(&self) -> impl Iterator<Item = &str> {
        let names = self.module.overrides.iter().filter_map(|(_, found)| found.name.as_deref());
        names.filter(|name| !is_made_up(name)).map(source_name)
    }

    pub(crate) fn find_override(&self, name_or_id: &str) -> Option<Handle<Override>> {
        let overrides = &self.module.overrides;
        match name_or_id.parse() {
            Ok(id) => overrides.fetch_if(|found| found.id == Some(id)),
            Err(_) => overrides.fetch_if(|found| found.name.as_deref().map(source_name) == Some(name_or_id)),
        }
    }
}
