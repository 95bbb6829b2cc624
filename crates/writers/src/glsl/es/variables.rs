//! Gives every variable a type that ES 3.00 has.
//!
//! Arrays of arrays become one array, and narrow scalars 32-bit ones. A 64-bit scalar becomes a `uvec2`, low word
//! first, and a vector or matrix of them an array of those.

use ir::*;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

const PAIR: TypeId = TypeId::vector(Scalar::U32, 2);

pub fn flatten(shader: &mut Shader) -> bool {
    let mut known = FxHashMap::default();
    let mut is_changed = SideTable::<VarId, bool>::with_len(shader.variables.len());
    for id in shader.variables.handles() {
        let variable = &mut shader.variables[id];
        let old = variable.ty;
        variable.ty = flat_type(&mut shader.types, old, &mut known);
        is_changed[id] = variable.ty != old;
        if !variable.initializer.is_empty() {
            let mut words = Vec::new();
            convert_initializer(&shader.types, old, &mut variable.initializer.iter().copied(), &mut words);
            variable.initializer = words;
        }
    }
    rewrite(shader, |b, value| {
        let op = b.function()[value].op;
        let args = b.function().copy_args(value);
        let is_flattened = |b: &Builder, deref| b.shader.root_variable(deref).is_some_and(|id| is_changed[id]);
        match op {
            // The chain stays readable in the arena, and each access builds its own again.
            _ if op.is_deref() && is_flattened(b, value) => Action::Remove,
            _ if op.is_deref() || !args.first().is_some_and(|&deref| is_flattened(b, deref)) => Action::Keep,
            Op::load_deref => Action::Replace(load(b, args[0])),
            Op::store_deref => {
                let Imm::Index(mask) = b.function()[value].imm else { unreachable!("a store has a mask") };
                store(b, args[0], args[1], mask);
                Action::Remove
            }
            _ => {
                let sampler = follow(b, args[0]).element(b, 0);
                b.shader.function.args_mut(value)[0] = sampler;
                Action::Keep
            }
        }
    })
}

fn widened(scalar: Scalar) -> Scalar {
    match scalar {
        Scalar::I8 | Scalar::I16 => Scalar::I32,
        Scalar::U8 | Scalar::U16 => Scalar::U32,
        Scalar::F16 => Scalar::F32,
        other => other,
    }
}

fn is_wide(ty: Type) -> bool {
    ty.scalar().is_some_and(|scalar| scalar.bits() == 64)
}

/// How many elements of the flat array a type takes.
fn length(types: &Types, ty: TypeId) -> u32 {
    match types[ty] {
        Type::Array { element, length: count } => count * length(types, element),
        other if is_wide(other) => types.scalar_count(ty),
        _ => 1,
    }
}

fn flat_type(types: &mut Types, ty: TypeId, known: &mut FxHashMap<StructId, TypeId>) -> TypeId {
    let base = types.without_arrays(ty);
    let element = match types[base] {
        other if is_wide(other) => PAIR,
        Type::Vector(scalar, components) => TypeId::vector(widened(scalar), components),
        Type::Matrix { scalar, columns, rows } => types.intern(Type::Matrix { scalar: widened(scalar), columns, rows }),
        Type::Struct(id) => known.get(&id).copied().unwrap_or_else(|| {
            let mut flat = types[id].clone();
            for field in flat.fields.iter_mut() {
                field.ty = flat_type(types, field.ty, known);
            }
            let flat = if flat == types[id] { base } else { types.add_struct(flat) };
            *known.entry(id).or_insert(flat)
        }),
        _ => base,
    };
    match length(types, ty) {
        1 if base == ty => element,
        count => types.array(element, count),
    }
}

fn convert_initializer(types: &Types, ty: TypeId, old: &mut dyn Iterator<Item = u64>, words: &mut Vec<u64>) {
    let Type::Vector(scalar, 1) = types[ty] else {
        for part in types.parts(ty) {
            convert_initializer(types, part, old, words);
        }
        return;
    };
    let bits = old.next().unwrap_or(0);
    match scalar {
        _ if scalar.bits() == 64 => words.extend([truncate(bits, 32), bits >> 32]),
        Scalar::F16 => words.push(float_bits(float_value(bits, 16), 32)),
        _ if scalar.is_signed() => words.push(truncate(sign_extend(bits, scalar.bits()) as u64, 32)),
        _ => words.push(bits),
    }
}

/// A deref in the new types, and how far into it the old chain has led if it is a flat array.
struct Cursor {
    deref: Value,
    index: Value,
}

impl Cursor {
    fn element(&self, b: &mut Builder, offset: u8) -> Value {
        match b.shader.types[b.shader.pointee(self.deref).ty] {
            Type::Array { .. } if offset == 0 => b.deref_array(self.deref, self.index),
            Type::Array { .. } => {
                let index = expr!(b, (iadd {self.index} offset));
                b.deref_array(self.deref, index)
            }
            _ => self.deref,
        }
    }
}

/// Builds an old deref chain again, in the new types.
fn follow(b: &mut Builder, old: Value) -> Cursor {
    let Deref { ty, index: member, .. } = b.shader.pointee(old);
    let args = b.function().copy_args(old);
    let Some(&parent) = args.first() else {
        return Cursor { deref: b.deref_var(b.shader.pointee(old).variable()), index: b.word(0) };
    };
    let outer = b.shader.types[b.shader.pointee(parent).ty];
    let cursor = follow(b, parent);
    if is_wide(outer) || matches!(outer, Type::Array { .. }) {
        let stride = length(&b.shader.types, ty);
        return Cursor { index: expr!(b, (iadd {cursor.index} (imul {args[1]} stride))), ..cursor };
    }
    let element = cursor.element(b, 0);
    let deref = match args.get(1) {
        Some(&index) => b.deref_array(element, index),
        None => b.deref_struct(element, member),
    };
    Cursor { deref, index: b.word(0) }
}

/// The old type of what is accessed.
fn accessed(b: &Builder, old: Value) -> (Scalar, u8) {
    match b.shader.types[b.shader.pointee(old).ty] {
        Type::Vector(scalar, components) => (scalar, components),
        _ => unreachable!("other types that can be loaded are refused"),
    }
}

/// The op that gives a scalar another width.
fn conversion(scalar: Scalar) -> Op {
    if scalar.is_float() {
        Op::f2f
    } else if scalar.is_signed() {
        Op::i2i
    } else {
        Op::u2u
    }
}

fn load(b: &mut Builder, old: Value) -> Value {
    let (scalar, components) = accessed(b, old);
    let cursor = follow(b, old);
    let read = |b: &mut Builder, offset| {
        let element = cursor.element(b, offset);
        b.load(element)
    };
    if scalar.bits() != 64 {
        let whole = read(b, 0);
        return b.convert(conversion(scalar), whole, scalar.bits());
    }
    let join = |component| {
        let pair = read(b, component);
        b.pack(pair)
    };
    let parts: SmallVec<[Value; 4]> = (0..components).map(join).collect();
    b.vec(&parts)
}

fn store(b: &mut Builder, old: Value, value: Value, mask: u32) {
    let (scalar, components) = accessed(b, old);
    let cursor = follow(b, old);
    if scalar.bits() != 64 {
        let element = cursor.element(b, 0);
        let whole = b.convert(conversion(scalar), value, widened(scalar).bits());
        return b.store_masked(element, whole, mask);
    }
    for component in (0..components).filter(|component| mask & (1 << component) != 0) {
        let element = cursor.element(b, component);
        let part = b.channel(value, component);
        let pair = b.unpack(part, 32);
        b.store(element, pair);
    }
}
