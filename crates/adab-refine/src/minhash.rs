//! Near duplicates, by MinHash over word 5-grams in 14 bands of 8.
//!
//! A signature keeps one byte of each minimum, so a band is one `u64` and the same 112 bytes also estimate the
//! similarity of two texts. Bands only propose a pair. Without that check, pages that share half their text, as the
//! pages of one template do, would be chained into one cluster.

use std::sync::LazyLock;

use serde::{Deserialize, Serialize};

use crate::chars::mix;

const SHINGLE: usize = 5;
const BANDS: usize = 14;
const ROWS: usize = 8;
const HASHES: usize = BANDS * ROWS;

/// A similarity of 0.72, at which 14 bands of 8 begin to match.
const LEAST_EQUAL: usize = 80;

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

    pub(crate) fn of(words: &[u64]) -> Option<Self> {
        if words.is_empty() {
            return None;
        }
        let [multipliers, addends] = &*FUNCTIONS;
        // Positive floats are in the order of their bits, and every processor has a vector minimum for them.
        let mut minima = [f32::MAX; HASHES];
        for shingle in words.windows(SHINGLE.min(words.len())) {
            let hash = shingle.iter().fold(0, |hash, &word| mix(hash, word)) as u32;
            for ((least, multiplier), addend) in minima.iter_mut().zip(multipliers).zip(addends) {
                let value = hash.wrapping_mul(*multiplier).wrapping_add(*addend);
                let value = f32::from_bits(value >> 3 | 1 << 29);
                *least = if value < *least { value } else { *least };
            }
        }
        let bytes = minima.map(|least| mix(0, least.to_bits().into()) as u8);
        Some(Self(std::array::from_fn(|band| u64::from_le_bytes(bytes.as_chunks().0[band]))))
    }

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
