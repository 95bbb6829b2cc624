//! Ray queries and cooperative matrices become plain locals.
//!
//! A query is ordinary code, and sends nothing to the chip's ray-tracing unit.

use intel_isa::{MATRIX_REGISTERS, Type};
use ir::*;
use machine::lower::objects::lower_objects;
use machine::lower::ray_query::{self, Tracer};
use machine::lower::tiles::{Fragment, TileUnit, Tiled, pack_word};
use middle::lower::words::to_words;
use middle::pipeline::Passes;
use source::Diagnostic;

use crate::intrinsic::{Access, Intrinsic, Intrinsics, Space};
use crate::refusal;

/// The registers of a tile, and the dwords of each.
const EXTENT: u32 = MATRIX_REGISTERS as u32;

pub(super) fn lower(passes: &mut Passes, lanes: u32, intrinsics: &mut Intrinsics) -> Result<(), Diagnostic> {
    let lower_queries = |passes: &mut Passes, intrinsics: &mut Intrinsics| {
        passes.run("intel_lower_ray_queries", |shader| ray_query::lower(shader, &mut Software(intrinsics)));
    };
    lower_objects(passes, intrinsics, lower_queries, |passes, intrinsics| {
        let mut tiled = Tiled(MatrixEngine { lanes, intrinsics });
        if let Some((span, what)) = tiled.lacking(passes.shader) {
            return Err(refusal(span, &what));
        }
        passes.run("intel_lower_cooperative_matrices", |shader| tiled.lower(shader));
        Ok(())
    })
}

struct Software<'a>(&'a mut Intrinsics);

impl Tracer for Software<'_> {
    fn load(&mut self, b: &mut Builder, node: Value, offset: u32) -> Value {
        let operands = [b.unpack_64_2x32_split_y(node), b.unpack_64_2x32_split_x(node)];
        let load = self.0.intern(Intrinsic::Load(Access { space: Space::Global, offset, bytes: 4 }));
        b.emit(Op::target_value, Shape::WORD, load, &operands)
    }
}

/// A register is a row of A or of the accumulator, or for each column of B a dword of neighbours in it. Each eight lanes
/// have one register of a value, so they take turns at those.
struct MatrixEngine<'a> {
    lanes: u32,
    intrinsics: &'a mut Intrinsics,
}

impl TileUnit for MatrixEngine<'_> {
    const TILE: [u32; 2] = [EXTENT; 2];
    const DEPTHS: &'static [u32] = &[32, 16];
    /// Half of each dword is then zero.
    const LEAST_DEPTH_OF_BYTES: u32 = 16;

    fn lanes(&self) -> u32 {
        self.lanes
    }

    fn fragment(&self, role: MatrixRole, depth: u32) -> Fragment {
        let turns = self.lanes / EXTENT;
        let run_length = if role == MatrixRole::Accumulator { 1 } else { depth / EXTENT };
        let rows_apart = if role == MatrixRole::B { turns * run_length } else { turns };
        Fragment { runs: EXTENT / turns, run_length, rows_apart }
    }

    fn first(&self, b: &mut Builder, lane: Value, role: MatrixRole, depth: u32) -> [Value; 2] {
        let run_length = self.fragment(role, depth).run_length;
        let register = expr!(b, (udiv lane EXTENT));
        let dword = expr!(b, (umod lane EXTENT));
        if role == MatrixRole::B {
            [expr!(b, (imul register run_length)), dword]
        } else {
            [register, expr!(b, (imul dword run_length))]
        }
    }

    /// The engine sums halves in floats alone.
    fn multiply_add(
        &mut self,
        b: &mut Builder,
        scalars: [Scalar; 3],
        [left, right, addends]: [&[Value]; 3],
    ) -> Vec<Value> {
        let has_half_sums = scalars[2] == Scalar::F16;
        let mut sums: Vec<Value> =
            addends.iter().map(|&sum| if has_half_sums { b.f2f(sum, 32) } else { sum }).collect();
        let [left_type, right_type, sum_type] = scalars.map(|scalar| match scalar {
            Scalar::F16 => Type::HF,
            Scalar::I8 => Type::B,
            Scalar::U8 => Type::UB,
            Scalar::F32 => Type::F,
            _ => Type::D,
        });
        let types = [if has_half_sums { Type::F } else { sum_type }, right_type, left_type];
        let intrinsic = self.intrinsics.intern(Intrinsic::MultiplyMatrices { types });

        let run_length = left.len() / addends.len();
        let per_word = run_length.min(4 / scalars[0].bytes() as usize);
        for start in (0..run_length).step_by(per_word) {
            let mut operands = sums;
            for run in right.chunks(run_length).chain(left.chunks(run_length)) {
                operands.push(pack_word(b, &run[start..][..per_word]));
            }
            // A vector has at most four components, so the eight words of SIMD8 come in pairs.
            let pairs = b.emit(Op::target_quad, Shape::new(64, addends.len() as u8 / 2), intrinsic, &operands);
            sums = to_words(b, pairs).to_vec();
        }
        sums.into_iter().map(|sum| if has_half_sums { b.f2f(sum, 16) } else { sum }).collect()
    }
}
