//! Hands the rasteriser what fragment shaders read: by exports, or through the attribute ring in memory.

use ir::*;

use super::{Channels, Context, inherit_first, or_undef};
use crate::abi::{Argument, rings};
use crate::generation::Parameters;
use crate::intrinsic::Intrinsic;
use crate::isa::{ExportTarget, Opcode};
use crate::subject::Subject;

/// Whether fragment shaders can read an output. The others are for the rasteriser alone.
pub(super) fn is_parameter(varying: Varying) -> bool {
    use Builtin::*;
    !matches!(varying, Varying::Builtin(Position | PointSize | PrimitiveIndices | CullPrimitive, _))
}

/// The channels of half floats that pass through the rasteriser to or from this stage. Both sides know the type, so they agree.
pub(super) fn half_channels(shader: &Shader) -> Vec<Channel> {
    let mode = if shader.stage == Stage::Fragment { Mode::In } else { Mode::Out };
    let may_have_halves = |variable: &&Variable| {
        let scalar = shader.types[shader.types.without_arrays(variable.ty)].scalar();
        variable.mode == mode && scalar.is_none_or(|scalar| scalar == Scalar::F16)
    };
    let variables = shader.variables.values().filter(may_have_halves);
    let scalars = variables.flat_map(|variable| shader.varying_scalars(variable));
    scalars.filter(|scalar| scalar.scalar == Scalar::F16).map(|scalar| scalar.first).collect()
}

/// Where the parameters of one vertex or primitive go.
#[derive(Clone, Copy)]
pub(super) enum Recipient {
    Exports,
    /// The group's part of the ring, and the record in it.
    Ring {
        descriptor: Value,
        base: Value,
        index: Value,
    },
}

impl Context<'_> {
    pub(super) fn exports_parameters(&self) -> bool {
        self.generation.stage_io.parameters == Parameters::Exported
    }

    /// `index` is that of the vertex or the primitive in its group.
    pub(super) fn recipient(&mut self, b: &mut Builder, index: Value) -> Recipient {
        if self.exports_parameters() {
            return Recipient::Exports;
        }
        let descriptor = self.buffer_descriptor(b, Argument::Rings, rings::ATTRIBUTES);
        let in_units_of_512 = self.argument_bits(b, Argument::AttributeOffset, 0, 15);
        Recipient::Ring { descriptor, base: expr!(b, (ishl in_units_of_512 9)), index }
    }

    /// Those that are among [`Self::outputs`].
    pub(super) fn send_parameters(&mut self, b: &mut Builder, index: Value) {
        let recipient = self.recipient(b, index);
        for (slot, varying) in self.lowered.interface.parameters.clone().into_iter().enumerate() {
            let Some(mut words) = self.outputs.get(&varying).copied() else { continue };
            inherit_first(b, words);
            for (word, channel) in words.iter_mut().zip(0..) {
                if self.lowered.interface.half_parameters.contains(&Channel(varying, channel)) {
                    *word = word.map(|float| {
                        let half = b.f2f(float, 16);
                        let unread = b.undef(Shape::scalar(16));
                        b.pack_32_2x16_split(half, unread)
                    });
                }
            }
            self.about(b, Subject::Output(varying));
            self.send_parameter(b, recipient, slot, words);
        }
    }

    pub(super) fn send_parameter(&mut self, b: &mut Builder, recipient: Recipient, slot: usize, words: Channels) {
        match recipient {
            Recipient::Exports if slot >= ExportTarget::PARAMETERS => {
                let word = words.into_iter().flatten().next().unwrap_or_else(|| b.word(0));
                self.unsupported(b, word, "more than 32 locations of output for the fragment shader");
            }
            Recipient::Exports => self.export(b, ExportTarget::parameter(slot as u8), false, words, None),
            Recipient::Ring { descriptor, base, index } => {
                let [x, y, z, w] = or_undef(b, words);
                let store = Intrinsic::Element { opcode: Opcode::buffer_store_b128, offset: 16 * slot as u32 };
                self.effect(b, store, &[descriptor, index, base, x, y, z, w]);
            }
        }
    }

    /// Whether fragment shaders can start with the last position's export, before this wave's stores have finished.
    pub(super) fn must_await_stores(&self) -> bool {
        let has_no_parameters = self.lowered.interface.parameters.is_empty();
        has_no_parameters || self.generation.stage_io.parameters == Parameters::Stored { is_awaited: true }
    }
}
