//! The primitive generator: cuts a patch's domain into points, lines or triangles (OpenGL 4.6 section 11.2.2).

use std::array::from_fn;

use ir::{Primitive, ShaderInfo, Spacing, Winding};

const MAX_LEVEL: f32 = 64.0;

/// The u and v of `gl_TessCoord`.
type Point = [f32; 2];

#[derive(Default)]
pub struct Mesh {
    /// All different.
    pub points: Vec<Point>,
    /// Each as indices into `points`.
    pub primitives: Vec<Vec<usize>>,
}

/// Takes the levels as `gl_TessLevelOuter` and `gl_TessLevelInner` hold them. The mesh is empty unless every outer
/// level that the domain uses is positive.
pub fn tessellate(info: &ShaderInfo, outer: [f32; 4], inner: [f32; 2]) -> Mesh {
    let spacing = info.spacing.unwrap_or(Spacing::Equal);
    let inner = inner.map(|level| if level.is_nan() { 1.0 } else { level });
    let all_positive = |levels: &[f32]| levels.iter().all(|&level| level > 0.0);
    let mut mesh = Mesh::default();
    match info.input_primitive {
        Some(Primitive::Triangles) if all_positive(&outer[..3]) => mesh.fill_triangle(spacing, outer, inner[0]),
        Some(Primitive::Quads) if all_positive(&outer) => mesh.fill_quad(spacing, outer, inner),
        Some(Primitive::Isolines) if all_positive(&outer[..2]) => mesh.fill_isolines(spacing, outer),
        _ => {}
    }
    if info.point_mode {
        mesh.primitives = (0..mesh.points.len()).map(|point| vec![point]).collect();
    } else if info.winding == Some(Winding::Cw) {
        for corners in &mut mesh.primitives {
            if corners.len() == 3 {
                corners.swap(0, 1);
            }
        }
    }
    mesh
}

impl Mesh {
    fn fill_isolines(&mut self, spacing: Spacing, outer: [f32; 4]) {
        let us = cuts(spacing, outer[1]);
        // There is no line at v = 1.
        for v in cuts(Spacing::Equal, outer[0]).into_iter().filter(|&v| v < 1.0) {
            for segment in points_along([0.0, v], [1.0, v], &us).windows(2) {
                self.add(segment);
            }
        }
    }

    /// Makes a grid inside, and stitches each outer edge to the side of the grid that faces it.
    fn fill_quad(&mut self, spacing: Spacing, outer: [f32; 4], inner: [f32; 2]) {
        // Anticlockwise.
        let corners = [[0.0, 0.0], [1.0, 0.0], [1.0, 1.0], [0.0, 1.0]];
        if is_uncut(spacing, &outer) && is_uncut(spacing, &inner) {
            self.stitch(&[corners[0], corners[1]], &[corners[3], corners[2]]);
            return;
        }
        let u_cuts = inner_cuts(spacing, inner[0]);
        let v_cuts = inner_cuts(spacing, inner[1]);
        let us = &u_cuts[1..u_cuts.len() - 1];
        let vs = &v_cuts[1..v_cuts.len() - 1];
        let row = |v: f32| -> Vec<Point> { us.iter().map(|&u| [u, v]).collect() };
        let column = |u: f32| -> Vec<Point> { vs.iter().map(|&v| [u, v]).collect() };

        let bottom = row(vs[0]);
        let right = column(us[us.len() - 1]);
        let top = reversed(row(vs[vs.len() - 1]));
        let left = reversed(column(us[0]));
        for (index, side) in [bottom, right, top, left].iter().enumerate() {
            // The outer levels go round the same way, but start at the left edge.
            let next = (index + 1) % 4;
            let edge = points_along(corners[index], corners[next], &cuts(spacing, outer[next]));
            self.stitch(&edge, side);
        }
        for pair in vs.windows(2) {
            self.stitch(&row(pair[0]), &row(pair[1]));
        }
    }

    /// Makes concentric triangles, and stitches each to the one around it.
    fn fill_triangle(&mut self, spacing: Spacing, outer: [f32; 4], inner: f32) {
        if is_uncut(spacing, &outer[..3]) && is_uncut(spacing, &[inner]) {
            self.add(&ring_corners(0.0));
            return;
        }
        let mut ring: [Vec<Point>; 3] = from_fn(|side| ring_side(0.0, side, &cuts(spacing, outer[(side + 1) % 3])));
        let all_cuts = inner_cuts(spacing, inner);
        for depth in 1..all_cuts.len().div_ceil(2) {
            // Each ring has one cut fewer at either end.
            let inset = all_cuts[depth];
            let ring_cuts = stretched(&all_cuts[depth..all_cuts.len() - depth]);
            let next_ring = from_fn(|side| ring_side(inset, side, &ring_cuts));
            for (outer_side, inner_side) in ring.iter().zip(&next_ring) {
                self.stitch(outer_side, inner_side);
            }
            ring = next_ring;
        }
        // The innermost ring is a point, or a triangle that is still to be filled.
        if ring[0].len() == 2 {
            self.add(&ring.map(|side| side[0]));
        }
    }

