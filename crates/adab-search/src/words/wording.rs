//! A text's exact wording: its spellings, its pairs of neighbours and its identifiers.

use foldhash::{HashMap, HashSet};

use super::{Key, Word, bloom, fold, query_words};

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

/// The runs of ASCII letters, digits and underscores, each with what follows it.
pub(crate) fn identifiers(mut text: &str) -> impl Iterator<Item = (&str, &str)> {
    let is_part = |byte: u8| byte.is_ascii_alphanumeric() || byte == b'_';
    std::iter::from_fn(move || {
        let rest = &text[text.bytes().position(is_part)?..];
        let end = rest.bytes().position(|byte| !is_part(byte)).unwrap_or(rest.len());
        text = &rest[end..];
        Some((&rest[..end], text))
    })
}

/// Collects the wording of some texts.
#[derive(Default)]
pub(crate) struct Vocabulary<'a> {
    /// The key of each word as it is written, since finding a spelling is slow.
    written: HashMap<&'a str, Key>,
    /// A line for each of those words' spellings.
    pub spellings: String,
    keys: HashSet<Key>,
}

impl<'a> Vocabulary<'a> {
    /// Adds a text's spellings, and the keys of its pairs.
    pub fn add_words(&mut self, text: &'a str) {
        let mut last = None;
        for word in query_words(text) {
            let key = *self.written.entry(word.text).or_insert_with(|| {
                let spelling = spelling(word.text);
                if !spelling.is_empty() {
                    self.spellings.extend([&spelling, "\n"]);
                }
                Key::spelling(&spelling)
            });
            if let Some((before, its_key)) = last.replace((word, key))
                && are_pair(&before, &word)
            {
                self.keys.insert(Key::pair(its_key, key));
            }
        }
    }

    /// Adds the keys of a text's identifiers.
    pub fn add_identifiers(&mut self, text: &str) {
        for (identifier, after) in identifiers(text) {
            self.keys.insert(Key::verbatim(identifier));
            if after.starts_with('(') || after.starts_with(" (") {
                self.keys.insert(Key::call(identifier));
            }
        }
    }

    /// Adds the keys of the spellings so far, for texts whose spellings are not made terms.
    pub fn add_spelling_keys(&mut self) {
        self.keys.extend(self.written.values());
    }

    /// The Bloom filter of the keys.
    pub fn bloom(&self) -> Vec<u64> {
        bloom::blocks(self.keys.iter().copied())
    }
}
