//! Primitive assembly: groups a run of vertices into points, lines, triangles or patches (OpenGL 4.6 section 10.1).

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

/// Which vertex of a primitive gives it the values of flat inputs.
#[derive(Clone, Copy)]
pub enum ProvokingVertex {
    First,
    Last,
}

/// A point, line, triangle or patch, as indices of vertices.
pub struct Assembled {
    /// `gl_PrimitiveID`. The triangles of a quadrilateral or a polygon share one.
    pub id: u32,
    /// In winding order, with adjacent vertices where a geometry shader expects them.
    pub indices: Vec<usize>,
    /// The provoking vertex under the first-vertex convention.
    first: usize,
    /// The provoking vertex under the last-vertex convention.
    last: usize,
}

impl Assembled {
    pub fn new(id: u32, indices: Vec<usize>) -> Self {
        Self { id, first: indices[0], last: indices[indices.len() - 1], indices }
    }

    pub fn provoking(&self, convention: ProvokingVertex) -> usize {
        match convention {
            ProvokingVertex::First => self.first,
            ProvokingVertex::Last => self.last,
        }
    }

    pub fn without_adjacency(&self) -> Vec<usize> {
        match self.indices[..] {
            [_, a, b, _] => vec![a, b],
            [a, _, b, _, c, _] => vec![a, b, c],
            _ => self.indices.clone(),
        }
    }

    pub fn offset_indices(&mut self, offset: usize) {
        for index in &mut self.indices {
            *index += offset;
        }
        self.first += offset;
        self.last += offset;
    }
}

/// How a topology consumes vertices.
struct Window {
    /// How many the first primitive takes.
    size: usize,
    /// How many each later primitive adds.
    step: usize,
}

impl Topology {
    fn window(self, patch_vertices: usize) -> Window {
        match self {
            Self::Points => Window { size: 1, step: 1 },
            Self::Lines => Window { size: 2, step: 2 },
            Self::LineStrip | Self::LineLoop => Window { size: 2, step: 1 },
            Self::Triangles => Window { size: 3, step: 3 },
            Self::TriangleStrip | Self::TriangleFan | Self::Polygon => Window { size: 3, step: 1 },
            Self::Quads | Self::LinesAdjacency => Window { size: 4, step: 4 },
            Self::QuadStrip => Window { size: 4, step: 2 },
            Self::LineStripAdjacency => Window { size: 4, step: 1 },
            Self::TrianglesAdjacency => Window { size: 6, step: 6 },
            Self::TriangleStripAdjacency => Window { size: 6, step: 2 },
            Self::Patches => Window { size: patch_vertices.max(1), step: patch_vertices.max(1) },
        }
    }

    /// Vertices that do not make up a whole primitive are dropped.
    pub fn assemble(self, vertex_count: usize, patch_vertices: usize) -> Vec<Assembled> {
        let Window { size, step } = self.window(patch_vertices);
        if vertex_count < size {
            return Vec::new();
        }
        let count = (vertex_count - size) / step + 1;
        let mut primitives = Vec::new();
        for number in 0..count {
            let id = number as u32;
            let at = number * step;
            let is_odd = number % 2 == 1;
            let in_order = || (at..at + size).collect();
            let primitive = match self {
                Self::TriangleStrip if is_odd => {
                    Assembled { id, indices: vec![at + 1, at, at + 2], first: at, last: at + 2 }
                }
                Self::TriangleFan => Assembled { id, indices: vec![0, at + 1, at + 2], first: at + 1, last: at + 2 },
                Self::Polygon => Assembled { id: 0, indices: vec![0, at + 1, at + 2], first: 0, last: 0 },
                Self::Quads | Self::QuadStrip => {
                    primitives.extend(self.quadrilateral_halves(id, at));
                    continue;
                }
                Self::LinesAdjacency | Self::LineStripAdjacency => {
                    Assembled { id, indices: in_order(), first: at + 1, last: at + 2 }
                }
                Self::TrianglesAdjacency => Assembled { id, indices: in_order(), first: at, last: at + 4 },
                Self::TriangleStripAdjacency => {
                    let before = if number == 0 { 1 } else { at - 2 };
                    let after = if number + 1 == count { at + 5 } else { at + 6 };
                    let indices = if is_odd {
                        vec![at + 2, before, at, at + 3, at + 4, after]
                    } else {
                        vec![at, before, at + 2, after, at + 4, at + 3]
                    };
                    Assembled { id, indices, first: at, last: at + 4 }
                }
                _ => Assembled::new(id, in_order()),
            };
            primitives.push(primitive);
        }
        if self == Self::LineLoop {
            primitives.push(Assembled::new(count as u32, vec![vertex_count - 1, 0]));
        }
        primitives
    }

    /// Both triangles include the fourth vertex, which provokes under either convention.
    fn quadrilateral_halves(self, id: u32, at: usize) -> [Assembled; 2] {
        let halves = if self == Self::Quads { [[0, 1, 3], [1, 2, 3]] } else { [[0, 1, 3], [2, 0, 3]] };
        halves.map(|corners| {
            let indices = corners.iter().map(|corner| at + corner).collect();
            Assembled { id, indices, first: at + 3, last: at + 3 }
        })
    }
}
