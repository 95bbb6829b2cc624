//! Primitive assembly (OpenGL 4.6 section 10.1).

#[derive(Clone, Copy, PartialEq, Eq, strum::EnumString)]
pub enum Topology {
    #[strum(serialize = "GL_POINTS")]
    Points,
    #[strum(serialize = "GL_LINES")]
    Lines,
    #[strum(serialize = "GL_LINE_STRIP")]
    LineStrip,
    #[strum(serialize = "GL_LINE_LOOP")]
    LineLoop,
    #[strum(serialize = "GL_TRIANGLES")]
    Triangles,
    #[strum(serialize = "GL_TRIANGLE_STRIP")]
    TriangleStrip,
    #[strum(serialize = "GL_TRIANGLE_FAN")]
    TriangleFan,
    #[strum(serialize = "GL_QUADS")]
    Quads,
    #[strum(serialize = "GL_QUAD_STRIP")]
    QuadStrip,
    #[strum(serialize = "GL_POLYGON")]
    Polygon,
    #[strum(serialize = "GL_LINES_ADJACENCY")]
    LinesAdjacency,
    #[strum(serialize = "GL_LINE_STRIP_ADJACENCY")]
    LineStripAdjacency,
    #[strum(serialize = "GL_TRIANGLES_ADJACENCY")]
    TrianglesAdjacency,
    #[strum(serialize = "GL_TRIANGLE_STRIP_ADJACENCY")]
    TriangleStripAdjacency,
    #[strum(serialize = "GL_PATCHES")]
    Patches,
}

/// A point, line, triangle or patch.
pub struct Assembled {
    /// The two halves of a quadrilateral share one.
    pub id: u32,
    /// In winding order, with adjacent vertices where a geometry shader expects them.
    pub indices: Vec<usize>,
    /// The index of the vertex that provokes it under the first-vertex and the last-vertex convention.
    pub provoking: [usize; 2],
}

impl Assembled {
    pub fn new(id: usize, indices: Vec<usize>) -> Self {
        Self { id: id as u32, provoking: [indices[0], indices[indices.len() - 1]], indices }
    }

    pub fn without_adjacency(&self) -> Vec<usize> {
        match self.indices[..] {
            [_, a, b, _] => vec![a, b],
            [a, _, b, _, c, _] => vec![a, b, c],
            _ => self.indices.clone(),
        }
    }
}

impl Topology {
    pub fn assemble(self, count: usize, patch_vertices: usize) -> Vec<Assembled> {
        // How many vertices the first primitive takes, and how many each after it adds.
        let (size, step) = match self {
            Self::Points => (1, 1),
            Self::Lines => (2, 2),
            Self::LineStrip | Self::LineLoop => (2, 1),
            Self::Triangles => (3, 3),
            Self::TriangleStrip | Self::TriangleFan | Self::Polygon => (3, 1),
            Self::Quads | Self::LinesAdjacency => (4, 4),
            Self::QuadStrip => (4, 2),
            Self::LineStripAdjacency => (4, 1),
            Self::TrianglesAdjacency => (6, 6),
            Self::TriangleStripAdjacency => (6, 2),
            Self::Patches => (patch_vertices.max(1), patch_vertices.max(1)),
        };
        let total = count.checked_sub(size).map_or(0, |spare| spare / step + 1);
        let mut all = Vec::new();
        for id in 0..total {
            let at = id * step;
            let is_odd = id % 2 == 1;
            let mut add = |indices: &[usize], provoking| {
                all.push(Assembled {
                    provoking,
                    ..Assembled::new(if self == Self::Polygon { 0 } else { id }, indices.into())
                });
            };
            let run = Vec::from_iter(at..at + size);
            match self {
                Self::TriangleStrip if is_odd => add(&[at + 1, at, at + 2], [at, at + 2]),
                Self::TriangleFan => add(&[0, at + 1, at + 2], [at + 1, at + 2]),
                Self::Polygon => add(&[0, at + 1, at + 2], [0, 0]),
                Self::Quads | Self::QuadStrip => {
                    let halves = if self == Self::Quads { [[0, 1, 3], [1, 2, 3]] } else { [[0, 1, 3], [2, 0, 3]] };
                    halves.into_iter().for_each(|half| add(&half.map(|corner| at + corner), [at + 3; 2]));
                }
                Self::LinesAdjacency | Self::LineStripAdjacency => add(&run, [at + 1, at + 2]),
                Self::TrianglesAdjacency => add(&run, [at, at + 4]),
                Self::TriangleStripAdjacency => {
                    let before = if id == 0 { 1 } else { at - 2 };
                    let after = at + if id + 1 == total { 5 } else { 6 };
                    let even = [at, before, at + 2, after, at + 4, at + 3];
                    let odd = [at + 2, before, at, at + 3, at + 4, after];
                    add(if is_odd { &odd } else { &even }, [at, at + 4]);
                }
                _ => add(&run, [at, at + size - 1]),
            }
        }
        all.extend((self == Self::LineLoop && total > 0).then(|| Assembled::new(total, vec![total, 0])));
        all
    }
}
