//! The rasteriser's part for a fragment shader, and what its registers amount to when it exits.

use ir::{Builtin, Channel, SECOND_SOURCE, Varying, Varyings};
use nvidia::abi::{Header, Interface, attribute};
use nvidia_isa::{Register, WARP_SIZE};
use run::engine::{Pixel, Primitive, Stop};

use super::submission::Submission;
use crate::attributes::{Attributes, Space};
use crate::warp::each;

impl Submission<'_> {
    /// Each pixel gives its outputs, or `None` if it is not covered or is discarded.
    pub fn shade_pixels(&mut self, triangle: &Primitive, pixels: &[Pixel]) -> Result<Vec<Option<Varyings>>, Stop> {
        let outputs = outputs(&self.launcher.program.interface);
        let registers: Vec<Register> = outputs.iter().map(|&(_, register)| register).collect();
        let mut inputs: Vec<Space> = triangle.vertices.iter().map(|vertex| self.input_vertex(vertex)).collect();
        if let Some(provoking) = inputs.first_mut() {
            provoking.insert(attribute::FRONT_FACE, if triangle.is_back_facing { 0 } else { u32::MAX });
            provoking.insert(attribute::LAYER, triangle.layer);
            provoking.entry(attribute::PRIMITIVE_ID).or_insert(triangle.id);
        }

        let mut fragments = Vec::new();
        for batch in pixels.chunks(WARP_SIZE) {
            let attributes = Attributes {
                inputs: inputs.clone(),
                pixels: batch.to_vec(),
                pattern: triangle.pattern,
                shading_rate: triangle.shading_rate,
                ..self.attributes(batch.len())
            };
            let (warp, _) = self.run_warp(attributes, &registers)?;
            fragments.extend((0..batch.len()).map(|lane| {
                let words = outputs.iter().map(|&(channel, register)| (channel, warp.get(register, lane)));
                let is_kept = warp.helpers >> lane & 1 == 0;
                is_kept.then(|| Varyings(words.collect()))
            }));
        }
        Ok(fragments)
    }
}

/// The register of each word that the header says is written.
fn outputs(interface: &Interface) -> Vec<(Channel, Register)> {
    let header = &interface.header;
    let mut outputs = Vec::new();
    for target in 0..Header::TARGETS {
        let varying = match target {
            0 if header.broadcasts_colour() => Varying::Builtin(Builtin::FragColor, 0),
            1 if interface.has_second_source => Varying::Location(SECOND_SOURCE),
            _ => Varying::Location(target),
        };
        let first = Register::general(header.colour_register(target).into());
        outputs.extend(
            each(header.colour_mask(target))
                .map(|channel| (Channel(varying, channel as u8), first.plus(channel as u32))),
        );
    }
    for (builtin, register) in
        [(Builtin::SampleMask, header.sample_mask_register()), (Builtin::FragDepth, header.depth_register())]
    {
        outputs.extend(
            register.map(|number| (Channel(Varying::Builtin(builtin, 0), 0), Register::general(number.into()))),
        );
    }
    outputs
}
