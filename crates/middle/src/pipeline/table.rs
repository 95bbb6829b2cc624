//! Every pass that has a name of its own. Any of them can be skipped, or run alone on IR text.

use ir::{Mode, Op, Shader};
use options::{DoublesOptions, Int64Options, Options};

use super::census::Census;
use crate::lower::{self, io};
use crate::opt::{self, Steps};

pub struct Pass {
    pub name: &'static str,
    pub summary: &'static str,
    pub(super) run: fn(&mut Shader) -> bool,
    pub(super) is_enabled: fn(&Options) -> bool,
    /// Whether there may be anything for it to do.
    pub(super) needs: Option<fn(&Census) -> bool>,
    /// It makes no new kind of instruction, so the census still holds after it.
    pub(super) keeps_census: bool,
    /// It trades accuracy or range for speed, so results before and after it cannot be compared.
    pub is_lossy: bool,
}

const fn pass(name: &'static str, summary: &'static str, run: fn(&mut Shader) -> bool) -> Pass {
    Pass { name, summary, run, is_enabled: |_| true, needs: None, keeps_census: false, is_lossy: false }
}

impl Pass {
    const fn when(self, is_enabled: fn(&Options) -> bool) -> Self {
        Self { is_enabled, ..self }
    }

    const fn needing(self, needs: fn(&Census) -> bool) -> Self {
        Self { needs: Some(needs), ..self }
    }

    const fn keeping_census(self) -> Self {
        Self { keeps_census: true, ..self }
    }

    const fn lossy(self) -> Self {
        Self { is_lossy: true, ..self }
    }

    pub fn named(name: &str) -> Result<&'static Self, String> {
        ALL.iter().copied().find(|pass| pass.name == name).ok_or_else(|| {
            let names: Vec<_> = ALL.iter().map(|pass| pass.name).collect();
            format!("there is no pass `{name}`; the passes are {}", names.join(", "))
        })
    }
}

/// Declares each pass, and lists it in [`ALL`].
macro_rules! passes {
    ($($name:ident = $pass:expr;)+) => {
        $(pub static $name: Pass = $pass;)+
        pub static ALL: &[&Pass] = &[$(&$name),+];
    };
}

/// The passes that [`opt::simplify`] runs together, which a trace shows under the name of the first that
/// did something.
pub(super) static SIMPLIFY_STEPS: [(&Pass, Steps); 8] = [
    (&OPT_ALGEBRAIC, Steps::ALGEBRAIC),
    (&OPT_CONSTANT_FOLDING, Steps::CONSTANT_FOLDING),
    (&OPT_COPY_PROP, Steps::COPY_PROP),
    (&OPT_CSE, Steps::CSE),
    (&OPT_DEAD_CF, Steps::DEAD_CF),
    (&OPT_REMOVE_PHIS, Steps::REMOVE_PHIS),
    (&OPT_UNDEF, Steps::UNDEF),
    (&OPT_PEEPHOLE_SELECT, Steps::PEEPHOLE_SELECT),
];

