//! Decides when the fragment shader need not run for every pixel.
//!
//! Two short cuts change no probed pixel, and neither is taken for a shader that writes to memory. Quads that no probe
//! reads are skipped. And where every pixel of a primitive has the same inputs, one quad is shaded for all.

use ir::{Attributes, Builtin, Interpolation, Mode, Op, Shader};
use link::ports::NamedVarying;
use run::engine::Primitive;

use crate::command::Command;
use crate::script::Script;

/// The quads of the window that some probe reads.
pub struct ProbedQuads {
    /// Row by row.
    is_probed: Vec<bool>,
    columns: u32,
}

impl ProbedQuads {
    pub fn new(script: &Script) -> Self {
        let columns = script.window.width.div_ceil(2);
        let rows = script.window.height.div_ceil(2);
        let mut quads = Self { is_probed: vec![false; (columns * rows) as usize], columns };
        for step in &script.steps {
            let Command::Probe(probe) = &step.command else { continue };
            let Some(area) = probe.area() else { continue };
            for [x, y] in area.in_pixels(script.window).pixels() {
                if x / 2 < columns && y / 2 < rows {
                    let index = quads.index([x, y]);
                    quads.is_probed[index] = true;
                }
            }
        }
        quads
    }

    pub fn contains(&self, pixel: [u32; 2]) -> bool {
        self.is_probed[self.index(pixel)]
    }

    fn index(&self, [x, y]: [u32; 2]) -> usize {
        (y / 2 * self.columns + x / 2) as usize
    }
}

pub fn writes_memory(shader: &Shader) -> bool {
    shader.function.any(|value| match shader.function[value].op {
        Op::store_deref => {
            let pointer = shader.function.args(value)[0];
            matches!(shader.pointee(pointer).mode, Mode::Ssbo | Mode::Global)
        }
        Op::terminate_if | Op::demote_if => false,
        op => op.is(Attributes::EFFECT),
    })
}

/// Whether an invocation can tell which pixel it shades, or which others run with it.
pub fn depends_on_pixel(shader: &Shader) -> bool {
    let inputs = shader.variables.values().filter(|variable| variable.mode == Mode::In);
    let mut builtins = inputs.filter_map(|variable| variable.decorations.builtin);
    let reads_subgroup = |op: Op| op.is(Attributes::CONVERGENT) && !op.is(Attributes::QUAD);
    builtins.any(|builtin| !comes_from_primitive(builtin))
        || shader.function.any(|value| reads_subgroup(shader.function[value].op))
}

fn comes_from_primitive(builtin: Builtin) -> bool {
    use Builtin::*;
    matches!(builtin, FixedFunction | FrontFacing | PrimitiveId | Layer | ViewportIndex | ClipDistance | CullDistance)
}

/// Everything that a fragment shader can learn of a primitive that looks the same at every pixel.
#[derive(PartialEq)]
pub struct ConstantInputs {
    is_back_facing: bool,
    layer: u32,
    words: Vec<Option<u32>>,
}

impl ConstantInputs {
    /// `None` if one of the shader's `inputs` varies across the primitive.
    pub fn of(primitive: &Primitive, inputs: &[NamedVarying]) -> Option<Self> {
        let mut words = Vec::new();
        for component in inputs.iter().flat_map(|input| &input.scalars) {
            let is_flat = component.interpolation == Some(Interpolation::Flat) || !component.scalar.is_float();
            for channel in component.channels() {
                let word = primitive.vertices[0].get(channel);
                if !is_flat && primitive.vertices[1..].iter().any(|vertex| vertex.get(channel) != word) {
                    return None;
                }
                words.push(word);
            }
        }
        Some(Self { is_back_facing: primitive.is_back_facing, layer: primitive.layer, words })
    }
}
