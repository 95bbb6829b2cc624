//! Gives each buffer that is used one variable, whose type naga lays out as the application expects.
//!
//! Loose uniforms and push constants become uniform blocks, and atomic counters storage blocks. Where [`super::stored`]
//! finds no type, or several blocks share a binding, the buffer is an array of words and accesses compute offsets.

use std::collections::BTreeMap;

use ir::*;
use link::bindings::ResourceBinding;
use middle::lower::words::Widths;
use source::Diagnostic;

use super::raw::by_offset;
use super::stored::Retyper;
use crate::{Bindings, Refusal, Result, bindings};

/// All that the source says about one binding.
struct Buffer {
    /// The first variable that is accessed there, and the block's type.
    variable: VarId,
    block: TypeId,
    size: u32,
    /// It must be an array of words.
    is_raw: bool,
    is_storage: bool,
    is_writable: bool,
    is_coherent: bool,
    /// Some load is atomic, of a type that has no atomic form.
    needs_atomic_words: bool,
}

impl Buffer {
    /// Adds what another access says.
    fn merge(&mut self, other: &Self) {
        self.is_raw |= other.is_raw || self.block != other.block;
        self.is_writable |= other.is_writable;
        self.is_coherent |= other.is_coherent;
        self.needs_atomic_words |= other.needs_atomic_words;
        self.is_storage |= other.is_storage;
        self.size = self.size.max(other.size);
    }
}

#[derive(Clone, Copy)]
struct Declared {
    variable: VarId,
    is_raw: bool,
}

pub fn retype(shader: &mut Shader, lacking: Widths, bindings: &Bindings, warnings: &mut Vec<Diagnostic>) -> Result<()> {
    let default_block = default_block(shader, warnings);
    let mut buffers = BTreeMap::<_, Buffer>::new();
    let mut bound = SideTable::<Value, Option<ResourceBinding>>::default();
    for access in shader.function.filter(|value| is_access(shader, value)) {
        let (binding, found) = describe(shader, access, default_block, bindings)?;
        bound[access] = Some(binding);
        buffers.entry(binding).and_modify(|known| known.merge(&found)).or_insert(found);
    }
    let mut declared = BTreeMap::new();
    for (binding, buffer) in buffers {
        declared.insert(binding, declare(shader, binding, &buffer, lacking));
    }

    let mut refusal = None;
    rewrite(shader, |b, access| {
        let Some(binding) = bound[access] else { return Action::Keep };
        let Declared { variable, is_raw } = declared[&binding];
        let root = b.deref_var(variable);
        let span = b.function().span(b.origin);
        let action = if is_raw { by_offset(b, access, root) } else { Some(by_type(b, access, root)) };
        action.unwrap_or_else(|| {
            refusal = Some(Refusal { span, what: "atomics of this type on a block with this layout".into() });
            Action::Keep
        })
    });
    refusal.map_or(Ok(()), Err)
}

fn is_access(shader: &Shader, value: Value) -> bool {
    let op = shader.function[value].op;
    if !matches!(op, Op::load_deref | Op::store_deref | Op::deref_atomic | Op::deref_buffer_array_length) {
        return false;
    }
    let mode = shader.pointee(shader.function.args(value)[0]).mode;
    matches!(mode, Mode::Uniform | Mode::Ubo | Mode::Ssbo | Mode::PushConstant)
}

fn default_block(shader: &mut Shader, warnings: &mut Vec<Diagnostic>) -> TypeId {
    let is_loose = |variable: &&Variable| variable.mode == Mode::Uniform && shader.types.scalar_count(variable.ty) > 0;
    let mut fields = Vec::new();
    for Variable { name, ty, decorations, initializer, span, .. } in shader.variables.values().filter(is_loose) {
        if !initializer.is_empty() {
            let message = format!("the output cannot initialise `{name}`: the application must set it");
            warnings.push(Diagnostic::warning(*span, message));
        }
        let decorations = Decorations { offset: decorations.offset, ..Decorations::default() };
        fields.push(Field { name: name.clone(), ty: *ty, decorations });
    }
    shader.types.add_struct(StructType {
        name: "DefaultUniforms".into(),
        fields,
        is_block: true,
        packing: Some(Packing::Std140),
    })
}

