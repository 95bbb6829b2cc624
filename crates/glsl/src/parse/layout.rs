//! What stands inside `layout(…)`: GLSL 4.60 section 4.4.

use std::str::FromStr;

use ir::ImageFormat;
use source::Span;

use super::Parser;
use super::qualifier::Qualifiers;
use crate::dialect::{Gate, NEVER, Stages, since, with};
use crate::extensions::Extension::*;
use crate::features::*;
use crate::hints::{did_you_mean, nearest};
use crate::keyword::Keyword;
use crate::names::Name;
use crate::report::Result;
use crate::token::{Kind, Punct};

/// A kind of layout qualifier. KeywordSet that exclude one another, such as the packings, are of one kind.
#[rustfmt::skip]
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Key {
    // These take a value.
    Location, Component, Index, Binding, Set, Offset, Align, Stream, XfbBuffer, XfbOffset, XfbStride,
    ConstantId, InputAttachmentIndex, ReferenceAlign, Vertices, MaxVertices, MaxPrimitives, Invocations, Views,
    SizeX, SizeY, SizeZ, SizeXId, SizeYId, SizeZId,
    // These take none.
    Packing, MatrixOrder, PushConstant, Reference, Format, Primitive, Spacing, Winding, PointMode,
    EarlyFragmentTests, OriginUpperLeft, PixelCenterInteger, Depth,
    ShaderRecord, FullQuads, QuadDerivatives, DerivativeGroup, Interlock, Bindless,
}

impl Key {
    fn takes_value(self) -> bool {
        (self as u8) < Self::Packing as u8
    }
}

/// A set of kinds of layout qualifier.
#[derive(Clone, Copy, Default)]
pub(super) struct KeySet(u64);

impl KeySet {
    pub const NONE: Self = Self(0);

    pub const fn of(keys: &[Key]) -> Self {
        match *keys {
            [] => Self::NONE,
            [first, ref rest @ ..] => Self((1 << first as u32) | Self::of(rest).0),
        }
    }

    /// These, and `keys` too if `condition` holds.
    pub const fn with_if(self, condition: bool, keys: &[Key]) -> Self {
        if condition { Self(self.0 | Self::of(keys).0) } else { self }
    }

    pub fn has(self, key: Key) -> bool {
        self.0 & (1 << key as u32) != 0
    }
}

/// One `name` or `name = value` between the parentheses.
#[derive(Clone, Copy)]
pub(super) struct LayoutItem {
    pub key: Key,
    /// In lower case.
    pub name: Name,
    pub value: u32,
    pub span: Span,
}

pub(super) const FRAGMENT_COORDINATES: Gate = since(150, NEVER).or(&[ARB_fragment_coord_conventions]);
pub(super) const CONSERVATIVE_DEPTH: Gate =
    since(420, NEVER).or(&[AMD_conservative_depth, ARB_conservative_depth, EXT_conservative_depth]);
const BLOCKS: Gate = UNIFORM_BLOCKS.or(&[ARB_shader_storage_buffer_object]);
const KHR_DERIVATIVES: Gate = with(&[KHR_compute_shader_derivatives]).only(Stages::WORKGROUPS);
const NV_DERIVATIVES: Gate = with(&[NV_compute_shader_derivatives]).only(Stages::WORKGROUPS);
const MAKES_PRIMITIVES: Stages = Stages::GEOMETRY.union(Stages::MESH);
const XFB: Gate = ENHANCED_LAYOUTS.only(Stages::BEFORE_RASTER);

