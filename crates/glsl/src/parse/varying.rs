//! The rules for inputs and outputs: GLSL 4.60 sections 4.3.4, 4.3.6, 4.4.1, 4.4.2, 4.5 and 4.8.

use ir::{Builtin, Decorations, Interpolation, LayoutRules, Mode, Packing, Scalar, Stage, Type, TypeId};
use source::Span;

use super::Parser;
use super::layout::{Key, KeySet};
use super::qualifier::{KeywordSet, Qualifiers};
use super::specifier::Declarator;
use crate::dialect::{Gate, NEVER, since};
use crate::extensions::Extension::*;
use crate::features::V130;
use crate::keyword::Keyword;
use crate::limits;
use crate::tree::VarFlags;

const ATTRIBUTE_LOCATIONS: Gate = since(330, 300).or(&[ARB_explicit_attrib_location]);
const VARYING_LOCATIONS: Gate = since(410, 310).or(&[ARB_separate_shader_objects, ARB_enhanced_layouts]);
pub(super) const XFB_KEYS: [Key; 4] = [Key::XfbBuffer, Key::XfbOffset, Key::XfbStride, Key::Stream];

impl Parser<'_> {
    /// The keywords that an input or output can have.
    pub(super) fn varying_words(&self, mode: Mode) -> KeywordSet {
        let words = KeywordSet::STORAGE.union(KeywordSet::PRECISION).with(&[
            Keyword::Invariant,
            Keyword::Precise,
            Keyword::NonUniform,
        ]);
        let between_stages =
            words.with(&[Keyword::Flat, Keyword::NoPerspective, Keyword::Smooth, Keyword::Centroid, Keyword::Sample]);
        match (self.dialect.stage, mode) {
            _ if self.interface.is_pipeline_end(mode) => words,
            (Stage::TessControl, Mode::Out) | (Stage::TessEval, Mode::In) => between_stages.with(&[Keyword::Patch]),
            (Stage::Mesh, _) => between_stages.with(&[Keyword::PerPrimitive]),
            (Stage::Fragment, _) => between_stages.with(&[Keyword::PerPrimitive, Keyword::PerVertex]),
            _ => between_stages,
        }
    }

    pub(super) fn varying_variable(
        &mut self,
        qualifiers: &Qualifiers,
        declarator: &mut Declarator,
        mode: Mode,
        decorations: &mut Decorations,
    ) {
        let span = declarator.span;
        let is_output = mode == Mode::Out;
        let keys = KeySet::of(&[Key::Location, Key::Component])
            .with_if(is_output, &XFB_KEYS)
            .with_if(is_output && self.interface.is_pipeline_end(mode), &[Key::Index]);
        self.allow_only(qualifiers, self.varying_words(mode), keys, self.interface.describe(mode));
        let is_mixed = qualifiers.has(Keyword::Varying) && qualifiers.one_of(KeywordSet::INTERPOLATION).is_some();
        self.error_if(is_mixed, span, "an interpolation qualifier goes with `in` or `out`, not `varying`");
        let is_old = qualifiers.has(Keyword::Attribute) || qualifiers.has(Keyword::Varying);
        let message = "a `layout` goes with `in` or `out`, not `attribute` or `varying`";
        self.error_if(is_old && !qualifiers.layout.is_empty(), span, message);
        self.interpolation(qualifiers, mode, span, decorations);
        decorations.framebuffer_fetch = qualifiers.has(Keyword::InOut);
        let ty = self.vertex_array(declarator, mode, decorations);
        self.error_if(self.is_es() && self.is_unsized(ty), span, "this array needs a size");
        self.check_varying_type(ty, mode, decorations, span);
        if self.is_es() && !self.interface.is_pipeline_end(mode) {
            self.check_es_varying_type(ty, span);
        }
        self.location(qualifiers, mode, decorations);
        self.check_component(qualifiers, ty, decorations.explicit_location);
        if let Some(item) = qualifiers.item(Key::Index) {
            self.error_if(!decorations.explicit_location, item.span, "`index` needs a `location`");
            decorations.index = self.value_below(qualifiers, Key::Index, 1, 2);
        }
        if is_output {
            self.capture(qualifiers, ty, None, decorations);
        }
    }

    /// Adds the qualifiers that say how a value passes between stages to those inherited.
    pub(super) fn interpolation(
        &mut self,
        qualifiers: &Qualifiers,
        mode: Mode,
        span: Span,
        decorations: &mut Decorations,
    ) {
        let declared = qualifiers.one_of(KeywordSet::INTERPOLATION).map(|word| match word {
            // Nothing is interpolated where each vertex is read by itself.
            Keyword::Flat | Keyword::PerVertex => Interpolation::Flat,
            Keyword::Smooth => Interpolation::Smooth,
            _ => Interpolation::NoPerspective,
        });
        decorations.interpolation = declared.or(decorations.interpolation);
        decorations.centroid |= qualifiers.has(Keyword::Centroid);
        decorations.sample |= qualifiers.has(Keyword::Sample);
        decorations.patch |= qualifiers.has(Keyword::Patch);
        decorations.per_vertex |= qualifiers.has(Keyword::PerVertex);
        decorations.per_primitive |= qualifiers.has(Keyword::PerPrimitive);
        if decorations.per_primitive && mode == Mode::In {
            decorations.interpolation = Some(Interpolation::Flat);
        }
        decorations.invariant |= qualifiers.has(Keyword::Invariant) || self.is_invariant_by_pragma(mode);
        if qualifiers.has(Keyword::Invariant) {
            self.check_invariant(mode, span);
        }
    }

    pub(super) fn is_invariant_by_pragma(&self, mode: Mode) -> bool {
        self.directives.all_invariant && mode == Mode::Out && self.dialect.stage != Stage::Fragment
    }

    pub(super) fn check_invariant(&mut self, mode: Mode, span: Span) {
        let may_be = match mode {
            Mode::Out => self.dialect.stage != Stage::Fragment || self.reaches(130, 100),
            Mode::In => !self.interface.is_pipeline_end(mode) && !self.reaches(NEVER, 300),
            _ => false,
        };
        self.error_if(!may_be, span, "only what one stage passes to the next can be `invariant`");
    }

    pub(super) fn check_varying_type(&mut self, ty: TypeId, mode: Mode, decorations: &Decorations, span: Span) {
        let holds = |wanted: fn(Scalar) -> bool| self.types().contains(ty, |ty| ty.scalar().is_some_and(wanted));
        let has_bool = holds(|scalar| scalar == Scalar::Bool);
        let has_integer = holds(Scalar::is_integer) || self.types().contains_handle(ty);
        let has_double = holds(|scalar| scalar == Scalar::F64);
        let has_wide = holds(|scalar| scalar.bits() == 64);
        let base = self.base_type(ty);
        let stage = self.dialect.stage;
        let is_struct = matches!(base, Type::Struct(_));
        let is_unfit = match (stage, mode) {
            (Stage::Vertex, Mode::In) => is_struct,
            (Stage::Fragment, Mode::Out) => {
                let is_nested = self.is_es() && self.is_array(self.element_type(ty));
                !matches!(base, Type::Vector(..)) || has_wide || is_nested
            }
            _ => false,
        };
        if has_bool || is_unfit {
            let what = self.interface.describe(mode);
            let name = self.type_name(ty);
            self.report.error(span, format!("{what} cannot have the type `{name}`"));
            return;
        }
        if has_integer {
            self.require(V130, span, "an integer input or output");
        }
        if is_struct {
            self.require(since(150, 300), span, "a struct as an input or output");
        }
        if (stage, mode) == (Stage::Vertex, Mode::In) {
            if has_double {
                self.require(since(410, NEVER).or(&[ARB_vertex_attrib_64bit]), span, "a `double` vertex input");
            }
            if self.is_array(ty) {
                self.require(since(150, NEVER), span, "an array as a vertex input");
            }
        }
        let is_es_300_output = self.is_es() && !self.reaches(NEVER, 310) && (stage, mode) == (Stage::Vertex, Mode::Out);
        let needs_flat =
            (has_integer || has_double) && ((stage, mode) == (Stage::Fragment, Mode::In) || is_es_300_output);
        let is_flat = decorations.interpolation == Some(Interpolation::Flat);
        let message = "integers and doubles cannot be interpolated, so this must be `flat`";
        self.error_if(needs_flat && !is_flat, span, message);
    }

    /// GLSL ES 3.20 sections 4.3.4 and 4.3.6.
    fn check_es_varying_type(&mut self, ty: TypeId, span: Span) {
        let is_aggregate = |ty| matches!(self.types()[ty], Type::Array { .. } | Type::Struct(_));
        let nests = match self.types()[ty] {
            Type::Array { element, .. } => is_aggregate(element),
            _ => self.types().fields(ty).iter().any(|field| is_aggregate(field.ty)),
        };
        self.error_if(nests, span, "in GLSL ES, an input or output cannot nest arrays and structs");
    }

    pub(super) fn location(&mut self, qualifiers: &Qualifiers, mode: Mode, decorations: &mut Decorations) {
        decorations.component = qualifiers.value(Key::Component);
        let Some(item) = qualifiers.item(Key::Location) else { return };
        let gate = if self.interface.is_pipeline_end(mode) { ATTRIBUTE_LOCATIONS } else { VARYING_LOCATIONS };
        if !self.is_vulkan() {
            self.require(gate, item.span, format_args!("a `location` on {}", self.interface.describe(mode)));
        }
        decorations.location = Some(item.value);
        decorations.explicit_location = true;
    }

    pub(super) fn check_component(&mut self, qualifiers: &Qualifiers, ty: TypeId, has_location: bool) {
        let Some(item) = qualifiers.item(Key::Component) else { return };
        let fault = match self.base_type(ty) {
            _ if !has_location => "`component` needs a `location`",
            Type::Vector(scalar, _) if scalar.bits() == 64 && item.value % 2 == 1 => {
                "a 64-bit value starts at component 0 or 2"
            }
            Type::Vector(scalar, size) if item.value + u32::from(size * scalar.bits().div_ceil(32)) > 4 => {
                "this does not fit in the four components of its location"
            }
            Type::Vector(..) => return,
            _ => "only scalars, vectors and arrays of them can have a `component`",
        };
        self.report.error(item.span, fault);
    }

    /// The stream and the `xfb_` qualifiers of an output, or of a member of the output `block`.
    pub(super) fn capture(
        &mut self,
        qualifiers: &Qualifiers,
        ty: TypeId,
        block: Option<&Decorations>,
        decorations: &mut Decorations,
    ) {
        let stream = block.map_or(self.interface.defaults.stream, |block| block.stream);
        let buffer = block.map_or(self.interface.defaults.xfb_buffer, |block| block.xfb_buffer);
        if block.is_some() {
            self.check_as_in_block(qualifiers, Key::Stream, stream);
            self.check_as_in_block(qualifiers, Key::XfbBuffer, buffer);
        }
        decorations.stream = self.stream(qualifiers).or(stream);
        let own_buffer = self.xfb_buffer(qualifiers);
        let offset = qualifiers.item(Key::XfbOffset);
        decorations.xfb_buffer = own_buffer.or(buffer);
        decorations.xfb_stride = self.xfb_stride(qualifiers, decorations.xfb_buffer.unwrap_or(0));
        decorations.xfb_offset = offset.map(|item| item.value);
        decorations.explicit_xfb_buffer = own_buffer.is_some();
        decorations.explicit_xfb_stride = decorations.xfb_stride.is_some();
        decorations.explicit_xfb_offset = offset.is_some();
        if let Some(item) = offset {
            decorations.xfb_buffer.get_or_insert(0);
            self.interface.info.has_xfb_qualifiers = true;
            self.check_xfb_offset(ty, item.value, item.span);
        }
    }

    fn check_as_in_block(&mut self, qualifiers: &Qualifiers, key: Key, inherited: Option<u32>) {
        if let Some(item) = qualifiers.item(key)
            && item.value != inherited.unwrap_or(0)
        {
            self.report.error(item.span, format!("a member must have the `{}` of its block", &self.names[item.name]));
        }
    }

    pub(super) fn check_xfb_offset(&mut self, ty: TypeId, offset: u32, span: Span) {
        self.error_if(self.is_unsized(ty), span, "an array needs a size before it can be captured");
        let bytes = self.types().extent(ty, LayoutRules::new(Packing::Scalar)).align;
        if !offset.is_multiple_of(bytes) {
            self.report.error(span, format!("this must be a multiple of {bytes}, the size of the widest component"));
        }
    }

    pub(super) fn stream(&mut self, qualifiers: &Qualifiers) -> Option<u32> {
        self.value_below(qualifiers, Key::Stream, 1, limits::STREAMS)
    }

    pub(super) fn xfb_buffer(&mut self, qualifiers: &Qualifiers) -> Option<u32> {
        let buffer = self.value_below(qualifiers, Key::XfbBuffer, 1, self.interface.info.xfb_strides.len() as u32);
        self.interface.info.has_xfb_qualifiers |= buffer.is_some();
        buffer
    }

    pub(super) fn xfb_stride(&mut self, qualifiers: &Qualifiers, buffer: u32) -> Option<u32> {
        let item = qualifiers.item(Key::XfbStride)?;
        self.interface.info.has_xfb_qualifiers = true;
        let stride = *self.interface.info.xfb_strides[buffer as usize].get_or_insert(item.value);
        if stride != item.value {
            self.report.error(item.span, format!("buffer {buffer} already has the stride {stride}"));
        }
        Some(item.value)
    }

    /// GLSL 4.60 section 7.1.7: a shader writes its colours in one way only.
    pub(super) fn check_fragment_outputs(&mut self) {
        if self.dialect.stage != Stage::Fragment {
            return;
        }
        let variables = self.interface.variables(self.tree).map(|id| &self.tree.variables[id]);
        let mut written = variables.filter(|variable| {
            let is_color = matches!(variable.decorations.builtin, None | Some(Builtin::FragColor | Builtin::FragData));
            variable.mode == Mode::Out && is_color && variable.flags.contains(VarFlags::WRITTEN)
        });
        let Some(first) = written.next() else { return };
        if let Some(other) = written.find(|other| other.decorations.builtin != first.decorations.builtin) {
            let one = &self.names[first.name];
            let another = &self.names[other.name];
            self.report.error(other.span, format!("a shader cannot write both `{one}` and `{another}`"));
        }
    }
}
