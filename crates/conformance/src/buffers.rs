//! Buffers at binding points.

use std::collections::BTreeMap;

use ir::{Mode, Shader};
use link::ports::Capture;
use run::engine::Vertex;
use run::resources::{Buffer, Resources, counter_buffer, members};

use crate::Outcome;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Binding {
    Counters(u32),
    Storage(u32),
    Capture(u32),
}

#[derive(Default)]
pub struct Buffers(BTreeMap<Binding, Buffer>);

pub fn write(resources: &mut Resources, buffer: Buffer, offset: u32, bytes: &[u8]) -> Outcome {
    let whole = resources.memory.bytes_mut(buffer.address, buffer.bytes as usize).unwrap_or_default();
    let part = whole.get_mut(offset as usize..offset as usize + bytes.len());
    part.map(|part| part.copy_from_slice(bytes)).ok_or_else(|| format!("byte {offset} is past the buffer's end").into())
}

impl Buffers {
    pub fn create<'a>(
        &mut self,
        resources: &mut Resources,
        shaders: impl Iterator<Item = &'a Shader>,
        binding: Binding,
        bytes: u32,
    ) {
        let buffer = Buffer { address: resources.memory.allocate(vec![0; bytes as usize]), bytes };
        self.0.insert(binding, buffer);
        if let Binding::Counters(binding) = binding {
            resources.buffers.insert(counter_buffer(binding), buffer);
        }
        for shader in shaders {
            for variable in shader.variables.values().filter(|variable| variable.mode == Mode::Ssbo) {
                for (index, (name, _)) in (0..).zip(members(&shader.types, variable)) {
                    if binding == Binding::Storage(variable.decorations.binding.map_or(0, |first| first + index)) {
                        resources.buffers.insert(name, buffer);
                    }
                }
            }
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
        written: &mut [u32; 4],
        vertices: &[&Vertex],
    ) -> Outcome {
        let stream = vertices[0].stream;
        let used = (0..4).filter(|&index| capture.strides[index] > 0 && capture.streams[index] == stream);
        let used: Vec<_> =
            used.map(|index| Ok((index, self.get(Binding::Capture(index as u32))?))).collect::<Outcome<_>>()?;
        let count = vertices.len() as u32;
        if used.iter().any(|&(index, buffer)| (written[index] + count) * capture.strides[index] > buffer.bytes) {
            return Ok(());
        }
        for (index, buffer) in used {
            for vertex in vertices {
                for (place, word) in capture.words.iter().zip(&vertex.captured) {
                    let Some(word) = word.filter(|_| place.buffer == index) else { continue };
                    let offset = written[index] * capture.strides[index] + place.offset;
                    write(resources, buffer, offset, &word.to_le_bytes())?;
                }
                written[index] += 1;
            }
        }
        Ok(())
    }
}
