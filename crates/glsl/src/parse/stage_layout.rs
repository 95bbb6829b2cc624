//! Declarations that are only qualifiers, such as `layout(triangles) in;`, and the arrays over vertices that they
//! give a size.

use ir::{Decorations, Mode, Packing, Primitive, ShaderInfo, SideTable, Stage, StructId, Type, TypeId};
use rustc_hash::FxHashMap;
use source::Span;

use super::Parser;
use super::layout::{Key, Keys, LayoutItem};
use super::qualifier::{Qualifiers, Words};
use super::specifier::Declarator;
use crate::builtins::variables::limit;
use crate::keywords::Keyword;
use crate::limits;
use crate::report::Result;
use crate::tree::{Facts, Variable};

/// What later declarations inherit.
#[derive(Default)]
pub(super) struct Defaults {
    pub uniform: BlockDefaults,
    pub buffer: BlockDefaults,
    pub stream: Option<u32>,
    pub xfb_buffer: Option<u32>,
    /// By binding.
    pub counter_offsets: FxHashMap<u32, u32>,
    /// What `buffer_reference_align` says of each referenced block that has one.
    pub reference_aligns: SideTable<StructId, Option<u32>>,
    /// The size of the first array over vertices that stated one.
    vertices: Option<u32>,
}

#[derive(Clone, Copy, Default)]
pub(super) struct BlockDefaults {
    pub packing: Option<Packing>,
    pub row_major: bool,
}

/// The length of a stage's arrays over vertices, if its layout has settled it.
pub fn vertex_count(stage: Stage, mode: Mode, info: &ShaderInfo) -> Option<u32> {
    match (stage, mode) {
        (Stage::Geometry, _) => info.input_primitive.map(|primitive| match primitive {
            Primitive::Lines => 2,
            Primitive::Triangles => 3,
            Primitive::LinesAdjacency => 4,
            Primitive::TrianglesAdjacency => 6,
            _ => 1,
        }),
        (_, Mode::Out) => info.output_vertices,
        _ => Some(limit("gl_MaxPatchVertices")),
    }
}

const SIZES: [(Key, Key); 3] = [(Key::SizeX, Key::SizeXId), (Key::SizeY, Key::SizeYId), (Key::SizeZ, Key::SizeZId)];

