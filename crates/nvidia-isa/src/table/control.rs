//! What the threads of a warp do together, and how they part and meet.

use super::terms::*;
use crate::Generation::{Sm89, Sm90};
use crate::Opcode::*;
use crate::layout::Field::{self, Text};
use crate::layout::{Kind, Row, Slot, Spelling, bits};
use crate::{File, Flags, Key, Operation, Shuffle, Special, Type, Vote as Votes};

const SHUFFLE: &[Field] = &[choice(
    Key::Shuffle,
    58,
    2,
    spellings!(Shuffle: Index = 0 ".IDX", Up = 1 ".UP", Down = 2 ".DOWN", Butterfly = 3 ".BFLY"),
)];
const LANE: Slot = unsigned(1, 53, 5);
const LIMITS: Slot = unsigned(2, 40, 13);

const VOTE: &[Field] = &[choice(Key::Vote, 72, 2, spellings!(Votes: All = 0 ".ALL", Any = 1 ".ANY", Equal = 2 ".EQ"))];
const MATCH_TYPE: Field = choice(Key::DataType, 73, 1, spellings!(Type: U32 = 0 "", U64 = 1 ".U64"));
const REDUCTION: Field = choice(
    Key::Operation,
    78,
    3,
    spellings!(Operation: And = 0 "", Or = 1 ".OR", Xor = 2 ".XOR", Add = 3 ".SUM", Min = 4 ".MIN", Max = 5 ".MAX"),
);

const SPECIALS: &[Spelling] = spellings!(Special:
        LaneId = 0 "SR_LANEID", VirtualConfiguration = 2 "SR_VIRTCFG", VirtualId = 3 "SR_VIRTID",
        PrimitiveType = 16 "SR_PRIM_TYPE", InvocationId = 17 "SR_INVOCATION_ID", ThreadKill = 19 "SR_THREAD_KILL",
        InvocationInfo = 29 "SR_INVOCATION_INFO",
        ThreadId = 32 "SR_TID", ThreadIdX = 33 "SR_TID.X", ThreadIdY = 34 "SR_TID.Y", ThreadIdZ = 35 "SR_TID.Z",
        GroupIdX = 37 "SR_CTAID.X", GroupIdY = 38 "SR_CTAID.Y", GroupIdZ = 39 "SR_CTAID.Z",
        EqMask = 56 "SR_EQMASK", LtMask = 57 "SR_LTMASK", LeMask = 58 "SR_LEMASK", GtMask = 59 "SR_GTMASK",
        GeMask = 60 "SR_GEMASK",
        ClockLow = 80 "SR_CLOCKLO", ClockHigh = 81 "SR_CLOCKHI", TimerLow = 82 "SR_GLOBALTIMERLO",
        TimerHigh = 83 "SR_GLOBALTIMERHI", ShadingRate = 132 "SR_VARIABLE_RATE", Zero = 255 "SRZ",
        GroupInCluster = 136 "SR_CgaCtaId",
);
/// Only Hopper has the last.
const SPECIAL: Slot = named(Key::Special, bits(72, 8), SPECIALS.split_at(SPECIALS.len() - 1).0);
const HOPPER_SPECIAL: Slot = named(Key::Special, bits(72, 8), SPECIALS);
const S2R: Row = row(S2r, "S2R", 0x919, &[], &[D, SPECIAL]);

