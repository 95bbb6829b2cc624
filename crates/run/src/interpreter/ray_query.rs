//! Ray queries. Starting one tests the ray against every primitive, and its candidates then come in the scene's order.

use ir::intersection_type::*;
use ir::{Imm, InstanceFlags, Op, RayFlags, RayProperty, RayValue, Value};

use super::{Cell, Group};
use crate::engine::Stop;
use crate::scene::{Instance, Point, Primitive, Scene, cross, dot};

pub(super) struct Query {
    /// The scene's name.
    scene: String,
    ray: Ray,
    /// What the ray meets and has not yet offered, the next last.
    waiting: Vec<Hit>,
    candidate: Option<Hit>,
    committed: Option<Hit>,
    /// The search stopped while it might still have found a nearer hit, so another order gives another hit.
    has_stopped_early: bool,
}

#[derive(Clone, Copy)]
struct Ray {
    flags: RayFlags,
    cull_mask: u8,
    origin: Point,
    direction: Point,
    least_t: f32,
    most_t: f32,
}

#[derive(Clone, Copy)]
struct Hit {
    instance: usize,
    geometry: usize,
    primitive: usize,
    is_opaque: bool,
    crossing: Crossing,
}

/// Where a ray meets a triangle, or enters a box.
#[derive(Clone, Copy, Default)]
struct Crossing {
    t: f32,
    is_triangle: bool,
    barycentrics: [f32; 2],
    is_front: bool,
}

impl Group<'_> {
    pub(super) fn ray_query(&mut self, value: Value, lanes: &[usize]) -> Result<(), Stop> {
        let inst = self.shader.function[value];
        let args = self.shader.function.args(value);
        if let Imm::RayValue(read) = inst.imm {
            self.load_from_query(value, read, lanes);
            return Ok(());
        }
        for &lane in lanes {
            let Some(object) = self.object(args[0], lane) else {
                self.mark_unpredictable("it uses a ray query outside an array");
                continue;
            };
            if inst.op == Op::rq_initialize {
                match self.start_query(args, lane)? {
                    Some(query) => self.queries.insert(object, query),
                    None => self.queries.remove(&object),
                };
                continue;
            }
            let generated_t = args.get(1).and_then(|&t| self.float(t, self.get(t, lane, 0)));
            let Some(query) = self.queries.get_mut(&object) else {
                if inst.op == Op::rq_proceed {
                    self.set(value, lane, 0, None);
                }
                continue;
            };
            match (inst.op, query.candidate, generated_t) {
                (Op::rq_proceed, ..) => {
                    let has_choice = query.waiting.len() > 1;
                    let goes_on = query.proceed();
                    if goes_on && has_choice {
                        self.mark_unpredictable("the order of a ray's candidates is up to the GPU");
                    }
                    self.set(value, lane, 0, Some(goes_on.into()));
                }
                (Op::rq_terminate, ..) => query.stop(),
                (Op::rq_confirm_intersection, Some(hit), _) if hit.crossing.is_triangle => query.commit(hit),
                (Op::rq_generate_intersection, Some(hit), Some(t)) if !hit.crossing.is_triangle => {
                    // A hit outside the part of the ray that is left is no hit.
                    if (query.ray.least_t..=query.ray.most_t).contains(&t) {
                        query.commit(Hit { crossing: Crossing { t, ..hit.crossing }, ..hit });
                    }
                }
                _ => self.mark_unpredictable("it commits a hit that is no candidate"),
            }
        }
        Ok(())
    }

    /// `args` are those of `rq_initialize`. Gives `None` if one is undefined.
    fn start_query(&mut self, args: &[Value], lane: usize) -> Result<Option<Query>, Stop> {
        if self.shader.function[args[1]].op == Op::deref_cast {
            return Err(Stop::Fault(
                "a job gives scenes by name, so one that is made from an address is not offered".into(),
            ));
        }
        let (Some(name), Some(ray)) = (self.member(args[1], lane).cloned(), self.ray(args, lane)) else {
            return Ok(None);
        };
        let Some(scene) = self.resources.scenes.get(&name) else { return Ok(None) };
        let steps = scene.primitive_count().div_ceil(self.interpreter.settings.subgroup_size);
        let mut waiting = ray.hits(scene);
        waiting.reverse();
        self.resources.steps_left = self.resources.steps_left.checked_sub(steps as u64).ok_or(Stop::StepLimit(None))?;
        Ok(Some(Query { scene: name, ray, waiting, candidate: None, committed: None, has_stopped_early: false }))
    }

    fn ray(&self, args: &[Value], lane: usize) -> Option<Ray> {
        let float = |position: usize, axis| self.float(args[position], self.get(args[position], lane, axis));
        let point = |position| Some([float(position, 0)?, float(position, 1)?, float(position, 2)?]);
        Some(Ray {
            flags: RayFlags::from_bits_retain(self.get(args[2], lane, 0)? as u32),
            cull_mask: self.get(args[3], lane, 0)? as u8,
            origin: point(4)?,
            least_t: float(5, 0)?,
            direction: point(6)?,
            most_t: float(7, 0)?,
        })
    }

    fn load_from_query(&mut self, value: Value, read: RayValue, lanes: &[usize]) {
        let deref = self.shader.function.args(value)[0];
        let names_hit = read.committed && read.property != RayProperty::IntersectionType;
        let has_stopped_early = |&lane: &usize| {
            self.object(deref, lane)
                .and_then(|object| self.queries.get(&object))
                .is_some_and(|query| query.has_stopped_early)
        };
        if names_hit && lanes.iter().any(has_stopped_early) {
            self.mark_unpredictable("which hit a ray finds first is up to the GPU");
        }
        self.define(value, lanes, |this, lane, component| {
            let query = this.queries.get(&this.object(deref, lane)?)?;
            let bits = query.read(&this.resources.scenes[&query.scene], read, component)?;
            let is_rounded = matches!(read.property, RayProperty::T | RayProperty::Barycentrics);
            Some(if is_rounded { this.jitter(value, bits, 32, 4) } else { bits })
        });
    }
}

