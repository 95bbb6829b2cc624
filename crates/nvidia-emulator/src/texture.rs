//! Textures and surfaces. Filtering itself is the model that every engine shares.

use std::array::from_fn;

use nvidia::abi::IMAGE_BITS;
use nvidia_isa::{Argument, Arguments, Dimension, Flags, Instruction, Lod, Offsets, Opcode, Operation, Query, Value};
use run::resources::Image;
use run::texture::{self, Filter, Lookup, Sampler, Shape, Texel, TexelCoord, Texture, cube};

use crate::memory::{Spaces, apply, little_endian};
use crate::warp::{JUNK, Lanes, each};
use crate::{Bindings, Fault, Warp};

/// What the driver tells the hardware of a texture or a storage image.
#[derive(Clone, Copy)]
pub struct TextureHeader {
    pub image: Image,
    pub is_array: bool,
}

/// Levels of detail are passed with eight bits after the point.
const LEVEL_SCALE: f32 = 256.0;

impl Bindings {
    /// `None` is a null texture, which reads as zero.
    fn texture(&self, handle: u32) -> Option<(TextureHeader, Sampler)> {
        if let Some(&found) = self.handles.get(&handle) {
            return Some(found);
        }
        let sampler = self.samplers.get(&(handle >> IMAGE_BITS.count_ones()));
        Some((*self.textures.get(&(handle & IMAGE_BITS))?, sampler.copied().unwrap_or(Sampler::new(Filter::Nearest))))
    }
}

pub(crate) fn execute(
    instruction: &Instruction,
    warp: &mut Warp,
    lanes: Lanes,
    spaces: &mut Spaces,
) -> Result<(), Fault> {
    if !instruction.samples() {
        return each(lanes).try_for_each(|lane| access_surface(instruction, warp, lane, spaces));
    }
    // A thread's derivatives come from its neighbours' sources, which their results may replace.
    let request = Request { instruction, arguments: instruction.arguments(), warp };
    let answers: Vec<Answer> = each(lanes).map(|lane| request.answer(lane, spaces)).collect::<Result<_, _>>()?;
    let [first, second, is_absent] = instruction.destinations;
    for (lane, answer) in each(lanes).zip(answers) {
        let is_skipped = instruction.has(Flags::NO_HELPERS) && warp.helpers >> lane & 1 == 1;
        let texel = if is_skipped { [JUNK; 4] } else { answer.texel };
        let channels = each(instruction.modifiers.channels.into()).map(|channel| texel[channel]);
        warp.put(first, lane, channels.clone().take(2));
        warp.put(second, lane, channels.skip(2));
        warp.put(is_absent, lane, [answer.is_absent.into()]);
    }
    Ok(())
}

#[derive(Default)]
struct Answer {
    texel: Texel,
    /// The texture is sparse, and has no memory there.
    is_absent: bool,
}

struct Request<'a> {
    instruction: &'a Instruction,
    arguments: Arguments,
    warp: &'a Warp,
}

