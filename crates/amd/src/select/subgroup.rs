//! Instructions that read other lanes: derivatives, ballots, shuffles, reductions and scans.

use ir::{Flags, Imm, Op, Value};

use super::Selector;
use super::emit::QuadDelta;
use super::float::by_width;
use crate::isa::Opcode::{self, *};
use crate::isa::{Bits, Dpp, DppControl, Format, Reg, WaveSize};
use crate::mir::{File, Operand};

/// For `v_permlanex16_b32`, which takes four bits for each lane: all read the last lane of the other row.
const LAST_LANE_SELECTORS: Operand = Operand::Const(Bits(0xffff_ffff));
/// DPP works within rows of this many lanes.
const ROW_LANES: u8 = 16;
const ALL_ROWS: u8 = 0b1111;
const LOWER_ROWS: u8 = 0b0011;
const UPPER_ROWS: u8 = 0b1100;
/// How many of the last coarse derivatives are searched for one of the same value.
const REMEMBERED_DELTAS: usize = 16;

/// Each lane reads the one of its quad that `lanes` names, active or not.
pub fn quad(lanes: [u8; 4]) -> Dpp {
    Dpp { fetch_inactive: true, ..Dpp::new(DppControl::quad_perm(lanes)) }
}

/// Leaves a lane as it is if it has no source, or is in none of the rows.
fn partial(control: DppControl, row_mask: u8) -> Dpp {
    Dpp { bound_ctrl: false, row_mask, ..Dpp::new(control) }
}

/// Moves nothing, and leaves the lanes of other rows as they are.
fn only_rows(row_mask: u8) -> Dpp {
    partial(DppControl::quad_perm([0, 1, 2, 3]), row_mask)
}

fn combiner(op: Op) -> Option<Opcode> {
    Some(match op {
        Op::iadd => v_add_nc_u32,
        Op::imul => v_mul_lo_u32,
        Op::imin => v_min_i32,
        Op::imax => v_max_i32,
        Op::umin => v_min_u32,
        Op::umax => v_max_u32,
        Op::iand => v_and_b32,
        Op::ior => v_or_b32,
        Op::ixor => v_xor_b32,
        Op::fadd => v_add_f32,
        Op::fmul => v_mul_f32,
        Op::fmin => v_min_f32,
        Op::fmax => v_max_f32,
        _ => return None,
    })
}

