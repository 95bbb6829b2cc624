//! The attributes that pass between stages, for one warp that works on one primitive or on a vertex for each thread.

use std::collections::BTreeMap;

use nvidia::abi::{Header, Interpolation as Mode, attribute};
use nvidia_isa::{Flags, Instruction, Interpolation, Location, Opcode, Output, Pixel as PixelValue, Value};
use run::engine::Pixel;
use run::multisample::{Pattern, Point, Weights};

use crate::Warp;
use crate::fault::{Fault, require};
use crate::stage_buffer::StageBuffer;
use crate::warp::{JUNK, Lanes, each};

/// The words of a vertex or a patch that have been written, by address.
pub(crate) type Space = BTreeMap<u32, u32>;

/// The primitive is not the first of its warp, and handles are not indices, so that code must go the long way to a
/// vertex.
const PRIMITIVE_NUMBER: u32 = 1;
const FIRST_HANDLE: u32 = 0x40;
/// What `AL2P` adds to an address.
const PHYSICAL_BASE: u32 = 0x1_0000;
/// An offset from a pixel's centre has twelve bits after the point.
const OFFSET_SCALE: f32 = 4096.0;

#[derive(Default)]
pub(crate) struct Attributes {
    pub header: Header,
    /// The vertices of the primitive, or in a vertex shader that of each thread.
    pub inputs: Vec<Space>,
    pub patch: Space,
    /// One for each thread.
    pub threads: Vec<ThreadOutput>,
    /// One for each thread of a fragment shader.
    pub pixels: Vec<Pixel>,
    pub pattern: Pattern,
    /// As `gl_ShadingRateEXT`.
    pub shading_rate: u32,
    /// Only in a task or a mesh shader.
    pub stage_buffer: Option<StageBuffer>,
}

#[derive(Clone, Default)]
pub(crate) struct ThreadOutput {
    /// Its vertex, or a geometry shader's next.
    pub vertex: Space,
    pub emitted: Vec<Emitted>,
    /// A bit for each stream that has a strip under way.
    open_strips: u32,
    pub is_final: bool,
}

#[derive(Clone)]
pub(crate) struct Emitted {
    pub vertex: Space,
    pub stream: u32,
    pub starts_strip: bool,
}

impl Attributes {
    pub fn primitive_vertices(&self) -> u32 {
        self.inputs.len() as u32
    }

    pub fn invocation_info(&self) -> u32 {
        self.primitive_vertices() << 16 | PRIMITIVE_NUMBER
    }

    pub fn execute(&mut self, instruction: &Instruction, warp: &mut Warp, lanes: Lanes) -> Result<(), Fault> {
        if let (Opcode::Isberd | Opcode::Isbewr, Some(buffer)) = (instruction.opcode, &mut self.stage_buffer) {
            return buffer.execute(instruction, warp, lanes);
        }
        require(!self.threads.is_empty(), "a compute shader has no attributes")?;
        for lane in each(lanes) {
            let [first, second, offset] = [0, 1, 2].map(|index| warp.word(instruction.sources[index], 0, lane));
            let words = match instruction.opcode {
                Opcode::Ald => self.load(instruction, warp, lane),
                Opcode::Ast => {
                    self.store(instruction, warp, lane)?;
                    continue;
                }
                Opcode::Al2p => vec![PHYSICAL_BASE.wrapping_add(first).wrapping_add(second)],
                Opcode::Isbewr => return Err(Fault::Unsupported("`ISBEWR` outside task and mesh shaders")),
                Opcode::Isberd => {
                    let vertex = first.wrapping_add(offset).wrapping_sub(PRIMITIVE_NUMBER * self.primitive_vertices());
                    vec![FIRST_HANDLE.wrapping_add(vertex)]
                }
                Opcode::Out => vec![self.output(instruction.modifiers.output, lane, first, second)?],
                Opcode::Ipa => vec![self.interpolate(instruction, lane, first, second)?],
                Opcode::Ldtram if instruction.has(Flags::THIRD_VERTEX) => vec![self.at_vertex(2, first), JUNK],
                Opcode::Ldtram => vec![self.at_vertex(0, first), self.at_vertex(1, first)],
                _ => vec![match instruction.modifiers.pixel {
                    PixelValue::SampleCount => self.pattern.count(),
                    PixelValue::Coverage => self.pixel(lane)?.coverage(),
                    PixelValue::SampleIndex => self.pixel(lane)?.shaded_sample().unwrap_or(0),
                    PixelValue::InnerCoverage | PixelValue::CentroidOffset => {
                        return Err(Fault::Unsupported("this value of a pixel"));
                    }
                }],
            };
            warp.put(instruction.destinations[0], lane, words);
        }
        Ok(())
    }

    fn load(&self, instruction: &Instruction, warp: &Warp, lane: usize) -> Vec<u32> {
        let vertex = instruction.sources[1];
        let number = warp.word(vertex, 0, lane);
        let is_own = vertex.value == Value::Zero;
        let space = if instruction.has(Flags::PATCH) {
            Some(&self.patch)
        } else if instruction.has(Flags::OUTPUT) {
            self.threads.get(if is_own { lane } else { number as usize }).map(|thread| &thread.vertex)
        } else {
            self.inputs.get(if is_own { lane } else { number.wrapping_sub(FIRST_HANDLE) as usize })
        };
        let is_input = !instruction.modifiers.flags.intersects(Flags::PATCH | Flags::OUTPUT);
        let word = |address: u32| match space {
            _ if is_input && (address >= attribute::END || !self.header.reads(address)) => JUNK,
            Some(space) => space.get(&address).copied().unwrap_or(0),
            None => 0,
        };
        addresses(instruction, warp, lane).map(word).collect()
    }

