//! Tells where a NaN or an infinity is made, and where something undefined is used.
//!
//! An *operation* is one operator or built-in function of the source: the computations that share an origin. Only what
//! leaves an operation counts. `refract` takes the root of a negative number and does not use it, and that is no fault.

use ir::{Class, Function, Imm, Mode, Op, OriginId, Scalar, Shader, SideTable, Value, float_value};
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
    /// A derivative, where some of the quad has gone another way.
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
    /// Of an operation that has a bad result.
    pub operands: Vec<Components>,
}

#[derive(Clone, Copy, Default)]
struct Role {
    /// Another operation, or something that is none, uses it.
    leaves_operation: bool,
    /// It is, or holds, the float result of arithmetic in its own operation.
    is_float_result: bool,
}

/// An operand of an operation, and how that reads it.
type Input = (Value, Class);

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
        [bad_use(step, lane), self.bad_result(step, lane)].into_iter().flatten()
    }

    fn bad_result(&self, step: &Step, lane: usize) -> Option<Cause> {
        let function = &step.shader().function;
        let op = function[step.value].op;
        let Role { leaves_operation, is_float_result } = self.roles[step.value];
        if !leaves_operation {
            return None;
        }
        if op.is_alu() && !only_moves(op) && step.cells(step.value, lane).any(|cell| cell.is_none()) {
            return Some(Cause::HasNoResult);
        }
        let has = |value: Value, test: fn(f64) -> bool| {
            step.cells(value, lane).flatten().any(|bits| test(float_value(bits, function.shape(value).bits)))
        };
        if !is_float_result || !has(step.value, |float| !float.is_finite()) {
            return None;
        }
        let inputs = inputs(function, step.value);
        // A derivative has the operands of the whole quad, but a NaN that comes from a neighbour is new to this pixel.
        let any_input_has = |test| inputs.iter().any(|&(input, class)| class == Class::Float && has(input, test));
        if has(step.value, f64::is_nan) && !any_input_has(f64::is_nan) {
            Some(Cause::MakesNan)
        } else if has(step.value, f64::is_infinite) && !any_input_has(f64::is_infinite) {
            Some(Cause::MakesInfinity)
        } else {
            None
        }
    }
}

impl Fault {
    pub fn of(cause: Cause, step: &Step, lane: usize) -> Self {
        let function = &step.shader().function;
        let mut operands = Vec::new();
        if matches!(cause, Cause::MakesNan | Cause::MakesInfinity | Cause::HasNoResult) {
            for (input, class) in inputs(function, step.value) {
                operands.push(components(step.cells(input, lane), scalar_type(class, function.shape(input).bits)));
            }
        }
        Self { cause, origin: function[step.value].origin, operands }
    }
}

fn bad_use(step: &Step, lane: usize) -> Option<Cause> {
    let shader = step.shader();
    let function = &shader.function;
    let inst = &function[step.value];
    let args = function.args(step.value);
    if Op::DERIVATIVES.contains(&inst.op) && step.lanes.iter().filter(|&other| other / 4 == lane / 4).count() < 4 {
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

/// The operands of the operation that has this result, in the order in which they were computed.
fn inputs(function: &Function, result: Value) -> Vec<Input> {
    let mut inputs = Vec::new();
    let mut seen = vec![result];
    let mut pending = vec![(result, Class::Float)];
    while let Some((value, class)) = pending.pop() {
        let types = function[value].op.alu_types().map_or(&[][..], |(types, _)| types);
        for (position, &arg) in function.args(value).iter().enumerate() {
            if seen.contains(&arg) {
                continue;
            }
            seen.push(arg);
            let own_class = types.get(position).map(|ty| ty.class).filter(|&class| class != Class::Any);
            let list = if is_inside(function, arg, result) { &mut pending } else { &mut inputs };
            list.push((arg, own_class.unwrap_or(class)));
        }
    }
    // Comparisons of bits pass a class on that their operands may not have.
    inputs.retain(|&(input, class)| class != Class::Float || function.shape(input).bits >= 16);
    inputs.sort_by_key(|&(input, _)| input);
    inputs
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
