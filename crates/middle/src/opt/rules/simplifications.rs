//! Rules that leave less work, or a form that other rules know. Subtraction becomes addition of a negation, which
//! costs nothing on a GPU, and negations move outwards until they cancel or reach such a place. No rule makes
//! an op on 64 bits that an option may have lowered.

use super::{RuleSet, rules};

pub static SIMPLIFICATIONS: RuleSet = rules! {
    |m|

    fneg_twice: (fneg (fneg a)) => a;
    fabs_of_fneg: (fabs (fneg a)) => (fabs a);
    fabs_of_positive: (fabs a) => a if m.a_is_not_negative();
    fsat_of_bounded: (fsat a) => a if m.a_is_zero_to_one();
    fsat_of_fmax: (fsat (fmax a 0.0)) => (fsat a);
    fsat_of_fmin: (fsat (fmin a 1.0)) => (fsat a) [KEEP_NAN];
    ffloor_twice: (ffloor (ffloor a)) => (ffloor a);
    fround_even_twice: (fround_even (fround_even a)) => (fround_even a);
    fround_even_of_ffloor: (fround_even (ffloor a)) => (ffloor a);
    fsub_as_fadd: (fsub a b) => (fadd a (fneg b)) if m.bits() < 64;

    fadd_zero: (fadd a 0.0) => a [KEEP_SIGNED_ZERO];
    fadd_minus_zero: (fadd a (-0.0)) => a;
    fadd_opposite: (fadd (fneg a) a) => 0.0 [KEEP_NAN KEEP_INFINITY];
    fadd_constants: (fadd (fadd a K) L) => (fadd a (fadd K L)) [NO_REASSOCIATE] if m.constants_merge(|k, l| k + l);
    fadd_constants_negated: (fadd (fneg (fadd a K)) L) => (fadd (fneg a) (fadd L (fneg K))) [NO_REASSOCIATE]
        if m.constants_merge(|k, l| l - k);
    fadd_as_not: (fadd (fneg (b2f a)) 1.0) => (b2f (inot a));
    fadd_undone: (fadd (fneg a) (fadd a b)) => b [NO_REASSOCIATE];
    fadd_redone: (fadd (fadd (fneg a) b) a) => b [NO_REASSOCIATE];
    fadd_as_ffract: (fadd (fneg (ffloor a)) a) => (ffract a) [NO_CONTRACT] if m.bits() < 64;

    fmul_zero: (fmul a 0.0) => 0.0 [KEEP_NAN KEEP_INFINITY KEEP_SIGNED_ZERO];
    fmul_minus_zero: (fmul a (-0.0)) => 0.0 [KEEP_NAN KEEP_INFINITY KEEP_SIGNED_ZERO];
    fmul_one: (fmul a 1.0) => a;
    fmul_minus_one: (fmul a (-1.0)) => (fneg a);
    fmul_fneg_constant: (fmul (fneg a) K) => (fmul a (fneg K));
    fmul_fneg: (fmul (fneg a) b) => (fneg (fmul a b));
    fmul_constants: (fmul (fmul a K) L) => (fmul a (fmul K L)) [NO_REASSOCIATE] if m.constants_merge(|k, l| k * l);
    fmul_bools: (fmul (b2f a) (b2f b)) => (b2f (iand a b));
    fmul_fabs_square: (fmul (fabs a) (fabs a)) => (fmul a a);
    fmul_root_square: (fmul (fsqrt a) (fsqrt a)) => a [KEEP_NAN NO_CONTRACT];

    ffma_zero: (ffma a 0.0 b) => b [KEEP_NAN KEEP_INFINITY KEEP_SIGNED_ZERO];
    ffma_one: (ffma a 1.0 b) => (fadd a b);
    ffma_plus_zero: (ffma a b 0.0) => (fmul a b) [KEEP_SIGNED_ZERO];
    fdiv_of_one: (fdiv 1.0 a) => (frcp a);
    fdiv_by_one: (fdiv a 1.0) => a;
    frcp_twice: (frcp (frcp a)) => a [NO_CONTRACT];
    frcp_of_fsqrt: (frcp (fsqrt a)) => (frsq a) [NO_CONTRACT];
    frcp_of_frsq: (frcp (frsq a)) => (fsqrt a) [NO_CONTRACT];
    fmod_one: (fmod a 1.0) => (ffract a) [NO_CONTRACT];

    fpow_zero: (fpow a 0.0) => 1.0;
    fpow_one: (fpow a 1.0) => a;
    fpow_two: (fpow a 2.0) => (fmul a a) [NO_CONTRACT];
    fpow_three: (fpow a 3.0) => (fmul (fmul a a) a) [NO_CONTRACT];
    fpow_four: (fpow a 4.0) => (fmul (fmul a a) (fmul a a)) [NO_CONTRACT];
    fpow_half: (fpow a 0.5) => (fsqrt a) [NO_CONTRACT];
    fpow_of_two: (fpow 2.0 a) => (fexp2 a) [NO_CONTRACT];
    fexp2_of_flog2: (fexp2 (flog2 a)) => a [KEEP_NAN NO_CONTRACT];
    flog2_of_fexp2: (flog2 (fexp2 a)) => a [KEEP_INFINITY NO_CONTRACT];

    flrp_start: (flrp a b 0.0) => a [KEEP_NAN KEEP_INFINITY KEEP_SIGNED_ZERO];
    flrp_end: (flrp a b 1.0) => b [KEEP_NAN KEEP_INFINITY KEEP_SIGNED_ZERO];
    flrp_same: (flrp a a b) => a [NO_REASSOCIATE];
    flrp_from_zero: (flrp 0.0 a b) => (fmul a b) [KEEP_NAN KEEP_INFINITY KEEP_SIGNED_ZERO];
    flrp_by_bool: (flrp a b (b2f c)) => (bcsel c b a) [KEEP_NAN KEEP_INFINITY KEEP_SIGNED_ZERO];

    fmin_same: (fmin a a) => a;
    fmin_as_fsat: (fmin (fmax a 0.0) 1.0) => (fsat a) if m.has_fsat();
    fmin_of_fsat: (fmin (fsat a) K) => (fsat a) if m.float_k(|k| k >= 1.0);
    fmin_constants: (fmin (fmin a K) L) => (fmin a (fmin K L));
    fmax_same: (fmax a a) => a;
    fmax_as_fsat: (fmax (fmin a 1.0) 0.0) => (fsat a) [KEEP_NAN] if m.has_fsat();
    fmax_of_fsign: (fmax (fsign a) 0.0) => (b2f (flt 0.0 a)) if m.bits() < 64;
    fmax_as_fabs: (fmax (fneg a) a) => (fabs a);
    fmax_of_positive: (fmax a K) => a if m.float_k(|k| k <= 0.0) && m.a_is_zero_to_one();
    fmax_constants: (fmax (fmax a K) L) => (fmax a (fmax K L));

    flt_same: (flt a a) => false;
    flt_negated: (flt (fneg a) (fneg b)) => (flt b a);
    flt_negated_constant: (flt (fneg a) K) => (flt (fneg K) a);
    flt_constant_negated: (flt K (fneg a)) => (flt a (fneg K));
    flt_positive: (flt a K) => false if m.float_k(|k| k <= 0.0) && m.a_is_not_negative();
    flt_zero_difference: (flt 0.0 (fadd a K)) => (flt (fneg K) a) [KEEP_INFINITY] if m.float_k(f64::is_finite);
    flt_bool: (flt K (b2f a)) => a if m.float_k(|k| (0.0..1.0).contains(&k));
    fge_negated: (fge (fneg a) (fneg b)) => (fge b a);
    fge_negated_constant: (fge (fneg a) K) => (fge (fneg K) a);
    fge_constant_negated: (fge K (fneg a)) => (fge a (fneg K));
    feq_bool_zero: (feq (b2f a) 0.0) => (inot a);
    feq_bool_one: (feq (b2f a) 1.0) => a;
    fneu_bool_zero: (fneu (b2f a) 0.0) => a;

    ineg_twice: (ineg (ineg a)) => a;
    iabs_of_ineg: (iabs (ineg a)) => (iabs a);
    iadd_zero: (iadd a 0) => a;
    iadd_constants: (iadd (iadd a K) L) => (iadd a (iadd K L));
    iadd_ineg: (iadd (ineg b) a) => (isub a b);
    iadd_undone: (iadd (isub a b) b) => a;
    isub_same: (isub a a) => 0;
    isub_constant: (isub a K) => (iadd a (ineg K));
    isub_ineg: (isub a (ineg b)) => (iadd a b);
    isub_undone: (isub (iadd a b) b) => a;
    imul_zero: (imul a 0) => 0;
    imul_one: (imul a 1) => a;
    imul_minus_one: (imul a (-1)) => (ineg a);
    imul_constants: (imul (imul a K) L) => (imul a (imul K L));
    imul_of_shift: (imul (ishl a K) L) => (imul a (ishl L K));
    imul_distributed: (imul (iadd a K) L) => (iadd (imul a L) (imul K L));
    imul_as_shift: (imul a K) => (ishl a (find_lsb K)) if m.k(u64::is_power_of_two);
    idiv_one: (idiv a 1) => a;
    udiv_as_shift: (udiv a K) => (ushr a (find_lsb K)) if m.k(u64::is_power_of_two);
    umod_as_mask: (umod a K) => (iand a (iadd K (-1))) if m.k(u64::is_power_of_two);
    imin_same: (imin a a) => a;
    imax_same: (imax a a) => a;
    umin_same: (umin a a) => a;
    umax_same: (umax a a) => a;
    umax_zero: (umax a 0) => a;

    ieq_same: (ieq a a) => true;
    ieq_true: (ieq a true) => a if m.a_bits() == 1;
    ieq_false: (ieq a false) => (inot a) if m.a_bits() == 1;
    ieq_bool_zero: (ieq (b2i a) 0) => (inot a);
    ieq_offset: (ieq (iadd a K) L) => (ieq a (isub L K));
    ieq_choice: (ieq (bcsel a K L) b) => (bcsel a (ieq K b) (ieq L b)) if m.b_is_constant();
    ine_same: (ine a a) => false;
    ine_false: (ine a false) => a if m.a_bits() == 1;
    ine_bool_zero: (ine (b2i a) 0) => a;
    ilt_same: (ilt a a) => false;
    ilt_of_imin: (ilt K (imin a K)) => false;
    ige_same: (ige a a) => true;
    ige_of_imin: (ige K (imin a K)) => true;
    ult_zero: (ult a 0) => false;
    ult_of_umin: (ult K (umin a K)) => false;
    uge_zero: (uge a 0) => true;
    uge_of_umin: (uge K (umin a K)) => true;

    bcsel_true: (bcsel true a b) => a;
    bcsel_false: (bcsel false a b) => b;
    bcsel_same: (bcsel c a a) => a;
    bcsel_inot: (bcsel (inot c) a b) => (bcsel c b a);
    bcsel_again_then: (bcsel c (bcsel c a b) d) => (bcsel c a d);
    bcsel_again_else: (bcsel c a (bcsel c b d)) => (bcsel c a d);
    bcsel_as_or: (bcsel c true a) => (ior c a) if m.bits() == 1;
    bcsel_as_and: (bcsel c a false) => (iand c a) if m.bits() == 1;
    bcsel_as_and_not: (bcsel c false a) => (iand (inot c) a) if m.bits() == 1;
    bcsel_as_or_not: (bcsel c a true) => (ior (inot c) a) if m.bits() == 1;
    bcsel_as_b2f: (bcsel c 1.0 0.0) => (b2f c) if m.bits() < 64;
    bcsel_as_fmin: (bcsel (flt a b) a b) => (fmin a b) [KEEP_NAN KEEP_SIGNED_ZERO] if m.bits() < 64;
    bcsel_as_fmax: (bcsel (flt a b) b a) => (fmax a b) [KEEP_NAN KEEP_SIGNED_ZERO] if m.bits() < 64;
    bcsel_as_imin: (bcsel (ilt a b) a b) => (imin a b) if m.bits() < 64;
    bcsel_as_imax: (bcsel (ilt a b) b a) => (imax a b) if m.bits() < 64;

    inot_twice: (inot (inot a)) => a;
    inot_feq: (inot (feq a b)) => (fneu a b);
    inot_fneu: (inot (fneu a b)) => (feq a b);
    inot_ieq: (inot (ieq a b)) => (ine a b);
    inot_ine: (inot (ine a b)) => (ieq a b);
    inot_ilt: (inot (ilt a b)) => (ige a b);
    inot_ige: (inot (ige a b)) => (ilt a b);
    inot_ult: (inot (ult a b)) => (uge a b);
    inot_uge: (inot (uge a b)) => (ult a b);
    iand_same: (iand a a) => a;
    iand_zero: (iand a 0) => 0;
    iand_ones: (iand a (-1)) => a;
    iand_opposite: (iand (inot a) a) => 0;
    iand_constants: (iand (iand a K) L) => (iand a (iand K L));
    ior_same: (ior a a) => a;
    ior_zero: (ior a 0) => a;
    ior_ones: (ior a (-1)) => (-1);
    ior_opposite: (ior (inot a) a) => (-1);
    ixor_same: (ixor a a) => 0;
    ixor_zero: (ixor a 0) => a;
    ixor_ones: (ixor a (-1)) => (inot a);
    ishl_zero: (ishl a 0) => a;
    ishl_constants: (ishl (ishl a K) L) => (imul a (ishl (ishl 1 K) L)) if m.bits() == 32;
    ishl_of_product: (ishl (imul a K) L) => (imul a (ishl K L));
    ishl_of_ushr: (ishl (ushr a K) K) => (iand a (ishl (-1) K)) if m.bits() == 32;
    ishl_distributed: (ishl (iadd a K) L) => (iadd (ishl a L) (ishl K L));
    ishr_zero: (ishr a 0) => a;
    ushr_zero: (ushr a 0) => a;

    f2f_undone: (f2f (f2f a)) => a if m.a_bits() == m.bits() && m.operand_bits() > m.bits();
    u2u_undone: (u2u (u2u a)) => a if m.a_bits() == m.bits() && m.operand_bits() > m.bits();
    f2i_of_ftrunc: (f2i (ftrunc a)) => (f2i a);
    f2i_of_bool: (f2i (b2f a)) => (b2i a);
    f2u_of_ftrunc: (f2u (ftrunc a)) => (f2u a);
    i2f_of_bool: (i2f (b2i a)) => (b2f a);
    u2f_of_bool: (u2f (b2i a)) => (b2f a);
    repack_64: (pack_64_2x32_split (unpack_64_2x32_split_x a) (unpack_64_2x32_split_y a)) => a;
    repack_32: (pack_32_2x16_split (unpack_32_2x16_split_x a) (unpack_32_2x16_split_y a)) => a;
    unpack_64_low: (unpack_64_2x32_split_x (pack_64_2x32_split a b)) => a;
    unpack_64_high: (unpack_64_2x32_split_y (pack_64_2x32_split a b)) => b;
    unpack_32_low: (unpack_32_2x16_split_x (pack_32_2x16_split a b)) => a;
    unpack_32_high: (unpack_32_2x16_split_y (pack_32_2x16_split a b)) => b;
};