fn describe(
    shader: &Shader,
    access: Value,
    default_block: TypeId,
    bindings: &Bindings,
) -> Result<(ResourceBinding, Buffer)> {
    let types = &shader.types;
    let deref = shader.function.args(access)[0];
    let op = shader.function[access].op;
    let id = shader.root_variable(deref).expect("buffer references have been refused");
    let Variable { ty, mode, decorations, .. } = &shader.variables[id];
    let is_counter = types[types.without_arrays(*ty)] == Type::AtomicCounter;
    let block = if *mode == Mode::Uniform { default_block } else { types.without_arrays(*ty) };
    let at =
        |binding: Option<u32>| ResourceBinding { group: decorations.set.unwrap_or(0), binding: binding.unwrap_or(0) };
    let binding = match mode {
        _ if is_counter => at(decorations.descriptor),
        Mode::Uniform => ResourceBinding { group: 0, ..at(shader.info.default_block_descriptor) },
        Mode::PushConstant => bindings.push_constants(),
        _ => {
            let span = shader.function.span(shader.function[access].origin);
            let refusal = || Refusal { span, what: "arrays of blocks that are this long or have no length".into() };
            let (descriptor, element) = bindings::locate(shader, &shader.deref_path(deref)).ok_or_else(refusal)?;
            bindings.element(descriptor, element)
        }
    };
    let is_read_only = |decorations: &Decorations| decorations.access.contains(Access::READONLY);
    let may_write =
        !is_read_only(decorations) && !types.fields(block).iter().all(|field| is_read_only(&field.decorations));
    let qualifiers = shader.memory_place(deref).qualifiers;
    let is_word = matches!(types[shader.pointee(deref).ty], Type::Vector(Scalar::I32 | Scalar::U32, 1))
        && shader.component_of(deref).is_none();
    let has_natural_layout = types.block_rules(block).is_some_and(|rules| rules.packing == Packing::Std430);
    let buffer = Buffer {
        variable: id,
        block,
        size: types.block_rules(block).map_or(0, |rules| types.extent(block, rules).size),
        is_raw: is_counter,
        is_storage: is_counter || *mode == Mode::Ssbo,
        is_coherent: qualifiers.intersects(Access::COHERENT | Access::VOLATILE),
        needs_atomic_words: shader.function[access].flags.contains(Flags::ATOMIC) && !(is_word && has_natural_layout),
        // WebGPU lets no vertex shader bind a writable buffer.
        is_writable: matches!(op, Op::store_deref | Op::deref_atomic) || (may_write && shader.stage != Stage::Vertex),
    };
    Ok((binding, buffer))
}

fn raw_block(types: &mut Types, name: &str, buffer: &Buffer) -> TypeId {
    // The elements of an array in a uniform buffer are 16 bytes apart.
    let ty = if buffer.is_storage {
        types.array(TypeId::UINT, 0)
    } else {
        types.array(TypeId::vector(Scalar::U32, 4), buffer.size.div_ceil(16))
    };
    let fields = vec![Field { name: "words".into(), ty, ..Field::default() }];
    types.add_struct(StructType { name: name.into(), fields, is_block: true, packing: Some(Packing::Std430) })
}

fn declare(shader: &mut Shader, binding: ResourceBinding, buffer: &Buffer, lacking: Widths) -> Declared {
    let original = shader.variables[buffer.variable].clone();
    let types = &mut shader.types;
    let is_counter = original.mode == Mode::Uniform && buffer.is_storage;
    let block_name = if is_counter { "AtomicCounters".into() } else { types.name(buffer.block) };
    let is_raw = buffer.is_raw || (buffer.needs_atomic_words && buffer.is_writable);
    let mut stored = None;
    if !is_raw && let Some(rules) = types.block_rules(buffer.block) {
        stored = Retyper { types, lacking, is_uniform: !buffer.is_storage }.retype(buffer.block, rules);
    }
    let ty = stored.unwrap_or_else(|| raw_block(types, &block_name, buffer));
    let name = match original.mode {
        Mode::Uniform if is_counter => "counters".into(),
        Mode::Uniform => "uniforms".into(),
        _ if original.name.is_empty() => block_name.to_lowercase(),
        _ => original.name,
    };
    let mut access = Access::empty();
    access.set(Access::READONLY, !buffer.is_writable);
    access.set(Access::COHERENT, buffer.is_coherent && buffer.is_writable);
    let decorations =
        Decorations { set: Some(binding.group), descriptor: Some(binding.binding), access, ..Decorations::default() };
    let mode = if buffer.is_storage { Mode::Ssbo } else { Mode::Ubo };
    let variable =
        shader.variables.push(Variable { decorations, span: original.span, ..Variable::new(name, ty, mode) });
    Declared { variable, is_raw: stored.is_none() }
}

