//! Tells where a NaN or an infinity is made, and where something undefined is used.
//!
//! An *operation* is one operator or built-in function of the source: the computations that share an origin. Only what
//! leaves an operation counts. `refract` takes the root of a negative number and does not use it, and that is no fault.

use std::ops::Range;

use ir::{Attributes, Class, Function, Imm, Inst, Mode, Op, OriginId, Scalar, Shader, SideTable, Value, float_value};
use rustc_hash::FxHashSet;
use serde::Serialize;

use super::{Components, components};
use crate::interpreter::{Cell, Step};

/// From the most to the least likely to spoil a picture.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum FaultKind {
    /// A NaN is made from values that are not.
    Nan,
    /// Something that the language leaves undefined is used or done.
    Undefined,
    /// An infinity is made from finite values.
    Infinity,
}

#[derive(Clone, Copy, Debug)]
pub enum Cause {
    MakesNan,
    MakesInfinity,
    /// Such as an integer division by zero.
    HasNoResult,
    /// With the origin of the operand.
    UsesUndefined(OriginId),
    IndexOutOfRange,
    /// A derivative, or a lookup that needs one, where some of the quad has gone another way.
    LacksNeighbours,
}

impl Cause {
    pub fn kind(self) -> FaultKind {
        match self {
            Self::MakesNan => FaultKind::Nan,
            Self::MakesInfinity => FaultKind::Infinity,
            _ => FaultKind::Undefined,
        }
    }
}

#[derive(Clone, Debug)]
pub struct Fault {
    pub cause: Cause,
    pub origin: OriginId,
    /// Of an operation that has a bad result: the components that it reads of each.
    pub operands: Vec<Components>,
}

#[derive(Clone, Copy, Default)]
struct Role {
    /// Another operation, or something that is none, uses it.
    leaves_operation: bool,
    /// It is, or holds, the float result of arithmetic in its own operation.
    is_float_result: bool,
}

/// One component of an operand, and how it is read.
#[derive(Clone, Copy)]
struct Input {
    value: Value,
    component: usize,
    class: Class,
}

pub struct Detector {
    roles: SideTable<Value, Role>,
}

impl Detector {
    /// It goes on serving after the shader's locals have become SSA values.
    pub fn new(shader: &Shader) -> Self {
        let function = &shader.function;
        let mut roles = SideTable::<Value, Role>::with_len(function.insts.len());
        function.walk(function.body, &mut |value| {
            let op = function[value].op;
            let mut is_float_result = op == Op::fdot
                || Op::DERIVATIVES.contains(&op)
                || op.alu_types().is_some_and(|(_, result)| result.class == Class::Float);
            for &arg in function.args(value) {
                if is_computation(op) && is_inside(function, arg, value) {
                    is_float_result |= only_moves(op) && roles[arg].is_float_result;
                } else {
                    roles[arg].leaves_operation = true;
                }
            }
            roles[value].is_float_result = is_float_result;
        });
        Self { roles }
    }

    /// Quickly rules out most steps, for all their lanes at once.
    pub fn may_find_fault(&self, step: &Step) -> bool {
        let function = &step.shader().function;
        let value = step.value;
        if !Op::COMPUTATIONS.contains(&function[value].op) {
            return !function[value].op.is_deref();
        }
        let Role { leaves_operation, is_float_result } = self.roles[value];
        let bits = function.shape(value).bits;
        let is_bad = |cell: &Cell| cell.is_none_or(|cell| is_float_result && !float_value(cell, bits).is_finite());
        (leaves_operation && step.all_cells(value).iter().any(is_bad))
            || function.args(value).iter().any(|&arg| step.all_cells(arg).contains(&None))
    }

