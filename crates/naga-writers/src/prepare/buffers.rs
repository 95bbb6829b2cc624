//! Gives each buffer that is used one variable, whose type naga lays out as the application expects.
//!
//! Loose uniforms and push constants become uniform blocks, and atomic counters storage blocks. Where [`super::stored`]
//! finds no type, or several blocks share a binding, the buffer is an array of words and accesses compute offsets.

use std::collections::BTreeMap;

use ir::*;
use link::bindings::ResourceBinding;
use middle::lower::words::Widths;
use source::Diagnostic;

use super::stored::Retyper;
use crate::{Bindings, Refusal, Result, bindings};

/// All that the source says about one binding.
struct Buffer {
    /// The first variable that is accessed there, and the block's type.
    variable: VarId,
    block: TypeId,
    size: u32,
    is_raw: bool,
    is_storage: bool,
    is_writable: bool,
    is_coherent: bool,
    /// Some load is atomic, of a type that has no atomic form.
    needs_atomic_words: bool,
}

pub fn retype(shader: &mut Shader, lacking: Widths, bindings: &Bindings, warnings: &mut Vec<Diagnostic>) -> Result<()> {
    let default_block = default_block(shader, warnings);
    let mut accesses = Vec::new();
    shader.function.walk(shader.function.body, &mut |value| accesses.extend(is_access(shader, value).then_some(value)));
    let mut buffers = BTreeMap::<_, Buffer>::new();
    let mut bound = SideTable::<Value, Option<ResourceBinding>>::default();
    for access in accesses {
        let (binding, found) = describe(shader, access, default_block, bindings)?;
        bound[access] = Some(binding);
        let Some(known) = buffers.get_mut(&binding) else {
            buffers.insert(binding, found);
            continue;
        };
        known.is_raw |= found.is_raw || known.block != found.block;
        known.is_writable |= found.is_writable;
        known.is_coherent |= found.is_coherent;
        known.needs_atomic_words |= found.needs_atomic_words;
        known.is_storage |= found.is_storage;
        known.size = known.size.max(found.size);
    }
    let declared = buffers.into_iter().map(|(binding, buffer)| (binding, declare(shader, binding, &buffer, lacking)));
    let declared = BTreeMap::from_iter(declared);
    let mut refusal = None;
    rewrite(shader, |b, access| {
        let Some(binding) = bound[access] else { return Action::Keep };
        let (variable, is_raw) = declared[&binding];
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
    matches!(
        shader.function[value].op,
        Op::load_deref | Op::store_deref | Op::deref_atomic | Op::deref_buffer_array_length
    ) && matches!(
        shader.pointee(shader.function.args(value)[0]).mode,
        Mode::Uniform | Mode::Ubo | Mode::Ssbo | Mode::PushConstant
    )
}

fn default_block(shader: &mut Shader, warnings: &mut Vec<Diagnostic>) -> TypeId {
    let is_loose = |variable: &&Variable| variable.mode == Mode::Uniform && shader.types.scalar_count(variable.ty) > 0;
    let fields = shader.variables.values().filter(is_loose).map(
        |Variable { name, ty, decorations, initializer, span, .. }| {
            let message = || format!("the output cannot initialise `{name}`: the application must set it");
            warnings.extend((!initializer.is_empty()).then(|| Diagnostic::warning(*span, message())));
            Field {
                name: name.clone(),
                ty: *ty,
                decorations: Decorations { offset: decorations.offset, ..Decorations::default() },
            }
        },
    );
    let fields = fields.collect();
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
        && !shader.function.args(deref).first().is_some_and(|&parent| types.shape(shader.pointee(parent).ty).is_some());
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

/// Also tells whether it is an array of words.
fn declare(shader: &mut Shader, binding: ResourceBinding, buffer: &Buffer, lacking: Widths) -> (VarId, bool) {
    let original = shader.variables[buffer.variable].clone();
    let types = &mut shader.types;
    let is_counter = original.mode == Mode::Uniform && buffer.is_storage;
    let block_name = if is_counter { "AtomicCounters".into() } else { types.name(buffer.block) };
    let is_raw = buffer.is_raw || (buffer.needs_atomic_words && buffer.is_writable);
    let rules = types.block_rules(buffer.block).filter(|_| !is_raw);
    let stored =
        rules.and_then(|rules| Retyper { types, lacking, is_uniform: !buffer.is_storage }.retype(buffer.block, rules));
    let ty = stored.unwrap_or_else(|| {
        let (element, length) = if buffer.is_storage {
            (TypeId::UINT, 0)
        } else {
            (TypeId::vector(Scalar::U32, 4), buffer.size.div_ceil(16))
        };
        let fields = vec![Field { name: "words".into(), ty: types.array(element, length), ..Field::default() }];
        types.add_struct(StructType {
            name: block_name.clone(),
            fields,
            is_block: true,
            packing: Some(Packing::Std430),
        })
    });
    let name = match original.mode {
        Mode::Uniform => if is_counter { "counters" } else { "uniforms" }.into(),
        _ if original.name.is_empty() => block_name.to_lowercase(),
        _ => original.name,
    };
    let mut access = Access::empty();
    access.set(Access::READONLY, !buffer.is_writable);
    access.set(Access::COHERENT, buffer.is_coherent && buffer.is_writable);
    let decorations =
        Decorations { set: Some(binding.group), descriptor: Some(binding.binding), access, ..Decorations::default() };
    let variable = Variable::new(name, ty, if buffer.is_storage { Mode::Ssbo } else { Mode::Ubo });
    (shader.variables.push(Variable { decorations, span: original.span, ..variable }), stored.is_none())
}

/// Follows a chain through the new type, in which members keep their names.
fn follow(b: &mut Builder, root: Value, deref: Value) -> (Value, Option<Value>) {
    let member = |b: &mut Builder, parent, name: &str| {
        let position = b.shader.types.fields(b.shader.pointee(parent).ty).iter().position(|field| field.name == name);
        b.deref_struct(parent, position.expect("every member with data is kept") as u32)
    };
    let path = b.shader.deref_path(deref);
    let MemoryPlace { block, rules, .. } = b.shader.memory_place(deref);
    let mut at = root;
    let mut column = None;
    if let (Mode::Uniform, Some(loose)) = (b.shader.pointee(deref).mode, b.shader.root_variable(deref)) {
        at = member(b, at, &b.shader.variables[loose].name.clone());
    }
    for &[parent, link] in path[path.iter().position(|&link| link == block).unwrap_or(0)..].array_windows() {
        let outer = b.shader.pointee(parent).ty;
        let index = b.function().args(link).get(1).copied();
        match (b.shader.types[outer], index) {
            (Type::Matrix { .. }, Some(index)) if rules.row_major => column = Some(index),
            (_, Some(index)) => {
                at = b.deref_array(at, index);
                at = column.take().map_or(at, |column| b.deref_array(at, column));
            }
            _ => at = member(b, at, &b.shader.types.fields(outer)[b.shader.pointee(link).index as usize].name.clone()),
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
                let parts = Vec::from_iter((0..own.components).map(|row| {
                    let deref = component(b, row);
                    b.load(deref)
                }));
                b.vec(&parts)
            };
            Action::Replace(if own.bits == 1 { expr!(b, (ine loaded 0)) } else { loaded })
        }
        (Op::store_deref, Imm::Index(mask)) => {
            let data = if own.bits == 1 { b.b2i(args[1], 32) } else { args[1] };
            if is_whole {
                b.store_masked(at, data, mask);
            }
            for row in (0..own.components).filter(|row| !is_whole && mask >> row & 1 != 0) {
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
fn by_offset(b: &mut Builder, access: Value, root: Value) -> Option<Action> {
    let Inst { op, shape, imm, .. } = b.function()[access];
    let mut args = b.function().copy_args(access);
    let MemoryPlace { place, rules, component_stride, .. } = b.shader.memory_place(args[0]);
    let variable = &b.shader.variables[b.shader.root_variable(args[0])?];
    let start = variable.decorations.offset.filter(|_| variable.mode == Mode::Uniform).unwrap_or(0);
    let start = b.word(start.wrapping_add(place.offset));
    let offset =
        place.steps.iter().fold(start, |sum, &Step { index, stride, .. }| expr!(b, (iadd sum (imul index stride))));
    let words = Words { array: b.deref_struct(root, 0), offset };
    let component = |b: &mut Builder, index: u8| words.after(b, u32::from(index) * component_stride);
    Some(match (op, imm) {
        (Op::load_deref, _) => {
            let parts = Vec::from_iter((0..shape.components).map(|index| component(b, index).load(b, shape.bits)));
            Action::Replace(b.vec(&parts))
        }
        (Op::store_deref, Imm::Index(mask)) => {
            for index in (0..b.shape(args[1]).components).filter(|index| mask >> index & 1 != 0) {
                let part = b.channel(args[1], index);
                component(b, index).store(b, part);
            }
            Action::Remove
        }
        (_, Imm::Atomic(atomic)) => {
            if shape != Shape::WORD || matches!(atomic.op, AtomicOp::Imin | AtomicOp::Imax | AtomicOp::Fadd) {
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
