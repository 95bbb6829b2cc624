//! Gives the two ends of a move the same registers, where they are never live together.

use std::cmp::Reverse;

use ir::{Handle, SideTable};

use super::liveness::Liveness;
use crate::mir::{Code, File, Operand, Temporaries, TupleId, Unit};

/// Tuples that have been put inside others. The outermost holds the live ranges of all.
#[derive(Default)]
pub struct Bundles {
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

    fn join(&mut self, temps: &Temporaries, live: &mut Liveness, ends: [Unit; 2]) {
        let mut ends = ends.map(|unit| temps.locate(self.resolve(temps, unit)));
        // The busier of two equals is the host, which keeps chains short and merging cheap.
        ends.sort_by_key(|&(tuple, _)| {
            (temps.tuples[tuple].dwords, live[temps.tuples[tuple].first].0.len(), Reverse(tuple))
        });
        let [(guest_id, guest_place), (host_id, host_place)] = ends;
        let guest = temps.tuples[guest_id];
        let host = temps.tuples[host_id];
        let Some(start) = host_place.checked_sub(guest_place) else { return };
        let fits = start + guest.dwords <= host.dwords
            && (host.file != File::Sgpr || start.is_multiple_of(guest.dwords.min(4)));
        // A bundle held to an argument's register would pin the file's size for longer than the argument does.
        if guest_id == host_id || guest.file != host.file || !fits || guest.fixed.or(host.fixed).is_some() {
            return;
        }
        let room = Operand::Temp(host.first, host.dwords).slice(start, guest.dwords);
        let pairs = room.units().zip(Operand::Temp(guest.first, guest.dwords).units());
        if pairs.clone().all(|(ours, theirs)| !live[ours].overlaps(&live[theirs])) {
            for (ours, theirs) in pairs {
                let ranges = std::mem::take(&mut live[theirs]);
                live[ours].absorb(&ranges);
            }
            self.inside[guest_id] = room.units().next();
        }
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