/// Every layout qualifier but the image formats.
static WORDS: &[(&str, Key, Gate)] = &[
    ("location", Key::Location, ALWAYS),
    ("binding", Key::Binding, BINDINGS),
    ("set", Key::Set, VULKAN),
    ("component", Key::Component, ENHANCED_LAYOUTS),
    (
        "index",
        Key::Index,
        since(330, NEVER).or(&[ARB_explicit_attrib_location, ARB_explicit_uniform_location, EXT_blend_func_extended]),
    ),
    ("offset", Key::Offset, ATOMIC_COUNTERS.or(&[ARB_enhanced_layouts])),
    ("align", Key::Align, ENHANCED_LAYOUTS),
    ("stream", Key::Stream, STREAMS),
    ("xfb_buffer", Key::XfbBuffer, XFB),
    ("xfb_offset", Key::XfbOffset, XFB),
    ("xfb_stride", Key::XfbStride, XFB),
    ("constant_id", Key::ConstantId, VULKAN),
    ("input_attachment_index", Key::InputAttachmentIndex, VULKAN),
    ("buffer_reference_align", Key::ReferenceAlign, BUFFER_REFERENCES),
    ("vertices", Key::Vertices, ALWAYS.only(Stages::CONTROL)),
    ("max_vertices", Key::MaxVertices, ALWAYS.only(MAKES_PRIMITIVES)),
    ("max_primitives", Key::MaxPrimitives, ALWAYS.only(Stages::MESH)),
    ("invocations", Key::Invocations, INVOCATIONS),
    ("num_views", Key::Views, MULTIVIEW.only(Stages::VERTEX)),
    ("local_size_x", Key::SizeX, ALWAYS.only(Stages::WORKGROUPS)),
    ("local_size_y", Key::SizeY, ALWAYS.only(Stages::WORKGROUPS)),
    ("local_size_z", Key::SizeZ, ALWAYS.only(Stages::WORKGROUPS)),
    ("local_size_x_id", Key::SizeXId, VULKAN.only(Stages::WORKGROUPS)),
    ("local_size_y_id", Key::SizeYId, VULKAN.only(Stages::WORKGROUPS)),
    ("local_size_z_id", Key::SizeZId, VULKAN.only(Stages::WORKGROUPS)),
    ("std140", Key::Packing, BLOCKS),
    ("std430", Key::Packing, STORAGE_BLOCKS),
    ("shared", Key::Packing, BLOCKS),
    ("packed", Key::Packing, BLOCKS),
    ("scalar", Key::Packing, with(&[EXT_scalar_block_layout])),
    ("row_major", Key::MatrixOrder, BLOCKS),
    ("column_major", Key::MatrixOrder, BLOCKS),
    ("push_constant", Key::PushConstant, VULKAN),
    ("buffer_reference", Key::Reference, BUFFER_REFERENCES),
    ("shaderrecordext", Key::ShaderRecord, ALWAYS.only(Stages::RAY_PIPELINE)),
    ("points", Key::Primitive, ALWAYS.only(MAKES_PRIMITIVES)),
    ("lines", Key::Primitive, ALWAYS.only(MAKES_PRIMITIVES)),
    ("lines_adjacency", Key::Primitive, ALWAYS.only(Stages::GEOMETRY)),
    ("line_strip", Key::Primitive, ALWAYS.only(Stages::GEOMETRY)),
    ("triangles", Key::Primitive, ALWAYS.only(MAKES_PRIMITIVES.union(Stages::EVALUATION))),
    ("triangles_adjacency", Key::Primitive, ALWAYS.only(Stages::GEOMETRY)),
    ("triangle_strip", Key::Primitive, ALWAYS.only(Stages::GEOMETRY)),
    ("quads", Key::Primitive, ALWAYS.only(Stages::EVALUATION)),
    ("isolines", Key::Primitive, ALWAYS.only(Stages::EVALUATION)),
    ("equal_spacing", Key::Spacing, ALWAYS.only(Stages::EVALUATION)),
    ("fractional_even_spacing", Key::Spacing, ALWAYS.only(Stages::EVALUATION)),
    ("fractional_odd_spacing", Key::Spacing, ALWAYS.only(Stages::EVALUATION)),
    ("cw", Key::Winding, ALWAYS.only(Stages::EVALUATION)),
    ("ccw", Key::Winding, ALWAYS.only(Stages::EVALUATION)),
    ("point_mode", Key::PointMode, ALWAYS.only(Stages::EVALUATION)),
    ("early_fragment_tests", Key::EarlyFragmentTests, IMAGES.only(Stages::FRAGMENT)),
    ("origin_upper_left", Key::OriginUpperLeft, FRAGMENT_COORDINATES),
    ("pixel_center_integer", Key::PixelCenterInteger, FRAGMENT_COORDINATES),
    ("depth_any", Key::Depth, CONSERVATIVE_DEPTH),
    ("depth_greater", Key::Depth, CONSERVATIVE_DEPTH),
    ("depth_less", Key::Depth, CONSERVATIVE_DEPTH),
    ("depth_unchanged", Key::Depth, CONSERVATIVE_DEPTH),
    ("bindless_sampler", Key::Bindless, BINDLESS),
    ("bound_sampler", Key::Bindless, BINDLESS),
    ("bindless_image", Key::Bindless, BINDLESS),
    ("bound_image", Key::Bindless, BINDLESS),
    ("full_quads", Key::FullQuads, QUAD_CONTROL.only(Stages::FRAGMENT)),
    ("quad_derivatives", Key::QuadDerivatives, QUAD_CONTROL.only(Stages::FRAGMENT)),
    ("derivative_group_quadskhr", Key::DerivativeGroup, KHR_DERIVATIVES),
    ("derivative_group_linearkhr", Key::DerivativeGroup, KHR_DERIVATIVES),
    ("derivative_group_quadsnv", Key::DerivativeGroup, NV_DERIVATIVES),
    ("derivative_group_linearnv", Key::DerivativeGroup, NV_DERIVATIVES),
    ("pixel_interlock_ordered", Key::Interlock, INTERLOCK),
    ("pixel_interlock_unordered", Key::Interlock, INTERLOCK),
    ("sample_interlock_ordered", Key::Interlock, INTERLOCK),
    ("sample_interlock_unordered", Key::Interlock, INTERLOCK),
];

