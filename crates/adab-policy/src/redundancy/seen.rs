//! A bounded memory of hashes. What it forgets looks new again, which costs requests and never a page.

use foldhash::HashSet;

/// The most entries that a hash table of 4,096 slots takes.
const GENERATION: usize = 3584;

#[derive(Debug, Default)]
pub(super) struct Seen {
    newer: HashSet<u32>,
    older: HashSet<u32>,
}

impl Seen {
    /// Returns whether the hash is new. One that keeps coming is never forgotten.
    pub(super) fn insert(&mut self, hash: u32) -> bool {
        if self.newer.len() == GENERATION && !self.newer.contains(&hash) {
            let was_known = self.older.contains(&hash);
            std::mem::swap(&mut self.newer, &mut self.older);
            self.newer.clear();
            self.newer.insert(hash);
            return !was_known;
        }
        self.newer.insert(hash) && !self.older.contains(&hash)
    }

    pub(super) fn contains(&self, hash: u32) -> bool {
        self.newer.contains(&hash) || self.older.contains(&hash)
    }

    /// Every hash, the older first, so that inserting them again restores the memory.
    pub(super) fn iter(&self) -> impl Iterator<Item = u32> {
        self.older.iter().chain(&self.newer).copied()
    }
}
