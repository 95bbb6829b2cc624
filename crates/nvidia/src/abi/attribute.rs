//! The addresses of attributes: the `a[...]` of `ALD`, `AST` and `IPA`. Each vertex has a space of them, and so has a patch.
//!
//! | To reach | The vertex operand is |
//! | --- | --- |
//! | A vertex shader's inputs, the thread's own outputs, or a patch (`.P`) | `RZ` |
//! | Input vertex `i` of a primitive or a patch | What `ISBERD` gives for `i` plus the product of bytes 0 and 2 of `SR_INVOCATION_INFO` |
//! | A control shader's output vertex, for reading (`.O`) | The lane that writes it |
//! | A geometry shader's next vertex | The handle that the last `OUT` gave, and at first zero |
//!
//! An index into a patch's attributes is a byte offset in a register. For a vertex, `AL2P` first makes a physical address
//! of it, for an access with `.PHYS`.

use ir::{Builtin, Channel, Varying};

/// Of a patch.
pub const TESS_LEVEL_OUTER: u32 = 0x000;
pub const TESS_LEVEL_INNER: u32 = 0x010;
pub const PATCH: u32 = 0x020;

/// As `gl_PrimitiveShadingRateEXT`.
pub const SHADING_RATE: u32 = 0x05c;
/// A geometry or tessellation shader finds its own in input vertex 0.
pub const PRIMITIVE_ID: u32 = 0x060;
pub const LAYER: u32 = 0x064;
pub const VIEWPORT_INDEX: u32 = 0x068;
pub const POINT_SIZE: u32 = 0x06c;
/// A fragment shader finds `gl_FragCoord` here. It is interpolated like any other, so it follows the sample.
pub const POSITION: u32 = 0x070;
pub const GENERIC: u32 = 0x080;
pub const DISTANCES: u32 = 0x2c0;
pub const POINT_COORD: u32 = 0x2e0;
/// Two words, which an evaluation shader reads as outputs (`.O`) of the vertex that its own lane number names.
pub const TESS_COORD: u32 = 0x2f0;
/// Without the base instance.
pub const INSTANCE_ID: u32 = 0x2f8;
/// With the base vertex.
pub const VERTEX_ID: u32 = 0x2fc;
/// The hardware has no such thing, so it takes the place of the first fixed-function texture coordinate.
pub const CLIP_VERTEX: u32 = 0x300;
/// Not zero for a primitive of a mesh that is culled. It takes the place of the hardware's mask of viewports.
pub const CULL_PRIMITIVE: u32 = 0x3a0;
/// The weights of a triangle's three vertices, without perspective and with it.
pub const LINEAR_WEIGHTS: u32 = 0x3a8;
pub const PERSPECTIVE_WEIGHTS: u32 = 0x3b4;
/// All ones for a front face, and zero for a back face.
pub const FRONT_FACE: u32 = 0x3fc;
pub const END: u32 = 0x400;

pub const LOCATIONS: u32 = 32;
pub const PATCH_LOCATIONS: u32 = (END - PATCH) / 16;
pub const MAX_DISTANCES: u32 = 8;

/// The one thing about a stage's inputs or outputs that depends on its declarations.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Layout {
    /// The cull distances follow this many clip distances.
    pub clip_distances: u32,
}

impl Layout {
    /// Where a vertex has a channel.
    pub fn address(self, Channel(varying, channel): Channel) -> Option<u32> {
        let channel = u32::from(channel);
        let distance = |index: u32| (index < MAX_DISTANCES).then_some(DISTANCES + 4 * index);
        let start = match varying {
            Varying::Location(location @ ..LOCATIONS) => GENERIC + 16 * location,
            Varying::Builtin(Builtin::PrimitiveId, 0) => PRIMITIVE_ID,
            Varying::Builtin(Builtin::PrimitiveShadingRate, 0) => SHADING_RATE,
            Varying::Builtin(Builtin::CullPrimitive, 0) => CULL_PRIMITIVE,
            Varying::Builtin(Builtin::BaryCoordNoPersp, 0) => LINEAR_WEIGHTS,
            Varying::Builtin(Builtin::BaryCoord, 0) => PERSPECTIVE_WEIGHTS,
            Varying::Builtin(Builtin::Layer, 0) => LAYER,
            Varying::Builtin(Builtin::ViewportIndex, 0) => VIEWPORT_INDEX,
            Varying::Builtin(Builtin::PointSize, 0) => POINT_SIZE,
            Varying::Builtin(Builtin::Position, 0) => POSITION,
            Varying::Builtin(Builtin::PointCoord, 0) => POINT_COORD,
            Varying::Builtin(Builtin::ClipVertex, 0) => CLIP_VERTEX,
            Varying::Builtin(Builtin::ClipDistance, part) if 4 * part + channel < self.clip_distances => {
                return distance(4 * part + channel);
            }
            Varying::Builtin(Builtin::CullDistance, part) => return distance(self.clip_distances + 4 * part + channel),
            _ => return None,
        };
        Some(start + 4 * channel)
    }
}

/// Where a patch has a channel.
pub fn patch_address(Channel(varying, channel): Channel) -> Option<u32> {
    let start = match varying {
        Varying::Builtin(Builtin::TessLevelOuter, 0) => TESS_LEVEL_OUTER,
        Varying::Builtin(Builtin::TessLevelInner, 0) => TESS_LEVEL_INNER,
        Varying::Location(location @ ..PATCH_LOCATIONS) => PATCH + 16 * location,
        _ => return None,
    };
    Some(start + 4 * u32::from(channel))
}
