//! Removes copies, by computing values where they would be copied to.
//!
//! First the registers at the two ends of a phi's copies become one, unless some lane needs both at once. Writes leave
//! the other lanes alone, so that is a question about the path of a single lane, which takes only one side of an `if`.
//! Then a value that is copied into a message takes its place there for its whole life. Last, a response that
//! is only copied into a message is delivered there.

use intel_isa::{Opcode, Region};
use ir::Arena;

use crate::mir::{Code, Grouping, Inst, Op, Operand, Place, Role, VReg};

/// The matrix of conflicts grows with the square of this. Copies between further registers stay.
const MAX_CANDIDATES: usize = 8192;

pub fn coalesce(code: &mut Code) {
    merge_phis(code);
    place_in_messages(code);
    respond_in_place(code);
    code.insts.retain(|inst| !(inst.is_copy() && inst.destination.typed(inst.sources[0].ty) == inst.sources[0]));
}

/// The register, if an operand is the whole of a per-lane value.
fn whole_value(code: &Code, operand: Operand) -> Option<VReg> {
    let is_whole = operand.offset == 0 && operand.region == Region::PACKED;
    operand.vreg().filter(|&vreg| is_whole && code.vregs[vreg].role == Role::PerLane)
}

/// The source of a copy of all lanes.
fn copied_value(code: &Code, inst: &Inst) -> Option<VReg> {
    let is_of_all_lanes = inst.is_copy() && inst.lanes == code.lanes && !inst.no_mask;
    whole_value(code, inst.sources[0]).filter(|_| is_of_all_lanes)
}

fn merge_phis(code: &mut Code) {
    let mut candidates = Candidates { numbers: Arena::with_len(code.vregs.len()), vregs: Vec::new() };
    let mut copies = Vec::new();
    let mut depth = 0;
    for inst in &code.insts {
        depth += i32::from(matches!(inst.op, Op::Do { .. })) - i32::from(inst.is(Opcode::While));
        if let (Some(from), Some(to)) = (copied_value(code, inst), whole_value(code, inst.destination))
            && candidates.vregs.len() < MAX_CANDIDATES
        {
            copies.push((depth, candidates.add(from), candidates.add(to)));
        }
    }
    if copies.is_empty() {
        return;
    }

    let mut conflicts = Conflicts::of(code, &candidates);
    let mut leaders: Vec<usize> = (0..candidates.vregs.len()).collect();
    // The copies in the deepest loops run most often.
    copies.sort_by_key(|&(depth, ..)| -depth);
    for (_, from, to) in copies {
        let from = leader(&mut leaders, from);
        let to = leader(&mut leaders, to);
        if from != to && !conflicts.rows[from].contains(to) {
            conflicts.merge(from, to);
            leaders[from] = to;
            code.vregs[candidates.vregs[to]].is_pinned |= code.vregs[candidates.vregs[from]].is_pinned;
        }
    }
    for inst in &mut code.insts {
        for operand in inst.sources.iter_mut().chain([&mut inst.destination]) {
            if let Some(number) = candidates.number(*operand) {
                operand.place = Place::Virtual(candidates.vregs[leader(&mut leaders, number)]);
            }
        }
    }
}

fn leader(leaders: &mut [usize], mut member: usize) -> usize {
    while leaders[member] != member {
        leaders[member] = leaders[leaders[member]];
        member = leaders[member];
    }
    member
}

/// The registers that copies join, numbered densely.
struct Candidates {
    numbers: Arena<VReg, Option<u32>>,
    vregs: Vec<VReg>,
}

impl Candidates {
    fn add(&mut self, vreg: VReg) -> usize {
        *self.numbers[vreg].get_or_insert_with(|| {
            self.vregs.push(vreg);
            self.vregs.len() as u32 - 1
        }) as usize
    }

    fn number(&self, operand: Operand) -> Option<usize> {
        Some(self.numbers[operand.vreg()?]? as usize)
    }
}

