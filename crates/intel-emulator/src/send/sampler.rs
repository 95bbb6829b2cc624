//! The sampler. Filtering itself is the model that every engine shares.

use std::array::from_fn;

use half::f16;
use intel::abi::SAMPLER_STATE_BYTES;
use intel_isa::generation::MAX_SAMPLER_PAYLOAD;
use intel_isa::message::{Parameter, Sample, SamplerHeader, SamplerOperation};
use run::texture::{Layout, Lod, Lookup, Sampler, Shape, Texel, TexelCoord, Texture, cube};

use super::typed::texel_at;
use super::{Request, SAMPLER_STATES, SharedFunctions, Surface};
use crate::fault::require;
use crate::thread::channels;
use crate::{Fault, Thread};

pub(super) fn sample(
    sample: Sample,
    request: &Request,
    thread: &mut Thread,
    functions: &SharedFunctions,
) -> Result<(), Fault> {
    let header = if sample.has_header { SamplerHeader::decode(request.dword(0, 2)) } else { SamplerHeader::default() };
    let message = SamplerMessage { sample, header, request };
    let components = u32::from(!header.masked & 0xf);
    let component_bytes = if sample.has_half_response { 2 } else { 4 };
    let per_component = message.registers_of(component_bytes);
    let texel_registers = components.count_ones() as usize * per_component;
    message.check(texel_registers + usize::from(header.tells_residency))?;
    let mut resident = 0;

    let surface = functions.bindings.named_by(sample.surface, request.extended_descriptor);
    for channel in request.channels() {
        let mut is_resident = true;
        let (texel, is_integer) = match surface {
            Surface::Buffer(buffer) if sample.operation == SamplerOperation::Resinfo => ([buffer.bytes, 0, 0, 0], true),
            Surface::Null | Surface::Buffer(_) => ([0; 4], true),
            Surface::Image { image, is_array } => {
                let bytes = functions.memory.bytes(image.address, image.layout.bytes() as usize)?;
                let unit = Unit { message: &message, texture: Texture { layout: image.layout, bytes }, is_array };
                if header.tells_residency {
                    let level = unit.finest_level(channel, &functions.bindings.samplers)?;
                    is_resident = functions.memory.is_resident(image.address + image.layout.level_offset(level));
                }
                (unit.answer(channel, &functions.bindings.samplers)?, image.layout.is_integer)
            }
        };
        for (number, component) in channels(components).enumerate() {
            let value = match texel[component] {
                bits if sample.has_half_response && !is_integer => f16::from_f32(f32::from_bits(bits)).to_bits().into(),
                bits => bits.into(),
            };
            request.respond(thread, number * per_component, channel, component_bytes, value);
        }
        resident |= u64::from(is_resident) << channel;
    }
    if header.tells_residency {
        request.respond(thread, texel_registers, 0, 4, resident);
    }
    Ok(())
}

struct SamplerMessage<'a> {
    sample: Sample,
    header: SamplerHeader,
    request: &'a Request<'a>,
}

