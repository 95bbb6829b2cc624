//! Orders a run of instructions so that less time goes in waiting: slow loads and what they need go early, and other work
//! fills the gaps.
//!
//! It is a list scheduler with a window. The order that it is given keeps few values alive, so an instruction may overtake
//! others only if there is room for its result all the way. It knows instructions by their positions, and what they read
//! and write as numbered resources. Room is counted in each of `FILES` register files.

use std::cmp::Reverse;

/// How many instructions one can overtake.
const WINDOW: usize = 48;

/// In cycles.
#[derive(Clone, Copy)]
pub struct Timing {
    /// Until the next instruction can start.
    pub issue: u32,
    /// Until the result can be read.
    pub latency: u32,
}

/// What there is to know about an instruction besides its dependencies.
#[derive(Clone, Copy)]
pub struct Task<const FILES: usize> {
    pub timing: Timing,
    /// Its result takes so long that it is worth starting early.
    pub is_slow: bool,
    /// What is in use as it ends, in the order that was given.
    pub pressure: [u32; FILES],
    /// The part of that whose use it begins.
    pub births: [u32; FILES],
}

/// A list of instructions, in [`Scheduler::links`].
type List = Option<u32>;

#[derive(Clone, Copy)]
struct Link {
    position: u32,
    /// How long it must wait for the list's owner.
    delay: u32,
    next: List,
}

#[derive(Clone, Copy)]
struct Node<const FILES: usize> {
    task: Task<FILES>,
    successors: List,
    predecessors_left: u32,
    ready_at: u32,
    /// The time that the slow instructions which depend on it take, one after another.
    urgency: u32,
    is_placed: bool,
}

#[derive(Clone, Copy, Default)]
struct Resource {
    writer: Option<u32>,
    /// Since the writer.
    readers: List,
}

pub struct Scheduler<const FILES: usize> {
    room: [u32; FILES],
    nodes: Vec<Node<FILES>>,
    links: Vec<Link>,
    resources: Vec<Resource>,
    /// The first instruction that has not been placed.
    oldest: usize,
}

impl<const FILES: usize> Scheduler<FILES> {
    pub fn new(instructions: usize, resources: usize, room: [u32; FILES]) -> Self {
        Self {
            room,
            nodes: Vec::with_capacity(instructions),
            links: Vec::with_capacity(4 * instructions),
            resources: vec![Resource::default(); resources],
            oldest: 0,
        }
    }

    /// Adds the next instruction. Positions count from the first that was ever added.
    pub fn add(&mut self, task: Task<FILES>) {
        self.nodes.push(Node {
            task,
            successors: None,
            predecessors_left: 0,
            ready_at: 0,
            urgency: 0,
            is_placed: false,
        });
    }

    /// The last instruction needs the result of the resource's writer.
    pub fn reads(&mut self, resource: usize) {
        let latency =
            self.resources[resource].writer.map_or(0, |writer| self.nodes[writer as usize].task.timing.latency);
        self.follow(resource, latency);
    }

    /// The last instruction stays between the resource's writers, but waits for no result.
    pub fn observes(&mut self, resource: usize) {
        self.follow(resource, 0);
    }

    pub fn writes(&mut self, resource: usize) {
        let new = Resource { writer: Some(self.nodes.len() as u32 - 1), readers: None };
        let Resource { writer, mut readers } = std::mem::replace(&mut self.resources[resource], new);
        if let Some(writer) = writer {
            self.order_after(writer, 0);
        }
        while let Some(index) = readers {
            let reader = self.links[index as usize];
            self.order_after(reader.position, 0);
            readers = reader.next;
        }
    }

    /// Gives the new order of the instructions that have been added since the last run.
    pub fn run(&mut self, mut emit: impl FnMut(usize)) {
        let end = self.nodes.len();
        for position in (self.oldest..end).rev() {
            let later =
                self.list(self.nodes[position].successors).map(|link| self.nodes[link.position as usize].urgency);
            let later = later.max().unwrap_or(0);
            let node = &mut self.nodes[position];
            node.urgency = if node.task.is_slow || later > 0 { later + node.task.timing.latency } else { 0 };
        }

        let mut now = 0;
        // The results that have been made ahead of their turn.
        let mut early = [0; FILES];
        while self.oldest < end {
            let chosen = self.choose(now, early);
            now = self.place(chosen, now);
            emit(chosen);
            early = std::array::from_fn(|file| early[file] + self.nodes[chosen].task.births[file]);
            while let Some(node) = self.nodes.get(self.oldest).filter(|node| node.is_placed) {
                early = std::array::from_fn(|file| early[file] - node.task.births[file]);
                self.oldest += 1;
            }
        }
    }

    fn list(&self, first: List) -> impl Iterator<Item = Link> {
        let link = |index: u32| self.links[index as usize];
        std::iter::successors(first.map(link), move |last| last.next.map(link))
    }

    /// Puts the last instruction at the head of a list.
    fn prepend(&mut self, next: List, delay: u32) -> List {
        self.links.push(Link { position: self.nodes.len() as u32 - 1, delay, next });
        Some(self.links.len() as u32 - 1)
    }

    fn follow(&mut self, resource: usize, delay: u32) {
        let Resource { writer, readers } = self.resources[resource];
        if let Some(writer) = writer {
            self.order_after(writer, delay);
        }
        self.resources[resource].readers = self.prepend(readers, 0);
    }

    fn order_after(&mut self, earlier: u32, delay: u32) {
        let earlier = earlier as usize;
        let last = self.nodes.len() - 1;
        if earlier != last && !self.nodes[earlier].is_placed {
            self.nodes[earlier].successors = self.prepend(self.nodes[earlier].successors, delay);
            self.nodes[last].predecessors_left += 1;
        }
    }

    /// The first of the window is always ready.
    fn choose(&self, now: u32, early: [u32; FILES]) -> usize {
        let rank = |node: &Node<FILES>| (node.ready_at.max(now), Reverse(node.urgency));
        let mut best = self.oldest;
        let mut best_rank = rank(&self.nodes[best]);
        let mut peak = [0; FILES];
        for (node, position) in self.nodes[self.oldest..].iter().take(WINDOW).zip(self.oldest..) {
            peak = std::array::from_fn(|file| peak[file].max(node.task.pressure[file]));
            if node.is_placed || node.predecessors_left > 0 || rank(node) >= best_rank {
                continue;
            }
            let births = node.task.births;
            if (0..FILES).all(|file| births[file] == 0 || peak[file] + early[file] + births[file] <= self.room[file]) {
                best = position;
                best_rank = rank(node);
            }
        }
        best
    }

    /// Gives the time at which the next instruction can start.
    fn place(&mut self, position: usize, now: u32) -> u32 {
        let node = &mut self.nodes[position];
        node.is_placed = true;
        let start = node.ready_at.max(now);
        let issue = node.task.timing.issue;
        let mut successors = node.successors;
        while let Some(index) = successors {
            let link = self.links[index as usize];
            let successor = &mut self.nodes[link.position as usize];
            successor.predecessors_left -= 1;
            successor.ready_at = successor.ready_at.max(start + link.delay);
            successors = link.next;
        }
        start + issue
    }
}
