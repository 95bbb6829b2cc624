//! What an opcode does, in words, put together from the parts of its mnemonic.

use super::{Flags, Format, Opcode};

/// Mnemonics without their unit and types, and what they mean. Sources are a, b and c.
#[rustfmt::skip]
const STEMS: &[(&str, &str)] = &[
    ("mov movk", "Copies a value"),
    ("cmov cmovk", "Copies a value if SCC is set"),
    ("swap", "Exchanges two values"),
    ("movrels", "Reads the register that M0 indexes"),
    ("movreld", "Writes the register that M0 indexes"),
    ("cselect", "Picks a if SCC is set, else b"),
    ("cndmask", "Picks b in the lanes of the mask, and a in the others"),
    ("add add_nc addk", "Adds"),
    ("sub sub_nc", "Subtracts b from a"),
    ("subrev subrev_nc", "Subtracts a from b"),
    ("add_co", "Adds, and gives the carries as a lane mask"),
    ("sub_co subrev_co", "Subtracts, and gives the borrows as a lane mask"),
    ("addc add_co_ci", "Adds with a carry in and out"),
    ("subb sub_co_ci subrev_co_ci", "Subtracts with a borrow in and out"),
    ("add3", "Adds three values"),
    ("abs", "Takes the magnitude"),
    ("absdiff", "Takes the magnitude of a - b"),
    ("sad", "Adds the magnitude of a - b to c"),
    ("inc", "Counts up, wrapping at a bound"),
    ("dec", "Counts down, wrapping at a bound"),
    ("mul mulk", "Multiplies"),
    ("mul_lo", "Gives the low half of the product"),
    ("mul_hi", "Gives the high half of the product"),
    ("mul_dx9_zero", "Multiplies, with zero times anything giving zero"),
    ("fma_dx9_zero", "Gives a * b + c, with zero times anything giving zero"),
    ("mad", "Gives a * b + c"),
    ("fma", "Gives a * b + c, rounded once"),
    ("fmac", "Adds a * b to the destination, rounding once"),
    ("fmamk", "Gives a * constant + c, rounded once"),
    ("fmaak", "Gives a * b + constant, rounded once"),
    ("fma_mix fma_mixlo fma_mixhi", "Gives a * b + c, of halves and floats mixed"),
    ("dot2 dot2acc", "Adds the dot product of two pairs to a sum"),
    ("dot4 dot4_iu8", "Adds the dot product of four pairs of bytes to c"),
    ("wmma_16x16x16 wmma_16x16x16_iu8", "Gives a * b + c, of 16 by 16 matrices that are spread over the wave"),
    ("min smin umin", "Takes the smaller"),
    ("max smax umax", "Takes the larger"),
    ("min3", "Takes the least of three"),
    ("max3", "Takes the greatest of three"),
    ("med3", "Takes the middle one of three, which is a clamp"),
    ("maxmin", "Gives min(max(a, b), c)"),
    ("minmax", "Gives max(min(a, b), c)"),
    ("rcp rcp_iflag", "Approximates 1 / a"),
    ("rsq", "Approximates 1 / sqrt(a)"),
    ("sqrt", "Approximates the square root"),
    ("exp", "Approximates 2 to the power a"),
    ("log", "Approximates the logarithm to base 2"),
    ("sin", "Approximates the sine of a number of whole turns"),
    ("cos", "Approximates the cosine of a number of whole turns"),
    ("floor", "Rounds down"),
    ("ceil", "Rounds up"),
    ("trunc", "Rounds towards zero"),
    ("rndne", "Rounds to nearest, ties to even"),
    ("fract", "Gives a - floor(a)"),
    ("ldexp", "Multiplies a by 2 to the power b"),
    ("frexp_exp", "Takes a float's exponent"),
    ("frexp_mant", "Takes a float's significand"),
    ("div_scale", "Scales an operand of an exact division"),
    ("div_fmas", "Does the last step of an exact division"),
    ("div_fixup", "Puts right the special cases of a division"),
    ("cvt", "Converts to the first type from the second"),
    ("cvt_nearest", "Converts to the nearest integer"),
    ("cvt_floor", "Converts to an integer, rounding down"),
    ("cvt_off", "Turns four bits into an offset in sixteenths of a pixel"),
    ("cvt_ubyte0 cvt_ubyte1 cvt_ubyte2 cvt_ubyte3", "Converts one byte of a word to a float"),
    ("cvt_pk", "Converts and packs into one word"),
    ("cvt_pk_rtz", "Packs two floats as halves, rounding towards zero"),
    ("cvt_pk_norm", "Packs two floats as normalised 16-bit integers"),
    ("pack pack_ll pack_lh pack_hh pack_hl", "Joins two 16-bit halves"),
    ("sext", "Extends the sign"),
    ("cubeid", "Finds the cube face that a direction points at"),
    ("cubema", "Gives twice the major axis of a direction"),
    ("cubesc cubetc", "Gives a coordinate on the cube face, still to be divided by the major axis"),
    ("not", "Flips every bit"),
    ("and", "Gives a & b"),
    ("or", "Gives a | b"),
    ("xor", "Gives a ^ b"),
    ("nand", "Gives ~(a & b)"),
    ("nor", "Gives ~(a | b)"),
    ("xnor", "Gives ~(a ^ b)"),
    ("and_not1", "Gives a & ~b"),
    ("or_not1", "Gives a | ~b"),
    ("or3", "Gives a | b | c"),
    ("xor3", "Gives a ^ b ^ c"),
    ("and_or", "Gives (a & b) | c"),
    ("xad", "Gives (a ^ b) + c"),
    ("lshl", "Shifts a left by b"),
    ("lshr", "Shifts a right by b"),
    ("ashr", "Shifts a right by b, keeping the sign"),
    ("lshlrev", "Shifts b left by a"),
    ("lshrrev", "Shifts b right by a"),
    ("ashrrev", "Shifts b right by a, keeping the sign"),
    ("lshl_add", "Gives (a << b) + c"),
    ("add_lshl", "Gives (a + b) << c"),
    ("lshl_or", "Gives (a << b) | c"),
    ("lshl1_add lshl2_add lshl3_add lshl4_add", "Shifts a left by the number in the name, and adds b"),
    ("alignbit alignbyte", "Takes a word from within two, at an offset"),
    ("perm", "Picks four of the eight bytes of two words"),
    ("bfe", "Extracts a bit field"),
    ("bfi", "Takes b where a has ones, and c elsewhere"),
    ("bfm", "Makes a mask from a width and an offset"),
    ("brev bfrev", "Reverses the bits"),
    ("bitreplicate", "Doubles every bit"),
    ("bitset0", "Clears one bit"),
    ("bitset1", "Sets one bit"),
    ("bitcmp0", "Tests whether a bit is clear"),
    ("bitcmp1", "Tests whether a bit is set"),
    ("bcnt0", "Counts the clear bits"),
    ("bcnt1", "Counts the set bits"),
    ("bcnt", "Counts the set bits of a, and adds b"),
    ("ctz", "Counts trailing zeros; -1 for zero"),
    ("clz", "Counts leading zeros; -1 for zero"),
    ("cls", "Counts the leading bits that equal the sign"),
    ("wqm", "Widens a lane mask to whole quads, so that helper lanes run for derivatives"),
    ("mbcnt_lo mbcnt_hi", "Counts the bits of a mask that lie below this lane, and adds b"),
    ("readfirstlane", "Copies the first active lane to a scalar register"),
    ("readlane", "Copies one lane to a scalar register"),
    ("writelane", "Copies a scalar to one lane"),
    ("permlane16", "Shuffles lanes within each row of 16"),
    ("permlanex16", "Reads lanes of the other row of 16"),
    ("permlane64", "Exchanges the halves of a 64-lane wave"),
    ("swizzle", "Shuffles lanes by a fixed pattern"),
    ("permute", "Sends each lane's value to the lane it names"),
    ("bpermute", "Fetches the value of the lane that each lane names"),
    ("interp_p10", "Does the first half of an interpolation: P0 + i * P10"),
    ("interp_p1", "Does the first half of an interpolation, from LDS: P0 + i * P10"),
    ("interp_mov", "Reads one of an attribute's three vertex terms from LDS"),
    ("interp_p2", "Does the second half of an interpolation: adds j * P20"),
    ("param_load", "Loads an attribute's three vertex terms into the lanes of each quad"),
    ("load", "Loads"),
    ("store", "Stores"),
    ("load_2addr load_2addr_stride64", "Loads from two offsets"),
    ("store_2addr store_2addr_stride64", "Stores at two offsets"),
    ("load_d16 load_d16_hi", "Loads into half of a register"),
    ("store_d16_hi", "Stores the high half of a register"),
    ("load_format", "Loads an element and converts it from its format"),
    ("store_format", "Converts an element to its format and stores it"),
    ("load_mip", "Fetches a texel of a given level"),
    ("store_mip", "Writes a texel of a given level"),
    ("ordered_count", "Waits until the groups before this one have added to a counter, and then adds to it"),
    ("ordered_add", "Adds to a counter if the groups before this one have done so"),
    ("storexchg", "Exchanges a value"),
    ("cmpswap cmpstore cmpst", "Stores a value if the old one is as expected"),
    ("sample", "Samples with filtering"),
    ("gather4", "Fetches one channel of four neighbouring texels"),
    ("bvh64_intersect_ray", "Tests a ray against a triangle, or against the four boxes of a node of a scene"),
    ("get_lod", "Gives the level that a sample would read"),
    ("get_resinfo", "Gives a size and a number of levels"),
    ("gl0_inv gl1_inv dcache_inv inv", "Invalidates a cache, so that later loads see others' stores"),
    ("getpc", "Gives the address of the next instruction"),
    ("setpc", "Jumps to an address"),
    ("branch", "Jumps"),
    ("cbranch_scc0", "Jumps if SCC is clear"),
    ("cbranch_scc1", "Jumps if SCC is set"),
    ("cbranch_vccz", "Jumps if VCC is zero"),
    ("cbranch_vccnz", "Jumps unless VCC is zero"),
    ("cbranch_execz", "Jumps if no lane is active"),
    ("cbranch_execnz", "Jumps if any lane is active"),
    ("waitcnt", "Waits until at most so many vector loads (vmcnt), scalar or LDS accesses (lgkmcnt) and exports (expcnt) are pending"),
    ("waitcnt_vscnt", "Waits until at most so many vector stores are pending"),
    ("waitcnt_depctr", "Waits for results that the hardware does not track, to avoid a hazard"),
    ("wait_loadcnt", "Waits until at most so many vector loads are pending"),
    ("wait_storecnt", "Waits until at most so many vector stores are pending"),
    ("wait_samplecnt", "Waits until at most so many texture samples are pending"),
    ("wait_bvhcnt", "Waits until at most so many tests of rays are pending"),
    ("wait_expcnt", "Waits until at most so many exports and loads of attributes are pending"),
    ("wait_dscnt", "Waits until at most so many LDS accesses are pending"),
    ("wait_kmcnt", "Waits until at most so many scalar loads and messages are pending"),
    ("wait_loadcnt_dscnt", "Waits for vector loads, counted in the high byte, and LDS accesses, counted in the low one"),
    ("wait_storecnt_dscnt", "Waits for vector stores, counted in the high byte, and LDS accesses, counted in the low one"),
    ("delay_alu", "Says which earlier result the next instruction needs, so that other waves run meanwhile"),
    ("clause", "Keeps the next memory instructions together, with no other wave's in between"),
    ("barrier barrier_wait", "Waits for the other waves of the workgroup"),
    ("barrier_signal", "Tells the other waves of the workgroup that this one has come to the barrier"),
    ("sendmsg", "Sends a message to fixed-function hardware"),
    ("sendmsg_rtn", "Asks fixed-function hardware for a value, such as the device's clock"),
    ("getreg", "Reads a hardware register, such as the count of cycles"),
    ("setreg", "Writes a hardware register, such as the address of scratch memory"),
    ("memrealtime", "Reads the device's clock"),
    ("wait_event", "Waits until earlier fragments at the same pixels have left their critical sections"),
    ("endpgm", "Ends the wave"),
    ("code_end", "Pads the end of the code"),
    ("nop", "Does nothing"),
    ("sleep", "Pauses the wave"),
    ("setprio", "Sets the wave's priority"),
    ("set_inst_prefetch_distance", "Sets how far ahead code is fetched"),
    ("round_mode", "Sets how floats are rounded"),
    ("denorm_mode", "Sets whether denormals are kept"),
];