    fn store(&mut self, instruction: &Instruction, warp: &Warp, lane: usize) -> Result<(), Fault> {
        let thread = &mut self.threads[lane];
        let is_patch = instruction.has(Flags::PATCH);
        let handle = warp.word(instruction.sources[1], 0, lane);
        require(handle as usize == thread.emitted.len(), "a store must have the handle that the last OUT gave")?;
        let space = if is_patch { &mut self.patch } else { &mut thread.vertex };
        for (address, word) in addresses(instruction, warp, lane).zip(0..) {
            if address < attribute::END && (is_patch || self.header.writes(address)) {
                space.insert(address, warp.word(instruction.sources[3], word, lane));
            }
        }
        Ok(())
    }

    /// Gives the next handle.
    fn output(&mut self, action: Output, lane: usize, handle: u32, stream: u32) -> Result<u32, Fault> {
        let thread = &mut self.threads[lane];
        require(handle as usize == thread.emitted.len(), "OUT must have the handle that the last one gave")?;
        let strip = 1 << (stream & 3);
        if matches!(action, Output::Emit | Output::EmitThenCut) && handle < self.header.max_vertices() {
            let vertex = std::mem::take(&mut thread.vertex);
            thread.emitted.push(Emitted { vertex, stream, starts_strip: thread.open_strips & strip == 0 });
            thread.open_strips |= strip;
        }
        if matches!(action, Output::Cut | Output::EmitThenCut) {
            thread.open_strips = 0;
        }
        thread.is_final |= action == Output::Final;
        Ok(thread.emitted.len() as u32)
    }

    fn pixel(&self, lane: usize) -> Result<&Pixel, Fault> {
        self.pixels.get(lane).ok_or(Fault::Illegal("only a fragment shader has pixels"))
    }

    fn at_vertex(&self, vertex: usize, address: u32) -> u32 {
        if let Some(bytes @ 0..24) = address.checked_sub(attribute::LINEAR_WEIGHTS) {
            return f32::from(bytes as usize / 4 % 3 == vertex).to_bits();
        }
        self.inputs.get(vertex).and_then(|space| space.get(&address)).copied().unwrap_or(0)
    }

    fn interpolate(&self, instruction: &Instruction, lane: usize, address: u32, offset: u32) -> Result<u32, Fault> {
        let pixel = self.pixel(lane)?;
        let mode = self.header.interpolation(address);
        if mode.is_none() && address != attribute::FRONT_FACE {
            return Ok(JUNK);
        }
        if instruction.modifiers.interpolation == Interpolation::Constant {
            return Ok(self.at_vertex(0, address));
        }
        let (point, offset) = match instruction.modifiers.location {
            Location::Offset => {
                (Point::Centre, [offset, offset >> 16].map(|half| f32::from(half as i16) / OFFSET_SCALE))
            }
            Location::Centre => (Point::Centre, [0.0; 2]),
            // When a shader runs for each sample, the centroid is that sample.
            Location::Centroid if pixel.shaded_sample().is_some() => (Point::Sample, [0.0; 2]),
            Location::Centroid => (Point::Centroid, [0.0; 2]),
        };
        let [x, y, z, w] = pixel.position;
        if let Some(component @ 0..16) = address.checked_sub(attribute::POSITION) {
            return Ok([x + offset[0], y + offset[1], z, 1.0 / w][component as usize / 4].to_bits());
        }

        let has_perspective = mode == Some(Mode::Perspective);
        let weights_of = |lane: usize| {
            let Weights { perspective, linear } = self.pixel(lane)?.weights(point);
            Ok::<_, Fault>(if has_perspective { perspective } else { linear })
        };
        let mut weights = weights_of(lane)?;
        for (axis, distance) in offset.into_iter().enumerate().filter(|&(_, distance)| distance != 0.0) {
            let near = weights_of(lane & !(1 << axis))?;
            let far = weights_of(lane | 1 << axis)?;
            weights = [0, 1].map(|index| libm::fmaf(far[index] - near[index], distance, weights[index]));
        }
        let [first, second, third] = [0, 1, 2].map(|vertex| f32::from_bits(self.at_vertex(vertex, address)));
        let value = libm::fmaf(third - first, weights[1], libm::fmaf(second - first, weights[0], first));
        Ok(if has_perspective { value * (1.0 / w) } else { value }.to_bits())
    }
}

/// Those of the words that an `ALD` or an `AST` moves.
fn addresses(instruction: &Instruction, warp: &Warp, lane: usize) -> impl Iterator<Item = u32> + use<> {
    let [register, offset] = [0, 2].map(|index| warp.word(instruction.sources[index], 0, lane));
    let base = if instruction.has(Flags::PHYSICAL) { PHYSICAL_BASE } else { 0 };
    let first = register.wrapping_add(offset).wrapping_sub(base);
    (0..instruction.modifiers.data_type.words()).map(move |word| first.wrapping_add(4 * word))
}
