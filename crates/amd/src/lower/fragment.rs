//! A fragment shader's interpolation and exports.

use ir::*;
use machine::lower::sampling::weight_at_offset;

use super::inputs::Slot;
use super::{Channels, Context, NO_CHANNELS, inherit_first, or_undef};
use crate::abi::{Argument, Sampling, rings};
use crate::intrinsic::{Access, Intrinsic, Space};
use crate::isa::{ExportTarget, Opcode};
use crate::subject::Subject;

const MAX_ATTRIBUTES: usize = 32;

/// Where the three coefficients of an attribute's channel are.
#[derive(Clone, Copy)]
enum Parameter {
    /// The interpolating instructions find them by the primitive mask.
    InLds { mask: Value, attribute: u8, channel: u8 },
    /// They have been loaded into the lanes of each quad.
    InQuads(Value),
}

impl Context<'_> {
    /// One word of the input that `access` loads or interpolates.
    pub(super) fn interpolate(&mut self, b: &mut Builder, access: Value, slot: &Slot, word: u32) -> Value {
        let Channel(varying, channel) = slot.at(word);
        let parameters = &mut self.lowered.interface.parameters;
        let attribute = parameters.iter().position(|&known| known == varying).unwrap_or(parameters.len());
        if attribute == parameters.len() {
            parameters.push(varying);
        }
        if attribute >= MAX_ATTRIBUTES {
            self.unsupported(b, access, "more than 32 locations of fragment input");
        }
        let parameter = self.parameter(b, attribute as u8, channel);
        let is_half = self.lowered.interface.half_parameters.contains(&slot.at(word));
        // The caller rounds a half float again, and the optimiser cancels the two conversions.
        let widen = |b: &mut Builder, word: Value| {
            if is_half { expr!(b, (f2f (unpack_32_2x16_split_x word) 32)) } else { word }
        };
        if let Some(vertex) = slot.vertex {
            let raw = &mut self.lowered.interface.per_vertex_parameters;
            if !raw.contains(&varying) {
                raw.push(varying);
            }
            let candidates = [0, 1, 2].map(|vertex| self.at_vertex(b, parameter, vertex));
            let chosen = b.select(&candidates, vertex);
            return widen(b, chosen);
        }
        let is_flat = slot.decorations.interpolation == Some(Interpolation::Flat);
        if is_flat || !matches!(slot.scalar, Scalar::F16 | Scalar::F32) {
            let provoking = self.at_vertex(b, parameter, 0);
            return widen(b, provoking);
        }
        let [i, j] = self.barycentrics(b, access, &slot.decorations);
        match parameter {
            Parameter::InLds { mask, attribute, channel } => self.emit(
                b,
                Op::target_value,
                Intrinsic::Interpolate { attribute, channel },
                Shape::WORD,
                &[mask, i, j],
            ),
            Parameter::InQuads(terms) if is_half => {
                let partial = self.valu(b, Opcode::v_interp_p10_f16_f32, &[terms, i, terms]);
                let second_step = Intrinsic::Valu(Opcode::v_interp_p2_f16_f32);
                let half = self.emit(b, Op::target_value, second_step, Shape::scalar(16), &[terms, j, partial]);
                b.f2f(half, 32)
            }
            Parameter::InQuads(terms) => {
                let partial = self.valu(b, Opcode::v_interp_p10_f32, &[terms, i, terms]);
                self.valu(b, Opcode::v_interp_p2_f32, &[terms, j, partial])
            }
        }
    }

    fn parameter(&mut self, b: &mut Builder, attribute: u8, channel: u8) -> Parameter {
        let mask = self.argument(b, Argument::PrimitiveMask);
        if !self.isa.has(Opcode::lds_param_load) {
            return Parameter::InLds { mask, attribute, channel };
        }
        let load = Intrinsic::Parameter { attribute, channel, is_shared: self.interpolates_by_hand };
        Parameter::InQuads(self.emit(b, Op::target_value, load, Shape::WORD, &[mask]))
    }

    fn at_vertex(&mut self, b: &mut Builder, parameter: Parameter, vertex: u8) -> Value {
        let (intrinsic, operand) = match parameter {
            Parameter::InLds { mask, attribute, channel } => {
                (Intrinsic::Coefficient { attribute, channel, vertex }, mask)
            }
            Parameter::InQuads(terms) => (Intrinsic::FlatInput { vertex }, terms),
        };
        self.emit(b, Op::target_value, intrinsic, Shape::WORD, &[operand])
    }

    /// A component of `gl_BaryCoordEXT` or of its linear twin.
    pub(super) fn vertex_weight(&mut self, b: &mut Builder, access: Value, slot: &Slot, vertex: u32) -> Value {
        let is_linear = slot.decorations.builtin == Some(Builtin::BaryCoordNoPersp);
        let interpolation = is_linear.then_some(Interpolation::NoPerspective);
        let [i, j] = self.barycentrics(b, access, &Decorations { interpolation, ..slot.decorations.clone() });
        match vertex {
            0 => expr!(b, (fsub (fsub 1.0 i) j)),
            1 => i,
            _ => j,
        }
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
        let pair = [b.channel(pair, 0), b.channel(pair, 1)];
        // How far from the centre of the pixel to interpolate.
        let offset = match op {
            Op::interp_deref_at_offset => [0, 1].map(|axis| expr!(b, (f2f {b.channel(args[1], axis)} 32))),
            Op::interp_deref_at_sample => [0, 1].map(|axis| self.sample_offset(b, args[1], axis)),
            _ => return pair,
        };
        pair.map(|at_centre| weight_at_offset(b, at_centre, offset))
    }

    /// One coordinate of a sample's position, from the centre of its pixel.
    fn sample_offset(&mut self, b: &mut Builder, sample: Value, axis: u32) -> Value {
        let load = Intrinsic::Load(Access::words(Space::Global, rings::SAMPLE_POSITIONS + 4 * axis));
        let table = self.pointer(b, Argument::Rings);
        let offset = expr!(b, (ishl (iand sample 15) 3));
        let position = self.emit(b, Op::target_value, load, Shape::WORD, &[table, offset]);
        expr!(b, (fadd position {-0.5}))
    }

    pub(super) fn export_fragment(&mut self, b: &mut Builder, must_export: bool) {
        let io = &self.generation.stage_io;
        if !io.has_dual_source_targets
            && let Some(words) = self.outputs.remove(&Varying::Location(SECOND_SOURCE))
        {
            self.outputs.insert(Varying::Location(1), words);
            self.lowered.interface.blends_second_colour = true;
        }
        let second_source = self.outputs.get(&Varying::Location(SECOND_SOURCE)).copied();
        let mut exports = self.plain_exports();
        // The last export also tells which pixels survive and ends a critical section, which a shader may depend on.
        if exports.is_empty() && second_source.is_none() && must_export {
            let target = if io.has_null_target { ExportTarget::NULL } else { ExportTarget::mrt(0) };
            exports.push((target, NO_CHANNELS));
        }
        for (index, &(target, words)) in exports.iter().enumerate() {
            inherit_first(b, words);
            if let Some((&varying, _)) = self.outputs.iter().find(|(_, stored)| stored[0] == words[0]) {
                self.about(b, Subject::Output(varying));
            }
            let is_last = index + 1 == exports.len() && second_source.is_none();
            self.export(b, target, is_last, words, None);
        }

        if let Some(second_source) = second_source {
            let first_source = self.outputs.get(&Varying::Location(0)).copied().unwrap_or(NO_CHANNELS);
            let words = [or_undef(b, first_source), or_undef(b, second_source)];
            self.about(b, Subject::Abi("both sources of blending"));
            self.effect(b, Intrinsic::ExportTwoSources, words.as_flattened());
        }
    }

    /// The depth with the stencil value and the sample mask, and then each colour that is not a source of dual-source blending.
    fn plain_exports(&self) -> Vec<(ExportTarget, Channels)> {
        let mut exports = Vec::new();
        let [depth, stencil, mask] = [Builtin::FragDepth, Builtin::FragStencilRef, Builtin::SampleMask]
            .map(|builtin| self.first_word_of(builtin));
        let depth = [depth, stencil, mask, None];
        if depth != NO_CHANNELS {
            exports.push((ExportTarget::MRTZ, depth));
        }
        let has_two_sources = self.outputs.contains_key(&Varying::Location(SECOND_SOURCE));
        for (&varying, &words) in &self.outputs {
            match varying {
                Varying::Location(0 | SECOND_SOURCE) if has_two_sources => {}
                Varying::Location(location) => exports.push((ExportTarget::mrt(location as u8), words)),
                Varying::Builtin(Builtin::FragColor, _) => exports.push((ExportTarget::mrt(0), words)),
                Varying::Builtin(..) => {}
            }
        }
        exports
    }
}
