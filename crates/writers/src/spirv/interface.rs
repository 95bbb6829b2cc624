//! Inputs and outputs, with their locations, interpolation and transform feedback.

use std::collections::BTreeSet;

use ir::*;
use link::ports::CapturedVarying;
use source::Diagnostic;
use spirv::{Capability, Decoration, StorageClass};

use super::Writer;
use super::module::Id;
use super::resources::Data;

impl<'a> Writer<'a> {
    pub(super) fn interface_variable(&mut self, var: VarId, variable: &'a Variable) -> Option<Data> {
        let types = &self.shader.types;
        let decorations = &variable.decorations;
        let class = if variable.mode == Mode::In { StorageClass::Input } else { StorageClass::Output };
        // At the ends of the pipeline OpenGL lets an unused variable share a location, which Vulkan does not.
        let is_at_end =
            matches!((self.shader.stage, variable.mode), (Stage::Vertex, Mode::In) | (Stage::Fragment, Mode::Out));
        let is_captured = self.captures(variable, None).next().is_some();
        let has_effect = is_captured || self.shader.asks_for_samples(variable);
        if (decorations.builtin.is_some() || is_at_end) && !has_effect && !self.is_used(var) {
            return None;
        }
        if decorations.builtin == Some(Builtin::ClipVertex) {
            if !decorations.per_vertex && !is_captured {
                let message = "Vulkan has no clip planes, so `gl_ClipVertex` has no effect; write `gl_ClipDistance`";
                self.diagnostics.push(Diagnostic::warning(variable.span, message));
                return Some(self.private_variable(variable, StorageClass::Private));
            }
            self.unsupported(variable, "way to pass on or capture `gl_ClipVertex`");
        } else if decorations.framebuffer_fetch {
            self.unsupported(variable, "framebuffer fetch; read a `subpassInput`");
        } else if !self.shader.info.vulkan
            && let Some(other) = self.overlapped_attribute(var)
        {
            let what = format!("attributes that share a location, as `{other}` and `{}` do", variable.name);
            self.unsupported(variable, &what);
        }
        if let Some(id) = self.builtin(variable, class) {
            return Some(Data::plain(id, class));
        }

        let block = types.block(variable.ty);
        let ty = match block {
            Some(block) => self.interface_block(variable, block, variable.ty),
            None => self.ty(variable.ty, None),
        };
        let id = self.module.variable(&variable.name, class, ty, None);
        self.require_storage(variable.ty, class);
        if !block.is_some_and(places_members) {
            self.module.decorate(id, None, Decoration::Location, &[decorations.location.unwrap_or(0)]);
        }
        if block.is_none() {
            self.decorate_varying(id, None, variable, decorations, variable.ty);
        }
        if self.shader.stage == Stage::Fragment && decorations.per_vertex {
            self.module.require(Capability::FragmentBarycentricKHR);
            self.module.decorate(id, None, Decoration::PerVertexKHR, &[]);
        }
        self.decorate_output(id, variable, block);
        Some(Data::plain(id, class))
    }

    fn is_used(&self, var: VarId) -> bool {
        self.function.any(|value| self.function[value].variable() == Some(var))
    }

