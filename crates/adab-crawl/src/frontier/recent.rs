//! A fixed-size memory of links that have been queued, which spares the store most repeats.
//!
//! It may forget, since the store drops duplicates anyway.

use std::hash::{BuildHasher, Hash};
use std::sync::atomic::{AtomicU64, Ordering};

use foldhash::quality::RandomState;

const SLOTS: usize = 1 << 20;
/// The low byte of a slot holds the depth, so that a shorter way to a URL still reaches the store.
const DEPTH: u64 = 0xff;

pub(super) struct Recent {
    slots: Box<[AtomicU64]>,
    hasher: RandomState,
}

impl Recent {
    pub(super) fn new() -> Self {
        Self {
            slots: std::iter::repeat_with(AtomicU64::default).take(SLOTS).collect(),
            hasher: RandomState::default(),
        }
    }

    pub(super) fn hasher(&self) -> &RandomState {
        &self.hasher
    }

    /// Whether it was inserted at this depth or a smaller one.
    pub(super) fn contains(&self, hash: u64, depth: u32) -> bool {
        let held = self.slot(hash).load(Ordering::Relaxed);
        held & !DEPTH == hash & !DEPTH && held & DEPTH <= u64::from(depth)
    }

    pub(super) fn insert(&self, hash: u64, depth: u32) {
        self.slot(hash).store(hash & !DEPTH | u64::from(depth).min(DEPTH), Ordering::Relaxed);
    }

    /// Inserts a value, and returns whether it was unknown at this depth.
    pub(super) fn add(&self, value: impl Hash, depth: u32) -> bool {
        let hash = self.hasher.hash_one(value);
        let is_new = !self.contains(hash, depth);
        if is_new {
            self.insert(hash, depth);
        }
        is_new
    }

    fn slot(&self, hash: u64) -> &AtomicU64 {
        &self.slots[hash as usize % SLOTS]
    }
}
