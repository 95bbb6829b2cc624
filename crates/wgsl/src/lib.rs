//! WGSL in, IR out.
//!
//! naga resolves and types a file, but it reads only part of the language. So a file passes through these modules:
//!
//! 1. `syntax` parses it.
//! 2. `restate` writes it out again within naga's part of WGSL, with `constant` to evaluate const-expressions.
//! 3. naga reads that text, and `validate` has it checked. `messages` puts what naga finds into WGSL's own terms.
//! 4. `translate` makes a shader of each entry point that is asked for.
//!
//! [`parse`] does the first three and gives a [`Unit`]. [`choose`] picks among its [`EntryPoint`]s.

mod constant;
mod messages;
mod restate;
mod syntax;
mod translate;
mod unit;
mod validate;
mod walk;

use std::collections::BTreeMap;

use ir::{DebugLevel, Shader, Stage, Types};
use naga::ShaderStage;
use source::Diagnostic;

use self::restate::source_name;
pub use self::unit::{Unit, parse};

pub struct EntryPoint<'a> {
    pub name: &'a str,
    pub stage: Stage,
    unit: &'a Unit,
    index: usize,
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
}

impl EntryPoint<'_> {
    /// `overrides` are literals, by name or `@id`. Those that the file lacks may be another file's.
    pub fn translate(
        &self,
        overrides: &BTreeMap<String, String>,
        debug_level: DebugLevel,
    ) -> Result<Shader, Diagnostic> {
        let mut shader = Shader::new(&self.unit.name, self.stage, Types::default());
        shader.debug_info.level = debug_level;
        translate::translate(&mut shader, self.unit, self.index, overrides)?;
        Ok(shader)
    }
}

/// The entry points that make one program, in pipeline order: the one that is named, or else all.
pub fn choose<'a>(mut found: Vec<EntryPoint<'a>>, name: Option<&str>) -> Result<Vec<EntryPoint<'a>>, Diagnostic> {
    if found.is_empty() {
        return Err(Diagnostic::error(None, "the source has no entry point to compile"));
    }
    let names = found.iter().map(|entry| format!("`{}`", entry.name)).collect::<Vec<_>>().join(", ");
    if let Some(name) = name {
        found.retain(|entry| entry.name == name);
        if found.is_empty() {
            return Err(Diagnostic::error(None, format!("there is no entry point `{name}`; there are {names}")));
        }
    }
    found.sort_by_key(|entry| entry.stage);
    let stages: Vec<_> = found.iter().map(|entry| entry.stage).collect();
    if !matches!(stages[..], [_] | [Stage::Vertex, Stage::Fragment]) {
        let message = format!("choose an entry point, as these do not make one program: {names}");
        return Err(Diagnostic::error(None, message));
    }
    Ok(found)
}
