//! Rewrites what only OpenGL has: rectangle textures become plain 2D ones, and projection a division.

use ir::*;

pub fn plain_textures(shader: &mut Shader) -> bool {
    rewrite(shader, |b, value| texture(b, value).into())
}

fn texture(b: &mut Builder, value: Value) -> Option<Value> {
    let Inst { op, imm: Imm::Tex(tex), .. } = b.function()[value] else { return None };
    let args = b.function().copy_args(value);
    let projector = b.function().tex_source(value, TexSrc::Projector);
    let is_rectangle = b.shader.image_type(args[0]).dim == Dim::Rect;
    if projector.is_none() && !is_rectangle {
        return None;
    }
    let mut sources: Vec<_> = tex.sources.iter().zip(args).collect();
    let mut size = None;
    if is_rectangle {
        let level = (TexSrc::Lod, b.word(0));
        if matches!(op, Op::txf | Op::txs) {
            if tex.sources.position(TexSrc::Lod).is_none() {
                sources.push(level);
            }
        } else {
            let texels = b.texture(Op::txs, Shape::new(32, 2), &[sources[0], level], 0);
            size = Some(b.i2f(texels, 32));
        }
    }
    sources.retain(|&(source, _)| source != TexSrc::Projector);
    for (source, operand) in &mut sources {
        if matches!(source, TexSrc::Coord | TexSrc::Comparator)
            && let Some(projector) = projector
        {
            *operand = b.fdiv(*operand, projector);
        }
        if matches!(source, TexSrc::Coord | TexSrc::Ddx | TexSrc::Ddy)
            && let Some(size) = size
        {
            *operand = b.fdiv(*operand, size);
        }
    }
    Some(b.texture_like(value, op, &sources))
}

/// The type of the texel that goes with a residency code.
pub fn sparse_texel_type(shader: &Shader, code: Value) -> TypeId {
    let function = &shader.function;
    let compares = function.tex_source(code, TexSrc::Comparator).is_some();
    let components = if compares && function[code].op != Op::tg4 { 1 } else { 4 };
    TypeId::vector(shader.image_type(function.args(code)[0]).texel, components)
}
