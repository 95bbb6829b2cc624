//! The rules for uniforms outside blocks, opaque ones above all: GLSL 4.60 sections 4.4.3 to 4.4.7 and 4.10.

use ir::{Access, Decorations, ImageFormat, ImageKind, ImageType, Scalar, Type, TypeId};
use source::Span;

use super::Parser;
use super::layout::{Key, KeySet};
use super::qualifier::{KeywordSet, Qualifiers};
use super::specifier::Declarator;
use crate::builtins::variables::limit;
use crate::dialect::{Gate, since, with};
use crate::extensions::Extension::*;
use crate::keyword::Keyword;
use crate::limits;

pub(super) const UNIFORM_LOCATIONS: Gate = since(430, 310).or(&[ARB_explicit_uniform_location]);

impl Parser<'_> {
    pub(super) fn uniform_variable(
        &mut self,
        qualifiers: &Qualifiers,
        declarator: Declarator,
        decorations: &mut Decorations,
    ) {
        let Declarator { ty, span, .. } = declarator;
        let base = self.base_type(ty);
        let kind = if let Type::Image(image) = base { Some(image.kind) } else { None };
        let is_image = kind == Some(ImageKind::Image);
        let is_handle = matches!(base, Type::Handle(_));
        let is_subroutine = matches!(base, Type::Subroutine(_));
        let mut words = KeywordSet::PRECISION.with(&[Keyword::Uniform, Keyword::Precise]);
        if is_image {
            words = words.union(KeywordSet::MEMORY);
        } else if is_subroutine {
            words = words.with(&[Keyword::Subroutine]);
            self.error_if(!qualifiers.has(Keyword::Subroutine), span, "this must be declared `subroutine uniform`");
        }
        let keys = KeySet::NONE
            .with_if(base != Type::AtomicCounter, &[Key::Location])
            .with_if(base.is_opaque() || is_handle, &[Key::Binding, Key::Set])
            .with_if(kind.is_some() || is_handle, &[Key::Bindless])
            .with_if(base == Type::AtomicCounter, &[Key::Offset])
            .with_if(is_image, &[Key::Format])
            .with_if(kind == Some(ImageKind::SubpassInput), &[Key::InputAttachmentIndex]);
        self.allow_only(qualifiers, words, keys, "a uniform of this type");
        if let Some(item) = qualifiers.item(Key::Location) {
            self.require(UNIFORM_LOCATIONS, item.span, "a `location` on a uniform");
            let most = if is_subroutine { limits::SUBROUTINE_LOCATIONS } else { limits::UNIFORM_LOCATIONS };
            let locations = self.types().count(ty, &|_| 1);
            decorations.location = self.value_below(qualifiers, Key::Location, locations, most);
            decorations.explicit_location = true;
        }
        decorations.input_attachment_index = qualifiers.value(Key::InputAttachmentIndex);
        match base {
            Type::AtomicCounter => self.atomic_counter(qualifiers, ty, span, decorations),
            Type::Image(image) if is_image => {
                self.binding(qualifiers, ty, limit("gl_MaxImageUnits"), decorations);
                self.storage_image(qualifiers, image, span, decorations);
            }
            _ if base.is_opaque() || is_handle => {
                self.binding(qualifiers, ty, limit("gl_MaxCombinedTextureImageUnits"), decorations)
            }
            _ => {}
        }
    }

    /// In OpenGL each element of an array takes a binding of its own, out of `available`.
    pub(super) fn binding(
        &mut self,
        qualifiers: &Qualifiers,
        mut ty: TypeId,
        available: u32,
        decorations: &mut Decorations,
    ) {
        let mut count = 1_u32;
        while let Type::Array { element, length } = self.types()[ty] {
            count = count.saturating_mul(length.max(1));
            ty = element;
        }
        decorations.set = qualifiers.value(Key::Set);
        decorations.binding = if self.is_vulkan() {
            qualifiers.value(Key::Binding)
        } else {
            self.value_below(qualifiers, Key::Binding, count, available)
        };
    }

    pub(super) fn storage_image(
        &mut self,
        qualifiers: &Qualifiers,
        image: ImageType,
        span: Span,
        decorations: &mut Decorations,
    ) {
        decorations.access = qualifiers.access();
        decorations.format = self.layout_word(qualifiers, Key::Format);
        let Some(format) = decorations.format else {
            let may_lack = decorations.access.contains(Access::WRITEONLY) && !self.is_es();
            if !may_lack && !self.allows(with(&[EXT_shader_image_load_formatted])) {
                let hint = "give it one, as in `layout(rgba8)`".to_owned();
                self.report.error_with_hint(span, "this image needs a format", Some(hint));
            }
            return;
        };
        let name = <&str>::from(format);
        let texel = match name.as_bytes() {
            [.., b'u', b'i'] => Scalar::U32,
            [.., b'i'] => Scalar::I32,
            _ => Scalar::F32,
        };
        if texel != image.texel {
            self.report.error(span, format!("the format `{name}` does not go with the type `{}`", image.name()));
        }
        let is_one_word = matches!(format, ImageFormat::R32f | ImageFormat::R32i | ImageFormat::R32ui);
        let is_one_way = decorations.access.intersects(Access::READONLY | Access::WRITEONLY);
        let message = "in GLSL ES, an image of this format must be `readonly` or `writeonly`";
        self.error_if(self.is_es() && !is_one_word && !is_one_way, span, message);
    }

    fn atomic_counter(&mut self, qualifiers: &Qualifiers, ty: TypeId, span: Span, decorations: &mut Decorations) {
        self.error_if(qualifiers.item(Key::Binding).is_none(), span, "an atomic counter needs a `binding`");
        self.default_counter_offset(qualifiers);
        let bytes = self.types().count(ty, &|_| 4);
        let Some(binding) = qualifiers.value(Key::Binding) else { return };
        let Some(next) = self.interface.defaults.counter_offsets.get_mut(&binding) else { return };
        decorations.binding = Some(binding);
        decorations.offset = Some(*next);
        *next = next.saturating_add(bytes);
        let most = limit("gl_MaxAtomicCounterBufferSize");
        if *next > most {
            self.report.error(span, format!("this ends past the limit of {most} bytes for a buffer of counters"));
        }
    }

    /// Sets where the next counter of a binding goes.
    pub(super) fn default_counter_offset(&mut self, qualifiers: &Qualifiers) {
        let Some(binding) = self.value_below(qualifiers, Key::Binding, 1, limit("gl_MaxAtomicCounterBindings")) else {
            return;
        };
        let next = self.interface.defaults.counter_offsets.entry(binding).or_default();
        if let Some(item) = qualifiers.item(Key::Offset) {
            *next = item.value;
            self.error_if(item.value % 4 != 0, item.span, "the offset of an atomic counter must be a multiple of 4");
        }
    }
}
