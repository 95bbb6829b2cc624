//! The built-in functions that put components into words and take them out.

use ir::{sign_extend, truncate};

use super::{Constant, Kind, Scalar, Type};

pub fn bitcast(ty: &Type, operand: &Constant) -> Option<Constant> {
    // An abstract integer too large for `i32` can still be the bits of a `u32`.
    let operand = operand.concretize().or_else(|| operand.coerce_kind(Kind::U32))?;
    let from = operand.ty.kind()?;
    let to = ty.kind()?;
    let size = |components: usize, kind: Kind| components * usize::from(kind.bits());
    if [from, to].contains(&Kind::Bool) || size(operand.ty.components()?, from) != size(ty.components()?, to) {
        return None;
    }
    let mut bits = 0u128;
    for scalar in operand.scalars.iter().rev() {
        bits = (bits << from.bits()) | u128::from(scalar.to_bits());
    }
    let component = |position| Scalar::from_bits(to, truncate((bits >> size(position, to)) as u64, to.bits()));
    Constant::vector((0..ty.components()?).map(component))
}

/// How a component is kept in its part of a word.
#[derive(Clone, Copy)]
enum Encoding {
    Unorm,
    Snorm,
    Half,
    /// The low bits of an integer.
    Cut(Kind),
    Clamped(Kind),
}

/// The number of components and their encoding, from a function's name after `pack` or `unpack`.
fn format(name: &str) -> Option<(usize, Encoding)> {
    Some(match name {
        "4x8unorm" => (4, Encoding::Unorm),
        "4x8snorm" => (4, Encoding::Snorm),
        "2x16unorm" => (2, Encoding::Unorm),
        "2x16snorm" => (2, Encoding::Snorm),
        "2x16float" => (2, Encoding::Half),
        "4xI8" => (4, Encoding::Cut(Kind::I32)),
        "4xU8" => (4, Encoding::Cut(Kind::U32)),
        "4xI8Clamp" => (4, Encoding::Clamped(Kind::I32)),
        "4xU8Clamp" => (4, Encoding::Clamped(Kind::U32)),
        _ => return None,
    })
}

pub(super) fn call(name: &str, arguments: &[Constant]) -> Option<Constant> {
    match (name, arguments) {
        ("dot4I8Packed" | "dot4U8Packed", [a, b]) => {
            let bytes = Encoding::Cut(if name == "dot4I8Packed" { Kind::I32 } else { Kind::U32 });
            super::call("dot", &[unpack(a, 4, bytes)?, unpack(b, 4, bytes)?])
        }
        (_, [vector]) if let Some((components, encoding)) = name.strip_prefix("pack").and_then(format) => {
            pack(vector, components, encoding)
        }
        (_, [word]) if let Some((components, encoding)) = name.strip_prefix("unpack").and_then(format) => {
            unpack(word, components, encoding)
        }
        _ => None,
    }
}

fn pack(vector: &Constant, components: usize, encoding: Encoding) -> Option<Constant> {
    let width = 32 / components as u8;
    let unsigned_most = (1i64 << width) - 1;
    let signed_most = unsigned_most / 2;
    let kind = if let Encoding::Cut(kind) | Encoding::Clamped(kind) = encoding { kind } else { Kind::F32 };
    let mut word = 0;
    for component in vector.coerce(&Type::Vector(components, kind))?.scalars.iter().rev() {
        let scaled = |least, most: i64| Some(libm::floor(0.5 + most as f64 * component.as_float()?.clamp(least, 1.0)));
        let part = match encoding {
            Encoding::Unorm => scaled(0.0, unsigned_most)? as i64,
            Encoding::Snorm => scaled(-1.0, signed_most)? as i64,
            Encoding::Half => component.convert(Kind::F16)?.to_bits() as i64,
            Encoding::Cut(_) => component.as_integer()?,
            Encoding::Clamped(Kind::I32) => component.as_integer()?.clamp(-signed_most - 1, signed_most),
            Encoding::Clamped(_) => component.as_integer()?.min(unsigned_most),
        };
        word = (word << width) | truncate(part as u64, width);
    }
    Scalar::from_bits(Kind::U32, word).map(Constant::from)
}

fn unpack(word: &Constant, components: usize, encoding: Encoding) -> Option<Constant> {
    let word = word.as_scalar()?.coerce(Kind::U32)?.to_bits();
    let width = 32 / components as u8;
    let unsigned_most = (1u32 << width) - 1;
    Constant::vector((0..components).map(|position| {
        let part = truncate(word >> (position * usize::from(width)), width);
        let signed = sign_extend(part, width);
        match encoding {
            Encoding::Unorm => Scalar::float(Kind::F32, part as f64 / f64::from(unsigned_most)),
            Encoding::Snorm => Scalar::float(Kind::F32, (signed as f64 / f64::from(unsigned_most / 2)).max(-1.0)),
            Encoding::Half => Scalar::from_bits(Kind::F16, part)?.convert(Kind::F32),
            Encoding::Cut(Kind::I32) => Scalar::integer(Kind::I32, signed.into()),
            Encoding::Cut(kind) => Scalar::integer(kind, part.into()),
            Encoding::Clamped(_) => None,
        }
    }))
}
