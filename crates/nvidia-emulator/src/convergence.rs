//! Independent thread scheduling: a warp splits where its threads branch apart, and joins only where the code says so.
//!
//! The hardware may run the parts in any order. Here the newest that can run does, so an inner branch is finished
//! before the other side of an outer one starts.

use nvidia_isa::{File, INSTRUCTION_BYTES};

use crate::warp::Lanes;

/// Threads that run together.
#[derive(Clone, Copy)]
pub(crate) struct Path {
    pub lanes: Lanes,
    /// Of their next instruction.
    pub offset: u32,
    wait: Option<Wait>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Wait {
    /// For the threads of a convergence barrier.
    Barrier(u32),
    Threads(Lanes),
    Workgroup,
}

/// Where the threads that ran an instruction go next.
#[derive(Clone, Copy)]
pub(crate) enum Flow {
    Next,
    Jump(u32),
    Wait(Wait),
    Yield,
    Exit,
}

pub(crate) struct Convergence {
    /// The last is the newest.
    paths: Vec<Path>,
    pub barriers: [Lanes; File::Barrier.size() as usize],
}

impl Convergence {
    pub fn new(lanes: Lanes) -> Self {
        Self { paths: vec![Path { lanes, offset: 0, wait: None }], barriers: [0; _] }
    }

    pub fn running(&self) -> Option<Path> {
        self.paths.iter().rfind(|path| path.wait.is_none()).copied()
    }

    /// Any threads that have not exited.
    pub fn unfinished(&self) -> Option<Path> {
        self.paths.last().copied()
    }

    /// Moves the running path on. Its threads outside `taken` go to the next instruction.
    pub fn advance(&mut self, taken: Lanes, flow: Flow) {
        let Some(index) = self.paths.iter().rposition(|path| path.wait.is_none()) else { return };
        self.paths[index].offset += INSTRUCTION_BYTES;
        let next = self.paths[index].offset;
        let departing = match flow {
            _ if taken == 0 => return,
            Flow::Next => return,
            Flow::Yield => return self.paths[..=index].rotate_right(1),
            Flow::Jump(offset) => Some(Path { lanes: taken, offset, wait: None }),
            Flow::Wait(wait) => Some(Path { lanes: taken, offset: next, wait: Some(wait) }),
            Flow::Exit => None,
        };
        self.paths[index].lanes &= !taken;
        if let Some(path) = departing {
            self.paths.insert(index, path);
        }
        self.paths.retain(|path| path.lanes != 0);
        self.release_complete();
    }

    /// Takes threads out of a barrier. Any that were waiting only for those go on at the next branch.
    pub fn leave(&mut self, barrier: u32, lanes: Lanes) {
        self.barriers[barrier as usize] &= !lanes;
    }

    fn lanes_in(&self, wait: Wait) -> Lanes {
        self.paths.iter().filter(|path| path.wait == Some(wait)).map(|path| path.lanes).sum()
    }

    /// Lets go the threads that have no one left to wait for.
    fn release_complete(&mut self) {
        let live: Lanes = self.paths.iter().map(|path| path.lanes).sum();
        while let Some(wait) = self.paths.iter().rev().filter_map(|path| path.wait).find(|&wait| {
            let expected = match wait {
                Wait::Barrier(number) => self.barriers[number as usize],
                Wait::Threads(lanes) => lanes,
                Wait::Workgroup => return false,
            };
            expected & live & !self.lanes_in(wait) == 0
        }) {
            self.release(wait);
        }
    }

    pub fn is_at_workgroup_barrier(&self) -> bool {
        self.paths.iter().all(|path| path.wait == Some(Wait::Workgroup))
    }

    /// Those that wait at the same instruction go on as one path, in the place of the oldest.
    pub fn release(&mut self, wait: Wait) {
        for index in 0..self.paths.len() {
            let path = self.paths[index];
            if path.wait != Some(wait) || path.lanes == 0 {
                continue;
            }
            let mut lanes = 0;
            for other in &mut self.paths[index..] {
                if other.wait == path.wait && other.offset == path.offset {
                    lanes |= std::mem::take(&mut other.lanes);
                }
            }
            self.paths[index] = Path { lanes, wait: None, ..path };
        }
        self.paths.retain(|path| path.lanes != 0);
    }
}
