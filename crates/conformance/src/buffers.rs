//! Buffers at binding points, and transform feedback into them.

use std::collections::BTreeMap;

use ir::{Mode, Shader, Variable};
use link::ports::Capture;
use run::engine::Vertex;
use run::resources::{Buffer, Resources, counter_buffer, members};

use crate::fault::Outcome;

pub const CAPTURE_BUFFERS: usize = 4;
/// The size of an atomic counter.
pub const COUNTER_BYTES: u32 = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Binding {
    Counters(u32),
    Storage(u32),
    /// For transform feedback.
    Capture(u32),
}

#[derive(Default)]
pub struct Buffers(BTreeMap<Binding, Buffer>);

impl Buffers {
    /// Binds a new buffer of zeros, and gives it to whatever the shaders declare at that binding.
    pub fn create<'a>(
        &mut self,
        resources: &mut Resources,
        shaders: impl Iterator<Item = &'a Shader>,
        binding: Binding,
        bytes: u32,
    ) {
        let address = resources.memory.allocate(vec![0; bytes as usize]);
        let buffer = Buffer { address, bytes };
        self.0.insert(binding, buffer);
        match binding {
            Binding::Counters(point) => {
                resources.buffers.insert(counter_buffer(point), buffer);
            }
            Binding::Storage(point) => {
                for shader in shaders {
                    bind_storage_blocks(resources, shader, point, buffer);
                }
            }
            Binding::Capture(_) => {}
        }
    }

    pub fn get(&self, binding: Binding) -> Outcome<Buffer> {
        self.0.get(&binding).copied().ok_or_else(|| format!("no buffer is bound as {binding:?}").into())
    }

    /// Appends a primitive to the transform-feedback buffers of its stream, unless one is full. `written` counts the
    /// vertices in each.
    pub fn capture(
        &self,
        resources: &mut Resources,
        capture: &Capture,
        written: &mut [u32; CAPTURE_BUFFERS],
        vertices: &[&Vertex],
    ) -> Outcome {
        let mut buffers = BTreeMap::new();
        for index in 0..CAPTURE_BUFFERS {
            if capture.strides[index] > 0 && capture.streams[index] == vertices[0].stream {
                buffers.insert(index, self.get(Binding::Capture(index as u32))?);
            }
        }
        for (&index, buffer) in &buffers {
            let bytes_needed = (written[index] + vertices.len() as u32) * capture.strides[index];
            if bytes_needed > buffer.bytes {
                return Ok(());
            }
        }
        for (index, buffer) in buffers {
            for vertex in vertices {
                let start = written[index] * capture.strides[index];
                for (place, word) in capture.words.iter().zip(&vertex.captured) {
                    let Some(word) = word else { continue };
                    if place.buffer == index {
                        write(resources, buffer, start + place.offset, &word.to_le_bytes())?;
                    }
                }
                written[index] += 1;
            }
        }
        Ok(())
    }
}

fn bind_storage_blocks(resources: &mut Resources, shader: &Shader, point: u32, buffer: Buffer) {
    for variable in shader.variables.values().filter(|variable| variable.mode == Mode::Ssbo) {
        for (index, (name, _)) in members(&shader.types, variable).into_iter().enumerate() {
            if binding_point(variable, index) == point {
                resources.buffers.insert(name, buffer);
            }
        }
    }
}

/// The elements of an array take consecutive binding points. Without a `binding`, all take 0.
pub fn binding_point(variable: &Variable, element: usize) -> u32 {
    variable.decorations.binding.map_or(0, |first| first + element as u32)
}

pub fn write(resources: &mut Resources, buffer: Buffer, offset: u32, bytes: &[u8]) -> Outcome {
    let whole = resources.memory.bytes_mut(buffer.address, buffer.bytes as usize).unwrap_or_default();
    let start = offset as usize;
    let Some(part) = whole.get_mut(start..start + bytes.len()) else {
        return Err(format!("byte {offset} is past the buffer's end").into());
    };
    part.copy_from_slice(bytes);
    Ok(())
}
