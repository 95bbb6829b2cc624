//! The row of data that describes each AMD target.

use machine::common_metrics::{CODE_SIZE, COST, INSTRUCTIONS, REGISTERS, SPILLS};
use machine::{Chip, MetricRow, OptionalPass, SyntaxRow, TokenRole};
use options::Preset;

use crate::Stats;
use crate::isa::Isa;

pub const VGPR_FILE: &str = "VGPRs";
pub const SGPR_FILE: &str = "SGPRs";

pub static GFX1030: Chip = chip("gfx1030", "RDNA2, as in the Radeon RX 6800");
pub static GFX1100: Chip = chip("gfx1100", "RDNA3, as in the Radeon RX 7900");
pub static GFX1201: Chip = chip("gfx1201", "RDNA4, as in the Radeon RX 9070");

const fn chip(name: &'static str, description: &'static str) -> Chip {
    Chip {
        name,
        vendor: "AMD",
        description,
        default_preset: Preset::Radv,
        wave_sizes: &[32, 64],
        chooses_wave_size: false,
        stages: machine::STAGES,
        metrics: METRICS,
        register_files: &[VGPR_FILE, SGPR_FILE],
        syntax: SYNTAX,
        optional_passes: OPTIONAL_PASSES,
    }
}

machine::metrics! {
    cost: COST;
    instructions: INSTRUCTIONS;
    code_size: CODE_SIZE;
    registers: REGISTERS;
    spills: SPILLS;
    vgprs: MetricRow::new("vgprs", "VGPRs", "Vector registers in use, which hold a value for each lane.").headline();
    sgprs: MetricRow::new("sgprs", "SGPRs", "Scalar registers in use, which hold one value for the wave.").headline();
    spilled_vgprs: MetricRow::new("spilled_vgprs", "spilled VGPRs", "Vector registers kept in scratch memory.");
    spilled_sgprs: MetricRow::new("spilled_sgprs", "spilled SGPRs", "Scalar registers kept in lanes of VGPRs.");
    scratch_bytes: MetricRow::new("scratch_bytes", "bytes of scratch", "Private memory for each lane.");
    lds_bytes: MetricRow::new("lds_bytes", "bytes of LDS", "Shared memory for each workgroup.");
    waves: MetricRow::new("waves", "waves", "Occupancy: how many waves fit on one SIMD.").better_if_more().headline();
    estimated_cycles: MetricRow::new("estimated_cycles", "cycles, flat", "Estimated cycles, counting each instruction once.");
}

const SYNTAX: &[SyntaxRow] = &[
    SyntaxRow { role: TokenRole::Comment, pattern: r";.*" },
    SyntaxRow { role: TokenRole::Label, pattern: r"[\w.]+:$|\.\w+" },
    SyntaxRow {
        role: TokenRole::Scalar,
        pattern: r"s_\w+|%?s\d+\b|%?s\[\d+:\d+\]|(vcc|exec)(_lo|_hi)?\b|m0\b|ttmp\d+\b",
    },
    SyntaxRow { role: TokenRole::Vector, pattern: r"v_\w+|%?v\d+\b|%?v\[\d+:\d+\]" },
    SyntaxRow { role: TokenRole::Memory, pattern: r"(t?buffer|global|scratch|image|ds|lds)_\w+|exp(ort)?\b" },
];

const OPTIONAL_PASSES: &[OptionalPass] = &[
    OptionalPass {
        name: "amd_shared_to_locals",
        summary: "Keeps in registers shared memory that no other lane reads.",
    },
    OptionalPass { name: "amd_undef_to_nan", summary: "Lets arithmetic on an undefined float give NaN, for free." },
    OptionalPass { name: "amd_late_algebraic", summary: "Applies the rules that the simplifier would undo." },
    OptionalPass { name: "amd_sample_halves", summary: "Samples in 16 bits what is only used as half floats." },
    OptionalPass { name: "amd_export_halves", summary: "Exports in 16 bits a colour that is made of half floats." },
    OptionalPass { name: "amd_pack_halves", summary: "Does two half-float operations in one packed instruction." },
    OptionalPass { name: "amd_sink", summary: "Moves values down to their uses, to free registers." },
    OptionalPass { name: "amd_fold_dpp", summary: "Lets arithmetic read another lane itself, without a move." },
    OptionalPass { name: "amd_share_halves", summary: "Keeps two 16-bit values that are live together in one VGPR." },
    OptionalPass { name: "amd_schedule", summary: "Hoists loads, within the registers that keep the occupancy." },
    OptionalPass { name: "amd_reorder", summary: "Fills stalls, and pairs instructions for dual issue." },
    OptionalPass { name: "amd_insert_hints", summary: "Adds `s_clause` and `s_delay_alu`." },
];

/// Each mnemonic, and what it does.
pub fn glossary(isa: &Isa) -> Vec<(String, String)> {
    isa.opcodes().filter_map(|opcode| Some((isa.mnemonic(opcode).into(), opcode.explanation()?))).collect()
}

#[cfg(test)]
mod tests {
    use crate::isa::Opcode;

    #[test]
    fn every_opcode_is_explained() {
        let missing: Vec<_> = Opcode::ALL.iter().filter(|opcode| opcode.explanation().is_none()).collect();
        assert!(missing.is_empty(), "{missing:?}");
    }
}
