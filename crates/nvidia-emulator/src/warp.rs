//! The state of 32 threads.

use nvidia_isa::{File, Register, Source, WARP_SIZE};

use crate::convergence::Convergence;
use crate::hazards::Hazards;

/// What a register or a word of memory holds before it is written.
pub(crate) const JUNK: u32 = 0xfbfb_fbfb;

/// A bit for each lane.
pub(crate) type Lanes = u32;

pub(crate) fn each(lanes: Lanes) -> impl Iterator<Item = usize> + Clone {
    (0..WARP_SIZE).filter(move |lane| lanes >> lane & 1 == 1)
}

pub(crate) fn lanes_where(holds: impl Fn(usize) -> bool) -> Lanes {
    (0..WARP_SIZE).map(|lane| u32::from(holds(lane)) << lane).sum()
}

pub struct Warp {
    /// It grows as higher registers are written, since few shaders use many.
    general: Vec<[u32; WARP_SIZE]>,
    uniform: [u32; File::Uniform.size() as usize],
    predicates: [Lanes; File::Predicate.size() as usize],
    /// Each is all lanes or none.
    uniform_predicates: [Lanes; File::UniformPredicate.size() as usize],
    pub(crate) convergence: Convergence,
    pub(crate) hazards: Hazards,
    /// Each thread's local memory.
    pub(crate) local: Vec<Vec<u8>>,
    /// The pixels that are not covered or have been discarded, and run only for the derivatives of the others.
    pub(crate) helpers: Lanes,
    /// Each thread's id in its workgroup.
    pub(crate) thread_ids: Vec<[u32; 3]>,
}

impl Warp {
    /// A warp with a thread for each id.
    pub fn new(thread_ids: &[[u32; 3]], local_bytes: usize) -> Self {
        Self {
            general: Vec::new(),
            uniform: [JUNK; _],
            predicates: [JUNK; _],
            uniform_predicates: [0; _],
            convergence: Convergence::new(lanes_where(|lane| lane < thread_ids.len())),
            hazards: Hazards::default(),
            local: vec![vec![JUNK as u8; local_bytes]; thread_ids.len()],
            helpers: 0,
            thread_ids: thread_ids.to_vec(),
        }
    }

    /// The cycles that its stalls have added up to.
    pub fn cycles(&self) -> u64 {
        self.hazards.cycle
    }

    /// A predicate is 0 or 1.
    pub(crate) fn get(&self, register: Register, lane: usize) -> u32 {
        let number = register.number as usize;
        match register.file {
            File::General => self.general.get(number).map_or(JUNK, |lanes| lanes[lane]),
            File::Uniform => self.uniform.get(number).copied().unwrap_or(0),
            File::Predicate => self.predicates[number] >> lane & 1,
            File::UniformPredicate => self.uniform_predicates[number] & 1,
            File::Barrier => self.convergence.barriers[number],
        }
    }

    pub(crate) fn set(&mut self, register: Register, lane: usize, word: u32) {
        let number = register.number as usize;
        match register.file {
            File::General => {
                if number >= self.general.len() {
                    self.general.resize(number + 1, [JUNK; WARP_SIZE]);
                }
                self.general[number][lane] = word;
            }
            File::Uniform => {
                // A pair that starts at the last register ends in `URZ`.
                if let Some(stored) = self.uniform.get_mut(number) {
                    *stored = word;
                }
            }
            File::Predicate => self.predicates[number] = self.predicates[number] & !(1 << lane) | (word & 1) << lane,
            File::UniformPredicate => self.uniform_predicates[number] = (word & 1).wrapping_neg(),
            File::Barrier => self.convergence.barriers[number] = word,
        }
    }

    /// One word of a source that is a register, `RZ` or an immediate, without its modifiers.
    pub(crate) fn word(&self, source: Source, word: u32, lane: usize) -> u32 {
        match source.register() {
            Some(first) => self.get(first.plus(word), lane),
            None => source.number().unwrap_or(0),
        }
    }

    pub(crate) fn pair(&self, source: Source, lane: usize) -> u64 {
        u64::from(self.word(source, 1, lane)) << 32 | u64::from(self.word(source, 0, lane))
    }

    /// Writes a destination, unless it is discarded.
    pub(crate) fn put(&mut self, destination: Option<Register>, lane: usize, words: impl IntoIterator<Item = u32>) {
        let Some(first) = destination else { return };
        for (word, index) in words.into_iter().zip(0..) {
            self.set(first.plus(index), lane, word);
        }
    }

    /// The lanes in which a predicate holds.
    pub(crate) fn holds(&self, predicate: Source) -> Lanes {
        let lanes = match predicate.register() {
            Some(Register { file: File::Predicate, number }) => self.predicates[number as usize],
            Some(Register { number, .. }) => self.uniform_predicates[number as usize],
            None => 0,
        };
        if predicate.negate { !lanes } else { lanes }
    }
}
