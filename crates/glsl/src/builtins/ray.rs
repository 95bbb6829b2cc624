//! The built-ins of `GL_EXT_ray_query` and `GL_EXT_ray_tracing`.

use front::math::transpose;
use front::rvalue::Rvalue;
use ir::{Builder, Builtin, Imm, Mode, Op, RayProperty, RayValue, Scalar, Shape, Type, Types};

use super::Arguments;
use crate::tree::Variable;

/// Something that a query knows. A second argument chooses between the candidate and the committed intersection.
pub(super) fn query(b: &mut Builder, property: RayProperty, a: &Arguments) -> Rvalue {
    let committed = property.is_of_intersection() && a.constant(b, 1) != 0;
    let mut load = |part| b.ray_query_load(a[0], RayValue { property, committed, part });
    if property.parts() == 1 { load(0).into() } else { (0..property.parts()).map(load).collect() }
}

/// The same, for the one function that gives its answer through an `out` parameter.
pub(super) fn query_positions(b: &mut Builder, a: &Arguments) -> Rvalue {
    [Rvalue::Void, query(b, RayProperty::TriangleVertexPositions, a)].into_iter().collect()
}

/// Runs other shaders. The last argument is the location of the variable, in one of `modes`, that they get.
pub(super) fn invoke(b: &mut Builder, op: Op, modes: [Mode; 2], a: &Arguments) {
    let mut operands = a.leaves();
    operands.pop();
    let location = Some(a.constant(b, operands.len()));
    let is_named =
        |variable: &ir::Variable| modes.contains(&variable.mode) && variable.decorations.location == location;
    let (payload, _) = b.shader.variables.iter().find(|(_, variable)| is_named(variable)).expect("a checked location");
    operands.push(b.deref_var(payload));
    b.emit(op, Shape::NONE, Imm::None, &operands);
}

/// Whether this is `gl_ObjectToWorld3x4EXT` or its inverse, which the IR has only the other way round.
pub fn is_transposed(types: &Types, variable: &Variable) -> bool {
    matches!(variable.decorations.builtin, Some(Builtin::ObjectToWorld | Builtin::WorldToObject))
        && matches!(types[variable.ty], Type::Matrix { columns: 3, .. })
}

/// The value of a variable that [`is_transposed`].
pub fn transposed_builtin(b: &mut Builder, variable: &Variable) -> Option<Rvalue> {
    let builtin = variable.decorations.builtin.filter(|_| is_transposed(&b.shader.types, variable))?;
    let name = if builtin == Builtin::ObjectToWorld { "gl_ObjectToWorldEXT" } else { "gl_WorldToObjectEXT" };
    let ty = b.shader.types.intern(Type::Matrix { scalar: Scalar::F32, columns: 4, rows: 3 });
    let matrix = b.shader.system_value(builtin, name, ty);
    let matrix = b.deref_var(matrix);
    let columns = [0, 1, 2, 3].map(|index| {
        let column = b.deref_element(matrix, index);
        b.load(column)
    });
    Some(transpose(b, &columns))
}
