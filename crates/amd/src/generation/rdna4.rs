//! RDNA4. Its scalar unit has floats, and each kind of memory access has a counter of its own.

use ir::Stage;

use super::{BitField, Family, Generation, Memory, OrderedAdd, Parameters, StageIo, VgprFile, rdna3};
use crate::abi::Argument;
use crate::finish::{WaitRules, hazards, synchronize};
use crate::isa::{self, Reg, hardware_register};

pub static RDNA4: Generation = Generation {
    chip: &crate::chip::GFX1201,
    family: Family::Rdna4,
    isa: &isa::RDNA4,
    vgpr_file: VgprFile { size: 1536, granule: 24 },
    has_dual_issue: true,
    permutes_whole_wave: true,
    cycle_counter: hardware_register::SHADER_CYCLES_LO,
    memory: Memory {
        scalar_offset_bits: 23,
        buffer_offset_bits: 23,
        flat_offset_bits: 23,
        has_constant_buffer_offsets: false,
        marks_coherent_stores: true,
        last_level: BitField { offset: 15, width: 5 },
        ..rdna3::MEMORY
    },
    waits: WaitRules::SPLIT_COUNTERS,
    synchronize: synchronize::<hazards::Rdna4>,
    stage_io: StageIo {
        fixed_register,
        packs_workgroup_ids: true,
        wave_number: BitField { offset: 25, width: 5 },
        parameters: Parameters::Stored { is_awaited: false },
        index_stride: 9,
        ordered_add: OrderedAdd::Memory,
        critical_section: Some(2),
        ..rdna3::STAGE_IO
    },
};

fn fixed_register(argument: Argument, stage: Stage) -> Option<Reg> {
    let is_dispatched = matches!(stage, Stage::Compute | Stage::Task);
    match argument {
        Argument::WorkgroupIdsYz if is_dispatched => Some(Reg::ttmp(7)),
        Argument::GroupInfo if is_dispatched => Some(Reg::ttmp(8)),
        Argument::WorkgroupId(0) if is_dispatched => Some(Reg::ttmp(9)),
        Argument::PrimitiveId if stage == Stage::Vertex => Some(Reg::vgpr(1)),
        Argument::VertexId => Some(Reg::vgpr(3)),
        Argument::InstanceId => Some(Reg::vgpr(4)),
        _ => rdna3::fixed_register(argument, stage),
    }
}
