//! The numbers that a program is made from. Any list of them gives a valid program, and zero is always the simplest
//! choice, so a failure shrinks by deleting and zeroing numbers.

use std::ops::Range;

#[derive(Default)]
pub struct Choices {
    made: Vec<u32>,
    /// What to choose, before turning to `random` or, without that, to zeros.
    script: Vec<u32>,
    random: Option<fastrand::Rng>,
    /// The choices that made each statement and expression.
    parts: Vec<Range<usize>>,
}

impl Choices {
    pub fn seeded(seed: u64) -> Self {
        Self { random: Some(fastrand::Rng::with_seed(seed)), ..Self::default() }
    }

    pub fn below(&mut self, count: usize) -> usize {
        let random = || self.random.as_mut().map_or(0, |random| random.u32(..));
        let choice = self.script.get(self.made.len()).copied().unwrap_or_else(random) as usize % count;
        self.made.push(choice as u32);
        choice
    }

    pub fn one_in(&mut self, count: usize) -> bool {
        self.below(count) == count - 1
    }

    pub fn pick<T: Clone>(&mut self, items: &[T]) -> T {
        items[self.below(items.len())].clone()
    }

    pub fn position(&self) -> usize {
        self.made.len()
    }

    pub fn end_part(&mut self, start: usize) {
        self.parts.push(start..self.made.len());
    }

    /// `fails` makes a program from the choices that it is given.
    pub fn shrink(mut self, mut fails: impl FnMut(&mut Self) -> bool) {
        let mut has_shrunk = true;
        while std::mem::take(&mut has_shrunk) {
            let mut next = 0;
            while let Some(part) = self.largest_parts().get(next).cloned() {
                let inner = self.parts.iter().filter(|inner| inner.start > part.start && inner.end <= part.end);
                let mut inner: Vec<_> = inner.map(|inner| &self.made[inner.clone()]).collect();
                inner.sort_by_key(|inner| std::cmp::Reverse(inner.len()));
                let smaller = [&[][..], &[0; 1], &[0; 2], &[0; 3]]
                    .into_iter()
                    .chain(inner.into_iter().take(3))
                    .find_map(|rest| {
                        let script = [&self.made[..part.start], rest, &self.made[part.end..]].concat();
                        let mut attempt = Self { script, ..Self::default() };
                        (rest.len() < part.len() && fails(&mut attempt) && attempt.made.len() < self.made.len())
                            .then_some(attempt)
                    });
                match smaller {
                    Some(smaller) => (self, has_shrunk) = (smaller, true),
                    None => next += 1,
                }
            }
        }
    }

    fn largest_parts(&self) -> Vec<Range<usize>> {
        let mut parts = self.parts.clone();
        parts.sort_by_key(|part| std::cmp::Reverse(part.len()));
        parts
    }
}
