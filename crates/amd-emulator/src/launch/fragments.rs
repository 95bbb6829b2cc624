//! The rasteriser's part for a fragment shader: its arguments and parameters, and what its exports amount to.

use amd::abi::{Argument, Sampling};
use amd::isa::ExportTarget;
use half::f16;
use ir::{Builtin, Channel, SECOND_SOURCE, Varying, Varyings};
use run::engine::{Pixel, Primitive, Stop};
use run::multisample::Point;

use super::Launcher;
use super::submission::{ArgumentWord, Submission};
use crate::{Fault, Wave, Workgroup};

impl Launcher<'_> {
    /// Runs at most one wave of pixels. Each gives its outputs, or `None` if it is not covered or is discarded.
    pub(super) fn run_pixels(
        &self,
        submission: &mut Submission,
        triangle: &Primitive,
        pixels: &[Pixel],
    ) -> Result<Vec<Option<Varyings>>, Stop> {
        let argument = |ArgumentWord { argument, invocation, word }| {
            let pixel: &Pixel = &pixels[invocation];
            match argument {
                Argument::Barycentric { is_linear, at } => {
                    let weights = pixel.weights(match at {
                        Sampling::Sample => Point::Sample,
                        Sampling::Center => Point::Centre,
                        Sampling::Centroid => Point::Centroid,
                    });
                    let pair = if is_linear { weights.linear } else { weights.perspective };
                    pair[word].to_bits()
                }
                Argument::Position(axis) => pixel.position[usize::from(axis)].to_bits(),
                Argument::FrontFace => f32::to_bits(if triangle.is_back_facing { -1.0 } else { 1.0 }),
                Argument::Ancillary => {
                    let rate = (triangle.shading_rate >> 2) << 2 | (triangle.shading_rate & 3) << 4;
                    rate | pixel.shaded_sample().unwrap_or(0) << 8 | triangle.layer << 16
                }
                // That of the whole pixel, even in an invocation for one sample.
                Argument::Coverage => pixel.coverage(),
                _ => 0,
            }
        };
        let covered: u64 = pixels.iter().zip(0..).map(|(pixel, lane)| u64::from(pixel.is_covered) << lane).sum();
        let waves = submission.run(pixels.len(), argument, |group| {
            group.waves[0].set_exec(covered);
            if let Some(reg) = self.program.conventions.pixel_vgpr {
                for (lane, Pixel { position: [x, y, ..], .. }) in pixels.iter().enumerate() {
                    group.waves[0].set(reg, lane, *x as u32 | (*y as u32) << 16);
                }
            }
            self.set_parameters(group, triangle)
        })?;

        let wave = &waves[0];
        let survivors = match wave.exports.last() {
            Some(last) if !last.done => return Err(Stop::Fault("the last export must be marked done".into())),
            Some(last) => covered & last.exec,
            None => covered,
        };
        Ok((0..pixels.len()).map(|lane| (survivors >> lane & 1 != 0).then(|| self.fragment(wave, lane))).collect())
    }

    fn set_parameters(&self, group: &mut Workgroup, triangle: &Primitive) -> Result<(), Fault> {
        for (&varying, attribute) in self.program.interface.parameters.iter().zip(0..) {
            for channel in 0..4 {
                let at_vertex = |vertex: usize| match varying {
                    Varying::Builtin(Builtin::Layer, _) => triangle.layer,
                    _ => triangle.vertices[vertex].get(Channel(varying, channel)).unwrap_or(0),
                };
                let origin = at_vertex(0);
                let change_to = |vertex| (f32::from_bits(at_vertex(vertex)) - f32::from_bits(origin)).to_bits();
                let is_per_vertex = self.program.interface.per_vertex_parameters.contains(&varying);
                let mut coefficients =
                    if is_per_vertex { [0, 1, 2].map(at_vertex) } else { [origin, change_to(1), change_to(2)] };
                if self.program.interface.half_parameters.contains(&Channel(varying, channel)) {
                    coefficients = coefficients.map(|word| f16::from_f32(f32::from_bits(word)).to_bits().into());
                }
                group.set_parameter(0, 0, attribute, channel, coefficients)?;
            }
        }
        Ok(())
    }

    /// The outputs that a wave has exported for one lane.
    fn fragment(&self, wave: &Wave, lane: usize) -> Varyings {
        let has_frag_color =
            self.shader.variables.values().any(|variable| variable.decorations.builtin == Some(Builtin::FragColor));
        // Each dual-source export has both colours of one pixel of each pair, in the pair's two lanes.
        let parity = lane as u8 & 1;
        let own_sources = ExportTarget::dual_source(parity);
        let neighbours_sources = ExportTarget::dual_source(parity ^ 1);

        let mut outputs = Varyings::default();
        for export in wave.exports.iter().filter(|export| export.target != neighbours_sources) {
            let half_colours = u64::from(self.program.interface.half_colours);
            let format_has_halves = half_colours >> export.target.0 & 1 != 0;
            let has_halves = if self.model().marks_half_exports { export.is_compressed } else { format_has_halves };
            for channel in 0..4 {
                let word = |lane: usize| export.channel(channel as usize, lane, has_halves);
                if export.target == own_sources {
                    outputs.set(Channel::at(None, channel), word(lane & !1));
                    outputs.set(Channel::at(None, 4 * SECOND_SOURCE + channel), word(lane | 1));
                    continue;
                }
                let output = match export.target {
                    ExportTarget::MRTZ if channel == 0 => Channel::at(Some(Builtin::FragDepth), 0),
                    ExportTarget::MRTZ if channel == 1 => Channel::at(Some(Builtin::FragStencilRef), 0),
                    ExportTarget::MRTZ => Channel::at(Some(Builtin::SampleMask), 0),
                    ExportTarget(1) if self.program.interface.blends_second_colour => {
                        Channel::at(None, 4 * SECOND_SOURCE + channel)
                    }
                    _ if has_frag_color => Channel::at(Some(Builtin::FragColor), channel),
                    ExportTarget(index) => Channel::at(None, 4 * u32::from(index) + channel),
                };
                if let Some(word) = word(lane) {
                    outputs.set(output, Some(word));
                }
            }
        }
        outputs
    }
}
