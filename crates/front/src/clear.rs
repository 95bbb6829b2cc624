//! Fills variables with zeros.

use ir::{Builder, Builtin, Op, Shape, Type, TypeId, Value, expr};

/// A longer array is cleared by a loop.
const LONGEST_UNROLLED: u32 = 16;

/// Stores zeros in all that `deref` points at.
pub fn clear(b: &mut Builder, deref: Value) {
    let types = &b.shader.types;
    let ty = b.shader.pointee(deref).ty;
    match (types.shape(ty), types.elements(ty)) {
        (Some(Shape { bits, components }), _) => {
            let zero = b.constant(bits, &[0; 4][..components.into()]);
            b.store(deref, zero);
        }
        (_, Some((element, length))) if length > LONGEST_UNROLLED || types.has_array(element) => {
            let first = b.word(0);
            clear_elements(b, deref, first, 1, length);
        }
        (_, Some((_, length))) => {
            for index in 0..length {
                let element = b.deref_element(deref, index);
                clear(b, element);
            }
        }
        _ => {
            for member in members(b, deref) {
                clear(b, member);
            }
        }
    }
}

/// Clears workgroup memory, with the invocations sharing out the work. A barrier must follow.
pub fn clear_shared(b: &mut Builder, deref: Value) {
    let variable = b.shader.system_value(Builtin::LocalInvocationIndex, "gl_LocalInvocationIndex", TypeId::UINT);
    let index_deref = b.deref_var(variable);
    let index = b.load(index_deref);
    let invocations = b.shader.info.local_size().iter().product();
    match b.shader.types[b.shader.pointee(deref).ty] {
        Type::Array { length, .. } => clear_elements(b, deref, index, invocations, length),
        Type::Struct(_) => {
            for member in members(b, deref) {
                clear_shared(b, member);
            }
        }
        _ => {
            let is_first = expr!(b, (ieq index 0));
            b.begin_if(is_first);
            clear(b, deref);
            b.end_if();
        }
    }
}

fn members(b: &mut Builder, deref: Value) -> Vec<Value> {
    let count = b.shader.types.fields(b.shader.pointee(deref).ty).len() as u32;
    (0..count).map(|member| b.deref_struct(deref, member)).collect()
}

/// Emits a loop that clears the elements `first`, `first + step` and so on.
fn clear_elements(b: &mut Builder, array: Value, first: Value, step: u32, length: u32) {
    let counter = b.local_like(Shape::WORD);
    b.store(counter, first);
    b.begin_loop();
    let index = b.load(counter);
    let is_past = expr!(b, (uge index length));
    b.begin_if(is_past);
    b.jump(Op::r#break, &[]);
    b.end_if();
    let element = b.deref_array(array, index);
    clear(b, element);
    let next = expr!(b, (iadd index step));
    b.store(counter, next);
    b.end_loop();
}