impl Query {
    /// Commits opaque triangles, until there is something for the shader to judge.
    fn proceed(&mut self) -> bool {
        self.candidate = None;
        while let Some(hit) = self.waiting.pop() {
            if hit.crossing.is_triangle && hit.is_opaque {
                self.commit(hit);
            } else {
                self.candidate = Some(hit);
                return true;
            }
        }
        false
    }

    fn commit(&mut self, hit: Hit) {
        self.committed = Some(hit);
        self.ray.most_t = hit.crossing.t;
        if self.ray.flags.contains(RayFlags::TERMINATE_ON_FIRST_HIT) {
            self.stop();
        }
        self.waiting.retain(|other| other.crossing.t < hit.crossing.t);
    }

    fn stop(&mut self) {
        self.has_stopped_early |= !self.waiting.is_empty();
        self.waiting.clear();
    }

    fn read(&self, scene: &Scene, RayValue { property, committed, part }: RayValue, component: usize) -> Cell {
        let float = |number: f32| u64::from(number.to_bits());
        let part = usize::from(part);
        let hit = if committed { self.committed } else { self.candidate };
        let instance = hit.map(|hit| &scene.instances[hit.instance]);
        let on_triangle = hit.map(|hit| hit.crossing).filter(|crossing| crossing.is_triangle);
        Some(match property {
            RayProperty::Tmin => float(self.ray.least_t),
            RayProperty::Flags => self.ray.flags.bits().into(),
            RayProperty::WorldRayOrigin => float(self.ray.origin[component]),
            RayProperty::WorldRayDirection => float(self.ray.direction[component]),
            RayProperty::CandidateAabbOpaque => hit?.is_opaque.into(),
            RayProperty::IntersectionType => u64::from(match (committed, hit.map(|hit| hit.crossing.is_triangle)) {
                (true, None) => COMMITTED_NONE,
                (true, Some(true)) => COMMITTED_TRIANGLE,
                (true, Some(false)) => COMMITTED_GENERATED,
                (false, Some(true)) => CANDIDATE_TRIANGLE,
                (false, Some(false)) => CANDIDATE_AABB,
                (false, None) => return None,
            }),
            // Without a hit it is the end of the ray.
            RayProperty::T if committed => float(self.ray.most_t),
            RayProperty::T => float(on_triangle?.t),
            RayProperty::InstanceCustomIndex => instance?.custom_index.into(),
            RayProperty::InstanceId => hit?.instance as u64,
            RayProperty::InstanceSbtOffset => instance?.record_offset.into(),
            RayProperty::GeometryIndex => hit?.geometry as u64,
            RayProperty::PrimitiveIndex => hit?.primitive as u64,
            RayProperty::Barycentrics => float(on_triangle?.barycentrics[component]),
            RayProperty::FrontFace => on_triangle?.is_front.into(),
            RayProperty::ObjectRayOrigin => float(instance?.world_to_object.point(self.ray.origin)[component]),
            RayProperty::ObjectRayDirection => {
                float(instance?.world_to_object.direction(self.ray.direction)[component])
            }
            RayProperty::ObjectToWorld => float(instance?.object_to_world.0[component][part]),
            RayProperty::WorldToObject => float(instance?.world_to_object.0[component][part]),
            RayProperty::TriangleVertexPositions => {
                match instance?.geometries[hit?.geometry].primitives[hit?.primitive] {
                    Primitive::Triangle(corners) => float(corners[part][component]),
                    Primitive::Box(_) => return None,
                }
            }
        })
    }
}

