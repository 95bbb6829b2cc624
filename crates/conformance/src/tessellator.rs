//! The primitive generator (OpenGL 4.6 section 11.2.2).

use ir::{Primitive, ShaderInfo, Spacing, Winding};

const MAX_LEVEL: f32 = 64.0;

type Point = [f32; 2];

#[derive(Default)]
pub struct Mesh {
    /// All different.
    pub points: Vec<Point>,
    pub primitives: Vec<Vec<usize>>,
}

pub fn tessellate(info: &ShaderInfo, outer: [f32; 4], inner: [f32; 2]) -> Mesh {
    let mut mesh = Mesh::default();
    let spacing = info.spacing.unwrap_or(Spacing::Equal);
    let inner = inner.map(|level| if level.is_nan() { 1.0 } else { level });
    let all_positive = |levels: &[f32]| levels.iter().all(|&level| level > 0.0);
    match info.input_primitive {
        Some(Primitive::Triangles) if all_positive(&outer[..3]) => mesh.triangle(spacing, outer, inner[0]),
        Some(Primitive::Quads) if all_positive(&outer) => mesh.quad(spacing, outer, inner),
        Some(Primitive::Isolines) if all_positive(&outer[..2]) => mesh.isolines(spacing, outer),
        _ => {}
    }
    if info.point_mode {
        mesh.primitives = (0..mesh.points.len()).map(|point| vec![point]).collect();
    } else if info.winding == Some(Winding::Cw) {
        mesh.primitives.iter_mut().filter(|corners| corners.len() == 3).for_each(|corners| corners.swap(0, 1));
    }
    mesh
}

/// Where an edge from 0 to 1 is cut, ends included. The two short segments of fractional spacing are nearest the middle.
fn cuts(spacing: Spacing, level: f32) -> Vec<f32> {
    let (level, segments) = match spacing {
        Spacing::Equal => [level.clamp(1.0, MAX_LEVEL).ceil(); 2].into(),
        Spacing::FractionalEven => {
            let level = level.clamp(2.0, MAX_LEVEL);
            (level, 2.0 * (level / 2.0).ceil())
        }
        Spacing::FractionalOdd => {
            let level = level.clamp(1.0, MAX_LEVEL - 1.0);
            (level, 2.0 * ((level - 1.0) / 2.0).ceil() + 1.0)
        }
    };
    let segments = segments as usize;
    let from_start = |cut: usize| match segments - 2 * cut {
        _ if cut == 0 => 0.0,
        0 => 0.5,
        1 => 0.5 - 0.5 / level,
        _ => cut as f32 / level,
    };
    // Taken from 1 twice, so that a cut and its mirror image add up to 1 exactly.
    let cut = |cut| if 2 * cut > segments { 1.0 - from_start(segments - cut) } else { 1.0 - (1.0 - from_start(cut)) };
    (0..=segments).map(cut).collect()
}

/// An inner level of 1 counts as a little more, once anything is cut.
fn inner_cuts(spacing: Spacing, level: f32) -> Vec<f32> {
    cuts(spacing, level.max(1.001))
}

fn is_uncut(spacing: Spacing, levels: &[f32]) -> bool {
    levels.iter().all(|&level| cuts(spacing, level).len() == 2)
}

fn along(from: Point, to: Point, cuts: &[f32]) -> Vec<Point> {
    let point = |&t: &f32| if t == 1.0 { to } else { [0, 1].map(|axis| from[axis] + (to[axis] - from[axis]) * t) };
    cuts.iter().map(point).collect()
}

impl Mesh {
    fn add(&mut self, corners: &[Point]) {
        let mut index = |point: &Point| {
            self.points.iter().rposition(|known| known == point).unwrap_or_else(|| {
                self.points.push(*point);
                self.points.len() - 1
            })
        };
        let indices = corners.iter().map(&mut index).collect();
        self.primitives.push(indices);
    }

    /// Fills the band between two rows of points that run the same way, with `inner` on the left.
    fn stitch(&mut self, outer: &[Point], inner: &[Point]) {
        let mut at = 0;
        let mut within = 0;
        while at + 1 < outer.len() || within + 1 < inner.len() {
            let is_behind = (2 * at + 1) * (inner.len() + 1) <= (2 * within + 3) * (outer.len() - 1);
            if within + 1 == inner.len() || at + 1 < outer.len() && is_behind {
                self.add(&[outer[at], outer[at + 1], inner[within]]);
                at += 1;
            } else {
                self.add(&[outer[at], inner[within + 1], inner[within]]);
                within += 1;
            }
        }
    }

    fn isolines(&mut self, spacing: Spacing, outer: [f32; 4]) {
        for &v in cuts(Spacing::Equal, outer[0]).iter().filter(|&&v| v < 1.0) {
            along([0.0, v], [1.0, v], &cuts(spacing, outer[1])).windows(2).for_each(|ends| self.add(ends));
        }
    }

    fn quad(&mut self, spacing: Spacing, outer: [f32; 4], inner: [f32; 2]) {
        let corners = [[0.0, 0.0], [1.0, 0.0], [1.0, 1.0], [0.0, 1.0], [0.0, 0.0]];
        if is_uncut(spacing, &outer) && is_uncut(spacing, &inner) {
            return self.stitch(&corners[..2], &[corners[3], corners[2]]);
        }
        let [us, vs] = inner.map(|level| inner_cuts(spacing, level)).map(|cuts| cuts[1..cuts.len() - 1].to_vec());
        let row = |v: f32| us.iter().map(|&u| [u, v]).collect::<Vec<_>>();
        let column = |u: f32| vs.iter().map(|&v| [u, v]).collect::<Vec<_>>();
        let mut sides = [row(vs[0]), column(us[us.len() - 1]), row(vs[vs.len() - 1]), column(us[0])];
        sides[2..].iter_mut().for_each(|side| side.reverse());
        for (index, side) in sides.iter().enumerate() {
            self.stitch(&along(corners[index], corners[index + 1], &cuts(spacing, outer[(index + 1) % 4])), side);
        }
        vs.windows(2).for_each(|pair| self.stitch(&row(pair[0]), &row(pair[1])));
    }

    fn triangle(&mut self, spacing: Spacing, outer: [f32; 4], inner: f32) {
        // A corner that is a fraction `t` along both its edges, by the perpendiculars to them.
        let corners = |t: f32| {
            let near = 2.0 * t / 3.0;
            let far = if t == 0.5 { near } else { 1.0 - 2.0 * near };
            [[near, near], [far, near], [near, far], [near, near]]
        };
        if is_uncut(spacing, &[outer[0], outer[1], outer[2], inner]) {
            return self.add(&corners(0.0)[..3]);
        }
        let side = |t: f32, index: usize, cuts: &[f32]| along(corners(t)[index], corners(t)[index + 1], cuts);
        let mut ring = [0, 1, 2].map(|index| side(0.0, index, &cuts(spacing, outer[(index + 1) % 3])));
        let all = inner_cuts(spacing, inner);
        for depth in 1..all.len().div_ceil(2) {
            let kept = &all[depth..all.len() - depth];
            let t = all[depth];
            let stretch = |cut: &f32| if kept.len() == 1 { 0.0 } else { (cut - t) / (kept[kept.len() - 1] - t) };
            let next = [0, 1, 2].map(|index| side(t, index, &kept.iter().map(stretch).collect::<Vec<_>>()));
            ring.iter().zip(&next).for_each(|(outer, inner)| self.stitch(outer, inner));
            ring = next;
        }
        if ring[0].len() == 2 {
            self.add(&ring.map(|side| side[0]));
        }
    }
}
