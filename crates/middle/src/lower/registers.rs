//! Registers, for back ends that want no variables and no vector constructors. A register is an array of vectors that
//! can be written many times, so the IR that these passes leave is for printing and running, not for optimising.

use ir::*;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::io::{load_whole_vector, store_whole_vector};

fn declare(b: &mut Builder, shape: Shape, length: u32) -> Value {
    let register = Register { bit_size: shape.bits, num_components: shape.components, num_array_elems: length };
    b.emit(Op::decl_reg, Shape::WORD, Imm::Register(register), &[])
}

/// Each member of a local gets a register, with an element for each vector in it.
pub fn locals_to_regs(shader: &mut Shader) -> bool {
    let mut registers = Registers::default();
    let progress = rewrite(shader, |b, value| {
        let op = b.function()[value].op;
        if !matches!(op, Op::load_deref | Op::store_deref) {
            return Action::Keep;
        }
        let deref = b.function().args(value)[0];
        if b.shader.pointee(deref).mode != Mode::Temp {
            return Action::Keep;
        }
        if op == Op::load_deref {
            return Action::Replace(load_whole_vector(b, deref, |b, deref| {
                let Element { register, index, shape } = registers.element(b, deref);
                b.emit(Op::load_reg, shape, Imm::None, &[register, index])
            }));
        }
        store_whole_vector(b, value, &mut |b, deref, vector, mask| {
            let Element { register, index, .. } = registers.element(b, deref);
            b.emit(Op::store_reg, Shape::NONE, Imm::Index(mask), &[register, index, vector]);
        });
        Action::Remove
    });
    let body = shader.function.body;
    shader.function.regions[body].splice(..0, registers.declarations);
    progress
}

#[derive(Default)]
struct Registers {
    /// The key is the variable, and then the member of each struct on the way.
    by_member: FxHashMap<SmallVec<[u32; 4]>, Value>,
    /// In no region yet: they go to the start of the function.
    declarations: Vec<Value>,
}

struct Element {
    register: Value,
    index: Value,
    shape: Shape,
}

impl Registers {
    /// All the arrays along a deref chain are flattened into one.
    fn element(&mut self, b: &mut Builder, deref: Value) -> Element {
        let path = b.shader.deref_path(deref);
        let mut key: SmallVec<[u32; 4]> = smallvec::smallvec![b.shader.pointee(path[0]).index];
        let mut index = b.word(0);
        let mut length = 1u32;
        for &[parent, link] in path.array_windows() {
            match b.shader.types.elements(b.shader.pointee(parent).ty) {
                Some((_, count)) => {
                    index = expr!(b, (iadd (imul index count) {b.function().args(link)[1]}));
                    length = length.saturating_mul(count);
                }
                None => key.push(b.shader.pointee(link).index),
            }
        }
        let shape = b.shader.types.shape(b.shader.pointee(deref).ty).expect("a vector");
        let register = *self.by_member.entry(key).or_insert_with(|| {
            let (register, _) = b.build_detached(|b| declare(b, shape, length));
            self.declarations.push(register);
            register
        });
        Element { register, index, shape }
    }
}

/// The components that come from one value are written by one masked move.
pub fn vec_to_movs(shader: &mut Shader) -> bool {
    rewrite(shader, |b, value| {
        let Inst { op: Op::vec, shape, .. } = b.function()[value] else { return Action::Keep };
        // Each component as a value, and the component that it picks from that.
        let source_of = |&part: &Value| match b.function()[part].imm {
            Imm::Swizzle(picks) => (b.function().args(part)[0], picks[0]),
            _ => (part, 0),
        };
        let parts: SmallVec<[(Value, u8); 4]> = b.function().args(value).iter().map(source_of).collect();
        let register = declare(b, shape, 1);
        let index = b.word(0);
        let mut written = 0;
        for (first, &(source, _)) in parts.iter().enumerate() {
            if written & (1 << first) != 0 {
                continue;
            }
            let mut mask = 0;
            let mut picks = [0; 4];
            for (component, &(other, pick)) in parts.iter().enumerate() {
                if other == source {
                    mask |= 1 << component;
                    picks[component] = pick;
                }
            }
            let moved = b.emit(Op::mov, shape, Imm::Swizzle(picks), &[source]);
            b.emit(Op::store_reg, Shape::NONE, Imm::Index(mask), &[register, index, moved]);
            written |= mask;
        }
        Action::Replace(b.emit(Op::load_reg, shape, Imm::None, &[register, index]))
    })
}
