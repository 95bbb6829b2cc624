//! `GL_ARB_bindless_texture`. Under it, a texture or an image is a 64-bit handle wherever GLSL would not allow it
//! otherwise, and in a uniform that is declared bindless. A handle converts to the opaque type that functions take.

use ir::{Decorations, ImageKind, Scalar, Type, TypeId};

use super::Parser;
use super::layout::{Key, KeySet};
use super::qualifier::{KeywordSet, Qualifiers};
use super::specifier::Declarator;
use crate::features::BINDLESS;
use crate::keyword::Keyword;
use crate::tree::ExprId;

/// Whether the samplers and the images among the uniforms outside blocks are handles. Unless declared so, they are not.
#[derive(Clone, Copy, Default)]
pub struct Bindless {
    pub samplers: Option<bool>,
    pub images: Option<bool>,
}

impl Bindless {
    /// Takes in a word such as `bound_image`, and tells whether it contradicts an earlier one.
    fn choose(&mut self, word: &str) -> bool {
        let kind = if word.ends_with("sampler") { &mut self.samplers } else { &mut self.images };
        let is_bindless = word.starts_with("bindless");
        kind.replace(is_bindless) == Some(!is_bindless)
    }
}

impl Parser<'_> {
    /// The handle of a texture or an image, or an array of them. Any other type stays as it is.
    pub(super) fn as_handles(&mut self, ty: TypeId) -> TypeId {
        if !self.allows(BINDLESS) {
            return ty;
        }
        match self.types()[ty] {
            Type::Image(image) if matches!(image.kind, ImageKind::Sampler | ImageKind::Image) => {
                self.shader.types.intern(Type::Handle(image))
            }
            Type::Array { element, length } => {
                let element = self.as_handles(element);
                self.shader.types.array(element, length)
            }
            _ => ty,
        }
    }

    /// The texture or image that a handle stands for. Any other type stays as it is.
    pub(super) fn without_handle(&mut self, ty: TypeId) -> TypeId {
        if let Type::Handle(image) = self.types()[ty] { self.shader.types.intern(Type::Image(image)) } else { ty }
    }

    /// `layout(bindless_sampler) uniform;` and the like.
    pub(super) fn set_bindless_defaults(&mut self, qualifiers: &Qualifiers) {
        for item in qualifiers.layout.iter().filter(|item| item.key == Key::Bindless) {
            let word = &self.names[item.name];
            if self.interface.defaults.bindless.choose(word) {
                self.report.error(item.span, format!("`{word}` contradicts an earlier layout"));
            }
        }
    }

    /// The type that a uniform outside any block has.
    pub(super) fn uniform_type(&mut self, qualifiers: &Qualifiers, ty: TypeId) -> TypeId {
        let Type::Image(image) = self.base_type(ty) else { return ty };
        let mut chosen = self.interface.defaults.bindless;
        for item in qualifiers.layout.iter().filter(|item| item.key == Key::Bindless) {
            chosen.choose(&self.names[item.name]);
        }
        let is_bindless = if image.kind == ImageKind::Image { chosen.images } else { chosen.samplers };
        if is_bindless == Some(true) { self.as_handles(ty) } else { ty }
    }

    /// A handle in a struct is qualified as a uniform of its type is. Other members take only a precision.
    pub(super) fn check_member_qualifiers(&mut self, qualifiers: &Qualifiers, member: Declarator) {
        let mut words = KeywordSet::PRECISION.with(&[Keyword::Precise]);
        let mut keys = KeySet::NONE;
        if let Type::Handle(image) = self.base_type(member.ty) {
            let is_image = image.kind == ImageKind::Image;
            keys = KeySet::of(&[Key::Bindless]).with_if(is_image, &[Key::Format]);
            if is_image {
                words = words.union(KeywordSet::MEMORY);
                self.storage_image(qualifiers, image, member.span, &mut Decorations::default());
            }
        }
        self.allow_only(qualifiers, words, keys, "a member of a struct");
    }

    /// Whether a constructor makes a handle from its bits or from a texture, or takes the bits of one.
    pub(super) fn is_handle_cast(&self, target: Type, arguments: &[ExprId]) -> bool {
        let &[argument] = arguments else { return false };
        let is_bits = |ty| matches!(ty, Type::Vector(Scalar::U32, 2) | Type::Vector(Scalar::U64, 1));
        match (target, self.type_of(argument)) {
            (Type::Handle(wanted), Type::Handle(given) | Type::Image(given)) => wanted == given,
            (Type::Handle(_), other) | (other, Type::Handle(_)) => is_bits(other),
            (other, Type::Image(_)) => is_bits(other) && self.allows(BINDLESS),
            _ => false,
        }
    }

    /// The qualifiers that matter to a declaration of this type. An image's handle takes a format and memory
    /// qualifiers, but they do not travel with it: its descriptor has the format, and every access is coherent.
    pub(super) fn handle_qualifiers(&self, qualifiers: &Qualifiers, ty: TypeId) -> Option<Qualifiers> {
        let is_image = matches!(self.base_type(ty), Type::Handle(image) if image.kind == ImageKind::Image);
        is_image.then(|| qualifiers.without_image_qualifiers())
    }
}
