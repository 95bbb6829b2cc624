//! The built-in functions that reach memory or other invocations: atomics, images, barriers and subgroups.

use front::math::by_class;
use ir::{
    Atomic, AtomicOp, Barrier, Builder, Flags, ImageKind, ImageType, Imm, Op, Reduction, Scope, Shape, Stage, Storage,
    Type, Value,
};
use smallvec::SmallVec;

use super::Arguments;

pub(super) const ATOMIC_ADD: [AtomicOp; 3] = [AtomicOp::Fadd, AtomicOp::Iadd, AtomicOp::Iadd];
pub(super) const ATOMIC_MIN: [AtomicOp; 3] = [AtomicOp::Imin, AtomicOp::Imin, AtomicOp::Umin];
pub(super) const ATOMIC_MAX: [AtomicOp; 3] = [AtomicOp::Imax, AtomicOp::Imax, AtomicOp::Umax];

/// An instruction that takes the arguments as they are.
pub(super) fn intrinsic(b: &mut Builder, op: Op, shape: Shape, a: &Arguments) -> Value {
    b.emit(op, shape, Imm::None, &a.leaves())
}

/// The same, with a result like its first argument.
pub(super) fn exchange(b: &mut Builder, op: Op, a: &Arguments) -> Value {
    intrinsic(b, op, b.shape(a[0]), a)
}

pub(super) fn all_equal(b: &mut Builder, a: &Arguments) -> Value {
    intrinsic(b, by_class(a.scalar, [Op::vote_feq, Op::vote_ieq, Op::vote_ieq]), Shape::BOOL, a)
}

/// `ops` are those for floats, signed integers and the rest. A second argument is the size of a cluster.
pub(super) fn combine(b: &mut Builder, how: Op, ops: [Op; 3], a: &Arguments) -> Value {
    let cluster_size = (a.values.len() > 1).then(|| a.constant(b, 1).min(128) as u8);
    let reduction = Reduction { op: Some(by_class(a.scalar, ops)), cluster_size };
    b.emit(how, b.shape(a[0]), Imm::Reduction(reduction), &[a[0]])
}

pub(super) fn derivative(b: &mut Builder, op: Op, a: &Arguments) -> Value {
    let Shape { bits, components } = b.shape(a[0]);
    if b.function().constant(a[0]).is_some() {
        b.constant(bits, &[0; 4][..components.into()])
    } else {
        exchange(b, op, a)
    }
}

pub(super) fn width(b: &mut Builder, ops: [Op; 2], a: &Arguments) -> Value {
    let [x, y] = ops.map(|op| {
        let change = derivative(b, op, a);
        b.fabs(change)
    });
    b.fadd(x, y)
}

pub(super) fn interpolate(b: &mut Builder, op: Op, a: &Arguments) -> Value {
    let shape = b.shader.types.shape(b.shader.pointee(a[0]).ty).expect("an interpolant is a scalar or vector");
    intrinsic(b, op, shape, a)
}

/// Without an argument, the stream is 0.
pub(super) fn to_stream(b: &mut Builder, op: Op, a: &Arguments) {
    let stream = if a.values.is_empty() { 0 } else { a.constant(b, 0) };
    b.emit(op, Shape::NONE, Imm::Index(stream), &[]);
}

pub(super) fn barrier(b: &mut Builder, execution: Option<Scope>, memory: Scope, mut storage: Storage) {
    if b.shader.stage != Stage::Compute {
        storage -= Storage::SHARED;
    }
    let memory = (!storage.is_empty()).then_some(memory);
    if execution.or(memory).is_some() {
        b.emit(Op::barrier, Shape::NONE, Imm::Barrier(Barrier { execution, memory, storage }), &[]);
    }
}

/// `barrier()` also orders the memory that the invocations which it joins have in common.
pub fn workgroup_barrier(b: &mut Builder) {
    let storage = if b.shader.stage == Stage::Compute { Storage::SHARED } else { Storage::OUTPUT };
    barrier(b, Some(Scope::Workgroup), Scope::Workgroup, storage);
}

/// The scope that a `gl_Scope` constant names.
pub(super) fn scope(b: &Builder, a: &Arguments, position: usize) -> Scope {
    match a.constant(b, position) {
        2 => Scope::Workgroup,
        3 => Scope::Subgroup,
        4 => Scope::Invocation,
        5 => Scope::QueueFamily,
        _ => Scope::Device,
    }
}

