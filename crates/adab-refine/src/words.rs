//! A text as a row of words, without the differences of spelling and punctuation that copies pick up.

use crate::Signature;
use crate::chars::{Chars, Class, mix};

/// The normalised words of a text. In a script without spaces, each letter counts as a word.
#[derive(Clone, Debug)]
pub struct Words {
    hashes: Vec<u64>,
    count: u64,
}

impl Words {
    /// Splits and normalises a text.
    pub fn of(text: &str) -> Self {
        let chars = Chars::new();
        let mut hashes = Vec::with_capacity(text.len() / 5);
        let (mut word, mut count, mut is_counted) = (None, 0, false);
        for c in text.chars() {
            let found = chars.get(c);
            match (found.class, found.folded) {
                (Class::Space, _) => {
                    hashes.extend(word.take());
                    is_counted = false;
                }
                (Class::Other, _) => hashes.extend(word.take()),
                (_, None) => {}
                (Class::Unspaced, Some(folded)) => {
                    hashes.extend(word.replace(folded.into()));
                    count += 1;
                }
                (class, Some(folded)) => {
                    word = Some(mix(word.unwrap_or(0), folded.into()));
                    if !is_counted && class != Class::Mark {
                        count += 1;
                        is_counted = true;
                    }
                }
            }
        }
        hashes.extend(word);
        Self { hashes, count }
    }

    /// How many words a reader would count: `well-known` and `3.14` are one each, and a dash is none.
    pub fn count(&self) -> u64 {
        self.count
    }

    /// The text's MinHash signature, unless it has no words.
    pub fn signature(&self) -> Option<Signature> {
        Signature::of(&self.hashes)
    }
}
