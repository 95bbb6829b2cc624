//! RDNA3. The other generations are told as changes to it.

use ir::Stage;

use super::{BitField, Family, Generation, Memory, OrderedAdd, Parameters, ShadingRate, StageIo, VgprFile};
use crate::abi::Argument;
use crate::finish::{WaitRules, hazards, synchronize};
use crate::isa::{self, Reg, hardware_register, ordered_count};

pub static RDNA3: Generation = Generation {
    chip: &crate::chip::GFX1100,
    family: Family::Rdna3,
    isa: &isa::RDNA3,
    vgpr_file: VgprFile { size: 1536, granule: 24 },
    has_dual_issue: true,
    permutes_whole_wave: false,
    cycle_counter: hardware_register::SHADER_CYCLES,
    memory: MEMORY,
    waits: WaitRules::SHARED_COUNTERS,
    synchronize: synchronize::<hazards::Rdna3>,
    stage_io: STAGE_IO,
};

pub(super) const MEMORY: Memory = Memory {
    scalar_offset_bits: 20,
    buffer_offset_bits: 12,
    flat_offset_bits: 12,
    has_constant_buffer_offsets: true,
    coherent_loads_need_dlc: false,
    marks_coherent_stores: false,
    has_store_clauses: true,
    sets_up_scratch: false,
    raw_buffer: 0x3001_6fac,
    last_level: BitField { offset: 16, width: 4 },
};

pub(super) const STAGE_IO: StageIo = StageIo {
    fixed_register,
    packs_local_ids: true,
    packs_workgroup_ids: false,
    wave_number: BitField { offset: 20, width: 5 },
    parameters: Parameters::Stored { is_awaited: true },
    always_requests_room: false,
    has_row_exports: true,
    index_stride: 10,
    layer_shift: 0,
    shading_rate: ShadingRate::AsInVulkan,
    ordered_add: OrderedAdd::Gds { control: ordered_count::RELEASE | ordered_count::DONE },
    has_dual_source_targets: true,
    has_null_target: false,
    marks_half_exports: false,
    critical_section: Some(0),
};

pub(super) fn fixed_register(argument: Argument, stage: Stage) -> Option<Reg> {
    Some(match argument {
        Argument::PrimitiveId if stage == Stage::Vertex => Reg::vgpr(2),
        Argument::GroupCounts => Reg::sgpr(2),
        Argument::WaveInfo => Reg::sgpr(3),
        Argument::AttributeOffset => Reg::sgpr(5),
        Argument::Primitive => Reg::vgpr(0),
        Argument::VertexId => Reg::vgpr(5),
        Argument::InstanceId => Reg::vgpr(8),
        _ => return None,
    })
}
