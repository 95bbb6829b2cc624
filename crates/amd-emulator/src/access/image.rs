//! MIMG: unpacks an image instruction's addresses for the texture model.

use std::array::from_fn;

use amd::isa::{Dim, Flags, Instruction, Opcode};
use half::f16;
use run::texture::{Layout, Lod, Lookup, Shape, TEXEL_BYTES, Texel, TexelCoord, Texture, cube};

use super::format;
use super::transfer::Transfer;
use crate::alu::bits::sign_extend;
use crate::descriptor::unpack_sampler;
use crate::{Fault, ImageDescriptor, Memory, Wave};

pub fn execute(instruction: &Instruction, wave: &mut Wave, memory: &mut Memory) -> Result<(), Fault> {
    if wave.exec() == 0 {
        return Ok(());
    }
    let image = ImageDescriptor::unpack(wave.tuple(instruction.srcs[0], 0), wave.model)?;
    if image.layout.shape.axes() != instruction.modifiers.dim.axes() {
        return Err(Fault::BadDescriptor);
    }
    let is_float_load = instruction.opcode.has(Flags::LOAD)
        && instruction.opcode != Opcode::image_get_resinfo
        && !image.layout.is_integer;
    if instruction.modifiers.d16 && !is_float_load {
        return Err(Fault::Unsupported);
    }
    if !instruction.opcode.has(Flags::LOAD) {
        return write(instruction, &image, wave, memory);
    }
    let size = usize::try_from(image.layout.bytes()).or(Err(Fault::BadDescriptor))?;
    let texture = Texture { layout: image.layout, bytes: memory.bytes(image.address, size)? };
    // A result may replace coordinates that the other lanes of the quad still need.
    let texels = wave.active_lanes().map(|lane| read(instruction, &image, &texture, wave, lane));
    let texels: Vec<(Texel, u32)> = texels.collect::<Result<_, _>>()?;
    let dmask = if instruction.opcode.has(Flags::GATHER) { 0xf } else { instruction.modifiers.dmask };
    for (lane, (texel, level)) in wave.active_lanes().zip(texels) {
        let mut words: Vec<u32> = channels(dmask).map(|channel| texel[channel]).collect();
        if instruction.modifiers.d16 {
            words = words.chunks(2).map(as_halves).collect();
        }
        let is_missing =
            || level < image.layout.levels && !memory.is_resident(image.address + image.layout.level_offset(level));
        if instruction.modifiers.tfe && is_missing() {
            words.push(1);
        }
        wave.set_tuple(instruction.defs[0], lane, &words);
    }
    Ok(())
}

/// One or two floats in one word.
fn as_halves(floats: &[u32]) -> u32 {
    let half = |&bits: &u32| u32::from(f16::from_f32(f32::from_bits(bits)).to_bits());
    floats.iter().map(half).zip([0, 16]).map(|(half, shift)| half << shift).sum()
}

fn channels(dmask: u8) -> impl Iterator<Item = usize> {
    (0..4).filter(move |channel| dmask >> channel & 1 != 0)
}

/// The result, and the most detailed level that it comes from.
fn read(
    instruction: &Instruction,
    image: &ImageDescriptor,
    texture: &Texture,
    wave: &Wave,
    lane: usize,
) -> Result<(Texel, u32), Fault> {
    let Instruction { opcode, srcs, modifiers, .. } = instruction;
    let select = |texel| image.selects.map(|select| select.apply(texel, image.layout.one()));
    if *opcode == Opcode::image_get_resinfo {
        let level = addresses(instruction, wave, lane).take_if(true).unwrap_or(0);
        return Ok((dimensions(&image.layout, modifiers.dim, level), 0));
    }
    if !opcode.has(Flags::SAMPLER) {
        let at = location(instruction, wave, lane);
        return Ok((select(texture.load(at).unwrap_or_default()), at.level));
    }
    let mut sampler = unpack_sampler(wave.tuple(srcs[1], 0))?;
    sampler.unnormalized |= modifiers.unorm;
    let mut lookup = lookup(instruction, wave, lane);
    if opcode.has_implicit_derivatives() {
        lookup.lod = quad_gradients(instruction, wave, lane, lookup.face);
    }
    let result = if *opcode == Opcode::image_get_lod {
        let [level, lod] = texture.query_lod(&sampler, &lookup);
        // The hardware gives zero where there are no gradients.
        let lod = if lod == f32::MIN { 0.0 } else { lod };
        [level, lod, 0.0, 0.0].map(f32::to_bits)
    } else if opcode.has(Flags::GATHER) {
        let channel = channels(modifiers.dmask).next().ok_or(Fault::Unsupported)?;
        texture.gather(&sampler, &lookup).map(|texel| select(texel)[channel])
    } else {
        select(texture.sample(&sampler, &lookup))
    };
    Ok((result, texture.finest_level(&sampler, &lookup)))
}

