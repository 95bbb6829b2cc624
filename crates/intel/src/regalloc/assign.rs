//! Gives each virtual register the lowest place that is free for all its life, in the order in which lives begin.
//!
//! Each register of a message has a life of its own, so the rest can hold other values before and after. Scalars are
//! first packed eight to a register.

use intel_isa::generation::FIRST_END_OF_THREAD_REGISTER;
use intel_isa::{Format, REGISTER_COUNT};
use ir::Arena;
use smallvec::SmallVec;

use super::{Allocation, Budget};
use crate::liveness::{DWORDS_PER_REGISTER, Interval, Liveness};
use crate::mir::{Code, GRF_BYTES, Op, Role, VReg};

/// For how many moments a register is left alone after an out-of-order instruction has read it, since a write would have
/// to wait for that.
const SETTLING_TIME: u32 = 32;

pub fn assign(code: &Code, liveness: &Liveness, budget: Budget) -> Option<Allocation> {
    if liveness.peak() > budget.registers() {
        return None;
    }
    let packs = pack_scalars(code, liveness);
    let items = items(code, liveness, &packs);
    [Fit::Comfortable, Fit::Tight].into_iter().find_map(|fit| {
        let mut assigner = Assigner {
            code,
            liveness,
            budget,
            fit,
            bookings: vec![SmallVec::new(); REGISTER_COUNT],
            used: 0,
            addresses: Arena::with_len(code.vregs.len()),
        };
        assigner.place_all(&items, &packs)?;
        let registers = assigner.used.count_ones();
        Some(Allocation { addresses: assigner.addresses, registers, pressure: liveness.pressure.clone() })
    })
}

/// A register of scalars.
struct Pack {
    life: Interval,
    /// When each dword is last used.
    ends: [Option<u32>; DWORDS_PER_REGISTER as usize],
    members: Vec<(VReg, u16)>,
}

fn pack_scalars(code: &Code, liveness: &Liveness) -> Vec<Pack> {
    let scalars = code.vregs.iter().filter(|(_, info)| info.is_scalar());
    let mut scalars: Vec<(Interval, VReg)> =
        scalars.map(|(vreg, _)| (liveness.intervals_of(code, vreg)[0], vreg)).collect();
    scalars.retain(|&(life, _)| life != Interval::NEVER);
    scalars.sort_unstable_by_key(|&(life, vreg)| (life.start, vreg));

    let mut packs: Vec<Pack> = Vec::new();
    let mut open: Vec<usize> = Vec::new();
    for (life, vreg) in scalars {
        open.retain(|&number| packs[number].life.end >= life.start);
        let free_dword = |pack: &Pack| pack.ends.iter().position(|&end| end < Some(life.start));
        // The pack that lasts longest has its life lengthened least.
        let with_room = open.iter().filter_map(|&number| Some((number, free_dword(&packs[number])?)));
        let (number, dword) = with_room.max_by_key(|&(number, _)| packs[number].life.end).unwrap_or((packs.len(), 0));
        if number == packs.len() {
            packs.push(Pack { life, ends: Default::default(), members: Vec::new() });
            open.push(number);
        }
        let pack = &mut packs[number];
        pack.life = pack.life.hull(life);
        pack.ends[dword] = Some(life.end);
        pack.members.push((vreg, 4 * dword as u16));
    }
    packs
}

/// Something that needs whole registers, in the order in which the kinds are placed.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Item {
    Payload {
        vreg: VReg,
        register: u8,
    },
    /// A source of the thread's last message, which reads it from this register of it on.
    Last {
        first_read: u16,
        vreg: VReg,
    },
    Free {
        start: u32,
        owner: Owner,
    },
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Owner {
    Vector { vreg: VReg, is_read_late: bool },
    Pack(usize),
}

