//! Cooperative matrices, as `v_wmma_*` holds them. A lane has part of a column of an accumulator. On RDNA3 it has a whole
//! row of A or column of B, and every sixteen lanes repeat the first sixteen. RDNA4 shares those out too.

use ir::*;
use middle::lower::{self, MatrixLayout};
use middle::pipeline::Passes;
use source::Diagnostic;

use crate::generation::Generation;
use crate::intrinsic::{Intrinsic, Intrinsics};
use crate::isa::{self, Format, Isa, Opcode, WaveSize};

/// The rows and the columns of every matrix.
const EXTENT: u32 = 16;

pub(super) fn lower(
    passes: &mut Passes,
    generation: &Generation,
    wave: WaveSize,
    intrinsics: &mut Intrinsics,
) -> Result<(), Diagnostic> {
    let lanes = wave.lanes() as u32;
    let shader = &*passes.shader;
    let function = &shader.function;
    for value in function.filter(|value| Op::MATRIX_OPS.contains(&function[value].op)) {
        if let Some(what) = lacking(generation.isa, shader, value, lanes) {
            return Err(super::refusal(generation, function.span(function[value].origin), &what));
        }
    }
    passes.run("amd_lower_cooperative_matrices", |shader| {
        lower::cooperative_matrices(shader, &mut Wmma { isa: generation.isa, lanes, intrinsics })
    });
    Ok(())
}

/// What keeps the chip from doing an instruction, if anything does.
fn lacking(isa: &Isa, shader: &Shader, value: Value, lanes: u32) -> Option<String> {
    if isa.find(Format::Vop3p, |info| info.flags.contains(isa::Flags::MATRIX)).is_none() {
        return Some("cooperative matrices".into());
    }
    let args = shader.function.args(value);
    let matrix = shader.matrix_type(args[0]);
    if [matrix.rows, matrix.columns] != [EXTENT as u16; 2] {
        return Some(format!("a cooperative matrix of {} by {}, rather than 16 by 16", matrix.rows, matrix.columns));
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
    opcode(isa, types).is_none().then(|| format!("a product of matrices of {a} and {b} with an accumulator of {c}"))
}

fn opcode(isa: &Isa, types: [MatrixType; 3]) -> Option<Opcode> {
    use Opcode::*;
    use Scalar::*;
    let forms = match types.map(|matrix| matrix.scalar) {
        [F16, F16, F32] => [v_wmma_f32_16x16x16_f16, v_wmma_f32_16x16x16_f16_gfx12],
        [F16, F16, F16] => [v_wmma_f16_16x16x16_f16, v_wmma_f16_16x16x16_f16_gfx12],
        [I8 | U8, I8 | U8, I32 | U32] => [v_wmma_i32_16x16x16_iu8, v_wmma_i32_16x16x16_iu8_gfx12],
        _ => return None,
    };
    forms.into_iter().find(|&form| isa.has(form))
}

struct Wmma<'a> {
    isa: &'a Isa,
    lanes: u32,
    intrinsics: &'a mut Intrinsics,
}

impl Wmma<'_> {
    fn repeats_factors(&self) -> bool {
        self.isa.has(Opcode::v_wmma_f32_16x16x16_f16)
    }

    /// Where a lane's part of its row or column begins. `group` counts sixteens of lanes.
    fn start_of_part(&self, b: &mut Builder, matrix: MatrixType, group: Value) -> Value {
        match matrix.role {
            // The groups take turns.
            MatrixRole::Accumulator if self.repeats_factors() => group,
            _ if self.repeats_factors() => b.word(0),
            // The lanes of a wave32 have eight each. In a wave64, the upper lanes take the last four of those.
            _ => expr!(b, (ior (ishl (iand group 1) 3) (ishl (iand group 2) 1))),
        }
    }
}

impl MatrixLayout for Wmma<'_> {
    fn length(&self, matrix: MatrixType) -> u32 {
        let is_repeated = matrix.role != MatrixRole::Accumulator && self.repeats_factors();
        if is_repeated { EXTENT } else { EXTENT * EXTENT / self.lanes }
    }

    fn first(&self, b: &mut Builder, matrix: MatrixType) -> [Value; 2] {
        let lane = b.shader.system_value(Builtin::SubgroupInvocationId, "gl_SubgroupInvocationID", TypeId::UINT);
        let lane = b.deref_var(lane);
        let lane = b.load(lane);
        let within_sixteen = expr!(b, (iand lane {EXTENT - 1}));
        let group = expr!(b, (ushr lane {EXTENT.ilog2()}));
        let start = self.start_of_part(b, matrix, group);
        if matrix.role == MatrixRole::A { [within_sixteen, start] } else { [start, within_sixteen] }
    }

    fn offset(&self, matrix: MatrixType, element: u32) -> [u32; 2] {
        match matrix.role {
            MatrixRole::A => [0, element],
            MatrixRole::Accumulator if self.repeats_factors() => [element * self.lanes / EXTENT, 0],
            MatrixRole::B | MatrixRole::Accumulator => [element, 0],
        }
    }

    fn multiply_add(
        &mut self,
        b: &mut Builder,
        types: [MatrixType; 3],
        [left, right, addends]: [&[Value]; 3],
        saturates: bool,
    ) -> Vec<Value> {
        // The factors are packed. Where they repeat, an accumulator has a word for each element, however narrow.
        let mut words = Vec::new();
        let per_word = 4 / types[0].scalar.bytes() as usize;
        for elements in left.chunks(per_word).chain(right.chunks(per_word)) {
            let vector = b.vec(elements);
            words.push(b.pack(vector));
        }
        let first_addend = words.len();
        let is_packed = types[2].scalar.bits() == 16 && !self.repeats_factors();
        if is_packed {
            words.extend(addends.chunks(2).map(|pair| b.pack_32_2x16_split(pair[0], pair[1])));
        } else {
            words.extend(addends.iter().map(|&addend| b.u2u(addend, 32)));
        }

        let intrinsic = self.intrinsics.intern(Intrinsic::MultiplyMatrices {
            opcode: opcode(self.isa, types).expect("the types have been checked"),
            signed: [0, 1].map(|factor| types[factor].scalar == Scalar::I8),
            saturates: saturates && !types[2].scalar.is_float(),
        });
        // A vector has at most four components, so the eight words of a result come in pairs.
        let pairs = b.emit(Op::target_quad, Shape::new(64, (words.len() - first_addend) as u8 / 2), intrinsic, &words);
        let sums = lower::words::to_words(b, pairs);
        if is_packed {
            return sums
                .into_iter()
                .flat_map(|sum| [b.unpack_32_2x16_split_x(sum), b.unpack_32_2x16_split_y(sum)])
                .collect();
        }
        sums.into_iter().map(|sum| b.u2u(sum, types[2].scalar.bits())).collect()
    }
}
