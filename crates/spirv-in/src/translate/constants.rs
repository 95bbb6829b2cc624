//! Constants. Those that can be specialised get their values here, so the builder folds all that depends on them.

use front::rvalue::Rvalue;
use ir::{Scalar, float_bits};
use spirv::{BuiltIn, Decoration, Op};

use super::{Item, Operation, Translator};
use crate::binary::{Id, Instruction};
use crate::fault::{Fault, Result, ensure};
use crate::structure::literal;

impl Translator<'_> {
    pub(super) fn declare_constant(&mut self, instruction: Instruction) -> Result<()> {
        use Op::*;
        let [ty, id] = instruction.take()?;
        let operation = |op, first| Operation { op, ty, id, args: instruction.from(first) };
        let value: Rvalue = match instruction.op {
            ConstantTrue | SpecConstantTrue => self.scalar_constant(id, ty, 1)?,
            ConstantFalse | SpecConstantFalse => self.scalar_constant(id, ty, 0)?,
            Constant | SpecConstant => self.scalar_constant(id, ty, literal(instruction.from(2)))?,
            ConstantComposite | SpecConstantComposite => self.composite(operation(CompositeConstruct, 2))?,
            ConstantCompositeReplicateEXT | SpecConstantCompositeReplicateEXT => {
                self.composite(operation(CompositeConstructReplicateEXT, 2))?
            }
            // These may be of a type that has no values here. That is a fault only where one is used.
            ConstantNull | Undef if self.types.is_opaque(ty)? => return Ok(()),
            // Clearing a variable scalar by scalar would miss a cooperative matrix.
            ConstantNull if self.globals.is_only_an_initializer(id) && !self.types.has_cooperative_matrices => {
                self.globals.null_initializers.insert(id);
                return Ok(());
            }
            ConstantNull => self.filled(ty, |b, shape| b.constant(shape.bits, &[0; 4][..shape.components.into()]))?,
            Undef => self.undefined(ty)?,
            SpecConstantOp => {
                let op = instruction.enumerant(2, "opcode", Op::from_u32)?;
                let is_pure = op == Select || super::composite::is_composite_op(op) || is_arithmetic(op);
                ensure(is_pure, "this operation cannot make a constant")?;
                let Some(Item::Value(value)) = self.operation(operation(op, 3))? else {
                    return Err(Fault::new("a constant has no value"));
                };
                value
            }
            _ => return Err(Fault::not_offered("this instruction")),
        };
        if self.module.number(id, Decoration::BuiltIn) == Some(BuiltIn::WorkgroupSize as u32) {
            self.globals.workgroup_size = Some(id);
        }
        self.define(id, ty, Item::Value(value))
    }

    fn scalar_constant(&mut self, id: Id, ty: Id, default: u64) -> Result<Rvalue> {
        let (scalar, _) = self.types.vector(ty)?;
        let spec_id = self.module.number(id, Decoration::SpecId);
        let bits = match spec_id.and_then(|spec_id| self.settings.spec_constants.get_key_value(&spec_id)) {
            Some((spec_id, text)) => parse(text, scalar).ok_or_else(|| {
                Fault::new(format!("`{text}` is no `{}`, as specialisation constant {spec_id} is", scalar.name()))
            })?,
            None => default,
        };
        Ok(self.b.constant(scalar.bits(), &[bits]).into())
    }
}

fn is_arithmetic(op: Op) -> bool {
    (Op::ConvertFToU as u32..=Op::BitCount as u32).contains(&(op as u32))
}

/// The bits of a literal that a user has typed, if it is of the type.
fn parse(text: &str, scalar: Scalar) -> Option<u64> {
    let text = text.trim();
    if scalar.is_float() {
        return Some(float_bits(text.trim_end_matches(['f', 'F']).parse().ok()?, scalar.bits()));
    }
    let digits = text.trim_end_matches(['u', 'U']);
    let number = match (text, digits.strip_prefix("0x")) {
        ("true", _) if scalar == Scalar::Bool => 1,
        ("false", _) if scalar == Scalar::Bool => 0,
        (_, Some(hexadecimal)) => i128::from_str_radix(hexadecimal, 16).ok()?,
        (_, None) => digits.parse().ok()?,
    };
    let count = 1_i128 << scalar.bits();
    let range = if scalar.is_signed() { -count / 2..count / 2 } else { 0..count };
    range.contains(&number).then_some(number as u64)
}