const RELATIONS: &[(&str, &str)] = &[
    ("eq", "a == b"),
    ("lg", "a < b or a > b"),
    ("ne", "a != b"),
    ("neq", "a != b"),
    ("lt", "a < b"),
    ("le", "a <= b"),
    ("gt", "a > b"),
    ("ge", "a >= b"),
    ("nlt", "!(a < b)"),
    ("nle", "!(a <= b)"),
    ("ngt", "!(a > b)"),
    ("nge", "!(a >= b)"),
    ("nlg", "a == b, or either is NaN"),
    ("o", "neither is NaN"),
    ("u", "either is NaN"),
    ("class", "a is of the kinds that the mask b lists: NaN, infinite, normal and so on"),
];

const REMARKS: &[(Flags, &str)] = &[
    (Flags::BIAS, "It biases the level."),
    (Flags::LOD, "It is given the level."),
    (Flags::LOD_ZERO, "It reads level 0."),
    (Flags::GRADIENTS, "It is given the gradients."),
    (Flags::MIN_LOD, "It is given a least level."),
    (Flags::COMPARE, "It compares depths."),
    (Flags::OFFSETS, "It adds a texel offset."),
    (Flags::TRANSCENDENTAL, "It runs on the slower transcendental unit."),
    (Flags::WRITES_EXEC, "It changes which lanes are active."),
    (Flags::WRITES_SCC, "It sets SCC."),
];

