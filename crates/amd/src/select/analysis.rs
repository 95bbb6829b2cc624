//! What the shared analysis of values must be told: which unit makes each, and the ranges of intrinsics.

use ir::{Attributes, Function, Imm, Op, Shader, Value};
use machine::facts::Knowledge;
use middle::analysis::Bounds;

use super::scalar_float;
use crate::abi::Argument;
use crate::intrinsic::{Intrinsic, Intrinsics, Space};
use crate::isa::{Isa, Opcode};

pub use machine::facts::{Analysis, Facts, Uniformity};

pub fn analyse(shader: &Shader, intrinsics: &Intrinsics, isa: &Isa) -> Analysis {
    let function = &shader.function;
    let max_local_ids = shader.info.local_size().map(|size| size.saturating_sub(1));
    let has_scalar_floats = isa.has(Opcode::s_add_f32);
    machine::facts::analyse(function, &Target { function, intrinsics, max_local_ids, has_scalar_floats })
}

struct Target<'a> {
    function: &'a Function,
    intrinsics: &'a Intrinsics,
    max_local_ids: [u32; 3],
    has_scalar_floats: bool,
}

impl Knowledge for Target<'_> {
    fn reads_components(&self, value: Value) -> bool {
        self.intrinsics.of(self.function, value) != Some(Intrinsic::Residency)
    }

    fn bounds(&self, value: Value, known: &Analysis) -> Option<Bounds> {
        let max = match self.intrinsics.of(self.function, value)? {
            Intrinsic::Lane => known[self.function.args(value)[0]].bounds.max.saturating_add(63),
            Intrinsic::Load(access) => u32::MAX >> (32 - 8 * access.bytes),
            Intrinsic::Argument(Argument::WorkgroupId(1 | 2)) => 0xffff,
            Intrinsic::Argument(Argument::LocalId(axis)) => self.max_local_ids[usize::from(axis)],
            Intrinsic::Argument(Argument::LocalIds) => {
                let [x, y, z] = self.max_local_ids;
                x | y << 10 | z << 20
            }
            _ => return None,
        };
        Some(Bounds::at_most(max))
    }

    fn uniformity(&self, value: Value, operands: Uniformity, known: &Analysis) -> Uniformity {
        let function = self.function;
        let op = function[value].op;
        // What the vector unit would give, and whether all lanes agree.
        let vector = operands.max(Uniformity::Uniform);
        let is_uniform = vector == Uniformity::Uniform;
        match self.intrinsics.of(function, value) {
            Some(Intrinsic::Argument(argument)) if !argument.is_vector() => Uniformity::Scalar,
            Some(Intrinsic::ConstantData | Intrinsic::Descriptor { .. } | Intrinsic::Clock { .. }) => {
                Uniformity::Scalar
            }
            Some(Intrinsic::Argument(_) | Intrinsic::Lane | Intrinsic::Parameter { .. }) => Uniformity::Divergent,
            Some(Intrinsic::Interpolate { .. } | Intrinsic::Coefficient { .. }) => Uniformity::Divergent,
            Some(Intrinsic::MultiplyMatrices { .. }) => Uniformity::Divergent,
            Some(Intrinsic::Load(access)) => match access.space {
                Space::Scratch => Uniformity::Divergent,
                Space::Buffer | Space::Global if op == Op::target_value && access.bytes == 4 && is_uniform => {
                    Uniformity::Scalar
                }
                _ => vector,
            },
            _ => match function[value].imm {
                Imm::Reduction(reduction) if op == Op::reduce && reduction.cluster_size.is_none() => Uniformity::Scalar,
                _ if op.is(Attributes::DIVERGENT) => Uniformity::Divergent,
                _ if op.is(Attributes::UNIFORM) => Uniformity::Scalar,
                // One `v_readfirstlane_b32` lets its many users be scalar, as those in a division should be.
                _ if matches!(op, Op::f2u | Op::f2i) && is_uniform && known[value].uses >= 3 => Uniformity::Scalar,
                _ if has_scalar_form(function, value) => operands,
                _ if self.has_scalar_floats && scalar_float::costs_no_more(function, value, known) => operands,
                _ => vector,
            },
        }
    }
}

/// Whether every generation's scalar unit can do an instruction.
fn has_scalar_form(function: &Function, value: Value) -> bool {
    use Op::*;
    let bits = function.args(value).first().map_or(0, |&arg| function.shape(arg).bits);
    match function[value].op {
        ilt | ige | ult | uge => bits == 32,
        load_const | undef | mov | vec | fneg | fabs | ineg | iabs | iadd | isub | imul | imul_high | umul_high => true,
        imul_2x32_64 | umul_2x32_64 | uadd_sat | usub_sat | imin | imax | umin | umax | ieq | ine | bcsel => true,
        inot | iand | ior | ixor | ishl | ishr | ushr | bit_count | bitfield_reverse | find_lsb | uclz => true,
        ubfe | ibfe | i2i | u2u | b2f | b2i => true,
        op => Op::SPLIT_PACKING.contains(&op),
    }
}
