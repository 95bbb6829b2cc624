//! Interned spellings. Everything after the lexer compares and indexes by [`Name`].

use std::hash::Hasher;
use std::ops::{Index, Range};

use hashbrown::HashTable;
use ir::{Handle, handle};
use rustc_hash::FxHasher;

handle! {
    /// The default is [`Names::EMPTY`].
    Name
}

/// Few programs spell more names than this.
const USUAL_COUNT: usize = 800;

pub struct Names {
    text: String,
    /// Where each name starts in `text`, and where the last one ends.
    bounds: Vec<u32>,
    table: HashTable<Entry>,
}

/// It repeats the name's bounds, which saves a search a look-up.
struct Entry {
    name: Name,
    start: u32,
    end: u32,
}

impl Entry {
    fn range(&self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}

impl Names {
    /// The name of what has none.
    pub const EMPTY: Name = Name(0);
    pub const DEFINED: Name = Name(1);
    pub const MAIN: Name = Name(2);

    pub fn new() -> Self {
        let mut bounds = Vec::with_capacity(USUAL_COUNT);
        bounds.push(0);
        let mut names =
            Self { text: String::with_capacity(8192), bounds, table: HashTable::with_capacity(USUAL_COUNT) };
        for text in ["", "defined", "main"] {
            names.intern(text);
        }
        names
    }

    #[inline]
    pub fn intern(&mut self, text: &str) -> Name {
        let hash = hash(text);
        self.find_hashed(text, hash).unwrap_or_else(|| self.add(text, hash))
    }

    #[inline(never)]
    fn add(&mut self, text: &str, its_hash: u64) -> Name {
        let name = Name::new(self.bounds.len() - 1);
        let start = self.text.len() as u32;
        self.text.push_str(text);
        let end = self.text.len() as u32;
        self.bounds.push(end);
        self.table.insert_unique(its_hash, Entry { name, start, end }, |other| hash(&self.text[other.range()]));
        name
    }

    /// The name, if any source has spelled it.
    pub fn find(&self, text: &str) -> Option<Name> {
        self.find_hashed(text, hash(text))
    }

    #[inline]
    fn find_hashed(&self, text: &str, hash: u64) -> Option<Name> {
        let is_spelt = |entry: &Entry| self.text.as_bytes().get(entry.range()) == Some(text.as_bytes());
        self.table.find(hash, is_spelt).map(|entry| entry.name)
    }

    pub fn count(&self) -> usize {
        self.bounds.len() - 1
    }
}

fn hash(text: &str) -> u64 {
    let mut hasher = FxHasher::default();
    hasher.write(text.as_bytes());
    hasher.finish()
}

impl Index<Name> for Names {
    type Output = str;

    #[inline]
    fn index(&self, name: Name) -> &str {
        &self.text[self.bounds[name.index()] as usize..self.bounds[name.index() + 1] as usize]
    }
}
