//! What ray queries can be asked, and the numbers that Vulkan gives to rays and their intersections.

use bitflags::bitflags;
use serde::{Deserialize, Serialize};
use strum::{EnumString, IntoStaticStr, VariantArray};

use super::text::properties;
use super::{Scalar, Shape};

properties! {
    /// What `rq_load` reads.
    #[derive(Copy, Eq, Hash)]
    pub struct RayValue {
        property: RayProperty,
        /// Of the nearest intersection so far, rather than of the candidate.
        committed: bool,
        /// The column of a matrix, or the corner of a triangle.
        part: u8,
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)] //
#[derive(EnumString, IntoStaticStr, VariantArray, Serialize, Deserialize)]
#[strum(serialize_all = "snake_case")]
pub enum RayProperty {
    #[default]
    Tmin,
    Flags,
    WorldRayOrigin,
    WorldRayDirection,
    CandidateAabbOpaque,
    // From here on, they are asked of the candidate or of the committed intersection.
    IntersectionType,
    T,
    InstanceCustomIndex,
    InstanceId,
    InstanceSbtOffset,
    GeometryIndex,
    PrimitiveIndex,
    Barycentrics,
    FrontFace,
    ObjectRayOrigin,
    ObjectRayDirection,
    ObjectToWorld,
    WorldToObject,
    TriangleVertexPositions,
}

impl RayProperty {
    /// Whether it has one value for the candidate and another for the committed intersection.
    pub const fn is_of_intersection(self) -> bool {
        self as u8 >= Self::IntersectionType as u8
    }

    /// How many loads the whole of it takes.
    pub const fn parts(self) -> u8 {
        match self {
            Self::ObjectToWorld | Self::WorldToObject => 4,
            Self::TriangleVertexPositions => 3,
            _ => 1,
        }
    }

    /// The component type of one part, as GLSL has it.
    pub const fn scalar(self) -> Scalar {
        match self {
            Self::Flags | Self::IntersectionType | Self::InstanceSbtOffset => Scalar::U32,
            Self::InstanceCustomIndex | Self::InstanceId | Self::GeometryIndex | Self::PrimitiveIndex => Scalar::I32,
            Self::CandidateAabbOpaque | Self::FrontFace => Scalar::Bool,
            _ => Scalar::F32,
        }
    }

    pub const fn components(self) -> u8 {
        match self {
            Self::Barycentrics => 2,
            Self::WorldRayOrigin | Self::WorldRayDirection | Self::ObjectRayOrigin | Self::ObjectRayDirection => 3,
            Self::ObjectToWorld | Self::WorldToObject | Self::TriangleVertexPositions => 3,
            _ => 1,
        }
    }

    pub const fn shape(self) -> Shape {
        Shape::new(self.scalar().bits(), self.components())
    }
}

bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct RayFlags: u32 {
        const OPAQUE = 1;
        const NO_OPAQUE = 1 << 1;
        const TERMINATE_ON_FIRST_HIT = 1 << 2;
        const SKIP_CLOSEST_HIT_SHADER = 1 << 3;
        const CULL_BACK_FACING = 1 << 4;
        const CULL_FRONT_FACING = 1 << 5;
        const CULL_OPAQUE = 1 << 6;
        const CULL_NO_OPAQUE = 1 << 7;
        const SKIP_TRIANGLES = 1 << 8;
        const SKIP_AABBS = 1 << 9;
    }
}

bitflags! {
    /// What an instance of a scene says about its triangles and boxes.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct InstanceFlags: u32 {
        /// No ray culls its triangles by their facing.
        const CULL_DISABLE = 1;
        const FLIP_FACING = 1 << 1;
        const FORCE_OPAQUE = 1 << 2;
        const FORCE_NO_OPAQUE = 1 << 3;
    }
}

/// The values of [`RayProperty::IntersectionType`].
pub mod intersection_type {
    pub const CANDIDATE_TRIANGLE: u32 = 0;
    pub const CANDIDATE_AABB: u32 = 1;
    pub const COMMITTED_NONE: u32 = 0;
    pub const COMMITTED_TRIANGLE: u32 = 1;
    pub const COMMITTED_GENERATED: u32 = 2;
}
