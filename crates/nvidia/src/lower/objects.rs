//! Ray queries and cooperative matrices become plain locals.
//!
//! The open driver does not use the ray-tracing cores, and their instructions are not public, so a query is ordinary code.

use ir::*;
use machine::lower::objects::lower_objects;
use machine::lower::ray_query::{self, Tracer};
use machine::lower::tiles::{Fragment, TileUnit, Tiled, pack_word};
use middle::pipeline::Passes;
use nvidia_isa::{Depth, Flags, Generation, Instruction, Opcode, Type, WARP_SIZE};
use source::Diagnostic;

use crate::intrinsic::{Access, Intrinsic, Intrinsics, Space};
use crate::refusal;

pub(super) fn lower(
    passes: &mut Passes,
    generation: Generation,
    intrinsics: &mut Intrinsics,
) -> Result<(), Diagnostic> {
    let lower_queries = |passes: &mut Passes, intrinsics: &mut Intrinsics| {
        passes.run("nvidia_lower_ray_queries", |shader| ray_query::lower(shader, &mut Software(intrinsics)));
    };
    lower_objects(passes, intrinsics, lower_queries, |passes, intrinsics| {
        let mut tiled = Tiled(TensorCores(intrinsics));
        if let Some((span, what)) = tiled.lacking(passes.shader) {
            return Err(refusal(generation, span, &what));
        }
        passes.run("nvidia_lower_cooperative_matrices", |shader| tiled.lower(shader));
        Ok(())
    })
}

struct Software<'a>(&'a mut Intrinsics);

impl Tracer for Software<'_> {
    fn load(&mut self, b: &mut Builder, node: Value, offset: u32) -> Value {
        let operands = [b.unpack_64_2x32_split_x(node), b.unpack_64_2x32_split_y(node), b.word(0)];
        let load = self.0.intern(Intrinsic::Load(Access::word(Space::Buffer, offset)));
        b.emit(Op::target_value, Shape::WORD, load, &operands)
    }
}

/// Each four threads share a column of B, and two rows of A and of the accumulator that are eight apart.
struct TensorCores<'a>(&'a mut Intrinsics);

impl TileUnit for TensorCores<'_> {
    const TILE: [u32; 2] = [16, 8];
    const DEPTHS: &'static [u32] = &[32, 16, 8];
    const LEAST_DEPTH_OF_BYTES: u32 = 16;

    fn lanes(&self) -> u32 {
        WARP_SIZE as u32
    }

    fn fragment(&self, role: MatrixRole, depth: u32) -> Fragment {
        match role {
            MatrixRole::A => Fragment { runs: 2, run_length: depth / 4, rows_apart: 8 },
            MatrixRole::B => Fragment { runs: 1, run_length: depth / 4, rows_apart: 0 },
            MatrixRole::Accumulator => Fragment { runs: 2, run_length: 2, rows_apart: 8 },
        }
    }

    fn first(&self, b: &mut Builder, lane: Value, role: MatrixRole, depth: u32) -> [Value; 2] {
        let line = expr!(b, (ushr lane 2));
        let start = expr!(b, (imul (iand lane 3) {self.fragment(role, depth).run_length}));
        if role == MatrixRole::B { [start, line] } else { [line, start] }
    }

    fn multiply_add(
        &mut self,
        b: &mut Builder,
        scalars: [Scalar; 3],
        [left, right, addends]: [&[Value]; 3],
    ) -> Vec<Value> {
        let per_word = 4 / scalars[0].bytes() as usize;
        let (upper, lower) = left.split_at(right.len());
        let has_half_sums = scalars[2] == Scalar::F16;
        let mut sums: Vec<Value> =
            if has_half_sums { addends.chunks(2).map(|pair| pack_word(b, pair)).collect() } else { addends.to_vec() };

        // An instruction takes up to two words of B, and for each a word of both rows of A.
        let step = right.len().min(2 * per_word);
        for start in (0..right.len()).step_by(step) {
            let words = (start..start + step).step_by(per_word);
            let mut operands = Vec::new();
            for first in words.clone() {
                operands.extend([upper, lower].map(|row| pack_word(b, &row[first..][..per_word])));
            }
            operands.extend(words.map(|first| pack_word(b, &right[first..][..per_word])));
            operands.extend(&sums);
            let Instruction { opcode, modifiers, .. } = product(scalars, 4 * step);
            let intrinsic = self.0.intern(Intrinsic::MultiplyMatrices { opcode, modifiers });
            let result = b.emit(Op::target_quad, Shape::new(32, sums.len() as u8), intrinsic, &operands);
            sums = b.channels(result).to_vec();
        }
        if !has_half_sums {
            return sums;
        }
        sums.into_iter().flat_map(|pair| [b.unpack_32_2x16_split_x(pair), b.unpack_32_2x16_split_y(pair)]).collect()
    }
}

fn product([left, right, sum]: [Scalar; 3], depth: usize) -> Instruction {
    let depth = match depth {
        8 => Depth::K8,
        16 => Depth::K16,
        _ => Depth::K32,
    };
    if left == Scalar::F16 {
        return Instruction::new(Opcode::Hmma).with(depth).with(if sum == Scalar::F16 { Type::F16 } else { Type::F32 });
    }
    let mut signs = Flags::empty();
    signs.set(Flags::SIGNED_A, left.is_signed());
    signs.set(Flags::SIGNED_B, right.is_signed());
    Instruction::new(Opcode::Imma).with(depth).with(signs)
}
