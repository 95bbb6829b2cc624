//! What a run has left, under the names that the source gives it.

use std::collections::BTreeMap;

use ir::{Datum, Mode, Scalar, Shader, Varyings};
use link::ports::{Capture, NamedVarying, named_varyings};
use serde::Serialize;

use crate::engine::{Launch, Mesh, Vertex};
use crate::job::{BufferData, Finished, Job, TextureData};
use crate::memory::to_dwords;
use crate::resources::{Resources, members, uniforms};

/// The scalars of each output. `None` is undefined.
pub type Outputs = BTreeMap<String, Vec<Option<Datum>>>;

pub struct Results {
    pub buffers: BTreeMap<String, BufferData>,
    pub textures: BTreeMap<String, TextureData>,
    /// For each vertex or pixel. `None` is a discarded pixel.
    pub outputs: Vec<Option<Outputs>>,
    pub patch: Outputs,
    pub strips: Vec<Strip>,
    pub tasks: Vec<TaskOutput>,
    pub meshes: Vec<MeshOutput>,
    /// The words of each transform-feedback buffer. `None` is padding.
    pub xfb: Vec<Vec<Option<u32>>>,
}

/// Vertices that a geometry shader emitted without ending the primitive.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[non_exhaustive]
pub struct Strip {
    pub stream: u32,
    /// Indices into the outputs.
    pub vertices: Vec<u32>,
}

/// What one workgroup of a task shader launches.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify), tsify(missing_as_null, hashmap_as_object))]
#[non_exhaustive]
pub struct TaskOutput {
    /// The number of mesh workgroups along each axis.
    pub groups: [u32; 3],
    /// The scalars of each member, under the names that a mesh shader's job takes. `None` is undefined.
    pub payload: BTreeMap<String, Vec<Option<Datum>>>,
}

/// What one workgroup of a mesh shader makes: for each vertex and each primitive, the scalars of each output.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify), tsify(missing_as_null, hashmap_as_object))]
#[non_exhaustive]
pub struct MeshOutput {
    pub vertices: Vec<BTreeMap<String, Vec<Option<Datum>>>>,
    pub primitives: Vec<BTreeMap<String, Vec<Option<Datum>>>>,
}

impl TaskOutput {
    fn of(shader: &Shader, launch: &Launch) -> Self {
        let mut scalars = launch.payload.iter();
        let mut payload = Outputs::new();
        for leaf in shader.task_payload().map(|id| uniforms(shader, &shader.variables[id])).unwrap_or_default() {
            let own = scalars.by_ref().take(leaf.offsets.len());
            payload.insert(leaf.name, own.map(|bits| bits.map(|bits| Datum::new(bits, leaf.scalar))).collect());
        }
        Self { groups: launch.groups, payload }
    }
}

impl MeshOutput {
    fn of(outputs: &[NamedVarying], mesh: &Mesh) -> Self {
        let (of_primitives, of_vertices): (Vec<_>, Vec<_>) =
            outputs.iter().cloned().partition(|output| output.is_per_primitive);
        Self {
            vertices: mesh.vertices.iter().map(|vertex| by_name(&of_vertices, vertex)).collect(),
            primitives: mesh.primitives.iter().map(|primitive| by_name(&of_primitives, primitive)).collect(),
        }
    }
}

impl Results {
    /// `shader` is the stage as the linker left it.
    pub fn of(shader: &Shader, capture: &Capture, job: &Job, finished: &Finished) -> Self {
        let (of_patch, of_vertices): (Vec<_>, Vec<_>) =
            named_varyings(shader, Mode::Out).into_iter().partition(|output| output.is_patch);
        let outputs = finished.vertices.iter().map(|vertex| Some(by_name(&of_vertices, &vertex.as_ref()?.outputs)));
        let vertices: Vec<_> = finished.vertices.iter().flatten().collect();
        Self {
            buffers: buffers(shader, job, &finished.resources),
            textures: storage_images(shader, job, &finished.resources),
            outputs: outputs.collect(),
            patch: by_name(&of_patch, &finished.patch),
            strips: strips(&vertices),
            tasks: finished.launches.iter().map(|launch| TaskOutput::of(shader, launch)).collect(),
            meshes: finished.meshes.iter().map(|mesh| MeshOutput::of(&of_vertices, mesh)).collect(),
            xfb: feedback_buffers(capture, &vertices),
        }
    }
}

