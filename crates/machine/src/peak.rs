//! Where the most registers are live, and what they hold there. A back end works this out only for a shader that has
//! debug information.

use ir::{Handle, OriginId};

use crate::regalloc::{Graph, Instruction, Range, RegisterFile, Unit, live_out, liveness, pressure};

/// It is of the register file that limits occupancy. A *cell* is a number for one register of a temporary.
#[derive(Clone, Debug, Default)]
pub struct Peak {
    /// Of the first instruction after which the most are live.
    pub origin: OriginId,
    pub live: Vec<LiveCell>,
    /// All that the code has, in its order.
    pub writes: Vec<CellWrite>,
    /// Each cell that an instruction reads, with the origin of that instruction.
    pub reads: Vec<(usize, OriginId)>,
}

#[derive(Clone, Copy, Debug)]
pub struct LiveCell {
    pub cell: usize,
    /// Less than one where several values share a register.
    pub registers: f32,
}

#[derive(Clone, Copy, Debug)]
pub struct CellWrite {
    pub cell: usize,
    pub origin: OriginId,
    /// If the instruction is a plain move.
    pub copy_of: Option<usize>,
}

/// What using fewer registers would bring.
pub enum Prospect {
    Gain {
        /// The fewest that must go.
        registers: u32,
        /// Such as "12 waves per SIMD instead of 10".
        gain: String,
    },
    /// With the reason.
    NoGain(String),
}

impl Peak {
    /// For code that has been spilled, and still has its temporaries.
    pub fn of<I: Instruction, F: RegisterFile>(
        code: &Graph<I, F>,
        is_counted: impl Fn(F) -> bool,
        origin_of: impl Fn(&I) -> OriginId,
    ) -> Option<Self> {
        let ranges = liveness(code, &live_out(code).ok()?);
        let is_counted = |unit: Unit| is_counted(code.temps.file(unit));
        let insts: Vec<&I> = code.layout.iter().flat_map(|&block| &code.blocks[block].insts).collect();
        let counts = pressure::<2>(&ranges, insts.len(), |unit| is_counted(unit).into());
        let highest = (0..insts.len()).rev().max_by_key(|&index| counts[index][1])?;

        let mut peak = Self { origin: origin_of(insts[highest]), ..Self::default() };
        let is_live = |range: &Range| (range.start / 2..range.end / 2).contains(&(highest as u32));
        for (unit, ranges) in ranges.iter() {
            if is_counted(unit) && ranges.0.iter().any(is_live) {
                peak.live.push(LiveCell { cell: unit.index(), registers: 1.0 });
            }
        }
        for inst in insts {
            let origin = origin_of(inst);
            let copy_of = inst.copied_units().map(|[_, from]| from.index());
            inst.for_each_written(|unit| peak.writes.push(CellWrite { cell: unit.index(), origin, copy_of }));
            inst.for_each_read(|unit| peak.reads.push((unit.index(), origin)));
        }
        Some(peak)
    }
}
