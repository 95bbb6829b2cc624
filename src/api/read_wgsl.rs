//! The requests whose sources are WGSL.

use ir::{Shader, Stage};
use middle::pipeline::Observer;
use source::{Diagnostic, has_errors};
use wgsl::Unit;

use super::program::Reader;
use super::{EntryPoint, Env};
use crate::parts::{FrontEnd, Language};

pub const WGSL: FrontEnd = FrontEnd { language: Language::Wgsl, check, compile };

/// A source without errors.
struct Parsed {
    unit: Unit,
    /// The stage that the request limits it to.
    stage: Option<Stage>,
}

fn check(reader: &mut Reader) -> Result<(), Diagnostic> {
    let parsed = parse(reader);
    if has_errors(&reader.diagnostics) || parsed.len() < reader.request.sources.len() {
        return Ok(());
    }
    check_overrides(reader, &parsed)
}

fn compile(reader: &mut Reader, _: Option<Env>, observer: Observer) -> Result<Option<Vec<Shader>>, Diagnostic> {
    let parsed = parse(reader);
    if has_errors(&reader.diagnostics) {
        return Ok(None);
    }
    check_overrides(reader, &parsed)?;
    let found = parsed.iter().flat_map(|Parsed { unit, stage }| {
        unit.entry_points().filter(move |entry| stage.is_none_or(|stage| stage == entry.stage))
    });
    let mut shaders = Vec::new();
    for entry in wgsl::choose(found.collect(), reader.request.entry_point.as_deref())? {
        let mut shader = entry.translate(&reader.request.spec, reader.debug_level)?;
        shader.info.wgsl = true;
        shaders.push(shader);
    }
    observer("wgsl");
    Ok(Some(shaders))
}

fn parse(reader: &mut Reader) -> Vec<Parsed> {
    let mut parsed = Vec::new();
    for source in reader.request.sources.iter().filter(|source| source.is_wgsl()) {
        let file = reader.sources.add(source.name.as_str(), &source.text);
        match wgsl::parse(&reader.sources, file) {
            Ok(unit) => {
                reader.entry_points.extend(unit.entry_points().map(|entry| EntryPoint {
                    name: entry.name.into(),
                    stage: entry.stage.public(),
                    source: source.name.clone(),
                }));
                parsed.push(Parsed { unit, stage: source.stage().map(|stage| stage.internal()) });
            }
            Err(error) => reader.diagnostics.push(error),
        }
    }
    parsed
}

/// A value for an override that no source declares is a mistake, which would otherwise go unseen.
fn check_overrides(reader: &Reader, parsed: &[Parsed]) -> Result<(), Diagnostic> {
    let is_declared = |key: &&String| parsed.iter().any(|source| source.unit.has_override(key));
    let Some(unknown) = reader.request.spec.keys().find(|key| !is_declared(key)) else { return Ok(()) };
    let names = parsed.iter().flat_map(|source| source.unit.override_names());
    let names = names.map(|name| format!("`{name}`")).collect::<Vec<_>>().join(", ");
    let note =
        if names.is_empty() { "the source declares none".into() } else { format!("the source declares {names}") };
    Err(Diagnostic::error(None, format!("there is no override `{unknown}`")).with_note(None, note))
}
