//! The chip's part in a ray query: `image_bvh64_intersect_ray` tests a ray against a box node or a triangle.

use ir::*;
use machine::lower::ray_query::{Node, Ray, Tracer};

use crate::abi::BVH_DESCRIPTOR;
use crate::intrinsic::{Access, Intrinsic, Intrinsics, Space};

pub(super) struct RayAccelerator<'a>(pub &'a mut Intrinsics);

impl Tracer for RayAccelerator<'_> {
    fn load(&mut self, b: &mut Builder, node: Value, offset: u32) -> Value {
        let load = self.0.intern(Intrinsic::Load(Access::words(Space::Global, offset)));
        let zero = b.word(0);
        b.emit(Op::target_value, Shape::WORD, load, &[node, zero])
    }

    fn intersect(&mut self, b: &mut Builder, node: Node, ray: Ray) -> [Value; 4] {
        let [first, second, third, fourth] = BVH_DESCRIPTOR.map(u64::from);
        let descriptor = b.constant(64, &[second << 32 | first, fourth << 32 | third]);
        let pointer = expr!(b, (iadd (ushr {node.tree} 3) (u2u {node.id} 64)));
        let mut operands = vec![descriptor, b.unpack_64_2x32_split_x(pointer), b.unpack_64_2x32_split_y(pointer)];
        for part in [ray.most_t, ray.origin, ray.direction, ray.inverse_direction] {
            operands.extend(b.channels(part));
        }
        let answer = b.emit(Op::target_load, Shape::new(32, 4), self.0.intern(Intrinsic::IntersectRay), &operands);
        [0, 1, 2, 3].map(|word| b.channel(answer, word))
    }
}
