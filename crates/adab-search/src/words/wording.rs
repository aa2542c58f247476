//! The terms that stand for a text's exact wording: its spellings, its pairs of neighbours, and a title's names.

use super::{Word, fold};

/// What parts a title, as in `Slices - The Book`.
const SEPARATORS: [&str; 7] = [" - ", " | ", " – ", " — ", " · ", " :: ", " » "];
const LONGEST_NAME_BYTES: usize = 400;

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

/// The one term for a whole query, or a whole part of a title. A section's number does not count.
pub(crate) fn name(words: &[Word<'_>]) -> Option<String> {
    let numbers = words.iter().take_while(|word| word.text.chars().all(char::is_numeric)).count();
    let words = &words[if numbers < words.len() { numbers } else { 0 }..];
    let name: String =
        words.iter().flat_map(|word| ["=".to_owned(), spelling(word.text)]).collect();
    (1..=LONGEST_NAME_BYTES).contains(&name.len()).then_some(name)
}

/// The names that a page with this title goes by: the whole title, and each of its parts.
pub(crate) fn names(title: &str) -> Vec<String> {
    let parted = SEPARATORS.iter().fold(title.to_owned(), |title, it| title.replace(it, "\n"));
    let texts = parted.lines().chain([title]);
    texts.filter_map(|text| name(&super::query_words(text))).collect()
}
