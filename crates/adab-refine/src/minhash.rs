//! Near duplicates, by MinHash over word 5-grams in 14 bands of 8.
//!
//! A signature keeps one byte of each minimum, so a band is one `u64` and the same 112 bytes also estimate the
//! similarity of two texts. Bands only propose a pair. Without that check, pages that share half their text, as the
//! pages of one template do, would be chained into one cluster.

use std::sync::LazyLock;

use crate::chars::mix;

const SHINGLE: usize = 5;
const BANDS: usize = 14;
const ROWS: usize = 8;
const HASHES: usize = BANDS * ROWS;

/// A similarity of 0.72, at which 14 bands of 8 begin to match.
const LEAST_EQUAL: usize = 80;

/// How many earlier texts of one bucket a text is compared with, which keeps the work linear.
const MOST_CANDIDATES: usize = 16;

const NO_TEXT: u32 = u32::MAX;

/// The odd multiplier and the addend of each hash function.
static FUNCTIONS: LazyLock<[[u32; HASHES]; 2]> = LazyLock::new(|| {
    [1, 2].map(|seed| std::array::from_fn(|index| mix(mix(seed, 0), index as u64) as u32 | 1))
});

/// What is kept of a text to find its near duplicates.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Signature([u8; HASHES]);

impl Signature {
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
        Some(Self(minima.map(|least| mix(0, least.to_bits().into()) as u8)))
    }

    /// An estimate of the share of their word 5-grams that two texts have in common.
    pub fn similarity(&self, other: &Self) -> f64 {
        self.equal_hashes(other) as f64 / HASHES as f64
    }

    fn equal_hashes(&self, other: &Self) -> usize {
        self.0.iter().zip(&other.0).filter(|(one, other)| one == other).count()
    }

    fn band(&self, band: usize) -> u64 {
        u64::from_le_bytes(self.0.as_chunks::<ROWS>().0[band])
    }
}

/// For each of `count` texts, the index of the one that stays in its place, which is its own if it stays.
///
/// Give the texts in the order of preference: a text only gives way to an earlier one that stays and that it
/// resembles itself. It takes 76 bytes a text, beside the signatures.
pub fn originals<'a>(count: u32, signature: impl Fn(u32) -> &'a Signature) -> Vec<u32> {
    let mut earlier_in_bucket = vec![vec![NO_TEXT; count as usize]; BANDS];
    let mut keys = Vec::with_capacity(count as usize);
    for (band, earlier) in earlier_in_bucket.iter_mut().enumerate() {
        keys.clear();
        keys.extend((0..count).map(|text| (signature(text).band(band), text)));
        keys.sort_unstable();
        for pair in keys.windows(2).filter(|pair| pair[0].0 == pair[1].0) {
            earlier[pair[1].1 as usize] = pair[0].1;
        }
    }
    let earlier = |text: u32, band: usize| {
        Some(earlier_in_bucket[band][text as usize]).filter(|&found| found != NO_TEXT)
    };
    let mut originals: Vec<u32> = Vec::with_capacity(count as usize);
    for text in 0..count {
        let candidates = (0..BANDS).flat_map(|band| {
            std::iter::successors(earlier(text, band), move |&found| earlier(found, band))
                .take(MOST_CANDIDATES)
        });
        let original = candidates
            .map(|candidate| originals[candidate as usize])
            .find(|&original| signature(original).equal_hashes(signature(text)) >= LEAST_EQUAL);
        originals.push(original.unwrap_or(text));
    }
    originals
}
