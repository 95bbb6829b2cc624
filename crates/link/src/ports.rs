//! Inputs and outputs under the names that an application knows them by, with the words that they occupy.

use ir::{Channel, LayoutRules, Mode, Packing, Scalar, Shader, Type, VaryingScalar, Varyings};
use serde::{Deserialize, Serialize};

use crate::leaves;
use crate::xfb::Xfb;

/// A leaf of an input or output.
#[derive(Clone, Debug)]
pub struct NamedVarying {
    pub name: String,
    pub scalars: Vec<VaryingScalar>,
    /// Of an array; otherwise 1.
    pub length: u32,
    pub is_patch: bool,
    pub is_per_primitive: bool,
    pub is_system_value: bool,
}

/// The leaves of a stage's inputs or outputs.
pub fn named_varyings(shader: &Shader, mode: Mode) -> Vec<NamedVarying> {
    let types = &shader.types;
    let mut found = Vec::new();
    for variable in shader.variables.values().filter(|variable| variable.mode == mode) {
        let ty = shader.varying_type(variable);
        // An application knows members by the block's name, and by that only if the block has an instance name.
        let name = match types.block(ty) {
            Some(block) if !variable.name.is_empty() => &block.name,
            _ => &variable.name,
        };
        let mut scalars = shader.varying_scalars(variable).into_iter();
        leaves::walk(types, name, ty, LayoutRules::new(Packing::Scalar), &mut |leaf| {
            found.push(NamedVarying {
                name: leaf.name.clone(),
                scalars: scalars.by_ref().take(types.scalar_count(leaf.ty) as usize).collect(),
                length: if let Type::Array { length, .. } = types[leaf.ty] { length } else { 1 },
                is_patch: variable.decorations.patch,
                is_per_primitive: variable.decorations.per_primitive,
                is_system_value: shader.is_system_value(variable),
            });
        });
    }
    found
}

/// The scalars of a leaf, or of one element if the name ends in a subscript.
pub fn find_scalars<'a>(varyings: &'a [NamedVarying], name: &str) -> Option<&'a [VaryingScalar]> {
    let named = |name: &str| varyings.iter().find(|varying| varying.name == name);
    if let Some(whole) = named(name) {
        return Some(&whole.scalars);
    }
    let (stem, index) = leaves::split_subscript(name)?;
    let array = named(stem)?;
    let per_element = array.scalars.len() / array.length.max(1) as usize;
    array.scalars.chunks(per_element.max(1)).nth(index as usize)
}

/// Transform feedback, word by word.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Capture {
    pub strides: [u32; 4],
    pub streams: [u32; 4],
    /// By buffer and offset.
    pub words: Vec<CapturedWord>,
    /// The same, by name.
    pub varyings: Vec<CapturedVarying>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct CapturedVarying {
    pub name: String,
    pub glsl_type: String,
    pub buffer: u32,
    pub offset: u32,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct CapturedWord {
    pub channel: Channel,
    /// One under 32 bits passes between stages as a word, but is stored at its own width.
    pub scalar: Scalar,
    pub buffer: usize,
    pub offset: u32,
}

impl CapturedWord {
    pub fn bytes(self) -> u32 {
        self.scalar.bytes().min(4)
    }

    /// What the buffer gets for a vertex.
    pub fn stored(self, outputs: &Varyings) -> Option<u32> {
        let whole = VaryingScalar { first: self.channel, scalar: self.scalar, interpolation: None };
        if self.bytes() == 4 {
            outputs.get(self.channel)
        } else {
            Some(whole.read(|channel| outputs.get(channel))? as u32)
        }
    }
}

impl Capture {
    /// `shader` is the stage that is captured, as the linker left it.
    pub fn of(shader: &Shader, xfb: &Xfb) -> Self {
        let mut capture = Self::default();
        if xfb.varyings.is_empty() {
            return capture;
        }
        for buffer in &xfb.buffers {
            capture.strides[buffer.index as usize] = buffer.stride;
            capture.streams[buffer.index as usize] = buffer.stream;
        }
        let outputs = named_varyings(shader, Mode::Out);
        for varying in &xfb.varyings {
            let scalars = find_scalars(&outputs, &varying.name).unwrap_or_default();
            capture.varyings.push(CapturedVarying {
                name: varying.name.clone(),
                glsl_type: varying.glsl_type.clone(),
                buffer: varying.buffer,
                offset: varying.offset,
            });
            let mut offset = varying.offset;
            for captured in scalars {
                for channel in captured.channels() {
                    let word =
                        CapturedWord { channel, scalar: captured.scalar, buffer: varying.buffer as usize, offset };
                    offset += word.bytes();
                    capture.words.push(word);
                }
            }
        }
        capture
    }
}
