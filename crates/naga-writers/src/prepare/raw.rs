//! Accesses to a buffer that is declared as an array of words: each computes its offset in bytes.

use ir::*;

/// An array of words, and a place in it.
#[derive(Clone, Copy)]
struct Words {
    array: Value,
    offset: Value,
}

impl Words {
    fn after(self, b: &mut Builder, bytes: u32) -> Self {
        let offset = self.offset;
        Self { offset: expr!(b, (iadd offset bytes)), ..self }
    }

    fn deref(self, b: &mut Builder) -> Value {
        let offset = self.offset;
        let is_uniform = b.shader.pointee(self.array).mode == Mode::Ubo;
        let index = expr!(b, (ushr offset {if is_uniform { 4 } else { 2 }}));
        let element = b.deref_array(self.array, index);
        let component = expr!(b, (iand (ushr offset 2) 3));
        if is_uniform { b.deref_array(element, component) } else { element }
    }

    fn shift(self, b: &mut Builder) -> Value {
        let offset = self.offset;
        expr!(b, (ishl (iand offset 3) 3))
    }

    fn load(self, b: &mut Builder, bits: u8) -> Value {
        let deref = self.deref(b);
        let word = b.load(deref);
        match bits {
            1 => expr!(b, (ine word 0)),
            32 => word,
            64 => {
                let high = self.after(b, 4).load(b, 32);
                b.pack_64_2x32_split(word, high)
            }
            _ => expr!(b, (u2u (ushr word {self.shift(b)}) bits)),
        }
    }

    fn store(self, b: &mut Builder, scalar: Value) {
        let deref = self.deref(b);
        match b.shape(scalar).bits {
            1 => {
                let word = b.b2i(scalar, 32);
                b.store(deref, word);
            }
            32 => b.store(deref, scalar),
            64 => {
                let low = b.unpack_64_2x32_split_x(scalar);
                let high = b.unpack_64_2x32_split_y(scalar);
                b.store(deref, low);
                self.after(b, 4).store(b, high);
            }
            // Another invocation may own the rest of the word.
            bits => {
                let shift = self.shift(b);
                let others = expr!(b, (inot (ishl {(1u32 << bits) - 1} shift)));
                let own = expr!(b, (ishl (u2u scalar 32) shift));
                for (op, operand) in [(AtomicOp::Iand, others), (AtomicOp::Ior, own)] {
                    b.emit(Op::deref_atomic, Shape::WORD, Imm::Atomic(Atomic { op, scope: None }), &[deref, operand]);
                }
            }
        }
    }
}

/// `None` for an atomic that is not on an unsigned word.
pub fn by_offset(b: &mut Builder, access: Value, root: Value) -> Option<Action> {
    let Inst { op, shape, imm, .. } = b.function()[access];
    let mut args = b.function().copy_args(access);
    let MemoryPlace { place, rules, component_stride, .. } = b.shader.memory_place(args[0]);
    let variable = &b.shader.variables[b.shader.root_variable(args[0])?];
    let start = if variable.mode == Mode::Uniform { variable.decorations.offset.unwrap_or(0) } else { 0 };
    let mut offset = b.word(start.wrapping_add(place.offset));
    for &Step { index, stride, .. } in &place.steps {
        offset = expr!(b, (iadd offset (imul index stride)));
    }
    let words = Words { array: b.deref_struct(root, 0), offset };
    let component = |b: &mut Builder, index: u8| words.after(b, u32::from(index) * component_stride);
    Some(match (op, imm) {
        (Op::load_deref, _) => {
            let parts: Vec<_> = (0..shape.components).map(|index| component(b, index).load(b, shape.bits)).collect();
            Action::Replace(b.vec(&parts))
        }
        (Op::store_deref, Imm::Index(mask)) => {
            for index in (0..b.shape(args[1]).components).filter(|index| mask & (1 << index) != 0) {
                let part = b.channel(args[1], index);
                component(b, index).store(b, part);
            }
            Action::Remove
        }
        (_, Imm::Atomic(atomic)) => {
            if shape != Shape::WORD
                || matches!(
                    atomic.op,
                    AtomicOp::Imin | AtomicOp::Imax | AtomicOp::Fadd | AtomicOp::Fmin | AtomicOp::Fmax
                )
            {
                return None;
            }
            args[0] = words.deref(b);
            Action::Replace(b.emit(op, shape, imm, &args))
        }
        _ => {
            let (element, length) = b.shader.types.elements(b.shader.pointee(args[0]).ty)?;
            let stride = b.shader.types.array_stride(element, rules);
            let count = b.emit(op, shape, imm, &[words.array]);
            Action::Replace(if length > 0 {
                b.word(length)
            } else {
                expr!(b, (udiv (isub (imul count 4) offset) stride))
            })
        }
    })
}
