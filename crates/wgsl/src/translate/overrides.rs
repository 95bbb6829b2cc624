//! The values of overrides. Their expressions are translated like any other, and the builder folds them.

use std::collections::BTreeMap;

use ir::{Scalar, Value, float_bits, float_value, sign_extend};
use naga::{Handle, Override};
use rustc_hash::FxHashMap;
use source::Diagnostic;

use super::types::scalar;
use super::{Expr, Result, Translator};
use crate::restate::source_name;
use crate::unit::Unit;

fn name_of(declared: &Override) -> &str {
    source_name(declared.name.as_deref().unwrap_or_default())
}

/// The bits of the overrides that the caller gives literals for, by name or `@id`.
pub(super) fn given_values(
    unit: &Unit,
    literals: &BTreeMap<String, String>,
) -> Result<FxHashMap<Handle<Override>, u64>> {
    let mut values = FxHashMap::default();
    for (name_or_id, text) in literals {
        let Some(handle) = unit.find_override(name_or_id) else { continue };
        let declared = &unit.module.overrides[handle];
        let Some(bits) = parse(text, type_of(&unit.module, declared)) else {
            return Err(Diagnostic::error(
                None,
                format!("`{text}` is no value for the override `{}`", name_of(declared)),
            ));
        };
        values.insert(handle, bits);
    }
    Ok(values)
}

fn type_of(module: &naga::Module, declared: &Override) -> Scalar {
    module.types[declared.ty].inner.scalar().map_or(Scalar::U32, scalar)
}

/// As in WebGPU, a literal is a number whatever the override's type.
fn parse(text: &str, ty: Scalar) -> Option<u64> {
    let number = match text.parse::<bool>() {
        Ok(truth) => f64::from(truth),
        Err(_) => text.parse::<f64>().ok().filter(|number| number.is_finite())?,
    };
    if ty == Scalar::Bool {
        Some((number != 0.0).into())
    } else if ty.is_float() {
        let bits = float_bits(number, ty.bits());
        float_value(bits, ty.bits()).is_finite().then_some(bits)
    } else if ty.is_signed() {
        i32::try_from(number as i64).ok().map(|integer| integer as u64)
    } else {
        u32::try_from(number as i64).ok().map(u64::from)
    }
}

impl Translator<'_> {
    pub(super) fn override_value(&mut self, handle: Handle<Override>) -> Result<Value> {
        let declared = &self.module.overrides[handle];
        if let Some(&bits) = self.overrides.get(&handle) {
            let ty = type_of(self.module, declared);
            return Ok(self.b.constant(ty.bits(), &[bits]));
        }
        let Some(init) = declared.init else {
            let name = name_of(declared);
            let span = self.unit.text.locate(self.module.overrides.get_span(handle));
            let message = format!("the override `{name}` has no default, and is given no value");
            let hint = format!("give one, as in `--spec {name}=1` or a request's `spec`");
            return Err(Diagnostic::error(span, message).with_note(None, hint));
        };
        let value = self.constant(init)?.leaf();
        if let Some(bits) = self.b.function().scalar_constant(value) {
            self.overrides.insert(handle, bits);
        }
        Ok(value)
    }

    /// The length of an array or of a workgroup's side, from an override-expression.
    pub(super) fn extent(&mut self, value: Value) -> Result<u32> {
        match self.b.function().scalar_constant(value).map(|bits| sign_extend(bits, 32)) {
            Some(extent @ 1..) => Ok(extent as u32),
            Some(other) => self.error(format!("with these overrides a size is {other}, and it must be at least 1")),
            None => self.error("with these overrides a size is not defined"),
        }
    }

    pub(super) fn workgroup_size(&mut self, entry: &naga::EntryPoint) -> Result<[u32; 3]> {
        let mut size = entry.workgroup_size;
        let expressions: [Option<Expr>; 3] = entry.workgroup_size_overrides.unwrap_or_default();
        for (side, expression) in size.iter_mut().zip(expressions) {
            if let Some(expression) = expression {
                let value = self.constant(expression)?.leaf();
                *side = self.extent(value)?;
            }
        }
        Ok(size)
    }
}
