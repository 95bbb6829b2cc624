//! Withholds from every instruction the floating-point liberties that the options forbid, and all of them from what
//! feeds an `invariant` output.

use crate::ir::{Decorations, Dependence, Flags, Shader, flag_sources};
use crate::options::Options;

pub fn withheld_liberties(options: &Options) -> Flags {
    let mut flags = Flags::empty();
    flags.set(Flags::NO_CONTRACT, options.no_contraction);
    flags.set(Flags::NO_REASSOCIATE, options.no_reassociation);
    flags.set(Flags::KEEP_NAN, options.nan_preserve);
    flags.set(Flags::KEEP_INFINITY, options.inf_preserve);
    flags.set(Flags::KEEP_SIGNED_ZERO, options.signed_zero_preserve);
    flags
}

pub fn float_controls(shader: &mut Shader) -> bool {
    let (withheld, mut progress) = (withheld_liberties(&shader.options), false);
    for inst in shader.function.insts.values_mut().filter(|inst| inst.op.is_alu() || inst.op == crate::ir::Op::fdot) {
        progress |= !inst.flags.contains(withheld);
        inst.flags |= withheld;
    }
    progress
}

/// Which liberties can be taken depends on the code around an expression. With none, two shaders that share the
/// expression compute it alike: GLSL 4.60 section 4.8.1.
pub fn propagate_invariant(shader: &mut Shader) -> bool {
    let is_invariant = |decorations: &Decorations| decorations.invariant;
    shader.declares(is_invariant)
        && flag_sources(shader, is_invariant, Dependence::DataAndControl, Flags::EXACT | Flags::INVARIANT)
}
