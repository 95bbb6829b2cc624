//! What sets the generations apart. Each has a row of these facts in a file of its own, and the rest of the back end
//! asks for a fact, or whether the [`Isa`] has an opcode, and never for the generation.

mod rdna2;
mod rdna3;
mod rdna4;

pub use rdna2::RDNA2;
pub use rdna3::RDNA3;
pub use rdna4::RDNA4;

use ir::Stage;
use machine::Chip;

use crate::abi::Argument;
use crate::finish::{Line, WaitRules};
use crate::isa::{Isa, Reg, WaveSize};

pub struct Generation {
    pub chip: &'static Chip,
    /// For the emulator, which has facts of its own.
    pub family: Family,
    pub isa: &'static Isa,
    pub(crate) vgpr_file: VgprFile,
    /// Two VALU operations of a wave32 can issue as one.
    pub(crate) has_dual_issue: bool,
    /// `ds_bpermute_b32` reaches all of a wave64, and not only the lane's own half.
    pub(crate) permutes_whole_wave: bool,
    /// The hardware register that counts cycles.
    pub(crate) cycle_counter: u16,
    pub(crate) memory: Memory,
    pub(crate) waits: WaitRules,
    /// Adds the waits, with those that this generation's hazards need.
    pub(crate) synchronize: fn(&mut [Line], &WaitRules, WaveSize),
    pub(crate) stage_io: StageIo,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Family {
    Rdna2,
    Rdna3,
    Rdna4,
}

/// A SIMD's VGPRs, and how many a wave is given at a time, for 32 lanes. A VGPR of a wave64 takes two.
#[derive(Clone, Copy)]
pub(crate) struct VgprFile {
    pub size: u32,
    pub granule: u32,
}

#[derive(Clone, Copy)]
pub(crate) struct Memory {
    /// The widths of the offset fields, as far as they hold positive numbers. Flat accesses are global or to scratch.
    pub scalar_offset_bits: u32,
    pub buffer_offset_bits: u32,
    pub flat_offset_bits: u32,
    /// The scalar offset of a buffer access can be an inline constant.
    pub has_constant_buffer_offsets: bool,
    /// A coherent load must also ask to pass the L1 cache by.
    pub coherent_loads_need_dlc: bool,
    pub marks_coherent_stores: bool,
    pub has_store_clauses: bool,
    /// The shader must tell the hardware where its scratch memory is.
    pub sets_up_scratch: bool,
    /// The last word of a descriptor of plain bytes: identity swizzle, 32-bit floats, and a range check in bytes.
    pub raw_buffer: u32,
    /// The bits of an image descriptor's fourth word that hold its last level.
    pub last_level: BitField,
}

#[derive(Clone, Copy)]
pub(crate) struct BitField {
    pub offset: u32,
    pub width: u32,
}

/// How a wave meets the fixed-function hardware.
#[derive(Clone, Copy)]
pub(crate) struct StageIo {
    /// The arguments that are not packed with the others.
    pub fixed_register: fn(Argument, Stage) -> Option<Reg>,
    /// One VGPR has all three local invocation ids.
    pub packs_local_ids: bool,
    /// One SGPR has the workgroup's y and z.
    pub packs_workgroup_ids: bool,
    /// In [`Argument::GroupInfo`].
    pub wave_number: BitField,
    pub parameters: Parameters,
    /// A primitive shader that passes its primitives through must still ask for room for them.
    pub always_requests_room: bool,
    /// A wave can export for another wave's vertices and primitives.
    pub has_row_exports: bool,
    /// In a primitive's export: from one vertex's index to the next, and where its layer is in the second word.
    pub index_stride: u32,
    pub layer_shift: u32,
    pub shading_rate: ShadingRate,
    pub ordered_add: OrderedAdd,
    /// Without targets of their own, the two sources of blending are the first two colours.
    pub has_dual_source_targets: bool,
    pub has_null_target: bool,
    /// An export must say that its colour is two words of half floats. Otherwise the render target's format says so.
    pub marks_half_exports: bool,
    /// The immediate with which `s_wait_event` begins a critical section, if it can.
    pub critical_section: Option<u16>,
}

/// How the last stage before the rasteriser hands over what fragment shaders read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Parameters {
    Exported,
    /// Stored in the attribute ring. If `is_awaited`, the stores must have finished before the last export.
    Stored {
        is_awaited: bool,
    },
}

/// Where the groups of a draw add to a counter, in their order.
#[derive(Clone, Copy)]
pub(crate) enum OrderedAdd {
    /// `control` takes the place of the offset of `ds_ordered_count`: see [`ordered_count`](crate::isa::ordered_count).
    Gds {
        control: u16,
    },
    Memory,
}

/// The form of a primitive's shading rate in an export.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum ShadingRate {
    AsInVulkan,
    /// Two bits for x and then two for y, each 1 for two pixels or more.
    ByAxis,
}
