//! Near duplicates, by MinHash over word 5-grams in 14 bands of 8.
//!
//! A signature keeps one byte of each minimum, so a band is one `u64` and the same 112 bytes also estimate the
//! similarity of two texts. Bands only propose a pair. Without that check, pages that share half their text, as the
//! pages of one template do, would be chained into one cluster.

use std::sync::LazyLock;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, u32x16};
use serde::{Deserialize, Serialize};

use crate::chars::mix;

const SHINGLE: usize = 5;
const BANDS: usize = 14;
const ROWS: usize = 8;
const HASHES: usize = BANDS * ROWS;

/// A similarity of 0.72, at which 14 bands of 8 begin to match.
const LEAST_EQUAL: usize = 80;

/// Words are hashed this many at a time.
const BATCH: usize = 256;
const LANES: usize = 16;

/// The odd multiplier and the addend of each hash function.
static FUNCTIONS: LazyLock<[[u32; HASHES]; 2]> = LazyLock::new(|| {
    [1, 2].map(|seed| std::array::from_fn(|index| mix(mix(seed, 0), index as u64) as u32 | 1))
});

/// What is kept of a text to find its near duplicates.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Signature([u64; BANDS]);

impl Signature {
    /// How many bands it has.
    pub const BANDS: usize = BANDS;

    /// An estimate of the share of their word 5-grams that two texts have in common.
    pub fn similarity(&self, other: &Self) -> f64 {
        self.equal_hashes(other) as f64 / HASHES as f64
    }

    /// Whether two texts are near duplicates. Only those that share a band need be compared.
    pub fn resembles(&self, other: &Self) -> bool {
        self.equal_hashes(other) >= LEAST_EQUAL
    }

    /// Its bands, which are all of it.
    pub fn bands(&self) -> [u64; BANDS] {
        self.0
    }

    /// The signature with these bands.
    pub fn from_bands(bands: [u64; BANDS]) -> Self {
        Self(bands)
    }

    fn equal_hashes(&self, other: &Self) -> usize {
        let [ours, theirs] = [self, other].map(|it| it.0.map(u64::to_le_bytes));
        let pairs = ours.as_flattened().iter().zip(theirs.as_flattened());
        pairs.filter(|(one, other)| one == other).count()
    }
}

/// Works out a signature from a text's words as they come, in constant memory.
pub(crate) struct MinHash {
    /// The hashes of the words whose shingles are still to be counted.
    words: Vec<u64>,
    minima: Option<[u32; HASHES]>,
}

impl MinHash {
    pub(crate) fn new() -> Self {
        Self { words: Vec::with_capacity(BATCH), minima: None }
    }

    #[inline]
    pub(crate) fn add(&mut self, word: u64) {
        self.words.push(word);
        if self.words.len() == BATCH {
            self.count(SHINGLE);
            self.words.drain(..=BATCH - SHINGLE);
        }
    }

    /// `None` where there were no words.
    pub(crate) fn finish(mut self) -> Option<Signature> {
        match self.minima {
            Some(_) => self.count(SHINGLE),
            None if self.words.is_empty() => {}
            None => self.count(SHINGLE.min(self.words.len())),
        }
        let bytes = self.minima?.map(|least| mix(0, (least >> 3 | 1 << 29).into()) as u8);
        Some(Signature(std::array::from_fn(|band| u64::from_le_bytes(bytes.as_chunks().0[band]))))
    }

    fn count(&mut self, shingle: usize) {
        let minima = self.minima.get_or_insert([u32::MAX; HASHES]);
        let mut hashes = [0; BATCH];
        let mut count = 0;
        for (hash, words) in hashes.iter_mut().zip(self.words.windows(shingle)) {
            *hash = words.iter().fold(0, |hash, &word| mix(hash, word)) as u32;
            count += 1;
        }
        dispatch!(Level::new(), simd => lower(simd, minima, &hashes[..count]));
    }
}

#[inline(always)]
fn lower<S: Simd>(simd: S, minima: &mut [u32; HASHES], shingles: &[u32]) {
    let [multipliers, addends] = &*FUNCTIONS;
    for first in (0..HASHES).step_by(LANES) {
        let lanes = first..first + LANES;
        let multiplier = u32x16::from_slice(simd, &multipliers[lanes.clone()]);
        let addend = u32x16::from_slice(simd, &addends[lanes.clone()]);
        let mut least = u32x16::from_slice(simd, &minima[lanes.clone()]);
        for &shingle in shingles {
            least = least.min(multiplier * shingle + addend);
        }
        least.store_slice(&mut minima[lanes]);
    }
}
