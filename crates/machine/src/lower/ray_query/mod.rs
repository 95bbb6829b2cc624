//! A ray query becomes a set of locals, and each `rq_*` op becomes work on those. The search itself is in `traversal`,
//! and the scene that it reads is laid out as [`crate::bvh`] says.

mod intersection;
mod traversal;

use ir::intersection_type::*;
use ir::*;
use middle::lower::StandIns;

use crate::bvh::{self, instance, leaf};

/// What a target does for a query.
pub trait Tracer {
    /// The word at an offset from a node's 64-bit address.
    fn load(&mut self, b: &mut Builder, node: Value, offset: u32) -> Value;

    /// Tests a ray against a box node or a triangle. Unless the chip has an instruction for that, it is ordinary code.
    ///
    /// For a box node, the words are the ids of the children that the ray enters, from the nearest. For a triangle they are
    /// t, a divisor, and the weights of the second and third corners. The divisor is for the other three, and is positive if
    /// the ray meets the front. For a miss, t is infinite.
    fn intersect(&mut self, b: &mut Builder, node: Node, ray: Ray) -> [Value; 4] {
        intersection::intersect(b, &mut |b, offset| self.load(b, node.address, offset), node.id, ray)
    }
}

#[derive(Clone, Copy)]
pub struct Node {
    /// The address of its tree.
    pub tree: Value,
    pub id: Value,
    pub address: Value,
}

/// In the space of the tree that is being walked.
#[derive(Clone, Copy)]
pub struct Ray {
    pub most_t: Value,
    pub origin: Value,
    pub direction: Value,
    pub inverse_direction: Value,
}

/// A scene's address is left as a 64-bit `load_deref` of its variable.
pub fn lower(shader: &mut Shader, tracer: &mut dyn Tracer) -> bool {
    let mut stand_ins = StandIns::default();
    rewrite(shader, |b, value| {
        if !Op::RAY_QUERY_OPS.contains(&b.function()[value].op) {
            return Action::Keep;
        }
        let mut query = Query { deref: b.function().args(value)[0], stand_ins: &mut stand_ins, tracer };
        // A ray along an axis has infinite reciprocals, which the tests rely on.
        b.exactly(|b| query.instruction(b, value)).map_or(Action::Remove, Action::Replace)
    })
}

/// What a query holds.
#[derive(Clone, Copy)]
enum Part {
    Scene,
    Flags,
    CullMask,
    WorldOrigin,
    WorldDirection,
    LeastT,
    /// The end of the ray, which is the committed hit if there is one.
    MostT,

    /// The tree that is being walked, and the ray in its space.
    Tree,
    Origin,
    Direction,
    InverseDirection,
    /// The node to visit next. Without one, the next comes from the stack.
    Node,
    Stack,
    Depth,
    /// The depth at which the instance was entered. Outside one it is a depth that is never reached.
    InstanceDepth,

    /// The address of the instance that is being walked, which is the candidate's.
    Instance,
    CandidateLeaf,
    CandidateType,
    CandidateT,
    CandidateBarycentrics,
    CandidateIsFront,
    CandidateIsOpaque,

    CommittedInstance,
    CommittedLeaf,
    CommittedType,
    CommittedBarycentrics,
    CommittedIsFront,
}

impl Part {
    fn ty(self, types: &mut Types) -> TypeId {
        use Part::*;
        match self {
            Scene | Tree | Instance | CandidateLeaf | CommittedInstance | CommittedLeaf => {
                TypeId::vector(Scalar::U64, 1)
            }
            Flags | CullMask | Node | Depth | InstanceDepth | CandidateType | CommittedType => TypeId::UINT,
            WorldOrigin | WorldDirection | Origin | Direction | InverseDirection => TypeId::vector(Scalar::F32, 3),
            CandidateBarycentrics | CommittedBarycentrics => TypeId::vector(Scalar::F32, 2),
            LeastT | MostT | CandidateT => TypeId::FLOAT,
            CandidateIsFront | CandidateIsOpaque | CommittedIsFront => TypeId::BOOL,
            Stack => types.array(TypeId::UINT, bvh::STACK_ENTRIES),
        }
    }
}

