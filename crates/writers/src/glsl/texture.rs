//! Texture instructions. A function's name and the order of its arguments both follow from the operands present.

use ir::*;

use super::Writer;
use super::expression::Expr;
use crate::typed::sparse_texel_type;

impl Writer<'_> {
    pub(super) fn texture(&mut self, value: Value) -> Expr {
        let Inst { op, imm: Imm::Tex(tex), .. } = self.function[value] else { unreachable!("not a texture op") };
        let image = self.shader.image_type(self.function.args(value)[0]);
        let has = |source| tex.sources.position(source).is_some();
        let image = ImageType { shadow: has(TexSrc::Comparator), ..image };
        // Outside fragment shaders the IR names the base level, even where GLSL has no function that takes a level.
        let is_layered_shadow = image.shadow && (image.dim == Dim::Cube || (image.dim == Dim::D2 && image.arrayed));
        let level = self.function.tex_source(value, TexSrc::Lod).and_then(|level| self.function.scalar_constant(level));
        let is_implied = is_layered_shadow && level == Some(0) && !self.shader.has_quads();
        let has_lod = has(TexSrc::Lod) && !matches!(image.dim, Dim::Rect | Dim::Buffer) && !is_implied;
        if is_layered_shadow && (has_lod && op == Op::txl || has(TexSrc::Bias) && image.arrayed) {
            self.require("EXT_texture_shadow_lod");
        }
        let packs_comparator = image.shadow && image.coordinates() < 4 && op != Op::tg4;

        let mut args = vec![self.sampler(value, image)];
        if has(TexSrc::Coord) {
            args.push(self.coordinate(value, packs_comparator));
        }
        let optional = [
            (TexSrc::Comparator, !packs_comparator),
            (TexSrc::Lod, has_lod),
            (TexSrc::MsIndex, true),
            (TexSrc::Ddx, true),
            (TexSrc::Ddy, true),
            (TexSrc::Offset, true),
            (TexSrc::MinLod, true),
            (TexSrc::Bias, true),
        ];
        for (source, is_passed) in optional {
            if is_passed && let Some(position) = tex.sources.position(source) {
                let is_constant = self.function.constant(self.function.args(value)[position]).is_some();
                let arg = self.operand(value, position);
                args.push(if source == TexSrc::Offset && is_constant { Expr::fixed(arg.text) } else { arg });
            }
        }
        if tex.residency {
            // Only an argument that may be left out comes after the texel.
            let position = args.len() - usize::from(has(TexSrc::Bias));
            args.insert(position, self.sparse_output(value));
        }
        if op == Op::tg4 && tex.component != 0 {
            args.push(Expr::fixed(tex.component));
        }

        let function = self.texture_function(value, image, has_lod);
        self.call(&function, self.typing.ty(value), &args)
    }

    /// `has_lod` tells whether the level is among the arguments.
    fn texture_function(&mut self, value: Value, image: ImageType, has_lod: bool) -> String {
        let Inst { op, shape, .. } = self.function[value];
        let function = self.function;
        let has = |source| function.tex_source(value, source).is_some();
        let is_old_shadow = image.shadow && shape.components == 4 && op != Op::tg4;
        let mut name = match op {
            Op::txs => "textureSize".into(),
            Op::lod => "textureQueryLod".into(),
            Op::query_levels => "textureQueryLevels".into(),
            Op::texture_samples => "textureSamples".into(),
            Op::txf | Op::txf_ms => "texelFetch".into(),
            Op::tg4 => "textureGather".into(),
            _ if is_old_shadow => self.old_shadow_stem(image, op),
            _ => "texture".into(),
        };
        if has(TexSrc::Projector) {
            name += "Proj";
        }
        if has_lod && op == Op::txl {
            name += "Lod";
        }
        if op == Op::txd {
            name += if is_old_shadow { "GradARB" } else { "Grad" };
        }
        if has(TexSrc::Offset) {
            name += "Offset";
        }
        if has(TexSrc::MinLod) {
            self.require("ARB_sparse_texture_clamp");
            name += "ClampARB";
        }
        if matches!(function[value].imm, Imm::Tex(Tex { residency: true, .. })) {
            name = format!("sparseT{}ARB", name["t".len()..].trim_end_matches("ARB"));
        }
        name
    }

    /// Declares the variable that a sparse function puts its texel in.
    pub(super) fn sparse_output(&mut self, code: Value) -> Expr {
        self.require("ARB_sparse_texture2");
        let ty = sparse_texel_type(self.shader, code);
        let name = self.names.temporary();
        let declarator = self.declarator(ty, &name);
        self.line(declarator + ";");
        self.sparse_texel = self.function.texel_of_code(code).map(|lookup| (lookup, name.clone()));
        Expr::postfix(name, ty)
    }

    /// `shadow2D` and its kin give a `vec4` that depends on the texture's depth mode, so nothing can replace them.
    fn old_shadow_stem(&mut self, image: ImageType, op: Op) -> String {
        self.needs_compatibility = true;
        if image.arrayed {
            self.require("EXT_texture_array");
        }
        if image.dim == Dim::Rect {
            self.require("ARB_texture_rectangle");
        }
        if op == Op::txd {
            self.require("ARB_shader_texture_lod");
        }
        format!("shadow{}{}", <&str>::from(image.dim), if image.arrayed { "Array" } else { "" })
    }

    fn sampler(&mut self, value: Value, image: ImageType) -> Expr {
        let texture = self.operand(value, 0);
        let Some(position) = self.function.tex_source_position(value, TexSrc::Sampler) else {
            if image.kind == ImageKind::Texture {
                self.require("EXT_samplerless_texture_functions");
            }
            return texture;
        };
        let combined = ImageType { kind: ImageKind::Sampler, ..image };
        let sampler = self.operand(value, position);
        let text = format!("{}({}, {})", combined.name(), texture.text, sampler.text);
        let is_non_uniform = text.contains("nonuniformEXT(");
        Expr::fixed(if is_non_uniform { format!("nonuniformEXT({text})") } else { text })
    }

    /// The coordinate, with the comparator and the projector after it.
    fn coordinate(&mut self, value: Value, packs_comparator: bool) -> Expr {
        let mut source = |source| Some(self.operand(value, self.function.tex_source_position(value, source)?));
        let mut parts = vec![source(TexSrc::Coord).expect("a coordinate")];
        if packs_comparator {
            // The comparator is never earlier than third.
            if parts[0].ty == TypeId::FLOAT {
                parts.push(Expr::postfix("0.0".into(), TypeId::FLOAT));
            }
            parts.extend(source(TexSrc::Comparator));
        }
        parts.extend(source(TexSrc::Projector));
        if parts.len() == 1 {
            return parts.remove(0);
        }
        let components = parts.iter().filter_map(|part| self.shader.types.shape(part.ty)).map(|shape| shape.components);
        self.construct(TypeId::vector(Scalar::F32, components.sum()), parts)
    }
}