/// Stores and atomics. Outside the image and its resident parts they change nothing, and an atomic returns zero.
fn write(
    instruction: &Instruction,
    image: &ImageDescriptor,
    wave: &mut Wave,
    memory: &mut Memory,
) -> Result<(), Fault> {
    let transfer = Transfer::new(instruction, 1, wave.size);
    if transfer.is_atomic() && !matches!(transfer.bytes, 4 | 8) {
        return Err(Fault::Unsupported);
    }
    for lane in wave.active_lanes() {
        let texel = match image.layout.offset(location(instruction, wave, lane)) {
            Some(offset) if memory.is_resident(image.address + offset) => {
                memory.bytes_mut(image.address + offset, TEXEL_BYTES)?
            }
            _ => &mut [0; TEXEL_BYTES],
        };
        if transfer.is_atomic() {
            transfer.apply(wave, lane, &mut texel[..transfer.bytes]);
        } else {
            let mut given = [0; 4];
            for (dword, channel) in channels(instruction.modifiers.dmask).enumerate() {
                given[channel] = wave.dword(transfer.data, dword, lane);
            }
            let kept = format::unpack(image.format, format::pack(image.format, given));
            texel.copy_from_slice(kept.map(u32::to_le_bytes).as_flattened());
        }
    }
    Ok(())
}

/// The size of a level, with the layers after the last axis, and the number of levels.
fn dimensions(layout: &Layout, dim: Dim, level: u32) -> Texel {
    let mut size = layout.level_size(level);
    if layout.shape != Shape::D3 {
        size[dim.axes()] = layout.layers;
    }
    let [x, y, z] = if level < layout.levels { size } else { [0; 3] };
    [x, y, z, layout.levels]
}

/// One lane's addresses, taken in order.
struct Addresses<I> {
    dwords: I,
    /// What the coordinates and the levels are, which come last.
    narrow: Option<Narrow>,
    /// The high half of the dword whose low half was taken last.
    spare_half: Option<u16>,
}

#[derive(Clone, Copy)]
enum Narrow {
    Floats,
    Integers,
}

fn addresses(instruction: &Instruction, wave: &Wave, lane: usize) -> Addresses<impl Iterator<Item = u32>> {
    let kind = if instruction.opcode.has(Flags::SAMPLER) { Narrow::Floats } else { Narrow::Integers };
    Addresses {
        dwords: instruction.srcs[2..].iter().map(move |&src| wave.dword(src, 0, lane)),
        narrow: instruction.modifiers.a16.then_some(kind),
        spare_half: None,
    }
}

impl<I: Iterator<Item = u32>> Addresses<I> {
    fn dword_if(&mut self, is_present: bool) -> Option<u32> {
        if is_present { self.dwords.next() } else { None }
    }

    /// A coordinate or a level, widened to 32 bits.
    fn take_if(&mut self, is_present: bool) -> Option<u32> {
        let Some(kind) = self.narrow.filter(|_| is_present) else { return self.dword_if(is_present) };
        let half = match self.spare_half.take() {
            Some(half) => half,
            None => {
                let dword = self.dwords.next()?;
                self.spare_half = Some((dword >> 16) as u16);
                dword as u16
            }
        };
        Some(match kind {
            Narrow::Floats => f16::from_bits(half).to_f32().to_bits(),
            Narrow::Integers => half.into(),
        })
    }