/// The parts of the candidate that committing it keeps, and where they go.
const KEPT_BY_COMMIT: [(Part, Part); 4] = [
    (Part::Instance, Part::CommittedInstance),
    (Part::CandidateLeaf, Part::CommittedLeaf),
    (Part::CandidateBarycentrics, Part::CommittedBarycentrics),
    (Part::CandidateIsFront, Part::CommittedIsFront),
];

/// The query that one instruction works on.
struct Query<'a> {
    deref: Value,
    stand_ins: &'a mut StandIns,
    tracer: &'a mut dyn Tracer,
}

impl Query<'_> {
    fn instruction(&mut self, b: &mut Builder, value: Value) -> Option<Value> {
        let Inst { op, imm, .. } = b.function()[value];
        let args = b.function().copy_args(value);
        match (op, imm) {
            (_, Imm::RayValue(wanted)) => return Some(self.read(b, wanted)),
            (Op::rq_proceed, _) => return Some(self.proceed(b)),
            (Op::rq_initialize, _) => self.initialize(b, args[1], &args[2..]),
            (Op::rq_confirm_intersection, _) => {
                let t = self.get(b, Part::CandidateT);
                self.commit(b, COMMITTED_TRIANGLE, t);
            }
            (Op::rq_generate_intersection, _) => {
                let t = args[1];
                let is_on_ray = expr!(b, (iand (fge t {self.get(b, Part::LeastT)}) (fge {self.get(b, Part::MostT)} t)));
                b.begin_if(is_on_ray);
                self.commit(b, COMMITTED_GENERATED, t);
                b.end_if();
            }
            _ => self.stop(b),
        }
        None
    }

    fn initialize(&mut self, b: &mut Builder, scene: Value, ray: &[Value]) {
        use Part::*;
        for (part, &value) in [Flags, CullMask, WorldOrigin, LeastT, WorldDirection, MostT].into_iter().zip(ray) {
            self.set(b, part, value);
        }
        let address = match b.function()[scene].op {
            Op::deref_cast => b.function().args(scene)[0],
            _ => b.emit(Op::load_deref, Shape::scalar(64), Imm::None, &[scene]),
        };
        // A shader may ask about a hit before it knows that there is one, so every address is valid from the start.
        for part in [Scene, Instance, CandidateLeaf, CommittedInstance, CommittedLeaf] {
            self.set(b, part, address);
        }
        self.set_word(b, CommittedType, COMMITTED_NONE);
        self.set_word(b, Node, bvh::ROOT);
        self.set_word(b, Depth, 0);
        self.enter_world(b);
    }

    fn commit(&mut self, b: &mut Builder, ty: u32, t: Value) {
        for (from, to) in KEPT_BY_COMMIT {
            let value = self.get(b, from);
            self.set(b, to, value);
        }
        self.set_word(b, Part::CommittedType, ty);
        self.set(b, Part::MostT, t);

        let wants_no_other = self.has_flag(b, RayFlags::TERMINATE_ON_FIRST_HIT);
        b.begin_if(wants_no_other);
        self.stop(b);
        b.end_if();
    }

    fn stop(&mut self, b: &mut Builder) {
        self.set_word(b, Part::Node, bvh::NO_NODE);
        self.set_word(b, Part::Depth, 0);
    }

    fn read(&mut self, b: &mut Builder, RayValue { property, committed, part }: RayValue) -> Value {
        let either = |candidate, kept| if committed { kept } else { candidate };
        let held = match property {
            RayProperty::Tmin => Part::LeastT,
            RayProperty::Flags => Part::Flags,
            RayProperty::WorldRayOrigin => Part::WorldOrigin,
            RayProperty::WorldRayDirection => Part::WorldDirection,
            RayProperty::CandidateAabbOpaque => Part::CandidateIsOpaque,
            RayProperty::IntersectionType => either(Part::CandidateType, Part::CommittedType),
            RayProperty::T => either(Part::CandidateT, Part::MostT),
            RayProperty::Barycentrics => either(Part::CandidateBarycentrics, Part::CommittedBarycentrics),
            RayProperty::FrontFace => either(Part::CandidateIsFront, Part::CommittedIsFront),
            RayProperty::GeometryIndex | RayProperty::PrimitiveIndex | RayProperty::TriangleVertexPositions => {
                let node = self.get(b, either(Part::CandidateLeaf, Part::CommittedLeaf));
                return self.read_leaf(b, node, property, part.into());
            }
            _ => {
                let node = self.get(b, either(Part::Instance, Part::CommittedInstance));
                return self.read_instance(b, node, property, part.into());
            }
        };
        self.get(b, held)
    }

    fn read_leaf(&mut self, b: &mut Builder, node: Value, property: RayProperty, corner: u32) -> Value {
        match property {
            RayProperty::PrimitiveIndex => self.load(b, node, leaf::PRIMITIVE),
            RayProperty::GeometryIndex => expr!(b, (iand {self.load(b, node, leaf::GEOMETRY)} {i32::MAX})),
            _ => self.load_vector(b, node, 12 * corner, 4),
        }
    }

    fn read_instance(&mut self, b: &mut Builder, node: Value, property: RayProperty, column: u32) -> Value {
        let packed = match property {
            RayProperty::InstanceId => return self.load(b, node, instance::ID),
            RayProperty::ObjectRayOrigin => return self.object_origin(b, node),
            RayProperty::ObjectRayDirection => return self.rotated(b, node, Part::WorldDirection),
            RayProperty::ObjectToWorld => return self.column(b, node, instance::OBJECT_TO_WORLD, column),
            RayProperty::WorldToObject => return self.column(b, node, instance::WORLD_TO_OBJECT, column),
            RayProperty::InstanceCustomIndex => instance::CUSTOM_INDEX_AND_MASK,
            _ => instance::RECORD_OFFSET_AND_FLAGS,
        };
        expr!(b, (iand {self.load(b, node, packed)} 0xff_ffff))
    }

    fn object_origin(&mut self, b: &mut Builder, node: Value) -> Value {
        let rotated = self.rotated(b, node, Part::WorldOrigin);
        let shift = self.column(b, node, instance::WORLD_TO_OBJECT, 3);
        b.fadd(rotated, shift)
    }

    /// A vector of the world, through an instance's transform without its translation.
    fn rotated(&mut self, b: &mut Builder, node: Value, vector: Part) -> Value {
        let vector = self.get(b, vector);
        let mut sum = None;
        for (coordinate, axis) in b.channels(vector).into_iter().zip(0..) {
            let column = self.column(b, node, instance::WORLD_TO_OBJECT, axis);
            sum = Some(match sum {
                Some(sum) => b.ffma(column, coordinate, sum),
                None => b.fmul(column, coordinate),
            });
        }
        sum.expect("a vector has components")
    }

    fn column(&mut self, b: &mut Builder, node: Value, transform: u32, column: u32) -> Value {
        self.load_vector(b, node, transform + 4 * column, 16)
    }

    fn load_vector(&mut self, b: &mut Builder, node: Value, offset: u32, stride: u32) -> Value {
        let words = [0, 1, 2].map(|axis| self.load(b, node, offset + axis * stride));
        b.vec(&words)
    }

    fn load(&mut self, b: &mut Builder, node: Value, offset: u32) -> Value {
        self.tracer.load(b, node, offset)
    }

    fn has_flag(&mut self, b: &mut Builder, flag: RayFlags) -> Value {
        expr!(b, (ine (iand {self.get(b, Part::Flags)} {flag.bits()}) 0))
    }

    fn place(&mut self, b: &mut Builder, part: Part) -> Value {
        let ty = part.ty(&mut b.shader.types);
        self.stand_ins.part(b, self.deref, part as u32, ty)
    }

    fn get(&mut self, b: &mut Builder, part: Part) -> Value {
        let place = self.place(b, part);
        b.load(place)
    }

    fn set(&mut self, b: &mut Builder, part: Part, value: Value) {
        let place = self.place(b, part);
        b.store(place, value);
    }

    fn set_word(&mut self, b: &mut Builder, part: Part, word: u32) {
        let word = b.word(word);
        self.set(b, part, word);
    }
}
