//! Registers, for back ends that want no variables and no vector constructors.

use ir::*;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::io::{load_whole_vector, store_whole_vector};

fn declare(b: &mut Builder, Shape { bits, components }: Shape, length: u32) -> Value {
    b.emit(
        Op::decl_reg,
        Shape::WORD,
        Imm::Register(Register { bit_size: bits, num_components: components, num_array_elems: length }),
        &[],
    )
}

/// Each member of a local gets a register, with an element for each vector in it.
pub fn locals_to_regs(shader: &mut Shader) -> bool {
    let mut registers = FxHashMap::<SmallVec<[u32; 4]>, Value>::default();
    let mut declarations = Vec::new();
    let mut locate = |b: &mut Builder, deref: Value| {
        let path = b.shader.deref_path(deref);
        let mut index = b.word(0);
        let mut length = 1u32;
        for &[parent, link] in path.array_windows() {
            if let Some((_, count)) = b.shader.types.elements(b.shader.pointee(parent).ty) {
                index = expr!(b, (iadd (imul index count) {b.function().args(link)[1]}));
                length = length.saturating_mul(count);
            }
        }
        let members = path
            .iter()
            .filter(|&&link| b.function()[link].op != Op::deref_array)
            .map(|&link| b.shader.pointee(link).index);
        let shape = b.shader.types.shape(b.shader.pointee(deref).ty).expect("a vector");
        let register = *registers.entry(members.collect()).or_insert_with(|| {
            let (register, _) = b.aside(|b| declare(b, shape, length));
            declarations.push(register);
            register
        });
        (register, index, shape)
    };
    let progress = rewrite(shader, |b, value| match (b.function()[value], b.function().copy_args(value)) {
        (Inst { op: Op::load_deref, .. }, args) if b.shader.pointee(args[0]).mode == Mode::Temp => {
            Action::Replace(load_whole_vector(b, args[0], |b, deref| {
                let (register, index, shape) = locate(b, deref);
                b.emit(Op::load_reg, shape, Imm::None, &[register, index])
            }))
        }
        (Inst { op: Op::store_deref, .. }, args) if b.shader.pointee(args[0]).mode == Mode::Temp => {
            store_whole_vector(b, value, &mut |b, deref, vector, mask| {
                let (register, index, _) = locate(b, deref);
                b.emit(Op::store_reg, Shape::NONE, Imm::Index(mask), &[register, index, vector]);
            });
            Action::Remove
        }
        _ => Action::Keep,
    });
    let body = shader.function.body;
    shader.function.regions[body].splice(..0, declarations);
    progress
}

/// The components that come from one value are written by one masked move.
pub fn vec_to_movs(shader: &mut Shader) -> bool {
    rewrite(shader, |b, value| {
        let Inst { op: Op::vec, shape, .. } = b.function()[value] else { return Action::Keep };
        let origin = |&part: &Value| match b.function()[part].imm {
            Imm::Swizzle(picks) => (b.function().args(part)[0], picks[0]),
            _ => (part, 0),
        };
        let parts: SmallVec<[(Value, u8); 4]> = b.function().args(value).iter().map(origin).collect();
        let register = declare(b, shape, 1);
        let index = b.word(0);
        let mut written = 0;
        while let Some(&(source, _)) = parts.get(u32::trailing_ones(written) as usize) {
            let from_source =
                |component: usize| parts.get(component).filter(|part| part.0 == source).map(|part| part.1);
            let mask =
                (0..4).filter(|&component| from_source(component).is_some()).map(|component| 1 << component).sum();
            let moved = b.emit(
                Op::mov,
                shape,
                Imm::Swizzle(std::array::from_fn(|component| from_source(component).unwrap_or(0))),
                &[source],
            );
            b.emit(Op::store_reg, Shape::NONE, Imm::Index(mask), &[register, index, moved]);
            written |= mask;
        }
        Action::Replace(b.emit(Op::load_reg, shape, Imm::None, &[register, index]))
    })
}
