//! A scene in memory: a tree of boxes over its instances, and one over each instance's triangles and boxes.
//!
//! Box and triangle nodes are as AMD's hardware reads them. The other two kinds, and the spare words of a triangle, are for
//! the code that walks the trees. Offsets are in bytes.

/// A node's id is its offset in its tree divided by eight, plus its kind. Nodes are aligned to 64 bytes.
pub const KIND_MASK: u32 = 7;
pub const TRIANGLE: u32 = 0;
pub const BOX: u32 = 5;
pub const INSTANCE: u32 = 6;
/// A box whose contents the shader intersects itself.
pub const PROCEDURAL: u32 = 7;

/// Each tree begins with a box node.
pub const ROOT: u32 = BOX;
pub const NO_NODE: u32 = u32::MAX;

/// How many nodes can wait for their turn. Each level of the two trees adds at most three.
pub const STACK_ENTRIES: u32 = 96;

/// The ids of four children, and then the least and the greatest corner of each.
pub mod box_node {
    pub const CORNERS: u32 = 16;
    pub const BYTES: u32 = 128;
}

/// It begins with the three corners of a triangle, or the two of a procedural box.
pub mod leaf {
    pub const PRIMITIVE: u32 = 48;
    /// Bit 31 says that the geometry is opaque.
    pub const GEOMETRY: u32 = 52;
    /// Of a triangle: the corners that its two barycentrics belong to, in two bits each.
    pub const WEIGHTED_CORNERS: u32 = 60;
    pub const BYTES: u32 = 64;
}

pub mod instance {
    /// The 64-bit address of its tree.
    pub const TREE: u32 = 0;
    /// Each of these two has 24 bits and then 8.
    pub const CUSTOM_INDEX_AND_MASK: u32 = 8;
    pub const RECORD_OFFSET_AND_FLAGS: u32 = 12;
    /// A transform is three rows of four floats.
    pub const WORLD_TO_OBJECT: u32 = 16;
    pub const ID: u32 = 64;
    pub const OBJECT_TO_WORLD: u32 = 80;
    pub const BYTES: u32 = 128;
}
