//! What the compatibility profile does to vertices: transforms them where no shader does, and chooses their colours.

use ir::{Builtin, Channel, Scalar, VaryingScalar, Varyings};
use link::ports::{NamedVarying, find_scalars};
use run::engine::Vertex;

use crate::attributes::set_floats;
use crate::state::{Capability, State};

/// Each attribute, and the input of the next stage that it becomes.
const ATTRIBUTES: [(&str, &str); 4] = [
    ("gl_Vertex", ""),
    ("gl_Color", "gl_Color"),
    ("gl_SecondaryColor", "gl_SecondaryColor"),
    ("gl_MultiTexCoord0", "gl_TexCoord[0]"),
];

/// Each input of a fragment shader, and the outputs that feed it on a front and a back face.
const COLOURS: [(&str, [&str; 2]); 2] = [
    ("gl_Color", ["gl_FrontColor", "gl_BackColor"]),
    ("gl_SecondaryColor", ["gl_FrontSecondaryColor", "gl_BackSecondaryColor"]),
];

pub fn attributes() -> Vec<NamedVarying> {
    let scalar = |word| VaryingScalar { first: Channel::at(None, word), scalar: Scalar::F32, interpolation: None };
    let attribute = |(&(name, _), location): (&(&str, _), u32)| NamedVarying {
        name: name.into(),
        scalars: (4 * location..4 * location + 4).map(scalar).collect(),
        length: 1,
        is_patch: false,
        is_system_value: false,
    };
    ATTRIBUTES.iter().zip(0..).map(attribute).collect()
}

/// Unlit. `inputs` are the [`attributes`], and `next` are the inputs of the stage that follows.
pub fn transform(state: &State, inputs: &[NamedVarying], vertex: &Varyings, next: &[NamedVarying]) -> Vertex {
    let read = |input: &NamedVarying| {
        [0, 1, 2, 3].map(|index| vertex.get(input.scalars[index].first).map_or(0.0, f32::from_bits))
    };
    let mut outputs = Varyings::default();
    let position = read(&inputs[0]);
    let project = |row: usize| (0..4).map(|column| state.projection[column][row] * position[column]).sum::<f32>();
    outputs.set_builtin(Builtin::Position, &[0, 1, 2, 3].map(|row| project(row).to_bits()));
    outputs.set_builtin(Builtin::ClipVertex, &position.map(f32::to_bits));
    for (input, (_, name)) in inputs.iter().zip(ATTRIBUTES) {
        set_floats(&mut outputs, find_scalars(next, name).unwrap_or_default(), read(input));
    }
    Vertex { outputs, ..Vertex::default() }
}

/// Puts clamped colours where the fragment shader reads them. The first vertex provokes. Without `outputs`, they are
/// there already.
pub fn choose_colours(
    state: &State,
    outputs: Option<&[NamedVarying]>,
    inputs: &[NamedVarying],
    is_back_facing: bool,
    vertices: &mut [Varyings],
) {
    let side = usize::from(is_back_facing && state.is_enabled(Capability::TwoSidedColour));
    let mut chosen = Vec::new();
    for (name, sides) in COLOURS {
        let to = find_scalars(inputs, name).unwrap_or_default();
        let from = outputs.map_or(Some(to), |outputs| find_scalars(outputs, sides[side]));
        for (index, to) in to.iter().enumerate() {
            for vertex in 0..vertices.len() {
                let source = &vertices[if state.flat_shading && to.interpolation.is_none() { 0 } else { vertex }];
                let word = from.and_then(|from| source.get(from[index].first));
                chosen.push((vertex, to.first, word.map(|word| f32::from_bits(word).clamp(0.0, 1.0).to_bits())));
            }
        }
    }
    chosen.into_iter().for_each(|(vertex, channel, word)| vertices[vertex].set(channel, word));
}
