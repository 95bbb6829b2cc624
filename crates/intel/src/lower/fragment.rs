//! A fragment shader's system values, its interpolation, and its writes to the render targets.

use ir::*;
use machine::lower::sampling::weight_at_offset;
use machine::subject::Subject;
use middle::lower::varyings::Slot;
use middle::lower::words::Words;

use super::texture::Lookup;
use super::{Channels, Context, inherit_first, or_undef};
use crate::abi::{Field, Sampling, Surface, driver_values};
use crate::intrinsic::Intrinsic;

/// Where the value at the first vertex is, among the four dwords of a channel's plane equation.
const CONSTANT_TERM: u32 = 3;
const SIXTEENTH: f64 = 1.0 / 16.0;

impl Context<'_> {
    pub(super) fn fragment_value(&mut self, b: &mut Builder, builtin: Builtin, word: u32) -> Option<Value> {
        let subspans = Field::Subspans { half: 0 };
        Some(match builtin {
            Builtin::FragCoord if word == 2 => self.per_lane(b, Field::SourceDepth { half: 0 }),
            Builtin::FragCoord if word == 3 => expr!(b, (frcp {self.per_lane(b, Field::SourceW { half: 0 })})),
            Builtin::FragCoord => {
                let corner = expr!(b, (u2f {self.word(b, Intrinsic::PixelPosition(word as u8), &[])} 32));
                let shift = if b.shader.info.pixel_center_integer { -0.5 } else { 0.0 };
                if b.shader.runs_per_sample() {
                    expr!(b, (fadd corner (fadd {self.sample_position(b, word)} shift)))
                } else {
                    expr!(b, (fadd corner {0.5 + shift}))
                }
            }
            Builtin::FrontFacing => expr!(b, (b2i (ieq (iand {self.shared(b, subspans, 1)} 0x8000) 0) 32)),
            Builtin::SampleId => self.sample_id(b),
            Builtin::SamplePosition => self.sample_position(b, word),
            Builtin::SampleMaskIn if b.shader.runs_per_sample() => {
                expr!(b, (iand {self.per_lane(b, Field::Coverage { half: 0 })} (ishl 1 {self.sample_id(b)})))
            }
            Builtin::SampleMaskIn => self.per_lane(b, Field::Coverage { half: 0 }),
            Builtin::FragSize => self.fragment_size(b, word),
            Builtin::FragInvocationCount => b.word(1),
            // Half of 1, 2 or 4 is its logarithm.
            Builtin::ShadingRate => {
                expr!(b, (ior (ishl (ushr {self.fragment_size(b, 0)} 1) 2) (ushr {self.fragment_size(b, 1)} 1)))
            }
            Builtin::HelperInvocation => {
                expr!(b, (b2i {b.emit(Op::is_helper_invocation, Shape::BOOL, Imm::None, &[])} 32))
            }
            _ => return None,
        })
    }

    /// A shader that runs for each sample is never coarse.
    fn fragment_size(&mut self, b: &mut Builder, axis: u32) -> Value {
        if b.shader.runs_per_sample() {
            return b.word(1);
        }
        self.lowered.interface.is_coarse = true;
        expr!(b, (ubfe {self.shared(b, Field::Subspans { half: 0 }, 0)} {8 * axis} 8))
    }

    /// What the framebuffer holds for the fragment at a location.
    pub(super) fn attachment(&mut self, b: &mut Builder, location: u32) -> Value {
        let surface = self.driver_surface(b, Surface::Attachment(location));
        let coordinates = (0..2).map(|axis| self.word(b, Intrinsic::PixelPosition(axis), &[])).collect();
        self.fetch(b, surface, Lookup { coordinates, ..Lookup::default() })
    }

    fn sample_id(&mut self, b: &mut Builder) -> Value {
        let numbers = self.word(b, Intrinsic::SampleNumbers, &[]);
        let lane = self.word(b, Intrinsic::Lane, &[]);
        expr!(b, (iand (ushr numbers (iand lane {!3})) 0xf))
    }

    /// One coordinate of the sample that is being shaded, from the corner of its pixel.
    fn sample_position(&mut self, b: &mut Builder, axis: u32) -> Value {
        let both = self.per_lane(b, Field::SamplePositions { half: 0 });
        expr!(b, (fmul (u2f (ubfe both {8 * axis} 8) 32) SIXTEENTH))
    }

    /// One word of the input that `access` loads or interpolates.
    pub(super) fn interpolate(&mut self, b: &mut Builder, access: Value, slot: &Slot, word: u32) -> Value {
        let input @ Channel(varying, channel) = slot.at(word);
        let is_flat = slot.decorations.interpolation == Some(Interpolation::Flat);
        if is_flat || !matches!(slot.scalar, Scalar::F16 | Scalar::F32) {
            return self.shared(b, Field::Setup(varying), 4 * u32::from(channel) + CONSTANT_TERM);
        }
        let weights = self.barycentrics(b, access, &slot.decorations);
        self.word(b, Intrinsic::Interpolate(input), &weights)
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
        let weights = [0, 1].map(|vertex| self.word(b, Intrinsic::Barycentric { is_linear, at, vertex }, &[]));
        // How far from the centre of the pixel to interpolate.
        let offset = match op {
            Op::interp_deref_at_offset => [0, 1].map(|axis| expr!(b, (f2f {b.channel(args[1], axis)} 32))),
            Op::interp_deref_at_sample => self.sample_offset(b, args[1]),
            _ => return weights,
        };
        weights.map(|at_centre| weight_at_offset(b, at_centre, offset))
    }

    /// The position of any sample, from the centre of its pixel.
    fn sample_offset(&mut self, b: &mut Builder, sample: Value) -> [Value; 2] {
        let table = [0, 4, 8, 12].map(|offset| self.driver_value(b, driver_values::SAMPLE_POSITIONS + offset));
        let dword = expr!(b, (ushr sample 2));
        let position = expr!(b, (ushr {b.select(&table, dword)} (ishl sample 3)));
        [4, 0].map(|shift| expr!(b, (fadd (fmul (u2f (ubfe position shift 4) 32) SIXTEENTH) {-0.5})))
    }

    /// A message for each target. All carry the depth, the stencil value and the sample mask, and the last ends the thread.
    pub(super) fn write_render_targets(&mut self, b: &mut Builder) {
        let mut outputs = std::mem::take(&mut self.outputs);
        let mut take_word = |builtin| outputs.remove(&Varying::Builtin(builtin, 0)).and_then(|words| words[0]);
        let depth = take_word(Builtin::FragDepth);
        let sample_mask = take_word(Builtin::SampleMask);
        let stencil = take_word(Builtin::FragStencilRef);
        self.lowered.interface.writes_stencil = stencil.is_some();
        self.lowered.interface.writes_depth = depth.is_some();
        self.lowered.interface.writes_sample_mask = sample_mask.is_some();
        let second_source = outputs.remove(&Varying::Location(SECOND_SOURCE));
        if second_source.is_some() {
            outputs.entry(Varying::Location(0)).or_default();
        }

        let mut colours: Vec<(Option<u8>, Channels)> = Vec::new();
        for (&varying, &words) in &outputs {
            match varying {
                Varying::Location(location @ ..SECOND_SOURCE) => colours.push((Some(location as u8), words)),
                Varying::Location(_) => self.refuse(b, "more than eight render targets"),
                Varying::Builtin(Builtin::FragColor, _) => colours.push((Some(0), words)),
                Varying::Builtin(builtin, _) => self.refuse_builtin(b, builtin),
            }
        }
        if colours.is_empty() {
            colours.push((None, Channels::default()));
        }

        for (index, &(target, words)) in colours.iter().enumerate() {
            inherit_first(b, words);
            let subject = outputs.keys().nth(index).map(|&varying| Subject::Output(varying));
            self.about(b, subject.unwrap_or(Subject::Abi("the end of the thread")));
            let second_source = second_source.filter(|_| target == Some(0));
            let mut operands = Words::from_iter(sample_mask);
            for source in [Some(words), second_source].into_iter().flatten() {
                operands.extend(or_undef(b, source));
            }
            operands.extend(depth.into_iter().chain(stencil));
            let is_last = index + 1 == colours.len();
            let write = Intrinsic::RenderTarget { target, has_two_sources: second_source.is_some(), is_last };
            self.effect(b, write, &operands);
        }
    }
}
