//! Culling and clipping (OpenGL 4.6 section 13.7).

use std::array::from_fn;

use ir::{Builtin, Varyings};

use crate::state::State;

/// The sides of the view volume are left to the rasteriser, unless a vertex is this many times as far out.
const GUARD_BAND: f64 = 64.0;
const MAX_DISTANCES: u32 = 8;

/// A point of a primitive, as the weight of each of its vertices.
pub type Weights = [f64; 3];

pub fn dot<const N: usize>(a: [f64; N], b: [f64; N]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

fn float(vertex: &Varyings, builtin: Builtin, word: u32) -> Option<f64> {
    vertex.builtin(builtin, word).map(|bits| f32::from_bits(bits).into())
}

/// `None` unless all of it is defined and finite.
pub fn vector(vertex: &Varyings, builtin: Builtin) -> Option<[f64; 4]> {
    Some(from_fn(|axis| float(vertex, builtin, axis as u32).unwrap_or(f64::NAN)))
        .filter(|v| v.iter().all(|x| x.is_finite()))
}

/// The corners of what is left of a point, line or triangle.
pub fn clip(state: &State, vertices: &[Varyings], positions: &[[f64; 4]; 3]) -> Vec<Weights> {
    let is_culled_by = |word| vertices.iter().all(|v| float(v, Builtin::CullDistance, word).is_some_and(|d| d < 0.0));
    if (0..MAX_DISTANCES).any(is_culled_by) {
        return Vec::new();
    }
    let reach = if vertices.len() == 1 { 1.0 } else { GUARD_BAND };
    let volume = [(0, reach), (1, reach), (2, 1.0)]
        .into_iter()
        .flat_map(|(axis, reach)| [1.0, -1.0].map(|sign| positions.map(|at| reach * at[3] + sign * at[axis])));
    let planes = state.clip_planes().map(|(plane, equation)| {
        from_fn(|index| {
            let vertex = &vertices[index.min(vertices.len() - 1)];
            let eye = || vector(vertex, Builtin::ClipVertex).unwrap_or(positions[index]);
            float(vertex, Builtin::ClipDistance, plane).unwrap_or_else(|| dot(eye(), equation.map(f64::from)))
        })
    });
    let corners = (0..vertices.len()).map(|corner| from_fn(|index| f64::from(index == corner))).collect();
    volume.chain(planes).fold(corners, |corners, distances| cut(corners, distances, vertices.len() == 3))
}

/// Keeps the side of a plane where the distance, given at each vertex, is not negative.
fn cut(corners: Vec<Weights>, distances: [f64; 3], is_closed: bool) -> Vec<Weights> {
    if distances.iter().all(|&distance| distance >= 0.0) {
        return corners;
    }
    let mut kept = Vec::new();
    for (index, &here) in corners.iter().enumerate() {
        let next = if is_closed { corners[(index + 1) % corners.len()] } else { corners[corners.len() - 1] };
        let [near, far] = [here, next].map(|corner| dot(corner, distances));
        kept.extend((near >= 0.0).then_some(here));
        if (near >= 0.0) != (far >= 0.0) {
            kept.push(from_fn(|vertex| here[vertex] + (next[vertex] - here[vertex]) * near / (near - far)));
        }
    }
    kept
}
