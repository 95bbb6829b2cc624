//! A small job of round numbers, for a person to start from.

use ir::{Datum, Mode, Scalar, Shader, Stage, Type, float_bits};

use super::inputs::word_type;
use crate::job::{BufferData, Job, SceneData, TextureData, stage_inputs};
use crate::resources::{Uniform, given_variables, layout_for, members, uniforms};

const VERTICES: u32 = 3;
/// The elements of a storage block's last array, if it is sized at run time.
const OPEN_ARRAY_WORDS: u32 = 64;
/// A larger uniform is left out, and so is zero.
const MOST_SCALARS: usize = 256;

/// Counts from one, or for floats in quarters.
fn counted(scalar: Scalar, position: usize) -> u64 {
    let number = position as u64 % 16 + 1;
    if scalar.is_float() { float_bits(number as f64 / 4.0, scalar.bits()) } else { number }
}

fn counting(scalar: Scalar, count: usize) -> Vec<Datum> {
    (0..count).map(|position| Datum::new(counted(scalar, position), scalar)).collect()
}

/// An identity matrix, or numbers that make a colour.
fn usual(shader: &Shader, leaf: &Uniform, position: usize) -> u64 {
    match shader.types[shader.types.without_arrays(leaf.ty)] {
        Type::Matrix { scalar, columns, rows } => {
            let position = position % usize::from(columns * rows);
            let rows = usize::from(rows);
            float_bits(f64::from(position / rows == position % rows), scalar.bits())
        }
        Type::Vector(scalar, components @ 2..) => counted(scalar, position % usize::from(components)),
        Type::Vector(scalar, _) => counted(scalar, 1),
        _ => 0,
    }
}

pub fn sample_job(shader: &Shader) -> Job {
    let mut job = Job { stage: Some(shader.stage.public()), ..Job::default() };
    match shader.stage {
        Stage::Compute | Stage::Task | Stage::Mesh => job.groups = Some([1; 3]),
        Stage::Fragment => job.size = Some([2; 2]),
        Stage::TessEval => job.tess_coords = vec![[0.0, 0.0], [0.5, 0.25], [0.0, 1.0]],
        _ => {}
    }
    if matches!(shader.stage, Stage::Vertex | Stage::TessControl | Stage::TessEval) {
        job.vertices = Some(VERTICES);
    }
    for input in stage_inputs(shader).into_iter().filter(|input| !input.scalars.is_empty()) {
        let vertices = if input.is_patch { 1 } else { VERTICES as usize };
        job.inputs.insert(input.name, counting(input.scalars[0].scalar, vertices * input.scalars.len()));
    }
    for variable in given_variables(shader) {
        let leaves = uniforms(shader, variable);
        let mut initializer = variable.initializer.iter().copied();
        for (name, ty) in members(&shader.types, variable) {
            if let Type::Image(image) = shader.types[ty] {
                let layout = layout_for(image, [2, 2, 1]);
                let scalar = if layout.is_integer { Scalar::U32 } else { Scalar::F32 };
                let texels = counting(scalar, layout.bytes() as usize / 4);
                job.textures.insert(name, TextureData { size: vec![2, 2, 1], texels, ..TextureData::default() });
            } else if shader.types[ty] == Type::AccelerationStructure {
                let triangles = vec![-4.0, -4.0, 2.0, 0.0, 8.0, 2.0, 8.0, -4.0, 2.0];
                job.scenes.insert(name, SceneData { triangles, ..SceneData::default() });
            } else if let Some(rules) = shader.types.block_rules(ty)
                && variable.mode == Mode::Ssbo
            {
                let count = (shader.types.extent(ty, rules).size / 4).min(MOST_SCALARS as u32) + OPEN_ARRAY_WORDS;
                let scalar = if word_type(&leaves).is_float() { Scalar::F32 } else { Scalar::U32 };
                let words = (0..count as usize).map(|position| counted(scalar, position) as u32).collect();
                job.buffers.insert(name, BufferData { words });
            }
        }
        if variable.mode == Mode::Ssbo {
            continue;
        }
        for leaf in &leaves {
            let bits = |position| initializer.next().unwrap_or_else(|| usual(shader, leaf, position));
            let data: Vec<_> = (0..leaf.offsets.len()).map(bits).map(|bits| Datum::new(bits, leaf.scalar)).collect();
            if data.len() <= MOST_SCALARS {
                job.uniforms.insert(leaf.name.clone(), data);
            }
        }
    }
    job
}
