//! Scenes as a job gives them.

use ir::InstanceFlags;
use serde::{Deserialize, Serialize};

use super::json::whole;
use crate::scene::{Geometry, Instance, Point, Primitive, Scene, Transform};

const MAX_PRIMITIVES: usize = 1 << 16;
const MAX_INDEX: u32 = (1 << 24) - 1;

/// The contents of an acceleration structure.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct SceneData {
    /// Nine numbers for each opaque triangle. If there are any, they are one instance, before the others.
    pub triangles: Vec<f32>,
    pub instances: Vec<InstanceData>,
}

/// Some geometries, and their place in a scene.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct InstanceData {
    pub geometries: Vec<GeometryData>,
    /// From object to world: three rows of four numbers. The identity, if left out.
    pub transform: Option<[f32; 12]>,
    /// 255, if left out.
    #[serde(deserialize_with = "whole")]
    pub mask: Option<u32>,
    #[serde(deserialize_with = "whole")]
    pub custom_index: Option<u32>,
    /// Into the shader binding table.
    #[serde(deserialize_with = "whole")]
    pub record_offset: Option<u32>,
    /// Vulkan's: 1 culls no facing, 2 flips the facing, 4 makes all opaque, and 8 nothing.
    #[serde(deserialize_with = "whole")]
    pub flags: Option<u32>,
}

/// Triangles or boxes.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct GeometryData {
    /// Nine numbers each.
    pub triangles: Vec<f32>,
    /// Six numbers each: the least corner, and the greatest.
    pub boxes: Vec<f32>,
    /// True, if left out. A triangle that is not opaque is hit only if the shader confirms it.
    pub opaque: Option<bool>,
}

impl SceneData {
    pub(super) fn scene(&self) -> Result<Scene, String> {
        let mut scene = Scene::default();
        if !self.triangles.is_empty() {
            let geometries = vec![GeometryData { triangles: self.triangles.clone(), ..GeometryData::default() }];
            scene.instances.push(InstanceData { geometries, ..InstanceData::default() }.instance()?);
        }
        for instance in &self.instances {
            scene.instances.push(instance.instance()?);
        }
        if scene.primitive_count().max(scene.instances.len()) > MAX_PRIMITIVES {
            return Err(format!("a scene has at most {MAX_PRIMITIVES} triangles, boxes or instances"));
        }
        Ok(scene)
    }
}

fn at_most(field: &str, number: u32, most: u32) -> Result<u32, String> {
    if number <= most { Ok(number) } else { Err(format!("`{field}` is at most {most}")) }
}

impl InstanceData {
    fn instance(&self) -> Result<Instance, String> {
        let object_to_world = match self.transform {
            Some(numbers) => Transform(std::array::from_fn(|row| numbers.as_chunks().0[row])),
            None => Transform::IDENTITY,
        };
        Ok(Instance {
            geometries: self.geometries.iter().map(GeometryData::geometry).collect::<Result<_, _>>()?,
            object_to_world,
            world_to_object: object_to_world.inverse().ok_or("a `transform` must have an inverse")?,
            mask: at_most("mask", self.mask.unwrap_or(0xff), 0xff)? as u8,
            custom_index: at_most("custom_index", self.custom_index.unwrap_or(0), MAX_INDEX)?,
            record_offset: at_most("record_offset", self.record_offset.unwrap_or(0), MAX_INDEX)?,
            flags: InstanceFlags::from_bits_retain(at_most(
                "flags",
                self.flags.unwrap_or(0),
                InstanceFlags::all().bits(),
            )?),
        })
    }
}

/// Groups numbers into primitives of `N` points.
fn corners<const N: usize>(field: &str, numbers: &[f32]) -> Result<Vec<[Point; N]>, String> {
    if !numbers.len().is_multiple_of(3 * N) || numbers.iter().any(|number| !number.is_finite()) {
        return Err(format!("`{field}` takes {} finite numbers for each", 3 * N));
    }
    Ok(numbers.as_chunks::<3>().0.as_chunks().0.to_vec())
}

impl GeometryData {
    fn geometry(&self) -> Result<Geometry, String> {
        if !self.triangles.is_empty() && !self.boxes.is_empty() {
            return Err("a geometry has `triangles` or `boxes`, not both".into());
        }
        let triangles = corners("triangles", &self.triangles)?.into_iter().map(Primitive::Triangle);
        let boxes = corners::<2>("boxes", &self.boxes)?;
        if boxes.iter().any(|[least, greatest]| (0..3).any(|axis| least[axis] > greatest[axis])) {
            return Err("a box has its least corner first".into());
        }
        let primitives = triangles.chain(boxes.into_iter().map(Primitive::Box)).collect();
        Ok(Geometry { primitives, is_opaque: self.opaque.unwrap_or(true) })
    }
}
