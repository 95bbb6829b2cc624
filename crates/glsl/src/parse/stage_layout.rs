//! Declarations that are only qualifiers, such as `layout(triangles) in;`, and the arrays over vertices that they
//! give a size.

use std::ops::RangeInclusive;

use ir::{Decorations, DerivativeGroup, Mode, Primitive, ShaderInfo, Stage, Type, TypeId};
use source::Span;

use super::Parser;
use super::layout::{Key, KeySet, LayoutItem};
use super::qualifier::{KeywordSet, Qualifiers};
use super::specifier::Declarator;
use crate::builtins::variables::limit;
use crate::keyword::Keyword;
use crate::limits;
use crate::report::Result;
use crate::tree::{VarFlags, Variable};

/// The property of the stage that a layout qualifier sets.
type Property<T> = fn(&mut ShaderInfo) -> &mut Option<T>;

#[rustfmt::skip]
const INPUT_KEYS: KeySet = KeySet::of(&[
    Key::Primitive, Key::Spacing, Key::Winding, Key::PointMode, Key::Invocations, Key::Views, Key::EarlyFragmentTests,
    Key::SizeX, Key::SizeY, Key::SizeZ, Key::SizeXId, Key::SizeYId, Key::SizeZId,
    Key::FullQuads, Key::QuadDerivatives, Key::DerivativeGroup, Key::Interlock,
]);

