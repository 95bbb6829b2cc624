//! The ids of invocations and workgroups, where the hardware gives only their numbers.

use ir::*;

/// Hardware numbers invocations row by row, but for derivatives over quads each four lanes are to be a square.
pub fn is_in_quads(shader: &Shader) -> bool {
    shader.info.derivative_group == Some(DerivativeGroup::Quads)
}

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

/// `lane` is the hardware's number for the invocation, in the whole workgroup.
pub fn local_id(b: &mut Builder, lane: Value, axis: u32) -> Value {
    if is_in_quads(b.shader) {
        return local_id_in_quads(b, lane, axis);
    }
    let [width, height, depth] = b.shader.info.local_size();
    match axis {
        0 if height * depth == 1 => lane,
        0 => expr!(b, (umod lane width)),
        1 if depth == 1 => expr!(b, (udiv lane width)),
        1 => expr!(b, (umod (udiv lane width) height)),
        _ => expr!(b, (udiv lane {width * height})),
    }
}

/// A workgroup's id, from its place when a grid of this width and height is counted row by row.
pub fn group_id(b: &mut Builder, index: Value, [width, height]: [Value; 2], axis: u32) -> Value {
    match axis {
        0 => expr!(b, (umod index width)),
        1 => expr!(b, (umod (udiv index width) height)),
        _ => expr!(b, (udiv (udiv index width) height)),
    }
}
