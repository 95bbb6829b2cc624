//! For back ends: the words that a load of an input or a store to an output reaches.

use ir::*;

use super::words::to_words;

/// Where an input or output begins, and the qualifiers that hold there.
#[derive(Clone)]
pub struct Slot {
    /// The index into an array over vertices.
    pub vertex: Option<Value>,
    /// In words, four to a location.
    pub place: Place,
    pub decorations: Decorations,
    pub scalar: Scalar,
}

impl Slot {
    pub fn of(shader: &Shader, deref: Value) -> Self {
        let types = &shader.types;
        let path = shader.deref_path(deref);
        let mut decorations = shader.variables[shader.pointee(path[0]).variable()].decorations.clone();
        // The first index of an array over vertices is no part of the place within a vertex.
        let path = if decorations.per_vertex { &path[1..] } else { &path[..] };
        let vertex = decorations.per_vertex.then(|| shader.function.args(path[0])[1]);
        let mut place = Place { offset: decorations.first_word(), ..Place::default() };
        // Members have locations as in the first of an array of blocks.
        let mut within_blocks = 0;
        for &[parent, link] in path.array_windows() {
            let outer = shader.pointee(parent).ty;
            if let Some((_, length)) = types.elements(outer) {
                let stride = types.varying_stride(outer, decorations.unlocated_builtin().is_some());
                let index = shader.function.args(link)[1];
                match shader.function.scalar_constant(index) {
                    Some(index) => {
                        let skipped = (index as u32).min(length.saturating_sub(1)) * stride;
                        place.offset += skipped;
                        within_blocks += skipped;
                    }
                    None => place.steps.push(Step { index, stride, length }),
                }
                continue;
            }
            let fields = types.fields(outer);
            let index = shader.pointee(link).index as usize;
            for (position, field) in fields[..=index].iter().enumerate() {
                if field.decorations.location.is_some() {
                    place.offset = within_blocks + field.decorations.first_word();
                }
                if position < index {
                    let start_of_location = place.offset & !3;
                    place.offset = start_of_location + 4 * types.location_count(field.ty);
                }
            }
            let member = &fields[index].decorations;
            decorations.interpolation = member.interpolation.or(decorations.interpolation);
            decorations.centroid |= member.centroid;
            decorations.sample |= member.sample;
        }
        let scalar = types[shader.pointee(deref).ty].scalar().unwrap_or(Scalar::U32);
        Self { vertex, place, decorations, scalar }
    }

    pub fn at(&self, word: u32) -> Channel {
        Channel::at(self.decorations.unlocated_builtin(), word)
    }
}

/// The words that a store to an output writes, with `None` for those that it leaves out or leaves undefined. Narrow
/// values pass between stages as 32-bit ones.
pub fn stored_words(b: &mut Builder, store: Value, scalar: Scalar) -> Vec<Option<Value>> {
    let value = b.function().args(store)[1];
    let write_mask = if let Imm::Index(mask) = b.function()[store].imm { mask } else { u32::MAX };
    let mut words = Vec::new();
    for (component, index) in b.channels(value).into_iter().zip(0..) {
        let source = if b.function()[component].op == Op::mov { b.function().args(component)[0] } else { component };
        let is_written = b.function()[source].op != Op::undef && write_mask >> index & 1 != 0;
        let widened = match scalar {
            Scalar::F16 => b.f2f(component, 32),
            Scalar::I8 | Scalar::I16 => b.i2i(component, 32),
            _ => component,
        };
        for word in to_words(b, widened) {
            words.push(is_written.then_some(word));
        }
    }
    words
}

/// Selects among the words that the indices can reach.
pub fn choose(
    b: &mut Builder,
    steps: &[Step],
    offset: u32,
    word: &mut impl FnMut(&mut Builder, u32) -> Value,
) -> Value {
    let Some((step, inner)) = steps.split_first() else { return word(b, offset) };
    let candidates: Vec<_> =
        (0..step.length.max(1)).map(|index| choose(b, inner, offset + index * step.stride, word)).collect();
    b.select(&candidates, step.index)
}
