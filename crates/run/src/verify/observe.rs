//! Everything that a run leaves behind, as one list of typed scalars.

use ir::{Builtin, Channel, Mode, Primitive, Scalar, Shader, Type, Varying};
use link::ports::{Capture, named_varyings};

use super::type_map::TypeMap;
use crate::engine::{Launch, Vertex};
use crate::job::Finished;
use crate::memory::little_endian;
use crate::resources::{Resources, counter_buffer, members, uniforms};

/// One output, buffer or image.
pub struct Observed {
    pub name: String,
    /// It is one of the shader's own variables, and no summary such as the number of vertices.
    pub is_variable: bool,
    /// Where it lies, if it is memory.
    pub address: Option<u64>,
    /// `None` is undefined.
    pub scalars: Vec<(Scalar, Option<u64>)>,
}

impl Observed {
    fn summary(name: &str, words: impl IntoIterator<Item = Option<u64>>) -> Self {
        Self {
            name: name.into(),
            is_variable: false,
            address: None,
            scalars: words.into_iter().map(|word| (Scalar::U32, word)).collect(),
        }
    }

    fn variable(name: &str, scalars: Vec<(Scalar, Option<u64>)>) -> Self {
        Self { name: format!("`{name}`"), is_variable: true, address: None, scalars }
    }

    /// What some bytes of memory hold. `type_at` gives the type of the scalar at an offset.
    fn memory(name: &str, resources: &Resources, address: u64, bytes: u64, type_at: impl Fn(usize) -> Scalar) -> Self {
        let contents = resources.memory.bytes(address, bytes as usize).unwrap_or_default();
        let mut scalars = Vec::new();
        let mut offset = 0;
        while offset < contents.len() {
            let scalar = type_at(offset);
            let end = contents.len().min(offset + scalar.bytes() as usize);
            let is_defined = !resources.undefined.contains(&((address + offset as u64) & !3));
            scalars.push((scalar, is_defined.then(|| little_endian(&contents[offset..end]))));
            offset = end;
        }
        Self { address: Some(address), ..Self::variable(name, scalars) }
    }

    pub fn bits(&self, index: usize) -> Option<u64> {
        self.scalars.get(index)?.1
    }
}

pub fn observe(shader: &Shader, capture: &Capture, finished: &Finished) -> Vec<Observed> {
    let Finished { vertices, patch, launches, meshes, resources } = finished;
    let mut found = vec![
        Observed::summary("the number of vertices", [Some(vertices.len() as u64)]),
        Observed::summary(
            "what is emitted or discarded",
            vertices.iter().map(|vertex| Some(fate(shader, vertex.as_ref()))),
        ),
    ];
    let sizes = meshes.iter().flat_map(|mesh| [mesh.vertices.len(), mesh.primitives.len()]);
    found.push(Observed::summary("the size of each mesh", sizes.map(|count| Some(count as u64))));
    found.extend(launched(shader, launches));
    for output in named_varyings(shader, Mode::Out) {
        let sources: Vec<_> = if output.is_patch {
            vec![Some(patch)]
        } else if output.is_per_primitive {
            meshes.iter().flat_map(|mesh| &mesh.primitives).map(Some).collect()
        } else if !meshes.is_empty() {
            meshes.iter().flat_map(|mesh| &mesh.vertices).map(Some).collect()
        } else {
            vertices.iter().map(|vertex| Some(&vertex.as_ref()?.outputs)).collect()
        };
        let mut scalars = Vec::new();
        for source in sources {
            for scalar in &output.scalars {
                scalars.push((
                    scalar.scalar,
                    scalar.read(|channel| Some(source?.get(channel)? & meaningful_bits(channel))),
                ));
            }
        }
        found.push(Observed::variable(&output.name, scalars));
    }
    let feedback = vertices.iter().flatten().flat_map(|vertex| check_captured(capture, vertex));
    found.push(Observed::summary("transform feedback", feedback));
    found.extend(memories(shader, resources));
    found
}

/// The grids and the payloads that a task shader's workgroups launch.
fn launched(shader: &Shader, launches: &[Launch]) -> Vec<Observed> {
    if launches.is_empty() {
        return Vec::new();
    }
    let counts = launches.iter().flat_map(|launch| launch.groups).map(|count| (Scalar::U32, Some(count.into())));
    let mut found = vec![Observed::variable("EmitMeshTasksEXT", counts.collect())];
    let mut start = 0;
    for leaf in shader.task_payload().map(|id| uniforms(shader, &shader.variables[id])).unwrap_or_default() {
        let own = launches.iter().flat_map(|launch| launch.payload.iter().skip(start).take(leaf.offsets.len()));
        found.push(Observed::variable(&leaf.name, own.map(|&bits| (leaf.scalar, bits)).collect()));
        start += leaf.offsets.len();
    }
    found
}

/// One number for whether a vertex or pixel exists, which stream it is in, and whether it starts a strip.
fn fate(shader: &Shader, vertex: Option<&Vertex>) -> u64 {
    // Points make no strips, so hardware need not record where one ends.
    let has_strips = shader.info.output_primitive != Some(Primitive::Points);
    vertex.map_or(0, |vertex| 1 + u64::from(has_strips && vertex.starts_strip) + 2 * u64::from(vertex.stream))
}

/// No target has more than sixteen samples, or a stencil of more than eight bits.
fn meaningful_bits(Channel(varying, _): Channel) -> u32 {
    match varying {
        Varying::Builtin(Builtin::SampleMask, _) => 0xffff,
        Varying::Builtin(Builtin::FragStencilRef, _) => 0xff,
        _ => u32::MAX,
    }
}

/// For each captured word of the vertex's stream: 1 if it is the output's own, and 0 if not.
fn check_captured(capture: &Capture, vertex: &Vertex) -> impl Iterator<Item = Option<u64>> {
    capture.words.iter().zip(&vertex.captured).map(|(word, &captured)| {
        if capture.streams[word.buffer] != vertex.stream {
            return None;
        }
        let own = word.stored(&vertex.outputs)?;
        Some(u64::from(captured == Some(own)))
    })
}

/// The storage blocks, storage images and atomic counters.
pub fn memories(shader: &Shader, resources: &Resources) -> Vec<Observed> {
    let types = &shader.types;
    let mut found = Vec::new();
    for variable in shader.variables.values().filter(|variable| matches!(variable.mode, Mode::Ssbo | Mode::Uniform)) {
        let mut named = members(types, variable);
        if types[types.without_arrays(variable.ty)] == Type::AtomicCounter {
            named.push((counter_buffer(variable.decorations.binding.unwrap_or(0)), variable.ty));
        }
        for (name, ty) in named {
            if let Some(buffer) = resources.buffers.get(&name) {
                let map = TypeMap::of(types, ty, buffer.bytes);
                found.push(Observed::memory(&name, resources, buffer.address, buffer.bytes.into(), |at| map.at(at)));
            }
        }
    }
    for (name, ty) in resources.storage_images(shader) {
        if let Some(image) = resources.images.get(&name) {
            found.push(Observed::memory(&name, resources, image.address, image.layout.bytes(), |_| ty.texel));
        }
    }
    found
}
