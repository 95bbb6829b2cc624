//! Seeded jobs for any stage: small values first, so that real shaders take their usual paths, then edges.

use std::collections::BTreeSet;

use ir::{Datum, ImageType, Mode, Scalar, Shader, Type, float_bits};

use crate::job::{BufferData, Job, SceneData, TextureData, stage_inputs};
use crate::memory::to_dwords;
use crate::resources::{
    Uniform, bindless_types, given_variables, is_resource, layout_for, members, textures, uniforms,
};

const STEP_LIMIT: u32 = 200_000;
/// The room after a storage block's fixed part, for an array that is sized at run time.
const OPEN_ARRAY_WORDS: u32 = 2048;
const MAX_BUFFER_WORDS: u32 = 1 << 16;
const VERTICES: u32 = 6;
const TRIANGLES: usize = 24;

const FLOAT_EDGES: [f64; 10] = [0.0, -0.0, 1.0, -1.0, 0.5, 2.0, -2.5, 255.0, 1e-3, 1e4];

struct Generator {
    random: fastrand::Rng,
    round: u32,
}

/// How to read the words of a buffer that has no more exact description.
pub fn word_type(leaves: &[Uniform]) -> Scalar {
    let has = |scalar| leaves.iter().any(|leaf| leaf.scalar == scalar);
    if has(Scalar::F16) { Scalar::F16 } else { leaves.last().map_or(Scalar::U32, |leaf| leaf.scalar) }
}

/// The names of the blocks whose words a seeded job fills with integers.
pub fn integer_buffers(shader: &Shader) -> impl Iterator<Item = String> {
    let resources = shader.variables.values().filter(|variable| is_resource(variable));
    resources
        .filter(|variable| word_type(&uniforms(shader, variable)).is_integer())
        .flat_map(|variable| members(&shader.types, variable))
        .map(|(name, _)| name)
}

pub fn job(shader: &Shader, round: u32) -> Job {
    let mut generator = Generator { random: fastrand::Rng::with_seed(round.into()), round };
    let tess_coords = (0..VERTICES).map(|_| [(); 2].map(|()| 0.5 * generator.random.f32())).collect();
    let mut job = Job {
        groups: Some([2, 1, 1]),
        vertices: Some(VERTICES),
        size: Some([7, 5]),
        tess_coords,
        step_limit: Some(STEP_LIMIT),
        ..Job::default()
    };
    for input in stage_inputs(shader).into_iter().filter(|input| !input.scalars.is_empty()) {
        job.inputs.insert(input.name, generator.data(input.scalars[0].scalar, VERTICES as usize * input.scalars.len()));
    }
    let mut bindings = BTreeSet::new();
    for variable in given_variables(shader) {
        let is_alias =
            shader.info.vulkan && !bindings.insert((variable.decorations.set, variable.decorations.descriptor));
        let leaves = uniforms(shader, variable);
        for (name, ty) in members(&shader.types, variable) {
            if let Type::Image(image) = shader.types[ty] {
                job.textures.insert(name, generator.texture(image));
            } else if shader.types[ty] == Type::AccelerationStructure {
                job.scenes.insert(name, generator.scene());
            } else if let Some(rules) = shader.types.block_rules(ty)
                && variable.mode != Mode::PushConstant
                && !is_alias
            {
                let mut count = shader.types.extent(ty, rules).size / 4;
                if variable.mode == Mode::Ssbo {
                    count += OPEN_ARRAY_WORDS;
                }
                let words = generator.words(word_type(&leaves), count.min(MAX_BUFFER_WORDS) as usize);
                job.buffers.insert(name, BufferData { words });
            }
        }
        for leaf in leaves.into_iter().filter(|leaf| leaf.offsets.len() < MAX_BUFFER_WORDS as usize) {
            job.uniforms.insert(leaf.name, generator.data(leaf.scalar, leaf.offsets.len()));
        }
    }
    for texture in textures(shader) {
        if let Type::Image(image) = texture.ty {
            // What is left is an attachment, which must cover the pixels.
            job.textures.entry(texture.name).or_insert_with(|| generator.sized_texture(image, [8, 8, 1]));
        }
    }
    for (image, handle) in bindless_types(shader).into_iter().zip(1..) {
        job.textures.insert(format!("{}({handle})", image.name()), generator.texture(image));
    }
    job
}

impl Generator {
    fn data(&mut self, scalar: Scalar, count: usize) -> Vec<Datum> {
        (0..count).map(|_| Datum::new(self.bits(scalar), scalar)).collect()
    }

    fn words(&mut self, scalar: Scalar, count: usize) -> Vec<u32> {
        let mut bytes = Vec::with_capacity(4 * count);
        while bytes.len() < 4 * count {
            bytes.extend_from_slice(&self.bits(scalar).to_le_bytes()[..scalar.bytes() as usize]);
        }
        to_dwords(&bytes[..4 * count])
    }

    fn texture(&mut self, image: ImageType) -> TextureData {
        self.sized_texture(image, [4, 4, 2])
    }

    /// Triangles that are large enough for most rays from near the origin to hit some.
    fn scene(&mut self) -> SceneData {
        let triangles = (0..9 * TRIANGLES).map(|_| 12.0 * self.random.f32() - 6.0).collect();
        SceneData { triangles, ..SceneData::default() }
    }

    fn sized_texture(&mut self, image: ImageType, size: [u32; 3]) -> TextureData {
        let levels = if self.round % 2 == 1 && !image.multisampled { 3 } else { 1 };
        let layout = crate::texture::Layout { levels, ..layout_for(image, size) };
        let scalar = if layout.is_integer { Scalar::U32 } else { Scalar::F32 };
        let texels = self.data(scalar, layout.bytes() as usize / 4);
        TextureData { size: size.into(), levels: Some(levels), texels, ..TextureData::default() }
    }

    /// The rounds cycle through four kinds of values: small and positive; of either sign; with edge cases among those;
    /// and with integers of any size.
    fn bits(&mut self, scalar: Scalar) -> u64 {
        let random = &mut self.random;
        let kind = self.round % 4;
        let width = scalar.bits();
        let is_edge = kind >= 2 && random.u8(..4) == 0;
        if scalar.is_float() {
            let float = match kind {
                _ if is_edge => FLOAT_EDGES[random.usize(..FLOAT_EDGES.len())],
                0 => 0.05 + 0.9 * random.f64(),
                _ => 4.0 * random.f64() - 2.0,
            };
            return float_bits(float, width);
        }
        let sign_bit = 1u64 << (width - 1);
        let integer = match kind {
            _ if width <= 16 => random.u64(..),
            3 if is_edge => [u64::MAX, sign_bit, sign_bit - 1, sign_bit + 1][random.usize(..4)],
            3 => random.u64(..) >> random.u32(..64),
            _ if is_edge => random.u64(..2),
            0 => random.u64(1..5),
            _ => random.u64(1..40),
        };
        ir::truncate(integer, width)
    }
}
