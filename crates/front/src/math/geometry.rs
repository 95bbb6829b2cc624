//! Functions of whole vectors: lengths, directions, reflection and refraction.

use ir::{Builder, Op, Value};

use super::{chain, float_with, with_float};

pub fn length(b: &mut Builder, x: Value) -> Value {
    if b.shape(x).components == 1 {
        return b.fabs(x);
    }
    let square = b.fdot(x, x);
    b.fsqrt(square)
}

pub fn distance(b: &mut Builder, x: Value, y: Value) -> Value {
    let difference = b.fsub(x, y);
    length(b, difference)
}

pub fn normalize(b: &mut Builder, x: Value) -> Value {
    if b.shape(x).components == 1 {
        return b.fsign(x);
    }
    let square = b.fdot(x, x);
    let scale = b.frsq(square);
    b.fmul(x, scale)
}

pub fn cross(b: &mut Builder, x: Value, y: Value) -> Value {
    const YZX: [u8; 3] = [1, 2, 0];
    const ZXY: [u8; 3] = [2, 0, 1];
    let mut product = |of_x: &[u8], of_y: &[u8]| {
        let x = b.swizzle(x, of_x);
        let y = b.swizzle(y, of_y);
        b.fmul(x, y)
    };
    let plus = product(&YZX, &ZXY);
    let minus = product(&ZXY, &YZX);
    b.fsub(plus, minus)
}

pub fn faceforward(b: &mut Builder, normal: Value, incident: Value, reference: Value) -> Value {
    let cosine = b.fdot(reference, incident);
    let flipped = b.fneg(normal);
    let is_facing = with_float(b, Op::flt, cosine, 0.0);
    b.bcsel(is_facing, normal, flipped)
}

pub fn reflect(b: &mut Builder, incident: Value, normal: Value) -> Value {
    let cosine = b.fdot(normal, incident);
    let minus_two = b.float_like(cosine, -2.0);
    let twice = b.fmul(cosine, minus_two);
    chain(b, Op::fmul, Op::fadd, [twice, normal, incident])
}

pub fn refract(b: &mut Builder, incident: Value, normal: Value, eta: Value) -> Value {
    let cosine = b.fdot(normal, incident);
    let cosine_squared = b.fmul(cosine, cosine);
    let sine_squared = float_with(b, 1.0, Op::fsub, cosine_squared);
    let bent = chain(b, Op::fmul, Op::fmul, [eta, eta, sine_squared]);
    let k = float_with(b, 1.0, Op::fsub, bent);
    let root = b.fsqrt(k);
    let weight = chain(b, Op::fmul, Op::fadd, [eta, cosine, root]);
    let along_normal = b.fmul(weight, normal);
    let refracted = chain(b, Op::fmul, Op::fsub, [eta, incident, along_normal]);
    let is_total = with_float(b, Op::flt, k, 0.0);
    let zero = b.float_like(k, 0.0);
    b.bcsel(is_total, zero, refracted)
}
