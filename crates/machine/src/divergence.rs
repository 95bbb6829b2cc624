//! Which values and branches of portable IR can differ between the lanes of a wave, whatever the chip.

use ir::{Attributes, Builtin, ImageKind, Imm, Listing, Mode, Op, Shader, Shape, Value, VarId};
use middle::analysis::Bounds;

use crate::facts::{Analysis, Knowledge, Uniformity, analyse};

/// The text form, with a comment on each instruction that is divergent.
pub fn print_with_divergence(shader: &Shader) -> Listing {
    let function = &shader.function;
    let facts = analyse(function, &Portable { shader });
    let is_divergent = |&value: &Value| facts[value].uniformity == Uniformity::Divergent;
    ir::print_with_comments(shader, &|value| match (function[value].op, function.control(value)) {
        (Op::r#if, _) if is_divergent(&function.args(value)[0]) => Some("divergent branch"),
        (Op::r#loop, _) if facts[value].has_divergent_break || facts[value].has_divergent_continue => {
            Some("divergent loop")
        }
        (_, Some(control)) if control.params.iter().chain(&control.results).any(is_divergent) => Some("divergent"),
        _ if function.shape(value) != Shape::NONE && is_divergent(&value) => Some("divergent"),
        _ => None,
    })
}

struct Portable<'a> {
    shader: &'a Shader,
}

impl Knowledge for Portable<'_> {
    /// Ranges are of no use here, so none is worked out.
    fn bounds(&self, _value: Value, _known: &Analysis) -> Option<Bounds> {
        Some(Bounds::default())
    }

    fn uniformity(&self, value: Value, operands: Uniformity, _known: &Analysis) -> Uniformity {
        let shader = self.shader;
        let inst = &shader.function[value];
        let first_operand = || shader.function.args(value)[0];
        let has_own_source = match (inst.op, inst.imm) {
            (Op::reduce, Imm::Reduction(reduction)) if reduction.cluster_size.is_none() => return Uniformity::Uniform,
            (op, _) if op.is(Attributes::UNIFORM) => return Uniformity::Uniform,
            (Op::load_deref, _) => shader.root_variable(first_operand()).is_some_and(|id| self.is_per_lane(id)),
            (Op::image_deref_load, _) => shader.image_type(first_operand()).kind == ImageKind::SubpassInput,
            (Op::load_reg, _) | (_, Imm::Barycentric(_)) => true,
            (_, Imm::Io(io)) => self.is_per_lane(io.var),
            (op, _) => op.is(Attributes::DIVERGENT),
        };
        if has_own_source { Uniformity::Divergent } else { operands }
    }
}

impl Portable<'_> {
    /// Even a flat input is, since a wave may have several primitives.
    fn is_per_lane(&self, id: VarId) -> bool {
        use Builtin::*;
        let variable = &self.shader.variables[id];
        match variable.mode {
            Mode::Constant | Mode::Uniform | Mode::Ubo | Mode::Ssbo | Mode::PushConstant => false,
            Mode::Shared | Mode::TaskPayload => false,
            _ => !matches!(
                variable.decorations.builtin,
                Some(
                    NumWorkgroups
                        | WorkgroupId
                        | SubgroupSize
                        | NumSubgroups
                        | SubgroupId
                        | BaseVertex
                        | BaseInstance
                        | DrawId
                        | PatchVerticesIn
                        | LaunchSize
                )
            ),
        }
    }
}
