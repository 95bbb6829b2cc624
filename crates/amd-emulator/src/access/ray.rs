//! `image_bvh64_intersect_ray`: one ray against one node, in each lane.

use std::array::from_fn;

use amd::abi::BVH_DESCRIPTOR;
use amd::isa::Instruction;
use machine::bvh::{self, box_node, leaf};

use crate::{Fault, Memory, Wave};

/// Rounding must never lose a hit, so a ray leaves each box a little late.
const BOX_GROWTH: f64 = 1.0 + 1.0 / (1 << 20) as f64;
/// A descriptor's last four bits say what it describes.
const DESCRIPTOR_TYPE_SHIFT: u32 = 28;

type Vector = [f64; 3];

struct Ray {
    length: f64,
    origin: Vector,
    direction: Vector,
    inverse_direction: Vector,
}

pub fn execute(instruction: &Instruction, wave: &mut Wave, memory: &Memory) -> Result<(), Fault> {
    let descriptor: [u32; 4] = wave.tuple(instruction.srcs[0], 0);
    if descriptor[3] >> DESCRIPTOR_TYPE_SHIFT != BVH_DESCRIPTOR[3] >> DESCRIPTOR_TYPE_SHIFT {
        return Err(Fault::BadDescriptor);
    }
    if descriptor != BVH_DESCRIPTOR {
        return Err(Fault::Unsupported);
    }
    for lane in wave.active_lanes() {
        let words: [u32; 12] = wave.tuple(instruction.srcs[2], lane);
        let ray = Ray {
            length: f32::from_bits(words[2]).into(),
            origin: vector(&words[3..]),
            direction: vector(&words[6..]),
            inverse_direction: vector(&words[9..]),
        };
        let pointer = u64::from(words[1]) << 32 | u64::from(words[0] & !bvh::KIND_MASK);
        let node = |bytes: u32| memory.dwords(pointer << 3, bytes as usize / 4);
        let answer = match words[0] & bvh::KIND_MASK {
            bvh::TRIANGLE => ray.cross_triangle(&node(leaf::BYTES)?),
            bvh::BOX => ray.enter_children(&node(box_node::BYTES)?),
            _ => return Err(Fault::Unsupported),
        };
        wave.set_tuple(instruction.defs[0], lane, &answer);
    }
    Ok(())
}

impl Ray {
    /// The children that the ray enters, from the nearest.
    fn enter_children(&self, node: &[u32]) -> [u32; 4] {
        let boxes = node[box_node::CORNERS as usize / 4..].chunks(6);
        let children = node[..4].iter().zip(boxes).filter(|&(&id, _)| id != bvh::NO_NODE);
        let mut entered: Vec<_> = children.filter_map(|(&id, corners)| Some((self.entry(corners)?, id))).collect();
        entered.sort_by(|a, b| a.0.total_cmp(&b.0));
        from_fn(|place| entered.get(place).map_or(bvh::NO_NODE, |&(_, id)| id))
    }

    fn entry(&self, corners: &[u32]) -> Option<f64> {
        let [least, greatest] = [vector(corners), vector(&corners[3..])];
        let mut entry = 0.0f64;
        let mut exit = self.length;
        for axis in 0..3 {
            let [one, other] =
                [least[axis], greatest[axis]].map(|plane| (plane - self.origin[axis]) * self.inverse_direction[axis]);
            // A ray that runs within a face gives a NaN, and is inside along this axis.
            if !one.is_nan() && !other.is_nan() {
                entry = entry.max(one.min(other));
                exit = exit.min(one.max(other));
            }
        }
        (entry <= exit * BOX_GROWTH).then_some(entry)
    }

    /// Gives t and the weights of the second and third corners, each still to be divided by the second word. That is
    /// positive if the ray meets the front.
    fn cross_triangle(&self, node: &[u32]) -> [u32; 4] {
        let [a, b, c] = [0, 3, 6].map(|first| {
            let corner = vector(&node[first..]);
            from_fn(|axis| corner[axis] - self.origin[axis])
        });
        // A corner weighs as much as the volume that the ray spans with the opposite edge.
        let weights = [(c, b), (a, c), (b, a)].map(|(from, to)| volume(self.direction, from, to));
        let total: f64 = weights.iter().sum();
        let is_inside = total != 0.0 && weights.iter().all(|&weight| weight * total >= 0.0);
        let answer =
            if is_inside { [volume(a, c, b), total, weights[1], weights[2]] } else { [f64::INFINITY, 1.0, 0.0, 0.0] };
        answer.map(|word| (word as f32).to_bits())
    }
}

fn vector(words: &[u32]) -> Vector {
    from_fn(|axis| f32::from_bits(words[axis]).into())
}

/// The determinant of three vectors.
fn volume(a: Vector, b: Vector, c: Vector) -> f64 {
    (0..3).map(|i| a[i] * (b[(i + 1) % 3] * c[(i + 2) % 3] - b[(i + 2) % 3] * c[(i + 1) % 3])).sum()
}
