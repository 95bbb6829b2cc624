//! The built-in functions that reach memory or other invocations: atomics, images, barriers and subgroups.

use front::class::ByClass;
use front::rvalue::Rvalue;
use ir::{
    Atomic, AtomicOp, Barrier, Builder, Clock, Flags, ImageKind, ImageType, Imm, Op, Reduction, Scope, Shape, Storage,
    Type, Value,
};
use smallvec::SmallVec;

use super::Arguments;

/// The operands that say where an access goes.
struct Address {
    operands: SmallVec<[Value; 6]>,
    /// The position of the first argument after those that the operands come from.
    next: usize,
}

/// An instruction that takes the arguments as they are.
pub(super) fn intrinsic(b: &mut Builder, op: Op, shape: Shape, a: &Arguments) -> Value {
    b.emit(op, shape, Imm::None, &a.leaves())
}

/// The same, with a result like its first argument.
pub(super) fn same_shape(b: &mut Builder, op: Op, a: &Arguments) -> Value {
    intrinsic(b, op, b.shape(a[0]), a)
}

pub(super) fn all_equal(b: &mut Builder, a: &Arguments) -> Value {
    let op = if a.scalar.is_float() { Op::vote_feq } else { Op::vote_ieq };
    intrinsic(b, op, Shape::BOOL, a)
}

/// A reduction or a scan over the subgroup. A second argument is the size of a cluster.
pub(super) fn combine(b: &mut Builder, how: Op, ops: ByClass<Op>, a: &Arguments) -> Value {
    let cluster_size = if a.values.len() > 1 { Some(a.constant(b, 1).min(128) as u8) } else { None };
    let reduction = Reduction { op: Some(ops.pick(a.scalar)), cluster_size };
    b.emit(how, b.shape(a[0]), Imm::Reduction(reduction), &[a[0]])
}

/// The derivative of a constant is zero, and so can stand in a constant expression.
pub(super) fn derivative(b: &mut Builder, op: Op, a: &Arguments) -> Value {
    let Shape { bits, components } = b.shape(a[0]);
    if b.function().constant(a[0]).is_some() {
        b.constant(bits, &[0; 4][..components.into()])
    } else {
        same_shape(b, op, a)
    }
}

pub(super) fn width(b: &mut Builder, along_x: Op, along_y: Op, a: &Arguments) -> Value {
    let dx = derivative(b, along_x, a);
    let across = b.fabs(dx);
    let dy = derivative(b, along_y, a);
    let down = b.fabs(dy);
    b.fadd(across, down)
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
    if !b.shader.stage.has_workgroups() {
        storage -= Storage::SHARED;
    }
    let memory = (!storage.is_empty()).then_some(memory);
    if execution.or(memory).is_some() {
        b.emit(Op::barrier, Shape::NONE, Imm::Barrier(Barrier { execution, memory, storage }), &[]);
    }
}

/// `barrier()` also orders the memory that the invocations which it joins have in common.
pub fn workgroup_barrier(b: &mut Builder) {
    let mut storage = Storage::empty();
    storage.set(Storage::SHARED, b.shader.stage.has_workgroups());
    storage.set(Storage::OUTPUT, b.shader.stage.shares_outputs());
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
    /// The `gl_StorageSemantics` bits.
    const KINDS: [(u32, Storage); 4] =
        [(0x40, Storage::BUFFER), (0x100, Storage::SHARED), (0x800, Storage::IMAGE), (0x1000, Storage::OUTPUT)];
    /// `gl_SemanticsAcquire`, `gl_SemanticsRelease` and `gl_SemanticsAcquireRelease`.
    const ORDERINGS: u32 = 0x2 | 0x4 | 0x8;
    let named = a.constant(b, position + 1);
    let is_relaxed = a.constant(b, position + 2) & ORDERINGS == 0;
    let storage = KINDS.into_iter().filter(|&(bit, _)| named & bit != 0 && !is_relaxed).map(|(_, kind)| kind);
    barrier(b, execution, scope(b, a, position), storage.collect());
}

