//! Texture instructions that a chip lacks: projection, explicit gradients, and gathers in GLSL's order.

use ir::*;
use smallvec::SmallVec;

type Sources = SmallVec<[(TexSrc, Value); 8]>;

pub fn tex(shader: &mut Shader) -> bool {
    rewrite_where(
        shader,
        |inst| matches!(inst.imm, Imm::Tex(_)),
        |b, value| {
            let Inst { mut op, shape, imm: Imm::Tex(tex), .. } = b.function()[value] else { return Action::Keep };
            let options = &b.shader.options;
            let mut sources: Sources = tex.sources.iter().zip(b.function().args(value).iter().copied()).collect();
            let gradient_option = gradient_option(b.shader, value);
            let reorders = op == Op::tg4 && options.lower_tg4_broadcom_swizzle && !tex.broadcom_order;
            let projects =
                tex.sources.position(TexSrc::Projector).is_some() && (options.lower_txp || gradient_option.is_some());
            if !(projects || reorders || gradient_option.is_some()) {
                return Action::Keep;
            }
            if projects {
                b.note("lower_txp");
                project(b, &mut sources);
            }
            if let Some(option) = gradient_option {
                b.note(option);
                choose_level(b, &mut sources);
                op = Op::txl;
            }
            let texel = b.texture(op, shape, &sources, tex.component);
            if let (true, Imm::Tex(tex)) = (reorders, &mut b.shader.function[texel].imm) {
                tex.broadcom_order = true;
                b.note("lower_tg4_broadcom_swizzle");
                return Action::Replace(b.swizzle(texel, &Tex::FROM_BROADCOM_ORDER));
            }
            Action::Replace(texel)
        },
    )
}

/// The first enabled option that covers a `txd`.
fn gradient_option(shader: &Shader, value: Value) -> Option<&'static str> {
    let function = &shader.function;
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
    candidates.into_iter().find(|&(_, covers)| covers && function[value].op == Op::txd).map(|(name, _)| name)
}

/// By its binding, or else by the samplers declared before it. `None` if it is not constant.
fn sampler_index(shader: &Shader, deref: Value) -> Option<u32> {
    let id = shader.root_variable(deref)?;
    let place = shader.place(deref, Types::sampler_count);
    let earlier =
        || shader.variables.values().take(id.index()).map(|variable| shader.types.sampler_count(variable.ty)).sum();
    place.steps.is_empty().then(|| shader.variables[id].decorations.binding.unwrap_or_else(earlier) + place.offset)
}

fn take(sources: &mut Sources, wanted: TexSrc) -> Option<Value> {
    Some(sources.remove(sources.iter().position(|&(source, _)| source == wanted)?).1)
}

fn project(b: &mut Builder, sources: &mut Sources) {
    let Some(scale) = take(sources, TexSrc::Projector).map(|projector| b.frcp(projector)) else { return };
    for (_, value) in sources.iter_mut().filter(|(source, _)| matches!(source, TexSrc::Coord | TexSrc::Comparator)) {
        *value = b.fmul(*value, scale);
    }
}

/// The level is the logarithm of the longer gradient, in texels.
fn choose_level(b: &mut Builder, sources: &mut Sources) -> Option<()> {
    let deref = sources[0].1;
    let mut gradients = [take(sources, TexSrc::Ddx)?, take(sources, TexSrc::Ddy)?];
    let image = b.shader.image_type(deref);
    if image.dim == Dim::Cube {
        let direction = sources.iter().find(|&&(source, _)| source == TexSrc::Coord)?.1;
        gradients = gradients.map(|gradient| on_cube_face(b, direction, gradient));
    }
    let base = b.word(0);
    let size = b.texture(
        Op::txs,
        Shape::new(32, image.size_components()),
        &[(TexSrc::Texture, deref), (TexSrc::Lod, base)],
        0,
    );
    let size = expr!(b, (i2f {b.swizzle(size, &[0, 1, 2][..b.shape(gradients[0]).components.into()])} 32));
    let [x, y] = gradients.map(|gradient| {
        let texels = b.fmul(gradient, size);
        b.fdot(texels, texels)
    });
    // A rectangle texture has one level. No gradient at all stays finite, and below any level.
    let level =
        if image.dim == Dim::Rect { b.float(32, 0.0) } else { expr!(b, (fmul (flog2 (fmax (fmax x y) 1e-30)) 0.5)) };
    let level = take(sources, TexSrc::MinLod).map_or(level, |least| b.fmax(level, least));
    sources.push((TexSrc::Lod, level));
    Some(())
}

/// By the quotient rule, for the two minor coordinates over the major one. A face spans 2 of those units.
fn on_cube_face(b: &mut Builder, direction: Value, gradient: Value) -> Value {
    let size = b.fabs(direction);
    let [x, y, z] = [0, 1, 2].map(|axis| b.channel(size, axis));
    let is_z = expr!(b, (fge z (fmax x y)));
    let is_y = b.fge(y, x);
    let [(minor, major), (minor_change, major_change)] = [direction, gradient].map(|vector| {
        let [along_z, along_y, along_x] = [[0, 1, 2], [0, 2, 1], [1, 2, 0]].map(|order| b.swizzle(vector, &order));
        let turned = expr!(b, (bcsel is_z along_z (bcsel is_y along_y along_x)));
        (b.swizzle(turned, &[0, 1]), b.channel(turned, 2))
    });
    let scale = b.frcp(major);
    expr!(b, (fmul (fsub minor_change (fmul minor (fmul major_change scale))) (fmul scale 0.5)))
}