passes! {
    OPT_ALGEBRAIC = pass(
        "opt_algebraic",
        "Applies the algebraic rules.",
        |shader| opt::simplify(shader, Steps::ALGEBRAIC),
    );
    OPT_CONSTANT_FOLDING = pass(
        "opt_constant_folding",
        "Computes what depends on constants alone.",
        |shader| opt::simplify(shader, Steps::CONSTANT_FOLDING),
    );
    OPT_COPY_PROP = pass(
        "opt_copy_prop",
        "Looks through swizzles, vectors and packing.",
        |shader| opt::simplify(shader, Steps::COPY_PROP),
    );
    OPT_CSE = pass("opt_cse", "Computes each value once.", |shader| opt::simplify(shader, Steps::CSE));
    OPT_DEAD_CF = pass(
        "opt_dead_cf",
        "Removes branches whose condition is known, and loops that run straight through once.",
        |shader| opt::simplify(shader, Steps::DEAD_CF),
    );
    OPT_REMOVE_PHIS = pass(
        "opt_remove_phis",
        "Removes results and parameters that are always one value.",
        |shader| opt::simplify(shader, Steps::REMOVE_PHIS),
    );
    OPT_UNDEF = pass("opt_undef", "Takes the defined side of a select.", |shader| opt::simplify(shader, Steps::UNDEF));
    OPT_PEEPHOLE_SELECT = pass(
        "opt_peephole_select",
        "Turns small branches into selects.",
        |shader| opt::simplify(shader, Steps::PEEPHOLE_SELECT),
    );
    OPT_DCE = pass("opt_dce", "Removes what no effect depends on.", opt::dead_code)
        .keeping_census();
    REMOVE_DEAD_VARIABLES = pass("remove_dead_variables", "Drops unused locals and tables.", opt::dead_variables)
        .keeping_census();
    OPT_UNLOOP = pass("opt_unloop", "Turns a loop that never repeats into branches.", opt::unloop);
    OPT_LOOP_UNROLL = pass("opt_loop_unroll", "Unrolls small loops whose trip count is known.", opt::unroll);
    OPT_LICM = pass("opt_licm", "Hoists out of a loop what is the same in every iteration.", opt::hoist_invariants)
        .keeping_census();
    OPT_COPY_PROP_VARS = pass(
        "opt_copy_prop_vars",
        "Forwards stored and loaded values to later loads.",
        opt::forward_stores,
    )
        .keeping_census();
    OPT_IDIV_CONST = pass("opt_idiv_const", "Divides by a constant with a multiplication.", lower::idiv_by_constants)
        .when(|options| options.opt_idiv_const)
        .needing(|census| census.has_family(Op::INTEGER_DIVISIONS));
    OPT_PHI_PRECISION = pass(
        "opt_phi_precision",
        "Carries half floats through phis and selects in 16 bits, before machine code.",
        opt::narrow_choices,
    )
        .needing(|census| census.has_at(Op::f2f, 16));
    OPT_REASSOCIATE = pass(
        "opt_reassociate",
        "Regroups float sums and products, before machine code, so that they share and fuse more.",
        opt::reassociate,
    );
    OPT_PEEPHOLE_FFMA = pass("opt_peephole_ffma", "Fuses multiplications into additions.", opt::fuse_ffma)
        .when(|options| options.opt_peephole_ffma);
    SWEEP = pass("sweep", "Frees the instructions that are no longer in any region.", opt::sweep)
        .keeping_census();

    PROPAGATE_INVARIANT = pass(
        "propagate_invariant",
        "Withholds every liberty from what feeds an invariant output.",
        lower::propagate_invariant,
    );
    PROPAGATE_CLASS_TESTS = pass(
        "propagate_class_tests",
        "Keeps NaNs and infinities in what feeds isnan or isinf.",
        lower::propagate_class_tests,
    );
    LOWER_FLOAT_CONTROLS = pass(
        "lower_float_controls",
        "Marks arithmetic with the liberties that the options withhold.",
        lower::float_controls,
    )
        .when(|options| !lower::withheld_liberties(options).is_empty());
    LOWER_MEDIUMP = pass("lower_mediump", "Does mediump float arithmetic in 16 bits.", lower::mediump)
        .when(|options| options.lower_mediump)
        .lossy();
    LOWER_VARS_TO_SSA = pass("lower_vars_to_ssa", "Turns locals into values.", |shader| lower::vars_to_ssa(shader, 0))
        .when(|options| options.lower_vars_to_ssa);
    LOWER_INT_TO_FLOAT = pass("lower_int_to_float", "Does integer arithmetic in floats.", lower::int_to_float)
        .when(|options| !options.native_integers)
        .lossy();
    LOWER_PHIS_TO_SCALAR = pass("lower_phis_to_scalar", "Splits vector phis.", lower::phis_to_scalar)
        .when(|options| options.lower_phis_to_scalar);
    LOWER_ALU_TO_SCALAR = pass("lower_alu_to_scalar", "Splits vector arithmetic.", lower::alu_to_scalar)
        .when(|options| options.lower_alu_to_scalar);
    LOWER_PACK = pass("lower_pack", "Turns vector packing into its split forms.", lower::pack)
        .when(|options| options.lower_pack)
        .needing(|census| census.has(&[Op::pack, Op::unpack]));
    LOWER_ARITHMETIC = pass("lower_arithmetic", "Replaces single ALU ops as the options ask.", lower_arithmetic);
    LOWER_DOUBLES = pass("lower_doubles", "Replaces operations on doubles.", lower_doubles)
        .when(|options| options.lower_doubles_options != 0)
        .needing(|census| census.computes_at(64));
    LOWER_BIT_SIZE = pass("lower_bit_size", "Does 8- and 16-bit arithmetic in 32 bits.", lower_bit_size)
        .when(|options| options.lower_bit_size != 0)
        .needing(|census| census.computes_at(8 | 16));
    LOWER_INT64 = pass("lower_int64", "Builds 64-bit integer operations from 32-bit ones.", lower_int64)
        .when(|options| options.lower_int64_options != 0)
        .needing(|census| census.computes_at(64) || census.has_family(Op::SUBGROUP_OPS));

    LOWER_TEX = pass("lower_tex", "Replaces projectors and gradients, and reorders gathers.", lower::tex);
    LOWER_SUBGROUPS = pass("lower_subgroups", "Builds subgroup operations from a few.", lower_subgroups)
        .when(|options| options.lower_subgroups);
    LOWER_WPOS_YTRANSFORM = pass(
        "lower_wpos_ytransform",
        "Lets driver state flip gl_FragCoord.y.",
        lower::wpos_ytransform,
    )
        .when(|options| options.lower_wpos_ytransform);
    LOWER_WPOS_PNTC = pass("lower_wpos_pntc", "Lets driver state flip gl_PointCoord.y.", lower::wpos_pntc)
        .when(|options| options.lower_wpos_pntc);

    LOWER_OUTPUTS_TO_TEMPORARIES = pass(
        "lower_outputs_to_temporaries",
        "Writes each output once, at the end.",
        lower_outputs_to_temporaries,
    )
        .when(|options| options.lower_outputs_to_temporaries);
    LOWER_IO_ARRAYS_TO_ELEMENTS_NO_INDIRECTS = pass(
        "lower_io_arrays_to_elements_no_indirects",
        "Splits every input and output array.",
        io::arrays_to_elements_no_indirects,
    )
        .when(|options| options.lower_io_arrays_to_elements_no_indirects);
    LOWER_IO_ARRAYS_TO_ELEMENTS = pass(
        "lower_io_arrays_to_elements",
        "Splits directly indexed input and output arrays.",
        io::arrays_to_elements,
    )
        .when(|options| options.lower_io_arrays_to_elements);
    LOWER_IO_TO_SCALAR_EARLY = pass(
        "lower_io_to_scalar_early",
        "Splits vector inputs and outputs into variables.",
        io::to_scalar_early,
    )
        .when(|options| options.lower_io_to_scalar_early);
    ASSIGN_VAR_LOCATIONS = pass(
        "assign_var_locations",
        "Gives inputs, outputs and uniforms driver locations.",
        io::assign_var_locations,
    )
        .when(|options| options.assign_var_locations);
    LOWER_IO = pass("lower_io", "Turns accesses of the interface into intrinsics with offsets.", io::lower_io)
        .when(|options| options.lower_io);
    LOWER_IO_TO_SCALAR = pass("lower_io_to_scalar", "Splits input and output intrinsics.", io::to_scalar)
        .when(|options| options.lower_io_to_scalar);
    LOWER_UNIFORMS_TO_UBO = pass(
        "lower_uniforms_to_ubo",
        "Reads loose uniforms from uniform buffer 0.",
        io::uniforms_to_ubo,
    )
        .when(|options| options.lower_uniforms_to_ubo);
    LOWER_LOCALS_TO_REGS = pass(
        "lower_locals_to_regs",
        "Turns the locals that are left into registers.",
        lower::locals_to_regs,
    )
        .when(|options| options.lower_locals_to_regs);
    LOWER_LOAD_CONST_TO_SCALAR = pass(
        "lower_load_const_to_scalar",
        "Splits vector constants.",
        lower::load_const_to_scalar,
    )
        .when(|options| options.lower_load_const_to_scalar);
    LOWER_VEC_TO_MOVS = pass("lower_vec_to_movs", "Builds vectors by masked writes to registers.", lower::vec_to_movs)
        .when(|options| options.lower_vec_to_movs);
}

fn lower_arithmetic(shader: &mut Shader) -> bool {
    let options = shader.options;
    lower::arithmetic(shader, &options)
}

fn lower_doubles(shader: &mut Shader) -> bool {
    lower::doubles(shader, DoublesOptions::from_bits_truncate(shader.options.lower_doubles_options))
}

fn lower_bit_size(shader: &mut Shader) -> bool {
    let widths = shader.options.lower_bit_size;
    lower::bit_size(shader, |_, bits| widths & u32::from(bits) != 0)
}

fn lower_int64(shader: &mut Shader) -> bool {
    lower::int64(shader, Int64Options::from_bits_truncate(shader.options.lower_int64_options))
}

fn lower_subgroups(shader: &mut Shader) -> bool {
    lower::subgroups(shader, lower::SubgroupOptions::of(&shader.options))
}

fn lower_outputs_to_temporaries(shader: &mut Shader) -> bool {
    !shader.stage.shares_outputs() && lower::io_to_temporaries(shader, |variable| variable.mode == Mode::Out)
}
