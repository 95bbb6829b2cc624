//! The row of data that describes each Intel target.

use machine::common_metrics::{CODE_SIZE, COST, INSTRUCTIONS, REGISTERS, SPILLS};
use machine::{Chip, MetricRow, OptionalPass, SyntaxRow, TokenRole};
use options::Preset;

use crate::Stats;

pub const GRF_FILE: &str = "GRFs";

pub static DG2: Chip = Chip {
    name: "dg2",
    vendor: "Intel",
    description: "Xe-HPG, as in the Arc A-series",
    default_preset: Preset::Intel,
    wave_sizes: &[8, 16, 32],
    chooses_wave_size: true,
    stages: machine::STAGES,
    metrics: METRICS,
    register_files: &[GRF_FILE],
    syntax: SYNTAX,
    optional_passes: OPTIONAL_PASSES,
};

machine::metrics! {
    cost: COST;
    instructions: INSTRUCTIONS;
    code_size: CODE_SIZE;
    registers: REGISTERS.headline();
    spills: SPILLS;
    fills: MetricRow::new("fills", "fills", "Loads of spilled registers.");
    sends: MetricRow::new("sends", "sends", "Messages to the shared units, without spills and fills.").headline();
    width: MetricRow::new("width", "lanes", "The SIMD width: how many invocations a thread runs.").better_if_more().headline();
    scratch_bytes: MetricRow::new("scratch_bytes", "bytes of scratch", "Private memory for each thread.");
    shared_bytes: MetricRow::new("shared_bytes", "bytes of SLM", "Shared memory for each workgroup.");
    estimated_cycles: MetricRow::new("estimated_cycles", "cycles, flat", "Estimated cycles, counting each instruction once.");
}

const SYNTAX: &[SyntaxRow] = &[
    SyntaxRow { role: TokenRole::Comment, pattern: r"//.*" },
    SyntaxRow { role: TokenRole::Label, pattern: r"L\d+\b:?" },
    SyntaxRow { role: TokenRole::Memory, pattern: r"sendc?\.\w+" },
    SyntaxRow { role: TokenRole::Scalar, pattern: r"r\d+\.\d+<0(;1,0|;0)?>|(f|a|acc)\d\.\d+|sync\.\w+" },
    SyntaxRow { role: TokenRole::Vector, pattern: r"r\d+(\.\d+)?" },
];

const OPTIONAL_PASSES: &[OptionalPass] = &[
    OptionalPass { name: "intel_sink", summary: "Moves values down to their uses, to free registers." },
    OptionalPass { name: "intel_coalesce", summary: "Computes values where their copies would go." },
    OptionalPass { name: "intel_peephole", summary: "Uses conditional modifiers, and predicates short branches." },
    OptionalPass { name: "intel_schedule", summary: "Hides latency, within the registers that there are." },
];
