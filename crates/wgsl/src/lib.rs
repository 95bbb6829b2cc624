//! WGSL in, IR out.
//!
//! naga resolves and types a file. It reads only part of the language, so [`syntax`] parses the file first, and
//! [`restate`] writes it out again within that part. Each entry point of naga's module then becomes a shader like one
//! of Vulkan GLSL, with every call inlined.

mod bounds;
mod builtins;
mod constant;
mod effect;
mod expression;
mod image;
mod interface;
mod memory;
mod messages;
mod overrides;
mod restate;
mod statement;
mod syntax;
mod translator;
mod types;
mod validate;
mod walk;

use std::collections::BTreeMap;

use ir::{Shader, Stage};
use naga::{Handle, Module, Override, ShaderStage};
use rustc_hash::FxHashMap;
use source::Diagnostic;
use source::{FileId, SourceMap};

use self::restate::{Restated, Table, Text, is_made_up, source_name};
use self::validate::Typing;

/// A file that has no errors.
pub struct Unit {
    name: String,
    /// What naga has read, and what its spans refer to.
    text: Text,
    tables: FxHashMap<String, Table>,
    module: Module,
    typing: Typing,
}

pub struct EntryPoint<'a> {
    pub name: &'a str,
    pub stage: Stage,
    unit: &'a Unit,
    index: usize,
}

pub fn parse(sources: &SourceMap, file: FileId) -> Result<Unit, Diagnostic> {
    let syntax = syntax::parse(sources.text(file), sources.span(file).start)?;
    let Restated { text, tables } = restate::restate(&syntax)?;
    let module = naga::front::wgsl::parse_str(text.as_str()).map_err(|error| messages::unreadable(&error, &text))?;
    let typing = validate::validate(&module, &text)?;
    Ok(Unit { name: sources.name(file).into(), text, tables, module, typing })
}

impl Unit {
    pub fn entry_points(&self) -> impl Iterator<Item = EntryPoint<'_>> {
        self.module.entry_points.iter().enumerate().filter_map(|(index, entry)| {
            let stage = match entry.stage {
                ShaderStage::Vertex => Stage::Vertex,
                ShaderStage::Fragment => Stage::Fragment,
                ShaderStage::Compute => Stage::Compute,
                _ => return None,
            };
            Some(EntryPoint { name: source_name(&entry.name), stage, unit: self, index })
        })
    }

    pub fn has_override(&self, name_or_id: &str) -> bool {
        self.find_override(name_or_id).is_some()
    }

    pub fn override_names(&self) -> impl Iterator<Item = &str> {
        let names = self.module.overrides.iter().filter_map(|(_, found)| found.name.as_deref());
        names.filter(|name| !is_made_up(name)).map(source_name)
    }

    fn find_override(&self, name_or_id: &str) -> Option<Handle<Override>> {
        let id = name_or_id.parse().ok();
        self.module.overrides.fetch_if(|found| match id {
            Some(id) => found.id == Some(id),
            None => found.name.is_some() && overrides::name_of(found) == name_or_id,
        })
    }
}

/// The entry points that make one program, in pipeline order: the one that is named, or else all.
pub fn choose<'a>(mut found: Vec<EntryPoint<'a>>, name: Option<&str>) -> Result<Vec<EntryPoint<'a>>, Diagnostic> {
    let names = Vec::from_iter(found.iter().map(|entry| format!("`{}`", entry.name))).join(", ");
    if found.is_empty() {
        return Err(Diagnostic::error(None, "the source has no entry point to compile"));
    }
    found.retain(|entry| name.is_none_or(|name| name == entry.name));
    found.sort_by_key(|entry| entry.stage);
    let message = match (Vec::from_iter(found.iter().map(|entry| entry.stage)).as_slice(), name) {
        ([_] | [Stage::Vertex, Stage::Fragment], _) => return Ok(found),
        ([], Some(name)) => format!("there is no entry point `{name}`; there are {names}"),
        _ => format!("choose an entry point, as these do not make one program: {names}"),
    };
    Err(Diagnostic::error(None, message))
}

impl EntryPoint<'_> {
    /// `given` are literals for overrides, by name or `@id`. Those that the file lacks may be another file's.
    pub fn translate(&self, given: &BTreeMap<String, String>) -> Result<Shader, Diagnostic> {
        let module = &self.unit.module;
        let mut values = FxHashMap::default();
        for (name_or_id, text) in given {
            if let Some(handle) = self.unit.find_override(name_or_id) {
                values.insert(handle, overrides::parse(module, &module.overrides[handle], text)?);
            }
        }
        let mut shader = Shader::new(&self.unit.name, self.stage, Default::default());
        translator::translate(&mut shader, self.unit, self.index, values)?;
        Ok(shader)
    }
}
