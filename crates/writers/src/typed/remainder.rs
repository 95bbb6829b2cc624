//! GLSL and Vulkan leave the remainder of a negative number undefined, and Mesa gives it the divisor's sign or takes
//! it as unsigned. WGSL defines it, so a WGSL source's remainders are written by way of the quotient.

use ir::*;

pub fn expand_signed_remainders(shader: &mut Shader) -> bool {
    if !shader.info.wgsl {
        return false;
    }
    rewrite(shader, |b, value| match (b.function()[value].op, b.function().args(value)) {
        (Op::irem, &[x, y]) => Action::Replace(expr!(b, (isub x (imul (idiv x y) y)))),
        _ => Action::Keep,
    })
}
