//! Everything that a run leaves behind, as one list of typed scalars.

use ir::{ImageKind, Mode, Scalar, Shader, Type};
use link::ports::{Capture, named_varyings};

use super::inputs::word_type;
use crate::job::Finished;
use crate::resources::{Resources, counter_buffer, members, uniforms};

/// One output, buffer or image.
pub struct Observed {
    pub name: String,
    /// It is one of the shader's own variables, and no summary such as the number of vertices.
    pub is_variable: bool,
    /// `None` is undefined.
    pub scalars: Vec<(Scalar, Option<u64>)>,
}

impl Observed {
    pub fn bits(&self, index: usize) -> Option<u64> {
        self.scalars.get(index)?.1
    }
}

pub fn observe(
    shader: &Shader,
    capture: &Capture,
    Finished { vertices, patch, resources }: &Finished,
) -> Vec<Observed> {
    let words = |name: &str, words: Vec<Option<u64>>| Observed {
        name: name.into(),
        is_variable: false,
        scalars: words.into_iter().map(|word| (Scalar::U32, word)).collect(),
    };
    let structure = vertices.iter().map(|vertex| {
        Some(vertex.as_ref().map_or(0, |vertex| 1 + u64::from(vertex.starts_strip) + 2 * u64::from(vertex.stream)))
    });
    let mut found = vec![
        words("the number of vertices", vec![Some(vertices.len() as u64)]),
        words("what is emitted or discarded", structure.collect()),
    ];
    for output in named_varyings(shader, Mode::Out) {
        let sources: Vec<_> = if output.is_patch {
            vec![Some(patch)]
        } else {
            vertices.iter().map(|vertex| Some(&vertex.as_ref()?.outputs)).collect()
        };
        let read = |source: Option<&ir::Varyings>| {
            Vec::from_iter(
                output.scalars.iter().map(|scalar| (scalar.scalar, scalar.read(|channel| source?.get(channel)))),
            )
        };
        found.push(Observed {
            name: format!("`{}`", output.name),
            is_variable: true,
            scalars: sources.into_iter().flat_map(read).collect(),
        });
    }
    // A captured word is right if it is the output's own.
    let agrees = |vertex: &crate::engine::Vertex| {
        let own = capture
            .words
            .iter()
            .map(|word| word.stored(&vertex.outputs).filter(|_| capture.streams[word.buffer] == vertex.stream));
        Vec::from_iter(own.zip(&vertex.captured).map(|(own, &stored)| Some(u64::from(stored == Some(own?)))))
    };
    found.push(words("transform feedback", vertices.iter().flatten().flat_map(agrees).collect()));
    found.extend(memories(shader, resources));
    found
}

fn memories(shader: &Shader, resources: &Resources) -> Vec<Observed> {
    let mut found = Vec::new();
    let mut add = |name: String, address: u64, bytes: u64, scalar: Scalar| {
        let parts =
            resources.memory.bytes(address, bytes as usize).unwrap_or_default().chunks_exact(scalar.bytes() as usize);
        let read = |(part, index): (&[u8], u64)| {
            let is_defined = !resources.undefined.contains(&((address + index * part.len() as u64) & !3));
            (scalar, is_defined.then(|| part.iter().rev().fold(0, |high, &byte| high << 8 | u64::from(byte))))
        };
        found.push(Observed {
            name: format!("`{name}`"),
            is_variable: true,
            scalars: parts.zip(0..).map(read).collect(),
        });
    };
    for variable in shader.variables.values().filter(|variable| matches!(variable.mode, Mode::Ssbo | Mode::Uniform)) {
        let counters = (shader.types[shader.types.without_arrays(variable.ty)] == Type::AtomicCounter)
            .then(|| counter_buffer(variable.decorations.binding.unwrap_or(0)));
        for (name, ty) in members(&shader.types, variable).into_iter().chain(counters.map(|name| (name, variable.ty))) {
            match (shader.types[ty], resources.images.get(&name), resources.buffers.get(&name)) {
                (Type::Image(ty), Some(image), _) if ty.kind == ImageKind::Image => {
                    add(name, image.address, image.layout.bytes(), ty.texel)
                }
                (.., Some(buffer)) => {
                    let scalar = Some(word_type(&uniforms(shader, variable))).filter(|&scalar| scalar != Scalar::Bool);
                    add(name, buffer.address, buffer.bytes.into(), scalar.unwrap_or(Scalar::U32));
                }
                _ => {}
            }
        }
    }
    found
}
