//! Cooperative matrices, as `v_wmma_*` holds them. A lane has a whole row of A or column of B, and every sixteen lanes
//! repeat the first sixteen. Of an accumulator it has part of a column.

use ir::*;
use middle::lower::{self, MatrixLayout};
use middle::pipeline::Passes;
use source::Diagnostic;

use crate::intrinsic::{Intrinsic, Intrinsics};
use crate::isa::{Opcode, WaveSize};

/// The rows and the columns of every matrix.
const EXTENT: u32 = 16;

pub(super) fn lower(passes: &mut Passes, wave: WaveSize, intrinsics: &mut Intrinsics) -> Result<(), Diagnostic> {
    let lanes = wave.lanes() as u32;
    let shader = &*passes.shader;
    let function = &shader.function;
    for value in function.filter(|value| Op::MATRIX_OPS.contains(&function[value].op)) {
        if let Some(what) = lacking(shader, value, lanes) {
            return Err(Diagnostic::error(
                function.span(function[value].origin),
                format!("{what} is not offered on gfx1100"),
            ));
        }
    }
    passes.run("amd_lower_cooperative_matrices", |shader| {
        lower::cooperative_matrices(shader, &mut Wmma { lanes, intrinsics })
    });
    Ok(())
}

/// What keeps the chip from doing an instruction, if anything does.
fn lacking(shader: &Shader, value: Value, lanes: u32) -> Option<String> {
    let args = shader.function.args(value);
    let matrix = shader.matrix_type(args[0]);
    if [matrix.rows, matrix.columns] != [EXTENT as u16; 2] {
        return Some(format!("a cooperative matrix of {} by {}, rather than 16 by 16,", matrix.rows, matrix.columns));
    }
    if !shader.stage.has_workgroups() || !shader.info.local_size().iter().product::<u32>().is_multiple_of(lanes) {
        return Some(format!("a cooperative matrix outside a workgroup of whole waves of {lanes} lanes"));
    }
    let (Op::cmat_muladd, Imm::Matrix(details)) = (shader.function[value].op, shader.function[value].imm) else {
        return None;
    };
    let types = [1, 2, 3].map(|position| shader.matrix_type(args[position]));
    if details.saturate && matrix.scalar == Scalar::U32 {
        return Some("a saturating product of matrices with an unsigned accumulator".into());
    }
    let [a, b, c] = types.map(|matrix| matrix.scalar.name());
    opcode(types).is_none().then(|| format!("a product of matrices of {a} and {b} with an accumulator of {c}"))
}

fn opcode(types: [MatrixType; 3]) -> Option<Opcode> {
    use Scalar::*;
    match types.map(|matrix| matrix.scalar) {
        [F16, F16, F32] => Some(Opcode::v_wmma_f32_16x16x16_f16),
        [F16, F16, F16] => Some(Opcode::v_wmma_f16_16x16x16_f16),
        [I8 | U8, I8 | U8, I32 | U32] => Some(Opcode::v_wmma_i32_16x16x16_iu8),
        _ => None,
    }
}

struct Wmma<'a> {
    lanes: u32,
    intrinsics: &'a mut Intrinsics,
}

impl MatrixLayout for Wmma<'_> {
    fn length(&self, matrix: MatrixType) -> u32 {
        if matrix.role == MatrixRole::Accumulator { EXTENT * EXTENT / self.lanes } else { EXTENT }
    }

    fn first(&self, b: &mut Builder, matrix: MatrixType) -> [Value; 2] {
        let lane = b.shader.system_value(Builtin::SubgroupInvocationId, "gl_SubgroupInvocationID", TypeId::UINT);
        let lane = b.deref_var(lane);
        let lane = b.load(lane);
        let within_sixteen = expr!(b, (iand lane {EXTENT - 1}));
        match matrix.role {
            MatrixRole::A => [within_sixteen, b.word(0)],
            MatrixRole::B => [b.word(0), within_sixteen],
            MatrixRole::Accumulator => [expr!(b, (ushr lane {EXTENT.ilog2()})), within_sixteen],
        }
    }

    fn step(&self, matrix: MatrixType) -> [u32; 2] {
        match matrix.role {
            MatrixRole::A => [0, 1],
            MatrixRole::B => [1, 0],
            MatrixRole::Accumulator => [self.lanes / EXTENT, 0],
        }
    }

    fn multiply_add(
        &mut self,
        b: &mut Builder,
        types: [MatrixType; 3],
        [left, right, addends]: [&[Value]; 3],
        saturates: bool,
    ) -> Vec<Value> {
        // The factors are packed. An accumulator has a word for each element, however narrow.
        let mut words = Vec::new();
        let per_word = 4 / types[0].scalar.bytes() as usize;
        for elements in left.chunks(per_word).chain(right.chunks(per_word)) {
            let vector = b.vec(elements);
            words.push(b.pack(vector));
        }
        words.extend(addends.iter().map(|&addend| b.u2u(addend, 32)));

        let intrinsic = self.intrinsics.intern(Intrinsic::MultiplyMatrices {
            opcode: opcode(types).expect("the types have been checked"),
            signed: [0, 1].map(|factor| types[factor].scalar == Scalar::I8),
            saturates: saturates && !types[2].scalar.is_float(),
        });
        // A vector has at most four components, so the eight words of a result come in pairs.
        let pairs = b.emit(Op::target_quad, Shape::new(64, addends.len() as u8 / 2), intrinsic, &words);
        let sums = lower::words::to_words(b, pairs);
        sums.into_iter().map(|sum| b.u2u(sum, types[2].scalar.bits())).collect()
    }
}
