//! The order of the passes, in three parts. Machine code is made after the second, and the third gives the final IR.
//! The writers of other languages run only the first, on a copy with options of their own: that gives "portable IR".

use super::Passes;
use super::table::*;

/// Each round unrolls one level of nested loops, and so may the early attempt before them.
const UNROLL_ROUNDS: usize = 4;

impl Passes<'_> {
    /// Optimises, and runs the lowerings of arithmetic. The interface stays as it was declared.
    pub fn optimize_and_lower_alu(&mut self) {
        self.apply_each(&[&PROPAGATE_INVARIANT, &PROPAGATE_CLASS_TESTS, &LOWER_FLOAT_CONTROLS, &LOWER_MEDIUMP]);
        self.apply(&LOWER_VARS_TO_SSA);
        self.apply(&OPT_DCE);
        self.apply(&LOWER_INT_TO_FLOAT);
        self.split_vectors();
        self.simplify_and_unroll(Self::split_vectors);
        let mut progress = self.apply(&OPT_IDIV_CONST);
        progress |= self.lower_arithmetic();
        progress |= self.apply_each(&[&OPT_COPY_PROP_VARS, &OPT_LICM]);
        if progress {
            self.clean_up();
        }
        self.finish_optimizing();
    }

    /// Lowers what other languages cannot say, or would say worse.
    pub fn lower_for_hardware(&mut self) {
        if self.lower_hardware_features() {
            self.split_vectors();
            self.lower_arithmetic();
            self.clean_up();
        }
    }

    /// Gives the interface and the locals the form that a driver's own back end would ask for.
    pub fn lower_interface(&mut self) {
        let has_new_locals = self.lower_io_to_locals();
        if has_new_locals && self.apply(&LOWER_VARS_TO_SSA) {
            self.split_vectors();
        }
        let has_lowered_io = self.lower_io();
        if has_lowered_io || has_new_locals {
            self.clean_up();
        }
        if self.lower_shape() {
            self.apply(&OPT_DCE);
        }
        self.apply(&REMOVE_DEAD_VARIABLES);
    }

    /// The lowerings alone.
    pub fn lower(&mut self) {
        self.apply_each(&[
            &PROPAGATE_INVARIANT,
            &PROPAGATE_CLASS_TESTS,
            &LOWER_FLOAT_CONTROLS,
            &LOWER_MEDIUMP,
            &LOWER_VARS_TO_SSA,
            &LOWER_INT_TO_FLOAT,
        ]);
        self.lower_hardware_features();
        self.split_vectors();
        self.lower_arithmetic();
        self.lower_io_to_locals();
        self.lower_io();
        self.lower_shape();
    }

    /// The optimisations alone.
    pub fn optimize(&mut self) {
        self.apply_each(&[&PROPAGATE_INVARIANT, &PROPAGATE_CLASS_TESTS, &LOWER_FLOAT_CONTROLS, &LOWER_VARS_TO_SSA]);
        self.simplify_and_unroll(|_| {});
        self.apply_each(&[&OPT_IDIV_CONST, &OPT_COPY_PROP_VARS, &OPT_LICM]);
        self.clean_up();
        self.finish_optimizing();
    }

    fn apply_each(&mut self, passes: &[&Pass]) -> bool {
        let mut progress = false;
        for pass in passes {
            progress |= self.apply(pass);
        }
        progress
    }

    /// Simplifying and unrolling make indices constant, which frees more locals. `reshape` is run on what they become.
    fn simplify_and_unroll(&mut self, reshape: fn(&mut Self)) {
        // A loop that is small even before it is simplified need not cost a round of its own.
        self.run_unless_skipped(OPT_LOOP_UNROLL.name, crate::opt::unroll_sparingly);
        self.clean_up();
        self.sweep();
        for _ in 0..=UNROLL_ROUNDS {
            let mut progress = self.apply(&OPT_UNLOOP);
            if self.apply(&LOWER_VARS_TO_SSA) {
                reshape(self);
                progress = true;
            }
            if progress {
                self.clean_up();
            }
            if !self.apply(&OPT_LOOP_UNROLL) {
                break;
            }
            self.clean_up();
        }
    }

    fn finish_optimizing(&mut self) {
        if self.apply(&OPT_PEEPHOLE_FFMA) {
            self.apply(&OPT_DCE);
        }
        self.apply(&REMOVE_DEAD_VARIABLES);
        self.sweep();
    }

    /// It pays only if it frees most of the arena.
    fn sweep(&mut self) {
        let function = &self.shader.function;
        if function.insts.len() > 2 * function.placed() {
            self.apply(&SWEEP);
        }
    }

    fn split_vectors(&mut self) {
        self.apply_each(&[&LOWER_PHIS_TO_SCALAR, &LOWER_ALU_TO_SCALAR]);
    }

    /// Each pass builds only what a later one can lower.
    fn lower_arithmetic(&mut self) -> bool {
        let has_replaced_ops = self.apply_each(&[&LOWER_PACK, &LOWER_ARITHMETIC]);
        let has_changed_widths = self.apply_each(&[&LOWER_DOUBLES, &LOWER_BIT_SIZE, &LOWER_INT64]);
        if has_changed_widths {
            self.apply(&LOWER_ARITHMETIC);
            self.split_vectors();
        }
        has_replaced_ops || has_changed_widths
    }

    fn lower_hardware_features(&mut self) -> bool {
        self.apply_each(&[&LOWER_TEX, &LOWER_SUBGROUPS, &LOWER_WPOS_YTRANSFORM, &LOWER_WPOS_PNTC])
    }

    fn lower_io_to_locals(&mut self) -> bool {
        self.apply_each(&[&LOWER_OUTPUTS_TO_TEMPORARIES, &LOWER_IO_ARRAYS_TO_ELEMENTS_NO_INDIRECTS])
    }

    fn lower_io(&mut self) -> bool {
        self.apply_each(&[
            &LOWER_IO_ARRAYS_TO_ELEMENTS,
            &LOWER_IO_TO_SCALAR_EARLY,
            &ASSIGN_VAR_LOCATIONS,
            &LOWER_IO,
            &LOWER_IO_TO_SCALAR,
            &LOWER_UNIFORMS_TO_UBO,
        ])
    }

    fn lower_shape(&mut self) -> bool {
        self.apply_each(&[&LOWER_LOCALS_TO_REGS, &LOWER_LOAD_CONST_TO_SCALAR, &LOWER_VEC_TO_MOVS])
    }
}
