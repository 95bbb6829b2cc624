//! A fragment shader's interpolation and exports. Colours are exported as 32-bit channels.

use ir::*;

use super::Context;
use super::inputs::Slot;
use crate::abi::{Argument, Sampling, rings};
use crate::intrinsic::{Access, Intrinsic, Space};
use crate::isa::{ExportTarget, Opcode};
use crate::subject::Subject;

const MAX_ATTRIBUTES: usize = 32;

impl Context<'_> {
    /// One word of the input that `access` loads or interpolates.
    pub(super) fn interpolate(&mut self, b: &mut Builder, access: Value, slot: &Slot, word: u32) -> Value {
        let Channel(varying, channel) = slot.at(word);
        let parameters = &mut self.lowered.interface.parameters;
        let attribute = parameters.iter().position(|&known| known == varying).unwrap_or_else(|| {
            parameters.push(varying);
            parameters.len() - 1
        });
        if attribute >= MAX_ATTRIBUTES {
            self.unsupported(b, access, "more than 32 locations of fragment input");
        }
        let parameter =
            Intrinsic::Parameter { attribute: attribute as u8, channel, is_shared: self.interpolates_by_hand };
        let mask = self.argument(b, Argument::PrimitiveMask);
        let parameter = self.emit(b, Op::target_value, parameter, Shape::WORD, &[mask]);
        if slot.decorations.interpolation == Some(Interpolation::Flat)
            || !matches!(slot.scalar, Scalar::F16 | Scalar::F32)
        {
            return self.valu(b, Opcode::v_mov_b32, &[parameter]);
        }
        let [i, j] = self.barycentrics(b, access, &slot.decorations);
        let partial = self.valu(b, Opcode::v_interp_p10_f32, &[parameter, i, parameter]);
        self.valu(b, Opcode::v_interp_p2_f32, &[parameter, j, partial])
    }

    fn barycentrics(&mut self, b: &mut Builder, access: Value, decorations: &Decorations) -> [Value; 2] {
        let op = b.function()[access].op;
        let args = b.function().copy_args(access);
        let at = match op {
            Op::load_deref if decorations.sample => Sampling::Sample,
            Op::load_deref if decorations.centroid => Sampling::Centroid,
            Op::interp_deref_at_centroid => Sampling::Centroid,
            _ => Sampling::Center,
        };
        let is_linear = decorations.interpolation == Some(Interpolation::NoPerspective);
        let pair = self.argument(b, Argument::Barycentric { is_linear, at });
        let pair = [0, 1].map(|axis| b.channel(pair, axis));
        let [x, y] = match op {
            Op::interp_deref_at_offset => [0, 1].map(|axis| expr!(b, (f2f {b.channel(args[1], axis)} 32))),
            Op::interp_deref_at_sample => [0, 4].map(|skip| {
                let load =
                    Access { space: Space::Global, offset: rings::SAMPLE_POSITIONS + skip, bytes: 4, coherent: false };
                let operands = [self.pointer(b, Argument::Rings), expr!(b, (ishl (iand {args[1]} 15) 3))];
                expr!(b, (fadd {self.emit(b, Op::target_value, Intrinsic::Load(load), Shape::WORD, &operands)} {-0.5}))
            }),
            _ => return pair,
        };
        pair.map(|centre| {
            let [along_x, along_y] =
                [Op::ddx_fine, Op::ddy_fine].map(|op| b.emit(op, Shape::WORD, Imm::None, &[centre]));
            expr!(b, (ffma along_y y (ffma along_x x centre)))
        })
    }

    pub(super) fn export_fragment(&mut self, b: &mut Builder, discards: bool) {
        let colour = |location| self.outputs.get(&Varying::Location(location)).copied();
        let sources = colour(SECOND_SOURCE).map(|second| [colour(0).unwrap_or_default(), second]);
        let first_word = |builtin| self.outputs.get(&Varying::Builtin(builtin, 0)).and_then(|words| words[0]);
        let depth = [first_word(Builtin::FragDepth), None, first_word(Builtin::SampleMask), None];
        let mut exports = Vec::from_iter((depth != [None; 4]).then_some((ExportTarget::MRTZ, depth)));
        exports.extend(self.outputs.iter().filter_map(|(varying, &words)| match *varying {
            Varying::Location(0 | SECOND_SOURCE) if sources.is_some() => None,
            Varying::Location(location) => Some((ExportTarget::mrt(location as u8), words)),
            Varying::Builtin(Builtin::FragColor, _) => Some((ExportTarget::mrt(0), words)),
            Varying::Builtin(..) => None,
        }));
        // The last export also tells which pixels survive, so a shader that discards must have one.
        exports
            .extend((exports.is_empty() && sources.is_none() && discards).then_some((ExportTarget::mrt(0), [None; 4])));
        for (index, &(target, words)) in exports.iter().enumerate() {
            words.into_iter().flatten().take(1).for_each(|word| b.inherit(word));
            let source = self.outputs.iter().find(|(_, stored)| stored[0] == words[0]).map(|(&varying, _)| varying);
            source.inspect(|&varying| self.about(b, Subject::Output(varying)));
            self.export(b, target, index + 1 == exports.len() && sources.is_none(), words);
        }
        if let Some(sources) = sources {
            let words = sources.as_flattened().iter().map(|word| word.unwrap_or_else(|| b.undef(Shape::WORD)));
            let words = Vec::from_iter(words);
            self.about(b, Subject::Abi("both sources of blending"));
            self.effect(b, Intrinsic::Export { target: ExportTarget::dual_source(0), done: true }, &words);
        }
    }
}
