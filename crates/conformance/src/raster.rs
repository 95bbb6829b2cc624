//! Finds the pixels of points, lines and triangles (OpenGL 4.6 sections 14.4 to 14.6). A line is a parallelogram one
//! pixel thick, and a point a square.

use std::array::from_fn;
use std::ops::Range;

use run::engine::Pixel;

use crate::clip::{Weights, dot};

/// Vertices are snapped to this many steps a pixel, so that triangles which share an edge leave no gap.
const SUBPIXELS: i64 = 256;

#[derive(Clone, Copy)]
pub struct Corner {
    /// In subpixels.
    at: [i64; 2],
    depth: f64,
    /// The weights of the primitive's vertices, divided by w.
    over_w: Weights,
}

impl Corner {
    /// `None` at the eye.
    pub fn project(weights: Weights, positions: &[[f64; 4]; 3], viewport: [u32; 2]) -> Option<Self> {
        let [x, y, z, w] = from_fn(|axis| dot(weights, positions.map(|position| position[axis])));
        let snap = |clip: f64, size: u32| ((clip / w + 1.0) / 2.0 * f64::from(size) * SUBPIXELS as f64).round() as i64;
        let at = [snap(x, viewport[0]), snap(y, viewport[1])];
        (w > 0.0).then(|| Self { at, depth: (z / w + 1.0) / 2.0, over_w: weights.map(|weight| weight / w) })
    }

    fn moved(self, by: [f64; 2]) -> Self {
        Self { at: from_fn(|axis| self.at[axis] + (by[axis] * SUBPIXELS as f64) as i64), ..self }
    }

    pub fn square(self, size: f64) -> Vec<Self> {
        let half = size / 2.0;
        [[-half, -half], [half, -half], [half, half], [-half, half]].map(|by| self.moved(by)).into()
    }

    pub fn line_to(self, end: Self) -> Vec<Self> {
        let is_steep = (end.at[1] - self.at[1]).abs() > (end.at[0] - self.at[0]).abs();
        let [one, other] = if is_steep { [[0.5, 0.0], [-0.5, 0.0]] } else { [[0.0, 0.5], [0.0, -0.5]] };
        vec![self.moved(one), self.moved(other), end.moved(other), end.moved(one)]
    }
}

/// Twice the area of a triangle, positive if it runs anticlockwise.
fn cross(a: [i64; 2], b: [i64; 2], c: [i64; 2]) -> i64 {
    (b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0])
}

pub fn is_clockwise(polygon: &[Corner]) -> bool {
    polygon.windows(2).map(|pair| cross(polygon[0].at, pair[0].at, pair[1].at)).sum::<i64>() < 0
}

pub struct Triangle {
    /// Anticlockwise.
    corners: [Corner; 3],
    area: f64,
}

/// Cuts up a convex polygon.
pub fn triangles(polygon: &[Corner]) -> impl Iterator<Item = Triangle> {
    polygon.windows(2).filter_map(|pair| {
        let area = cross(polygon[0].at, pair[0].at, pair[1].at);
        let corners = if area > 0 { [polygon[0], pair[0], pair[1]] } else { [polygon[0], pair[1], pair[0]] };
        (area != 0).then_some(Triangle { corners, area: area.abs() as f64 })
    })
}

fn centre(pixel: [u32; 2]) -> [i64; 2] {
    pixel.map(|whole| i64::from(whole) * SUBPIXELS + SUBPIXELS / 2)
}

impl Triangle {
    pub fn rows(&self, height: u32) -> Range<u32> {
        let rows = self.corners.map(|corner| corner.at[1].div_euclid(SUBPIXELS));
        let within = |row: i64| row.clamp(0, height.into()) as u32;
        within(rows[0].min(rows[1]).min(rows[2]))..within(rows[0].max(rows[1]).max(rows[2]) + 1)
    }

    /// The covered pixels of a row. A centre on a left or a bottom edge is covered.
    pub fn span(&self, y: u32, width: u32) -> Range<u32> {
        let mut start = 0;
        let mut end = i64::from(width);
        for edge in 0..3 {
            let from = self.corners[edge].at;
            let to = self.corners[(edge + 1) % 3].at;
            // How far inside the edge the first pixel is, and how much further each one after it.
            let inside = cross(from, to, centre([0, y]));
            let step = (from[1] - to[1]) * SUBPIXELS;
            match step {
                1.. => start = start.max(-inside.div_euclid(step)),
                ..0 => end = end.min((inside - 1).div_euclid(-step) + 1),
                0 if inside < 0 || inside == 0 && to[0] < from[0] => return 0..0,
                0 => {}
            }
        }
        if start < end { start as u32..end as u32 } else { 0..0 }
    }

    /// Outside the triangle, values are extrapolated. `ws` are those of the primitive's vertices.
    pub fn pixel(&self, [x, y]: [u32; 2], ws: [f64; 3], is_covered: bool) -> Pixel {
        let at = |corner: usize| self.corners[corner % 3].at;
        let shares: [f64; 3] =
            from_fn(|corner| cross(at(corner + 1), at(corner + 2), centre([x, y])) as f64 / self.area);
        let over_w: Weights = from_fn(|vertex| dot(shares, self.corners.map(|corner| corner.over_w[vertex])));
        let w = 1.0 / over_w.iter().sum::<f64>();
        let depth = dot(shares, self.corners.map(|corner| corner.depth));
        Pixel {
            position: [x as f32 + 0.5, y as f32 + 0.5, depth as f32, w as f32],
            is_covered,
            perspective: [1, 2].map(|vertex| (over_w[vertex] * w) as f32),
            linear: [1, 2].map(|vertex| (over_w[vertex] * ws[vertex]) as f32),
        }
    }
}
