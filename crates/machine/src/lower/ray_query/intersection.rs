//! [`Tracer::intersect`](super::Tracer::intersect) as ordinary code.

use ir::*;

use super::Ray;
use crate::bvh::{self, box_node};

/// Rounding must never lose a hit, so a ray leaves each box a little late.
const BOX_GROWTH: f64 = 1.0 + 1.0 / (1 << 20) as f64;
/// Putting each of these pairs in order sorts four things.
const SORTING_NETWORK: [(usize, usize); 5] = [(0, 1), (2, 3), (0, 2), (1, 3), (1, 2)];

/// Gives the word at an offset in the node.
type Load<'a> = &'a mut dyn FnMut(&mut Builder, u32) -> Value;

pub(super) fn intersect(b: &mut Builder, load: Load, id: Value, ray: Ray) -> [Value; 4] {
    let answer = b.local_like(Shape::new(32, 4));
    let is_box = expr!(b, (ieq (iand id {bvh::KIND_MASK}) {bvh::BOX}));
    b.begin_if(is_box);
    let children = enter_children(b, load, ray);
    b.store(answer, children);
    b.begin_else();
    let crossing = cross_triangle(b, load, ray);
    b.store(answer, crossing);
    b.end_if();
    let answer = b.load(answer);
    [0, 1, 2, 3].map(|word| b.channel(answer, word))
}

/// A point of the node, as seen from the ray's origin.
fn point(b: &mut Builder, load: Load, offset: u32, ray: Ray) -> Value {
    let coordinates = [0, 4, 8].map(|axis| load(b, offset + axis));
    expr!(b, (fsub {b.vec(&coordinates)} {ray.origin}))
}

#[derive(Clone, Copy)]
struct Child {
    id: Value,
    /// Where the ray enters it.
    t: Value,
}

fn enter_children(b: &mut Builder, load: Load, ray: Ray) -> Value {
    let mut children = [0, 1, 2, 3].map(|place| enter_child(b, load, place, ray));
    for (first, second) in SORTING_NETWORK {
        let [one, other] = [children[first], children[second]];
        let are_swapped = b.flt(other.t, one.t);
        children[first] = Child { id: b.bcsel(are_swapped, other.id, one.id), t: b.fmin(one.t, other.t) };
        children[second] = Child { id: b.bcsel(are_swapped, one.id, other.id), t: b.fmax(one.t, other.t) };
    }
    b.vec(&children.map(|child| child.id))
}

/// One that the ray misses is no node, and infinitely far.
fn enter_child(b: &mut Builder, load: Load, place: u32, ray: Ray) -> Child {
    let corners = box_node::CORNERS + 24 * place;
    let [least, greatest] =
        [corners, corners + 12].map(|corner| expr!(b, (fmul {point(b, load, corner, ray)} {ray.inverse_direction})));
    let goes_backwards = expr!(b, (flt {ray.inverse_direction} 0.0));
    let entries = b.bcsel(goes_backwards, greatest, least);
    let exits = b.bcsel(goes_backwards, least, greatest);

    // A ray that runs within a face gives a NaN, which the extremes pass over. It is then inside along that axis.
    let t = expr!(b, (fmax {b.fold_channels(Op::fmax, entries)} 0.0));
    let exit = expr!(b, (fmin {b.fold_channels(Op::fmin, exits)} {ray.most_t}));
    let is_entered = expr!(b, (fge (fmul exit BOX_GROWTH) t));
    Child {
        id: expr!(b, (bcsel is_entered {load(b, 4 * place)} {bvh::NO_NODE})),
        t: expr!(b, (bcsel is_entered t {f64::INFINITY})),
    }
}

/// A corner weighs as much as the volume that the ray spans with the opposite edge. Two triangles get exactly opposite
/// volumes from an edge that they share, so no ray slips between them.
fn cross_triangle(b: &mut Builder, load: Load, ray: Ray) -> Value {
    let direction = ray.direction;
    let per_square = expr!(b, (frcp {dot(b, direction, direction)}));
    let corners = [0, 12, 24].map(|offset| point(b, load, offset, ray));
    let depths = corners.map(|corner| expr!(b, (fmul {dot(b, corner, direction)} per_square)));
    // Sliding a corner along the ray changes no volume, and keeps a small, far triangle from cancelling away.
    let [first, second, third] = [0, 1, 2].map(|at| expr!(b, (ffma direction (fneg {depths[at]}) {corners[at]})));
    let weights = [(third, second), (first, third), (second, first)].map(|(from, to)| {
        let normal = cross(b, from, to);
        dot(b, direction, normal)
    });

    let all = b.vec(&weights);
    let total = b.fold_channels(Op::fadd, all);
    let is_on_front = expr!(b, (iand (flt 0.0 total) (fge {b.fold_channels(Op::fmin, all)} 0.0)));
    let is_on_back = expr!(b, (iand (flt total 0.0) (fge 0.0 {b.fold_channels(Op::fmax, all)})));
    let is_hit = b.ior(is_on_front, is_on_back);
    let depths = b.vec(&depths);
    let scaled_t = expr!(b, (bcsel is_hit {dot(b, all, depths)} {f64::INFINITY}));
    let divisor = expr!(b, (bcsel is_hit total 1.0));
    b.vec(&[scaled_t, divisor, weights[1], weights[2]])
}

fn dot(b: &mut Builder, one: Value, other: Value) -> Value {
    let products = b.fmul(one, other);
    b.fold_channels(Op::fadd, products)
}

fn cross(b: &mut Builder, one: Value, other: Value) -> Value {
    let [one_next, other_next] = [one, other].map(|vector| b.swizzle(vector, &[1, 2, 0]));
    let [one_last, other_last] = [one, other].map(|vector| b.swizzle(vector, &[2, 0, 1]));
    expr!(b, (fsub (fmul one_next other_last) (fmul one_last other_next)))
}