fn meaning(word: &str) -> Option<(Key, Gate)> {
    use ImageFormat::*;
    if let Some(&(_, key, gate)) = WORDS.iter().find(|&&(other, ..)| other == word) {
        return Some((key, gate));
    }
    match word.parse().ok()? {
        // The formats that GLSL ES has too.
        Rgba32f | Rgba16f | R32f | Rgba8 | Rgba8Snorm | Rgba32i | Rgba16i | Rgba8i | R32i | Rgba32ui | Rgba16ui
        | Rgba8ui | R32ui => Some((Key::Format, IMAGES)),
        _ => Some((Key::Format, since(420, NEVER).or(&[ARB_shader_image_load_store]))),
    }
}

impl Parser<'_> {
    /// Reads the parentheses after `layout`.
    pub(super) fn layout(&mut self, items: &mut Vec<LayoutItem>) -> Result<()> {
        self.expect(Punct::LeftParen)?;
        let first = items.len();
        loop {
            let item = self.layout_item()?;
            let may_repeat = matches!(item.key, Key::Packing | Key::MatrixOrder | Key::Binding | Key::Offset);
            if !may_repeat && items[first..].iter().any(|earlier| earlier.key == item.key) {
                let gate = ANY_QUALIFIER_ORDER.or(&[ARB_enhanced_layouts]);
                self.require(gate, item.span, "a layout qualifier that overrides another");
            }
            items.push(item);
            if !self.cursor.eat(Punct::Comma) {
                return self.expect(Punct::RightParen);
            }
        }
    }

    fn layout_item(&mut self) -> Result<LayoutItem> {
        let (mut name, span) = if self.cursor.eat_keyword(Keyword::Shared) {
            (self.names.intern("shared"), self.cursor.previous_span())
        } else {
            self.identifier()?
        };
        // Only GLSL ES tells capitals apart here, and it has them only in the suffix of an extension's word.
        let has_suffix = self.names[name].ends_with("KHR") || self.names[name].ends_with("NV");
        if (!self.is_es() || has_suffix) && self.names[name].bytes().any(|byte| byte.is_ascii_uppercase()) {
            name = self.names.intern(&self.names[name].to_ascii_lowercase());
        }
        let word = &self.names[name];
        let Some((key, gate)) = meaning(word) else {
            let hint = nearest(word, WORDS.iter().map(|&(word, ..)| word)).map(did_you_mean);
            return Err(self.report.error_with_hint(span, format!("there is no layout qualifier `{word}`"), hint));
        };
        if !self.allows(gate) {
            self.refuse(gate, span, &format!("`{word}`"));
        }
        let takes_value = key.takes_value();
        if takes_value != self.cursor.eat(Punct::Assign) {
            let fault = if takes_value { "needs a value" } else { "takes no value" };
            return self.fail(span, format!("`{}` {fault}", &self.names[name]));
        }
        let value = if takes_value { self.layout_value()? } else { 0 };
        Ok(LayoutItem { key, name, value, span: self.cursor.since(span) })
    }

    fn layout_value(&mut self) -> Result<u32> {
        let first = self.cursor.peek();
        let start = self.cursor.position();
        let expr = self.conditional()?;
        let span = self.cursor.since(first.span);
        if !matches!(first.kind, Kind::Number(_)) || self.cursor.position() > start + 1 {
            self.require(ENHANCED_LAYOUTS, span, "an expression in a layout qualifier");
        }
        match self.integer(expr, "the value of a layout qualifier")? {
            value @ 0..=0x7fff_ffff => Ok(value as u32),
            value => self.fail(span, format!("a layout qualifier cannot have the value {value}")),
        }
    }

    /// The word of kind `key` that a declaration has, as the IR knows it.
    pub(super) fn layout_word<T: FromStr>(&self, qualifiers: &Qualifiers, key: Key) -> Option<T> {
        self.names[qualifiers.item(key)?.name].parse().ok()
    }

    pub(super) fn is_row_major(&self, qualifiers: &Qualifiers) -> Option<bool> {
        qualifiers.item(Key::MatrixOrder).map(|item| &self.names[item.name] == "row_major")
    }

    /// The value for `key`, where it and the `count - 1` numbers after it must be below `limit`.
    pub(super) fn value_below(&mut self, qualifiers: &Qualifiers, key: Key, count: u32, limit: u32) -> Option<u32> {
        let LayoutItem { name, value, span, .. } = qualifiers.item(key)?;
        let last = value.saturating_add(count.max(1) - 1);
        if last >= limit {
            self.report.error(span, format!("`{}` reaches {last} here; the last is {}", &self.names[name], limit - 1));
            return None;
        }
        Some(value)
    }
}
