//! Splits vectors into their components. The `vec` and `mov` instructions that join the pieces mostly cancel.

use ir::*;
use smallvec::SmallVec;

use super::vector_of;

/// Splits ALU ops, dot products, derivatives and the subgroup ops that work on each component alone.
pub fn alu_to_scalar(shader: &mut Shader) -> bool {
    let has_vector = |inst: &Inst| inst.shape.components > 1 || matches!(inst.op, Op::fdot | Op::mov);
    rewrite_where(shader, has_vector, |b, value| scalars(b, value).into())
}

fn scalars(b: &mut Builder, value: Value) -> Option<Value> {
    let Inst { op, shape, imm, .. } = b.function()[value];
    let args = b.function().copy_args(value);
    let is_per_component = op.is_alu() || matches!(op.signature(), Signature::Other { result: "=", .. });
    match (op, imm) {
        (Op::fdot, _) => dot_product(b, args[0], args[1]),
        (_, Imm::Swizzle(picks)) if b.function()[args[0]].op == Op::vec => {
            Some(b.swizzle(args[0], &picks[..shape.components.into()]))
        }
        _ if is_per_component && shape.components > 1 && !op.is(Attributes::EFFECT) => {
            let mut parts = b.function().copy_args(value);
            Some(vector_of(b, shape.components, |b, component| {
                for (part, &arg) in parts.iter_mut().zip(&args) {
                    *part = if b.shape(arg).components > 1 { b.channel(arg, component) } else { arg };
                }
                b.emit(op, Shape::scalar(shape.bits), imm, &parts)
            }))
        }
        _ => None,
    }
}

fn dot_product(b: &mut Builder, x: Value, y: Value) -> Option<Value> {
    let mut sum = None;
    for component in 0..b.shape(x).components {
        let product = expr!(b, (fmul {b.channel(x, component)} {b.channel(y, component)}));
        sum = Some(sum.map_or(product, |sum| b.fadd(sum, product)));
    }
    sum
}

pub fn load_const_to_scalar(shader: &mut Shader) -> bool {
    rewrite(shader, |b, value| {
        let shape = b.shape(value);
        let Some(parts) = b.function().constant(value) else { return Action::Keep };
        if shape.components == 1 {
            return Action::Keep;
        }
        let parts: SmallVec<[Value; 4]> =
            parts[..shape.components.into()].iter().map(|&part| b.constant(shape.bits, &[part])).collect();
        Action::Replace(b.emit(Op::vec, shape, Imm::None, &parts))
    })
}

/// Splits the results of `if` and `loop`, and the parameters of `loop`.
pub fn phis_to_scalar(shader: &mut Shader) -> bool {
    let function = &shader.function;
    let mut phis = function.controls.values().flat_map(|control| control.params.iter().chain(&control.results));
    let may_have_vectors = phis.any(|&phi| function.shape(phi).components > 1);
    let body = function.body;
    if !may_have_vectors || !split_phis(&mut shader.function, body, Vec::new()) {
        return false;
    }
    // The jumps, and the loops for their first iteration, now pass each component on its own.
    rewrite_where(
        shader,
        |inst| inst.op.is(Attributes::JUMP),
        |b, value| {
            if b.function()[value].op != Op::r#if {
                let args = b.function().copy_args(value);
                let parts: SmallVec<[Value; 8]> = args.into_iter().flat_map(|arg| b.channels(arg)).collect();
                b.shader.function.set_args(value, &parts);
            }
            Action::Keep
        },
    );
    true
}

/// Makes each vector phi a `vec` of new scalar ones. `values` are put at the start of the region: the `vec`s for
/// the parameters of the loop whose body it is.
fn split_phis(function: &mut Function, region: RegionId, mut values: Vec<Value>) -> bool {
    let mut progress = !values.is_empty();
    values.reserve(function.regions[region].len());
    for value in std::mem::take(&mut function.regions[region]) {
        values.push(value);
        let Some(id) = function.control_id(value) else { continue };
        let mut control = std::mem::take(&mut function.controls[id]);
        let mut params = split(function, &mut control.params);
        for &inner in &control.regions {
            progress |= split_phis(function, inner, std::mem::take(&mut params));
        }
        let results = split(function, &mut control.results);
        progress |= !results.is_empty();
        values.extend(results);
        function.controls[id] = control;
    }
    function.regions[region] = values;
    progress
}

fn split(function: &mut Function, phis: &mut Vec<Value>) -> Vec<Value> {
    let mut vectors = Vec::new();
    for phi in std::mem::take(phis) {
        let Inst { shape, origin, .. } = function[phi];
        let first = phis.len();
        if shape.components == 1 {
            phis.push(phi);
        } else {
            phis.extend((0..shape.components).map(|_| function.create_phi(Shape::scalar(shape.bits), origin)));
            function.redefine(phi, Op::vec, &phis[first..]);
            vectors.push(phi);
        }
    }
    vectors
}
