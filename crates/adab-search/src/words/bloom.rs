//! A Bloom filter of a text's exact wording, such as its pairs of neighbouring words.
//!
//! As terms, the pairs would be most of the index and half the time of building it. All of a key's bits are in one block
//! of 64, so a test reads one number. About one test in 500 finds a key that the text lacks.

const KEYS_PER_BLOCK: usize = 3;
const BITS_PER_KEY: u32 = 6;

/// The hash of something that a text may have. It is part of the index's format.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Key(u64);

impl Key {
    /// A word, by its [spelling](super::spelling).
    pub fn spelling(spelling: &str) -> Self {
        Self::of(1, spelling)
    }

    /// An [identifier](super::identifiers), in its own letter case.
    pub fn verbatim(identifier: &str) -> Self {
        Self::of(2, identifier)
    }

    /// An identifier with a bracket after it, as a function has.
    pub fn call(identifier: &str) -> Self {
        Self::of(3, identifier)
    }

    /// Two spellings in a row.
    pub fn pair(first: Self, second: Self) -> Self {
        Self::mixed(first.0.rotate_left(1) ^ second.0)
    }

    fn of(kind: u64, text: &str) -> Self {
        // FNV-1a, which is quick for words and never changes.
        let step = |hash: u64, byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
        Self::mixed(text.bytes().fold(0xcbf2_9ce4_8422_2325 ^ (kind << 32), step))
    }

    fn mixed(hash: u64) -> Self {
        let hash = (hash ^ (hash >> 32)).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        Self(hash ^ (hash >> 29))
    }

    /// Which of so many blocks has the key.
    pub fn block(self, blocks: usize) -> usize {
        (((self.0 >> 36) * blocks as u64) >> 28) as usize
    }

    /// The bits that it sets there.
    pub fn bits(self) -> u64 {
        (0..BITS_PER_KEY).fold(0, |bits, at| bits | 1 << ((self.0 >> (6 * at)) & 63))
    }
}

/// The filter of these different keys. It has at least one block.
pub(super) fn blocks(keys: impl ExactSizeIterator<Item = Key>) -> Vec<u64> {
    let count = keys.len() / KEYS_PER_BLOCK + 1;
    let mut blocks = vec![0; count];
    keys.for_each(|key| blocks[key.block(count)] |= key.bits());
    blocks
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_filter_has_its_pairs_and_seldom_their_reverses() {
        let word = |number: u32| Key::spelling(&format!("w{number}"));
        let pair = |number| Key::pair(word(number), word(number + 1));
        let filter = blocks((0..20_000).map(pair));
        let has = |key: Key| filter[key.block(filter.len())] & key.bits() == key.bits();
        assert!((0..20_000).map(pair).all(has));
        let reverses = (0..20_000).map(|number| Key::pair(word(number + 1), word(number)));
        assert!(reverses.filter(|&key| has(key)).count() < 60);
    }
}