/// A set of candidates.
#[derive(Clone, PartialEq)]
struct Set(smallvec::SmallVec<[u64; 2]>);

impl Set {
    fn empty(capacity: usize) -> Self {
        Self(smallvec::smallvec![0; capacity.div_ceil(64)])
    }

    fn contains(&self, member: usize) -> bool {
        self.0[member / 64] >> (member % 64) & 1 != 0
    }

    fn insert(&mut self, member: usize) {
        self.0[member / 64] |= 1 << (member % 64);
    }

    fn remove(&mut self, member: usize) {
        self.0[member / 64] &= !(1 << (member % 64));
    }

    fn add_all(&mut self, other: &Self) {
        for (own, theirs) in self.0.iter_mut().zip(&other.0) {
            *own |= theirs;
        }
    }

    fn members(&self) -> impl Iterator<Item = usize> {
        self.0.iter().enumerate().flat_map(|(index, &word)| {
            let rest = std::iter::successors(Some(word), |&bits| Some(bits & bits.wrapping_sub(1)));
            rest.take_while(|&bits| bits != 0).map(move |bits| 64 * index + bits.trailing_zeros() as usize)
        })
    }
}

/// For each candidate, those that cannot share its register.
struct Conflicts {
    rows: Vec<Set>,
}

impl Conflicts {
    fn of(code: &Code, candidates: &Candidates) -> Self {
        let empty = Set::empty(candidates.vregs.len());
        let mut conflicts = Self { rows: vec![empty.clone(); candidates.vregs.len()] };
        let loops = code.insts.iter().filter(|inst| inst.is(Opcode::While)).count();
        let mut at_loop_heads = vec![empty; loops];
        while conflicts.walk_backwards(code, candidates, &mut at_loop_heads) {}
        for number in 0..conflicts.rows.len() {
            for other in conflicts.rows[number].clone().members() {
                conflicts.rows[other].insert(number);
            }
        }
        conflicts
    }

    /// A write conflicts with all that its lane needs afterwards. Tells whether more was found to be needed at the head
    /// of a loop than its jumps were taken to need.
    fn walk_backwards(&mut self, code: &Code, candidates: &Candidates, at_loop_heads: &mut [Set]) -> bool {
        let mut live = Set::empty(candidates.vregs.len());
        // For each open `if`: what is needed on its other path.
        let mut branches: Vec<Set> = Vec::new();
        // For each open loop: its number, and what is needed after it.
        let mut loops: Vec<(usize, Set)> = Vec::new();
        let mut next_loop = 0..;
        let mut has_grown = false;
        for inst in code.insts.iter().rev() {
            match inst.op {
                Op::Machine(Opcode::Endif) => branches.push(live.clone()),
                Op::Machine(Opcode::Else) => std::mem::swap(&mut live, branches.last_mut().expect("an endif")),
                Op::Machine(Opcode::If) => live.add_all(&branches.pop().expect("an endif")),
                Op::Machine(Opcode::While) => {
                    let number = next_loop.next().expect("there is always a next number");
                    loops.push((number, std::mem::replace(&mut live, at_loop_heads[number].clone())));
                }
                Op::Machine(Opcode::Break) => live.clone_from(&loops.last().expect("a loop").1),
                Op::Machine(Opcode::Cont) => live.clone_from(&at_loop_heads[loops.last().expect("a loop").0]),
                Op::Do { .. } => {
                    let (number, _) = loops.pop().expect("a loop");
                    has_grown |= at_loop_heads[number] != live;
                    at_loop_heads[number].clone_from(&live);
                }
                _ => self.step_back(code, inst, candidates, &mut live),
            }
        }
        has_grown
    }