impl SamplerMessage<'_> {
    /// The descriptor, and not the instruction, says for how many channels there is room.
    fn registers_of(&self, bytes: usize) -> usize {
        (usize::from(self.sample.channels) * bytes).div_ceil(intel_isa::REGISTER_BYTES)
    }

    fn parameter_bytes(&self) -> usize {
        if self.sample.has_half_payload { 2 } else { 4 }
    }

    fn check(&self, longest_response: usize) -> Result<(), Fault> {
        let Self { sample, request, .. } = self;
        request.expect_channels(sample.channels)?;
        require(request.length() <= MAX_SAMPLER_PAYLOAD.into(), "a sampler message has at most eleven registers")?;
        let per_parameter = self.registers_of(self.parameter_bytes());
        let parameters = request.length().saturating_sub(sample.has_header.into());
        let is_whole = parameters.is_multiple_of(per_parameter);
        let fits = parameters <= sample.operation.parameters().len().max(1) * per_parameter;
        require(is_whole && fits, "the message's length is not that of some of the operation's parameters")?;
        require(
            usize::from(request.lengths.response) <= longest_response,
            "the response is longer than the sampler gives",
        )
    }

    /// `None` if the operation has no such parameter, or the message ends before it.
    fn bits(&self, parameter: Parameter, channel: usize) -> Option<u32> {
        let number = self.sample.operation.parameters().iter().position(|&known| known == parameter)?;
        let bytes = self.parameter_bytes();
        let register = usize::from(self.sample.has_header) + number * self.registers_of(bytes);
        (register < self.request.length()).then(|| self.request.element(register, channel, bytes) as u32)
    }

    fn given_float(&self, parameter: Parameter, channel: usize) -> Option<f32> {
        let bits = self.bits(parameter, channel)?;
        Some(if self.sample.has_half_payload { f16::from_bits(bits as u16).to_f32() } else { f32::from_bits(bits) })
    }

    fn float(&self, parameter: Parameter, channel: usize) -> f32 {
        self.given_float(parameter, channel).unwrap_or(0.0)
    }

    fn integer(&self, parameter: Parameter, channel: usize) -> i32 {
        let bits = self.bits(parameter, channel).unwrap_or(0);
        if self.sample.has_half_payload { (bits as i16).into() } else { bits as i32 }
    }

    fn has(&self, parameter: Parameter) -> bool {
        self.sample.operation.parameters().contains(&parameter)
    }

    /// Its index in the table of sampler states.
    fn sampler(&self) -> Result<usize, Fault> {
        let pointer = if self.sample.has_header { self.request.dword(0, 3) } else { SAMPLER_STATES };
        let distance = pointer.wrapping_sub(SAMPLER_STATES);
        require(distance.is_multiple_of(32), "the header's pointer to the samplers must be aligned to 32 bytes")?;
        Ok((distance / SAMPLER_STATE_BYTES) as usize + usize::from(self.sample.sampler))
    }
}

/// A message at work on a surface.
struct Unit<'a> {
    message: &'a SamplerMessage<'a>,
    texture: Texture<'a>,
    is_array: bool,
}

