//! What sets the generations apart. It is written apart from the compiler's facts, so that the two can disagree.

use amd::generation::Family;
use amd::isa::{self, Isa};

pub struct Model {
    pub isa: &'static Isa,
    /// Each kind of access has a wait counter of its own, and vector loads reach their registers in any order.
    pub has_split_counters: bool,
    pub has_forwarding_hazards: bool,
    pub has_sgpr_read_hazard: bool,
    /// The hazards of `lds_param_load`, permlanes and the release of VGPRs.
    pub has_common_hazards: bool,
    /// How many lanes `ds_bpermute_b32` and `ds_permute_b32` reach.
    pub permuted_lanes: usize,
    /// Scratch memory is there only once its address has been written to the hardware's registers.
    pub needs_scratch_address: bool,
    /// In an image descriptor.
    pub last_level_bits: std::ops::Range<u32>,
    /// Parameters leave by exports rather than through the attribute ring, and room must be requested for every group.
    pub exports_parameters: bool,
    /// An export says whether it has pairs of half floats. Otherwise the render target's format does.
    pub marks_half_exports: bool,
    /// The last export can let fragment shaders read the attribute ring before the stores to it have finished.
    pub overtakes_attribute_stores: bool,
    /// From one vertex's index to the next in a primitive's export.
    pub index_stride: u32,
    /// Where a wave finds its number in its workgroup.
    pub wave_number_shift: u32,
    /// The offset with which a primitive shader's `ds_ordered_count` adds a dword, and passes the turn on.
    pub ordered_add_control: Option<i32>,
}

static RDNA2: Model = Model {
    isa: &isa::RDNA2,
    has_split_counters: false,
    has_forwarding_hazards: false,
    has_sgpr_read_hazard: false,
    has_common_hazards: false,
    permuted_lanes: 32,
    needs_scratch_address: true,
    last_level_bits: 112..116,
    exports_parameters: true,
    marks_half_exports: true,
    overtakes_attribute_stores: false,
    index_stride: 10,
    wave_number_shift: 20,
    ordered_add_control: Some(0xf00),
};

static RDNA3: Model = Model {
    isa: &isa::RDNA3,
    has_split_counters: false,
    has_forwarding_hazards: true,
    has_sgpr_read_hazard: false,
    has_common_hazards: true,
    permuted_lanes: 32,
    needs_scratch_address: false,
    last_level_bits: 112..116,
    exports_parameters: false,
    marks_half_exports: false,
    overtakes_attribute_stores: true,
    index_stride: 10,
    wave_number_shift: 20,
    ordered_add_control: Some(0x300),
};

static RDNA4: Model = Model {
    isa: &isa::RDNA4,
    has_split_counters: true,
    has_forwarding_hazards: false,
    has_sgpr_read_hazard: true,
    has_common_hazards: true,
    permuted_lanes: 64,
    needs_scratch_address: false,
    last_level_bits: 111..116,
    exports_parameters: false,
    marks_half_exports: false,
    overtakes_attribute_stores: false,
    index_stride: 9,
    wave_number_shift: 25,
    ordered_add_control: None,
};

impl Model {
    pub fn of(family: Family) -> &'static Self {
        match family {
            Family::Rdna2 => &RDNA2,
            Family::Rdna3 => &RDNA3,
            Family::Rdna4 => &RDNA4,
        }
    }
}
