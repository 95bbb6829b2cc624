//! Operators, conversions and constructors on values that are already evaluated: GLSL 4.60 sections 5.4 to 5.10.

use front::math::{Comparison, by_class, compare, convert, linear_product};
use ir::{Builder, Op, Scalar, Type, TypeId, Value};
use smallvec::SmallVec;

use super::Rvalue;
use crate::token::BinaryOp;

/// `ty` is the type of the left operand. The checker has given both the same component type, except in a shift.
pub(super) fn binary(b: &mut Builder, op: BinaryOp, ty: TypeId, left: &Rvalue, right: &Rvalue) -> Rvalue {
    let scalar = b.shader.types[ty].scalar().unwrap_or(Scalar::U64);
    let ordering = |b: &mut Builder, comparison| compare(b, comparison, scalar, left.leaf(), right.leaf()).into();
    let alu = match op {
        BinaryOp::Equal => return equality(b, Comparison::Equal, ty, left, right).into(),
        BinaryOp::NotEqual => return equality(b, Comparison::NotEqual, ty, left, right).into(),
        BinaryOp::Less => return ordering(b, Comparison::Less),
        BinaryOp::Greater => return ordering(b, Comparison::Greater),
        BinaryOp::LessEqual => return ordering(b, Comparison::LessEqual),
        BinaryOp::GreaterEqual => return ordering(b, Comparison::GreaterEqual),
        BinaryOp::Shl | BinaryOp::Shr => {
            let shift = if op == BinaryOp::Shl { Op::ishl } else { by_class(scalar, [Op::ishr, Op::ishr, Op::ushr]) };
            let count = b.u2u(right.leaf(), 32);
            return b.alu(shift, &[left.leaf(), count]).into();
        }
        BinaryOp::Mul if let Some(product) = linear_product(b, left, right) => return product,
        BinaryOp::Add => by_class(scalar, [Op::fadd, Op::iadd, Op::iadd]),
        BinaryOp::Sub => by_class(scalar, [Op::fsub, Op::isub, Op::isub]),
        BinaryOp::Mul => by_class(scalar, [Op::fmul, Op::imul, Op::imul]),
        BinaryOp::Div => by_class(scalar, [Op::fdiv, Op::idiv, Op::udiv]),
        BinaryOp::Rem => by_class(scalar, [Op::fmod, Op::irem, Op::umod]),
        BinaryOp::BitAnd | BinaryOp::And => Op::iand,
        BinaryOp::BitXor | BinaryOp::Xor => Op::ixor,
        BinaryOp::BitOr | BinaryOp::Or => Op::ior,
    };
    match (left, right) {
        (_, &Rvalue::Leaf(right)) => left.map(|left| b.alu(alu, &[left, right])),
        (&Rvalue::Leaf(left), _) => right.map(|right| b.alu(alu, &[left, right])),
        _ => left.leaves().into_iter().zip(right.leaves()).map(|(left, right)| b.alu(alu, &[left, right])).collect(),
    }
}

fn equality(b: &mut Builder, comparison: Comparison, ty: TypeId, left: &Rvalue, right: &Rvalue) -> Value {
    let join = if comparison == Comparison::Equal { Op::iand } else { Op::ior };
    if let (&Rvalue::Leaf(left), &Rvalue::Leaf(right)) = (left, right) {
        let scalar = b.shader.types[ty].scalar().unwrap_or(Scalar::U64);
        let components = compare(b, comparison, scalar, left, right);
        return b.fold_channels(join, components);
    }
    let joined = left.parts().iter().zip(right.parts()).enumerate().fold(None, |joined, (index, (left, right))| {
        let types = &b.shader.types;
        let part = types.elements(ty).map_or_else(|| types.fields(ty)[index].ty, |(element, _)| element);
        let verdict = equality(b, comparison, part, left, right);
        Some(joined.map_or(verdict, |joined| b.alu(join, &[joined, verdict])))
    });
    joined.unwrap_or_else(|| b.bool(comparison == Comparison::Equal))
}

pub(super) fn construct(b: &mut Builder, ty: TypeId, args: &[(Rvalue, TypeId)]) -> Rvalue {
    let target = b.shader.types[ty];
    let first = b.shader.types[args[0].1];
    let scalar = match (target, first) {
        (Type::Reference(_), Type::Vector(_, 2)) => return b.pack(args[0].0.leaf()).into(),
        (Type::Vector(_, 2), Type::Reference(_)) => return b.unpack(args[0].0.leaf(), 32).into(),
        (Type::Reference(_), _) | (Type::Vector(..), Type::Reference(_)) => return args[0].0.clone(),
        (Type::Vector(scalar, _) | Type::Matrix { scalar, .. }, _) => scalar,
        _ => return args.iter().map(|(value, _)| value.clone()).collect(),
    };
    let mut pieces = SmallVec::<[Value; 4]>::new();
    for (value, ty) in args {
        let from = b.shader.types[*ty].scalar().expect("a numeric constructor takes numbers");
        pieces.extend(value.leaves().into_iter().map(|piece| convert(b, piece, from, scalar)));
    }
    match (target, first) {
        (Type::Vector(_, size), Type::Vector(_, 1)) if args.len() == 1 => b.splat(pieces[0], size).into(),
        (Type::Vector(_, size), _) => regroup(b, &pieces, size, 1)[0].into(),
        (Type::Matrix { columns, rows, .. }, Type::Vector(_, 1) | Type::Matrix { .. }) if args.len() == 1 => {
            let (diagonal, kept) = match first {
                Type::Matrix { .. } => (b.float(scalar.bits(), 1.0), &pieces[..]),
                _ => (pieces[0], &[][..]),
            };
            (0..columns).map(|column| resize_column(b, kept.get(usize::from(column)), column, rows, diagonal)).collect()
        }
        (Type::Matrix { columns, rows, .. }, _) => regroup(b, &pieces, rows, columns).into_iter().collect(),
        _ => unreachable!("other types have returned"),
    }
}

/// Deals the components of `pieces` into `count` vectors of `size`.
fn regroup(b: &mut Builder, pieces: &[Value], size: u8, count: u8) -> SmallVec<[Value; 4]> {
    if pieces.iter().all(|&piece| b.shape(piece).components == size) {
        return pieces.into();
    }
    if count == 1 && b.shape(pieces[0]).components >= size {
        return smallvec::smallvec![b.swizzle(pieces[0], &[0, 1, 2, 3][..size.into()])];
    }
    let components: SmallVec<[Value; 16]> = pieces.iter().flat_map(|&piece| b.channels(piece)).collect();
    components.chunks(size.into()).take(count.into()).map(|chunk| b.vec(chunk)).collect()
}

/// A column of `rows` components: those of `kept`, then those of a diagonal matrix.
fn resize_column(b: &mut Builder, kept: Option<&Value>, column: u8, rows: u8, diagonal: Value) -> Value {
    if let Some(&kept) = kept.filter(|&&kept| b.shape(kept).components >= rows) {
        return regroup(b, &[kept], rows, 1)[0];
    }
    let mut components = kept.map_or_else(SmallVec::new, |&kept| b.channels(kept));
    let zero = b.float_like(diagonal, 0.0);
    components.extend((components.len() as u8..rows).map(|row| if row == column { diagonal } else { zero }));
    b.vec(&components)
}
