//! Gives the two ends of a move the same registers, where they are never live together.

use std::cmp::Reverse;

use ir::{Handle, SideTable};

use super::liveness::Liveness;
use crate::mir::{Code, File, Operand, Temporaries, TupleId, Unit};

/// A bundle is a tuple with others placed inside it. The outermost holds the live ranges of all.
#[derive(Default)]
pub struct Bundles {
    /// For a tuple that has been placed inside another: the unit of that one where it begins.
    inside: SideTable<TupleId, Option<Unit>>,
}

impl Bundles {
    pub fn is_outermost(&self, tuple: TupleId) -> bool {
        self.inside[tuple].is_none()
    }

    /// The unit of an outermost tuple that stands for `unit`.
    pub fn resolve(&self, temps: &Temporaries, mut unit: Unit) -> Unit {
        while let (tuple, place) = temps.locate(unit)
            && let Some(start) = self.inside[tuple]
        {
            unit = Unit::new(start.index() + usize::from(place));
        }
        unit
    }

    /// Places the smaller of two bundles inside the other so that the two units coincide, if it can.
    fn join(&mut self, temps: &Temporaries, live: &mut Liveness, ends: [Unit; 2]) {
        let mut ends = ends.map(|unit| temps.locate(self.resolve(temps, unit)));
        // Of two of one size, the one with more ranges is the outer, which keeps chains short and merging cheap.
        ends.sort_by_key(|&(id, _)| {
            let tuple = &temps.tuples[id];
            (tuple.dwords, live[tuple.first].0.len(), Reverse(id))
        });
        let [(inner_id, inner_place), (outer_id, outer_place)] = ends;
        let inner = temps.tuples[inner_id];
        let outer = temps.tuples[outer_id];
        if inner_id == outer_id || inner.file != outer.file {
            return;
        }
        // A bundle held to an argument's register would pin the file's size for longer than the argument does.
        if inner.fixed.is_some() || outer.fixed.is_some() {
            return;
        }
        let Some(start) = outer_place.checked_sub(inner_place) else { return };
        let is_aligned = outer.file != File::Sgpr || start.is_multiple_of(inner.dwords.min(4));
        if start + inner.dwords > outer.dwords || !is_aligned {
            return;
        }

        let room = outer.whole().slice(start, inner.dwords);
        let pairs = room.units().zip(inner.whole().units());
        if pairs.clone().any(|(ours, theirs)| live[ours].overlaps(&live[theirs])) {
            return;
        }
        for (ours, theirs) in pairs {
            let ranges = std::mem::take(&mut live[theirs]);
            live[ours].absorb(&ranges);
        }
        self.inside[inner_id] = room.units().next();
    }
}

/// Moves in inner loops come first.
pub fn coalesce(code: &Code, live: &mut Liveness) -> Bundles {
    let mut blocks: Vec<_> = code.layout.iter().map(|&block| &code.blocks[block]).collect();
    blocks.sort_by_key(|block| Reverse(block.loop_depth));
    let mut bundles = Bundles { inside: SideTable::with_len(code.temps.tuples.len()) };
    for inst in blocks.into_iter().flat_map(|block| &block.insts) {
        if let Some((Operand::Temp(to, _), Operand::Temp(from, _))) = inst.as_move() {
            bundles.join(&code.temps, live, [to, from]);
        }
    }
    bundles
}