#[rustfmt::skip]
pub(super) const WARP: &[Row] = &[
    row(Shfl, "SHFL", 0x389, SHUFFLE, &[p(1), D, register(0, 24), register(1, 32), register(2, 64)]),
    row(Shfl, "SHFL", 0x589, SHUFFLE, &[p(1), D, register(0, 24), register(1, 32), LIMITS]),
    row(Shfl, "SHFL", 0x989, SHUFFLE, &[p(1), D, register(0, 24), LANE, register(2, 64)]),
    row(Shfl, "SHFL", 0xf89, SHUFFLE, &[p(1), D, register(0, 24), LANE, LIMITS]),
    row(Vote, "VOTE", 0x806, VOTE, &[D.optional(), p(1), condition(0)]),
    row(Vote, "VOTEU", 0x886, VOTE, &[UNIFORM_D.optional(), destination(1, File::UniformPredicate, 81), condition(0)]),
    row(Match, "MATCH", 0x3a1, &[choice(Key::Vote, 79, 1, spellings!(Votes: All = 0 ".ALL")), MATCH_TYPE],
        &[p(1), D, register(0, 24)]),
    row(Match, "MATCH", 0x3a1, &[choice(Key::Vote, 79, 1, spellings!(Votes: Any = 1 ".ANY")), MATCH_TYPE, NO_P],
        &[D, register(0, 24)]),
    row(Redux, "REDUX", 0x3c4, &[REDUCTION, choice(Key::DataType, 73, 1, spellings!(Type: U32 = 0 "", S32 = 1 ".S32"))],
        &[UNIFORM_D, register(0, 24)]),
    row(R2ur, "R2UR", 0x3c2, &[NO_P], &[UNIFORM_D, register(0, 24)]).until(Sm89),
    row(R2ur, "R2UR", 0x2ca, &[NO_P], &[UNIFORM_D, register(0, 24)]).since(Sm90),
    S2R.until(Sm89),
    S2R.since(Sm90).slots(&[D, HOPPER_SPECIAL]),
    S2R.uniform("S2UR", 0x9c3).until(Sm89),
    S2R.uniform("S2UR", 0x9c3).since(Sm90).slots(&[D, HOPPER_SPECIAL]),
    row(Cs2r, "CS2R", 0x805, &[choice(Key::DataType, 80, 1, spellings!(Type: U32 = 0 ".32", U64 = 1 ""))],
        &[D, SPECIAL]),
];

/// A second predicate, beside the guard, that is true.
const ALWAYS: Field = fixed(87, 4, 7);
const BARRIER: Slot = source(0, File::Barrier, 16);
const TARGET: Slot = slot(0, Kind::Target(bits(34, 0), bits(34, 48)));
const HOPPER_TARGET: Slot = slot(0, Kind::Target(bits(16, 8), bits(34, 48)));
const UNIFORM_BRANCH: &[Field] = &[Text(".U"), fixed(32, 2, 1), set(91), ALWAYS];
const UNIFORM_CONDITION: Slot = source(1, File::UniformPredicate, 24);

#[rustfmt::skip]
pub(super) const BRANCHES: &[Row] = &[
    row(Bra, "BRA", 0x947, &[fixed(32, 2, 0), ALWAYS], &[TARGET]).until(Sm89),
    row(Bra, "BRA", 0x947, &[fixed(32, 2, 0), ALWAYS], &[HOPPER_TARGET]).since(Sm90),
    row(Bra, "BRA", 0x947, &[fixed(32, 2, 0)], &[condition(1), TARGET]).until(Sm89),
    row(Bra, "BRA", 0x947, &[fixed(32, 2, 0)], &[condition(1), HOPPER_TARGET]).since(Sm90),
    row(Bra, "BRA", 0x547, UNIFORM_BRANCH, &[UNIFORM_CONDITION, TARGET]).until(Sm89),
    row(Bra, "BRA", 0x547, UNIFORM_BRANCH, &[UNIFORM_CONDITION, HOPPER_TARGET]).since(Sm90),
    row(Bssy, "BSSY", 0x945, &[ALWAYS],
        &[destination(0, File::Barrier, 16), slot(0, Kind::Target(bits(34, 0), bits(34, 30)))]),
    row(Bsync, "BSYNC", 0x941, &[ALWAYS], &[BARRIER]),
    row(Break, "BREAK", 0x942, &[ALWAYS], &[BARRIER]),
    row(Bmov, "BMOV", 0x355, &[Text(".32"), flag(Flags::CLEAR, 84, ".CLEAR")], &[D, source(0, File::Barrier, 24)]),
    row(Bmov, "BMOV", 0x356, &[Text(".32")], &[destination(0, File::Barrier, 24), register(0, 32)]),
    row(Warpsync, "WARPSYNC", 0x948, &[ALWAYS], &[unsigned(0, 32, 32)]).until(Sm89),
    row(Warpsync, "WARPSYNC", 0x948, &[Text(".ALL"), ALWAYS], &[slot(0, Kind::Implied(u32::MAX))]).since(Sm90),
    row(Yield, "YIELD", 0x946, &[ALWAYS], &[]),
    row(Bar, "BAR", 0xb1d, &[Text(".SYNC"), fixed(77, 3, 0), flag(Flags::DEFER_BLOCKING, 80, ".DEFER_BLOCKING")],
        &[unsigned(0, 54, 4)]),
    row(Kill, "KILL", 0x95b, &[ALWAYS], &[]),
    row(Exit, "EXIT", 0x94d, &[ALWAYS], &[]),
    row(Nop, "NOP", 0x918, &[], &[]),
];
