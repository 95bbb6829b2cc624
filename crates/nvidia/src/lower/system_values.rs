//! The built-in inputs that come from special registers, from the root table, or from attributes of the hardware's own.

use ir::*;
use machine::lower::workgroup;
use nvidia_isa::Special;

use super::{Context, LANES};
use crate::abi::{attribute, root};

const THREAD_IDS: [Special; 3] = [Special::ThreadIdX, Special::ThreadIdY, Special::ThreadIdZ];
const GROUP_IDS: [Special; 3] = [Special::GroupIdX, Special::GroupIdY, Special::GroupIdZ];

impl Context {
    /// One word of a built-in input, unless it arrives as a varying.
    pub(super) fn system_value(&mut self, b: &mut Builder, builtin: Builtin, word: u32) -> Option<Value> {
        Some(match builtin {
            Builtin::ViewIndex => self.root_word(b, root::VIEW_INDEX),
            Builtin::SubgroupSize => b.word(LANES.into()),
            Builtin::SubgroupInvocationId => self.special(b, Special::LaneId),
            _ => match b.shader.stage {
                Stage::Vertex => self.vertex_value(b, builtin)?,
                Stage::Fragment => self.fragment_value(b, builtin, word)?,
                Stage::Compute => self.workgroup_value(b, builtin, word as usize)?,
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
            Builtin::DrawId => self.root_word(b, root::DRAW_INDEX),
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

    fn workgroup_value(&mut self, b: &mut Builder, builtin: Builtin, axis: usize) -> Option<Value> {
        let size = b.shader.info.local_size();
        Some(match builtin {
            Builtin::NumWorkgroups => self.root_word(b, root::GROUP_COUNT + 4 * axis as u32),
            Builtin::WorkgroupId => self.special(b, GROUP_IDS[axis]),
            Builtin::LocalInvocationId => self.local_id(b, axis),
            Builtin::GlobalInvocationId => {
                expr!(b, (iadd (imul {self.special(b, GROUP_IDS[axis])} {size[axis]}) {self.local_id(b, axis)}))
            }
            Builtin::LocalInvocationIndex => {
                let id = [0, 1, 2].map(|axis| self.local_id(b, axis));
                workgroup::local_index(b, id)
            }
            Builtin::NumSubgroups => b.word(size.iter().product::<u32>().div_ceil(LANES.into())),
            Builtin::SubgroupId => expr!(b, (ushr {self.thread_index(b)} {LANES.ilog2()})),
            _ => return None,
        })
    }

    fn local_id(&mut self, b: &mut Builder, axis: usize) -> Value {
        if workgroup::is_in_quads(b.shader) {
            let thread = self.thread_index(b);
            return workgroup::local_id_in_quads(b, thread, axis as u32);
        }
        self.thread_id(b, axis)
    }

    fn thread_id(&mut self, b: &mut Builder, axis: usize) -> Value {
        if b.shader.info.local_size()[axis] == 1 { b.word(0) } else { self.special(b, THREAD_IDS[axis]) }
    }

    /// Warps are filled in this order.
    fn thread_index(&mut self, b: &mut Builder) -> Value {
        let id = [0, 1, 2].map(|axis| self.thread_id(b, axis));
        workgroup::local_index(b, id)
    }
}
