//! Rewrites short runs of machine instructions:
//!
//! - A comparison with zero becomes a conditional modifier on the instruction that made the value.
//! - A scalar that is computed only to be moved is computed at the move.
//! - A short `if` becomes predicated instructions, and a `break` at the end of a loop a predicated `while`.

use intel_isa::{Condition, Format, Opcode, Predicate};
use ir::Arena;

use crate::dead_code::remove_dead_code;
use crate::legalize::mirrored;
use crate::mir::{Code, Inst, Op, Operand, Role, VReg};

/// How far back the instruction that made a value is looked for.
const REACH: usize = 8;
/// More instructions than this are worth jumping over.
const MAX_PREDICATED: usize = 6;

pub fn peephole(code: &mut Code) {
    let reads = code.read_counts();
    let mut out: Vec<Inst> = Vec::with_capacity(code.insts.len());
    // For each open loop: whether it has a `cont`.
    let mut continues = Vec::new();
    for mut inst in std::mem::take(&mut code.insts) {
        match inst.op {
            Op::Machine(Opcode::Cmp) if becomes_modifier(&mut out, &inst) => continue,
            Op::Machine(Opcode::Mov) => compute_at_move(code, &reads, &out, &mut inst),
            Op::Machine(Opcode::Endif) if simplifies_if(&mut out) => continue,
            Op::Do { .. } => continues.push(false),
            Op::Machine(Opcode::Cont) => *continues.last_mut().expect("a loop") = true,
            // Lanes that rejoin at the `while` have not set its flag.
            Op::Machine(Opcode::While) if continues.pop() == Some(false) => take_last_break(&mut out, &mut inst),
            _ => {}
        }
        out.push(inst);
    }
    code.insts = out;
    remove_dead_code(code);
}

/// The position of the last write of an operand's register, if it is near and no control flow lies between.
fn nearby_writer(out: &[Inst], operand: Operand) -> Option<usize> {
    let near = out.iter().enumerate().rev().take(REACH).take_while(|(_, inst)| !inst.is_control());
    let mut writers = near.filter(|(_, inst)| operand.vreg().is_some() && inst.destination.place == operand.place);
    writers.next().map(|(position, _)| position)
}

fn becomes_modifier(out: &mut [Inst], compare: &Inst) -> bool {
    let Some(condition) = compare.condition.filter(|_| compare.predicate.is_none()) else { return false };
    let (tested, condition) = match compare.sources {
        _ if compare.destination.vreg().is_some() => return false,
        [tested, zero, _] if zero.constant() == Some(0) => (tested, condition),
        [zero, tested, _] if zero.constant() == Some(0) => (tested, mirrored(condition)),
        _ => return false,
    };
    let Some(position) = nearby_writer(out, tested) else { return false };
    let flags = compare.flags_written();
    if out[position..].iter().any(|inst| (inst.flags_read() | inst.flags_written()) & flags != 0) {
        return false;
    }

    let writer = &mut out[position];
    let written = writer.destination;
    let means_the_same = match writer.alu() {
        Some(Opcode::And | Opcode::Or | Opcode::Xor | Opcode::Not) => {
            !tested.ty.is_float() && matches!(condition, Condition::Eq | Condition::Ne)
        }
        Some(Opcode::Add | Opcode::Mul | Opcode::Mad | Opcode::Frc) => tested.ty.is_float() && written.ty == tested.ty,
        _ => false,
    };
    let is_plain = writer.condition.is_none() && writer.predicate.is_none() && !writer.saturate;
    let has_same_lanes = writer.lanes == compare.lanes && writer.no_mask == compare.no_mask;
    let is_same_operand = tested.ty.bytes() == written.ty.bytes() && Operand { ty: written.ty, ..tested } == written;
    if !(means_the_same && is_plain && has_same_lanes && is_same_operand) {
        return false;
    }
    writer.condition = Some(condition);
    writer.flag = compare.flag;
    true
}

/// The sources of a scalar are scalars, which are written once, so they are still there.
fn compute_at_move(code: &Code, reads: &Arena<VReg, u32>, out: &[Inst], copy: &mut Inst) {
    let source = copy.sources[0];
    let is_lone_scalar = source.vreg().is_some_and(|vreg| code.vregs[vreg].role == Role::Scalar && reads[vreg] == 1);
    let has_plain_destination = copy.destination.vreg().is_some() && copy.destination.region.vertical <= 1;
    if !(copy.is_copy() && is_lone_scalar && has_plain_destination) {
        return;
    }
    let Some(writer) = nearby_writer(out, source).map(|position| out[position]) else { return };
    let is_cheap = writer.alu().is_some_and(|opcode| match opcode {
        Opcode::Mul => writer.destination.ty.is_float() || writer.sources[1].ty.bytes() < 4,
        _ => !matches!(opcode.info().format, Format::Math(_)),
    });
    let is_of_scalar = |source: Operand| source.vreg().is_none_or(|vreg| code.vregs[vreg].role != Role::PerLane);
    let uses_flags = writer.flags_read() | writer.flags_written() != 0;
    if is_cheap
        && !uses_flags
        && !writer.merges
        && writer.destination.ty.bytes() == 4
        && writer.sources.into_iter().all(is_of_scalar)
    {
        let Inst { op, sources, condition, saturate, origin, .. } = writer;
        let ty = writer.destination.ty;
        *copy = Inst { op, sources, condition, saturate, origin, destination: copy.destination.typed(ty), ..*copy };
    }
}

fn inverted(predicate: Option<Predicate>) -> Option<Predicate> {
    predicate.map(|predicate| Predicate { inverted: !predicate.inverted, ..predicate })
}

/// At an `endif`. Tells whether the whole `if` has gone.
fn simplifies_if(out: &mut Vec<Inst>) -> bool {
    if out.last().is_some_and(|last| last.is(Opcode::Else)) {
        out.pop();
    }
    let can_be_predicated = |inst: &Inst| {
        let is_simple = inst.alu().is_some_and(|opcode| !matches!(opcode.info().format, Format::Math(_)));
        let is_jump = inst.is(Opcode::Break) || inst.is(Opcode::Cont);
        (is_simple || is_jump) && inst.predicate.is_none() && inst.condition.is_none() && inst.flags_written() == 0
    };
    let within =
        out.iter().rev().take(MAX_PREDICATED).take_while(|inst| inst.is(Opcode::Else) || can_be_predicated(inst));
    let start = out.len() - within.count() - 1;
    let head = out[start];
    if !head.is(Opcode::If) {
        return false;
    }

    let mut predicate = head.predicate;
    for mut inst in out.split_off(start).into_iter().skip(1) {
        if inst.is(Opcode::Else) {
            predicate = inverted(predicate);
            continue;
        }
        if !inst.no_mask {
            inst = Inst { predicate, flag: head.flag, merges: true, ..inst };
        }
        out.push(inst);
    }
    true
}

fn take_last_break(out: &mut Vec<Inst>, end: &mut Inst) {
    if let Some(last) = out.pop_if(|last| last.is(Opcode::Break) && last.predicate.is_some()) {
        end.predicate = inverted(last.predicate);
        end.flag = last.flag;
    }
}