/// What a part of a mnemonic such as `f32` means, if it is a type.
fn type_name(word: &str) -> Option<String> {
    let (letter, bits) = word.split_at_checked(1)?;
    let bits: u32 = bits.parse().ok()?;
    Some(match letter {
        "b" => format!("{bits} bits"),
        "f" => format!("{bits}-bit float"),
        "i" => format!("{bits}-bit signed"),
        "u" => format!("{bits}-bit unsigned"),
        _ => return None,
    })
}

/// What the parts of a mnemonic between its unit and its types mean.
fn action(words: &[&str]) -> Option<String> {
    let find = |table: &[(&str, &'static str)], key: &str| {
        table.iter().find(|(names, _)| names.split(' ').any(|name| name == key)).map(|&(_, text)| text)
    };
    Some(match words {
        ["cmp" | "cmpk" | "cmpx", relation] => format!("Tests whether {}", find(RELATIONS, relation)?),
        [.., "wrexec"] => "Combines the exec mask with another, and keeps a copy of the result".into(),
        [.., "saveexec"] => "Saves the exec mask and combines it with another, to enter a divergent branch".into(),
        ["pk", rest @ ..] => format!("{}, for two 16-bit values at once", action(rest)?),
        ["buffer" | "atomic" | "s", rest @ ..] | [rest @ .., "rtn" | "x" | "xy" | "xyz" | "xyzw"] => action(rest)?,
        [stem @ ("sample" | "gather4"), ..] => find(STEMS, stem)?.into(),
        _ => find(STEMS, &words.join("_"))?.into(),
    })
}

impl Opcode {
    /// There is none for an opcode whose stem has no row.
    pub fn explanation(self) -> Option<String> {
        let words = self.info().mnemonic.split('_').skip(1).filter(|word| !word.starts_with("gfx"));
        let (types, stem): (Vec<&str>, Vec<&str>) = words.partition(|word| type_name(word).is_some());
        let place = match self.format() {
            Format::Exp => {
                return Some("Exports a position, a primitive, a colour or a depth to fixed-function hardware.".into());
            }
            _ if self.is_control() || self == Self::global_inv => "",
            _ if self.has(Flags::SCALAR_DEF) && self.has(Flags::TRANSCENDENTAL) => " Once for the whole wave.",
            _ if self.has(Flags::RAY | Flags::MATRIX | Flags::GDS) => "",
            Format::Smem => " Scalar memory: one access for the whole wave.",
            Format::Ds | Format::Ldsdir => " It goes through LDS, the workgroup's shared memory.",
            Format::Mubuf | Format::Mtbuf => " Each lane accesses a buffer, through its descriptor.",
            Format::Global => " Each lane accesses memory by a 64-bit address.",
            Format::Scratch => " Each lane accesses its private memory.",
            Format::Mimg => " Each lane accesses an image, through its descriptor.",
            format if format.is_valu() => " Vector unit: once for each active lane.",
            _ => " Scalar unit: once for the whole wave.",
        };
        let mut text = action(&stem)?;
        if self.info().atomic.is_some() {
            text += ", atomically";
        }
        if !types.is_empty() {
            let names: Vec<_> = types.into_iter().filter_map(type_name).collect();
            text += &format!(" ({})", names.join(", "));
        }
        text.push('.');
        text += place;
        for &(flag, remark) in REMARKS {
            if self.has(flag) {
                text.push(' ');
                text += remark;
            }
        }
        Some(text)
    }
}
