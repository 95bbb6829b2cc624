//! The built-in inputs that come from special registers, from the root table, or from attributes of the hardware's own.

use ir::*;
use machine::lower::workgroup;
use nvidia_isa::Special;

use super::{Context, LANES, one_warp};
use crate::abi::{attribute, root, stage_buffer};

const THREAD_IDS: [Special; 3] = [Special::ThreadIdX, Special::ThreadIdY, Special::ThreadIdZ];
const GROUP_IDS: [Special; 3] = [Special::GroupIdX, Special::GroupIdY, Special::GroupIdZ];

impl Context {
    /// One word of a built-in input, unless it arrives as a varying.
    pub(super) fn system_value(&mut self, b: &mut Builder, decorations: &Decorations, word: u32) -> Option<Value> {
        let builtin = decorations.unlocated_builtin()?;
        Some(match builtin {
            Builtin::ViewIndex => self.root_word(b, root::VIEW_INDEX),
            Builtin::DrawId => self.root_word(b, root::DRAW_INDEX),
            Builtin::SubgroupSize => b.word(LANES.into()),
            Builtin::SubgroupInvocationId => self.special(b, Special::LaneId),
            _ => match b.shader.stage {
                Stage::Vertex => self.vertex_value(b, builtin)?,
                Stage::Fragment => self.fragment_value(b, builtin, word)?,
                stage if stage.has_workgroups() => {
                    self.workgroup_value(b, builtin, word as usize, one_warp::warp_of(decorations))?
                }
                _ => self.primitive_value(b, builtin, word)?,
            },
        })
    }

    fn vertex_value(&mut self, b: &mut Builder, builtin: Builtin) -> Option<Value> {
        let own = b.word(0);
        Some(match builtin {
            Builtin::VertexId => self.system_attribute(b, Mode::In, own, attribute::VERTEX_ID),
            Builtin::InstanceId => self.system_attribute(b, Mode::In, own, attribute::INSTANCE_ID),
            Builtin::InstanceIndex => {
                let instance = self.system_attribute(b, Mode::In, own, attribute::INSTANCE_ID);
                expr!(b, (iadd instance {self.root_word(b, root::BASE_INSTANCE)}))
            }
            Builtin::BaseVertex => self.root_word(b, root::BASE_VERTEX),
            Builtin::BaseInstance => self.root_word(b, root::BASE_INSTANCE),
            _ => return None,
        })
    }

    fn primitive_value(&mut self, b: &mut Builder, builtin: Builtin, word: u32) -> Option<Value> {
        Some(match builtin {
            Builtin::PrimitiveId => {
                let first = b.word(0);
                let vertex = self.input_vertex(b, first);
                self.system_attribute(b, Mode::In, vertex, attribute::PRIMITIVE_ID)
            }
            Builtin::InvocationId => self.special(b, Special::InvocationId),
            Builtin::PatchVerticesIn => expr!(b, (ubfe {self.special(b, Special::PrimitiveType)} 8 8)),
            Builtin::TessCoord if word < 2 => self.tess_coord(b, word),
            Builtin::TessCoord if b.shader.info.input_primitive == Some(Primitive::Triangles) => {
                let [u, v] = [0, 1].map(|axis| self.tess_coord(b, axis));
                b.exactly(|b| expr!(b, (fsub (fsub 1.0 u) v)))
            }
            Builtin::TessCoord => b.word(0),
            _ => return None,
        })
    }

    fn tess_coord(&mut self, b: &mut Builder, axis: u32) -> Value {
        let lane = self.special(b, Special::LaneId);
        self.system_attribute(b, Mode::Out, lane, attribute::TESS_COORD + 4 * axis)
    }

    /// `warp` is the one that the thread plays in a task or mesh shader.
    fn workgroup_value(&mut self, b: &mut Builder, builtin: Builtin, axis: usize, warp: u32) -> Option<Value> {
        let size = b.shader.info.local_size();
        Some(match builtin {
            Builtin::NumWorkgroups => self.group_count(b, axis),
            Builtin::WorkgroupId => self.group_id(b, axis),
            Builtin::LocalInvocationId => self.local_id(b, axis, warp),
            Builtin::GlobalInvocationId => {
                expr!(b, (iadd (imul {self.group_id(b, axis)} {size[axis]}) {self.local_id(b, axis, warp)}))
            }
            Builtin::LocalInvocationIndex if workgroup::is_in_quads(b.shader) => {
                let id = [0, 1, 2].map(|axis| self.local_id(b, axis, warp));
                workgroup::local_index(b, id)
            }
            Builtin::LocalInvocationIndex => self.thread_index(b, warp),
            Builtin::NumSubgroups => b.word(size.iter().product::<u32>().div_ceil(LANES.into())),
            Builtin::SubgroupId => expr!(b, (ushr {self.thread_index(b, warp)} {LANES.ilog2()})),
            _ => return None,
        })
    }

    fn group_count(&mut self, b: &mut Builder, axis: usize) -> Value {
        if b.shader.stage == Stage::Compute {
            self.root_word(b, root::GROUP_COUNT + 4 * axis as u32)
        } else {
            self.stage_input(b, stage_buffer::GROUP_COUNT + 4 * axis as u32)
        }
    }

    fn group_id(&mut self, b: &mut Builder, axis: usize) -> Value {
        if b.shader.stage == Stage::Compute {
            return self.special(b, GROUP_IDS[axis]);
        }
        let index = self.stage_input(b, stage_buffer::GROUP_INDEX);
        let counts = [0, 1].map(|axis| self.group_count(b, axis));
        workgroup::group_id(b, index, counts, axis as u32)
    }

    fn local_id(&mut self, b: &mut Builder, axis: usize, warp: u32) -> Value {
        if b.shader.stage == Stage::Compute && !workgroup::is_in_quads(b.shader) {
            return self.thread_id(b, axis);
        }
        let thread = self.thread_index(b, warp);
        workgroup::local_id(b, thread, axis as u32)
    }

    fn thread_id(&mut self, b: &mut Builder, axis: usize) -> Value {
        if b.shader.info.local_size()[axis] == 1 { b.word(0) } else { self.special(b, THREAD_IDS[axis]) }
    }

    /// Warps are filled in this order.
    fn thread_index(&mut self, b: &mut Builder, warp: u32) -> Value {
        if b.shader.stage != Stage::Compute {
            return expr!(b, (iadd {self.special(b, Special::LaneId)} {warp * u32::from(LANES)}));
        }
        let id = [0, 1, 2].map(|axis| self.thread_id(b, axis));
        workgroup::local_index(b, id)
    }
}