impl Ray {
    /// All that the ray meets and does not cull.
    fn hits(&self, scene: &Scene) -> Vec<Hit> {
        let mut hits = Vec::new();
        for (index, instance) in scene.instances.iter().enumerate() {
            if instance.mask & self.cull_mask != 0 {
                let origin = instance.world_to_object.point(self.origin);
                let direction = instance.world_to_object.direction(self.direction);
                Self { origin, direction, ..*self }.add_hits(instance, index, &mut hits);
            }
        }
        hits
    }

    /// The ray is in the instance's own space.
    fn add_hits(&self, instance: &Instance, instance_index: usize, hits: &mut Vec<Hit>) {
        for (geometry_index, geometry) in instance.geometries.iter().enumerate() {
            let is_opaque = self.sees_opaque(instance.flags, geometry.is_opaque);
            if self.flags.contains(if is_opaque { RayFlags::CULL_OPAQUE } else { RayFlags::CULL_NO_OPAQUE }) {
                continue;
            }
            for (primitive, shape) in geometry.primitives.iter().enumerate() {
                let crossing = match *shape {
                    Primitive::Triangle(corners) => self.cross_triangle(corners, instance.flags),
                    Primitive::Box(corners) => self.enter_box(corners),
                };
                hits.extend(crossing.map(|crossing| Hit {
                    instance: instance_index,
                    geometry: geometry_index,
                    primitive,
                    is_opaque,
                    crossing,
                }));
            }
        }
    }

    /// The ray overrules the instance, and the instance the geometry.
    fn sees_opaque(&self, instance: InstanceFlags, geometry_is_opaque: bool) -> bool {
        if self.flags.intersects(RayFlags::OPAQUE | RayFlags::NO_OPAQUE) {
            self.flags.contains(RayFlags::OPAQUE)
        } else if instance.intersects(InstanceFlags::FORCE_OPAQUE | InstanceFlags::FORCE_NO_OPAQUE) {
            instance.contains(InstanceFlags::FORCE_OPAQUE)
        } else {
            geometry_is_opaque
        }
    }

    /// By Cramer's rule, for `origin + t * direction = first + u * (second - first) + v * (third - first)`.
    fn cross_triangle(&self, [first, second, third]: [Point; 3], instance: InstanceFlags) -> Option<Crossing> {
        let from_first = |point: Point| std::array::from_fn(|axis| f64::from(point[axis]) - f64::from(first[axis]));
        let direction = self.direction.map(f64::from);
        let normal = cross(from_first(second), from_first(third));
        let determinant = -dot(direction, normal);
        let moment = cross(from_first(self.origin), direction);
        let t = (dot(from_first(self.origin), normal) / determinant) as f32;
        let u = dot(from_first(third), moment) / determinant;
        let v = -dot(from_first(second), moment) / determinant;

        let is_front = (determinant > 0.0) != instance.contains(InstanceFlags::FLIP_FACING);
        let culling = if is_front { RayFlags::CULL_FRONT_FACING } else { RayFlags::CULL_BACK_FACING };
        let is_culled = self.flags.contains(RayFlags::SKIP_TRIANGLES)
            || (self.flags.contains(culling) && !instance.contains(InstanceFlags::CULL_DISABLE));
        let is_met = u >= 0.0 && v >= 0.0 && u + v <= 1.0 && self.least_t < t && t < self.most_t;
        (is_met && !is_culled).then_some(Crossing {
            t,
            is_triangle: true,
            barycentrics: [u as f32, v as f32],
            is_front,
        })
    }

    fn enter_box(&self, [least, greatest]: [Point; 2]) -> Option<Crossing> {
        let mut entry = self.least_t;
        let mut exit = self.most_t;
        for axis in 0..3 {
            let [one, other] =
                [least[axis], greatest[axis]].map(|plane| (plane - self.origin[axis]) / self.direction[axis]);
            // A ray that runs within a face gives a NaN, and is inside along this axis.
            if !one.is_nan() && !other.is_nan() {
                entry = entry.max(one.min(other));
                exit = exit.min(one.max(other));
            }
        }
        (entry <= exit && !self.flags.contains(RayFlags::SKIP_AABBS))
            .then_some(Crossing { t: entry, ..Crossing::default() })
    }
}