/// A barrier from the scope, storage semantics and semantics that start at `position`.
pub(super) fn scoped_barrier(b: &mut Builder, execution: Option<Scope>, a: &Arguments, position: usize) {
    const KINDS: [(u32, Storage); 4] =
        [(0x40, Storage::BUFFER), (0x100, Storage::SHARED), (0x800, Storage::IMAGE), (0x1000, Storage::OUTPUT)];
    let named = a.constant(b, position + 1);
    let is_relaxed = a.constant(b, position + 2) & 0xe == 0;
    let storage = KINDS.into_iter().filter(|&(bit, _)| named & bit != 0 && !is_relaxed).map(|(_, kind)| kind);
    barrier(b, execution, scope(b, a, position), storage.collect());
}

/// An atomic on memory, a counter or a texel, given the arguments of its function.
pub(super) fn atomic(b: &mut Builder, op: AtomicOp, a: &Arguments) -> Value {
    let (mut operands, data) = address(b, a);
    let end = data + 1 + usize::from(op == AtomicOp::Cmpxchg);
    operands.extend((data..end).map(|position| a[position]));
    ordered_atomic(b, op, &operands, a, end)
}

/// `atomicLoad` or `imageAtomicLoad`. The last arguments give a scope and semantics.
pub(super) fn atomic_load(b: &mut Builder, a: &Arguments) -> Value {
    let (operands, end) = address(b, a);
    let loaded = b.flagged(Flags::ATOMIC, |b| match a.first {
        Type::Image(_) => b.emit(Op::image_deref_load, Shape::new(32, 4), Imm::None, &operands),
        _ => b.load(a[0]),
    });
    // A load can acquire, and never releases.
    scoped_barrier(b, None, a, end);
    b.channel(loaded, 0)
}

/// An atomic whose function takes no operand, as in stepping a counter.
pub(super) fn atomic_with(b: &mut Builder, op: AtomicOp, operand: i64, a: &Arguments) -> Value {
    let (mut operands, end) = address(b, a);
    operands.push(b.int(a.scalar.bits(), operand));
    ordered_atomic(b, op, &operands, a, end)
}

/// Arguments from `end` on give a scope and semantics, which put barriers around the access.
fn ordered_atomic(b: &mut Builder, op: AtomicOp, operands: &[Value], a: &Arguments, end: usize) -> Value {
    let scope = (a.values.len() > end).then(|| scope(b, a, end));
    let instruction = if matches!(a.first, Type::Image(_)) { Op::image_deref_atomic } else { Op::deref_atomic };
    scope.inspect(|_| scoped_barrier(b, None, a, end));
    let old = b.emit(instruction, Shape::scalar(a.scalar.bits()), Imm::Atomic(Atomic { op, scope }), operands);
    scope.inspect(|_| scoped_barrier(b, None, a, end));
    old
}

/// Unlike every other atomic, this one gives the new value.
pub(super) fn decrement_counter(b: &mut Builder, a: &Arguments) -> Value {
    let old = atomic_with(b, AtomicOp::Iadd, -1, a);
    let one = b.word(1);
    b.isub(old, one)
}

pub(super) fn subtract_from_counter(b: &mut Builder, a: &Arguments) -> Value {
    let negated = b.ineg(a[1]);
    ordered_atomic(b, AtomicOp::Iadd, &[a[0], negated], a, 2)
}

/// The operands that say where an access goes, and how many arguments they stand for.
fn address(b: &mut Builder, a: &Arguments) -> (SmallVec<[Value; 6]>, usize) {
    let Type::Image(ImageType { kind, multisampled, .. }) = a.first else { return (smallvec::smallvec![a[0]], 1) };
    // A subpass input is read at the fragment's own position, which counts as the origin.
    let (coordinate, next) = if kind == ImageKind::SubpassInput { (b.constant(32, &[0, 0]), 1) } else { (a[1], 2) };
    let sample = if multisampled { a[next] } else { b.word(0) };
    (smallvec::smallvec![a[0], coordinate, sample], next + usize::from(multisampled))
}

pub(super) fn image_load(b: &mut Builder, a: &Arguments) -> Value {
    let (operands, _) = address(b, a);
    b.emit(Op::image_deref_load, Shape::new(32, 4), Imm::None, &operands)
}

pub(super) fn image_store(b: &mut Builder, a: &Arguments) {
    let (mut operands, data) = address(b, a);
    operands.push(a[data]);
    b.emit(Op::image_deref_store, Shape::NONE, Imm::None, &operands);
}

pub(super) fn image_size(b: &mut Builder, a: &Arguments) -> Value {
    intrinsic(b, Op::image_deref_size, Shape::new(32, b.shader.image_type(a[0]).size_components()), a)
}