    fn float_if(&mut self, is_present: bool) -> Option<f32> {
        self.take_if(is_present).map(f32::from_bits)
    }

    /// It has a dword to itself, even as a half.
    fn bias_if(&mut self, is_present: bool) -> Option<f32> {
        let bias = self.float_if(is_present);
        self.spare_half = None;
        bias
    }

    fn gradient(&mut self, dim: Dim) -> [f32; 3] {
        from_fn(|axis| self.dword_if(axis < dim.axes()).map_or(0.0, f32::from_bits))
    }

    fn vector(&mut self, dim: Dim) -> [u32; 3] {
        from_fn(|axis| self.take_if(axis < dim.axes()).unwrap_or(0))
    }

    fn layer(&mut self, dim: Dim) -> u32 {
        self.take_if(matches!(dim, Dim::Cube | Dim::D1Array | Dim::D2Array | Dim::D2MsaaArray)).unwrap_or(0)
    }
}

fn location(instruction: &Instruction, wave: &Wave, lane: usize) -> TexelCoord {
    let dim = instruction.modifiers.dim;
    let mut addresses = addresses(instruction, wave, lane);
    TexelCoord {
        position: addresses.vector(dim),
        layer: addresses.layer(dim),
        sample: addresses.take_if(matches!(dim, Dim::D2Msaa | Dim::D2MsaaArray)).unwrap_or(0),
        level: addresses.take_if(instruction.opcode.has(Flags::LOD)).unwrap_or(0),
    }
}

fn lookup(instruction: &Instruction, wave: &Wave, lane: usize) -> Lookup {
    let dim = instruction.modifiers.dim;
    let mut addresses = addresses(instruction, wave, lane);
    let has = |flag| instruction.opcode.has(flag);
    let offsets = addresses.dword_if(has(Flags::OFFSETS)).unwrap_or(0);
    let bias = addresses.bias_if(has(Flags::BIAS)).unwrap_or(0.0);
    let reference = addresses.dword_if(has(Flags::COMPARE)).map(f32::from_bits);
    let gradients = if has(Flags::GRADIENTS) {
        let along_x = addresses.gradient(dim);
        let along_y = addresses.gradient(dim);
        Some([along_x, along_y])
    } else {
        None
    };
    let position = addresses.vector(dim).map(f32::from_bits);
    let layer = f32::from_bits(addresses.layer(dim));
    let level = addresses.float_if(has(Flags::LOD)).unwrap_or(0.0);
    let lookup = Lookup {
        position,
        face: 0,
        layer,
        lod: gradients.map_or(Lod::Level(level), Lod::Gradients),
        bias,
        min_lod: addresses.float_if(has(Flags::MIN_LOD)),
        offset: from_fn(|axis| sign_extend(u64::from(offsets) >> (8 * axis), 6) as i32),
        reference,
    };
    if dim != Dim::Cube {
        return lookup;
    }
    // A cube's coordinates are in [1, 2], and its layer address is `face + 8 * layer`. A layer that is out of range
    // is clamped apart from the face.
    let slice = layer.round_ties_even() as i64;
    let position = position.map(|coordinate| coordinate - 1.0);
    let face = (slice.rem_euclid(8) as u32).min(cube::FACES - 1);
    Lookup { position, face, layer: slice.div_euclid(8) as f32, ..lookup }
}

/// Differences along the top and the left of the quad. Inactive lanes contribute whatever their registers hold,
/// which is why such code needs whole-quad mode. Places on other faces of a cube are first brought onto `face`.
fn quad_gradients(instruction: &Instruction, wave: &Wave, lane: usize, face: u32) -> Lod {
    let [origin, right, below] = from_fn(|corner| {
        let theirs = lookup(instruction, wave, lane & !3 | corner);
        if theirs.face == face {
            return theirs.position;
        }
        let [s, t, r] = theirs.position;
        let [s, t] = cube::project(cube::direction([s, t], theirs.face), face);
        [s, t, r]
    });
    Lod::Gradients([right, below].map(|neighbour| from_fn(|axis| neighbour[axis] - origin[axis])))
}
