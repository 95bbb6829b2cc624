//! The row of data that describes each NVIDIA target.

use ir::Stage;
use machine::common_metrics::{CODE_SIZE, COST, INSTRUCTIONS, REGISTERS, SPILLS};
use machine::{Chip, MetricRow, OptionalPass, SyntaxRow, TokenRole};
use options::Preset;

use crate::Stats;

pub const GPR_FILE: &str = "registers";
pub const UNIFORM_FILE: &str = "uniform registers";
pub const PREDICATE_FILE: &str = "predicates";

pub static SM86: Chip = chip("sm86", "Ampere, as in the GeForce RTX 30 series");
pub static SM89: Chip = chip("sm89", "Ada Lovelace, as in the GeForce RTX 40 series");
pub static SM90: Chip =
    Chip { stages: &[Stage::Compute], ..chip("sm90", "Hopper, as in the H100, for compute shaders") };

const fn chip(name: &'static str, description: &'static str) -> Chip {
    Chip {
        name,
        vendor: "NVIDIA",
        description,
        default_preset: Preset::Nak,
        wave_sizes: &[32],
        chooses_wave_size: false,
        stages: machine::STAGES,
        metrics: METRICS,
        register_files: &[GPR_FILE, UNIFORM_FILE, PREDICATE_FILE],
        syntax: SYNTAX,
        optional_passes: OPTIONAL_PASSES,
    }
}

machine::metrics! {
    cost: COST;
    instructions: INSTRUCTIONS;
    code_size: CODE_SIZE;
    registers: REGISTERS.headline();
    spills: SPILLS;
    uniform_registers: MetricRow::new("uniform_registers", "URs", "Uniform registers in use, which hold one value for the warp.");
    warps: MetricRow::new("warps", "warps", "Occupancy: how many warps fit on one SM.").better_if_more().headline();
    local_bytes: MetricRow::new("local_bytes", "bytes local", "Private memory for each thread.");
    shared_bytes: MetricRow::new("shared_bytes", "bytes shared", "Shared memory for each workgroup.");
    estimated_cycles: MetricRow::new("estimated_cycles", "cycles, flat", "Estimated cycles, counting each instruction once.");
}

const SYNTAX: &[SyntaxRow] = &[
    SyntaxRow { role: TokenRole::Comment, pattern: r"//.*" },
    SyntaxRow { role: TokenRole::Label, pattern: r"\.L_\w+:?" },
    SyntaxRow { role: TokenRole::Scalar, pattern: r"U[A-Z]\w*|S2UR|c\[\w+\]" },
    SyntaxRow { role: TokenRole::Memory, pattern: r"(A?LD|A?ST|ATOM|RED\b|SU|T[ELXM]|IPA)[\w.]*" },
    SyntaxRow { role: TokenRole::Vector, pattern: r"[RP](\d+|Z|T)\b" },
];

const OPTIONAL_PASSES: &[OptionalPass] = &[
    OptionalPass { name: "nvidia_pack_halves", summary: "Works on two half floats with one instruction." },
    OptionalPass { name: "nvidia_sink", summary: "Moves values down to their uses, to free registers." },
    OptionalPass { name: "nvidia_uniform_datapath", summary: "Computes what all threads share in uniform registers." },
    OptionalPass { name: "nvidia_schedule", summary: "Hides latency, within the registers that keep the occupancy." },
    OptionalPass { name: "nvidia_predicate", summary: "Replaces short branches with guarded instructions." },
];
