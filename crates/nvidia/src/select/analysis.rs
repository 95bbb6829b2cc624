//! What the shared analysis of values must be told: which intrinsics differ among threads, and their ranges.
//!
//! Only branches go by its uniformity. Whether a value gets a uniform register is decided as it is selected.

use ir::{Attributes, Shader, Value};
use machine::facts::{Analysis, Knowledge, Uniformity};
use middle::analysis::Bounds;
use nvidia_isa::{Special, WARP_SIZE};

use crate::intrinsic::{Intrinsic, Intrinsics, Space};

const MAX_GROUPS_IN_Y_AND_Z: u32 = 0xffff;

pub fn analyse(shader: &Shader, intrinsics: &Intrinsics) -> Analysis {
    machine::facts::analyse(&shader.function, &Target { shader, intrinsics })
}

pub fn is_uniform(special: Special) -> bool {
    matches!(special, Special::GroupIdX | Special::GroupIdY | Special::GroupIdZ)
}

struct Target<'a> {
    shader: &'a Shader,
    intrinsics: &'a Intrinsics,
}

impl Knowledge for Target<'_> {
    fn bounds(&self, value: Value, _known: &Analysis) -> Option<Bounds> {
        let last_thread = |axis: usize| self.shader.info.local_size()[axis].saturating_sub(1);
        Some(Bounds::at_most(match self.intrinsics.of(&self.shader.function, value)? {
            Intrinsic::Special(Special::ThreadIdX) => last_thread(0),
            Intrinsic::Special(Special::ThreadIdY) => last_thread(1),
            Intrinsic::Special(Special::ThreadIdZ) => last_thread(2),
            Intrinsic::Special(Special::GroupIdY | Special::GroupIdZ) => MAX_GROUPS_IN_Y_AND_Z,
            Intrinsic::Special(Special::LaneId) => WARP_SIZE as u32 - 1,
            Intrinsic::Load(access) => u32::MAX >> (32 - 8 * access.bytes),
            Intrinsic::Layer => u16::MAX.into(),
            _ => return None,
        }))
    }

    fn uniformity(&self, value: Value, operands: Uniformity, _known: &Analysis) -> Uniformity {
        let op = self.shader.function[value].op;
        let differs = match self.intrinsics.of(&self.shader.function, value) {
            Some(Intrinsic::Special(special)) => !is_uniform(special),
            Some(Intrinsic::Load(access)) => matches!(access.space, Space::Local | Space::Attribute { .. }),
            Some(Intrinsic::Pixel(_) | Intrinsic::Interpolate { .. } | Intrinsic::AtVertices { .. }) => true,
            None if op.is(Attributes::UNIFORM) => return Uniformity::Uniform,
            // A shuffle may read a thread that is not active, and get anything.
            _ => op.is(Attributes::DIVERGENT | Attributes::CONVERGENT),
        };
        if differs { Uniformity::Divergent } else { operands }
    }
}