impl Parser<'_> {
    pub(super) fn default_declaration(&mut self, qualifiers: &Qualifiers, start: Span) -> Result<()> {
        use Key::*;
        let span = self.since(start);
        let keys = match qualifiers.storage() {
            _ if !self.scopes.is_global() => return self.fail(span, "a default layout must be declared globally"),
            Some(Keyword::Uniform | Keyword::Buffer) => Keys::of(&[Packing, MatrixOrder]),
            Some(Keyword::In) => {
                Keys::of(&[Primitive, Spacing, Winding, PointMode, Invocations, Views, EarlyFragmentTests])
                    .with_if(true, &[SizeX, SizeY, SizeZ, SizeXId, SizeYId, SizeZId])
            }
            Some(Keyword::Out) => Keys::of(&[Vertices, MaxVertices, Stream, XfbBuffer, XfbStride])
                .with_if(self.dialect.stage == Stage::Geometry, &[Primitive]),
            _ => return Err(self.expected("a type")),
        };
        self.admit(qualifiers, Words::STORAGE, keys, "a declaration without a type");
        match qualifiers.storage() {
            Some(Keyword::In) => self.input_layout(qualifiers, span),
            Some(Keyword::Out) => self.output_layout(qualifiers, span),
            storage => {
                let mode = if storage == Some(Keyword::Buffer) { Mode::Ssbo } else { Mode::Ubo };
                let defaults = self.block_defaults(qualifiers, mode);
                *if mode == Mode::Ssbo { &mut self.defaults.buffer } else { &mut self.defaults.uniform } = defaults;
            }
        }
        self.end_statement()
    }

    /// Records a property of the stage, which may be declared again only with the same value.
    fn settle<T: PartialEq>(
        &mut self,
        item: Option<LayoutItem>,
        value: Option<T>,
        field: fn(&mut ShaderInfo) -> &mut Option<T>,
    ) {
        let (Some(item), Some(value)) = (item, value) else { return };
        match field(&mut self.info) {
            Some(earlier) if *earlier != value => {
                self.report.error(item.span, format!("`{}` contradicts an earlier layout", &self.names[item.name]));
            }
            slot => *slot = Some(value),
        }
    }

    fn settle_word<T: PartialEq + std::str::FromStr>(
        &mut self,
        qualifiers: &Qualifiers,
        key: Key,
        field: fn(&mut ShaderInfo) -> &mut Option<T>,
    ) {
        for &item in qualifiers.layout.iter().filter(|item| item.key == key) {
            self.settle(Some(item), self.names[item.name].parse().ok(), field);
        }
    }

    fn settle_count(
        &mut self,
        qualifiers: &Qualifiers,
        key: Key,
        [least, most]: [u32; 2],
        field: fn(&mut ShaderInfo) -> &mut Option<u32>,
    ) {
        let Some(item) = qualifiers.item(key) else { return };
        if (least..=most).contains(&item.value) {
            self.settle(Some(item), Some(item.value), field);
        } else {
            self.report.error(item.span, format!("`{}` must be from {least} to {most}", &self.names[item.name]));
        }
    }

    fn input_layout(&mut self, qualifiers: &Qualifiers, span: Span) {
        let is_strip = matches!(
            self.layout_word(qualifiers, Key::Primitive),
            Some(Primitive::LineStrip | Primitive::TriangleStrip)
        );
        self.forbid(is_strip, span, "a strip can only be the output of a geometry shader");
        self.settle_word(qualifiers, Key::Primitive, |info| &mut info.input_primitive);
        self.settle_word(qualifiers, Key::Spacing, |info| &mut info.spacing);
        self.settle_word(qualifiers, Key::Winding, |info| &mut info.winding);
        self.settle_count(qualifiers, Key::Invocations, [1, limits::INVOCATIONS], |info| &mut info.invocations);
        self.settle_count(qualifiers, Key::Views, [1, limits::VIEWS], |info| &mut info.views);
        self.info.point_mode |= qualifiers.item(Key::PointMode).is_some();
        self.info.early_fragment_tests |= qualifiers.item(Key::EarlyFragmentTests).is_some();
        match self.dialect.stage {
            Stage::Geometry => self.size_vertex_arrays(Mode::In, span),
            Stage::Compute => self.workgroup_size(qualifiers, span),
            _ => {}
        }
    }

    fn workgroup_size(&mut self, qualifiers: &Qualifiers, span: Span) {
        let declared = SIZES.map(|(size, id)| {
            let special = qualifiers.item(id).and_then(|item| self.specialize(item.value, TypeId::UINT, item.span));
            special.map(|bits| bits as u32).or(qualifiers.value(size))
        });
        let info = &mut self.info;
        let earlier = [info.local_size_x, info.local_size_y, info.local_size_z];
        // Vulkan GLSL gathers the sizes from several declarations; in OpenGL's, each one states all three.
        let size = match info.vulkan {
            true => [0, 1, 2].map(|axis| declared[axis].or(earlier[axis]).unwrap_or(1)),
            false => declared.map(|size| size.unwrap_or(1)),
        };
        let differs = !info.vulkan && earlier[0].is_some() && info.local_size() != size;
        [info.local_size_x, info.local_size_y, info.local_size_z] = size.map(Some);
        self.forbid(differs, span, "this workgroup size contradicts an earlier one");
        if !(1..=limits::WORKGROUP).contains(&size.into_iter().fold(1, u32::saturating_mul)) {
            self.report.error(span, format!("a workgroup must have from 1 to {} invocations", limits::WORKGROUP));
        }
    }

    fn output_layout(&mut self, qualifiers: &Qualifiers, span: Span) {
        let primitive = self.layout_word(qualifiers, Key::Primitive);
        let is_output =
            matches!(primitive, None | Some(Primitive::Points | Primitive::LineStrip | Primitive::TriangleStrip));
        self.forbid(!is_output, span, "a geometry shader writes `points`, a `line_strip` or a `triangle_strip`");
        self.settle_word(qualifiers, Key::Primitive, |info| &mut info.output_primitive);
        let vertices = limit("gl_MaxGeometryOutputVertices");
        let patch = limit("gl_MaxPatchVertices");
        self.settle_count(qualifiers, Key::MaxVertices, [0, vertices], |info| &mut info.output_vertices);
        self.settle_count(qualifiers, Key::Vertices, [1, patch], |info| &mut info.output_vertices);
        self.defaults.stream = self.stream(qualifiers).or(self.defaults.stream);
        self.defaults.xfb_buffer = self.xfb_buffer(qualifiers).or(self.defaults.xfb_buffer);
        self.xfb_stride(qualifiers, self.defaults.xfb_buffer.unwrap_or(0));
        if self.dialect.stage == Stage::TessControl {
            self.size_vertex_arrays(Mode::Out, span);
        }
    }

    /// Applies a layout to the arrays over vertices that were declared before it.
    fn size_vertex_arrays(&mut self, mode: Mode, span: Span) {
        let Some(count) = vertex_count(self.dialect.stage, mode, &self.info) else { return };
        for id in self.own_variables() {
            let Variable { ty, name, facts, mode: own, ref decorations, .. } = self.tree.variables[id];
            let (Type::Array { element, length }, true) = (self.types()[ty], own == mode && decorations.per_vertex)
            else {
                continue;
            };
            let sized = self.shader.types.array(element, count);
            match length {
                // What such a member has been indexed with concerns its inner array.
                _ if facts.contains(Facts::VERTEX_MEMBER) => self.tree.variables[id].ty = sized,
                0 => self.resize(id, sized, span),
                _ if length == count => {}
                _ => {
                    let message = format!("this makes {count} vertices, but `{}` has {length}", &self.names[name]);
                    self.report.conflict(span, message, self.tree.variables[id].span);
                }
            }
        }
    }

    pub(super) fn has_vertex_arrays(&self, mode: Mode) -> bool {
        matches!((self.dialect.stage, mode), (Stage::TessControl, _) | (Stage::TessEval | Stage::Geometry, Mode::In))
    }

    /// Checks and sizes the array over vertices, if this input or output must be one. Gives the type of one vertex.
    pub(super) fn vertex_array(
        &mut self,
        declarator: &mut Declarator,
        mode: Mode,
        decorations: &mut Decorations,
    ) -> TypeId {
        if !self.has_vertex_arrays(mode) || decorations.patch {
            return declarator.ty;
        }
        let Type::Array { element, length } = self.types()[declarator.ty] else {
            self.report.error(declarator.span, "this must be an array, with an element for each vertex");
            return declarator.ty;
        };
        decorations.per_vertex = true;
        let known = vertex_count(self.dialect.stage, mode, &self.info);
        if length == 0 {
            declarator.ty = self.shader.types.array(element, known.unwrap_or(0));
        } else if let count = known.unwrap_or_else(|| *self.defaults.vertices.get_or_insert(length))
            && count != length
        {
            self.report
                .error(declarator.span, format!("this array has {length} elements, but there are {count} vertices"));
        }
        element
    }
}