fn by_name(outputs: &[NamedVarying], varyings: &Varyings) -> Outputs {
    let datum = |scalar: &ir::VaryingScalar| {
        let bits = scalar.read(|channel| varyings.get(channel))?;
        Some(Datum::new(bits, scalar.scalar))
    };
    outputs.iter().map(|output| (output.name.clone(), output.scalars.iter().map(datum).collect())).collect()
}

fn strips(vertices: &[&Vertex]) -> Vec<Strip> {
    let mut strips = Vec::new();
    for (vertex, index) in vertices.iter().zip(0..) {
        if vertex.starts_strip {
            strips.push(Strip { stream: vertex.stream, vertices: Vec::new() });
        }
        if let Some(strip) = strips.iter_mut().rfind(|strip| strip.stream == vertex.stream) {
            strip.vertices.push(index);
        }
    }
    strips
}

fn feedback_buffers(capture: &Capture, vertices: &[&Vertex]) -> Vec<Vec<Option<u32>>> {
    let count = capture.strides.iter().rposition(|&stride| stride > 0).map_or(0, |last| last + 1);
    (0..count).map(|buffer| feedback_buffer(capture, buffer, vertices)).collect()
}

fn feedback_buffer(capture: &Capture, buffer: usize, vertices: &[&Vertex]) -> Vec<Option<u32>> {
    let stride = capture.strides[buffer] as usize;
    let of_stream = vertices.iter().filter(|vertex| vertex.stream == capture.streams[buffer]);
    let mut words = vec![None; (of_stream.clone().count() * stride).div_ceil(4)];
    for (index, vertex) in of_stream.enumerate() {
        for (place, &bits) in capture.words.iter().zip(&vertex.captured).filter(|(place, _)| place.buffer == buffer) {
            let Some(bits) = bits else { continue };
            // Scalars under 32 bits share a word.
            let byte = index * stride + place.offset as usize;
            *words[byte / 4].get_or_insert(0) |= bits << (8 * (byte % 4));
        }
    }
    words
}

fn members_of(shader: &Shader, mode: Mode) -> impl Iterator<Item = (String, ir::TypeId)> {
    let variables = shader.variables.values().filter(move |variable| variable.mode == mode);
    variables.flat_map(|variable| members(&shader.types, variable))
}

/// Storage blocks, atomic counters, and whatever else the job gave as a buffer.
fn buffers(shader: &Shader, job: &Job, resources: &Resources) -> BTreeMap<String, BufferData> {
    let blocks = members_of(shader, Mode::Ssbo).map(|(name, _)| name);
    let counters = resources.buffers.keys().filter(|name| name.starts_with("atomic_counters["));
    let names = blocks.chain(counters.chain(job.buffers.keys()).cloned());
    let read = |name: String| {
        let words = to_dwords(resources.buffer_bytes(&name).unwrap_or_default());
        (name, BufferData { words })
    };
    names.map(read).collect()
}

fn storage_images(shader: &Shader, job: &Job, resources: &Resources) -> BTreeMap<String, TextureData> {
    let mut images = BTreeMap::new();
    for (name, ty) in resources.storage_images(shader) {
        if let Some(image) = resources.images.get(&name) {
            let bytes = resources.memory.bytes(image.address, image.layout.bytes() as usize).unwrap_or_default();
            let scalar = if ty.texel.bits() == 32 { ty.texel } else { Scalar::U32 };
            let texels = to_dwords(bytes).into_iter().map(|channel| Datum::new(channel.into(), scalar)).collect();
            let given = job.textures.get(&name).cloned().unwrap_or_default();
            images.insert(name, TextureData { texels, ..given });
        }
    }
    images
}