/// An atomic on memory, a counter or a texel, given the arguments of its function.
pub(super) fn atomic(b: &mut Builder, op: AtomicOp, a: &Arguments) -> Value {
    let Address { mut operands, next } = address(b, a);
    let data_count = if op == AtomicOp::Cmpxchg { 2 } else { 1 };
    let end = next + data_count;
    operands.extend((next..end).map(|position| a[position]));
    ordered_atomic(b, op, &operands, a, end)
}

/// An exchange whose result is not used.
pub(super) fn atomic_store(b: &mut Builder, a: &Arguments) {
    atomic(b, AtomicOp::Xchg, a);
}

/// `atomicLoad` or `imageAtomicLoad`. The last arguments give a scope and semantics.
pub(super) fn atomic_load(b: &mut Builder, a: &Arguments) -> Value {
    let Address { operands, next: end } = address(b, a);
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
    let Address { mut operands, next: end } = address(b, a);
    operands.push(b.int(a.scalar.bits(), operand));
    ordered_atomic(b, op, &operands, a, end)
}

/// Arguments from `end` on give a scope and semantics, which put barriers around the access.
fn ordered_atomic(b: &mut Builder, op: AtomicOp, operands: &[Value], a: &Arguments, end: usize) -> Value {
    let scope = if a.values.len() > end { Some(scope(b, a, end)) } else { None };
    let instruction = if matches!(a.first, Type::Image(_)) { Op::image_deref_atomic } else { Op::deref_atomic };
    if scope.is_some() {
        scoped_barrier(b, None, a, end);
    }
    let old = b.emit(instruction, Shape::scalar(a.scalar.bits()), Imm::Atomic(Atomic { op, scope }), operands);
    if scope.is_some() {
        scoped_barrier(b, None, a, end);
    }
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

/// For memory or a counter that is a deref, and for an image also a coordinate and a sample.
fn address(b: &mut Builder, a: &Arguments) -> Address {
    let mut address = Address { operands: smallvec::smallvec![a[0]], next: 1 };
    let Type::Image(ImageType { kind, multisampled, .. }) = a.first else { return address };
    if kind == ImageKind::SubpassInput {
        // A subpass input is read at the fragment's own position, which counts as the origin.
        address.operands.push(b.constant(32, &[0, 0]));
    } else {
        address.take_argument(a);
    }
    if multisampled {
        address.take_argument(a);
    } else {
        address.operands.push(b.word(0));
    }
    address
}

impl Address {
    fn take_argument(&mut self, a: &Arguments) {
        self.operands.push(a[self.next]);
        self.next += 1;
    }
}

pub(super) fn image_load(b: &mut Builder, a: &Arguments) -> Value {
    let operands = address(b, a).operands;
    b.emit(Op::image_deref_load, Shape::new(32, 4), Imm::None, &operands)
}

pub(super) fn image_store(b: &mut Builder, a: &Arguments) {
    let Address { mut operands, next: data } = address(b, a);
    operands.push(a[data]);
    b.emit(Op::image_deref_store, Shape::NONE, Imm::None, &operands);
}

pub(super) fn image_size(b: &mut Builder, a: &Arguments) -> Value {
    intrinsic(b, Op::image_deref_size, Shape::new(32, b.shader.image_type(a[0]).size_components()), a)
}

/// The residency code, and then the texel.
pub(super) fn sparse_image_load(b: &mut Builder, a: &Arguments) -> Rvalue {
    let operands = address(b, a).operands;
    let code = b.emit(Op::image_deref_residency, Shape::WORD, Imm::None, &operands);
    let texel = b.emit(Op::image_deref_load, Shape::new(32, 4), Imm::None, &operands);
    [code, texel].into_iter().collect()
}

/// An instruction without a result, which takes the arguments as they are.
pub(super) fn effect(b: &mut Builder, op: Op, a: &Arguments) {
    intrinsic(b, op, Shape::NONE, a);
}

pub(super) fn clock_words(b: &mut Builder, clock: Clock) -> Value {
    b.emit(Op::shader_clock, Shape::new(32, 2), Imm::Clock(clock), &[])
}

pub(super) fn whole_clock(b: &mut Builder, clock: Clock) -> Value {
    let words = clock_words(b, clock);
    b.pack(words)
}
