//! Interned spellings. Everything after the lexer compares and indexes by [`Name`].

use std::hash::BuildHasher;
use std::ops::Index;

use hashbrown::HashTable;
use ir::{Handle, handle};
use rustc_hash::FxBuildHasher;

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
    table: HashTable<Name>,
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

    pub fn intern(&mut self, text: &str) -> Name {
        let hash = hash(text);
        self.find_hashed(text, hash).unwrap_or_else(|| self.add(text, hash))
    }

    fn add(&mut self, text: &str, its_hash: u64) -> Name {
        let name = Name::new(self.bounds.len() - 1);
        self.text.push_str(text);
        self.bounds.push(self.text.len() as u32);
        let Self { text: all, bounds, table } = self;
        table.insert_unique(its_hash, name, |&other| hash(spelling(all, bounds, other)));
        name
    }

    /// The name, if any source has spelled it.
    pub fn find(&self, text: &str) -> Option<Name> {
        self.find_hashed(text, hash(text))
    }

    #[inline]
    fn find_hashed(&self, text: &str, hash: u64) -> Option<Name> {
        let bytes = |name: Name| {
            &self.text.as_bytes()[self.bounds[name.index()] as usize..self.bounds[name.index() + 1] as usize]
        };
        self.table.find(hash, |&name| bytes(name) == text.as_bytes()).copied()
    }

    pub fn count(&self) -> usize {
        self.bounds.len() - 1
    }
}

fn hash(text: &str) -> u64 {
    FxBuildHasher.hash_one(text.as_bytes())
}

fn spelling<'a>(text: &'a str, bounds: &[u32], name: Name) -> &'a str {
    &text[bounds[name.index()] as usize..bounds[name.index() + 1] as usize]
}

impl Index<Name> for Names {
    type Output = str;

    fn index(&self, name: Name) -> &str {
        spelling(&self.text, &self.bounds, name)
    }
}