impl Request<'_> {
    fn given(&self, argument: Argument, lane: usize) -> Option<u32> {
        let mut sources = [&self.arguments.first, &self.arguments.second].into_iter().zip(self.instruction.sources);
        sources.find_map(|(arguments, source)| {
            let word = arguments.iter().position(|&other| other == argument)?;
            Some(self.warp.word(source, word as u32, lane))
        })
    }

    fn word(&self, argument: Argument, lane: usize) -> u32 {
        self.given(argument, lane).unwrap_or(0)
    }

    /// `argument` makes the argument of each axis.
    fn vector(&self, argument: fn(u8) -> Argument, lane: usize) -> [f32; 3] {
        [0, 1, 2].map(|axis| f32::from_bits(self.word(argument(axis), lane)))
    }

    fn answer(&self, lane: usize, spaces: &Spaces) -> Result<Answer, Fault> {
        let modifiers = &self.instruction.modifiers;
        let handle = match self.instruction.sources[2].value {
            Value::Zero => self.word(Argument::Handle, lane),
            place => spaces.constant(place, 0, 4, self.warp)? as u32,
        };
        let Some((header, sampler)) = spaces.bindings.texture(handle) else { return Ok(Answer::default()) };
        let Image { address, layout } = header.image;
        let texture = Texture { layout, bytes: spaces.global.bytes(address, layout.bytes() as usize)? };

        let lookup = self.lookup(lane);
        let mut level = texture.finest_level(&sampler, &lookup);
        let texel = match self.instruction.opcode {
            Opcode::Txq if modifiers.query == Query::Type => [0, 0, layout.samples, 0],
            Opcode::Txq => size(header, self.word(Argument::Level, lane)),
            Opcode::Tld => {
                let at = self.texel_coordinates(lane);
                level = at.level.min(layout.levels - 1);
                texture.load(at).unwrap_or_default()
            }
            Opcode::Tld4 => {
                let gather =
                    |lookup: &Lookup| texture.gather(&sampler, lookup).map(|texel| texel[modifiers.component as usize]);
                match modifiers.offsets {
                    // Each offset names the texel with the lowest coordinates of a footprint of its own.
                    Offsets::PerTexel => {
                        from_fn(|texel| gather(&Lookup { offset: self.offset(texel, lane), ..lookup })[3])
                    }
                    _ => gather(&lookup),
                }
            }
            Opcode::Tmml => {
                let [used, unclamped] = texture.query_lod(&sampler, &lookup).map(|level| (level * LEVEL_SCALE).round());
                [(unclamped as i16 as u16).into(), (used as u16).into(), 0, 0]
            }
            _ => texture.sample(&sampler, &lookup),
        };
        Ok(Answer { texel, is_absent: !spaces.global.is_resident(address + layout.level_offset(level)) })
    }

    /// `texel` counts only where each of the four has its own.
    fn offset(&self, texel: usize, lane: usize) -> [i32; 3] {
        let (packed, bits) = match self.instruction.opcode {
            _ if self.instruction.modifiers.offsets == Offsets::None => return [0; 3],
            Opcode::Tld4 => (self.word(Argument::Offsets(texel as u8 / 2), lane) >> (texel % 2 * 16) & 0xffff, 8),
            Opcode::Txd => (self.word(Argument::Layer, lane) >> 16, 4),
            _ => (self.word(Argument::Offsets(0), lane), 4),
        };
        from_fn(|axis| ((packed >> (bits * axis)) as i32) << (32 - bits) >> (32 - bits))
    }

    fn layer(&self, lane: usize) -> u32 {
        if self.instruction.modifiers.dimension.is_array() { self.word(Argument::Layer, lane) & 0xffff } else { 0 }
    }

    fn texel_coordinates(&self, lane: usize) -> TexelCoord {
        let offset = self.offset(0, lane);
        let coordinate = |axis: usize| match self.given(Argument::Coordinate(axis as u8), lane) {
            Some(coordinate) => coordinate.wrapping_add_signed(offset[axis]),
            None => 0,
        };
        TexelCoord {
            position: from_fn(coordinate),
            layer: self.layer(lane),
            level: self.word(Argument::Level, lane),
            sample: self.word(Argument::Sample, lane),
        }
    }

    fn lookup(&self, lane: usize) -> Lookup {
        let modifiers = &self.instruction.modifiers;
        let is_cube = matches!(modifiers.dimension, Dimension::Cube | Dimension::ArrayCube);
        let face = if is_cube { cube::face(self.vector(Argument::Coordinate, lane)) } else { 0 };
        let position = |lane: usize| {
            let point = self.vector(Argument::Coordinate, lane);
            let [s, t] = cube::project(point, face);
            if is_cube { [s, t, 0.0] } else { point }
        };
        let level = f32::from_bits(self.word(Argument::Level, lane));
        let lod = match (self.instruction.opcode, modifiers.lod) {
            (Opcode::Txd, _) => texture::Lod::Gradients(
                [Argument::GradientX, Argument::GradientY].map(|along| self.vector(along, lane)),
            ),
            (Opcode::Tld4, _) | (_, Lod::Zero | Lod::Explicit) => texture::Lod::Level(level),
            _ => {
                // The unit looks at the whole quad, whichever of its threads are active.
                let [origin, right, above] = [0, 1, 2].map(|corner| position(lane & !3 | corner));
                texture::Lod::Gradients([right, above].map(|near| from_fn(|axis| near[axis] - origin[axis])))
            }
        };
        let least_level = (self.word(Argument::Layer, lane) >> 16) as f32 / LEVEL_SCALE;
        Lookup {
            position: position(lane),
            face,
            layer: self.layer(lane) as f32,
            lod,
            bias: if matches!(modifiers.lod, Lod::Bias | Lod::BiasClamp) { level } else { 0.0 },
            min_lod: matches!(modifiers.lod, Lod::Clamp | Lod::BiasClamp).then_some(least_level),
            offset: self.offset(0, lane),
            reference: self.given(Argument::Reference, lane).map(f32::from_bits),
        }
    }
}

