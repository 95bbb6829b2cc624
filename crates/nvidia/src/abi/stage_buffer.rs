//! The internal stage buffer of a task or a mesh shader, which `ISBERD` reads and `ISBEWR` writes. Offsets are in bytes.
//!
//! | Area | Of a task shader | Of a mesh shader |
//! | --- | --- | --- |
//! | Input attributes | [`GROUP_INDEX`], [`GROUP_COUNT`] | The same, and the [`PAYLOAD`] |
//! | Output attributes | What it launches, as its mesh shader's inputs; shared memory | Its vertices, its primitives; shared memory |
//! | Output map | | [`PRIMITIVE_COUNT`], [`INDICES`] |

use nvidia_isa::WARP_SIZE;

/// The workgroup's number, when the grid is counted row by row.
pub const GROUP_INDEX: u32 = 0x00;
/// The product of the three words after it.
pub const GROUP_TOTAL: u32 = 0x04;
pub const GROUP_COUNT: u32 = 0x08;
pub const PAYLOAD: u32 = 0x20;

/// 16 bits each.
pub const PRIMITIVE_COUNT: u32 = 0;
pub const VERTEX_COUNT: u32 = 2;
/// A byte for each vertex of each primitive.
pub const INDICES: u32 = 4;

pub const MAX_BYTES: u32 = 1 << 16;

#[derive(Clone, Debug, Default)]
pub struct StageBuffer {
    pub vertices: Table,
    pub primitives: Table,
    /// How many vertices a primitive has.
    pub corners: u32,
    /// Among the output attributes.
    pub shared_start: u32,
}

/// A mesh's vertices, or its primitives. They are skewed: a group has one word of 32 of them side by side, then the next word.
#[derive(Clone, Debug, Default)]
pub struct Table {
    pub start: u32,
    pub capacity: u32,
    /// The address of each word's attribute, from the lowest.
    pub attributes: Vec<u32>,
}

impl Table {
    pub const GROUP: u32 = WARP_SIZE as u32;
    /// From one word of a vertex or a primitive to its next.
    pub const WORD_STRIDE: u32 = 4 * Self::GROUP;

    pub fn group_bytes(&self) -> u32 {
        Self::WORD_STRIDE * self.attributes.len() as u32
    }

    pub fn end(&self) -> u32 {
        self.start.saturating_add(self.capacity.div_ceil(Self::GROUP).saturating_mul(self.group_bytes()))
    }

    /// Where the first vertex or primitive has an attribute.
    pub fn offset(&self, attribute: u32) -> Option<u32> {
        Some(self.start + Self::WORD_STRIDE * self.attributes.binary_search(&attribute).ok()? as u32)
    }
}
