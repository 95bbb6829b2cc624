//! Every op: its name, signature, attributes, meaning and, for arithmetic, its value.
//!
//! In `alu` rows `F`, `I`, `U` and `X` are floats, signed, unsigned and uninterpreted bits of any width `w`; a
//! number fixes the width, and `B` is a boolean. `d` is the result's width. `None` is an undefined result.
//!
//! In `other` rows a letter stands for each operand and for the result: `d` a deref, `b` a boolean, `w` a 32-bit
//! scalar, `q` a 64-bit scalar, `v` any value, `=` the shape of the first `v`, and `*` any number of values.
//!
//! The order of the rows matters: [`super::family`] names runs of them.

use super::math::*;
use super::operand::*;
use super::{Attributes, Info, Signature, builder_method, define_ops};
use crate::{Builder, ImmKind, Value};

define_ops! {
    widths(w, d);

    alu {
        fneg(a: F) -> F [] "Flips the sign of a float." = -a;
        fabs(a: F) -> F [] "Clears the sign of a float." = a.abs();
        fsat(a: F) -> F [] "Clamps to 0..1; NaN gives 0." = if a > 0.0 { a.min(1.0) } else { 0.0 };
        fsign(a: F) -> F [] "Gives -1, 0 or 1." = (!a.is_nan()).then(|| if a == 0.0 { 0.0 } else { a.signum() });
        ffloor(a: F) -> F [] "Rounds down." = libm::floor(a);
        fceil(a: F) -> F [] "Rounds up." = libm::ceil(a);
        ftrunc(a: F) -> F [] "Rounds towards zero." = libm::trunc(a);
        fround_even(a: F) -> F [] "Rounds to the nearest integer, ties to even." = libm::rint(a);
        ffract(a: F) -> F [] "Gives a - floor(a)." = fraction(a, w);
        frcp(a: F) -> F [] "Gives 1 / a." = 1.0 / a;
        fsqrt(a: F) -> F [] "Gives the square root." = libm::sqrt(a);
        frsq(a: F) -> F [] "Gives 1 / sqrt(a)." = 1.0 / libm::sqrt(a);
        fexp2(a: F) -> F [] "Gives 2 to the power a." = libm::exp2(a);
        flog2(a: F) -> F [] "Gives the logarithm to base 2." = libm::log2(a);
        fsin(a: F) -> F [] "Gives the sine of radians." = libm::sin(a);
        fcos(a: F) -> F [] "Gives the cosine of radians." = libm::cos(a);
        fadd(a: F, b: F) -> F [COMMUTATIVE] "Adds floats." = a + b;
        fsub(a: F, b: F) -> F [] "Subtracts floats." = a - b;
        fmul(a: F, b: F) -> F [COMMUTATIVE] "Multiplies floats." = a * b;
        fdiv(a: F, b: F) -> F [] "Divides floats." = a / b;
        fmod(a: F, b: F) -> F [] "Gives a - b * floor(a / b)." = a - round(b * libm::floor(round(a / b, w)), w);
        fpow(a: F, b: F) -> F [] "Gives a to the power b; undefined for negative a."
            = (a > 0.0 || (a == 0.0 && b > 0.0)).then(|| libm::pow(a, b));
        fmin(a: F, b: F) -> F [COMMUTATIVE] "Gives the smaller float, or the one that is not NaN." = minimum(a, b);
        fmax(a: F, b: F) -> F [COMMUTATIVE] "Gives the larger float, or the one that is not NaN." = maximum(a, b);
        ffma(a: F, b: F, c: F) -> F [COMMUTATIVE] "Gives a * b + c, rounded once." = fused(a, b, c, w);
        flrp(a: F, b: F, c: F) -> F [] "Blends from a to b by c." = a * (1.0 - c) + b * c;
        ldexp(a: F, b: I32) -> F [] "Multiplies a by 2 to the power b. A 32-bit denormal becomes zero."
            = scale(a, b, w);
        frexp_sig(a: F) -> F [] "Gives the significand, in 0.5..1." = a.is_finite().then(|| libm::frexp(a).0);
        frexp_exp(a: F) -> I32 [] "Gives the exponent that goes with frexp_sig."
            = a.is_finite().then(|| i64::from(libm::frexp(a).1));
        flt(a: F, b: F) -> B [] "Tests a < b; false for NaN." = a < b;
        fge(a: F, b: F) -> B [] "Tests a >= b; false for NaN." = a >= b;
        feq(a: F, b: F) -> B [COMMUTATIVE] "Tests a == b; false for NaN." = a == b;
        fneu(a: F, b: F) -> B [COMMUTATIVE] "Tests a != b; true for NaN." = a != b;

        ineg(a: I) -> I [] "Negates an integer." = a.wrapping_neg();
        iabs(a: I) -> I [] "Gives an integer's magnitude." = a.wrapping_abs();
        isign(a: I) -> I [] "Gives -1, 0 or 1." = a.signum();
        iadd(a: I, b: I) -> I [COMMUTATIVE] "Adds integers, wrapping." = a.wrapping_add(b);
        isub(a: I, b: I) -> I [] "Subtracts integers, wrapping." = a.wrapping_sub(b);
        imul(a: I, b: I) -> I [COMMUTATIVE] "Gives the low half of the product." = a.wrapping_mul(b);
        imul_high(a: I, b: I) -> I [COMMUTATIVE] "Gives the high half of the signed product."
            = ((i128::from(a) * i128::from(b)) >> w) as i64;
        umul_high(a: U, b: U) -> U [COMMUTATIVE] "Gives the high half of the unsigned product."
            = ((u128::from(a) * u128::from(b)) >> w) as u64;
        imul_2x32_64(a: I32, b: I32) -> I64 [COMMUTATIVE] "Gives the whole signed product." = a * b;
        umul_2x32_64(a: U32, b: U32) -> U64 [COMMUTATIVE] "Gives the whole unsigned product." = a * b;
        imul_32x16(a: I32, b: I32) -> I32 [] "Multiplies a by the signed low half of b." = a * i64::from(b as i16);
        umul_32x16(a: U32, b: U32) -> U32 [] "Multiplies a by the low half of b." = a * (b & 0xffff);
        sdot_4x8(a: U32, b: U32) -> I32 [COMMUTATIVE] "Sums the products of four pairs of signed bytes."
            = dot(signed_bytes(a), signed_bytes(b));
        sudot_4x8(a: U32, b: U32) -> I32 [] "Sums the products of the signed bytes of a and the unsigned bytes of b."
            = dot(signed_bytes(a), unsigned_bytes(b));
        udot_4x8(a: U32, b: U32) -> I32 [COMMUTATIVE] "Sums the products of four pairs of unsigned bytes."
            = dot(unsigned_bytes(a), unsigned_bytes(b));
        idiv(a: I, b: I) -> I [] "Divides signed integers, towards zero." = divides(a, b, w).then(|| a / b);
        irem(a: I, b: I) -> I [] "Gives the remainder, with the sign of a." = divides(a, b, w).then(|| a % b);
        udiv(a: U, b: U) -> U [] "Divides unsigned integers." = a.checked_div(b);
        umod(a: U, b: U) -> U [] "Gives the unsigned remainder." = a.checked_rem(b);
        uadd_carry(a: U, b: U) -> U [COMMUTATIVE] "Gives 1 if a + b overflows, else 0."
            = u64::from(truncate(a.wrapping_add(b), w) < a);
        usub_borrow(a: U, b: U) -> U [] "Gives 1 if a < b, else 0." = u64::from(a < b);
        iadd_sat(a: I, b: I) -> I [COMMUTATIVE] "Adds signed integers, clamping."
            = saturate_signed(i128::from(a) + i128::from(b), w);
        isub_sat(a: I, b: I) -> I [] "Subtracts signed integers, clamping."
            = saturate_signed(i128::from(a) - i128::from(b), w);
        uadd_sat(a: U, b: U) -> U [COMMUTATIVE] "Adds unsigned integers, clamping."
            = a.saturating_add(b).min(truncate(u64::MAX, w));
        usub_sat(a: U, b: U) -> U [] "Subtracts unsigned integers, stopping at 0." = a.saturating_sub(b);
        ihadd(a: I, b: I) -> I [COMMUTATIVE] "Gives the signed (a + b) >> 1, without overflow."
            = ((i128::from(a) + i128::from(b)) >> 1) as i64;
        uhadd(a: U, b: U) -> U [COMMUTATIVE] "Gives the unsigned (a + b) >> 1, without overflow."
            = ((u128::from(a) + u128::from(b)) >> 1) as u64;
        irhadd(a: I, b: I) -> I [COMMUTATIVE] "Gives the signed (a + b + 1) >> 1, without overflow."
            = ((i128::from(a) + i128::from(b) + 1) >> 1) as i64;
        urhadd(a: U, b: U) -> U [COMMUTATIVE] "Gives the unsigned (a + b + 1) >> 1, without overflow."
            = ((u128::from(a) + u128::from(b) + 1) >> 1) as u64;
        uabs_isub(a: I, b: I) -> U [COMMUTATIVE] "Gives the distance between signed integers." = a.abs_diff(b);
        uabs_usub(a: U, b: U) -> U [COMMUTATIVE] "Gives the distance between unsigned integers." = a.abs_diff(b);
        imin(a: I, b: I) -> I [COMMUTATIVE] "Gives the smaller signed integer." = a.min(b);
        imax(a: I, b: I) -> I [COMMUTATIVE] "Gives the larger signed integer." = a.max(b);
        umin(a: U, b: U) -> U [COMMUTATIVE] "Gives the smaller unsigned integer." = a.min(b);
        umax(a: U, b: U) -> U [COMMUTATIVE] "Gives the larger unsigned integer." = a.max(b);
        ieq(a: X, b: X) -> B [COMMUTATIVE] "Tests for equal bits." = a == b;
        ine(a: X, b: X) -> B [COMMUTATIVE] "Tests for different bits." = a != b;
        ilt(a: I, b: I) -> B [] "Tests a < b, signed." = a < b;
        ige(a: I, b: I) -> B [] "Tests a >= b, signed." = a >= b;
        ult(a: U, b: U) -> B [] "Tests a < b, unsigned." = a < b;
        uge(a: U, b: U) -> B [] "Tests a >= b, unsigned." = a >= b;

        bcsel(c: B, a: X, b: X) -> X [] "Gives a if c holds, else b." = if c { a } else { b };
        inot(a: X) -> X [] "Flips every bit." = !a;
        iand(a: X, b: X) -> X [COMMUTATIVE] "Gives the bits set in both." = a & b;
        ior(a: X, b: X) -> X [COMMUTATIVE] "Gives the bits set in either." = a | b;
        ixor(a: X, b: X) -> X [COMMUTATIVE] "Gives the bits that differ." = a ^ b;
        ishl(a: I, b: U32) -> I [] "Shifts left, by b modulo the width." = a << (b % u64::from(w));
        ishr(a: I, b: U32) -> I [] "Shifts right keeping the sign, by b modulo the width." = a >> (b % u64::from(w));
        ushr(a: U, b: U32) -> U [] "Shifts right, by b modulo the width." = a >> (b % u64::from(w));
        bit_count(a: U) -> I32 [] "Counts the set bits." = i64::from(a.count_ones());
        bitfield_reverse(a: U) -> U [] "Reverses the bits." = a.reverse_bits() >> (64 - w);
        find_lsb(a: U) -> I32 [] "Finds the lowest set bit, or gives -1." = highest_bit(a & a.wrapping_neg());
        ufind_msb(a: U) -> I32 [] "Finds the highest set bit, or gives -1." = highest_bit(a);
        ifind_msb(a: I) -> I32 [] "Finds the highest bit unlike the sign, or gives -1."
            = highest_bit((a ^ (a >> 63)) as u64);
        uclz(a: U32) -> U32 [] "Counts the leading zeros." = (31 - highest_bit(a)) as u64;
        ubitfield_extract(a: U32, offset: I32, bits: I32) -> U32 [] "Extracts a bit field."
            = field_mask(offset, bits).map(|mask| (a & mask) >> offset);
        ibitfield_extract(a: I32, offset: I32, bits: I32) -> I32 [] "Extracts a bit field and extends its sign."
            = signed_field(a, offset, bits);
        ubfe(a: U32, offset: U32, bits: U32) -> U32 [] "Extracts a bit field. Offset and count are modulo 32."
            = (a >> (offset & 31)) & ((1 << (bits & 31)) - 1);
        ibfe(a: I32, offset: U32, bits: U32) -> I32 [] "Does as ubfe does, and extends the field's sign."
            = signed_field(a >> (offset & 31), 0, bits as i64 & 31);
        bitfield_insert(a: U32, b: U32, offset: I32, bits: I32) -> U32 [] "Replaces a bit field of a with b."
            = field_mask(offset, bits).map(|mask| (a & !mask) | ((b << offset) & mask));

        f2f(a: F) -> F [CONVERSION] "Converts a float to another width." = a;
        f2i(a: F) -> I [CONVERSION] "Truncates a float to a signed integer; undefined out of range."
            = float_to_integer(a, signed_range(d)).map(|integer| integer as i64);
        f2u(a: F) -> U [CONVERSION] "Truncates a float to an unsigned integer; undefined out of range."
            = float_to_integer(a, unsigned_range(d)).map(|integer| integer as u64);
        i2f(a: I) -> F [CONVERSION] "Converts a signed integer to a float." = integer_to_float(a.into(), d);
        u2f(a: U) -> F [CONVERSION] "Converts an unsigned integer to a float." = integer_to_float(a.into(), d);
        i2i(a: I) -> I [CONVERSION] "Extends an integer's sign, or drops its high bits." = a;
        u2u(a: U) -> U [CONVERSION] "Extends an integer with zeros, or drops its high bits." = a;
        b2f(a: B) -> F [CONVERSION] "Gives 1.0 or 0.0." = f64::from(a);
        b2i(a: B) -> I [CONVERSION] "Gives 1 or 0." = i64::from(a);

        pack_64_2x32_split(a: U32, b: U32) -> U64 [] "Joins a low and a high half." = a | b << 32;
        unpack_64_2x32_split_x(a: U64) -> U32 [] "Gives the low half." = a;
        unpack_64_2x32_split_y(a: U64) -> U32 [] "Gives the high half." = a >> 32;
        pack_32_2x16_split(a: U16, b: U16) -> U32 [] "Joins a low and a high half." = a | b << 16;
        unpack_32_2x16_split_x(a: U32) -> U16 [] "Gives the low half." = a;
        unpack_32_2x16_split_y(a: U32) -> U16 [] "Gives the high half." = a >> 16;
        pack_half_2x16_split(a: F32, b: F32) -> U32 [] "Rounds two floats to halves and joins them."
            = to_half(a) | to_half(b) << 16;
        unpack_half_2x16_split_x(a: U32) -> F32 [] "Widens the half in the low bits." = float_value(a, 16);
        unpack_half_2x16_split_y(a: U32) -> F32 [] "Widens the half in the high bits." = float_value(a >> 16, 16);
    }

    other {
        load_const("") -> "v", Const [] "Gives a constant.";
        undef("") -> "v", None [] "Gives any value.";
        phi("") -> "v", None [] "Stands for a parameter of a loop, or a result of an if or a loop.";
        vec("*") -> "v", None [] "Gathers scalars into a vector.";
        mov("v") -> "v", Swizzle [] "Picks components of a vector.";
        fdot("v=") -> "v", None [COMMUTATIVE] "Gives the dot product.";
        pack("v") -> "v", None [] "Joins a vector's components into one scalar, the first lowest.";
        unpack("v") -> "v", None [] "Splits a scalar into narrower components, the lowest first.";

        r#if("b") -> "", Control [] "Runs one of two regions.";
        r#loop("*") -> "", Control [] "Runs a region until a break.";
        r#yield("*") -> "", None [JUMP] "Leaves a branch, giving the results of its if.";
        r#break("*") -> "", None [JUMP] "Leaves the loop, giving its results.";
        r#continue("*") -> "", None [JUMP] "Repeats the loop with new parameters.";
        terminate_if("b") -> "", None [EFFECT] "Discards the fragment and ends the invocation.";
        demote_if("b") -> "", None [EFFECT] "Discards the fragment, and goes on as a helper.";
        is_helper_invocation("") -> "b", None [READS DIVERGENT] "Tests whether this invocation is now a helper.";

        deref_var("") -> "d", Deref [] "Points at a variable.";
        deref_array("dw") -> "d", Deref [] "Points at an element, a column or a component.";
        deref_struct("d") -> "d", Deref [] "Points at a member.";
        deref_cast("q") -> "d", Deref [] "Points at the block or the scene at an address, or at a handle's image.";
        load_deref("d") -> "v", None [READS] "Reads a scalar or vector.";
        store_deref("dv") -> "", Index [EFFECT] "Writes the components in the mask.";
        deref_atomic("dv*") -> "=", Atomic [EFFECT DIVERGENT] "Changes memory or a counter, giving its old value.";
        deref_buffer_array_length("d") -> "w", None [] "Gives the length of a storage block's last array.";
        interp_deref_at_centroid("d") -> "v", None [DIVERGENT] "Interpolates an input inside the covered area.";
        interp_deref_at_sample("dw") -> "v", None [DIVERGENT CONVERGENT QUAD] "Interpolates an input at a sample.";
        interp_deref_at_offset("dv") -> "v", None [DIVERGENT CONVERGENT QUAD]
            "Interpolates an input at an offset from the pixel's centre.";

        tex("d*") -> "v", Tex [CONVERGENT QUAD] "Samples at the level that the coordinate's derivatives select.";
        txb("d*") -> "v", Tex [CONVERGENT QUAD] "Samples like tex, with a bias on the level.";
        txl("d*") -> "v", Tex [] "Samples at a given level.";
        txd("d*") -> "v", Tex [] "Samples at the level that given gradients select.";
        txf("d*") -> "v", Tex [] "Fetches one texel.";
        txf_ms("d*") -> "v", Tex [] "Fetches one sample of a texel.";
        tg4("d*") -> "v", Tex [] "Gathers one channel of the four texels that filtering would read.";
        txs("d*") -> "v", Tex [] "Gives a texture's size.";
        lod("d*") -> "v", Tex [CONVERGENT QUAD] "Gives the level that tex would read, and the level before clamping.";
        query_levels("d*") -> "w", Tex [] "Gives a texture's number of levels.";
        texture_samples("d*") -> "w", Tex [] "Gives a texture's number of samples.";
        is_sparse_texels_resident("w") -> "b", None [] "Tests whether a residency code says that all texels were there.";
        image_deref_load("dvw") -> "v", None [READS] "Reads an image or subpass input at a coordinate and sample.";
        image_deref_store("dvwv") -> "", None [EFFECT] "Writes a texel at a coordinate and sample.";
        image_deref_atomic("dvwv*") -> "v", Atomic [EFFECT DIVERGENT] "Changes a texel, giving its old value.";
        image_deref_residency("dvw") -> "w", None [READS] "Gives the residency code of a texel.";
        image_deref_size("d") -> "v", None [] "Gives an image's size.";
        image_deref_samples("d") -> "w", None [] "Gives an image's number of samples.";

        ddx("v") -> "=", None [CONVERGENT QUAD] "Gives the change from one pixel to the next in x.";
        ddy("v") -> "=", None [CONVERGENT QUAD] "Gives the change from one pixel to the next in y.";
        ddx_fine("v") -> "=", None [CONVERGENT QUAD] "Gives ddx, in this pixel's own row.";
        ddy_fine("v") -> "=", None [CONVERGENT QUAD] "Gives ddy, in this pixel's own column.";
        ddx_coarse("v") -> "=", None [CONVERGENT QUAD] "Gives ddx, once for the quad.";
        ddy_coarse("v") -> "=", None [CONVERGENT QUAD] "Gives ddy, once for the quad.";

        barrier("") -> "", Barrier [EFFECT CONVERGENT] "Waits for other invocations, or orders memory accesses.";
        emit_vertex("") -> "", Index [EFFECT] "Sends the outputs to a stream as one vertex.";
        end_primitive("") -> "", Index [EFFECT] "Ends a stream's strip.";
        printf("*") -> "", Index [EFFECT] "Prints values with a format string, for a debugger.";
        shader_clock("") -> "v", Clock [EFFECT] "Reads a clock, as two words.";
        begin_invocation_interlock("") -> "", None [EFFECT CONVERGENT]
            "Waits until no other fragment of this pixel is in the critical section.";
        end_invocation_interlock("") -> "", None [EFFECT CONVERGENT] "Leaves the critical section.";

        set_vertex_and_primitive_count("ww") -> "", None [EFFECT CONVERGENT] "Gives the size of the workgroup's mesh.";
        launch_mesh_workgroups("www") -> "", None [EFFECT CONVERGENT]
            "Hands the task payload to a grid of mesh workgroups, and ends the invocation.";

        rq_initialize("ddwwvwvw") -> "", None [EFFECT]
            "Starts a query from a scene, ray flags, a cull mask, an origin, the least t, a direction and the most t.";
        rq_proceed("d") -> "b", None [EFFECT DIVERGENT] "Finds the next candidate, and tells whether there is one.";
        rq_confirm_intersection("d") -> "", None [EFFECT] "Commits the candidate, which is a triangle.";
        rq_generate_intersection("dw") -> "", None [EFFECT] "Commits a hit at some t on the candidate, which is a box.";
        rq_terminate("d") -> "", None [EFFECT] "Ends a query's search.";
        rq_load("d") -> "v", RayValue [READS DIVERGENT] "Reads something about a query's ray or an intersection.";

        trace_ray("dwwwwwvwvwd") -> "", None [EFFECT]
            "Traces a ray as rq_initialize would, with a record offset and stride, a miss index and a payload.";
        execute_callable("wd") -> "", None [EFFECT] "Runs the callable shader at an index, on some data.";
        report_ray_intersection("ww") -> "b", None [EFFECT DIVERGENT]
            "Offers a hit of some kind at some t, and tells whether it was accepted.";
        ignore_ray_intersection("") -> "", None [EFFECT] "Rejects the hit, and ends the invocation.";
        terminate_ray("") -> "", None [EFFECT] "Accepts the hit as the ray's last, and ends the invocation.";

        // The first operand is the matrix that is written, stored or asked about.
        cmat_construct("dv") -> "", Matrix [EFFECT] "Fills a cooperative matrix with one value.";
        cmat_copy("dd") -> "", Matrix [EFFECT] "Copies a cooperative matrix, converting its elements.";
        cmat_negate("dd") -> "", Matrix [EFFECT] "Negates each element of a cooperative matrix.";
        cmat_scale("ddv") -> "", Matrix [EFFECT] "Multiplies each element of a cooperative matrix by a scalar.";
        cmat_binary_op("ddd") -> "", Matrix [EFFECT] "Combines two cooperative matrices, element by element.";
        cmat_muladd("dddd") -> "", Matrix [EFFECT CONVERGENT] "Gives A * B + C, of cooperative matrices.";
        cmat_load("ddw") -> "", Matrix [EFFECT CONVERGENT]
            "Reads a cooperative matrix from an element of an array on, with a stride in such elements.";
        cmat_store("ddw") -> "", Matrix [EFFECT CONVERGENT] "Writes a cooperative matrix where cmat_load would read it.";
        cmat_insert("dwv") -> "", Matrix [EFFECT] "Sets one of this invocation's elements of a cooperative matrix.";
        cmat_extract("dw") -> "v", None [READS DIVERGENT] "Gives one of this invocation's elements of a cooperative matrix.";
        cmat_length("d") -> "w", None [] "Gives the number of a cooperative matrix's elements that an invocation has.";

        elect("") -> "b", None [CONVERGENT DIVERGENT] "Holds in the lowest active invocation alone.";
        vote_any("b") -> "b", None [CONVERGENT UNIFORM] "Tests whether any active invocation says yes.";
        vote_all("b") -> "b", None [CONVERGENT UNIFORM] "Tests whether every active invocation says yes.";
        vote_ieq("v") -> "b", None [CONVERGENT UNIFORM] "Tests whether all active invocations hold the same bits.";
        vote_feq("v") -> "b", None [CONVERGENT UNIFORM] "Tests whether all active invocations hold equal floats.";
        quad_vote_any("b") -> "b", None [CONVERGENT QUAD] "Tests whether any active invocation of the quad says yes.";
        quad_vote_all("b") -> "b", None [CONVERGENT QUAD] "Tests whether every active invocation of the quad says yes.";
        ballot("b") -> "v", None [CONVERGENT UNIFORM] "Gives a bit for each invocation: 32x4, or one 64-bit value.";
        inverse_ballot("v") -> "b", None [DIVERGENT] "Gives this invocation's bit of a ballot.";
        ballot_bitfield_extract("vw") -> "b", None [] "Gives one bit of a ballot.";
        ballot_bit_count_reduce("v") -> "w", None [] "Counts a ballot's bits.";
        ballot_bit_count_inclusive("v") -> "w", None [DIVERGENT] "Counts a ballot's bits up to this invocation's.";
        ballot_bit_count_exclusive("v") -> "w", None [DIVERGENT] "Counts a ballot's bits below this invocation's.";
        ballot_find_lsb("v") -> "w", None [] "Finds a ballot's lowest set bit.";
        ballot_find_msb("v") -> "w", None [] "Finds a ballot's highest set bit.";
        read_first_invocation("v") -> "=", None [CONVERGENT UNIFORM] "Gives the lowest active invocation's value.";
        read_invocation("vw") -> "=", None [CONVERGENT UNIFORM] "Gives the value of one invocation to all.";
        shuffle("vw") -> "=", None [CONVERGENT] "Gives the value of any invocation.";
        shuffle_xor("vw") -> "=", None [CONVERGENT] "Gives the value of the invocation whose index differs by a mask.";
        shuffle_up("vw") -> "=", None [CONVERGENT] "Gives the value of an invocation further down.";
        shuffle_down("vw") -> "=", None [CONVERGENT] "Gives the value of an invocation further up.";
        quad_broadcast("vw") -> "=", None [CONVERGENT QUAD] "Gives the value of one invocation of the quad.";
        quad_swap_horizontal("v") -> "=", None [CONVERGENT QUAD] "Gives the value of the neighbour in x.";
        quad_swap_vertical("v") -> "=", None [CONVERGENT QUAD] "Gives the value of the neighbour in y.";
        quad_swap_diagonal("v") -> "=", None [CONVERGENT QUAD] "Gives the value of the opposite corner.";
        reduce("v*") -> "=", Reduction [CONVERGENT DIVERGENT] "Combines the values of a subgroup or cluster.";
        inclusive_scan("v*") -> "=", Reduction [CONVERGENT DIVERGENT] "Combines the values up to this invocation's.";
        exclusive_scan("v*") -> "=", Reduction [CONVERGENT DIVERGENT] "Combines the values below this invocation's.";

        // What `lower_io` makes. The last operand is an offset in the units of the shader's type size.
        load_input("w") -> "v", Io [] "Reads an input.";
        load_per_vertex_input("ww") -> "v", Io [] "Reads an input of one of the primitive's vertices.";
        load_interpolated_input("vw") -> "v", Io [] "Interpolates an input with given barycentrics.";
        load_output("w") -> "v", Io [READS] "Reads an output.";
        load_per_vertex_output("ww") -> "v", Io [READS] "Reads an output of one of the patch's vertices.";
        store_output("vw") -> "", Io [EFFECT] "Writes an output.";
        store_per_vertex_output("vww") -> "", Io [EFFECT] "Writes an output of one of the patch's vertices.";
        load_uniform("w") -> "v", Io [] "Reads a uniform that is in no block.";
        load_ubo("ww") -> "v", None [] "Reads a uniform buffer, by its index and an offset in bytes.";
        load_barycentric_pixel("") -> "v", Barycentric [] "Gives the weights of two vertices at the pixel's centre.";
        load_barycentric_centroid("") -> "v", Barycentric [] "Gives the weights inside the covered area.";
        load_barycentric_sample("") -> "v", Barycentric [] "Gives the weights at the sample being shaded.";
        load_barycentric_at_sample("w") -> "v", Barycentric [CONVERGENT QUAD] "Gives the weights at any sample.";
        load_barycentric_at_offset("v") -> "v", Barycentric [CONVERGENT QUAD]
            "Gives the weights at an offset from the pixel's centre.";
        decl_reg("") -> "w", Register [READS] "Declares a register: an array of vectors that can be written again.";
        load_reg("ww") -> "v", None [READS] "Reads an element of a register.";
        store_reg("wwv") -> "", Index [EFFECT] "Writes the components in the mask to an element of a register.";

        // What the lowering of cooperative matrices makes. The offset is in bytes, and the value has any type.
        load_deref_offset("dw") -> "v", None [READS] "Reads memory at an offset from where a deref points.";
        store_deref_offset("dwv") -> "", None [EFFECT] "Writes memory at an offset from where a deref points.";

        // A back end's own instructions. The index is into a table of that back end's; passes know them by kind.
        target_value("*") -> "v", Index [] "Gives a value that depends on its operands alone.";
        target_load("*") -> "v", Index [READS] "Reads memory that can change.";
        target_quad("*") -> "v", Index [CONVERGENT QUAD] "Gives a value that depends on the other pixels of the quad.";
        target_effect("*") -> "", Index [EFFECT] "Writes memory or outputs.";
        target_atomic("*") -> "v", Index [EFFECT DIVERGENT] "Changes memory, giving its old value.";
    }
}
