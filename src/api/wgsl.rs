//! The requests whose sources are WGSL.

use super::EntryPoint;
use super::session::Session;
use crate::diagnostic::{Diagnostic, has_errors};
use crate::front::wgsl::{self, Unit};
use crate::ir::{Shader, Stage};

impl Session<'_> {
    pub fn check_wgsl(&mut self) -> Result<(), Diagnostic> {
        let units = self.parse_wgsl();
        if has_errors(&self.diagnostics) || units.len() < self.request.sources.len() {
            return Ok(());
        }
        self.check_overrides(&units)
    }

    /// A value for an override that no source declares is a mistake, which would otherwise go unseen.
    fn check_overrides(&self, units: &[(Unit, Option<Stage>)]) -> Result<(), Diagnostic> {
        let is_declared = |key: &&String| units.iter().any(|(unit, _)| unit.has_override(key));
        let Some(unknown) = self.request.spec.keys().find(|key| !is_declared(key)) else { return Ok(()) };
        let names = units.iter().flat_map(|(unit, _)| unit.override_names());
        let names = Vec::from_iter(names.map(|name| format!("`{name}`"))).join(", ");
        let note =
            if names.is_empty() { "the source declares none".into() } else { format!("the source declares {names}") };
        Err(Diagnostic::error(None, format!("there is no override `{unknown}`")).with_note(None, note))
    }

    /// Those that have no errors, each with the stage that it is limited to.
    fn parse_wgsl(&mut self) -> Vec<(Unit, Option<Stage>)> {
        let mut units = Vec::new();
        for source in self.request.sources.iter().filter(|source| source.is_wgsl()) {
            let file = self.sources.add(source.name.as_str(), &source.text);
            match wgsl::parse(&self.sources, file) {
                Ok(unit) => units.push((unit, source.stage())),
                Err(error) => self.diagnostics.push(error),
            }
        }
        let found = units.iter().flat_map(|(unit, _)| unit.entry_points());
        self.entry_points = found.map(|entry| EntryPoint { name: entry.name.into(), stage: entry.stage }).collect();
        units
    }

    /// `None` means that there were errors.
    pub fn compile_wgsl(&mut self) -> Result<Option<Vec<Shader>>, Diagnostic> {
        if !self.request.sources.iter().all(|source| source.is_wgsl()) {
            return Err(Diagnostic::error(None, "GLSL and WGSL cannot be linked into one program"));
        }
        let units = self.parse_wgsl();
        if has_errors(&self.diagnostics) {
            return Ok(None);
        }
        self.check_overrides(&units)?;
        let found = units.iter().flat_map(|(unit, stage)| {
            unit.entry_points().filter(move |entry| stage.is_none_or(|stage| stage == entry.stage))
        });
        let chosen = wgsl::choose(found.collect(), self.request.entry_point.as_deref())?;
        chosen.iter().map(|entry| entry.translate(&self.request.spec).map(Some)).collect()
    }
}
