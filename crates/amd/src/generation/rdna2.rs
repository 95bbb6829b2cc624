//! RDNA2. It exports parameters and interpolates them from LDS, and has neither dual issue nor hazards.

use ir::Stage;

use super::{Family, Generation, Memory, OrderedAdd, Parameters, ShadingRate, StageIo, VgprFile, rdna3};
use crate::abi::{Argument, is_primitive_shader};
use crate::finish::{WaitRules, hazards, synchronize};
use crate::isa::{self, Reg, hardware_register, ordered_count};

/// A bit of a descriptor's last word that must be set.
const RESOURCE_LEVEL: u32 = 1 << 24;

pub static RDNA2: Generation = Generation {
    chip: &crate::chip::GFX1030,
    family: Family::Rdna2,
    isa: &isa::RDNA2,
    vgpr_file: VgprFile { size: 1024, granule: 16 },
    has_dual_issue: false,
    permutes_whole_wave: false,
    cycle_counter: hardware_register::SHADER_CYCLES,
    memory: Memory {
        flat_offset_bits: 11,
        coherent_loads_need_dlc: true,
        marks_coherent_stores: true,
        has_store_clauses: false,
        sets_up_scratch: true,
        raw_buffer: rdna3::MEMORY.raw_buffer | RESOURCE_LEVEL,
        ..rdna3::MEMORY
    },
    waits: WaitRules::SHARED_COUNTERS,
    synchronize: synchronize::<hazards::Interlocked>,
    stage_io: StageIo {
        fixed_register,
        packs_local_ids: false,
        parameters: Parameters::Exported,
        always_requests_room: true,
        has_row_exports: false,
        layer_shift: 17,
        shading_rate: ShadingRate::ByAxis,
        ordered_add: OrderedAdd::Gds {
            control: ordered_count::RELEASE | ordered_count::DONE | ordered_count::GEOMETRY,
        },
        has_dual_source_targets: false,
        has_null_target: true,
        marks_half_exports: true,
        critical_section: None,
        ..rdna3::STAGE_IO
    },
};

fn fixed_register(argument: Argument, stage: Stage) -> Option<Reg> {
    match argument {
        Argument::ScratchOffset if is_primitive_shader(stage) => Some(Reg::sgpr(5)),
        Argument::LocalId(axis) => Some(Reg::vgpr(axis.into())),
        _ => rdna3::fixed_register(argument, stage),
    }
}
