//! The state that a driver has set up, and that messages name by number. It is held as plain values, and not in the
//! chip's formats, since no instruction reads it.

use run::resources::{Buffer, Image};
use run::texture::Sampler;

/// What a thread is told in `r0.3`: the offset of the first sampler's state.
pub const SAMPLER_STATES: u32 = 0x4_1a00;
/// What it is told in `r0.5`: the offset of the scratch surface's state, times 16.
pub const SCRATCH_STATE: u32 = 0x7_3400;

#[derive(Clone, Debug, Default)]
pub struct Bindings {
    /// The binding table.
    pub surfaces: Vec<Surface>,
    pub samplers: Vec<Sampler>,
    /// What a render-target write has besides its colours.
    pub has_sample_masks: bool,
    pub has_depth: bool,
}

#[derive(Clone, Copy, Debug)]
pub enum Surface {
    /// Reads as zero, and drops what is written.
    Null,
    Buffer(Buffer),
    /// A cube that is a storage image is bound as an array of its faces.
    Image {
        image: Image,
        is_array: bool,
    },
}

impl Bindings {
    /// An index that a shader has computed may lie past the table.
    pub(super) fn surface(&self, index: u8) -> Surface {
        self.surfaces.get(usize::from(index)).copied().unwrap_or(Surface::Null)
    }
}
