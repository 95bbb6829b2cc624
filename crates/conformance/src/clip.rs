//! Culls a primitive, and clips it to the view volume and the user's planes (OpenGL 4.6 section 13.7).
//!
//! Points and lines are handled as triangles whose last vertex is repeated.

use std::array::from_fn;

use ir::{Builtin, Varyings};

use crate::state::State;

/// The sides of the view volume are left to the rasteriser, unless a vertex is this many times as far out.
const GUARD_BAND: f64 = 64.0;
const MAX_CULL_DISTANCES: u32 = 8;

/// A point of a primitive, as the weight of each of its vertices.
pub type Weights = [f64; 3];

/// The clip-space x, y, z and w of each vertex.
pub type Positions = [[f64; 4]; 3];

/// The distance of each vertex from a plane. The negative side is cut off.
type Distances = [f64; 3];

const VERTEX_WEIGHTS: [Weights; 3] = [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]];

/// `None` if any coordinate is undefined or not finite.
pub fn positions(vertices: &[Varyings]) -> Option<Positions> {
    let position = |index| read_vector(vertex_or_last(vertices, index), Builtin::Position);
    Some([position(0)?, position(1)?, position(2)?])
}

/// The corners of what is left of a point, line or triangle.
pub fn clip(state: &State, vertices: &[Varyings], positions: &Positions) -> Vec<Weights> {
    if is_culled(vertices) {
        return Vec::new();
    }
    let outline = if vertices.len() == 3 { Outline::Closed } else { Outline::Open };
    let mut corners = VERTEX_WEIGHTS[..vertices.len()].to_vec();

    // A point whose centre is outside the view volume is dropped whole, so it has no guard band.
    let side_reach = if vertices.len() == 1 { 1.0 } else { GUARD_BAND };
    for (axis, reach) in [side_reach, side_reach, 1.0].into_iter().enumerate() {
        for sign in [1.0, -1.0] {
            let distances = positions.map(|position| reach * position[3] + sign * position[axis]);
            corners = cut(corners, outline, distances);
        }
    }
    for (plane, equation) in state.enabled_clip_planes() {
        let distances =
            from_fn(|index| user_distance(vertex_or_last(vertices, index), positions[index], plane, equation));
        corners = cut(corners, outline, distances);
    }
    corners
}

fn is_culled(vertices: &[Varyings]) -> bool {
    let is_outside = |vertex, plane| read_float(vertex, Builtin::CullDistance, plane).is_some_and(|away| away < 0.0);
    (0..MAX_CULL_DISTANCES).any(|plane| vertices.iter().all(|vertex| is_outside(vertex, plane)))
}

/// `gl_ClipDistance` if the shader wrote it. Otherwise the plane's equation applies to `gl_ClipVertex` or, failing
/// that, to the position.
fn user_distance(vertex: &Varyings, position: [f64; 4], plane: usize, equation: [f32; 4]) -> f64 {
    if let Some(distance) = read_float(vertex, Builtin::ClipDistance, plane as u32) {
        return distance;
    }
    let clip_vertex = read_vector(vertex, Builtin::ClipVertex).unwrap_or(position);
    dot(clip_vertex, equation.map(f64::from))
}

/// Whether an edge leads from the last corner back to the first.
#[derive(Clone, Copy)]
enum Outline {
    Open,
    Closed,
}

/// One step of Sutherland–Hodgman clipping.
fn cut(corners: Vec<Weights>, outline: Outline, distances: Distances) -> Vec<Weights> {
    if distances.iter().all(|&distance| distance >= 0.0) {
        return corners;
    }
    let mut kept = Vec::new();
    for (index, &from) in corners.iter().enumerate() {
        let to = match outline {
            Outline::Closed => corners[(index + 1) % corners.len()],
            Outline::Open => corners[corners.len() - 1],
        };
        let from_distance = dot(from, distances);
        let to_distance = dot(to, distances);
        let starts_inside = from_distance >= 0.0;
        let ends_inside = to_distance >= 0.0;
        if starts_inside {
            kept.push(from);
        }
        if starts_inside != ends_inside {
            let fall = from_distance - to_distance;
            kept.push(from_fn(|vertex| from[vertex] + (to[vertex] - from[vertex]) * from_distance / fall));
        }
    }
    kept
}

pub fn dot<const N: usize>(a: [f64; N], b: [f64; N]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

fn vertex_or_last(vertices: &[Varyings], index: usize) -> &Varyings {
    &vertices[index.min(vertices.len() - 1)]
}

fn read_float(vertex: &Varyings, builtin: Builtin, word: u32) -> Option<f64> {
    vertex.builtin(builtin, word).map(|bits| f32::from_bits(bits).into())
}

/// `None` unless all of it is defined and finite.
fn read_vector(vertex: &Varyings, builtin: Builtin) -> Option<[f64; 4]> {
    let component = |axis| read_float(vertex, builtin, axis).filter(|value| value.is_finite());
    Some([component(0)?, component(1)?, component(2)?, component(3)?])
}
