//! Builds ALU ops, and the ops that gather, pick and pack the components of vectors.

use smallvec::SmallVec;

use crate::arena::padded;
use crate::*;

type Components = SmallVec<[Value; 4]>;

impl Builder<'_> {
    /// An ALU op other than a conversion. Scalars among vector operands are widened to match.
    pub fn alu(&mut self, op: Op, args: &[Value]) -> Value {
        let (_, result) = op.alu_types().expect("an ALU op");
        let bits = result.bits_or(self.shape(args[op.sizing_operand()]).bits);
        self.sized_alu(op, args, bits)
    }

    pub fn convert(&mut self, op: Op, value: Value, bits: u8) -> Value {
        let changes_nothing = matches!(op, Op::f2f | Op::i2i | Op::u2u) && self.shape(value).bits == bits;
        if changes_nothing { value } else { self.sized_alu(op, &[value], bits) }
    }

    /// Any ALU op, given the width of its result.
    pub fn sized_alu(&mut self, op: Op, args: &[Value], bits: u8) -> Value {
        let mut components = 1;
        let mut has_scalar = false;
        let mut is_constant = true;
        for &arg in args {
            let inst = &self.function()[arg];
            components = components.max(inst.shape.components);
            has_scalar |= inst.shape.components == 1;
            is_constant &= inst.op == Op::load_const;
        }
        let shape = Shape::new(bits, components);
        if is_constant || (has_scalar && components > 1) {
            self.widen_and_fold(op, args, shape)
        } else {
            self.emit(op, shape, Imm::None, args)
        }
    }

    #[inline(never)]
    fn widen_and_fold(&mut self, op: Op, args: &[Value], shape: Shape) -> Value {
        let Shape { bits, components } = shape;
        let mut args: Components = short_copy(args);
        if components > 1 {
            for arg in args.iter_mut() {
                *arg = self.splat(*arg, components);
            }
        }
        match self.fold(op, &args, shape) {
            Some(folded) => self.constant(bits, &folded[..components.into()]),
            None => self.emit(op, shape, Imm::None, &args),
        }
    }

    /// The components of an ALU op's result, if its operands are constant and it is defined.
    pub fn fold(&self, op: Op, args: &[Value], shape: Shape) -> Option<[u64; 4]> {
        if args.iter().any(|&arg| self.function()[arg].op != Op::load_const) {
            return None;
        }
        // Another shader may not find these operands constant, and must get the same result when it runs.
        if self.flags.contains(Flags::INVARIANT) && self.may_round_otherwise(op) {
            return None;
        }
        // For each component, its value in each operand.
        let mut operands = [[0; 4]; 4];
        for (position, &arg) in args.iter().enumerate() {
            let constant = self.function().constant(arg)?;
            for component in 0..4 {
                operands[component][position] = constant[component];
            }
        }
        let width = self.shape(args[op.sizing_operand()]).bits;
        let mut result = [0; 4];
        for component in 0..shape.components.into() {
            result[component] = match op.evaluate(&operands[component][..args.len()], width, shape.bits) {
                Some(value) => value,
                None if self.undefined_is_zero => 0,
                None => return None,
            };
        }
        // A debugger must see where a NaN or an infinity is made.
        if self.shader.keeps_values() && !self.undefined_is_zero {
            let is_float = op.alu_types().is_some_and(|(_, result)| result.class == Class::Float);
            if is_float && result.iter().any(|&bits| !float_value(bits, shape.bits).is_finite()) {
                return None;
            }
        }
        Some(result)
    }

    /// Whether a GPU's result can differ from the op table's.
    fn may_round_otherwise(&self, op: Op) -> bool {
        use Op::*;
        matches!(op, frcp | fsqrt | frsq | fexp2 | flog2 | fsin | fcos | fdiv | fmod | fpow | flrp)
            || (op == ffma && self.shader.options.lower_ffma32)
    }

    /// Gathers up to four scalars.
    pub fn vec(&mut self, components: &[Value]) -> Value {
        if let [only] = *components {
            return only;
        }
        let shape = Shape::new(self.shape(components[0]).bits, components.len() as u8);
        let mut constants = [0; 4];
        for (constant, &component) in constants.iter_mut().zip(components) {
            match self.function().scalar_constant(component) {
                Some(bits) => *constant = bits,
                None => return self.emit(Op::vec, shape, Imm::None, components),
            }
        }
        self.constant(shape.bits, &constants[..components.len()])
    }

    /// Repeats a scalar. A vector is left as it is.
    pub fn splat(&mut self, value: Value, components: u8) -> Value {
        if self.shape(value).components == 1 { self.vec(&[value; 4][..components.into()]) } else { value }
    }

    /// Picks components. It looks through a `vec`, a constant or another swizzle.
    pub fn swizzle(&mut self, value: Value, picks: &[u8]) -> Value {
        let Inst { op, shape, imm, .. } = self.function()[value];
        if picks.iter().copied().eq(0..shape.components) {
            return value;
        }
        let count = picks.len();
        let picks: [u8; 4] = padded(picks);
        if shape.components == 1 {
            self.splat(value, count as u8)
        } else if op == Op::vec {
            let args = self.function().args(value);
            let picked = picks.map(|pick| args[usize::from(pick)]);
            self.vec(&picked[..count])
        } else if let Some(constant) = self.function().constant(value) {
            let picked = picks.map(|pick| constant[usize::from(pick)]);
            self.constant(shape.bits, &picked[..count])
        } else if let Imm::Swizzle(inner) = imm {
            let composed = picks.map(|pick| inner[usize::from(pick)]);
            self.swizzle(self.function().args(value)[0], &composed[..count])
        } else {
            self.emit(Op::mov, Shape::new(shape.bits, count as u8), Imm::Swizzle(picks), &[value])
        }
    }

    pub fn channel(&mut self, value: Value, component: u8) -> Value {
        let Inst { op, shape, .. } = self.function()[value];
        match op {
            Op::vec => self.function().args(value)[usize::from(component)],
            _ if shape.components == 1 => value,
            _ => self.swizzle(value, &[component]),
        }
    }

    pub fn channels(&mut self, value: Value) -> Components {
        (0..self.shape(value).components).map(|component| self.channel(value, component)).collect()
    }

    /// The component that a 32-bit `index` selects; out of range, the first.
    pub fn dynamic_channel(&mut self, value: Value, index: Value) -> Value {
        let channels = self.channels(value);
        self.select(&channels, index)
    }

    /// The candidate that a 32-bit `index` selects; out of range, the first.
    pub fn select(&mut self, candidates: &[Value], index: Value) -> Value {
        if let Some(index) = self.function().scalar_constant(index) {
            return *candidates.get(index as usize).unwrap_or(&candidates[0]);
        }
        let mut selected = candidates[0];
        for (position, &candidate) in (1..).zip(&candidates[1..]) {
            let position = self.word(position);
            let is_chosen = self.ieq(index, position);
            selected = self.bcsel(is_chosen, candidate, selected);
        }
        selected
    }

    /// Combines the components of a vector from left to right with a binary op.
    pub fn fold_channels(&mut self, op: Op, value: Value) -> Value {
        let channels = self.channels(value);
        let mut result = channels[0];
        for &channel in &channels[1..] {
            result = self.alu(op, &[result, channel]);
        }
        result
    }

    pub fn fdot(&mut self, a: Value, b: Value) -> Value {
        let shape = self.shape(a);
        let is_constant = self.function()[a].op == Op::load_const && self.function()[b].op == Op::load_const;
        if shape.components == 1 || is_constant {
            let products = self.fmul(a, b);
            return self.fold_channels(Op::fadd, products);
        }
        self.emit(Op::fdot, Shape::scalar(shape.bits), Imm::None, &[a, b])
    }

    /// Joins the components of a vector into a scalar of 16, 32 or 64 bits.
    pub fn pack(&mut self, vector: Value) -> Value {
        let Shape { bits, components } = self.shape(vector);
        match self.function().constant(vector) {
            Some(parts) => {
                let joined = (0..components).map(|index| parts[usize::from(index)] << (index * bits)).sum();
                self.constant(bits * components, &[joined])
            }
            None => self.emit(Op::pack, Shape::scalar(bits * components), Imm::None, &[vector]),
        }
    }

    /// Splits a scalar into components of `bits` bits.
    pub fn unpack(&mut self, scalar: Value, bits: u8) -> Value {
        let components = self.shape(scalar).bits / bits;
        match self.function().scalar_constant(scalar) {
            Some(joined) => {
                let parts: SmallVec<[u64; 4]> = (0..components).map(|index| joined >> (index * bits)).collect();
                self.constant(bits, &parts)
            }
            None => self.emit(Op::unpack, Shape::new(bits, components), Imm::None, &[scalar]),
        }
    }
}
