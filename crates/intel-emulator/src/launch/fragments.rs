//! The rasteriser's part for a fragment shader: its payload, and what its render-target writes amount to.

use intel::abi::{self, Field, Sampling};
use ir::{Builtin, Channel, SECOND_SOURCE, Varying, Varyings};
use run::engine::{Pixel, Primitive, Stop};
use run::multisample::{Point, Weights};

use super::submission::{DWORDS_PER_REGISTER, JUNK_DWORD, Submission};
use crate::send::{Barycentrics, TargetWrite, Urb};

/// The payload comes in halves of this many lanes.
const HALF: usize = 16;
const IS_BACK_FACING: u32 = 1 << 15;
const LAYER_SHIFT: u32 = 16;

impl Submission<'_> {
    /// Each pixel gives its outputs, or `None` if it is not covered or is discarded.
    pub fn shade_pixels(&mut self, triangle: &Primitive, pixels: &[Pixel]) -> Result<Vec<Option<Varyings>>, Stop> {
        let mut variables = self.launcher.shader.variables.values();
        let has_frag_color = variables.any(|variable| variable.decorations.builtin == Some(Builtin::FragColor));
        let is_coarse = self.launcher.program.interface.is_coarse;
        self.pattern = triangle.pattern;
        let mut fragments = Vec::new();
        for batch in pixels.chunks(self.lanes()) {
            let mut thread = self.thread(batch.len(), |field| payload(field, triangle, batch, is_coarse));
            let barycentrics = |pixel: &Pixel| Barycentrics { perspective: pixel.perspective, linear: pixel.linear };
            thread.barycentrics = batch.iter().map(barycentrics).collect();
            let finished = self.run(vec![thread], &mut Urb::default())?;

            let mut outputs = vec![Varyings::default(); batch.len()];
            let mut is_complete = vec![false; batch.len()];
            for write in finished[0].target_writes.iter().filter(|write| write.channel < batch.len()) {
                self.add_outputs(&mut outputs[write.channel], write, has_frag_color);
                is_complete[write.channel] |= write.is_last;
            }
            for (lane, outputs) in outputs.into_iter().enumerate() {
                fragments.push((batch[lane].is_covered && is_complete[lane]).then_some(outputs));
            }
        }
        Ok(fragments)
    }

    fn add_outputs(&self, outputs: &mut Varyings, write: &TargetWrite, has_frag_color: bool) {
        let surface = write.surface.and_then(|index| self.launcher.program.interface.surfaces.get(usize::from(index)));
        if let Some(&abi::Surface::RenderTarget(location)) = surface {
            let first =
                if has_frag_color { Varying::Builtin(Builtin::FragColor, 0) } else { Varying::Location(location) };
            let second = write.second_color.map(|color| (Varying::Location(SECOND_SOURCE), color));
            for (varying, color) in [(first, write.color)].into_iter().chain(second) {
                outputs.0.extend((0..).zip(color).map(|(component, word)| (Channel(varying, component), word)));
            }
        }
        outputs.set_builtin(Builtin::FragDepth, write.depth.as_slice());
        outputs.set_builtin(Builtin::FragStencilRef, write.stencil.as_slice());
        outputs.set_builtin(Builtin::SampleMask, write.sample_mask.as_slice());
    }
}

fn payload(field: Field, triangle: &Primitive, pixels: &[Pixel], is_coarse: bool) -> Vec<u32> {
    let pixels_of = |half: u8| pixels.chunks(HALF).nth(half.into()).unwrap_or_default();
    let in_each_lane = |half: u8, value: fn(&Pixel) -> u32| pixels_of(half).iter().map(value).collect();
    match field {
        Field::Subspans { half } => subspans(triangle, pixels_of(half), is_coarse),
        Field::Barycentrics { half, is_linear, at } => {
            let point = match at {
                Sampling::Center => Point::Centre,
                Sampling::Centroid => Point::Centroid,
                Sampling::Sample => Point::Sample,
            };
            let weights = |pixel: &Pixel| {
                let Weights { perspective, linear } = pixel.weights(point);
                if is_linear { linear } else { perspective }
            };
            let mut dwords = Vec::new();
            for eight in pixels_of(half).chunks(DWORDS_PER_REGISTER) {
                for vertex in 0..2 {
                    dwords.extend(eight.iter().map(|pixel| weights(pixel)[vertex].to_bits()));
                    dwords.resize(dwords.len().next_multiple_of(DWORDS_PER_REGISTER), JUNK_DWORD);
                }
            }
            dwords
        }
        Field::SourceDepth { half } => in_each_lane(half, |pixel| pixel.position[2].to_bits()),
        Field::SourceW { half } => in_each_lane(half, |pixel| pixel.position[3].to_bits()),
        Field::Coverage { half } => in_each_lane(half, Pixel::coverage),
        Field::SamplePositions { half } => {
            let position = |pixel: &Pixel| {
                let [x, y] = triangle.pattern.table()[pixel.shaded_sample().unwrap_or(0) as usize];
                u32::from(u16::from_le_bytes([x, y]))
            };
            pixels_of(half).chunks(2).map(|pair| position(&pair[1]) << 16 | position(&pair[0])).collect()
        }
        Field::Setup(varying) => (0..4).flat_map(|channel| plane(triangle, Channel(varying, channel))).collect(),
        _ => Vec::new(),
    }
}

fn subspans(triangle: &Primitive, pixels: &[Pixel], is_coarse: bool) -> Vec<u32> {
    let mut dwords = vec![JUNK_DWORD; DWORDS_PER_REGISTER];
    dwords[0] = if is_coarse {
        1 << (triangle.shading_rate >> 2) | 0x100 << (triangle.shading_rate & 3)
    } else {
        pixels
            .iter()
            .step_by(4)
            .zip(0..)
            .map(|(first, subspan)| first.shaded_sample().unwrap_or(0) << (4 * subspan))
            .sum()
    };
    dwords[1] = triangle.layer << LAYER_SHIFT | if triangle.is_back_facing { IS_BACK_FACING } else { 0 };
    for (dword, first) in dwords[2..].iter_mut().zip(pixels.iter().step_by(4)) {
        let [x, y, ..] = first.position.map(|coordinate| u32::from(coordinate as u16));
        *dword = y << 16 | x;
    }
    dwords[7] = pixels.iter().zip(0..).map(|(pixel, lane)| u32::from(pixel.is_covered) << lane).sum();
    dwords
}

fn plane(triangle: &Primitive, channel: Channel) -> [u32; 4] {
    let at_vertex = |vertex: usize| match channel {
        Channel(Varying::Builtin(Builtin::Layer, _), _) => triangle.layer,
        _ => triangle.vertices[vertex].get(channel).unwrap_or(0),
    };
    let origin = at_vertex(0);
    let change_to = |vertex| (f32::from_bits(at_vertex(vertex)) - f32::from_bits(origin)).to_bits();
    [change_to(1), change_to(2), JUNK_DWORD, origin]
}
