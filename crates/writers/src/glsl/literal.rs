//! Constants, written so that they read back as the same bits.

use ir::*;

use super::Writer;
use super::expression::{Expr, Level};

impl Writer<'_> {
    pub(super) fn constant(&mut self, scalar: Scalar, components: &[u64]) -> Expr {
        let ty = TypeId::vector(scalar, components.len() as u8);
        if let [bits] = *components {
            self.require_scalar(scalar);
            let text = literal(scalar, bits);
            let level = if text.starts_with('-') { Level::Unary } else { Level::Postfix };
            return Expr { text, level, ty };
        }
        let distinct = if components.iter().all(|&bits| bits == components[0]) { &components[..1] } else { components };
        let parts: Vec<_> = distinct.iter().map(|&bits| literal(scalar, bits)).collect();
        Expr::postfix(format!("{}({})", self.type_name(ty), parts.join(", ")), ty)
    }

    /// A constant of any type, which takes its scalars from the front of `scalars`.
    pub(super) fn initializer(&mut self, ty: TypeId, scalars: &mut &[u64]) -> String {
        let types = &self.shader.types;
        if let Type::Vector(scalar, components) = types[ty] {
            let bits = scalars.split_off(..components.into()).expect("an initialiser fills its type");
            return self.constant(scalar, bits).text;
        }
        let parts: Vec<_> = types.parts(ty).map(|part| self.initializer(part, scalars)).collect();
        format!("{}({})", self.type_name(ty), parts.join(", "))
    }
}

fn literal(scalar: Scalar, bits: u64) -> String {
    let signed = sign_extend(bits, scalar.bits());
    // Masks and hashes read better in hexadecimal.
    let unsigned = if bits > 0xffff { format!("{bits:#x}") } else { bits.to_string() };
    let single = f32::from_bits(bits as u32);
    let double = f64::from_bits(bits);
    match scalar {
        Scalar::Bool => (bits != 0).to_string(),
        Scalar::I8 | Scalar::I16 => format!("{}({signed})", scalar.name()),
        Scalar::U8 | Scalar::U16 => format!("{}({bits}u)", scalar.name()),
        Scalar::I32 if signed == i32::MIN.into() => format!("int({unsigned}u)"),
        Scalar::I32 => signed.to_string(),
        Scalar::U32 => format!("{unsigned}u"),
        Scalar::I64 if signed == i64::MIN => format!("int64_t({unsigned}ul)"),
        Scalar::I64 => format!("{signed}l"),
        Scalar::U64 => format!("{unsigned}ul"),
        Scalar::F16 => format!("float16_t({})", literal(Scalar::F32, float_bits(float_value(bits, 16), 32))),
        Scalar::F32 if single.is_normal() || single == 0.0 => format!("{single:?}"),
        Scalar::F32 => format!("uintBitsToFloat({bits:#x}u)"),
        Scalar::F64 if double.is_normal() || double == 0.0 => format!("{double:?}lf"),
        Scalar::F64 => format!("packDouble2x32(uvec2({:#x}u, {:#x}u))", bits as u32, bits >> 32),
    }
}