/// The size of a level, with the layers after the last axis, and the number of levels.
fn size(header: TextureHeader, level: u32) -> Texel {
    let layout = header.image.layout;
    let [width, height, depth] = layout.level_size(level);
    let mut answer = [width, height, depth, layout.levels];
    if header.is_array {
        answer[layout.shape.axes()] =
            if layout.shape == Shape::Cube { layout.layers / cube::FACES } else { layout.layers };
    }
    answer
}

fn access_surface(instruction: &Instruction, warp: &mut Warp, lane: usize, spaces: &mut Spaces) -> Result<(), Fault> {
    let modifiers = &instruction.modifiers;
    let [coordinates, handle, data, ..] = instruction.sources;
    let [result, is_absent, _] = instruction.destinations;
    if instruction.has(Flags::RAW) {
        return Err(Fault::Unsupported("the bits of a texel, since it keeps every channel as a word"));
    }
    let axes = u32::from(modifiers.dimension.axes());
    let mut at = TexelCoord {
        position: [0, 1, 2].map(|axis| if axis < axes { warp.word(coordinates, axis, lane) } else { 0 }),
        layer: if modifiers.dimension.is_array() { warp.word(coordinates, axes, lane) } else { 0 },
        ..TexelCoord::default()
    };
    let image = spaces.bindings.texture(warp.word(handle, 0, lane)).map(|(header, _)| header.image);
    // To this unit, the samples of a pixel are neighbours in a row.
    let samples = image.map_or(1, |image| image.layout.samples);
    at.sample = at.position[0] % samples;
    at.position[0] /= samples;
    let address = image.and_then(|image| Some(image.address + image.layout.offset(at)?));
    let is_resident = address.is_none_or(|address| spaces.global.is_resident(address));
    let is_dropped = instruction.opcode != Opcode::Suld && warp.helpers >> lane & 1 == 1;

    let mut old = 0;
    if let Some(address) = address.filter(|_| is_resident && !is_dropped) {
        let bytes = spaces.global.bytes_mut(address, texture::TEXEL_BYTES)?;
        old = little_endian(bytes);
        match instruction.opcode {
            Opcode::Suld => {}
            Opcode::Sust => {
                let format = image.and_then(|image| image.layout.format);
                for (channel, stored) in bytes.as_chunks_mut().0.iter_mut().enumerate() {
                    let is_given = modifiers.channels >> channel & 1 == 1;
                    let word = if is_given { warp.word(data, channel as u32, lane) } else { 0 };
                    *stored =
                        format.map_or(word, |format| texture::stored_channel(format, channel, word)).to_le_bytes();
                }
            }
            _ => {
                let length = modifiers.data_type.bytes() as usize;
                let words = modifiers.data_type.words();
                let operand = |first: u32| {
                    (0..words).map(|word| u64::from(warp.word(data, first + word, lane)) << (32 * word)).sum()
                };
                let replacement = if modifiers.operation == Operation::CompareSwap { operand(words) } else { 0 };
                let new = apply(modifiers, little_endian(&bytes[..length]) as u64, operand(0), replacement);
                bytes[..length].copy_from_slice(&new.to_le_bytes()[..length]);
            }
        }
    }
    warp.put(result, lane, (0..instruction.destination_width(0)).map(|word| (old >> (32 * word)) as u32));
    warp.put(is_absent, lane, [(!is_resident).into()]);
    Ok(())
}
