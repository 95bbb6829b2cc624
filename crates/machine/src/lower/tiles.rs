//! Cooperative matrices on a chip whose instruction multiplies small tiles. A matrix is a grid of those, row by row.
//!
//! How a tile is spread over the lanes goes by its role and its shape alone, so a conversion moves nothing between lanes.
//! A lane's elements of a factor are neighbours along the depth, whatever the instruction takes them for: a sum of products
//! is the same in any order that both factors share.

use ir::*;
use middle::lower::{self, MatrixLayout};
use source::Span;

/// The most rows or columns of a matrix.
const MAX_EXTENT: u32 = 64;

/// A chip's unit for matrices.
pub trait TileUnit {
    /// The rows and the columns of an accumulator's tile.
    const TILE: [u32; 2];
    /// The columns that a tile of A can have, from the most.
    const DEPTHS: &[u32];
    /// The least that a product of bytes can have.
    const LEAST_DEPTH_OF_BYTES: u32;

    fn lanes(&self) -> u32;

    fn fragment(&self, role: MatrixRole, depth: u32) -> Fragment;

    /// The row and the column of a lane's first element in a tile.
    fn first(&self, b: &mut Builder, lane: Value, role: MatrixRole, depth: u32) -> [Value; 2];

    /// A lane's elements of `A * B + C`, from those of a tile of each.
    fn multiply_add(&mut self, b: &mut Builder, scalars: [Scalar; 3], elements: [&[Value]; 3]) -> Vec<Value>;
}

/// What one lane has of a tile: some runs of neighbouring elements. A run goes down a column of B, and otherwise along a row.
#[derive(Clone, Copy)]
pub struct Fragment {
    pub runs: u32,
    pub run_length: u32,
    /// From each run to the next.
    pub rows_apart: u32,
}

impl Fragment {
    fn length(self) -> u32 {
        self.runs * self.run_length
    }
}

/// Packs elements of 8 or 16 bits into a word, from its low end. Any bits that are left are zero.
pub fn pack_word(b: &mut Builder, elements: &[Value]) -> Value {
    let bits = b.shape(elements[0]).bits;
    let mut parts = elements.to_vec();
    parts.resize(usize::from(32 / bits), b.int(bits, 0));
    let vector = b.vec(&parts);
    b.pack(vector)
}

pub struct Tiled<U>(pub U);

impl<U: TileUnit> Tiled<U> {
    /// The first thing in a shader that the unit cannot do, with its place.
    pub fn lacking(&self, shader: &Shader) -> Option<(Option<Span>, String)> {
        let function = &shader.function;
        function.find_map(|value| {
            let what = Op::MATRIX_OPS.contains(&function[value].op).then(|| self.lacking_for(shader, value))??;
            Some((function.span(function[value].origin), what))
        })
    }

    fn lacking_for(&self, shader: &Shader, value: Value) -> Option<String> {
        use Scalar::*;
        let args = shader.function.args(value);
        let matrix = shader.matrix_type(args[0]);
        let [rows, columns] = Self::tile(matrix);
        let is_tiled =
            |extent: u16, tile: u32| u32::from(extent).is_multiple_of(tile) && u32::from(extent) <= MAX_EXTENT;
        if !is_tiled(matrix.rows, rows) || !is_tiled(matrix.columns, columns) {
            let rule = format!("multiples of {rows} by {columns}, up to {MAX_EXTENT}");
            return Some(format!("a cooperative matrix of {} by {}, rather than {rule}", matrix.rows, matrix.columns));
        }
        let lanes = self.0.lanes();
        if !shader.stage.has_workgroups() || !shader.info.local_size().iter().product::<u32>().is_multiple_of(lanes) {
            return Some(format!("a cooperative matrix outside a workgroup of whole waves of {lanes} lanes"));
        }
        let (Op::cmat_muladd, Imm::Matrix(details)) = (shader.function[value].op, shader.function[value].imm) else {
            return None;
        };
        let types = [1, 2, 3].map(|position| shader.matrix_type(args[position]));
        let [a, b, c] = types.map(|matrix| matrix.scalar.name());
        match types.map(|matrix| matrix.scalar) {
            [I8 | U8, I8 | U8, _] if Self::depth(types[0]) < U::LEAST_DEPTH_OF_BYTES => {
                Some(format!("a product of matrices of bytes with a depth of {}", types[0].columns))
            }
            [I8, _, U32] | [_, I8, U32] if details.saturate => {
                Some("a saturating product of signed matrices with an unsigned accumulator".into())
            }
            [F16, F16, F16 | F32] | [I8 | U8, I8 | U8, I32 | U32] => None,
            _ => Some(format!("a product of matrices of {a} and {b} with an accumulator of {c}")),
        }
    }