impl Selector<'_> {
    pub fn cross_lane(&mut self, value: Value) -> Option<Operand> {
        let op = self.op(value);
        let args = self.args(value);
        let source = self.get(*args.first()?);
        let constant = args.get(1).and_then(|&arg| self.function.scalar_constant(arg)).unwrap_or(0) as u8;
        Some(match op {
            Op::ballot => self.active_lanes_where(args[0]),
            Op::quad_vote_any => {
                let ayes = self.active_lanes_where(args[0]);
                self.mask_op(s_wqm_b32, &[ayes])
            }
            Op::ddx | Op::ddx_coarse => self.coarse_difference(value, 1)?,
            Op::ddy | Op::ddy_coarse => self.coarse_difference(value, 2)?,
            Op::ddx_fine => self.difference(value, [1, 1, 3, 3], [0, 0, 2, 2])?,
            Op::ddy_fine => self.difference(value, [2, 3, 2, 3], [0, 1, 0, 1])?,
            Op::reduce | Op::inclusive_scan | Op::exclusive_scan => self.reduction(value)?,
            _ if Op::EXCHANGES.contains(&op) && !self.is_vector(source) => source,
            _ => self.permutation(op, source, args, constant)?,
        })
    }

    fn permutation(&mut self, op: Op, source: Operand, args: &[Value], constant: u8) -> Option<Operand> {
        Some(match op {
            Op::read_first_invocation => self.in_sgprs(source, 1),
            Op::read_invocation => {
                let lane = self.scalar_offset(self.get(args[1]));
                self.valu(v_readlane_b32, [source, lane])
            }
            Op::quad_broadcast => self.moved(source, quad([constant; 4])),
            Op::quad_swap_horizontal => self.moved(source, quad([1, 0, 3, 2])),
            Op::quad_swap_vertical => self.moved(source, quad([2, 3, 0, 1])),
            Op::quad_swap_diagonal => self.moved(source, quad([3, 2, 1, 0])),
            Op::shuffle_xor if constant < ROW_LANES => self.moved(source, Dpp::new(DppControl::RowXmask(constant))),
            Op::shuffle_xor => {
                let result = self.temp(File::Vgpr, 1);
                // The pattern is three masks of five bits: and, or, xor.
                self.push(ds_swizzle_b32, &[result], &[source]).modifiers.offset = 0x1f | i32::from(constant) << 10;
                result
            }
            Op::shuffle => self.shuffle(source, self.get(args[1])),
            _ => return None,
        })
    }

    pub fn moved(&mut self, source: Operand, dpp: Dpp) -> Operand {
        let result = self.temp(File::Vgpr, 1);
        self.push(v_mov_b32, &[result], &[source]).modifiers.dpp = Some(dpp);
        result
    }

    /// One subtraction serves both axes, where it runs in every lane.
    fn coarse_difference(&mut self, value: Value, lane: u8) -> Option<Operand> {
        let source = self.args(value)[0];
        if !self.has_all_lanes() {
            return self.difference(value, [lane; 4], [0; 4]);
        }
        let known = self.recent.deltas.iter().rev().take(REMEMBERED_DELTAS).find(|known| known.value == source);
        if let Some(&QuadDelta { delta, .. }) = known {
            return Some(self.moved(delta, quad([lane; 4])));
        }
        // A negation is absorbed by subtracting the other way round.
        let is_negated = self.op(source) == Op::fneg && !self.function[value].flags.contains(Flags::KEEP_SIGNED_ZERO);
        let opcodes = if is_negated { [v_sub_f16, v_sub_f32] } else { [v_subrev_f16, v_subrev_f32] };
        let input = if is_negated { self.args(source)[0] } else { source };
        let input = self.in_vgprs(self.get(input), 1);
        let delta = self.valu(by_width(self.bits(value), &opcodes)?, [input; 2]);
        self.last().modifiers.dpp = Some(quad([0; 4]));
        self.recent.deltas.push(QuadDelta { value: source, delta });
        Some(self.moved(delta, quad([lane; 4])))
    }

    /// For each lane of a quad: what the lane that `far` names has, less what the one that `near` names has.
    fn difference(&mut self, value: Value, far: [u8; 4], near: [u8; 4]) -> Option<Operand> {
        let opcode = by_width(self.bits(value), &[v_sub_f16, v_sub_f32])?;
        let source = self.in_vgprs(self.get(self.args(value)[0]), 1);
        let near = self.moved(source, quad(near));
        let result = self.valu(opcode, [source, near]);
        self.last().modifiers.dpp = Some(quad(far));
        Some(result)
    }

    /// Where `ds_bpermute_b32` stays within 32 lanes, a wave of 64 also asks a copy whose halves are exchanged.
    fn shuffle(&mut self, source: Operand, lane: Operand) -> Operand {
        let address = self.valu(v_lshlrev_b32, [2.into(), lane]);
        if self.code.wave == WaveSize::Wave32 || self.generation.permutes_whole_wave {
            let result = self.temp(File::Vgpr, 1);
            self.push(ds_bpermute_b32, &[result], &[address, source]);
            return result;
        }
        let address = self.whole_wave(v_mov_b32, &[address]);
        let source = self.whole_wave(v_mov_b32, &[source]);
        let saved = self.activate_all();
        let exchanged = self.with_halves_exchanged(source);
        let near = self.whole_wave(ds_bpermute_b32, &[address, source]);
        let far = self.whole_wave(ds_bpermute_b32, &[address, exchanged]);
        self.set_exec(saved);
        let own = self.lane(Operand::ZERO);
        let distance = self.valu(v_xor_b32, [own, lane]);
        let is_near = self.valu(v_cmp_lt_u32, [distance, 32.into()]);
        self.valu(v_cndmask_b32, [far, near, is_near])
    }

    /// Every lane must be active. Without `v_permlane64_b32`, each half leaves its values in a shared VGPR.
    fn with_halves_exchanged(&mut self, source: Operand) -> Operand {
        if self.isa.has(v_permlane64_b32) {
            return self.whole_wave(v_permlane64_b32, &[source]);
        }
        self.code.has_shared_vgprs = true;
        let [of_lower, of_upper] = [0, 1].map(|index| Operand::Fixed(Reg::vgpr(index)));
        self.push(v_mov_b32, &[of_lower], &[source]).modifiers.dpp = Some(only_rows(LOWER_ROWS));
        self.push(v_mov_b32, &[of_upper], &[source]).modifiers.dpp = Some(only_rows(UPPER_ROWS));
        let result = self.moved_over(Operand::Off, of_upper, only_rows(LOWER_ROWS));
        self.push(v_mov_b32, &[result], &[of_lower, result]).modifiers.dpp = Some(only_rows(UPPER_ROWS));
        result
    }

    /// Gives the lanes that were active.
    pub fn activate_all(&mut self) -> Operand {
        self.mask_op(s_or_saveexec_b32, &[self.all_lanes()])
    }

    /// An instruction whose result may be written in inactive lanes too.
    pub fn whole_wave(&mut self, opcode: Opcode, srcs: &[Operand]) -> Operand {
        let result = self.temp(File::WholeWave, 1);
        self.push(opcode, &[result], srcs);
        result
    }

    /// Inactive lanes are given the identity, and then take part.
    fn reduction(&mut self, value: Value) -> Option<Operand> {
        let Imm::Reduction(reduction) = self.function[value].imm else { return None };
        let opcode = combiner(reduction.op?)?;
        let source = self.get(self.args(value)[0]);
        let identity = self.get(self.args(value)[1]);
        let mut total = self.whole_wave(v_mov_b32, &[source]);
        let saved = self.activate_all();
        self.push(v_cndmask_b32, &[total], &[identity, total, saved]);
        if self.op(value) == Op::exclusive_scan {
            total = self.shifted_up(total, identity);
        }

        let lanes = self.code.wave.lanes() as u8;
        let cluster_size = reduction.cluster_size.unwrap_or(lanes).min(lanes);
        for distance in (0..cluster_size.ilog2()).map(|step| 1 << step) {
            let (other, dpp) = match self.op(value) {
                Op::reduce => self.reduction_partner(total, distance),
                _ => self.scan_partner(total, distance),
            };
            if opcode.format() == Format::Vop2 {
                self.push(opcode, &[total], &[other, total]).modifiers.dpp = Some(dpp);
            } else {
                let other = self.moved_over(identity, other, dpp);
                self.push(opcode, &[total], &[other, total]);
            }
        }
        self.set_exec(saved);
        Some(self.valu(if self.is_scalar(value) { v_readfirstlane_b32 } else { v_mov_b32 }, [total]))
    }

    /// One step of a reduction: the source and the DPP that give each lane the total of the neighbouring group of
    /// `distance` lanes.
    fn reduction_partner(&mut self, total: Operand, distance: u8) -> (Operand, Dpp) {
        match distance {
            ..ROW_LANES => (total, Dpp::new(DppControl::RowXmask(distance))),
            ROW_LANES => (self.last_of_other_row(total), only_rows(ALL_ROWS)),
            _ => (self.with_halves_exchanged(total), only_rows(ALL_ROWS)),
        }
    }

    /// One step of a scan. Only the lanes that have others so far below them are written.
    fn scan_partner(&mut self, total: Operand, distance: u8) -> (Operand, Dpp) {
        match distance {
            ..ROW_LANES => (total, partial(DppControl::RowShr(distance), ALL_ROWS)),
            ROW_LANES => (self.last_of_other_row(total), only_rows(0b1010)),
            _ => {
                let lower_half = self.valu(v_readlane_b32, [total, 31.into()]);
                (self.whole_wave(v_mov_b32, &[lower_half]), only_rows(UPPER_ROWS))
            }
        }
    }

    fn last_of_other_row(&mut self, source: Operand) -> Operand {
        let result = self.whole_wave(v_mov_b32, &[Operand::Off]);
        self.push(v_permlanex16_b32, &[result], &[source, LAST_LANE_SELECTORS, LAST_LANE_SELECTORS, result]);
        result
    }

    /// `source` through a DPP, with `background` in the lanes that this leaves unwritten.
    fn moved_over(&mut self, background: Operand, source: Operand, dpp: Dpp) -> Operand {
        let result = self.whole_wave(v_mov_b32, &[background]);
        self.push(v_mov_b32, &[result], &[source, result]).modifiers.dpp = Some(dpp);
        result
    }

    /// Each lane gets the value of the one below. DPP does not cross rows.
    fn shifted_up(&mut self, source: Operand, identity: Operand) -> Operand {
        let result = self.moved_over(identity, source, partial(DppControl::RowShr(1), ALL_ROWS));
        for lane in (ROW_LANES.into()..self.code.wave.lanes() as u32).step_by(ROW_LANES.into()) {
            let carried = self.valu(v_readlane_b32, [source, (lane - 1).into()]);
            self.push(v_writelane_b32, &[result], &[carried, lane.into(), result]);
        }
        result
    }
}
