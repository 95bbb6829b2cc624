//! Texture instructions that a chip lacks: projection, explicit gradients, and gathers in GLSL's order.

use ir::*;
use smallvec::SmallVec;

type Sources = SmallVec<[(TexSrc, Value); 8]>;

pub fn tex(shader: &mut Shader) -> bool {
    rewrite_where(shader, |inst| matches!(inst.imm, Imm::Tex(_)), |b, value| lower(b, value).into())
}

fn lower(b: &mut Builder, value: Value) -> Option<Value> {
    let Inst { mut op, imm: Imm::Tex(tex), .. } = b.function()[value] else { return None };
    let options = &b.shader.options;
    let gradient_option = gradient_option(b.shader, value);
    let reorders = op == Op::tg4 && options.lower_tg4_broadcom_swizzle && !tex.broadcom_order && !tex.residency;
    let has_projector = tex.sources.position(TexSrc::Projector).is_some();
    let projects = has_projector && (options.lower_txp || gradient_option.is_some());
    if !(projects || reorders || gradient_option.is_some()) {
        return None;
    }

    let mut sources: Sources = tex.sources.iter().zip(b.function().args(value).iter().copied()).collect();
    if projects {
        b.note("lower_txp");
        project(b, &mut sources);
    }
    if let Some(option) = gradient_option {
        b.note(option);
        choose_level(b, &mut sources);
        op = Op::txl;
    }
    let texel = b.texture_like(value, op, &sources);
    if reorders && let Imm::Tex(tex) = &mut b.shader.function[texel].imm {
        tex.broadcom_order = true;
        b.note("lower_tg4_broadcom_swizzle");
        return Some(b.swizzle(texel, &Tex::FROM_BROADCOM_ORDER));
    }
    Some(texel)
}

/// The first enabled option that covers a `txd`.
fn gradient_option(shader: &Shader, value: Value) -> Option<&'static str> {
    let function = &shader.function;
    if function[value].op != Op::txd {
        return None;
    }
    let options = &shader.options;
    let deref = function.args(value)[0];
    let has = |source| function.tex_source(value, source).is_some();
    let dim = shader.image_type(deref).dim;
    let clamps = has(TexSrc::MinLod);
    let sampler = function.tex_source(value, TexSrc::Sampler).unwrap_or(deref);
    let candidates = [
        ("lower_txd", options.lower_txd),
        ("lower_txd_cube_map", options.lower_txd_cube_map && dim == Dim::Cube),
        ("lower_txd_3d", options.lower_txd_3d && dim == Dim::D3),
        ("lower_txd_shadow", options.lower_txd_shadow && has(TexSrc::Comparator)),
        ("lower_txd_clamp", options.lower_txd_clamp && clamps),
        ("lower_txd_offset_clamp", options.lower_txd_offset_clamp && clamps && has(TexSrc::Offset)),
        (
            "lower_txd_clamp_if_sampler_index_not_lt_16",
            options.lower_txd_clamp_if_sampler_index_not_lt_16
                && clamps
                && sampler_index(shader, sampler).is_none_or(|index| index >= 16),
        ),
    ];
    candidates.into_iter().find(|&(_, covers)| covers).map(|(name, _)| name)
}

/// By its binding, or else by the samplers declared before it. `None` if it is not constant.
fn sampler_index(shader: &Shader, deref: Value) -> Option<u32> {
    let id = shader.root_variable(deref)?;
    let place = shader.place(deref, Types::sampler_count);
    if !place.steps.is_empty() {
        return None;
    }
    let earlier = shader.variables.values().take(id.index());
    let first = match shader.variables[id].decorations.binding {
        Some(binding) => binding,
        None => earlier.map(|variable| shader.types.sampler_count(variable.ty)).sum(),
    };
    Some(first + place.offset)
}

fn take(sources: &mut Sources, wanted: TexSrc) -> Option<Value> {
    let position = sources.iter().position(|&(source, _)| source == wanted)?;
    let (_, value) = sources.remove(position);
    Some(value)
}

fn project(b: &mut Builder, sources: &mut Sources) {
    let projector = take(sources, TexSrc::Projector).expect("a projector");
    let scale = b.frcp(projector);
    for (_, value) in sources.iter_mut().filter(|(source, _)| matches!(source, TexSrc::Coord | TexSrc::Comparator)) {
        *value = b.fmul(*value, scale);
    }
}

/// The level is the logarithm of the longer gradient, in texels.
fn choose_level(b: &mut Builder, sources: &mut Sources) {
    let (_, deref) = sources[0];
    let mut gradients = [TexSrc::Ddx, TexSrc::Ddy].map(|source| take(sources, source).expect("a txd has gradients"));
    let image = b.shader.image_type(deref);
    if image.dim == Dim::Cube {
        let &(_, direction) = sources.iter().find(|&&(source, _)| source == TexSrc::Coord).expect("a coordinate");
        gradients = gradients.map(|gradient| on_cube_face(b, direction, gradient));
    }
    let base_level = b.word(0);
    let size_shape = Shape::new(32, image.size_components());
    let size = b.texture(Op::txs, size_shape, &[(TexSrc::Texture, deref), (TexSrc::Lod, base_level)], 0);
    let axes = usize::from(b.shape(gradients[0]).components);
    let size = b.swizzle(size, &[0, 1, 2][..axes]);
    let size = b.i2f(size, 32);
    let [x, y] = gradients.map(|gradient| {
        let texels = b.fmul(gradient, size);
        b.fdot(texels, texels)
    });
    // A rectangle texture has one level. No gradient at all stays finite, and below any level.
    let level =
        if image.dim == Dim::Rect { b.float(32, 0.0) } else { expr!(b, (fmul (flog2 (fmax (fmax x y) 1e-30)) 0.5)) };
    let level = take(sources, TexSrc::MinLod).map_or(level, |least| b.fmax(level, least));
    sources.push((TexSrc::Lod, level));
}

/// By the quotient rule, for the two minor coordinates over the major one. A face spans 2 of those units.
fn on_cube_face(b: &mut Builder, direction: Value, gradient: Value) -> Value {
    let size = b.fabs(direction);
    let [x, y, z] = [0, 1, 2].map(|axis| b.channel(size, axis));
    let is_z = expr!(b, (fge z (fmax x y)));
    let is_y = b.fge(y, x);
    let minor_and_major = |b: &mut Builder, vector: Value| {
        let along_z = b.swizzle(vector, &[0, 1, 2]);
        let along_y = b.swizzle(vector, &[0, 2, 1]);
        let along_x = b.swizzle(vector, &[1, 2, 0]);
        let turned = expr!(b, (bcsel is_z along_z (bcsel is_y along_y along_x)));
        (b.swizzle(turned, &[0, 1]), b.channel(turned, 2))
    };
    let (minor, major) = minor_and_major(b, direction);
    let (minor_change, major_change) = minor_and_major(b, gradient);
    let scale = b.frcp(major);
    expr!(b, (fmul (fsub minor_change (fmul minor (fmul major_change scale))) (fmul scale 0.5)))
}
