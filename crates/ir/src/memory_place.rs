//! Where a deref chain leads in memory that has a layout in bytes.

use super::*;

/// A constant offset stays below this. What would take it further becomes a [`Step`].
const OFFSET_LIMIT: u32 = 1 << 31;
const ATOMIC_COUNTER_BYTES: u32 = 4;

pub struct MemoryPlace {
    /// The link at which the block begins, or the chain's root if it is in none.
    pub block: Value,
    /// In bytes. Indices are not checked against the lengths of arrays.
    pub place: Place,
    pub rules: LayoutRules,
    pub qualifiers: Access,
    /// The distance between the components of a vector: more than their size in a row-major matrix.
    pub component_stride: u32,
}

impl Mode {
    /// The layout of what is in no block.
    pub fn loose_rules(self) -> LayoutRules {
        LayoutRules::new(if self == Self::Uniform { Packing::Std140 } else { Packing::Scalar })
    }
}

impl Shader {
    pub fn memory_place(&self, deref: Value) -> MemoryPlace {
        let types = &self.types;
        let path = self.deref_path(deref);
        let mode = self.pointee(deref).mode;
        let is_block = |link: Value| types.as_struct(self.pointee(link).ty).is_some_and(|found| found.is_block);
        let block = path.iter().position(|&link| is_block(link));
        let path = &path[block.unwrap_or(0)..];
        let variable = self.root_variable(deref).map(|id| &self.variables[id].decorations);
        let mut rules = types.block_rules(self.pointee(path[0]).ty).unwrap_or(mode.loose_rules());
        let mut place = Place::default();
        let mut qualifiers = variable.map(|found| found.access).unwrap_or_default();
        let mut row_stride = None;
        for &[parent, link] in path.array_windows() {
            let outer = self.pointee(parent).ty;
            let Deref { ty, index, .. } = self.pointee(link);
            let stride = match types[outer] {
                Type::Struct(id) => {
                    let field = &types[id].fields[index as usize];
                    place.offset += types.placed_in_bytes(outer, rules).offsets[index as usize];
                    rules = rules.enter(field);
                    qualifiers |= field.decorations.access;
                    continue;
                }
                Type::Matrix { scalar, .. } if rules.row_major => {
                    row_stride = types.matrix_stride(outer, rules);
                    scalar.bytes()
                }
                Type::Matrix { .. } => types.matrix_stride(outer, rules).unwrap_or(0),
                Type::Vector(scalar, _) => row_stride.unwrap_or(scalar.bytes()),
                _ if types[types.without_arrays(ty)] == Type::AtomicCounter => {
                    types.count(ty, &|_| ATOMIC_COUNTER_BYTES)
                }
                _ => types.array_stride(ty, rules),
            };
            let index = self.function.args(link)[1];
            let constant_index = self.function.scalar_constant(index);
            let offset = constant_index.and_then(|index| place.offset.checked_add(stride.checked_mul(index as u32)?));
            match offset {
                Some(offset @ ..OFFSET_LIMIT) => place.offset = offset,
                _ => place.steps.push(Step { index, stride, length: 0 }),
            }
        }
        // What is no number is a buffer reference.
        let size = types[self.pointee(deref).ty].scalar().map_or(8, Scalar::bytes);
        MemoryPlace { block: path[0], place, rules, qualifiers, component_stride: row_stride.unwrap_or(size) }
    }
}
