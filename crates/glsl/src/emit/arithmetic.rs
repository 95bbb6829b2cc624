//! Operators, conversions and constructors on values that are already evaluated: GLSL 4.60 sections 5.4 to 5.10.

use front::class;
use front::math::{Comparison, compare, convert, linear_product};
use front::rvalue::Rvalue;
use ir::{Builder, Op, Scalar, Type, TypeId, Value};
use smallvec::SmallVec;

use super::cooperative_matrix;
use crate::token::BinaryOp;

/// An argument of a constructor.
pub(super) struct Typed {
    pub value: Rvalue,
    pub ty: TypeId,
}

/// `ty` is the type of the left operand. The checker has given both the same component type, except in a shift.
pub(super) fn binary(b: &mut Builder, op: BinaryOp, ty: TypeId, left: &Rvalue, right: &Rvalue) -> Rvalue {
    if let Some(matrix) = cooperative_matrix::binary(b, op, left, right) {
        return matrix.into();
    }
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
            let shift = if op == BinaryOp::Shl { Op::ishl } else { class::SHIFT_RIGHT.pick(scalar) };
            let count = b.u2u(right.leaf(), 32);
            return b.alu(shift, &[left.leaf(), count]).into();
        }
        BinaryOp::Mul if let Some(product) = linear_product(b, left, right) => return product,
        BinaryOp::Add => class::ADD.pick(scalar),
        BinaryOp::Sub => class::SUB.pick(scalar),
        BinaryOp::Mul => class::MUL.pick(scalar),
        BinaryOp::Div => class::DIV.pick(scalar),
        BinaryOp::Rem => class::REM.pick(scalar),
        BinaryOp::BitAnd | BinaryOp::And => Op::iand,
        BinaryOp::BitXor | BinaryOp::Xor => Op::ixor,
        BinaryOp::BitOr | BinaryOp::Or => Op::ior,
    };
    left.zip_with(right, |left, right| b.alu(alu, &[left, right]))
}

/// `==` or `!=` of whole values, as one boolean.
fn equality(b: &mut Builder, comparison: Comparison, ty: TypeId, left: &Rvalue, right: &Rvalue) -> Value {
    let join = if comparison == Comparison::Equal { Op::iand } else { Op::ior };
    if let (&Rvalue::Leaf(left), &Rvalue::Leaf(right)) = (left, right) {
        let scalar = b.shader.types[ty].scalar().unwrap_or(Scalar::U64);
        let components = compare(b, comparison, scalar, left, right);
        return b.fold_channels(join, components);
    }
    let mut joined = None;
    for (index, (left, right)) in left.parts().iter().zip(right.parts()).enumerate() {
        let types = &b.shader.types;
        let part_type = match types.elements(ty) {
            Some((element, _)) => element,
            None => types.fields(ty)[index].ty,
        };
        let part = equality(b, comparison, part_type, left, right);
        joined = Some(match joined {
            Some(earlier) => b.alu(join, &[earlier, part]),
            None => part,
        });
    }
    joined.unwrap_or_else(|| b.bool(comparison == Comparison::Equal))
}

/// A constructor, an initialiser list or an implicit conversion.
pub(super) fn construct(b: &mut Builder, ty: TypeId, args: &[Typed]) -> Rvalue {
    let target = b.shader.types[ty];
    let first = b.shader.types[args[0].ty];
    let scalar = match (target, first) {
        (Type::CooperativeMatrix(matrix), _) => {
            return cooperative_matrix::construct(b, matrix, first, args[0].value.leaf()).into();
        }
        (Type::AccelerationStructure, _) | (Type::Image(_), Type::Handle(_)) => {
            let given = args[0].value.leaf();
            let address = if b.shape(given).components == 2 { b.pack(given) } else { given };
            return b.deref_cast(address, ty).into();
        }
        (Type::Reference(_) | Type::Handle(_), Type::Vector(_, 2)) => return b.pack(args[0].value.leaf()).into(),
        (Type::Vector(_, 2), Type::Reference(_) | Type::Handle(_)) => return b.unpack(args[0].value.leaf(), 32).into(),
        (Type::Reference(_) | Type::Handle(_), _) | (Type::Vector(..), Type::Reference(_) | Type::Handle(_)) => {
            return args[0].value.clone();
        }
        (Type::Vector(scalar, _) | Type::Matrix { scalar, .. }, _) => scalar,
        _ => return args.iter().map(|arg| arg.value.clone()).collect(),
    };
    let mut pieces = SmallVec::<[Value; 4]>::new();
    for arg in args {
        let from = b.shader.types[arg.ty].scalar().expect("a numeric constructor takes numbers");
        for piece in arg.value.leaves() {
            pieces.push(convert(b, piece, from, scalar));
        }
    }
    match (target, first) {
        (Type::Vector(_, size), Type::Vector(_, 1)) if args.len() == 1 => b.splat(pieces[0], size).into(),
        (Type::Vector(_, size), _) => regroup(b, &pieces, size, 1)[0].into(),
        (Type::Matrix { columns, rows, .. }, Type::Vector(_, 1)) if args.len() == 1 => {
            (0..columns).map(|column| resize_column(b, None, column, rows, pieces[0])).collect()
        }
        (Type::Matrix { columns, rows, .. }, Type::Matrix { .. }) if args.len() == 1 => {
            let one = b.float(scalar.bits(), 1.0);
            let kept = |column: u8| pieces.get(usize::from(column)).copied();
            (0..columns).map(|column| resize_column(b, kept(column), column, rows, one)).collect()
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
fn resize_column(b: &mut Builder, kept: Option<Value>, column: u8, rows: u8, diagonal: Value) -> Value {
    let mut components = match kept {
        Some(kept) if b.shape(kept).components >= rows => return regroup(b, &[kept], rows, 1)[0],
        Some(kept) => b.channels(kept),
        None => SmallVec::new(),
    };
    let zero = b.float_like(diagonal, 0.0);
    for row in components.len() as u8..rows {
        components.push(if row == column { diagonal } else { zero });
    }
    b.vec(&components)
}
