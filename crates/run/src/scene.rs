//! What rays are traced through: Vulkan's two levels of acceleration structure, without the acceleration.

use ir::InstanceFlags;

pub type Point = [f32; 3];

#[derive(Clone, Debug, Default)]
pub struct Scene {
    pub instances: Vec<Instance>,
}

#[derive(Clone, Debug)]
pub struct Instance {
    pub geometries: Vec<Geometry>,
    pub object_to_world: Transform,
    pub world_to_object: Transform,
    /// A ray sees the instance if its cull mask has one of these bits.
    pub mask: u8,
    /// These two have 24 bits.
    pub custom_index: u32,
    pub record_offset: u32,
    pub flags: InstanceFlags,
}

#[derive(Clone, Debug)]
pub struct Geometry {
    pub primitives: Vec<Primitive>,
    pub is_opaque: bool,
}

#[derive(Clone, Copy, Debug)]
pub enum Primitive {
    Triangle([Point; 3]),
    /// The least corner and the greatest. The shader decides whether a ray hits anything inside.
    Box([Point; 2]),
}

/// The three rows of an affine map.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Transform(pub [[f32; 4]; 3]);

impl Transform {
    pub const IDENTITY: Self = Self([[1.0, 0.0, 0.0, 0.0], [0.0, 1.0, 0.0, 0.0], [0.0, 0.0, 1.0, 0.0]]);

    pub fn point(&self, point: Point) -> Point {
        self.apply(point, 1.0)
    }

    pub fn direction(&self, direction: Point) -> Point {
        self.apply(direction, 0.0)
    }

    fn apply(&self, [x, y, z]: Point, w: f32) -> Point {
        self.0.map(|row| row.iter().zip([x, y, z, w]).map(|(&a, b)| f64::from(a) * f64::from(b)).sum::<f64>() as f32)
    }

    /// `None` if the map flattens space.
    pub fn inverse(&self) -> Option<Self> {
        let [x, y, z, shift] = std::array::from_fn(|column| self.0.map(|row| f64::from(row[column])));
        let determinant = dot(x, cross(y, z));
        let rows = [cross(y, z), cross(z, x), cross(x, y)]
            .map(|row| [row[0], row[1], row[2], -dot(row, shift)].map(|entry| (entry / determinant) as f32));
        rows.as_flattened().iter().all(|entry| entry.is_finite()).then_some(Self(rows))
    }
}

pub(crate) fn dot(a: [f64; 3], b: [f64; 3]) -> f64 {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}

pub(crate) fn cross(a: [f64; 3], b: [f64; 3]) -> [f64; 3] {
    [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]]
}

impl Scene {
    pub fn primitive_count(&self) -> usize {
        self.instances.iter().flat_map(|instance| &instance.geometries).map(|geometry| geometry.primitives.len()).sum()
    }
}