/// Follows a chain through the new type, in which members keep their names. A row-major matrix is stored as an array
/// of rows, so a chain that ends at one of its columns gives the matrix, and the column's index apart.
fn follow(b: &mut Builder, root: Value, deref: Value) -> (Value, Option<Value>) {
    let member = |b: &mut Builder, parent, name: &str| {
        let position = b.shader.types.fields(b.shader.pointee(parent).ty).iter().position(|field| field.name == name);
        b.deref_struct(parent, position.expect("every member with data is kept") as u32)
    };
    let path = b.shader.deref_path(deref);
    let MemoryPlace { block, rules, .. } = b.shader.memory_place(deref);
    let mut at = root;
    let mut column = None;
    if b.shader.pointee(deref).mode == Mode::Uniform
        && let Some(loose) = b.shader.root_variable(deref)
    {
        at = member(b, at, &b.shader.variables[loose].name.clone());
    }
    let start = path.iter().position(|&link| link == block).unwrap_or(0);
    for &[parent, link] in path[start..].array_windows() {
        let outer = b.shader.pointee(parent).ty;
        let index = b.function().args(link).get(1).copied();
        match (b.shader.types[outer], index) {
            (Type::Matrix { .. }, Some(index)) if rules.row_major => column = Some(index),
            (_, Some(index)) => {
                at = b.deref_array(at, index);
                if let Some(column) = column.take() {
                    at = b.deref_array(at, column);
                }
            }
            _ => at = member(b, at, &b.shader.member(link).name.clone()),
        }
    }
    (at, column)
}

fn by_type(b: &mut Builder, access: Value, root: Value) -> Action {
    let Inst { op, shape, imm, .. } = b.function()[access];
    let mut args = b.function().copy_args(access);
    let (at, column) = follow(b, root, args[0]);
    let own = b.shader.types.shape(b.shader.pointee(args[0]).ty).unwrap_or_default();
    // A column of a row-major matrix has a component in each row.
    let component = |b: &mut Builder, row: u8| {
        let inner = b.deref_element(at, row.into());
        column.map_or(inner, |column| b.deref_array(inner, column))
    };
    let is_whole = column.is_none()
        && b.shader.types.shape(b.shader.pointee(at).ty).unwrap_or_default().components == own.components;
    match (op, imm) {
        (Op::load_deref, _) => {
            let loaded = if column.is_none() {
                let wider = b.load(at);
                b.swizzle(wider, &[0, 1, 2, 3][..own.components.into()])
            } else {
                let parts: Vec<_> = (0..own.components)
                    .map(|row| {
                        let deref = component(b, row);
                        b.load(deref)
                    })
                    .collect();
                b.vec(&parts)
            };
            Action::Replace(if own.bits == 1 { expr!(b, (ine loaded 0)) } else { loaded })
        }
        (Op::store_deref, Imm::Index(mask)) => {
            let data = if own.bits == 1 { b.b2i(args[1], 32) } else { args[1] };
            if is_whole {
                b.store_masked(at, data, mask);
                return Action::Remove;
            }
            for row in (0..own.components).filter(|row| mask & (1 << row) != 0) {
                let deref = component(b, row);
                let part = b.channel(data, row);
                b.store(deref, part);
            }
            Action::Remove
        }
        _ => {
            args[0] = if is_whole { at } else { component(b, 0) };
            Action::Replace(b.emit(op, shape, imm, &args))
        }
    }
}