impl Unit<'_> {
    fn answer(&self, channel: usize, samplers: &[Sampler]) -> Result<Texel, Fault> {
        use SamplerOperation as Operation;
        let operation = self.message.sample.operation;
        match operation {
            Operation::Resinfo => return Ok(self.dimensions(self.message.integer(Parameter::Lod, channel) as u32)),
            Operation::Sampleinfo => return Ok([self.texture.layout.samples, 0, 0, 0]),
            // No surface is compressed.
            Operation::LdMcs => return Ok([0; 4]),
            Operation::Ld | Operation::LdLz | Operation::Ld2dmsW => return Ok(self.fetch(channel)),
            _ => {}
        }
        let Some(sampler) = samplers.get(self.message.sampler()?) else { return Ok([0; 4]) };
        let lookup = self.lookup(channel)?;
        Ok(match operation {
            Operation::Gather4 | Operation::Gather4C | Operation::Gather4Po | Operation::Gather4PoC => {
                let component = usize::from(self.message.header.gathered_component);
                self.texture.gather(sampler, &lookup).map(|texel| texel[component])
            }
            Operation::Lod => {
                let [clamped, unclamped] = self.texture.query_lod(sampler, &lookup);
                [clamped.to_bits(), unclamped.to_bits(), 0, 0]
            }
            _ => self.texture.sample(sampler, &lookup),
        })
    }

    /// Of those that the message reads.
    fn finest_level(&self, channel: usize, samplers: &[Sampler]) -> Result<u32, Fault> {
        if self.message.sample.operation.is_unfiltered() {
            return Ok((self.message.integer(Parameter::Lod, channel) as u32).min(self.texture.layout.levels - 1));
        }
        let Some(sampler) = samplers.get(self.message.sampler()?) else { return Ok(0) };
        Ok(self.texture.finest_level(sampler, &self.lookup(channel)?))
    }

    fn dimensions(&self, level: u32) -> Texel {
        let layout @ Layout { shape, layers, levels, .. } = self.texture.layout;
        let size = layout.level_size(level);
        let mut answer = from_fn(|axis| if axis < shape.axes() { size[axis] } else { 0 });
        if self.is_array {
            answer[shape.axes()] = if shape == Shape::Cube { layers / cube::FACES } else { layers };
        }
        answer[3] = levels;
        answer
    }

    fn fetch(&self, channel: usize) -> Texel {
        let integer = |parameter| self.message.integer(parameter, channel);
        let shape = self.texture.layout.shape;
        let coordinates = from_fn(|axis| {
            let offset = if axis < shape.axes() { self.message.header.offsets[axis] } else { 0 };
            integer(Parameter::Coordinate(axis as u8)).wrapping_add(offset.into()) as u32
        });
        let at = TexelCoord {
            level: integer(Parameter::Lod) as u32,
            sample: integer(Parameter::SampleIndex) as u32,
            ..texel_at(shape, self.is_array, coordinates)
        };
        self.texture.load(at).unwrap_or_default()
    }

    fn is_cube(&self) -> bool {
        self.texture.layout.shape == Shape::Cube
    }

    /// How many coordinates come before the layer.
    fn axes(&self) -> u8 {
        if self.is_cube() { 3 } else { self.texture.layout.shape.axes() as u8 }
    }

    /// `parameter` makes the parameter of each axis.
    fn vector(&self, parameter: fn(u8) -> Parameter, channel: usize) -> [f32; 3] {
        [0, 1, 2].map(|axis| if axis < self.axes() { self.message.float(parameter(axis), channel) } else { 0.0 })
    }

    /// For a cube, the place on the plane of a face.
    fn position(&self, channel: usize, face: u32) -> [f32; 3] {
        let point = self.vector(Parameter::Coordinate, channel);
        let [s, t] = cube::project(point, face);
        if self.is_cube() { [s, t, 0.0] } else { point }
    }

    fn lookup(&self, channel: usize) -> Result<Lookup, Fault> {
        let message = self.message;
        let face = if self.is_cube() { cube::face(self.vector(Parameter::Coordinate, channel)) } else { 0 };
        let offset = |axis: usize| {
            // A channel's own offset has six bits.
            let own = message.integer(Parameter::Offset(axis as u8), channel) << 26 >> 26;
            own + i32::from(message.header.offsets[axis])
        };
        Ok(Lookup {
            position: self.position(channel, face),
            face,
            layer: if self.is_array { message.float(Parameter::Coordinate(self.axes()), channel) } else { 0.0 },
            lod: self.level_of_detail(channel, face)?,
            bias: message.float(Parameter::Bias, channel),
            min_lod: message.given_float(Parameter::MinLod, channel),
            offset: from_fn(offset),
            reference: message.has(Parameter::Reference).then(|| message.float(Parameter::Reference, channel)),
        })
    }

    fn level_of_detail(&self, channel: usize, face: u32) -> Result<Lod, Fault> {
        use SamplerOperation as Operation;
        match self.message.sample.operation {
            Operation::SampleD | Operation::SampleDC => {
                require(self.axes() < 3, "this chip takes no derivatives for a cube or a volume")?;
                Ok(Lod::Gradients([self.vector(Parameter::Ddx, channel), self.vector(Parameter::Ddy, channel)]))
            }
            Operation::Sample | Operation::SampleB | Operation::SampleC | Operation::SampleBC | Operation::Lod => {
                // The sampler looks at the whole subspan, whichever of its channels are enabled.
                let corner = |corner: usize| self.position(channel & !3 | corner, face);
                let origin = corner(0);
                Ok(Lod::Gradients([corner(1), corner(2)].map(|near| from_fn(|axis| near[axis] - origin[axis]))))
            }
            _ => Ok(Lod::Level(self.message.float(Parameter::Lod, channel))),
        }
    }
}
