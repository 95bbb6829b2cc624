//! Finds the pixels of points, lines and triangles (OpenGL 4.6 sections 14.4 to 14.6). A line is a parallelogram one
//! pixel thick, and a point a square.

use std::array::from_fn;
use std::cmp::Ordering;
use std::ops::Range;

use run::engine::Pixel;

use crate::clip::{Positions, Weights, dot};
use crate::rect::Size;

/// Vertices are snapped to this many steps a pixel, so that triangles which share an edge leave no gap.
const SUBPIXELS: i64 = 256;

/// A place in the window, in subpixels.
#[derive(Clone, Copy)]
struct Point {
    x: i64,
    y: i64,
}

impl Point {
    fn centre_of(pixel: [u32; 2]) -> Self {
        let [x, y] = pixel.map(|whole| i64::from(whole) * SUBPIXELS + SUBPIXELS / 2);
        Self { x, y }
    }
}

/// Twice the area of a triangle, positive if it runs anticlockwise.
fn doubled_area(a: Point, b: Point, c: Point) -> i64 {
    (b.x - a.x) * (c.y - a.y) - (b.y - a.y) * (c.x - a.x)
}

/// Convex.
pub type Polygon = Vec<Corner>;

#[derive(Clone, Copy)]
pub struct Corner {
    at: Point,
    depth: f64,
    /// The weights of the primitive's vertices, divided by w.
    weights_over_w: Weights,
}

impl Corner {
    /// Makes the perspective division and the viewport transform. `None` unless w is positive.
    pub fn project(weights: Weights, positions: &Positions, viewport: Size) -> Option<Self> {
        let [x, y, z, w] = from_fn(|axis| dot(weights, positions.map(|position| position[axis])));
        if w.is_nan() || w <= 0.0 {
            return None;
        }
        let fraction = |clip: f64| (clip / w + 1.0) / 2.0;
        let snap = |clip: f64, extent: u32| (fraction(clip) * f64::from(extent) * SUBPIXELS as f64).round() as i64;
        Some(Self {
            at: Point { x: snap(x, viewport.width), y: snap(y, viewport.height) },
            depth: fraction(z),
            weights_over_w: weights.map(|weight| weight / w),
        })
    }

    /// By a distance in pixels.
    fn moved(self, right: f64, up: f64) -> Self {
        let subpixels = |pixels: f64| (pixels * SUBPIXELS as f64) as i64;
        Self { at: Point { x: self.at.x + subpixels(right), y: self.at.y + subpixels(up) }, ..self }
    }

    pub fn square(self, size: f64) -> Polygon {
        let half = size / 2.0;
        vec![self.moved(-half, -half), self.moved(half, -half), self.moved(half, half), self.moved(-half, half)]
    }

    pub fn line_to(self, end: Self) -> Polygon {
        let is_steep = (end.at.y - self.at.y).abs() > (end.at.x - self.at.x).abs();
        let aside = |corner: Self, by: f64| if is_steep { corner.moved(by, 0.0) } else { corner.moved(0.0, by) };
        vec![aside(self, 0.5), aside(self, -0.5), aside(end, -0.5), aside(end, 0.5)]
    }
}

pub fn is_clockwise(polygon: &[Corner]) -> bool {
    let area: i64 = polygon.windows(2).map(|edge| doubled_area(polygon[0].at, edge[0].at, edge[1].at)).sum();
    area < 0
}

/// Cuts a convex polygon into a fan.
pub fn triangles(polygon: &[Corner]) -> impl Iterator<Item = Triangle> {
    polygon.windows(2).filter_map(|edge| Triangle::new(polygon[0], edge[0], edge[1]))
}

pub struct Triangle {
    /// Anticlockwise.
    corners: [Corner; 3],
    doubled_area: f64,
}

impl Triangle {
    /// `None` if it has no area.
    fn new(a: Corner, b: Corner, c: Corner) -> Option<Self> {
        let signed_area = doubled_area(a.at, b.at, c.at);
        let corners = match signed_area.cmp(&0) {
            Ordering::Greater => [a, b, c],
            Ordering::Less => [a, c, b],
            Ordering::Equal => return None,
        };
        Some(Self { corners, doubled_area: signed_area.abs() as f64 })
    }

    /// The rows of pixels that it may cover.
    pub fn rows(&self, height: u32) -> Range<u32> {
        let [a, b, c] = self.corners.map(|corner| corner.at.y.div_euclid(SUBPIXELS));
        let lowest = a.min(b).min(c);
        let highest = a.max(b).max(c);
        let clamp = |row: i64| row.clamp(0, height.into()) as u32;
        clamp(lowest)..clamp(highest + 1)
    }

    /// The covered pixels of a row. A centre on a left or a bottom edge is covered.
    pub fn span(&self, y: u32, width: u32) -> Range<u32> {
        let mut start = 0;
        let mut end = i64::from(width);
        for edge in 0..3 {
            let from = self.corners[edge].at;
            let to = self.corners[(edge + 1) % 3].at;
            // The edge function, positive inside, is `at_first + x * step` at the centre of pixel x.
            let at_first = doubled_area(from, to, Point::centre_of([0, y]));
            let step = (from.y - to.y) * SUBPIXELS;
            match step.cmp(&0) {
                // A left edge.
                Ordering::Greater => start = start.max(-at_first.div_euclid(step)),
                // A right edge.
                Ordering::Less => end = end.min((at_first - 1).div_euclid(-step) + 1),
                Ordering::Equal => {
                    let is_top_edge = to.x < from.x;
                    if at_first < 0 || (at_first == 0 && is_top_edge) {
                        return 0..0;
                    }
                }
            }
        }
        if start < end { start as u32..end as u32 } else { 0..0 }
    }

    /// The weight of each corner at a pixel's centre. Outside the triangle, some are negative.
    fn barycentrics(&self, pixel: [u32; 2]) -> [f64; 3] {
        let centre = Point::centre_of(pixel);
        let at = |corner: usize| self.corners[corner % 3].at;
        from_fn(|corner| doubled_area(at(corner + 1), at(corner + 2), centre) as f64 / self.doubled_area)
    }

    fn depth_at(&self, barycentrics: [f64; 3]) -> f32 {
        dot(barycentrics, self.corners.map(|corner| corner.depth)) as f32
    }

    pub fn depth(&self, pixel: [u32; 2]) -> f32 {
        self.depth_at(self.barycentrics(pixel))
    }

    /// Interpolates at a pixel's centre, and leaves it marked as not covered. `positions` are the primitive's.
    pub fn pixel(&self, [x, y]: [u32; 2], positions: &Positions) -> Pixel {
        let barycentrics = self.barycentrics([x, y]);
        let over_w: Weights =
            from_fn(|vertex| dot(barycentrics, self.corners.map(|corner| corner.weights_over_w[vertex])));
        let w = 1.0 / over_w.iter().sum::<f64>();
        let perspective_weight = |vertex: usize| (over_w[vertex] * w) as f32;
        let linear_weight = |vertex: usize| (over_w[vertex] * positions[vertex][3]) as f32;
        Pixel {
            position: [x as f32 + 0.5, y as f32 + 0.5, self.depth_at(barycentrics), w as f32],
            is_covered: false,
            perspective: [perspective_weight(1), perspective_weight(2)],
            linear: [linear_weight(1), linear_weight(2)],
            samples: None,
        }
    }
}