    /// What is wrong with a step in one lane: first with what it uses, and then with what it makes.
    pub fn causes(&self, step: &Step, lane: usize) -> impl Iterator<Item = Cause> + use<> {
        let mut causes = [bad_use(step, lane), None, None, None];
        let Role { leaves_operation, is_float_result } = self.roles[step.value];
        if leaves_operation {
            causes[1] = missing_result(step, lane);
        }
        if leaves_operation && is_float_result {
            causes[2] = makes(step, lane, f64::is_nan).then_some(Cause::MakesNan);
            causes[3] = makes(step, lane, f64::is_infinite).then_some(Cause::MakesInfinity);
        }
        causes.into_iter().flatten()
    }
}

impl Fault {
    pub fn of(cause: Cause, step: &Step, lane: usize) -> Self {
        let function = &step.shader().function;
        let Inst { op, shape, origin, .. } = function[step.value];
        let mut operands = Vec::new();
        if matches!(cause, Cause::MakesNan | Cause::MakesInfinity | Cause::HasNoResult) && is_computation(op) {
            let mut rest = inputs(function, step.value, 0..shape.components.into());
            while let Some(&Input { value, class, .. }) = rest.first() {
                let read: Vec<usize> =
                    rest.extract_if(.., |input| input.value == value).map(|input| input.component).collect();
                let cells = step.cells(value, lane).enumerate().filter(|(component, _)| read.contains(component));
                operands.push(components(cells.map(|(_, cell)| cell), scalar_type(class, function.shape(value).bits)));
            }
        }
        Self { cause, origin, operands }
    }
}

/// Whether a component of the result is special, though nothing that this component is computed from is.
fn makes(step: &Step, lane: usize, is_special: fn(f64) -> bool) -> bool {
    let function = &step.shader().function;
    let holds_special = |value: Value, component: usize| {
        let cell = step.cells(value, lane).nth(component).flatten();
        cell.is_some_and(|bits| is_special(float_value(bits, function.shape(value).bits)))
    };
    // A derivative has the operands of the whole quad, but a NaN that comes from a neighbour is new to this pixel.
    let is_passed_on = |component: usize| {
        let inputs = inputs(function, step.value, component..component + 1);
        inputs.iter().any(|input| input.class == Class::Float && holds_special(input.value, input.component))
    };
    let mut all = 0..function.shape(step.value).components.into();
    all.any(|component| holds_special(step.value, component) && !is_passed_on(component))
}

/// Why arithmetic or a lookup has an undefined result, if it has one.
fn missing_result(step: &Step, lane: usize) -> Option<Cause> {
    let op = step.shader().function[step.value].op;
    let computes = (op.is_alu() && !only_moves(op)) || Op::TEXTURE_LOOKUPS.contains(&op);
    if !computes || step.cells(step.value, lane).all(|cell| cell.is_some()) {
        return None;
    }
    let lacks_level = op.is(Attributes::QUAD) && step.shader().has_quads() && !has_whole_quad(step, lane);
    Some(if lacks_level { Cause::LacksNeighbours } else { Cause::HasNoResult })
}

fn has_whole_quad(step: &Step, lane: usize) -> bool {
    step.lanes.iter().filter(|&other| other / 4 == lane / 4).count() == 4
}

