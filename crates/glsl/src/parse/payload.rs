//! The variables that one shader hands to another which it invokes: `GL_EXT_ray_tracing` and `GL_EXT_mesh_shader`.

use ir::{Decorations, Mode};
use source::Span;

use super::Parser;
use super::layout::{Key, KeySet};
use super::qualifier::{KeywordSet, Qualifiers};
use super::specifier::Declarator;
use crate::tree::Variable;

/// The modes that share one set of locations.
pub(super) const RAY_PAYLOADS: [Mode; 2] = [Mode::RayPayload, Mode::RayPayloadIn];
pub(super) const CALLABLE_DATA: [Mode; 2] = [Mode::CallableData, Mode::CallableDataIn];

impl Parser<'_> {
    pub(super) fn payload_variable(
        &mut self,
        qualifiers: &Qualifiers,
        declarator: Declarator,
        mode: Mode,
        decorations: &mut Decorations,
    ) {
        let span = declarator.span;
        let family = [RAY_PAYLOADS, CALLABLE_DATA].into_iter().find(|modes| modes.contains(&mode));
        let keys = KeySet::NONE.with_if(family.is_some(), &[Key::Location]);
        self.allow_only(qualifiers, KeywordSet::STORAGE.union(KeywordSet::PRECISION), keys, "this variable");
        self.error_if(self.is_unsized(declarator.ty), span, "this array needs a size");

        let is_received = matches!(mode, Mode::RayPayloadIn | Mode::HitAttribute | Mode::CallableDataIn);
        if is_received && let Some(earlier) = self.find_variable(|variable| variable.mode == mode) {
            self.report.conflict(span, "a shader can have only one variable with this qualifier".to_owned(), earlier);
        }

        decorations.location = qualifiers.value(Key::Location);
        decorations.explicit_location = decorations.location.is_some();
        if let (Some(modes), Some(location)) = (family, decorations.location)
            && let Some(earlier) = self.payload_at(modes, location)
        {
            self.report.conflict(span, format!("location {location} is taken"), earlier);
        }
    }

    /// The declaration of the payload that a call names by its location.
    pub(super) fn payload_at(&self, modes: [Mode; 2], location: u32) -> Option<Span> {
        self.find_variable(|variable| modes.contains(&variable.mode) && variable.decorations.location == Some(location))
    }

    fn find_variable(&self, wanted: impl Fn(&Variable) -> bool) -> Option<Span> {
        let mut variables = self.interface.variables(self.tree).map(|id| &self.tree.variables[id]);
        variables.find(|variable| wanted(variable)).map(|variable| variable.span)
    }
}
