//! WGSL in, IR out.
//!
//! naga parses and validates a file, and gives the overrides their values. Each entry point then becomes a shader
//! like one of Vulkan GLSL, with every call inlined.

mod builtins;
mod effect;
mod expression;
mod image;
mod interface;
mod memory;
mod statement;
mod translator;
mod types;

use std::collections::BTreeMap;
use std::error::Error;
use std::iter::successors;

use naga::back::pipeline_constants::process_overrides;
use naga::valid::{Capabilities, ModuleInfo, ValidationFlags, Validator};
use naga::{Module, ShaderStage};

use crate::diagnostic::Diagnostic;
use crate::ir::{Shader, Stage};
use crate::naga_terms::STANDARD_WGSL;
use crate::source::{FileId, SourceMap, Span};

/// With those of naga's extensions that the IR has a meaning for.
const CAPABILITIES: Capabilities = STANDARD_WGSL
    .union(Capabilities::DRAW_INDEX)
    .union(Capabilities::EARLY_DEPTH_TEST)
    .union(Capabilities::FLOAT64)
    .union(Capabilities::IMMEDIATES)
    .union(Capabilities::SHADER_INT64)
    .union(Capabilities::SUBGROUP_BARRIER)
    .union(Capabilities::TEXTURE_ATOMIC);

/// naga has the subgroup functions, and rejects the directive that browsers want before them.
const SUBGROUPS: &str = "enable subgroups;";

/// A file that naga has accepted.
pub struct Unit {
    name: String,
    whole: Span,
    module: Module,
    info: ModuleInfo,
}

pub struct EntryPoint<'a> {
    pub name: &'a str,
    pub stage: Stage,
    unit: &'a Unit,
    index: usize,
}

/// Where one of naga's spans lies, given the span of its file.
fn locate(whole: Span, span: naga::Span) -> Option<Span> {
    span.to_range().map(|range| Span { start: whole.start + range.start as u32, end: whole.start + range.end as u32 })
}

/// An error's causes, of which the outer ones only name handles.
fn explain(error: &dyn Error) -> String {
    let causes = Vec::from_iter(successors(Some(error), |&error| error.source()).map(ToString::to_string));
    let (last, outer) = causes.split_last().expect("there is the error itself");
    let telling = outer.iter().filter(|cause| !cause.ends_with("is invalid")).chain([last]);
    Vec::from_iter(telling.map(String::as_str)).join(": ")
}

pub fn parse(sources: &SourceMap, file: FileId) -> Result<Unit, Diagnostic> {
    let (whole, text) = (sources.span(file), sources.text(file).replace(SUBGROUPS, &" ".repeat(SUBGROUPS.len())));
    let module = naga::front::wgsl::parse_str(&text).map_err(|error| {
        let first = error.labels().next().and_then(|(span, _)| locate(whole, span));
        let labels = error.labels().filter(|&(_, label)| !label.is_empty() && !error.message().contains(label));
        let notes =
            labels.map(|(span, label)| (locate(whole, span), label)).chain(error.notes().map(|note| (None, note)));
        notes.fold(Diagnostic::error(first, error.message()), |diagnostic, (span, note)| {
            diagnostic.with_note(span, note)
        })
    })?;
    let info = Validator::new(ValidationFlags::all(), CAPABILITIES).validate(&module).map_err(|error| {
        Diagnostic::error(error.spans().last().and_then(|&(span, _)| locate(whole, span)), explain(error.as_inner()))
    })?;
    Ok(Unit { name: sources.name(file).into(), whole, module, info })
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
            Some(EntryPoint { name: &entry.name, stage, unit: self, index })
        })
    }

    pub fn has_override(&self, name_or_id: &str) -> bool {
        self.override_key(name_or_id).is_some()
    }

    pub fn override_names(&self) -> impl Iterator<Item = &str> {
        self.module.overrides.iter().filter_map(|(_, found)| found.name.as_deref())
    }

    /// What naga calls the override that has this name or `@id`.
    fn override_key(&self, given: &str) -> Option<String> {
        self.module.overrides.iter().find_map(|(_, found)| {
            let key = found.id.map(|id| id.to_string()).or(found.name.clone())?;
            (key == given || found.name.as_deref() == Some(given)).then_some(key)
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
    tiny_sort::stable::sort_by_key(&mut found, |entry| entry.stage);
    let message = match (Vec::from_iter(found.iter().map(|entry| entry.stage)).as_slice(), name) {
        ([_] | [Stage::Vertex, Stage::Fragment], _) => return Ok(found),
        ([], Some(name)) => format!("there is no entry point `{name}`; there are {names}"),
        _ => format!("choose an entry point, as these do not make one program: {names}"),
    };
    Err(Diagnostic::error(None, message))
}

impl EntryPoint<'_> {
    /// `overrides` are literals, by name or `@id`. Those that the file lacks are ignored.
    pub fn translate(&self, overrides: &BTreeMap<String, String>) -> Result<Shader, Diagnostic> {
        let Unit { name, whole, module, info } = self.unit;
        let given = overrides.iter().filter_map(|(key, text)| Some((self.unit.override_key(key)?, key, text)));
        let values = given.map(|(known, key, text)| {
            let value = text.parse::<f64>().ok().or_else(|| text.parse::<bool>().map(f64::from).ok());
            value
                .map(|value| (known, value))
                .ok_or_else(|| Diagnostic::error(None, format!("`{text}` is no value for the override `{key}`")))
        });
        let entry = (module.entry_points[self.index].stage, self.name);
        let (module, info) = process_overrides(module, info, Some(entry), &values.collect::<Result<_, _>>()?)
            .map_err(|error| Diagnostic::error(None, explain(&error)))?;
        let mut shader = Shader::new(name, self.stage, Default::default());
        translator::translate(&mut shader, &module, &info, *whole)?;
        Ok(shader)
    }
}