    fn step_back(&mut self, code: &Code, inst: &Inst, candidates: &Candidates, live: &mut Set) {
        let sources = inst.sources.map(|source| candidates.number(source));
        if let Some(written) = candidates.number(inst.destination) {
            // A copy leaves its two ends equal, so they may be one.
            if let (Some(_), Some(from)) = (copied_value(code, inst), sources[0]) {
                live.remove(from);
            }
            self.rows[written].add_all(live);
            if inst.merges { live.insert(written) } else { live.remove(written) }
        }
        for source in sources.into_iter().flatten() {
            live.insert(source);
        }
        // The two sources of a message must not overlap.
        if let (Op::Send(_), [Some(payload), Some(data), _]) = (inst.op, sources) {
            self.rows[payload].insert(data);
        }
    }

    fn merge(&mut self, from: usize, into: usize) {
        let theirs = self.rows[from].clone();
        for other in theirs.members() {
            self.rows[other].insert(into);
        }
        self.rows[into].add_all(&theirs);
    }
}

fn place_in_messages(code: &mut Code) {
    let mut homes = Arena::<VReg, Option<Operand>>::with_len(code.vregs.len());
    let mut is_written_otherwise = Arena::<VReg, bool>::with_len(code.vregs.len());
    for inst in code.insts.iter().filter(|inst| inst.no_mask) {
        if let Some(vreg) = inst.destination.vreg() {
            is_written_otherwise[vreg] = true;
        }
    }
    let mut has_any = false;
    for inst in &code.insts {
        let home = inst.destination;
        let (Some(value), Some(message)) = (copied_value(code, inst), home.vreg()) else { continue };
        // In narrower groups, every instruction that touched the value would have to be split.
        let is_wide_enough = home.grouping.lanes >= 16 && home.region == Region::PACKED;
        let is_message = code.vregs[message].role == Role::Block && !is_written_otherwise[message];
        if is_message && is_wide_enough && !code.vregs[value].is_pinned && homes[value].is_none() {
            homes[value] = Some(home);
            has_any = true;
        }
    }
    if !has_any {
        return;
    }
    for inst in &mut code.insts {
        let is_of_all_lanes = inst.lanes == code.lanes;
        for operand in inst.sources.iter_mut().chain([&mut inst.destination]) {
            let Some(home) = operand.vreg().and_then(|vreg| homes[vreg]) else { continue };
            let lane = (operand.offset / 4) as u8;
            let start = home.starting_at(lane).displaced(operand.offset % 4);
            let grouping = if is_of_all_lanes && !operand.is_scalar() { home.grouping } else { Grouping::NONE };
            *operand = Operand { place: home.place, offset: start.offset, grouping, ..*operand };
        }
    }
}

fn respond_in_place(code: &mut Code) {
    let reads = code.read_counts();
    for position in 0..code.insts.len() {
        let Inst { op: Op::Send(send), lanes, first_lane: 0, no_mask: false, predicate: None, destination, .. } =
            code.insts[position]
        else {
            continue;
        };
        // A response that tells the residency has a register besides its components.
        let has_only_components = send.lengths.response.is_multiple_of(lanes / 8);
        let Some(response) = destination.vreg().filter(|_| has_only_components) else { continue };
        let messages = usize::from(code.lanes / lanes);
        let components = usize::from(send.lengths.response / (lanes / 8));
        let Some(run) = code.insts.get_mut(position..position + messages + components) else { continue };
        let (sends, copies) = run.split_at_mut(messages);

        let home = copies[0].destination;
        let takes_component = |(copy, index): (&Inst, u16)| {
            let distance = 4 * u16::from(lanes) * index;
            let source = copy.sources[0];
            let is_next =
                source.place == destination.place && source.offset == distance && source.region == Region::PACKED;
            copy.is_copy() && !copy.no_mask && is_next && copy.destination == home.displaced(distance)
        };
        let has_same_groups = home.region == Region::PACKED && home.grouping.lanes.min(code.lanes) == lanes;
        if has_same_groups && reads[response] as usize == components && copies.iter().zip(0..).all(takes_component) {
            for send in sends {
                send.destination = home.starting_at(send.first_lane);
            }
            for copy in copies {
                copy.sources[0] = copy.destination;
            }
        }
    }
}
