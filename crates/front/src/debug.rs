//! Records what the source calls things. Each function does nothing unless the shader's [`ir::DebugLevel`] asks for it.

use ir::{Builder, NamedValue, OriginId, TypeId, VarId};

use crate::inline::local;
use crate::rvalue::Rvalue;

pub fn name_entry_point(b: &mut Builder, name: &str) {
    name_function(b, OriginId::default(), name);
}

/// The builder's origin must be the call.
pub fn name_call(b: &mut Builder, name: &str) {
    name_function(b, b.origin, name);
}

fn name_function(b: &mut Builder, call: OriginId, name: &str) {
    if b.shader.has_debug_info() {
        b.shader.debug_info.calls.push((call, name.into()));
    }
}

/// Names a value that the front end keeps in no variable. If this gives a variable, the caller stores the value in it,
/// for a debugger to see.
#[must_use]
pub fn name_value(b: &mut Builder, name: &str, ty: TypeId, value: &Rvalue) -> Option<VarId> {
    if !b.shader.has_debug_info() || b.shader.types.contains(ty, |part| part.scalar().is_none()) {
        return None;
    }
    for value in value.leaves() {
        b.shader.debug_info.named_values.push(NamedValue { name: name.into(), value, declaration: b.origin });
    }
    if b.shader.keeps_values() { Some(local(b, name, ty)) } else { None }
}
