//! Passes the module's names on to the profiler and the debugger.

use super::memory::{Pointer, Root};
use super::{Item, Translator};
use crate::binary::Id;
use crate::fault::Result;

/// What glslang calls the variable in which it passes an argument.
const ARGUMENT: &str = "param";

impl Translator<'_> {
    /// The builder's origin must be the call.
    pub(super) fn name_call(&mut self, function: Id) {
        if self.b.shader.has_debug_info() {
            // glslang appends the types of the parameters, as in `map(vf3;`.
            let name = self.module.name(function).and_then(|name| name.split('(').next());
            front::debug::name_call(&mut self.b, &name.map_or_else(|| format!("%{function}"), String::from));
        }
    }

    /// For a result or a parameter.
    pub(super) fn name_item(&mut self, id: Id, ty: Id, item: &Item) -> Result<()> {
        let Some(name) = self.name(id) else { return Ok(()) };
        match item {
            Item::Value(value) if self.types.vector(ty).is_ok() => {
                let plain = self.plain_type(ty)?;
                if let Some(variable) = front::debug::name_value(&mut self.b, &name, plain, value) {
                    self.write(&Pointer::to(Root::Local(variable), ty), value)?;
                }
            }
            &Item::Pointer(Pointer { root: Root::Local(variable), .. })
                if self.b.shader.variables[variable].name == ARGUMENT =>
            {
                self.b.shader.variables[variable].name = name;
            }
            _ => {}
        }
        Ok(())
    }
}
