//! Gives each bundle the lowest registers that are free wherever it is live. If a move joins it to one that has its
//! registers already, it tries those first.

use std::cmp::Reverse;

use ir::Arena;
use machine::regalloc::{Bundles, Instruction as _, Liveness, RegisterFile, RegisterMap, TupleId};

use crate::mir::{Class, Code, PerClass, Temporaries, Tuple, Unit};

/// The registers of all classes are numbered in one row. These are the places where each begins, which are aligned.
const ROW_STARTS: PerClass<u16> = [0, 256, 320];
pub const ROW_LENGTH: usize = 328;

/// Which bundles choose first.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Precedence {
    /// It is the quicker way.
    Earliest,
    /// Single registers then fill the gaps between tuples, rather than breaking up the room for them.
    Widest,
}

pub struct Assignment {
    /// In the row.
    pub places: Arena<Unit, Option<u16>>,
    /// One more than the highest register of each class.
    pub used: PerClass<u32>,
}

impl Assignment {
    pub fn number(&self, temps: &Temporaries, unit: Unit) -> u32 {
        (self.places[unit].expect("a live unit") - ROW_STARTS[temps.file(unit) as usize]).into()
    }
}

/// A unit of a bundle, and a unit of another whose register it should share.
#[derive(Clone, Copy)]
struct Affinity {
    ours: Unit,
    theirs: Unit,
}

/// Fails with the class that has too few registers.
pub fn assign(
    code: &Code,
    live: &Liveness,
    bundles: &Bundles,
    budget: PerClass<u32>,
    precedence: Precedence,
) -> Result<Assignment, Class> {
    let temps = &code.temps;
    let affinities = affinities(code, bundles);
    let mut map = RegisterMap::new(live, ROW_LENGTH);
    let mut assignment = Assignment { places: Arena::with_len(temps.units.len()), used: [0; 3] };
    for Turn { is_in_order, start, id, .. } in turns(temps, live, bundles, precedence) {
        let tuple = &temps.tuples[id];
        let class = tuple.file as usize;
        if is_in_order {
            map.now = start;
        }
        let row_start = ROW_STARTS[class];
        // A move is not worth more registers in all.
        let in_use = row_start..row_start + assignment.used[class] as u16;
        let first = tuple
            .fixed
            .or_else(|| {
                let mut wishes =
                    affinities[id].iter().flatten().filter_map(|&affinity| wish(temps, &assignment, tuple, affinity));
                wishes.find(|&first| {
                    first >= in_use.start && first + u16::from(tuple.dwords) <= in_use.end && map.is_free(tuple, first)
                })
            })
            .or_else(|| map.first_fit(tuple, row_start..row_start + budget[class] as u16))
            .ok_or(tuple.file)?;

        map.take(tuple, first);
        for (unit, place) in tuple.units().zip(first..) {
            assignment.places[unit] = Some(place);
        }
        assignment.used[class] = assignment.used[class].max(u32::from(first - row_start) + u32::from(tuple.dwords));
    }
    for unit in temps.units.handles() {
        assignment.places[unit] = assignment.places[bundles.resolve(temps, unit)];
    }
    Ok(assignment)
}

/// Where a tuple would have to begin for a move to be idle.
fn wish(
    temps: &Temporaries,
    assignment: &Assignment,
    tuple: &Tuple,
    Affinity { ours, theirs }: Affinity,
) -> Option<u16> {
    let (_, place) = temps.locate(ours);
    let first = assignment.places[theirs]?.checked_sub(place.into())?;
    first.is_multiple_of(tuple.file.alignment(tuple.dwords).into()).then_some(first)
}

/// The place of a bundle in the order of choosing.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Turn {
    /// Those that are not come first. The others follow in the order that they begin.
    is_in_order: bool,
    rank: Reverse<u8>,
    start: u32,
    id: TupleId,
}

fn turns(temps: &Temporaries, live: &Liveness, bundles: &Bundles, precedence: Precedence) -> Vec<Turn> {
    let mut turns = Vec::with_capacity(temps.tuples.len());
    for (id, tuple) in temps.tuples.iter().filter(|&(id, _)| bundles.is_outermost(id)) {
        let Some(start) = tuple.units().filter_map(|unit| Some(live[unit].hull()?.start)).min() else { continue };
        let rank = match precedence {
            _ if tuple.fixed.is_some() => u8::MAX,
            Precedence::Widest => tuple.dwords - 1,
            Precedence::Earliest => 0,
        };
        turns.push(Turn { is_in_order: rank == 0, rank: Reverse(rank), start, id });
    }
    turns.sort_unstable();
    turns
}

/// From the moves that coalescing has left.
fn affinities(code: &Code, bundles: &Bundles) -> Arena<TupleId, [Option<Affinity>; 2]> {
    let temps = &code.temps;
    let mut affinities = Arena::<TupleId, [Option<Affinity>; 2]>::with_len(temps.tuples.len());
    for ends in code.insts().filter_map(|inst| inst.copied_units()) {
        let [to, from] = ends.map(|unit| bundles.resolve(temps, unit));
        for (ours, theirs) in [(to, from), (from, to)] {
            if ours != theirs
                && let Some(free) = affinities[temps.units[ours]].iter_mut().find(|slot| slot.is_none())
            {
                *free = Some(Affinity { ours, theirs });
            }
        }
    }
    affinities
}
