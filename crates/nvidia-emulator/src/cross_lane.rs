//! What the threads of a warp do together.

use nvidia_isa::{Flags, Instruction, Opcode, Shuffle, Type, Vote, WARP_SIZE};

use crate::Warp;
use crate::fault::{Fault, require};
use crate::memory::apply;
use crate::warp::{Lanes, each, lanes_where};

pub(crate) fn execute(instruction: &Instruction, warp: &mut Warp, lanes: Lanes) -> Result<(), Fault> {
    let modifiers = &instruction.modifiers;
    let source = instruction.sources[0];
    let first = lanes.trailing_zeros() as usize;
    // Every lane reads before any writes.
    let values: [u64; WARP_SIZE] = std::array::from_fn(|lane| match modifiers.data_type {
        Type::U64 => warp.pair(source, lane),
        _ => warp.word(source, 0, lane).into(),
    });
    let agreeing_with = |lane: usize| lanes & lanes_where(|other| values[other] == values[lane]);

    let outcome = |lane: usize| -> (u32, bool) {
        match instruction.opcode {
            Opcode::Shfl => {
                let [distance, limits] = [1, 2].map(|index| warp.word(instruction.sources[index], 0, lane));
                let other = shuffled_lane(modifiers.shuffle, lane as u32, distance, limits);
                (values[other.unwrap_or(lane)] as u32, other.is_some())
            }
            Opcode::Vote => {
                let ballot = lanes & warp.holds(source);
                let verdict = match modifiers.vote {
                    Vote::All => ballot == lanes,
                    Vote::Any => ballot != 0,
                    Vote::Equal => ballot == lanes || ballot == 0,
                };
                (ballot, verdict)
            }
            Opcode::Match if modifiers.vote == Vote::Any => (agreeing_with(lane), false),
            Opcode::Match if agreeing_with(lane) == lanes => (lanes, true),
            Opcode::Match => (0, false),
            Opcode::Redux => {
                let combine = |left: u64, right: u64| apply(modifiers, left, right, 0);
                (each(lanes).map(|other| values[other]).reduce(combine).unwrap_or(0) as u32, false)
            }
            _ => (values[first] as u32, false),
        }
    };
    let outcomes: Vec<(usize, (u32, bool))> = each(lanes).map(|lane| (lane, outcome(lane))).collect();
    if instruction.opcode == Opcode::R2ur {
        require(agreeing_with(first) == lanes, "the threads must agree on what goes to a uniform register")?;
    }

    for (lane, (word, predicate)) in outcomes {
        warp.put(instruction.destinations[0], lane, [word]);
        warp.put(instruction.destinations[1], lane, [predicate.into()]);
    }
    if instruction.has(Flags::CLEAR) {
        warp.put(source.register(), first, [0]);
    }
    Ok(())
}

/// The lane that a shuffle reads, unless that lies outside the reader's segment of the warp.
fn shuffled_lane(shuffle: Shuffle, lane: u32, distance: u32, limits: u32) -> Option<usize> {
    let distance = distance & 31;
    let fixed_bits = limits >> 8 & 31;
    let segment = lane & fixed_bits;
    let limit = segment | limits & 31 & !fixed_bits;
    let other = match shuffle {
        Shuffle::Up => return lane.checked_sub(distance).filter(|&other| other >= limit).map(|other| other as usize),
        Shuffle::Index => segment | distance & !fixed_bits,
        Shuffle::Down => lane + distance,
        Shuffle::Butterfly => lane ^ distance,
    };
    (other <= limit).then_some(other as usize)
}
