//! Tests 64 bytes of text at once. Words are short, so a loop over their bytes mostly waits for mispredicted branches.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, u8x64};

pub(crate) const BYTES: usize = 64;

/// The first bytes of a text, followed by zeros. In a mask, each of them has a bit.
pub(crate) struct Block([u8; BYTES + 8]);

impl Block {
    #[inline(always)]
    pub fn new(text: &[u8]) -> Self {
        let mut block = [0; _];
        let length = text.len().min(BYTES);
        block[..length].copy_from_slice(&text[..length]);
        Block(block)
    }

    pub fn bytes(&self, range: Range<usize>) -> &[u8] {
        &self.0[range]
    }

    pub fn byte(&self, at: usize) -> u8 {
        self.0[at]
    }

    /// The mask of the bytes from `first` to `last`.
    #[inline(always)]
    pub fn between(&self, first: u8, last: u8) -> u64 {
        dispatch!(Level::baseline(), simd => {
            (u8x64::from_slice(simd, &self.0[..BYTES]) - first).simd_le(last - first).to_bitmask()
        })
    }

    /// The mask of the bytes in any of these ranges.
    #[inline(always)]
    pub fn among<const N: usize>(&self, ranges: [(u8, u8); N]) -> u64 {
        let mut mask = 0;
        for (first, last) in ranges {
            mask |= self.between(first, last);
        }
        mask
    }

    /// A hash of some of its bytes, in which an ASCII letter's case makes no difference.
    #[inline(always)]
    pub fn key(&self, word: Range<usize>) -> u64 {
        let eight_at = |at: usize| {
            let bytes = self.0[at % BYTES..].first_chunk().expect("the block is padded");
            // The bit that tells the cases apart is set in each byte of ASCII.
            let bytes = u64::from_le_bytes(*bytes);
            bytes | (!bytes & u64::from_le_bytes([0x80; 8])) >> 2
        };
        let length = word.end - word.start;
        let own = u64::MAX >> (64 - 8 * length.clamp(1, 8));
        let head = eight_at(word.start) & own;
        let tail = eight_at(word.end - length.min(8)) & own;
        head.wrapping_mul(0x9E37_79B9_7F4A_7C15) ^ tail
    }
}

/// The [`Block::key`] of a word.
pub(crate) fn key_of(word: &str) -> u64 {
    Block::new(word.as_bytes()).key(0..word.len().min(BYTES))
}

/// The mask of a range of a block.
pub(crate) fn mask(range: Range<usize>) -> u64 {
    let from = |at: usize| u64::MAX.unbounded_shl(at as u32);
    from(range.start) & !from(range.end)
}

/// The ranges that begin at each bit of `firsts`, and end with the matching bit of `lasts`.
#[inline(always)]
pub(crate) fn ranges(mut firsts: u64, mut lasts: u64) -> impl Iterator<Item = Range<usize>> {
    std::iter::from_fn(move || {
        if firsts == 0 {
            return None;
        }
        let range = firsts.trailing_zeros() as usize..lasts.trailing_zeros() as usize + 1;
        firsts &= firsts - 1;
        lasts &= lasts - 1;
        Some(range)
    })
}

/// Gives `take` each word of a text with its block, until it returns false. `letters` says what words are made of.
#[inline(always)]
pub(crate) fn each_word(
    mut text: &[u8],
    letters: impl Fn(&Block) -> u64,
    mut take: impl FnMut(&Block, Range<usize>) -> bool,
) {
    while !text.is_empty() {
        let block = Block::new(text);
        let mut mask = letters(&block);
        let mut done = text.len().min(BYTES);
        // A word that may go on is left for the next block.
        if text.len() > BYTES && mask != u64::MAX {
            done -= mask.leading_ones() as usize;
            mask &= u64::MAX >> mask.leading_ones();
        }
        if !ranges(mask & !(mask << 1), mask & !(mask >> 1)).all(|word| take(&block, word)) {
            return;
        }
        text = &text[done..];
    }
}

/// Whether a text has a part of ASCII, in any letter case.
pub(crate) fn contains_ignoring_case(text: &str, part: &str) -> bool {
    dispatch!(Level::new(), simd => search(simd, text.as_bytes(), part.as_bytes()))
}

#[inline(always)]
fn search<S: Simd>(simd: S, mut text: &[u8], part: &[u8]) -> bool {
    let has_part = |text: &[u8]| text.windows(part.len()).any(|it| it.eq_ignore_ascii_case(part));
    let last = part.len() - 1;
    while let Some(window) = text.get(..BYTES + last) {
        let mut places = u64::MAX;
        for at in [0, last / 2, last] {
            let bytes = u8x64::from_slice(simd, &window[at..at + BYTES]) | 0x20;
            places &= bytes.simd_eq(part[at] | 0x20).to_bitmask();
        }
        if places != 0 && has_part(window) {
            return true;
        }
        text = &text[BYTES..];
    }
    has_part(text)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #[test]
        fn words_are_those_that_splitting_gives(text in "([a-cع]{1,20}[ .]{1,3}){0,30}[a-c]{0,9}") {
            let mut keys = Vec::new();
            each_word(text.as_bytes(), |block| block.between(b'A', 0xFF), |block, word| {
                keys.push(block.key(word));
                true
            });
            let words = text.split([' ', '.']).filter(|word| !word.is_empty());
            prop_assert_eq!(keys, words.map(|word| key_of(&word.to_uppercase())).collect::<Vec<_>>());
        }

        #[test]
        fn a_part_is_found_wherever_it_is(text in "[abAB-]{0,300}") {
            let expected = text.to_lowercase().contains("ab-a");
            prop_assert_eq!(contains_ignoring_case(&text, "ab-a"), expected);
        }
    }
}
