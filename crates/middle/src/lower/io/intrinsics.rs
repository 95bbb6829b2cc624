//! Turns the accesses of inputs, outputs, uniforms and uniform blocks into intrinsics with offsets.

use ir::*;
use smallvec::SmallVec;

use super::{assign_var_locations, is_access, load_whole_vector, store_whole_vector, uniforms};

type Operands = SmallVec<[Value; 4]>;

pub fn lower_io(shader: &mut Shader) -> bool {
    let is_numbered = assign_var_locations(shader);
    let progress = rewrite(shader, |b, value| {
        let op = b.function()[value].op;
        let args = b.function().copy_args(value);

        let root = args.first().filter(|_| is_access(op)).and_then(|&deref| b.shader.root_variable(deref));
        let Some(var) = root.filter(|&id| b.shader.variables[id].decorations.driver_location.is_some()) else {
            return Action::Keep;
        };
        match (op, b.shader.variables[var].mode) {
            (Op::store_deref, _) => {
                store_whole_vector(b, value, &mut |b, deref, vector, mask| store(b, var, deref, vector, mask));
                Action::Remove
            }
            (_, Mode::Ubo) => Action::Replace(uniforms::load_ubo(b, var, args[0])),
            // Without barycentric intrinsics there is nothing to turn these into.
            _ if op != Op::load_deref && !b.shader.options.use_interpolated_input_intrinsics => Action::Keep,
            _ => Action::Replace(load_whole_vector(b, args[0], |b, deref| load(b, value, var, deref))),
        }
    });
    progress | is_numbered
}

pub(super) fn sum(b: &mut Builder, start: u32, steps: &[Step]) -> Value {
    let start = b.word(start);
    steps.iter().fold(start, |sum, &Step { index, stride, .. }| expr!(b, (iadd (imul index stride) sum)))
}

/// The vertex, if the variable has any, and the offset in the units of the type size.
fn address(b: &mut Builder, var: VarId, deref: Value) -> Operands {
    let type_size = b.shader.info.type_size.expect("locations");
    let path = b.shader.deref_path(deref);
    let vertex = b.shader.variables[var].decorations.per_vertex.then(|| b.function().args(path[1])[1]);
    let mut offset = b.word(0);
    for &[parent, link] in path[usize::from(vertex.is_some())..].array_windows() {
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
    let op = if operands.len() == 3 { Op::store_per_vertex_output } else { Op::store_output };
    b.emit(op, Shape::NONE, Imm::Io(Io { var, component: 0, write_mask: mask as u8 }), &operands);
}

fn load(b: &mut Builder, access: Value, var: VarId, deref: Value) -> Value {
    let shape = b.shader.types.shape(b.shader.pointee(deref).ty).expect("a vector");
    let mut operands = address(b, var, deref);
    let op = match (b.shader.variables[var].mode, operands.len() == 2) {
        (Mode::Uniform, _) => Op::load_uniform,
        (Mode::Out, true) => Op::load_per_vertex_output,
        (Mode::Out, false) => Op::load_output,
        (_, true) => Op::load_per_vertex_input,
        _ => barycentrics(b, access, var, deref).map_or(Op::load_input, |weights| {
            operands.insert(0, weights);
            Op::load_interpolated_input
        }),
    };
    b.emit(op, shape, Imm::Io(Io { var, ..Io::default() }), &operands)
}

/// `None` for an input that is not interpolated by the shader.
fn barycentrics(b: &mut Builder, access: Value, var: VarId, deref: Value) -> Option<Value> {
    let shader = &*b.shader;
    let members = shader.deref_path(deref).into_iter().filter(|&link| shader.function[link].op == Op::deref_struct);
    let member = |link| {
        &shader.types.fields(shader.pointee(shader.function.args(link)[0]).ty)[shader.pointee(link).index as usize]
            .decorations
    };
    let qualifiers: Vec<_> = [&shader.variables[var].decorations].into_iter().chain(members.map(member)).collect();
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
        let (Inst { op, shape, imm: Imm::Io(io), .. }, mut args) = (b.function()[value], b.function().copy_args(value))
        else {
            return Action::Keep;
        };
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
            let parts: Operands =
                (0..shape.components).map(|index| b.emit(op, Shape::scalar(shape.bits), part(index), &args)).collect();
            return Action::Replace(b.vec(&parts));
        }
        let vector = args[0];
        for index in (0..whole.components).filter(|index| io.write_mask >> index & 1 != 0) {
            args[0] = b.channel(vector, index);
            b.emit(op, shape, part(index), &args);
        }
        Action::Remove
    })
}