    /// The shader must lack nothing.
    pub fn lower(&mut self, shader: &mut Shader) -> bool {
        lower::cooperative_matrices(shader, self)
    }

    /// Of a factor's tiles.
    fn depth(matrix: MatrixType) -> u32 {
        let whole = u32::from(if matrix.role == MatrixRole::A { matrix.columns } else { matrix.rows });
        let least = U::DEPTHS[U::DEPTHS.len() - 1];
        U::DEPTHS.iter().copied().find(|&depth| whole.is_multiple_of(depth)).unwrap_or(least)
    }

    fn tile(matrix: MatrixType) -> [u32; 2] {
        let [rows, columns] = U::TILE;
        match matrix.role {
            MatrixRole::A => [rows, Self::depth(matrix)],
            MatrixRole::B => [Self::depth(matrix), columns],
            MatrixRole::Accumulator => [rows, columns],
        }
    }

    /// How many tiles a matrix has, down and across.
    fn grid(matrix: MatrixType) -> [u32; 2] {
        let [rows, columns] = Self::tile(matrix);
        [u32::from(matrix.rows) / rows, u32::from(matrix.columns) / columns]
    }

    fn fragment(&self, matrix: MatrixType) -> Fragment {
        self.0.fragment(matrix.role, Self::depth(matrix))
    }

    /// Those of a lane's elements that are in one tile.
    fn in_tile<'a>(&self, matrix: MatrixType, elements: &'a [Value], [row, column]: [u32; 2]) -> &'a [Value] {
        let length = self.fragment(matrix).length() as usize;
        let tile = row * Self::grid(matrix)[1] + column;
        &elements[tile as usize * length..][..length]
    }

    fn wrapping_multiply_add(
        &mut self,
        b: &mut Builder,
        types: [MatrixType; 3],
        elements: [&[Value]; 3],
    ) -> Vec<Value> {
        let [rows, columns] = Self::grid(types[2]);
        let mut results = Vec::new();
        for row in 0..rows {
            for column in 0..columns {
                let mut sums = self.in_tile(types[2], elements[2], [row, column]).to_vec();
                for step in 0..Self::grid(types[0])[1] {
                    let left = self.in_tile(types[0], elements[0], [row, step]);
                    let right = self.in_tile(types[1], elements[1], [step, column]);
                    sums = self.0.multiply_add(b, types.map(|matrix| matrix.scalar), [left, right, &sums]);
                }
                results.extend(sums);
            }
        }
        results
    }
}

impl<U: TileUnit> MatrixLayout for Tiled<U> {
    fn length(&self, matrix: MatrixType) -> u32 {
        u32::from(matrix.rows) * u32::from(matrix.columns) / self.0.lanes()
    }

    fn first(&self, b: &mut Builder, matrix: MatrixType) -> [Value; 2] {
        let lane = b.shader.system_value(Builtin::SubgroupInvocationId, "gl_SubgroupInvocationID", TypeId::UINT);
        let lane = b.deref_var(lane);
        let lane = b.load(lane);
        self.0.first(b, lane, matrix.role, Self::depth(matrix))
    }

    fn offset(&self, matrix: MatrixType, element: u32) -> [u32; 2] {
        let fragment = self.fragment(matrix);
        let [rows, columns] = Self::tile(matrix);
        let across = Self::grid(matrix)[1];
        let tile = element / fragment.length();
        let run = element % fragment.length() / fragment.run_length;
        let within_run = element % fragment.run_length;

        let row = tile / across * rows + run * fragment.rows_apart;
        let column = tile % across * columns;
        if matrix.role == MatrixRole::B { [row + within_run, column] } else { [row, column + within_run] }
    }

    /// Only the last addition may saturate. A product of bytes alone is too small to wrap.
    fn multiply_add(
        &mut self,
        b: &mut Builder,
        types: [MatrixType; 3],
        elements @ [left, right, addends]: [&[Value]; 3],
        saturates: bool,
    ) -> Vec<Value> {
        if !saturates || types[2].scalar.is_float() {
            return self.wrapping_multiply_add(b, types, elements);
        }
        let zeros = vec![b.word(0); addends.len()];
        let products = self.wrapping_multiply_add(b, types, [left, right, &zeros]);
        let add = if types[2].scalar.is_signed() { Op::iadd_sat } else { Op::uadd_sat };
        products.into_iter().zip(addends).map(|(product, &addend)| b.alu(add, &[product, addend])).collect()
    }
}