fn items(code: &Code, liveness: &Liveness, packs: &[Pack]) -> Vec<Item> {
    let mut is_read_late = Arena::<VReg, bool>::with_len(code.vregs.len());
    let mut last_sources = SmallVec::<[(VReg, u16); 2]>::new();
    for inst in &code.insts {
        let is_math = inst.alu().is_some_and(|opcode| matches!(opcode.info().format, Format::Math(_)));
        if is_math || matches!(inst.op, Op::Send(_) | Op::Machine(intel_isa::Opcode::Dpas)) {
            inst.read_vregs().for_each(|vreg| is_read_late[vreg] = true);
        }
        if matches!(inst.op, Op::Send(send) if send.ends_thread) {
            last_sources
                .extend((0..2).filter_map(|index| Some((inst.sources[index].vreg()?, inst.source_span(index).start))));
        }
    }

    let mut items = Vec::with_capacity(code.vregs.len());
    for (vreg, info) in code.vregs.iter().filter(|(_, info)| !info.is_scalar()) {
        let start = liveness.intervals_of(code, vreg).iter().map(|life| life.start).min().unwrap_or(u32::MAX);
        if let Role::Payload(register) = info.role {
            items.push(Item::Payload { vreg, register });
        } else if let Some(&(_, first_read)) = last_sources.iter().find(|(source, _)| *source == vreg) {
            items.push(Item::Last { first_read, vreg });
        } else if start != Interval::NEVER.start {
            items.push(Item::Free { start, owner: Owner::Vector { vreg, is_read_late: is_read_late[vreg] } });
        }
    }
    let pack_item = |(number, pack): (usize, &Pack)| Item::Free { start: pack.life.start, owner: Owner::Pack(number) };
    items.extend(packs.iter().enumerate().map(pack_item));
    items.sort_unstable();
    items
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Fit {
    /// Registers are left to settle.
    Comfortable,
    Tight,
}

struct Assigner<'a> {
    code: &'a Code,
    liveness: &'a Liveness,
    budget: Budget,
    fit: Fit,
    /// For each register, the lives that it has been given to and that may not be over.
    bookings: Vec<SmallVec<[Interval; 2]>>,
    /// A bit for each register.
    used: u128,
    addresses: Arena<VReg, u16>,
}

impl Assigner<'_> {
    fn place_all(&mut self, items: &[Item], packs: &[Pack]) -> Option<()> {
        let lives_of = |vreg: VReg| self.liveness.intervals_of(self.code, vreg);
        for &item in items {
            match item {
                Item::Payload { vreg, register } => {
                    self.addresses[vreg] = self.book(register.into(), lives_of(vreg), 0, 0)
                }
                Item::Last { first_read, vreg } => {
                    let lives = lives_of(vreg);
                    let lowest = usize::from(FIRST_END_OF_THREAD_REGISTER) - usize::from(first_read);
                    let first = (lowest..=REGISTER_COUNT - lives.len()).rfind(|&first| self.is_free(first, lives))?;
                    self.addresses[vreg] = self.book(first, lives, 0, 0);
                }
                Item::Free { start, owner: Owner::Vector { vreg, is_read_late } } => {
                    let settling = if is_read_late && self.fit == Fit::Comfortable { SETTLING_TIME } else { 0 };
                    let first = self.find(lives_of(vreg))?;
                    self.addresses[vreg] = self.book(first, lives_of(vreg), start, settling);
                }
                Item::Free { start, owner: Owner::Pack(number) } => {
                    let life = [packs[number].life];
                    let address = self.book(self.find(&life)?, &life, start, 0);
                    for &(vreg, offset) in &packs[number].members {
                        self.addresses[vreg] = address + offset;
                    }
                }
            }
        }
        Some(())
    }

    /// Runs of registers start at an even one if they can, so that the gaps between them are of use.
    fn find(&self, lives: &[Interval]) -> Option<usize> {
        let is_allowed = |first: usize| self.budget.allows(first) && self.budget.allows(first + lives.len() - 1);
        let fits = |&first: &usize| self.is_free(first, lives) && is_allowed(first);
        let starts = 0..=REGISTER_COUNT - lives.len();
        let aligned = starts.clone().step_by(lives.len().min(2)).find(fits);
        aligned.or_else(|| starts.into_iter().find(fits))
    }

    fn is_free(&self, first: usize, lives: &[Interval]) -> bool {
        let is_clear = |(bookings, life): (&SmallVec<[Interval; 2]>, &Interval)| {
            bookings.iter().all(|booked| !booked.overlaps(*life))
        };
        self.bookings[first..].iter().zip(lives).all(is_clear)
    }

    /// Nothing that is placed later begins before `now`. Gives the address.
    fn book(&mut self, first: usize, lives: &[Interval], now: u32, settling: u32) -> u16 {
        for (register, &life) in (first..).zip(lives).filter(|(_, life)| **life != Interval::NEVER) {
            self.bookings[register].retain(|booked| booked.end >= now);
            self.bookings[register].push(Interval { end: life.end + settling, ..life });
            self.used |= 1 << register;
        }
        first as u16 * GRF_BYTES
    }
}
