//! For back ends: what is needed to turn derefs into accesses of memory.

use ir::*;

/// What passes must know of a load once its deref, which has the qualifiers, is gone.
pub fn load_flags(shader: &Shader, load: Value) -> Flags {
    let access = shader.load_access(load);
    let mut flags = Flags::empty();
    flags.set(Flags::COHERENT, access.contains(Access::COHERENT));
    flags.set(Flags::ATOMIC, access.contains(Access::VOLATILE));
    flags
}

/// What memory holds for a constant table.
pub fn table_words(shader: &Shader, table: VarId) -> Vec<u32> {
    let Variable { ty, initializer, .. } = &shader.variables[table];
    let mut bytes = Vec::new();
    write_scalars(&shader.types, *ty, &mut initializer.iter().copied(), &mut bytes);
    bytes.resize(bytes.len().next_multiple_of(4), 0);
    bytes.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)).collect()
}

/// Appends an initialiser in the scalar layout.
fn write_scalars(types: &Types, ty: TypeId, scalars: &mut impl Iterator<Item = u64>, bytes: &mut Vec<u8>) {
    let start = bytes.len();
    let rules = Mode::Constant.loose_rules();
    let parts: Vec<_> = match (types.elements(ty), types[ty]) {
        (Some((element, length)), _) => {
            (0..length).map(|index| (index * types.array_stride(element, rules), element)).collect()
        }
        (_, Type::Vector(scalar, _)) => {
            let bits = scalars.next().unwrap_or(0);
            bytes.extend(&bits.to_le_bytes()[..scalar.bytes() as usize]);
            return;
        }
        _ => {
            types.place_fields(ty, rules).zip(types.fields(ty)).map(|((offset, _), field)| (offset, field.ty)).collect()
        }
    };
    for (offset, part) in parts {
        bytes.resize(start + offset as usize, 0);
        write_scalars(types, part, scalars, bytes);
    }
}
