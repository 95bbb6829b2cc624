//! The state that a driver has set up, and that messages name by number. It is held as plain values, and not in the
//! chip's formats, since no instruction reads it.

use intel_isa::message::BINDLESS;
use run::resources::{Buffer, Image};
use run::texture::Sampler;

/// What a thread is told in `r0.3`: the offset of the first sampler's state.
pub const SAMPLER_STATES: u32 = 0x4_1a00;
/// What it is told in `r0.5`: the offset of the scratch surface's state, times 16.
pub const SCRATCH_STATE: u32 = 0x7_3400;
/// The distance between the states in the bindless heap.
pub const SURFACE_STATE_BYTES: u32 = 64;

#[derive(Clone, Debug, Default)]
pub struct Bindings {
    /// The binding table.
    pub surfaces: Vec<Surface>,
    /// The bindless heap.
    pub heap: Vec<Surface>,
    pub samplers: Vec<Sampler>,
    /// What a render-target write has besides its colours.
    pub has_sample_masks: bool,
    pub has_depth: bool,
    pub has_stencil: bool,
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

    pub(super) fn in_heap(&self, offset: u32) -> Surface {
        self.heap.get((offset / SURFACE_STATE_BYTES) as usize).copied().unwrap_or(Surface::Null)
    }

    /// For the sampler and the data port, which take one index to mean that the extended descriptor has the surface.
    pub(super) fn named_by(&self, index: u8, extended: u32) -> Surface {
        if index == BINDLESS { self.in_heap(extended) } else { self.surface(index) }
    }
}
