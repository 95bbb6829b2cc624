//! The values of overrides. Their expressions are translated like any other, and the builder folds them.

use ir::{Scalar, Value, float_bits, float_value, sign_extend};
use naga::{Handle, Override};
use source::Diagnostic;

use super::restate::source_name;
use super::translator::{Expr, Result, Translator};
use super::types::scalar;

pub fn name_of(declared: &Override) -> &str {
    source_name(declared.name.as_deref().unwrap_or_default())
}

/// The bits that a caller's literal gives an override. As in WebGPU, it is a number whatever the override's type.
pub fn parse(module: &naga::Module, declared: &Override, text: &str) -> Result<u64> {
    let ty = module.types[declared.ty].inner.scalar().map_or(Scalar::U32, scalar);
    let number = text.parse::<f64>().ok().or_else(|| text.parse::<bool>().ok().map(f64::from));
    let bits = number.filter(|number| number.is_finite()).and_then(|number| match ty {
        Scalar::Bool => Some((number != 0.0).into()),
        _ if ty.is_float() => {
            Some(float_bits(number, ty.bits())).filter(|&bits| float_value(bits, ty.bits()).is_finite())
        }
        _ if ty.is_signed() => i32::try_from(number as i64).ok().map(|integer| integer as u64),
        _ => u32::try_from(number as i64).ok().map(u64::from),
    });
    bits.ok_or_else(|| {
        Diagnostic::error(None, format!("`{text}` is no value for the override `{}`", name_of(declared)))
    })
}

impl Translator<'_> {
    pub fn override_value(&mut self, handle: Handle<Override>) -> Result<Value> {
        let declared = &self.module.overrides[handle];
        if let Some(&bits) = self.overrides.get(&handle) {
            let ty = self.module.types[declared.ty].inner.scalar().map_or(Scalar::U32, scalar);
            return Ok(self.b.constant(ty.bits(), &[bits]));
        }
        let Some(init) = declared.init else {
            let name = name_of(declared);
            let span = self.unit.text.locate(self.module.overrides.get_span(handle));
            return Err(Diagnostic::error(
                span,
                format!("the override `{name}` has no default, and is given no value"),
            )
            .with_note(None, format!("give one, as in `--spec {name}=1` or a request's `spec`")));
        };
        let value = self.constant(init)?.leaf();
        self.overrides.extend(self.b.function().scalar_constant(value).map(|bits| (handle, bits)));
        Ok(value)
    }

    /// The length of an array or of a workgroup's side, from an override-expression.
    pub fn extent(&mut self, value: Value) -> Result<u32> {
        match self.b.function().scalar_constant(value).map(|bits| sign_extend(bits, 32)) {
            Some(extent @ 1..) => Ok(extent as u32),
            Some(other) => self.error(format!("with these overrides a size is {other}, and it must be at least 1")),
            None => self.error("with these overrides a size is not defined"),
        }
    }

    pub fn workgroup_size(&mut self, entry: &naga::EntryPoint) -> Result<[u32; 3]> {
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
