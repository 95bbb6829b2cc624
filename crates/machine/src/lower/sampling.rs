//! What no texture unit and no interpolator does for itself.

use ir::{Builder, Imm, Op, Shader, Shape, Value, expr};
use options::Options;

/// For a unit that divides by no projector, and takes gradients only along two axes and without a least level.
pub fn lower_lacking_lookups(shader: &mut Shader, compares_with_gradients: bool) -> bool {
    let asked = shader.options;
    shader.options = Options {
        lower_txp: true,
        lower_txd_cube_map: true,
        lower_txd_3d: true,
        lower_txd_clamp: true,
        lower_txd_shadow: asked.lower_txd_shadow || !compares_with_gradients,
        lower_tg4_broadcom_swizzle: false,
        ..asked
    };
    let progress = middle::lower::tex(shader);
    shader.options = asked;
    progress
}

/// What a barycentric weight is at an offset from the pixel's centre, going by its derivatives.
pub fn weight_at_offset(b: &mut Builder, at_centre: Value, [x, y]: [Value; 2]) -> Value {
    let along_x = b.emit(Op::ddx_fine, Shape::WORD, Imm::None, &[at_centre]);
    let along_y = b.emit(Op::ddy_fine, Shape::WORD, Imm::None, &[at_centre]);
    expr!(b, (ffma along_y y (ffma along_x x at_centre)))
}
