//! Splits vectors into their components. The `vec` and `mov` instructions that join the pieces mostly cancel.

use ir::*;
use smallvec::SmallVec;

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
        (Op::fdot, _) => (0..b.shape(args[0]).components).fold(None, |sum, component| {
            let [x, y] = [args[0], args[1]].map(|arg| b.channel(arg, component));
            let product = b.fmul(x, y);
            Some(sum.map_or(product, |sum| b.fadd(sum, product)))
        }),
        (_, Imm::Swizzle(picks)) if b.function()[args[0]].op == Op::vec => {
            Some(b.swizzle(args[0], &picks[..shape.components.into()]))
        }
        _ if is_per_component && shape.components > 1 && !op.is(Attributes::EFFECT) => {
            let mut parts = b.function().copy_args(value);
            let mut components = [value; 4];
            let components = &mut components[..shape.components.into()];
            for (result, component) in components.iter_mut().zip(0..) {
                for (part, &arg) in parts.iter_mut().zip(&args) {
                    *part = if b.shape(arg).components > 1 { b.channel(arg, component) } else { arg };
                }
                *result = b.emit(op, Shape::scalar(shape.bits), imm, &parts);
            }
            Some(b.vec(components))
        }
        _ => None,
    }
}

pub fn load_const_to_scalar(shader: &mut Shader) -> bool {
    rewrite(shader, |b, value| {
        let shape = b.shape(value);
        let Some(parts) = b.function().constant(value).filter(|_| shape.components > 1) else { return Action::Keep };
        let parts: SmallVec<[Value; 4]> =
            parts[..shape.components.into()].iter().map(|&part| b.constant(shape.bits, &[part])).collect();
        Action::Replace(b.emit(Op::vec, shape, Imm::None, &parts))
    })
}

/// Splits the results of `if` and `loop`, and the parameters of `loop`.
pub fn phis_to_scalar(shader: &mut Shader) -> bool {
    let body = shader.function.body;
    let progress = split_phis(&mut shader.function, body, Vec::new());
    if progress {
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
    }
    progress
}

/// Makes each vector phi a `vec` of new scalar ones. `values` are those for the loop that the region is the body of.
fn split_phis(function: &mut Function, region: RegionId, mut values: Vec<Value>) -> bool {
    let mut progress = !values.is_empty();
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
