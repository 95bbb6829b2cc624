//! `rq_proceed`: a loop that visits one node a trip, nearest first, until it meets something for the shader to judge.

use ir::intersection_type::*;
use ir::*;

use super::{Node, Part, Query, Ray};
use crate::bvh::{self, instance, leaf};

impl Query<'_> {
    /// Tells whether there is a candidate.
    pub(super) fn proceed(&mut self, b: &mut Builder) -> Value {
        let has_candidate = b.local_like(Shape::BOOL);
        let no = b.bool(false);
        b.store(has_candidate, no);

        b.begin_loop();
        let id = self.take_node(b);
        let kind = expr!(b, (iand id {bvh::KIND_MASK}));
        let tree = self.get(b, Part::Tree);
        let node = expr!(b, (iadd tree (ishl (u2u (iand id {!bvh::KIND_MASK}) 64) 3)));
        let is_box_or_triangle = expr!(b, (ult kind {bvh::INSTANCE}));
        b.begin_if(is_box_or_triangle);
        {
            let ray = self.ray(b);
            let answer = self.tracer.intersect(b, Node { tree, id, address: node }, ray);
            let is_box = expr!(b, (ieq kind {bvh::BOX}));
            b.begin_if(is_box);
            self.visit_box(b, answer);
            b.begin_else();
            self.visit_triangle(b, node, answer, has_candidate);
            b.end_if();
        }
        b.begin_else();
        {
            let is_instance = expr!(b, (ieq kind {bvh::INSTANCE}));
            b.begin_if(is_instance);
            self.visit_instance(b, node);
            b.begin_else();
            self.visit_procedural(b, node, has_candidate);
            b.end_if();
        }
        b.end_if();
        b.end_loop();
        b.load(has_candidate)
    }

    pub(super) fn enter_world(&mut self, b: &mut Builder) {
        let [scene, origin, direction] =
            [Part::Scene, Part::WorldOrigin, Part::WorldDirection].map(|part| self.get(b, part));
        self.enter_tree(b, scene, origin, direction);
        self.set_word(b, Part::InstanceDepth, u32::MAX);
    }

    fn enter_tree(&mut self, b: &mut Builder, tree: Value, origin: Value, direction: Value) {
        let inverse = b.frcp(direction);
        self.set(b, Part::Tree, tree);
        self.set(b, Part::Origin, origin);
        self.set(b, Part::Direction, direction);
        self.set(b, Part::InverseDirection, inverse);
    }

    /// The id of the node to visit. Leaves the loop if there is none.
    fn take_node(&mut self, b: &mut Builder) -> Value {
        let needs_stack = expr!(b, (ieq {self.get(b, Part::Node)} {bvh::NO_NODE}));
        b.begin_if(needs_stack);
        {
            let depth = self.get(b, Part::Depth);
            let is_finished = expr!(b, (ieq depth 0));
            b.break_if(is_finished);

            let leaves_instance = expr!(b, (ieq depth {self.get(b, Part::InstanceDepth)}));
            b.begin_if(leaves_instance);
            self.enter_world(b);
            b.end_if();

            let top = expr!(b, (iadd depth {-1}));
            let entry = self.stack_entry(b, top);
            let waiting = b.load(entry);
            self.set(b, Part::Node, waiting);
            self.set(b, Part::Depth, top);
        }
        b.end_if();
        let id = self.get(b, Part::Node);
        self.set_word(b, Part::Node, bvh::NO_NODE);
        id
    }

    fn stack_entry(&mut self, b: &mut Builder, index: Value) -> Value {
        let stack = self.place(b, Part::Stack);
        b.deref_array(stack, index)
    }

    fn ray(&mut self, b: &mut Builder) -> Ray {
        Ray {
            most_t: self.get(b, Part::MostT),
            origin: self.get(b, Part::Origin),
            direction: self.get(b, Part::Direction),
            inverse_direction: self.get(b, Part::InverseDirection),
        }
    }

    /// The children that the ray enters come first, from the nearest.
    fn visit_box(&mut self, b: &mut Builder, [nearest, others @ ..]: [Value; 4]) {
        self.set(b, Part::Node, nearest);
        for child in others.into_iter().rev() {
            let is_entered = expr!(b, (ine child {bvh::NO_NODE}));
            b.begin_if(is_entered);
            let depth = self.get(b, Part::Depth);
            let entry = self.stack_entry(b, depth);
            b.store(entry, child);
            let deeper = expr!(b, (iadd depth 1));
            self.set(b, Part::Depth, deeper);
            b.end_if();
        }
    }

    fn visit_instance(&mut self, b: &mut Builder, node: Value) {
        let mask = expr!(b, (ushr {self.load(b, node, instance::CUSTOM_INDEX_AND_MASK)} 24));
        let is_seen = expr!(b, (ine (iand mask {self.get(b, Part::CullMask)}) 0));
        b.begin_if(is_seen);
        let [low, high] = [0, 4].map(|half| self.load(b, node, instance::TREE + half));
        let tree = b.pack_64_2x32_split(low, high);
        let origin = self.object_origin(b, node);
        let direction = self.rotated(b, node, Part::WorldDirection);
        self.enter_tree(b, tree, origin, direction);
        let depth = self.get(b, Part::Depth);
        self.set(b, Part::InstanceDepth, depth);
        self.set(b, Part::Instance, node);
        self.set_word(b, Part::Node, bvh::ROOT);
        b.end_if();
    }

    fn visit_triangle(&mut self, b: &mut Builder, node: Value, answer: [Value; 4], has_candidate: Value) {
        let [scaled_t, determinant, scaled_u, scaled_v] = answer;
        let scale = b.frcp(determinant);
        let t = b.fmul(scaled_t, scale);
        let is_on_ray = expr!(b, (iand (flt {self.get(b, Part::LeastT)} t) (flt t {self.get(b, Part::MostT)})));
        b.begin_if(is_on_ray);

        let is_front = expr!(b, (ixor (flt 0.0 determinant) {self.instance_has(b, InstanceFlags::FLIP_FACING)}));
        let culls_front = self.has_flag(b, RayFlags::CULL_FRONT_FACING);
        let culls_back = self.has_flag(b, RayFlags::CULL_BACK_FACING);
        let is_two_sided = self.instance_has(b, InstanceFlags::CULL_DISABLE);
        let is_culled = expr!(b, (iand (bcsel is_front culls_front culls_back) (inot is_two_sided)));
        let is_opaque = self.begin_candidate(b, node, is_culled, RayFlags::SKIP_TRIANGLES);
        let barycentrics = expr!(b, (fmul {b.vec(&[scaled_u, scaled_v])} scale));
        self.set_word(b, Part::CandidateType, CANDIDATE_TRIANGLE);
        self.set(b, Part::CandidateT, t);
        self.set(b, Part::CandidateBarycentrics, barycentrics);
        self.set(b, Part::CandidateIsFront, is_front);
        b.begin_if(is_opaque);
        self.commit(b, COMMITTED_TRIANGLE, t);
        b.begin_else();
        offer(b, has_candidate);
        b.end_if();
        b.end_if();

        b.end_if();
    }

    /// The test of its parent took no account of the least t, nor of what has been committed since.
    fn visit_procedural(&mut self, b: &mut Builder, node: Value, has_candidate: Value) {
        let [origin, inverse, least, most] =
            [Part::Origin, Part::InverseDirection, Part::LeastT, Part::MostT].map(|part| self.get(b, part));
        let [one, other] =
            [0, 12].map(|corner| expr!(b, (fmul (fsub {self.load_vector(b, node, corner, 4)} origin) inverse)));
        let is_before = expr!(b, (iand (flt one least) (flt other least)));
        let is_beyond = expr!(b, (iand (flt most one) (flt most other)));
        let misses_slab = b.ior(is_before, is_beyond);
        let is_missed = b.fold_channels(Op::ior, misses_slab);
        self.begin_candidate(b, node, is_missed, RayFlags::SKIP_AABBS);
        self.set_word(b, Part::CandidateType, CANDIDATE_AABB);
        offer(b, has_candidate);
        b.end_if();
    }

    /// Opens an `if` in which a leaf is the candidate, and tells whether it is opaque. That is left out if the leaf
    /// `is_rejected`, if the ray has the flag `skip`, or if it culls the leaf for its opacity.
    fn begin_candidate(&mut self, b: &mut Builder, node: Value, is_rejected: Value, skip: RayFlags) -> Value {
        // The ray overrules the instance, and the instance the geometry.
        let by_geometry = expr!(b, (ilt {self.load(b, node, leaf::GEOMETRY)} 0));
        let instance_says_yes = self.instance_has(b, InstanceFlags::FORCE_OPAQUE);
        let instance_says_no = self.instance_has(b, InstanceFlags::FORCE_NO_OPAQUE);
        let by_instance = expr!(b, (ior instance_says_yes (iand by_geometry (inot instance_says_no))));
        let ray_says_yes = self.has_flag(b, RayFlags::OPAQUE);
        let ray_says_no = self.has_flag(b, RayFlags::NO_OPAQUE);
        let is_opaque = expr!(b, (ior ray_says_yes (iand by_instance (inot ray_says_no))));

        let culls_opaque = self.has_flag(b, RayFlags::CULL_OPAQUE | skip);
        let culls_others = self.has_flag(b, RayFlags::CULL_NO_OPAQUE | skip);
        let is_candidate = expr!(b, (inot (ior is_rejected (bcsel is_opaque culls_opaque culls_others))));
        b.begin_if(is_candidate);
        self.set(b, Part::CandidateLeaf, node);
        self.set(b, Part::CandidateIsOpaque, is_opaque);
        is_opaque
    }

    fn instance_has(&mut self, b: &mut Builder, flag: InstanceFlags) -> Value {
        let node = self.get(b, Part::Instance);
        let word = self.load(b, node, instance::RECORD_OFFSET_AND_FLAGS);
        expr!(b, (ine (iand word {flag.bits() << 24}) 0))
    }
}

/// Hands the candidate to the shader.
fn offer(b: &mut Builder, has_candidate: Value) {
    let yes = b.bool(true);
    b.store(has_candidate, yes);
    b.jump(Op::r#break, &[]);
}