    /// OpenGL lets attributes alias, and gives four doubles one location where Vulkan gives them two.
    fn overlapped_attribute(&self, var: VarId) -> Option<&'a str> {
        let shader = self.shader;
        let locations = |Variable { ty, mode, decorations, .. }: &Variable| {
            let is_whole = (shader.stage, *mode) == (Stage::Vertex, Mode::In) && decorations.component.is_none();
            let first = decorations.location?;
            is_whole.then(|| first..first.saturating_add(shader.types.location_count(*ty)))
        };
        let own = locations(&shader.variables[var])?;
        let overlaps =
            |other: &Variable| locations(other).is_some_and(|other| other.start < own.end && own.start < other.end);
        let mut earlier = shader.variables.iter().take(var.index());
        earlier.find(|&(id, other)| overlaps(other) && self.is_used(id)).map(|(_, other)| other.name.as_str())
    }

    /// The type of a block or an array of blocks, which is the variable's own since it holds its decorations.
    fn interface_block(&mut self, variable: &'a Variable, block: &'a StructType, ty: TypeId) -> Id {
        if let Type::Array { element, length } = self.shader.types[ty] {
            let element = self.interface_block(variable, block, element);
            return self.array(element, length, None);
        }
        let id = self.plain_struct(block);
        self.module.decorate(id, None, Decoration::Block, &[]);
        let mut location = variable.decorations.location.unwrap_or(0);
        for (index, field) in (0..).map(Some).zip(&block.fields) {
            location = field.decorations.location.unwrap_or(location);
            if places_members(block) {
                self.module.decorate(id, index, Decoration::Location, &[location]);
            }
            location += self.shader.types.location_count(field.ty);
            let patch = field.decorations.patch || variable.decorations.patch;
            self.decorate_varying(id, index, variable, &Decorations { patch, ..field.decorations.clone() }, field.ty);
            self.decorate_offset(id, index, variable, Some(field));
        }
        id
    }

    /// What a member can say as well as a variable.
    pub(super) fn decorate_varying(
        &mut self,
        id: Id,
        member: Option<u32>,
        owner: &Variable,
        own: &Decorations,
        ty: TypeId,
    ) {
        let is_interpolated =
            (self.shader.stage, owner.mode) == (Stage::Fragment, Mode::In) && !owner.decorations.per_vertex;
        let is_exact = |ty: Type| ty.scalar().is_some_and(|scalar| scalar.is_integer() || scalar == Scalar::F64);
        let is_flat = own.interpolation == Some(Interpolation::Flat) || self.shader.types.contains(ty, is_exact);
        let flags = [
            (is_interpolated && is_flat, Decoration::Flat),
            (is_interpolated && own.interpolation == Some(Interpolation::NoPerspective), Decoration::NoPerspective),
            (is_interpolated && own.centroid, Decoration::Centroid),
            (is_interpolated && own.sample, Decoration::Sample),
            (own.patch, Decoration::Patch),
            (own.per_primitive, Decoration::PerPrimitiveEXT),
            (own.is_relaxed(), Decoration::RelaxedPrecision),
            (own.invariant && owner.mode == Mode::Out, Decoration::Invariant),
        ];
        for (is_present, decoration) in flags {
            if is_present {
                self.module.decorate(id, member, decoration, &[]);
            }
        }
        if is_interpolated && own.sample {
            self.module.require(Capability::SampleRateShading);
        }
        if own.per_primitive {
            self.module.require(Capability::MeshShadingEXT);
        }
        if let Some(component) = own.component {
            self.module.decorate(id, member, Decoration::Component, &[component]);
        }
        if let Some(index) = own.index {
            self.module.decorate(id, member, Decoration::Index, &[index]);
        }
    }

    /// The stream and the transform-feedback buffer of a variable.
    pub(super) fn decorate_output(&mut self, id: Id, variable: &'a Variable, block: Option<&'a StructType>) {
        if variable.mode == Mode::Out
            && let Some(stream @ 1..) = variable.decorations.stream
        {
            self.module.require(Capability::GeometryStreams);
            self.module.decorate(id, None, Decoration::Stream, &[stream]);
        }
        let parts = block.map_or(vec![None], |block| block.fields.iter().map(Some).collect());
        let buffers = parts.into_iter().flat_map(|part| self.captures(variable, part)).map(|captured| captured.buffer);
        let buffers: BTreeSet<_> = buffers.collect();
        let Some(&buffer) = buffers.first() else { return };
        let Some(xfb) = self.xfb else { return };
        if !self.shader.info.has_xfb_qualifiers && buffers.len() > 1 {
            self.unsupported(variable, "way to capture one output in several buffers");
        }
        let stride = xfb.strides[buffer as usize];
        self.module.decorate(id, None, Decoration::XfbBuffer, &[buffer]);
        self.module.decorate(id, None, Decoration::XfbStride, &[stride]);
        if block.is_none() {
            self.decorate_offset(id, None, variable, None);
        }
    }

    fn decorate_offset(&mut self, id: Id, member: Option<u32>, variable: &'a Variable, field: Option<&'a Field>) {
        let captures: Vec<_> = self.captures(variable, field).collect();
        let Some(first) = captures.first() else { return };
        // A list of names can pick and reorder the parts of an output, which a decoration cannot.
        let (name, ty) = field.map_or((&variable.name, variable.ty), |field| (&field.name, field.ty));
        let is_whole =
            captures.len() == 1 && first.name.ends_with(name) && first.glsl_type == self.shader.types.name(ty);
        let is_in_array = field.is_some() && self.shader.types.as_struct(variable.ty).is_none();
        if !self.shader.info.has_xfb_qualifiers && (!is_whole || is_in_array) {
            let message = format!("SPIR-V captures whole outputs, and the list of varyings names `{}`", first.name);
            self.diagnostics.push(Diagnostic::error(variable.span, message));
        }
        self.module.decorate(id, member, Decoration::Offset, &[first.offset]);
    }

    /// The captured leaves of an output, or of one member of an output block, by buffer and offset.
    fn captures(
        &self,
        variable: &'a Variable,
        field: Option<&'a Field>,
    ) -> impl Iterator<Item = &'a CapturedVarying> + use<'a> {
        let block = self.shader.types.as_struct(self.shader.types.without_arrays(variable.ty));
        let path = match (field, block) {
            (Some(field), Some(block)) if !variable.name.is_empty() => vec![&block.name, &field.name],
            _ => vec![field.map_or(&variable.name, |field| &field.name)],
        };
        let all = match self.xfb {
            Some(xfb) if variable.mode == Mode::Out => &xfb.varyings[..],
            _ => &[],
        };
        all.iter().filter(move |varying| {
            let steps = varying.name.split('.').map(|step| step.split('[').next().unwrap_or(step));
            steps.take(path.len()).eq(path.iter().copied())
        })
    }
}

/// Locations are given either to a block or to all its members.
fn places_members(block: &StructType) -> bool {
    block.fields.iter().any(|field| field.decorations.location.is_some() || field.decorations.component.is_some())
}
