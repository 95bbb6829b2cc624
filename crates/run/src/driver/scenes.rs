//! Builds the trees of a scene, as a driver would: each box node splits what is under it into four, along its longest
//! axis.

use std::array::from_fn;

use machine::bvh::{self, box_node, instance, leaf};

use crate::memory::Memory;
use crate::scene::{Instance, Point, Primitive, Scene, Transform};

/// The hardware's code for "the second and the third".
const SECOND_AND_THIRD_CORNERS: u32 = 0b10_01;
/// An instance's box grows by this part of its coordinates, to cover the rounding of a ray's transform.
const INSTANCE_MARGIN: f32 = 1.0 / 65536.0;

/// Gives the address of the scene's own tree.
pub fn build(scene: &Scene, memory: &mut Memory) -> u64 {
    let mut tree = Tree::new();
    for (id, placed) in scene.instances.iter().enumerate() {
        let (address, bounds) = build_instance(placed, memory);
        let Some(bounds) = bounds else { continue };
        let node = tree.add_leaf(bvh::INSTANCE, instance::BYTES, bounds.transformed(&placed.object_to_world));
        put(node, instance::TREE, &[address as u32, (address >> 32) as u32]);
        put(node, instance::CUSTOM_INDEX_AND_MASK, &[u32::from(placed.mask) << 24 | placed.custom_index]);
        put(node, instance::RECORD_OFFSET_AND_FLAGS, &[placed.flags.bits() << 24 | placed.record_offset]);
        put_floats(node, instance::WORLD_TO_OBJECT, placed.world_to_object.0.as_flattened());
        put(node, instance::ID, &[id as u32]);
        put_floats(node, instance::OBJECT_TO_WORLD, placed.object_to_world.0.as_flattened());
    }
    tree.finish(memory).0
}

fn build_instance(placed: &Instance, memory: &mut Memory) -> (u64, Option<Bounds>) {
    let mut tree = Tree::new();
    for (geometry, geometry_index) in placed.geometries.iter().zip(0..) {
        for (primitive, primitive_index) in geometry.primitives.iter().zip(0..) {
            let (kind, corners) = match primitive {
                Primitive::Triangle(corners) => (bvh::TRIANGLE, &corners[..]),
                Primitive::Box(corners) => (bvh::PROCEDURAL, &corners[..]),
            };
            let node = tree.add_leaf(kind, leaf::BYTES, Bounds::around(corners));
            put_floats(node, 0, corners.as_flattened());
            put(node, leaf::PRIMITIVE, &[primitive_index]);
            put(node, leaf::GEOMETRY, &[u32::from(geometry.is_opaque) << 31 | geometry_index]);
            put(node, leaf::WEIGHTED_CORNERS, &[SECOND_AND_THIRD_CORNERS]);
        }
    }
    tree.finish(memory)
}

fn put(node: &mut [u32], offset: u32, words: &[u32]) {
    node[offset as usize / 4..][..words.len()].copy_from_slice(words);
}

fn put_floats(node: &mut [u32], offset: u32, floats: &[f32]) {
    for (word, float) in node[offset as usize / 4..].iter_mut().zip(floats) {
        *word = float.to_bits();
    }
}

/// The least corner and the greatest.
#[derive(Clone, Copy)]
struct Bounds([Point; 2]);

impl Bounds {
    fn around(points: &[Point]) -> Self {
        let extreme = |pick: fn(f32, f32) -> f32| {
            from_fn(|axis| points.iter().map(|point| point[axis]).fold(points[0][axis], pick))
        };
        Self([extreme(f32::min), extreme(f32::max)])
    }

    fn of(children: &[Child]) -> Self {
        Self::around(&children.iter().flat_map(|child| child.bounds.0).collect::<Vec<_>>())
    }

    fn transformed(self, transform: &Transform) -> Self {
        let corners: [Point; 8] = from_fn(|corner| transform.point(from_fn(|axis| self.0[corner >> axis & 1][axis])));
        let Self([least, greatest]) = Self::around(&corners);
        let margin =
            INSTANCE_MARGIN * corners.as_flattened().iter().fold(0.0, |most, coordinate| coordinate.abs().max(most));
        Self([least.map(|coordinate| coordinate - margin), greatest.map(|coordinate| coordinate + margin)])
    }

    fn longest_axis(self) -> usize {
        let length = |axis: &usize| self.0[1][*axis] - self.0[0][*axis];
        (0..3).max_by(|a, b| length(a).total_cmp(&length(b))).unwrap_or(0)
    }
}

#[derive(Clone, Copy)]
struct Child {
    id: u32,
    bounds: Bounds,
}

struct Tree {
    words: Vec<u32>,
    leaves: Vec<Child>,
}

impl Tree {
    /// With room for the root.
    fn new() -> Self {
        Self { words: vec![0; box_node::BYTES as usize / 4], leaves: Vec::new() }
    }

    /// Gives the node's first word, and its id.
    fn add_node(&mut self, kind: u32, bytes: u32) -> (usize, u32) {
        let start = self.words.len();
        self.words.resize(start + bytes as usize / 4, 0);
        (start, start as u32 / 2 + kind)
    }

    fn add_leaf(&mut self, kind: u32, bytes: u32, bounds: Bounds) -> &mut [u32] {
        let (start, id) = self.add_node(kind, bytes);
        self.leaves.push(Child { id, bounds });
        &mut self.words[start..]
    }

    /// Gives the tree's address and, unless it is empty, its bounds.
    fn finish(mut self, memory: &mut Memory) -> (u64, Option<Bounds>) {
        let mut leaves = std::mem::take(&mut self.leaves);
        put(&mut self.words, 0, &[bvh::NO_NODE; 4]);
        let bounds = (!leaves.is_empty()).then(|| self.fill_box(0, &mut leaves));
        (memory.allocate_dwords(&self.words), bounds)
    }

    /// Makes the box node at word `start` the ancestor of some leaves.
    fn fill_box(&mut self, start: usize, leaves: &mut [Child]) -> Bounds {
        let bounds = Bounds::of(leaves);
        let axis = bounds.longest_axis();
        let middle = |child: &Child| child.bounds.0[0][axis] + child.bounds.0[1][axis];
        leaves.sort_by(|a, b| middle(a).total_cmp(&middle(b)));

        let mut ids = [bvh::NO_NODE; 4];
        for (place, share) in leaves.chunks_mut(leaves.len().div_ceil(4)).enumerate() {
            let child = match share {
                [only] => *only,
                _ => {
                    let (start, id) = self.add_node(bvh::BOX, box_node::BYTES);
                    Child { id, bounds: self.fill_box(start, share) }
                }
            };
            ids[place] = child.id;
            put_floats(&mut self.words[start..], box_node::CORNERS + 24 * place as u32, child.bounds.0.as_flattened());
        }
        put(&mut self.words[start..], 0, &ids);
        bounds
    }
}
