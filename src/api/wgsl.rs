//! The requests whose sources are WGSL.

use super::EntryPoint;
use super::session::Session;
use crate::diagnostic::{Diagnostic, has_errors};
use crate::front::wgsl::{self, Unit};
use crate::ir::{Shader, Stage};

impl Session<'_> {
    /// Those that have no errors, each with the stage that it is limited to.
    pub fn parse_wgsl(&mut self) -> Vec<(Unit, Option<Stage>)> {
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
        let found = units.iter().flat_map(|(unit, stage)| {
            unit.entry_points().filter(move |entry| stage.is_none_or(|stage| stage == entry.stage))
        });
        let chosen = wgsl::choose(found.collect(), self.request.entry_point.as_deref())?;
        chosen.iter().map(|entry| entry.translate(&self.request.spec).map(Some)).collect()
    }
}
