//! The terms that stand for a text's exact wording: its spellings, and its pairs of neighbours.

use super::{Word, fold};

/// A word as it is written, apart from case, accents and the Arabic article.
pub(crate) fn spelling(word: &str) -> String {
    match fold(word) {
        folded if folded.starts_with("ال") => folded.trim_start_matches("ال").to_owned(),
        folded => folded,
    }
}

/// Whether two words in a row make a pair. Those of unspaced scripts overlap, and are pairs already.
pub(crate) fn are_pair(first: &Word<'_>, second: &Word<'_>) -> bool {
    first.end() <= second.offset
}

/// The term for two spellings with a space between. Pairs are most of an index's terms, and a term costs by its
/// length, so it is their hash in five bytes. The first is a control character, which starts no word.
pub(crate) fn pair(spellings: &str) -> impl Iterator<Item = char> + use<> {
    let hash = crc32fast::hash(spellings.as_bytes());
    [28, 21, 14, 7, 0].into_iter().map(move |shift| char::from((hash >> shift) as u8 & 0x7f))
}
