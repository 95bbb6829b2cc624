//! What a texture instruction has in its two runs of source registers.

use arrayvec::ArrayVec;

use crate::{Flags, Instruction, Lod, Offsets, Opcode, Value};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Argument {
    /// The texture's number in the low 20 bits, and the sampler's above.
    Handle,
    /// An integer in the low half. The high half has `TXD`'s offsets, or the least level with 8 bits after the point.
    Layer,
    /// A float, but for `TLD`.
    Coordinate(u8),
    /// The level or the bias. It is an integer for `TLD` and `TXQ`.
    Level,
    /// Four signed bits for each axis, or eight for `TLD4`. Offsets for each texel take two words.
    Offsets(u8),
    Reference,
    Sample,
    /// How a coordinate changes along the screen's x.
    GradientX(u8),
    GradientY(u8),
}

/// Sources 0 and 1, a register for each argument. Neither may have more than four.
#[derive(Clone, Debug, Default)]
pub struct Arguments {
    pub first: ArrayVec<Argument, 12>,
    pub second: ArrayVec<Argument, 12>,
}

impl Instruction {
    /// Whether it has [`Arguments`].
    pub fn samples(&self) -> bool {
        matches!(self.opcode, Opcode::Tex | Opcode::Tld | Opcode::Tld4 | Opcode::Txd | Opcode::Tmml | Opcode::Txq)
    }

    /// They follow from the modifiers, and from whether source 2 is a constant.
    pub fn arguments(&self) -> Arguments {
        let modifiers = &self.modifiers;
        let is_bindless = self.sources[2].value == Value::Zero;
        let axes = 0..modifiers.dimension.axes();
        let mut first = ArrayVec::new();
        let mut second = ArrayVec::new();
        match self.opcode {
            Opcode::Txq => {
                first.extend(is_bindless.then_some(Argument::Handle));
                first.push(Argument::Level);
            }
            Opcode::Txd => {
                first.extend(is_bindless.then_some(Argument::Handle));
                first.extend(axes.clone().map(Argument::Coordinate));
                if modifiers.dimension.is_array() || modifiers.offsets != Offsets::None {
                    first.push(Argument::Layer);
                }
                second.extend(axes.flat_map(|axis| [Argument::GradientX(axis), Argument::GradientY(axis)]));
            }
            _ => {
                if modifiers.dimension.is_array() || matches!(modifiers.lod, Lod::Clamp | Lod::BiasClamp) {
                    first.push(Argument::Layer);
                }
                first.extend(axes.map(Argument::Coordinate));
                second.extend(is_bindless.then_some(Argument::Handle));
                if matches!(modifiers.lod, Lod::Bias | Lod::Explicit | Lod::BiasClamp) {
                    second.push(Argument::Level);
                }
                second.extend((0..modifiers.offsets as u8).map(Argument::Offsets));
                second.extend(self.has(Flags::DEPTH_COMPARE).then_some(Argument::Reference));
                second.extend(self.has(Flags::MULTISAMPLE).then_some(Argument::Sample));
            }
        }
        if self.has(Flags::SCALAR) {
            first.extend(second);
            second = first.drain(first.len().div_ceil(2)..).collect();
        }
        Arguments { first, second }
    }
}

impl Arguments {
    /// Whether the instruction has a register wherever there are arguments, and no more of them than a source holds.
    pub(crate) fn fit(&self, instruction: &Instruction) -> bool {
        let most = if instruction.has(Flags::SCALAR) { 2 } else { 4 };
        let [first, second, ..] = instruction.sources;
        self.first.len() <= most
            && self.second.len() <= most
            && first.register().is_some()
            && second.register().is_some() != self.second.is_empty()
    }
}
