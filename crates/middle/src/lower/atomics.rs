//! Builds the atomics that a chip lacks from loops. The results go through locals, for `vars_to_ssa` to clear away.

use ir::*;

/// Puts a loop around a compare-and-swap for each atomic addition, minimum or maximum of floats that `is_lacking`.
pub fn float_atomics(shader: &mut Shader, is_lacking: impl Fn(&Shader, Value) -> bool) -> bool {
    to_swaps(shader, true, is_lacking)
}

/// The same for each atomic on integers that `is_lacking`, other than exchanges.
pub fn integer_atomics(shader: &mut Shader, is_lacking: impl Fn(&Shader, Value) -> bool) -> bool {
    to_swaps(shader, false, is_lacking)
}

/// For memory that has no atomics at all, and that only one subgroup reaches: its invocations take turns.
pub fn atomics_in_turn(shader: &mut Shader, is_lacking: impl Fn(&Shader, Value) -> bool) -> bool {
    replace_atomics(shader, |b, value, atomic| is_lacking(b.shader, value).then(|| take_turns(b, value, atomic.op)))
}

fn to_swaps(shader: &mut Shader, of_floats: bool, is_lacking: impl Fn(&Shader, Value) -> bool) -> bool {
    replace_atomics(shader, |b, value, atomic| {
        let is_of_floats = matches!(atomic.op, AtomicOp::Fadd | AtomicOp::Fmin | AtomicOp::Fmax);
        let combine = combiner(atomic.op).filter(|_| is_of_floats == of_floats && is_lacking(b.shader, value))?;
        Some(swap_until_unchanged(b, value, atomic, combine))
    })
}

fn replace_atomics(shader: &mut Shader, replace: impl Fn(&mut Builder, Value, Atomic) -> Option<Value>) -> bool {
    rewrite_where(
        shader,
        |inst| matches!(inst.imm, Imm::Atomic(_)),
        |b, value| match b.function()[value].imm {
            Imm::Atomic(atomic) => replace(b, value, atomic).into(),
            _ => Action::Keep,
        },
    )
}

/// An exchange has none.
fn combiner(op: AtomicOp) -> Option<Op> {
    Some(match op {
        AtomicOp::Iadd => Op::iadd,
        AtomicOp::Imin => Op::imin,
        AtomicOp::Umin => Op::umin,
        AtomicOp::Imax => Op::imax,
        AtomicOp::Umax => Op::umax,
        AtomicOp::Iand => Op::iand,
        AtomicOp::Ior => Op::ior,
        AtomicOp::Ixor => Op::ixor,
        AtomicOp::Fadd => Op::fadd,
        AtomicOp::Fmin => Op::fmin,
        AtomicOp::Fmax => Op::fmax,
        AtomicOp::Xchg | AtomicOp::Cmpxchg => return None,
    })
}

fn take_turns(b: &mut Builder, original: Value, op: AtomicOp) -> Value {
    let args = b.function().copy_args(original);
    let (place, data) = (args[0], args[1]);
    let result = b.local_like(b.shape(original));

    b.begin_loop();
    let has_turn = b.emit(Op::elect, Shape::BOOL, Imm::None, &[]);
    b.begin_if(has_turn);
    let old = b.flagged(Flags::MEMORY, |b| b.load(place));
    let new = match combiner(op) {
        Some(combine) => b.exactly(|b| b.alu(combine, &[old, data])),
        None if op == AtomicOp::Xchg => data,
        None => expr!(b, (bcsel (ieq old data) {args[2]} old)),
    };
    b.store(place, new);
    b.store(result, old);
    b.jump(Op::r#break, &[]);
    b.end_if();
    b.end_loop();
    b.load(result)
}

fn swap_until_unchanged(b: &mut Builder, original: Value, atomic: Atomic, combine: Op) -> Value {
    let Inst { op, shape, .. } = b.function()[original];
    let args = b.function().copy_args(original);
    let (&data, place) = args.split_last().expect("an atomic has an operand");

    // A wrong first guess costs one round, which is no more than a load would.
    let guess = b.local_like(shape);
    let zero = b.int(shape.bits, 0);
    b.store(guess, zero);

    b.begin_loop();
    let expected = b.load(guess);
    let combined = b.exactly(|b| b.alu(combine, &[expected, data]));
    let swap = Imm::Atomic(Atomic { op: AtomicOp::Cmpxchg, ..atomic });
    let found = b.emit(op, shape, swap, &[place, &[expected, combined]].concat());
    b.store(guess, found);
    let mut is_done = b.ieq(found, expected);
    if b.shader.stage == Stage::Fragment {
        // A helper's swap is never made, so it would go round for ever.
        let is_helper = b.emit(Op::is_helper_invocation, Shape::BOOL, Imm::None, &[]);
        is_done = b.ior(is_done, is_helper);
    }
    b.break_if(is_done);
    b.end_loop();
    b.load(guess)
}