impl Parser<'_> {
    pub(super) fn default_declaration(&mut self, qualifiers: &Qualifiers, start: Span) -> Result<()> {
        use Key::*;
        let span = self.cursor.since(start);
        let keys = match qualifiers.storage() {
            _ if !self.scopes.is_global() => return self.fail(span, "a default layout must be declared globally"),
            Some(Keyword::Uniform) => KeySet::of(&[Packing, MatrixOrder, Bindless]),
            Some(Keyword::Buffer) => KeySet::of(&[Packing, MatrixOrder]),
            Some(Keyword::In) => INPUT_KEYS,
            Some(Keyword::Out) => KeySet::of(&[Vertices, MaxVertices, MaxPrimitives, Stream, XfbBuffer, XfbStride])
                .with_if(matches!(self.dialect.stage, Stage::Geometry | Stage::Mesh), &[Primitive]),
            _ => return Err(self.expected("a type")),
        };
        self.allow_only(qualifiers, KeywordSet::STORAGE, keys, "a declaration without a type");
        match qualifiers.storage() {
            Some(Keyword::In) => self.input_layout(qualifiers, span),
            Some(Keyword::Out) => self.output_layout(qualifiers, span),
            Some(Keyword::Buffer) => self.interface.defaults.buffer = self.block_defaults(qualifiers, Mode::Ssbo),
            _ => {
                self.interface.defaults.uniform = self.block_defaults(qualifiers, Mode::Ubo);
                self.set_bindless_defaults(qualifiers);
            }
        }
        self.end_statement()
    }

    /// Records a property of the stage, which may be declared again only with the same value.
    fn settle<T: PartialEq>(&mut self, item: LayoutItem, value: T, field: Property<T>) {
        match field(&mut self.interface.info) {
            Some(earlier) if *earlier != value => {
                self.report.error(item.span, format!("`{}` contradicts an earlier layout", &self.names[item.name]));
            }
            slot => *slot = Some(value),
        }
    }

    fn settle_word<T: PartialEq + std::str::FromStr>(&mut self, qualifiers: &Qualifiers, key: Key, field: Property<T>) {
        for &item in qualifiers.layout.iter().filter(|item| item.key == key) {
            if let Ok(value) = self.names[item.name].parse() {
                self.settle(item, value, field);
            }
        }
    }

    fn settle_count(&mut self, qualifiers: &Qualifiers, key: Key, range: RangeInclusive<u32>, field: Property<u32>) {
        let Some(item) = qualifiers.item(key) else { return };
        if range.contains(&item.value) {
            self.settle(item, item.value, field);
        } else {
            let message = format!("`{}` must be from {} to {}", &self.names[item.name], range.start(), range.end());
            self.report.error(item.span, message);
        }
    }

    fn input_layout(&mut self, qualifiers: &Qualifiers, span: Span) {
        let is_strip = matches!(
            self.layout_word(qualifiers, Key::Primitive),
            Some(Primitive::LineStrip | Primitive::TriangleStrip)
        );
        self.error_if(is_strip, span, "a strip can only be the output of a geometry shader");
        let is_misplaced = self.dialect.stage == Stage::Mesh && qualifiers.item(Key::Primitive).is_some();
        self.error_if(is_misplaced, span, "a mesh shader's kind of primitive goes with `out`");
        self.settle_word(qualifiers, Key::Primitive, |info| &mut info.input_primitive);
        self.settle_word(qualifiers, Key::Spacing, |info| &mut info.spacing);
        self.settle_word(qualifiers, Key::Winding, |info| &mut info.winding);
        self.settle_count(qualifiers, Key::Invocations, 1..=limits::INVOCATIONS, |info| &mut info.invocations);
        self.settle_count(qualifiers, Key::Views, 1..=limits::VIEWS, |info| &mut info.views);
        self.interface.info.point_mode |= qualifiers.item(Key::PointMode).is_some();
        self.interface.info.early_fragment_tests |= qualifiers.item(Key::EarlyFragmentTests).is_some();
        self.interface.info.full_quads |= qualifiers.item(Key::FullQuads).is_some();
        self.interface.info.quad_derivatives |= qualifiers.item(Key::QuadDerivatives).is_some();
        self.settle_word(qualifiers, Key::Interlock, |info| &mut info.interlock);
        for &item in qualifiers.layout.iter().filter(|item| item.key == Key::DerivativeGroup) {
            let group =
                if self.names[item.name].contains("quads") { DerivativeGroup::Quads } else { DerivativeGroup::Linear };
            self.settle(item, group, |info| &mut info.derivative_group);
        }
        let only_groups_quads = matches!(qualifiers.layout[..], [LayoutItem { key: Key::DerivativeGroup, .. }]);
        match self.dialect.stage {
            Stage::Geometry => self.size_vertex_arrays(Mode::In, span),
            stage if stage.has_workgroups() && !only_groups_quads => self.workgroup_size(qualifiers, span),
            _ => {}
        }
    }

    fn workgroup_size(&mut self, qualifiers: &Qualifiers, span: Span) {
        let x = self.workgroup_side(qualifiers, Key::SizeX, Key::SizeXId, self.interface.info.local_size_x);
        let y = self.workgroup_side(qualifiers, Key::SizeY, Key::SizeYId, self.interface.info.local_size_y);
        let z = self.workgroup_side(qualifiers, Key::SizeZ, Key::SizeZId, self.interface.info.local_size_z);

        let info = &mut self.interface.info;
        let differs = !info.vulkan && info.local_size_x.is_some() && info.local_size() != [x, y, z];
        info.local_size_x = Some(x);
        info.local_size_y = Some(y);
        info.local_size_z = Some(z);
        self.error_if(differs, span, "this workgroup size contradicts an earlier one");

        let invocations = x.saturating_mul(y).saturating_mul(z);
        if !(1..=limits::WORKGROUP).contains(&invocations) {
            self.report.error(span, format!("a workgroup must have from 1 to {} invocations", limits::WORKGROUP));
        }
    }

    /// One side of the workgroup, which the qualifier `size` gives or the specialisation constant `id` overrides.
    fn workgroup_side(&mut self, qualifiers: &Qualifiers, size: Key, id: Key, earlier: Option<u32>) -> u32 {
        if let Some(item) = qualifiers.item(id)
            && let Some(bits) = self.specialize(item.value, None, TypeId::UINT, item.span)
        {
            return bits as u32;
        }
        // Vulkan GLSL gathers the sizes from several declarations; in OpenGL's, each one states all three.
        let inherited = if self.is_vulkan() { earlier } else { None };
        qualifiers.value(size).or(inherited).unwrap_or(1)
    }

    fn output_layout(&mut self, qualifiers: &Qualifiers, span: Span) {
        let primitive = self.layout_word(qualifiers, Key::Primitive);
        let is_output = self.dialect.stage == Stage::Mesh
            || matches!(primitive, None | Some(Primitive::Points | Primitive::LineStrip | Primitive::TriangleStrip));
        self.error_if(!is_output, span, "a geometry shader writes `points`, a `line_strip` or a `triangle_strip`");
        self.settle_word(qualifiers, Key::Primitive, |info| &mut info.output_primitive);
        let vertices = limit("gl_MaxGeometryOutputVertices");
        let patch = limit("gl_MaxPatchVertices");
        self.settle_count(qualifiers, Key::MaxVertices, 0..=vertices, |info| &mut info.output_vertices);
        self.settle_count(qualifiers, Key::MaxPrimitives, 0..=vertices, |info| &mut info.output_primitives);
        self.settle_count(qualifiers, Key::Vertices, 1..=patch, |info| &mut info.output_vertices);
        self.interface.defaults.stream = self.stream(qualifiers).or(self.interface.defaults.stream);
        self.interface.defaults.xfb_buffer = self.xfb_buffer(qualifiers).or(self.interface.defaults.xfb_buffer);
        self.xfb_stride(qualifiers, self.interface.defaults.xfb_buffer.unwrap_or(0));
        if self.dialect.stage.shares_outputs() {
            self.size_vertex_arrays(Mode::Out, span);
        }
    }

    /// Applies a layout to the arrays over vertices that were declared before it.
    fn size_vertex_arrays(&mut self, mode: Mode, span: Span) {
        for id in self.interface.variables(self.tree) {
            let Variable { ty, name, flags, mode: own, ref decorations, .. } = self.tree.variables[id];
            if own != mode || !decorations.per_vertex {
                continue;
            }
            let Some(count) = self.interface.array_length(mode, decorations.per_primitive) else { continue };
            let Type::Array { element, length } = self.types()[ty] else { continue };
            let sized = self.shader.types.array(element, count);
            match length {
                // What such a member has been indexed with concerns its inner array.
                _ if flags.contains(VarFlags::VERTEX_MEMBER) => self.tree.variables[id].ty = sized,
                0 => self.resize(id, sized, span),
                _ if length == count => {}
                _ => {
                    let message = format!("this makes {count} vertices, but `{}` has {length}", &self.names[name]);
                    self.report.conflict(span, message, self.tree.variables[id].span);
                }
            }
        }
    }

    /// Checks and sizes the array over vertices, if this input or output must be one. Gives the type of one vertex.
    pub(super) fn vertex_array(
        &mut self,
        declarator: &mut Declarator,
        mode: Mode,
        decorations: &mut Decorations,
    ) -> TypeId {
        if !(self.interface.has_vertex_arrays(mode) || decorations.per_vertex) || decorations.patch {
            return declarator.ty;
        }
        let Type::Array { element, length } = self.types()[declarator.ty] else {
            self.report.error(declarator.span, "this must be an array, with an element for each vertex");
            return declarator.ty;
        };
        decorations.per_vertex = true;
        let settled = self.interface.array_length(mode, decorations.per_primitive);
        // A fragment shader may leave out the vertices that a point or a line lacks.
        if length == 0 || (self.dialect.stage == Stage::Fragment && Some(length) < settled) {
            declarator.ty = self.shader.types.array(element, settled.unwrap_or(0));
            return element;
        }
        let count = if decorations.per_primitive {
            settled.unwrap_or(length)
        } else {
            self.interface.required_vertices(mode, length)
        };
        if count != length {
            let message = format!("this array has {length} elements, but there are {count} vertices");
            self.report.error(declarator.span, message);
        }
        element
    }
}
