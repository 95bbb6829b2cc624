//! Hands a mesh shader its payload, and reads back what a task or a mesh shader has left.

use ir::{Channel, Mode, Scalar, Shader, Varyings};

use crate::engine::Mesh;
use crate::resources::{Resources, TASK_PAYLOAD, uniforms};

/// A workgroup's number, when its grid is counted row by row.
pub fn group_index([x, y, z]: [u32; 3], [width, height, _]: [u32; 3]) -> u32 {
    z.wrapping_mul(height).wrapping_add(y).wrapping_mul(width).wrapping_add(x)
}

/// The payload that the job gives a mesh shader.
pub fn payload_words(resources: &Resources) -> Vec<u32> {
    let mut bytes = resources.buffer_bytes(TASK_PAYLOAD).unwrap_or_default().to_vec();
    bytes.resize(bytes.len().next_multiple_of(4), 0);
    bytes.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)).collect()
}

/// The scalars of a task shader's payload. `word` gives that at a byte offset, unless it has not been written.
pub fn payload_scalars(shader: &Shader, word: impl Fn(u32) -> Option<u32>) -> Vec<Option<u64>> {
    let Some(payload) = shader.task_payload() else { return Vec::new() };
    let mut scalars = Vec::new();
    for member in uniforms(shader, &shader.variables[payload]) {
        let read = |&offset: &u32| {
            let low = word(offset & !3)? >> (8 * (offset & 3));
            Some(match member.scalar {
                Scalar::Bool => u64::from(low != 0),
                wide if wide.bits() == 64 => u64::from(word(offset + 4)?) << 32 | u64::from(low),
                other => ir::truncate(low.into(), other.bits()),
            })
        };
        scalars.extend(member.offsets.iter().map(read));
    }
    scalars
}

/// The outputs of one vertex or one primitive, from whatever gives their words.
pub fn record(shader: &Shader, is_per_primitive: bool, word: impl Fn(Channel) -> Option<u32>) -> Varyings {
    let mut record = Varyings::default();
    for variable in shader.variables.values() {
        if variable.mode == Mode::Out && variable.decorations.per_primitive == is_per_primitive {
            for channel in shader.varying_scalars(variable).into_iter().flat_map(|scalar| scalar.channels()) {
                record.set(channel, word(channel));
            }
        }
    }
    record
}

/// One kind of record of a mesh, as it lies in a chip's buffer.
pub struct Records<'a> {
    pub count: u32,
    /// Takes the index of a record.
    pub word: &'a dyn Fn(u32, Channel) -> Option<u32>,
}

pub fn mesh(shader: &Shader, vertices: Records, primitives: Records) -> Mesh {
    let read = |Records { count, word }: Records, is_per_primitive: bool| {
        (0..count).map(|index| record(shader, is_per_primitive, |channel| word(index, channel))).collect()
    };
    Mesh { vertices: read(vertices, false), primitives: read(primitives, true) }
}
