//! Turns the accesses of inputs, outputs, uniforms and uniform blocks into intrinsics with offsets.
//!
//! It assigns driver locations if there are none. System values and opaque uniforms get none, and keep their derefs.

use ir::*;
use smallvec::SmallVec;

use super::{accessed_variable, assign_var_locations, load_whole_vector, store_whole_vector, uniforms};
use crate::lower::vector_of;

type Operands = SmallVec<[Value; 4]>;

pub fn lower_io(shader: &mut Shader) -> bool {
    let is_numbered = assign_var_locations(shader);
    let progress = rewrite(shader, |b, value| {
        let Some(var) = accessed_variable(b.shader, value) else { return Action::Keep };
        if b.shader.variables[var].decorations.driver_location.is_none() {
            return Action::Keep;
        }
        let op = b.function()[value].op;
        let deref = b.function().args(value)[0];
        match (op, b.shader.variables[var].mode) {
            (Op::store_deref, _) => {
                store_whole_vector(b, value, &mut |b, deref, vector, mask| store(b, var, deref, vector, mask));
                Action::Remove
            }
            (_, Mode::Ubo) => Action::Replace(uniforms::load_ubo(b, var, deref)),
            // Without barycentric intrinsics there is nothing to turn these into.
            _ if op != Op::load_deref && !b.shader.options.use_interpolated_input_intrinsics => Action::Keep,
            _ => Action::Replace(load_whole_vector(b, deref, |b, deref| load(b, value, var, deref))),
        }
    });
    progress | is_numbered
}

/// The vertex, if the variable has any, and the offset in the units of the type size.
fn address(b: &mut Builder, var: VarId, deref: Value) -> Operands {
    let type_size = b.shader.info.type_size.expect("locations");
    let path = b.shader.deref_path(deref);
    let vertex = b.shader.variables[var].decorations.per_vertex.then(|| b.function().args(path[1])[1]);
    let within_vertex = if vertex.is_some() { &path[1..] } else { &path[..] };
    let mut offset = b.word(0);
    for &[parent, link] in within_vertex.array_windows() {
        let types = &b.shader.types;
        let Deref { ty, index, .. } = b.shader.pointee(link);
        let size = type_size.of(types, ty);
        let fields = types.fields(b.shader.pointee(parent).ty);
        let before: u32 = fields.iter().take(index as usize).map(|field| type_size.of(types, field.ty)).sum();
        offset = match *b.function().args(link) {
            [_, index] => expr!(b, (iadd (imul index size) offset)),
            _ => expr!(b, (iadd offset before)),
        };
    }
    vertex.into_iter().chain([offset]).collect()
}

fn store(b: &mut Builder, var: VarId, deref: Value, vector: Value, mask: u32) {
    let mut operands = address(b, var, deref);
    operands.insert(0, vector);
    let is_per_vertex = b.shader.variables[var].decorations.per_vertex;
    let op = if is_per_vertex { Op::store_per_vertex_output } else { Op::store_output };
    b.emit(op, Shape::NONE, Imm::Io(Io { var, component: 0, write_mask: mask as u8 }), &operands);
}

fn load(b: &mut Builder, access: Value, var: VarId, deref: Value) -> Value {
    let shape = b.shader.types.shape(b.shader.pointee(deref).ty).expect("a vector");
    let mut operands = address(b, var, deref);
    let is_per_vertex = b.shader.variables[var].decorations.per_vertex;
    let op = match b.shader.variables[var].mode {
        Mode::Uniform => Op::load_uniform,
        Mode::Out if is_per_vertex => Op::load_per_vertex_output,
        Mode::Out => Op::load_output,
        _ if is_per_vertex => Op::load_per_vertex_input,
        _ => match barycentrics(b, access, var, deref) {
            Some(weights) => {
                operands.insert(0, weights);
                Op::load_interpolated_input
            }
            None => Op::load_input,
        },
    };
    b.emit(op, shape, Imm::Io(Io { var, ..Io::default() }), &operands)
}

/// `None` for an input that is not interpolated by the shader.
fn barycentrics(b: &mut Builder, access: Value, var: VarId, deref: Value) -> Option<Value> {
    let shader = &*b.shader;
    let mut qualifiers = vec![&shader.variables[var].decorations];
    for link in shader.deref_path(deref) {
        if shader.function[link].op == Op::deref_struct {
            qualifiers.push(&shader.member(link).decorations);
        }
    }
    let interp_mode = qualifiers.iter().rev().find_map(|found| found.interpolation);
    let is_smooth = interp_mode != Some(Interpolation::Flat)
        && matches!(shader.types[shader.pointee(deref).ty].scalar(), Some(Scalar::F16 | Scalar::F32));
    if shader.stage != Stage::Fragment || !shader.options.use_interpolated_input_intrinsics || !is_smooth {
        return None;
    }
    let op = match shader.function[access].op {
        Op::interp_deref_at_offset => Op::load_barycentric_at_offset,
        Op::interp_deref_at_sample => Op::load_barycentric_at_sample,
        Op::load_deref if qualifiers.iter().any(|found| found.sample) => Op::load_barycentric_sample,
        Op::load_deref if qualifiers.iter().all(|found| !found.centroid) => Op::load_barycentric_pixel,
        _ => Op::load_barycentric_centroid,
    };
    let args = shader.function.copy_args(access);
    Some(b.emit(op, Shape::new(32, 2), Imm::Barycentric(Barycentric { interp_mode }), &args[1..]))
}

/// Splits the intrinsics of inputs and outputs, so that each moves one component.
pub fn to_scalar(shader: &mut Shader) -> bool {
    rewrite(shader, |b, value| {
        let Inst { op, shape, imm: Imm::Io(io), .. } = b.function()[value] else { return Action::Keep };
        let mut args = b.function().copy_args(value);
        let whole = if shape == Shape::NONE { b.shape(args[0]) } else { shape };
        if whole.components == 1 || op == Op::load_uniform {
            return Action::Keep;
        }
        let part = |index: u8| {
            Imm::Io(Io {
                component: io.component.saturating_add(index * whole.bits.div_ceil(32)),
                write_mask: io.write_mask.min(1),
                ..io
            })
        };
        if shape != Shape::NONE {
            let load = |b: &mut Builder, index| b.emit(op, Shape::scalar(shape.bits), part(index), &args);
            return Action::Replace(vector_of(b, shape.components, load));
        }
        let vector = args[0];
        for index in (0..whole.components).filter(|index| io.write_mask & (1 << index) != 0) {
            args[0] = b.channel(vector, index);
            b.emit(op, shape, part(index), &args);
        }
        Action::Remove
    })
}
