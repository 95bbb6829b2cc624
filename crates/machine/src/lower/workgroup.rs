//! The ids of a workgroup whose derivatives are taken over quads. Hardware numbers invocations row by row, but each four
//! lanes are then to be a square.

use ir::*;

pub fn is_in_quads(shader: &Shader) -> bool {
    shader.info.derivative_group == Some(DerivativeGroup::Quads)
}

/// `lane` is the hardware's number for the invocation, in the whole workgroup.
pub fn local_id_in_quads(b: &mut Builder, lane: Value, axis: u32) -> Value {
    let [width, height, _] = b.shader.info.local_size();
    let quad = expr!(b, (ushr (umod lane {width * height}) 2));
    match axis {
        0 => expr!(b, (iadd (imul (umod quad {width / 2}) 2) (iand lane 1))),
        1 => expr!(b, (iadd (imul (udiv quad {width / 2}) 2) (iand (ushr lane 1) 1))),
        _ => expr!(b, (udiv lane {width * height})),
    }
}

/// The place of a local id when they are counted row by row.
pub fn local_index(b: &mut Builder, [x, y, z]: [Value; 3]) -> Value {
    let [width, height, _] = b.shader.info.local_size();
    expr!(b, (iadd (imul (iadd (imul z height) y) width) x))
}
