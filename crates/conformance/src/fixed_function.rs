//! What the compatibility profile does to vertices: transforms them where no shader does, and chooses their colours.

use std::array::from_fn;

use ir::{Builtin, Channel, Scalar, VaryingScalar, Varyings};
use link::ports::{NamedVarying, find_scalars};
use run::engine::{Primitive, Vertex};

use crate::attributes::set_named;
use crate::state::{Capability, ShadeModel, State};

struct Attribute {
    name: &'static str,
    /// The input of the next stage that it is copied to.
    feeds: Option<&'static str>,
}

/// By location.
const ATTRIBUTES: [Attribute; 4] = [
    Attribute { name: "gl_Vertex", feeds: None },
    Attribute { name: "gl_Color", feeds: Some("gl_Color") },
    Attribute { name: "gl_SecondaryColor", feeds: Some("gl_SecondaryColor") },
    Attribute { name: "gl_MultiTexCoord0", feeds: Some("gl_TexCoord[0]") },
];

/// An input of a fragment shader, and the outputs that feed it on a front and on a back face.
struct Colour {
    input: &'static str,
    front: &'static str,
    back: &'static str,
}

const COLOURS: [Colour; 2] = [
    Colour { input: "gl_Color", front: "gl_FrontColor", back: "gl_BackColor" },
    Colour { input: "gl_SecondaryColor", front: "gl_FrontSecondaryColor", back: "gl_BackSecondaryColor" },
];

/// The inputs of the fixed-function vertex stage.
pub fn attributes() -> Vec<NamedVarying> {
    let float_at = |word| VaryingScalar { first: Channel::at(None, word), scalar: Scalar::F32, interpolation: None };
    let mut inputs = Vec::new();
    for (location, attribute) in (0..).zip(ATTRIBUTES) {
        inputs.push(NamedVarying {
            name: attribute.name.into(),
            scalars: (4 * location..4 * location + 4).map(float_at).collect(),
            length: 1,
            is_patch: false,
            is_per_primitive: false,
            is_system_value: false,
        });
    }
    inputs
}

/// Stands in for a vertex shader, without lighting. `inputs` are the [`attributes`], and `next_inputs` those of the
/// stage that follows.
pub fn transform(state: &State, inputs: &[NamedVarying], vertex: &Varyings, next_inputs: &[NamedVarying]) -> Vertex {
    let read = |input: &NamedVarying| -> [f32; 4] {
        from_fn(|index| vertex.get(input.scalars[index].first).map_or(0.0, f32::from_bits))
    };
    let position = read(&inputs[0]);
    let projected: [f32; 4] =
        from_fn(|row| (0..4).map(|column| state.projection[column][row] * position[column]).sum());

    let mut outputs = Varyings::default();
    outputs.set_builtin(Builtin::Position, &projected.map(f32::to_bits));
    outputs.set_builtin(Builtin::ClipVertex, &position.map(f32::to_bits));
    for (input, attribute) in inputs.iter().zip(ATTRIBUTES) {
        if let Some(name) = attribute.feeds {
            set_named(&mut outputs, next_inputs, name, read(input));
        }
    }
    Vertex { outputs, ..Vertex::default() }
}

/// Puts clamped colours where the fragment shader's `inputs` read them. The first vertex provokes.
///
/// `outputs` are those of the last shader before the rasteriser. Without one, [`transform`] has put the colours in
/// place already.
pub fn choose_colours(
    state: &State,
    outputs: Option<&[NamedVarying]>,
    inputs: &[NamedVarying],
    primitive: &mut Primitive,
) {
    struct Write {
        vertex: usize,
        channel: Channel,
        word: Option<u32>,
    }

    let uses_back = primitive.is_back_facing && state.is_enabled(Capability::TwoSidedColour);
    // Every read comes before any write, since an input may share its channels with an output.
    let mut writes = Vec::new();
    for colour in COLOURS {
        let Some(destinations) = find_scalars(inputs, colour.input) else { continue };
        let sources = match outputs {
            Some(outputs) => find_scalars(outputs, if uses_back { colour.back } else { colour.front }),
            None => Some(destinations),
        };
        for (component, destination) in destinations.iter().enumerate() {
            let is_flat = state.shade_model == ShadeModel::Flat && destination.interpolation.is_none();
            for (vertex, own) in primitive.vertices.iter().enumerate() {
                let from = if is_flat { &primitive.vertices[0] } else { own };
                let word = sources.and_then(|sources| from.get(sources[component].first));
                writes.push(Write { vertex, channel: destination.first, word: word.map(saturate) });
            }
        }
    }
    for Write { vertex, channel, word } in writes {
        primitive.vertices[vertex].set(channel, word);
    }
}

fn saturate(bits: u32) -> u32 {
    f32::from_bits(bits).clamp(0.0, 1.0).to_bits()
}