fn bad_use(step: &Step, lane: usize) -> Option<Cause> {
    let shader = step.shader();
    let function = &shader.function;
    let inst = &function[step.value];
    let args = function.args(step.value);
    if Op::DERIVATIVES.contains(&inst.op) && !has_whole_quad(step, lane) {
        return Some(Cause::LacksNeighbours);
    }
    let is_access = matches!(inst.op, Op::load_deref | Op::store_deref);
    if is_access
        && matches!(shader.pointee(args[0]).mode, Mode::Temp | Mode::Constant | Mode::Shared)
        && !step.is_in_range(args[0], lane)
    {
        return Some(Cause::IndexOutOfRange);
    }

    // To copy an undefined value is no use of it, unless the copy is for others to read.
    let (used, mask) = match (inst.op, inst.imm) {
        (Op::store_deref, _) if shader.pointee(args[0]).mode == Mode::Temp => return None,
        (Op::store_deref, Imm::Index(mask)) => (&args[1..], mask),
        (Op::bcsel, _) => (&args[..1], u32::MAX),
        (op, _) if only_moves(op) || op == Op::printf || op.is_deref() || Op::EXCHANGES.contains(&op) => return None,
        _ => (args, u32::MAX),
    };
    // An access to an image has an `undef` for an operand that its kind of image lacks.
    let is_absent = |arg: Value| function[arg].op == Op::undef && Op::IMAGE_OPS.contains(&inst.op);
    let is_data = |arg: Value| !function[arg].op.is_deref() && !is_absent(arg);
    let is_undefined = |arg: Value| {
        step.cells(arg, lane).enumerate().any(|(component, cell)| cell.is_none() && mask >> component & 1 != 0)
    };
    let undefined = used.iter().copied().find(|&arg| is_data(arg) && is_undefined(arg))?;
    Some(Cause::UsesUndefined(function[undefined].origin))
}

fn is_computation(op: Op) -> bool {
    (Op::COMPUTATIONS.contains(&op) && op != Op::phi) || Op::DERIVATIVES.contains(&op)
}

fn only_moves(op: Op) -> bool {
    matches!(op, Op::vec | Op::mov | Op::bcsel)
}

/// Whether `value` is a step of the operation that `other` belongs to.
fn is_inside(function: &Function, value: Value, other: Value) -> bool {
    is_computation(function[value].op) && function[value].origin == function[other].origin
}

/// What these components of an operation's result are computed from, with the operands from left to right.
fn inputs(function: &Function, result: Value, wanted: Range<usize>) -> Vec<Input> {
    let mut inputs = Vec::new();
    let mut seen = FxHashSet::default();
    let mut pending: Vec<Input> =
        wanted.rev().map(|component| Input { value: result, component, class: Class::Float }).collect();
    while let Some(next) = pending.pop() {
        if !seen.insert((next.value, next.component)) {
            continue;
        }
        if next.value == result || is_inside(function, next.value, result) {
            pending.extend(read_by(function, next).into_iter().rev());
        } else {
            inputs.push(next);
        }
    }
    // Comparisons of bits pass a class on that their operands may not have.
    inputs.retain(|input| input.class != Class::Float || function.shape(input.value).bits >= 16);
    inputs
}

/// What an instruction reads for one component of its result. An operand without a class has that of the result.
fn read_by(function: &Function, result: Input) -> Vec<Input> {
    let Inst { op, imm, .. } = function[result.value];
    let types = op.alu_types().map_or(&[][..], |(types, _)| types);
    let only = |component: usize| component..component + 1;
    let mut read = Vec::new();
    for (position, &value) in function.args(result.value).iter().enumerate() {
        let components = match (op, imm) {
            (Op::vec, _) if position != result.component => continue,
            (Op::vec | Op::fdot | Op::pack | Op::unpack, _) => 0..function.shape(value).components.into(),
            (Op::mov, Imm::Swizzle(swizzle)) => only(swizzle[result.component].into()),
            _ => only(result.component),
        };
        let own_class = types.get(position).map(|ty| ty.class).filter(|&class| class != Class::Any);
        let class = own_class.unwrap_or(result.class);
        read.extend(components.map(|component| Input { value, component, class }));
    }
    read
}

fn scalar_type(class: Class, bits: u8) -> Scalar {
    let [float, signed, unsigned] = match bits {
        1 => return Scalar::Bool,
        8 => [Scalar::U8, Scalar::I8, Scalar::U8],
        16 => [Scalar::F16, Scalar::I16, Scalar::U16],
        32 => [Scalar::F32, Scalar::I32, Scalar::U32],
        _ => [Scalar::F64, Scalar::I64, Scalar::U64],
    };
    match class {
        Class::Float => float,
        Class::Int => signed,
        _ => unsigned,
    }
}