    /// Fills the band between two rows of points that run the same way, with `inner` on the left.
    fn stitch(&mut self, outer: &[Point], inner: &[Point]) {
        let mut on_outer = 0;
        let mut on_inner = 0;
        loop {
            let outer_is_done = on_outer + 1 >= outer.len();
            let inner_is_done = on_inner + 1 >= inner.len();
            if outer_is_done && inner_is_done {
                return;
            }
            // Compares how far along the band the middles of the next two segments are. The inner row counts as one
            // segment short at either end.
            let outer_is_behind = (2 * on_outer + 1) * (inner.len() + 1) <= (2 * on_inner + 3) * (outer.len() - 1);
            if inner_is_done || (!outer_is_done && outer_is_behind) {
                self.add(&[outer[on_outer], outer[on_outer + 1], inner[on_inner]]);
                on_outer += 1;
            } else {
                self.add(&[outer[on_outer], inner[on_inner + 1], inner[on_inner]]);
                on_inner += 1;
            }
        }
    }

    fn add(&mut self, corners: &[Point]) {
        let indices = corners.iter().map(|&point| self.intern(point)).collect();
        self.primitives.push(indices);
    }

    fn intern(&mut self, point: Point) -> usize {
        if let Some(index) = self.points.iter().rposition(|&known| known == point) {
            return index;
        }
        self.points.push(point);
        self.points.len() - 1
    }
}

/// Where an edge from 0 to 1 is cut, ends included. The two short segments of fractional spacing are nearest the middle.
fn cuts(spacing: Spacing, level: f32) -> Vec<f32> {
    let level = match spacing {
        Spacing::Equal => level.clamp(1.0, MAX_LEVEL).ceil(),
        Spacing::FractionalEven => level.clamp(2.0, MAX_LEVEL),
        Spacing::FractionalOdd => level.clamp(1.0, MAX_LEVEL - 1.0),
    };
    let rounded_up = match spacing {
        Spacing::Equal => level,
        Spacing::FractionalEven => 2.0 * (level / 2.0).ceil(),
        Spacing::FractionalOdd => 2.0 * ((level - 1.0) / 2.0).ceil() + 1.0,
    };
    let segments = rounded_up as usize;
    let in_first_half = |cut: usize| {
        let segments_to_mirror_image = segments - 2 * cut;
        match segments_to_mirror_image {
            _ if cut == 0 => 0.0,
            0 => 0.5,
            1 => 0.5 - 0.5 / level,
            _ => cut as f32 / level,
        }
    };
    let position = |cut: usize| {
        if 2 * cut > segments {
            1.0 - in_first_half(segments - cut)
        } else {
            // Taken from 1 twice, so that a cut and its mirror image add up to 1 exactly.
            1.0 - (1.0 - in_first_half(cut))
        }
    };
    (0..=segments).map(position).collect()
}

/// An inner level of 1 counts as a little more, once anything is cut.
fn inner_cuts(spacing: Spacing, level: f32) -> Vec<f32> {
    cuts(spacing, level.max(1.001))
}

fn is_uncut(spacing: Spacing, levels: &[f32]) -> bool {
    levels.iter().all(|&level| cuts(spacing, level).len() == 2)
}

/// Scales cuts so that they run from 0 to 1.
fn stretched(cuts: &[f32]) -> Vec<f32> {
    match *cuts {
        [first, .., last] => cuts.iter().map(|cut| (cut - first) / (last - first)).collect(),
        _ => vec![0.0],
    }
}

fn points_along(from: Point, to: Point, cuts: &[f32]) -> Vec<Point> {
    // The far end is copied, so that rounding cannot part it from the start of the next edge.
    let point = |&cut: &f32| if cut == 1.0 { to } else { from_fn(|axis| from[axis] + (to[axis] - from[axis]) * cut) };
    cuts.iter().map(point).collect()
}

fn reversed(mut points: Vec<Point>) -> Vec<Point> {
    points.reverse();
    points
}

/// The corners of a concentric triangle, anticlockwise. Each is where the perpendiculars to two outer edges meet, a
/// fraction `inset` along them.
fn ring_corners(inset: f32) -> [Point; 3] {
    let near = 2.0 * inset / 3.0;
    // At the centre, the three must be the very same point.
    let far = if inset == 0.5 { near } else { 1.0 - 2.0 * near };
    [[near, near], [far, near], [near, far]]
}

fn ring_side(inset: f32, side: usize, cuts: &[f32]) -> Vec<Point> {
    let corners = ring_corners(inset);
    points_along(corners[side], corners[(side + 1) % 3], cuts)
}
