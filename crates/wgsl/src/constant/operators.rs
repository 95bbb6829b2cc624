//! Unary and binary operators. `&&` and `||` are left to the caller, since they need not evaluate both sides.

use std::cmp::Ordering;

use super::{Constant, Kind, Scalar, Type};

pub fn unary(operator: &str, operand: &Constant) -> Option<Constant> {
    operand.components()?;
    operand.map(|scalar| match (operator, scalar) {
        ("!", Scalar::Bool(value)) => Some(Scalar::Bool(!value)),
        ("-", Scalar::Float(kind, value)) => Scalar::float(kind, -value),
        ("-", Scalar::Integer(kind, value)) if kind != Kind::U32 => Scalar::integer(kind, -i128::from(value)),
        ("~", Scalar::Integer(kind, value)) => Scalar::integer(kind, (!value).into()),
        _ => None,
    })
}

/// The type of a binary operator's result, for operands of any stage.
pub fn binary_type(operator: &str, left: &Type, right: &Type) -> Option<Type> {
    if !left.is_basic() || !right.is_basic() {
        return None;
    }
    if matches!(operator, "<<" | ">>") {
        return (left.components()? == right.components()?).then(|| left.clone());
    }
    let kind = Kind::common([left.kind(), right.kind()])?;
    let left = left.with_kind(kind)?;
    let right = right.with_kind(kind)?;
    let is_arithmetic = matches!(operator, "+" | "-" | "*" | "/" | "%");
    match (operator, &left, &right) {
        ("*", &Type::Matrix { columns, rows, .. }, &Type::Vector(length, _)) => {
            (columns == length).then_some(Type::Vector(rows, kind))
        }
        ("*", &Type::Vector(length, _), &Type::Matrix { columns, rows, .. }) => {
            (rows == length).then_some(Type::Vector(columns, kind))
        }
        ("*", &Type::Matrix { columns: inner, rows, .. }, &Type::Matrix { columns, rows: other, .. }) => {
            (inner == other).then_some(Type::Matrix { columns, rows, kind })
        }
        ("*", Type::Matrix { .. }, Type::Scalar(_)) => Some(left),
        ("*", Type::Scalar(_), Type::Matrix { .. }) => Some(right),
        ("+" | "-", Type::Matrix { .. }, _) => (left == right).then_some(left),
        (_, Type::Vector(..), Type::Scalar(_)) if is_arithmetic => Some(left),
        (_, Type::Scalar(_), Type::Vector(..)) if is_arithmetic => Some(right),
        _ if left != right || left.components().is_none() => None,
        ("==" | "!=" | "<" | ">" | "<=" | ">=", ..) => left.with_kind(Kind::Bool),
        _ => Some(left),
    }
}

pub fn binary(operator: &str, left: &Constant, right: &Constant) -> Option<Constant> {
    let ty = binary_type(operator, &left.ty, &right.ty)?;
    let [left, right] = match operator {
        "<<" | ">>" => [left.clone(), right.coerce_kind(Kind::U32)?],
        _ => super::unify(&[left.clone(), right.clone()])?.try_into().ok()?,
    };
    let is_matrix = |operand: &Constant| matches!(operand.ty, Type::Matrix { .. });
    let has_scalar = left.as_scalar().is_some() || right.as_scalar().is_some();
    let scalars = if operator == "*" && (is_matrix(&left) || is_matrix(&right)) && !has_scalar {
        (0..ty.scalar_count()).map(|position| product_entry(&left, &right, position)).collect::<Option<_>>()?
    } else {
        // A scalar operand repeats.
        let pairs = left.scalars.iter().cycle().zip(right.scalars.iter().cycle()).take(ty.scalar_count());
        pairs.map(|(&a, &b)| operate(operator, a, b)).collect::<Option<_>>()?
    };
    Some(Constant { ty, scalars })
}

/// One scalar of a linear product. A vector on the left is one row, and on the right one column.
fn product_entry(left: &Constant, right: &Constant, position: usize) -> Option<Scalar> {
    let rows = if let Type::Matrix { rows, .. } = left.ty { rows } else { 1 };
    let inner = left.scalars.len() / rows;
    let row = left.scalars.iter().skip(position % rows).step_by(rows);
    let column = &right.scalars[position / rows * inner..];
    dot(row.copied().zip(column.iter().copied()))
}

pub(super) fn dot(pairs: impl Iterator<Item = (Scalar, Scalar)>) -> Option<Scalar> {
    pairs.map(|(a, b)| operate("*", a, b)).reduce(|sum, product| operate("+", sum?, product?))?
}

pub(super) fn order(a: Scalar, b: Scalar) -> Option<Ordering> {
    match (a, b) {
        (Scalar::Integer(_, a), Scalar::Integer(_, b)) => Some(a.cmp(&b)),
        (Scalar::Float(_, a), Scalar::Float(_, b)) => a.partial_cmp(&b),
        _ => None,
    }
}

fn operate(operator: &str, a: Scalar, b: Scalar) -> Option<Scalar> {
    let comparison = |holds: fn(Ordering) -> bool| Some(Scalar::Bool(holds(order(a, b)?)));
    match (operator, a, b) {
        ("==", ..) => Some(Scalar::Bool(a == b)),
        ("!=", ..) => Some(Scalar::Bool(a != b)),
        ("<", ..) => comparison(Ordering::is_lt),
        (">", ..) => comparison(Ordering::is_gt),
        ("<=", ..) => comparison(Ordering::is_le),
        (">=", ..) => comparison(Ordering::is_ge),
        ("&", Scalar::Bool(a), Scalar::Bool(b)) => Some(Scalar::Bool(a & b)),
        ("|", Scalar::Bool(a), Scalar::Bool(b)) => Some(Scalar::Bool(a | b)),
        (_, Scalar::Integer(kind, a), Scalar::Integer(_, b)) => on_integers(operator, kind, a.into(), b.into()),
        (_, Scalar::Float(kind, a), Scalar::Float(_, b)) => {
            let result = match operator {
                "+" => a + b,
                "-" => a - b,
                "*" => a * b,
                "/" => a / b,
                "%" => libm::fmod(a, b),
                _ => return None,
            };
            Scalar::float(kind, result)
        }
        _ => None,
    }
}

fn on_integers(operator: &str, kind: Kind, a: i128, b: i128) -> Option<Scalar> {
    // Division and shifts may not overflow, even where the other operators wrap around.
    let exact = |value: i128| Scalar::integer(kind, value)?.as_integer().map(i128::from).filter(|&kept| kept == value);
    let result = match operator {
        "+" => a + b,
        "-" => a - b,
        "*" => a * b,
        "/" => exact(a.checked_div(b)?)?,
        "%" => a - b * exact(a.checked_div(b)?)?,
        "&" => a & b,
        "|" => a | b,
        "^" => a ^ b,
        "<<" | ">>" if !kind.is_abstract() && b >= kind.bits().into() => return None,
        "<<" => exact(a << b.min(64))?,
        ">>" => a >> b.min(64),
        _ => return None,
    };
    Scalar::integer(kind, result)
}
